// A permanent direction field a row at a time, for one that is too large to hold.
#pragma once

#include <functional>

#include "strew/bake.hpp"

namespace strew::bake {

struct DirectionRows {
  int columns = 0, rows = 0;
  Region window;
  std::function<Image(int row)> draw;  ///< Call it once for each row, in any order.
};

/// As bake_direction, but it hands `use` the means to draw the field.
void draw_direction(const Scene& scene, const PermanentField& wanted, Warnings& warnings,
                    const Control& control, const std::function<void(const DirectionRows&)>& use);

}  // namespace strew::bake
