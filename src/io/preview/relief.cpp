#include "io/preview/relief.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/parallel.hpp"

namespace strew::preview {
namespace {

constexpr Colour kLowland = rgb(0xE4E4CE);
constexpr Colour kUpland = rgb(0xF0E8DE);
constexpr Colour kShadow = rgb(0x4C5468);
constexpr Colour kWhite = rgb(0xFFFFFF);
constexpr Colour kContour = rgb(0x7A6248);

// The share of the full value at a point; 0 outside the overlay.
float overlay_share(const PreviewOverlay& overlay, MapPoint point) {
  const Image& image = overlay.image;
  const Region& region = overlay.region;
  const double u = (point.x - region.x0) / (region.x1 - region.x0);
  const double v = (point.z - region.z0) / (region.z1 - region.z0);
  if (!(u >= 0 && u <= 1 && v >= 0 && v <= 1)) {
    return 0;
  }
  const double x = u * (image.columns - 1);
  const double y = v * (image.rows - 1);
  const auto at = [&](double column, double row) {
    const auto index =
        static_cast<std::size_t>(row) * image.columns + static_cast<std::size_t>(column);
    const double value = image.values[index * image.channels] / overlay.full;
    return value > 0 ? std::min(value, 1.0) : 0.0;
  };
  const auto along = [&](double row) {
    const double left = at(std::floor(x), row);
    return left + (at(std::ceil(x), row) - left) * (x - std::floor(x));
  };
  const double top = along(std::floor(y));
  return static_cast<float>(top + (along(std::ceil(y)) - top) * (y - std::floor(y)));
}

Colour with_overlay(Colour ground, float share) {
  const Colour wash = mix(rgb(0xFFD23C), rgb(0xE0244A), share);
  return mix(ground, wash, 0.65F * std::sqrt(share));
}

}  // namespace

Colour hole_colour(int column, int row) {
  return (column + row) % 8 < 2 ? rgb(0x55586A) : rgb(0x24262E);
}

Colour overlay_colour(float share) { return with_overlay(kWhite, share); }

Relief::Relief(const Scene& scene, const MapFrame& frame, const Control& control)
    : frame_(frame), heights_(frame.size()) {
  const std::size_t threads = thread_count(control.threads);
  std::vector<int> rows(slot_count(threads));
  int next_row = 0;
  const auto start = [&](std::size_t slot) {
    return (rows[slot] = next_row++) < frame.pixels.rows;
  };
  const auto work = [&](std::size_t slot, std::size_t /*worker*/) {
    const int row = rows[slot];
    for (int column = 0; column < frame.pixels.columns; ++column) {
      const std::optional<GroundPoint> ground = scene.top_at(frame.centre_of(column, row));
      heights_[frame.index(column, row)] =
          ground ? static_cast<float>(ground->height) : std::numeric_limits<float>::quiet_NaN();
    }
  };
  run_in_order(threads, {start, work, [](std::size_t /*slot*/) {}});

  lowest_ = std::numeric_limits<float>::infinity();
  highest_ = -lowest_;
  for (const float height : heights_) {
    has_holes_ = has_holes_ || std::isnan(height);
    lowest_ = height < lowest_ ? height : lowest_;
    highest_ = height > highest_ ? height : highest_;
  }
  constexpr float kFlat = 0.01F;
  contour_step_ = highest_ - lowest_ > kFlat ? round_step((highest_ - lowest_) / 6.0) : 0;
}

MapPoint Relief::rise_at(int column, int row) const {
  const float here = heights_[frame_.index(column, row)];
  // One-sided at the map's edge and beside holes.
  const auto rise = [&](int right, int down) {
    double sum = 0;
    int sides = 0;
    for (const int sign : {-1, 1}) {
      const int x = column + sign * right;
      const int y = row + sign * down;
      if (x >= 0 && y >= 0 && x < frame_.pixels.columns && y < frame_.pixels.rows &&
          !std::isnan(heights_[frame_.index(x, y)])) {
        sum += sign * (static_cast<double>(heights_[frame_.index(x, y)]) - here);
        ++sides;
      }
    }
    return sum / std::max(sides, 1);
  };
  return {rise(1, 0), rise(0, 1)};
}

Colour Relief::ground_colour(int column, int row) const {
  const float height = heights_[frame_.index(column, row)];
  const MapPoint rise = rise_at(column, row);
  const MapPoint slope{rise.x / frame_.step().x, rise.z / frame_.step().z};
  // The light is at the top left, 45 degrees up; level ground gets 0.
  const auto light = static_cast<float>((0.5 * slope.x + 0.5 * slope.z + 0.707) /
                                            std::sqrt(1 + slope.x * slope.x + slope.z * slope.z) -
                                        0.707);
  const float altitude = contour_step_ > 0 ? (height - lowest_) / (highest_ - lowest_) : 0;
  const Colour tint = mix(kLowland, kUpland, altitude);
  const Colour shaded = light > 0 ? mix(tint, kWhite, 2.6F * light)
                                  : mix(tint, kShadow, std::min(-0.85F * light, 0.9F));
  const double steepness = std::sqrt(rise.x * rise.x + rise.z * rise.z);
  if (contour_step_ == 0 || steepness == 0) {
    return shaded;
  }
  const double pixels_away = std::abs(std::remainder(height, contour_step_)) / steepness;
  return mix(shaded, kContour, 0.28F * static_cast<float>(std::max(0.0, 1 - pixels_away)));
}

void Relief::paint(Canvas& canvas, const std::optional<PreviewOverlay>& overlay) const {
  for (int row = 0; row < frame_.pixels.rows; ++row) {
    for (int column = 0; column < frame_.pixels.columns; ++column) {
      Colour colour = hole_colour(column, row);
      if (!std::isnan(heights_[frame_.index(column, row)])) {
        colour = with_overlay(ground_colour(column, row),
                              overlay ? overlay_share(*overlay, frame_.centre_of(column, row)) : 0);
      }
      canvas.blend(frame_.pixels.column + column, frame_.pixels.row + row, colour);
    }
  }
}

}  // namespace strew::preview
