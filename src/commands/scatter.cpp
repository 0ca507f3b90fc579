// The commands that place a recipe: into one layout, or into a world.
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cmath>
#include <system_error>
#include <utility>

#include "commands/handler.hpp"
#include "io/file/files.hpp"
#include "io/raster/decoded.hpp"
#include "io/raster/open.hpp"
#include "io/recipe/edits/focus.hpp"
#include "strew/io.hpp"
#include "world/files.hpp"

namespace strew::command {
// scatter: a recipe in, a layout out.
namespace {

// A number that the run will almost surely pass, from placing a two-thousandth of its region.
double fewest_instances(const Scene& scene, ScatterOptions options, const Region& region) {
  constexpr int kSamples = 128;
  constexpr double kSide = 1.0 / 512;  // Of a sample, as a share of the region's.
  constexpr double kStandardErrors = 5;
  constexpr double kMargin = 0.9;
  // Irrational steps, so that the samples do not fall into step with rows of instances.
  constexpr MapPoint kStep{0.7548776662, 0.5698402910};
  const MapPoint size{region.x1 - region.x0, region.z1 - region.z0};
  options.full_report = false;
  if (const auto progress = options.control.progress) {
    options.control.progress = [progress](double /*done*/) { return progress(0); };
  }
  double sum = 0;
  double squares = 0;
  for (int i = 1; i <= kSamples; ++i) {
    const double x = region.x0 + size.x * (1 - kSide) * std::fmod(i * kStep.x, 1);
    const double z = region.z0 + size.z * (1 - kSide) * std::fmod(i * kStep.z, 1);
    options.region = Region{x, z, x + size.x * kSide, z + size.z * kSide};
    double found = 0;
    const auto count = [&](const Instances& batch) {
      found += static_cast<double>(batch.ids.size());
    };
    scatter(scene, count, options);
    sum += found;
    squares += found * found;
  }
  const double mean = sum / kSamples;
  const double error = std::sqrt(std::fmax(squares / kSamples - mean * mean, 0) / kSamples);
  return kMargin * (mean - kStandardErrors * error) / (kSide * kSide);
}

class GlbGuard final : public Sink {
 public:
  GlbGuard(std::unique_ptr<Sink> sink, Path path, const Scene& scene, const ScatterOptions& options)
      : sink_(std::move(sink)), path_(std::move(path)), scene_(scene), options_(options) {}

  void begin(const LayoutInfo& info, const Estimate& estimate) override {
    constexpr double kMostInstances = 0x1p32 / (2 * sizeof(Vec3) + sizeof(Quat));
    // The estimate leaves out the rules, so it cannot refuse anything by itself.
    const double fewest =
        estimate.instances > kMostInstances ? fewest_instances(scene_, options_, info.region) : 0;
    if (fewest > kMostInstances) {
      throw Error(
          ErrorKind::output, path_text(path_),
          fmt::format("over {:.2g} instances would pass 4 GiB, the most that a GLB holds", fewest),
          "write a .gltf or a .strew file, which have no limit, or a part with --region");
    }
    sink_->begin(info, estimate);
  }
  void write(const Instances& batch) override { sink_->write(batch); }
  void finish() override { sink_->finish(); }

