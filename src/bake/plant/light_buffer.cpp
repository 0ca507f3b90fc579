#include "bake/plant/light_buffer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "base/simd.hpp"
#include "math/vector.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bake/plant/light_buffer.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

#ifndef STREW_LIGHT_BUFFER_SHARED
#define STREW_LIGHT_BUFFER_SHARED
namespace strew {
namespace {

using namespace topology;

// The points of a cell that a face may yet shade, as the light sees them.
struct LitPoints {
  Buffer<float> x, y, z;
  Buffer<Index> point;
  Index count = 0;

  void assign(Indices points, const std::vector<Vec3>& seen) {
    count = static_cast<Index>(points.size());
    for (Buffer<float>* column : {&x, &y, &z}) {
      column->reserve(count);
    }
    point.reserve(count);
    for (Index i = 0; i < count; ++i) {
      point[i] = points[i];
      x[i] = seen[points[i]].x;
      y[i] = seen[points[i]].y;
      z[i] = seen[points[i]].z;
    }
  }

  // The last takes its place.
  void remove(Index i) {
    --count;
    x[i] = x[count];
    y[i] = y[count];
    z[i] = z[count];
    point[i] = point[count];
  }
};

struct Shadow {
  Face face;
  Corners seen;
  float slack;
  float passed;  // No later face reaches a point above this.
};

}  // namespace
}  // namespace strew
#endif

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {
namespace {

// Lists, in order, the places of the points that have been passed or that the face may shade.
Index list_shaded(const LitPoints& points, const Shadow& shadow, Index* listed) {
  const Vec3 a = shadow.seen[0];
  const Vec3 b = shadow.seen[1];
  const Vec3 c = shadow.seen[2];
  const float turn = std::copysign(1.0F, (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x));
  const float slack = shadow.slack;
  const auto within = [&](Vec3 from, Vec3 to, F32 x, F32 y) HWY_ATTR {
    const Vec3 along = (to - from) * turn;
    return f32(along.x) * (y - f32(from.y)) - f32(along.y) * (x - f32(from.x)) >=
           f32(-slack * (std::abs(along.x) + std::abs(along.y)));
  };
  const Face face = shadow.face;
  const F32 passed = f32(shadow.passed);
  const auto end = static_cast<std::int32_t>(points.count);
  Index count = 0;
  for (std::int32_t i = 0; i < end; i += kLanes) {
    const F32 x = load(&points.x[i]);
    const F32 y = load(&points.y[i]);
    const U32 point = load(&points.point[i]);
    const auto inside =
        hn::And(hn::And(within(a, b, x, y), within(b, c, x, y)), within(c, a, x, y));
    const auto own =
        hn::Or(hn::Or(point == u32(face[0]), point == u32(face[1])), point == u32(face[2]));
    const auto chosen =
        hn::And(hn::Or(hn::AndNot(hn::RebindMask(kF32, own), inside), load(&points.z[i]) > passed),
                hn::RebindMask(kF32, count_from(i) < i32(end)));
    store_kept(as_unsigned(count_from(i)), chosen, listed + count);
    count += static_cast<Index>(hn::CountTrue(kF32, chosen));
  }
  return count;
}

}  // namespace
}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew::bake::plant {
namespace {

HWY_EXPORT(list_shaded);

constexpr Index kDepths = 1024;

bool crosses(const Corners& corners, Vec3 from, Vec3 direction) {
  const Vec3 a = corners[0] - from;
  const Vec3 b = corners[1] - from;
  const Vec3 c = corners[2] - from;
  const float volume = dot(a, cross(b - a, c - a));
  const float sign = std::copysign(1.0F, volume);
  return volume != 0 && sign * dot(direction, cross(a, b - a)) >= 0 &&
         sign * dot(direction, cross(b, c - b)) >= 0 && sign * dot(direction, cross(c, a - c)) >= 0;
}

Index step_of(float steps, Index count) {
  return std::min(static_cast<Index>(steps > 0 ? steps : 0), count - 1);
}

// Block by block of a grid, in Z order.
std::vector<Index> points_by_place(const WeldedMesh& surface) {
  constexpr Index kBits = 6;
  constexpr Index kBlocks = 1U << kBits;
  const float scale = kBlocks / distance(surface.box.min, surface.box.max);
  std::vector<Index> blocks;
  for (const Vec3& point : surface.points) {
    const Vec3 at = (point - surface.box.min) * scale;
    Index block = 0;
    for (Index bit = kBits; bit-- > 0;) {
      for (const float along : {at.x, at.y, at.z}) {
        block = 2 * block + (step_of(along, kBlocks) >> bit & 1U);
      }
    }
    blocks.push_back(block);
  }
  return group_by(blocks, std::size_t{kBlocks} * kBlocks * kBlocks).items;
}

}  // namespace

LightBuffer::LightBuffer(const WeldedMesh& surface, const std::vector<bool>& cards)
    : originals_(points_by_place(surface)),
      middle_((surface.box.min + surface.box.max) * 0.5F),
      slack_(1e-5F * distance(surface.box.min, surface.box.max)),
      lights_(surface.points.size()),
      seen_(surface.points.size()),
      boxes_(surface.faces.size()) {
  std::vector<Index> numbers(originals_.size());
  for (const Index original : originals_) {
    numbers[original] = static_cast<Index>(points_.size());
    points_.push_back(surface.points[original]);
  }
  std::vector<Index> firsts(surface.faces.size());
  std::ranges::transform(surface.faces, firsts.begin(),
                         [&](Face face) { return numbers[face[0]]; });
  const Groups by_first = group_by(firsts, points_.size());
  for (const Index face : by_first.items) {
    const auto [a, b, c] = surface.faces[face];
    faces_.push_back({numbers[a], numbers[b], numbers[c]});
    cards_.push_back(cards[face]);
  }
}

void LightBuffer::shade(Vec3 direction, std::span<float> lights) {
  direction_ = direction;
  choose_grid(project());
  sort_faces();
  std::ranges::transform(originals_, lights_.begin(), [&](Index point) { return lights[point]; });
  std::vector<Index> cells(seen_.size());
  for (std::size_t point = 0; point < cells.size(); ++point) {
    const Cells own = cells_of({seen_[point], seen_[point]});
    cells[point] = lights_[point] > 0 ? own.top * side_ + own.left : kNone;
  }
  const Groups points = group_by(cells, std::size_t{side_} * side_);
  parallel_for(side_, [&](std::size_t row) { shade_row(static_cast<Index>(row), points); });
  for (std::size_t point = 0; point < lights_.size(); ++point) {
    lights[originals_[point]] = lights_[point];
  }
}

// Returns the box around it all.
Bounds LightBuffer::project() {
  const Vec3 across = normalized(cross(direction_, kUp));
  const Vec3 up = cross(direction_, across);
  Bounds all;
  for (std::size_t i = 0; i < seen_.size(); ++i) {
    const Vec3 at = points_[i] - middle_;
    seen_[i] = {dot(at, across), dot(at, up), dot(at, direction_)};
    all = hull(all, seen_[i]);
  }
  const Vec3 slack{slack_, slack_, slack_};
  for (std::size_t face = 0; face < boxes_.size(); ++face) {
    const auto [a, b, c] = corners_of(seen_, faces_[face]);
    boxes_[face] = {min_each(min_each(a, b), c) - slack, max_each(max_each(a, b), c) + slack};
  }
  return {all.min - slack, all.max + slack};
}

// A few faces to a cell, unless each would then lie in too many.
void LightBuffer::choose_grid(const Bounds& all) {
  constexpr double kFacesInACell = 8;
  constexpr double kMostCellsAFace = 3;
  const Vec3 size = all.max - all.min;
  double sides = 0;
  double areas = 0;
  for (const auto& [low, high] : boxes_) {
    const double width = (high.x - low.x) / size.x;
    const double height = (high.y - low.y) / size.y;
    sides += width + height;
    areas += width * height;
  }
  const auto faces = static_cast<double>(boxes_.size());
  side_ = static_cast<Index>(std::sqrt(faces / kFacesInACell)) + 1;
  while (side_ > 1 && faces + (sides + areas * side_) * side_ > kMostCellsAFace * faces) {
    --side_;
  }
  corner_ = all.min;
  scale_ = {side_ / size.x, side_ / size.y, kDepths / size.z};
}

inline LightBuffer::Cells LightBuffer::cells_of(const Bounds& box) const {
  const Vec3 low = box.min - corner_;
  const Vec3 high = box.max - corner_;
  return {step_of(low.x * scale_.x, side_), step_of(high.x * scale_.x, side_),
          step_of(low.y * scale_.y, side_), step_of(high.y * scale_.y, side_)};
}

// In each cell, the faces that are nearest to the light come first, to within a step of depth.
void LightBuffer::sort_faces() {
  const auto for_each_cell = [&](Index face, const auto& visit) {
    const Cells cells = cells_of(boxes_[face]);
    for (Index row = cells.top; row <= cells.bottom; ++row) {
      for (Index column = cells.left; column <= cells.right; ++column) {
        visit(std::size_t{row} * side_ + column);
      }
    }
  };
  starts_.assign(std::size_t{side_} * side_ + 1, 0);
  std::vector<Index> depths(boxes_.size());
  for (Index face = 0; face < boxes_.size(); ++face) {
    depths[face] = step_of((boxes_[face].max.z - corner_.z) * scale_.z, kDepths);
    for_each_cell(face, [&](std::size_t cell) { ++starts_[cell]; });
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  sorted_.resize(starts_.back());
  const Groups by_depth = group_by(depths, kDepths);
  for (const Index face : by_depth.items) {
    for_each_cell(face, [&](std::size_t cell) { sorted_[--starts_[cell]] = face; });
  }
}

void LightBuffer::shade_row(Index row, const Groups& points) {
  const auto list = STREW_DISPATCH(list_shaded);
  const float step = 1 / scale_.z + 2 * slack_;
  LitPoints lit;
  Buffer<Index> listed;
  for (std::size_t cell = std::size_t{row} * side_; cell < std::size_t{row + 1} * side_; ++cell) {
    lit.assign(points[static_cast<Index>(cell)], seen_);
    listed.reserve(lit.count);
    for (std::size_t i = starts_[cell]; i < starts_[cell + 1] && lit.count > 0; ++i) {
      if (i % 1024 == 0) {
        check_cancelled();
      }
      const Index face = sorted_[i];
      const Corners seen = corners_of(seen_, faces_[face]);
      const Shadow shadow{faces_[face], seen, slack_,
                          std::max({seen[0].z, seen[1].z, seen[2].z}) + step};
      for (Index left = list(lit, shadow, listed.data()); left-- > 0;) {
        const Index place = listed[left];
        const Index point = lit.point[place];
        if (lit.z[place] > shadow.passed) {
          lit.remove(place);
        } else if (crosses(corners_of(points_, shadow.face), points_[point], direction_)) {
          float& light = lights_[point];
          light = cards_[face] && light > 0.1F ? light / 2 : 0;
          if (light == 0) {
            lit.remove(place);
          }
        }
      }
    }
  }
}

}  // namespace strew::bake::plant
#endif
