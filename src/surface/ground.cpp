#include "surface/ground.hpp"

#include <algorithm>
#include <utility>

#include "surface/landing.hpp"

namespace strew::surface {
namespace {

struct TraceScratch {
  Hits any, upward, topmost_upward;
};

struct Sampled : SampleColumns {};

}  // namespace

GroundSamples SampleColumns::samples(std::size_t count) {
  std::fill_n(factor.reserve(count), count, 1.0F);
  return {y.reserve(count), gradient_x.reserve(count), gradient_z.reserve(count), factor.data()};
}

void sample_terrain(const Ground& terrain, const Points& points, const GroundSamples& out,
                    Scratch& scratch) {
  const Box extent = terrain.extent();
  if (overlap(extent, points.box)) {
    terrain.sample(points, out, scratch);
  }
  for (std::size_t i = 0; i < points.count; ++i) {
    if (!extent.contains(points.box.x0 + points.x[i], points.box.z0 + points.z[i])) {
      out.y[i] = kHighestUnit;
      out.gradient_x[i] = out.gradient_z[i] = out.factor[i] = 0;
    }
  }
}

SurfaceGround::SurfaceGround(std::shared_ptr<const Ground> terrain, std::vector<Part> parts,
                             const Range& trace)
    : terrain_(std::move(terrain)),
      parts_(std::move(parts)),
      trace_(trace),
      extent_(terrain_ ? terrain_->extent() : Box{}) {
  for (const Part& part : parts_) {
    extent_ = hull(extent_, part.mesh->extent());
  }
}

const Mesh& SurfaceGround::mesh(std::uint32_t number) const {
  return *std::partition_point(parts_.begin(), parts_.end(), [&](const Part& part) {
            return part.number < number;
          })->mesh;
}

bool SurfaceGround::touches(const Box& box) const {
  return (terrain_ && overlap(terrain_->extent(), box)) ||
         std::any_of(parts_.begin(), parts_.end(),
                     [&](const Part& part) { return overlap(part.mesh->extent(), box); });
}

// A face that looks down is ground only in a mesh that is wound inside out. Under a face that looks
// up it is the underside of a slab that the trace range cuts through.
const Hits& SurfaceGround::trace(const Mesh& mesh, const Points& points, Scratch& scratch) const {
  auto& [any, upward, topmost_upward] = scratch.get<TraceScratch>();
  mesh.trace(points, trace_, Faces::all, any, scratch);
  if (trace_.max < mesh.volume().max.y) {
    mesh.trace(points, trace_, Faces::upward, upward, scratch);
    mesh.trace(points, kAnyHeight, Faces::upward, topmost_upward, scratch);
    for (std::size_t i = 0; i < points.count; ++i) {
      if (topmost_upward.y[i] > any.y[i]) {
        any.triangle[i] = upward.triangle[i];
      }
    }
  }
  return any;
}

void SurfaceGround::sample(const Points& points, const GroundSamples& out, Scratch& scratch) const {
  sample(points, out, scratch.get<Sampled>().footing(points.count), scratch);
}

void SurfaceGround::sample(const Points& points, const GroundSamples& out, const Footing& footing,
                           Scratch& scratch) const {
  constexpr std::int32_t kNone = -kHighestUnit;
  const std::size_t count = points.count;
  std::fill_n(footing.surface, count, kOnTerrain);
  if (terrain_) {
    GroundSamples own = out;
    own.factor = scratch.get<Sampled>().samples(count).factor;
    sample_terrain(*terrain_, points, own, scratch);
    for (std::size_t i = 0; i < count; ++i) {
      const double height = metres(out.y[i]);
      out.y[i] =
          own.factor[i] > 0 && height >= trace_.min && height <= trace_.max ? out.y[i] : kNone;
    }
  } else {
    std::fill_n(out.y, count, kNone);
  }
  for (const Part& part : parts_) {
    if (overlap(part.mesh->extent(), points.box)) {
      land_on(part, points, trace(*part.mesh, points, scratch).triangle.data(), out, footing);
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (out.y[i] == kNone) {
      out.y[i] = kHighestUnit;
      out.gradient_x[i] = out.gradient_z[i] = out.factor[i] = 0;
    }
  }
}

}  // namespace strew::surface
