// What the parts of a build share: its cells, its writers and its context.
#pragma once

#include "io/file/side_files.hpp"
#include "io/gltf/meshes.hpp"
#include "place/placed.hpp"
#include "scene/compiled_scene.hpp"
#include "strew/io.hpp"
#include "world/folder.hpp"
#include "world/inputs.hpp"

namespace strew::world {

struct GridCell {
  std::int64_t x = 0, z = 0;
  Box box;  ///< Cut to the terrain.
};

/// In Z order, which keeps neighbours close. Throws a usage error if too many have ground.
std::vector<GridCell> cells_over(const CompiledScene& scene, int cell_size);

/// The cells of `options.shard`, in their order. Every machine deals alike from the same inputs.
/// `layers` are the numbers of those that are built.
std::vector<GridCell> share_of(const CompiledScene& scene, const std::vector<std::size_t>& layers,
                               const std::vector<GridCell>& cells, const BuildOptions& options);

class Writers {
 public:
  Writers(const LayoutInfo& info, std::string format, WorldFolder& folder);

  /// Offers the folder assets.glb and the shared files. Warns of what the format cannot hold.
  std::vector<WorldFile> write_assets(Warnings& warnings);

  /// Stands for all that a cell's file says of a layer besides its instances.
  [[nodiscard]] std::uint64_t appearance_of(std::size_t layer);

  /// Threads can share it.
  [[nodiscard]] std::unique_ptr<Sink> open_cell(const std::filesystem::path& path);

 private:
  /// Writes one instance of each asset at the origin, and returns the draft.
  std::filesystem::path write_palette(const LayoutInfo& info, gltf::SharedFiles* shared);
  [[nodiscard]] bool is_gltf() const { return format_ == "glb" || format_ == "gltf"; }

  const LayoutInfo& info_;
  std::string format_;
  WorldFolder& folder_;
  gltf::SharedFiles shared_{kSharedFolder};
  SideFiles scene_files_{kSharedFolder};
};

/// A layer that others refer to is placed once for a cell, a little past its edges, and first.
struct Margin {
  std::size_t layer = 0;   ///< An index into the layers that were asked about.
  std::int64_t units = 0;  ///< How far past a cell others read it; 0 if it is placed no farther.
};

struct BakedLayer {
  std::size_t number = 0;              ///< In the scene.
  std::uint64_t appearance = 0;        ///< From Writers::appearance_of.
  std::optional<std::size_t> earlier;  ///< Its number in WorldFolder::earlier.
};

/// What the threads of a build share.
struct BuildContext {
  const CompiledScene& scene;
  const World& world;              ///< As yet without cells.
  std::vector<BakedLayer> layers;  ///< One for each of the world's.
  std::vector<Margin> margins;     ///< The same, in the order of placing.
  const InputHashes& inputs;
  WorldFolder& folder;
  Writers& writers;
  PlacedCache& placed;
};

/// Brings the cells up to date, in parallel, and lists those with instances in `report.world`.
void make_cells(const BuildContext& build, const std::vector<GridCell>& cells,
                const Control& control, BuildReport& report);

}  // namespace strew::world
