// A mesh's arrays as an ArrayMesh stores them, uncompressed, from Godot 4.2 on.
#pragma once

#include <cstdint>
#include <vector>

#include "io/engine/parts.hpp"

namespace strew::godot {

struct SurfaceData {
  std::uint64_t format = 0;  ///< Mesh.ArrayFormat.
  /// Every position, and then each vertex's normal and tangent.
  std::vector<std::uint8_t> vertices;
  /// Each vertex's colour, UV, UV2 and custom channels, of those that the format has.
  std::vector<std::uint8_t> attributes;
  std::vector<std::uint8_t> indices;
};

SurfaceData surface_of(const engine::Part& part);

/// The triangles clockwise, which is how Godot tells their fronts.
std::vector<std::uint32_t> clockwise_indices(const Primitive& primitive);

}  // namespace strew::godot
