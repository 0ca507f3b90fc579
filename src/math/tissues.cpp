// What each island is: wood or foliage, by the hints, its names or its shape.

#include "math/tissues.hpp"

#include <map>
#include <numeric>
#include <unordered_map>

#include "base/parallel.hpp"
#include "math/transform.hpp"
// After the header that configures Eigen.
#include <Eigen/Eigenvalues>

namespace strew::topology {
namespace {

// The orientation tensor of some faces' normals (Woodcock 1977).
struct Orientation {
  Eigen::Matrix3d tensor = Eigen::Matrix3d::Zero();
  double weight = 0;

  void add(const WeldedMesh& surface, Index face, double face_weight) {
    const Vec3 normal = normalized(area_normal(corners_of(surface.points, surface.faces[face])));
    const Eigen::Vector3d axis = to_eigen(to_point(normal));
    tensor += face_weight * axis * axis.transpose();
    weight += face_weight;
  }

  // The largest eigenvalue. Eigen's computeDirect would call the C library's cosine.
  [[nodiscard]] double flatness() const {
    const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver(tensor, Eigen::EigenvaluesOnly);
    return weight > 0 ? solver.eigenvalues()[2] / weight : 0;
  }
};

// The least and greatest of `along` over the faces' corners.
std::array<float, 2> span_of(const WeldedMesh& surface, Indices faces,
                             const std::vector<float>& along) {
  std::array<float, 2> span{kFar, -kFar};
  for (const Index face : faces) {
    for (const Index point : surface.faces[face]) {
      span = {std::min(span[0], along[point]), std::max(span[1], along[point])};
    }
  }
  return span;
}

// A point where leaves meet anything else is not a leaf's.
std::vector<Tissue> hints_by_point(const WeldedMesh& surface,
                                   std::span<const Tissue> by_primitive) {
  std::vector<Tissue> hints(surface.points.size(), Tissue::leaves);
  for (Index face = 0; face < surface.faces.size(); ++face) {
    for (const Index point : surface.faces[face]) {
      hints[point] = std::max(hints[point], by_primitive[surface.primitive_of[face]]);
    }
  }
  return hints;
}

Index farthest_from(const WeldedMesh& surface, Indices points, Index start,
                    std::vector<float>& distances) {
  for (const Index point : points) {
    distances[point] = point == start ? 0 : kFar;
  }
  shortest_paths(surface, points, distances);
  return argmin(points, [&](Index point) { return -distances[point]; });
}

IslandShape measure_island(const WeldedMesh& surface, Index index, std::vector<float>& from_first,
                           std::vector<float>& from_second) {
  const Indices points = surface.island_points[index];
  IslandShape island;
  Mean centre;
  for (const Index point : points) {
    centre.add(surface.points[point], surface.point_area[point]);
    island.area += surface.point_area[point];
  }
  island.centre = centre.value_or(surface.points[points[0]]);
  const Index outermost =
      argmin(points, [&](Index point) { return -distance(surface.points[point], island.centre); });
  island.radius = distance(surface.points[outermost], island.centre);
  island.lowest = argmin(points, [&](Index point) { return surface.points[point].y; });
  island.ends[0] = farthest_from(surface, points, outermost, from_first);
  island.ends[1] = farthest_from(surface, points, island.ends[0], from_first);
  island.length = from_first[island.ends[1]];
  if (points.size() > 8) {
    farthest_from(surface, points, island.ends[1], from_second);
    island.star = std::any_of(points.begin(), points.end(), [&](Index point) {
      return from_first[point] + from_second[point] > 1.5F * island.length;
    });
  }
  island.blob =
      island.width() > 0.75F * island.length && !is_sheet(surface, surface.island_faces[index]);
  return island;
}

// A crown of thick fronds faces every way, but each of its arms is a sheet.
bool has_flat_arms(const WeldedMesh& surface, const IslandShape& island, Indices faces) {
  const auto outer = [&](Index point) {
    return distance(surface.points[point], island.centre) > 0.5F * island.radius;
  };
  std::unordered_map<Index, std::size_t> arm_of;
  std::vector<std::vector<Index>> arms;
  for (const Index face : faces) {
    const Face& corners = surface.faces[face];
    const auto corner = std::find_if(corners.begin(), corners.end(), outer);
    if (corner == corners.end()) {
      continue;
    }
    if (!arm_of.contains(*corner)) {
      for (const Index point : flood_fill(surface, *corner, outer)) {
        arm_of[point] = arms.size();
      }
      arms.emplace_back();
    }
    arms[arm_of[*corner]].push_back(face);
  }
  return arms.size() >= 3 && std::all_of(arms.begin(), arms.end(), [&](const auto& arm) {
           return is_sheet(surface, arm, kThickFrond);
         });
}

// Whether the faces make a thin tube, whose pinched or split seams may pass for a sheet's rim.
// An open strip has a rim of twice its length, however it is folded.
bool is_twig(const WeldedMesh& surface, Indices faces, const std::vector<float>& along) {
  const auto [first, last] = span_of(surface, faces, along);
  const float span = last - first;
  float area = 0;
  float rim = 0;
  for (const Index face : faces) {
    area += surface.face_area[face];
    rim += surface.face_rim[face];
  }
  return area < 0.15F * span * span && rim < 1.6F * span &&
         section_flatness(surface, faces, along) < kRoundSection;
}

// What the shape of an island says of those of its faces that no name tells of.
struct Verdict {
  bool wood = false;
  bool doubtful = false;
  int material = -1;
  float area = 0;
};

// `along` is the distance from one of the island's ends.
Verdict judge_island(const Model& model, const WeldedMesh& surface, const Tissues& tissues,
                     Index index, const std::vector<float>& along) {
  const IslandShape& island = tissues.islands[index];
  std::vector<Index> unknown;
  for (const Index face : surface.island_faces[index]) {
    if (std::ranges::all_of(surface.faces[face],
                            [&](Index point) { return tissues.hints[point] == Tissue::unknown; })) {
      unknown.push_back(face);
    }
  }
  const bool canopy = island.blob && island.radius > 0.1F * surface.height() &&
                      surface.points[island.lowest].y > tissues.ground + 0.05F * surface.height();
  Verdict verdict{.wood = !canopy};
  if (canopy || unknown.empty()) {
    return verdict;
  }
  verdict.material = model.primitives[surface.primitive_of[unknown[0]]].material;
  verdict.area = island.area;
  const float flatness = island.star ? 0 : section_flatness(surface, unknown, along);
  if (is_sheet(surface, unknown)) {
    verdict.wood = is_twig(surface, unknown, along);
    verdict.doubtful =
        !verdict.wood && unknown.size() > 16 && flatness < 0.85F && island.is_slender();
  } else if (island.star) {
    verdict.wood = island.blob || !has_flat_arms(surface, island, unknown);
  } else {
    // A slab of rock is flat too, but is as broad as it is long and lies on the ground.
    const bool stone = island.blob && surface.points[island.lowest].y <= tissues.ground;
    verdict.wood = stone || flatness < kFlatSection;
    verdict.doubtful = verdict.wood && !stone && flatness > 0.6F;
  }
  return verdict;
}

// A doubtful island is what two thirds of its material's area is.
void decide_wood(const WeldedMesh& surface, Tissues& tissues,
                 const std::vector<Verdict>& verdicts) {
  std::map<int, std::array<double, 2>> areas;
  for (const Verdict& verdict : verdicts) {
    areas[verdict.material][verdict.wood ? 1 : 0] += verdict.area;
  }
  for (Index index = 0; index < verdicts.size(); ++index) {
    const Verdict& verdict = verdicts[index];
    const auto [leaves, wood] = areas[verdict.material];
    const bool outvoted =
        verdict.doubtful && (verdict.wood ? leaves > 2 * wood : wood > 2 * leaves);
    for (const Index point : surface.island_points[index]) {
      const Tissue hint = tissues.hints[point];
      tissues.wood[point] =
          hint == Tissue::wood || (hint == Tissue::unknown && verdict.wood != outvoted) ? 1 : 0;
      tissues.islands[index].wood |= tissues.wood[point] != 0;
    }
  }
}

}  // namespace

bool is_sheet(const WeldedMesh& surface, Indices faces, float least_flatness) {
  double area = 0;
  double rim = 0;
  Orientation orientation;
  for (const Index face : faces) {
    orientation.add(surface, face, surface.face_area[face]);
    area += surface.face_area[face];
    rim += surface.face_rim[face];
  }
  // A disc, which has the shortest rim, gives 4 pi.
  return rim * rim > 12 * area || orientation.flatness() > least_flatness;
}

float section_flatness(const WeldedMesh& surface, Indices faces, const std::vector<float>& along) {
  constexpr int kSections = 6;
  const auto [first, last] = span_of(surface, faces, along);
  std::array<Orientation, kSections> sections;
  for (const Index face : faces) {
    const auto [low, high] = span_of(surface, {&face, 1}, along);
    for (int i = 0; i < kSections; ++i) {
      if (const float cut = first + (last - first) * (i + 2) / (kSections + 3);
          low <= cut && cut < high) {
        sections[i].add(surface, face, surface.face_area[face] / (high - low));
      }
    }
  }
  double sum = 0;
  double weight = 0;
  for (const Orientation& section : sections) {
    sum += section.flatness() * section.weight;
    weight += section.weight;
  }
  return weight > 0 ? static_cast<float>(sum / weight) : 0;
}

Tissues find_tissues(const Model& model, const WeldedMesh& surface, std::span<const Tissue> hints) {
  Tissues tissues;
  const float bottom = surface.box.min.y;
  tissues.ground = bottom < 0 && -bottom <= 0.1F * surface.height() ? 0 : bottom;
  tissues.hints = hints_by_point(surface, hints);
  tissues.wood.resize(surface.points.size());
  tissues.islands.resize(surface.island_points.size());
  std::vector<float> from_first(surface.points.size());
  std::vector<float> from_second(surface.points.size());
  std::vector<Verdict> verdicts(tissues.islands.size());
  parallel_for(tissues.islands.size(), [&](Index index) {
    tissues.islands[index] = measure_island(surface, index, from_first, from_second);
    verdicts[index] = judge_island(model, surface, tissues, index, from_first);
  });
  decide_wood(surface, tissues, verdicts);
  return tissues;
}

}  // namespace strew::topology
