// A field's values, at points or as an image. docs/fields.md explains the expressions.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "strew/scatter.hpp"

namespace strew {

struct FieldImageOptions {
  std::optional<Region> region;  ///< The whole terrain when absent.
  /// At least 2. Left at 0, a side follows the other's spacing, or else the heightmap's.
  int columns = 0, rows = 0;
  Control control;
};

/// An expression, compiled against a scene. It never changes, and threads can share it.
/// Its values are those that layers see, and NaN where there is no ground.
class Field {
 public:
  /// A fault is a usage error that names `place` and the column.
  Field(const Scene& scene, const Expression& expression, const std::string& place = "expression");

  /// No value lies outside it. An end that the expression does not limit is infinite.
  [[nodiscard]] Range bounds() const;

  /// One call for many points is much faster than many calls.
  [[nodiscard]] std::vector<float> at(std::span<const MapPoint> points) const;

  /// One channel, laid out like a mask: the first and last samples lie on the region's edges.
  [[nodiscard]] Image image(const FieldImageOptions& options = {}) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace strew
