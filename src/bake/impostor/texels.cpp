#include "bake/impostor/texels.hpp"

#include <algorithm>
#include <cmath>

#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::bake {

std::vector<Pixel> halved(const std::vector<Pixel>& pixels, int columns, int rows) {
  const int half = (columns + 1) / 2;
  std::vector<Pixel> coarse(static_cast<std::size_t>(half) * ((rows + 1) / 2));
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const Pixel& pixel = pixels[row * columns + column];
      if (pixel.cover > 1e-20F) {
        Pixel& mean = coarse[row / 2 * half + column / 2];
        mean.cover += pixel.cover / 4;
        const float share = pixel.cover / 4 / mean.cover;
        mean.color = mean.color + (pixel.color - mean.color) * share;
        mean.normal = mean.normal + (pixel.normal - mean.normal) * share;
        mean.depth += (pixel.depth - mean.depth) * share;
      }
    }
  }
  return coarse;
}

void pad(std::vector<Pixel>& pixels, int columns, int rows) {
  if (pixels.size() <= 1) {
    return;
  }
  const int half = (columns + 1) / 2;
  std::vector<Pixel> coarse = halved(pixels, columns, rows);
  pad(coarse, half, (rows + 1) / 2);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      if (Pixel& pixel = pixels[row * columns + column]; pixel.cover == 0) {
        pixel = coarse[row / 2 * half + column / 2];
        pixel.cover = 0;
      }
    }
  }
}

Vec3 srgb_texel(Vec3 linear) {
  // By the square root, which has more than ten steps to each of sRGB's.
  constexpr int kSteps = 4096;
  static const auto table = [] {
    std::vector<float> values;
    for (int i = 0; i <= kSteps; ++i) {
      const double root = static_cast<double>(i) / kSteps;
      values.push_back(static_cast<float>(std::round(255 * linear_to_srgb(root * root)) / 255));
    }
    return values;
  }();
  const auto encoded = [](float value) {
    const float root = value > 0 ? std::sqrt(std::min(value, 1.0F)) : 0;
    return table[(static_cast<int>(root * 2 * kSteps) + 1) / 2];
  };
  return {encoded(linear.x), encoded(linear.y), encoded(linear.z)};
}

void set_texel(Image& image, int column, int row, Vec3 rgb, float alpha) {
  float* texel =
      &image.values[(static_cast<std::size_t>(row) * image.columns + column) * image.channels];
  texel[0] = rgb.x;
  texel[1] = rgb.y;
  texel[2] = rgb.z;
  if (image.channels == 4) {
    texel[3] = alpha;
  }
}

Image blank_image(int size, int channels) {
  return {size, size, channels,
          std::vector<float>(static_cast<std::size_t>(size) * size * channels)};
}

Channel Channel::halved() const {
  Channel half{columns / 2, rows / 2};
  half.values.reserve(values.size() / 4);
  for (int y = 0; y < rows; y += 2) {
    for (int x = 0; x < columns; x += 2) {
      half.values.push_back((at(x, y) + at(x + 1, y) + at(x, y + 1) + at(x + 1, y + 1)) / 4);
    }
  }
  return half;
}

Vec3 direction_at(double azimuth, double elevation) {
  const double level = portable::cos_degrees(elevation);
  return to_vec3({level * portable::sin_degrees(azimuth), portable::sin_degrees(elevation),
                  level * portable::cos_degrees(azimuth)});
}

}  // namespace strew::bake
