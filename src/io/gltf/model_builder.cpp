#include "io/gltf/model_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/gltf/accessor.hpp"
#include "io/gltf/check.hpp"

namespace strew::gltf {
namespace {

// Of a model with its nodes and instances expanded, which a small file can make huge.
constexpr double kMostVertices = 1e8;
constexpr double kMostIndices = 3e8;
constexpr double kMostPrimitives = 1e6;

void check_size(const Document& document, std::span<const PlacedNode> nodes) {
  double vertices = 0;
  double indices = 0;
  double primitives = 0;
  const auto count_of = [](const Value& index) {
    return index ? index.follow("accessors")["count"].number(0) : 0;
  };
  for (const PlacedNode& placed : nodes) {
    if (!placed.mesh) {
      continue;
    }
    const Value node = document.root()["nodes"].at(placed.node);
    const auto copies = static_cast<double>(instance_count(node));
    for (const Value& primitive : node["mesh"].follow("meshes")["primitives"].items()) {
      vertices += copies * count_of(primitive["attributes"]["POSITION"]);
      indices += copies * count_of(primitive["indices"]);
      primitives += copies;
    }
    if (vertices > kMostVertices || indices > kMostIndices || primitives > kMostPrimitives) {
      document.root().fail(
          "it draws more than the limit of 100 million vertices or triangles, or a million parts",
          "simplify the model, or name one \"node\" of it");
    }
  }
}

// An attribute with the morph targets at their default weights.
std::vector<float> read_morphed(const Value& primitive, const std::string& name, int components,
                                const Value& weights) {
  const Value accessor = primitive["attributes"][name].follow("accessors");
  std::vector<float> values = read_floats(accessor, components);
  const std::size_t width = format_of(accessor).components;
  for (std::size_t t = 0; t < std::min(weights.size(), primitive["targets"].size()); ++t) {
    const Value target = primitive["targets"].at(t)[name];
    const auto weight = static_cast<float>(weights.at(t).number(0));
    if (!target || weight == 0) {
      continue;
    }
    const std::size_t moved = name == "TANGENT" ? 3 : width;
    const auto offsets = read_floats(target.follow("accessors"), static_cast<int>(moved));
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      values[i / moved * width + i % moved] += weight * offsets[i];
    }
  }
  return values;
}

// The vertices that a primitive's triangles use: primitives often share one larger array.
class UsedVertices {
 public:
  // Renumbers `indices`, which are below `count`.
  UsedVertices(std::vector<std::uint32_t>& indices, std::size_t count) {
    std::vector<std::uint8_t> marks(count);
    std::uint8_t* mark = marks.data();
    for (const std::uint32_t index : indices) {
      mark[index] = 1;
    }
    if (std::find(marks.begin(), marks.end(), 0) == marks.end()) {
      return;
    }
    std::vector<std::uint32_t> numbers(count);
    for (std::uint32_t vertex = 0; vertex < count; ++vertex) {
      if (marks[vertex] != 0) {
        numbers[vertex] = static_cast<std::uint32_t>(some_.size());
        some_.push_back(vertex);
      }
    }
    for (std::uint32_t& index : indices) {
      index = numbers[index];
    }
  }

  // `values` has `width` for each vertex.
  template <class T>
  [[nodiscard]] std::vector<T> among(std::vector<T> values, std::size_t width) const {
    if (some_.empty()) {
      return values;
    }
    std::vector<T> kept(some_.size() * width);
    for (std::size_t i = 0; i < some_.size(); ++i) {
      std::copy_n(&values[some_[i] * width], width, &kept[i * width]);
    }
    return kept;
  }

