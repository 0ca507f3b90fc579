// Opens a world's layout files, so that models are written once for all of them.
#pragma once

#include "io/engine/side_files.hpp"
#include "io/gltf/shared_files.hpp"
#include "world/folder.hpp"

namespace strew::world {

class Writers {
 public:
  Writers(const LayoutInfo& info, std::string format, Folder& folder);

  /// Offers the folder assets.glb and the shared files. Warns of what the format cannot hold.
  std::vector<WorldFile> write_assets(Warnings& warnings);

  /// Stands for all that a cell's file says of a layer besides its instances.
  [[nodiscard]] std::uint64_t look_of(std::size_t layer);

  /// Threads can share it.
  [[nodiscard]] std::unique_ptr<Sink> open_cell(const std::filesystem::path& path);

 private:
  /// Writes one instance of each asset at the origin, and returns the draft.
  std::filesystem::path write_palette(const LayoutInfo& info, gltf::SharedFiles* shared);
  [[nodiscard]] bool is_gltf() const { return format_ == "glb" || format_ == "gltf"; }

  const LayoutInfo& info_;
  std::string format_;
  Folder& folder_;
  gltf::SharedFiles shared_{kSharedFolder};
  engine::SideFiles scene_files_{kSharedFolder};
};

}  // namespace strew::world
