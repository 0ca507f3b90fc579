// What instances stand on, seen from above. It answers batches of points.
#pragma once

#include <cstdint>
#include <memory>

#include "base/buffer.hpp"
#include "math/box.hpp"
#include "strew/terrain.hpp"

namespace strew {

/// Heights lie within this many units of zero; anything beyond is taken for a hole.
inline constexpr std::int32_t kHighestUnit = 1 << 29;

/// Columns for Ground::sample to fill.
struct GroundSamples {
  std::int32_t* y;    ///< In units.
  float* gradient_x;  ///< Rise over run.
  float* gradient_z;
  float* factor;  ///< Set to 0 where there is no ground, and otherwise left as it is.
};

/// The base of an instance: the disc of points a * u + b * v from its origin, a^2 + b^2 <= 1.
struct Base {
  Vec3 u, v;
  float radius = 0;  ///< The length of both. A base of radius 0 is not measured.
};

class Ground {
 public:
  Ground() = default;
  Ground(const Ground&) = delete;
  Ground& operator=(const Ground&) = delete;
  virtual ~Ground() = default;

  /// There is no ground outside it.
  [[nodiscard]] virtual Box extent() const = 0;
  [[nodiscard]] virtual bool may_have_holes() const = 0;
  /// For estimates: no less than the square metres of the map in `box` that have ground.
  [[nodiscard]] virtual double area_in(const Box& box) const { return box.cut_to(extent()).area(); }

  /// The points lie in their box.
  virtual void sample(const Points& points, const GroundSamples& out, Scratch& scratch) const = 0;

  /// For bases centred on the ground at `points`: the most, in metres, by which any part of each
  /// is above the ground, or NaN if it overhangs a hole.
  virtual void measure_gaps(const Points& points, const Base* bases, float* gaps,
                            Scratch& scratch) const = 0;

  /// Turns the gradients that `sample` gave at `points`, with the heights `y`, into those of the
  /// land before its heights were rounded to steps. Rules judge these; nothing stands on them.
  virtual void unstep(const Points& /*points*/, const std::int32_t* /*y*/, float* /*gradient_x*/,
                      float* /*gradient_z*/, Scratch& /*scratch*/) const {}
  /// How far from a point `unstep` reads, in metres. 0 if it changes nothing.
  [[nodiscard]] virtual double unstep_reach() const { return 0; }
};

std::shared_ptr<const Ground> make_heightfield(const Terrain& terrain);

/// The terrain's heightfield, which can `unstep` if the terrain's steps make false slopes.
std::shared_ptr<const Ground> make_stepped_heightfield(const Terrain& terrain);

}  // namespace strew
