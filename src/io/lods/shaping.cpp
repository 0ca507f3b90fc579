// Gives a draft back the area that it lost, and turns it into a model.
#include <algorithm>
#include <cmath>
#include <utility>

#include "io/lods/draft.hpp"

namespace strew::lods {
namespace {

// Shares of the model's size.
constexpr float kMostSwelling = 0.06F;
constexpr float kLongestLeaf = 0.2F;
constexpr float kGroundBand = 0.005F;

constexpr float kMostWidening = 4;

// Moves the points of one piece after another. No two pieces share a point.
class Shaper {
 public:
  explicit Shaper(const Pieces& pieces)
      : pieces_(pieces), points_(pieces.points), push_(points_.size()), reach_(points_.size()) {}

  void shape(const KeptPiece& kept, float gain) {
    const Piece& piece = *kept.piece;
    own_.clear();
    for (const Triangle& triangle : kept.triangles) {
      own_.insert(own_.end(), triangle.points.begin(), triangle.points.end());
    }
    std::ranges::sort(own_);
    own_.erase(std::unique(own_.begin(), own_.end()), own_.end());
    const bool scales = !piece.wood && (piece.rank > 0 || piece.is_card());
    if (!scales || kept.triangles.size() < piece.triangles.size()) {
      swell(kept, piece.area * (scales ? 1 : kept.stands_for * gain));
    }
    if (scales) {
      enlarge(piece, kept.stands_for * gain);
    }
    // What stood on the ground still does, and nothing goes deeper.
    const float ground = pieces_.box.min.y;
    for (const Index point : own_) {
      const float was = pieces_.points[point].y;
      points_[point].y =
          was <= ground + kGroundBand * pieces_.size ? was : std::max(points_[point].y, ground);
    }
  }

  [[nodiscard]] const std::vector<Vec3>& points() const { return points_; }

 private:
  // Pushes each point the way that adds area fastest: a tube thickens, a ball grows, and a sheet
  // spreads at its rim.
  void swell(const KeptPiece& kept, float goal) {
    for (const Triangle& triangle : kept.triangles) {
      const topology::Corners at = topology::corners_of(points_, triangle.points);
      const Vec3 normal = normalized(topology::area_normal(at));
      for (std::size_t k = 0; k < 3; ++k) {
        const Vec3 gradient = cross(normal, at[(k + 2) % 3] - at[(k + 1) % 3]) * 0.5F;
        push_[triangle.points[k]] = push_[triangle.points[k]] + gradient;
        reach_[triangle.points[k]] += length(gradient);
      }
    }
    float slope = 0;
    for (const Index point : own_) {
      const Vec3 gradient = push_[point];
      const bool hollow = kept.piece->closed && dot(gradient, pieces_.outward[point]) < 0;
      push_[point] = hollow ? Vec3{} : gradient * (1 / std::max(reach_[point], 1e-30F));
      slope += dot(gradient, push_[point]);
    }
    const float start = area_of(kept.triangles, points_);
    if (!(slope > 0)) {
      return;
    }
    const float least = -0.2F * start / slope;
    float distance = 0;
    for (int step = 0; step < 3; ++step) {
      distance = std::min(std::max((goal - start) / slope, least), kMostSwelling * pieces_.size);
      for (const Index point : own_) {
        points_[point] = pieces_.points[point] + push_[point] * distance;
      }
      const float mean_slope =
          distance != 0 ? (area_of(kept.triangles, points_) - start) / distance : 0;
      slope = mean_slope > 0 ? (slope + mean_slope) / 2 : slope;
    }
  }

  // A leaf grows both ways. A frond or a blade is long already, and only widens.
  void enlarge(const Piece& piece, float factor) {
    const float longer =
        std::min(std::sqrt(factor), std::max(kLongestLeaf * pieces_.size / piece.length, 1.0F));
    const float even = piece.length > kLongestLeaf * pieces_.size ? 1 : longer;
    const float wider = std::min(factor / even, kMostWidening * even);
    for (const Index point : own_) {
      const Vec3 arm = points_[point] - piece.origin;
      points_[point] =
          piece.origin + arm * even + piece.across * (dot(arm, piece.across) * (wider - even));
    }
  }

