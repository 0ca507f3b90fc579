#include "place/sources.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace strew {
namespace {

class PatternSource final : public Source {
 public:
  explicit PatternSource(std::unique_ptr<Pattern> pattern) : pattern_(std::move(pattern)) {}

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

class FittedGridSource final : public Source {
 public:
  FittedGridSource(std::uint64_t seed, const GridSettings& grid, std::vector<SharedStep> sizing,
                   double gap)
      : pattern_(make_grid_pattern(seed, grid.size, grid.spacing, grid.jitter)),
        sizing_(std::move(sizing)),
        size_(grid.size * kUnitsPerMetre),
        free_play_((grid.size - grid.spacing) / 2 * kUnitsPerMetre),
        gap_(gap) {}

  [[nodiscard]] double full_density() const override { return pattern_->full_density(); }

  void generate(Work& work, float max_rank) const override {
    Work around = work;
    around.box = work.box.grown(static_cast<std::int64_t>(size_ / 2) + 2);
    Candidates& rows = work.rows;
    pattern_->generate(around.box, max_rank, rows, work.scratch);
    std::fill_n(rows.write(rows.factor), rows.count(), 1.0F);
    for (const SharedStep& step : sizing_) {
      step->apply(around);
    }
    for (std::size_t i = 0; i < rows.count(); ++i) {
      // One unit less, for the rounding of the position.
      const double play = size_ / 2 - (rows.footprint[i] + gap_ / 2) * kUnitsPerMetre - 1;
      const double share = play >= free_play_ ? 1 : play > 0 ? play / free_play_ : 0;
      rows.x[i] = drawn_in(around.box.x0, rows.x[i], share);
      rows.z[i] = drawn_in(around.box.z0, rows.z[i], share);
    }
    rows.keep_inside(around.box, work.box);
  }

  [[nodiscard]] std::optional<Home> home_of(std::uint64_t id, const Box& extent) const override {
    return pattern_->home_of(id, extent);
  }

 private:
  [[nodiscard]] std::int32_t drawn_in(std::int64_t corner, std::int32_t offset,
                                      double share) const {
    const auto unit = static_cast<double>(corner + offset);
    const double centre = (std::floor(unit / size_) + 0.5) * size_;
    return static_cast<std::int32_t>(
        static_cast<std::int64_t>(std::floor(centre + (unit - centre) * share + 0.5)) - corner);
  }

  std::unique_ptr<Pattern> pattern_;
  std::vector<SharedStep> sizing_;
  double size_, free_play_;  // In units; the play is how far from the centre jitter may go.
  double gap_;
};

}  // namespace

std::shared_ptr<const Source> make_pattern_source(std::unique_ptr<Pattern> pattern) {
  return std::make_shared<PatternSource>(std::move(pattern));
}

std::shared_ptr<const Source> make_fitted_grid_source(std::uint64_t seed, const GridSettings& grid,
                                                      std::vector<SharedStep> sizing, double gap) {
  return std::make_shared<FittedGridSource>(seed, grid, std::move(sizing), gap);
}

}  // namespace strew
