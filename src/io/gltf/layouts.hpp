// Layouts as glTF. docs/gltf.md describes the files.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "io/gltf/writing.hpp"
#include "strew/io.hpp"

namespace strew::gltf {

/// Of what a layout's file says of itself in `extras.strew`.
inline constexpr std::uint64_t kLayoutVersion = 1;

/// The instance attribute that holds each id as four u16, lowest first.
inline constexpr const char* kIdAttribute = "_ID";

/// Where the parts of a LayoutInfo are in the file.
struct LayoutNames {
  /// By layer and asset. Absent where the mesh only stands in for a missing model.
  std::vector<std::vector<std::optional<std::size_t>>> meshes;
  std::vector<std::string> attributes;  ///< Such as "_WIND_PHASE".
  /// By layer, asset and place in its `lods`, for those that have a model.
  std::map<std::tuple<std::size_t, std::size_t, std::size_t>, std::size_t> lod_meshes;
  /// By layer and asset, for those that are solid and have a shape of their own.
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> collision_meshes;
  /// No node uses those, so another program may drop them. The file then has fewer than this.
  std::size_t mesh_count = 0;
};

/// For a path that ends in .glb or .gltf. With `shared`, geometry and images go there.
std::unique_ptr<Sink> open_layout(const std::filesystem::path& path, const WriteOptions& options,
                                  SharedFiles* shared);

/// One instance of each asset, at the origin.
Instances one_of_each(const LayoutInfo& info);

/// Writes those: the models, for formats that hold none.
void write_assets(const std::filesystem::path& path, const LayoutInfo& info, SharedFiles* shared,
                  bool compress = false);

/// Reads ours exactly, but for keys, and any other glTF as the instances of its meshes. In a layer
/// that the file gives no ids, instances are numbered and the fingerprint is 0.
Layout read_layout(const std::filesystem::path& path, Warnings& warnings);

/// The box that holds `model` at each of the cluster's poses, from the cluster's origin.
Bounds bounds_around(const Instances& instances, const Cluster& cluster, const Bounds& model);

/// A rotation as it is read.
Quat to_quat(const std::array<double, 4>& q);

/// Whether it is one of our layouts, and compressed. It reads the JSON alone.
bool is_compressed(const std::filesystem::path& path);

/// Whether a glTF file has instancing or a layout's extras. It reads the JSON alone.
bool holds_layout(const std::filesystem::path& path);

}  // namespace strew::gltf
