#include "shape/figure.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "base/digest.hpp"
#include "math/portable_math.hpp"

namespace strew {
namespace {

constexpr double kMostPieces = 1024;  // Of one span or circle.

bool coincide(const MapPoint& a, const MapPoint& b) { return length(a - b) < 1e-6; }

// The Bezier handle at `at`, toward `next`, of a centripetal Catmull-Rom spline. That kind makes
// no loop or cusp within a span, however unevenly the points are spaced: Yuksel, Schaefer and
// Keyser, "Parameterization and Applications of Catmull-Rom Curves" (2011).
MapPoint handle(const MapPoint& previous, const MapPoint& at, const MapPoint& next) {
  const double before = std::sqrt(length(at - previous));
  const double after = std::sqrt(length(next - at));
  const MapPoint velocity = (at - previous) * (1 / before) + (next - at) * (1 / after) -
                            (next - previous) * (1 / (before + after));
  return velocity * (after / 3);
}

// Adds the span from points[1] to points[2], without its start.
void add_span(const std::array<MapPoint, 4>& points, std::vector<MapPoint>& out) {
  const MapPoint end = points[2] - points[1];
  const MapPoint first = handle(points[0], points[1], points[2]);
  const MapPoint second = end + handle(points[3], points[2], points[1]);
  const double bend = std::max(length(second - first * 2), length(end - second * 2 + first));
  const auto pieces =
      static_cast<int>(std::clamp(std::ceil(std::sqrt(0.75 * bend / kFlatness)), 1.0, kMostPieces));
  for (int i = 1; i < pieces; ++i) {
    const double t = static_cast<double>(i) / pieces;
    const double s = 1 - t;
    out.push_back(points[1] +
                  (first * (3 * s * s * t) + second * (3 * s * t * t) + end * (t * t * t)));
  }
  out.push_back(points[2]);
}

std::vector<MapPoint> spline_through(const std::vector<MapPoint>& points, bool closed) {
  const std::size_t last = points.size() - 1;
  const MapPoint before = closed ? points[last - 1] : points[0] * 2 - points[1];
  const MapPoint after = closed ? points[1] : points[last] * 2 - points[last - 1];
  std::vector<MapPoint> curve{points[0]};
  for (std::size_t i = 0; i < last; ++i) {
    add_span({i == 0 ? before : points[i - 1], points[i], points[i + 1],
              i + 1 == last ? after : points[i + 2]},
             curve);
  }
  return curve;
}

Polyline line_through(std::vector<MapPoint> points, bool closed, bool smooth, double width = 0) {
  points.erase(std::unique(points.begin(), points.end(), coincide), points.end());
  if (points.size() > 2 && coincide(points.front(), points.back())) {
    points.pop_back();
    closed = true;
  }
  if (closed && points.size() > 1) {
    points.push_back(points.front());
  }
  return {smooth && points.size() > 2 ? spline_through(points, closed) : std::move(points), closed,
          width};
}

std::vector<MapPoint> rim_of(const MapPoint& centre, double radius) {
  const auto pieces = static_cast<int>(std::clamp(
      std::ceil(std::numbers::pi * std::sqrt(radius / (2 * kFlatness))), 8.0, kMostPieces));
  std::vector<MapPoint> points;
  points.reserve(pieces);
  for (int i = 0; i < pieces; ++i) {
    const double angle = 360.0 * i / pieces;
    points.push_back(centre +
                     MapPoint{portable::cos_degrees(angle), portable::sin_degrees(angle)} * radius);
  }
  return points;
}

void add_lines(const Shape& shape, std::vector<Polyline>& lines) {
  if (shape.parts) {
    for (const Shape& part : *shape.parts) {
      if (!part.filler) {
        add_lines(part, lines);
      }
    }
  } else if (shape.circle) {
    lines.push_back(line_through(rim_of(*shape.circle, shape.radius.value_or(0)), true, false));
  } else if (shape.box) {
    const auto [x0, z0, x1, z1] = *shape.box;
    lines.push_back(line_through({{x0, z0}, {x1, z0}, {x1, z1}, {x0, z1}}, true, false));
  } else if (!shape.path.empty()) {
    lines.push_back(line_through(shape.path, shape.closed, shape.smooth, shape.width.value_or(0)));
  } else if (!shape.polygon.empty()) {
    lines.push_back(line_through(shape.polygon, true, shape.smooth));
    for (const std::vector<MapPoint>& hole : shape.holes) {
      lines.push_back(line_through(hole, true, shape.smooth));
    }
  }
}

Edge edge_between(const MapPoint& from, const MapPoint& to) {
  const double squared = dot(to - from, to - from);
  return {from, to, squared > 0 ? 1 / squared : 0};
}

}  // namespace

std::vector<Polyline> lines_of(const Shape& shape) {
  std::vector<Polyline> lines;
  add_lines(shape, lines);
  return lines;
}

Figure::Figure(const Shape& shape) {
  if (shape.circle) {
    rounding = shape.radius.value_or(0);
    edges.push_back({*shape.circle, *shape.circle});
  } else if (shape.box) {
    edges.push_back({{shape.box->x0, shape.box->z0}, {shape.box->x1, shape.box->z1}});
  } else {
    kind = shape.path.empty() ? Kind::area : Kind::line;
    rounding = shape.width.value_or(0) / 2;
    for (const Polyline& line : lines_of(shape)) {
      const std::size_t last = line.points.size() - 1;
      for (std::size_t i = 0; i < std::max<std::size_t>(last, 1); ++i) {
        edges.push_back(edge_between(line.points[i], line.points[std::min(i + 1, last)]));
      }
    }
  }
  std::vector<Region> boxes;
  boxes.reserve(edges.size());
  for (const auto& [from, to, unused] : edges) {
    boxes.push_back(hull(Region{from.x, from.z, from.x, from.z}, {to.x, to.z, to.x, to.z}));
  }
  tree = RegionTree(std::move(boxes));
}

bool Figure::encloses(const MapPoint& point) const {
  bool inside = false;
  const Region ray{point.x, point.z, std::numeric_limits<double>::infinity(), point.z};
  tree.for_each_touching(ray, [&](std::size_t index) {
    const MapPoint& from = edges[index].from;
    const MapPoint& to = edges[index].to;
    if ((from.z > point.z) != (to.z > point.z)) {
      const double side =
          (to.x - from.x) * (point.z - from.z) - (point.x - from.x) * (to.z - from.z);
      inside = inside != ((side > 0) == (to.z > from.z));
    }
  });
  return inside;
}

std::optional<std::uint64_t> Figure::hash_in(const Region& area) const {
  const Disc disc(area);
  const bool inside = kind == Kind::area && encloses(disc.centre);
  bool present = inside;
  std::uint64_t sum = 0;
  tree.for_each_touching(grown(area, rounding), [&](std::size_t index) {
    const Edge& edge = edges[index];
    if (distance(edge, disc.centre) <= disc.radius + rounding) {
      present = true;
      sum += Digest(edge.from.x, edge.from.z, edge.to.x, edge.to.z).value();
    }
  });
  if (!present) {
    return std::nullopt;
  }
  return Digest(sum, static_cast<int>(kind), rounding, inside).value();
}

Disc::Disc(const Region& region)
    : centre{(region.x0 + region.x1) / 2, (region.z0 + region.z1) / 2},
      radius(length(MapPoint{region.x1, region.z1} - centre) + 1e-4) {}

}  // namespace strew
