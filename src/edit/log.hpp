// What an edit must satisfy whatever the recipe says. Each throws a usage error at a key's name.
#pragma once

#include <string_view>

#include "recipe/describe.hpp"
#include "strew/editor.hpp"
#include "strew/error.hpp"

namespace strew {

/// Of a brush's radius and of one step of its path, in metres, so that differences fit 32 bits.
inline constexpr double kLongestBrush = 1e5;

void check_number(std::string_view key, double number, const Limits& limits);
void check_point(std::string_view key, const MapPoint& point);
void check_region(const Region& region);
void check_brush(const PaintBrush& brush);
void check_edit(const Edit& edit);

}  // namespace strew
