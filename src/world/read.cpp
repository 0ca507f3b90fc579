// Reads a world's manifest, models and cells.

#include <fmt/core.h>

#include <algorithm>

#include "strew/io/layouts.hpp"
#include "world/digest.hpp"
#include "world/manifest.hpp"
#include "world/scenes.hpp"

namespace strew {
namespace {

namespace fs = std::filesystem;
using namespace world;

fs::path manifest_of(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) ? path / kManifest : path;
}

bool has_cache(const fs::path& folder) {
  std::error_code ignored;
  return fs::is_directory(folder / kCacheFolder, ignored);
}

template <class Named>
std::uint32_t index_of(const std::vector<Named>& all, const std::string& name) {
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const Named& one) { return one.name == name; });
  return static_cast<std::uint32_t>(found - all.begin());
}

// A cell's file lists only the layers that it has, and a CSV only the assets too.
void renumber(Layout& cell, const LayoutInfo& info, const std::string& file) {
  const auto require = [&](bool holds, const std::string& name) {
    if (!holds) {
      throw Error(ErrorKind::input, file, "it and the manifest disagree about " + excerpt(name),
                  "run the build again");
    }
  };
  for (Cluster& cluster : cell.instances.clusters) {
    const LayerInfo& own = cell.info.layers[cluster.layer];
    const std::string& asset = own.assets[cluster.asset].name;
    cluster.layer = index_of(info.layers, own.name);
    require(cluster.layer < info.layers.size(), own.name);
    cluster.asset = index_of(info.layers[cluster.layer].assets, asset);
    require(cluster.asset < info.layers[cluster.layer].assets.size(), asset);
  }
  std::vector<std::vector<float>> columns;
  for (const AttributeInfo& wanted : info.attributes) {
    const std::uint32_t own = index_of(cell.info.attributes, wanted.name);
    require(own < cell.info.attributes.size() &&
                cell.info.attributes[own].components == wanted.components,
            wanted.name);
    columns.push_back(cell.instances.attributes[own]);
  }
  cell.instances.attributes = std::move(columns);
}

}  // namespace

bool is_world(const fs::path& path) {
  const fs::path manifest = manifest_of(path);
  return manifest.filename() == kManifest &&
         (looks_like_manifest(manifest) || has_cache(manifest.parent_path()));
}

World read_world(const fs::path& path) {
  const fs::path manifest = manifest_of(path);
  std::error_code ignored;
  if (manifest != path && !fs::exists(manifest, ignored)) {
    throw has_cache(path)
        ? Error(ErrorKind::input, path_text(path),
                "this world is unfinished: it has no manifest.json yet",
                "wait for its build, or run that again")
        : Error(ErrorKind::input, path_text(path), "it is not a world: it has no manifest.json",
                "give a folder that strew build wrote");
  }
  return world_of(open_manifest(manifest, ErrorKind::input), manifest.parent_path());
}

void verify_world_file(const World& world, const WorldFile& file) {
  const fs::path path = resolve_path(world.folder, file.name);
  const auto refuse = [&](const char* problem) {
    throw Error(ErrorKind::input, path_text(path), problem,
                "run the build again, or wait for one that is running");
  };
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) {
    refuse("the manifest lists it, but it is missing");
  }
  const FileBytes read = read_file(path);
  if (read.bytes.size() != file.bytes || file_hash(read.bytes) != file.hash) {
    refuse("it is damaged or changed: its hash is not the manifest's");
  }
}

void load_world_models(World& world, Warnings& warnings) {
  for (const WorldFile& file : world.assets) {
    verify_world_file(world, file);
  }
  const Layout palette = read_layout(world.folder / kAssets, warnings);
  for (LayerInfo& layer : world.info.layers) {
    const std::uint32_t own = index_of(palette.info.layers, layer.name);
    if (own < palette.info.layers.size() &&
        palette.info.layers[own].assets.size() == layer.assets.size()) {
      layer.assets = palette.info.layers[own].assets;
    }
  }
}

Instances read_cell(const World& world, const WorldCell& cell, Warnings& warnings) {
  for (const WorldFile& file : cell.files) {
    verify_world_file(world, file);
  }
  // An engine's scene is only written, and has the same instances beside it as a .strew file.
  const WorldFile& readable = scene_format(world.format) ? cell.files.back() : cell.files.at(0);
  const fs::path path = resolve_path(world.folder, readable.name);
  Layout layout = read_layout(path, warnings);
  renumber(layout, world.info, path_text(path));
  return std::move(layout.instances);
}

void replay(const World& world, Sink& sink, Warnings& warnings) {
  Estimate estimate;
  for (const WorldCell& cell : world.cells) {
    estimate.instances += static_cast<double>(cell.instances);
    estimate.clusters += static_cast<double>(cell.clusters);
  }
  sink.begin(world.info, estimate);
  for (const WorldCell& cell : world.cells) {
    sink.write(read_cell(world, cell, warnings));
  }
  sink.finish();
}

}  // namespace strew
