// Hashes of any part of a raster, each in constant time.
#pragma once

#include <map>

#include "ground/sample_grid.hpp"
#include "strew/io/worlds.hpp"
#include "world/cache.hpp"

namespace strew::world {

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

  /// Throws if a file has changed since it was hashed, since a mapped one is read as it is needed.
  /// Then brings the cache up to date.
  void finish() const;

 private:
  Region extent_;
  const BuildOptions& options_;
  std::filesystem::path cache_;
  std::map<SharedRaster, RasterBlocks> blocks_;
  std::map<std::filesystem::path, std::uint64_t> stamps_;
  std::map<std::string, const RasterBlocks*> cached_;  // By file name; null if it is there already.
};

}  // namespace strew::world
