// strew build: a recipe in, a folder of cells out.

#include <charconv>
#include <limits>

#include "console.hpp"
#include "coordinates.hpp"
#include "recipe_options.hpp"
#include "strew/io/rasters.hpp"
#include "world_report.hpp"

namespace strew::cli::build_command {
namespace {

namespace fs = std::filesystem;

std::optional<Shard> shard_from(const Arguments& arguments) {
  if (!arguments.has("--shard")) {
    return std::nullopt;
  }
  const std::string text = arguments.text("--shard");
  const auto read = [](std::string_view digits, int& number) {
    const char* end = digits.data() + digits.size();
    const auto result = std::from_chars(digits.data(), end, number);
    return result.ec == std::errc() && result.ptr == end;
  };
  const std::size_t slash = text.find('/');
  Shard shard;
  if (slash == std::string::npos || !read(text.substr(0, slash), shard.index) ||
      !read(text.substr(slash + 1), shard.count)) {
    throw Error(ErrorKind::usage, "--shard", "\"" + text + "\" is not I/N",
                "give this shard's number, from 0, and how many there are, such as 0/8");
  }
  return shard;
}

BuildOptions options_from(const Arguments& arguments) {
  BuildOptions options{.shard = shard_from(arguments),
                       .ignore_cache = arguments.has("--ignore-cache")};
  options.cell_size = static_cast<int>(
      arguments.whole("--cell", 1, std::numeric_limits<int>::max()).value_or(options.cell_size));
  const std::string format = arguments.text("--format", options.format);
  const std::string extension =
      lower_extension(to_path((format.starts_with('.') ? "cell" : "cell.") + format));
  options.format = extension.size() < format.size() ? format : extension.substr(1);
  const fs::path recipe = arguments.path("RECIPE");
  options.files = {is_raster_file(recipe) ? fs::path() : recipe.parent_path(),
                   std::chrono::system_clock::now()};
  if (Coordinates(arguments).space() != Space::gltf && options.format == "csv") {
    throw Error(ErrorKind::usage, "--space", "a world's cells are always in Strew's own space",
                "leave it out, or write one table with `strew scatter`");
  }
  check_build_options(options);
  return options;
}

int run(const Arguments& arguments) {
  BuildOptions options = options_from(arguments);
  Job job("building", arguments);
  options.control = job.control();
  const Scene scene(recipe_from(arguments), options.control);
  job.clear();
  print_warnings(scene.warnings());
  const BuildReport report = build_world(scene, arguments.path("--output"), options);
  job.clear();
  print_build(report, arguments);
  return kDone;
}

const Registration registration(
    {"build", "Write a recipe as a folder of cells, or bring such a folder up to date",
     with_recipe_options({
         {"-o,--output", "DIR", "The world's folder", Use::required},
         {"--cell", "METRES", "The side of a cell, in whole metres (default 256)"},
         {"--format", "NAME",
          "The cells' format: glb (the default), gltf, strew, csv, usda or tscn"},
         {"--shard", "I/N", "Only share I, from 0, of N; strew merge joins them"},
         {"--ignore-cache", "", "Read every input and compute every cell again"},
         {"--json", "", "Print the summary as JSON"},
         threads_option(),
         max_instances_option(),
     }),
     run});

}  // namespace
}  // namespace strew::cli::build_command
