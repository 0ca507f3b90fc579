// demo: an example project, and its scene.

#include "demo/demo.hpp"

#include <fmt/format.h>

#include "commands/handler.hpp"
#include "io/file/embedded.hpp"
#include "io/file/files.hpp"
#include "strew/io.hpp"

namespace strew::command {
namespace {

class DemoCommand final : public Handler {
  void declare(OptionList& visit) override {
    visit("folder", folder_, {"Where to write it", "strew- and the example's name"},
          {"DIR", Use::optional_argument});
    visit("example", example_, {"Which project to write"},
          {.choices = {"valley", "alpine", "jungle", "meadow", "park"}});
  }

  void run() override {
    if (folder_.empty()) {
      folder_ = to_path("strew-" + example_);
    }
    const Path recipe = folder_ / to_path(example_ + ".json");
    const Path scene_file = folder_ / to_path(example_ + ".glb");
    const Path map = folder_ / "preview.png";
    const Path colour = folder_ / "colour.png";
    poll();
    write_project(recipe);

    Warnings warnings;
    const Scene scene(load_recipe(recipe, {}, warnings), control_);
    warn(warnings);
    warn(scene.warnings());
    const std::unique_ptr<Sink> sink =
        open_layout(scene_file, {.terrain = scene.recipe().terrain, .terrain_image = colour});
    const Report placed = scatter(scene, *sink, {.control = control_});
    warn(placed.warnings);
    write_image(map, draw_preview(scene, {.scatter = {.control = control_}}).image, {.srgb = true});

    std::uint64_t instances = 0;
    for (const LayerReport& layer : placed.layers) {
      instances += layer.instances;
    }
    const auto shown = [](const Path& path) { return printable(path_text(path)); };
    report({{"recipe", path_text(recipe)},
            {"scene", path_text(scene_file)},
            {"map", path_text(map)},
            {"instances", instances}},
           fmt::format("The recipe:  {}  (change it, and run this again)\n"
                       "The scene:   {}  ({} instances, for any glTF viewer that has instancing)\n"
                       "The map:     {}\n\n"
                       "To fly through it in wind, with strew on your path:\n  strew view {} "
                       "--terrain-image {}\n",
                       shown(recipe), shown(scene_file), instances, shown(map),
                       printable(shell_word(recipe)), printable(shell_word(colour))));
  }

  // The files are there to be played with, so only those that are missing are written.
  void write_project(const Path& recipe) const {
    std::error_code ignored;
    if (!is_file(recipe) && is_folder(folder_) && !fs::is_empty(folder_, ignored)) {
      refuse(path_text(folder_), "it holds other files, which the example's could be mixed up with",
             "name a new or an empty folder");
    }
    // The recipe comes first, since it marks the folder as this example's.
    std::vector<EmbeddedFile> files = example_files();
    std::partition(files.begin(), files.end(), [&](const EmbeddedFile& file) {
      return file.name == fmt::format("{0}/{0}.json", example_);
    });
    for (const EmbeddedFile& file : files) {
      const Path path = folder_ / to_path(file.name).filename();
      if (file.name.starts_with(example_ + "/") && !is_taken(path)) {
        write_file(path, bytes_of(joined(file)));
      }
    }
    if (example_ == "valley") {
      demo::write_valley(folder_, control_);
      return;
    }
    if (example_ == "alpine") {
      demo::write_valley(folder_ / "valley", control_);
    }
    demo::write_ground(recipe, control_);
  }

  Path folder_;
  std::string example_ = "valley";
};

}  // namespace

void add_demo_commands(Registry& registry) {
  add<DemoCommand>(registry, "demo", "Write an example project and its scene");
}

}  // namespace strew::command
