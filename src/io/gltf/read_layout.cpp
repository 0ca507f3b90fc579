// The nodes of a glTF file as a layout's clusters.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "base/names.hpp"
#include "base/parallel.hpp"
#include "io/gltf/cells.hpp"
#include "io/gltf/document.hpp"
#include "io/gltf/layouts.hpp"
#include "io/gltf/mapped.hpp"
#include "io/layout/formats.hpp"
#include "io/layout/parts.hpp"
#include "io/text/text.hpp"
#include "math/vector.hpp"

namespace strew::gltf {
namespace {

constexpr double kFarthest = 0x1p40;  // Metres; beyond it a double no longer holds every step.
constexpr double kCellSize = 8192;    // An origin is within 4,096 m of its instances.
constexpr double kKeySteps = 65536;
constexpr std::size_t kMostAttributes = 64;
// Nodes can share accessors, so a small file can claim more instances than it has bytes.
constexpr std::uint64_t kMostUnbackedInstances = 10'000'000;

using AssetKey = std::pair<std::uint32_t, std::uint32_t>;  // A layer and one of its assets.

inline double rounded(double value, double step) { return std::rint(value / step) * step; }

bool is_possible(const Trs& pose) {
  const auto within = [](const auto& values) {
    return std::all_of(values.begin(), values.end(),
                       [](double v) { return std::abs(v) < kFarthest; });
  };
  return within(pose.translation) && within(pose.rotation) && within(pose.scale);
}

bool has_layout_extras(const Document& document) {
  return !lookup(document.json, "extras", "strew", "layout").is_null();
}

// The reverse of the writer's file_extras, without the models.
void read_file_extras(const Document& document, LayoutInfo& info, LayoutNames& names) {
  const JsonValue ours = parse_json(verbatim(lookup(document.json, "extras", "strew")),
                                    {.file = document.name + ", extras.strew"});
  if (const auto version = ours.at("version").whole(); version > kLayoutVersion) {
    document.fail("extras.strew.version", newer_version_problem("layout", version, kLayoutVersion),
                  kNewerVersionFix);
  }
  info = read_layout_info(ours.at("layout"));
  const auto items = [](const JsonValue& list, std::size_t count) {
    if (list.items().size() != count) {
      list.refuse(fmt::format("a list of {}", count));
    }
    return list.items();
  };
  for (const JsonValue& name : items(ours.at("attributes"), info.attributes.size())) {
    names.attributes.push_back(name.text());
  }
  for (const JsonValue& layer : items(ours.at("meshes"), info.layers.size())) {
    const std::size_t assets = info.layers[names.meshes.size()].assets.size();
    auto& meshes = names.meshes.emplace_back();
    for (const JsonValue& mesh : items(layer, assets)) {
      meshes.push_back(mesh.is(JsonType::null) ? std::nullopt : std::optional(mesh.whole()));
    }
  }
  // Each entry says whose a mesh is, and ends with the mesh.
  const auto entries = [&](const char* key, std::size_t length) {
    std::vector<std::vector<std::size_t>> all;
    const auto list = ours.find(key);
    for (const JsonValue& entry : list ? list->items() : std::vector<JsonValue>()) {
      names.mesh_count = ours.at("mesh_count").whole();
      std::ranges::transform(items(entry, length), std::back_inserter(all.emplace_back()),
                             &JsonValue::whole);
      if (all.back().back() >= names.mesh_count) {
        entry.refuse("a list that ends with the index of a mesh");
      }
    }
    return all;
  };
  for (const auto& lod : entries("lod_meshes", 4)) {
    names.lod_meshes[{lod[0], lod[1], lod[2]}] = lod[3];
  }
  for (const auto& shape : entries("collision_meshes", 3)) {
    names.collision_meshes[{shape[0], shape[1]}] = shape[2];
  }
}

// The instances that one node draws.
struct Drawn {
  std::vector<Trs> poses;                      // In the world.
  std::vector<std::uint64_t> ids;              // Empty if the node has none.
  std::vector<std::vector<float>> attributes;  // Each is empty if the node lacks it.
};

class LayoutReader {
 public:
  explicit LayoutReader(Document document)
      : document_(std::make_shared<const Document>(std::move(document))) {
    if (has_layout_extras(*document_)) {
      read_file_extras(*document_, layout_.info, names_);
    }
    for (std::uint32_t layer = 0; layer < layout_.info.layers.size(); ++layer) {
      const LayerInfo& info = layout_.info.layers[layer];
      for (std::uint32_t asset = 0; asset < info.assets.size(); ++asset) {
        named_.emplace(std::pair(info.name, info.assets[asset].name), AssetKey(layer, asset));
      }
    }
    walk_ = scene_nodes(*document_);
    survey(walk_);
    const PlacedNode* cluster = nullptr;
    for (std::size_t i = 0; i < walk_.size(); ++i) {
      const PlacedNode& placed = walk_[i];
      cluster = named_asset(placed) ? &placed : cluster && i < cluster->end ? cluster : nullptr;
      if (placed.node->mesh >= 0 && extra(placed, "terrain").is_null()) {
        nodes_.push_back({&placed, cluster});
      }
    }
  }
  LayoutReader(LayoutReader&&) = delete;

