// A heightmap as the triangles that an engine draws: heights, and how far a base stands above them.
//
// Over one triangle a base's gap is linear, so it is largest at a sample under the disc, where the
// rim crosses an edge, or where the rim rises most above that triangle's plane. All are tried.

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <limits>

#include "base/parallel.hpp"
#include "base/simd.hpp"
#include "ground/ground.hpp"
#include "ground/sample_grid.hpp"
#include "math/portable_math.hpp"

#ifndef STREW_GROUND_HEIGHTFIELD_TYPES
#define STREW_GROUND_HEIGHTFIELD_TYPES
namespace strew {

// The common case, measured a vector at a time: bases on triangles that reach less than half a
// quad, so that the nine samples around the nearest one hold all of their ground. What is computed
// for a base that does not suit is meaningless, and harmless.
struct SmallBases {
  static constexpr std::size_t kMost = 128;
  using Floats = std::array<float, kMost>;
  // Four floats for each base, since those are copied in one move.
  using Fours = std::array<float, 4 * kMost>;

  std::size_t count = 0;
  std::array<std::int32_t, kMost> column{}, row{};  // Of the middle sample; 0 at an edge.
  Floats x{}, z{};                                  // In quads from the middle sample.
  std::array<Fours, 3> stored{};  // The three rows, none with a hole, and a float to spare.
  Fours u{}, v{};                 // As in Base, likewise.
  Floats gaps{};
};

}  // namespace strew
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ground/heightfield.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

// Fills the gradients, the top left `corner` of each quad, and each point's `rise` from it.
void interpolate_heights(const Quads& quads, const TerrainFrame& frame, const GroundSamples& out,
                         float* corner, float* rise) {
  const F32 per_metre_x = f32(static_cast<float>(frame.height_scale / frame.spacing.x));
  const F32 per_metre_z = f32(static_cast<float>(frame.height_scale / frame.spacing.z));
  const I32 all_anti = i32(frame.triangulation == Triangulation::anti ? 1 : 0);
  const I32 odd_anti = i32(frame.triangulation == Triangulation::checker ? 1 : 0);
  const bool bilinear = frame.triangulation == Triangulation::bilinear;
  for (std::size_t i = 0; i < quads.count; i += kLanes) {
    const F32 across = load(&quads.across[i]);
    const F32 down = load(&quads.down[i]);
    F32 top_left;
    F32 top_right;
    F32 bottom_left;
    F32 bottom_right;
    hn::LoadInterleaved2(kF32, &quads.top[2 * i], top_left, top_right);
    hn::LoadInterleaved2(kF32, &quads.bottom[2 * i], bottom_left, bottom_right);
    const F32 top = top_right - top_left;
    const F32 bottom = bottom_right - bottom_left;
    const F32 left = bottom_left - top_left;
    const F32 right = bottom_right - top_right;
    F32 along_x = lerp(top, bottom, down);
    F32 along_z = lerp(left, right, across);
    F32 height = left * down + along_x * across;
    if (!bilinear) {
      const I32 parity = (load(&quads.column[i]) + load(&quads.row[i])) & odd_anti;
      const auto anti = hn::RebindMask(kF32, (parity | all_anti) != i32(0));
      const auto upper = pick(anti, f32(1) - across, across) >= down;
      along_x = pick(upper, top, bottom);
      along_z = pick(hn::Xor(upper, anti), right, left);
      // Only the lower anti triangle lacks the top left corner.
      const F32 start = pick(hn::AndNot(upper, anti), left - right, f32(0));
      height = start + along_x * across + along_z * down;
    }
    store(top_left, corner + i);
    // Any corner that is a hole makes the whole quad one.
    store(height + (top + bottom) * f32(0), rise + i);
    store(along_x * per_metre_x, out.gradient_x + i);
    store(along_z * per_metre_z, out.gradient_z + i);
  }
}

