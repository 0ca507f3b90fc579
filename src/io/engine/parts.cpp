#include "io/engine/parts.hpp"

#include <fmt/core.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "io/engine/text.hpp"
#include "io/gltf/ground_mesh.hpp"
#include "io/gltf/meshes.hpp"
#include "io/gltf/model_builder.hpp"
#include "io/gltf/uri.hpp"
#include "io/text/text.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::engine {
namespace {

using gltf::Value;

// Where a texture is read: a UV set, scaled, turned and then moved.
struct Mapping {
  std::uint64_t set = 0;
  std::array<double, 2> offset{0, 0}, scale{1, 1};
  double radians = 0;
  friend bool operator==(const Mapping&, const Mapping&) = default;
};

Mapping mapping_of(const Value& use) {
  const Value transform = use["extensions"]["KHR_texture_transform"];
  Mapping mapping{.set = transform["texCoord"].whole(use["texCoord"].whole(0)),
                  .radians = transform["rotation"].number(0)};
  transform["offset"].get(mapping.offset);
  transform["scale"].get(mapping.scale);
  return mapping;
}

std::vector<float> mapped_uv(const Primitive& primitive, const Mapping& mapping) {
  const VertexAttribute* set = find_attribute(primitive, fmt::format("TEXCOORD_{}", mapping.set));
  if (set == nullptr || set->components != 2) {
    return {};
  }
  const double sine = portable::sin_degrees(mapping.radians / portable::kRadiansPerDegree);
  const double cosine = portable::cos_degrees(mapping.radians / portable::kRadiansPerDegree);
  std::vector<float> uv = set->values;
  for (std::size_t i = 0; i < uv.size(); i += 2) {
    const double u = uv[i] * mapping.scale[0];
    const double v = uv[i + 1] * mapping.scale[1];
    uv[i] = static_cast<float>(cosine * u + sine * v + mapping.offset[0]);
    uv[i + 1] = static_cast<float>(cosine * v - sine * u + mapping.offset[1]);
  }
  return uv;
}

Wrap wrap_of(const Value& mode) {
  constexpr std::uint64_t kClamp = 33071;
  constexpr std::uint64_t kMirror = 33648;
  const std::uint64_t number = mode.whole(0);
  return number == kClamp ? Wrap::clamp : number == kMirror ? Wrap::mirror : Wrap::repeat;
}

// Prefers the PNG or JPEG to an extension's image.
std::optional<Texture> read_texture(const Value& texture) {
  std::vector<Value> sources{texture["source"]};
  for (const std::string& extension : texture["extensions"].keys()) {
    sources.push_back(texture["extensions"][extension]["source"]);
  }
  for (const Value& source : sources) {
    const auto image = source ? texture.document().image(source.whole()) : std::nullopt;
    if (!image || image->bytes.empty()) {
      continue;
    }
    Texture read{*image};
    if (const Value index = texture["sampler"]) {
      const Value sampler = index.follow("samplers");
      read.wrap = {wrap_of(sampler["wrapS"]), wrap_of(sampler["wrapT"])};
    }
    return read;
  }
  return std::nullopt;
}

// A Godot material has one mapping, so the first map decides it, and maps with another are left
// out.
Mapping read_look(const Value& material, Look& look) {
  std::optional<Mapping> shared;
  const auto read_map = [&](std::string_view name, const Value& use) -> std::optional<Texture> {
    if (!use) {
      return std::nullopt;
    }
    if (shared && mapping_of(use) != *shared) {
      look.left_out.push_back(name);
      return std::nullopt;
    }
    shared = mapping_of(use);
    return read_texture(use["index"].follow("textures"));
  };
  const Value pbr = material["pbrMetallicRoughness"];
  look.color_map = read_map("colour", pbr["baseColorTexture"]);
  look.normal_map = read_map("normal", material["normalTexture"]);
  look.surface_map = read_map("metallic-roughness", pbr["metallicRoughnessTexture"]);
  look.emission_map = read_map("emission", material["emissiveTexture"]);
  look.occlusion_map = read_map("occlusion", material["occlusionTexture"]);
  look.normal_scale = static_cast<float>(material["normalTexture"]["scale"].number(1));
  // Without its map, a factor would make the whole part metal, or make it all glow.
  if (look.surface_map || !pbr["metallicRoughnessTexture"]) {
    look.metallic = static_cast<float>(std::clamp(pbr["metallicFactor"].number(1), 0.0, 1.0));
  }
  if (look.emission_map || !material["emissiveTexture"]) {
    std::array<double, 3> emission{};
    material["emissiveFactor"].get(emission);
    std::transform(emission.begin(), emission.end(), look.emission.begin(),
                   [](double share) { return static_cast<float>(std::clamp(share, 0.0, 1.0)); });
  }
  return shared.value_or(Mapping{});
}

Mapping read_look(const Model& model, const Primitive& primitive, Look& look) {
  if (primitive.material < 0) {
    return {};
  }
  const auto index = static_cast<std::size_t>(primitive.material);
  look.material = model.materials.at(index);
  if (!model.source || index >= model.source->materials.size()) {
    return {};
  }
  const Value materials = model.source->document->root()["materials"];
  return read_look(materials.at(model.source->materials[index]), look);
}

// glTF draws a mesh that has no normals flat, so each triangle gets vertices of its own.
Primitive faceted(const Primitive& source) {
  using namespace vectors;
  Primitive flat{source.node, source.material};
  for (const std::uint32_t vertex : source.indices) {
    flat.positions.push_back(source.positions[vertex]);
  }
  for (std::size_t i = 0; i < flat.positions.size(); i += 3) {
    const Vec3* corners = &flat.positions[i];
    flat.normals.resize(i + 3, unit(cross(corners[1] - corners[0], corners[2] - corners[0])));
  }
  flat.indices.resize(flat.positions.size());
  std::iota(flat.indices.begin(), flat.indices.end(), 0U);
  for (const VertexAttribute& attribute : source.attributes) {
    flat.attributes.push_back({attribute.name, attribute.components});
    std::vector<float>& values = flat.attributes.back().values;
    for (const std::size_t vertex : source.indices) {
      const float* first = &attribute.values[vertex * attribute.components];
      values.insert(values.end(), first, first + attribute.components);
    }
  }
  return flat;
}

std::optional<Texture> ground_picture(const std::filesystem::path& path) {
  if (path.empty()) {
    return std::nullopt;
  }
  const FileBytes picture = read_file(path);
  if (const std::string type = gltf::media_type(picture.bytes);
      type != "image/png" && type != "image/jpeg") {
    throw Error(ErrorKind::input, path_text(path), "a scene cannot hold this kind of picture",
                "save it as a PNG or a JPEG");
  }
  return Texture{picture, {Wrap::clamp, Wrap::clamp}};
}

}  // namespace

