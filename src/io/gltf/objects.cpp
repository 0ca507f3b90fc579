#include "io/gltf/objects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/names.hpp"
#include "io/gltf/document.hpp"
#include "math/models.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::gltf {
namespace {

constexpr std::size_t kMostObjects = 10'000'000;
constexpr std::size_t kMostPrefabParts = 4096;
constexpr double kTouching = 0.02;  // Metres.

bool is_object(const MeshNode& node) { return node.drawn && !node.hidden && node.level <= 0; }

// Two meshes of one name are told apart by their numbers.
std::vector<std::string> mesh_names(const Document& document) {
  std::vector<std::string> names;
  std::set<std::string> taken{""};
  for (const tinygltf::Mesh& mesh : document.model.meshes) {
    names.push_back(
        taken.insert(lower_case(mesh.name)).second
            ? mesh.name
            : fmt::format("{} {}", mesh.name.empty() ? "mesh" : mesh.name, names.size()));
  }
  return names;
}

std::map<std::string, std::string> extras_of(const Document& document, const PlacedNode& placed) {
  std::map<std::string, std::string> extras{{"name", placed.node->name}};
  const Json& own = lookup(document.json["nodes"][placed.index], "extras");
  for (auto member = own.begin(); own.is_object() && member != own.end(); ++member) {
    if (member->is_primitive()) {
      extras[member.key()] = member->is_string() ? member->get<std::string>() : json_text(*member);
    }
  }
  return extras;
}

// `to_mesh` is from the space of the asset's model.
void add_objects(const Document& document, const PlacedNode& placed, const std::string& asset,
                 const Transform& to_mesh, std::vector<SceneObject>& objects) {
  if (objects.size() + instance_count(document, *placed.node) > kMostObjects) {
    document.fail(document.place_of(*placed.node), "the file has over ten million instances",
                  "split it");
  }
  const auto attributes = instance_attributes(*placed.node);
  std::map<std::string, std::string> extras = extras_of(document, placed);
  const std::size_t first = objects.size();
  for (const Trs& instance : read_instances(document, *placed.node)) {
    const auto [at, q, scale] =
        decompose(compose(compose(placed.world, to_transform(instance)), to_mesh));
    const auto part = [&turn = q](std::size_t i) { return static_cast<float>(turn[i]); };
    objects.push_back({asset,
                       static_cast<std::size_t>(placed.index),
                       {at[0], at[1], at[2]},
                       {part(0), part(1), part(2), part(3)},
                       {scale[0], scale[1], scale[2]},
                       extras});
    // An instanced node's id is not that of each instance.
    if (!attributes.empty()) {
      objects.back().extras.erase("id");
    }
  }
  for (const auto& [name, accessor] : attributes) {
    if (name.starts_with('_') && format_of(document, accessor).components == 1) {
      for (std::size_t i = first; const float value : read_floats(document, accessor, 1)) {
        objects[i++].extras[lower_case(name.substr(1))] = fmt::format("{}", value);
      }
    }
  }
}

Bounds mesh_bounds(const Document& document, int mesh) {
  std::optional<Bounds> box;
  for (const tinygltf::Primitive& primitive : document.model.meshes[mesh].primitives) {
    if (const auto positions = primitive.attributes.find("POSITION");
        positions != primitive.attributes.end()) {
      for (const Vec3& point : read_vectors(document, positions->second)) {
        box = hull(box.value_or(Bounds{point, point}), point);
      }
    }
  }
  return box.value_or(Bounds{});
}

bool can_be_undone(const Transform& transform) {
  return std::abs(transform.linear().determinant()) > 1e-18;
}

// A model has the transforms of its file's nodes in it, such as the turn and the factor of 100 that
// come of an FBX. A scene that the same mesh was imported to has them in its nodes too, where they
// must not count again.
Transform model_to_mesh(const Asset* asset, const Document& scene, int mesh) {
  if (asset == nullptr || !asset->model || !asset->model->source || mesh < 0) {
    return Transform::Identity();
  }
  const Document& own = *asset->model->source->document;
  const Bounds wanted = mesh_bounds(scene, mesh);
  for (const PlacedNode& placed : scene_nodes(own)) {
    const Bounds box = placed.node->mesh < 0 ? Bounds{} : mesh_bounds(own, placed.node->mesh);
    if (length(box.min - wanted.min) + length(box.max - wanted.max) <
        1e-3F * length(wanted.max - wanted.min)) {
      Transform baked = placed.world;
      baked(0, 3) = baked(2, 3) = 0;
      baked.matrix() *= asset->unit_scale.value_or(1);
      return can_be_undone(baked) ? baked.inverse() : Transform::Identity();
    }
  }
  return Transform::Identity();
}

// A mesh that its first node stands up, or brings to metres, goes into its model so. Its footprint
// and its crown can then be measured.
Transform mesh_to_model(const PlacedNode& first) {
  Transform linear = first.world;
  linear.translation().setZero();
  const Point up = transform_vector(linear, {0, 1, 0});
  const auto [least, most] = std::ranges::minmax(decompose(linear).scale);
  const bool stands = up.y > 0.7 * length(up) && least > 0.05 && most < 20;
  return stands || !(most < 1.001 * least) || !can_be_undone(linear) ? Transform::Identity()
                                                                     : linear;
}

// The yaw and the scale of a transform that has nothing else but a translation.
std::optional<std::pair<double, Point>> as_upright(const Transform& transform) {
  const Point x = transform_vector(transform, {1, 0, 0});
  const Point y = transform_vector(transform, {0, 1, 0});
  const Point scale{length(x), length(y), length(transform_vector(transform, {0, 0, 1}))};
  const auto [least, most] = std::minmax({scale.x, scale.y, scale.z});
  if (!(least > 0.05 && most < 20) || y.y < scale.y * (1 - 1e-6) || is_mirrored(transform) ||
      is_sheared(transform)) {
    return std::nullopt;
  }
  return std::pair(portable::atan2_degrees(-x.z, x.x), scale);
}

Transform upright_transform(const Point& at, double yaw, const Point& scale) {
  return to_transform(Trs{{at.x, at.y, at.z},
                          {0, portable::sin_degrees(yaw / 2), 0, portable::cos_degrees(yaw / 2)},
                          {scale.x, scale.y, scale.z}});
}

class PrefabReader {
 public:
  PrefabReader(const std::filesystem::path& path, const ModelFit& fit, bool allow_outside_files,
               Warnings& warnings)
      : document_(std::make_shared<const Document>(read_document(path, allow_outside_files))),
        builder_(document_, warnings),
        walk_(scene_nodes(*document_)) {
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3 unit{axis == 0 ? 1.0F : 0, axis == 1 ? 1.0F : 0, axis == 2 ? 1.0F : 0};
      root_.matrix().col(axis) = to_eigen(to_point(upright(unit, fit.up)) * fit.unit_scale);
    }
  }

