// Thins pieces out as in Cook and others (2007), "Stochastic simplification of aggregate detail",
// and simplifies those that stay with meshoptimizer.
#include "io/lods/draft.hpp"

#include <meshoptimizer.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <utility>

#include "bake/plant/anatomy.hpp"
#include "base/names.hpp"

namespace strew::lods {
namespace {

std::size_t cost_of(const Draft& draft) {
  std::size_t sum = 0;
  for (const KeptPiece& kept : draft) {
    sum += kept.piece->sides() * kept.triangles.size();
  }
  return sum;
}

// The pieces of one tissue that fit the budget once each has `detail` of its triangles.
Draft thin_out(const Pieces& pieces, bool wood, std::size_t budget, double detail) {
  Draft draft;
  double cost = 0;
  for (const Piece& piece : pieces.all) {
    if (piece.wood != wood) {
      continue;
    }
    const auto count = static_cast<double>(piece.triangles.size());
    const double fewest = std::min(count, piece.closed || wood ? 4.0 : 2.0);
    cost += static_cast<double>(piece.sides()) * std::max(fewest, count * detail);
    if (piece.rank > 0 && cost > static_cast<double>(budget) + 0.01) {
      for (KeptPiece& kept : draft) {
        kept.stands_for = 1 / std::min(1.0F, piece.rank * kept.piece->weight);
      }
      break;
    }
    draft.push_back({&piece, piece.triangles});
  }
  return draft;
}

// Simplifies the pieces of a draft together, so that triangles go where they show most.
class Simplifier {
 public:
  Simplifier(const Pieces& pieces, Draft& draft, bool seams)
      : pieces_(pieces), draft_(draft), seams_(seams), place_(pieces.all.size()) {
    for (Index i = 0; i < draft.size(); ++i) {
      place_[draft[i].piece - pieces.all.data()] = i;
      if (!draft[i].piece->is_card()) {
        sources_.insert(sources_.end(), draft[i].triangles.begin(), draft[i].triangles.end());
        draft[i].triangles.clear();
      }
    }
    // A wedge that no triangle uses would still pass for a seam, so only used ones are listed.
    std::vector<Index> number(seams ? pieces.wedges.size() : pieces.points.size(), topology::kNone);
    for (const Triangle& source : sources_) {
      for (std::size_t k = 0; k < 3; ++k) {
        const Index wedge = pieces.wedge_of[source.primitive][source.vertices[k]];
        Index& index = number[seams ? wedge : source.points[k]];
        if (index == topology::kNone) {
          index = static_cast<Index>(wedges_.size());
          wedges_.push_back(wedge);
          positions_.push_back(pieces.points[source.points[k]]);
        }
        indices_.push_back(index);
      }
    }
  }

  /// It may not get as far as `budget`.
  void run(std::size_t budget) {
    const std::size_t room = budget - std::min(budget, cost_of(draft_));
    for (int pass = 0; pass < 4 && cost() > room; ++pass) {
      const std::size_t target = indices_.size() / 3 * room / cost();
      indices_.resize(meshopt_simplify(indices_.data(), indices_.data(), indices_.size(),
                                       &positions_[0].x, positions_.size(), sizeof(Vec3),
                                       3 * target, 1, 0, nullptr));
    }
    std::vector<Face> faces;
    std::vector<Index> all;
    for (std::size_t i = 0; !seams_ && i < sources_.size(); ++i) {
      faces.push_back(sources_[i].points);
      all.push_back(static_cast<Index>(i));
    }
    std::optional<bake::plant::TriangleTree> tree;
    if (!all.empty()) {
      tree.emplace(pieces_.points, faces, all);
    }
    for (std::size_t i = 0; i < indices_.size(); i += 3) {
      const std::array at{&wedge_at(i), &wedge_at(i + 1), &wedge_at(i + 2)};
      Triangle triangle{at[0]->primitive, {}, {at[0]->point, at[1]->point, at[2]->point}};
      const topology::Corners corners = topology::corners_of(pieces_.points, triangle.points);
      const Vec3 normal = topology::area_normal(corners);
      if (tree) {
        take_look(triangle, nearest_source(*tree, triangle, corners));
      }
      for (std::size_t k = 0; !tree && k < 3; ++k) {
        triangle.vertices[k] = at[k]->primitive == triangle.primitive ? facing(*at[k], normal)
                                                                      : facing(*at[0], normal);
      }
      if (length(normal) > 0) {
        draft_[place_[pieces_.piece_of[at[0]->point]]].triangles.push_back(triangle);
      }
    }
    std::erase_if(draft_, [](const KeptPiece& kept) { return kept.triangles.empty(); });
  }

 private:
  [[nodiscard]] const Pieces::Wedge& wedge_at(std::size_t corner) const {
    return pieces_.wedges[wedges_[indices_[corner]]];
  }

  [[nodiscard]] std::size_t cost() const {
    std::size_t sum = 0;
    for (std::size_t i = 0; i < indices_.size(); i += 3) {
      sum += pieces_.all[pieces_.piece_of[wedge_at(i).point]].sides();
    }
    return sum;
  }

