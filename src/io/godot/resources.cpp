#include "io/godot/resources.hpp"

#include <fmt/core.h>

#include "io/engine/text.hpp"
#include "io/godot/surface.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::godot {
namespace {

using engine::listed;

// RenderingServer's limit for one mesh.
constexpr std::size_t kMostSurfaces = 256;

// A material's colours are sRGB.
std::string color(std::span<const float> linear, float alpha) {
  std::array<float, 4> srgb{0, 0, 0, alpha};
  for (std::size_t i = 0; i < 3; ++i) {
    const double value = linear[i];
    srgb[i] = static_cast<float>(value <= 0.0031308
                                     ? 12.92 * value
                                     : 1.055 * portable::exp(portable::log(value) / 2.4) - 0.055);
  }
  return "Color(" + listed(srgb) + ")";
}

std::string byte_array(const std::vector<std::uint8_t>& bytes) {
  std::string out = "PackedByteArray(";
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    out.append(i == 0 ? "" : ", ").append(std::to_string(bytes[i]));
  }
  return out += ')';
}

// Joins the parts that differ only in their vertices, since each surface is a draw call.
void join(engine::Part& to, const engine::Part& from) {
  const auto extend = [](auto& list, const auto& more) {
    list.insert(list.end(), more.begin(), more.end());
  };
  Primitive& mesh = to.primitive;
  for (const std::uint32_t index : from.primitive.indices) {
    mesh.indices.push_back(index + static_cast<std::uint32_t>(mesh.positions.size()));
  }
  extend(mesh.positions, from.primitive.positions);
  extend(mesh.normals, from.primitive.normals);
  extend(to.uv, from.uv);
  for (std::size_t i = 0; i < mesh.attributes.size(); ++i) {
    extend(mesh.attributes[i].values, from.primitive.attributes[i].values);
  }
}

std::string kind_of(const engine::Part& part) {
  std::string kind = std::to_string(part.primitive.material);
  for (const VertexAttribute& attribute : part.primitive.attributes) {
    kind += fmt::format(" {} {}", literal(attribute.name), attribute.components);
  }
  return kind;
}

engine::Parts joined(const engine::Parts& parts) {
  engine::Parts fewer;
  std::map<std::string, std::size_t> kinds;
  for (const engine::Part& part : parts) {
    if (const auto [kind, is_new] = kinds.emplace(kind_of(part), fewer.size()); is_new) {
      fewer.push_back(part);
    } else {
      join(fewer[kind->second], part);
    }
  }
  return fewer;
}

}  // namespace

std::string literal(std::string_view text) { return engine::quoted(text, "\\u00"); }

std::string aabb(const Bounds& bounds) {
  using vectors::operator-;
  return fmt::format("AABB({}, {})", listed(bounds.min), listed(bounds.max - bounds.min));
}

std::string shape_properties(const engine::Parts& parts) {
  std::string corners;
  for (const engine::Part& part : parts) {
    if (engine::is_solid(part, parts)) {
      for (const std::uint32_t index : clockwise_indices(part.primitive)) {
        corners.append(corners.empty() ? "" : ", ").append(listed(part.primitive.positions[index]));
      }
    }
  }
  return "data = PackedVector3Array(" + corners + ")\nbackface_collision = true\n";
}

Resources::Resources(engine::SideFiles& textures, std::string folder,
                     std::function<void(std::string_view)> write)
    : textures_(textures), folder_(std::move(folder)), write_(std::move(write)) {}

std::string Resources::add_external(std::string_view type, const std::string& path) {
  std::string& reference = paths_[path];
  if (reference.empty()) {
    externals_ += fmt::format("\n[ext_resource type=\"{}\" path={} id=\"{}\"]\n", type,
                              literal(path), paths_.size());
    reference = fmt::format("ExtResource(\"{}\")", paths_.size());
  }
  return reference;
}

