// Settles the one density to which a layer's ranks are compared.

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "scene/planner.hpp"
#include "scene/run.hpp"

namespace strew {
namespace {

// The density at which an instance appears, then its id, which breaks ties.
using Arrival = std::pair<float, std::uint64_t>;

// Drops the few that appear at exactly the layer's density but would pass the count.
SharedStep make_count_rule(const Arrival& last) {
  const auto reject = [last](Work& work) {
    Candidates& rows = work.rows;
    for (std::size_t i = 0; i < rows.count(); ++i) {
      if (Arrival(rows.rank[i] / rows.factor[i], rows.id(i)) > last) {
        rows.factor[i] = 0;
      }
    }
  };
  return make_step({.stage = Stage::count,
                    .kind = Kind::reject,
                    .name = "count",
                    .reason = "the count is reached",
                    .key = "count",
                    .inputs = {.digests = {last.second}}},
                   reject);
}

// Finds the count-th arrival with a histogram and one more pass, so memory stays small.
class CountSearch {
 public:
  CountSearch(LayerPlan& plan, const Control& control) : plan_(plan), runner_(control) {}

  // Places the whole layer at `density`, and returns how many it has.
  std::uint64_t try_density(double density) {
    plan_.density = static_cast<float>(density);
    histogram_.assign(kBins, 0);
    pass([&](const Arrival& arrival) { ++histogram_[bin_of(arrival)]; });
    return std::accumulate(histogram_.begin(), histogram_.end(), std::uint64_t{0});
  }

  [[nodiscard]] const Tally& tally() const { return tally_; }

  // The last density tried gave at least `count`, which is not 0.
  Arrival find(std::uint64_t count) {
    std::uint32_t bin = 0;
    for (; histogram_[bin] < count; ++bin) {
      count -= histogram_[bin];
    }
    plan_.density = std::min(plan_.density, std::bit_cast<float>((bin + 1) << kBinShift));
    std::vector<Arrival> arrivals;
    pass([&](const Arrival& arrival) {
      if (bin_of(arrival) == bin) {
        arrivals.push_back(arrival);
      }
    });
    const auto last = arrivals.begin() + static_cast<std::ptrdiff_t>(count - 1);
    std::nth_element(arrivals.begin(), last, arrivals.end());
    return *last;
  }

 private:
  static constexpr unsigned kBinShift = 15;
  static constexpr std::size_t kBins = std::size_t{1} << (31 - kBinShift);

  // The bits of positive floats are in the order of their values.
  static std::uint32_t bin_of(const Arrival& arrival) {
    return std::bit_cast<std::uint32_t>(arrival.first) >> kBinShift;
  }

  template <class Visit>
  void pass(const Visit& visit) {
    std::vector<std::vector<Arrival>> found(runner_.slots());
    const Box area = plan_.ground->extent();
    runner_.expect(estimate_candidates(plan_, area));
    tally_ = runner_.run(
        plan_, area, true,
        [&](std::size_t slot, const Square& /*square*/, Workspace& space) {
          const Candidates& rows = space.rows();
          found[slot].clear();
          for (std::size_t i = 0; i < rows.count(); ++i) {
            found[slot].emplace_back(rows.rank[i] / rows.factor[i], rows.id(i));
          }
        },
        [&](std::size_t slot) { std::for_each(found[slot].begin(), found[slot].end(), visit); });
  }

  LayerPlan& plan_;
  LayerRunner runner_;
  std::vector<std::uint64_t> histogram_;
  Tally tally_;
};

// So high that the faintest mask lets every candidate through.
constexpr double kEndlessDensity = 1e30;

ResolvedCount resolve_count(const LayerDraft& draft, std::uint64_t count) {
  LayerPlan& plan = draft.plan;
  const auto wanted = static_cast<double>(count);
  const double area = std::max(plan.source->area_in(plan.ground->extent()), 1e-9);
  const double full = plan.source->full_density();
  refuse_too_many(std::min(wanted, full * area), draft.planner.control(), draft.place("count"));
  const double most_candidates = std::max(3e7, 200 * wanted);
  CountSearch search(plan, draft.planner.control());
  for (double density = (1.1 * wanted + 30) / area;;) {
    const std::uint64_t found = search.try_density(density);
    if (found >= count) {
      const Arrival last = search.find(count);
      return {last.first, last.second};
    }
    const Tally& tally = search.tally();
    const bool no_ground = tally.candidates == 0 && density * area > 1e7;
    if (density >= kEndlessDensity || no_ground ||
        static_cast<double>(tally.candidates) > most_candidates) {
      const std::string blame = heaviest_loss(plan, tally);
      draft.planner.warn(
          {draft.place("count"),
           fmt::format("only {} of the {} instances of \"{}\" fit{}{}", found, count, plan.name,
                       density >= kEndlessDensity ? " at its spacing" : "",
                       blame.empty() ? "" : ": " + blame),
           "lower the count or the spacing, or loosen the rules"});
      return {found == 0 ? static_cast<float>(wanted / area) : plan.density};
    }
    const double shortfall = (1.1 * wanted + 30) / std::max(static_cast<double>(found), 1.0);
    density = density > 64 * full ? kEndlessDensity : density * std::clamp(shortfall, 1.5, 16.0);
  }
}

}  // namespace

// A `count` is resolved against the steps that the plan has so far, by passes over the whole
// terrain.
void plan_density(LayerDraft& draft) {
  const Layer& layer = draft.layer;
  LayerPlan& plan = draft.plan;
  if (layer.count) {
    std::optional<ResolvedCount>& count = draft.planner.resolved_count(draft.index);
    if (!count) {
      count = *layer.count > 0 ? resolve_count(draft, *layer.count) : ResolvedCount{};
    }
    plan.density = count->density;
    if (count->last_id) {
      draft.add(make_count_rule(Arrival(count->density, *count->last_id)));
    }
    return;
  }
  const double full = plan.source->full_density();
  const double density = draft.density.value_or(layer.density.value_or(full));
  // A key must be under 1.
  plan.density = std::nextafter(static_cast<float>(density), 0.0F);
  if (density > 1.002 * full) {
    const char* limit = layer.grid_size ? "grid_size" : "spacing";
    draft.planner.warn(
        {draft.place("density"),
         fmt::format("\"{}\" fills up at {:.4g} a square metre, short of the {:g} asked for",
                     plan.name, full, density),
         layer.grid_size || layer.spacing.value_or(0) > 0
             ? fmt::format("lower the density, or the \"{}\"", limit)
             : "lower the density"});
  }
}

}  // namespace strew
