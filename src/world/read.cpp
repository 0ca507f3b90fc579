// Reads a world's manifest, models and cells, and audits it a few cells at a time.

#include <fmt/core.h>

#include <algorithm>

#include "audit/pieces.hpp"
#include "strew/io.hpp"
#include "world/cache.hpp"
#include "world/manifest.hpp"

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

Box box_of(const WorldCell& cell, std::int64_t side) {
  return {cell.x * side, cell.z * side, (cell.x + 1) * side, (cell.z + 1) * side};
}

// Adds the clusters whose meshes come near the box.
void append_near(const Instances& cell, const Box& box, const LayoutInfo& info, Instances& all) {
  const Region near = box.region();
  for (Cluster cluster : cell.clusters) {
    const auto& [min, max] = cluster.bounds;
    const Point& at = cluster.origin;
    if (at.x + max.x < near.x0 || at.x + min.x > near.x1 || at.z + max.z < near.z0 ||
        at.z + min.z > near.z1) {
      continue;
    }
    const auto copy = [&](const auto& from, auto& to, std::size_t width = 1) {
      const auto* first = from.data() + cluster.first * width;
      to.insert(to.end(), first, first + cluster.count * width);
    };
    copy(cell.positions, all.positions);
    copy(cell.rotations, all.rotations);
    copy(cell.scales, all.scales);
    copy(cell.ids, all.ids);
    copy(cell.keys, all.keys);
    for (std::size_t i = 0; i < info.attributes.size(); ++i) {
      copy(cell.attributes[i], all.attributes[i], info.attributes[i].components);
    }
    cluster.first = all.ids.size() - cluster.count;
    all.clusters.push_back(cluster);
  }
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

CheckReport check(const Scene& scene, const World& world, const CheckOptions& options) {
  Warnings warnings;
  World loaded = world;
  load_world_models(loaded, warnings);
  PieceSource source{.extent = Box::of(world.info.region),
                     .grain = std::int64_t{world.cell_size} << kUnitBits};
  for (const WorldCell& cell : world.cells) {
    const Region own = box_of(cell, source.grain).region();
    source.overhang = std::max({source.overhang, own.x0 - cell.min.x, own.z0 - cell.min.z,
                                cell.max.x - own.x1, cell.max.z - own.z1});
  }
  const auto touches = [&](const WorldCell& cell, const Box& box) {
    return overlap(box_of(cell, source.grain), box);
  };
  source.estimate = [&](const Box& box) {
    double sum = 0;
    for (const WorldCell& cell : world.cells) {
      sum += touches(cell, box) ? static_cast<double>(cell.instances) : 0;
    }
    return sum;
  };
  source.read = [&](const Box& box, const Control& /*control*/) {
    Layout layout{loaded.info};
    layout.instances.attributes.resize(world.info.attributes.size());
    for (const WorldCell& cell : world.cells) {
      if (touches(cell, box)) {
        append_near(read_cell(loaded, cell, warnings), box, loaded.info, layout.instances);
      }
    }
    return layout;
  };
  CheckReport report = check_in_pieces(scene, source, options);
  report.warnings.insert(report.warnings.begin(), warnings.begin(), warnings.end());
  return report;
}

}  // namespace strew
