// From the coordinates of a file of shapes to the recipe's x and z.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "strew/error.hpp"
#include "strew/recipe.hpp"

namespace strew {

/// What is known of a file's coordinates.
struct CoordinateClues {
  std::string file;
  std::optional<Coordinates> stated;  ///< By the recipe.
  std::string system;                 ///< As the file names it, if it does.
  Region bounds;                      ///< Of its numbers.
};

class ShapePlacement {
 public:
  /// Throws a usage error if such coordinates cannot be laid on this terrain.
  ShapePlacement(const Terrain& terrain, const CoordinateClues& clues, Warnings& warnings);

  /// `position.z` is the file's second number.
  [[nodiscard]] MapPoint to_world(const MapPoint& position) const;
  /// What the numbers were taken for.
  [[nodiscard]] const char* description() const;

 private:
  Coordinates coordinates_;
  TerrainFrame frame_;
  Georeference georeference_;
  std::function<MapPoint(const MapPoint&)> project_;  // From degrees; empty if there is no need.
};

}  // namespace strew