  Layout read(bool with_models, Warnings& warnings) {
    for (Node& node : nodes_) {
      check_cancelled();
      const Drawn drawn = read_node(node);
      note(node, drawn.ids.size() == drawn.poses.size(),
           [&](std::size_t attribute) { return !drawn.attributes[attribute].empty(); });
      add(node, drawn);
    }
    if (with_models) {
      load_models(warnings);
    }
    std::vector<std::uint64_t> next_id(layout_.info.layers.size());
    layout_.instances = gather(next_id);
    if (sheared_) {
      warnings.push_back({document_->name, "some instances are sheared, which a layout cannot hold",
                          "apply the uneven scale of their parent nodes before exporting"});
    }
    if (!has_layout_extras(*document_)) {
      measure_region();
    }
    return std::move(layout_);
  }

  // One for each node, and as yet with no way to read it.
  std::optional<LayoutParts> list_parts(Warnings& warnings) {
    LayoutParts parts;
    std::vector<std::uint64_t> counts(layout_.info.layers.size());
    std::set<const PlacedNode*> clusters;
    for (Node& node : nodes_) {
      check_cancelled();
      const auto attributes = instance_attributes(*node.placed->node);
      if (!clusters.insert(node.cluster).second || !attributes.contains("TRANSLATION") ||
          !add_part(node, read_vectors(*document_, attributes.at("TRANSLATION")), parts)) {
        return std::nullopt;
      }
      const auto ids = attributes.find(kIdAttribute);
      note(
          node, ids != attributes.end() && holds_ids(ids->first, ids->second),
          [&](std::size_t attribute) { return attributes.contains(names_.attributes[attribute]); });
      node.first_number = counts[node.asset.first];
      counts[node.asset.first] += parts.parts.back().count;
    }
    if (!has_layout_extras(*document_)) {
      return std::nullopt;
    }
    load_models(warnings);
    parts.info = layout_.info;
    return parts;
  }

  Instances read_part(std::size_t part) {
    const Node& node = nodes_[part];
    add(node, read_node(node));
    std::vector<std::uint64_t> next_id(layout_.info.layers.size(), node.first_number);
    return gather(next_id);
  }

 private:
  // One that draws a mesh.
  struct Node {
    const PlacedNode* placed;
    const PlacedNode* cluster;  // The nearest node of ours at or above it.
    AssetKey asset;
    std::uint64_t first_number = 0;  // Of its instances, in their layer.
  };

  struct Group {
    Instances instances;  // Of one cluster.
    bool has_bounds = false;
  };

