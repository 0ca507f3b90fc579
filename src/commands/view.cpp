// preview and view: a map of a recipe, and a web page that shows it in wind.

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <random>
#include <system_error>

#include "base/hash.hpp"
#include "commands/handler.hpp"
#include "commands/live/site.hpp"
#include "io/file/files.hpp"
#include "io/file/platform.hpp"
#include "io/layout/parts.hpp"
#include "strew/editor.hpp"
#include "strew/io.hpp"
#include "world/files.hpp"

namespace strew::command {
namespace {

// A hash for each file, which changes when the file does. A missing file has 0.
using FileStates = std::vector<std::uint64_t>;

FileStates states_of(const std::vector<Path>& files) {
  FileStates states;
  for (const Path& file : files) {
    const std::optional<platform::Stamp> stamp = platform::stamp(file);
    states.push_back(stamp ? world::hash_of(*stamp) : 0);
  }
  return states;
}

class PreviewCommand final : public RecipeHandler {
  void declare_own(OptionList& visit) override {
    visit("output", output_, {"Where to write the map"}, {"FILE.png", Use::required});
    declare_region(visit);
    visit("layer", options_.scatter.layers, {"Show only this layer"}, {"LAYER"});
    visit("density", density_, {"Wash the map with this layer's density, strokes included"},
          {"LAYER"});
    visit("color", options_.colors,
          {"Colour instances as their models are, or by layer or by asset"},
          {.choices = {"natural", "layer", "asset"}});
    visit("width", options_.width,
          {"Of the picture", "enough for a map with 1280 on its longer side",
           between(kLeastPreviewWidth, kMostPreviewWidth)},
          {"PIXELS"});
    visit("watch", watch_, {"Draw again whenever the recipe, or a file that it names, is saved"});
  }

  void run() override {
    require_png(output_, "a preview");
    options_.scatter.region = region();
    options_.scatter.control = control_;
    options_.space = axes_.space;
    if (watch_) {
      watch();
    }
    draw();
  }

  void draw() {
    refuse_overwriting(output_, inputs());
    reports_edits_ = true;
    const Scene scene = load_scene({}, region());
    if (density_) {
      const int samples = std::min(options_.width.value_or(1280), 2048);
      DensityMap map = density_map(scene, *density_, {region(), samples, samples, control_});
      for (float& value : map.image.values) {
        value *= static_cast<float>(map.full);
      }
      options_.overlay = PreviewOverlay{std::move(map.image), map.region,
                                        map.full > 0 ? map.full : 1, "density of " + *density_};
    }
    const Preview preview = draw_preview(scene, options_);
    warn(preview.report.warnings);
    write_image(output_, preview.image, {.srgb = true});

    std::uint64_t instances = 0;
    for (const LayerReport& layer : preview.report.layers) {
      instances += layer.instances;
    }
    const auto [column, row, columns, rows] = preview.map;
    report({{"output", path_text(output_)},
            {"instances", instances},
            {"region", axes_.json(preview.report.region)},
            {"map", {{"column", column}, {"row", row}, {"columns", columns}, {"rows", rows}}}},
           fmt::format("{}: {} instances\n", printable(path_text(output_)), instances),
           JsonSpacing::compact);
  }

  [[noreturn]] void watch() {
    if (!host_->idle) {
      refuse("--watch", "only the command line can wait for a save", "draw again after each");
    }
    note({"", "Redrawing on every save; Ctrl-C stops.", ""});
    while (true) {
      // Taken before drawing, so that a save during it is not missed.
      const std::vector<Path> files = inputs();
      const FileStates drawn = states_of(files);
      try {
        draw();
      } catch (const Error& error) {
        if (error.kind() == ErrorKind::cancelled) {
          throw;
        }
        host_->tell(Severity::error, error.message());
      }
      if (inputs() == files) {
        await_save(files, drawn);
      }
    }
  }

  // Returns once the files differ from `drawn` and have stopped changing.
  void await_save(const std::vector<Path>& files, const FileStates& drawn) const {
    for (FileStates before = drawn; host_->idle();) {
      FileStates now = states_of(files);
      if (now != drawn && now == before) {
        return;
      }
      before = std::move(now);
    }
    throw Error(ErrorKind::cancelled, "", "cancelled", "");
  }

