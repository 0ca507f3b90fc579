// The ground of a layer that grows on surfaces: the topmost hit among them and the terrain.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "ground/ground.hpp"
#include "place/layer_plan.hpp"
#include "surface/mesh.hpp"

namespace strew::surface {

/// The number that stands for the terrain in a row's `surface` column.
inline constexpr std::uint32_t kOnTerrain = 0;

struct Part {
  SharedMesh mesh;
  std::uint32_t number = 0;  ///< For the `surface` column.
};

/// What each point of a batch stands on.
struct Footing {
  std::uint32_t* surface;
  std::uint32_t* triangle;   ///< Of no particular value on the terrain.
  double* height = nullptr;  ///< Likewise, and optional: of the triangle, before rounding.
};

/// GroundSamples and Footing with memory of their own.
struct SampleColumns {
  Buffer<std::int32_t> y;
  Buffer<float> gradient_x, gradient_z, factor;
  Buffer<std::uint32_t> surface, triangle;

  /// With every factor 1.
  GroundSamples samples(std::size_t count);
  Footing footing(std::size_t count) { return {surface.reserve(count), triangle.reserve(count)}; }
};

/// Ground::sample, with no ground beyond the terrain's edge.
void sample_terrain(const Ground& terrain, const Points& points, const GroundSamples& out,
                    Scratch& scratch);

/// Where two hits round to one height, a surface wins over the terrain, and of two surfaces the
/// one whose name sorts first.
class SurfaceGround final : public Ground {
 public:
  /// `terrain` may be null. `parts` are in the order of their numbers.
  SurfaceGround(std::shared_ptr<const Ground> terrain, std::vector<Part> parts, const Range& trace);

  [[nodiscard]] Box extent() const override { return extent_; }
  [[nodiscard]] bool may_have_holes() const override { return true; }
  [[nodiscard]] double area_in(const Box& box) const override;
  void sample(const Points& points, const GroundSamples& out, Scratch& scratch) const override;
  /// The edge of a surface with nothing under it counts as a hole.
  void measure_gaps(const Points& points, const Base* bases, float* gaps,
                    Scratch& scratch) const override;

  void unstep(const Points& points, const std::int32_t* y, float* gradient_x, float* gradient_z,
              Scratch& scratch) const override;
  [[nodiscard]] double unstep_reach() const override {
    return terrain_ ? terrain_->unstep_reach() : 0;
  }

  void sample(const Points& points, const GroundSamples& out, const Footing& footing,
              Scratch& scratch) const;

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] bool has(const Mesh& mesh) const {
    return std::any_of(parts_.begin(), parts_.end(),
                       [&](const Part& part) { return part.mesh.get() == &mesh; });
  }
  /// The part with that number.
  [[nodiscard]] const Mesh& mesh(std::uint32_t number) const;
  [[nodiscard]] const Range& trace_range() const { return trace_; }
  /// False only if there is no ground in the box.
  [[nodiscard]] bool touches(const Box& box) const;

  /// The topmost eligible hits on one part. They last until the next call with this scratch.
  const Hits& trace(const Mesh& mesh, const Points& points, Scratch& scratch) const;

 private:
  std::shared_ptr<const Ground> terrain_;
  std::vector<Part> parts_;
  Range trace_;
  Box extent_;
};

/// A triangle's plane over a point of the map.
struct Plane {
  double height;
  float gradient_x, gradient_z;
};

/// Rise over run: all but upright.
inline constexpr double kSteepest = 1e6;

inline Plane plane_over(const Mesh& mesh, std::uint32_t triangle, const MapPoint& point) {
  const Triangle t = mesh.corners(triangle, {point.x, 0, point.z});
  const Point normal = normal_of(t);
  const double run = normal.y != 0 ? -1 / normal.y : -kEndless;
  const double along_x = normal.x * run;
  const double along_z = normal.z * run;
  const double height = t[0].y - along_x * t[0].x - along_z * t[0].z;
  return {std::min(std::max(height, std::min({t[0].y, t[1].y, t[2].y})),
                   std::max({t[0].y, t[1].y, t[2].y})),
          static_cast<float>(std::min(std::max(along_x, -kSteepest), kSteepest)),
          static_cast<float>(std::min(std::max(along_z, -kSteepest), kSteepest))};
}

/// A base, and what is known of the triangles under it. Usually they are one unbroken sheet, and
/// then its gap needs no rays.
struct Sheet {
  Point centre;  ///< In the world.
  Base base;
  std::uint32_t row = 0;

  double gap = 0;           ///< The most by which the base is above any of them.
  std::uint64_t edges = 0;  ///< A sum of hashes, in which an edge cancels its reverse.
  std::uint32_t under_centre = 0;
  std::uint32_t sides = 0;  ///< Bit 0 if any faces up, and bit 1 if any faces down.

  /// They face one way, every edge is met once in each direction, and one alone is under the
  /// centre.
  [[nodiscard]] bool unbroken() const { return edges == 0 && under_centre == 1 && sides != 3; }
};

/// How the area of a base's shadow compares with the unit disc's; negative if it is upside down.
inline double determinant_of(const Base& base) {
  return double{base.u.x} * base.v.z - double{base.u.z} * base.v.x;
}

/// Nothing counts as under such a base.
inline bool stands_on_edge(const Base& base) {
  return std::abs(determinant_of(base)) < 1e-6 * base.radius * base.radius;
}

/// Adds what the mesh has under each base.
void survey_sheets(const Mesh& mesh, std::span<Sheet> sheets, Scratch& scratch);

// Candidates that stand on mesh surfaces.

using SharedGround = std::shared_ptr<const SurfaceGround>;

/// What a row's `surface` column holds for one of a scene's `surfaces`, or for any other name.
template <class Surfaces>
std::uint32_t number_of(const Surfaces& surfaces, const std::string& name) {
  const auto found = surfaces.find(name);
  return found == surfaces.end()
             ? kOnTerrain
             : static_cast<std::uint32_t>(std::distance(surfaces.begin(), found) + 1);
}

/// Null for a layer on the plain terrain.
inline SharedGround ground_of(const LayerPlan& layer) {
  return std::dynamic_pointer_cast<const SurfaceGround>(layer.ground);
}

/// The ranked pattern that covers every face. Its densities are a square metre of surface, and no
/// two candidates are nearer than `spacing` in space. It fills the ground's columns too.
std::shared_ptr<const CandidateSource> make_cover_source(SharedGround ground, std::uint64_t seed,
                                                         double spacing);

/// Stands the rows on the ground, from above.
inline void land_rows(const SurfaceGround& ground, const Work& work) {
  Candidates& rows = work.rows;
  ground.sample(work.points(),
                {rows.write(rows.y), rows.write(rows.gradient_x), rows.write(rows.gradient_z),
                 rows.factor.data()},
                {rows.write(rows.surface), rows.write(rows.triangle)}, work.scratch);
}

/// A row's position in the world.
inline Point position_of(const Work& work, std::size_t row) {
  const MapPoint at = work.points()[row];
  return {at.x, metres(work.rows.y[row]), at.z};
}

/// The normal of the face that a row stands on, of length 1.
inline Point normal_at(const Candidates& rows, std::size_t row) {
  const bool underside = rows.underside.live() && rows.underside[row] != 0;
  const Point normal{-rows.gradient_x[row], underside ? -1.0 : 1.0, -rows.gradient_z[row]};
  return normal * (1 / length(normal));
}

}  // namespace strew::surface
