// Gives rows their height and gradient, and rejects those that have no ground.

#include <utility>

#include "place/rules/draft.hpp"
#include "strew/layer.hpp"
#include "surface/ground.hpp"

namespace strew {
namespace {

// Where there are meshes. It also fills `surface` and `triangle`.
class LandingRule final : public Step {
 public:
  LandingRule(surface::SharedGround ground, Cover cover)
      : Step({.stage = Stage::ground,
              .kind = Kind::reject,
              .name = "ground",
              .reason = ground->trace_range() == surface::kAnyHeight
                            ? "there is no ground"
                            : "there is no ground within the trace range",
              .key = ground->trace_range() == surface::kAnyHeight ? "" : "trace",
              .inputs = {.ground = true}}),
        ground_(std::move(ground)),
        cover_(cover) {}

  [[nodiscard]] DensityBound density_bound(const Box& box) const override {
    return {.gain = ground_->touches(box) ? 1.0F : 0.0F};
  }

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    // The source of a whole cover has stood its rows already; one that is placed by hand has not.
    if (cover_ == Cover::above || !rows.triangle.live()) {
      surface::land_rows(*ground_, work);
      return;
    }
    const Range& trace = ground_->trace_range();
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const double height = metres(rows.y[i]);
      rows.factor[i] = height >= trace.min && height <= trace.max ? rows.factor[i] : 0;
    }
  }

 private:
  surface::SharedGround ground_;
  Cover cover_;
};

}  // namespace

void plan_ground(LayerDraft& draft) {
  if (surface::SharedGround ground = surface::ground_of(draft.plan)) {
    draft.add(std::make_shared<LandingRule>(std::move(ground), draft.layer.surfaces.cover));
  } else {
    draft.add(make_step(
        {.stage = Stage::ground,
         .kind = Kind::reject,
         .name = "ground",
         .reason = "there is no ground",
         .inputs = {.ground = true}},
        [](Work& work) { stand_rows(*work.layer.ground, work.box, work.rows, work.scratch); }));
  }
}

}  // namespace strew