// In doubles, since a float cannot hold a mountain's height to the unit.
void round_heights(const float* corner, const float* rise, std::size_t count,
                   const TerrainFrame& frame, std::int32_t* y) {
  const auto scale = f64(frame.height_scale * kUnitsPerMetre);
  const auto offset = f64(frame.origin.y * kUnitsPerMetre + 0.5);
  const auto highest = f64(kHighestUnit);
  for (std::size_t i = 0; i < count; i += kDoubleLanes) {
    const auto stored = load_widened(corner + i) + load_widened(rise + i);
    const auto units = stored * scale + offset;
    const auto checked = hn::IfThenElse(hn::Abs(units) < highest, units, highest);
    store_narrowed(hn::Floor(checked), y + i);
  }
}

void sample_heights(const Quads& quads, const TerrainFrame& frame, const GroundSamples& out) {
  std::array<float, Quads::kMost> corner;
  std::array<float, Quads::kMost> rise;
  interpolate_heights(quads, frame, out, corner.data(), rise.data());
  round_heights(corner.data(), rise.data(), quads.count, frame, out.y);
  for (std::size_t i = 0; i < quads.count; i += kLanes) {
    const auto hole = load(out.y + i) == i32(kHighestUnit);
    store(pick(hole, f32(0), load(out.factor + i)), out.factor + i);
  }
}

// Heights in metres from the middle sample: corner + top * across + left * down, and a share of
// the twist. `anti` is 0 or 1.
struct QuadLanes {
  F32 corner, top, left, twist, anti;
};

struct AxisLanes {
  F32 x, y, z;
};

HWY_INLINE AxisLanes load_threes(const SmallBases::Fours& fours, std::size_t i) {
  AxisLanes three{};
  F32 spare;
  hn::LoadInterleaved4(kF32, &fours[4 * i], three.x, three.y, three.z, spare);
  return three;
}

// An axis of a base: across and down in quads, and up in metres.
HWY_INLINE AxisLanes load_axis(const TerrainFrame& frame, const SmallBases::Fours& fours,
                               std::size_t i) {
  const AxisLanes axis = load_threes(fours, i);
  return {axis.x / f32(static_cast<float>(frame.spacing.x)), axis.y,
          axis.z / f32(static_cast<float>(frame.spacing.z))};
}

HWY_INLINE std::array<QuadLanes, 4> load_quads(const TerrainFrame& frame, const SmallBases& bases,
                                               std::size_t i) {
  const AxisLanes north = load_threes(bases.stored[0], i);
  const AxisLanes middle = load_threes(bases.stored[1], i);
  const AxisLanes south = load_threes(bases.stored[2], i);
  const F32 scale = f32(static_cast<float>(frame.height_scale));
  const F32 parity = to_float((load(&bases.column[i]) ^ load(&bases.row[i])) & i32(1));
  const auto quad = [&](F32 corner, F32 beside, F32 below, F32 across, F32 checkered) HWY_ATTR {
    const F32 top = beside - corner;
    return QuadLanes{(corner - middle.y) * scale, top * scale, (below - corner) * scale,
                     (across - below - top) * scale,
                     frame.triangulation == Triangulation::checker
                         ? checkered
                         : f32(frame.triangulation == Triangulation::anti ? 1 : 0)};
  };
  return {quad(north.x, north.y, middle.x, middle.y, parity),
          quad(north.y, north.z, middle.y, middle.z, f32(1) - parity),
          quad(middle.x, middle.y, south.x, south.y, f32(1) - parity),
          quad(middle.y, middle.z, south.y, south.z, parity)};
}

// The points of the rim are all listed before any is measured. In one pass, the processor would
// spend most of its time waiting for each root and division.
class BaseLanes {
 public:
  HWY_INLINE BaseLanes(const TerrainFrame& frame, const SmallBases& bases, std::size_t i)
      : x_(load(&bases.x[i])),
        z_(load(&bases.z[i])),
        u_(load_axis(frame, bases.u, i)),
        v_(load_axis(frame, bases.v, i)),
        quads_(load_quads(frame, bases, i)) {}

