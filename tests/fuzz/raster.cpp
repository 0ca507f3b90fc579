// Every raster format and sidecar. The first byte of the input stands for the file's extension.

#include <libdeflate.h>

#include <cmath>
#include <cstdlib>

#include "io/raster/adaptors.hpp"
#include "io/raster/channels.hpp"
#include "io/raster/formats/formats.hpp"
#include "io/raster/open.hpp"
#include "io/raster/sidecars.hpp"
#include "target.hpp"

namespace strew {
namespace {

// Otherwise no change to a PNG would get past its checksums.
void mend_checksums(std::vector<std::uint8_t>& png) {
  for (std::size_t at = raster::kPngSignature.size(); at + 12 <= png.size();) {
    const std::size_t size = 4 + std::size_t{raster::big_endian(&png[at], 4)};
    if (at + 8 + size > png.size()) {
      return;
    }
    const std::uint32_t sum = libdeflate_crc32(0, &png[at + 4], size);
    at += 4 + size;
    for (int shift = 24; shift >= 0; shift -= 8) {
      png[at++] = static_cast<std::uint8_t>(sum >> shift);
    }
  }
}

void read_as_sidecars(Bytes bytes) {
  Warnings warnings;
  raster::StoredImage image =
      raster::read_ascii_grid({bytes_of("ncols 1 nrows 1 cellsize 1 0")}, "a");
  image.path = "a.raw";
  as_file("a.prj", bytes);
  raster::read_projection_sidecar(image);
  as_file("definition.json", bytes);
  raster::read_gaea_sidecar(image, warnings);
  as_file("a.json", bytes);
  RasterStorage storage;
  raster::read_unreal_sidecar("a.raw", storage);
}

}  // namespace

void fuzz(Bytes input) {
  if (input.empty()) {
    return;
  }
  std::vector<std::uint8_t> bytes(input.begin() + 1, input.end());
  if (input[0] == 's') {
    return read_as_sidecars(bytes);
  }
  if (text_of(bytes).starts_with(raster::kPngSignature)) {
    mend_checksums(bytes);
  }
  const char* extension = input[0] == 't' ? ".tga" : "";
  Warnings warnings;
  const raster::StoredImage image = raster::direct_colour(
      raster::decode({bytes}, "input", input[0] == 'r' ? ".raw" : extension, {}, warnings));
  for (const raster::Channel& channel : {image.channels.front(), image.channels.back()}) {
    for (const int row : {0, image.traits().rows - 1}) {
      for (const float value : raster::read_row(*channel.values, row)) {
        if (std::isinf(value) || (std::isnan(value) && !image.traits().may_have_holes)) {
          std::abort();
        }
      }
    }
  }
}

}  // namespace strew
