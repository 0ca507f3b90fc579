// strew scatter: a recipe in, a layout out.

#include "strew/scatter.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <fstream>
#include <iterator>
#include <optional>
#include <system_error>
#include <utility>

#include "console.hpp"
#include "glb_guard.hpp"
#include "recipe_options.hpp"
#include "report.hpp"
#include "strew/io/file_set.hpp"
#include "strew/io/layouts.hpp"
#include "strew/io/overwriting.hpp"
#include "strew/io/recipes.hpp"
#include "strew/io/text_file.hpp"

namespace strew::cli::scatter_command {
namespace {

namespace fs = std::filesystem;

fs::path assets_path(const Arguments& arguments) {
  return arguments.path("--output").replace_extension(".assets.glb");
}

// write_assets commits its file at once, so it writes a hidden draft, whose bytes then wait.
void add_assets(FileSet& files, const fs::path& path, const LayoutInfo& info) {
  const fs::path draft = path.parent_path() / to_path(".part." + to_text(path.filename()));
  try {
    write_assets(draft, info);
  } catch (const Error& error) {
    const auto& [place, problem, fix] = error.message();
    throw Error(error.kind(), place == to_text(draft) ? to_text(path) : place, problem, fix);
  }
  std::error_code ignored;
  const std::uintmax_t size = fs::file_size(draft, ignored);
  std::string bytes;
  {
    std::ifstream stream(draft, std::ios::binary);
    bytes.assign(std::istreambuf_iterator<char>(stream), {});
  }
  fs::remove(draft, ignored);
  if (bytes.size() != size) {
    throw Error(ErrorKind::output, to_text(path), "its draft cannot be read back", "try again");
  }
  files.add_text(path, bytes);
}

void check_outputs(const Arguments& arguments, const WriteOptions& options) {
  const fs::path output = arguments.path("--output");
  check_layout_output(output, options);
  std::vector<fs::path> inputs = inputs_of(arguments);
  if (!options.terrain_image.empty()) {
    inputs.push_back(options.terrain_image);
  }
  refuse_overwriting(output, inputs);
  if (arguments.has("--assets")) {
    refuse_overwriting(assets_path(arguments), inputs);
  }
  if (arguments.has("--report")) {
    refuse_overwriting(arguments.path("--report"), inputs);
    if (is_same_file(output, arguments.path("--report"))) {
      throw Error(ErrorKind::usage, "--report", "it names the same file as -o",
                  "choose another name");
    }
  }
}

int run(const Arguments& arguments) {
  WriteOptions writing{.ids = arguments.has("--ids"),
                       .nodes = arguments.has("--nodes"),
                       .terrain_image = arguments.path("--terrain-image"),
                       .space = Coordinates(arguments).space()};
  if (arguments.has("--terrain") || arguments.has("--terrain-image")) {
    writing.terrain.emplace();
  }
  check_outputs(arguments, writing);
  ScatterOptions options{.region = region_from(arguments),
                         .layers = arguments.texts("--layer"),
                         .full_report = arguments.has("--report")};
  Job job("scattering", arguments);
  options.control = job.control();

  Recipe recipe = recipe_from(arguments);
  check_layer_names(recipe, options.layers, "--layer");
  if (writing.terrain) {
    writing.terrain = recipe.terrain.heights ? std::optional(recipe.terrain) : std::nullopt;
    writing.surfaces = recipe.surfaces;
    if (!writing.terrain && !writing.terrain_image.empty()) {
      throw Error(ErrorKind::usage, "--terrain-image", "the recipe has no heightmap to colour",
                  "use --terrain: surfaces keep their own materials");
    }
  }
  std::optional<TextFile> report_file;
  if (options.full_report) {
    report_file.emplace(arguments.path("--report"));
  }
  std::unique_ptr<Sink> sink = open_layout(arguments.path("--output"), writing);
  const Scene scene(std::move(recipe), options.control);
  job.clear();
  print_warnings(scene.warnings());
  sink = guard_glb_size(std::move(sink), arguments.path("--output"), scene, options);
  std::string written = printable(to_text(arguments.path("--output")));
  FileSet models;
  if (arguments.has("--assets")) {
    add_assets(models, assets_path(arguments), scene.info());
    written += " and " + printable(to_text(assets_path(arguments)));
  }
  Report report = scatter(scene, *sink, options);
  models.commit();
  job.clear();
  print_warnings(report.warnings);

  report.warnings.insert(report.warnings.begin(), scene.warnings().begin(), scene.warnings().end());
  const std::string output = to_text(arguments.path("--output"));
  const std::string json = report_json(report, output, Coordinates(arguments), options.full_report);
  if (report_file) {
    report_file->commit(json);
  }
  fmt::print("{}",
             arguments.has("--json") ? json : report_table(report) + "wrote " + written + "\n");
  return kDone;
}

const Registration registration(
    {"scatter", "Place a recipe's instances and write them as a layout",
     with_recipe_options({
         {"-o,--output", "OUT", "The layout; its extension picks the format, such as .glb or .csv",
          Use::required},
         region_option(),
         {"--layer", "NAME", "Only this layer; may be repeated", Use::repeated},
         {"--assets", "", "Also write the models, as NAME.assets.glb, for the engine importers"},
         {"--ids", "", "glTF: add each instance's id"},
         {"--nodes", "", "glTF: plain nodes, for readers that lack instancing"},
         {"--terrain", "", "glTF, USD, Godot: add the ground as a mesh"},
         {"--terrain-image", "FILE",
          "glTF, USD, Godot: add the ground, coloured by this PNG or JPEG"},
         {"--report", "FILE.json", "Write densities, and how many candidates each rule took"},
         {"--json", "", "Print the summary as JSON"},
         threads_option(),
         max_instances_option(),
     }),
     run});

}  // namespace
}  // namespace strew::cli::scatter_command
