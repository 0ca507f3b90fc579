// What a host needs to stream and draw by itself: a world's cells, the models, and what to watch.
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>
#include <set>

#include "c/boundary.hpp"
#include "io/file/files.hpp"
#include "io/file/platform.hpp"
#include "io/layout/formats.hpp"
#include "strew/io.hpp"

using namespace strew;
using namespace strew::c;

struct strew_world {
  static constexpr auto kKind = Kind::world;
  Kind kind = kKind;
  World world;
};

namespace {

// A path to write, which must be none of the files that `source` was made from.
Path output_beside(const char* path, const strew_scene* source) {
  Path output = path_from(path, "path");
  if (source != nullptr) {
    refuse_overwriting(output, source->inputs);
  }
  return output;
}

const strew_scene* source_of(const strew_layout& layout) {
  return layout.source ? &*layout.source : nullptr;
}

}  // namespace

strew_error* strew_recipe_files(const strew_recipe* recipe, const strew_report** report) {
  return created(report, "report", [&] {
    const strew_recipe& held = handle(recipe, "recipe");
    std::vector<Path> files = recipe_files(held.settings, held.folder);
    files.insert(files.end(), held.own_file.begin(), held.own_file.end());
    files.push_back(edit_log_path(held.settings, held.folder));
    std::set<std::string> names;
    for (const Path& file : files) {
      if (!file.empty()) {
        names.insert(path_text(platform::lexically_normal(platform::absolute(file))));
      }
    }
    auto made = std::make_unique<OwnedReport>();
    made->text = json_text(Json(names));
    made->json = made->text.c_str();
    return made.release();
  });
}

strew_error* strew_recipe_skip_built_lods(strew_recipe* recipe) {
  return guarded([&] {
    for (Layer& layer : handle(recipe, "recipe").settings.layers) {
      if (!layer.runtime) {
        layer.style.lods = LodSource::none;
        for (Asset& asset : layer.assets) {
          asset.style.lods = LodSource::none;
        }
      }
    }
  });
}

strew_error* strew_world_read(const char* folder, const strew_control* control,
                              strew_world** world) {
  return created(world, "world", [&] {
    const Caller caller(control);
    World read = read_world(platform::absolute(path_from(folder, "folder")));
    Warnings warnings;
    load_world_models(read, warnings);
    caller.warn(warnings);
    return new strew_world{.world = std::move(read)};
  });
}

void strew_world_free(strew_world* world) { free_handle(world); }

strew_error* strew_world_cell(const strew_world* world, int64_t x, int64_t z,
                              strew_layout** layout) {
  return created(layout, "layout", [&] {
    const World& held = handle(world, "world").world;
    Layout made{.info = held.info};
    const auto cell = std::find_if(held.cells.begin(), held.cells.end(),
                                   [&](const WorldCell& one) { return one.x == x && one.z == z; });
    if (cell != held.cells.end()) {
      Warnings about_models;  // strew_world_read has given them.
      made.instances = read_cell(held, *cell, about_models);
    }
    return new strew_layout(std::move(made));
  });
}

strew_error* strew_layout_write_assets(const strew_layout* layout, const char* path) {
  return guarded([&] {
    const strew_layout& held = handle(layout, "layout");
    write_assets(output_beside(path, source_of(held)), held.layout.info);
  });
}

strew_error* strew_layout_write_model(const strew_layout* layout, uint32_t layer, uint32_t asset,
                                      const char* path) {
  return guarded([&] {
    const strew_layout& held = handle(layout, "layout");
    const std::vector<LayerInfo>& layers = held.layout.info.layers;
    if (layer >= layers.size() || asset >= layers[layer].assets.size() ||
        !layers[layer].assets[asset].model) {
      refuse("asset", fmt::format("the layout has no model for asset {} of layer {}", asset, layer),
             "give a cluster's `layer` and `asset`, of a layout that holds its models");
    }
    Model finest = *layers[layer].assets[asset].model;
    finest.lods.clear();
    finest.collision = nullptr;
    write_model(output_beside(path, source_of(held)), finest);
  });
}

strew_error* strew_scene_write_ground(const strew_scene* scene, const char* path) {
  return guarded([&] {
    const strew_scene& source = handle(scene, "scene");
    const Recipe& recipe = source.scene.recipe();
    WriteOptions writing{.surfaces = recipe.surfaces};
    if (recipe.terrain.heights) {
      writing.terrain = recipe.terrain;
    }
    const Layout nothing{.info = {.region = source.scene.info().region}};
    replay(nothing, *open_layout(output_beside(path, &source), writing));
  });
}
