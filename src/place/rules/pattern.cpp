// The sources whose candidates are a ranked pattern: on the map, or over every face of a mesh.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "pattern/pattern.hpp"
#include "place/outline.hpp"
#include "place/place.hpp"
#include "place/rules/draft.hpp"
#include "recipe/layer_keys.hpp"
#include "surface/ground.hpp"

namespace strew {
namespace {

class PatternSource : public CandidateSource {
 public:
  explicit PatternSource(std::unique_ptr<Pattern> pattern)
      : CandidateSource({.keeps_order = true}), pattern_(std::move(pattern)) {}

  [[nodiscard]] double full_density() const override { return pattern_->full_density(); }

  void generate(Work& work, float max_rank) const override {
    pattern_->generate(work.box, max_rank, work.rows, work.scratch);
  }

  [[nodiscard]] std::optional<Home> home_of(std::uint64_t id, const Box& extent) const override {
    return pattern_->home_of(id, extent);
  }

 private:
  std::unique_ptr<Pattern> pattern_;
};

// A grid whose jitter keeps each footprint, and half of `gap`, inside its cell. Each candidate is
// drawn toward its cell's centre by its own footprint, which `sizing` gives it, so no other's size
// moves it. The footprints must fit.
class FittedGridSource final : public PatternSource {
 public:
  FittedGridSource(std::unique_ptr<Pattern> grid, double size, double spacing, Steps sizing,
                   double gap)
      : PatternSource(std::move(grid)),
        sizing_(std::move(sizing)),
        size_(size * kUnitsPerMetre),
        free_play_((size - spacing) / 2 * kUnitsPerMetre),
        gap_(gap) {}

  void generate(Work& work, float max_rank) const override {
    Work around = work;
    around.box = work.box.grown(static_cast<std::int64_t>(size_ / 2) + 2);
    Candidates& rows = work.rows;
    PatternSource::generate(around, max_rank);
    reset_factors(rows);
    run_steps(around, sizing_);
    for (std::size_t i = 0; i < rows.count(); ++i) {
      // One unit less, for the rounding of the position.
      const double play = size_ / 2 - (rows.footprint[i] + gap_ / 2) * kUnitsPerMetre - 1;
      const double share = play >= free_play_ ? 1 : play > 0 ? play / free_play_ : 0;
      rows.x[i] = drawn_in(around.box.x0, rows.x[i], share);
      rows.z[i] = drawn_in(around.box.z0, rows.z[i], share);
    }
    rows.keep_inside(around.box, work.box);
  }

 private:
  [[nodiscard]] std::int32_t drawn_in(std::int64_t corner, std::int32_t offset,
                                      double share) const {
    const auto unit = static_cast<double>(corner + offset);
    const double centre = (std::floor(unit / size_) + 0.5) * size_;
    return static_cast<std::int32_t>(
        static_cast<std::int64_t>(std::floor(centre + (unit - centre) * share + 0.5)) - corner);
  }

  Steps sizing_;
  double size_, free_play_;  // In units; the play is how far from the centre jitter may go.
  double gap_;
};

}  // namespace

void plan_whole_cover(LayerDraft& draft) {
  LayerPlan& plan = draft.plan;
  if (plan.covers_whole) {
    plan.source = surface::make_cover_source(surface::ground_of(plan), plan.seed,
                                             draft.layer.spacing.value_or(0));
  }
}

void plan_pattern(LayerDraft& draft) {
  const Layer& layer = draft.layer;
  LayerPlan& plan = draft.plan;
  if (plan.source) {
    return;
  }
  const std::uint64_t seed = pattern_seed_of(draft.scene.seed, layer);
  const double spacing = layer.spacing.value_or(0);
  const double cell = layer.grid_size.value_or(0);
  auto pattern = layer.grid_size ? make_grid_pattern(seed, cell, spacing, layer.jitter.value_or(1))
                                 : make_poisson_pattern(seed, spacing);
  if (!is_fitted_grid(layer)) {
    plan.source = std::make_shared<PatternSource>(std::move(pattern));
    return;
  }
  const double gap = layer.avoid.at(layer.name);
  if (const double needed = 2 * plan.largest_footprint + gap; needed > cell) {
    throw Error(
        ErrorKind::usage, draft.place("grid_size"),
        fmt::format("footprints up to {:.3g} m wide and a gap of {:g} m do not fit in cells "
                    "of {:g} m",
                    2 * plan.largest_footprint, gap, cell),
        fmt::format("raise it to {:g}, or lower the \"scale\" or the \"footprint\"",
                    std::ceil(needed * 100) / 100));
  }
  plan.source = std::make_shared<FittedGridSource>(
      std::move(pattern), cell, spacing, plan.steps_in({Stage::asset, Stage::scale}), gap);
  draft.spaced_by_source = !rests(plan);
}

}  // namespace strew
