// Polygons that touch are one area. A shape's distance is the least of its parts', so it is enough
// to add their union as one more part, a hair smaller than they are: it then decides only near a
// seam. Clipper makes the union, in whole numbers (Vatti 1992).

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <polyclipping/clipper.hpp>
#include <span>

#include "base/lists.hpp"
#include "io/shapes/shapes.hpp"
#include "math/vector.hpp"
#include "shape/shape_set.hpp"

namespace strew {
namespace {

namespace clipper = ClipperLib;

constexpr double kUnitsPerMetre = 1e4;
constexpr double kWidestSeam = 0.1;  // Metres. Neighbours are seldom drawn or projected exactly.
constexpr double kInset = 0.001;     // Metres; more than the rounding.

// A polygon with its holes, wound as Clipper needs.
struct Parcel {
  clipper::Paths rings;
  Region bounds;
  std::size_t owner = 0;
};

struct Union {
  clipper::Paths rings;
  std::vector<const Parcel*> parcels;
};

void add_parcel(const Shape& shape, std::size_t owner, std::vector<Parcel>& parcels) {
  if (shape.filler || (shape.polygon.empty() && !shape.box)) {
    return;
  }
  clipper::Paths drawn;
  std::optional<Region> bounds;
  for (const Polyline& line : lines_of(shape)) {
    clipper::Path& ring = drawn.emplace_back();
    for (const auto& [x, z] : line.points) {
      ring.emplace_back(std::llround(x * kUnitsPerMetre), std::llround(z * kUnitsPerMetre));
      bounds = hull(bounds.value_or(Region{x, z, x, z}), Region{x, z, x, z});
    }
  }
  Parcel parcel{.bounds = grown(bounds.value_or(Region{}), kWidestSeam / 2), .owner = owner};
  clipper::Clipper tidy;
  tidy.AddPaths(drawn, clipper::ptSubject, true);
  tidy.Execute(clipper::ctUnion, parcel.rings, clipper::pftEvenOdd);
  if (!parcel.rings.empty()) {
    parcels.push_back(std::move(parcel));
  }
}

// Those whose bounds touch, directly or through others. It keeps each of Clipper's jobs small.
std::map<std::size_t, std::vector<const Parcel*>> neighbourhoods(std::vector<Parcel>& parcels) {
  std::stable_sort(parcels.begin(), parcels.end(),
                   [](const Parcel& a, const Parcel& b) { return a.bounds.x0 < b.bounds.x0; });
  std::vector<std::size_t> parent(parcels.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](std::size_t i) {
    while (parent[i] != i) {
      i = parent[i] = parent[parent[i]];
    }
    return i;
  };
  for (std::size_t i = 0; i < parcels.size(); ++i) {
    const Region& own = parcels[i].bounds;
    for (std::size_t j = i + 1; j < parcels.size() && parcels[j].bounds.x0 <= own.x1; ++j) {
      if (touch(own, parcels[j].bounds)) {
        const std::size_t other = root(j);
        parent[other] = root(i);
      }
    }
  }
  std::map<std::size_t, std::vector<const Parcel*>> groups;
  for (std::size_t i = 0; i < parcels.size(); ++i) {
    groups[root(i)].push_back(&parcels[i]);
  }
  return groups;
}

// Each polygon as its outline and then its holes.
std::vector<clipper::Paths> offset(const clipper::Paths& rings, double metres) {
  clipper::ClipperOffset job;
  job.AddPaths(rings, clipper::jtMiter, clipper::etClosedPolygon);
  clipper::PolyTree tree;
  job.Execute(tree, metres * kUnitsPerMetre);
  std::vector<clipper::Paths> polygons;
  for (const clipper::PolyNode* node = tree.GetFirst(); node != nullptr; node = node->GetNext()) {
    if (!node->IsHole()) {
      polygons.push_back({node->Contour});
      for (const clipper::PolyNode* hole : node->Childs) {
        polygons.back().push_back(hole->Contour);
      }
    }
  }
  return polygons;
}

bool encloses(const clipper::Paths& polygon, const clipper::IntPoint& point) {
  const auto inside = [&](const clipper::Path& ring) {
    return clipper::PointInPolygon(point, ring) != 0;
  };
  return inside(polygon.front()) && std::none_of(polygon.begin() + 1, polygon.end(), inside);
}

// The unions of two or more parcels, each grown by half a seam.
std::vector<Union> unions_of(std::vector<Parcel>& parcels) {
  std::vector<Union> unions;
  for (auto& [root, group] : neighbourhoods(parcels)) {
    if (group.size() == 1) {
      continue;
    }
    clipper::Paths rings;
    for (const Parcel* parcel : group) {
      rings.insert(rings.end(), parcel->rings.begin(), parcel->rings.end());
    }
    for (clipper::Paths& polygon : offset(rings, kWidestSeam / 2)) {
      Union one{std::move(polygon)};
      for (const Parcel* parcel : group) {
        if (std::any_of(parcel->rings.begin(), parcel->rings.end(),
                        [&](const clipper::Path& ring) { return encloses(one.rings, ring[0]); })) {
          one.parcels.push_back(parcel);
        }
      }
      if (one.parcels.size() > 1) {
        unions.push_back(std::move(one));
      }
    }
  }
  return unions;
}

std::vector<Shape> shapes_of(const Union& grown_union) {
  std::vector<Shape> shapes;
  for (const clipper::Paths& polygon : offset(grown_union.rings, -kWidestSeam / 2 - kInset)) {
    Shape& shape = shapes.emplace_back();
    for (const clipper::Path& ring : polygon) {
      auto& points = shape.polygon.empty() ? shape.polygon : shape.holes.emplace_back();
      for (const clipper::IntPoint& point : ring) {
        points.push_back({static_cast<double>(point.X) / kUnitsPerMetre,
                          static_cast<double>(point.Y) / kUnitsPerMetre});
      }
    }
  }
  return shapes;
}

double area_of(const clipper::Paths& rings) {
  double area = 0;
  for (const clipper::Path& ring : rings) {
    area += clipper::Area(ring);
  }
  return area;
}

// Whether the parcels are of several shapes, which overlap by no more than a sliver.
bool only_touch(const Union& one) {
  std::map<std::size_t, clipper::Paths> by_owner;
  for (const Parcel* parcel : one.parcels) {
    clipper::Paths& rings = by_owner[parcel->owner];
    rings.insert(rings.end(), parcel->rings.begin(), parcel->rings.end());
  }
  const auto united_area = [](const clipper::Paths& rings) {
    clipper::Clipper job;
    clipper::Paths united;
    job.AddPaths(rings, clipper::ptSubject, true);
    job.Execute(clipper::ctUnion, united, clipper::pftNonZero);
    return area_of(united);
  };
  clipper::Paths all;
  double apart = 0;
  for (const auto& [owner, rings] : by_owner) {
    all.insert(all.end(), rings.begin(), rings.end());
    apart += united_area(rings);
  }
  constexpr double kSliver = 0.01;  // Of the area.
  return by_owner.size() > 1 && united_area(all) >= (1 - kSliver) * apart;
}

// Returns the uses of the shapes that it adds. `uses` have one margin and falloff.
std::vector<ShapeUse> add_unions(const std::vector<ShapeUse>& uses,
                                 std::map<std::string, Shape>& shapes) {
  std::vector<Parcel> parcels;
  std::string names;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const Shape& shape = shapes.at(uses[i].shape);
    for (const Shape& part : shape.parts ? std::span(*shape.parts) : std::span(&shape, 1)) {
      add_parcel(part, i, parcels);
    }
    names += (i == 0 ? "" : " + ") + uses[i].shape;
  }
  std::vector<ShapeUse> added;
  for (const Union& one : unions_of(parcels)) {
    for (Shape& shape : only_touch(one) ? shapes_of(one) : std::vector<Shape>()) {
      shape.filler = true;
      added.emplace_back(fmt::format("{} ({})", names, added.size() + 1), uses[0].margin,
                         uses[0].falloff);
      shapes.insert_or_assign(added.back().shape, std::move(shape));
    }
  }
  return added;
}

}  // namespace