  PrefabFile read(const NodeNames& names) {
    nodes_ = mesh_nodes(*document_, walk_, roots_named(names));
    if (nodes_.size() > kMostPrefabParts) {
      document_->fail("", fmt::format("it has over {} members", kMostPrefabParts),
                      R"(split it, or take it as a layer's "from")");
    }
    Walk placed;
    std::ranges::transform(nodes_, std::back_inserter(placed), &MeshNode::placed);
    builder_.check_size(placed);
    for (MeshNode& node : nodes_) {
      builder_.add_nodes({&node.placed, is_object(node) ? 1U : 0U}, root_);
      const Model alone = builder_.take();
      node.box = bounds_of(alone);
      if (!alone.primitives.empty()) {
        parts_.push_back(&node);
      }
    }
    if (parts_.empty()) {
      document_->fail("", "it has no triangles that show", "use a model with faces");
    }
    floor_ = find_floor();
    const std::vector<std::string> meshes = mesh_names(*document_);
    for (const MeshNode* node : parts_) {
      PrefabPart part = place(*node);
      part.node = node->placed.node->name;
      part.mesh = meshes[node->placed.node->mesh];
      const Vec3 drop{0, static_cast<float>(floor_), 0};
      part.box = {node->box.min - drop, node->box.max - drop};
      for (std::size_t i = 0; i < file_.parts.size(); ++i) {
        const bool above = parts_[i]->place < node->place && node->place < parts_[i]->placed.end;
        part.parent = above ? i : part.parent;
      }
      file_.parts.push_back(std::move(part));
    }
    return std::move(file_);
  }

