#include "strew/model.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/fit_lod.hpp"
#include "math/bounds.hpp"

namespace strew {
namespace {

Model fitted(Model model, double unit_scale, double lowest) {
  for (Primitive& primitive : model.primitives) {
    for (Vec3& p : primitive.positions) {
      p = {static_cast<float>(p.x * unit_scale), static_cast<float>((p.y - lowest) * unit_scale),
           static_cast<float>(p.z * unit_scale)};
    }
  }
  model.sway *= unit_scale;
  return model;
}

}  // namespace

Bounds bounds_of(const Model& model) {
  std::optional<Bounds> box;
  for (const Primitive& primitive : model.primitives) {
    for (const Vec3& p : primitive.positions) {
      box = hull(box.value_or(Bounds{p, p}), p);
    }
  }
  return box.value_or(Bounds{});
}

Model fit_model(Model model, double unit_scale, bool rebase) {
  const double lowest = rebase ? bounds_of(model).min.y : 0;
  return fitted(std::move(model), unit_scale, lowest);
}

Model fit_lod(Model lod, const Model& finest, double unit_scale, bool rebase) {
  return fitted(std::move(lod), unit_scale, rebase ? bounds_of(finest).min.y : 0);
}

}  // namespace strew
