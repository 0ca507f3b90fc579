// `avoid`: keeps instances a gap apart. Crowns and round footprints are tested as discs, which is
// quick, and the bases of a layer that rests as turned rectangles.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/names.hpp"
#include "place/crowds.hpp"
#include "place/place.hpp"
#include "place/row_index.hpp"
#include "place/rules/draft.hpp"
#include "recipe/layer_keys.hpp"

namespace strew {
namespace {

constexpr std::size_t kRowsBetweenChecks = 256;

Stage stage_of_avoidance(const LayerPlan& layer) {
  return rests(layer) ? Stage::outline : Stage::clearance;
}

// No crown, or no footprint, of the layer reaches further from its origin.
double reach_from_origin(const LayerPlan& layer, bool crowns) {
  return crowns ? crown_reach(layer) : outline_reach(layer);
}

auto is_standing(const Candidates& rows) {
  return [&rows](std::size_t row) { return rows.factor[row] > 0; };
}

struct OwnFootprints : Buffer<float> {};

// While it lives, and if `wanted`, the rows' footprints are their crowns.
class CrownsAsFootprints {
 public:
  CrownsAsFootprints(const Work& work, bool wanted)
      : rows_(work.rows),
        own_(wanted ? work.scratch.get<OwnFootprints>().reserve(rows_.count()) : nullptr) {
    for (std::size_t i = 0; wanted && i < rows_.count(); ++i) {
      own_[i] = std::exchange(rows_.footprint[i], crown_of(work.layer, rows_, i));
    }
  }
  CrownsAsFootprints(const CrownsAsFootprints&) = delete;
  CrownsAsFootprints& operator=(const CrownsAsFootprints&) = delete;
  ~CrownsAsFootprints() {
    if (own_ != nullptr) {
      std::copy_n(own_, rows_.count(), rows_.footprint.data());
    }
  }

 private:
  Candidates& rows_;
  float* own_;
};

// Rejects the rows that come within `gap` of an outline at (x, z), and for which `yields` holds.
template <class Yields>
void clear_outline(Work& work, const RowIndex& index, std::int64_t x, std::int64_t z,
                   const Outline& outline, double gap, double reach, const Yields& yields) {
  Candidates& rows = work.rows;
  index.for_each_near(x, z, reach, [&](std::size_t row, double squared) {
    const MapPoint apart{metres(work.box.x0 + rows.x[row] - x),
                         metres(work.box.z0 + rows.z[row] - z)};
    if (squared <= reach * reach && rows.factor[row] > 0 && yields(row) &&
        are_within(outline, outline_of(work.layer, rows, row), apart, gap)) {
      rows.factor[row] = 0;
    }
  });
}

// Rejects what would stand within `gap` metres of an instance of another layer.
class AvoidRule final : public Step {
 public:
  AvoidRule(const LayerPlan& layer, const std::shared_ptr<const LayerPlan>& other, double gap,
            bool crowns)
      : Step({.stage = stage_of_avoidance(layer),
              .kind = Kind::avoid,
              .name = "avoid " + other->name,
              .reason = fmt::format("too near a {} of \"{}\"", crowns ? "crown" : "footprint",
                                    other->name),
              .key = "avoid",
              .inputs = {.layers = {other},
                         .reach = reach_from_origin(layer, crowns) + gap +
                                  reach_from_origin(*other, crowns)},
              .from_crowns = crowns}),
        other_(other),
        gap_(gap) {}

  void apply(Work& work) const override {
    if (work.rows.count() == 0) {
      return;
    }
    if (!traits().from_crowns && (rests(work.layer) || rests(*other_))) {
      clear_outlines(work);
    } else {
      clear_discs(work);
    }
  }

 private:
  void clear_discs(Work& work) const {
    const bool crowns = traits().from_crowns;
    const CrownsAsFootprints as_crowns(work, crowns);
    Footprints footprints(work, work.layer.covers_whole || other_->covers_whole);
    const double reach = footprints.largest() + gap_ + reach_from_origin(*other_, crowns);
    const auto radius_of = [&](const Placed& placed) {
      return (crowns ? placed.crown(*other_) : placed.footprint) + gap_;
    };
    const bool crowded = is_crowded(*other_, reach);
    for_each_unsettling(
        other_, work.box, reach, work.space, footprints.index(), is_standing(work.rows),
        [&](const Placed& placed) { return radius_of(placed) + footprints.largest(); },
        [&](std::int64_t x, std::int64_t z, const Placed& placed, const Outline& /*outline*/) {
          footprints.clear({x, placed.y, z, radius_of(placed)});
          if (crowded) {
            footprints.flush();
          }
        });
    footprints.flush();
  }

  void clear_outlines(Work& work) const {
    const double reach = traits().inputs.reach;
    auto& index = work.scratch.get<RowIndex>();
    index.build(work.points());
    for_each_unsettling(
        other_, work.box, reach, work.space, index, is_standing(work.rows),
        [&](const Placed& /*placed*/) { return reach; },
        [&](std::int64_t x, std::int64_t z, const Placed& /*placed*/, const Outline& outline) {
          clear_outline(work, index, x, z, outline, gap_, reach, [](std::size_t) { return true; });
        });
  }

