// Hashes that stand for inputs and files.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <string_view>

#include "base/digest.hpp"
#include "io/file/files.hpp"
#include "math/box.hpp"

namespace strew::world {

/// As manifests give it.
std::uint64_t file_hash(Bytes bytes);

/// Faster, for hashes that only Strew reads.
std::uint64_t quick_hash(Bytes bytes, std::uint64_t seed = 0);

}  // namespace strew::world
