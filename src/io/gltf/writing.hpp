// What writes new glTF files.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/names.hpp"
#include "io/file/files.hpp"
#include "io/text/json.hpp"
#include "strew/model.hpp"
#include "strew/terrain.hpp"

namespace strew::gltf {

// Streams a new glTF file: bytes go straight to disk and JSON is kept as text, never as a tree.
// tinygltf's writer needs the whole file in memory, twice, and does not report a failed write.

inline constexpr const char* kInstancing = "EXT_mesh_gpu_instancing";
inline constexpr const char* kMeshopt = "EXT_meshopt_compression";
inline constexpr std::uint32_t kGlbMagic = 0x46546C67;
inline constexpr std::uint32_t kJsonChunk = 0x4E4F534A;
inline constexpr std::uint32_t kBinaryChunk = 0x004E4942;

/// Views and chunks start on multiples of 4 bytes.
constexpr std::uint64_t padded(std::uint64_t size) { return (size + 3) / 4 * 4; }

/// What a buffer view holds; the values are glTF's `target`.
enum class Target { other = 0, vertices = 34962, indices = 34963 };

/// The values are glTF's `componentType`.
enum class Component { i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126 };

/// What an accessor holds.
struct Format {
  Component component = Component::f32;
  int components = 1;  ///< 1 to 4, or 4, 9 or 16 for a matrix.
  bool normalized = false;

  /// Of an element, in bytes.
  [[nodiscard]] std::size_t size() const {
    const std::size_t each = component <= Component::u8 ? 1 : component <= Component::u16 ? 2 : 4;
    return each * components;
  }
};

/// The type's largest value is forbidden as an index.
constexpr Format index_format(std::size_t vertices) {
  return {vertices <= 0xFFFF ? Component::u16 : Component::u32};
}

/// How EXT_meshopt_compression holds a view.
struct Packing {
  std::size_t count = 0, stride = 0;
  const char* mode = nullptr;  ///< Null for a view that is not compressed.
  const char* filter = nullptr;
};

/// "SCALAR", "VEC2", "VEC3", "VEC4", "MAT3" or "MAT4"; empty for any other number.
std::string_view type_name(int components);

/// The members of an accessor's JSON that give its format and count, without braces.
std::string accessor_members(const Format& format, std::size_t count);

/// Its members `min` and `max`, after a comma, for elements of three floats.
std::string extent_members(Bytes elements);

/// A buffer view's JSON. A `stride` of 0 is left unsaid.
std::string view_json(std::size_t buffer, std::uint64_t offset, std::uint64_t size, Target target,
                      std::size_t stride);

/// The text of JSON that is passed on from another file, in which 1.0 stays a float.
std::string verbatim(const Json& json);

/// The shell of a .glb, or of a .gltf with a .bin. It takes the one buffer piece by piece, and
/// then the JSON.
class Container {
 public:
  /// Together, the top-level members other than "buffers", without the braces around them.
  using Members = std::vector<const Spool*>;

  /// Throws unless `path` ends in .glb or .gltf. `memory` is as for OutputFile, and for a .glb.
  explicit Container(const std::filesystem::path& path, std::string* memory = nullptr);

  /// A GLB's JSON comes before its buffer, so call this before the first append. A wrong guess
  /// costs one copy of the buffer.
  void reserve_json(std::uint64_t bytes);
  /// Further members of the buffer's own object.
  void keep_buffer_members(std::string members) { buffer_members_ = std::move(members); }
  /// Lists a buffer that is in another file, once, and returns its index. `buffer` is JSON.
  std::size_t refer_to(const std::string& buffer);
  /// Sets room aside for a compressed view, in a buffer that has no bytes of its own. Returns that
  /// buffer's index, and where in it the view starts.
  std::pair<std::size_t, std::uint64_t> reserve_unpacked(std::uint64_t bytes);
  /// Throws if a GLB cannot take this many more bytes.
  void check_room(std::uint64_t bytes) const;
  /// Returns where in the buffer the bytes start.
  std::uint64_t append(Bytes bytes);
  /// The length of a GLB's JSON chunk.
  [[nodiscard]] std::uint64_t json_size(const Members& members, std::uint64_t buffer_size) const;
  /// Only now do the files take their names.
  void finish(const Members& members);

