// strew view: a web page that shows a recipe or a layout in wind, served on loopback.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "console.hpp"
#include "io/text/json_writer.hpp"
#include "recipe_options.hpp"
#include "strew/io/layouts.hpp"
#include "strew/io/recipes.hpp"
#include "strew/io/viewer.hpp"
#include "strew/io/worlds.hpp"
#include "view/server.hpp"

namespace strew::cli::view_command {
namespace {

namespace fs = std::filesystem;

/// Where the page goes: --output, or else a new temporary folder that lasts as long as this does.
class PageFolder {
 public:
  explicit PageFolder(const Arguments& arguments) : temporary_(!arguments.has("--output")) {
    if (!temporary_) {
      path_ = arguments.path("--output");
      return;
    }
    do {
      path_ = fs::temp_directory_path() /
              to_path(fmt::format("strew-view-{:08x}", std::random_device()()));
    } while (!fs::create_directory(path_));
    fs::permissions(path_, fs::perms::owner_all);
  }
  PageFolder(const PageFolder&) = delete;
  PageFolder& operator=(const PageFolder&) = delete;
  ~PageFolder() {
    std::error_code ignored;
    if (temporary_) {
      fs::remove_all(path_, ignored);
    }
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  bool temporary_;
  fs::path path_;
};

Scene scene_of(Recipe recipe, const Job& job, Warnings& warnings) {
  Scene scene(std::move(recipe), job.control());
  warnings.insert(warnings.end(), scene.warnings().begin(), scene.warnings().end());
  return scene;
}

void show_ground(const Recipe& recipe, ViewerOptions& options) {
  options.surfaces = recipe.surfaces;
  if (recipe.terrain.heights) {
    options.terrain = recipe.terrain;
  }
}

// A whole map of what a game places at run time is too much to show. Empty means all.
std::vector<std::string> layers_to_show(const Arguments& arguments, const LayoutInfo& info,
                                        Warnings& warnings) {
  std::vector<std::string> layers = arguments.texts("--layer");
  const auto at_run_time = [](const LayerInfo& layer) { return layer.runtime; };
  if (!layers.empty() || arguments.has("--region") ||
      std::all_of(info.layers.begin(), info.layers.end(), at_run_time)) {
    return layers;
  }
  for (const LayerInfo& layer : info.layers) {
    if (layer.runtime) {
      warnings.push_back({fmt::format("layer \"{}\"", layer.name),
                          "it is placed at run time, so it is not shown",
                          "give a --region, or name it with --layer"});
    } else {
      layers.push_back(layer.name);
    }
  }
  return layers;
}

ViewerPage view_recipe(const Arguments& arguments, const fs::path& folder, ViewerOptions options,
                       const Job& job, Warnings& warnings) {
  if (arguments.has("--recipe")) {
    throw Error(ErrorKind::usage, "--recipe", "it goes with a layout", "leave it out");
  }
  const Scene scene = scene_of(recipe_from(arguments), job, warnings);
  show_ground(scene.recipe(), options);
  const ScatterOptions choice{.region = region_from(arguments),
                              .layers = layers_to_show(arguments, scene.info(), warnings),
                              .control = job.control()};
  const auto source = [&](Sink& sink) {
    const Report report = scatter(scene, sink, choice);
    warnings.insert(warnings.end(), report.warnings.begin(), report.warnings.end());
  };
  return write_viewer(folder, source, options, warnings);
}

// Gives each asset of `info` the model that `recipe` has under the same names.
void borrow_models(LayoutInfo& info, const LayoutInfo& recipe) {
  std::map<std::pair<std::string, std::string>, SharedModel> models;
  for (const LayerInfo& layer : recipe.layers) {
    for (const AssetInfo& asset : layer.assets) {
      models[{layer.name, asset.name}] = asset.model;
    }
  }
  for (LayerInfo& layer : info.layers) {
    for (AssetInfo& asset : layer.assets) {
      if (const SharedModel& model = models[{layer.name, asset.name}]) {
        asset.model = model;
      }
    }
  }
}

// Any folder counts, so that read_world can say what is wrong with it.
bool names_a_world(const fs::path& path) {
  std::error_code ignored;
  return is_world(path) || fs::is_directory(path, ignored);
}

// Leaves the cells that touch the region.
void narrow(World& world, const Region& region) {
  const double side = world.cell_size;
  const Region cells{std::floor(region.x0 / side), std::floor(region.z0 / side),
                     std::ceil(region.x1 / side), std::ceil(region.z1 / side)};
  std::erase_if(world.cells, [&](const WorldCell& cell) {
    const MapPoint at{static_cast<double>(cell.x), static_cast<double>(cell.z)};
    return !(at.x >= cells.x0 && at.x < cells.x1 && at.z >= cells.z0 && at.z < cells.z1);
  });
  Region& shown = world.info.region;
  if (world.cells.empty()) {
    throw Error(
        ErrorKind::usage, "--region", "the world has no cell there",
        fmt::format("choose one within {},{},{},{}", shown.x0, shown.z0, shown.x1, shown.z1));
  }
  shown = {std::max(shown.x0, cells.x0 * side), std::max(shown.z0, cells.z0 * side),
           std::min(shown.x1, cells.x1 * side), std::min(shown.z1, cells.z1 * side)};
}

ViewerPage view_layout(const Arguments& arguments, const fs::path& folder, ViewerOptions options,
                       const Job& job, Warnings& warnings) {
  const fs::path path = arguments.path("RECIPE");
  for (const std::string option : {"--region", "--layer", "--seed"}) {
    if (arguments.has(option) && !(option == "--region" && names_a_world(path))) {
      throw Error(ErrorKind::usage, option, "a layout, or a world's cell, is shown whole, as it is",
                  "leave it out, or view the recipe");
    }
  }
  std::optional<World> world;
  Layout layout;
  if (names_a_world(path)) {
    load_world_models(world.emplace(read_world(path)), warnings);
    if (const std::optional<Region> region = region_from(arguments)) {
      narrow(*world, *region);
    }
  } else {
    layout = read_layout(path, warnings);
  }
  if (arguments.has("--recipe")) {
    const LoadOptions load{arguments.has("--allow-outside-files")};
    const Scene scene =
        scene_of(load_recipe(arguments.path("--recipe"), load, warnings), job, warnings);
    show_ground(scene.recipe(), options);
    borrow_models(world ? world->info : layout.info, scene.info());
  }
  const auto source = [&](Sink& sink) {
    world ? replay(*world, sink, warnings) : replay(layout, sink);
  };
  return write_viewer(folder, source, options, warnings);
}

void print_result(const Arguments& arguments, const ViewerPage& page, const std::string& url) {
  const std::string where = url.empty() ? to_text(page.folder / "index.html") : url;
  if (arguments.has("--json")) {
    JsonWriter json;
    json.begin_object()
        .member(url.empty() ? "page" : "url", where)
        .member("instances", page.instances);
    fmt::print("{}\n", json.end_object().text());
  } else {
    fmt::print("{} instances: {}\n", page.instances, printable(where));
  }
  std::fflush(stdout);
}

int run(const Arguments& arguments) {
  const bool serves = !arguments.has("--no-serve");
  const auto port = static_cast<int>(arguments.whole("--port", 0, 65535).value_or(0));
  if (!serves && (!arguments.has("--output") || arguments.has("--port"))) {
    throw Error(ErrorKind::usage, "--no-serve", "it only writes the page",
                "give -o FOLDER, and no --port");
  }
  const ViewerOptions options{.title = to_text(arguments.path("RECIPE").filename()),
                              .terrain_image = arguments.path("--terrain-image"),
                              .still_layers = arguments.texts("--still")};
  Job job("Preparing", arguments);
  const PageFolder folder(arguments);
  Warnings warnings;
  const fs::path path = arguments.path("RECIPE");
  const auto view = is_layout_path(path) || names_a_world(path) ? view_layout : view_recipe;
  const ViewerPage page = view(arguments, folder.path(), options, job, warnings);
  job.clear();
  print_warnings(warnings);
  if (!serves) {
    print_result(arguments, page, "");
    return kDone;
  }
  const ViewerServer server(page, port);
  print_result(arguments, page, server.url());
  fmt::print(stderr, "Open that in a browser; Ctrl-C stops the server.\n");
  while (!Job::interrupted()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  return kDone;
}

std::vector<Option> view_options() {
  std::vector<Option> options = with_recipe_options({
      {"-o,--output", "FOLDER", "Keep the page in this folder (default: a temporary one)"},
      {"--port", "N", "The port on 127.0.0.1 (default: any free one)"},
      {"--no-serve", "", "Write the page and stop"},
      region_option(),
      {"--layer", "NAME", "Show only this layer; may be repeated", Use::repeated},
      {"--still", "LAYER", "Bake no wind for this layer; may be repeated", Use::repeated},
      {"--recipe", "FILE", "With a layout or a world: the recipe that has its terrain and models"},
      {"--terrain-image", "FILE", "A PNG or JPEG colour map to stretch over the terrain"},
      {"--json", "", "Print the result as JSON"},
      threads_option(),
      max_instances_option(),
  });
  options.front().help = "A recipe, a layout, a world, or a heightmap to use a default recipe on";
  return options;
}

const Registration registration(
    {"view", "Fly through a recipe, a layout or a world in a browser, with wind and trails",
     view_options(), run});

}  // namespace
}  // namespace strew::cli::view_command
