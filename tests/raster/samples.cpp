#include "raster/samples.hpp"

#include <fmt/format.h>
#include <stb/stb_image_write.h>
#include <tiffio.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace strew::test {
namespace {

std::string big(std::uint32_t value, int size) {
  std::string bytes;
  while (size-- > 0) {
    bytes += static_cast<char>(value >> (8 * size));
  }
  return bytes;
}

std::string words_of(const Grid& grid) {
  std::string text;
  for (std::size_t index = 0; index < grid.values.size(); ++index) {
    text += fmt::format("{}{}", grid.values[index], (index + 1) % grid.columns == 0 ? '\n' : ' ');
  }
  return text;
}

std::string psd_bytes(const Grid& grid, bool packed) {
  const std::string samples = raw_bytes(grid, SampleType::u16, ByteOrder::big);
  std::string file = "8BPS" + big(1, 2) + std::string(6, 0) + big(1, 2) + big(grid.rows, 4) +
                     big(grid.columns, 4) + big(16, 2) + big(1, 2) + big(0, 4) + big(2, 4) + "??" +
                     big(0, 4) + big(packed ? 1 : 0, 2);
  if (!packed) {
    return file + samples;
  }
  std::string rows;
  for (std::size_t at = 0; at < samples.size(); at += 2) {  // A repeat, or two bytes as they are.
    const bool same = samples[at] == samples[at + 1];
    rows += same ? std::string{'\xFF', samples[at], '\x80'} : '\x01' + samples.substr(at, 2);
    if ((at / 2 + 1) % grid.columns == 0) {
      file += big(3 * grid.columns, 2);
    }
  }
  return file + rows;
}

std::string tiff_bytes(const Grid& grid, const char* mode, int compression) {
  const TempFolder folder;
  TIFF* tiff = TIFFOpen((folder / "a.tif").c_str(), mode);
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, grid.columns);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, grid.rows);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, compression);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 5);
  for (int row = 0; row < grid.rows; ++row) {
    const std::vector<float> line = grid.part({0, row, grid.columns, 1}).values;
    std::vector<std::uint16_t> samples(line.begin(), line.end());
    TIFFWriteScanline(tiff, samples.data(), row, 0);
  }
  TIFFClose(tiff);
  return read_text(folder / "a.tif");
}

std::string exr_bytes(const Grid& grid) {
  const TempFolder folder;
  write_image(folder / "a.exr", {grid.columns, grid.rows, 1, grid.values});
  return read_text(folder / "a.exr");
}

}  // namespace

Grid Grid::part(const Window& window) const {
  return grid_from(window.columns, window.rows, [&](int column, int row) {
    return at(window.column + column, window.row + row);
  });
}

Grid grid_from(int columns, int rows, const std::function<double(int, int)>& value) {
  Grid grid{columns, rows};
  for (int index = 0; index < columns * rows; ++index) {
    grid.values.push_back(static_cast<float>(value(index % columns, index / columns)));
  }
  return grid;
}

Grid hills(int columns, int rows, int top) {
  return grid_from(columns, rows, [&](int x, int z) {
    return std::round(top * (2 + std::sin(0.11 * x + 0.03 * z) + std::cos(0.07 * z + 1)) / 4);
  });
}

std::string raw_bytes(const Grid& grid, SampleType type, ByteOrder order) {
  std::string bytes;
  for (const float value : grid.values) {
    std::string sample = type == SampleType::f32
                             ? big(std::bit_cast<std::uint32_t>(value), 4)
                             : big(static_cast<int>(value), type == SampleType::u8 ? 1 : 2);
    if (order == ByteOrder::little) {
      std::reverse(sample.begin(), sample.end());
    }
    bytes += sample;
  }
  return bytes;
}

std::string png_chunk(const std::string& kind, const std::string& data) {
  std::uint32_t sum = ~0U;
  for (const char byte : kind + data) {
    sum ^= static_cast<std::uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) {
      sum = sum >> 1 ^ ((sum & 1) != 0 ? 0xEDB88320U : 0);
    }
  }
  return big(data.size(), 4) + kind + data + big(~sum, 4);
}

