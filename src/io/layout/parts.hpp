// A layout that stays in its file, and is read a part at a time.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "io/file/files.hpp"
#include "math/box.hpp"
#include "strew/layout.hpp"

namespace strew {

struct LayoutParts {
  struct Part {
    Box box;  ///< Holds the origins of its instances.
    std::size_t count = 0;
  };

  LayoutInfo info;
  std::vector<Part> parts;  ///< In the order of the layout.
  double overhang = 0;      ///< Metres by which a part's meshes can pass its box.
  /// Throws if the part is damaged. Not for two threads.
  std::function<Instances(std::size_t part)> read;

  /// Adds a part for one cluster, whose `positions` are from its origin.
  void add(const Cluster& cluster, std::span<const Vec3> positions);
  /// As replay does for a Layout.
  void replay(Sink& sink) const;
};

/// Each gives the instances that read_layout would. A glTF file gives nothing unless it has
/// Strew's own clusters.
LayoutParts open_native_parts(const FileBytes& file, const std::string& name);
namespace gltf {
std::optional<LayoutParts> open_parts(const std::filesystem::path& path, Warnings& warnings);
}

/// Nothing for a file that has to be read whole.
std::optional<LayoutParts> open_layout_parts(const std::filesystem::path& path, Warnings& warnings);

}  // namespace strew
