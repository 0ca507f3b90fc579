// Checks on the arguments of brushes, fields and lights. `name` becomes the error's place.
#pragma once

#include <string_view>

#include "strew/terrain.hpp"

namespace strew::bake {

/// The most texels along a side of an image that we draw: 1 GB as floats.
inline constexpr int kMostTexels = 8193;

/// No position is farther from zero than this many metres.
inline constexpr double kFarthest = 1e9;

/// Both ends are allowed; NaN is not.
void check_within(std::string_view name, double value, double least, double most);

/// That an image has texels, as many as it says, and at least `channels` channels.
void check_image(std::string_view name, const Image& image, int channels);

}  // namespace strew::bake
