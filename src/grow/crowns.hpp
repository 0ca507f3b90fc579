// What trees spread over the sites around them. Sums are whole numbers, so order cannot matter.
#pragma once

#include <cstdint>

#include "place/row_index.hpp"

namespace strew::grow {

struct Disc {
  std::int32_t x = 0, z = 0;  ///< Units from the corner of the index's box.
  float radius = 0;           ///< Metres.
  float value = 0;
};

/// Sites, as the items of an index over `box`.
struct SiteMap {
  const RowIndex& index;
  Box box;
};

/// Adds each disc's shade to `depths`. Its value is its tree's height: it falls fully on much lower
/// `heights`, partly on equal ones, and not on its own site. Both arrays are Buffers, by item.
void cast_shade(const SiteMap& sites, const Disc* discs, std::size_t count, const float* heights,
                std::int32_t* depths);

/// Adds each disc's value to `seeds` at its middle, and less and less toward its rim.
void cast_seeds(const SiteMap& sites, const Disc* discs, std::size_t count, std::int32_t* seeds);

}  // namespace strew::grow