  // As written, since tinygltf would wrap a large whole number.
  [[nodiscard]] const Json& extra(const PlacedNode& placed, const char* key) const {
    return lookup(document_->json["nodes"][placed.index], "extras", key);
  }

  // `count` numbers from a node's extras, or none if `list` is absent.
  [[nodiscard]] std::vector<float> numbers(const PlacedNode& placed, const Json& list,
                                           std::size_t count) const {
    const auto is_number = [](const Json& item) { return item.is_number(); };
    if (!list.is_null() && !(list.is_array() && list.size() == count &&
                             std::all_of(list.begin(), list.end(), is_number))) {
      fail(placed, fmt::format("a list in its extras must hold {} numbers", count));
    }
    return list.is_null() ? std::vector<float>() : list.get<std::vector<float>>();
  }

  [[noreturn]] void fail(const PlacedNode& placed, const std::string& problem) const {
    document_->fail(document_->place_of(*placed.node), problem);
  }

  [[nodiscard]] bool holds_ids(const std::string& name, int accessor) const {
    const Format format = format_of(*document_, accessor);
    return name == kIdAttribute && format.component == Component::u16 && format.components == 4;
  }

  // Under a mere translation, a pose keeps its bits.
  void put_in_world(const Transform& parent, std::vector<Trs>& poses) {
    const bool only_moves = is_translation(parent);
    const Point by = transform_point(parent, {});
    for (Trs& pose : poses) {
      if (auto& [x, y, z] = pose.translation; only_moves) {
        pose.translation = {x + by.x, y + by.y, z + by.z};
        continue;
      }
      const Transform world = compose(parent, to_transform(pose));
      sheared_ = sheared_ || is_sheared(world);
      pose = decompose(world);
    }
  }

  Drawn read_instanced(const PlacedNode& placed) {
    Drawn drawn{read_instances(*document_, *placed.node)};
    put_in_world(placed.world, drawn.poses);
    const auto attributes = instance_attributes(*placed.node);
    if (const auto ids = attributes.find(kIdAttribute);
        ids != attributes.end() && holds_ids(ids->first, ids->second)) {
      const auto parts = read_integers(*document_, ids->second, 4);
      drawn.ids.resize(drawn.poses.size());
      for (std::size_t i = 0; i < parts.size() / 4; ++i) {
        const auto part = [&](std::size_t n) {
          return std::uint64_t{parts[4 * i + n]} << (16 * n);
        };
        drawn.ids[i] = part(0) | part(1) | part(2) | part(3);
      }
    }
    for (const std::string& name : names_.attributes) {
      const int width = layout_.info.attributes[drawn.attributes.size()].components;
      drawn.attributes.push_back(attributes.contains(name)
                                     ? read_floats(*document_, attributes.at(name), width)
                                     : std::vector<float>());
    }
    return drawn;
  }

  Drawn read_plain(const PlacedNode& placed) {
    Trs pose = stated_trs(*placed.node);
    pose.translation = {placed.world(0, 3), placed.world(1, 3), placed.world(2, 3)};
    const bool as_stated = to_transform(pose).matrix() == placed.world.matrix();
    Drawn drawn{{as_stated ? pose : Trs()}};
    if (!as_stated) {
      put_in_world(placed.world, drawn.poses);
    }
    const Json& text = extra(placed, "id");
    if (const auto id = text.is_string() ? parse_whole(text.get<std::string>()) : std::nullopt) {
      drawn.ids = {*id};
    }
    for (const std::string& name : names_.attributes) {
      const int width = layout_.info.attributes[drawn.attributes.size()].components;
      drawn.attributes.push_back(numbers(placed, extra(placed, name.c_str()), width));
    }
    return drawn;
  }

