// Layouts as glTF. docs/gltf.md describes the files.
#pragma once

#include <filesystem>
#include <memory>

#include "strew/io/layouts.hpp"

namespace strew {

/// For a path that ends in .glb or .gltf.
std::unique_ptr<Sink> open_gltf_layout(const std::filesystem::path& path,
                                       const WriteOptions& options);

namespace gltf {
class SharedFiles;
}

/// The same, but the file refers to `shared`, unless that is null, for geometry and images.
std::unique_ptr<Sink> open_sharing_gltf_layout(const std::filesystem::path& path,
                                               const WriteOptions& options,
                                               gltf::SharedFiles* shared);

/// Reads ours exactly, but for keys, and any other glTF as the instances of its meshes. In a layer
/// that the file gives no ids, instances are numbered and the fingerprint is 0.
Layout read_gltf_layout(const std::filesystem::path& path, Warnings& warnings);

/// Whether a glTF file has instancing or a layout's extras. It reads the JSON alone.
bool gltf_holds_layout(const std::filesystem::path& path);

}  // namespace strew
