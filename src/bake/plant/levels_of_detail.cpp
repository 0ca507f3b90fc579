// A coarser level of detail takes its values from the finest, so that nothing jumps at the switch.

#include <map>

#include "bake/plant/pieces.hpp"

namespace strew::bake::plant {
namespace {

// The finest level's triangles, with their baked values.
class Source {
 public:
  Source(const Model& model, const std::vector<bool>& chosen, const Plant& plant)
      : parts_(plant.parts) {
    std::array<std::vector<Index>, 2> by_stuff;
    for (std::size_t p = 0; p < model.primitives.size(); ++p) {
      const Primitive& primitive = model.primitives[p];
      if (!chosen[p]) {
        continue;
      }
      const auto first = static_cast<Index>(points_.size());
      points_.insert(points_.end(), primitive.positions.begin(), primitive.positions.end());
      values_.insert(values_.end(), plant.vertices[p].begin(), plant.vertices[p].end());
      for (std::size_t i = 0; i < primitive.indices.size(); i += 3) {
        const Index* corners = &primitive.indices[i];
        faces_.push_back({first + corners[0], first + corners[1], first + corners[2]});
        const auto face = static_cast<Index>(faces_.size() - 1);
        by_stuff[is_wood(parts_[part_of(face)].kind) ? 1 : 0].push_back(face);
      }
    }
    for (const std::vector<Index>& faces : by_stuff) {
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
    return values_[least(faces_[face], [&](Index corner) { return -values_[corner].sway; })].part;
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
    return {value.part, value.sway < 2e-3F ? 0 : share(value.sway, 1),
            is_wood(parts_[value.part].kind) ? 0 : share(value.flutter, 1),
            1 - share(value.occlusion, 1)};
  }

 private:
  const std::vector<PlantPart>& parts_;
  std::vector<Vec3> points_;
  std::vector<PlantVertex> values_;
  std::vector<Face> faces_;
  std::vector<TriangleTree> trees_;  // Of foliage, and of wood.
};

// The part that most of a leaf or a frond lies on.
Index commonest_part(const Source& source, const Surface& surface, Indices faces, float slack) {
  std::map<Index, float> areas;
  for (const Index face : faces) {
    const Vec3 middle = middle_of(surface, surface.faces[face]);
    areas[source.part_of(source.nearest(middle, false, slack).face)] += surface.face_area[face];
  }
  return std::max_element(areas.begin(), areas.end(),
                          [](const auto& a, const auto& b) { return a.second < b.second; })
      ->first;
}

}  // namespace

void copy_nearest(const Model& source_model, const std::vector<bool>& finest,
                  const Plant& source_plant, const Model& model, const std::vector<bool>& chosen,
                  const PlantOptions& options, Plant& plant) {
  const Anatomy anatomy = describe_pieces(model, chosen, options);
  const Surface& surface = anatomy.surface;
  const Source source(source_model, finest, source_plant);
  const float slack = 0.05F * distance(surface.box.min, surface.box.max);
  std::vector<PlantVertex> values(surface.points.size());
  for_each_index(anatomy.pieces.size(), [&](Index index) {
    const Piece& piece = anatomy.pieces[index];
    // A leaf follows one part, lest it tear between two. A billboard stands for many.
    Index whole = kNone;
    if (!piece.wood && (!piece.star || piece.mass)) {
      whole = commonest_part(source, surface, surface.piece_faces[index], slack);
      whole = piece.radius <= 1.5F * source_plant.parts[whole].length ? whole : kNone;
    }
    for (const Index point : anatomy.points_of(index)) {
      const Vec3 at = surface.points[point];
      const Hit own = whole == kNone ? Hit{} : source.nearest_on_leaf(at, whole);
      values[point] = source.value_at(own ? own : source.nearest(at, anatomy.wood[point], slack));
      values[point].part = own ? whole : values[point].part;
      if (!own && !piece.star && at.y <= surface.box.min.y) {
        values[point].sway = values[point].flutter = 0;
      }
    }
  });
  for (std::size_t p = 0; p < model.primitives.size(); ++p) {
    for (std::size_t i = 0; chosen[p] && i < surface.point_of[p].size(); ++i) {
      if (const Index point = surface.point_of[p][i]; point != kNone) {
        plant.vertices[p][i] = values[point];
      }
    }
  }
}

}  // namespace strew::bake::plant
