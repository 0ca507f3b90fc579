#include "audit/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>

#include "base/names.hpp"
#include "base/parallel.hpp"
#include "edit/probe.hpp"
#include "scene/edit_index.hpp"
#include "scene/fitting.hpp"

namespace strew {
namespace {

constexpr std::size_t kMostInABatch = 16384;
constexpr std::int64_t kWidestBatch = std::int64_t{512} << kUnitBits;

// Another program's model may have its origin anywhere, so its base is found from its shape: what
// lies below the origin, and the lowest twentieth of the rest.
void measure_foot(const Model& model, const Bounds& bounds, AuditedAsset& kind) {
  const float level = std::clamp(0.0F, bounds.min.y, bounds.max.y);
  const float ceiling = level + (bounds.max.y - level) / 20;
  Region base{HUGE_VAL, HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  for (const Primitive& primitive : model.primitives) {
    for (const Vec3& p : primitive.positions) {
      if (p.y <= ceiling) {
        base = {std::min<double>(base.x0, p.x), std::min<double>(base.z0, p.z),
                std::max<double>(base.x1, p.x), std::max<double>(base.z1, p.z)};
      }
    }
  }
  if (base.x0 <= base.x1) {
    kind.foot = {static_cast<float>((base.x0 + base.x1) / 2), level,
                 static_cast<float>((base.z0 + base.z1) / 2)};
    // The disc that fits inside, so that a long thing is not blamed for what lies beside it.
    kind.footprint = static_cast<float>(std::min(base.x1 - base.x0, base.z1 - base.z0) / 2);
  }
}

// The least `radius_of` an asset and those that it has replaced.
template <class RadiusOf>
float room_for(const CompiledScene& scene, std::size_t layer, std::uint32_t asset,
               const RadiusOf& radius_of) {
  const SharedLayerEdits edits = edits_of(scene, layer);
  double least = radius_of(asset);
  for (std::size_t old = 0; old < edits->assets.size(); ++old) {
    least = edits->assets[old] == asset ? std::min(least, radius_of(old)) : least;
  }
  return static_cast<float>(least);
}

AuditedAsset match_asset(const CompiledScene& scene, std::optional<std::size_t> layer,
                         const AssetInfo& asset, bool strict) {
  AuditedAsset kind{.asset =
                        layer ? find_asset(scene.info.layers[*layer], asset.name) : std::nullopt};
  SharedModel model = asset.model;
  if (layer && kind.asset) {
    const AssetInfo& own = scene.info.layers[*layer].assets[*kind.asset];
    model = model ? model : own.model;
    kind.bounds = own.bounds;
    if (!is_generated(scene.recipe.layers[*layer].assets[*kind.asset])) {
      kind.few_samples = surface_samples(*model, 96);
      kind.samples = surface_samples(*model, 1024);
    }
    kind.room_base = kind.base = scene.layers[*layer]->assets[*kind.asset].base;
    const SharedLayerEdits edits = edits_of(scene, *layer);
    for (std::size_t old = 0; kind.base && !strict && old < edits->assets.size(); ++old) {
      if (const Region was = *scene.layers[*layer]->assets[old].base;
          edits->assets[old] == kind.asset) {
        const auto [x0, z0, x1, z1] = *kind.room_base;
        kind.room_base = {std::max(x0, was.x0), std::max(z0, was.z0), std::min(x1, was.x1),
                          std::min(z1, was.z1)};
      }
    }
    kind.footprint = static_cast<float>(own.footprint);
    const auto footprint = [&](std::size_t i) {
      return scene.info.layers[*layer].assets[i].footprint;
    };
    const auto crown = [&](std::size_t i) { return scene.layers[*layer]->assets[i].crown; };
    kind.room = strict ? kind.footprint : room_for(scene, *layer, *kind.asset, footprint);
    kind.crown = strict ? static_cast<float>(crown(*kind.asset))
                        : room_for(scene, *layer, *kind.asset, crown);
  } else {
    kind.footprint = static_cast<float>(asset.footprint);
    if (model || asset.bounds != Bounds{}) {
      kind.bounds = model ? bounds_of(*model) : asset.bounds;
    }
    if (model && asset.footprint == 0) {
      measure_foot(*model, bounds_of(*model), kind);
    }
    kind.room = kind.crown = kind.footprint;
  }
  if (model) {
    for (const Primitive& primitive : model->primitives) {
      kind.triangles += primitive.indices.size() / 3;
    }
  }
  return kind;
}

Group match_layer(const CompiledScene& scene, const LayerInfo& info, const CheckOptions& options) {
  Group group;
  if (!options.as_layer.empty()) {
    group.layer = scene.layer_index(options.as_layer, "as");
  }
  for (std::size_t layer = 0; layer < scene.layers.size(); ++layer) {
    group.layer = scene.layers[layer]->name == info.name ? layer : group.layer;
  }
  for (const AssetInfo& asset : info.assets) {
    group.kinds.push_back(match_asset(scene, group.layer, asset, options.strict));
  }
  return group;
}

void warn_of(const Group& group, const LayerInfo& info, Warnings& warnings) {
  const std::string place = fmt::format("the layout's layer \"{}\"", info.name);
  if (!group.layer) {
    warnings.push_back({place, "the recipe has no such layer, so it is judged by its models alone",
                        "name a layer whose rules it should keep with --as"});
  }
  for (std::size_t i = 0; i < group.kinds.size(); ++i) {
    if (!group.kinds[i].bounds) {
      warnings.push_back({place,
                          fmt::format("the size of \"{}\" is not known, so it is taken for a point "
                                      "and never found buried",
                                      info.assets[i].name),
                          "give the recipe's layer an asset of that name"});
    }
  }
}

// By place, since a file may hold no ids, and of several there, the nearest in height.
const Pinned* find_pinned(const PinnedInstances& pinned, const Member& member, double y) {
  const Pinned* found = nullptr;
  pinned.instances.for_each(box_at(member.x, member.z).grown(1), [&](const Pinned& one) {
    found = found == nullptr || std::abs(metres(one.y) - y) < std::abs(metres(found->y) - y)
                ? &one
                : found;
  });
  return found;
}

// Endless where that cannot be told: for a long thing that was leant by hand, or one whose keys the
// recipe has lost.
float meant_lift_of(const Pinned& pinned, const LayerPlan& plan) {
  const std::optional<Seat>& seat = pinned.record->seat;
  const bool leant = seat && is_laid(plan, pinned.asset) &&
                     length(rotated(pinned.record->rotation, {0, 1, 0}) -
                            normalized(Point{-seat->slope.x, 1, -seat->slope.z})) > 0.01;
  const double lift = seat ? seat->raise - plan.styles[pinned.asset].y_offset.max : 0;
  return leant || pinned.restored ? HUGE_VALF : static_cast<float>(std::max(lift, 0.0));
}

}  // namespace

Survey::Survey(const CompiledScene& compiled, const Layout& checked, const CheckOptions& how,
               const Box& piece, Warnings& warnings)
    : scene(compiled), layout(checked), options(how), piece_(piece) {
  if (layout.instances.ids.size() > std::numeric_limits<std::uint32_t>::max()) {
    throw Error(ErrorKind::usage, "layout", "it has too many instances to check at once",
                "check it a region at a time");
  }
  for (const std::string& name : options.layers) {
    index_of_layer(layout.info.layers, name, "layer");
  }
  for (const LayerInfo& info : layout.info.layers) {
    groups_.push_back(match_layer(scene, info, options));
  }
  for (std::uint32_t cluster = 0; cluster < layout.instances.clusters.size(); ++cluster) {
    const std::string& name = layout.info.layers[layout.instances.clusters[cluster].layer].name;
    if (options.layers.empty() ||
        std::count(options.layers.begin(), options.layers.end(), name) > 0) {
      enrol(cluster);
    }
  }
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    if (!groups_[i].members.empty()) {
      warn_of(groups_[i], layout.info.layers[i], warnings);
      cut(groups_[i], groups_[i].members);
    }
  }
}

void Survey::enrol(std::uint32_t cluster) {
  const Cluster& own = layout.instances.clusters[cluster];
  Group& group = groups_[own.layer];
  const AuditedAsset& kind = group.kinds[own.asset];
  const LayerEdits* edits =
      group.layer && !options.strict ? scene.edits[*group.layer].get() : nullptr;
  const std::optional<Box> region =
      options.region ? std::optional(Box::of(*options.region)) : std::nullopt;
  for (std::size_t index = own.first; index < own.first + own.count; ++index) {
    Member member{.index = static_cast<std::uint32_t>(index), .cluster = cluster};
    const Point foot = place(member, kind.foot);
    // Far enough out to be off any terrain, and near enough that differences cannot overflow.
    member.x = units_nearest(std::clamp(foot.x, -1e12, 1e12));
    member.z = units_nearest(std::clamp(foot.z, -1e12, 1e12));
    member.room = kind.room * scale_of(member);
    if (const Pinned* pinned =
            edits != nullptr ? find_pinned(*edits->pinned, member, foot.y) : nullptr) {
      member.excused = true;
      member.meant_lift = meant_lift_of(*pinned, *scene.layers[*group.layer]);
    }
    if (!region || region->contains(member.x, member.z)) {
      group.members.push_back(member);
    }
  }
}

void Survey::cut(const Group& group, std::span<Member> members) {
  Box box;
  for (const Member& member : members) {
    box = hull(box, box_at(member.x, member.z));
  }
  const std::int64_t width = box.x1 - box.x0;
  const std::int64_t depth = box.z1 - box.z0;
  const std::int64_t side = std::max(width, depth);
  if (side == 1 || (members.size() <= kMostInABatch && side <= kWidestBatch)) {
    batches_.push_back({&group, members, box});
    return;
  }
  const auto middle = std::partition(members.begin(), members.end(), [&](const Member& member) {
    return width > depth ? member.x < box.x0 + width / 2 : member.z < box.z0 + depth / 2;
  });
  cut(group, {members.begin(), middle});
  cut(group, {middle, members.end()});
}

Point Survey::place(const Member& member, const Vec3& local) const {
  const Point origin = world_position(layout.instances, cluster_of(member), member.index);
  if (local == Vec3{}) {
    return origin;
  }
  const Vec3& scale = layout.instances.scales[member.index];
  const Point offset =
      rotated(layout.instances.rotations[member.index],
              {double{local.x} * scale.x, double{local.y} * scale.y, double{local.z} * scale.z});
  return {origin.x + offset.x, origin.y + offset.y, origin.z + offset.z};
}

float Survey::scale_of(const Member& member) const {
  const Vec3& scale = layout.instances.scales[member.index];
  return std::max(std::abs(scale.x), std::abs(scale.z));
}

Subject Survey::subject_of(const Member& member) const {
  const LayerInfo& layer = layout.info.layers[cluster_of(member).layer];
  return {layer.name, layer.assets[cluster_of(member).asset].name,
          layout.instances.ids[member.index], place(member, {})};
}

Outline Survey::outline_of(const Member& member) const {
  const std::optional<Region>& base = kind_of(member).room_base;
  if (!base) {
    return {.rounding = member.room};
  }
  const Vec3& scale = layout.instances.scales[member.index];
  return strew::outline_of(*base, layout.instances.rotations[member.index], scale);
}

void Survey::run(std::size_t count, const std::function<void(std::size_t, Workspace&, Flaws&)>& job,
                 Flaws& flaws) const {
  PlacedCache cache;
  std::deque<Workspace> spaces;
  while (spaces.size() < thread_count(options.control.threads)) {
    spaces.emplace_back(cache);
  }
  std::vector<Flaws> found(count);
  parallel_for(count, options.control, [&](std::size_t index, std::size_t worker) {
    job(index, spaces[worker], found[index]);
  });
  for (const Flaws& some : found) {
    flaws.insert(flaws.end(), some.begin(), some.end());
  }
}

Judged::Judged(const Batch& batch, const Ground& ground, bool with_excused) {
  // Other programs put instances on the far edges, too.
  Box extent = ground.extent();
  ++extent.x1;
  ++extent.z1;
  box = batch.box.cut_to(extent);
  for (const Member& member : batch.members) {
    if (with_excused || !member.excused) {
      (box.contains(member.x, member.z) ? on_terrain : off_terrain).push_back(&member);
    }
  }
}

void load_rows(const Survey& survey, const std::vector<const Member*>& members, const Work& work) {
  Candidates& rows = work.rows;
  start_rows(rows, members.size());
  rows.write(rows.asset);
  rows.write(rows.style);
  for (Column<float>* column :
       {&rows.scale_x, &rows.scale_y, &rows.scale_z, &rows.footprint, &rows.rotation_x,
        &rows.rotation_y, &rows.rotation_z, &rows.rotation_w}) {
    rows.write(*column);
  }
  const Instances& instances = survey.layout.instances;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Member& member = *members[i];
    // An asset that the layer lacks has the first one's place, shrunk to a point.
    const Vec3 scale =
        survey.kind_of(member).asset ? instances.scales[member.index] : Vec3{1e-3F, 1e-3F, 1e-3F};
    const Quat& rotation = instances.rotations[member.index];
    set_row(work, i, member.x, member.z, instances.ids[member.index]);
    rows.asset[i] = rows.style[i] = survey.kind_of(member).asset.value_or(0);
    rows.footprint[i] = member.room;
    rows.scale_x[i] = scale.x;
    rows.scale_y[i] = scale.y;
    rows.scale_z[i] = scale.z;
    rows.rotation_x[i] = rotation.x;
    rows.rotation_y[i] = rotation.y;
    rows.rotation_z[i] = rotation.z;
    rows.rotation_w[i] = rotation.w;
  }
  sample_ground(work);
  for (std::size_t i = 0; i < members.size() && work.layer.covers_whole; ++i) {
    const double height = std::clamp(survey.place(*members[i], {}).y, -1e5, 1e5);
    rows.y[i] = static_cast<std::int32_t>(units_nearest(height));
    rows.factor[i] = 1;
  }
}

}  // namespace strew
