// Arms become parts, and points get their sway and flutter.

#include "bake/plant/pieces.hpp"

namespace strew::bake::plant {
namespace {

// What is known of a part beyond what callers see. Distances are from the ground.
struct Growth {
  Index piece = kNone;
  std::vector<std::pair<Index, float>> support;  // Points that carry it, and their shares.
  float start = 0, end = 0;
  Vec3 tip;
  float area = 0;
  float widest = 0;  // The greatest distance from the rim.
  float across = 0;  // The greatest level distance from the pivot.
  std::size_t points = 0;
};

class Assembler {
 public:
  explicit Assembler(const Anatomy& anatomy)
      : anatomy_(anatomy),
        surface_(anatomy.surface),
        distances_(anatomy.distances),
        labels_(surface_.points.size()),
        from_rim_(surface_.points.size(), kFar) {
    std::vector<std::vector<Arm>> arms(anatomy.pieces.size());
    for_each_index(arms.size(), [&](Index piece) {
      arms[piece] = split_piece(anatomy, piece, labels_);
      measure_rim(piece);
    });
    // The last level is kept for leaves, if there are any.
    for (const std::vector<Arm>& own : arms) {
      if (std::any_of(own.begin(), own.end(), [](const Arm& arm) { return !arm.wood; })) {
        last_wood_level_ = kPlantLevels - 2;
      }
    }
    for (const Index piece : anatomy.order) {
      add_piece(piece, arms[piece]);
    }
    measure_stems();
    measure_parts();
    for (Index part = 0; part < parts_.size(); ++part) {
      name_kind(part);
      find_anchor(part);
    }
    choose_phases(parts_);
  }

  Plant plant_of(const Model& model) && {
    Plant plant{.box = surface_.box};
    for (std::size_t p = 0; p < model.primitives.size(); ++p) {
      plant.vertices.push_back(vertices_of(model.primitives[p], surface_.point_of[p]));
    }
    plant.parts = std::move(parts_);
    return plant;
  }

 private:
  void measure_rim(Index piece) {
    const Indices points = anatomy_.points_of(piece);
    if (std::all_of(points.begin(), points.end(), [&](Index p) { return anatomy_.wood[p]; })) {
      return;
    }
    for (const Index point : points) {
      from_rim_[point] = surface_.on_rim[point] != 0 ? 0 : kFar;
    }
    spread(surface_, points, from_rim_);
  }

  // Whether a piece of wood starts at its parent's tip and goes on the same way.
  [[nodiscard]] bool continues(Index parent, const Growth& growth, Vec3 pivot) const {
    const Growth& below = growths_[parent];
    const Piece& piece = anatomy_.pieces[growth.piece];
    const Piece& holder = anatomy_.pieces[piece.parent];
    const Vec3 from = below.piece == piece.parent ? parts_[parent].pivot : holder.pivot;
    return is_wood(parts_[parent].kind) &&
           below.end - growth.start < 0.3F * std::min(holder.length, piece.length) &&
           dot(unit(pivot - from), unit(growth.tip - pivot)) > 0.85F;
  }

  // Returns the part that the arm is, or has joined.
  Index add_arm(const Arm& arm, Index parent, Growth growth, bool may_continue) {
    PlantPart part{.kind = arm.wood ? PartKind::trunk : PartKind::leaf, .pivot = arm.pivot};
    if (parent != kNone) {
      part.parent = static_cast<int>(parent);
      part.level = parts_[parent].level + 1;
      if (part.level > (arm.wood ? last_wood_level_ : kPlantLevels - 1)) {
        return parent;
      }
      if (may_continue && arm.wood && continues(parent, growth, arm.pivot)) {
        growths_[parent].end = growth.end;
        growths_[parent].tip = growth.tip;
        return parent;
      }
    }
    parts_.push_back(part);
    growths_.push_back(std::move(growth));
    return static_cast<Index>(parts_.size() - 1);
  }

