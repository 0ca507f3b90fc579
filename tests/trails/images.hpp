// What the tests of brushes, fields and lights share. None of it calls the baker.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <random>
#include <string>

#include "strew/geometry.hpp"
#include "strew/terrain.hpp"

namespace strew::test {

inline constexpr double kDegree = std::numbers::pi / 180;

inline float value_at(const Image& image, int column, int row, int channel) {
  return image.values.at((static_cast<std::size_t>(row) * image.columns + column) * image.channels +
                         channel);
}

inline MapPoint direction_at(const Image& image, int column, int row) {
  return {2.0 * value_at(image, column, row, 0) - 1, 2.0 * value_at(image, column, row, 1) - 1};
}

inline double length(MapPoint vector) { return std::hypot(vector.x, vector.z); }

/// 180 if either has no length, so that rest never passes for a direction.
inline double degrees_between(MapPoint a, MapPoint b) {
  return length(a) * length(b) == 0
             ? 180
             : std::abs(std::atan2(a.x * b.z - a.z * b.x, a.x * b.x + a.z * b.z)) / kDegree;
}

inline double falloff(double depth, double hardness = 2.333) {
  return depth > 0 ? 1 - std::exp(-std::pow(hardness * depth, 2)) : 0;
}

inline Image filled(int columns, int rows, const std::vector<float>& texel) {
  Image image{columns, rows, static_cast<int>(texel.size())};
  for (int i = 0; i < columns * rows; ++i) {
    image.values.insert(image.values.end(), texel.begin(), texel.end());
  }
  return image;
}

/// Seeded, and the same with every standard library.
class Dice {
 public:
  float operator()(float least, float most) {
    return least + (most - least) * static_cast<float>(engine_() % 65536) / 65535;
  }

 private:
  std::mt19937 engine_{5};
};

inline Image noise(int columns, int rows) {
  Dice dice;
  Image image = filled(columns, rows, {0, 0, 0, 0});
  for (float& value : image.values) {
    value = dice(0, 1);
  }
  return image;
}

/// As the browser tests take a texture.
inline std::string texture_json(const Image& image) {
  return fmt::format(R"({{"columns":{},"rows":{},"values":[{}]}})", image.columns, image.rows,
                     fmt::join(image.values, ","));
}

}  // namespace strew::test
