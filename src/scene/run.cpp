#include "scene/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/parallel.hpp"

namespace strew {

void refuse_crowded_avoidance(const LayerPlan& layer) {
  constexpr double kMostNeighbours = 4e6;
  constexpr double kLongestReach = 1e5;  // Rows are 32-bit offsets from their box's corner.
  for (const SharedStep& step : layer.steps) {
    const Step::Traits& rule = step->traits();
    if (!rule.avoids()) {
      continue;
    }
    const double reach = rule.inputs.reach;
    const double around = 4 * reach * reach;
    // A layer's own candidates go on past the terrain's edge.
    const double neighbours = rule.kind == Kind::avoid_self
                                  ? peak_density(layer, {}) * around
                                  : peak_density(*rule.inputs.layers[0], {}) *
                                        std::min(around, layer.ground->extent().area());
    if (neighbours > kMostNeighbours || reach > kLongestReach) {
      throw Error(ErrorKind::usage, fmt::format("layer \"{}\"", layer.name),
                  fmt::format("the rule \"{}\" reaches {:.4g} m, over about {:.3g} neighbours of "
                              "each instance; the limits are {:g} m and {:g}",
                              rule.name, reach, neighbours, kLongestReach, kMostNeighbours),
                  R"(lower the density, the gap, the "scale" or the "footprint")");
    }
  }
}

Squares squares_to_run(const LayerPlan& layer, const Box& area) {
  // Squares of this many stay in a core's own cache, which is worth their wider margins.
  constexpr double kCached = 24576;
  // Half of a square whose area is this many squared radii is too wide to be one cluster.
  constexpr double kTooWide = 3.2;
  // A sparse layer's squares are already cut small, so that threads can share them.
  constexpr double kSparse = kCached / (2048 * 2048);
  const double density = peak_density(layer, {});
  double most = density < kSparse ? kCandidatesInASquare : kCached;
  for (const AssetPlan& asset : layer.assets) {
    most = std::max(most, density * kTooWide * asset.max_radius * asset.max_radius);
  }
  return {layer, area, std::min(most, kCandidatesInASquare)};
}

LayerRunner::LayerRunner(const Control& control)
    : control_(control), threads_(thread_count(control.threads)) {
  for (std::size_t i = 0; i < threads_; ++i) {
    spaces_.push_back(std::make_unique<Workspace>(cache_));
  }
}

std::size_t LayerRunner::slots() const { return slot_count(threads_); }

void LayerRunner::expect(double candidates) {
  expected_ = candidates;
  done_ = 0;
  report_progress(0);
}

void LayerRunner::report_progress(double share) const { strew::report_progress(control_, share); }

Tally LayerRunner::run(const LayerPlan& layer, const Box& area, bool use_ceilings,
                       const std::function<void(std::size_t, const Square&, Workspace&)>& digest,
                       const std::function<void(std::size_t)>& deliver) {
  refuse_crowded_avoidance(layer);
  struct Job {
    Square square;
    Tally tally;
  };
  std::vector<Job> jobs(slots());
  Squares squares = squares_to_run(layer, area);
  Tally total;
  total.reset(layer);
  const auto start = [&](std::size_t slot) {
    const std::optional<Square> square = squares.next();
    jobs[slot].square = square.value_or(Square{});
    return square.has_value();
  };
  const auto work = [&](std::size_t slot, std::size_t worker) {
    Job& job = jobs[slot];
    job.tally.reset(layer);
    place_box(layer, job.square.box, *spaces_[worker],
              {.tally = &job.tally, .use_ceilings = use_ceilings});
    digest(slot, job.square, *spaces_[worker]);
  };
  const auto finish = [&](std::size_t slot) {
    total.add(jobs[slot].tally);
    deliver(slot);
    done_ += jobs[slot].square.candidates;
  };
  const auto share_done = [&] { return done_ < expected_ ? done_ / expected_ : 1; };
  // Waking other threads costs more than a lone square does.
  Squares ahead = squares;
  const bool several = ahead.next() && ahead.next();
  run_in_order(several ? threads_ : 1, {start, work, finish, &control_, share_done});
  return total;
}

void refuse_too_many(double instances, const Control& control, const std::string& place) {
  if (instances > control.max_instances) {
    throw Error(ErrorKind::usage, place,
                fmt::format("this would place about {:.3g} instances, past the limit of {:.3g}",
                            instances, control.max_instances),
                "check the density, scatter a region, or raise the limit with --max-instances");
  }
}

const Step* heaviest_rule(const LayerPlan& layer, const Tally& tally) {
  const Step* heaviest = nullptr;
  double most = 0;
  for (std::size_t i = 0; i < tally.taken.size(); ++i) {
    const double lost = static_cast<double>(tally.taken[i]) + tally.spared[i];
    if (lost > most) {
      most = lost;
      heaviest = layer.steps[i].get();
    }
  }
  return heaviest;
}

std::string heaviest_loss(const LayerPlan& layer, const Tally& tally) {
  const Step* rule = heaviest_rule(layer, tally);
  return rule == nullptr ? ""
                         : fmt::format("the rule \"{}\" took the most candidates, where {}",
                                       rule->traits().name, rule->traits().reason);
}

}  // namespace strew
