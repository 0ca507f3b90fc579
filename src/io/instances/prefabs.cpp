// Splits a layer of prefabs into the two layers of given/prefabs.hpp.

#include "given/prefabs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/hash.hpp"
#include "base/names.hpp"
#include "io/file/files.hpp"
#include "io/gltf/objects.hpp"
#include "io/instances/instances.hpp"
#include "io/text/text.hpp"
#include "math/vector.hpp"
#include "recipe/layer_keys.hpp"
#include "recipe/validate.hpp"

namespace strew {
namespace {

using gltf::PrefabPart;

constexpr float kResting = 0.05F;  // Metres between two things that touch.
constexpr std::string_view kOnGround = "ground";

Region plan_of(const Bounds& box) { return {box.min.x, box.min.z, box.max.x, box.max.z}; }

// What a part above the floor rests on or hangs from: its parent, or else what is under its middle,
// and of those the one whose top is nearest.
std::optional<std::size_t> carrier_of(const std::vector<PrefabPart>& parts,
                                      const PrefabPart& part) {
  if (part.box.min.y <= kResting) {
    return std::nullopt;
  }
  const Vec3 middle = (part.box.min + part.box.max) * 0.5F;
  std::optional<std::tuple<bool, bool, float, std::size_t>> best;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Bounds& box = parts[i].box;
    const bool reaches =
        box.max.y >= part.box.min.y - kResting && touch(plan_of(box), plan_of(part.box));
    if (box.min.y < part.box.min.y && (reaches || i == part.parent)) {
      const std::tuple own(i != part.parent,
                           !touch(plan_of(box), {middle.x, middle.z, middle.x, middle.z}),
                           std::abs(box.max.y - part.box.min.y), i);
      best = std::min(best.value_or(own), own);
    }
  }
  return best ? std::optional(std::get<3>(*best)) : std::nullopt;
}

// It stands for a group wherever a model is needed, and is never written.
SharedModel box_model(const Bounds& box) {
  Primitive sides{.indices = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                              2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5}};
  for (unsigned index = 0; index < 8; ++index) {
    sides.positions.push_back(corner(box, index));
  }
  return std::make_shared<const Model>(Model{.primitives = {sides}, .fit = ModelFit{}});
}

// One prefab's members, whose assets it adds to the layer of members.
class PrefabSplitter {
 public:
  PrefabSplitter(const Recipe& recipe, std::string path, const Asset& prefab, gltf::PrefabFile file,
                 Layer& members)
      : recipe_(recipe),
        path_(std::move(path)),
        prefab_(prefab),
        file_(std::move(file)),
        layer_(members),
        places_(file_.parts.size()),
        open_(file_.parts.size()) {
    std::set<std::string> names;
    for (const PrefabPart& part : file_.parts) {
      names.insert({part.node, gltf::original_name(part.node), part.mesh});
    }
    for (const auto& named : prefab.members) {
      if (!names.contains(named.first)) {
        refuse_key(recipe, join_keys(path_ + ".members", named.first),
                   fmt::format("the prefab has no node or mesh named \"{}\"", named.first),
                   suggest_name(named.first, {names.begin(), names.end()}));
      }
    }
  }

  // Carriers first. `box` is set to hold them wherever they may be moved or turned to.
  std::vector<PrefabMember> split(Bounds& box) && {
    for (std::size_t part = 0; part < file_.parts.size(); ++part) {
      add(part);
    }
    box = *box_;
    // An origin that is not among the members is that of the level they were cut from.
    const Vec3 middle = (box.min + box.max) * 0.5F;
    const bool central = std::abs(middle.x) < 0.4F * (box.max.x - box.min.x) &&
                         std::abs(middle.z) < 0.4F * (box.max.z - box.min.z);
    const Vec3 shift = prefab_.recentre.value_or(!central) ? Vec3{middle.x, 0, middle.z} : Vec3{};
    box = {box.min - shift, box.max - shift};
    for (PrefabMember& member : members_) {
      member.at = member.at - to_point(shift);
    }
    return std::move(members_);
  }

 private:
  // The name under which `members` has settings for a part; empty for none.
  [[nodiscard]] std::string settings_name(const PrefabPart& part) const {
    for (const std::string& name : {part.node, gltf::original_name(part.node), part.mesh}) {
      if (prefab_.members.contains(name)) {
        return name;
      }
    }
    return "";
  }

