// The files that a world's folder has besides its cells.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.hpp"
#include "ground/sample_grid.hpp"
#include "io/file/files.hpp"
#include "io/file/platform.hpp"
#include "io/text/json.hpp"
#include "strew/io.hpp"

namespace strew::world {

// The names in a world's folder, and manifest.json.

inline constexpr const char* kManifest = "manifest.json";
inline constexpr const char* kAssets = "assets.glb";
inline constexpr const char* kSharedFolder = "assets";
inline constexpr const char* kCacheFolder = ".cache/strew";
inline constexpr int kLargestCell = 1'000'000;
inline constexpr int kMostShards = 100'000;

using Names = std::set<std::string>;

/// Such as "cell_3_-2".
std::string cell_stem(std::int64_t x, std::int64_t z);

/// Whether a build could give a file this name. No other name is ever read, replaced or removed.
bool is_world_file_name(std::string_view name);

/// Whether the file starts as our manifests do, however it goes on.
bool looks_like_manifest(const std::filesystem::path& path);

/// Whether a manifest's first lines give this seed, which saves parsing its cells to find out.
bool shows_seed(const std::filesystem::path& path, std::uint64_t seed);

/// The assets, then the cells' files.
std::vector<WorldFile> files_of(const World& world);

std::string manifest_text(const World& world);

/// What stands in the manifest's place while files are being swapped. It names all that may be
/// there.
std::string unfinished_text(const Names& files);

/// Throws unless the file is JSON, and a manifest of a version that we know. A build replaces a
/// damaged manifest but never a newer one, so the caller says what kind of error that is.
JsonValue open_manifest(const std::filesystem::path& path, ErrorKind if_newer);

/// The files that an unfinished manifest names; nothing if it is finished.
std::optional<Names> unfinished_files(const JsonValue& manifest);

World world_of(const JsonValue& manifest, const std::filesystem::path& folder);

/// For worlds whose cells are an engine's own scenes.
struct SceneFormat {
  std::string_view extension;  ///< Without its dot.
  std::unique_ptr<Sink> (*open)(const std::filesystem::path&, const WriteOptions&, SideFiles*);
  std::string (*cells_text)(const World&);
  std::string (*root_text)(const std::string& cells);

  /// The scene that holds every cell, which builds replace.
  [[nodiscard]] std::string cells_name() const { return "cells." + std::string(extension); }
  /// The scene to open, which holds that one.
  [[nodiscard]] std::string root_name() const { return "world." + std::string(extension); }
};

std::span<const SceneFormat> scene_formats();

/// Null for a format that is no engine's.
const SceneFormat* scene_format(std::string_view extension);

// What earlier builds learned: hashes of files, of rasters and of outcomes. Losing or damaging any
// of it costs time, and changes no result.

/// As manifests give it.
std::uint64_t file_hash(Bytes bytes);

/// Faster, for hashes that only Strew reads.
std::uint64_t quick_hash(Bytes bytes, std::uint64_t seed = 0);

inline std::uint64_t hash_of(const platform::Stamp& stamp) {
  return Digest(stamp.size, stamp.identity, stamp.written.count(), stamp.changed.count()).value();
}

/// Whether a file's `time` was already past at `moment`, so that any write since has moved it.
/// File systems tick every few milliseconds, or else in steps of up to two whole seconds.
inline bool is_settled(std::chrono::nanoseconds time,
                       std::chrono::system_clock::time_point moment) {
  using std::chrono::milliseconds;
  const bool coarse = time % std::chrono::seconds(1) == std::chrono::nanoseconds(0);
  return time + milliseconds(coarse ? 2100 : 25) < moment.time_since_epoch();
}

using Words = std::vector<std::uint64_t>;

/// Empty if the file is missing or damaged.
Words read_words(const std::filesystem::path& path);
void write_words(const std::filesystem::path& path, const Words& words);

/// An action cache. Its keys are hashes of statements that stay true whatever happens to the
/// folder, such as "these inputs give a file with this hash" and "a file with this stamp has this
/// hash". So a build that is killed cannot leave a wrong one. Threads can share it.
class BuildCache {
 public:
  /// Not while other threads use it.
  void load(const std::filesystem::path& path);
  /// Writes those that were learned or found to hold since loading, and lets the others go.
  void save(const std::filesystem::path& path);

  [[nodiscard]] bool contains(std::uint64_t key);
  void insert(std::uint64_t key);

 private:
  Words known_;  // Sorted.
  std::mutex mutex_;
  Words kept_;
};

/// A raster that is stretched over the terrain, hashed in square blocks.
class RasterBlocks {
 public:
  RasterBlocks(SharedRaster raster, const Region& extent, int cell_size);

  /// Stands for the raster's shape and the blocks' size.
  [[nodiscard]] std::uint64_t shape() const { return shape_; }

  /// Reads every sample.
  void compute(const Control& control);
  /// Takes the words() of an equal raster instead; false if they cannot be that.
  bool restore(Words words);
  [[nodiscard]] const Words& words() const { return sums_; }

  /// Changes with any sample that a point in `box` can read.
  [[nodiscard]] std::uint64_t in(const Box& box) const;

 private:
  [[nodiscard]] std::size_t index(int column, int row) const {
    return static_cast<std::size_t>(row) * (columns_ + 1) + column;
  }

  SharedRaster raster_;
  std::optional<SampleGrid> grid_;  // Absent if the raster has no quad.
  int side_ = 1;                    // Of a block, in samples.
  int columns_ = 0, rows_ = 0;      // Of blocks.
  std::uint64_t shape_ = 0;
  Words sums_;  // At each corner between blocks, the sum of the hashes above and to the left.
};

/// The files that a raster was read from.
struct RasterSource {
  std::string settings;  ///< All else that decides its values.
  std::vector<std::filesystem::path> files;
};

/// Hashes each raster once, or not at all if the cache has it and its files are unchanged.
class RasterHashes {
 public:
  RasterHashes(const Region& extent, const BuildOptions& options, std::filesystem::path cache);

  const RasterBlocks& of(const SharedRaster& raster, const RasterSource& source);

  /// Gives a scene's flow the samples that the cache has for `terrain`, a hash of all that decides
  /// them. If it has none, it gets them at the finish.
  void keep_flow(const SharedRaster& flow, std::uint64_t terrain);

  /// Throws if a file has changed since it was hashed, since a mapped one is read as it is needed.
  /// Then brings the cache up to date.
  void finish() const;

 private:
  Region extent_;
  const BuildOptions& options_;
  std::filesystem::path cache_folder_;
  std::map<SharedRaster, RasterBlocks> blocks_;
  std::map<std::filesystem::path, std::uint64_t> stamps_;
  std::map<std::string, const RasterBlocks*> cached_;  // By file name; null if it is there already.
  std::string flow_name_;
  SharedRaster unsaved_flow_;
};

}  // namespace strew::world
