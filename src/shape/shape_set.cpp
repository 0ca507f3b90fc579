// Shapes as edges, and their spatial index.
#include "shape/shape_set.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <limits>

#include "base/hash.hpp"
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

// A box is split again and again, and each piece keeps only the edges that can be the nearest to
// one of its points. Most pieces soon have none, and the points of the rest are left with a few.
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::size_t kPointsInACell = 48;

enum class Side : std::uint8_t { outside, inside, either };

// A figure that matters in a piece of the box, and its edges that do.
struct NearFigure {
  const Figure* figure;
  std::uint32_t first_edge, end_edge;
  Side side;
  double distance = 0;  // From the piece's centre.

  [[nodiscard]] bool encloses(const MapPoint& point) const {
    return side == Side::either ? figure->encloses(point) : side == Side::inside;
  }
};

// With no figures, a piece is beyond the wanted range: below it if `deep`, else above it.
struct Piece {
  std::uint32_t first = 0, end = 0;
  bool deep = false;
};

class Search {
 public:
  Piece start(const std::vector<std::shared_ptr<const Figure>>& figures, const RegionTree& tree,
              const Box& box, const Range& wanted) {
    wanted_ = wanted;
    near_.clear();
    edges_.clear();
    const Region area = grown(box.region(), std::max(wanted.max, -wanted.min) + 1e-4);
    tree.for_each_touching(area, [&](std::size_t index) {
      const Figure& figure = *figures[index];
      const std::uint32_t first = edge_count();
      figure.tree.for_each_touching(grown(area, figure.rounding),
                                    [&](std::size_t i) { edges_.push_back(&figure.edges[i]); });
      near_.push_back({&figure, first, edge_count(),
                       figure.kind == Figure::Kind::area ? Side::either : Side::outside});
    });
    return {0, near_count()};
  }

  // The piece for a disc around a part of `whole`.
  Piece narrow(const Piece& whole, const Disc& disc) {
    const std::uint32_t first = near_count();
    double limit = wanted_.max + disc.radius;
    for (std::uint32_t i = whole.first; i < whole.end; ++i) {
      NearFigure one = near_[i];
      const double nearest = measure_edges(one, disc.centre);
      const bool inside = one.encloses(disc.centre);
      if (nearest > disc.radius) {
        one.side = inside ? Side::inside : Side::outside;
      }
      one.distance = (inside ? -nearest : nearest) - one.figure->rounding;
      if (one.distance + disc.radius <= wanted_.min) {
        return {.deep = true};
      }
      if (one.distance < limit) {
        limit = std::min(limit, one.distance + 2 * disc.radius);
        keep_edges(one, nearest + 2 * disc.radius);
        near_.push_back(one);
      }
    }
    near_.erase(std::remove_if(near_.begin() + first, near_.end(),
                               [&](const NearFigure& one) { return one.distance > limit; }),
                near_.end());
    return {first, near_count()};
  }

  [[nodiscard]] double distance(const Piece& piece, const MapPoint& point) const {
    double least = piece.deep ? wanted_.min : wanted_.max;
    for (std::uint32_t i = piece.first; i < piece.end; ++i) {
      least = std::min(least, distance(near_[i], point));
    }
    return std::max(least, wanted_.min);
  }

  [[nodiscard]] Range range(const Piece& piece, const Disc& disc) const {
    double least = piece.deep ? -kInfinity : kInfinity;
    for (std::uint32_t i = piece.first; i < piece.end; ++i) {
      least = std::min(least, near_[i].distance);
    }
    return {std::clamp(least - disc.radius, wanted_.min, wanted_.max),
            std::clamp(least + disc.radius, wanted_.min, wanted_.max)};
  }

 private:
  [[nodiscard]] std::uint32_t edge_count() const { return edges_.size(); }
  [[nodiscard]] std::uint32_t near_count() const { return near_.size(); }

  [[nodiscard]] double distance(const NearFigure& one, const MapPoint& point) const {
    const Figure& figure = *one.figure;
    if (figure.kind == Figure::Kind::block) {
      return figure.distance(figure.edges.front(), point) - figure.rounding;
    }
    double squared = kInfinity;
    for (std::uint32_t i = one.first_edge; i < one.end_edge; ++i) {
      squared = std::min(squared, edges_[i]->squared_distance(point));
    }
    return (one.encloses(point) ? -std::sqrt(squared) : std::sqrt(squared)) - figure.rounding;
  }

  // Fills distances_, and returns the least.
  double measure_edges(const NearFigure& one, const MapPoint& point) {
    distances_.clear();
    double nearest = kInfinity;
    for (std::uint32_t i = one.first_edge; i < one.end_edge; ++i) {
      distances_.push_back(one.figure->distance(*edges_[i], point));
      nearest = std::min(nearest, distances_.back());
    }
    return nearest;
  }

  void keep_edges(NearFigure& one, double limit) {
    const std::uint32_t first = edge_count();
    for (std::size_t i = 0; i < distances_.size(); ++i) {
      if (distances_[i] <= limit) {
        const Edge* edge = edges_[one.first_edge + i];
        edges_.push_back(edge);
      }
    }
    one.first_edge = first;
    one.end_edge = edge_count();
  }

  Range wanted_;
  std::vector<NearFigure> near_;
  std::vector<const Edge*> edges_;
  std::vector<double> distances_;
};

