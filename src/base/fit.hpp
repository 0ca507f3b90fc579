// Applies a ModelFit.
#pragma once

#include "strew/model.hpp"

namespace strew {

/// A point or a direction after the turn that takes `up` to +Y.
constexpr Vec3 upright(Vec3 v, UpAxis up) {
  return up == UpAxis::y ? v : up == UpAxis::z ? Vec3{v.x, v.z, -v.y} : Vec3{v.x, -v.z, v.y};
}

/// Turned, moved and scaled, with its normals, tangents, wind pivots and collision shape.
Model fit_model(Model model, const ModelFit& fit);

}  // namespace strew