std::string Resources::add_internal(std::string_view type, std::string_view properties) {
  const std::string id = fmt::format("{}_{}", type, ++internals_);
  write_(fmt::format("\n[sub_resource type=\"{}\" id=\"{}\"]\n", type, id));
  write_(properties);
  return fmt::format("SubResource(\"{}\")", id);
}

std::string Resources::add_material(const engine::Look& look) {
  const auto texture = [&](const engine::Texture& map) {
    return add_external("Texture2D", folder_ + textures_.add_image(map.image));
  };
  const Material& material = look.material;
  // Instance colours arrive as vertex colours, which are white where there is neither.
  std::string lines = fmt::format(
      "resource_name = {}\nvertex_color_use_as_albedo = true\nalbedo_color = {}\n"
      "metallic = {}\nroughness = {}\n",
      literal(material.name), color(material.base_color, material.base_color[3]), look.metallic,
      material.roughness);
  if (material.alpha_mode == AlphaMode::mask) {
    lines += fmt::format("transparency = 2\nalpha_scissor_threshold = {}\n", material.alpha_cutoff);
  } else if (material.alpha_mode == AlphaMode::blend) {
    lines += "transparency = 4\n";  // With a depth pre-pass, since instances are not sorted.
  }
  lines += material.double_sided ? "cull_mode = 2\n" : "";
  if (look.color_map) {
    lines += "albedo_texture = " + texture(*look.color_map) + "\n";
    const bool clamps =
        look.color_map->wrap == std::array{engine::Wrap::clamp, engine::Wrap::clamp};
    lines += clamps ? "texture_repeat = false\n" : "";
  }
  if (look.surface_map) {
    lines += fmt::format(
        "metallic_texture = {0}\nmetallic_texture_channel = 2\n"
        "roughness_texture = {0}\nroughness_texture_channel = 1\n",
        texture(*look.surface_map));
  }
  if (look.normal_map) {
    lines += fmt::format("normal_enabled = true\nnormal_scale = {}\nnormal_texture = {}\n",
                         listed({&look.normal_scale, 1}), texture(*look.normal_map));
  }
  if (look.occlusion_map) {
    lines += "ao_enabled = true\nao_texture = " + texture(*look.occlusion_map) + "\n";
  }
  if (look.emission != std::array<float, 3>{}) {
    lines += "emission_enabled = true\nemission = " + color(look.emission, 1) + "\n";
    if (look.emission_map) {
      lines += "emission_operator = 1\nemission_texture = " + texture(*look.emission_map) + "\n";
    }
  }
  std::string& reference = materials_[lines];
  if (reference.empty()) {
    reference = add_internal("StandardMaterial3D", lines);
  }
  return reference;
}

std::string Resources::mesh_properties(const engine::Parts& parts, const std::string& name) {
  const engine::Parts fewer = joined(parts);
  if (fewer.size() > kMostSurfaces) {
    throw Error(ErrorKind::usage, "model " + literal(name),
                fmt::format("it needs {} surfaces, and a Godot mesh has at most {}", fewer.size(),
                            kMostSurfaces),
                "give it fewer materials");
  }
  std::string surfaces;
  for (const engine::Part& part : fewer) {
    const Primitive& mesh = part.primitive;
    const SurfaceData data = surface_of(part);
    surfaces += fmt::format(
        "{}{{\n\"aabb\": {},\n\"format\": {},\n\"primitive\": 3,\n\"name\": {},\n"
        "\"material\": {},\n\"vertex_count\": {},\n\"vertex_data\": {},\n",
        surfaces.empty() ? "" : ", ", aabb(bounds_of(Model{{{.positions = mesh.positions}}})),
        data.format, literal(part.look.material.name), add_material(part.look),
        mesh.positions.size(), byte_array(data.vertices));
    if (!data.attributes.empty()) {
      surfaces += "\"attribute_data\": " + byte_array(data.attributes) + ",\n";
    }
    surfaces += fmt::format("\"index_count\": {},\n\"index_data\": {}\n}}", mesh.indices.size(),
                            byte_array(data.indices));
  }
  return "_surfaces = [" + surfaces + "]\n";
}

}  // namespace strew::godot
