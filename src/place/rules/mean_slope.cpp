// A model that leans with the slope of its own accord takes the mean slope under its base. The one
// triangle under its origin would tip a wide thing into the triangles around.

#include <algorithm>
#include <array>

#include "place/place.hpp"
#include "place/rules/draft.hpp"
#include "place/rules/steps.hpp"

namespace strew {
namespace {

class MeanSlopeStep final : public Step {
 public:
  explicit MeanSlopeStep(const LayerPlan& layer)
      : Step({.stage = Stage::lean,
              .kind = Kind::assign,
              .name = "mean slope",
              .inputs = {.ground = true, .reach = layer.largest_footprint}}) {}

  // By central differences across the base, along X and along Z.
  void apply(Work& work) const override {
    constexpr std::array<std::array<int, 2>, 4> kArms{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};
    constexpr double kShortestArm = 0.1;  // Metres. Over less, the rounding of heights would show.
    Candidates& rows = work.rows;
    const std::int64_t margin = units_up(work.layer.largest_footprint) + 2;
    const auto arm_of = [&](std::size_t row) -> std::int64_t {
      const double arm = 0.7 * rows.footprint[row];
      const bool wanted =
          work.layer.styles[rows.style[row]].align_is_measured && arm >= kShortestArm;
      return wanted ? std::min(units_nearest(arm), margin) : 0;
    };
    const Work around = work.space.deeper().work(work.layer, work.box.grown(margin));
    Candidates& probes = around.rows;
    probes.clear();
    probes.write(probes.factor);
    probes.resize(kArms.size() * rows.count());
    for (std::size_t probe = 0; probe < probes.count(); ++probe) {
      const std::size_t row = probe / kArms.size();
      const auto [x, z] = kArms[probe % kArms.size()];
      probes.x[probe] = static_cast<std::int32_t>(rows.x[row] + margin + x * arm_of(row));
      probes.z[probe] = static_cast<std::int32_t>(rows.z[row] + margin + z * arm_of(row));
      probes.factor[probe] = 1;
    }
    stand_rows(*work.layer.ground, around.box, probes, around.scratch);
    for (std::size_t row = 0; row < rows.count(); ++row) {
      const float* found = &probes.factor[kArms.size() * row];
      const std::int32_t* y = &probes.y[kArms.size() * row];
      if (arm_of(row) > 0 && std::count(found, found + kArms.size(), 0.0F) == 0) {
        const auto run = static_cast<float>(2 * arm_of(row));
        rows.gradient_x[row] = static_cast<float>(y[0] - y[1]) / run;
        rows.gradient_z[row] = static_cast<float>(y[2] - y[3]) / run;
      }
    }
  }
};

}  // namespace

SharedStep make_mean_slope_step(const LayerPlan& layer) {
  return std::ranges::any_of(layer.styles, &PoseStyle::align_is_measured)
             ? std::make_shared<MeanSlopeStep>(layer)
             : nullptr;
}

void plan_mean_slope(LayerDraft& draft) { draft.add(make_mean_slope_step(draft.plan)); }

}  // namespace strew
