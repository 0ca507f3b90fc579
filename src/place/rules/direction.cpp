// Steps that serve the baker's data: lean and yaw from a direction field, and wind phases.

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"
#include "ground/sample_grid.hpp"
#include "math/portable_math.hpp"
#include "place/rules/draft.hpp"
#include "strew/layer.hpp"

namespace strew {
namespace {

constexpr float kNoDirection = 0.5F;

// Eight bits cannot hold that value, so its neighbours stand for it.
float decode(float stored) {
  return std::abs(stored - kNoDirection) <= 1.0F / 255 ? 0
                                                       : std::clamp(2 * stored - 1, -1.0F, 1.0F);
}

}  // namespace

void plan_direction(LayerDraft& draft) {
  if (!draft.layer.direction) {
    return;
  }
  const LayerDirection& field = *draft.layer.direction;
  const StretchedRaster red(field.red, draft.scene.extent, kNoDirection);
  const StretchedRaster green(field.green, draft.scene.extent, kNoDirection);
  const auto comb = [red, green, lean = static_cast<float>(field.lean),
                     turns = field.yaw](Work& work) {
    Candidates& rows = work.rows;
    float* lean_x = rows.write(rows.lean_x);
    float* lean_z = rows.write(rows.lean_z);
    red.sample(work.points(), lean_x, work.scratch);
    green.sample(work.points(), lean_z, work.scratch);
    float* heading = turns ? rows.write(rows.heading) : nullptr;
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const float x = decode(lean_x[i]);
      const float z = decode(lean_z[i]);
      const float degrees = lean / std::max(std::sqrt(x * x + z * z), 1.0F);
      lean_x[i] = x * degrees;
      lean_z[i] = z * degrees;
      if (heading != nullptr) {
        // Models face +Z. At rest there is no way to face, so any will do.
        heading[i] = x == 0 && z == 0
                         ? 360 * unit_float(mix32(rows.noise[i] + salt_of(Purpose::heading)))
                         : static_cast<float>(portable::atan2_degrees(x, z));
      }
    }
  };
  const std::string& name = draft.layer.name;
  const StepInputs inputs{
      .images = {{"red " + name, field.red, {.path = field.image, .channel = "r"}},
                 {"green " + name, field.green, {.path = field.image, .channel = "g"}}}};
  draft.add(make_step(
      {.stage = Stage::lean, .kind = Kind::assign, .name = "direction", .inputs = inputs}, comb));
}

void plan_phase(LayerDraft& draft) {
  const std::vector<Asset>& assets = draft.layer.assets;
  if (std::none_of(assets.begin(), assets.end(), [](auto& one) { return one.wind.enabled; })) {
    return;
  }
  const auto draw = [column = draft.add_attribute({.name = "phase"})](Work& work) {
    Candidates& rows = work.rows;
    float* phase = rows.write(rows.extra(column));
    for (std::size_t i = 0; i < rows.count(); ++i) {
      phase[i] = unit_float(mix32(rows.noise[i] + salt_of(Purpose::phase)));
    }
  };
  draft.add(make_step({.stage = Stage::attribute, .kind = Kind::assign, .name = "phase"}, draw));
}

}  // namespace strew
