#include "io/engine/godot_resources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/lists.hpp"
#include "io/text/text.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::godot {
namespace {

// RenderingServer's limit for one mesh.
constexpr std::size_t kMostSurfaces = 256;

// Mesh.ArrayFormat.
constexpr std::uint64_t kVertexNormalTangent = 7;
constexpr std::uint64_t kColor = 8;
constexpr std::uint64_t kUv = 16;
constexpr std::uint64_t kUv2 = 32;
constexpr std::uint64_t kCustom0 = 64;
constexpr std::uint64_t kIndex = 4096;
constexpr std::uint64_t kCustom0IsFourFloats = std::uint64_t{7} << 13U;
constexpr unsigned kCustomFormatBits = 3;
constexpr unsigned kCustomChannels = 4;
constexpr std::uint64_t kVersion2 = std::uint64_t{1} << 35U;

constexpr std::size_t kMostShortIndexed = 65536;  // Vertices.

template <class T>
void add(std::vector<std::uint8_t>& out, const T& value) {
  for (const std::uint8_t byte : bytes_of(std::span(&value, 1))) {
    out.push_back(byte);
  }
}

// From 0 to `top`. Anything that is not a number is 0.
std::uint16_t quantised(float share, float top) {
  return static_cast<std::uint16_t>(std::lround(share > 0 ? std::min(share, 1.0F) * top : 0));
}

// A direction as a point of the unit square, through an octahedron whose -Z half is unfolded.
std::array<float, 2> octahedral(Vec3 direction) {
  const Vec3 d = normalized(direction);
  const Vec3 p = d * (1 / (std::abs(d.x) + std::abs(d.y) + std::abs(d.z)));
  const float u = p.z >= 0 ? p.x : std::copysign(1 - std::abs(p.y), p.x);
  const float v = p.z >= 0 ? p.y : std::copysign(1 - std::abs(p.x), p.y);
  return {(u + 1) / 2, (v + 1) / 2};
}

struct Tangent {
  Vec3 direction;
  bool mirrored = false;
};

// The model's own, or else toward rising u, as glTF would have a reader make them.
std::vector<Tangent> tangents_of(const engine::Part& part) {
  const Primitive& mesh = part.primitive;
  std::vector<Tangent> tangents(mesh.positions.size());
  if (const auto* own = find_named(mesh.attributes, "TANGENT"); own && own->components == 4) {
    for (std::size_t i = 0; i < tangents.size(); ++i) {
      const float* t = &own->values[i * 4];
      tangents[i] = {{t[0], t[1], t[2]}, t[3] < 0};
    }
    return tangents;
  }
  std::vector<Vec3> rights(tangents.size());
  std::vector<Vec3> ups(tangents.size());
  for (std::size_t i = 0; !part.uv.empty() && i < mesh.indices.size(); i += 3) {
    const std::array<std::size_t, 3> at{mesh.indices[i], mesh.indices[i + 1], mesh.indices[i + 2]};
    const auto step = [&](std::size_t corner, std::size_t axis) {
      return part.uv[at[corner] * 2 + axis] - part.uv[at[0] * 2 + axis];
    };
    const Vec3 a = mesh.positions[at[1]] - mesh.positions[at[0]];
    const Vec3 b = mesh.positions[at[2]] - mesh.positions[at[0]];
    const float sign = step(1, 0) * step(2, 1) < step(2, 0) * step(1, 1) ? -1 : 1;
    for (const std::size_t vertex : at) {
      rights[vertex] = rights[vertex] + (a * step(2, 1) - b * step(1, 1)) * sign;
      ups[vertex] = ups[vertex] + (a * step(2, 0) - b * step(1, 0)) * sign;
    }
  }
  for (std::size_t i = 0; i < tangents.size(); ++i) {
    const Vec3 normal = normalized(mesh.normals[i]);
    Vec3 along = rights[i] - normal * dot(normal, rights[i]);
    if (!(length(along) > 0)) {
      along = cross(normal, std::abs(normal.y) < 0.9F ? kUp : Vec3{0, 0, 1});
    }
    tangents[i] = {along, dot(cross(normal, along), ups[i]) < 0};
  }
  return tangents;
}

void add_directions(std::vector<std::uint8_t>& out, const Vec3& normal, const Tangent& tangent) {
  constexpr float kTop = 65535;
  const auto [u, v] = octahedral(normal);
  add(out, std::array{quantised(u, kTop), quantised(v, kTop)});
  // The second number's upper half is for a plain tangent, and its lower half for a mirrored one.
  const auto [s, t] = octahedral(tangent.direction);
  const float reach = std::max(t, 2 / kTop) / 2;
  std::array packed{quantised(s, kTop),
                    quantised(0.5F + (tangent.mirrored ? -reach : reach), kTop)};
  // Godot takes this pair as the mark of a compressed mesh. The far corner is the same direction.
  if (packed[0] == 0 && packed[1] == 0xFFFF) {
    packed[0] = 0xFFFF;
  }
  add(out, packed);
}

// Null if the primitive has no such set.
const float* uv_set(const Primitive& primitive, unsigned number) {
  const auto* set = find_named(primitive.attributes, fmt::format("TEXCOORD_{}", number));
  return set != nullptr && set->components == 2 ? set->values.data() : nullptr;
}

// A mesh's arrays as an ArrayMesh stores them, uncompressed, from Godot 4.2 on.
struct SurfaceData {
  std::uint64_t format = 0;  ///< Mesh.ArrayFormat.
  /// Every position, and then each vertex's normal and tangent.
  std::vector<std::uint8_t> vertices;
  /// Each vertex's colour, UV, UV2 and custom channels, of those that the format has.
  std::vector<std::uint8_t> attributes;
  std::vector<std::uint8_t> indices;
};

SurfaceData surface_of(const engine::Part& part) {
  const Primitive& mesh = part.primitive;
  const VertexAttribute* colors = find_named(mesh.attributes, "COLOR_0");
  SurfaceData data{kVertexNormalTangent | kIndex | kVersion2 | (colors != nullptr ? kColor : 0)};
  std::vector<const float*> pairs;  // Two floats a vertex; null for zeros.
  if (!part.uv.empty()) {
    data.format |= kUv;
    pairs.push_back(part.uv.data());
  }
  if (const float* second = uv_set(mesh, 1)) {
    data.format |= kUv2;
    pairs.push_back(second);
  }
  // As in Godot's own glTF importer, the further sets go two to a custom channel.
  for (unsigned channel = 0; channel < kCustomChannels; ++channel) {
    if (const float* first = uv_set(mesh, 2 + 2 * channel)) {
      data.format |= kCustom0 << channel | kCustom0IsFourFloats << (kCustomFormatBits * channel);
      pairs.insert(pairs.end(), {first, uv_set(mesh, 3 + 2 * channel)});
    }
  }
  const Bytes positions = bytes_of(std::span(mesh.positions));
  data.vertices.assign(positions.begin(), positions.end());
  const std::vector<Tangent> tangents = tangents_of(part);
  for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
    add_directions(data.vertices, mesh.normals[i], tangents[i]);
    if (colors != nullptr) {
      for (const float channel : to_srgb(engine::color_at(colors, i))) {
        data.attributes.push_back(static_cast<std::uint8_t>(quantised(channel, 255)));
      }
    }
    for (const float* pair : pairs) {
      add(data.attributes,
          pair != nullptr ? std::array{pair[i * 2], pair[i * 2 + 1]} : std::array<float, 2>{});
    }
  }
  for (const std::uint32_t index : clockwise_indices(mesh)) {
    if (mesh.positions.size() <= kMostShortIndexed) {
      add(data.indices, static_cast<std::uint16_t>(index));
    } else {
      add(data.indices, index);
    }
  }
  return data;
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
    kind += fmt::format(" {} {}", text(attribute.name).bytes, attribute.components);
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

std::array<float, 4> to_srgb(std::array<float, 4> linear) {
  for (float& channel : std::span(linear).first(3)) {
    channel = static_cast<float>(linear_to_srgb(channel));
  }
  return linear;
}

std::vector<std::uint32_t> clockwise_indices(const Primitive& primitive) {
  std::vector<std::uint32_t> indices = primitive.indices;
  for (std::size_t i = 0; i < indices.size(); i += 3) {
    std::swap(indices[i + 1], indices[i + 2]);
  }
  return indices;
}

Value Meshes::add_material(const engine::Part& part) {
  const engine::PbrMaterial& pbr = part.pbr;
  const auto texture = [&](const engine::Texture& map) {
    return file_.add_external("Texture2D", folder_ + textures_.add_image(map.image));
  };
  const Material& material = pbr.material;
  // Instance colours arrive as vertex colours, which are white where there is neither.
  Properties all{{"resource_name", text(material.name)},
                 {"vertex_color_use_as_albedo", boolean(true)},
                 {"vertex_color_is_srgb", boolean(true)},
                 {"albedo_color", color(to_srgb(material.base_color))},
                 {"metallic", real(pbr.metallic)},
                 {"roughness", real(material.roughness)}};
  const auto set = [&](const char* name, Value value) { all.emplace_back(name, std::move(value)); };
  if (material.alpha_mode == AlphaMode::mask) {
    set("transparency", integer(2));
    set("alpha_scissor_threshold", real(material.alpha_cutoff));
  } else if (material.alpha_mode == AlphaMode::blend) {
    set("transparency", integer(4));  // With a depth pre-pass, since instances are not sorted.
  }
  if (part.unlit) {
    set("shading_mode", integer(0));
  }
  if (material.double_sided) {
    set("cull_mode", integer(2));
  }
  if (pbr.color_map) {
    set("albedo_texture", texture(*pbr.color_map));
    set("texture_repeat",
        boolean(pbr.color_map->wrap != std::array{gltf::Wrap::clamp, gltf::Wrap::clamp}));
  }
  if (pbr.surface_map) {
    set("metallic_texture", texture(*pbr.surface_map));
    set("metallic_texture_channel", integer(2));
    set("roughness_texture", texture(*pbr.surface_map));
    set("roughness_texture_channel", integer(1));
  }
  if (pbr.normal_map) {
    set("normal_enabled", boolean(true));
    set("normal_scale", real(pbr.normal_scale));
    set("normal_texture", texture(*pbr.normal_map));
  }
  if (pbr.occlusion_map) {
    set("ao_enabled", boolean(true));
    set("ao_texture", texture(*pbr.occlusion_map));
  }
  if (pbr.emission != std::array<float, 3>{}) {
    set("emission_enabled", boolean(true));
    set("emission", color(to_srgb({pbr.emission[0], pbr.emission[1], pbr.emission[2], 1})));
    if (pbr.emission_map) {
      set("emission_operator", integer(1));
      set("emission_texture", texture(*pbr.emission_map));
    }
  }
  Value& reference = materials_[dictionary(all).bytes];
  if (reference.bytes.empty()) {
    reference = file_.add("StandardMaterial3D", all);
  }
  return reference;
}

Properties Meshes::properties(const engine::Parts& parts, const std::string& name) {
  constexpr int kTriangles = 3;
  const engine::Parts fewer = joined(parts);
  if (fewer.size() > kMostSurfaces) {
    throw Error(ErrorKind::usage, "model " + excerpt(name),
                fmt::format("it needs {} surfaces, and a Godot mesh has at most {}", fewer.size(),
                            kMostSurfaces),
                "give it fewer materials");
  }
  std::vector<Value> surfaces;
  for (const engine::Part& part : fewer) {
    const Primitive& mesh = part.primitive;
    const SurfaceData data = surface_of(part);
    Properties surface{{"aabb", aabb(bounds_of(Model{{{.positions = mesh.positions}}}))},
                       {"format", integer(static_cast<std::int64_t>(data.format))},
                       {"primitive", integer(kTriangles)},
                       {"name", text(part.pbr.material.name)},
                       {"material", add_material(part)},
                       {"vertex_count", integer(std::ssize(mesh.positions))},
                       {"vertex_data", packed(data.vertices)},
                       {"index_count", integer(std::ssize(mesh.indices))},
                       {"index_data", packed(data.indices)}};
    if (!data.attributes.empty()) {
      surface.emplace_back("attribute_data", packed(data.attributes));
    }
    surfaces.push_back(dictionary(surface));
  }
  return {{"_surfaces", array(surfaces)}};
}

}  // namespace strew::godot