  const Pieces& pieces_;
  std::vector<Vec3> points_, push_;
  std::vector<float> reach_;
  std::vector<Index> own_;
};

// Gathers the triangles of one primitive.
class PrimitiveBuilder {
 public:
  PrimitiveBuilder(const Primitive& source, bool faceted)
      : source_(source),
        faceted_(faceted),
        made_{.node = source.node, .material = source.material},
        known_(2 * source.positions.size(), {topology::kNone, 0}) {
    for (const VertexAttribute& attribute : source.attributes) {
      made_.attributes.push_back({attribute.name, attribute.components});
    }
  }

  void add(const Triangle& triangle, const std::vector<Vec3>& points, bool back) {
    const Vec3 facet =
        normalized(topology::area_normal(topology::corners_of(points, triangle.points)));
    for (const std::size_t k : {0U, back ? 2U : 1U, back ? 1U : 2U}) {
      const std::size_t vertex = triangle.vertices[k];
      auto& [point, index] = known_[2 * vertex + (back ? 1 : 0)];
      if (faceted_ || point != triangle.points[k]) {
        point = triangle.points[k];
        index = static_cast<Index>(made_.positions.size());
        made_.positions.push_back(points[point]);
        if (!source_.normals.empty()) {
          made_.normals.push_back((faceted_ ? facet : source_.normals[vertex]) *
                                  (back ? -1.0F : 1.0F));
        }
        copy_attributes(vertex);
      }
      made_.indices.push_back(index);
    }
  }

  Primitive take() { return std::move(made_); }

 private:
  void copy_attributes(std::size_t vertex) {
    for (std::size_t i = 0; i < made_.attributes.size(); ++i) {
      const VertexAttribute& from = source_.attributes[i];
      const float* first = &from.values[vertex * from.components];
      made_.attributes[i].values.insert(made_.attributes[i].values.end(), first,
                                        first + from.components);
    }
  }

  const Primitive& source_;
  bool faceted_;
  Primitive made_;
  std::vector<std::pair<Index, Index>> known_;  // By vertex and side: its point, and its new index.
};

}  // namespace

Model shape_level(const Pieces& pieces, const Draft& draft, float gain) {
  const Model& model = *pieces.model;
  std::vector<PrimitiveBuilder> builders;
  builders.reserve(model.primitives.size());
  for (std::size_t i = 0; i < model.primitives.size(); ++i) {
    builders.emplace_back(model.primitives[i], pieces.faceted[i]);
  }
  Shaper shaper(pieces);
  float moved = 0;
  for (const KeptPiece& kept : draft) {
    // A tree's cover is put right in its crown, and its trunk keeps its girth.
    shaper.shape(kept, kept.piece->wood && pieces.leaf_share > 0.5F ? 1 : gain);
    for (const Triangle& triangle : kept.triangles) {
      for (std::size_t side = 0; side < kept.piece->sides(); ++side) {
        builders[triangle.primitive].add(triangle, shaper.points(), side == 1);
      }
      for (const Index point : triangle.points) {
        moved = std::max(moved, length(shaper.points()[point] - pieces.points[point]));
      }
    }
  }
  // Wind turns a vertex about its pivots by less than half a radian in all.
  Model level{.sway = model.sway > 0 ? model.sway + moved / 2 : 0};
  for (PrimitiveBuilder& builder : builders) {
    if (Primitive primitive = builder.take(); !primitive.indices.empty()) {
      level.primitives.push_back(std::move(primitive));
    }
  }
  level.materials = model.materials;
  level.wind_attributes = model.wind_attributes;
  return level;
}

}  // namespace strew::lods