 private:
  [[nodiscard]] std::vector<std::size_t> roots_named(const NodeNames& wanted) const {
    std::vector<std::string> names;
    std::ranges::transform(walk_, std::back_inserter(names),
                           [](const PlacedNode& placed) { return placed.node->name; });
    std::vector<std::size_t> roots;
    for (const std::string& name : wanted) {
      roots.push_back(std::ranges::find(names, name) - names.begin());
      if (roots.back() == names.size()) {
        throw Error(ErrorKind::usage, document_->name, "it has no node named " + json_string(name),
                    suggest_name(name, names));
      }
    }
    return roots;
  }

  [[nodiscard]] Transform world_of(const MeshNode& node) const {
    return compose(root_, node.placed.world);
  }

  // Zero if anything stands on that, or is bedded in it. Else where the lower members end.
  [[nodiscard]] double find_floor() const {
    std::vector<float> bottoms;
    bool on_zero = false;
    for (const MeshNode* node : parts_) {
      const auto [low, high] = node->box;
      bottoms.push_back(low.y);
      on_zero = on_zero || std::abs(low.y) <= kTouching ||
                (std::abs(world_of(*node)(1, 3)) <= kTouching && low.y < 0 && -low.y < high.y);
    }
    std::ranges::sort(bottoms);
    const double lower = bottoms[(bottoms.size() - 1) / 3];
    constexpr double kDeepestBed = 0.5;
    return on_zero && lower > -kDeepestBed ? 0 : lower;
  }

  // Its own origin, as far as that is under its middle and where it meets what it stands on.
  [[nodiscard]] Point foot_of(const MeshNode& node) const {
    const Point own = transform_point(world_of(node), {});
    const Point low = to_point(node.box.min);
    const Point high = to_point(node.box.max);
    const Point middle = (low + high) * 0.5;
    const bool central = std::abs(own.x - middle.x) <= 0.3 * (high.x - low.x) &&
                         std::abs(own.z - middle.z) <= 0.3 * (high.z - low.z);
    const double level = low.y < floor_ && floor_ < high.y ? floor_ : low.y;
    return {central ? own.x : middle.x, std::abs(own.y - level) <= kTouching ? own.y : level,
            central ? own.z : middle.z};
  }

  PrefabPart place(const MeshNode& node) {
    const tinygltf::Node& own = *node.placed.node;
    const Transform world = world_of(node);
    const auto part_at = [&](std::size_t model,
                             const Transform& pose) -> std::optional<PrefabPart> {
      const auto upright_pose = as_upright(pose);
      if (!upright_pose) {
        return std::nullopt;
      }
      Point at = transform_point(pose, {});
      at.y = std::abs(at.y - floor_) <= kTouching ? 0 : at.y - floor_;
      return PrefabPart{.model = model,
                        .at = at,
                        .yaw = upright_pose->first,
                        .scale = to_vec3(upright_pose->second)};
    };
    const bool is_plain = own.skin < 0 && own.weights.empty() && instance_attributes(own).empty();
    for (std::size_t model = 0; is_plain && model < shapes_.size(); ++model) {
      if (shapes_[model].mesh == own.mesh) {
        if (auto part = part_at(model, compose(world, shapes_[model].to_mesh))) {
          return *part;
        }
      }
    }
    // What a yaw and a scale cannot say, such as a lean, goes into the model.
    const auto [yaw, scale] = as_upright(world).value_or(std::pair(0.0, Point{1, 1, 1}));
    const Transform pose = upright_transform(foot_of(node), yaw, scale);
    shapes_.push_back({is_plain ? own.mesh : -1, compose(world.inverse(), pose)});
    file_.models.push_back(model_of(node, compose(pose.inverse(), root_)));
    return part_at(shapes_.size() - 1, pose).value_or(PrefabPart{});
  }

  // Whether a coarser level or a collision shape belongs to a part: the nearest of its name.
  [[nodiscard]] bool belongs(const MeshNode& other, const MeshNode& part) const {
    const auto distance = [&](const MeshNode* one) {
      return one->stem != other.stem ? HUGE_VAL
                                     : length(transform_point(one->placed.world, {}) -
                                              transform_point(other.placed.world, {}));
    };
    return !other.hidden && other.stem == part.stem &&
           std::ranges::min(parts_, {}, distance) == &part;
  }

