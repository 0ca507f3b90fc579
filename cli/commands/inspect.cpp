// strew inspect: hands a file to the inspector of its kind.

#include "inspect/inspect.hpp"

#include <map>
#include <system_error>

#include "coordinates.hpp"
#include "plant_jobs.hpp"
#include "recipe_options.hpp"
#include "terrain_options.hpp"

namespace strew::cli {
namespace {

std::map<FileKind, Inspector>& inspectors() {
  static std::map<FileKind, Inspector> all;
  return all;
}

int run(const Arguments& arguments) {
  const std::filesystem::path path = arguments.path("FILE");
  refuse_builtin(path);
  std::error_code failure;
  if (!std::filesystem::exists(std::filesystem::status(path, failure))) {
    throw Error(ErrorKind::input, to_text(path), "cannot read it: " + failure.message(),
                "check the path and its spelling");
  }
  for (const auto& [kind, inspector] : inspectors()) {
    if (inspector.accepts(path)) {
      if (kind != FileKind::raster) {
        refuse_terrain_options(arguments, to_text(path));
      }
      inspector.print(path, arguments);
      return kDone;
    }
  }
  throw Error(ErrorKind::input, to_text(path), "it is of no kind that Strew reads",
              "give a heightmap, a mask, a glTF model, a recipe, a layout or a world");
}

const Registration registration(
    {"inspect", "Describe a heightmap, a mask, a model, a recipe, a layout or a world",
     with_terrain_options({{"FILE", "FILE", "The file to describe", Use::required},
                           {"--json", "", "Print JSON"},
                           space_option(),
                           outside_files_option()}),
     run});

}  // namespace

InspectorRegistration::InspectorRegistration(const Inspector& inspector) {
  inspectors().emplace(inspector.kind, inspector);
}

}  // namespace strew::cli
