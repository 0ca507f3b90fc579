// The typed arrays of a glTF document.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "io/gltf/document.hpp"
#include "strew/geometry.hpp"

namespace strew::gltf {

/// The values are glTF's `componentType`.
enum class Component { i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126 };

std::size_t size_of(Component component);

/// What an accessor holds.
struct Format {
  Component component = Component::f32;
  int components = 1;  ///< 1 to 4, or 4, 9 or 16 for a matrix.
  bool normalized = false;
};

/// Here and below, `accessor` is an item of "accessors", as `Value::follow` gives.
Format format_of(const Value& accessor);

/// Throws unless every element lies inside its view.
void check_accessor(const Value& accessor);

/// Every component in turn, whether interleaved, sparse, normalised or quantised. Throws unless
/// an element has `components` of them; 0 takes any number. Floats may be infinite or NaN.
std::vector<float> read_floats(const Value& accessor, int components = 0);

/// The same for positions and normals.
std::vector<Vec3> read_vectors(const Value& accessor);
std::vector<Vec3> vectors_of(std::span<const float> values);

/// The same for unsigned integers, such as indices and joints.
std::vector<std::uint32_t> read_integers(const Value& accessor, int components = 0);

/// Three indices a triangle, each below the count of POSITION, whether the primitive is a list, a
/// strip or a fan, with indices or without. Empty for points and lines, and without positions.
std::vector<std::uint32_t> read_triangles(const Value& primitive);

/// Adds a copy of `bytes`, which must not be empty, in a view of its own, and returns the
/// accessor's index. Vertices are padded to 4 bytes, and vertices of three floats get `min` and
/// `max`.
std::size_t add_accessor(Document& document, Bytes bytes, const Format& format, Target target);

/// "SCALAR", "VEC2", "VEC3", "VEC4", "MAT3" or "MAT4".
std::string_view type_name(int components);

/// The members of an accessor's JSON that give its format and count, without braces.
std::string accessor_members(const Format& format, std::size_t count);

/// Its members `min` and `max`, after a comma, for elements of three floats.
std::string extent_members(Bytes elements);

}  // namespace strew::gltf