  SharedModel model_of(const MeshNode& node, const Transform& shift) {
    const auto build = [&](const Walk& placed) {
      builder_.add_nodes(placed, shift);
      Model model = builder_.take();
      model.fit = ModelFit{};
      return model;
    };
    std::map<int, Walk> levels;
    Walk solid;
    for (const MeshNode& other : nodes_) {
      if (other.solid && belongs(other, node)) {
        solid.push_back(other.placed);
      } else if (other.level > 0 && belongs(other, node)) {
        levels[other.level].push_back(other.placed);
      }
    }
    Model model = build({node.placed});
    for (const auto& level : levels) {
      model.lods.push_back(std::make_shared<const Model>(build(level.second)));
    }
    if (!solid.empty()) {
      Model shape;
      for (Primitive& part : build(solid).primitives) {
        shape.primitives.push_back({.node = part.node,
                                    .positions = std::move(part.positions),
                                    .indices = std::move(part.indices)});
      }
      model.collision = std::make_shared<const Model>(std::move(shape));
    }
    return std::make_shared<const Model>(std::move(model));
  }

  struct Shared {
    int mesh;           // -1 if no other node can share the model.
    Transform to_mesh;  // From the model's space.
  };

  std::shared_ptr<const Document> document_;
  ModelBuilder builder_;
  Walk walk_;
  Transform root_ = Transform::Identity();
  MeshNodes nodes_;
  std::vector<const MeshNode*> parts_;
  double floor_ = 0;
  std::vector<Shared> shapes_;  // As file_.models.
  PrefabFile file_;
};

}  // namespace

std::string original_name(const std::string& name) {
  const bool bracketed = name.ends_with(')');
  const std::string_view numbered(name.data(), name.size() - (bracketed ? 1 : 0));
  const std::string_view stem = numbered.substr(0, numbered.find_last_not_of("0123456789") + 1);
  const std::string_view mark = bracketed ? " (" : ".";
  return stem.size() < numbered.size() && stem.ends_with(mark)
             ? name.substr(0, stem.size() - mark.size())
             : name;
}

bool is_own_layout(const std::filesystem::path& path) {
  return !lookup(peek_document(path).json, "extras", "strew", "layout").is_null();
}

SceneObjects read_objects(const std::filesystem::path& path, bool allow_outside_files,
                          const std::optional<KnownAssets>& known, Warnings& warnings) {
  const auto document = std::make_shared<const Document>(read_document(path, allow_outside_files));
  const Walk walk = scene_nodes(*document);
  const std::vector<std::string> meshes = mesh_names(*document);
  std::vector<bool> drawn(walk.size());
  for (const MeshNode& node : mesh_nodes(*document, walk, {})) {
    drawn[node.place] = drawn[node.place] || is_object(node);
  }
  SceneObjects scene;
  std::map<std::pair<const Asset*, int>, Transform> to_mesh;
  ModelBuilder builder(document, warnings);
  for (std::size_t i = 0; i < walk.size(); ++i) {
    const tinygltf::Node& node = *walk[i].node;
    if (node.mesh >= 0 && !drawn[i]) {
      continue;
    }
    const std::string mesh = node.mesh >= 0 ? meshes[node.mesh] : "";
    const std::array names{mesh, node.name, original_name(mesh), original_name(node.name)};
    const auto named = std::ranges::find_if(
        names, [&](const std::string& name) { return known && !name.empty() && known->has(name); });
    if (named == names.end() && !drawn[i]) {
      continue;
    }
    const std::string& asset = named != names.end() ? *named : mesh;
    const Asset* listed = known ? known->find(asset) : nullptr;
    const auto [entry, fresh] = to_mesh.try_emplace({listed, node.mesh}, Transform::Identity());
    if (fresh && known) {
      entry->second = model_to_mesh(listed, *document, node.mesh);
    } else if (fresh) {
      const Transform baked = mesh_to_model(walk[i]);
      entry->second = baked.inverse();
      tinygltf::Node bare;  // Without its instances.
      bare.name = node.name;
      bare.mesh = node.mesh;
      const PlacedNode placed{walk[i].index, &bare, baked};
      builder.add_nodes({&placed, 1}, Transform::Identity());
      scene.models[mesh] = std::make_shared<const Model>(builder.take());
    }
    add_objects(*document, walk[i], asset, entry->second, scene.objects);
    i = named != names.end() ? walk[i].end - 1 : i;
  }
  return scene;
}

PrefabFile read_prefab(const std::filesystem::path& path, const NodeNames& node,
                       const ModelFit& fit, bool allow_outside_files, Warnings& warnings) {
  return PrefabReader(path, fit, allow_outside_files, warnings).read(node);
}

}  // namespace strew::gltf