const VertexAttribute* find_attribute(const Primitive& primitive, std::string_view name) {
  const auto found = std::find_if(primitive.attributes.begin(), primitive.attributes.end(),
                                  [&](const VertexAttribute& one) { return one.name == name; });
  return found == primitive.attributes.end() ? nullptr : &*found;
}

std::array<float, 4> color_at(const VertexAttribute* colors, std::size_t vertex) {
  std::array<float, 4> color{1, 1, 1, 1};
  if (colors != nullptr) {
    std::copy_n(&colors->values[vertex * colors->components], colors->components, color.begin());
  }
  return color;
}

Parts parts_of(const Model& model, const std::string& name) {
  gltf::check_model(model, name);
  Parts parts;
  for (const Primitive& primitive : model.primitives) {
    if (primitive.indices.empty()) {
      continue;
    }
    Part part{primitive.normals.empty() ? faceted(primitive) : primitive};
    part.uv = mapped_uv(part.primitive, read_look(model, primitive, part.look));
    parts.push_back(std::move(part));
  }
  return parts;
}

Parts parts_of(const AssetInfo& asset) {
  return asset.model && gltf::has_triangles(*asset.model)
             ? parts_of(*asset.model, asset.name)
             : parts_of(gltf::box_model(asset.bounds), asset.name);
}