  // Each arm's end, and the middle of the points around it.
  [[nodiscard]] std::vector<Growth> growths_of(Index piece, std::size_t arms) const {
    const float start = anatomy_.pieces[piece].start;
    std::vector<Growth> growths(arms, {.piece = piece, .start = start, .end = -1});
    std::vector<Mean> tips(arms);
    for (const Index point : anatomy_.points_of(piece)) {
      growths[labels_[point]].end = std::max(growths[labels_[point]].end, distances_[point]);
    }
    for (const Index point : anatomy_.points_of(piece)) {
      const float end = growths[labels_[point]].end;
      if (distances_[point] >= end - 0.02F * (end - start)) {
        tips[labels_[point]].add(surface_.points[point]);
      }
    }
    for (std::size_t arm = 0; arm < arms; ++arm) {
      growths[arm].tip = tips[arm].value();
    }
    return growths;
  }

  void add_piece(Index index, const std::vector<Arm>& arms) {
    const Piece& piece = anatomy_.pieces[index];
    std::vector<Growth> growths = growths_of(index, arms.size());
    std::vector<Index> part_of_arm;
    for (std::size_t i = 0; i < arms.size(); ++i) {
      Growth& growth = growths[i];
      Index parent = kNone;
      if (arms[i].parent != kNone) {
        parent = part_of_arm[arms[i].parent];
        growth.start = 0;
        for (const Index point : arms[i].support) {
          growth.support.emplace_back(point, 1.0F / arms[i].support.size());
          growth.start += distances_[point] * growth.support.back().second;
        }
      } else if (piece.contact) {
        const Face& face = surface_.faces[piece.contact.face];
        const std::array<float, 3>& weights = piece.contact.weights;
        parent = labels_[face[std::max_element(weights.begin(), weights.end()) - weights.begin()]];
        growth.support = {{face[0], weights[0]}, {face[1], weights[1]}, {face[2], weights[2]}};
      }
      part_of_arm.push_back(add_arm(arms[i], parent, std::move(growth), i == 0));
    }
    for (const Index point : anatomy_.points_of(index)) {
      labels_[point] = part_of_arm[labels_[point]];
    }
  }

  // Sway reaches 1 on each piece that leaves the ground, and once among all that float.
  void measure_stems() {
    const auto floating = static_cast<Index>(anatomy_.pieces.size());
    std::vector<Index> stem_of(anatomy_.pieces.size());
    std::vector<float> longest(anatomy_.pieces.size() + 1);
    for (const Index index : anatomy_.order) {
      const Piece& piece = anatomy_.pieces[index];
      const Index stem = piece.contact ? stem_of[piece.parent] : piece.rooted ? index : floating;
      stem_of[index] = stem;
      for (const Index point : anatomy_.points_of(index)) {
        longest[stem] = std::max(longest[stem], distances_[point]);
      }
    }
    for (const Index stem : stem_of) {
      stem_length_.push_back(longest[stem]);
    }
  }

  void measure_parts() {
    for (Index point = 0; point < labels_.size(); ++point) {
      if (surface_.piece_of[point] == kNone) {
        continue;
      }
      Growth& growth = growths_[labels_[point]];
      growth.area += surface_.point_area[point];
      growth.widest = std::max(growth.widest, from_rim_[point]);
      growth.across = std::max(growth.across, across_at(point));
      ++growth.points;
    }
    for (Index index = 0; index < parts_.size(); ++index) {
      const Growth& growth = growths_[index];
      PlantPart& part = parts_[index];
      part.tip = growth.tip;
      part.direction = unit(growth.tip - part.pivot);
      part.length = std::max(growth.end - growth.start, distance(growth.tip, part.pivot));
      part.pivot_sway = share(growth.start, stem_length_[growth.piece]);
    }
  }

  void name_kind(Index index) {
    PlantPart& part = parts_[index];
    const Growth& growth = growths_[index];
    const Piece& piece = anatomy_.pieces[growth.piece];
    const float breadth = growth.area / (part.length * part.length);
    if (is_wood(part.kind)) {
      part.kind = part.parent < 0 ? PartKind::trunk : PartKind::branch;
    } else if (part.parent < 0 && piece.rooted && breadth < 1 && growth.points <= 24) {
      part.kind = PartKind::blade;
    } else if (!piece.mass && growth.points > 8 && breadth < 1.5F &&
               part.length > 0.15F * stem_length_[growth.piece]) {
      part.kind = PartKind::frond;
    }
  }