  HWY_INLINE F32 largest_gap(Triangulation triangulation) {
    try_line(u_.x, v_.x, hn::Neg(x_));
    try_line(u_.z, v_.z, hn::Neg(z_));
    for (const Triangulation split : {Triangulation::main, Triangulation::anti}) {
      if (triangulation == split || triangulation == Triangulation::checker) {
        const F32 sign = f32(split == Triangulation::main ? -1 : 1);
        const F32 centre = x_ + sign * z_;
        const F32 before = hn::Floor(centre) - centre;
        try_line(u_.x + sign * u_.z, v_.x + sign * v_.z, before);
        try_line(u_.x + sign * u_.z, v_.x + sign * v_.z, before + f32(1));
      }
    }
    for (const QuadLanes& quad : quads_) {
      const F32 anti_twist = quad.twist * quad.anti;
      try_plane(quad.top, quad.left + (quad.twist - anti_twist));
      try_plane(quad.top + quad.twist, quad.left + anti_twist);
    }
    const F32 determinant = u_.x * v_.z - u_.z * v_.x;
    const F32 a = (z_ * v_.x - x_ * v_.z) / determinant;
    const F32 b = (x_ * u_.z - z_ * u_.x) / determinant;
    const F32 centre_height = height_at(x_, z_);
    const F32 at_sample = a * u_.y + b * v_.y + centre_height;
    F32 gap = pick(hn::And(a * a + b * b <= f32(1), at_sample > f32(0)), at_sample, f32(0));
    for (std::size_t n = 0; n < listed_; n += kLanes) {
      const F32 on_u = load(&on_u_[n]);
      const F32 on_v = load(&on_v_[n]);
      const F32 ground = height_at(x_ + on_u * u_.x + on_v * v_.x, z_ + on_u * u_.z + on_v * v_.z);
      const F32 here = on_u * u_.y + on_v * v_.y - (ground - centre_height);
      gap = pick(here > gap, here, gap);
    }
    return gap;
  }

 private:
  [[nodiscard]] HWY_INLINE F32 height_at(F32 x, F32 z) const {
    const auto west = x < f32(0);
    const auto north = z < f32(0);
    const auto of = [&](F32 QuadLanes::*part) HWY_ATTR {
      return pick(north, pick(west, quads_[0].*part, quads_[1].*part),
                  pick(west, quads_[2].*part, quads_[3].*part));
    };
    const F32 across = pick(west, x + f32(1), x);
    const F32 down = pick(north, z + f32(1), z);
    const F32 share = pick(of(&QuadLanes::anti) > f32(0), hn::Max(across + down, f32(1)) - f32(1),
                           hn::Min(across, down));
    return of(&QuadLanes::corner) + of(&QuadLanes::top) * across + of(&QuadLanes::left) * down +
           of(&QuadLanes::twist) * share;
  }

  // Where it does not count, its gap is NaN, which is never the largest.
  template <class Mask>
  HWY_INLINE void try_point(Mask counts, F32 a, F32 b) {
    store(pick(counts, a, f32(std::numeric_limits<float>::quiet_NaN())), &on_u_[listed_]);
    store(b, &on_v_[listed_]);
    listed_ += kLanes;
  }

  // Where the rim meets the line a * on_u + b * on_v = offset.
  HWY_INLINE void try_line(F32 on_u, F32 on_v, F32 offset) {
    const F32 squared = on_u * on_u + on_v * on_v;
    const auto crosses = offset * offset < squared;
    if (hn::AllFalse(kF32, crosses)) {
      return;
    }
    const F32 out = offset / squared;
    const F32 aside = hn::Sqrt(hn::Abs(squared - offset * offset)) / squared;
    try_point(crosses, out * on_u - aside * on_v, out * on_v + aside * on_u);
    try_point(crosses, out * on_u + aside * on_v, out * on_v - aside * on_u);
  }

