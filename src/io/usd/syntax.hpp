// The pieces of a .usda file.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "strew/geometry.hpp"

namespace strew::usd {

/// A user's text as a string.
std::string literal(std::string_view text);

/// The start of a layer in Strew's space. `more` is further lines of its metadata.
std::string layer_header(std::string_view default_prim, std::string_view more = {});

/// Such as "float[]" or "float3[]".
std::string float_array_type(int components);

/// Adds "[a, b]" for a width of 1, and "[(a, b), (c, d)]" for a width of 2.
void put_array(std::string& out, std::span<const float> values, int width);
void put_array(std::string& out, std::span<const Vec3> vectors);

/// A line that gives a prim's extent.
std::string extent_line(const Bounds& bounds);

/// What ends a primvar's line when it has a value for each vertex or instance.
inline constexpr std::string_view kEachPoint = " (interpolation = \"vertex\")\n";

/// Each line moved right by `depth` steps.
std::string indented(std::string_view lines, int depth = 1);

/// `head`, with any lines of `metadata` in brackets, and then the lines of `body` in braces.
std::string prim(std::string_view head, std::string_view metadata, std::string_view body);

/// A line of metadata that shows a user's name where it could not be the identifier; else nothing.
std::string display_name(std::string_view name, std::string_view identifier);

}  // namespace strew::usd
