// A field's image in pieces, for one that is too large to hold.
#pragma once

#include <functional>
#include <string>

#include "strew/scatter.hpp"

namespace strew {

/// Shows `visit` the rows of Field::image from the top, a few million samples at a time.
void for_each_band(const Scene& scene, const Expression& expression, const std::string& place,
                   const FieldImageOptions& options, const std::function<void(Image&)>& visit);

}  // namespace strew
