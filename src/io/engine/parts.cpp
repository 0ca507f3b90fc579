#include "io/engine/parts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "io/gltf/document.hpp"
#include "io/gltf/writing.hpp"
#include "io/raster/open.hpp"
#include "io/text/text.hpp"
#include "math/vector.hpp"

namespace strew::engine {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

// glTF draws a mesh that has no normals flat, so each triangle gets vertices of its own.
Primitive faceted(const Primitive& source) {
  Primitive flat{source.node, source.material};
  for (const std::uint32_t vertex : source.indices) {
    flat.positions.push_back(source.positions[vertex]);
  }
  for (std::size_t i = 0; i < flat.positions.size(); i += 3) {
    const Vec3* corners = &flat.positions[i];
    flat.normals.resize(i + 3, normalized(cross(corners[1] - corners[0], corners[2] - corners[0])));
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

// Neither host reads glossiness, so its map becomes one of roughness. One that we cannot decode is
// left to the material's single roughness.
PbrMaterial with_roughness_map(PbrMaterial pbr, const std::string& name) {
  const std::string type = pbr.gloss_map ? media_type(pbr.gloss_map->image.bytes) : "";
  if (type != "image/png" && type != "image/jpeg") {
    return pbr;
  }
  Image image =
      decode_image(pbr.gloss_map->image.bytes, "model " + excerpt(name) + ", its glossiness map");
  if (image.channels % 2 != 0) {  // No alpha.
    pbr.material.roughness = 1 - pbr.glossiness;
    return pbr;
  }
  const std::size_t texels = image.values.size() / image.channels;
  for (std::size_t i = 0; i < texels; ++i) {
    image.values[i] = 1 - pbr.glossiness * image.values[(i + 1) * image.channels - 1];
  }
  image.values.resize(texels);
  image.channels = 1;  // Grey serves as green, and the metallic factor of 0 cancels its blue.
  pbr.surface_map = {own_bytes(encode_image("roughness.png", image, {SampleType::u8})),
                     pbr.gloss_map->wrap};
  pbr.material.roughness = 1;
  return pbr;
}

bool is_unlit(const Model& model, int material) {
  return material >= 0 && model.source && material < std::ssize(model.source->materials) &&
         model.source->document->model.materials[model.source->materials[material]]
             .extensions.contains("KHR_materials_unlit");
}

}  // namespace

std::array<float, 4> color_at(const VertexAttribute* colors, std::size_t vertex) {
  std::array<float, 4> color{1, 1, 1, 1};
  if (colors != nullptr) {
    std::copy_n(&colors->values[vertex * colors->components], colors->components, color.begin());
  }
  return color;
}

Parts parts_of(const Model& model, const std::string& name, const TextureHost& host) {
  gltf::check_model(model, name);
  Parts parts;
  std::map<int, PbrMaterial> materials;
  for (const Primitive& primitive : model.primitives) {
    if (primitive.indices.empty()) {
      continue;
    }
    if (!materials.contains(primitive.material)) {
      materials[primitive.material] =
          with_roughness_map(gltf::pbr_material(model, primitive.material, host), name);
    }
    Part part{primitive.normals.empty() ? faceted(primitive) : primitive,
              materials[primitive.material]};
    part.uv = gltf::mapped_uv(part.primitive, part.pbr.mapping);
    part.unlit = is_unlit(model, primitive.material);
    parts.push_back(std::move(part));
  }
  return parts;
}

Parts parts_of(const AssetInfo& asset, const TextureHost& host) {
  return asset.model && gltf::has_triangles(*asset.model)
             ? parts_of(*asset.model, asset.name, host)
             : parts_of(gltf::box_model(asset.bounds), asset.name, host);
}

const Model* collision_shape(const AssetInfo& asset) {
  return asset.collision ? asset.collision_mesh.get() : nullptr;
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
  key += fmt::format(" {}", static_cast<const void*>(collision_shape(asset)));
  for (const Level& level : levels_of(asset)) {
    key += fmt::format(" {}", static_cast<const void*>(level.model));
  }
  return key;
}

bool is_solid(const Part& part, const Parts& all) {
  const auto is_opaque = [](const Part& one) {
    return one.pbr.material.alpha_mode == AlphaMode::opaque;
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
      const bool is_new =
          !primitive.indices.empty() && seen.emplace(model.get(), primitive.material).second;
      const PbrMaterial pbr = gltf::pbr_material(*model, is_new ? primitive.material : -1);
      if (!pbr.left_out.empty()) {
        warnings.push_back(
            {place,
             fmt::format("material {} loses the maps whose UV set or transform is not that of its "
                         "first: {}",
                         excerpt(pbr.material.name), fmt::join(pbr.left_out, ", ")),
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

void for_each_ground(const WriteOptions& options, const Region& region, const TextureHost& host,
                     const std::function<void(const GroundMesh&)>& visit) {
  if (options.terrain) {
    const std::optional<Texture> picture = gltf::read_ground_picture(options.terrain_image);
    const gltf::GroundMesher mesher(*options.terrain);
    for (const Window& chunk : mesher.chunks(mesher.window_of(region))) {
      gltf::GroundPiece piece =
          mesher.mesh(chunk, picture ? gltf::GroundLook::picture : gltf::GroundLook::colours);
      if (!piece.primitive.indices.empty()) {
        Part part{std::move(piece.primitive), {.material = {"terrain"}, .color_map = picture}};
        part.uv = gltf::mapped_uv(part.primitive, {});
        visit({"terrain", {std::move(part)}, matrix_of({.position = piece.origin})});
      }
    }
  }
  for (const auto& [name, surface] : options.surfaces) {
    if (!surface.model || !gltf::has_triangles(*surface.model)) {
      throw Error(ErrorKind::usage, "surface " + excerpt(name), "it has no triangles",
                  "load its model first");
    }
    visit({name, parts_of(*surface.model, name, host), matrix_of(surface)});
  }
}

void put(std::string& out, float number) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  const float finite = std::isnan(number) ? 0 : std::clamp(number, -kLargest, kLargest);
  std::array<char, 32> text;
  char* end = text.data() + text.size();
  // Written out, a large number would be read as a 64-bit integer, and overflow.
  end = std::abs(finite) < 1e15F
            ? std::to_chars(text.data(), end, finite).ptr
            : std::to_chars(text.data(), end, finite, std::chars_format::scientific).ptr;
  out.append(text.data(), static_cast<std::size_t>(end - text.data()));
}

void put(std::string& out, std::span<const float> numbers) {
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (i > 0) {
      out += ", ";
    }
    put(out, numbers[i]);
  }
}

std::string listed(std::span<const float> numbers) {
  std::string text;
  put(text, numbers);
  return text;
}

std::string listed(const Vec3& vector) { return listed(std::array{vector.x, vector.y, vector.z}); }

std::string quoted(std::string_view text, std::string_view control) {
  std::string out = "\"";
  for (const char letter : valid_utf8(text)) {
    const auto code = static_cast<unsigned char>(letter);
    if (code == 0) {
      out += "\xEF\xBF\xBD";
    } else if (code < 0x20 || code == 0x7F) {
      out += fmt::format("{}{:02x}", control, code);
    } else {
      out.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
    }
  }
  return out + '"';
}

std::string Identifiers::add(std::string_view name) {
  std::string stem;
  for (const char letter : valid_utf8(name)) {
    if (is_letter(letter) || is_digit(letter) ||
        (letters_ == Letters::unicode && static_cast<unsigned char>(letter) >= 0x80)) {
      stem += letter;
    } else if (!stem.ends_with('_')) {
      stem += '_';
    }
  }
  if (stem.empty() || is_digit(stem.front())) {
    stem = "_" + stem;
  }
  std::string identifier = stem;
  for (int copy = 2; !taken_.insert(identifier).second; ++copy) {
    identifier = fmt::format("{}_{}", stem, copy);
  }
  return identifier;
}

}  // namespace strew::engine