  Path output_;
  PreviewOptions options_;
  std::optional<std::string> density_;
  bool watch_ = false;
};

// A new folder that only this user can enter, and that lasts as long as this does.
struct TemporaryFolder {
  TemporaryFolder() {
    do {
      path = fs::temp_directory_path() /
             to_path(fmt::format("strew-view-{:08x}", std::random_device()()));
    } while (!fs::create_directory(path));
    fs::permissions(path, fs::perms::owner_all);
  }
  TemporaryFolder(TemporaryFolder&&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  Path path;
};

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

// Leaves the cells that touch the region.
void narrow_world(World& world, const Region& region) {
  const double side = world.cell_size;
  const Region cells{std::floor(region.x0 / side), std::floor(region.z0 / side),
                     std::ceil(region.x1 / side), std::ceil(region.z1 / side)};
  std::erase_if(world.cells, [&](const WorldCell& cell) {
    const MapPoint at{static_cast<double>(cell.x), static_cast<double>(cell.z)};
    return !(at.x >= cells.x0 && at.x < cells.x1 && at.z >= cells.z0 && at.z < cells.z1);
  });
  Region& shown = world.info.region;
  if (world.cells.empty()) {
    refuse("--region", "the world has no cell there",
           fmt::format("choose one within {},{},{},{}", shown.x0, shown.z0, shown.x1, shown.z1));
  }
  shown = {std::max(shown.x0, cells.x0 * side), std::max(shown.z0, cells.z0 * side),
           std::min(shown.x1, cells.x1 * side), std::min(shown.z1, cells.z1 * side)};
}

class ViewCommand final : public RecipeHandler {
  void declare(OptionList& visit) override {
    visit("source", recipe_,
          {"A recipe, a layout, a world, or a heightmap to use a default recipe on"},
          {.use = Use::argument});
    visit("edit", edit_, {"Add the tools, which change the recipe and its log"},
          {.excludes = {"output", "recipe", "seed"}});
    visit("output", output_, {"Write the page as it is now to this folder, for any web server"},
          {"DIR"});
    visit("port", port_,
          {"The port on 127.0.0.1, or 0 for any", "the same for the same source, if it is free",
           between(0, 65535)});
    visit("no_serve", no_serve_, {"Write the page and stop"},
          {.needs = {"output"}, .excludes = {"port"}});
    declare_region(visit);
    visit("layer", layers_, {"Show only this layer"}, {"LAYER"});
    visit("still", options_.still_layers, {"Bake no wind for this layer"}, {"LAYER"});
    visit("recipe", layouts_recipe_,
          {"With a layout or a world: the recipe that has its terrain and models"});
    visit("terrain_image", options_.terrain_image,
          {"A PNG or JPEG colour map to stretch over the terrain"});
    declare_loading(visit);
    declare_heightmap(visit);
  }

  void run() override {
    if (!no_serve_ && !(host_->serve && host_->idle)) {
      refuse("view", "only the command line can serve a page", "give --output and --no-serve");
    }
    poll();
    options_.title = path_text(recipe_.filename());
    // Any folder counts as a world, so that read_world can say what is wrong with it.
    const bool world = !host_->scene && (is_world(recipe_) || is_folder(recipe_));
    const bool stored = world || is_layout_path(recipe_);
    if (!stored && !layouts_recipe_.empty()) {
      refuse("--recipe", "it goes with a layout", "leave it out");
    }
    if (edit_ && (stored || host_->scene || is_raster_file(recipe_))) {
      refuse("--edit", "only a recipe's file has somewhere to keep edits",
             "view the recipe, or make one for a heightmap with `strew init`");
    }
    if (!stored && !host_->scene && output_.empty()) {
      view_live();
      return;
    }
    std::optional<TemporaryFolder> temporary;
    const Path folder = output_.empty() ? temporary.emplace().path : output_;
    const ViewerPage page = stored ? view_stored(folder, world) : view_recipe(folder);
    warn(warnings_);
    const auto announce = [&](const char* key, const std::string& where) {
      report({{key, where}, {"instances", page.instances}},
             fmt::format("{} instances: {}\n", page.instances, printable(where)),
             JsonSpacing::compact);
    };
    if (no_serve_) {
      announce("page", path_text(page.folder / "index.html"));
      return;
    }
    const Server server = listen(live::written_site(page));
    announce("url", address_of(server));
    await_interrupt();
  }