 private:
  std::unique_ptr<Sink> sink_;
  Path path_;
  const Scene& scene_;
  const ScatterOptions& options_;
};

// write_assets commits its file at once, so it writes a hidden draft, whose bytes then wait.
void add_assets(FileSet& files, const Path& path, const LayoutInfo& info) {
  const Path draft = path.parent_path() / to_path(".part." + path_text(path.filename()));
  try {
    write_assets(draft, info);
  } catch (const Error& error) {
    const auto& [place, problem, fix] = error.message();
    throw Error(error.kind(), place == path_text(draft) ? path_text(path) : place, problem, fix);
  }
  const std::string bytes(text_of(read_file(draft).bytes));
  std::error_code ignored;
  std::filesystem::remove(draft, ignored);
  files.add_text(path, bytes);
}

Json layer_report_json(const LayerReport& layer, bool full) {
  Json json{{"name", layer.name},
            {"instances", layer.instances},
            {"clusters", layer.clusters},
            {"density_asked", layer.density_asked},
            {"density_reached", layer.density_reached},
            {"density_limit", layer.density_limit},
            {"reach", layer.reach}};
  if (full) {
    json["candidates"] = layer.candidates;
    json["rules"] = Json::array();
    for (const RuleReport& rule : layer.rules) {
      json["rules"].push_back(
          {{"rule", rule.rule}, {"reason", rule.reason}, {"taken", rule.taken}});
    }
  }
  return json;
}

class ScatterCommand final : public RecipeHandler {
  void declare_own(OptionList& visit) override {
    visit("output", output_, {"The layout; its extension picks the format, such as .glb or .csv"},
          {.use = Use::required});
    declare_region(visit);
    visit("layer", options_.layers, {"Only this layer"}, {"LAYER"});
    visit("assets", assets_,
          {"Also write the models, as NAME.assets.glb, for the engine importers"});
    visit("ids", writing_.ids, {"glTF: add each instance's id"});
    visit("nodes", writing_.nodes, {"glTF: plain nodes, for readers that lack instancing"});
    visit("compress", writing_.compress,
          {"glTF: round and compress, with exact positions; readers need EXT_meshopt_compression"});
    visit("terrain", ground_, {"glTF, USD, Godot: add the ground as a mesh"});
    visit("terrain_image", writing_.terrain_image,
          {"glTF, USD, Godot: add the ground, coloured by this PNG or JPEG"});
    visit("report", report_, {"Write densities, and how many candidates each rule took, as JSON"});
  }

  void run() override {
    writing_.space = axes_.space;
    if (ground_ || !writing_.terrain_image.empty()) {
      writing_.terrain.emplace();
    }
    reports_edits_ = true;
    check_outputs();
    options_.region = region();
    options_.full_report = !report_.empty();
    options_.control = control_;

    // Outputs are opened before planning, which can be long, so that a fault shows at once.
    FocusedLoader loader(options_.region, recipe_.parent_path(), {allow_outside_files_});
    Recipe recipe = host_->scene ? load_scene().recipe() : load_recipe_or_heightmap(&loader);
    check_layer_names(recipe, options_.layers, "--layer");
    if (writing_.terrain) {
      take_ground(recipe);
    }
    std::optional<OutputFile> report_file;
    if (options_.full_report) {
      report_file.emplace(report_);
    }
    std::unique_ptr<Sink> sink = open_layout(output_, writing_);
    const Scene scene = host_->scene ? load_scene() : plan(std::move(recipe), &loader);
    if (!writing_.compress) {
      sink = guard_glb_size(std::move(sink), output_, scene, options_);
    }
    FileSet models;
    if (assets_) {
      add_assets(models, assets_path(), scene.info());
    }
    Report placed = scatter(scene, *sink, options_);
    models.commit();
    warn(placed.warnings);
    placed.warnings.insert(placed.warnings.begin(), scene.warnings().begin(),
                           scene.warnings().end());
    summarise(placed, report_file);
  }

  [[nodiscard]] Path assets_path() const { return Path(output_).replace_extension(".assets.glb"); }

  void check_outputs() const {
    check_layout_output(output_, writing_);
    std::vector<Path> read = inputs();
    if (!writing_.terrain_image.empty()) {
      read.push_back(writing_.terrain_image);
    }
    refuse_overwriting(output_, read);
    if (assets_) {
      refuse_overwriting(assets_path(), read);
    }
    if (!report_.empty()) {
      refuse_overwriting(report_, read);
      if (is_same_file(output_, report_)) {
        refuse("--report", "it names the same file as -o", "choose another name");
      }
    }
  }

