// scatter: a recipe in, a layout out.

#include <fmt/core.h>

#include <cmath>
#include <system_error>
#include <utility>

#include "commands/recipes.hpp"
#include "io/file/files.hpp"
#include "io/raster/file_set.hpp"
#include "strew/io.hpp"

namespace strew::command {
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
    check_outputs();
    options_.region = region();
    options_.full_report = !report_.empty();
    options_.control = control_;

    // Outputs are opened before planning, which can be long, so that a fault shows at once.
    Recipe recipe = host_->scene ? load_scene().recipe() : load_recipe_or_heightmap();
    check_layer_names(recipe, options_.layers, "--layer");
    if (writing_.terrain) {
      take_ground(recipe);
    }
    std::optional<OutputFile> report_file;
    if (options_.full_report) {
      report_file.emplace(report_);
    }
    std::unique_ptr<Sink> sink = open_layout(output_, writing_);
    const Scene scene = host_->scene ? load_scene() : plan(std::move(recipe));
    sink = guard_glb_size(std::move(sink), output_, scene, options_);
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

void add_scatter_commands(Registry& registry) {
  add<ScatterCommand>(registry, "scatter", "Place a recipe's instances and write them as a layout");
}

}  // namespace strew::command
