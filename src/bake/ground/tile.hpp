// Draws instances onto one piece of the ground maps.
#pragma once

#include <map>
#include <vector>

#include "bake/ground/ground_maps.hpp"
#include "bake/ground/silhouettes.hpp"

namespace strew::bake {

/// An instance, in the world.
struct Standing {
  Standing(const Silhouettes& silhouettes, const Instances& batch, const Cluster& cluster,
           std::size_t index);

  const Silhouettes& views;
  Point centre;       ///< Of its sphere.
  double radius = 0;  ///< Metres, as are the rest.
  double height = 0;
  Quat rotation;
  Vec3 scale;
  Vec3 tint{1, 1, 1};
};

/// Litter falls within this many crown radii.
inline constexpr double kLitterSpread = 1.5;

/// No shadow is followed farther over the map than this. `sun` points at the sun.
double longest_shadow(const Standing& plant, Point sun);

class GroundTile {
 public:
  /// `window` is the part of `maps` that it fills.
  GroundTile(const Scene& scene, GroundMaps& maps, const Window& window, Point sun);

  /// To the outer edges of its pixels.
  [[nodiscard]] Region area() const;
  /// `species` is its own map in GroundMaps::species, or null if it is no part of the canopy.
  void add(const Standing& plant, GroundMap* species);
  /// Writes its part of the maps.
  void finish();

 private:
  struct Sample {
    Vec3 color;  // Multiplied by `cover`.
    float cover = 0;
    float top = 0;  // The height of the highest thing, if `cover` is above 0.
    float canopy = 0, shadow = 0, litter = 0;
    float ground = 0;  // NaN where there is none.
  };

  [[nodiscard]] MapPoint place_of(int column, int row) const;
  /// Calls `visit(index, place)` for each sample in `region`.
  template <class Visit>
  void for_each_sample(const Region& region, const Visit& visit);
  /// The same for the one whose square holds `place`, if there is one.
  template <class Visit>
  void for_sample_at(MapPoint place, const Visit& visit);
  void add_crown(const Standing& plant, GroundMap* species);
  void add_shadow(const Standing& plant);
  void add_litter(const Standing& plant);
  void read_ground();

  const Scene& scene_;
  GroundMaps& maps_;
  Window window_;
  Point sun_;
  int columns_, rows_;  // Of samples, of which a pixel has several.
  MapPoint step_, corner_;
  std::vector<Sample> samples_;
  std::vector<float> holding_;  // By pixel: the share of litter that its slope keeps.
  std::map<GroundMap*, std::vector<float>> species_;
};

}  // namespace strew::bake
