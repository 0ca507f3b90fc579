// The example projects that `strew demo` writes. None replaces a file that is already there.
#pragma once

#include <filesystem>

#include "strew/scatter.hpp"

namespace strew::demo {

/// Gives `folder` the valley's height.png, masks.png and colour.png.
void write_valley(const std::filesystem::path& folder, const Control& control);

/// Follows the ground.txt beside `recipe`, which makes its heightmap and colour.png. Each line is a
/// word and its argument, and they are taken in order:
///   height EXPRESSION   writes the recipe's heightmap, from an expression in metres
///   image FILE          starts colour.png from a picture
///   #rrggbb EXPRESSION  paints colour.png with this colour, as strongly as the expression says
void write_ground(const std::filesystem::path& recipe, const Control& control);

}  // namespace strew::demo
