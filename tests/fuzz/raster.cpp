// Every raster format and sidecar. The first byte of the input stands for the file's extension.

#include <zlib.h>

#include <cmath>
#include <cstdlib>

#include "io/raster/open.hpp"
#include "io/raster/stored.hpp"
#include "target.hpp"

namespace strew {
namespace {

// Otherwise no change to a PNG would get past its checksums.
void mend_checksums(std::vector<std::uint8_t>& png) {
  for (std::size_t at = 8; at + 12 <= png.size();) {
    const std::size_t size = 4 + (png[at + 1] << 16 | png[at + 2] << 8 | png[at + 3]);
    if (at + 8 + size > png.size()) {
      return;
    }
    const std::uint32_t sum = crc32(0, &png[at + 4], size);
    at += 4 + size;
    for (int shift = 24; shift >= 0; shift -= 8) {
      png[at++] = static_cast<std::uint8_t>(sum >> shift);
    }
  }
}

void read_as_sidecars(Bytes bytes) {
  Warnings warnings;
  raster::Findings findings{warnings};
  for (const char* name : {"a.prj", "a.wld", "a.raw.aux.xml", "a.json", "definition.json"}) {
    // PROJ takes other text for a name, and would spend the run searching its database.
    if (name == std::string_view("a.prj") && !text_of(bytes).starts_with("PROJCS[")) {
      continue;
    }
    as_file("a.wld", bytes_of("1 0 0 -1 0 0"));
    as_file(name, bytes);
    try {
      const auto raw = as_file("a.raw", bytes_of("12345678"));
      raster::read_gaea_sidecar(raster::open_file(raw, {}, findings), findings);
    } catch (const Error&) {
      // The next kind of sidecar may still take it.
    }
    std::filesystem::remove(name);
  }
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
  if (text_of(bytes).starts_with("\x89PNG")) {
    mend_checksums(bytes);
  }
  const char* extension = input[0] == 't' ? ".tga" : "";
  Warnings warnings;
  raster::Findings findings{warnings};
  const raster::StoredImage image = raster::direct_colour(
      raster::decode({bytes}, "input", input[0] == 'r' ? ".raw" : extension, {}, findings));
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
