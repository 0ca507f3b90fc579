// Models to simplify, and a measure of their cover that shares nothing with the baker's.
#pragma once

#include <cstddef>

#include "strew/model.hpp"

namespace strew::test {

/// A round trunk of 9 m under a crown of loose square leaves, which have UVs.
Model leafy_tree(unsigned seed, int leaves = 600);

/// The area of the model's shadow along a direction, in degrees. Back faces count.
double shadow_area(const Model& model, double azimuth, double elevation);

std::size_t triangles_in(const Model& model);

}  // namespace strew::test