 private:
  [[nodiscard]] std::string json_end(std::uint64_t buffer_size, const std::string& uri) const;
  std::uint64_t write_json(OutputFile& file, std::uint64_t offset, const Members& members,
                           const std::string& uri) const;
  void hold(Bytes bytes);
  void write_held();
  void finish_held_glb(const Members& members);
  void finish_glb(const Members& members);
  void finish_pair(const Members& members);

  std::filesystem::path path_;
  bool binary_;
  std::filesystem::path data_path_;  // The name that `data_` will take.
  std::unique_ptr<OutputFile> data_;
  std::string* memory_;
  std::uint64_t json_room_ = 0;
  std::uint64_t start_ = 0;  // Of the buffer, in `data_`.
  std::uint64_t size_ = 0;
  // The buffer's end, not yet written. A small GLB's is all here until its JSON's length is known.
  std::string held_;
  std::string buffer_members_;
  std::vector<std::string> other_buffers_;  // An empty one stands for that of unpacked views.
  std::uint64_t unpacked_size_ = 0;
};

/// The GLB that write_model writes.
std::string model_bytes(const Model& model);

class SharedFiles;

class FileWriter {
 public:
  /// With `shared`, models' geometry and images are referred to there and not copied in.
  explicit FileWriter(const std::filesystem::path& path, SharedFiles* shared = nullptr,
                      std::string* memory = nullptr);

  [[nodiscard]] SharedFiles* shared() const { return shared_; }

  /// Whether the meshes and instances that are written from now on are to be compressed.
  void compress(bool on) { compresses_ = on; }
  [[nodiscard]] bool compresses() const { return compresses_; }

  /// See Container::reserve_json.
  void reserve_json(double bytes);
  /// Throws if a GLB cannot take this many more bytes.
  void check_room(std::uint64_t bytes) const;

  /// Adds JSON text to a top-level array, and returns its index there.
  std::size_t add(std::string_view array, std::string_view item);
  /// The same, unless add_once has had that very text before or, if given, that `identity`.
  std::size_t add_once(std::string_view array, const std::string& item,
                       const std::string& identity = {});
  /// Adds a node and puts it in the scene.
  std::size_t add_root(std::string_view node);

  /// Vertices need a `stride`, in case accessors come to share their view.
  std::size_t add_view(Bytes bytes, Target target = Target::other, std::size_t stride = 0,
                       const Packing& packing = {});
  /// The same, unless add_view_once has had those very bytes before.
  std::size_t add_view_once(Bytes bytes, Target target = Target::other, std::size_t stride = 0,
                            const Packing& packing = {});
  /// Adds, once, a view of a buffer that is in another file. `buffer` is JSON.
  std::size_t add_view_of(const std::string& buffer, std::uint64_t offset, std::uint64_t size,
                          Target target, std::size_t stride, const Packing& packing);

  void declare_extension(const std::string& extension, bool required);

  /// `extras` is a JSON object, or empty.
  void finish(std::string_view extras = {});

 private:
  struct List {
    Spool text;
    std::size_t count = 0;
    std::map<std::string, std::size_t> known;
  };

  List& list(std::string_view array);
  std::size_t add_view_at(std::size_t buffer, std::uint64_t offset, std::uint64_t size,
                          Target target, std::size_t stride, const Packing& packing);

  std::filesystem::path path_;
  SharedFiles* shared_;
  bool compresses_ = false;
  Container container_;
  std::map<std::string, List, std::less<>> lists_;
  Spool roots_;
  // By hash or place, and use.
  std::map<std::string, std::size_t> known_views_;
};

// Materials, models and the ground, on their way into a new file.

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
  Packing packing;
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
  const Geometry& geometry(const SharedModel& model, const std::string& name, bool compress);
  /// Returns its URI.
  const std::string& image(const FileBytes& image);

 private:
  std::mutex mutex_;
  std::map<std::pair<SharedModel, bool>, Geometry> models_;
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

/// Every `step`th of `count` samples and the last, with one more on each side for the normals.
std::vector<int> ground_lines(int first, int count, int step, int total);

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
  Region pictured_;  // From where a picture's first pixel lies to where its last does.
  Range relief_;     // Of the whole terrain, roughly, so that colours do not depend on the window.
};

}  // namespace strew::gltf
