// Shapes from GeoJSON (RFC 7946, and the older form with a "crs").
#pragma once

#include <filesystem>
#include <map>

#include "io/text/json.hpp"
#include "strew/recipe.hpp"

namespace strew {

/// Reads each file once, however many shapes draw on it.
class ShapeLoader {
 public:
  /// The terrain's heights, if it has any, are loaded.
  ShapeLoader(const Terrain& terrain, std::filesystem::path folder, Warnings& warnings)
      : terrain_(terrain), folder_(std::move(folder)), warnings_(warnings) {}

  /// Fills `shape.parts` from `shape.file`, unless it has them or names no file.
  void load(Shape& shape);

 private:
  const Terrain& terrain_;
  std::filesystem::path folder_;
  Warnings& warnings_;
  std::map<std::filesystem::path, JsonValue> documents_;
};

}  // namespace strew
