// A glTF file in memory, as tinygltf reads it, and the arrays that its accessors hold.
#pragma once

#include <tiny_gltf.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/gltf/file_writer.hpp"
#include "io/text/json.hpp"
#include "strew/geometry.hpp"

namespace strew::gltf {

inline constexpr const char* kDraco = "KHR_draco_mesh_compression";
inline constexpr const char* kMeshopt = "EXT_meshopt_compression";
inline constexpr const char* kKhronosMeshopt = "KHR_meshopt_compression";

/// Every index in it names something, and every accessor lies inside its view.
struct Document {
  std::string name;  ///< Stands for the file in messages.
  /// What Strew reads. The bytes of its buffers and images have moved to `views`.
  tinygltf::Model model;
  /// What Strew passes on: the JSON as written. tinygltf cannot give that back, since it drops
  /// nulls, empty arrays and the extensions of accessors, and wraps integers at 32 bits.
  Json json;
  std::vector<FileBytes> views;  ///< By buffer view, with meshopt's compression undone.

  /// Throws an input error at a place in the file, such as "nodes[3]", or at none.
  [[noreturn]] void fail(const std::string& place, const std::string& problem,
                         const std::string& fix = "export the file again") const;
  /// These two find the place of an item of `model`.
  [[nodiscard]] std::string place_of(const tinygltf::Node& node) const;
  [[nodiscard]] std::string place_of(const tinygltf::Primitive& primitive) const;

  /// An image's file, byte for byte; nothing if `index` is -1 or the file could not be found.
  [[nodiscard]] std::optional<FileBytes> image(int index) const;

  /// Adds to a top-level array of `json` alone, and returns the index there.
  int add(const char* array, Json item);
  int add_view(FileBytes bytes, Target target = Target::other, std::size_t stride = 0);
  /// Copies `bytes`, which must not be empty, to a view of their own, and returns the accessor: a
  /// new one, or `replaced`, which keeps its name and extras. Vertices are padded to 4 bytes.
  int add_accessor(Bytes bytes, const Format& format, Target target, int replaced = -1);

  /// Writes `json` as a .glb, or a .gltf with one .bin beside it that holds all views and images.
  void save(const std::filesystem::path& path) const;
};

/// Reads a .gltf or .glb, told by content. Compressed meshes are decoded, and images move into
/// buffer views; one that cannot be found keeps its `uri`.
Document read_document(const std::filesystem::path& path, bool allow_outside_files = false);

/// Only the `json`, unchecked: a look at a file that loads none of its data.
Document peek_document(const std::filesystem::path& path);

/// Throws unless `json` is glTF 2 that needs no unknown extension, and each value that Strew
/// reads is of its type. Drops nulls, and turns whole numbers such as 3.0 into integers.
void check_schema(Document& document);

/// The extension by which a file's views are to be decoded. Where Khronos's is optional the plain
/// fallback serves, since an older meshoptimizer lacks its codec.
const char* meshopt_extension(const Json& json);

/// Replaces the views and accessors that meshopt or Draco has compressed by their plain data.
void decompress(Document& document);

/// Whether a member of a material, at any depth, is a textureInfo.
bool is_texture_info(std::string_view key, const Json& member);

/// The member at a path of keys; null where there is none, or no object to hold one.
inline const Json& lookup(const Json& json) { return json; }
const Json& lookup(const Json& json, const char* key, auto... rest) {
  static const Json absent;
  const auto found = json.find(key);
  return lookup(found == json.end() ? absent : *found, rest...);
}

/// The same within an extension.
inline const tinygltf::Value& lookup(const tinygltf::Value& value) { return value; }
const tinygltf::Value& lookup(const tinygltf::ExtensionMap& members, const char* key, auto... rest);
const tinygltf::Value& lookup(const tinygltf::Value& value, const char* key, auto... rest) {
  return lookup(value.Get<tinygltf::Value::Object>(), key, rest...);
}
const tinygltf::Value& lookup(const tinygltf::ExtensionMap& members, const char* key,
                              auto... rest) {
  static const tinygltf::Value absent;
  const auto found = members.find(key);
  return lookup(found == members.end() ? absent : found->second, rest...);
}

inline double number_or(const tinygltf::Value& value, double fallback) {
  return value.IsNumber() ? value.GetNumberAsDouble() : fallback;
}

inline int index_or(const tinygltf::Value& value, int fallback = -1) {
  return value.IsInt() ? value.Get<int>() : fallback;
}

/// An object of integers, such as accessors by attribute.
std::map<std::string, int> indices_in(const tinygltf::Value& object);

// Accessors, by their index. tinygltf describes them, and leaves reading and checking to us.

Format format_of(const Document& document, int accessor);

/// Throws unless every accessor lies inside its view, and those that go together are of one length.
void check_accessors(const Document& document);

/// Every component in turn, whether interleaved, sparse, normalised or quantised. Throws unless
/// an element has `components` of them; 0 takes any number. Floats may be infinite or NaN.
std::vector<float> read_floats(const Document& document, int accessor, int components = 0);

/// The same for positions and normals.
std::vector<Vec3> read_vectors(const Document& document, int accessor);

/// The same for unsigned integers, such as indices.
std::vector<std::uint32_t> read_integers(const Document& document, int accessor, int components);

/// Three indices a triangle, each below the count of POSITION, whether the primitive is a list, a
/// strip or a fan, with indices or without. Empty for points and lines, and without positions.
std::vector<std::uint32_t> read_triangles(const Document& document,
                                          const tinygltf::Primitive& primitive);

}  // namespace strew::gltf
