// strew preview: a map of a recipe, once or on every save.

#include "strew/io/preview.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "console.hpp"
#include "coordinates.hpp"
#include "io/text/json_writer.hpp"
#include "recipe_options.hpp"
#include "strew/editor.hpp"
#include "strew/io/overwriting.hpp"
#include "strew/io/rasters.hpp"

namespace strew::cli::preview_command {
namespace {

namespace fs = std::filesystem;

PreviewOptions options_from(const Arguments& arguments) {
  if (lower_extension(arguments.path("--output")) != ".png") {
    throw Error(ErrorKind::usage, arguments.text("--output"), "a preview is a PNG",
                "end its name with .png");
  }
  PreviewOptions options;
  options.scatter.region = region_from(arguments);
  options.scatter.layers = arguments.texts("--layer");
  if (const auto width = arguments.whole("--width", kLeastPreviewWidth, kMostPreviewWidth)) {
    options.width = static_cast<int>(*width);
  }
  return options;
}

void print_result(const Arguments& arguments, const Preview& preview) {
  std::uint64_t instances = 0;
  for (const LayerReport& layer : preview.report.layers) {
    instances += layer.instances;
  }
  if (arguments.has("--json")) {
    const Window& map = preview.map;
    JsonWriter json;
    json.begin_object().member("output", arguments.text("--output")).member("instances", instances);
    Coordinates(arguments).write(json, "region", preview.report.region);
    json.key("map").begin_object().member("column", map.column).member("row", map.row);
    json.member("columns", map.columns).member("rows", map.rows).end_object();
    fmt::print("{}\n", json.end_object().text());
  } else {
    fmt::print("{}: {} instances\n", printable(arguments.text("--output")), instances);
  }
  std::fflush(stdout);
}

PreviewOverlay density_overlay(const Scene& scene, const std::string& layer,
                               const PreviewOptions& options) {
  const int samples = std::min(options.width.value_or(1280), 2048);
  DensityMap map = density_map(scene, layer,
                               {options.scatter.region, samples, samples, options.scatter.control});
  for (float& value : map.image.values) {
    value *= static_cast<float>(map.full);
  }
  return {std::move(map.image), map.region, map.full > 0 ? map.full : 1, "density of " + layer};
}

void draw(const Arguments& arguments, PreviewOptions options) {
  const fs::path output = arguments.path("--output");
  Recipe recipe = recipe_from(arguments);
  refuse_overwriting(output, inputs_of(arguments, recipe));
  Job job("Drawing", arguments);
  options.scatter.control = job.control();
  const Scene scene(std::move(recipe), job.control());
  job.clear();
  print_warnings(scene.warnings());
  if (arguments.has("--density")) {
    options.overlay = density_overlay(scene, arguments.text("--density"), options);
  }
  const Preview preview = draw_preview(scene, options);
  job.clear();
  print_warnings(preview.report.warnings);
  write_image(output, preview.image, {.srgb = true});
  print_result(arguments, preview);
}

/// When each file was last written, and its size. A missing file has a state too.
using Stamps = std::vector<std::pair<fs::file_time_type, std::uintmax_t>>;

Stamps stamps_of(const std::vector<fs::path>& files) {
  Stamps stamps;
  std::error_code ignored;
  for (const fs::path& file : files) {
    stamps.emplace_back(fs::last_write_time(file, ignored), fs::file_size(file, ignored));
  }
  return stamps;
}

// Returns once the files differ from `drawn` and have stopped changing.
void await_save(const std::vector<fs::path>& files, const Stamps& drawn) {
  for (Stamps before = drawn;;) {
    // Ctrl-C may have come after the last drawing's work, and before its end.
    if (Job::interrupted()) {
      throw Error(ErrorKind::cancelled, "", "cancelled", "");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    Stamps now = stamps_of(files);
    if (now != drawn && now == before) {
      return;
    }
    before = std::move(now);
  }
}

[[noreturn]] void watch(const Arguments& arguments, const PreviewOptions& options) {
  fmt::print(stderr, "Redrawing on every save; Ctrl-C stops.\n");
  while (true) {
    // Taken before drawing, so that a save during it is not missed.
    const std::vector<fs::path> files = inputs_of(arguments);
    const Stamps drawn = stamps_of(files);
    try {
      draw(arguments, options);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::cancelled) {
        throw;
      }
      print_error(error.what());
    }
    if (inputs_of(arguments) == files) {
      await_save(files, drawn);
    }
  }
}

int run(const Arguments& arguments) {
  const PreviewOptions options = options_from(arguments);
  if (arguments.has("--watch")) {
    watch(arguments, options);
  }
  draw(arguments, options);
  return kDone;
}

const Registration registration({
    "preview",
    "Draw a recipe as a map: shaded relief, with instances coloured by layer",
    with_recipe_options({
        {"-o,--output", "FILE.png", "Where to write the map", Use::required},
        region_option(),
        {"--layer", "NAME", "Show only this layer; may be repeated", Use::repeated},
        {"--density", "LAYER", "Wash the map with this layer's density, strokes included"},
        {"--width", "PIXELS", "From 256 to 8192 (default: 1280 on the longer side)"},
        {"--watch", "", "Draw again whenever the recipe, or a file that it names, is saved"},
        {"--json", "", "Print the result as JSON"},
        threads_option(),
        max_instances_option(),
    }),
    run,
});

}  // namespace
}  // namespace strew::cli::preview_command
