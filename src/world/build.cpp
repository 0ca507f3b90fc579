#include "world/build.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/parallel.hpp"
#include "base/warning_sink.hpp"
#include "io/gltf/layouts.hpp"
#include "scene/run.hpp"
#include "strew/io.hpp"
#include "strew/runtime.hpp"

namespace strew {
namespace {

namespace fs = std::filesystem;
using namespace world;

constexpr const char* kUsualFormat = "glb";
// Cells come in Z order and finish every layer at once, so little is ever wanted again.
constexpr std::size_t kPlacedBytesAThread = std::size_t{4} << 20U;

std::vector<std::size_t> baked_layers(const CompiledScene& scene, const Control& control) {
  std::vector<std::size_t> layers;
  std::pair<double, std::size_t> largest;
  double total = 0;
  for (std::size_t layer = 0; layer < scene.layers.size(); ++layer) {
    if (!scene.recipe.layers[layer].runtime && scene.recipe.layers[layer].output) {
      layers.push_back(layer);
      const std::optional<std::int64_t> count = scene.recipe.layers[layer].count;
      const double instances =
          count ? static_cast<double>(*count)
                : estimate_candidates(*scene.layers[layer], Box::of(scene.info.region));
      largest = std::max(largest, {instances, layer});
      total += instances;
    }
  }
  refuse_too_many(total, control, scene.place_of_layer(largest.second, "density"));
  return layers;
}

// Lists attributes as a scene of these layers alone would, so that a layer that is left out puts no
// column in the cells.
void keep_own_attributes(LayoutInfo& info) {
  std::vector<std::uint32_t> kept;
  for (const LayerInfo& layer : info.layers) {
    for (const std::uint32_t attribute : layer.attributes) {
      if (std::find(kept.begin(), kept.end(), attribute) == kept.end()) {
        kept.push_back(attribute);
      }
    }
  }
  const std::vector<AttributeInfo> all = std::exchange(info.attributes, {});
  std::stable_partition(kept.begin(), kept.end(), [&](std::uint32_t attribute) {
    return all[attribute].name != kLightmapAttribute;
  });
  for (const std::uint32_t attribute : kept) {
    info.attributes.push_back(all[attribute]);
  }
  for (LayerInfo& layer : info.layers) {
    for (std::uint32_t& attribute : layer.attributes) {
      attribute =
          static_cast<std::uint32_t>(std::find(kept.begin(), kept.end(), attribute) - kept.begin());
    }
  }
}

std::string edit_log_name(const Recipe& recipe) {
  return valid_utf8(recipe.edits.empty() ? recipe.origin.default_edits : recipe.edits);
}

void record_edits(const Recipe& recipe, World& world) {
  if (!recipe.edit_log || recipe.edit_log->empty() || edit_log_name(recipe).empty()) {
    return;
  }
  world.edit_log = edit_log_name(recipe);
  try {
    world.first_edit = Digest(edit_json(*(*recipe.edit_log)[0])).value();
  } catch (const Error&) {
    world.first_edit = 1;  // A stamp that is only in memory has no text.
  }
}

bool seed_is_chosen(const Recipe& recipe) {
  return recipe.origin.seed_is_chosen || recipe.origin.seed.value_or(recipe.seed) != recipe.seed;
}

std::uint64_t kept_seed(const Recipe& recipe, const World& earlier) {
  return !seed_is_chosen(recipe) && earlier.recipe_seed == recipe.seed
             ? earlier.seed.value_or(recipe.seed)
             : recipe.seed;
}

Scene with_seed(const Scene& scene, std::uint64_t seed, const Control& control) {
  if (seed == scene.recipe().seed) {
    return scene;
  }
  Recipe recipe = scene.recipe();
  recipe.seed = seed;
  return Scene(std::move(recipe), control);
}

// A manifest of release 1.0 has no seed, but another seed changes every layer's fingerprint.
void refuse_unknown_seed(const Recipe& recipe, const World& world, const World& earlier) {
  if (earlier.seed || seed_is_chosen(recipe)) {
    return;
  }
  std::size_t shared = 0;
  std::size_t changed = 0;
  for (const LayerInfo& was : earlier.info.layers) {
    for (const LayerInfo& layer : world.info.layers) {
      shared += layer.name == was.name ? 1 : 0;
      changed += layer.name == was.name && layer.fingerprint != was.fingerprint ? 1 : 0;
    }
  }
  if (shared > 0 && changed == shared) {
    throw Error(ErrorKind::usage, path_text(earlier.folder),
                "it was built with another seed or spacing, which it does not record, so every "
                "instance would be replaced",
                fmt::format("give the --seed that it was built with, which it will then keep, or "
                            "--seed {} to replace them",
                            recipe.seed));
  }
}

World empty_world(const CompiledScene& scene, const std::vector<std::size_t>& layers,
                  const BuildOptions& options) {
  World world{.cell_size = *options.cell_size,
              .format = *options.format,
              .info = scene.info,
              .shard = options.shard,
              .seed = scene.recipe.seed,
              .recipe_seed = scene.recipe.origin.seed.value_or(scene.recipe.seed)};
  record_edits(scene.recipe, world);
  world.info.layers.clear();
  for (const std::size_t layer : layers) {
    world.info.layers.push_back(scene.info.layers[layer]);
  }
  keep_own_attributes(world.info);
  return world;
}

// Calls `visit(other, reach)` for each layer whose instances the plan reads.
template <class Visit>
void for_each_reference(const LayerPlan& plan, const Visit& visit) {
  for (const StepInputs& inputs : plan.inputs) {
    for (const auto& other : inputs.layers) {
      visit(*other, inputs.reach);
    }
  }
}

void list_after_references(const LayerPlan& plan, std::vector<const LayerPlan*>& order) {
  if (std::find(order.begin(), order.end(), &plan) == order.end()) {
    for_each_reference(
        plan, [&](const LayerPlan& other, double) { list_after_references(other, order); });
    order.push_back(&plan);
  }
}

// For the scene's layers of these numbers, each before those that refer to it.
std::vector<Margin> plan_margins(const CompiledScene& scene, const std::vector<std::size_t>& layers,
                                 int cell_size) {
  constexpr std::int64_t kRounding = 2;  // Units.
  const std::int64_t widest = (std::int64_t{cell_size} << kUnitBits) / 6;
  std::map<const LayerPlan*, std::size_t> indices;
  std::vector<const LayerPlan*> order;
  for (std::size_t index = 0; index < layers.size(); ++index) {
    indices[scene.layers[layers[index]].get()] = index;
    list_after_references(*scene.layers[layers[index]], order);
  }
  std::map<const LayerPlan*, std::int64_t> read_within;
  std::vector<Margin> margins;
  for (auto plan = order.rbegin(); plan != order.rend(); ++plan) {
    const auto index = indices.find(*plan);
    if (index == indices.end()) {
      continue;
    }
    // Rows with equal keys are written in the order that they were placed.
    const std::int64_t own = (*plan)->source->traits().keeps_order ? read_within[*plan] : 0;
    margins.push_back({index->second, own});
    for_each_reference(**plan, [&](const LayerPlan& other, double reach) {
      if (const std::int64_t wanted = own + units_up(reach) + kRounding; wanted <= widest) {
        read_within[&other] = std::max(read_within[&other], wanted);
      }
    });
  }
  std::reverse(margins.begin(), margins.end());
  return margins;
}

std::vector<BakedLayer> describe_layers(const std::vector<std::size_t>& numbers, const World& world,
                                        const World& earlier, Writers& writers) {
  std::vector<BakedLayer> layers;
  for (std::size_t layer = 0; layer < numbers.size(); ++layer) {
    layers.push_back({numbers[layer], writers.appearance_of(layer)});
    for (std::size_t was = 0; was < earlier.info.layers.size(); ++was) {
      if (earlier.info.layers[was].name == valid_utf8(world.info.layers[layer].name)) {
        layers.back().earlier = was;
      }
    }
  }
  return layers;
}

std::uint64_t hash_of_all_inputs(const BuildContext& build) {
  Digest digest(build.world.cell_size, build.world.format);
  for (const BakedLayer& layer : build.layers) {
    digest.add(build.inputs.of(layer.number, Box::of(build.world.info.region)), layer.appearance);
  }
  return digest.value();
}

// Scattering an empty layer costs little, and tells which rule emptied it.
Warnings explain_empty_layers(const Scene& scene, const World& world, const Control& control) {
  ScatterOptions options{.control = control};
  for (std::size_t layer = 0; layer < world.info.layers.size(); ++layer) {
    if (std::none_of(world.cells.begin(), world.cells.end(),
                     [&](const WorldCell& cell) { return cell.layers[layer] > 0; })) {
      options.layers.push_back(world.info.layers[layer].name);
    }
  }
  if (world.shard || options.layers.empty()) {
    return {};
  }
  const auto ignore = [](const Instances& /*batch*/) {};
  return scatter(scene, ignore, options).warnings;
}

class BothSinks final : public Sink {
 public:
  BothSinks(std::unique_ptr<Sink> first, std::unique_ptr<Sink> second)
      : first_(std::move(first)), second_(std::move(second)) {}

