// A world is a folder with a layout file for each square cell of the map, the assets once, and a
// manifest. docs/worlds.md describes the files.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "strew/audit.hpp"
#include "strew/scatter.hpp"

namespace strew {

struct WorldFile {
  std::string name;  ///< Relative to the world's folder, which it never leaves.
  std::uint64_t bytes = 0;
  std::uint64_t hash = 0;  ///< XXH64.
};

struct WorldCell {
  std::int64_t x = 0, z = 0;  ///< Its lowest corner, in cells from world zero.
  Point min, max;             ///< Hold the whole meshes, so they can pass the cell's edges.
  std::uint64_t instances = 0, clusters = 0;
  std::vector<std::uint64_t> layers;  ///< The instances of each of World::info's layers.
  std::vector<WorldFile> files;       ///< The layout, then any file that goes with it.
};

/// One of `count` shares of a world's cells.
struct Shard {
  int index = 0, count = 1;
  friend bool operator==(const Shard&, const Shard&) = default;
};

/// What a manifest says.
struct World {
  std::filesystem::path folder;
  int cell_size = 256;            ///< Metres.
  std::string format;             ///< The cells' extension, without its dot.
  LayoutInfo info;                ///< Its models are null until load_world_models.
  std::vector<WorldFile> assets;  ///< assets.glb, then every other file that is no one cell's.
  std::vector<WorldCell> cells;   ///< Those that have instances, by z and then x.
  std::optional<Shard> shard;     ///< Set if the folder holds only a share.
  std::uint64_t inputs = 0;       ///< In a shard, a hash of all that the world is made from.
  /// The seed that it was built with, and the recipe's own then. Release 1.0 recorded neither.
  std::optional<std::uint64_t> seed, recipe_seed;
  std::string edit_log;          ///< As its recipe named it; empty if it was built with no edits.
  std::uint64_t first_edit = 0;  ///< A hash, by which that log is known under another name.
};

/// Whether `path` is a folder that a build has written to, or the manifest in one.
bool is_world(const std::filesystem::path& path);

/// Reads the manifest alone. An unfinished or damaged one is an input error.
World read_world(const std::filesystem::path& path);

/// Gives each asset of `world.info` its model.
void load_world_models(World& world, Warnings& warnings);

/// Throws an input error unless the file is as the manifest says.
void verify_world_file(const World& world, const WorldFile& file);

/// Verifies and reads a cell. Its layers, assets and attributes are numbered as in `world.info`.
Instances read_cell(const World& world, const WorldCell& cell, Warnings& warnings);

/// Hands a world to a sink, with one cell in memory at a time.
void replay(const World& world, Sink& sink, Warnings& warnings);

/// As `check` of a layout, with a few cells in memory at a time. It loads the world's models.
CheckReport check(const Scene& scene, const World& world, const CheckOptions& options = {});

/// Where and when a scene's files were loaded.
struct LoadedFiles {
  std::filesystem::path folder;                 ///< The one that the recipe's paths start from.
  std::chrono::system_clock::time_point since;  ///< No later than the start of loading.
};

struct BuildOptions {
  /// Metres. Without one, that of the world in the folder, or 256.
  std::optional<int> cell_size;
  /// The extension of a layout format, without its dot. Without one, the world's, or "glb".
  std::optional<std::string> format;
  std::optional<Shard> shard;
  /// Promises that every raster is as load_recipe made it from its file, so that one whose files
  /// have not changed since the last build need not be read.
  std::optional<LoadedFiles> files;
  bool ignore_cache = false;  ///< Reads every input and computes every cell.
  Control control;
  bool drop_edits = false;  ///< Goes on though the world was built with a log that is not read now.
};

struct BuildReport {
  World world;
  std::size_t cells_covered = 0;                     ///< Empty ones too.
  std::size_t cells_computed = 0;                    ///< Those in which anything was placed afresh.
  std::size_t files_written = 0, files_removed = 0;  ///< The manifest aside.
  Warnings warnings;
};

/// Throws a usage error for options that no build could honour. It touches no file.
void check_build_options(const BuildOptions& options);

/// The seed that a build of `recipe` into `folder` has: the recipe's, unless the world there was
/// built with another in its place and the recipe's has not changed since.
std::uint64_t seed_for_world(const Recipe& recipe, const std::filesystem::path& folder);

/// Brings `folder` to what a clean build would give, and leaves out layers marked `runtime`. It
/// waits for any other build into that folder. If it throws while computing, the earlier world is
/// untouched. A scene with another seed than seed_for_world is made again with that one.
BuildReport build_world(const Scene& scene, const std::filesystem::path& folder,
                        const BuildOptions& options = {});

/// Joins every shard of a world into the folder that one build would give.
BuildReport merge_shards(const std::vector<std::filesystem::path>& shards,
                         const std::filesystem::path& folder, const Control& control = {},
                         bool drop_edits = false);

}  // namespace strew
