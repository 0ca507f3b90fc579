// How far a base stands above a surface. Over one triangle the gap is linear, so it is largest at a
// vertex under the disc, where the rim crosses an edge, or where the rim rises most above that
// triangle's plane. Where triangles overlap or end, rays are dropped on all of those points, and
// just beyond each edge to find any drop.

#include <algorithm>
#include <limits>
#include <optional>
#include <span>

#include "base/parallel.hpp"
#include "math/portable_math.hpp"
#include "surface/ground.hpp"

namespace strew::surface {
namespace {

struct Probe {
  std::uint32_t row;
  double base_height;  // In the world.
};

struct Probes {
  std::vector<Probe> probes;
  Buffer<std::int32_t> x, z;

  void add(const Probe& probe, std::int32_t at_x, std::int32_t at_z) {
    x.reserve(probes.size() + 1)[probes.size()] = at_x;
    z.reserve(probes.size() + 1)[probes.size()] = at_z;
    probes.push_back(probe);
  }
  [[nodiscard]] Points points(const Box& box) const {
    return {box, x.data(), z.data(), probes.size()};
  }
};

struct GapScratch {
  SampleColumns centres, beyond;
  Buffer<double> heights;
  Buffer<Base> on_terrain;
  Buffer<Sheet> sheets;
  Probes own, missed;
  std::vector<bool> overhangs;
};

// A point a * u + b * v of a base.
struct OnDisc {
  double a, b;
};

const std::array<OnDisc, 128>& rim_points() {
  static const auto points = [] {
    std::array<OnDisc, 128> all{};
    for (std::size_t i = 0; i < all.size(); ++i) {
      const double angle = 360.0 * static_cast<double>(i) / all.size();
      all[i] = {portable::cos_degrees(angle), portable::sin_degrees(angle)};
    }
    return all;
  }();
  return points;
}

// Seen from above, edges included.
bool covers(const Triangle& t, const Point& normal, const Point& point) {
  const auto turn = [&](const Point& from, const Point& to) {
    return cross(from - point, to - point).y * normal.y;
  };
  return std::min({turn(t[0], t[1]), turn(t[1], t[2]), turn(t[2], t[0])}) >= 0;
}

// One base, and the triangles under it. Positions are from its centre.
class Disc {
 public:
  Disc(const Base& base, const Point& centre)
      : u_(to_point(base.u)),
        v_(to_point(base.v)),
        radius_(base.radius),
        determinant_(determinant_of(base)),
        on_edge_(stands_on_edge(base)),
        centre_(centre) {}

  [[nodiscard]] const Point& centre() const { return centre_; }
  [[nodiscard]] Point at(const OnDisc& point) const { return u_ * point.a + v_ * point.b; }

  // Shows `visitor` each triangle that may be under it, then each of that one's edges that is,
  // and the point of the rim that is highest over its plane if that is over the triangle.
  template <class Visitor>
  void survey(const Mesh& mesh, Visitor& visitor) const {
    if (on_edge_) {
      return;
    }
    const Point reach{radius_, kEndless, radius_};
    mesh.find({centre_ - reach, centre_ + reach}, [&](std::uint32_t triangle) {
      survey_triangle(mesh.corners(triangle, centre_), visitor);
      return false;
    });
  }

