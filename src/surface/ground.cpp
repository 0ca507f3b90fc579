#include "surface/ground.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surface/ground.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

struct StagedPlanes {
  StagedPoints a, b, c;
  alignas(64) std::array<double, kStagedRows> height;
  alignas(64) std::array<std::int32_t, kStagedRows> y;
  alignas(64) std::array<float, kStagedRows> gradient_x, gradient_z;
};

// As plane_over, for the staged triangles and the points from `first` on.
HWY_INLINE void find_planes(const Point& origin, const Points& points, std::size_t first,
                            std::size_t count, StagedPlanes& staged) {
  assert(count <= kStagedRows);
  const F64 x0 = f64(origin.x - metres(points.box.x0));
  const F64 z0 = f64(origin.z - metres(points.box.z0));
  const auto gradient = [](F64 along) HWY_ATTR {
    return hn::DemoteTo(kNarrow<float>,
                        hn::Min(hn::Max(along, f64(-surface::kSteepest)), f64(surface::kSteepest)));
  };
  for (std::size_t i = 0; i < count; i += kDoubleLanes) {
    const PointLanes shift{x0 - load_widened(points.x + first + i) * f64(kPositionStep),
                           f64(origin.y),
                           z0 - load_widened(points.z + first + i) * f64(kPositionStep)};
    const PointLanes a = staged.a.from(i) + shift;
    const PointLanes b = staged.b.from(i) + shift;
    const PointLanes c = staged.c.from(i) + shift;
    const PointLanes normal = cross(b - a, c - a);
    const F64 run = pick(normal.y == f64(0), f64(-surface::kEndless), f64(-1) / normal.y);
    const F64 along_x = normal.x * run;
    const F64 along_z = normal.z * run;
    const F64 height =
        hn::Min(hn::Max(a.y - along_x * a.x - along_z * a.z, least_of(a.y, b.y, c.y)),
                most_of(a.y, b.y, c.y));
    store(height, &staged.height[i]);
    // The offset makes it positive, so that truncating rounds down.
    const auto y =
        hn::DemoteTo(kNarrow<std::int32_t>, height * f64(kUnitsPerMetre) + f64(0.5 + kHighestUnit));
    hn::Store(y - hn::Set(kNarrow<std::int32_t>, kHighestUnit), kNarrow<std::int32_t>,
              &staged.y[i]);
    hn::Store(gradient(along_x), kNarrow<float>, &staged.gradient_x[i]);
    hn::Store(gradient(along_z), kNarrow<float>, &staged.gradient_z[i]);
  }
}

// Raises each point that has a triangle to its plane_over, unless it already stands higher, or as
// high on an earlier part.
void land_points(const surface::Part& part, const Points& points, const std::uint32_t* triangles,
                 const GroundSamples& out, const surface::Footing& footing) {
  const surface::Triangles mesh = part.mesh->triangles();
  StagedPlanes staged{};
  for (std::size_t first = 0; first < points.count; first += kStagedRows) {
    const std::size_t count = std::min(kStagedRows, points.count - first);
    const std::uint32_t* hit = triangles + first;
    if (std::all_of(hit, hit + count, [](auto one) { return one == surface::kNoTriangle; })) {
      continue;
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t triangle = hit[i] == surface::kNoTriangle ? 0 : hit[i];
      staged.a.set(i, mesh.vertex(triangle, 0));
      staged.b.set(i, mesh.vertex(triangle, 1));
      staged.c.set(i, mesh.vertex(triangle, 2));
    }
    find_planes(part.mesh->origin(), points, first, count, staged);
    for (std::size_t i = 0; i < count; i += kLanes) {
      const std::size_t row = first + i;
      const I32 y = load(&staged.y[i]);
      const I32 least =
          load(out.y + row) +
          pick(load(footing.surface + row) == u32(surface::kOnTerrain), i32(0), i32(1));
      const auto wins = hn::AndNot(
          hn::Or(y < least, hn::RebindMask(kI32, load(hit + i) == u32(surface::kNoTriangle))),
          hn::FirstN(kI32, std::min(kLanes, count - i)));
      const auto keep = [&](auto value, auto* column) HWY_ATTR {
        store(pick(wins, value, load(column + row)), column + row);
      };
      keep(y, out.y);
      keep(load(&staged.gradient_x[i]), out.gradient_x);
      keep(load(&staged.gradient_z[i]), out.gradient_z);
      keep(u32(part.number), footing.surface);
      keep(load(hit + i), footing.triangle);
    }
    for (std::size_t i = 0; footing.height != nullptr && i < count; ++i) {
      if (footing.surface[first + i] == part.number) {
        footing.height[first + i] = staged.height[i];
      }
    }
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(land_points);

namespace surface {
namespace {

struct TraceScratch {
  Hits in_range, topmost;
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

// Only the points that are at the terrain's height stand on its steps.
void SurfaceGround::unstep(const Points& points, const std::int32_t* y, float* gradient_x,
                           float* gradient_z, Scratch& scratch) const {
  struct TerrainBelow : SampleColumns {};
  if (unstep_reach() == 0) {
    return;
  }
  const GroundSamples below = scratch.get<TerrainBelow>().samples(points.count);
  sample_terrain(*terrain_, points, below, scratch);
  terrain_->unstep(points, below.y, below.gradient_x, below.gradient_z, scratch);
  for (std::size_t i = 0; i < points.count; ++i) {
    if (below.factor[i] > 0 && below.y[i] == y[i]) {
      gradient_x[i] = below.gradient_x[i];
      gradient_z[i] = below.gradient_z[i];
    }
  }
}

bool SurfaceGround::touches(const Box& box) const {
  return (terrain_ && overlap(terrain_->extent(), box)) ||
         std::any_of(parts_.begin(), parts_.end(), [&](const Part& part) {
           return overlap(part.mesh->extent(), box) &&
                  part.mesh->find(column_over(box.grown(1)), [](std::uint32_t) { return true; });
         });
}

double SurfaceGround::area_in(const Box& box) const {
  double sum = terrain_ ? terrain_->area_in(box) : 0;
  for (const Part& part : parts_) {
    sum += part.mesh->area_over(box);
  }
  return std::min(sum, box.area());
}

// The underside of something that the trace range cuts through is not ground.
const Hits& SurfaceGround::trace(const Mesh& mesh, const Points& points, Scratch& scratch) const {
  auto& [hits, topmost] = scratch.get<TraceScratch>();
  mesh.trace(points, trace_, hits, scratch);
  if (trace_.max < mesh.volume().max.y) {
    mesh.trace(points, kAnyHeight, topmost, scratch);
    for (std::size_t i = 0; i < points.count; ++i) {
      if (const std::uint32_t hit = hits.triangle[i];
          hit != kNoTriangle && topmost.y[i] > hits.y[i]) {
        hits.triangle[i] = mesh.floor_under(points[i], trace_, hit,
                                            plane_over(mesh, hit, points[i]).height, scratch);
      }
    }
  }
  return hits;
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
      STREW_DISPATCH(land_points)
      (part, points, trace(*part.mesh, points, scratch).triangle.data(), out, footing);
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (out.y[i] == kNone) {
      out.y[i] = kHighestUnit;
      out.gradient_x[i] = out.gradient_z[i] = out.factor[i] = 0;
    }
  }
}

}  // namespace surface
}  // namespace strew
#endif
