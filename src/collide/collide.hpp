// Fits collision shapes to a model that is in metres and stands on its origin. See
// docs/far-field.md.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "strew/model.hpp"

namespace strew::collide {

struct Fit {
  std::vector<Collider> colliders;  ///< None if the shape is `mesh` itself.
  SharedModel mesh;                 ///< Null for a model that has no area.
  Decision decision;
};

/// `names` are what the asset and its file are called.
Fit fit_collision(const Model& model, CollisionShape shape, const std::vector<std::string>& names);

inline constexpr std::size_t kMostHullPoints = 32;

/// The hull of the `most` points that give the fullest one. What is flat gets a slight thickness.
/// `points` is not empty.
Collider convex_hull(std::span<const Vec3> points, std::size_t most = kMostHullPoints);

/// Closed, and with its corners on the collider's surface.
Primitive triangles_of(const Collider& collider);

}  // namespace strew::collide