  std::shared_ptr<const LayerPlan> other_;
  double gap_;
};

// Rejects the rows that overlap an earlier-ranked row of `around`. In a crowd nearly every row has
// such a rival close by, so the search widens from there and does not visit all within `reach`.
void yield_to_earlier(Work& work, const Work& around, double gap, double reach) {
  Candidates& rows = work.rows;
  const Candidates& rivals = around.rows;
  auto& index = work.scratch.get<RowIndex>();
  index.build(around.points());
  const double nearby = std::sqrt(around.box.area() / static_cast<double>(rivals.count() + 1));
  for (std::size_t row = 0; row < rows.count(); ++row) {
    if (row % kRowsBetweenChecks == 0) {
      check_cancelled();
    }
    const std::pair own(rows.rank[row], rows.id(row));
    const auto beats = [&](std::size_t i, double squared) {
      const double apart = rivals.footprint[i] + gap + rows.footprint[row];
      if (work.layer.covers_whole) {
        const double rise = metres(rivals.y[i] - rows.y[row]);
        squared += rise * rise;
      }
      return squared < apart * apart && std::pair(rivals.rank[i], rivals.id(i)) < own;
    };
    if (rows.factor[row] > 0 && index.any_near(work.box.x0 + rows.x[row], work.box.z0 + rows.z[row],
                                               nearby, reach, beats)) {
      rows.factor[row] = 0;
    }
  }
}

// The same for rectangular bases.
void yield_to_earlier_outlines(Work& work, const Work& around, double gap, double reach) {
  const Candidates& rows = work.rows;
  const Candidates& rivals = around.rows;
  auto& index = work.scratch.get<RowIndex>();
  index.build(work.points());
  OpenRows open(index, is_standing(rows));
  for (std::size_t i = 0; i < rivals.count(); ++i) {
    const std::pair rival(rivals.rank[i], rivals.id(i));
    const std::int64_t x = around.box.x0 + rivals.x[i];
    const std::int64_t z = around.box.z0 + rivals.z[i];
    if (open.any_near(x, z, reach)) {
      clear_outline(
          work, index, x, z, outline_of(work.layer, rivals, i), gap, reach,
          [&](std::size_t row) { return rival < std::pair(rows.rank[row], rows.id(row)); });
    }
  }
}

// Rejects what would stand within `gap` of an earlier-ranked candidate, kept or not, so that no
// other rule's verdict can spread. This is Matérn's second hard-core process, with a radius for
// each point (Matérn, "Spatial Variation", 1960).
class SelfAvoidRule final : public Step {
 public:
  // `shaping` are the steps that give a candidate its outline.
  SelfAvoidRule(const LayerPlan& layer, Steps shaping, double gap, bool crowns)
      : Step({.stage = stage_of_avoidance(layer),
              .kind = Kind::avoid_self,
              .name = "avoid " + layer.name,
              .reason = fmt::format("too near {}an earlier candidate of its own layer",
                                    crowns ? "the crown of " : ""),
              .key = "avoid",
              .inputs =
                  inputs_of(*layer.source, shaping, 2 * reach_from_origin(layer, crowns) + gap),
              .from_crowns = crowns}),
        shaping_(std::move(shaping)),
        gap_(gap) {}

  void apply(Work& work) const override {
    const Candidates& rows = work.rows;
    if (rows.count() == 0) {
      return;
    }
    const LayerPlan& layer = work.layer;
    const bool crowns = traits().from_crowns;
    const bool rectangles = rests(layer) && !crowns;
    const CrownsAsFootprints as_crowns(work, crowns);
    const double furthest = reach_from_origin(layer, crowns);
    const double reach = (rectangles ? furthest : largest_footprint_of(rows)) + gap_ + furthest;
    // The rows that outlast near rivals have early ranks, so a wide margin has few to beat them.
    for (double margin = is_crowded(layer, reach) ? nearby_reach(layer) : reach;; margin *= 4) {
      const float latest = latest_standing(rows);
      if (latest < 0) {
        return;
      }
      Work around =
          work.space.deeper().work(layer, work.box.grown(units_up(std::min(margin, reach)) + 1));
      layer.source->generate(around, latest);
      reset_factors(around.rows);
      run_steps(around, shaping_);
      const CrownsAsFootprints rivals_as_crowns(around, crowns);
      (rectangles ? yield_to_earlier_outlines : yield_to_earlier)(work, around, gap_, reach);
      if (margin >= reach) {
        return;
      }
    }
  }

 private:
  // A rank; negative if no row stands.
  static float latest_standing(const Candidates& rows) {
    float latest = -1;
    for (std::size_t i = 0; i < rows.count(); ++i) {
      latest = std::max(latest, rows.factor[i] > 0 ? rows.rank[i] : -1);
    }
    return latest;
  }

  static StepInputs inputs_of(const CandidateSource& source, const Steps& steps, double further) {
    StepInputs all;
    all.add(source.inputs(), further);
    for (const SharedStep& step : steps) {
      all.add(step->traits().inputs, further);
    }
    return all;
  }

  Steps shaping_;
  double gap_;
};

}  // namespace

void plan_avoid(LayerDraft& draft) {
  const LayerPlan& plan = draft.plan;
  const std::vector<Layer>& layers = draft.scene.layers;
  for (const auto& [name, avoidance] : draft.layer.avoid) {
    const std::string place = draft.place("avoid." + name);
    const bool crowns = avoids_crowns(draft.layer, layers[index_of_layer(layers, name, place)]);
    if (name != plan.name) {
      draft.add(std::make_shared<AvoidRule>(plan, draft.scene.plan_of(name, place), avoidance.gap,
                                            crowns));
    } else if (!draft.spaced_by_source) {
      Steps shaping = rests(plan) && !crowns
                          ? plan.steps_in({Stage::ground, Stage::asset, Stage::scale, Stage::lean,
                                           Stage::rotation})
                          : plan.steps_in({Stage::asset, Stage::scale});
      draft.add(std::make_shared<SelfAvoidRule>(plan, std::move(shaping), avoidance.gap, crowns));
    }
  }
}

}  // namespace strew
