// One way of bringing a model down to a number of triangles.
#pragma once

#include <vector>

#include "io/lods/pieces.hpp"

namespace strew::lods {

struct Method {
  /// How much of a reduction comes from dropping pieces, and not from simplifying them: 0 to 1.
  float thin_wood = 0.5F, thin_leaves = 0.5F;
  float wood_bias = 1;  ///< Multiplies the wood's claim on the triangles.
  bool seams = true;    ///< The borders between materials, UV charts and colours stay.
  friend bool operator==(const Method&, const Method&) = default;
};

struct KeptPiece {
  const Piece* piece = nullptr;
  std::vector<Triangle> triangles;
  float stands_for = 1;  ///< The area that it must make up for, over its own in the full model.
};

/// What is left, on the full model's points.
using Draft = std::vector<KeptPiece>;

/// Of at most `budget` triangles; empty if the method cannot get there.
Draft draft_level(const Pieces& pieces, std::size_t budget, const Method& method);

/// Swells and enlarges what is left until it has `gain` times the area that it stands for.
Model shape_level(const Pieces& pieces, const Draft& draft, float gain);

}  // namespace strew::lods
