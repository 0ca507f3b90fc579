// `around`: companions of the instances of another layer.
//
// Each parent has an endless list of companions, and the nth has a rank between n and n + 1.

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "math/portable_math.hpp"
#include "place/place.hpp"
#include "place/row_index.hpp"
#include "place/rules/draft.hpp"
#include "place/rules/steps.hpp"
#include "recipe/layer_keys.hpp"

namespace strew {
namespace {

// A point `distance` outside an outline, evenly likely anywhere round it.
MapPoint point_around(const Outline& outline, double distance, std::uint64_t key) {
  const double out = outline.rounding + distance;
  const double along = outline.half_length;
  const double across = outline.half_width;
  const double quarter = draw_of(key, 2) * (along + across + std::numbers::pi / 2 * out);
  MapPoint point{quarter, across + out};
  if (quarter >= along + across) {
    const double angle = 90 * draw_of(key, 3);
    point = {along + out * portable::cos_degrees(angle),
             across + out * portable::sin_degrees(angle)};
  } else if (quarter >= along) {
    point = {along + out, quarter - along};
  }
  return outline.at(draw_of(key, 4) < 0.5 ? point.x : -point.x,
                    draw_of(key, 5) < 0.5 ? point.z : -point.z);
}

// Its full density is that of kMostCompanions for each parent.
class CompanionSource final : public CandidateSource {
 public:
  CompanionSource(const LayerPlan& layer, const Around& around,
                  const std::shared_ptr<const LayerPlan>& parents)
      : CandidateSource(
            {.arranged =
                 Arranged{fmt::format("around \"{}\"", around.layer), "around",
                          fmt::format("no companion of \"{}\" falls in the region", around.layer),
                          fmt::format(R"(see that "{}" has instances here, or raise "each")",
                                      around.layer)},
             .inputs = {.layers = {parents},
                        .reach = outline_reach(*parents) + around.distance.max}}),
        seed_(hash_text(layer.seed, "around")),
        distance_(around.distance),
        unit_(rank_unit(std::min<double>(parents->density, parents->source->full_density()))) {
    for (const AssetPlan& asset : parents->assets) {
      wanted_.push_back(around.assets.empty() ||
                        std::count(around.assets.begin(), around.assets.end(), asset.name) > 0);
    }
  }

  [[nodiscard]] double full_density() const override { return kMostCompanions * double{unit_}; }

  void generate(Work& work, float max_rank) const override {
    work.rows.clear();
    for_each_outline(
        inputs().layers.front(), work.box.grown(units_up(inputs().reach) + 2), work.space,
        [&](std::int64_t x, std::int64_t z, const Placed& parent, const Outline& outline) {
          const std::uint64_t family = hash_combine(seed_, parent.id);
          for (int i = 0; i < kMostCompanions && wanted_[parent.asset]; ++i) {
            const std::uint64_t key = hash_combine(family, i);
            // Thirteen bits of fraction, so that the sum is exact and short of the next number.
            const double order = i + (std::floor(draw_of(key, 0) * 4096) + 0.5) / 4096;
            const float rank = static_cast<float>(order) * unit_;
            if (rank > max_rank) {
              break;
            }
            // Even in distance, so they crowd toward the parent.
            const double distance =
                distance_.min + (distance_.max - distance_.min) * draw_of(key, 1);
            add_derived_row(work, x, z, point_around(outline, distance, key), key, rank);
          }
        });
  }

 private:
  std::uint64_t seed_;
  Range distance_;
  float unit_;
  std::vector<bool> wanted_;  // By the parent's asset.
};

struct Uncrowded : Buffer<std::int32_t> {};

CandidateSource::Traits reaching_further(CandidateSource::Traits traits, double further) {
  traits.inputs.reach += further;
  return traits;
}

class SpacedSource final : public CandidateSource {
 public:
  SpacedSource(SharedSource source, double spacing)
      : CandidateSource(reaching_further(source->traits(), spacing)),
        source_(std::move(source)),
        spacing_(spacing) {}

  [[nodiscard]] double full_density() const override { return source_->full_density(); }
  [[nodiscard]] double area_in(const Box& box) const override { return source_->area_in(box); }

  void generate(Work& work, float max_rank) const override {
    Work around = work;
    around.box = work.box.grown(units_up(spacing_) + 1);
    source_->generate(around, max_rank);
    Candidates& rows = work.rows;
    if (rows.count() == 0) {
      return;
    }
    auto& index = work.scratch.get<RowIndex>();
    index.build(around.points());
    std::int32_t* stays = work.scratch.get<Uncrowded>().reserve(rows.count());
    const double nearby = std::sqrt(around.box.area() / static_cast<double>(rows.count()));
    for (std::size_t i = 0; i < rows.count(); ++i) {
      if (i % kRowsBetweenLooks == 0) {
        check_cancelled();
      }
      const std::pair own(rows.rank[i], rows.id(i));
      const auto beats = [&](std::size_t row, double squared) {
        return squared < spacing_ * spacing_ && std::pair(rows.rank[row], rows.id(row)) < own;
      };
      const std::int64_t x = around.box.x0 + rows.x[i];
      const std::int64_t z = around.box.z0 + rows.z[i];
      stays[i] = work.box.contains(x, z) && !index.any_near(x, z, nearby, spacing_, beats) ? 1 : 0;
    }
    rows.keep(stays);
    rows.keep_inside(around.box, work.box);
  }

 private:
  static constexpr std::size_t kRowsBetweenLooks = 1024;  // At whether the run was cancelled.

  SharedSource source_;
  double spacing_;
};

}  // namespace

SharedSource make_spaced_source(SharedSource source, double spacing) {
  return spacing > 0 ? std::make_shared<SpacedSource>(std::move(source), spacing) : source;
}

void plan_around(LayerDraft& draft) {
  constexpr double kUsualCompanions = 4;
  if (const std::optional<Around>& around = draft.layer.arrangement.around) {
    const auto parents = draft.scene.plan_of(around->layer, draft.place("around.layer"));
    draft.plan.source =
        make_spaced_source(std::make_shared<CompanionSource>(draft.plan, *around, parents),
                           draft.layer.spacing.value_or(0));
    draft.density = draft.plan.source->full_density() / kMostCompanions *
                    around->each.value_or(kUsualCompanions);
  }
}

}  // namespace strew
