
// Steps that serve the baker's data: lean and yaw from a direction field, and wind phases.

#include <cmath>

#include <algorithm>
#include "base/hash.hpp"
#include "ground/sample_grid.hpp"
#include "math/portable_math.hpp"
#include "place/rules/draft.hpp"
#include "strew/layer.hpp"

namespace strew {
namespace {

class DirectionStep final : public Step {
 public:
  DirectionStep(const std::string& layer, const LayerDirection& field, const Region& extent)
      : Step({.stage = Stage::lean,
              .kind = Kind::assign,
              .name = "direction",
              .inputs =
                  {.images =
                       {{"red " + layer, field.red, {.path = field.image, .channel = "r"}},
                        {"green " + layer, field.green, {.path = field.image, .channel = "g"}}}}}),
        red_(field.red, extent, kRest),
        green_(field.green, extent, kRest),
        lean_(static_cast<float>(field.lean)),
        turns_(field.yaw) {}

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    float* lean_x = rows.write(rows.lean_x);
    float* lean_z = rows.write(rows.lean_z);
    red_.sample(work.points(), lean_x, work.scratch);
    green_.sample(work.points(), lean_z, work.scratch);
    float* heading = turns_ ? rows.write(rows.heading) : nullptr;
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const float x = decode(lean_x[i]);
      const float z = decode(lean_z[i]);
      const float degrees = lean_ / std::max(std::sqrt(x * x + z * z), 1.0F);
      lean_x[i] = x * degrees;
      lean_z[i] = z * degrees;
      if (heading != nullptr) {
        // Models face +Z. At rest there is no way to face, so any will do.
        heading[i] = x == 0 && z == 0
                         ? 360 * unit_float(mix32(rows.noise[i] + salt_of(Purpose::heading)))
                         : static_cast<float>(portable::atan2_degrees(x, z));
      }
    }
  }

 private:
  static constexpr float kRest = 0.5F;

  // Eight bits cannot hold the rest value, so its neighbours stand for it.
  static float decode(float stored) {
    return std::abs(stored - kRest) <= 1.0F / 255 ? 0 : std::clamp(2 * stored - 1, -1.0F, 1.0F);
  }

  StretchedRaster red_, green_;
  float lean_;
  bool turns_;
};

class PhaseStep final : public Step {
 public:
  explicit PhaseStep(std::size_t column)
      : Step({.stage = Stage::attribute, .kind = Kind::assign, .name = "phase"}), column_(column) {}

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    float* phase = rows.write(rows.extra(column_));
    for (std::size_t i = 0; i < rows.count(); ++i) {
      phase[i] = unit_float(mix32(rows.noise[i] + salt_of(Purpose::phase)));
    }
  }

 private:
  std::size_t column_;
};

}  // namespace

void plan_direction(LayerDraft& draft) {
  if (const std::optional<LayerDirection>& field = draft.layer.direction) {
    draft.add(std::make_shared<DirectionStep>(draft.layer.name, *field, draft.scene.extent));
  }
}

void plan_phase(LayerDraft& draft) {
  const std::vector<Asset>& assets = draft.layer.assets;
  if (std::any_of(assets.begin(), assets.end(), [](auto& one) { return one.wind.enabled; })) {
    draft.add(std::make_shared<PhaseStep>(draft.add_attribute({.name = "phase"})));
  }
}

}  // namespace strew
