// Checks more instances than memory holds, a piece of the map at a time.
#pragma once

#include <functional>

#include "math/box.hpp"
#include "strew/audit.hpp"

namespace strew {

struct PieceSource {
  Box extent;  ///< Where the instances are, or nearly all of them.
  /// Roughly how many instances a box in the extent has.
  std::function<double(const Box&)> estimate;
  /// At least those whose origins are in the box.
  std::function<Layout(const Box&, const Control&)> read;
  std::int64_t grain = std::int64_t{1} << kUnitBits;  ///< Pieces meet at multiples of these units.
  double overhang = 0;  ///< Metres by which meshes may reach farther than the scene's footprints.
  double most_in_a_piece = 400'000;
};

/// As `check` of a layout that has all of the instances.
CheckReport check_in_pieces(const Scene& scene, const PieceSource& source,
                            const CheckOptions& options);

}  // namespace strew
