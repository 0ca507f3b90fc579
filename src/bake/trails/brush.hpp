// A brush as a function of position, for whatever draws it, and the checks on their arguments.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "math/vector.hpp"
#include "strew/bake.hpp"

namespace strew::bake {

/// The most texels along a side of an image that we draw: 1 GB as floats.
inline constexpr int kMostTexels = 8193;

/// No position is farther from zero than this many metres.
inline constexpr double kFarthest = 1e9;

/// Throws unless `value` is from `least` to `most`. `name` becomes the error's place.
void check_within(std::string_view name, double value, double least, double most);

/// That an image has texels, as many as it says, and at least `channels` channels.
void check_image(std::string_view name, const Image& image, int channels);

struct BrushTexel {
  float x = 0, z = 0;  ///< The direction.
  float opacity = 0;
};

/// 1 - exp(-(hardness * depth)^2), from a table.
class Falloff {
 public:
  explicit Falloff(double hardness);

  /// `depth` is 0 at a shape's rim and 1 at its heart.
  [[nodiscard]] float operator()(float depth) const {
    const float place = std::clamp(depth, 0.0F, 1.0F) * kSteps;
    const int step = static_cast<int>(place);
    return table_[step] + (place - static_cast<float>(step)) * (table_[step + 1] - table_[step]);
  }

 private:
  static constexpr int kSteps = 1024;
  std::array<float, kSteps + 2> table_{};
};

/// The unit vector that +X becomes under a yaw.
MapPoint facing_of(double degrees);

/// `vector` under the turn that takes +X to `facing`.
inline MapPoint turned(MapPoint vector, MapPoint facing) {
  return {vector.x * facing.x - vector.z * facing.z, vector.x * facing.z + vector.z * facing.x};
}

class BrushSampler {
 public:
  /// Throws if the brush is wrong.
  explicit BrushSampler(const Brush& brush);

  /// How far from its centre the brush can be opaque, in half-widths.
  [[nodiscard]] double reach() const { return reach_; }

  /// Samples `count` points `step` apart along +X from `first`, all in half-widths from the centre,
  /// with the brush's +X turned to the unit vector `facing`. `skipped` points come before them.
  void sample_row(MapPoint first, double step, std::int64_t skipped, int count, MapPoint facing,
                  BrushTexel* texels) const;

 private:
  [[nodiscard]] BrushTexel shape_at(float x, float z) const;
  [[nodiscard]] BrushTexel image_at(double x, double z) const;

  Brush brush_;
  Falloff falloff_;
  MapPoint rotation_;
  double reach_ = 1;
};

/// An opaque RGBA image of rest.
Image rest_image(int columns, int rows);

inline float encode_component(float component) { return 0.5F * component + 0.5F; }

}  // namespace strew::bake
