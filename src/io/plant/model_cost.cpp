// What a model costs to draw, and how much of that is spent on texels that nobody sees.

#include <map>

#include "base/names.hpp"
#include "io/gltf/document.hpp"
#include "io/gltf/writing.hpp"
#include "io/raster/open.hpp"
#include "scene/fitting.hpp"
#include "strew/io.hpp"

namespace strew {
namespace gltf {
namespace {

constexpr double kSamples = 400000;  // Over each material.
constexpr float kInvisible = 0.02F;  // Blended alpha below this counts as none.

int wrapped(double coordinate, int size, Wrap mode) {
  double at = coordinate - std::floor(coordinate);
  if (mode == Wrap::clamp) {
    at = coordinate;
  } else if (mode == Wrap::mirror) {
    at = 1 - std::abs(coordinate - 2 * std::floor(coordinate / 2) - 1);
  }
  return at > 0 ? static_cast<int>(std::min(at * size, size - 1.0)) : 0;
}

// 1 for an image without alpha, or for none.
float alpha_at(const Image& image, const Texture& texture, double u, double v) {
  if (image.channels != 2 && image.channels != 4) {
    return 1;
  }
  const std::size_t column = wrapped(u, image.columns, texture.wrap[0]);
  const std::size_t row = wrapped(v, image.rows, texture.wrap[1]);
  return image.values[(row * image.columns + column + 1) * image.channels - 1];
}

double area_of(const Primitive& primitive, std::size_t first) {
  const auto at = [&](std::size_t k) { return primitive.positions[primitive.indices[first + k]]; };
  return length(cross(at(1) - at(0), at(2) - at(0))) / 2.0;
}

// Samples each triangle evenly, at `density` points to a unit of area.
double transparent_area(const Primitive& primitive, const PbrMaterial& pbr, const Image& image,
                        double density) {
  const Material& material = pbr.material;
  const Texture texture = pbr.color_map.value_or(Texture());
  std::vector<float> uv = mapped_uv(primitive, pbr.mapping);
  uv.resize(2 * primitive.positions.size());
  const VertexAttribute* colors = find_named(primitive.attributes, "COLOR_0");
  const bool has_alpha = colors != nullptr && colors->components == 4;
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
      const double alpha = material.base_color[3] * (has_alpha ? mix(&colors->values[3], 4) : 1) *
                           alpha_at(image, texture, mix(uv.data(), 2), mix(&uv[1], 2));
      clear += alpha < cutoff ? 1 : 0;
    }
    total += area * clear / count;
  }
  return total;
}

void measure_transparency(const Model& model, int index, MaterialCost& cost, Warnings& warnings) {
  const Document& document = *model.source->document;
  const std::string place = document.name + ": material " + json_string(cost.name);
  try {
    const PbrMaterial pbr = pbr_material(model, index);
    if (pbr.color_map_is_missing) {
      throw Error(ErrorKind::input, "", "it is missing, or is not a PNG or a JPEG", "");
    }
    const Image image =
        pbr.color_map ? decode_image(pbr.color_map->image.bytes, document.name) : Image();
    double clear = 0;
    for (const Primitive& primitive : model.primitives) {
      if (primitive.material == index) {
        clear += transparent_area(primitive, pbr, image, kSamples / cost.area);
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
  const ModelOptions options{.allow_outside_files = allow_outside_files};
  const LoadedPlants loaded = load_plants(path, options, {}, warnings);
  Warnings repeated;
  const SharedModel model =
      loaded.plants.size() == 1 ? loaded.plants[0].model : load_model(path, options, repeated);
  const Document& document = *model->source->document;
  ModelCost cost{.bounds = bounds_of(*model), .materials = material_costs(*model, warnings)};
  for (const Primitive& primitive : model->primitives) {
    cost.vertices += primitive.positions.size();
    cost.triangles += primitive.indices.size() / 3;
  }
  for (const PlacedNode& placed : scene_nodes(document)) {
    const tinygltf::Node& node = *placed.node;
    if (node.mesh < 0) {
      continue;
    }
    NodeCost& own = cost.nodes.emplace_back(NodeCost{node.name});
    for (const tinygltf::Primitive& primitive : document.model.meshes[node.mesh].primitives) {
      own.triangles +=
          read_triangles(document, primitive).size() / 3 * instance_count(document, node);
      ++own.draw_calls;
    }
    cost.draw_calls += own.draw_calls;
    cost.skinned = cost.skinned || node.skin >= 0;
  }
  if (!model->lods.empty() || model->collision) {  // Their nodes are not drawn with it.
    cost.draw_calls = std::min(cost.draw_calls, model->primitives.size());
  }
  double cut_out = 0;
  double clear = 0;
  for (const MaterialCost& material : cost.materials) {
    cut_out += material.transparent_share ? material.area : 0;
    clear += material.transparent_share.value_or(0) * material.area;
  }
  cost.transparent_share = cut_out > 0 ? std::optional(clear / cut_out) : std::nullopt;
  cost.has_wind = !model->wind_attributes.empty();
  for (const Message& doubt : loaded.doubts) {
    cost.decisions.push_back({"undecided", "a recipe stops", doubt.problem + "; " + doubt.fix});
  }
  for (const LoadedPlant& plant : loaded.plants) {
    for (Decision& decision : default_decisions(*plant.model, path_text(path))) {
      decision.choice.insert(0, plant.name.empty() ? "" : plant.name + ", ");
      cost.decisions.push_back(std::move(decision));
    }
  }
  return cost;
}

}  // namespace strew