  [[nodiscard]] std::optional<std::size_t> told_carrier(const std::string& name,
                                                        const std::string& on) const {
    std::vector<std::string> names;
    std::ranges::transform(file_.parts, std::back_inserter(names), &PrefabPart::node);
    const auto found = std::ranges::find(names, on);
    if (found == names.end() && on != kOnGround) {
      refuse_key(recipe_, join_keys(path_ + ".members", name) + ".on",
                 fmt::format("the prefab has no node named \"{}\"", on), suggest_name(on, names));
    }
    return on == kOnGround ? std::nullopt : std::optional<std::size_t>(found - names.begin());
  }

  std::size_t add(std::size_t index) {
    if (places_[index]) {
      return *places_[index];
    }
    const PrefabPart& part = file_.parts[index];
    if (open_[index]) {
      refuse_key(recipe_, path_ + ".members", fmt::format("\"{}\" would rest on itself", part.node),
                 R"(put one of those under it "on": "ground")");
    }
    open_[index] = true;
    const std::string name = settings_name(part);
    const MemberSettings settings = name.empty() ? MemberSettings{} : prefab_.members.at(name);
    const auto carrier =
        settings.on.empty() ? carrier_of(file_.parts, part) : told_carrier(name, settings.on);
    PrefabMember member{.key = hash_text(0, part.node),
                        .asset = asset_for(part, name, settings),
                        .at = part.at,
                        .yaw = part.yaw,
                        .scale = part.scale,
                        .carrier = carrier ? std::optional(add(*carrier)) : std::nullopt,
                        .chance = settings.chance,
                        .jitter = settings.jitter,
                        .turn = settings.yaw};
    member.at.y = settings.on == kOnGround ? std::min(member.at.y, 0.0) : member.at.y;
    if (std::ranges::count(file_.parts, part.node, &PrefabPart::node) > 1) {
      member.key = Digest(member.key, part.at).value();
    }
    while (std::ranges::count(members_, member.key, &PrefabMember::key) > 0) {
      member.key = mix64(member.key + 1);
    }
    plays_.push_back(settings.jitter + (member.carrier ? plays_[*member.carrier] : 0));
    make_room(part, settings, plays_.back());
    members_.push_back(std::move(member));
    return *(places_[index] = members_.size() - 1);
  }

  void make_room(const PrefabPart& part, const MemberSettings& settings, double play) {
    Bounds box = part.box;
    if (settings.yaw != Range{}) {
      const Vec3 at = to_vec3(part.at);
      const Vec3 far = max_each(box.max - at, at - box.min);
      const float radius = length(Vec3{far.x, 0, far.z});
      box = {{at.x - radius, box.min.y, at.z - radius}, {at.x + radius, box.max.y, at.z + radius}};
    }
    const Vec3 margin{static_cast<float>(play), 0, static_cast<float>(play)};
    box = {box.min - margin, box.max + margin};
    box_ = hull(box_.value_or(box), box);
  }

  // Parts share an asset if they share a model, and nothing that an asset holds sets them apart.
  std::string asset_for(const PrefabPart& part, const std::string& name,
                        const MemberSettings& settings) {
    const bool apart = settings.align || settings.cull || settings.collision || settings.shadows ||
                       settings.wind || settings.engine != EngineAssets{};
    std::string& known = assets_[{part.model, apart ? name : ""}];
    if (!known.empty()) {
      return known;
    }
    Asset asset{.mesh = prefab_.mesh,
                .model = file_.models[part.model],
                .wind = settings.wind.value_or(prefab_.wind),
                .style = prefab_.style,
                .engine = settings.engine};
    Style& style = asset.style;
    style.scale.reset();
    style.yaw.reset();
    style.align = settings.align ? settings.align : style.align;
    style.cull = settings.cull ? settings.cull : style.cull;
    style.collision = settings.collision ? settings.collision : style.collision;
    style.shadows = settings.shadows ? settings.shadows : style.shadows;
    const std::string wanted = part.node.empty() ? part.mesh : gltf::original_name(part.node);
    asset.name = wanted;
    for (int copy = 2; std::ranges::count(layer_.assets, asset.name, &Asset::name) > 0; ++copy) {
      asset.name = fmt::format("{}_{}", wanted, copy);
    }
    layer_.assets.push_back(asset);
    return known = asset.name;
  }

