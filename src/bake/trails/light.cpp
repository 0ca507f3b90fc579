// Lights cards by marching toward the light through their alpha, with Beer-Lambert absorption.

#include "strew/bake.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bake/trails/track.hpp"
#include "math/portable_math.hpp"
#include "strew/error.hpp"

namespace strew::bake {
namespace {

Point direction_of(const char* name, Vec3 vector) {
  const Point direction = normalized(to_point(vector), {});
  if (direction == Point{}) {
    throw Error(ErrorKind::usage, name, "it points nowhere",
                "give a direction, such as 1,-1 for up and to the right");
  }
  return direction;
}

void check_march(const Image& sprite, const March& march) {
  check_image("sprite", sprite, 1);
  check_within("distance", march.distance, 0, 2);
  check_within("steps", march.steps, 1, 4096);
  check_within("density", march.density, 0, 1e4);
  check_within("flipbook", march.flipbook_columns, 1, sprite.columns);
  check_within("flipbook", march.flipbook_rows, 1, sprite.rows);
}

float alpha_of(const Image& sprite, std::size_t texel) {
  const float alpha =
      sprite.channels % 2 == 0 ? sprite.values[(texel + 1) * sprite.channels - 1] : 1;
  return alpha > 0 ? std::min(alpha, 1.0F) : 0;
}

// One frame's alpha with a border of empty texels, so that filtering never reads a neighbour.
class FrameDensity {
 public:
  FrameDensity(const Image& sprite, const Window& frame)
      : frame_(frame), stride_(frame.columns + 2), alpha_(stride_ * (frame.rows + 2)) {
    for (int row = 0; row < frame.rows; ++row) {
      const std::size_t first =
          static_cast<std::size_t>(frame.row + row) * sprite.columns + frame.column;
      for (int column = 0; column < frame.columns; ++column) {
        alpha_[(row + 1) * stride_ + column + 1] = alpha_of(sprite, first + column);
      }
    }
  }

  // One step for a whole row: every texel looks the same way, so the filter's weights are shared.
  void absorb(int row, double right, double down, float per_step, float* light) const {
    const int shift = static_cast<int>(std::floor(right));
    const int source_row = row + static_cast<int>(std::floor(down));
    if (source_row < -1 || source_row >= frame_.rows) {
      return;
    }
    const auto across = static_cast<float>(right - std::floor(right));
    const auto below = static_cast<float>(down - std::floor(down));
    const float* upper = &alpha_[(source_row + 1) * stride_ + 1];
    const float* lower = upper + stride_;
    const int end = std::min(frame_.columns, frame_.columns - shift);
    for (int column = std::max(0, -1 - shift); column < end; ++column) {
      const int i = column + shift;
      const float top = upper[i] + across * (upper[i + 1] - upper[i]);
      const float bottom = lower[i] + across * (lower[i + 1] - lower[i]);
      const float left = light[column] * (1 - per_step * (top + below * (bottom - top)));
      light[column] = left > 1e-20F ? left : 0;  // Clamps, and keeps clear of slow denormals.
    }
  }