  // Checks the size, and finds the attributes that no extras told of.
  void survey(const Walk& walk) {
    std::uint64_t room = kMostUnbackedInstances + walk.size();
    for (const FileBytes& view : document_->views) {
      room += view.bytes.size();
    }
    for (const PlacedNode& placed : walk) {
      const std::size_t count = instance_count(*document_, *placed.node);
      if (count > room) {
        fail(placed, "the file claims far more instances than it has data for");
      }
      room -= count;
      for (const auto& [name, accessor] : instance_attributes(*placed.node)) {
        const int width = format_of(*document_, accessor).components;
        if (name.starts_with('_') && width <= 4 && !holds_ids(name, accessor) &&
            std::count(names_.attributes.begin(), names_.attributes.end(), name) == 0) {
          names_.attributes.push_back(name);
          layout_.info.attributes.push_back({lower_case(name.substr(1)), width});
        }
      }
      if (names_.attributes.size() > kMostAttributes) {
        fail(placed,
             fmt::format("instances have more than the limit of {} attributes", kMostAttributes));
      }
    }
  }

  [[nodiscard]] std::optional<AssetKey> named_asset(const PlacedNode& placed) const {
    const Json& layer = extra(placed, "layer");
    const Json& asset = extra(placed, "asset");
    if (!layer.is_string() || !asset.is_string()) {
      return std::nullopt;
    }
    const auto found = named_.find({composed(layer.get<std::string>()), asset.get<std::string>()});
    return found == named_.end() ? std::nullopt : std::optional(found->second);
  }

  // For a node that is not ours: its mesh, in a layer of instanced or of plain nodes.
  AssetKey mesh_asset(const PlacedNode& placed) {
    std::vector<LayerInfo>& layers = layout_.info.layers;
    const Json& stated = extra(placed, "layer");
    const std::string name = stated.is_string() ? composed(stated.get<std::string>())
                             : instance_attributes(*placed.node).empty() ? "nodes"
                                                                         : "instances";
    const std::size_t mesh = placed.node->mesh;
    const auto [entry, is_new] = foreign_.try_emplace({name, mesh});
    if (is_new) {
      const std::size_t layer = index_named(layers, name);
      if (layer == layers.size()) {
        layers.push_back({name});
        names_.meshes.emplace_back();
      }
      std::string asset = document_->model.meshes[mesh].name;
      if (asset.empty() || !foreign_names_.emplace(name, asset).second) {
        asset = fmt::format("{} {}", asset.empty() ? "mesh" : asset, mesh);
      }
      entry->second = AssetKey(layer, layers[layer].assets.size());
      layers[layer].assets.push_back({asset});
      names_.meshes[layer].emplace_back(mesh);
    }
    return entry->second;
  }

  // False unless it is as Strew writes one.
  bool add_part(const Node& node, const std::vector<Vec3>& positions, LayoutParts& parts) const {
    if (node.cluster == nullptr || !is_translation(node.placed->world) || positions.empty()) {
      return false;
    }
    const auto min = numbers(*node.cluster, lookup(extra(*node.cluster, "bounds"), "min"), 3);
    const auto max = numbers(*node.cluster, lookup(extra(*node.cluster, "bounds"), "max"), 3);
    const Point origin = transform_point(node.placed->world, {});
    const auto is_near = [](const Vec3& at) {
      return std::abs(at.x) + std::abs(at.y) + std::abs(at.z) < kFarthest;
    };
    if (min.empty() || max.empty() || !is_near(to_vec3(origin)) ||
        !std::ranges::all_of(positions, is_near)) {
      return false;
    }
    parts.add({.origin = origin, .bounds = {{min[0], min[1], min[2]}, {max[0], max[1], max[2]}}},
              positions);
    return true;
  }

  Drawn read_node(const Node& node) {
    return instance_attributes(*node.placed->node).empty() ? read_plain(*node.placed)
                                                           : read_instanced(*node.placed);
  }