  void take_ground(const Recipe& recipe) {
    writing_.terrain = recipe.terrain.heights ? std::optional(recipe.terrain) : std::nullopt;
    writing_.surfaces = recipe.surfaces;
    if (!writing_.terrain && !writing_.terrain_image.empty()) {
      refuse("--terrain-image", "the recipe has no heightmap to colour",
             "use --terrain: surfaces keep their own materials");
    }
  }

  void summarise(const Report& placed, std::optional<OutputFile>& file) const {
    std::uint64_t instances = 0, clusters = 0;
    Json layers = Json::array();
    std::vector<Names> rows{{"layer", "instances", "clusters", "density asked", "reached"}};
    for (const LayerReport& layer : placed.layers) {
      instances += layer.instances;
      clusters += layer.clusters;
      layers.push_back(layer_report_json(layer, options_.full_report));
      rows.push_back({layer.name, std::to_string(layer.instances), std::to_string(layer.clusters),
                      fmt::format("{:.3g}", layer.density_asked),
                      fmt::format("{:.3g}", layer.density_reached)});
    }
    if (placed.layers.size() > 1) {
      rows.push_back({"total", std::to_string(instances), std::to_string(clusters)});
    }
    const Json json{{"output", path_text(output_)},
                    {"region", axes_.json(placed.region)},
                    {"instances", instances},
                    {"clusters", clusters},
                    {"layers", layers},
                    {"warnings", warnings_json(placed.warnings)}};
    if (file) {
      file->write(bytes_of(json_text(json, JsonSpacing::indented) + "\n"));
      file->commit();
    }
    const std::string also = assets_ ? " and " + path_text(assets_path()) : "";
    report(json,
           table(rows, {11, 8, 13, 9}) + printable("wrote " + path_text(output_) + also) + "\n");
  }

  Path output_, report_;
  ScatterOptions options_;
  WriteOptions writing_;
  bool assets_ = false, ground_ = false;
};

}  // namespace

std::unique_ptr<Sink> guard_glb_size(std::unique_ptr<Sink> sink, const Path& path,
                                     const Scene& scene, const ScatterOptions& options) {
  if (extension_of(path) != ".glb") {
    return sink;
  }
  return std::make_unique<GlbGuard>(std::move(sink), path, scene, options);
}

// build, merge and diff.
namespace {

constexpr const char* kDropEdits =
    "Go on though the world was built with edits that are no longer read";

struct WorldTotals {
  explicit WorldTotals(const World& world) : layers(world.info.layers.size()) {
    for (const WorldFile& file : world.assets) {
      bytes += file.bytes;
    }
    for (const WorldCell& cell : world.cells) {
      for (std::size_t i = 0; i < cell.layers.size(); ++i) {
        layers[i].instances += cell.layers[i];
        layers[i].cells += cell.layers[i] > 0 ? 1 : 0;
      }
      instances += cell.instances;
      clusters += cell.clusters;
      for (const WorldFile& file : cell.files) {
        bytes += file.bytes;
      }
    }
  }

  struct OfLayer {
    std::uint64_t instances = 0, cells = 0;
  };
  std::vector<OfLayer> layers;
  std::uint64_t instances = 0, clusters = 0, bytes = 0;
};

Json build_json(const BuildReport& built, const Axes& axes) {
  Json json = world_json(built.world, axes);
  json.update({{"cells_covered", built.cells_covered},
               {"cells_computed", built.cells_computed},
               {"files_written", built.files_written},
               {"files_removed", built.files_removed}});
  return json;
}

std::string build_text(const BuildReport& built, const Axes& axes) {
  return world_text(built.world, axes) +
         fmt::format("cells: {} of {} computed; files: {} written, {} removed\n",
                     built.cells_computed, built.cells_covered, built.files_written,
                     built.files_removed);
}

// With neither of its two flags, the world stays as it is.
struct KeptFlag {
  bool on = false, off = false;

