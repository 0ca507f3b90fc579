// Puts a page together, and gives it its place in one step.

#include "io/viewer/page.hpp"

#include <nlohmann/json.hpp>

#include "recipe/layer_names.hpp"
#include "strew/io.hpp"

namespace strew {
namespace {

using viewer::Draft;
using viewer::EmbeddedFile;

constexpr const char* kPageFolder = "strew-view";  // index.html refers to it by name.
constexpr double kVerge = 16;                      // Metres of ground around the region.

std::string joined(const EmbeddedFile& file) {
  std::string text;
  for (const std::string_view piece : file.pieces) {
    text += piece;
  }
  return text;
}

// Returns index.html, which alone lies outside the page's own folder.
std::string write_code(Draft& draft) {
  const std::vector<EmbeddedFile> three = viewer::three_files();
  if (three.empty()) {
    throw Error(ErrorKind::usage, "", "this build of Strew has no three.js, which the viewer needs",
                "run \"npm ci\" in Strew's source folder, and build again");
  }
  for (const EmbeddedFile& file : three) {
    draft.write("three/" + std::string(file.name), bytes_of(joined(file)));
  }
  std::string index;
  for (const EmbeddedFile& file : viewer::page_files()) {
    if (file.name == "viewer/index.html") {
      index = joined(file);
    } else {
      draft.write(std::string(file.name), bytes_of(joined(file)));
    }
  }
  return index;
}

// Returns its name in the page; empty for an empty path.
std::string copy_ground_image(const std::filesystem::path& image, Draft& draft) {
  if (image.empty()) {
    return "";
  }
  const FileBytes file = read_file(image);
  const bool is_png = text_of(file.bytes).starts_with("\x89PNG");
  if (!is_png && !text_of(file.bytes).starts_with("\xFF\xD8\xFF")) {
    throw Error(ErrorKind::input, path_text(image), "a browser cannot show it",
                "save it as a PNG or a JPEG");
  }
  std::string name = is_png ? "ground/colour.png" : "ground/colour.jpg";
  draft.write(name, file.bytes);
  return name;
}

Json write_surfaces(const std::map<std::string, Surface>& surfaces, Draft& draft) {
  std::map<SharedModel, std::string> files;
  Json json = Json::array();
  for (const auto& [name, surface] : surfaces) {
    if (!surface.model) {
      throw Error(ErrorKind::usage, "surface " + name, "it has no model", "load it first");
    }
    const auto [file, fresh] =
        files.emplace(surface.model, "ground/surface_" + std::to_string(files.size()) + ".glb");
    if (fresh) {
      write_model(draft.add(file->second), *surface.model);
    }
    json.push_back({{"model", file->second}, {"matrix", matrix_of(surface)}});
  }
  return json;
}

}  // namespace

Draft::Draft(const std::filesystem::path& folder)
    : folder_(folder), draft_(folder / ".strew-view.draft") {
  std::error_code ignored;
  const std::filesystem::path index = folder / "index.html";
  const std::filesystem::path page = folder / kPageFolder;
  const auto refuse = [](const std::filesystem::path& path) {
    throw Error(ErrorKind::usage, path_text(path), "it is in the way, and is not an earlier view's",
                "choose another folder");
  };
  if (std::filesystem::exists(index, ignored) &&
      text_of(read_file(index).bytes).find("./strew-view/viewer/main.js") == std::string::npos) {
    refuse(index);
  }
  if (std::filesystem::exists(page, ignored) &&
      !std::filesystem::exists(page / "scene.json", ignored)) {
    refuse(page);
  }
  std::filesystem::remove_all(draft_, ignored);
}

Draft::~Draft() {
  std::error_code ignored;
  std::filesystem::remove_all(draft_, ignored);
}

std::filesystem::path Draft::add(const std::string& name) {
  files_.push_back(kPageFolder + ("/" + name));
  return resolve_path(draft_ / "new", name);
}

std::vector<std::string> Draft::publish(std::string_view index_html) {
  write_file(folder_ / "index.html", bytes_of(index_html));
  files_.emplace_back("index.html");
  const std::filesystem::path page = folder_ / kPageFolder;
  std::error_code failure;
  std::filesystem::rename(page, draft_ / "old", failure);  // There may be none.
  std::filesystem::rename(draft_ / "new", page, failure);
  if (failure) {
    throw Error(ErrorKind::output, path_text(page), "cannot replace it: " + failure.message(),
                "close whatever is using it, or choose another folder");
  }
  return files_;
}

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
  viewer::Cells cells(draft);
  source(cells);
  const LayoutInfo& info = cells.info();
  const Region& region = info.region;
  for (const std::string& name : options.still_layers) {
    index_of_layer(info.layers, name, "still layers");
  }

  const Region around{region.x0 - kVerge, region.z0 - kVerge, region.x1 + kVerge,
                      region.z1 + kVerge};
  const Terrain ground =
      options.terrain ? *options.terrain : viewer::guess_ground(cells.places(), around);
  Json scene{{"title", options.title},
             {"region", {region.x0, region.z0, region.x1, region.z1}},
             {"walker", {cells.meadow().x, cells.meadow().z}},
             {"layers", write_assets(info, options.still_layers, draft, warnings)},
             {"files", cells.files()},
             {"ground", write_ground(ground, around, draft)},
             {"surfaces", write_surfaces(options.surfaces, draft)},
             {"draws_ground", options.terrain || options.surfaces.empty()}};
  if (!image.empty()) {
    scene["ground"]["image"] = image;
  }
  draft.write("scene.json", bytes_of(json_text(scene)));
  return {folder, draft.publish(index), cells.instances()};
}

}  // namespace strew