  const Recipe& recipe_;
  std::string path_;
  const Asset& prefab_;
  gltf::PrefabFile file_;
  Layer& layer_;
  std::vector<PrefabMember> members_;
  std::vector<double> plays_;                       // How far jitter can move each of them.
  std::vector<std::optional<std::size_t>> places_;  // Of each part among them.
  std::vector<bool> open_;
  std::map<std::pair<std::size_t, std::string>, std::string> assets_;
  std::optional<Bounds> box_;
};

// A group keeps what says where it goes. How things stand and look is for its members.
Style group_style(const Recipe& recipe, const std::string& path, const Style& style) {
  if (style.scale && !style.scale->uniform) {
    refuse_key(recipe, path + ".scale", "a prefab is scaled as a whole",
               "give one factor, or one range, for all three axes");
  }
  return {.scale = style.scale, .yaw = style.yaw};
}

}  // namespace

void load_prefabs(Recipe& recipe, std::size_t index, const std::filesystem::path& folder,
                  const LoadOptions& options, Warnings& warnings) {
  constexpr double kWidestPrefab = 300;  // Metres. More is very likely in another unit.
  Layer& groups = recipe.layers[index];
  const std::string path = join_keys("layers", index);
  Layer members{.name = members_layer_of(groups.name),
                .seed = members_layer_of(groups.seed.value_or(groups.name)),
                .surfaces = {.on = groups.surfaces.on, .trace = groups.surfaces.trace},
                .fields = {.tint = std::exchange(groups.fields.tint, {}),
                           .attributes = std::exchange(groups.fields.attributes, {})},
                .style = std::exchange(groups.style, group_style(recipe, path, groups.style)),
                .runtime = groups.runtime,
                .gameplay = groups.gameplay,
                .output = std::exchange(groups.output, false)};
  members.style.scale.reset();
  members.style.yaw.reset();
  auto prefabs = std::make_shared<Prefabs>(Prefabs{groups.name});
  double widest = 0;
  for (std::size_t i = 0; i < groups.assets.size(); ++i) {
    Asset& prefab = groups.assets[i];
    const std::string own = join_keys(path + ".assets", i);
    const ModelFit fit{prefab.unit_scale.value_or(1), prefab.up.value_or(UpAxis::y)};
    gltf::PrefabFile file;
    try {
      file = gltf::read_prefab(resolve_path(folder, prefab.mesh), prefab.node, fit,
                               options.allow_outside_files, warnings);
    } catch (const Error& error) {
      const auto& [place, problem, fix] = error.message();
      throw Error(error.kind(), place_of(recipe, own + ".mesh") + ": " + place, problem, fix);
    }
    Bounds box;
    prefabs->members[asset_name(prefab)] =
        PrefabSplitter(recipe, own, prefab, std::move(file), members).split(box);
    const double width = std::max(box.max.x - box.min.x, box.max.z - box.min.z);
    if (width > kWidestPrefab && !prefab.unit_scale) {
      refuse_key(recipe, own, fmt::format("the prefab is {:.4g} m wide", width),
                 R"(give it "unit_scale": 0.01 if it is in centimetres, or "unit_scale": 1 if it )"
                 "is meant to be so large");
    }
    prefab.model = box_model(box);
    prefab.style = group_style(recipe, own, prefab.style);
    prefab.wind = false;
    prefab.lods.clear();
    widest = std::max(
        widest, width * prefab.style.scale.value_or(groups.style.scale.value_or(Scale{})).x.max);
  }
  // Members follow the ground, so it may be far less even than under a slab. A file's groups stay.
  if (!groups.arrangement.rest) {
    groups.arrangement.rest =
        Rest{groups.from || groups.canopy ? 1000 : std::clamp(widest / 8, 0.5, 1000.0)};
  }
  groups.prefabs = members.prefabs = prefabs;
  recipe.origin.borrowed[join_keys("layers", recipe.layers.size())] = place_of(recipe, path);
  recipe.layers.push_back(std::move(members));
}

}  // namespace strew
