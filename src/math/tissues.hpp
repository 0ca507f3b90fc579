// Tells a model's wood from its foliage, for the wind baker and for collision shapes.
#pragma once

#include "math/models.hpp"
#include "math/topology.hpp"

namespace strew::topology {

struct IslandShape {
  bool wood = false;
  bool star = false;  ///< It has a third long arm, as a crown of fronds has.
  bool blob = false;  ///< As thick as it is long: a ball or a cone of foliage, or a rock.
  float area = 0;
  float length = 0;  ///< The longest path over it.
  Vec3 centre;
  float radius = 0;
  Index lowest = kNone;
  std::array<Index, 2> ends{};

  [[nodiscard]] float width() const { return area / length; }
  [[nodiscard]] bool is_slender() const { return width() < 0.05F * length; }
};

struct Tissues {
  std::vector<IslandShape> islands;
  std::vector<Tissue> hints;       ///< By point.
  std::vector<std::uint8_t> wood;  ///< By point. Stone counts as wood.
  float ground = 0;                ///< Its height: 0 if the plant is sunk a little below that.
};

/// `surface` is the model's, and has some area. Shapes decide where `hints`, by primitive, do not.
Tissues find_tissues(const Model& model, const WeldedMesh& surface, std::span<const Tissue> hints);

/// Flatness is the share of a surface that faces one way or its opposite: 1 for a plane, 1/2 for a
/// tube and 1/3 for a ball.
inline constexpr float kSlab = 0.77F;
inline constexpr float kThickFrond = 0.56F;

/// Whether these faces are a leaf's, by their shape alone: they have a long rim, or are flat.
bool is_sheet(const WeldedMesh& surface, Indices faces, float least_flatness = kSlab);

/// The flatness of slices across these faces, cut at levels of `along`, which is by point. A frond
/// that curves faces many ways, but each slice of it faces one.
float section_flatness(const WeldedMesh& surface, Indices faces, const std::vector<float>& along);

inline constexpr float kRoundSection = 0.66F;
inline constexpr float kFlatSection = 0.74F;

}  // namespace strew::topology