  [[nodiscard]] std::optional<bool> choice() const {
    return on || off ? std::optional(on) : std::nullopt;
  }
};

class BuildCommand final : public RecipeHandler {
  void declare_own(OptionList& visit) override {
    visit("output", output_, {"The world's folder"}, {"DIR", Use::required});
    visit("cell", options_.cell_size,
          {"The side of a cell, in whole metres", "the world's, or 256", {.least = 1}}, {"METRES"});
    visit("format", options_.format,
          {"The cells' format: glb, gltf, strew, csv, usda or tscn", "the world's, or glb"});
    visit("compress", compress_.on,
          {"glTF: round and compress, with exact positions and bare cells; the world keeps it"});
    visit("no_compress", compress_.off, {"Undo --compress"}, {.excludes = {"compress"}});
    visit("bare_cells", bare_cells_.on,
          {"glTF: keep the models in assets.glb alone, and draw boxes; the world keeps it"});
    visit("no_bare_cells", bare_cells_.off, {"Let each cell draw its models, even with --compress"},
          {.excludes = {"bare_cells"}});
    visit("shard", shard_, {"Only share I, from 0, of N; strew merge joins them"},
          {.placeholder = "I/N", .separators = "/"});
    visit("ignore_cache", options_.ignore_cache, {"Read every input and compute every cell again"});
    visit("drop_edits", options_.drop_edits, {kDropEdits});
  }

  void run() override {
    if (shard_) {
      options_.shard = Shard{(*shard_)[0], (*shard_)[1]};
    }
    options_.compress = compress_.choice();
    options_.bare_cells = bare_cells_.choice();
    if (auto& format = options_.format) {
      format = lower_case(*format).substr(format->starts_with('.') ? 1 : 0);
    }
    if (axes_.space != Space::gltf && options_.format == "csv") {
      refuse("--space", "a world's cells are always in Strew's own space",
             "leave it out, or write one table with `strew scatter`");
    }
    if (!host_->scene) {
      options_.files = {is_raster_file(recipe_) ? Path() : recipe_.parent_path(),
                        std::chrono::system_clock::now()};
    }
    options_.control = control_;
    check_build_options(options_);
    reports_edits_ = true;
    raster::DecodedCache decoded(output_ / world::kCacheFolder, options_.ignore_cache);
    const BuildReport built = build_world(load_scene(output_), output_, options_);
    if (!shard_) {  // Each shard would keep a copy of the whole terrain.
      decoded.save();
    }
    warn(built.warnings);
    report(build_json(built, axes_), build_text(built, axes_));
  }

  Path output_;
  BuildOptions options_;
  std::optional<std::array<int, 2>> shard_;
  KeptFlag compress_, bare_cells_;
};

class MergeCommand final : public Handler {
  void declare(OptionList& visit) override {
    visit("shards", shards_, {"Every shard's folder, in any order"},
          {"DIR", Use::optional_argument});
    visit("output", output_, {"The world's folder"}, {"DIR", Use::required});
    visit("drop_edits", drop_edits_, {kDropEdits});
    declare_space(visit);
  }

  void run() override {
    poll();
    const BuildReport built = merge_shards(shards_, output_, control_, drop_edits_);
    warn(built.warnings);
    report(build_json(built, axes_), build_text(built, axes_));
  }

