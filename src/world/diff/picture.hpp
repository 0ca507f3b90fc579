// A map of a diff: what stayed in grey, and what did not in colour.
#pragma once

#include <array>

#include "io/preview/canvas.hpp"
#include "strew/io/diff.hpp"

namespace strew::world {

class DiffPicture {
 public:
  /// Throws a usage error for a width that a map cannot have.
  DiffPicture(const Region& region, int width);

  void add_unchanged(const Point& at);
  void add(Change change, const Point& at);

  [[nodiscard]] Image draw(const Diff& diff) const;

 private:
  [[nodiscard]] std::optional<std::size_t> pixel_of(const Point& at) const;

  preview::MapFrame frame_;
  int width_;
  std::vector<float> unchanged_;                       // Instances in each pixel.
  std::vector<std::array<std::uint16_t, 4>> changes_;  // Likewise, by Change.
};

}  // namespace strew::world