  void begin(const LayoutInfo& info, const Estimate& estimate) override {
    first_->begin(info, estimate);
    second_->begin(info, estimate);
  }
  void write(const Instances& batch) override {
    first_->write(batch);
    second_->write(batch);
  }
  void finish() override {
    first_->finish();
    second_->finish();
  }

 private:
  std::unique_ptr<Sink> first_, second_;
};

}  // namespace

Writers::Writers(const LayoutInfo& info, std::string format, WorldFolder& folder)
    : info_(info), format_(std::move(format)), folder_(folder) {}

fs::path Writers::write_palette(const LayoutInfo& info, gltf::SharedFiles* shared) {
  fs::path draft = folder_.draft_folder(0) / kAssets;
  gltf::write_assets(draft, info, shared);
  return draft;
}

std::vector<WorldFile> Writers::write_assets(Warnings& warnings) {
  std::vector<WorldFile> files{
      folder_.offer(write_palette(info_, is_gltf() ? &shared_ : nullptr), kAssets)};
  if (is_gltf()) {
    for (const auto& [name, file] : shared_.files()) {
      files.push_back(folder_.offer(file.bytes, name));
    }
  }
  if (const SceneFormat* scenes = scene_format(format_)) {
    // A scene asks for all its assets' files as it begins. This one is never finished.
    const auto draft = scenes->open(folder_.draft_folder(0) / "draft", {}, &scene_files_);
    draft->begin(info_, {});
    add_warnings_of(*draft, warnings);
    for (const auto& [name, file] : scene_files_.files()) {
      files.push_back(folder_.offer(file.bytes, name));
    }
  }
  return files;
}

// Shared files are named by their content, so the palette's bytes stand for meshes and textures.
std::uint64_t Writers::appearance_of(std::size_t layer) {
  LayoutInfo alone = info_;
  alone.layers = {info_.layers[layer]};
  const fs::path draft = write_palette(alone, &shared_);
  const std::uint64_t hash = Digest(format_, quick_hash(read_file(draft).bytes)).value();
  std::error_code ignored;
  fs::remove(draft, ignored);
  return hash;
}

std::unique_ptr<Sink> Writers::open_cell(const fs::path& path) {
  if (const SceneFormat* scenes = scene_format(format_)) {
    // The same instances go beside the scene as a .strew file, for Strew to read.
    return std::make_unique<BothSinks>(scenes->open(path, {}, &scene_files_),
                                       open_layout(fs::path(path).replace_extension(".strew")));
  }
  return is_gltf() ? gltf::open_layout(path, {.ids = true}, &shared_)
                   : open_layout(path, {.ids = true});
}

void check_build_options(const BuildOptions& options) {
  if (const int size = options.cell_size.value_or(1); size < 1 || size > kLargestCell) {
    throw Error(ErrorKind::usage, "--cell", fmt::format("a cell cannot be {} m wide", size),
                fmt::format("give 1 to {} metres", kLargestCell));
  }
  const std::string format = options.format.value_or(kUsualFormat);
  const std::string name = cell_stem(0, 0) + "." + format;
  if (!is_world_file_name(name) || !is_layout_path(resolve_path({}, name))) {
    throw Error(ErrorKind::usage, "--format", excerpt(format) + " names no layout format",
                "give the extension of one, such as glb, gltf, strew, csv, usda or tscn");
  }
  if (const auto& shard = options.shard;
      shard && (shard->index < 0 || shard->index >= shard->count || shard->count > kMostShards)) {
    throw Error(ErrorKind::usage, "--shard",
                fmt::format("there is no shard {}/{}", shard->index, shard->count),
                fmt::format("give I/N with I from 0 to N - 1, and N from 1 to {}", kMostShards));
  }
}

std::uint64_t seed_for_world(const Recipe& recipe, const fs::path& folder) {
  return kept_seed(
      recipe, read_earlier(folder.filename() == kManifest ? folder.parent_path() : folder).world);
}

BuildReport build_world(const Scene& given, const fs::path& folder, const BuildOptions& asked) {
  CompiledScene::of(given).require_settled();
  // A build that is refused makes no folder, so a new one is held only once its cells are known.
  std::optional<WorldFolder> holder;
  check_build_options(asked);
  if (is_world(folder)) {
    holder.emplace(folder, asked.shard, asked.ignore_cache);
  }
  const World none{.format = kUsualFormat};
  const World& earlier = holder && !holder->earlier().assets.empty() ? holder->earlier() : none;
  BuildOptions options = asked;
  options.cell_size = asked.cell_size.value_or(earlier.cell_size);
  options.format = asked.format.value_or(earlier.format);
  check_build_options(options);
  const Scene scene = with_seed(given, kept_seed(given.recipe(), earlier), options.control);

  const CompiledScene& compiled = CompiledScene::of(scene);
  const std::vector<std::size_t> layers = baked_layers(compiled, options.control);
  std::vector<GridCell> cells = cells_over(compiled, *options.cell_size);
  if (options.shard) {
    cells = share_of(compiled, layers, cells, options);
  }
  BuildReport report{.world = empty_world(compiled, layers, options),
                     .cells_covered = cells.size()};
  World& world = report.world;
  refuse_unknown_seed(compiled.recipe, world, earlier);
  WorldFolder& held =
      holder ? *holder : holder.emplace(folder, options.shard, options.ignore_cache);
  if (!options.drop_edits) {
    held.refuse_lost_edits(world, compiled.recipe.edit_log &&
                                      edit_log_name(compiled.recipe) == held.earlier().edit_log);
  }

  RasterHashes rasters(compiled.extent, options, held.cache_folder());
  const InputHashes inputs(compiled, layers, options, rasters);
  Writers writers(world.info, world.format, held);
  world.assets = writers.write_assets(report.warnings);
  PlacedCache placed(kPlacedBytesAThread * thread_count(options.control.threads));
  const BuildContext build{compiled,
                           world,
                           describe_layers(layers, world, held.earlier(), writers),
                           plan_margins(compiled, layers, world.cell_size),
                           inputs,
                           held,
                           writers,
                           placed};
  world.inputs = options.shard ? hash_of_all_inputs(build) : 0;
  make_cells(build, cells, options.control, report);
  const Warnings empty = explain_empty_layers(scene, world, options.control);
  report.warnings.insert(report.warnings.end(), empty.begin(), empty.end());
  rasters.finish();
  held.commit(report);
  return report;
}

}  // namespace strew
