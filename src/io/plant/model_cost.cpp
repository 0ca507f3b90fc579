// What a model costs to draw, and how much of that is spent on texels that nobody sees.

#include <map>

#include "io/gltf/model_builder.hpp"
#include "io/plant/plant_file.hpp"
#include "io/raster/images.hpp"
#include "math/portable_math.hpp"
#include "math/topology.hpp"
#include "strew/io/models.hpp"

namespace strew {
namespace gltf {
namespace {

constexpr double kSamples = 400000;  // Over each material.
constexpr float kInvisible = 0.02F;  // Blended alpha below this counts as none.
constexpr std::uint64_t kClamp = 33071;
constexpr std::uint64_t kMirror = 33648;

int wrapped(double coordinate, int size, std::uint64_t mode) {
  double at = coordinate - std::floor(coordinate);
  if (mode == kClamp) {
    at = coordinate;
  } else if (mode == kMirror) {
    at = 1 - std::abs(coordinate - 2 * std::floor(coordinate / 2) - 1);
  }
  return at > 0 ? static_cast<int>(std::min(at * size, size - 1.0)) : 0;
}

// The alpha of a material's base colour texture.
class AlphaTexture {
 public:
  /// Throws if there is a texture that cannot be read.
  explicit AlphaTexture(const Value& material) {
    const Value use = material["pbrMetallicRoughness"]["baseColorTexture"];
    if (!use) {
      return;
    }
    const Value texture = use["index"].follow("textures");
    const auto bytes =
        texture["source"] ? material.document().image(texture["source"].whole()) : std::nullopt;
    if (!bytes) {
      throw Error(ErrorKind::input, "", "it is missing, or is not a PNG or a JPEG", "");
    }
    image_ = decode_image(bytes->bytes, material.document().name());
    if (texture["sampler"]) {
      const Value sampler = texture["sampler"].follow("samplers");
      wrap_ = {sampler["wrapS"].whole(0), sampler["wrapT"].whole(0)};
    }
    const Value transform = use["extensions"]["KHR_texture_transform"];
    uv_set_ = "TEXCOORD_" + std::to_string(transform["texCoord"].whole(use["texCoord"].whole(0)));
    transform["offset"].get(offset_);
    transform["scale"].get(scale_);
    const double degrees = transform["rotation"].number(0) / portable::kRadiansPerDegree;
    cos_ = portable::cos_degrees(degrees);
    sin_ = portable::sin_degrees(degrees);
  }

  [[nodiscard]] const std::string& uv_set() const { return uv_set_; }

  [[nodiscard]] float at(double u, double v) const {
    if (image_.channels != 2 && image_.channels != 4) {
      return 1;
    }
    u *= scale_[0];
    v *= scale_[1];
    const std::size_t column = wrapped(offset_[0] + cos_ * u + sin_ * v, image_.columns, wrap_[0]);
    const std::size_t row = wrapped(offset_[1] - sin_ * u + cos_ * v, image_.rows, wrap_[1]);
    return image_.values[(row * image_.columns + column + 1) * image_.channels - 1];
  }