  std::vector<Path> shards_;
  Path output_;
  bool drop_edits_ = false;
};

const char* change_name(Change change) {
  return std::array{"added", "removed", "moved", "changed"}.at(static_cast<std::size_t>(change));
}

Json with_counts(Json json, const ChangeCounts& counts) {
  json.update({{"added", counts.added},
               {"removed", counts.removed},
               {"moved", counts.moved},
               {"changed", counts.changed}});
  return json;
}

Json diff_json(const Diff& found, const Axes& axes) {
  Json json = with_counts({{"same", found.counts.total() == 0}}, found.counts);
  json.update({{"unchanged", found.unchanged},
               {"cell_size", found.cell_size},
               {"layers", Json::array()},
               {"cells", Json::array()},
               {"instances", Json::array()}});
  for (const LayerDiff& layer : found.layers) {
    json["layers"].emplace_back(with_counts({{"name", layer.name}}, layer.counts))["unchanged"] =
        layer.unchanged;
  }
  for (const CellDiff& cell : found.cells) {
    Json& item =
        json["cells"].emplace_back(with_counts({{"x", cell.x}, {"z", cell.z}}, cell.counts));
    item["layers"] = Json::object();
    for (std::size_t i = 0; i < cell.layers.size(); ++i) {
      if (cell.layers[i].total() > 0) {
        item["layers"][found.layers[i].name] = with_counts(Json::object(), cell.layers[i]);
      }
    }
  }
  for (const InstanceDiff& one : found.instances) {
    Json& item = json["instances"].emplace_back(
        Json{{"change", change_name(one.change)}, {"layer", found.layers[one.layer].name}});
    if (one.id) {
      item["id"] = std::to_string(*one.id);
    }
    for (const auto& [key, at] : {std::pair("before", one.before), std::pair("after", one.after)}) {
      if (at) {
        item[key] = axes.json(*at);
      }
    }
  }
  return json;
}

Names counts_row(const std::string& name, const ChangeCounts& counts) {
  return {name, std::to_string(counts.added), std::to_string(counts.removed),
          std::to_string(counts.moved), std::to_string(counts.changed)};
}

std::string diff_text(Diff found, const Axes& axes) {
  constexpr std::size_t kMostCells = 40;
  if (found.counts.total() == 0) {
    return fmt::format("no differences in {} instances\n", found.unchanged);
  }
  std::vector<Names> layers{{"layer       ", "added", "removed", "moved", "changed", "unchanged"}};
  found.layers.push_back({"total", found.counts, found.unchanged});
  for (const LayerDiff& layer : found.layers) {
    layers.emplace_back(counts_row(layer.name, layer.counts))
        .push_back(std::to_string(layer.unchanged));
  }
  std::stable_sort(found.cells.begin(), found.cells.end(), [](const auto& a, const auto& b) {
    return a.counts.total() > b.counts.total();
  });
  std::vector<Names> cells{{fmt::format("{:12}", fmt::format("{} m cell", found.cell_size)),
                            "added", "removed", "moved", "changed"}};
  for (const CellDiff& cell :
       std::span(found.cells).first(std::min(found.cells.size(), kMostCells))) {
    cells.push_back(counts_row(fmt::format("{},{}", cell.x, cell.z), cell.counts));
  }
  std::string text = table(layers, {9, 9, 9, 9, 11}) + "\n" + table(cells, {9, 9, 9, 9});
  if (found.cells.size() > kMostCells) {
    text += fmt::format("and {} more; --json gives all\n", found.cells.size() - kMostCells);
  }
  const auto place = [&](const Point& position) {
    const Point at = axes.shown(position);
    return fmt::format("{:.3f},{:.3f},{:.3f}", at.x, at.y, at.z);
  };
  text += found.instances.empty() ? "" : "\n";
  for (const InstanceDiff& one : found.instances) {
    text += fmt::format(
        "{:7}  {}{}  {}\n", change_name(one.change), printable(found.layers[one.layer].name),
        one.id ? fmt::format(" {}", *one.id) : "",
        one.change == Change::moved ? "from " + place(*one.before) + " to " + place(*one.after)
                                    : "at " + place(one.after ? *one.after : *one.before));
  }
  return text;
}

class DiffCommand final : public Handler {
  void declare(OptionList& visit) override {
    visit("before", before_, {"A layout or a world"}, {"PATH", Use::argument});
    visit("after", after_, {"Another layout or world"}, {"PATH", Use::argument});
    visit("output", output_, {"Draw the differences on a map"}, {"MAP.png"});
    visit("width", width_, {"The map's width", "", between(kLeastPreviewWidth, kMostPreviewWidth)},
          {.placeholder = "PIXELS", .needs = {"output"}});
    visit("region", options_.picture_region, {"Draw only this part of the map"},
          {.needs = {"output"}});
    visit("cell", options_.cell_size,
          {"Count in cells of this side", "the world's, or 256", between(1, 1e6)}, {"METRES"});
    visit("by_place", options_.by_place,
          {"Match instances by their x and z, for glTF files without ids"});
    visit("list", options_.list,
          {"List up to this many instances that differ", "", between(0, 1e9)});
    declare_space(visit);
  }