  // Finds the node's asset, and brings the layout's description up to date.
  template <class HasAttribute>
  void note(Node& node, bool has_ids, const HasAttribute& has_attribute) {
    const PlacedNode& placed = *node.placed;
    const AssetKey asset = node.asset =
        node.cluster ? *named_asset(*node.cluster) : mesh_asset(placed);
    // Another program may have renumbered the meshes since the extras were written.
    if (auto& mesh = names_.meshes[asset.first][asset.second]) {
      renumbered_ = renumbered_ || std::cmp_not_equal(*mesh, placed.node->mesh);
      mesh = placed.node->mesh;
    }
    if (node.cluster == nullptr || !has_ids) {
      layout_.info.layers[asset.first].fingerprint = 0;
      numbered_.insert(asset.first);
    }
    std::vector<std::uint32_t>& set = layout_.info.layers[asset.first].attributes;
    for (std::uint32_t i = 0; i < names_.attributes.size(); ++i) {
      if (has_attribute(i) && std::count(set.begin(), set.end(), i) == 0) {
        set.push_back(i);
      }
    }
  }

  void add(const Node& node, const Drawn& drawn) {
    const PlacedNode& placed = *node.placed;
    const bool instanced = !instance_attributes(*placed.node).empty();
    const PlacedNode* owner = node.cluster ? node.cluster : instanced ? &placed : nullptr;
    const Point base = owner ? transform_point(owner->world, {}) : Point();
    Instances* group = nullptr;
    for (std::size_t i = 0; i < drawn.poses.size(); ++i) {
      if (!is_possible(drawn.poses[i])) {
        fail(placed, "it makes an instance impossibly large or far away");
      }
      const auto& [x, y, z] = drawn.poses[i].translation;
      const Point from = group != nullptr ? group->clusters[0].origin : Point();
      if (group == nullptr || std::max({std::abs(x - from.x), std::abs(y - from.y),
                                        std::abs(z - from.z)}) > kCellSize / 2 - 1) {
        group = &group_for(node.asset, owner, base, node.cluster != nullptr, {x, y, z});
        if (i == 0 && group->ids.empty()) {
          const auto reserve = [&](auto&... columns) {
            (columns.reserve(drawn.poses.size()), ...);
          };
          reserve(group->positions, group->rotations, group->scales, group->ids, group->keys);
        }
      }
      add_instance(*group, drawn, i);
    }
  }

  // Instances stay with the node that owns them, unless they are too far from it.
  Instances& group_for(const AssetKey& asset, const PlacedNode* owner, const Point& base, bool ours,
                       const Point& at) {
    const auto beside = [](double from, double to) {
      return rounded(from, 1) + rounded(to - rounded(from, 1), kCellSize);
    };
    const Point origin{beside(base.x, at.x), beside(base.y, at.y), beside(base.z, at.z)};
    const auto [entry, is_new] =
        group_of_.try_emplace({owner, asset, origin.x, origin.y, origin.z}, groups_.size());
    if (is_new) {
      Group& group = groups_.emplace_back();
      group.instances.clusters.push_back(
          {.layer = asset.first, .asset = asset.second, .origin = origin});
      group.instances.attributes.resize(layout_.info.attributes.size());
      if (ours && origin == base && is_translation(owner->world)) {
        const auto min = numbers(*owner, lookup(extra(*owner, "bounds"), "min"), 3);
        const auto max = numbers(*owner, lookup(extra(*owner, "bounds"), "max"), 3);
        group.has_bounds = !min.empty() && !max.empty();
        if (group.has_bounds) {
          group.instances.clusters[0].bounds = {{min[0], min[1], min[2]}, {max[0], max[1], max[2]}};
        }
      }
    }
    return groups_[entry->second].instances;
  }