  // Bends about parallel axes add up to one bend about a mean of their pivots. The anchor is that
  // mean, taken so that the part follows the very triangle that carries it.
  void find_anchor(Index index) {
    PlantPart& part = parts_[index];
    const Growth& growth = growths_[index];
    const bool floats = growth.support.empty() && !anatomy_.pieces[growth.piece].rooted;
    part.anchor = floats ? anatomy_.foot() : part.pivot;
    part.lever = part.kind == PartKind::trunk ? -1 : 0;
    Vec3 moment;
    for (const auto& [point, weight] : growth.support) {
      const PlantPart& below = parts_[labels_[point]];
      const Vec3 at = surface_.points[point];
      const float sway = sway_at(point);
      moment = moment + ((below.pivot - below.anchor) * below.pivot_sway +
                         (at - below.pivot) * sway + (part.pivot - at) * part.pivot_sway) *
                            weight;
      if (below.lever >= 0) {
        const float along = std::max(sway - below.pivot_sway, 0.0F);
        part.lever +=
            (below.lever + swing_share(along, flutter_at(point)) * distance(at, below.pivot)) *
            weight;
      }
    }
    if (!growth.support.empty() && part.pivot_sway > 0) {
      part.anchor = part.pivot - moment * (1 / part.pivot_sway);
    }
  }

  [[nodiscard]] float across_at(Index point) const {
    return length(level(surface_.points[point] - parts_[labels_[point]].pivot));
  }

  [[nodiscard]] float sway_at(Index point) const {
    return share(distances_[point], stem_length_[surface_.piece_of[point]]);
  }

  [[nodiscard]] float flutter_at(Index point) const {
    const Growth& growth = growths_[labels_[point]];
    const Piece& piece = anatomy_.pieces[growth.piece];
    if (is_wood(parts_[labels_[point]].kind) || anatomy_.hints[point] == Hint::wood) {
      return 0;
    }
    if (piece.mass && !piece.rooted) {
      return 0.5F * share(across_at(point), growth.across);
    }
    const float along = share(distances_[point] - growth.start, growth.end - growth.start);
    const float edge = growth.widest == kFar ? 0.5F : 1 - share(from_rim_[point], growth.widest);
    return along * (along + 0.8F * edge * (1 - along));
  }

  [[nodiscard]] std::vector<PlantVertex> vertices_of(const Primitive& primitive,
                                                     Indices point_of) const {
    std::vector<PlantVertex> vertices(point_of.size());
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      if (const Index point = point_of[i]; point != kNone) {
        vertices[i] = {labels_[point], sway_at(point), flutter_at(point)};
      }
    }
    // Leaves that meet at the ground cannot part there, so each keeps its own copies of the point.
    for (std::size_t i = 0; i < primitive.indices.size(); i += 3) {
      const Indices corners = Indices(primitive.indices).subspan(i, 3);
      const Index top = least(corners, [&](Index corner) { return -vertices[corner].sway; });
      for (const Index corner : corners) {
        if (vertices[corner].sway == 0 && vertices[top].sway > 0 &&
            parts_[vertices[top].part].parent < 0) {
          vertices[corner].part = vertices[top].part;
        }
      }
    }
    return vertices;
  }

  const Anatomy& anatomy_;
  const Surface& surface_;
  const std::vector<float>& distances_;
  std::vector<Index> labels_;  // By point: its arm, and then its part.
  std::vector<float> from_rim_;
  std::vector<float> stem_length_;  // By piece.
  std::vector<PlantPart> parts_;
  std::vector<Growth> growths_;
  int last_wood_level_ = kPlantLevels - 1;
};

}  // namespace

Plant assemble_parts(const Model& model, const Anatomy& anatomy) {
  return Assembler(anatomy).plant_of(model);
}

}  // namespace strew::bake::plant