  void run() override {
    if (!output_.empty()) {
      require_png(output_, "the picture");
      options_.picture_width = width_;
    }
    options_.picture_region = axes_.region(options_.picture_region);
    options_.control = control_;
    poll();
    Diff found;
    cancellably([&] { found = diff(before_, after_, options_); });
    warn(found.warnings);
    if (options_.picture_width) {
      write_image(output_, found.picture, {.srgb = true});
    }
    outcome_ = found.counts.total() == 0 ? Outcome::done : Outcome::finding;
    if (host_->json) {
      report(diff_json(found, axes_), "");
    } else {
      host_->print(diff_text(std::move(found), axes_));
    }
  }

  Path before_, after_, output_;
  int width_ = 1280;
  DiffOptions options_;
};

}  // namespace

Json world_json(const World& world, const Axes& axes) {
  const WorldTotals totals(world);
  Json json{{"kind", "world"},
            {"folder", path_text(world.folder)},
            {"format", world.format},
            {"cell_size", world.cell_size},
            {"compressed", world.compressed},
            {"bare_cells", world.bare_cells}};
  if (world.seed) {
    json["seed"] = std::to_string(*world.seed);
  }
  if (world.shard) {
    json.update({{"shard", world.shard->index}, {"shards", world.shard->count}});
  }
  json.update({{"region", axes.json(world.info.region)},
               {"cells", world.cells.size()},
               {"instances", totals.instances},
               {"clusters", totals.clusters},
               {"bytes", totals.bytes},
               {"layers", Json::array()}});
  for (std::size_t i = 0; i < totals.layers.size(); ++i) {
    json["layers"].push_back({{"name", world.info.layers[i].name},
                              {"instances", totals.layers[i].instances},
                              {"cells", totals.layers[i].cells}});
  }
  return json;
}

std::string world_text(const World& world, const Axes& axes) {
  const WorldTotals totals(world);
  std::vector<Names> rows{{"layer", "instances", "cells"}};
  for (std::size_t i = 0; i < totals.layers.size(); ++i) {
    rows.push_back({world.info.layers[i].name, std::to_string(totals.layers[i].instances),
                    std::to_string(totals.layers[i].cells)});
  }
  rows.push_back({"total", std::to_string(totals.instances), std::to_string(world.cells.size())});
  const std::string what =
      world.shard ? fmt::format("shard {}/{} of a world", world.shard->index, world.shard->count)
                  : "a world";
  const std::string seed =
      world.seed != world.recipe_seed ? fmt::format(" with seed {}", *world.seed) : "";
  return fmt::format("{}: {} over {}, in {} m {}{}.{} cells, {:.1f} MB\n{}",
                     printable(path_text(world.folder.empty() ? "." : world.folder)), what + seed,
                     axes.text(world.info.region), world.cell_size, world.bare_cells ? "bare " : "",
                     world.compressed ? "compressed " : "", world.format,
                     static_cast<double>(totals.bytes) / 1e6, table(rows, {11, 7}));
}

void add_scatter_commands(Registry& registry) {
  add<ScatterCommand>(registry, "scatter", "Place a recipe's instances and write them as a layout");
  add<BuildCommand>(registry, "build",
                    "Write a recipe as a folder of cells, or bring such a folder up to date");
  add<MergeCommand>(registry, "merge", "Join the folders of strew build --shard into one world");
  add<DiffCommand>(registry, "diff",
                   "Compare two layouts or worlds by id; the status is 1 if they differ");
}

}  // namespace strew::command
