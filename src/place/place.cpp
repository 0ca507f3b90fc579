#include "place/place.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "math/standard_arithmetic.hpp"

namespace strew {
namespace {

// Covers the rounding between rank / factor and its bound.
constexpr double kRankSlack = 1 + 0x1p-16;

// The highest rank that can stay in the box, before the slack.
double highest_rank(const LayerPlan& layer, const Box& box, const Outlook& outlook,
                    const PlaceOptions& options, Scratch& scratch) {
  double rank = double{layer.density} * outlook.gain;
  if (!options.use_ceilings || outlook.overrides_filters) {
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

void raise_to_least_factor(Candidates& rows) {
  for (std::size_t i = 0; i < rows.count(); ++i) {
    rows.factor[i] = std::max(rows.factor[i], rows.least_factor[i]);
  }
}

}  // namespace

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

Outlook outlook_of(const LayerPlan& layer, const Box& box) {
  Outlook all;
  for (const SharedStep& step : layer.steps) {
    const Outlook one = step->outlook(box);
    all = {all.gain * one.gain, all.overrides_filters || one.overrides_filters,
           all.added + one.added};
  }
  return all;
}

double peak_density(const LayerPlan& layer, const Outlook& outlook) {
  return std::min(double{layer.density} * outlook.gain, layer.source->full_density());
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
  const Outlook outlook = outlook_of(layer, box);
  const double rank = highest_rank(layer, box, outlook, options, work.scratch);
  if (rank > 0) {
    layer.source->generate(
        work, static_cast<float>(std::min(rank, layer.source->full_density()) * kRankSlack));
  }
  std::fill_n(rows.write(rows.factor), rows.count(), outlook.gain);
  rows.keep_up_to(layer.density);
  if (options.tally != nullptr) {
    options.tally->candidates += rows.count();
  }

  for (std::size_t i = 0; i < layer.steps.size() && rows.count() + outlook.added > 0; ++i) {
    const Step& step = *layer.steps[i];
    check_cancelled();
    step.apply(work);
    if (step.traits().filter && rows.least_factor.live()) {
      raise_to_least_factor(rows);
    }
    if (options.observe) {
      options.observe(i, work);
    }
    if (!step.traits().reason.empty()) {
      const std::size_t before = rows.count();
      rows.keep_up_to(layer.density);
      if (options.tally != nullptr) {
        options.tally->taken[i] += before - rows.count();
      }
    }
  }
}

}  // namespace strew
