// The viewer's page: its terrain, models and instances, and the file that holds them.
#include "io/viewer/page.hpp"
#include "io/raster/open.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "base/lists.hpp"
#include "base/names.hpp"
#include "builtin/sculpt.hpp"
#include "io/gltf/writing.hpp"
#include "io/layout/formats.hpp"
#include "math/vector.hpp"
#include "recipe/validate.hpp"
#include "strew/bake.hpp"
#include "strew/io.hpp"

namespace strew::viewer {
// The page's terrain.
namespace {

constexpr int kTileQuads = 256;
constexpr int kMostCoarseQuads = 512;  // Along the longer side.

/// A run of samples along one axis, both ends included.
struct Span {
  int first = 0, last = 0;
};

Span covering(double from, double to, double origin, double spacing, int samples) {
  const double first = std::clamp(std::floor((from - origin) / spacing), 0.0, samples - 2.0);
  const double last = std::clamp(std::ceil((to - origin) / spacing), first + 1, samples - 1.0);
  return {static_cast<int>(first), static_cast<int>(last)};
}

// Floats: the numbers of columns and rows, each column's and row's index, then the heights.
void add_grid(const Raster& heights, double scale, Span across, Span down, int stride,
              std::vector<float>& out) {
  const auto columns =
      gltf::ground_lines(across.first, across.last - across.first + 1, stride, heights.columns());
  const auto rows =
      gltf::ground_lines(down.first, down.last - down.first + 1, stride, heights.rows());
  out.insert(out.end(), {static_cast<float>(columns.size()), static_cast<float>(rows.size())});
  out.insert(out.end(), columns.begin(), columns.end());
  out.insert(out.end(), rows.begin(), rows.end());
  std::vector<float> line(columns.back() - columns.front() + 1);
  for (const int row : rows) {
    heights.read({columns.front(), row, static_cast<int>(line.size()), 1}, line.data());
    for (const int column : columns) {
      out.push_back(static_cast<float>(line[column - columns.front()] * scale));
    }
  }
}

// Calls `visit(index, share)` for the four samples around a place given from 0 to 1.
template <class Visit>
void for_corners(int side, double u, double v, const Visit& visit) {
  const double x = std::clamp(u, 0.0, 1.0) * (side - 1);
  const double z = std::clamp(v, 0.0, 1.0) * (side - 1);
  const int column = std::min(static_cast<int>(x), side - 2);
  const int row = std::min(static_cast<int>(z), side - 2);
  for (int corner = 0; corner < 4; ++corner) {
    const int right = column + corner % 2;
    const int below = row + corner / 2;
    visit(below * side + right, (1 - std::abs(x - right)) * (1 - std::abs(z - below)));
  }
}

std::string float_bytes(const std::vector<float>& floats) {
  return std::string(text_of(bytes_of(std::span(floats))));
}

// Tiles of the heights that cover `region`, and a coarse copy of them all for far away.
Json write_ground(const Terrain& terrain, const Region& region, PageFiles& page) {
  const TerrainFrame frame = frame_of(terrain);
  const Raster& heights = *terrain.heights;
  const Span across =
      covering(region.x0, region.x1, frame.origin.x, frame.spacing.x, heights.columns());
  const Span down = covering(region.z0, region.z1, frame.origin.z, frame.spacing.z, heights.rows());
  const int stride =
      (std::max(across.last - across.first, down.last - down.first) - 1) / kMostCoarseQuads + 1;
  constexpr std::array kTriangulations{"main", "anti", "checker", "main"};

  std::vector<float> coarse;
  std::vector<std::string> tiles;
  for (int row = down.first; row < down.last; row += kTileQuads) {
    for (int column = across.first; column < across.last; column += kTileQuads) {
      const Span columns{column, std::min(column + kTileQuads, across.last)};
      const Span rows{row, std::min(row + kTileQuads, down.last)};
      add_grid(heights, frame.height_scale, columns, rows, stride, coarse);
      if (stride > 1) {
        const auto make = [raster = terrain.heights, scale = frame.height_scale, columns, rows] {
          std::vector<float> fine;
          add_grid(*raster, scale, columns, rows, 1, fine);
          return float_bytes(fine);
        };
        tiles.push_back(page.put(fmt::format("ground/{}_{}.f32", column, row), make));
      }
    }
  }
  return {{"origin", {frame.origin.x, frame.origin.y, frame.origin.z}},
          {"spacing", {frame.spacing.x, frame.spacing.z}},
          {"quads", {heights.columns() - 1, heights.rows() - 1}},
          {"triangulation", kTriangulations.at(static_cast<std::size_t>(frame.triangulation))},
          {"fine", tiles},
          {"coarse", page.put("ground/all.f32", [bytes = float_bytes(coarse)] { return bytes; })}};
}

}  // namespace

// Multilevel interpolation of scattered points: each grid, twice as fine as the last, fits what the
// coarser ones missed. After Lee, Wolberg and Shin (1997), with bilinear patches for B-splines.
Terrain guess_ground(const std::vector<Point>& places, const Region& region) {
  const MapPoint size{region.x1 - region.x0, region.z1 - region.z0};
  constexpr double kDamping = 0.05;  // Lets a correction die away from its place.
  std::vector<float> heights(4, places.empty() ? 0.0F : static_cast<float>(places[0].y));
  int side = 2;
  const auto height_at = [&](double u, double v) {
    double height = 0;
    for_corners(side, u, v, [&](int index, double share) { height += heights[index] * share; });
    return height;
  };
  while (side <= kMostCoarseQuads) {
    const int finer = 2 * side - 1;
    std::vector<float> next(static_cast<std::size_t>(finer) * finer);
    std::vector<double> error(next.size());
    std::vector<double> weight(next.size(), kDamping);
    for (const Point& place : places) {
      const double u = (place.x - region.x0) / size.x;
      const double v = (place.z - region.z0) / size.z;
      const double miss = place.y - height_at(u, v);
      for_corners(finer, u, v, [&](int index, double share) {
        error[index] += miss * share;
        weight[index] += share;
      });
    }
    for (int i = 0; i < finer * finer; ++i) {
      const int row = i / finer;
      next[i] = static_cast<float>(height_at((i % finer) / (finer - 1.0), row / (finer - 1.0)) +
                                   error[i] / weight[i]);
    }
    heights = std::move(next);
    side = finer;
  }
  Terrain terrain;
  terrain.heights = make_raster(std::move(heights), side, side);
  terrain.size = size;
  terrain.origin = {region.x0, 0, region.z0};
  return terrain;
}

// The page's models and instances.
namespace {

template <class List, class Value>
bool is_listed(const List& list, const Value& value) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

// Whether a word of the name, as in "mossy_rocks" or "BigStone02", is of a thing that stands still.
bool names_a_prop(std::string_view name) {
  constexpr std::array<std::string_view, 13> kProps{
      "snag", "rock",  "stone", "boulder", "pebble", "cliff",   "decal",
      "log",  "stump", "fence", "debris",  "prop",   "building"};
  std::string word;
  bool after_capital = false;
  for (const char letter : std::string(name) + " ") {
    const bool capital = letter >= 'A' && letter <= 'Z';
    const bool small = letter >= 'a' && letter <= 'z';
    if (!small && !(capital && after_capital)) {
      if (is_listed(kProps, word) ||
          (word.ends_with('s') && is_listed(kProps, word.substr(0, word.size() - 1)))) {
        return true;
      }
      word.clear();
    }
    if (capital || small) {
      word += capital ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    after_capital = capital;
  }
  return false;
}

// A cone as large as the asset, if that is known.
SharedModel marker(const Bounds& bounds) {
  const float height = bounds.max.y > 0 ? bounds.max.y : 2;
  const float radius = bounds.max.x > bounds.min.x ? (bounds.max.x - bounds.min.x) / 2 : height / 4;
  sculpt::Part cone("marker", {.name = "marker", .base_color = {0.7F, 0.25F, 0.5F, 1}});
  cone.fan(sculpt::ring({}, radius, 6, {0.5F, 0.5F, 0.5F}), {sculpt::up(height)});
  Model model;
  std::move(cone).add_to(model);
  return std::make_shared<const Model>(std::move(model));
}

// Null if the layout has none and names no built-in one.
SharedModel model_of(const AssetInfo& asset) {
  if (asset.model) {
    return asset.model;
  }
  for (const std::string& name : builtin_model_names()) {
    if (asset.mesh == std::string(kBuiltinPrefix) + name ||
        (asset.mesh.empty() && asset.name == name)) {
      return builtin_model(name);
    }
  }
  return nullptr;
}

// `levels` starts with the full model. The others take its wind, so that they move as it does.
void bake_if_leafy(std::vector<Model>& levels) {
  const bake::Plant plant = bake::find_parts(levels[0]);
  if (std::ranges::all_of(plant.parts, [](const auto& part) { return is_wood(part.kind); })) {
    return;
  }
  for (Model& level : std::span(levels).subspan(1)) {
    if (!level.impostor) {
      bake::add_wind(level, bake::match_parts(level, levels[0], plant), {.force = true});
    }
  }
  bake::add_wind(levels[0], plant, {.force = true});
}

// A root node for each level, in order.
std::string levels_bytes(const std::vector<Model>& levels) {
  std::string bytes;
  gltf::FileWriter file("model.glb", nullptr, &bytes);
  for (std::size_t i = 0; i < levels.size() && gltf::has_triangles(levels[i]); ++i) {
    file.add_root(fmt::format(R"({{"mesh":{}}})",
                              gltf::write_mesh(file, levels[i], fmt::format("LOD{}", i))));
  }
  file.finish();
  return bytes;
}

class ModelFiles {
 public:
  ModelFiles(PageFiles& page, Warnings& warnings) : page_(page), warnings_(warnings) {}

  struct File {
    std::string name;
    std::vector<bool> sways;  // By level.
  };

  const File& file_of(const std::vector<SharedModel>& levels, bool sways,
                      const std::string& place) {
    const auto [entry, is_new] = files_.try_emplace({levels, sways});
    File& file = entry->second;
    if (is_new) {
      std::vector<Model> shown =
          list_from<Model>(levels, [](const SharedModel& level) { return *level; });
      try {
        if (sways && shown[0].sway == 0) {
          bake_if_leafy(shown);
        }
      } catch (const Error& error) {
        warnings_.push_back({place, "it stands still: " + error.message().problem, ""});
      }
      for (const Model& level : shown) {
        file.sways.push_back(sways && shown[0].sway > 0 && (level.sway > 0 || level.impostor));
      }
      file.name = page_.put(fmt::format("models/{}.glb", files_.size() - 1),
                            [kept = std::make_shared<const std::vector<Model>>(std::move(shown))] {
                              return levels_bytes(*kept);
                            });
    }
    return file;
  }

 private:
  PageFiles& page_;
  Warnings& warnings_;
  std::map<std::pair<std::vector<SharedModel>, bool>, File> files_;
};

constexpr double kCellMetres = 256;
constexpr float kTallestTrodden = 2;       // Metres, as in bindings/viewer/plant.glsl.
constexpr std::size_t kFullFile = 30'000;  // Instances.
constexpr std::size_t kMostHeld = 1'000'000;
constexpr std::size_t kMostPlaces = 500'000;

MapPoint centre_of(const Cluster& cluster) {
  const auto& [min, max] = cluster.bounds;
  return {cluster.origin.x + (min.x + max.x) / 2, cluster.origin.z + (min.z + max.z) / 2};
}

Instances cluster_alone(const Instances& batch, const Cluster& cluster, const LayoutInfo& info) {
  const auto cut = [&](const auto& column, std::size_t width = 1) {
    const auto* first = column.data() + cluster.first * width;
    return std::vector(first, first + cluster.count * width);
  };
  Instances alone{{cluster},         cut(batch.positions), cut(batch.rotations),
                  cut(batch.scales), cut(batch.ids),       cut(batch.keys)};
  alone.clusters[0].first = 0;
  for (std::size_t i = 0; i < info.attributes.size(); ++i) {
    alone.attributes.push_back(cut(batch.attributes[i], info.attributes[i].components));
  }
  return alone;
}

}  // namespace

void Cells::begin(const LayoutInfo& info, const Estimate& /*estimate*/) {
  info_ = info;
  meadow_ = {(info.region.x0 + info.region.x1) / 2, (info.region.z0 + info.region.z1) / 2};
}

void Cells::survey(const Instances& batch, const Cluster& cluster) {
  for (std::size_t i = 0; i < cluster.count; ++i) {
    if ((instances_ + i) % place_step_ == 0) {
      places_.push_back(world_position(batch, cluster, cluster.first + i));
    }
  }
  instances_ += cluster.count;
  if (places_.size() > kMostPlaces) {
    for (std::size_t i = 0; i < places_.size() / 2; ++i) {
      places_[i] = places_[2 * i];
    }
    places_.resize(places_.size() / 2);
    place_step_ *= 2;
  }

  // A few close instances are no meadow, so a cluster counts as at least as wide as the walk.
  constexpr double kWalk = 12;
  const auto& [min, max] = cluster.bounds;
  const double area =
      std::max<double>(max.x - min.x, kWalk) * std::max<double>(max.z - min.z, kWalk);
  const AssetInfo& asset = info_.layers[cluster.layer].assets[cluster.asset];
  const bool low = asset.bounds.max.y * batch.scales[cluster.first].y <= kTallestTrodden;
  const double score = static_cast<double>(cluster.count) / area * (low ? 1 : 1e-3);
  if (score > meadow_score_) {
    meadow_score_ = score;
    meadow_ = centre_of(cluster);
  }
}

void Cells::write(const Instances& batch) {
  for (const Cluster& cluster : batch.clusters) {
    survey(batch, cluster);
    const MapPoint centre = centre_of(cluster);
    Instances& cell = waiting_[{cluster.layer, std::floor(centre.z / kCellMetres),
                                std::floor(centre.x / kCellMetres)}];
    append(cell, cluster_alone(batch, cluster, info_));
    held_ += cluster.count;
    if (cell.positions.size() >= kFullFile) {
      flush(cell);
    }
  }
  if (held_ > kMostHeld) {
    finish();
  }
}

void Cells::finish() {
  for (auto& [place, cell] : waiting_) {
    flush(cell);
  }
  waiting_.clear();
}

void Cells::flush(Instances& cell) {
  if (cell.clusters.empty()) {
    return;
  }
  const Point inside = world_position(cell, cell.clusters[0], 0);
  File file{fmt::format("cells/{}.strew", files_.size()), cell.clusters[0].layer,
            cell.positions.size(), inside, inside};
  for (const Cluster& cluster : cell.clusters) {
    file.min = min_each(file.min, cluster.origin + to_point(cluster.bounds.min));
    file.max = max_each(file.max, cluster.origin + to_point(cluster.bounds.max));
  }
  const std::unique_ptr<Sink> sink = open_native_layout(draft_.add(file.name));
  sink->begin(info_, {});
  sink->write(cell);
  sink->finish();
  held_ -= file.instances;
  files_.push_back(std::move(file));
  cell = {};
}

Json Cells::files() const {
  Json json = Json::array();
  for (const auto& [name, layer, instances, min, max] : files_) {
    json.push_back({{"url", name},
                    {"instances", instances},
                    {"layers", Json::array({layer})},
                    {"bounds", {min.x, min.y, min.z, max.x, max.y, max.z}}});
  }
  return json;
}

Json write_assets(const LayoutInfo& info, const std::vector<std::string>& still_layers,
                  PageFiles& page, Warnings& warnings) {
  ModelFiles files(page, warnings);
  Json layers = Json::array();
  for (const LayerInfo& layer : info.layers) {
    Json assets = Json::array();
    for (const AssetInfo& asset : layer.assets) {
      const std::string place = fmt::format("layer \"{}\", asset \"{}\"", layer.name, asset.name);
      const SharedModel model = model_of(asset);
      if (!model) {
        warnings.push_back({place, "the layout does not hold its model, so cones stand for it",
                            "give the recipe too, with --recipe"});
      }
      const std::string_view mesh_file =
          std::string_view(asset.mesh).substr(asset.mesh.find_last_of("/\\") + 1);
      const bool prop = names_a_prop(fmt::format("{} {} {}", layer.name, asset.name, mesh_file));
      const bool sways =
          model && !is_listed(still_layers, layer.name) && (model->sway > 0 || !prop);
      const SharedModel shown = model ? model : marker(asset.bounds);
      std::vector levels{shown};
      std::vector<double> distances;
      for (const LodInfo& lod : asset.lods) {
        if (model && lod.model && gltf::has_triangles(*lod.model)) {
          levels.push_back(lod.model);
          distances.push_back(lod.distance);
        }
      }
      const ModelFiles::File& file = files.file_of(levels, sways, place);
      assets.push_back({{"name", asset.name},
                        {"model", file.name},
                        {"height", json_float(bounds_of(*shown).max.y)},
                        {"sways", bool{file.sways[0]}}});
      for (std::size_t i = 0; i < distances.size(); ++i) {
        assets.back()["lods"].push_back(
            {{"distance", distances[i]}, {"sways", bool{file.sways[i + 1]}}});
      }
      if (asset.cull) {
        assets.back()["cull"] = {asset.cull->min, asset.cull->max};
      }
    }
    layers.push_back({{"name", layer.name}, {"assets", assets}});
  }
  return layers;
}

}  // namespace strew::viewer

// Puts a page together, and gives it its place in one step.
namespace strew {
namespace {

using viewer::Draft;
using viewer::PageFiles;

constexpr const char* kPageFolder = "strew-view";  // index.html refers to it by name.
constexpr double kVerge = 16;                      // Metres of ground around the region.

// Returns its name in the page; empty for an empty path.
std::string copy_ground_image(const std::filesystem::path& image, PageFiles& page) {
  if (image.empty()) {
    return "";
  }
  const FileBytes file = read_file(image);
  const bool is_png = text_of(file.bytes).starts_with("\x89PNG");
  if (!is_png && !text_of(file.bytes).starts_with("\xFF\xD8\xFF")) {
    throw Error(ErrorKind::input, path_text(image), "a browser cannot show it",
                "save it as a PNG or a JPEG");
  }
  return page.put(is_png ? "ground/colour.png" : "ground/colour.jpg",
                  [file] { return std::string(text_of(file.bytes)); });
}

Json write_surfaces(const std::map<std::string, Surface>& surfaces, PageFiles& page) {
  std::map<SharedModel, std::string> files;
  Json json = Json::array();
  for (const auto& [name, surface] : surfaces) {
    if (!surface.model) {
      throw Error(ErrorKind::usage, "surface " + name, "it has no model", "load it first");
    }
    const auto [file, fresh] = files.try_emplace(surface.model);
    if (fresh) {
      file->second = page.put(fmt::format("ground/surface_{}.glb", files.size() - 1),
                              [model = surface.model] { return gltf::model_bytes(*model); });
    }
    json.push_back({{"model", file->second}, {"matrix", matrix_of(surface)}});
  }
  return json;
}

}  // namespace

std::string viewer::write_code(PageFiles& page) {
  const std::vector<EmbeddedFile> three = three_files();
  if (three.empty()) {
    throw Error(ErrorKind::usage, "", "this build of Strew has no three.js, which the viewer needs",
                "run \"npm ci\" in Strew's source folder, and build again");
  }
  for (const EmbeddedFile& file : three) {
    page.put(fmt::format("three/{}", file.name), [file] { return joined(file); });
  }
  std::string index;
  for (const EmbeddedFile& file : page_files()) {
    if (file.name == "viewer/index.html") {
      index = joined(file);
    } else {
      page.put(std::string(file.name), [file] { return joined(file); });
    }
  }
  return index;
}

Json viewer::write_scenery(const ViewerOptions& options, const Region& region,
                           const std::vector<Point>& places, PageFiles& page) {
  if (!options.terrain && !options.terrain_image.empty()) {
    throw Error(ErrorKind::usage, path_text(options.terrain_image),
                "there is no terrain to stretch it over",
                options.surfaces.empty() ? "give the recipe too, with --recipe"
                                         : "leave it out: surfaces keep their own materials");
  }
  const Region around{region.x0 - kVerge, region.z0 - kVerge, region.x1 + kVerge,
                      region.z1 + kVerge};
  const Terrain ground = options.terrain ? *options.terrain : guess_ground(places, around);
  Json json{{"ground", write_ground(ground, around, page)},
            {"surfaces", write_surfaces(options.surfaces, page)},
            {"draws_ground", options.terrain || options.surfaces.empty()}};
  if (const std::string image = copy_ground_image(options.terrain_image, page); !image.empty()) {
    const raster::Flips flips = raster::preset_flips(ground.file);
    json["ground"]["image"] = image;
    json["ground"]["mirrored"] = {flips.columns, flips.rows};
  }
  return json;
}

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

std::string Draft::put(const std::string& name, const Make& make) {
  write_file(add(name), bytes_of(make()));
  return name;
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
  Draft draft(folder);
  const std::string index = write_code(draft);
  viewer::Cells cells(draft);
  source(cells);
  const LayoutInfo& info = cells.info();
  const Region& region = info.region;
  for (const std::string& name : options.still_layers) {
    index_of_layer(info.layers, name, "still layers");
  }

  Json scene{{"title", options.title},
             {"region", {region.x0, region.z0, region.x1, region.z1}},
             {"walker", {cells.meadow().x, cells.meadow().z}},
             {"layers", write_assets(info, options.still_layers, draft, warnings)},
             {"files", cells.files()}};
  scene.update(write_scenery(options, region, cells.places(), draft));
  write_file(draft.add("scene.json"), bytes_of(json_text(scene)));
  return {folder, draft.publish(index), cells.instances()};
}

}  // namespace strew
