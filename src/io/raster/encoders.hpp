// Pictures out, a row at a time, so that one need not fit in memory.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "io/file/files.hpp"
#include "strew/io.hpp"

namespace strew::raster {

struct ImageRows {
  int columns = 0, rows = 0, channels = 1;
  /// Called once for each row, from the top. The values last until the next call.
  std::function<const float*(int row)> row;
};

/// As strew::write_image.
void write_rows(const std::filesystem::path& path, const ImageRows& image,
                const ImageOptions& options);

void encode_png(const ImageRows& image, const ImageOptions& options, OutputFile& output);
void encode_exr(const ImageRows& image, SampleType type, const std::string& software,
                OutputFile& file);

}  // namespace strew::raster
