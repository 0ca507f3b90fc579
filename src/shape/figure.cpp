#include "shape/figure.hpp"

#include <bit>
#include <limits>

#include "base/hash.hpp"
#include "shape/lines.hpp"

namespace strew {
namespace {

Edge edge_between(const MapPoint& from, const MapPoint& to) {
  const double squared = (to.x - from.x) * (to.x - from.x) + (to.z - from.z) * (to.z - from.z);
  return {from, to, squared > 0 ? 1 / squared : 0};
}

std::uint64_t hash_numbers(std::initializer_list<double> numbers) {
  std::uint64_t hash = 0;
  for (const double number : numbers) {
    hash = hash_combine(hash, std::bit_cast<std::uint64_t>(number + 0.0));
  }
  return hash;
}

}  // namespace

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
      sum += hash_numbers({edge.from.x, edge.from.z, edge.to.x, edge.to.z});
    }
  });
  if (!present) {
    return std::nullopt;
  }
  return hash_combine(sum, hash_numbers({static_cast<double>(kind), rounding, inside ? 1.0 : 0.0}));
}

Disc::Disc(const Region& region)
    : centre{(region.x0 + region.x1) / 2, (region.z0 + region.z1) / 2} {
  const double x = region.x1 - centre.x;
  const double z = region.z1 - centre.z;
  radius = std::sqrt(x * x + z * z) + 1e-4;
}

}  // namespace strew