  HWY_INLINE void try_plane(F32 along_x, F32 along_z) {
    const F32 a = u_.y - (along_x * u_.x + along_z * u_.z);
    const F32 b = v_.y - (along_x * v_.x + along_z * v_.z);
    const F32 length = hn::Sqrt(a * a + b * b);
    const F32 inverse = f32(1) / length;
    try_point(length > f32(1e-9F), a * inverse, b * inverse);
  }

  F32 x_, z_;
  AxisLanes u_, v_;
  std::array<QuadLanes, 4> quads_;
  std::array<float, 20 * kLanes> on_u_, on_v_;  // Two points on each of six lines, and eight more.
  std::size_t listed_ = 0;
};

void nearest_samples(const SampleAxis& axis, std::int64_t corner, const std::int32_t* offsets,
                     std::size_t count, std::int32_t* samples, float* rests) {
  const auto start = f64(static_cast<double>(corner));
  const auto first = f64(axis.first);
  const auto per_unit = f64(axis.per_unit);
  const auto last = f64(axis.last_quad);
  for (std::size_t i = 0; i < count; i += kDoubleLanes) {
    const auto unit = load_widened(offsets + i) + start;
    const auto coordinate = (unit - first) * per_unit;
    const auto nearest = hn::Floor(coordinate - f64(0.5)) + f64(1);
    const auto inner = hn::IfThenZeroElse(nearest > last, hn::Max(nearest, hn::Zero(kF64)));
    store_narrowed(inner, samples + i);
    store_narrowed(coordinate - nearest, rests + i);
  }
}

