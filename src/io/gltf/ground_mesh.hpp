// A heightmap as triangles to look at.
#pragma once

#include <vector>

#include "strew/model.hpp"
#include "strew/terrain.hpp"

namespace strew::gltf {

struct GroundPiece {
  Point origin;         ///< Whole metres; positions are relative to it.
  Primitive primitive;  ///< With smooth normals. It has no triangles if all is holes.
};

/// What a piece carries besides positions and normals.
enum class GroundLook {
  colours,  ///< COLOR_0, by slope and height.
  picture   ///< TEXCOORD_0, from 0 to 1 over the whole terrain.
};

class GroundMesher {
 public:
  explicit GroundMesher(const Terrain& terrain);

  /// The samples of every quad that a region touches; no columns if there is none.
  [[nodiscard]] Window window_of(const Region& region) const;
  /// Cuts a window into pieces that share their edges, and suit 16-bit indices and floats.
  [[nodiscard]] std::vector<Window> chunks(const Window& window) const;
  /// The ground's own triangles, or with a `step` above 1, those between every so many samples.
  [[nodiscard]] GroundPiece mesh(const Window& window, GroundLook look, int step = 1) const;

 private:
  SharedRaster heights_;
  TerrainFrame frame_;
  Range relief_;  // Of the whole terrain, roughly, so that colours do not depend on the window.
};

}  // namespace strew::gltf
