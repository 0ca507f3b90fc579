// Materials, models and the ground, on their way into a new file.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/names.hpp"
#include "io/gltf/file_writer.hpp"
#include "strew/model.hpp"
#include "strew/terrain.hpp"

namespace strew::gltf {

// A model's materials: read for hosts that do not take glTF's, and copied whole for those that do.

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

// Models on their way into a new file, apart from any instance of them.

/// Throws a usage error if a model that was made in memory is malformed.
void check_model(const Model& model, const std::string& name);

/// Instancing needs a mesh, so an asset that has no model is drawn as its bounds.
Model box_model(const Bounds& box);

bool has_triangles(const Model& model);

/// Writes a model that has triangles, with its materials and textures, and returns the index of its
/// mesh. An equal model that was written before is used again, under its own name.
std::size_t write_mesh(FileWriter& file, const Model& model, const std::string& name);

/// The same, but where the file has shared files the geometry goes to those.
std::size_t write_mesh(FileWriter& file, const SharedModel& model, const std::string& name);

/// Writes a primitive's arrays, and returns its JSON.
std::string write_primitive(FileWriter& file, const Primitive& primitive,
                            std::optional<std::size_t> material);

/// About how much JSON write_mesh makes; rarely less.
double json_guess(const Model& model);

/// One of a primitive's arrays, as a file holds it.
struct PrimitiveArray {
  std::string attribute;  ///< Empty for the indices.
  FileBytes data;         ///< May point into the primitive.
  std::size_t stride = 0;
  std::string members;     ///< Those of its accessor, but for the view.
  std::size_t offset = 0;  ///< In a shared buffer.
};

/// Geometry and images that many glTF files refer to, instead of each holding a copy. Each is
/// worked out once. Threads can share it.
class SharedFiles : public SideFiles {
 public:
  /// A model's arrays in one buffer.
  struct Geometry {
    std::string buffer;  ///< As JSON.
    std::vector<std::vector<PrimitiveArray>> primitives;
  };

  using SideFiles::SideFiles;

  /// Throws for a malformed model, which messages call `name`.
  const Geometry& geometry(const SharedModel& model, const std::string& name);
  /// Returns its URI.
  const std::string& image(const FileBytes& image);

 private:
  std::mutex mutex_;
  std::map<SharedModel, Geometry> models_;
  std::map<std::pair<const void*, std::size_t>, std::pair<std::string, FileBytes>> images_;
};

// A heightmap as triangles to look at.

struct GroundPiece {
  Point origin;         ///< Whole metres; positions are relative to it.
  Primitive primitive;  ///< With smooth normals. It has no triangles if all is holes.
};

/// What a piece carries besides positions and normals.
enum class GroundLook {
  colours,  ///< COLOR_0, by slope and height.
  picture   ///< TEXCOORD_0, from 0 to 1 over the whole terrain.
};

class GroundMesher {
 public:
  explicit GroundMesher(const Terrain& terrain);

  /// The samples of every quad that a region touches; no columns if there is none.
  [[nodiscard]] Window window_of(const Region& region) const;
  /// Cuts a window into pieces that share their edges, and suit 16-bit indices and floats.
  [[nodiscard]] std::vector<Window> chunks(const Window& window) const;
  /// The ground's own triangles, or with a `step` above 1, those between every so many samples.
  [[nodiscard]] GroundPiece mesh(const Window& window, GroundLook look, int step = 1) const;

 private:
  SharedRaster heights_;
  TerrainFrame frame_;
  Range relief_;  // Of the whole terrain, roughly, so that colours do not depend on the window.
};

}  // namespace strew::gltf
