#include "place/place.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "math/portable_math.hpp"

namespace strew {
namespace {

// Covers the rounding between rank / factor and its bound.
constexpr double kRankSlack = 1 + 0x1p-16;

// The highest rank that can stay in the box, before the slack.
double highest_rank(const LayerPlan& layer, const Box& box, const DensityBound& bound,
                    const PlaceOptions& options, Scratch& scratch) {
  double rank = double{layer.density} * bound.gain;
  if (!options.use_ceilings || bound.overrides_filters) {
    return rank;
  }
  const auto candidates = [&] { return std::min(rank, layer.source->full_density()) * box.area(); };
  for (std::size_t i = 0; i < layer.steps.size() && rank > 0; ++i) {
    const double before = candidates();
    rank *= layer.steps[i]->ceiling(box, before, scratch);
    if (options.tally != nullptr) {
      options.tally->spared[i] += before - candidates();
    }
  }
  return rank;
}

constexpr std::int64_t round_down(std::int64_t value, int bits) {
  return floor_div(value, std::int64_t{1} << bits) * (std::int64_t{1} << bits);
}

void raise_to_least_factor(Candidates& rows) {
  for (std::size_t i = 0; i < rows.count(); ++i) {
    rows.factor[i] = std::max(rows.factor[i], rows.least_factor[i]);
  }
}

}  // namespace

void StepInputs::add(const StepInputs& other, double further) {
  const auto append = [&](auto StepInputs::*list) {
    (this->*list).insert((this->*list).end(), (other.*list).begin(), (other.*list).end());
  };
  for (const auto names :
       {&StepInputs::masks, &StepInputs::shapes, &StepInputs::fields, &StepInputs::rivals,
        &StepInputs::surfaces, &StepInputs::whole_shapes, &StepInputs::whole_surfaces}) {
    append(names);
  }
  append(&StepInputs::layers);
  append(&StepInputs::images);
  append(&StepInputs::locals);
  append(&StepInputs::digests);
  ground = ground || other.ground;
  whole_terrain = whole_terrain || other.whole_terrain;
  reach = std::max(reach, other.reach + further);
  roofed_reach = std::max(roofed_reach, other.roofed_reach);
}

Steps LayerPlan::steps_in(std::initializer_list<Stage> stages) const {
  Steps found = steps;
  std::erase_if(found, [&](const SharedStep& step) {
    return std::find(stages.begin(), stages.end(), step->traits().stage) == stages.end();
  });
  return found;
}

Workspace& Workspace::deeper() {
  if (!deeper_) {
    deeper_ = std::make_unique<Workspace>(cache_);
  }
  return *deeper_;
}

void Tally::reset(const LayerPlan& layer) {
  candidates = 0;
  taken.assign(layer.steps.size(), 0);
  spared.assign(layer.steps.size(), 0);
}

void Tally::add(const Tally& other) {
  candidates += other.candidates;
  for (std::size_t i = 0; i < taken.size(); ++i) {
    taken[i] += other.taken[i];
    spared[i] += other.spared[i];
  }
}

DensityBound density_bound_of(const LayerPlan& layer, const Box& box) {
  DensityBound all;
  for (const SharedStep& step : layer.steps) {
    const DensityBound one = step->density_bound(box);
    all = {all.gain * one.gain, all.overrides_filters || one.overrides_filters,
           all.added + one.added};
  }
  return all;
}

double peak_density(const LayerPlan& layer, const DensityBound& bound) {
  return std::min(double{layer.density} * bound.gain, layer.source->full_density());
}

void place_box(const LayerPlan& layer, const Box& box, Workspace& space,
               const PlaceOptions& options) {
  const StandardArithmetic arithmetic;
  Work work{layer, box, space.rows(), space, space.scratch()};
  Candidates& rows = work.rows;
  rows.clear();
  if (box.empty()) {
    return;
  }
  const DensityBound bound = density_bound_of(layer, box);
  const double rank = highest_rank(layer, box, bound, options, work.scratch);
  if (rank > 0) {
    layer.source->generate(
        work, static_cast<float>(std::min(rank, layer.source->full_density()) * kRankSlack));
  }
  std::fill_n(rows.write(rows.factor), rows.count(), bound.gain);
  rows.keep_up_to(layer.density);
  if (options.tally != nullptr) {
    options.tally->candidates += rows.count();
  }

  if (rows.count() + bound.added == 0) {
    return;
  }
  run_steps(work, layer.steps, [&](std::size_t i) {
    const Step::Traits& step = layer.steps[i]->traits();
    if (step.paint_can_override() && rows.least_factor.live()) {
      raise_to_least_factor(rows);
    }
    if (options.observe) {
      options.observe(i, work);
    }
    if (step.rejects()) {
      const std::size_t before = rows.count();
      rows.keep_up_to(layer.density);
      if (options.tally != nullptr) {
        options.tally->taken[i] += before - rows.count();
      }
    }
    return rows.count() + bound.added > 0;
  });
}

Squares::Squares(const LayerPlan& layer, const Box& area, double most_candidates)
    : layer_(layer),
      area_(area.cut_to(layer.ground->extent())),
      most_candidates_(most_candidates),
      root_x_(round_down(area_.x0, kLargestBits)),
      root_z_(round_down(area_.z0, kLargestBits)) {}

std::optional<Square> Squares::next(const std::function<bool(const Square&)>& is_bare) {
  constexpr std::int64_t kLargest = std::int64_t{1} << kLargestBits;
  constexpr std::int64_t kSmallest = std::int64_t{1} << kUnitBits;
  constexpr std::int64_t kWide = 2048 * kSmallest;
  while (!area_.empty() && (pending_count_ > 0 || root_z_ < area_.z1)) {
    if (pending_count_ == 0) {
      pending_[pending_count_++] = {root_x_, root_z_, root_x_ + kLargest, root_z_ + kLargest};
      root_x_ += kLargest;
      if (root_x_ >= area_.x1) {
        root_x_ = round_down(area_.x0, kLargestBits);
        root_z_ += kLargest;
      }
    }
    const Box whole = pending_[--pending_count_];
    const Box box = whole.cut_to(area_);
    if (box.empty()) {
      continue;
    }
    const DensityBound bound = density_bound_of(layer_, whole);
    const double density = peak_density(layer_, bound);
    if (density == 0 && bound.added == 0) {
      continue;
    }
    const std::int64_t half = (whole.x1 - whole.x0) / 2;
    // Margins cost a sparse layer nothing, so its squares can hold fewer and be shared by threads.
    const double most = 2 * half > kWide ? most_candidates_ / 16 : most_candidates_;
    const auto square = [&] {
      return Square{whole, box,
                    density * layer_.source->area_in(box) + static_cast<double>(bound.added)};
    };
    if (density * layer_.source->area_in(whole) <= most || half < kSmallest) {
      return square();
    }
    if (is_bare && is_bare(square())) {
      continue;
    }
    for (const std::int64_t z : {whole.z0 + half, whole.z0}) {
      for (const std::int64_t x : {whole.x0 + half, whole.x0}) {
        pending_[pending_count_++] = {x, z, x + half, z + half};
      }
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> step_against(const LayerPlan& layer, const Box& box, Scratch& scratch) {
  const StandardArithmetic arithmetic;
  const DensityBound bound = density_bound_of(layer, box);
  for (std::size_t i = 0; i < layer.steps.size() && !bound.overrides_filters && bound.added == 0;
       ++i) {
    if (layer.steps[i]->ceiling(box, 0, scratch) == 0) {
      return i;
    }
  }
  return std::nullopt;
}

double estimate_candidates(const LayerPlan& layer, const Box& area) {
  const Box wanted = area.cut_to(layer.ground->extent());
  if (wanted.empty()) {
    return 0;
  }
  const double most =
      peak_density(layer, density_bound_of(layer, wanted)) * layer.source->area_in(wanted);
  Squares squares(layer, wanted, std::max(kCandidatesInASquare, most / 1024));
  double sum = 0;
  while (const auto square = squares.next()) {
    // A pattern seen from above goes on where there is no ground, as between far-flung triangles.
    const Box& box = square->box;
    const double bare = layer.covers_whole ? 0 : 1 - layer.ground->area_in(box) / box.area();
    const auto added = static_cast<double>(density_bound_of(layer, square->whole).added);
    sum += square->candidates - bare * (square->candidates - added);
  }
  return sum;
}

void PlacedBlock::fill(const LayerPlan& layer, const Candidates& rows) { fill(layer, rows, box); }

void PlacedBlock::fill(const LayerPlan& layer, const Candidates& rows, const Box& whole) {
  const auto x0 = static_cast<std::int32_t>(box.x0 - whole.x0);
  const auto z0 = static_cast<std::int32_t>(box.z0 - whole.z0);
  const bool all = box == whole;
  const auto is_own = [&](std::size_t i) {
    return all || box.contains(whole.x0 + rows.x[i], whole.z0 + rows.z[i]);
  };
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.count(); ++i) {
    count += is_own(i) ? 1 : 0;
  }
  instances.resize(count);
  outlines.resize(rests(layer) ? count : 0);
  for (std::size_t i = 0, own = 0; own < count; ++i) {
    if (!is_own(i)) {
      continue;
    }
    if (!outlines.empty()) {
      outlines[own] = outline_of(layer, rows, i);
    }
    instances[own++] = {rows.x[i] - x0,    rows.z[i] - z0,
                        rows.y[i],         rows.asset[i],
                        rows.footprint[i], std::max(rows.scale_x[i], rows.scale_z[i]),
                        rows.id(i)};
  }
}

void BlocksAtHand::keep(const LayerPlan& layer, const Box& box, const Candidates& rows) {
  PlacedBlock& block = blocks_[&layer];
  block.box = box;
  block.fill(layer, rows);
}

const PlacedBlock* BlocksAtHand::holding(const LayerPlan& layer, const Box& area) const {
  const auto found = blocks_.find(&layer);
  if (found == blocks_.end()) {
    return nullptr;
  }
  const Box wanted = area.cut_to(layer.ground->extent());
  return wanted.cut_to(found->second.box) == wanted ? &found->second : nullptr;
}

double PlacedCache::candidates_in_a_block(const LayerPlan& layer) const {
  constexpr double kLeastShare = 1.0 / 32;
  const double own = peak_density(layer, {});
  double share = 1;
  for (const StepInputs& inputs : layer.inputs) {
    for (const auto& other : inputs.layers) {
      const double theirs = peak_density(*other, {});
      share = theirs * share > own ? own / theirs : share;
    }
  }
  return candidates_in_a_block_ * (own > 0 ? std::max(share, kLeastShare) : 1);
}

void PlacedCache::allocate_all() {
  // A block's candidates are an average, which chance can pass by a few square roots.
  const auto room =
      static_cast<std::size_t>(candidates_in_a_block_ + 8 * std::sqrt(candidates_in_a_block_));
  for (std::size_t bytes = 0; bytes < max_bytes_;
       bytes += room * (sizeof(Placed) + sizeof(Outline))) {
    Entry& entry = *by_last_use_.emplace_front(std::make_shared<Entry>());
    entry.key = {nullptr, static_cast<std::int64_t>(bytes), 0};
    entry.block.instances.reserve(room);
    entry.block.outlines.reserve(room);
    by_key_.emplace(entry.key, by_last_use_.begin());
  }
  allocated_ = true;
}

std::shared_ptr<PlacedCache::Entry> PlacedCache::entry_for(const Key& key) {
  const std::lock_guard lock(mutex_);
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    by_last_use_.splice(by_last_use_.begin(), by_last_use_, found->second);
    return by_last_use_.front();
  }
  // Drop the oldest that nobody holds until there is room, and reuse the memory of the last.
  for (auto old = by_last_use_.end();
       (allocated_ || bytes_ > max_bytes_) && old != by_last_use_.begin();) {
    if ((--old)->use_count() > 1) {
      continue;
    }
    // use_count orders nothing, but letting go of a copy orders this after the last holder's reads.
    std::shared_ptr<Entry>(*old).reset();
    Entry& entry = **old;
    auto node = by_key_.extract(entry.key);
    if (!allocated_ && bytes_ - entry.bytes > max_bytes_ + max_bytes_ / 8) {
      bytes_ -= entry.bytes;
      old = by_last_use_.erase(old);
      continue;
    }
    node.key() = entry.key = key;
    entry.filled = false;
    by_key_.insert(std::move(node));
    by_last_use_.splice(by_last_use_.begin(), by_last_use_, old);
    return by_last_use_.front();
  }
  by_last_use_.push_front(std::make_shared<Entry>());
  by_last_use_.front()->key = key;
  by_key_.emplace(key, by_last_use_.begin());
  return by_last_use_.front();
}

template <class Fill>
std::shared_ptr<const PlacedBlock> PlacedCache::filled(
    const std::shared_ptr<const LayerPlan>& layer, const Box& square, const Fill& fill) {
  const std::shared_ptr<Entry> entry = entry_for({layer.get(), square.x0, square.z0});
  // Layers refer to each other without cycles, so waiting here cannot deadlock.
  const std::lock_guard filling(entry->filling);
  if (!entry->filled) {
    PlacedBlock& block = entry->block;
    entry->layer = layer;
    block.box = square.cut_to(layer->ground->extent());
    fill(block);
    const std::lock_guard lock(mutex_);
    entry->filled = true;
    bytes_ -= entry->bytes;
    entry->bytes = 2 * sizeof(Entry) + block.instances.capacity() * sizeof(Placed) +
                   block.outlines.capacity() * sizeof(Outline);
    bytes_ += entry->bytes;
  }
  return {entry, &entry->block};
}

std::shared_ptr<const PlacedBlock> PlacedCache::fetch(const std::shared_ptr<const LayerPlan>& layer,
                                                      const Box& square, Workspace& space) {
  check_cancelled();
  return filled(layer, square, [&](PlacedBlock& block) {
    place_box(*layer, block.box, space);
    block.fill(*layer, space.rows());
  });
}

void PlacedCache::keep(const std::shared_ptr<const LayerPlan>& layer, const Box& box,
                       const Candidates& rows) {
  Squares squares(*layer, box, candidates_in_a_block(*layer));
  while (const auto square = squares.next()) {
    if (square->box == square->whole.cut_to(layer->ground->extent())) {
      filled(layer, square->whole, [&](PlacedBlock& block) { block.fill(*layer, rows, box); });
    }
  }
}

}  // namespace strew
