// Runs the stages of anatomy.hpp on the finest level of detail, then adds occlusion and gives the
// coarser levels their values.

#include <charconv>
#include <map>
#include <numeric>
#include <set>
#include "bake/plant/anatomy.hpp"

namespace strew::bake {
using namespace plant;
namespace {

// Calls `visit(vertex, point)` for each of the plant's vertices that lies on the surface.
template <class Visit>
void for_each_vertex(const WeldedMesh& surface, Plant& plant, const Visit& visit) {
  for (std::size_t p = 0; p < plant.vertices.size(); ++p) {
    for (std::size_t i = 0; i < plant.vertices[p].size(); ++i) {
      if (const Index point = surface.point_of[p][i]; point != kNone) {
        visit(plant.vertices[p][i], point);
      }
    }
  }
}

// The finest level's triangles, with their baked values.
class FinestLevel {
 public:
  FinestLevel(const Model& model, const std::vector<bool>& chosen, const Plant& plant)
      : parts_(plant.parts) {
    std::array<std::vector<Index>, 2> by_tissue;
    std::vector<Index> firsts;
    for (std::size_t p = 0; p < model.primitives.size(); ++p) {
      const std::vector<Vec3>& positions = model.primitives[p].positions;
      firsts.push_back(static_cast<Index>(points_.size()));
      points_.insert(points_.end(), positions.begin(), positions.end());
      values_.insert(values_.end(), plant.vertices[p].begin(), plant.vertices[p].end());
    }
    for_each_triangle(model, chosen, [&](Index p, const Face& corners) {
      const auto face = static_cast<Index>(faces_.size());
      faces_.push_back({firsts[p] + corners[0], firsts[p] + corners[1], firsts[p] + corners[2]});
      by_tissue[is_wood(parts_[part_of(face)].kind) ? 1 : 0].push_back(face);
    });
    for (const std::vector<Index>& faces : by_tissue) {
      trees_.emplace_back(points_, faces_, faces);
    }
  }

  // Wood looks for wood and leaves for leaves, unless the other is `slack` nearer.
  [[nodiscard]] Hit nearest(Vec3 to, bool wood, float slack) const {
    const Hit like = trees_[wood ? 1 : 0].nearest(to);
    const Hit unlike = trees_[wood ? 0 : 1].nearest(to, like.distance - slack);
    return unlike ? unlike : like;
  }

  [[nodiscard]] Hit nearest_on_leaf(Vec3 to, Index part) const {
    return trees_[0].nearest(to, distance(to, parts_[part].pivot) + 2 * parts_[part].length,
                             [&](Index face) { return part_of(face) == part; });
  }

  [[nodiscard]] Index part_of(Index face) const {
    return values_[argmin(faces_[face], [&](Index corner) { return -values_[corner].sway; })].part;
  }

  [[nodiscard]] PlantVertex value_at(const Hit& hit) const {
    PlantVertex value{.occlusion = 0};
    float heaviest = -1;
    for (std::size_t k = 0; k < 3; ++k) {
      const PlantVertex& corner = values_[faces_[hit.face][k]];
      value.sway += corner.sway * hit.weights[k];
      value.flutter += corner.flutter * hit.weights[k];
      value.occlusion += (1 - corner.occlusion) * hit.weights[k];
      if (hit.weights[k] > heaviest) {
        heaviest = hit.weights[k];
        value.part = corner.part;
      }
    }
    return {value.part, value.sway < 2e-3F ? 0 : clamped_ratio(value.sway, 1),
            is_wood(parts_[value.part].kind) ? 0 : clamped_ratio(value.flutter, 1),
            1 - clamped_ratio(value.occlusion, 1)};
  }