 private:
  std::vector<std::uint32_t> some_;  // Empty for all.
};

VertexAttribute* find_attribute(Primitive& primitive, std::string_view name) {
  const auto found = std::find_if(primitive.attributes.begin(), primitive.attributes.end(),
                                  [&](const VertexAttribute& one) { return one.name == name; });
  return found == primitive.attributes.end() ? nullptr : &*found;
}

bool is_for_skinning(const VertexAttribute& attribute) {
  return attribute.name.starts_with("JOINTS_") || attribute.name.starts_with("WEIGHTS_");
}

// The blend of joints that moves each vertex.
std::vector<Transform> skin_transforms(Primitive& primitive, const std::vector<Transform>& joints,
                                       const Value& source) {
  std::vector<Transform> sums(primitive.positions.size(), Transform{{{{}, {}, {}}}, {}});
  std::vector<double> totals(sums.size());
  for (int set = 0;; ++set) {
    const VertexAttribute* indices = find_attribute(primitive, fmt::format("JOINTS_{}", set));
    const VertexAttribute* weights = find_attribute(primitive, fmt::format("WEIGHTS_{}", set));
    if (indices == nullptr || weights == nullptr) {
      break;
    }
    for (std::size_t i = 0; i < weights->values.size(); ++i) {
      const double joint = indices->values[i];
      if (weights->values[i] <= 0) {
        continue;
      }
      if (joint < 0 || joint >= static_cast<double>(joints.size())) {
        source.fail("a vertex names a joint that its skin lacks");
      }
      accumulate(sums[i / 4], joints[static_cast<std::size_t>(joint)], weights->values[i]);
      totals[i / 4] += weights->values[i];
    }
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    Transform mean{{{{}, {}, {}}}, {}};
    accumulate(mean, totals[i] > 0 ? sums[i] : joints.front(), totals[i] > 0 ? 1 / totals[i] : 1);
    sums[i] = mean;
  }
  return sums;
}

// `transforms` has one for each vertex, or one for all.
void bake(Primitive& primitive, std::span<const Transform> transforms, const Value& source) {
  std::erase_if(primitive.attributes, is_for_skinning);
  VertexAttribute* tangents = find_attribute(primitive, "TANGENT");
  const bool mirrored = transforms.front().determinant() < 0;
  const bool unmoved = transforms.size() == 1 && transforms.front() == Transform();
  for (std::size_t i = 0; i < primitive.positions.size(); ++i) {
    const Transform& transform = transforms[transforms.size() == 1 ? 0 : i];
    const Vec3 own = primitive.positions[i];
    // Adding zero turns -0 into 0, as a transform does.
    const Vec3 p = unmoved ? Vec3{own.x + 0.0F, own.y + 0.0F, own.z + 0.0F}
                           : to_vec3(transform.point(to_point(own)));
    if (!std::isfinite(p.x) || !std::isfinite(p.y) || !std::isfinite(p.z)) {
      source.fail("a vertex's position is not a number");
    }
    primitive.positions[i] = p;
    if (!primitive.normals.empty()) {
      primitive.normals[i] =
          to_vec3(unit(transform.normal(to_point(primitive.normals[i])), {0, 1, 0}));
    }
    if (tangents != nullptr) {
      float* t = &tangents->values[i * 4];
      const Vec3 turned = to_vec3(unit(transform.direction({t[0], t[1], t[2]}), {1, 0, 0}));
      const float handedness = (t[3] < 0) != mirrored ? -1 : 1;
      std::copy_n(std::array{turned.x, turned.y, turned.z, handedness}.begin(), 4, t);
    }
  }
  for (std::size_t i = 0; mirrored && i < primitive.indices.size(); i += 3) {
    std::swap(primitive.indices[i + 1], primitive.indices[i + 2]);
  }
}

// The images that a texture can be drawn from.
std::vector<Value> sources_of(const Value& texture) {
  std::vector<Value> sources{texture["source"]};
  for (const std::string& extension : texture["extensions"].keys()) {
    sources.push_back(texture["extensions"][extension]["source"]);
  }
  std::erase_if(sources, [](const Value& source) { return !source; });
  return sources;
}

}  // namespace

Material read_material(const Value& material) {
  const Value pbr = material["pbrMetallicRoughness"];
  const std::string mode = material["alphaMode"].text();
  std::array<double, 4> colour{1, 1, 1, 1};
  pbr["baseColorFactor"].get(colour);
  const auto share = [](double value) { return static_cast<float>(std::clamp(value, 0.0, 1.0)); };
  return {.name = material["name"].text(),
          .base_color = {share(colour[0]), share(colour[1]), share(colour[2]), share(colour[3])},
          .roughness = share(pbr["roughnessFactor"].number(1)),
          .alpha_mode = mode == "MASK"    ? AlphaMode::mask
                        : mode == "BLEND" ? AlphaMode::blend
                                          : AlphaMode::opaque,
          .alpha_cutoff = share(material["alphaCutoff"].number(0.5)),
          .double_sided = material["doubleSided"].flag()};
}

ModelBuilder::ModelBuilder(std::shared_ptr<const Document> document, Warnings& warnings)
    : source_{std::move(document), {}}, warnings_(warnings) {}

std::vector<std::size_t> ModelBuilder::add_nodes(std::span<const PlacedNode> nodes,
                                                 const Transform& shift) {
  check_size(*source_.document, nodes);
  std::vector<std::size_t> starts{model_.primitives.size()};
  for (const PlacedNode& placed : nodes) {
    if (placed.mesh) {
      add_node(placed, shift);
    }
    starts.push_back(model_.primitives.size());
  }
  return starts;
}

void ModelBuilder::add_mesh(const Value& mesh) {
  const Transform unmoved;
  for (const Value& source : mesh["primitives"].items()) {
    if (std::optional<Primitive> primitive = read_primitive(source, mesh["weights"])) {
      bake(*primitive, {&unmoved, 1}, source);
      model_.primitives.push_back(std::move(*primitive));
    }
  }
}

Model ModelBuilder::take() {
  model_.source = std::make_shared<const ModelSource>(source_);
  source_.materials.clear();
  return std::exchange(model_, {});
}

