// From the meshes of a glTF document to a Model.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>
#include <utility>

#include "io/gltf/document.hpp"
#include "io/gltf/writing.hpp"
#include "io/text/text.hpp"

namespace strew::gltf {
namespace {

// Of a model with its nodes and instances expanded, which a small file can make huge.
constexpr double kMostVertices = 1e8;
constexpr double kMostIndices = 3e8;
constexpr double kMostPrimitives = 1e6;

// Throws an error about the primitive in hand.
using Fail = std::function<void(const char* problem)>;

// Calls `add(accessor, weight)` for each morph target that moves an attribute by default.
void for_each_morph(const tinygltf::Primitive& primitive, const std::string& name,
                    const std::vector<double>& weights, const auto& add) {
  for (std::size_t t = 0; t < std::min(weights.size(), primitive.targets.size()); ++t) {
    if (const auto weight = static_cast<float>(weights[t]);
        weight != 0 && primitive.targets[t].contains(name)) {
      add(primitive.targets[t].at(name), weight);
    }
  }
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

// A pivot and then an anchor each fill one UV set and a half. The last value is the lever.
void move_pivots(Primitive& primitive, int first_set, const Transform& transform) {
  const double scale = length(transform_vector(transform, {0, 1, 0}));
  for (const int set : {first_set, first_set + 2}) {
    VertexAttribute* xy = find_named(primitive.attributes, fmt::format("TEXCOORD_{}", set));
    VertexAttribute* zw = find_named(primitive.attributes, fmt::format("TEXCOORD_{}", set + 1));
    if (xy == nullptr || zw == nullptr || xy->components != 2 || zw->components != 2) {
      return;
    }
    for (std::size_t i = 0; i < xy->values.size(); i += 2) {
      const Vec3 at =
          to_vec3(transform_point(transform, {xy->values[i], xy->values[i + 1], zw->values[i]}));
      std::tie(xy->values[i], xy->values[i + 1], zw->values[i]) = std::tuple(at.x, at.y, at.z);
      if (float& lever = zw->values[i + 1]; set != first_set && lever > 0) {
        lever = static_cast<float>(lever * scale);
      }
    }
  }
}

bool is_for_skinning(const VertexAttribute& attribute) {
  return attribute.name.starts_with("JOINTS_") || attribute.name.starts_with("WEIGHTS_");
}

// The blend of joints that moves each vertex.
std::vector<Transform> skin_transforms(Primitive& primitive, const std::vector<Transform>& joints,
                                       const Fail& fail) {
  std::vector<Transform> sums(primitive.positions.size(), Transform(Transform::MatrixType::Zero()));
  std::vector<double> totals(sums.size());
  for (int set = 0;; ++set) {
    const VertexAttribute* indices =
        find_named(primitive.attributes, fmt::format("JOINTS_{}", set));
    const VertexAttribute* weights =
        find_named(primitive.attributes, fmt::format("WEIGHTS_{}", set));
    if (indices == nullptr || weights == nullptr) {
      break;
    }
    for (std::size_t i = 0; i < weights->values.size(); ++i) {
      const double joint = indices->values[i];
      if (weights->values[i] <= 0) {
        continue;
      }
      if (joint < 0 || joint >= static_cast<double>(joints.size())) {
        fail("a vertex names a joint that its skin lacks");
      }
      sums[i / 4].matrix() +=
          joints[static_cast<std::size_t>(joint)].matrix() * double{weights->values[i]};
      totals[i / 4] += weights->values[i];
    }
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i].matrix() =
        totals[i] > 0 ? sums[i].matrix() * (1 / totals[i]) : joints.front().matrix() * 1.0;
  }
  return sums;
}

// `transforms` has one for each vertex, or one for all.
void apply_transforms(Primitive& primitive, std::span<const Transform> transforms,
                      const Fail& fail) {
  std::erase_if(primitive.attributes, is_for_skinning);
  VertexAttribute* tangents = find_named(primitive.attributes, "TANGENT");
  const bool mirrored = is_mirrored(transforms.front());
  const bool unmoved =
      transforms.size() == 1 && transforms.front().matrix() == Transform::Identity().matrix();
  for (std::size_t i = 0; i < primitive.positions.size(); ++i) {
    const Transform& transform = transforms[transforms.size() == 1 ? 0 : i];
    const Vec3 own = primitive.positions[i];
    // Adding zero turns -0 into 0, as a transform does.
    const Vec3 p = unmoved ? Vec3{own.x + 0.0F, own.y + 0.0F, own.z + 0.0F}
                           : to_vec3(transform_point(transform, to_point(own)));
    if (!std::isfinite(p.x) || !std::isfinite(p.y) || !std::isfinite(p.z)) {
      fail("a vertex's position is not a number");
    }
    primitive.positions[i] = p;
    if (!primitive.normals.empty()) {
      primitive.normals[i] = to_vec3(
          normalized(transform_normal(transform, to_point(primitive.normals[i])), {0, 1, 0}));
    }
    if (tangents != nullptr) {
      float* t = &tangents->values[i * 4];
      const Vec3 turned =
          to_vec3(normalized(transform_vector(transform, {t[0], t[1], t[2]}), {1, 0, 0}));
      const float handedness = (t[3] < 0) != mirrored ? -1 : 1;
      std::copy_n(std::array{turned.x, turned.y, turned.z, handedness}.begin(), 4, t);
    }
  }
  for (std::size_t i = 0; mirrored && i < primitive.indices.size(); i += 3) {
    std::swap(primitive.indices[i + 1], primitive.indices[i + 2]);
  }
}

// Adds the images of every texture that a material, or any of its extensions, uses.
void collect_images(const Document& document, const Json& material, std::set<int>& images) {
  for (const auto& [key, member] : material.items()) {
    if (is_texture_info(key, member)) {
      const tinygltf::Texture& texture = document.model.textures[member["index"].get<int>()];
      images.insert(texture.source);
      for (const auto& extension : texture.extensions) {
        images.insert(index_or(lookup(extension.second, "source")));
      }
    } else if (member.is_object() && key != "extras") {
      collect_images(document, member, images);
    }
  }
}

}  // namespace

ModelBuilder::ModelBuilder(std::shared_ptr<const Document> document, Warnings& warnings)
    : source_{std::move(document), {}}, document_(*source_.document), warnings_(warnings) {
  read_baked_wind();
}

void ModelBuilder::read_baked_wind() {
  const Json& wind = lookup(document_.json, "extras", kWindExtras);
  const Json& attributes = lookup(wind, "attributes");
  for (auto slot = attributes.begin(); attributes.is_object() && slot != attributes.end(); ++slot) {
    baked_.wind_attributes.push_back(slot.key());
    constexpr std::string_view kFamily = "TEXCOORD_";
    const auto set = slot.key().starts_with(kFamily)
                         ? parse_whole(slot.key().substr(kFamily.size()))
                         : std::nullopt;
    if (set && *set < 1000 && slot->is_array() && !slot->empty() && slot->front() == "pivot.x") {
      baked_.wind_pivots = static_cast<int>(*set);
    }
  }
  const Json& reach = lookup(wind, "reach");
  baked_.sway = reach.is_number() ? std::clamp(reach.get<double>(), 0.0, 1e9) : 0;
  pivots_in_mesh_space_ = lookup(wind, "pivot_space") == "mesh";
}

void ModelBuilder::check_size(std::span<const PlacedNode> nodes) const {
  double vertices = 0;
  double indices = 0;
  double primitives = 0;
  const auto count_of = [&](int accessor) {
    return accessor < 0 ? 0 : static_cast<double>(document_.model.accessors[accessor].count);
  };
  for (const PlacedNode& placed : nodes) {
    const auto copies = static_cast<double>(instance_count(document_, *placed.node));
    for (const tinygltf::Primitive& one : document_.model.meshes[placed.node->mesh].primitives) {
      vertices +=
          copies *
          count_of(one.attributes.contains("POSITION") ? one.attributes.at("POSITION") : -1);
      indices += copies * count_of(one.indices);
      primitives += copies;
    }
    if (vertices > kMostVertices || indices > kMostIndices || primitives > kMostPrimitives) {
      document_.fail(
          "",
          "it draws more than the limit of 100 million vertices or triangles, or a million parts",
          "simplify the model, or name one \"node\" of it");
    }
  }
}

void ModelBuilder::add_nodes(std::span<const PlacedNode> nodes, const Transform& shift) {
  check_size(nodes);
  for (const PlacedNode& placed : nodes) {
    add_node(placed, shift);
  }
}

void ModelBuilder::add_mesh(const tinygltf::Mesh& mesh) {
  for (const tinygltf::Primitive& source : mesh.primitives) {
    if (std::optional<Primitive> primitive = read_primitive(source, mesh.weights)) {
      apply_transforms(*primitive, std::array{Transform::Identity()}, [&](const char* problem) {
        document_.fail(document_.place_of(source), problem);
      });
      model_.primitives.push_back(std::move(*primitive));
    }
  }
}

Model ModelBuilder::take() {
  // Nodes outside the default scene are not baked.
  const auto is_baked = [&](const Primitive& primitive) {
    return std::ranges::all_of(baked_.wind_attributes, [&](const std::string& name) {
      return find_named(primitive.attributes, name) != nullptr;
    });
  };
  if (std::ranges::all_of(model_.primitives, is_baked)) {
    model_.sway = baked_.sway;
    model_.wind_attributes = baked_.wind_attributes;
    model_.wind_pivots = baked_.wind_pivots;
  }
  model_.source = std::make_shared<const ModelSource>(source_);
  source_.materials.clear();
  return std::exchange(model_, {});
}

void ModelBuilder::add_node(const PlacedNode& placed, const Transform& shift) {
  const tinygltf::Node& node = *placed.node;
  const tinygltf::Mesh& mesh = document_.model.meshes[node.mesh];
  if (mesh.primitives.empty() || instance_count(document_, node) == 0) {
    return;
  }
  const std::vector<Trs> instances = read_instances(document_, node);
  if (instances.size() > 1) {
    warn("it is already instanced, so all its instances become one model",
         "export a single plant if you did not mean to scatter the group");
  }
  const auto joints = node.skin < 0 ? std::vector<Transform>() : joint_transforms(node.skin, shift);
  const Transform world = compose(shift, placed.world);
  const double scale = length(Point{world(0, 1), world(1, 1), world(2, 1)});
  model_.lod_error =
      std::clamp(number_or(lookup(node.extras, kLodErrorExtras), 0) * scale, 0.0, 1e9);
  for (const tinygltf::Primitive& source : mesh.primitives) {
    const Fail fail = [&](const char* problem) {
      document_.fail(document_.place_of(source), problem);
    };
    std::optional<Primitive> primitive =
        read_primitive(source, node.weights.empty() ? mesh.weights : node.weights);
    for (std::size_t i = 0; primitive && i < instances.size(); ++i) {
      Primitive copy = i + 1 < instances.size() ? Primitive(*primitive) : std::move(*primitive);
      copy.node = node.name;
      // A skin's joints place its vertices, whatever the node's own transform.
      const bool skinned = !joints.empty() && find_named(copy.attributes, "JOINTS_0") != nullptr;
      apply_transforms(copy,
                       skinned ? skin_transforms(copy, joints, fail)
                               : std::vector{compose(world, to_transform(instances[i]))},
                       fail);
      if (baked_.wind_pivots) {
        move_pivots(copy, *baked_.wind_pivots, pivots_in_mesh_space_ ? world : shift);
      }
      model_.primitives.push_back(std::move(copy));
    }
  }
}

std::optional<Primitive> ModelBuilder::read_primitive(const tinygltf::Primitive& primitive,
                                                      const std::vector<double>& weights) {
  Primitive read;
  read.indices = read_triangles(document_, primitive);
  if (read.indices.empty()) {
    if (primitive.mode < TINYGLTF_MODE_TRIANGLES) {
      warn("its points and lines are left out", "turn them into triangles if they should show");
    }
    return std::nullopt;
  }
  const UsedVertices used(read.indices,
                          document_.model.accessors[primitive.attributes.at("POSITION")].count);
  read.material = material_index(primitive.material);
  for (const auto& [name, accessor] : primitive.attributes) {
    if (name == "POSITION" || name == "NORMAL") {
      std::vector<Vec3> vectors = read_vectors(document_, accessor);
      for_each_morph(primitive, name, weights, [&](int target, float weight) {
        const std::vector<Vec3> offsets = read_vectors(document_, target);
        for (std::size_t i = 0; i < offsets.size(); ++i) {
          vectors[i] = vectors[i] + offsets[i] * weight;
        }
      });
      (name == "NORMAL" ? read.normals : read.positions) = used.among(std::move(vectors), 1);
      continue;
    }
    VertexAttribute attribute{name};
    const int width = attribute.components = name == "TANGENT" || is_for_skinning(attribute)
                                                 ? 4
                                                 : format_of(document_, accessor).components;
    const int moved = name == "TANGENT" ? 3 : width;
    std::vector<float> values = read_floats(document_, accessor, width);
    for_each_morph(primitive, name, weights, [&](int target, float weight) {
      const std::vector<float> offsets = read_floats(document_, target, moved);
      for (std::size_t i = 0; i < offsets.size(); ++i) {
        values[i / moved * width + i % moved] += weight * offsets[i];
      }
    });
    attribute.values = used.among(std::move(values), width);
    // Exporters leave NaN in the UVs and tangents of collapsed triangles.
    for (float& value : attribute.values) {
      value = std::isfinite(value) ? value : 0;
    }
    read.attributes.push_back(std::move(attribute));
  }
  return read;
}

std::vector<Transform> ModelBuilder::joint_transforms(int skin, const Transform& shift) {
  warn("instances cannot be skinned, so it is used in its resting pose", "");
  if (node_transforms_.empty()) {
    node_transforms_.resize(document_.model.nodes.size(), Transform::Identity());
    for (const Walk& walk : {all_nodes(document_), scene_nodes(document_)}) {
      for (const PlacedNode& placed : walk) {
        node_transforms_[placed.index] = placed.world;
      }
    }
  }
  const std::vector<int>& nodes = document_.model.skins[skin].joints;
  const int stored = document_.model.skins[skin].inverseBindMatrices;
  const auto matrices = stored < 0 ? std::vector<float>() : read_floats(document_, stored, 16);
  if (stored >= 0 && matrices.size() < nodes.size() * 16) {
    document_.fail(fmt::format("skins[{}].inverseBindMatrices", skin),
                   "it has fewer matrices than the skin has joints");
  }
  std::vector<Transform> joints;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    joints.push_back(compose(shift, node_transforms_[nodes[i]]));
    if (stored >= 0) {
      std::array<double, 16> inverse_bind{};
      std::copy_n(&matrices[i * 16], 16, inverse_bind.begin());
      joints.back() = compose(joints.back(), to_transform(inverse_bind));
    }
  }
  return joints;
}

int ModelBuilder::material_index(int index) {
  std::vector<int>& known = source_.materials;
  const auto place = static_cast<int>(std::find(known.begin(), known.end(), index) - known.begin());
  if (index < 0 || place < std::ssize(known)) {
    return index < 0 ? -1 : place;
  }
  known.push_back(index);
  model_.impostor |= document_.model.materials[index].extensions.contains("STREW_impostor");
  model_.materials.push_back(read_material(document_.model.materials[index]));
  std::set<int> images;
  collect_images(document_, document_.json["materials"][index], images);
  for (const int image : images) {
    if (image >= 0 && !document_.image(image)) {
      warn(fmt::format("its texture {} is missing or is not an image, and is left out",
                       json_string(document_.model.images[image].uri)),
           "put it there as a PNG or JPEG file");
    }
  }
  return place;
}

void ModelBuilder::warn(const std::string& problem, const std::string& fix) {
  if (warned_.insert(problem).second) {
    warnings_.push_back({document_.name, problem, fix});
  }
}

}  // namespace strew::gltf