  void add_instance(Instances& to, const Drawn& drawn, std::size_t index) {
    const Trs& pose = drawn.poses[index];
    Cluster& cluster = to.clusters[0];
    ++cluster.count;
    ++count_;
    to.positions.push_back(
        to_vec3({rounded(pose.translation[0] - cluster.origin.x, kPositionStep),
                 rounded(pose.translation[1] - cluster.origin.y, kPositionStep),
                 rounded(pose.translation[2] - cluster.origin.z, kPositionStep)}));
    to.rotations.push_back(to_quat(pose.rotation));
    to.scales.push_back(to_vec3({pose.scale[0], pose.scale[1], pose.scale[2]}));
    to.ids.push_back(drawn.ids.empty() ? 0 : drawn.ids[index]);
    for (std::size_t i = 0; i < to.attributes.size(); ++i) {
      const AttributeInfo& info = layout_.info.attributes[i];
      const std::size_t width = info.components;
      for (std::size_t part = index * width; part < (index + 1) * width; ++part) {
        to.attributes[i].push_back(drawn.attributes[i].empty() ? info.fallback
                                                               : drawn.attributes[i][part]);
      }
    }
  }

  void load_models(Warnings& warnings) {
    const std::vector<tinygltf::Mesh>& meshes = document_->model.meshes;
    std::map<std::size_t, SharedModel> models;
    ModelBuilder builder(document_, warnings);
    const auto model_of = [&](std::size_t mesh) {
      if (!models[mesh]) {
        builder.add_mesh(meshes.at(mesh));
        models[mesh] = std::make_shared<const Model>(builder.take());
      }
      return models[mesh];
    };
    const bool lods_kept = !renumbered_ && names_.mesh_count == meshes.size();
    if (!lods_kept && names_.mesh_count > 0) {
      warnings.push_back({document_->name,
                          "its meshes have been rearranged, so its LOD meshes and collision "
                          "shapes cannot be found",
                          "keep unused meshes, in their order, when processing it"});
    }
    for (std::size_t layer = 0; layer < names_.meshes.size(); ++layer) {
      for (std::size_t index = 0; index < names_.meshes[layer].size(); ++index) {
        const std::optional<std::size_t> mesh = names_.meshes[layer][index];
        if (!mesh || *mesh >= meshes.size()) {
          continue;
        }
        AssetInfo& asset = layout_.info.layers[layer].assets[index];
        asset.model = model_of(*mesh);
        if (lods_kept && names_.collision_meshes.contains({layer, index})) {
          asset.collision_mesh = model_of(names_.collision_meshes[{layer, index}]);
        }
        asset.bounds = asset.bounds == Bounds() ? bounds_of(*asset.model) : asset.bounds;
        for (std::size_t lod = 0; lods_kept && lod < asset.lods.size(); ++lod) {
          const auto found = names_.lod_meshes.find({layer, index, lod});
          asset.lods[lod].model =
              found == names_.lod_meshes.end() ? nullptr : model_of(found->second);
        }
      }
    }
  }

  // Takes all that was added. `next_id` numbers each layer's instances, where they have no ids.
  Instances gather(std::vector<std::uint64_t>& next_id) {
    Instances all;
    all.attributes.resize(layout_.info.attributes.size());
    const auto reserve = [&](auto&... columns) { (columns.reserve(count_), ...); };
    reserve(all.positions, all.rotations, all.scales, all.ids, all.keys);
    for (Group& group : groups_) {
      Instances piece = std::move(group.instances);
      Cluster& cluster = piece.clusters[0];
      if (!group.has_bounds) {
        cluster.bounds = bounds_around(
            piece, cluster, layout_.info.layers[cluster.layer].assets[cluster.asset].bounds);
      }
      const bool numbered = numbered_.contains(cluster.layer);
      for (std::size_t i = 0; i < cluster.count; ++i) {
        // The file holds no keys, only their order.
        const double share = static_cast<double>(i) / static_cast<double>(cluster.count);
        piece.keys.push_back(static_cast<float>(std::floor(share * kKeySteps) / kKeySteps));
        piece.ids[i] = numbered ? next_id[cluster.layer]++ : piece.ids[i];
      }
      append(all, piece);
    }
    groups_.clear();
    group_of_.clear();
    count_ = 0;
    return all;
  }

