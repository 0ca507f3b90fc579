#include "world/digest.hpp"

#include <xxhash.h>

namespace strew::world {

std::uint64_t file_hash(Bytes bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

std::uint64_t quick_hash(Bytes bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace strew::world
