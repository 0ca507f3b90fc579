// Streams a new glTF file: bytes go straight to disk and JSON is kept as text, never as a tree.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "io/gltf/accessor.hpp"
#include "io/gltf/container.hpp"

namespace strew::gltf {

class SharedFiles;

class FileWriter {
 public:
  /// With `shared`, models' geometry and images are referred to there and not copied in.
  explicit FileWriter(const std::filesystem::path& path, SharedFiles* shared = nullptr);

  [[nodiscard]] SharedFiles* shared() const { return shared_; }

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

  /// A `stride` of 0 is left unsaid. Vertices need one, in case accessors come to share their view.
  std::size_t add_view(Bytes bytes, Target target = Target::other, std::size_t stride = 0);
  /// The same, unless add_view_once has had those very bytes before.
  std::size_t add_view_once(Bytes bytes, Target target = Target::other, std::size_t stride = 0);
  /// Adds, once, a view of a buffer that is in another file. `buffer` is JSON.
  std::size_t add_view_of(const std::string& buffer, std::uint64_t offset, std::uint64_t size,
                          Target target, std::size_t stride);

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

  std::filesystem::path path_;
  SharedFiles* shared_;
  Container container_;
  std::map<std::string, List, std::less<>> lists_;
  Spool roots_;
  std::map<std::array<std::uint64_t, 4>, std::size_t> known_views_;  // By hash and use.
};

}  // namespace strew::gltf
