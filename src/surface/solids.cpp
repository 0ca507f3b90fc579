// What is inside a mesh. Real files are wound either way, and are seldom watertight, so nothing
// here reads a winding or needs a closed surface.

#include <algorithm>
#include <cassert>
#include <numeric>
#include <optional>
#include <tuple>

#include "math/portable_math.hpp"
#include "surface/mesh.hpp"

namespace strew::surface {
namespace {

constexpr double kOneHeight = 1e-3;      // Faces this near, in metres, are one that is doubled.
constexpr double kThickestOpenSlab = 1;  // Of one that is two sheets with no sides.
constexpr double kLowestRoom = 2;
constexpr double kSteepestFloor = 0.02;  // Rise over run.

// How far along `direction` from zero a line meets a triangle, edges included. An edge's weight in
// one triangle is exactly the negative of that in its neighbour, so no line slips between them.
std::optional<double> meeting(const Triangle& t, const Point& direction) {
  const auto weight = [&](std::size_t i) { return dot(direction, cross(t[i], t[(i + 1) % 3])); };
  const auto [least, most] = std::minmax({weight(0), weight(1), weight(2)});
  const Point normal = normal_of(t);
  const double facing = dot(direction, normal);
  return (least < 0 && most > 0) || facing == 0 ? std::nullopt
                                                : std::optional(dot(t[0], normal) / facing);
}

// Calls `visit(triangle, height)` for each face over `from`, until it returns true.
template <class Visit>
bool find_above(const Mesh& mesh, const Point& from, const Visit& visit) {
  return mesh.find({from, {from.x, kEndless, from.z}}, [&](std::uint32_t triangle) {
    const std::optional<double> rise = meeting(mesh.corners(triangle, from), {0, 1, 0});
    return rise && *rise >= 0 && visit(triangle, from.y + *rise);
  });
}

bool is_level(const Triangle& t) {
  const Point normal = normal_of(t);
  return length(MapPoint{normal.x, normal.z}) <= kSteepestFloor * std::abs(normal.y);
}

// Whether a level line from `from` gets out from under the mesh before it meets a face.
bool leads_out(const Mesh& mesh, const Point& from, const Point& direction) {
  constexpr int kStride = 2;  // Metres between looks at the sky.
  for (int gone = 0; gone < kEnclosureReach; gone += kStride) {
    const Point start = from + direction * gone;
    const Point end = from + direction * (gone + kStride);
    const auto stops = [&](std::uint32_t triangle) {
      const std::optional<double> along = meeting(mesh.corners(triangle, from), direction);
      return along && *along >= 0 && *along <= gone + kStride;
    };
    if (mesh.find({min_each(start, end), max_each(start, end)}, stops)) {
      return false;
    }
    if (!find_above(mesh, end, [](std::uint32_t, double) { return true; })) {
      return true;
    }
  }
  return false;
}

}  // namespace

// Union-find, after welding the vertices that are at exactly one place. topology::weld_model's
// tolerance follows the size of the whole model, so a far edit would change what it joins.
void Mesh::find_shells() {
  shells_.resize(starts_.back().vertex);
  std::iota(shells_.begin(), shells_.end(), 0U);
  const auto root = [&](std::uint32_t vertex) {
    while (shells_[vertex] != vertex) {
      vertex = shells_[vertex] = shells_[shells_[vertex]];
    }
    return vertex;
  };
  const auto join = [&](std::uint32_t a, std::uint32_t b) {
    const auto [low, high] = std::minmax({root(a), root(b)});
    shells_[high] = low;
  };
  // Only those that triangles use are known to be numbers.
  std::vector<bool> used(shells_.size());
  for (std::size_t i = 0; i < 3 * std::size_t{triangles_.count}; ++i) {
    used[triangles_.indices[i]] = true;
    join(triangles_.indices[i], triangles_.indices[i - i % 3]);
  }
  std::vector<std::tuple<float, float, float, std::uint32_t>> places;
  for (std::uint32_t vertex = 0; vertex < shells_.size(); ++vertex) {
    if (used[vertex]) {
      const auto [x, y, z] = triangles_.vertices[vertex];
      places.emplace_back(x, y, z, vertex);
    }
  }
  std::sort(places.begin(), places.end());
  for (std::size_t i = 1; i < places.size(); ++i) {
    const std::uint32_t a = std::get<3>(places[i - 1]);
    const std::uint32_t b = std::get<3>(places[i]);
    if (triangles_.vertices[a] == triangles_.vertices[b]) {
      join(a, b);
    }
  }
  for (std::uint32_t vertex = 0; vertex < shells_.size(); ++vertex) {
    shells_[vertex] = root(vertex);
  }
}

// Going down, each shell's faces are by turns a top and an underside.
std::uint32_t Mesh::floor_under(const MapPoint& point, const Range& heights, std::uint32_t topmost,
                                double height, Scratch& scratch) const {
  assert(!shells_.empty());
  struct Face {
    double height;
    std::uint32_t triangle, shell;
  };
  auto& faces = scratch.get<std::vector<Face>>();
  faces.clear();
  find_above(*this, {point.x, volume_.min.y - 1, point.z}, [&](std::uint32_t triangle, double y) {
    faces.push_back({y, triangle, shell_of(triangle)});
    return false;
  });
  std::sort(faces.begin(), faces.end(), [](const Face& a, const Face& b) {
    return std::tie(b.height, a.triangle) < std::tie(a.height, b.triangle);
  });
  const auto doubled = [](const Face& a, const Face& b) {
    return a.shell == b.shell && a.height - b.height < kOneHeight;
  };
  faces.erase(std::unique(faces.begin(), faces.end(), doubled), faces.end());

  auto& inside = scratch.get<std::vector<std::uint32_t>>();  // The shells that the line is in.
  inside.clear();
  const auto is_sheet = [&](const Face& face) {
    return std::count_if(faces.begin(), faces.end(),
                         [&](const Face& other) { return other.shell == face.shell; }) == 1;
  };
  bool underside = true;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    const Face& face = faces[i];
    const double clear = i == 0 ? kEndless : faces[i - 1].height - face.height;
    const auto entered = std::find(inside.begin(), inside.end(), face.shell);
    if (entered == inside.end()) {
      underside =
          !underside && clear <= kThickestOpenSlab && is_sheet(face) && is_sheet(faces[i - 1]);
      inside.push_back(face.shell);
    } else {
      // A box this tall is as likely a room as a block, and a range is given to reach floors.
      underside = clear < kLowestRoom || !is_level(corners(face.triangle, origin_));
      if (underside) {
        inside.erase(entered);
      }
    }
    if (!underside && std::abs(face.height - height) < kOneHeight) {
      return topmost;
    }
    if (!underside && face.height < height) {
      return face.height >= heights.min ? face.triangle : kNoTriangle;
    }
  }
  return kNoTriangle;
}

