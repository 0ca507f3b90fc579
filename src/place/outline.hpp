// What an instance covers on the map: a disc, or for a layer that rests, a turned rectangle.
#pragma once

#include <vector>

#include "place/layer_plan.hpp"

namespace strew {

/// A rectangle with rounded corners, in metres from the instance's origin.
struct Outline {
  MapPoint centre;
  MapPoint axis{1, 0};  ///< A unit vector along its length.
  double half_length = 0, half_width = 0;
  double rounding = 0;  ///< How far it spreads beyond the rectangle.

  /// The point that lies `along` the axis and `across` it, to its right, from the centre.
  [[nodiscard]] MapPoint at(double along, double across) const {
    return {centre.x + axis.x * along - axis.z * across,
            centre.z + axis.z * along + axis.x * across};
  }
};

/// Whether the layer's assets have rectangular bases.
inline bool rests(const LayerPlan& layer) {
  return !layer.assets.empty() && layer.assets.front().base.has_value();
}

/// Whether an asset is laid on the ground as a rectangle, by its layer's `rest` or by its shape.
inline bool is_laid(const LayerPlan& layer, std::size_t asset) {
  return rests(layer) || layer.styles[asset].lying;
}

/// The round base of an instance with this rotation.
inline Base base_of(const Quat& rotation, float radius) {
  const auto [x, y, z, w] = rotation;
  const float twice = 2 * radius;
  return {{radius - twice * (y * y + z * z), twice * (x * y + w * z), twice * (x * z - w * y)},
          {twice * (x * z + w * y), twice * (y * z - w * x), radius - twice * (x * x + y * y)},
          radius};
}

/// The row has a footprint, and a rotation too if the layer rests.
Outline outline_of(const LayerPlan& layer, const Candidates& rows, std::size_t row);

/// Of one instance whose asset has this rectangular base.
Outline outline_of(const Region& base, const Quat& rotation, const Vec3& scale);

/// No outline of the layer reaches further from its origin, in metres.
double outline_reach(const LayerPlan& layer);

/// The radius of a row's crown, in metres.
inline float crown_of(const LayerPlan& layer, const Candidates& rows, std::size_t row) {
  return static_cast<float>(layer.assets[rows.asset[row]].crown) *
         std::max(rows.scale_x[row], rows.scale_z[row]);
}

/// No crown of the layer has a greater radius, in metres.
double crown_reach(const LayerPlan& layer);

/// Whether two outlines are nearer than `gap`, when b's origin is `apart` from a's.
bool are_within(const Outline& a, const Outline& b, const MapPoint& apart, double gap);

}  // namespace strew
