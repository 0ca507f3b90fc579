#include "shape/lines.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew {
namespace {

constexpr double kMostPieces = 1024;  // Of one span or circle.

bool coincide(const MapPoint& a, const MapPoint& b) { return length(a - b) < 1e-6; }

// The Bezier handle at `at`, toward `next`, of a centripetal Catmull-Rom spline. That kind makes
// no loop or cusp within a span, however unevenly the points are spaced.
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
      add_lines(part, lines);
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

}  // namespace

std::vector<Polyline> lines_of(const Shape& shape) {
  std::vector<Polyline> lines;
  add_lines(shape, lines);
  return lines;
}

}  // namespace strew
