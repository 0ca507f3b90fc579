// Puts a page together. bindings/viewer/manifest.js describes scene.json.

#include "strew/io/viewer.hpp"

#include "io/viewer/assets.hpp"
#include "io/viewer/cells.hpp"
#include "io/viewer/embedded.hpp"
#include "io/viewer/ground.hpp"
#include "strew/io/models.hpp"

namespace strew {
namespace {

using namespace viewer;

constexpr double kVerge = 16;  // Metres of ground around the region.

std::string joined(const EmbeddedFile& file) {
  std::string text;
  for (const char* piece : file.pieces) {
    text += piece;
  }
  return text;
}

// Returns index.html, which alone lies outside the page's own folder.
std::string write_code(Draft& draft) {
  const std::vector<EmbeddedFile> three = three_files();
  if (three.empty()) {
    throw Error(ErrorKind::usage, "", "this build of Strew has no three.js, which the viewer needs",
                "run \"npm ci\" in Strew's source folder, and build again");
  }
  for (const EmbeddedFile& file : three) {
    draft.write("three/" + std::string(file.name), bytes_of(joined(file)));
  }
  std::string index;
  for (const EmbeddedFile& file : page_files()) {
    if (file.name == "viewer/index.html") {
      index = joined(file);
    } else {
      draft.write(std::string(file.name), bytes_of(joined(file)));
    }
  }
  return index;
}

void write_surfaces(const std::map<std::string, Surface>& surfaces, Draft& draft,
                    JsonWriter& json) {
  std::map<SharedModel, std::string> files;
  json.begin_array();
  for (const auto& [name, surface] : surfaces) {
    if (!surface.model) {
      throw Error(ErrorKind::usage, "surface " + name, "it has no model", "load it first");
    }
    const auto [file, fresh] =
        files.emplace(surface.model, "ground/surface_" + std::to_string(files.size()) + ".glb");
    if (fresh) {
      write_model(draft.add(file->second), *surface.model);
    }
    json.begin_object().member("model", file->second).key("matrix").begin_array();
    for (const double number : matrix_of(surface)) {
      json.value(number);
    }
    json.end_array().end_object();
  }
  json.end_array();
}

}  // namespace

ViewerPage write_viewer(const std::filesystem::path& folder,
                        const std::function<void(Sink&)>& source, const ViewerOptions& options,
                        Warnings& warnings) {
  if (!options.terrain && !options.terrain_image.empty()) {
    throw Error(ErrorKind::usage, path_text(options.terrain_image),
                "there is no terrain to stretch it over",
                options.surfaces.empty() ? "give the recipe too, with --recipe"
                                         : "leave it out: surfaces keep their own materials");
  }
  Draft draft(folder);
  const std::string index = write_code(draft);
  const std::string image = copy_ground_image(options.terrain_image, draft);
  Cells cells(draft);
  source(cells);
  const LayoutInfo& info = cells.info();
  const Region& region = info.region;
  check_still_layers(info, options.still_layers);

  JsonWriter json;
  json.begin_object().member("title", options.title);
  json.key("region").numbers({region.x0, region.z0, region.x1, region.z1});
  json.key("walker").numbers({cells.meadow().x, cells.meadow().z});
  write_assets(info, options.still_layers, draft, json.key("layers"), warnings);
  cells.describe(json.key("files"));
  const Region around{region.x0 - kVerge, region.z0 - kVerge, region.x1 + kVerge,
                      region.z1 + kVerge};
  write_ground(options.terrain ? *options.terrain : guess_ground(cells.places(), around), around,
               image, draft, json.key("ground"));
  write_surfaces(options.surfaces, draft, json.key("surfaces"));
  json.member("draws_ground", options.terrain || options.surfaces.empty());
  draft.write("scene.json", bytes_of(json.end_object().text()));
  return {folder, draft.publish(index), cells.instances()};
}

}  // namespace strew