 private:
  Window frame_;
  std::size_t stride_;
  std::vector<float> alpha_;
};

// Frames end at the nearest texel where the sheet does not divide evenly.
Window frame_at(const Image& sprite, const March& march, int column, int row) {
  const auto edge = [](int texels, int index, int frames) {
    return static_cast<int>(std::lround(1.0 * texels * index / frames));
  };
  const int left = edge(sprite.columns, column, march.flipbook_columns);
  const int top = edge(sprite.rows, row, march.flipbook_rows);
  return {left, top, edge(sprite.columns, column + 1, march.flipbook_columns) - left,
          edge(sprite.rows, row + 1, march.flipbook_rows) - top};
}

void march_frame(const Image& sprite, const Window& frame, Point to_light, const March& march,
                 Image& light) {
  const FrameDensity density(sprite, frame);
  const double step = march.distance * std::max(frame.columns, frame.rows) / march.steps;
  // Light from the viewer's side reaches what is seen after half of the card's thickness.
  const double depth = 1 - 0.5 * std::max(to_light.z, 0.0);
  const auto per_step = static_cast<float>(march.density * depth / march.steps);
  for (int row = 0; row < frame.rows; ++row) {
    float* values =
        &light.values[static_cast<std::size_t>(frame.row + row) * light.columns + frame.column];
    for (int i = 0; i < march.steps; ++i) {
      const double reach = (i + 0.5) * step;
      density.absorb(row, reach * to_light.x, reach * to_light.y, per_step, values);
    }
  }
}

Image blank_like(const Image& sprite, int channels) {
  return {sprite.columns, sprite.rows, channels,
          std::vector<float>(static_cast<std::size_t>(sprite.columns) * sprite.rows * channels, 1)};
}

Image with_curve(Image image, double (*curve)(double)) {
  check_image("image", image, 1);
  const int colours = image.channels < 3 ? 1 : 3;
  for (std::size_t first = 0; first < image.values.size(); first += image.channels) {
    float* texel = &image.values[first];
    for (int i = 0; i < colours; ++i) {
      texel[i] = static_cast<float>(curve(texel[i]));
    }
  }
  return image;
}

}  // namespace

Image transmittance(const Image& sprite, Vec3 to_light, const March& march) {
  check_march(sprite, march);
  const Point direction = direction_of("light", to_light);
  Image light = blank_like(sprite, 1);
  for (int row = 0; row < march.flipbook_rows; ++row) {
    for (int column = 0; column < march.flipbook_columns; ++column) {
      march_frame(sprite, frame_at(sprite, march, column, row), direction, march, light);
    }
  }
  return light;
}

Image light_card(const Image& sprite, const CardLight& light, const March& march) {
  check_within("backlight", light.backlight, 0, 1000);
  check_within("backlight_sharpness", light.backlight_sharpness, 0.01, 1000);
  for (std::size_t i = 0; i < 3; ++i) {
    check_within("color", light.color[i], 0, 1e6);
    check_within("ambient", light.ambient[i], 0, 1e6);
  }
  const Point to_light = direction_of("light", light.to_light);
  const double facing = dot(direction_of("view", light.view), to_light);
  const double lobe =
      facing > 0 ? portable::exp(light.backlight_sharpness * portable::log(facing)) : 0;
  const auto gain = static_cast<float>(1 + light.backlight * lobe);
  const Image left = transmittance(sprite, light.to_light, march);
  Image lit = blank_like(sprite, 4);
  for (std::size_t texel = 0; texel < left.values.size(); ++texel) {
    for (std::size_t i = 0; i < 3; ++i) {
      const float albedo = sprite.values[texel * sprite.channels + (sprite.channels < 3 ? 0 : i)];
      lit.values[4 * texel + i] =
          albedo * (light.ambient[i] + light.color[i] * left.values[texel] * gain);
    }
    lit.values[4 * texel + 3] = alpha_of(sprite, texel);
  }
  return lit;
}

SixWayMaps six_way_maps(const Image& sprite, const March& march) {
  check_march(sprite, march);
  SixWayMaps maps{blank_like(sprite, 4), blank_like(sprite, 4)};
  const auto bake_into = [&](Image& map, std::size_t channel, Vec3 to_light) {
    const Image left = transmittance(sprite, to_light, march);
    for (std::size_t texel = 0; texel < left.values.size(); ++texel) {
      map.values[4 * texel + channel] = left.values[texel];
    }
  };
  constexpr std::array<Vec3, 3> kRightTopBack{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const Vec3 axis = kRightTopBack[channel];
    bake_into(maps.positive, channel, axis);
    bake_into(maps.negative, channel, axis * -1);
  }
  for (std::size_t texel = 0; texel < maps.positive.values.size() / 4; ++texel) {
    maps.positive.values[4 * texel + 3] = alpha_of(sprite, texel);
  }
  return maps;
}

Image srgb_to_linear(Image image) { return with_curve(std::move(image), strew::srgb_to_linear); }

Image linear_to_srgb(Image image) { return with_curve(std::move(image), strew::linear_to_srgb); }

}  // namespace strew::bake
