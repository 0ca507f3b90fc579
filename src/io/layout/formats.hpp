// The writers and readers of the layout formats other than glTF.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "io/file/files.hpp"
#include "io/text/json.hpp"
#include "strew/error.hpp"
#include "strew/geometry.hpp"
#include "strew/io.hpp"
#include "strew/layout.hpp"

namespace strew {

// Strew's own layout formats, and the description of a layout that the others embed.

// A layout's layers, assets and attributes as JSON, for the formats that store them.

/// One object with all of `info` but the models.
Json layout_info_json(const LayoutInfo& info);

/// Ignores keys that it does not know, so that later versions can add some.
LayoutInfo read_layout_info(const JsonValue& json);

// The .strew file: a header, the layout's info as JSON, a block of columns for each cluster, and
// the cluster table. docs/formats.md specifies it.

static_assert(std::endian::native == std::endian::little, "the file's records are read in place");

inline constexpr std::array<char, 8> kNativeMagic{'S', 'T', 'R', 'E', 'W', '\r', '\n', '\x1A'};
inline constexpr std::uint32_t kNativeVersion = 1;
inline constexpr std::uint64_t kNativeAlignment = 16;  ///< Of each block, and of the table.

struct NativeHeader {
  std::array<char, 8> magic = kNativeMagic;
  std::uint32_t version = kNativeVersion;
  std::uint32_t reserved = 0;
  std::uint64_t file_size = 0;
  std::uint64_t info_size = 0;
  std::uint64_t table_offset = 0;
  std::uint64_t clusters = 0;
  std::uint64_t instances = 0;
  std::uint64_t checksum = 0;  ///< XXH64 of all that follows the header, then of the fields above.
};
static_assert(sizeof(NativeHeader) == 64);

struct NativeCluster {
  std::uint64_t offset = 0;
  std::uint64_t count = 0;
  std::uint32_t layer = 0;
  std::uint32_t asset = 0;
  Point origin;
  Bounds bounds;
};
static_assert(sizeof(NativeCluster) == 72);

/// Calls `visit(column, values an instance)` for each column, in the order of a block.
template <class Columns, class Visit>
void for_each_native_column(Columns& instances, const LayoutInfo& info, const Visit& visit) {
  visit(instances.rotations, 1);
  visit(instances.ids, 1);
  visit(instances.positions, 1);
  visit(instances.scales, 1);
  visit(instances.keys, 1);
  for (std::size_t i = 0; i < info.attributes.size(); ++i) {
    visit(instances.attributes[i], static_cast<std::size_t>(info.attributes[i].components));
  }
}

constexpr std::uint64_t native_padding(std::uint64_t offset) {
  return (kNativeAlignment - offset % kNativeAlignment) % kNativeAlignment;
}

/// A running NativeHeader::checksum.
class NativeChecksum {
 public:
  NativeChecksum();
  void add(Bytes bytes);
  std::uint64_t finish(const NativeHeader& header);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

std::unique_ptr<Sink> open_native_layout(const std::filesystem::path& path);
/// The bytes of that file.
std::string encode_native_layout(const Layout& layout);

/// `file` is what messages call the bytes.
Layout decode_native_layout(Bytes bytes, const std::string& file);

// Layouts as a table with a row an instance. docs/formats.md specifies it.

inline constexpr std::array<std::string_view, 13> kCsvColumns{
    "layer", "asset", "id", "x", "y", "z", "qx", "qy", "qz", "qw", "sx", "sy", "sz"};

/// The last column of a table that is not in Strew's space.
inline constexpr std::string_view kCsvSpaceColumn = "space";

/// What follows the name in the columns of an attribute that has several components.
inline constexpr std::array<std::string_view, 4> kCsvComponents{".x", ".y", ".z", ".w"};

/// A name as one field on one line, which no spreadsheet takes for a formula.
std::string csv_field(std::string_view name);

/// The name that csv_field was given, from the field's content without its quotes.
std::string name_from_csv(std::string_view content);

std::unique_ptr<Sink> open_csv_layout(const std::filesystem::path& path, Space space);

/// A table holds no clusters, keys or fingerprints. So each run of nearby rows of one asset becomes
/// a cluster whose bounds hold its origins alone, and keys and fingerprints are 0.
Layout decode_csv_layout(Bytes bytes, const std::string& file, Warnings& warnings);

}  // namespace strew

// Layouts as OpenUSD text and as Godot 4 scenes. docs/engines/ describes the files.
namespace strew::usd {

/// With `shared`, the layer is a world's cell, and its meshes and textures go there.
std::unique_ptr<Sink> open_scene(const std::filesystem::path& path, const WriteOptions& options,
                                 SideFiles* shared);

/// A layer with a payload for each cell.
std::string cells_text(const World& world);

/// A layer for the artist's own work, over the one at `cells`.
std::string root_text(const std::string& cells);

}  // namespace strew::usd

namespace strew::godot {

/// With `shared`, the scene is a world's cell, and its meshes and textures go there.
std::unique_ptr<Sink> open_scene(const std::filesystem::path& path, const WriteOptions& options,
                                 SideFiles* shared);

/// A scene with an instance of each cell.
std::string cells_text(const World& world);

/// A scene for the artist's own work, with an instance of the one at `cells`.
std::string root_text(const std::string& cells);

}  // namespace strew::godot
