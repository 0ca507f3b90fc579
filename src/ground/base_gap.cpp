// Over one triangle the gap is linear, so it is largest at a sample under the disc, where the rim
// crosses an edge, or where the rim rises most above that triangle's plane. All are tried.

#include "ground/base_gap.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <limits>

#include "ground/small_bases.hpp"
#include "math/portable_math.hpp"

namespace strew {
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
        centre_height_(height_at(x, z)) {}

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

// Fills in the bases that suit measure_small_bases, lists the others, and returns their number.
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

}  // namespace

void measure_base_gaps(const SampleGrid& grid, const TerrainFrame& frame, const Points& points,
                       const Base* bases, float* gaps, Scratch& scratch) {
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
    locate_small_bases(grid, points, first, small);
    std::size_t listed = 0;
    reader.with_source([&](const auto& read) {
      listed = gather_small_bases(bases + first, widest_small, holes, read, small, others.data());
    });
    if (listed < small.count) {
      measure_small_bases(frame, small);
      std::copy_n(small.gaps.begin(), small.count, gaps + first);
    }
    for (std::size_t n = 0; n < listed; ++n) {
      const std::size_t i = first + others[n];
      gaps[i] = gap_of_any_base(grid, frame, points.box.x0 + points.x[i],
                                points.box.z0 + points.z[i], bases[i], reader);
    }
  }
}

}  // namespace strew