std::string png_bytes(int columns, int rows, int depth, int colour_type, const std::string& pixels,
                      const std::string& extra) {
  std::string stream = "\x78\x01";
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  const std::size_t size = pixels.size() / rows;
  for (std::size_t at = 0; size > 0 && at < pixels.size(); at += size) {  // A stored block a row.
    const std::string row = '\0' + pixels.substr(at, size);
    const std::size_t length = row.size();
    stream += big(at + size == pixels.size() ? 1 : 0, 1) + big(length, 1) + big(length >> 8, 1) +
              big(~length, 1) + big(~length >> 8, 1) + row;
    for (const char byte : row) {
      low = (low + static_cast<std::uint8_t>(byte)) % 65521;
      high = (high + low) % 65521;
    }
  }
  return "\x89PNG\r\n\x1a\n" +
         png_chunk("IHDR", big(columns, 4) + big(rows, 4) + big(depth, 1) + big(colour_type, 1) +
                               big(0, 3)) +
         extra + png_chunk("IDAT", stream + big(high << 16 | low, 4)) + png_chunk("IEND", "");
}

std::string png_of(const std::vector<Grid>& channels) {
  std::string pixels;
  for (std::size_t at = 0; at < channels[0].values.size(); ++at) {
    for (const Grid& channel : channels) {
      pixels += big(static_cast<int>(channel.values[at]), 1);
    }
  }
  const std::array<int, 5> colour_types = {0, 0, 4, 2, 6};
  return png_bytes(channels[0].columns, channels[0].rows, 8, colour_types[channels.size()], pixels);
}

std::string ascii_grid(const Grid& grid, const std::string& header) {
  return fmt::format("ncols {}\nNROWS {}\n{}\n{}", grid.columns, grid.rows, header, words_of(grid));
}

std::vector<NamedFile> deep_files(const Grid& grid) {
  using enum SampleType;
  const std::string size = fmt::format("\n{} {}\n", grid.columns, grid.rows);
  const std::string big_shorts = raw_bytes(grid, u16, ByteOrder::big);
  const Grid upturned = grid_from(grid.columns, grid.rows, [&](int column, int row) {
    return grid.at(column, grid.rows - 1 - row);
  });
  return {{"a.png", png_bytes(grid.columns, grid.rows, 16, 0, big_shorts)},
          {"a.r16", raw_bytes(grid, u16)},
          {"a.RAW", raw_bytes(grid, u16)},
          {"a.r32", raw_bytes(grid, f32)},
          {"binary.pgm", "P5" + size + "65535\n" + big_shorts},
          {"plain.pgm", "P2\n# A comment" + size + "65535\n" + words_of(grid)},
          {"little.pfm", "Pf" + size + "-1.0\n" + raw_bytes(upturned, f32)},
          {"big.pfm", "Pf" + size + "1.0\n" + raw_bytes(upturned, f32, ByteOrder::big)},
          {"a.asc", ascii_grid(grid, "xllcorner 0\nyllcorner 0\ncellsize 1")},
          {"plain.psd", psd_bytes(grid, false)},
          {"packed.psd", psd_bytes(grid, true)},
          {"a.tif", tiff_bytes(grid, "wl", COMPRESSION_NONE)},
          {"big.tiff", tiff_bytes(grid, "w8b", COMPRESSION_LZW)},
          {"a.exr", exr_bytes(grid)}};
}

std::vector<NamedFile> shallow_files(const Grid& grid) {
  const std::string pixels = raw_bytes(grid, SampleType::u8);
  std::vector<NamedFile> files = {
      {"a.r8", pixels}, {"rgb.png", png_of({grid, grid, grid})}, {"a.tga"}, {"a.bmp"}, {"a.jpg"}};
  const auto append = [](void* file, void* bytes, int size) {
    static_cast<NamedFile*>(file)->bytes.append(static_cast<const char*>(bytes), size);
  };
  stbi_write_tga_to_func(append, &files[2], grid.columns, grid.rows, 1, pixels.data());
  stbi_write_bmp_to_func(append, &files[3], grid.columns, grid.rows, 1, pixels.data());
  stbi_write_jpg_to_func(append, &files[4], grid.columns, grid.rows, 1, pixels.data(), 100);
  return files;
}

Grid grid_of(const Raster& raster) {
  Grid grid = grid_from(raster.columns(), raster.rows(), [](int, int) { return -1; });
  raster.read({0, 0, grid.columns, grid.rows}, grid.values.data());
  return grid;
}

Terrain Loader::load(Terrain terrain) {
  warnings.clear();
  load_terrain(terrain, folder.path(), warnings);
  return terrain;
}

Grid Loader::weights(const MaskFile& file, const HeightmapFile& terrain) {
  warnings.clear();
  Mask mask{.file = file};
  load_mask(mask, {.file = terrain}, folder.path(), warnings);
  Grid grid = grid_of(*mask.weights);
  for (float& value : grid.values) {
    value /= mask.weights->traits().full_scale;
  }
  return grid;
}

std::string Loader::said() const {
  std::string text;
  for (const Message& warning : warnings) {
    text += warning.text() + '\n';
  }
  return text;
}

}  // namespace strew::test
