// A box is split again and again, and each piece keeps only the edges that can be the nearest to
// one of its points. Most pieces soon have none, and the points of the rest are left with a few.

#include "shape/shape_set.hpp"

#include <cassert>
#include <limits>
#include <tuple>

#include "shape/figure.hpp"

namespace strew {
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