 private:
  template <class Visitor>
  void survey_triangle(const Triangle& t, Visitor& visitor) const {
    const Point normal = normal_of(t);
    if (normal.y == 0) {
      return;
    }
    visitor.triangle(normal);
    const auto under = [&, inverse = 1 / determinant_](const Point& p) {
      return OnDisc{(p.x * v_.z - p.z * v_.x) * inverse, (p.z * u_.x - p.x * u_.z) * inverse};
    };
    const std::array corners{under(t[0]), under(t[1]), under(t[2])};
    for (std::size_t i = 0; i < 3; ++i) {
      if (const std::optional<Range> shares = chord_of(corners[i], corners[(i + 1) % 3])) {
        const auto point = [&](double share) {
          const OnDisc& from = corners[i];
          const OnDisc& to = corners[(i + 1) % 3];
          return at({from.a + (to.a - from.a) * share, from.b + (to.b - from.b) * share});
        };
        visitor.edge(t[i], t[(i + 1) % 3], point(shares->min), point(shares->max), *shares);
      }
    }
    const OnDisc rise{dot(u_, normal), dot(v_, normal)};
    const double steepness = std::sqrt(rise.a * rise.a + rise.b * rise.b);
    const Point highest = at(rise) * (steepness > 0 ? (normal.y > 0 ? 1 : -1) / steepness : 0);
    if (covers(t, normal, highest)) {
      visitor.summit(highest);
    }
  }

  // The shares of the way along an edge between which it is under the disc.
  static std::optional<Range> chord_of(const OnDisc& from, const OnDisc& to) {
    const OnDisc along{to.a - from.a, to.b - from.b};
    const double squared = along.a * along.a + along.b * along.b;
    const double nearest = -(from.a * along.a + from.b * along.b);
    const double spread = nearest * nearest + (1 - from.a * from.a - from.b * from.b) * squared;
    if (!(spread > 0)) {
      return std::nullopt;
    }
    const Range shares{std::max((nearest - std::sqrt(spread)) / squared, 0.0),
                       std::min((nearest + std::sqrt(spread)) / squared, 1.0)};
    return shares.min <= shares.max ? std::optional(shares) : std::nullopt;
  }

  Point u_, v_;
  double radius_, determinant_;
  bool on_edge_;
  Point centre_;
};

// Lists where to drop rays for one base.
class Prober {
 public:
  Prober(const Disc& disc, std::uint32_t row, const Box& box, Probes& out)
      : disc_(disc),
        row_(row),
        x_(units_nearest(disc.centre().x) - box.x0),
        z_(units_nearest(disc.centre().z) - box.z0),
        out_(out) {}

  // For the creases where one triangle or the terrain cuts through another.
  void rim(std::size_t stride) {
    for (std::size_t i = 0; i < rim_points().size(); i += stride) {
      summit(disc_.at(rim_points()[i]));
    }
  }

  void triangle(const Point& normal) { side_ = normal.y > 0 ? 1 : -1; }
  void edge(const Point& from, const Point& to, const Point& first, const Point& last,
            const Range& shares) {
    // A whole unit, so that rounding cannot bring it back.
    const Point outward{from.z - to.z, 0, to.x - from.x};
    const Point nudge = outward * (side_ * kPositionStep / length(outward));
    summit(shares.min > 0 ? first + nudge : first);
    summit((first + last) * 0.5 + nudge);
    if (shares.max < 1) {
      summit(last + nudge);
    }
  }
  void summit(const Point& point) {
    out_.add({row_, disc_.centre().y + point.y},
             static_cast<std::int32_t>(x_ + units_nearest(point.x)),
             static_cast<std::int32_t>(z_ + units_nearest(point.z)));
  }