std::vector<Level> levels_of(const AssetInfo& asset) {
  std::vector<Level> levels;
  for (const LodInfo& lod : asset.lods) {
    if (lod.model && gltf::has_triangles(*lod.model)) {
      levels.push_back({lod.model.get(), lod.distance});
    }
  }
  return levels;
}

std::string mesh_key(const AssetInfo& asset) {
  std::string key =
      fmt::format("{} {} {} {}", static_cast<const void*>(asset.model.get()),
                  listed(asset.bounds.min), listed(asset.bounds.max), asset.collision);
  for (const Level& level : levels_of(asset)) {
    key += fmt::format(" {}", static_cast<const void*>(level.model));
  }
  return key;
}

bool is_solid(const Part& part, const Parts& all) {
  const auto is_opaque = [](const Part& one) {
    return one.look.material.alpha_mode == AlphaMode::opaque;
  };
  return is_opaque(part) || std::none_of(all.begin(), all.end(), is_opaque);
}

Warnings left_out_maps(const LayoutInfo& info, const WriteOptions& options,
                       std::string EngineAssets::*own) {
  Warnings warnings;
  std::set<std::pair<const Model*, int>> seen;
  const auto check = [&](const SharedModel& model, const std::string& place) {
    if (!model) {
      return;
    }
    for (const Primitive& primitive : model->primitives) {
      Look look;
      if (!primitive.indices.empty() && seen.emplace(model.get(), primitive.material).second) {
        read_look(*model, primitive, look);
      }
      if (!look.left_out.empty()) {
        warnings.push_back(
            {place,
             fmt::format("material {} loses the maps whose UV set or transform is not that of its "
                         "first: {}",
                         excerpt(look.material.name), fmt::join(look.left_out, ", ")),
             "give its maps one mapping, or name the project's own asset under \"engine\""});
      }
    }
  };
  for (const LayerInfo& layer : info.layers) {
    for (const AssetInfo& asset : layer.assets) {
      if ((asset.engine.*own).empty()) {
        check(asset.model, "asset " + excerpt(asset.name));
        for (const LodInfo& lod : asset.lods) {
          check(lod.model, "level of detail " + excerpt(lod.mesh));
        }
      }
    }
  }
  for (const auto& [name, surface] : options.surfaces) {
    check(surface.model, "surface " + excerpt(name));
  }
  return warnings;
}

void for_each_ground(const WriteOptions& options, const Region& region,
                     const std::function<void(const GroundMesh&)>& visit) {
  if (options.terrain) {
    const std::optional<Texture> picture = ground_picture(options.terrain_image);
    const gltf::GroundMesher mesher(*options.terrain);
    for (const Window& chunk : mesher.chunks(mesher.window_of(region))) {
      gltf::GroundPiece piece =
          mesher.mesh(chunk, picture ? gltf::GroundLook::picture : gltf::GroundLook::colours);
      if (!piece.primitive.indices.empty()) {
        Part part{std::move(piece.primitive), {.material = {"terrain"}, .color_map = picture}};
        part.uv = mapped_uv(part.primitive, {});
        visit({"terrain", {std::move(part)}, matrix_of({.position = piece.origin})});
      }
    }
  }
  for (const auto& [name, surface] : options.surfaces) {
    if (!surface.model || !gltf::has_triangles(*surface.model)) {
      throw Error(ErrorKind::usage, "surface " + excerpt(name), "it has no triangles",
                  "load its model first");
    }
    visit({name, parts_of(*surface.model, name), matrix_of(surface)});
  }
}

}  // namespace strew::engine
