// What covers walls and ceilings too has no ground under it: its origin must lie on a face.

#include <algorithm>

#include "audit/survey.hpp"
#include "surface/ground.hpp"

namespace strew {
namespace surface {
namespace {

// Of a triangle from the point (0, 0, 0); negative if that lies behind it.
double signed_distance(const Triangle& t) {
  const Point normal = normal_of(t);
  const double side = -dot(normal, t[0]);
  bool over_face = dot(normal, normal) > 0;
  double nearest = kEndless;
  for (std::size_t i = 0; i < 3; ++i) {
    const Point edge = t[(i + 1) % 3] - t[i];
    const double squared = dot(edge, edge);
    const double along = squared > 0 ? std::clamp(-dot(t[i], edge) / squared, 0.0, 1.0) : 0;
    nearest = std::min(nearest, length(t[i] + edge * along));
    over_face = over_face && dot(cross(t[i], edge), normal) >= 0;
  }
  return over_face ? side / length(normal) : side < 0 ? -nearest : nearest;
}

// Nothing if no face is within `reach`.
std::optional<double> distance_within(const SurfaceGround& ground, const Point& at, double reach) {
  std::optional<double> nearest;
  const Point corner{reach, reach, reach};
  for (const Part& part : ground.parts()) {
    part.mesh->find({at - corner, at + corner}, [&](std::uint32_t triangle) {
      const double distance = signed_distance(part.mesh->corners(triangle, at));
      if (std::abs(distance) <= std::abs(nearest.value_or(reach))) {
        nearest = distance;
      }
      return false;
    });
  }
  return nearest;
}

}  // namespace
}  // namespace surface

void check_clinging(const Survey& survey, const Batch& batch, const Ground& ground, Flaws& flaws) {
  constexpr double kFarthestFace = 64;
  const auto& faces = dynamic_cast<const surface::SurfaceGround&>(ground);
  const double tolerance = survey.options.tolerance + 4 * kPositionStep;
  for (const Member& member : batch.members) {
    const Point foot = survey.place(member, survey.kind_of(member).foot);
    if (surface::distance_within(faces, foot, tolerance)) {
      continue;
    }
    std::optional<double> distance;
    for (double reach = 0.125; reach <= kFarthestFace && !distance; reach *= 2) {
      distance = surface::distance_within(faces, foot, reach);
    }
    const double off = distance.value_or(0);
    flaws.push_back({off < 0 ? Fault::buried : Fault::floating, static_cast<float>(std::abs(off)),
                     &member, nullptr,
                     !distance ? "it is far from every surface that it may cover"
                     : off < 0 ? "behind the nearest face"
                               : "off the nearest face"});
  }
}

}  // namespace strew