 private:
  Image image_;
  std::string uv_set_;
  std::array<std::uint64_t, 2> wrap_{};
  std::array<double, 2> offset_{0, 0}, scale_{1, 1};
  double cos_ = 1, sin_ = 0;
};

double area_of(const Primitive& primitive, std::size_t first) {
  using namespace topology;
  const auto at = [&](std::size_t k) { return primitive.positions[primitive.indices[first + k]]; };
  return length(cross(at(1) - at(0), at(2) - at(0))) / 2.0;
}

const float* values_of(const Primitive& primitive, const std::string& name, int components) {
  for (const VertexAttribute& attribute : primitive.attributes) {
    if (attribute.name == name && attribute.components == components) {
      return attribute.values.data();
    }
  }
  return nullptr;
}

// Samples each triangle evenly, at `density` points to a unit of area.
double transparent_area(const Primitive& primitive, const Material& material,
                        const AlphaTexture& texture, double density) {
  const float* uvs = values_of(primitive, texture.uv_set(), 2);
  const float* colours = values_of(primitive, "COLOR_0", 4);
  const float cutoff = material.alpha_mode == AlphaMode::mask ? material.alpha_cutoff : kInvisible;
  double total = 0;
  for (std::size_t first = 0; first < primitive.indices.size(); first += 3) {
    const double area = area_of(primitive, first);
    const int count = 1 + static_cast<int>(area * density);
    int clear = 0;
    for (int i = 0; i < count; ++i) {
      // A golden lattice on the square, folded to the triangle without crowding any corner.
      const double out = std::sqrt((i + 0.5) / count);
      const double turn = 0.5 + i * 0.6180339887498949;
      const double across = turn - std::floor(turn);
      const auto mix = [&](const float* values, std::size_t stride) {
        const std::uint32_t* corner = &primitive.indices[first];
        return (1 - out) * values[corner[0] * stride] + out * across * values[corner[1] * stride] +
               out * (1 - across) * values[corner[2] * stride];
      };
      const double alpha =
          material.base_color[3] * (colours != nullptr ? mix(colours + 3, 4) : 1) *
          (uvs != nullptr ? texture.at(mix(uvs, 2), mix(uvs + 1, 2)) : texture.at(0, 0));
      clear += alpha < cutoff ? 1 : 0;
    }
    total += area * clear / count;
  }
  return total;
}

void measure_transparency(const Model& model, int index, MaterialCost& cost, Warnings& warnings) {
  const Document& document = *model.source->document;
  const std::string place = document.name() + ": material " + json_string(cost.name);
  try {
    const AlphaTexture texture(document.root()["materials"].at(model.source->materials[index]));
    double clear = 0;
    for (const Primitive& primitive : model.primitives) {
      if (primitive.material == index) {
        clear += transparent_area(primitive, model.materials[index], texture, kSamples / cost.area);
      }
    }
    cost.transparent_share = clear / cost.area;
    if (clear == 0 && cost.alpha_mode == AlphaMode::mask) {
      warnings.push_back({place, "it is masked, but nothing of it is cut away",
                          "give its texture an alpha channel, or make it opaque, which is faster"});
    }
  } catch (const Error& error) {
    warnings.push_back({place, "its texture cannot be measured: " + error.message().problem, ""});
  }
}

std::vector<MaterialCost> material_costs(const Model& model, Warnings& warnings) {
  std::map<int, MaterialCost> by_index;
  for (const Primitive& primitive : model.primitives) {
    MaterialCost& cost = by_index[primitive.material];
    cost.triangles += primitive.indices.size() / 3;
    for (std::size_t first = 0; first < primitive.indices.size(); first += 3) {
      cost.area += area_of(primitive, first);
    }
  }
  std::vector<MaterialCost> costs;
  for (auto& [index, cost] : by_index) {
    if (index >= 0) {
      cost.name = model.materials[index].name;
      cost.alpha_mode = model.materials[index].alpha_mode;
      cost.double_sided = model.materials[index].double_sided;
    }
    if (cost.alpha_mode != AlphaMode::opaque && std::isnormal(cost.area)) {
      measure_transparency(model, index, cost, warnings);
    }
    costs.push_back(std::move(cost));
  }
  return costs;
}

}  // namespace
}  // namespace gltf

ModelCost inspect_model(const std::filesystem::path& path, bool allow_outside_files,
                        Warnings& warnings) {
  using namespace gltf;
  const SharedModel model =
      load_model(path, {.allow_outside_files = allow_outside_files}, warnings);
  const Document& document = *model->source->document;
  ModelCost cost{.bounds = bounds_of(*model), .materials = material_costs(*model, warnings)};
  for (const Primitive& primitive : model->primitives) {
    cost.vertices += primitive.positions.size();
    cost.triangles += primitive.indices.size() / 3;
  }
  for (const PlacedNode& placed : mesh_nodes(document)) {
    const Value node = document.root()["nodes"].at(placed.node);
    NodeCost& own = cost.nodes.emplace_back(NodeCost{node["name"].text()});
    for (const Value& primitive : node["mesh"].follow("meshes")["primitives"].items()) {
      own.triangles += read_triangles(primitive).size() / 3 * instance_count(node);
      ++own.draw_calls;
    }
    cost.draw_calls += own.draw_calls;
    cost.skinned = cost.skinned || node["skin"];
  }
  double cut_out = 0;
  double clear = 0;
  for (const MaterialCost& material : cost.materials) {
    cut_out += material.transparent_share ? material.area : 0;
    clear += material.transparent_share.value_or(0) * material.area;
  }
  cost.transparent_share = cut_out > 0 ? std::optional(clear / cut_out) : std::nullopt;
  cost.has_wind = has_baked_wind(*model);
  return cost;
}

}  // namespace strew