void ModelBuilder::add_node(const PlacedNode& placed, const Transform& shift) {
  const Value node = source_.document->root()["nodes"].at(placed.node);
  const Value mesh = node["mesh"].follow("meshes");
  if (mesh["primitives"].size() == 0 || instance_count(node) == 0) {
    return;
  }
  const InstanceColumns instances = read_instances(node);
  if (instances.count > 1) {
    warn("it is already instanced, so all its instances become one model",
         "export a single plant if you did not mean to scatter the group");
  }
  const std::vector<Transform> joints = node["skin"]
                                            ? joint_transforms(node["skin"].follow("skins"), shift)
                                            : std::vector<Transform>();
  for (const Value& source : mesh["primitives"].items()) {
    std::optional<Primitive> primitive =
        read_primitive(source, node["weights"] ? node["weights"] : mesh["weights"]);
    for (std::size_t i = 0; primitive && i < instances.count; ++i) {
      Primitive copy = i + 1 < instances.count ? Primitive(*primitive) : std::move(*primitive);
      copy.node = node["name"].text();
      // A skin's joints place its vertices, whatever the node's own transform.
      const bool skinned = !joints.empty() && find_attribute(copy, "JOINTS_0") != nullptr;
      bake(copy,
           skinned ? skin_transforms(copy, joints, source)
                   : std::vector{shift * placed.world * transform_of(instances.pose(i))},
           source);
      model_.primitives.push_back(std::move(copy));
    }
  }
}

std::optional<Primitive> ModelBuilder::read_primitive(const Value& primitive,
                                                      const Value& weights) {
  Primitive read;
  read.indices = read_triangles(primitive);
  if (read.indices.empty()) {
    if (primitive["mode"].whole(4) < 4) {
      warn("its points and lines are left out", "turn them into triangles if they should show");
    }
    return std::nullopt;
  }
  const Value attributes = primitive["attributes"];
  const UsedVertices used(read.indices,
                          attributes["POSITION"].follow("accessors")["count"].whole());
  read.material = material_index(primitive["material"]);
  for (const std::string& name : attributes.keys()) {
    if (name == "POSITION" || name == "NORMAL") {
      (name == "NORMAL" ? read.normals : read.positions) =
          used.among(primitive["targets"] ? vectors_of(read_morphed(primitive, name, 3, weights))
                                          : read_vectors(attributes[name].follow("accessors")),
                     1);
      continue;
    }
    VertexAttribute attribute{name};
    attribute.components = name == "TANGENT" || is_for_skinning(attribute)
                               ? 4
                               : format_of(attributes[name].follow("accessors")).components;
    attribute.values = used.among(read_morphed(primitive, name, attribute.components, weights),
                                  attribute.components);
    // Exporters leave NaN in the UVs and tangents of collapsed triangles.
    for (float& value : attribute.values) {
      value = std::isfinite(value) ? value : 0;
    }
    read.attributes.push_back(std::move(attribute));
  }
  return read;
}

std::vector<Transform> ModelBuilder::joint_transforms(const Value& skin, const Transform& shift) {
  warn("instances cannot be skinned, so it is used in its resting pose", "");
  if (node_transforms_.empty()) {
    node_transforms_.resize(source_.document->root()["nodes"].size());
    for (const auto& walk : {all_nodes(*source_.document), scene_nodes(*source_.document)}) {
      for (const PlacedNode& placed : walk) {
        node_transforms_[placed.node] = placed.world;
      }
    }
  }
  const Value stored = skin["inverseBindMatrices"];
  const auto matrices = stored ? read_floats(stored.follow("accessors"), 16) : std::vector<float>();
  if (stored && matrices.size() < skin["joints"].size() * 16) {
    stored.fail("it has fewer matrices than the skin has joints");
  }
  std::vector<Transform> joints;
  for (const Value& joint : skin["joints"].items()) {
    joints.push_back(shift * node_transforms_[joint.index_into("nodes")] *
                     (stored ? transform_of_matrix(&matrices[joints.size() * 16]) : Transform()));
  }
  return joints;
}

int ModelBuilder::material_index(const Value& index) {
  if (!index) {
    return -1;
  }
  std::vector<std::size_t>& known = source_.materials;
  const auto place = std::find(known.begin(), known.end(), index.whole()) - known.begin();
  if (static_cast<std::size_t>(place) < known.size()) {
    return static_cast<int>(place);
  }
  const Value material = index.follow("materials");
  known.push_back(index.whole());
  model_.materials.push_back(read_material(material));
  for (const Value& use : texture_uses(material)) {
    for (const Value& source : sources_of(use["index"].follow("textures"))) {
      if (!source_.document->image(source.whole())) {
        const std::string uri = source.follow("images")["uri"].text().substr(0, 200);
        warn(fmt::format("its texture {} is missing or is not an image, and is left out",
                         json_string(uri)),
             "put it there as a PNG or JPEG file");
      }
    }
  }
  return static_cast<int>(place);
}

void ModelBuilder::warn(const std::string& problem, const std::string& fix) {
  if (warned_.insert(problem).second) {
    warnings_.push_back({source_.document->name(), problem, fix});
  }
}

}  // namespace strew::gltf
