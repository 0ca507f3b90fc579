// Checks on a document as it is read.
#pragma once

#include "io/gltf/document.hpp"

namespace strew::gltf {

inline constexpr const char* kInstancing = "EXT_mesh_gpu_instancing";
inline constexpr const char* kDraco = "KHR_draco_mesh_compression";
inline constexpr const char* kMeshopt = "EXT_meshopt_compression";

/// Whether a member of a material, at any depth, refers to a texture.
bool is_texture_use(std::string_view key, const Value& member);

/// The objects with an "index" by which a material, or any of its extensions, uses a texture.
std::vector<Value> texture_uses(const Value& material);

/// Throws unless it is glTF 2 and needs only extensions that we can read or carry along.
void check_readable(const Document& document);

/// Throws unless every index names something and every accessor lies inside its view.
void check_references(const Document& document);

}  // namespace strew::gltf
