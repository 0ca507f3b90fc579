// What the parts of a world build share.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <mutex>

#include "editor/digest.hpp"
#include "io/file/files.hpp"
#include "io/gltf/writing.hpp"
#include "place/place.hpp"
#include "scene/compiled_scene.hpp"
#include "strew/io.hpp"
#include "world/files.hpp"

namespace strew::world {

// Hashes of all that a layer's instances in a box depend on: its own keys, and the inputs that its
// source and steps declare.

class InputHashes {
 public:
  /// For the scene's layers of these numbers.
  InputHashes(const CompiledScene& scene, const std::vector<std::size_t>& layers,
              const BuildOptions& options, RasterHashes& rasters);

  /// Threads can share it.
  [[nodiscard]] std::uint64_t of(std::size_t layer, const Box& box) const;

 private:
  /// What a layer reads, itself or through others, each with how far beyond a box, in metres.
  struct Needs {
    std::uint64_t settings = 0;
    /// Keys are names, not addresses, since their order reaches the hash.
    std::map<std::string, std::pair<const RasterBlocks*, double>> rasters;
    std::map<std::string, std::pair<const StepInputs::Local*, double>> locals;
    std::map<std::string, double> shapes, surfaces;
    std::map<std::string, double> roofs;  ///< As StepInputs::roofed_reach, for each of `surfaces`.
    std::map<std::string, std::pair<std::size_t, double>> edits;  ///< With the layer's number.
  };

  const Needs& needs_of(const LayerPlan& plan);
  void add_inputs(const StepInputs& inputs, Needs& needs);
  const RasterBlocks& heights();
  const RasterBlocks& weights(const SharedRaster& raster, const MaskFile& file);
  [[nodiscard]] double rounded_up(double reach) const;
  /// 0 if no edit reaches the box.
  [[nodiscard]] std::uint64_t hash_of_edits(const Needs& needs, const Box& box) const;
  [[nodiscard]] std::uint64_t hash_in(const Needs& needs, const Box& box,
                                      std::uint64_t edits) const;

  const CompiledScene& scene_;
  const BuildOptions& options_;
  RasterHashes& rasters_;
  std::uint64_t global_;
  std::vector<std::shared_ptr<const LayerPlan>> unedited_;  // As CompiledScene::layers.
  mutable std::mutex edits_mutex_;
  mutable EditDigests edits_{scene_};
  std::map<const LayerPlan*, Needs> needs_;
};

// A world's folder while a build or a merge holds it. New files wait on a stage in the cache, and
// all take their places at the end.

inline constexpr const char* kCacheKeysFile = "facts";

/// Passes a large build's files through a few megabytes of the system's file cache. Gigabytes that
/// nobody reads would push the inputs out of it, and on a virtual machine fresh pages for them can
/// cost more than all the placing. Threads can share it.
class WriteBehind {
 public:
  /// For a file that has just been written, and will not be read soon.
  void add(const std::filesystem::path& path, std::uint64_t bytes);

 private:
  using Clock = std::chrono::steady_clock;
  struct File {
    std::filesystem::path path;
    std::uint64_t bytes = 0;
  };

  std::mutex mutex_;
  std::deque<File> on_their_way_;
  std::uint64_t all_bytes_ = 0, bytes_on_their_way_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::duration waited_{};
};

struct EarlierWorld {
  World world;  ///< The last that was finished in a folder; it has no assets if there was none.
  Names files;  ///< What earlier builds wrote, finished or not.
};

EarlierWorld read_earlier(const std::filesystem::path& folder);

/// A world of release 1.0 does not name its edit log. Throws if its instances show edits, and the
/// scene reads none.
void refuse_unrecorded_edits(const Scene& scene, const World& earlier, const Control& control);

class WorldFolder {
 public:
  /// Waits for any other holder. Throws if the folder holds something that a world, or that `shard`
  /// of one, must not replace.
  WorldFolder(const std::filesystem::path& path, const std::optional<Shard>& shard,
              bool ignore_cache);
  WorldFolder(const WorldFolder&) = delete;
  WorldFolder& operator=(const WorldFolder&) = delete;
  ~WorldFolder();

  [[nodiscard]] const std::filesystem::path& cache_folder() const { return cache_folder_; }
  [[nodiscard]] BuildCache& cache() { return cache_; }
  [[nodiscard]] const World& earlier() const { return earlier_.world; }
  /// Throws if that world has edits which `world` has lost. `reads_log` says that a log of the same
  /// name was read, whatever it now holds.
  void refuse_lost_edits(const World& world, bool reads_log) const;

  /// An empty folder on the stage, for one worker's drafts. Threads can share this call and the
  /// next three.
  [[nodiscard]] std::filesystem::path draft_folder(std::size_t worker) const;
  /// Whether the folder has this very file.
  [[nodiscard]] bool holds(const WorldFile& file);
  /// Takes a draft away. Unless the folder holds the same, it will become the file `name`.
  WorldFile offer(const std::filesystem::path& draft, const std::string& name);
  /// The same for bytes in memory.
  WorldFile offer(Bytes bytes, const std::string& name);

  /// Makes the folder `report.world`, each of whose files was held or offered, and counts the work.
  void commit(BuildReport& report);

 private:
  void refuse_other_share(const std::optional<Shard>& shard) const;
  [[nodiscard]] std::filesystem::path stage(const WorldFile& file);
  void publish_manifest(const char* staged) const;
  void swap_files(const Names& wanted, BuildReport& report);
  void settle_root_scene(const SceneFormat* wanted, BuildReport& report) const;

  std::filesystem::path path_, cache_folder_, stage_;
  FileLock lock_;
  BuildCache cache_;
  EarlierWorld earlier_;
  std::mutex mutex_;
  std::vector<WorldFile> staged_;
  WriteBehind behind_;
};

// What the parts of a build share: its cells, its writers and its context.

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

inline bool is_gltf_format(std::string_view format) { return format == "glb" || format == "gltf"; }

class Writers {
 public:
  /// `world` is as yet without files.
  Writers(const World& world, WorldFolder& folder) : world_(world), folder_(folder) {}

  /// Offers the folder assets.glb and the shared files. Warns of what the format cannot hold.
  std::vector<WorldFile> write_assets(Warnings& warnings);

  /// Stands for all that a cell's files say of a layer besides its instances.
  [[nodiscard]] std::uint64_t appearance_of(std::size_t layer);

  /// Threads can share it. The sink has begun.
  [[nodiscard]] std::unique_ptr<Sink> open_cell(const std::filesystem::path& path, LayoutInfo info,
                                                const Estimate& estimate);

 private:
  void name_shared_files();

  const World& world_;
  WorldFolder& folder_;
  gltf::SharedFiles shared_{kSharedFolder};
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
