#include "world/files.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "base/parallel.hpp"
#include "field/flow.hpp"
#include "io/raster/open.hpp"
#include "scene/planner.hpp"
#include "shape/shape_set.hpp"
#include "strew/editor.hpp"
#include "strew/error.hpp"
#include "strew/io.hpp"
#include "surface/mesh.hpp"
#include "world/build.hpp"

namespace strew::world {
namespace {

constexpr std::string_view kCachePrefix = "raster-";

// A change near a cell's edge costs its neighbour too, so blocks are a small part of a cell.
int block_side(const Raster& raster, const Region& extent, int cell_size) {
  constexpr double kBlocksAcrossACell = 16;
  constexpr double kMostBlocks = 1e5;
  constexpr int kLargestUsualSide = 64;
  const double samples = static_cast<double>(raster.columns()) * raster.rows();
  const double across_a_cell = cell_size * std::sqrt(samples / Box::of(extent).area());
  int side = 1;
  while (samples > kMostBlocks * side * side ||
         (side < kLargestUsualSide && 2 * side * kBlocksAcrossACell <= across_a_cell)) {
    side *= 2;
  }
  return side;
}

std::size_t words_for(const Raster& raster) {
  return (static_cast<std::size_t>(raster.columns()) * raster.rows() + 1) / 2;
}

}  // namespace
std::uint64_t file_hash(Bytes bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

std::uint64_t quick_hash(Bytes bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

Words read_words(const fs::path& path) {
  if (!is_file(path)) {
    return {};
  }
  try {
    const FileBytes file = read_file(path);
    Words words(file.bytes.size() / sizeof(std::uint64_t));
    if (words.empty()) {
      return {};
    }
    std::memcpy(words.data(), file.bytes.data(), std::span(words).size_bytes());
    const std::uint64_t checksum = words.back();
    words.pop_back();
    return quick_hash(bytes_of(std::span(words))) == checksum ? std::move(words) : Words();
  } catch (const Error&) {
    return {};
  }
}

void write_words(const fs::path& path, const Words& words) {
  const std::uint64_t checksum = quick_hash(bytes_of(std::span(words)));
  OutputFile file(path);
  file.write(bytes_of(std::span(words)));
  file.write(bytes_of(std::span(&checksum, 1)));
  file.commit();
}

void BuildCache::load(const fs::path& path) { known_ = read_words(path); }

void BuildCache::save(const fs::path& path) {
  std::sort(kept_.begin(), kept_.end());
  kept_.erase(std::unique(kept_.begin(), kept_.end()), kept_.end());
  if (kept_ != read_words(path)) {
    write_words(path, kept_);
  }
}

bool BuildCache::contains(std::uint64_t key) {
  const bool known = std::binary_search(known_.begin(), known_.end(), key);
  if (known) {
    insert(key);
  }
  return known;
}

void BuildCache::insert(std::uint64_t key) {
  const std::lock_guard lock(mutex_);
  kept_.push_back(key);
}

RasterBlocks::RasterBlocks(SharedRaster raster, const Region& extent, int cell_size)
    : raster_(std::move(raster)),
      side_(block_side(*raster_, extent, cell_size)),
      columns_(static_cast<int>(ceil_div(raster_->columns(), side_))),
      rows_(static_cast<int>(ceil_div(raster_->rows(), side_))) {
  const Raster::Traits& traits = raster_->traits();
  if (traits.columns > 1 && traits.rows > 1) {
    grid_.emplace(raster_, extent);
  }
  shape_ = Digest(traits.columns, traits.rows, traits.full_scale, traits.holds_metres,
                  traits.may_have_holes, side_)
               .value();
}

void RasterBlocks::compute(const Control& control) {
  sums_.assign(index(0, rows_ + 1), 0);
  Control quiet = control;
  quiet.progress = [&](double /*share*/) { return !control.progress || control.progress(0); };
  // Long rows are read much faster than a block's own.
  constexpr int kSamplesInAStrip = 1 << 16;
  const int across = std::max(kSamplesInAStrip / side_ / side_, 1);
  std::vector<Buffer<float>> strips(thread_count(control.threads));
  parallel_for(rows_, quiet, [&](std::size_t band, std::size_t worker) {
    const auto row = static_cast<int>(band);
    const auto block_size = static_cast<std::size_t>(side_) * side_;
    float* block = strips[worker].reserve((across + 1) * block_size);
    float* strip = block + block_size;
    Window window{0, row * side_, 0, std::min(side_, raster_->rows() - row * side_)};
    std::uint64_t* sums = &sums_[index(0, row + 1)];
    for (int column = 0; column < columns_; ++column) {
      if (column % across == 0) {
        window.column = column * side_;
        window.columns = std::min(across * side_, raster_->columns() - window.column);
        raster_->read(window, strip);
      }
      const int left = column * side_ - window.column;
      const int width = std::min(side_, window.columns - left);
      float* end = block;
      for (std::ptrdiff_t line = 0; line < window.rows; ++line) {
        end = std::copy_n(strip + line * window.columns + left, width, end);
      }
      const std::uint64_t hash = quick_hash(bytes_of(std::span(block, end)));
      sums[column + 1] = sums[column] + hash_combine(index(column, row), hash);
    }
  });
  for (std::size_t i = index(0, 1); i < sums_.size(); ++i) {
    sums_[i] += sums_[i - (columns_ + 1)];
  }
}

bool RasterBlocks::restore(Words words) {
  sums_ = std::move(words);
  return sums_.size() == index(0, rows_ + 1);
}

std::uint64_t RasterBlocks::in(const Box& box) const {
  if (!grid_) {
    return hash_combine(shape_, sums_.back());
  }
  // One sample more on each side allows for smoothed normals.
  const Window window = grid_->window_of(box);
  const int left = std::max(window.column - 1, 0) / side_;
  const int top = std::max(window.row - 1, 0) / side_;
  const int right = std::min((window.column + window.columns) / side_ + 1, columns_);
  const int bottom = std::min((window.row + window.rows) / side_ + 1, rows_);
  return hash_combine(shape_, sums_[index(right, bottom)] - sums_[index(left, bottom)] -
                                  sums_[index(right, top)] + sums_[index(left, top)]);
}

RasterHashes::RasterHashes(const Region& extent, const BuildOptions& options, fs::path cache)
    : extent_(extent), options_(options), cache_folder_(std::move(cache)) {}

const RasterBlocks& RasterHashes::of(const SharedRaster& raster, const RasterSource& source) {
  const auto [entry, is_new] = blocks_.try_emplace(raster, raster, extent_, *options_.cell_size);
  RasterBlocks& blocks = entry->second;
  if (!is_new) {
    return blocks;
  }
  Digest key(version(), blocks.shape(), source.settings);
  bool settled = options_.files && !source.files.empty();
  for (const fs::path& file : source.files) {
    const std::optional<platform::Stamp> stamp = platform::stamp(file);
    settled = settled && stamp && is_settled(stamp->changed, options_.files->since);
    if (stamp) {
      key.add(hash_of(*stamp));
      stamps_.emplace(file, hash_of(*stamp));
    }
  }
  const std::string name = fmt::format("{}{:016x}", kCachePrefix, key.value());
  const bool found = settled && !options_.ignore_cache &&
                     blocks.restore(read_words(resolve_path(cache_folder_, name)));
  if (!found) {
    blocks.compute(options_.control);
  }
  if (settled) {
    cached_[name] = found ? nullptr : &blocks;
  }
  return blocks;
}

void RasterHashes::keep_flow(const SharedRaster& flow, std::uint64_t terrain) {
  flow_name_ = fmt::format("{}{:016x}", kCachePrefix, Digest("flow", terrain).value());
  if (!cached_.emplace(flow_name_, nullptr).second) {
    return;
  }
  const Words words =
      options_.ignore_cache ? Words() : read_words(resolve_path(cache_folder_, flow_name_));
  if (words.size() != words_for(*flow)) {
    unsaved_flow_ = flow;
    return;
  }
  std::vector<float> samples(2 * words.size());
  std::memcpy(samples.data(), words.data(), std::span(words).size_bytes());
  field::adopt_flow(*flow, std::move(samples));
}

void RasterHashes::finish() const {
  Words flow(unsaved_flow_ ? words_for(*unsaved_flow_) : 0);
  if (unsaved_flow_) {
    std::vector<float> samples(2 * flow.size());
    unsaved_flow_->read({0, 0, unsaved_flow_->columns(), unsaved_flow_->rows()}, samples.data());
    std::memcpy(flow.data(), samples.data(), std::span(flow).size_bytes());
  }
  for (const auto& [file, hash] : stamps_) {
    if (const auto stamp = platform::stamp(file); !stamp || hash_of(*stamp) != hash) {
      throw Error(ErrorKind::input, path_text(file), "it changed during the build", "build again");
    }
  }
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache_folder_, ignored)) {
    const std::string name = path_text(entry.path().filename());
    if (name.starts_with(kCachePrefix) && !cached_.contains(name)) {
      fs::remove(entry.path(), ignored);
    }
  }
  for (const auto& [name, blocks] : cached_) {
    if (blocks != nullptr) {
      write_words(resolve_path(cache_folder_, name), blocks->words());
    }
  }
  if (unsaved_flow_) {
    write_words(resolve_path(cache_folder_, flow_name_), flow);
  }
}

namespace {

// Raise it with any change to the bytes that the same inputs give within one release.
constexpr int kRevision = 5;

// What every layer depends on. All else in a recipe counts through the inputs that steps declare.
// Loaded values are hashed in the place of their paths, which differ between machines.
std::uint64_t global_hash(const CompiledScene& scene) {
  const Recipe& recipe = scene.recipe;
  Terrain terrain = recipe.terrain;
  terrain.file.path.clear();
  terrain.file.holes.reset();
  const Region& extent = scene.extent;
  return Digest(version(), kRevision, recipe.version, recipe.seed, recipe_json(terrain), extent.x0,
                extent.z0, extent.x1, extent.z1)
      .value();
}

// What was measured from the models, or resolved over the whole terrain.
std::uint64_t plan_hash(const LayerPlan& plan) {
  Digest digest(plan.name, plan.seed, plan.density);
  for (const AssetPlan& asset : plan.assets) {
    digest.add(asset.name, asset.weight, asset.radius, asset.bottom, asset.top, asset.sway,
               asset.max_instances, asset.max_radius, asset.crown);
    digest.add(asset.drawn.radius, asset.drawn.bottom, asset.drawn.top);
  }
  for (const PoseStyle& style : plan.styles) {
    digest.add(style.footprint, style.align, style.max_sink.value_or(-1));
    digest.add(style.burying_depth.value_or(-1));
    if (const std::optional<Lying>& lying = style.lying) {
      digest.add(lying->base.x0, lying->base.z0, lying->base.x1, lying->base.z1, lying->depth);
    }
  }
  return digest.value();
}

// Rows along a line depend on which way it runs and on the order of its parts, as distances do not.
std::uint64_t whole_shape_hash(const Shape& shape) {
  Digest digest(recipe_json(shape));
  if (shape.parts) {
    for (const Shape& part : *shape.parts) {
      digest.add(whole_shape_hash(part));
    }
  }
  return digest.value();
}

Box within(const Box& box, double reach) {
  constexpr std::int64_t kRounding = 64;  // Units.
  return box.grown(units_up(reach) + kRounding);
}

void widen(double& reach, double wanted) { reach = std::max(reach, wanted); }

std::vector<std::shared_ptr<const LayerPlan>> plans_without_edits(const CompiledScene& scene,
                                                                  const Control& control) {
  if (!scene.recipe.edit_log || scene.recipe.edit_log->empty()) {
    return scene.layers;
  }
  CompiledScene bare = scene;  // It keeps its counts.
  std::fill(bare.edits.begin(), bare.edits.end(), nullptr);
  bare.layers.clear();
  Planner(bare, control).plan_all();
  return bare.layers;
}

}  // namespace

InputHashes::InputHashes(const CompiledScene& scene, const std::vector<std::size_t>& layers,
                         const BuildOptions& options, RasterHashes& rasters)
    : scene_(scene),
      options_(options),
      rasters_(rasters),
      global_(global_hash(scene)),
      unedited_(plans_without_edits(scene, options.control)) {
  for (const std::size_t layer : layers) {
    needs_of(*scene.layers[layer]);
    needs_of(*unedited_[layer]);
  }
}

const RasterBlocks& InputHashes::heights() {
  const Terrain& terrain = scene_.recipe.terrain;
  RasterSource source{recipe_json(terrain)};
  if (options_.files) {
    source.files = recipe_files({.terrain = terrain}, options_.files->folder);
  }
  return rasters_.of(terrain.heights, source);
}

const RasterBlocks& InputHashes::weights(const SharedRaster& raster, const MaskFile& file) {
  // The terrain's preset can turn a mask over.
  RasterSource source{recipe_json(Mask{.file = file}) + recipe_json(scene_.recipe.terrain)};
  if (options_.files && !file.path.empty()) {
    source.files = raster_files(options_.files->folder, file.path, file.storage);
    if (const Terrain& terrain = scene_.recipe.terrain; terrain.georeference) {  // It places a map.
      const auto& [crs, east, north, a, b, c, d] = *terrain.georeference;
      source.settings += fmt::format("{} {} {} {} {} {} {} {} {}", crs, east, north, a, b, c, d,
                                     terrain.heights->columns(), terrain.heights->rows());
    }
  }
  return rasters_.of(raster, source);
}

void InputHashes::add_inputs(const StepInputs& inputs, Needs& needs) {
  const auto add_raster = [&](const std::string& name, const RasterBlocks& blocks, double reach) {
    auto& entry = needs.rasters[name];
    entry.first = &blocks;
    widen(entry.second, reach);
  };
  const auto add_local = [&](const StepInputs::Local& local, double reach) {
    auto& entry = needs.locals[local.name];
    entry.first = &local;
    widen(entry.second, reach);
  };
  Digest settings;
  if (inputs.ground && scene_.recipe.terrain.heights) {
    add_raster("ground", heights(), inputs.reach);
  }
  if (inputs.whole_terrain) {
    const std::uint64_t all = heights().in(Box::of(scene_.extent));
    settings.add(all);
    rasters_.keep_flow(scene_.flow, hash_combine(global_, all));
  }
  for (const std::string& name : inputs.fields) {
    settings.add(name, recipe_json(Recipe{.fields = {{name, scene_.recipe.fields.at(name)}}}));
  }
  for (const std::string& name : inputs.rivals) {
    const std::size_t rival = scene_.layer_index(name, "");
    settings.add(recipe_json(scene_.recipe.layers[rival]), plan_hash(*scene_.layers[rival]));
  }
  for (const std::string& name : inputs.masks) {
    Mask mask = scene_.recipe.masks.at(name);
    add_raster("mask " + name, weights(mask.weights, mask.file), inputs.reach);
    mask.file.path.clear();
    settings.add(recipe_json(mask));
  }
  for (const StepInputs::Image& image : inputs.images) {
    add_raster(image.name, weights(image.raster, image.file), inputs.reach);
  }
  for (const StepInputs::Local& local : inputs.locals) {
    add_local(local, inputs.reach);
  }
  for (const std::string& name : inputs.whole_shapes) {
    settings.add(whole_shape_hash(scene_.recipe.shapes.at(name)));
  }
  for (const std::string& name : inputs.whole_surfaces) {
    const surface::Mesh& mesh = *scene_.surfaces.at(name);
    settings.add(name, mesh.digest(mesh.extent()));
  }
  for (const std::uint64_t digest : inputs.digests) {
    settings.add(digest);
  }
  for (const std::string& name : inputs.shapes) {
    widen(needs.shapes[name], inputs.reach);
  }
  for (const std::string& name : inputs.surfaces) {
    widen(needs.surfaces[name], inputs.reach);
    widen(needs.roofs[name], inputs.roofed_reach);
  }
  for (const auto& other : inputs.layers) {
    const Needs& theirs = needs_of(*other);
    settings.add(theirs.settings);
    for (const auto& [name, raster] : theirs.rasters) {
      add_raster(name, *raster.first, inputs.reach + raster.second);
    }
    for (const auto& [name, local] : theirs.locals) {
      add_local(*local.first, inputs.reach + local.second);
    }
    for (const auto& [name, reach] : theirs.shapes) {
      widen(needs.shapes[name], inputs.reach + reach);
    }
    for (const auto& [name, reach] : theirs.surfaces) {
      widen(needs.surfaces[name], inputs.reach + reach);
      widen(needs.roofs[name], theirs.roofs.at(name));
    }
    for (const auto& [name, edits] : theirs.edits) {
      needs.edits[name].first = edits.first;
      widen(needs.edits[name].second, inputs.reach + edits.second);
    }
  }
  // The first stroke on a layer adds a step, which must not count far from the stroke.
  if (settings.value() != Digest().value()) {
    needs.settings = hash_combine(needs.settings, settings.value());
  }
}

const InputHashes::Needs& InputHashes::needs_of(const LayerPlan& plan) {
  if (const auto known = needs_.find(&plan); known != needs_.end()) {
    return known->second;
  }
  const std::size_t number = scene_.layer_index(plan.name, "");
  Needs needs{Digest(recipe_json(scene_.recipe.layers[number]), plan_hash(plan)).value()};
  needs.edits[plan.name] = {number, 0};
  for (const StepInputs& inputs : plan.inputs) {
    add_inputs(inputs, needs);
  }
  return needs_[&plan] = std::move(needs);
}

// A sixteenth of a cell, doubled until it is enough.
double InputHashes::rounded_up(double reach) const {
  double step = *options_.cell_size / 16.0;
  while (step < reach) {
    step *= 2;
  }
  return step;
}

std::uint64_t InputHashes::hash_of_edits(const Needs& needs, const Box& box) const {
  Digest digest;
  const std::lock_guard lock(edits_mutex_);
  for (const auto& [name, edits] : needs.edits) {
    const auto [layer, reach] = edits;
    if (const std::uint64_t hash = edits_.of(layer, within(box, rounded_up(reach)),
                                             rounded_up(edit_reach(*scene_.layers[layer])))) {
      digest.add(name, hash);
    }
  }
  return digest.value();
}

std::uint64_t InputHashes::hash_in(const Needs& needs, const Box& box, std::uint64_t edits) const {
  const auto widened = [&](double reach) { return edits == 0 ? reach : rounded_up(reach); };
  Digest digest(global_, needs.settings, box, edits);
  for (const auto& [name, raster] : needs.rasters) {
    digest.add(raster.first->in(within(box, widened(raster.second))));
  }
  for (const auto& [name, local] : needs.locals) {
    digest.add(local.first->digest_in(within(box, widened(local.second))));
  }
  for (const auto& [name, reach] : needs.shapes) {
    digest.add(scene_.shapes->sets.at(name).hash_near(within(box, 0), widened(reach)));
  }
  for (const auto& [name, reach] : needs.surfaces) {
    const surface::Mesh& mesh = *scene_.surfaces.at(name);
    if (const std::uint64_t hash = mesh.digest(within(box, widened(reach)))) {
      const double farther = needs.roofs.at(name);
      digest.add(name, farther > 0 ? mesh.digest(within(box, widened(reach) + farther)) : hash);
    }
  }
  return digest.value();
}

// One edit can lengthen its layer's reach everywhere. So a box that no edit reaches is hashed as if
// there were none, and any other by reaches that are rounded up, which few edits change.
std::uint64_t InputHashes::of(std::size_t layer, const Box& box) const {
  const Needs& edited = needs_.at(scene_.layers[layer].get());
  const std::uint64_t edits = scene_.recipe.edit_log ? hash_of_edits(edited, box) : 0;
  return hash_in(edits == 0 ? needs_.at(unedited_[layer].get()) : edited, box, edits);
}

}  // namespace strew::world
