// Layouts as .strew files and as tables.

#include <cstring>

#include "io/layout/formats.hpp"
#include "target.hpp"

namespace strew {

void fuzz(Bytes input) {
  NativeHeader header;
  if (input.size() < sizeof header || !text_of(input).starts_with("STREW")) {
    Warnings warnings;
    decode_csv_layout(input, "input", warnings);
    return;
  }
  // Otherwise no change would get past the checksum.
  std::memcpy(&header, input.data(), sizeof header);
  header.file_size = input.size();
  NativeChecksum checksum;
  checksum.add(input.subspan(sizeof header));
  header.checksum = checksum.finish(header);
  std::vector<std::uint8_t> bytes(input.begin(), input.end());
  std::memcpy(bytes.data(), &header, sizeof header);
  decode_native_layout(bytes, "input");
}

}  // namespace strew
