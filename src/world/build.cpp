#include "world/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "base/lists.hpp"
#include "base/parallel.hpp"
#include "place/place.hpp"
#include "scene/compiled_scene.hpp"
#include "strew/io.hpp"
#include "strew/runtime.hpp"

namespace strew {
namespace {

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

std::uint64_t hash_of_line(const Edit& edit) {
  try {
    return Digest(edit_json(edit)).value();
  } catch (const Error&) {
    return 1;  // A stamp that is only in memory has no text.
  }
}

// A log of the same name may have been emptied, or be another folder's.
bool reads_edits_of(const World& earlier, const Recipe& recipe) {
  const EditLog* log = recipe.edit_log.get();
  if (log == nullptr || earlier.edit_log.empty()) {
    return false;
  }
  bool reads = log->was_emptied && edit_log_name(recipe) == earlier.edit_log;
  for (std::size_t i = 0; i < log->size() && !reads; ++i) {
    reads = hash_of_line(*(*log)[i]) == earlier.first_edit;
  }
  return reads;
}

void record_edits(const Recipe& recipe, World& world) {
  if (!recipe.edit_log || recipe.edit_log->empty() || edit_log_name(recipe).empty()) {
    return;
  }
  world.edit_log = edit_log_name(recipe);
  world.first_edit = hash_of_line(*(*recipe.edit_log)[0]);
  for (std::size_t i = 0; i < recipe.edit_log->size() && world.seed != world.recipe_seed; ++i) {
    const Edit& edit = *(*recipe.edit_log)[i];
    if (std::holds_alternative<Records>(edit.action) ||
        std::holds_alternative<Deletion>(edit.action) ||
        std::holds_alternative<Lock>(edit.action)) {
      world.hand_edits += hash_of_line(edit);  // In any order, as a merge may leave them.
    }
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

// Edits are made on the recipe's seed, so in this world they would be of other instances.
void refuse_edits_of_another_seed(const Recipe& recipe, const World& world, const World& earlier) {
  if (world.hand_edits != 0 && world.hand_edits != earlier.hand_edits &&
      world.seed == earlier.seed && !recipe.origin.seed_is_chosen) {
    throw Error(ErrorKind::usage, path_text(earlier.folder),
                fmt::format("it has the seed {}, but the newest hand edits or locks were made on "
                            "the recipe's, so they are not of what it shows",
                            recipe.seed),
                fmt::format(R"(undo them, put "seed": {0} in the recipe and make them again; or )"
                            "give --seed {1} to build what was edited, or --seed {0} to go on",
                            recipe.seed, recipe.origin.seed.value_or(0)));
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
  world.compressed = *options.compress;
  world.bare_cells = *options.bare_cells;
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
  for (const WorldFile& file : build.world.assets) {
    digest.add(file.hash);
  }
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

void warn_if_newly_bare(const fs::path& folder, const World& earlier, BuildReport& report) {
  if (report.world.compressed && report.world.bare_cells && !earlier.bare_cells) {
    report.warnings.push_back(
        {path_text(folder),
         "compressed cells draw boxes and leave the models to assets.glb, so that a changed model "
         "does not rewrite them",
         "build with --no-bare-cells if each cell must draw its own models"});
  }
}

}  // namespace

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
  if ((options.compress == true || options.bare_cells == true) && !is_gltf_format(format)) {
    throw Error(ErrorKind::usage, options.compress == true ? "--compress" : "--bare-cells",
                fmt::format("it is for glTF cells, and these are .{}", format),
                "leave it out, or give --format glb");
  }
  if (const auto& shard = options.shard;
      shard && (shard->index < 0 || shard->index >= shard->count || shard->count > kMostShards)) {
    throw Error(ErrorKind::usage, "--shard",
                fmt::format("there is no shard {}/{}", shard->index, shard->count),
                fmt::format("give I/N with I from 0 to N - 1, and N from 1 to {}", kMostShards));
  }
}

std::uint64_t seed_for_world(const Recipe& recipe, const fs::path& folder) {
  const fs::path own = folder.filename() == kManifest ? folder.parent_path() : folder;
  return shows_seed(own / kManifest, recipe.seed) ? recipe.seed
                                                  : kept_seed(recipe, read_earlier(own).world);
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
  options.compress = asked.compress.value_or(earlier.compressed && is_gltf_format(*options.format));
  const bool bare =
      *options.compress == earlier.compressed ? earlier.bare_cells : *options.compress;
  options.bare_cells = asked.bare_cells.value_or(bare && is_gltf_format(*options.format));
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
  if (!asked.bare_cells && !options.shard) {  // The merge speaks for all shards.
    warn_if_newly_bare(folder, earlier, report);
  }
  WorldFolder& held =
      holder ? *holder : holder.emplace(folder, options.shard, options.ignore_cache);
  if (!options.drop_edits) {
    refuse_unrecorded_edits(scene, earlier, options.control);
    held.refuse_lost_edits(world, reads_edits_of(held.earlier(), compiled.recipe));
  }
  refuse_edits_of_another_seed(compiled.recipe, world, earlier);
  if (!world.edit_log.empty() && world.seed != world.recipe_seed) {
    const std::uint64_t seed = compiled.recipe.seed;
    report.warnings.push_back(
        {path_text(folder),
         fmt::format("it has the seed {}, but hand edits and locks are made on the recipe's", seed),
         fmt::format("to edit what the world shows, put \"seed\": {} in the recipe", seed)});
  }

  RasterHashes rasters(compiled.extent, options, held.cache_folder());
  const InputHashes inputs(compiled, layers, options, rasters);
  Writers writers(world, held);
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

// Deals a world's cells out to shards, so that each has about as much to do, and joins them again.
namespace {

// Every shard places this many candidates of each layer to see where it is thick.
constexpr double kSample = 16384;
// What a candidate costs if it is dropped, beside one that becomes an instance.
constexpr double kCostOfALoss = 0.02;
// Cells are dealt in blocks of neighbours, with this many for each shard. An edit can then move
// only the cells of its own block to other shards, whose caches do not know them.
constexpr std::size_t kCellsEachInABlock = 16;

// A thinned layer, without the steps from the first that needs another layer or holds hand edits.
LayerPlan sample_of(const LayerPlan& layer, const Box& area, double share) {
  LayerPlan sample = layer;
  const auto is_costly = [&](const SharedStep& step) {
    return !step->traits().inputs.layers.empty() || step->density_bound(area).added > 0;
  };
  sample.steps.erase(std::find_if(sample.steps.begin(), sample.steps.end(), is_costly),
                     sample.steps.end());
  sample.density = share < 1 ? static_cast<float>(share * peak_density(layer, {})) : layer.density;
  return sample;
}

// About how many instances each cell has.
std::vector<double> weigh(const CompiledScene& scene, const std::vector<std::size_t>& layers,
                          const std::vector<GridCell>& cells, int cell_size) {
  const Box area = Box::of(scene.info.region);
  const std::int64_t side = std::int64_t{cell_size} << kUnitBits;
  std::map<std::pair<std::int64_t, std::int64_t>, double> found;
  double all_candidates = 1;
  PlacedCache cache;
  Workspace space(cache);
  for (const std::size_t number : layers) {
    const LayerPlan& layer = *scene.layers[number];
    if (!layer.source->inputs().layers.empty()) {
      continue;  // It lies where those do.
    }
    const double candidates = estimate_candidates(layer, area);
    const double share = kSample / std::max(candidates, kSample);
    const LayerPlan sample = sample_of(layer, area, share);
    all_candidates += candidates;
    Squares squares(sample, area);
    while (const auto square = squares.next()) {
      place_box(sample, square->box, space);
      const Candidates& rows = space.rows();
      for (std::size_t i = 0; i < rows.count(); ++i) {
        found[{floor_div(square->box.x0 + rows.x[i], side),
               floor_div(square->box.z0 + rows.z[i], side)}] += 1 / share;
      }
    }
  }
  std::vector<double> weights;
  weights.reserve(cells.size());
  for (const GridCell& cell : cells) {
    weights.push_back(found[{cell.x, cell.z}] +
                      kCostOfALoss * all_candidates * cell.box.area() / area.area());
  }
  return weights;
}

using Shards = std::map<int, World>;

[[noreturn]] void refuse(const fs::path& shard, const std::string& problem,
                         const std::string& fix) {
  throw Error(ErrorKind::input, path_text(shard), problem, fix);
}

void check_alike(const World& shard, const World& first) {
  const std::string other = path_text(first.folder);
  if (shard.shard->count != first.shard->count) {
    refuse(shard.folder,
           fmt::format("it is one of {} shards, and {} is one of {}", shard.shard->count, other,
                       first.shard->count),
           "give the shards of one build alone");
  }
  if (shard.cell_size != first.cell_size || shard.format != first.format ||
      shard.compressed != first.compressed || shard.bare_cells != first.bare_cells) {
    refuse(shard.folder, "it has another cell size or format than " + other,
           "build every shard with the same options");
  }
  if (shard.inputs != first.inputs) {
    refuse(shard.folder, "it was made from other inputs than " + other,
           "build every shard from the same recipe and files, with the same Strew");
  }
}

void check_complete(const Shards& shards) {
  constexpr std::size_t kMostNamed = 20;
  const int count = shards.begin()->second.shard->count;
  std::string names;
  std::size_t missing = 0;
  for (int index = 0; index < count; ++index) {
    if (!shards.contains(index) && ++missing <= kMostNamed) {
      names += fmt::format("{}{}/{}", names.empty() ? "" : ", ", index, count);
    }
  }
  if (missing > 0) {
    throw Error(ErrorKind::input, "",
                fmt::format("{} of the {} shards {} missing: {}{}", missing, count,
                            missing == 1 ? "is" : "are", names, missing > kMostNamed ? " ..." : ""),
                "build every shard, and name all of their folders");
  }
}

Shards read_shards(const std::vector<fs::path>& paths, const fs::path& output) {
  if (paths.empty()) {
    throw Error(ErrorKind::usage, "", "there are no shards to merge", "name their folders");
  }
  Shards shards;
  for (const fs::path& path : paths) {
    const World world = read_world(path);
    if (std::error_code ignored; fs::equivalent(world.folder / ".", output, ignored)) {
      throw Error(ErrorKind::usage, path_text(output), "it is one of the shards",
                  "merge into another folder");
    }
    if (!world.shard) {
      refuse(path, "it is a whole world, not a shard", "give folders built with --shard");
    }
    check_alike(world, shards.empty() ? world : shards.begin()->second);
    if (const auto [entry, is_new] = shards.emplace(world.shard->index, world); !is_new) {
      refuse(path,
             fmt::format("it is shard {}/{}, as {} is", world.shard->index, world.shard->count,
                         path_text(entry->second.folder)),
             "give each shard once");
    }
  }
  check_complete(shards);
  return shards;
}

}  // namespace

// In each block, the heaviest cell that is left goes to the shard that has least: the LPT rule of
// Graham, "Bounds on Multiprocessing Timing Anomalies" (1969).
std::vector<GridCell> world::share_of(const CompiledScene& scene,
                                      const std::vector<std::size_t>& layers,
                                      const std::vector<GridCell>& cells,
                                      const BuildOptions& options) {
  const std::vector<double> weights = weigh(scene, layers, cells, *options.cell_size);
  const auto count = static_cast<std::size_t>(options.shard->count);
  const std::size_t block = kCellsEachInABlock * count;
  std::set<std::size_t> chosen;
  for (std::size_t first = 0; first < cells.size(); first += block) {
    std::vector<std::size_t> order(std::min(block, cells.size() - first));
    std::iota(order.begin(), order.end(), first);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return weights[a] > weights[b]; });
    std::set<std::pair<double, std::size_t>> loads;
    for (std::size_t hand = 0; hand < count; ++hand) {
      loads.emplace(0, hand);
    }
    // Hands change places from block to block, or one shard would get the heaviest cell of each.
    const std::size_t own = (first / block + options.shard->index) % count;
    for (const std::size_t cell : order) {
      const auto [load, hand] = *loads.begin();
      loads.erase(loads.begin());
      loads.emplace(load + weights[cell], hand);
      if (hand == own) {
        chosen.insert(cell);
      }
    }
  }
  return list_from<GridCell>(chosen, [&](const std::size_t cell) { return cells[cell]; });
}

BuildReport merge_shards(const std::vector<fs::path>& shards, const fs::path& folder,
                         const Control& control, bool drop_edits) {
  const Shards parts = read_shards(shards, folder);
  const World& first = parts.begin()->second;
  BuildReport report{.world = first};
  report.world.cells.clear();
  report.world.shard.reset();
  report.world.inputs = 0;
  std::vector<const World*> sources;  // Of each cell.
  Names layouts;
  for (const auto& [index, part] : parts) {
    for (const WorldCell& cell : part.cells) {
      if (!layouts.insert(cell.files[0].name).second) {
        refuse(part.folder, "another shard has " + cell.files[0].name + " too", "build it again");
      }
      report.world.cells.push_back(cell);
      sources.push_back(&part);
    }
  }
  std::vector<std::pair<const World*, WorldFile*>> copies;
  for (WorldFile& file : report.world.assets) {
    copies.emplace_back(&first, &file);
  }
  for (std::size_t cell = 0; cell < sources.size(); ++cell) {
    for (WorldFile& file : report.world.cells[cell].files) {
      copies.emplace_back(sources[cell], &file);
    }
  }
  report.cells_covered = report.world.cells.size();

  WorldFolder held(folder, std::nullopt, false);
  if (!drop_edits) {
    held.refuse_lost_edits(first, first.edit_log == held.earlier().edit_log);
  }
  warn_if_newly_bare(folder, held.earlier(), report);
  parallel_for(copies.size(), control, [&](std::size_t index, std::size_t /*worker*/) {
    const auto [part, file] = copies[index];
    if (held.holds(*file)) {
      return;
    }
    verify_world_file(*part, *file);
    const fs::path source = resolve_path(part->folder, file->name);
    const FileBytes content = read_file(source);
    WorldFile copy = held.offer(content.bytes, file->name);
    // The copy of a scene differs where it keeps the UID of the one that it replaces.
    if (copy.hash != file->hash && file_hash(content.bytes) != file->hash) {
      refuse(source, "it changed during the merge", "merge again");
    }
    *file = std::move(copy);
  });
  // What the shards learned makes a build into the merged folder incremental too.
  for (const auto& [index, part] : parts) {
    for (const std::uint64_t key : read_words(part.folder / kCacheFolder / kCacheKeysFile)) {
      held.cache().insert(key);
    }
  }
  held.commit(report);
  return report;
}

}  // namespace strew