  void view_live() {
    live::RecipeSource source{recipe_, {allow_outside_files_}, seed_};
    if (!options_.terrain_image.empty()) {
      source.other_files = {options_.terrain_image};
    }
    if (is_raster_file(recipe_)) {
      source.default_recipe = [this] { return load_recipe_or_heightmap(); };
    } else {
      refuse_heightmap_flags(path_text(recipe_));
    }
    live::Session session(std::move(source), {options_, region(), layers_, axes_, edit_}, *host_,
                          control_);
    const live::LiveSite site(session);
    const Server server = listen(std::cref(site));
    const std::string url = address_of(server) + (edit_ ? "#key=" : "") + site.key();
    report({{"url", url}}, url + "\n", JsonSpacing::compact);
    await_interrupt();
    session.close();
  }

  // A server that is started again comes back at the same address, where its pages are waiting.
  [[nodiscard]] Server listen(const Answer& answer) const {
    constexpr int kFirstPort = 20'000;
    constexpr int kPorts = 10'000;
    const std::uint64_t hash =
        hash_text(0, path_text(platform::absolute(recipe_).lexically_normal()));
    try {
      return host_->serve(port_.value_or(kFirstPort + static_cast<int>(hash % kPorts)),
                          live::guarded(answer));
    } catch (const Error&) {
      if (port_) {
        throw;
      }
      return host_->serve(0, live::guarded(answer));
    }
  }

  static std::string address_of(const Server& server) {
    return fmt::format("http://127.0.0.1:{}/", server.port);
  }

  void await_interrupt() const {
    note({"", "Open that in a browser; Ctrl-C stops the server.", ""});
    while (host_->idle()) {
    }
  }

  void show_ground(const Recipe& recipe) {
    options_.surfaces = recipe.surfaces;
    if (recipe.terrain.heights) {
      options_.terrain = recipe.terrain;
    }
  }

  // A whole map of what a game places at run time is too much to show.
  void leave_out_runtime_layers(const std::vector<LayerInfo>& layers) {
    const auto at_run_time = [](const LayerInfo& layer) { return layer.runtime; };
    if (!layers_.empty() || region_ || std::all_of(layers.begin(), layers.end(), at_run_time)) {
      return;
    }
    for (const LayerInfo& layer : layers) {
      if (layer.runtime) {
        warnings_.push_back({fmt::format("layer \"{}\"", layer.name),
                             "it is placed at run time, so it is not shown",
                             "give a --region, or name it with --layer"});
      } else {
        layers_.push_back(layer.name);
      }
    }
  }

  ViewerPage view_recipe(const Path& folder) {
    const Scene scene = load_scene();
    show_ground(scene.recipe());
    leave_out_runtime_layers(scene.info().layers);
    const ScatterOptions choice{.region = region(), .layers = layers_, .control = control_};
    const auto source = [&](Sink& sink) { warn(scatter(scene, sink, choice).warnings); };
    return write_viewer(folder, source, options_, warnings_);
  }

  ViewerPage view_stored(const Path& folder, bool is_a_world) {
    if (seed_ || !layers_.empty() || (region_ && !is_a_world)) {
      refuse(seed_             ? "--seed"
             : layers_.empty() ? "--region"
                               : "--layer",
             "a layout, or a world's cell, is shown whole, as it is",
             "leave it out, or view the recipe");
    }
    std::optional<World> world;
    std::optional<LayoutParts> parts;
    Layout layout;
    if (is_a_world) {
      load_world_models(world.emplace(read_world(recipe_)), warnings_);
      if (region_) {
        narrow_world(*world, *region());
      }
    } else if (parts = open_layout_parts(recipe_, warnings_); !parts) {
      layout = read_layout(recipe_, warnings_);
    }
    if (!layouts_recipe_.empty()) {
      Recipe recipe;
      cancellably(
          [&] { recipe = load_recipe(layouts_recipe_, {allow_outside_files_}, warnings_); });
      const Scene scene = plan(std::move(recipe));
      show_ground(scene.recipe());
      borrow_models(world ? world->info : parts ? parts->info : layout.info, scene.info());
    }
    const auto source = [&](Sink& sink) {
      world ? replay(*world, sink, warnings_) : parts ? parts->replay(sink) : replay(layout, sink);
    };
    return write_viewer(folder, source, options_, warnings_);
  }

  Path output_, layouts_recipe_;
  std::optional<int> port_;
  bool edit_ = false, no_serve_ = false;
  Names layers_;
  ViewerOptions options_;
  Warnings warnings_;
};

}  // namespace

void add_view_commands(Registry& registry) {
  add<PreviewCommand>(registry, "preview",
                      "Draw a recipe as a map: shaded relief, with its instances and coordinates");
  add<ViewCommand>(
      registry, "view",
      "Fly through a recipe, a layout or a world in a browser, and paint a recipe by eye");
}

}  // namespace strew::command