// A grid over a box, with a piece for each cell.
class Cells {
 public:
  void build(const Points& points, const Piece& whole, Search& search) {
    box_ = points.box;
    for (shift_ = 0;; ++shift_) {
      columns_ = ((box_.x1 - box_.x0 - 1) >> shift_) + 1;
      rows_ = ((box_.z1 - box_.z0 - 1) >> shift_) + 1;
      if (static_cast<std::size_t>(columns_ * rows_) <= 2 * points.count / kPointsInACell + 1) {
        break;
      }
    }
    pieces_.resize(columns_ * rows_);
    split({0, 0, columns_, rows_}, whole, search);
  }

  [[nodiscard]] const Piece& at(std::int32_t x, std::int32_t z) const {
    return pieces_[(std::int64_t{z} >> shift_) * columns_ + (std::int64_t{x} >> shift_)];
  }

 private:
  void split(const Box& cells, const Piece& whole, Search& search) {
    const Box box{box_.x0 + (cells.x0 << shift_), box_.z0 + (cells.z0 << shift_),
                  box_.x0 + (cells.x1 << shift_), box_.z0 + (cells.z1 << shift_)};
    const Piece piece = search.narrow(whole, Disc(box.cut_to(box_).region()));
    const std::int64_t x = (cells.x0 + cells.x1) / 2;
    const std::int64_t z = (cells.z0 + cells.z1) / 2;
    if (piece.first == piece.end || (x == cells.x0 && z == cells.z0)) {
      for (std::int64_t row = cells.z0; row < cells.z1; ++row) {
        std::fill_n(&pieces_[row * columns_ + cells.x0], cells.x1 - cells.x0, piece);
      }
      return;
    }
    for (const Box& quarter : {Box{cells.x0, cells.z0, x, z}, Box{x, cells.z0, cells.x1, z},
                               Box{cells.x0, z, x, cells.z1}, Box{x, z, cells.x1, cells.z1}}) {
      if (!quarter.empty()) {
        split(quarter, piece, search);
      }
    }
  }

  Box box_;
  int shift_ = 0;
  std::int64_t columns_ = 0, rows_ = 0;
  std::vector<Piece> pieces_;
};

// Along a Z-order curve, so that neighbours in a list are mostly neighbours on the map.
std::uint64_t curve_position(const Region& bounds) {
  constexpr double kOffset = 0x1p31;
  // Through 64 bits, so that a shape beyond any world only sorts badly.
  const auto cell = [](double twice) {
    return static_cast<std::uint32_t>(units_up(twice + kOffset) >> kUnitBits);
  };
  return morton_code(cell(bounds.x0 + bounds.x1), cell(bounds.z0 + bounds.z1));
}

}  // namespace

ShapeSet::ShapeSet(const Shape& shape) {
  if (shape.parts) {
    for (const Shape& part : *shape.parts) {
      figures_.push_back(std::make_shared<Figure>(part));
    }
  } else {
    figures_.push_back(std::make_shared<Figure>(shape));
  }
  build_index();
}

ShapeSet::ShapeSet(const std::vector<const ShapeSet*>& sets) {
  for (const ShapeSet* set : sets) {
    figures_.insert(figures_.end(), set->figures_.begin(), set->figures_.end());
  }
  build_index();
}

void ShapeSet::build_index() {
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  order.reserve(figures_.size());
  for (const auto& figure : figures_) {
    order.emplace_back(curve_position(figure->bounds()), order.size());
  }
  std::sort(order.begin(), order.end());
  std::vector<std::shared_ptr<const Figure>> sorted;
  std::vector<Region> boxes;
  for (const auto& entry : order) {
    sorted.push_back(figures_[entry.second]);
    boxes.push_back(sorted.back()->bounds());
  }
  figures_ = std::move(sorted);
  tree_ = RegionTree(std::move(boxes));
}

void ShapeSet::measure(const Points& points, const Range& wanted, double* distances,
                       Scratch& scratch) const {
  assert(wanted.min <= wanted.max);
  if (points.count == 0) {
    return;
  }
  auto& search = scratch.get<Search>();
  const Piece whole = search.start(figures_, tree_, points.box, wanted);
  if (whole.first == whole.end) {
    std::fill_n(distances, points.count, wanted.max);
    return;
  }
  auto& cells = scratch.get<Cells>();
  cells.build(points, whole, search);
  const Range beyond = wanted;
  for (std::size_t i = 0; i < points.count; ++i) {
    const Piece& piece = cells.at(points.x[i], points.z[i]);
    distances[i] = piece.first != piece.end ? search.distance(piece, points[i])
                   : piece.deep             ? beyond.min
                                            : beyond.max;
  }
}

Range ShapeSet::range_in(const Box& box, const Range& wanted, Scratch& scratch) const {
  auto& search = scratch.get<Search>();
  const Disc disc(box.region());
  return search.range(search.narrow(search.start(figures_, tree_, box, wanted), disc), disc);
}

std::uint64_t ShapeSet::hash_near(const Box& box, double reach) const {
  const Region area = grown(box.region(), reach + kPositionStep);
  std::uint64_t sum = 0;
  tree_.for_each_touching(
      area, [&](std::size_t index) { sum += figures_[index]->hash_in(area).value_or(0); });
  return sum;
}

ShapeLibrary::ShapeLibrary(const std::map<std::string, Shape>& shapes) {
  for (const auto& [name, shape] : shapes) {
    sets.emplace(name, shape);
  }
}

}  // namespace strew
