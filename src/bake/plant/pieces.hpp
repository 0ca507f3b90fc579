// The stages that turn a surface into parts: what each connected piece is, what holds it, where it
// forks, and the parts that come of that.
#pragma once

#include "bake/plant/triangle_tree.hpp"
#include "strew/bake/wind.hpp"

namespace strew::bake::plant {

enum class Hint : std::uint8_t { leaves, none, wood };

/// Points by which a piece might be held.
struct Socket {
  std::vector<Index> points;
  Vec3 centre;
  float radius = 0;
};

Socket make_socket(const Surface& surface, std::vector<Index> points);

struct Piece {
  // Its shape.
  bool wood = false;
  bool star = false;  ///< It has a third long arm, as a crown of fronds has.
  bool mass = false;  ///< As thick as it is long: a ball or a cone of foliage, or a rock.
  float area = 0;
  float length = 0;  ///< The longest path over it.
  Vec3 centre;
  float radius = 0;
  Index lowest = kNone;
  std::array<Index, 2> ends{};

  // What holds it.
  bool placed = false;
  bool rooted = false;
  Index parent = kNone;  ///< A piece. One that has none and is not rooted floats.
  Hit contact;           ///< On the parent.
  Vec3 pivot;
  float start = 0;  ///< The distance from the ground to the pivot.

  [[nodiscard]] float width() const { return area / length; }
};

struct Anatomy {
  Surface surface;
  std::vector<Piece> pieces;
  std::vector<Hint> hints;         ///< By point.
  std::vector<std::uint8_t> wood;  ///< By point.
  float ground = 0;                ///< Its height: 0 if the plant is sunk a little below that.
  std::vector<float> distances;    ///< By point: from the ground, over the plant.
  std::vector<Index> order;        ///< The pieces, each after its parent.

  [[nodiscard]] Indices points_of(Index piece) const { return surface.piece_points[piece]; }
  [[nodiscard]] Index piece_of_face(Index face) const {
    return surface.piece_of[surface.faces[face][0]];
  }
  [[nodiscard]] float distance_at(const Hit& hit) const;
  /// Where a plant without a trunk meets the ground.
  [[nodiscard]] Vec3 foot() const;
};

/// Fills the surface, the shapes of the pieces, the hints, the wood and the ground.
Anatomy describe_pieces(const Model& model, const std::vector<bool>& chosen,
                        const PlantOptions& options);

/// Flatness is the share of a surface that faces one way or its opposite: 1 for a plane, 1/2 for a
/// tube and 1/3 for a ball.
inline constexpr float kSlab = 0.77F;
inline constexpr float kThickFrond = 0.56F;

/// Whether these faces are a leaf's, by their shape alone: they have a long rim, or are flat.
bool is_sheet(const Surface& surface, Indices faces, float least_flatness = kSlab);

/// The ring or edge at the end of a piece that has the point `end`.
Socket socket_at(const Anatomy& anatomy, Index piece, Index end);

/// For each piece that comes near enough to the ground to grow from it, the points where it would.
std::vector<Socket> find_bases(const Anatomy& anatomy);

/// Fills what holds each piece, the distances and the order.
void attach_pieces(Anatomy& anatomy);

/// A stretch of a piece from a fork, or from the piece's base, to a tip.
struct Arm {
  bool wood = false;
  Index parent = kNone;  ///< An earlier arm of the piece, or kNone for what holds the piece.
  Vec3 pivot;
  std::vector<Index> support;  ///< The parent's points around the fork.
};

/// Writes each of the piece's points' arm into `arm_of`.
std::vector<Arm> split_piece(const Anatomy& anatomy, Index piece, std::vector<Index>& arm_of);

/// Vertices that are not on the surface keep the default values, and so stay still.
Plant assemble_parts(const Model& model, const Anatomy& anatomy);

/// How much of its limb's sway a vertex takes, `along` in sway from its pivot. Wood is stiffer.
constexpr float swing_share(float along, float flutter) { return along * (0.3F + 0.7F * flutter); }

void choose_phases(std::vector<PlantPart>& parts);

void bake_occlusion(const Model& model, const Anatomy& anatomy, Plant& plant);

/// Gives the chosen primitives of `model` the values of the `finest` ones of `source`.
void copy_nearest(const Model& source, const std::vector<bool>& finest, const Plant& source_plant,
                  const Model& model, const std::vector<bool>& chosen, const PlantOptions& options,
                  Plant& plant);

/// For each primitive, whether it is in the finest level of detail.
std::vector<bool> finest_level(const Model& model);

/// Throws unless `plant` has a value for each of the model's vertices.
void check_baked_for(const Model& model, const Plant& plant);

/// Whether the name of its node or of its material holds `text`, in any case.
bool is_named(const Model& model, const Primitive& primitive, std::string_view text);

std::string lower_case(std::string_view text);

}  // namespace strew::bake::plant