  void measure_region() {
    Region& region = layout_.info.region;
    for (const Cluster& cluster : layout_.instances.clusters) {
      for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
        const Point p = world_position(layout_.instances, cluster, i);
        const Region was = i == 0 ? Region{p.x, p.z, p.x, p.z} : region;
        region = {std::min(was.x0, p.x), std::min(was.z0, p.z),
                  std::max(was.x1, p.x + kPositionStep), std::max(was.z1, p.z + kPositionStep)};
      }
    }
  }

  std::shared_ptr<const Document> document_;
  Walk walk_;
  std::vector<Node> nodes_;
  Layout layout_;
  LayoutNames names_;
  std::map<std::pair<std::string, std::string>, AssetKey> named_;    // By layer and asset name.
  std::map<std::pair<std::string, std::size_t>, AssetKey> foreign_;  // By layer name and mesh.
  std::set<std::pair<std::string, std::string>> foreign_names_;
  std::set<std::uint32_t> numbered_;  // Layers that lack ids.
  std::map<std::tuple<const PlacedNode*, AssetKey, double, double, double>, std::size_t> group_of_;
  std::vector<Group> groups_;  // In the order of the file.
  std::size_t count_ = 0;
  bool sheared_ = false;
  bool renumbered_ = false;  // The meshes are not where the extras say.
};

}  // namespace

Bounds bounds_around(const Instances& instances, const Cluster& cluster, const Bounds& model) {
  std::optional<Bounds> box;
  for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
    const Vec3& p = instances.positions[i];
    const Quat& q = instances.rotations[i];
    const Vec3& s = instances.scales[i];
    const Transform transform =
        to_transform(Trs{{p.x, p.y, p.z}, {q.x, q.y, q.z, q.w}, {s.x, s.y, s.z}});
    for (unsigned index = 0; index < 8; ++index) {
      const Vec3 at = to_vec3(transform_point(transform, to_point(corner(model, index))));
      box = hull(box.value_or(Bounds{at, at}), at);
    }
  }
  return box.value_or(Bounds{});
}

Quat to_quat(const std::array<double, 4>& q) {
  const double square = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
  // One that is as near to unit length as floats get keeps its bits.
  const bool is_unit = std::abs(square - 1) < 1e-5;
  const double length = is_unit ? 1 : std::sqrt(square);
  const auto part = [&](std::size_t i) {
    return static_cast<float>(is_unit ? q[i] : q[i] / length);
  };
  return length > 0 ? Quat{part(0), part(1), part(2), part(3)} : Quat();
}

bool is_compressed(const std::filesystem::path& path) {
  const Document document = peek_document(path);
  const Json& required = lookup(document.json, "extensionsRequired");
  return has_layout_extras(document) && std::count(required.begin(), required.end(), kMeshopt) > 0;
}

bool holds_layout(const std::filesystem::path& path) {
  const Document document = peek_document(path);
  const Json& nodes = lookup(document.json, "nodes");
  return has_layout_extras(document) ||
         std::any_of(nodes.begin(), nodes.end(), [](const Json& node) {
           return !lookup(node, "extensions", kInstancing, "attributes").is_null();
         });
}

Layout read_layout(const std::filesystem::path& path, Warnings& warnings) {
  return LayoutReader(read_document(path)).read(true, warnings);
}

Layout read_layout_without_models(const std::filesystem::path& path, Warnings& warnings) {
  return LayoutReader(map_document_without_images(path)).read(false, warnings);
}

std::optional<LayoutParts> open_parts(const std::filesystem::path& path, Warnings& warnings) {
  const auto reader = std::make_shared<LayoutReader>(map_document(path));
  std::optional<LayoutParts> parts = reader->list_parts(warnings);
  if (parts) {
    parts->read = [reader](std::size_t part) { return reader->read_part(part); };
  }
  return parts;
}

}  // namespace strew::gltf
