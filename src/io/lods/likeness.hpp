// How like the full model a level looks, from pictures of both.
#pragma once

#include <vector>

#include "bake/impostor/rasteriser.hpp"

namespace strew::lods {

/// A level's cover over the full model's, less 1, from the sides where it is least and most.
struct CoverGap {
  double least = 0, most = 0;

  [[nodiscard]] double worst() const { return -least > most ? -least : most; }
};

struct Difference {
  double picture = 0;  ///< In cover and colour, pixel by pixel, as a share of what is covered.
  double color = 0;    ///< Between the mean colours, on the worst side and in the worst light.
  double gloss = 0;    ///< The same with highlights, which a few large facets catch by chance.
  Vec3 tint{1, 1, 1};  ///< What its linear colours must be multiplied by, to be right on average.
};

class Likeness {
 public:
  /// Throws ErrorKind::input for a model that has no size.
  Likeness(const Model& model, const bake::Paints& paints);

  [[nodiscard]] bool shows() const;
  /// From a few sides, for choosing; or from many, for judging.
  [[nodiscard]] CoverGap cover(const bake::Rasteriser& level, bool thorough) const;
  [[nodiscard]] Difference difference(const bake::Rasteriser& level) const;
  /// The mean distance by which the outline has moved, holes included, in the model's units.
  [[nodiscard]] double outline_error(const bake::Rasteriser& level) const;

 private:
  struct Side {
    bake::View view;
    double cover = 0;
    std::vector<bake::Pixel> picture;
  };
  std::vector<Side> few_, many_, colored_, outlined_;
};

}  // namespace strew::lods
