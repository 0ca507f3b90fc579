#include "place/outline.hpp"

#include <algorithm>
#include <cmath>

namespace strew {
namespace {

// How one rectangle lies in the frame of another.
struct Separation {
  bool parted;             // All of it is beyond one side.
  double squared_nearest;  // From its nearest corner.
};

Separation separation(const Outline& frame, const Outline& other, const MapPoint& apart) {
  Range along{HUGE_VAL, -HUGE_VAL};
  Range across = along;
  double nearest = HUGE_VAL;
  for (const double length : {-other.half_length, other.half_length}) {
    for (const double width : {-other.half_width, other.half_width}) {
      const MapPoint corner = other.at(length, width);
      const double x = corner.x + apart.x - frame.centre.x;
      const double z = corner.z + apart.z - frame.centre.z;
      const double u = x * frame.axis.x + z * frame.axis.z;
      const double v = z * frame.axis.x - x * frame.axis.z;
      along = {std::min(along.min, u), std::max(along.max, u)};
      across = {std::min(across.min, v), std::max(across.max, v)};
      const double past_end = std::max(std::abs(u) - frame.half_length, 0.0);
      const double past_side = std::max(std::abs(v) - frame.half_width, 0.0);
      nearest = std::min(nearest, past_end * past_end + past_side * past_side);
    }
  }
  return {std::max(along.min, -along.max) >= frame.half_length ||
              std::max(across.min, -across.max) >= frame.half_width,
          nearest};
}

}  // namespace

Outline outline_of(const LayerPlan& layer, const Candidates& rows, std::size_t row) {
  const std::optional<Region>& base = layer.assets[rows.asset[row]].base;
  if (!base) {
    return {.rounding = rows.footprint[row]};
  }
  return outline_of(
      *base,
      {rows.rotation_x[row], rows.rotation_y[row], rows.rotation_z[row], rows.rotation_w[row]},
      {rows.scale_x[row], 1, rows.scale_z[row]});
}

Outline outline_of(const Region& base, const Quat& rotation, const Vec3& scale) {
  const double x = rotation.x;
  const double y = rotation.y;
  const double z = rotation.z;
  const double w = rotation.w;
  const MapPoint half{(base.x1 - base.x0) / 2 * std::abs(scale.x),
                      (base.z1 - base.z0) / 2 * std::abs(scale.z)};
  const MapPoint middle{(base.x0 + base.x1) / 2 * scale.x, (base.z0 + base.z1) / 2 * scale.z};
  const bool along_x = half.x >= half.z;
  const MapPoint axis = along_x ? MapPoint{1 - 2 * (y * y + z * z), 2 * (x * z - w * y)}
                                : MapPoint{2 * (x * z + w * y), 1 - 2 * (x * x + y * y)};
  const double length = std::sqrt(axis.x * axis.x + axis.z * axis.z);
  Outline outline{.axis = length > 0 ? MapPoint{axis.x / length, axis.z / length} : MapPoint{1, 0},
                  .half_length = along_x ? half.x : half.z,
                  .half_width = along_x ? half.z : half.x};
  outline.centre = along_x ? outline.at(middle.x, middle.z) : outline.at(middle.z, -middle.x);
  return outline;
}

// Whatever enlarges an instance enlarges its footprint and its base alike.
double outline_reach(const LayerPlan& layer) {
  double ratio = 1;
  for (std::size_t i = 0; i < layer.assets.size(); ++i) {
    if (const std::optional<Region>& base = layer.assets[i].base) {
      const double x = std::max(-base->x0, base->x1);
      const double z = std::max(-base->z0, base->z1);
      ratio = std::max(ratio, std::sqrt(x * x + z * z) / layer.styles[i].footprint * (1 + 1e-6));
    }
  }
  return layer.largest_footprint * ratio;
}

double crown_reach(const LayerPlan& layer) {
  double crown = 0;
  double footprint = 0;
  for (std::size_t i = 0; i < layer.assets.size(); ++i) {
    const PoseStyle& style = layer.styles[i];
    crown = std::max(crown, layer.assets[i].crown * std::max(style.scale_x.max, style.scale_z.max));
    footprint = std::max(footprint, style.largest_footprint());
  }
  // Whatever has enlarged the footprints, such as an edit, has enlarged the crowns.
  return crown * (footprint > 0 ? layer.largest_footprint / footprint : layer.largest_size) *
         (1 + 1e-6);
}

bool are_within(const Outline& a, const Outline& b, const MapPoint& apart, double gap) {
  const Separation one = separation(a, b, apart);
  const Separation other = separation(b, a, {-apart.x, -apart.z});
  const double least = gap + a.rounding + b.rounding;
  return !(one.parted || other.parted) ||
         std::min(one.squared_nearest, other.squared_nearest) < least * least;
}

}  // namespace strew