void fill_seams(std::vector<Shape>& parts, const std::optional<Region>& extent) {
  constexpr double kFarthestFelt = 2000;  // Metres.
  std::vector<Parcel> parcels;
  for (const Shape& part : parts) {
    add_parcel(part, 0, parcels);
  }
  std::erase_if(parcels, [&](const Parcel& parcel) {
    return extent && !touch(parcel.bounds, grown(*extent, kFarthestFelt));
  });
  for (const Union& one : unions_of(parcels)) {
    for (Shape& shape : shapes_of(one)) {
      shape.filler = true;
      parts.push_back(std::move(shape));
    }
  }
}

void join_included_shapes(Recipe& recipe) {
  for (Layer& layer : recipe.layers) {
    std::erase_if(layer.include, [&](const ShapeUse& use) {  // Those of an earlier call.
      return recipe.shapes.at(use.shape).filler;
    });
    std::map<std::pair<double, double>, std::vector<ShapeUse>> alike;
    for (const ShapeUse& use : layer.include) {
      alike[{use.margin, use.falloff}].push_back(use);
    }
    for (const auto& [border, uses] : alike) {
      if (uses.size() > 1) {
        extend(layer.include, add_unions(uses, recipe.shapes));
      }
    }
  }
}

}  // namespace strew