  // At a crease, the vertex whose normal suits the triangle.
  [[nodiscard]] Index facing(const Pieces::Wedge& wedge, Vec3 normal) const {
    const std::vector<Vec3>& normals = pieces_.model->primitives[wedge.primitive].normals;
    return topology::argmin(wedge.vertices, [&](Index vertex) {
      return normals.empty() ? 0 : -dot(normals[vertex], normal);
    });
  }

  // The full model's triangle that lies under the middle of this one and, if any does, faces as it
  // does.
  [[nodiscard]] const Triangle& nearest_source(const bake::plant::TriangleTree& tree,
                                               const Triangle& triangle,
                                               const topology::Corners& corners) const {
    const Vec3 middle = (corners[0] + corners[1] + corners[2]) * (1.0F / 3);
    const Vec3 normal = topology::area_normal(corners);
    const bake::plant::Hit hit = tree.nearest(middle, length(corners[0] - middle), [&](Index face) {
      const Face& points = sources_[face].points;
      return pieces_.piece_of[points[0]] == pieces_.piece_of[triangle.points[0]] &&
             dot(normal, topology::area_normal(topology::corners_of(pieces_.points, points))) > 0;
    });
    return sources_[hit ? hit.face : tree.nearest(middle).face];
  }

  // A triangle that spans a seam takes its material, UVs and colours from one side of it.
  void take_look(Triangle& triangle, const Triangle& source) const {
    const Primitive& primitive = pieces_.model->primitives[source.primitive];
    const Vec3 normal =
        topology::area_normal(topology::corners_of(pieces_.points, triangle.points));
    const auto gap = [&](Index first, Index second) {
      float sum = 0;
      for (const char* name : {"TEXCOORD_0", "COLOR_0"}) {
        const VertexAttribute* look = find_named(primitive.attributes, name);
        const std::size_t width = look != nullptr ? look->components : 0;
        for (std::size_t k = 0; k < width; ++k) {
          sum += std::abs(look->values[first * width + k] - look->values[second * width + k]);
        }
      }
      return sum;
    };
    triangle.primitive = source.primitive;
    for (std::size_t k = 0; k < 3; ++k) {
      const Vec3 at = pieces_.points[triangle.points[k]];
      const Index beside = topology::argmin(
          source.vertices, [&](Index vertex) { return length(primitive.positions[vertex] - at); });
      triangle.vertices[k] = beside;
      float least = topology::kFar;
      for (const Index index : pieces_.point_wedges[triangle.points[k]]) {
        const Pieces::Wedge& wedge = pieces_.wedges[index];
        if (wedge.primitive == source.primitive && gap(wedge.vertices[0], beside) < least) {
          least = gap(wedge.vertices[0], beside);
          triangle.vertices[k] = facing(wedge, normal);
        }
      }
    }
  }

  const Pieces& pieces_;
  Draft& draft_;
  bool seams_;
  std::vector<Index> place_;  // In the draft, by piece.
  std::vector<Triangle> sources_;
  // The mesh that meshoptimizer sees.
  std::vector<Index> wedges_, indices_;
  std::vector<Vec3> positions_;
};

Draft draft_tissue(const Pieces& pieces, bool wood, std::size_t whole, std::size_t budget,
                   const Method& method) {
  const double share = std::min(
      static_cast<double>(budget) / static_cast<double>(std::max<std::size_t>(whole, 1)), 1.0);
  const float thinning = wood ? method.thin_wood : method.thin_leaves;
  const double detail = thinning == 0 ? share : thinning == 1 ? 1 : std::sqrt(share);
  Draft draft = thin_out(pieces, wood, budget, detail);
  if (cost_of(draft) > budget) {
    Simplifier(pieces, draft, method.seams).run(budget);
  }
  return draft;
}

// What stays of each group stands for exactly the area that the group had.
void settle_shares(const Pieces& pieces, Draft& draft) {
  std::vector<double> had(pieces.groups);
  std::vector<double> has(pieces.groups);
  for (const Piece& piece : pieces.all) {
    had[piece.group] += piece.rank > 0 ? piece.area : 0;
  }
  for (const KeptPiece& kept : draft) {
    has[kept.piece->group] += kept.piece->rank > 0 ? kept.piece->area * kept.stands_for : 0;
  }
  for (KeptPiece& kept : draft) {
    const Index group = kept.piece->group;
    kept.stands_for =
        kept.piece->rank > 0 ? static_cast<float>(kept.stands_for * had[group] / has[group]) : 1;
  }
}

}  // namespace

Draft draft_level(const Pieces& pieces, std::size_t budget, const Method& method) {
  std::size_t wood = 0;
  std::size_t leaves = 0;
  for (const Piece& piece : pieces.all) {
    (piece.wood ? wood : leaves) += piece.cost();
  }
  const double claim = method.wood_bias * static_cast<double>(wood);
  const auto for_wood = static_cast<std::size_t>(static_cast<double>(budget) * claim /
                                                 (claim + static_cast<double>(leaves)));
  Draft draft = draft_tissue(pieces, true, wood,
                             std::max(for_wood, budget - std::min(budget, leaves)), method);
  Draft foliage =
      draft_tissue(pieces, false, leaves, budget - std::min(budget, cost_of(draft)), method);
  std::ranges::move(foliage, std::back_inserter(draft));
  settle_shares(pieces, draft);
  if (cost_of(draft) > budget) {
    draft.clear();
  }
  return draft;
}

}  // namespace strew::lods
