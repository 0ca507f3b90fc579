// Compressed meshes, decoded to the plain data that they stand for.
#pragma once

#include <string>
#include <vector>

#include "io/gltf/accessor.hpp"

namespace strew::gltf {

/// The bytes of a buffer view, from its EXT_meshopt_compression object and the bytes that it names.
FileBytes decode_meshopt(const Value& extension, Bytes compressed);

/// What one accessor of a Draco primitive holds.
struct DecodedAccessor {
  std::string attribute;  ///< Empty for the indices.
  Format format;
  std::vector<std::uint8_t> bytes;
};

/// The indices and attributes of a primitive that has KHR_draco_mesh_compression.
std::vector<DecodedAccessor> decode_draco(const Value& primitive);

}  // namespace strew::gltf
