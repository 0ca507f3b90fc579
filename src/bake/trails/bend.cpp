// Reading a field, and bending a vertex by it.

#include <algorithm>
#include <cmath>
#include <utility>

#include "bake/brush/checks.hpp"
#include "math/portable_math.hpp"
#include "strew/bake/trails.hpp"

namespace strew::bake {
namespace {

// From (0, 0) at the window's first corner to (1, 1) at its last.
MapPoint share_of(const Region& window, MapPoint point) {
  return {(point.x - window.x0) / (window.x1 - window.x0),
          (point.z - window.z0) / (window.z1 - window.z0)};
}

double edge_weight(double share, double edge_fade) {
  const double t = std::clamp(std::min(share, 1 - share) / std::max(edge_fade, 1e-6), 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

// Tips +Y toward the unit vector `toward`, about the horizontal axis across it.
Point tipped(Point vector, MapPoint toward, double cosine, double sine) {
  const double along = vector.x * toward.x + vector.z * toward.z;
  const double gained = along * (cosine - 1) + vector.y * sine;
  return {vector.x + toward.x * gained, vector.y * cosine - along * sine,
          vector.z + toward.z * gained};
}

}  // namespace

DirectionField field_in(Space space, DirectionField field) {
  check_image("field", field.image, 3);
  field.window = region_in(space, field.window);
  if (space == Space::blender) {
    // Blender's Y is our -Z, and its V runs up the image: the picture stays.
    field.image = brush_in(space, std::move(field.image));
  } else if (space == Space::unity) {
    // Unity's X is our -X, and its V runs up the image: the picture makes a half turn.

    std::vector<float>& values = field.image.values;
    std::reverse(values.begin(), values.end());
    for (auto texel = values.begin(); texel != values.end(); texel += field.image.channels) {
      std::reverse(texel, texel + field.image.channels);
      *texel = 1 - *texel;
    }
  }
  return field;
}

MapPoint sample_field(const DirectionField& field, MapPoint point) {
  const Image& image = field.image;
  check_image("field", image, 3);
  const MapPoint share = share_of(field.window, point);
  if (!(share.x >= 0 && share.x <= 1 && share.z >= 0 && share.z <= 1)) {
    return {};
  }
  const double across = std::clamp(share.x * image.columns - 0.5, 0.0, image.columns - 1.0);
  const double down = std::clamp(share.z * image.rows - 0.5, 0.0, image.rows - 1.0);
  const int left = static_cast<int>(across);
  const int top = static_cast<int>(down);
  const auto filtered = [&](int channel) {
    const auto along = [&](int row) {
      const float* values =
          &image.values[static_cast<std::size_t>(row) * image.columns * image.channels + channel];
      const double first = values[left * image.channels];
      const double second = values[std::min(left + 1, image.columns - 1) * image.channels];
      return first + (across - left) * (second - first);
    };
    const double upper = along(top);
    return static_cast<float>(upper +
                              (down - top) * (along(std::min(top + 1, image.rows - 1)) - upper));
  };
  return decode_direction(filtered(0), filtered(1));
}

BendVertex bend(const DirectionField& field, BendVertex vertex, const BendSettings& settings) {
  const Point position = vertex.position;
  const Point pivot =
      vertex.pivot.value_or(Point{position.x, position.y - settings.pivot_drop, position.z});
  const MapPoint direction = sample_field(field, {pivot.x, pivot.z});
  const double length = std::sqrt(direction.x * direction.x + direction.z * direction.z);
  const double weight = settings.weight == BendWeight::sway
                            ? vertex.sway
                            : vertex.color.at(static_cast<std::size_t>(settings.weight) - 1);
  if (length == 0 || !(weight > 0)) {
    return vertex;
  }
  const MapPoint share = share_of(field.window, {pivot.x, pivot.z});
  const double angle = settings.max_angle * std::min(length, 1.0) * std::min(weight, 1.0) *
                       edge_weight(share.x, settings.edge_fade) *
                       edge_weight(share.z, settings.edge_fade);
  check_within("max_angle", angle, -360, 360);
  const MapPoint toward{direction.x / length, direction.z / length};
  const double cosine = portable::cos_degrees(angle);
  const double sine = portable::sin_degrees(angle);
  const Point arm{position.x - pivot.x, position.y - pivot.y, position.z - pivot.z};
  const Point bent = tipped(arm, toward, cosine, sine);
  vertex.position = {position.x + (bent.x - arm.x), position.y + (bent.y - arm.y),
                     position.z + (bent.z - arm.z)};
  const Point normal =
      tipped({vertex.normal.x, vertex.normal.y, vertex.normal.z}, toward, cosine, sine);
  vertex.normal = {static_cast<float>(normal.x), static_cast<float>(normal.y),
                   static_cast<float>(normal.z)};
  return vertex;
}

}  // namespace strew::bake
