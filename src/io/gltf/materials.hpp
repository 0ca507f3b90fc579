// A model's materials: read for hosts that do not take glTF's, and copied whole for those that do.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/gltf/file_writer.hpp"
#include "strew/model.hpp"

namespace strew::gltf {

enum class Wrap { repeat, clamp, mirror };

struct Texture {
  FileBytes image;
  std::array<Wrap, 2> wrap{};  ///< Along u and v.
};

/// A program that is to read the textures.
struct TextureHost {
  std::string_view name;
  std::string_view types;  ///< Its media types, in one string; empty for any.
};

/// Where a texture is read: a UV set, scaled, turned and then moved (KHR_texture_transform).
struct UvMapping {
  int set = 0;
  std::array<double, 2> offset{0, 0}, scale{1, 1};
  double radians = 0;
  friend bool operator==(const UvMapping&, const UvMapping&) = default;
};

/// glTF's core material, with one mapping for all its maps, as Godot's has.
struct PbrMaterial {
  Material material;
  float metallic = 0;
  float normal_scale = 1;
  std::array<float, 3> emission{};  ///< Linear.
  std::optional<Texture> color_map, normal_map, emission_map;
  std::optional<Texture> occlusion_map;  ///< In red.
  std::optional<Texture> surface_map;    ///< Roughness in green, and metallic in blue.
  /// Of a specular-glossiness material: the glossiness is its alpha times `glossiness`.
  std::optional<Texture> gloss_map;
  float glossiness = 1;
  UvMapping mapping;                       ///< That of the first map.
  std::vector<std::string_view> left_out;  ///< The maps that have another.
  bool color_map_is_missing = false;       ///< The file names one that cannot be found.
};

/// One of a model's materials, or the default for -1. Throws, naming the texture, if the host reads
/// none of a map's images.
PbrMaterial pbr_material(const Model& model, int index, const TextureHost& host = {});

/// Null if the primitive has none of that name.
const VertexAttribute* find_attribute(const Primitive& primitive, std::string_view name);

/// Two for each vertex, with v downward; empty if the primitive lacks the set.
std::vector<float> mapped_uv(const Primitive& primitive, const UvMapping& mapping);

/// A PNG or JPEG file to drape over the ground; nothing for an empty path. Throws for any other.
std::optional<Texture> read_ground_picture(const std::filesystem::path& path);

/// Writes a model's material and returns its index. One from a file is copied whole, with its
/// textures and extensions, and with any change that the caller made to the Material. Equal images,
/// samplers, textures and materials are written once, whatever files they come from.
std::size_t write_material(FileWriter& file, const Model& model, std::size_t index);

/// The key of a file's `extras` under which bake_wind_file says what it wrote.
inline constexpr const char* kWindExtras = "strew_wind";

/// The "copyright" and "extras" of the file that a model came from, as a JSON object; or empty.
std::string credit_of(const Model& model);

}  // namespace strew::gltf
