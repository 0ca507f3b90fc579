// A glTF file in memory: its JSON as written, and the bytes of each buffer view.
//
// It works on the JSON itself because a typed reader such as tinygltf would not give it back whole:
// that one drops extensions of accessors and views, wraps large integers in extras, re-encodes
// images, and cannot load meshopt, KTX2 or WebP files at all.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/file/files.hpp"
#include "io/gltf/value.hpp"

namespace strew::gltf {

/// What a buffer view holds; the values are glTF's `target`.
enum class Target { other = 0, vertices = 34962, indices = 34963 };

class Document {
 public:
  /// An empty file. `name` stands for it in messages.
  explicit Document(std::string name);
  Document(Document&& other) noexcept;
  Document& operator=(Document&& other) noexcept;
  ~Document();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Value root() const { return {*this, *json_}; }
  [[nodiscard]] const Json& json() const { return *json_; }
  /// Edit anything but "buffers" and "bufferViews". Values of what is removed or replaced dangle,
  /// as do Values of the items of an array that grows.
  Json& json() { return *json_; }

  /// Adds to a top-level array, and returns the index there.
  std::size_t add(const std::string& array, Json item);
  /// Lists an extension as used, and perhaps as required, once.
  void declare_extension(const std::string& extension, bool required);

  [[nodiscard]] const std::vector<FileBytes>& views() const { return views_; }
  std::size_t add_view(FileBytes bytes, Target target = Target::other);
  /// Gives the bytes of the views that the JSON already lists.
  void set_views(std::vector<FileBytes> views) { views_ = std::move(views); }

  /// An image's file, byte for byte; nothing if it could not be found.
  [[nodiscard]] std::optional<FileBytes> image(std::size_t index) const;

  /// Writes a .glb, or a .gltf with one .bin beside it. All views, images among them, go to one
  /// buffer; everything else is written as it stands.
  void save(const std::filesystem::path& path) const;

 private:
  std::string name_;
  std::unique_ptr<Json> json_;
  std::vector<FileBytes> views_;
};

/// Reads a .gltf or .glb, told by content, and checks its indices and ranges. Compressed meshes are
/// decoded, and images move into buffer views; one that cannot be found keeps its `uri`.
Document read_document(const std::filesystem::path& path, bool allow_outside_files = false);

/// Only parses the JSON: the document has no views and is unchecked.
Document read_json_alone(const std::filesystem::path& path);

/// Bytes that own their values.
template <class Container>
FileBytes own_bytes(Container values) {
  auto owner = std::make_shared<const Container>(std::move(values));
  return {bytes_of(std::span(*owner)), owner};
}

}  // namespace strew::gltf