// A way out must be clear at knee height, which passes over windows, and at half the height of the
// roof, which passes over the gap under a wall on a slope.
bool Mesh::encloses(const Point& foot) const {
  constexpr int kBearings = 24;
  constexpr int kMostOpen = 3;  // An open door, from a step or two inside.
  constexpr double kKnee = 0.5;
  const Point knee = foot + Point{0, kKnee, 0};
  double roof = kEndless;
  find_above(*this, knee, [&](std::uint32_t /*triangle*/, double height) {
    roof = std::min(roof, height);
    return false;
  });
  if (roof == kEndless) {
    return false;
  }
  static const auto directions = [] {
    std::array<Point, kBearings> all;
    for (int i = 0; i < kBearings; ++i) {
      const double bearing = 360.0 * i / kBearings;
      all[i] = {portable::cos_degrees(bearing), 0, portable::sin_degrees(bearing)};
    }
    return all;
  }();
  const Point halfway{foot.x, std::max(knee.y, (foot.y + roof) / 2), foot.z};
  int open = 0;
  return std::none_of(directions.begin(), directions.end(), [&](const Point& direction) {
    return leads_out(*this, knee, direction) && leads_out(*this, halfway, direction) &&
           ++open > kMostOpen;
  });
}

}  // namespace strew::surface