void small_gaps(const TerrainFrame& frame, SmallBases& bases) {
  assert(bases.count <= SmallBases::kMost && frame.triangulation != Triangulation::bilinear);
  for (std::size_t i = 0; i < bases.count; i += kLanes) {
    store(BaseLanes(frame, bases, i).largest_gap(frame.triangulation), &bases.gaps[i]);
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(sample_heights);
HWY_EXPORT(nearest_samples);
HWY_EXPORT(small_gaps);

namespace {

struct Direction {
  float a, b;
};

const std::array<Direction, 32>& rim_directions() {
  static const auto directions = [] {
    std::array<Direction, 32> all{};
    for (std::size_t i = 0; i < all.size(); ++i) {
      const double angle = 360.0 * static_cast<double>(i) / all.size();
      all[i] = {static_cast<float>(portable::cos_degrees(angle)),
                static_cast<float>(portable::sin_degrees(angle))};
    }
    return all;
  }();
  return directions;
}

// One base over the patch of samples under it. Across and down are in quads from the patch's
// corner, and heights are metres.
class BaseOverPatch {
 public:
  BaseOverPatch(const TerrainFrame& frame, const Window& window, const Patch& patch, float x,
                float z, const Base& base)
      : patch_(patch),
        last_column_(window.columns - 2),
        last_row_(window.rows - 2),
        parity_(window.column + window.row),
        triangulation_(frame.triangulation),
        height_scale_(static_cast<float>(frame.height_scale)),
        spacing_x_(static_cast<float>(frame.spacing.x)),
        spacing_z_(static_cast<float>(frame.spacing.z)),
        x_(x),
        z_(z),
        radius_(base.radius),
        u_{base.u.x / spacing_x_, base.u.y, base.u.z / spacing_z_},
        v_{base.v.x / spacing_x_, base.v.y, base.v.z / spacing_z_},
        level_(stored(column_of(x), row_of(z))),
        centre_height_(height_at(x, z)) {
    assert(window.columns >= 2 && window.rows >= 2);
  }

  [[nodiscard]] bool overhangs_hole() const {
    for (int row = 0; row <= last_row_ + 1; ++row) {
      for (int column = 0; column <= last_column_ + 1; ++column) {
        if (std::isnan(stored(column, row))) {
          // The four quads around a missing sample are the hole.
          const float dx =
              std::max(std::abs(static_cast<float>(column) - x_) - 1, 0.0F) * spacing_x_;
          const float dz = std::max(std::abs(static_cast<float>(row) - z_) - 1, 0.0F) * spacing_z_;
          if (dx * dx + dz * dz < radius_ * radius_) {
            return true;
          }
        }
      }
    }
    return false;
  }

  float largest_gap() {
    try_crossings(1, 0);
    try_crossings(0, 1);
    if (triangulation_ == Triangulation::bilinear) {
      for (const Direction& rim : rim_directions()) {
        try_point(rim.a, rim.b);
      }
    } else {
      if (triangulation_ != Triangulation::anti) {
        try_crossings(1, -1);
      }
      if (triangulation_ != Triangulation::main) {
        try_crossings(1, 1);
      }
    }
    try_quads();
    return gap_;
  }

 private:
  struct Edges {
    float top, bottom, left, right;
  };

  [[nodiscard]] float stored(int column, int row) const {
    return patch_.values[row * patch_.stride + column];
  }
  [[nodiscard]] int column_of(float x) const {
    return std::clamp(static_cast<int>(x), 0, last_column_);
  }
  [[nodiscard]] int row_of(float z) const { return std::clamp(static_cast<int>(z), 0, last_row_); }

  [[nodiscard]] bool is_anti(int column, int row) const {
    return triangulation_ == Triangulation::anti ||
           (triangulation_ == Triangulation::checker && (parity_ + column + row) % 2 != 0);
  }

  [[nodiscard]] Edges edges_of(int column, int row) const {
    const float* top = &patch_.values[row * patch_.stride + column];
    const float* bottom = top + patch_.stride;
    return {top[1] - top[0], bottom[1] - bottom[0], bottom[0] - top[0], bottom[1] - top[1]};
  }

  [[nodiscard]] float height_at(float x, float z) const {
    const int column = column_of(x);
    const int row = row_of(z);
    const float across = x - static_cast<float>(column);
    const float down = z - static_cast<float>(row);
    const Edges edges = edges_of(column, row);
    // Every way of filling a quad is the same plane plus its own share of the twist.
    const float share = triangulation_ == Triangulation::bilinear ? across * down
                        : is_anti(column, row) ? std::max(across + down, 1.0F) - 1
                                               : std::min(across, down);
    return (stored(column, row) - level_ + edges.top * across + edges.left * down +
            (edges.bottom - edges.top) * share) *
           height_scale_;
  }

  // A NaN, from the very edge of a hole, is passed over.
  void note(float a, float b, float ground) {
    gap_ = std::max(gap_, a * u_.y + b * v_.y - (ground - centre_height_));
  }

  void try_point(float a, float b) {
    note(a, b, height_at(x_ + a * u_.x + b * v_.x, z_ + a * u_.z + b * v_.z));
  }

  // Where the rim meets the lines on which along_x * x + along_z * z is a whole number.
  void try_crossings(float along_x, float along_z) {
    const float on_u = along_x * u_.x + along_z * u_.z;
    const float on_v = along_x * v_.x + along_z * v_.z;
    const float reach = std::sqrt(on_u * on_u + on_v * on_v);
    const float centre = along_x * x_ + along_z * z_;
    const float lowest = centre - reach;
    int line = static_cast<int>(lowest) + (lowest >= 0 ? 1 : 0);
    for (; static_cast<float>(line) < centre + reach; ++line) {
      const float out = (static_cast<float>(line) - centre) / reach;
      const float aside = std::sqrt(std::max(1 - out * out, 0.0F));
      const float a = on_u / reach;
      const float b = on_v / reach;
      try_point(out * a - aside * b, out * b + aside * a);
      try_point(out * a + aside * b, out * b - aside * a);
    }
  }

  void try_plane(float along_x, float along_z) {
    const float a = u_.y - (along_x * u_.x + along_z * u_.z) * height_scale_;
    const float b = v_.y - (along_x * v_.x + along_z * v_.z) * height_scale_;
    const float length = std::sqrt(a * a + b * b);
    if (length > 0 && length < std::numeric_limits<float>::max()) {
      try_point(a / length, b / length);
    }
  }

  void try_quads() {
    const float determinant = u_.x * v_.z - u_.z * v_.x;
    const bool on_edge = std::abs(determinant) < 1e-12F;  // A base stood upright covers no sample.
    const float inverse = on_edge ? 0 : 1 / determinant;
    const float quad_reach =
        (std::abs(u_.x) + std::abs(u_.z) + std::abs(v_.x) + std::abs(v_.z)) * std::abs(inverse);
    const float inner = on_edge ? 0 : std::max(1 - quad_reach, 0.0F);
    const float outer = 1 + quad_reach;
    for (int row = 0; row <= last_row_ + 1; ++row) {
      for (int column = 0; column <= last_column_ + 1; ++column) {
        const float dx = static_cast<float>(column) - x_;
        const float dz = static_cast<float>(row) - z_;
        const float a = (dx * v_.z - dz * v_.x) * inverse;
        const float b = (dz * u_.x - dx * u_.z) * inverse;
        const float squared = a * a + b * b;
        if (squared <= 1 && !on_edge) {
          note(a, b, (stored(column, row) - level_) * height_scale_);
        }
        const bool near_rim = squared >= inner * inner && squared <= outer * outer;
        if (near_rim && row <= last_row_ && column <= last_column_) {
          const Edges edges = edges_of(column, row);
          const bool anti = is_anti(column, row);
          try_plane(edges.top, anti ? edges.left : edges.right);
          try_plane(edges.bottom, anti ? edges.right : edges.left);
        }
      }
    }
  }

  Patch patch_;
  int last_column_, last_row_, parity_;
  Triangulation triangulation_;
  float height_scale_, spacing_x_, spacing_z_;
  float x_, z_, radius_;
  Vec3 u_, v_;
  float level_;  // A stored value nearby; heights are measured from it, to keep their precision.
  float centre_height_;
  float gap_ = 0;
};

bool has_hole(const Patch& three_by_three) {
  for (std::size_t down = 0; down < 3; ++down) {
    const float* row = three_by_three.values + down * three_by_three.stride;
    if (std::isnan(row[0]) || std::isnan(row[1]) || std::isnan(row[2])) {
      return true;
    }
  }
  return false;
}

// Fills in the bases that suit small_gaps, lists the others, and returns their number.
template <class Read>
std::size_t gather_small_bases(const Base* bases, double widest, bool holes, const Read& read,
                               SmallBases& small, std::size_t* others) {
  static_assert(offsetof(Base, v) == sizeof(Vec3) && sizeof(Base) > 2 * sizeof(Vec3));
  constexpr std::size_t kFour = 4 * sizeof(float);
  std::size_t listed = 0;
  for (std::size_t n = 0, count = small.count; n < count; ++n) {
    const Base& base = bases[n];
    if (base.radius == 0 || base.radius > widest || small.column[n] == 0 || small.row[n] == 0) {
      others[listed++] = n;
      continue;
    }
    const Patch patch = read(Window{small.column[n] - 1, small.row[n] - 1, 3, 3});
    if (holes && has_hole(patch)) {
      others[listed++] = n;
      continue;
    }
    for (std::size_t down = 0; down < 3; ++down) {
      std::memcpy(&small.stored[down][4 * n], patch.values + down * patch.stride, kFour);
    }
    const auto* bytes = reinterpret_cast<const char*>(&base);
    std::memcpy(&small.u[4 * n], bytes, kFour);
    std::memcpy(&small.v[4 * n], bytes + sizeof(Vec3), kFour);
  }
  return listed;
}

// For a base at (x, z), in units.
float gap_of_any_base(const SampleGrid& grid, const TerrainFrame& frame, std::int64_t x,
                      std::int64_t z, const Base& base, PatchReader& reader) {
  if (base.radius == 0) {
    return 0;
  }
  const auto radius = static_cast<std::int64_t>(base.radius * kUnitsPerMetre) + 1;
  const Window window = grid.window_of(Box{x, z, x, z}.grown(radius));
  BaseOverPatch over(frame, window, reader.read(window),
                     static_cast<float>(grid.x().coordinate(x) - window.column),
                     static_cast<float>(grid.z().coordinate(z) - window.row), base);
  return grid.raster().traits().may_have_holes && over.overhangs_hole()
             ? std::numeric_limits<float>::quiet_NaN()
             : over.largest_gap();
}

// Exact on triangles; on bilinear quads, within 0.5% of the radius times the slope. Beyond the
// terrain's edge, the edge's quads are taken to go on.
void measure_base_gaps(const SampleGrid& grid, const TerrainFrame& frame, const Points& points,
                       const Base* bases, float* gaps, Scratch& scratch) {
  constexpr double kWideBase = 8;  // In quads. A box of such bases can take long.
  float widest = 0;
  for (std::size_t i = 0; i < points.count; ++i) {
    widest = std::max(widest, bases[i].radius);
  }
  // A small base may read one more quad than it touches.
  const double margin = widest + std::max(frame.spacing.x, frame.spacing.z);
  PatchReader reader(grid, grid.window_of(points.box.grown(units_up(margin) + 1)), points.count,
                     scratch);
  const bool holes = grid.raster().traits().may_have_holes;
  const double widest_small = frame.triangulation == Triangulation::bilinear
                                  ? 0
                                  : 0.49 * std::min(frame.spacing.x, frame.spacing.z);
  auto& small = scratch.get<SmallBases>();
  std::array<std::size_t, SmallBases::kMost> others{};
  for (std::size_t first = 0; first < points.count; first += SmallBases::kMost) {
    small.count = std::min(SmallBases::kMost, points.count - first);
    const auto locate = STREW_DISPATCH(nearest_samples);
    locate(grid.x(), points.box.x0, points.x + first, small.count, small.column.data(),
           small.x.data());
    locate(grid.z(), points.box.z0, points.z + first, small.count, small.row.data(),
           small.z.data());
    std::size_t listed = 0;
    reader.with_source([&](const auto& read) {
      listed = gather_small_bases(bases + first, widest_small, holes, read, small, others.data());
    });
    if (listed < small.count) {
      STREW_DISPATCH(small_gaps)(frame, small);
      std::copy_n(small.gaps.begin(), small.count, gaps + first);
    }
    for (std::size_t n = 0; n < listed; ++n) {
      const std::size_t i = first + others[n];
      if (bases[i].radius > kWideBase * frame.spacing.x) {
        check_cancelled();
      }
      gaps[i] = gap_of_any_base(grid, frame, points.box.x0 + points.x[i],
                                points.box.z0 + points.z[i], bases[i], reader);
    }
  }
}

class Heightfield final : public Ground {
 public:
  explicit Heightfield(const Terrain& terrain)
      : frame_(frame_of(terrain)), grid_(terrain.heights, frame_.extent) {}

  [[nodiscard]] Box extent() const override { return Box::of(frame_.extent); }

  [[nodiscard]] bool may_have_holes() const override {
    return grid_.raster().traits().may_have_holes;
  }

  void sample(const Points& points, const GroundSamples& out, Scratch& scratch) const override {
    grid_.for_each_quads(points, scratch, [&](std::size_t first, const Quads& quads) {
      const GroundSamples part{out.y + first, out.gradient_x + first, out.gradient_z + first,
                               out.factor + first};
      STREW_DISPATCH(sample_heights)(quads, frame_, part);
    });
  }

  void measure_gaps(const Points& points, const Base* bases, float* gaps,
                    Scratch& scratch) const override {
    measure_base_gaps(grid_, frame_, points, bases, gaps, scratch);
  }

 private:
  TerrainFrame frame_;
  SampleGrid grid_;
};

}  // namespace

std::shared_ptr<const Ground> make_heightfield(const Terrain& terrain) {
  return std::make_shared<Heightfield>(terrain);
}

}  // namespace strew
#endif
