// A small terrain, and plain writers of it that share nothing with the readers.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "strew/io.hpp"
#include "support/paths.hpp"

namespace strew::test {

struct Grid {
  int columns = 0, rows = 0;
  std::vector<float> values;

  [[nodiscard]] float at(int column, int row) const { return values[row * columns + column]; }
  [[nodiscard]] Grid part(const Window& window) const;
};

Grid grid_from(int columns, int rows, const std::function<double(int column, int row)>& value);

/// Smooth whole numbers from 0 to `top`, with no symmetry.
Grid hills(int columns, int rows, int top = 30000);

/// The values as u8, u16 or f32.
std::string raw_bytes(const Grid& grid, SampleType type, ByteOrder order = ByteOrder::little);

/// An uncompressed PNG. `extra` goes between the header and the pixels.
std::string png_bytes(int columns, int rows, int depth, int colour_type, const std::string& pixels,
                      const std::string& extra = "");
std::string png_chunk(const std::string& kind, const std::string& data);
/// An 8-bit PNG of one, three or four channels.
std::string png_of(const std::vector<Grid>& channels);

std::string ascii_grid(const Grid& grid, const std::string& header);

struct NamedFile {
  std::string name, bytes;
};

/// A square grid of 16-bit values in every format that keeps them.
std::vector<NamedFile> deep_files(const Grid& grid);
/// A square grid of 8-bit values in every format that is only for those. The JPEG is last.
std::vector<NamedFile> shallow_files(const Grid& grid);

Grid grid_of(const Raster& raster);

/// A folder of files, and the warnings of the last that was loaded from it.
struct Loader {
  TempFolder folder;
  Warnings warnings;

  Terrain load(Terrain terrain);
  Terrain load(const HeightmapFile& file) { return load(Terrain{.file = file}); }
  Grid heights(const HeightmapFile& file) { return grid_of(*load(file).heights); }
  /// From 0 to 1.
  Grid weights(const MaskFile& file, const HeightmapFile& terrain = {});
  /// Every warning, as one text.
  [[nodiscard]] std::string said() const;
  [[nodiscard]] bool said(const std::string& phrase) const {
    return said().find(phrase) != std::string::npos;
  }
};

}  // namespace strew::test
