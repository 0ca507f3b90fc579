// EXT_meshopt_compression on the way out: what is rounded, and by how much. See docs/gltf.md.
#pragma once

#include <span>
#include <string_view>

#include "io/gltf/writing.hpp"
#include "strew/layout.hpp"

namespace strew::gltf {

/// An array as a compressed view holds it.
struct Packed {
  FileBytes data;
  Packing packing;
  Format format;  ///< Of its accessors.
};

Packed pack_positions(std::span<const Vec3> positions);
Packed pack_rotations(std::span<const Quat> rotations);
Packed pack_scales(std::span<const Vec3> scales);
Packed pack_ids(std::span<const std::uint64_t> ids);
Packed pack_attribute(const AttributeInfo& attribute, std::span<const float> values);

/// `name` is the vertex attribute's in glTF.
Packed pack_vertices(std::string_view name, std::span<const float> values, int components);
Packed pack_triangles(std::span<const std::uint32_t> indices, std::size_t vertices);

/// Gives packed arrays of one kind one view between them. Every cell of a world describes each view
/// again, in some 250 bytes.
void share_views(std::span<PrimitiveArray* const> arrays);

/// No point of a model moves by more than this share of its distance from the origin.
inline constexpr float kPackedPoseError = 0.0125F;

/// Gives the instances the values that they would have after a trip through a compressed file.
void round_as_packed(const LayoutInfo& info, Instances& instances);

}  // namespace strew::gltf