 private:
  const std::vector<PlantPart>& parts_;
  std::vector<Vec3> points_;
  std::vector<PlantVertex> values_;
  std::vector<Face> faces_;
  std::vector<TriangleTree> trees_;  // Of foliage, and of wood.
};

// The part that most of a leaf or a frond lies on.
Index commonest_part(const FinestLevel& source, const WeldedMesh& surface, Indices faces,
                     float slack) {
  std::map<Index, float> areas;
  for (const Index face : faces) {
    const Vec3 middle = centroid_of(surface, surface.faces[face]);
    areas[source.part_of(source.nearest(middle, false, slack).face)] += surface.face_area[face];
  }
  return std::max_element(areas.begin(), areas.end(),
                          [](const auto& a, const auto& b) { return a.second < b.second; })
      ->first;
}

// Gives the chosen primitives of `model` the values of the `finest` ones of `source_model`, so
// that nothing jumps when the level of detail changes.
void copy_nearest(const Model& source_model, const std::vector<bool>& finest,
                  const Plant& source_plant, const Model& model, const std::vector<bool>& chosen,
                  const PlantOptions& options, Plant& plant) {
  const Anatomy anatomy = classify_islands(model, chosen, options);
  const WeldedMesh& surface = anatomy.surface;
  const FinestLevel source(source_model, finest, source_plant);
  const float slack = 0.05F * distance(surface.box.min, surface.box.max);
  std::vector<PlantVertex> values(surface.points.size());
  parallel_for(anatomy.islands.size(), [&](Index index) {
    const Island& island = anatomy.islands[index];
    // A leaf follows one part, lest it tear between two. A billboard stands for many.
    Index whole = kNone;
    if (!island.wood && (!island.star || island.blob)) {
      whole = commonest_part(source, surface, surface.island_faces[index], slack);
      whole = island.radius <= 1.5F * source_plant.parts[whole].length ? whole : kNone;
    }
    for (const Index point : anatomy.points_of(index)) {
      const Vec3 at = surface.points[point];
      const Hit own = whole == kNone ? Hit{} : source.nearest_on_leaf(at, whole);
      values[point] = source.value_at(own ? own : source.nearest(at, anatomy.wood[point], slack));
      values[point].part = own ? whole : values[point].part;
      if (!own && !island.star && at.y <= surface.box.min.y) {
        values[point].sway = values[point].flutter = 0;
      }
    }
  });
  for_each_vertex(surface, plant,
                  [&](PlantVertex& vertex, Index point) { vertex = values[point]; });
}

// For each level of detail, finest first, which primitives are in it.
std::vector<std::vector<bool>> levels_of(const Model& model) {
  std::set<int> numbers;
  for (const Primitive& primitive : model.primitives) {
    if (const int number = lod_in_name(primitive.node); number >= 0) {
      numbers.insert(number);
    }
  }
  // Nodes without a number are the finest level if none is numbered 0, and else part of it.
  const auto unnumbered = [](const Primitive& p) { return lod_in_name(p.node) < 0; };
  if (numbers.empty() ||
      std::any_of(model.primitives.begin(), model.primitives.end(), unnumbered)) {
    numbers.insert(0);
  }
  std::vector<std::vector<bool>> levels;
  for (const int number : numbers) {
    std::vector<bool>& chosen = levels.emplace_back();
    for (const Primitive& primitive : model.primitives) {
      chosen.push_back(std::max(lod_in_name(primitive.node), 0) == number);
    }
  }
  return levels;
}

}  // namespace

std::string_view name_of(PartKind kind) {
  constexpr std::array<std::string_view, 5> kNames{"trunk", "branch", "frond", "blade", "leaf"};
  return kNames.at(static_cast<std::size_t>(kind));
}

int lod_in_name(std::string_view name) {
  const std::string lower = lower_case(name);
  const std::size_t word = lower.rfind("lod");
  if (word == std::string::npos ||
      (word > 0 && name[word] == 'l' && lower[word - 1] >= 'a' && lower[word - 1] <= 'z')) {
    return -1;  // "Clod2" is no level of detail.
  }
  const std::size_t digits = std::min(lower.find_first_not_of("_- ", word + 3), lower.size());
  int number = -1;
  std::from_chars(lower.data() + digits, lower.data() + lower.size(), number);
  return number;
}

Plant find_parts(const Model& model, const PlantOptions& options) {
  const std::vector<std::vector<bool>> levels = levels_of(model);
  Plant plant;
  with_control(options.control, [&](std::atomic<double>& done) {
    Anatomy anatomy = classify_islands(model, levels[0], options);
    done = 0.3;
    attach_islands(anatomy);
    done = 0.6;
    plant = assemble_parts(model, anatomy);
    done = 0.8;
    if (options.occlusion) {
      const std::vector<float> open = open_sky(model, anatomy);
      for_each_vertex(anatomy.surface, plant,
                      [&](PlantVertex& vertex, Index point) { vertex.occlusion = open[point]; });
    }
    for (std::size_t i = 1; i < levels.size(); ++i) {
      copy_nearest(model, levels[0], plant, model, levels[i], options, plant);
    }
  });
  return plant;
}

Plant match_parts(const Model& model, const Model& finest, const Plant& plant,
                  const PlantOptions& options) {
  check_baked_for(finest, plant);
  Plant matched{.parts = plant.parts, .box = plant.box};
  for (const Primitive& primitive : model.primitives) {
    matched.vertices.emplace_back(primitive.positions.size());
  }
  with_control(options.control, [&](std::atomic<double>& /*done*/) {
    for (const std::vector<bool>& chosen : levels_of(model)) {
      copy_nearest(finest, finest_level(finest), plant, model, chosen, options, matched);
    }
  });
  return matched;
}

namespace plant {

std::vector<bool> finest_level(const Model& model) { return levels_of(model)[0]; }

void check_baked_for(const Model& model, const Plant& plant) {
  const auto fits = [](const Primitive& primitive, const std::vector<PlantVertex>& vertices) {
    return primitive.positions.size() == vertices.size();
  };
  if (plant.parts.empty() || !std::equal(model.primitives.begin(), model.primitives.end(),
                                         plant.vertices.begin(), plant.vertices.end(), fits)) {
    throw Error(ErrorKind::usage, "", "the plant was not found in this model",
                "pass what find_parts or match_parts gave for it");
  }
}

}  // namespace plant
}  // namespace strew::bake