 private:
  const Disc& disc_;
  std::uint32_t row_;
  std::int64_t x_, z_;
  double side_ = 1;
  Probes& out_;
};

// A NaN stays.
void widen(float& gap, double to) { gap = std::max(gap, static_cast<float>(to)); }

// Other ground can only be higher than a base's own surface, so it is asked only past that.
void drop_probes(const SurfaceGround& ground, const Mesh& mesh, const Box& box, float* gaps,
                 Scratch& scratch) {
  auto& memory = scratch.get<GapScratch>();
  const Points points = memory.own.points(box);
  const Hits& hits = ground.trace(mesh, points, scratch);
  memory.missed.probes.clear();
  for (std::size_t i = 0; i < points.count; ++i) {
    const Probe& probe = memory.own.probes[i];
    if (hits.triangle[i] == kNoTriangle) {
      memory.missed.add(probe, points.x[i], points.z[i]);
      memory.overhangs[probe.row] = true;
    } else {
      widen(gaps[probe.row],
            probe.base_height - plane_over(mesh, hits.triangle[i], points[i]).height);
    }
  }
  memory.own.probes.clear();
  const std::vector<Probe>& missed = memory.missed.probes;
  if (missed.empty()) {
    return;
  }
  const GroundSamples beyond = memory.beyond.samples(missed.size());
  ground.sample(memory.missed.points(box), beyond, scratch);
  for (std::size_t i = 0; i < missed.size(); ++i) {
    if (beyond.factor[i] == 0) {
      gaps[missed[i].row] = std::numeric_limits<float>::quiet_NaN();
    } else {
      widen(gaps[missed[i].row], missed[i].base_height - metres(beyond.y[i]));
    }
  }
}

}  // namespace

void SurfaceGround::measure_gaps(const Points& points, const Base* bases, float* gaps,
                                 Scratch& scratch) const {
  constexpr std::size_t kProbesInABatch = 32768;
  auto& memory = scratch.get<GapScratch>();
  Footing footing = memory.centres.footing(points.count);
  footing.height = memory.heights.reserve(points.count);
  sample(points, memory.centres.samples(points.count), footing, scratch);
  std::fill_n(gaps, points.count, 0.0F);
  if (terrain_ && overlap(terrain_->extent(), points.box)) {
    Base* on_terrain = memory.on_terrain.reserve(points.count);
    for (std::size_t i = 0; i < points.count; ++i) {
      const bool grounded = memory.centres.factor[i] > 0;
      on_terrain[i] = grounded && footing.surface[i] == kOnTerrain ? bases[i] : Base{};
    }
    terrain_->measure_gaps(points, on_terrain, gaps, scratch);
  }
  float widest = 0;
  for (std::size_t i = 0; i < points.count; ++i) {
    widest = std::max(widest, bases[i].radius);
  }
  const Box box = points.box.grown(units_up(widest) + 4);
  memory.own.probes.clear();
  memory.overhangs.assign(points.count, false);
  std::span<Sheet> sheets;
  // Calls `look(sheet)` for each base on the part, and drops the probes that it lists.
  const auto measure = [&](const Part& part, const auto& look) {
    for (const Sheet& sheet : sheets) {
      look(sheet);
      const std::size_t waiting = memory.own.probes.size();
      if (waiting >= kProbesInABatch || (waiting > 0 && &sheet == &sheets.back())) {
        check_cancelled();
        drop_probes(*this, *part.mesh, box, gaps, scratch);
      }
    }
  };
  for (const Part& part : parts_) {
    if (!overlap(part.mesh->extent(), points.box)) {
      continue;
    }
    Sheet* const first = memory.sheets.reserve(points.count);
    Sheet* next = first;
    for (std::uint32_t i = 0; i < points.count; ++i) {
      if (footing.surface[i] == part.number && bases[i].radius > 0) {
        *next++ = {{points[i].x, footing.height[i], points[i].z}, bases[i], i};
      }
    }
    sheets = {first, next};
    survey_sheets(*part.mesh, sheets, scratch);
    measure(part, [&](const Sheet& sheet) {
      if (sheet.unbroken()) {
        widen(gaps[sheet.row], sheet.gap);
        return;
      }
      const Disc disc(sheet.base, sheet.centre);
      Prober prober(disc, sheet.row, box, memory.own);
      disc.survey(*part.mesh, prober);
      prober.rim(4);
    });
    if (!terrain_ && parts_.size() == 1) {
      continue;
    }
    // A base that hangs over other ground must meet that too.
    measure(part, [&](const Sheet& sheet) {
      if (memory.overhangs[sheet.row] && !std::isnan(gaps[sheet.row])) {
        const Disc disc(sheet.base, sheet.centre);
        Prober prober(disc, sheet.row, box, memory.own);
        prober.rim(1);
        for (const Part& other : parts_) {
          disc.survey(*other.mesh, prober);
        }
      }
    });
  }
}

}  // namespace strew::surface
