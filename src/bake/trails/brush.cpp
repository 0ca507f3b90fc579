// Direction brushes: their shapes, painted ones, and their images.

#include "bake/trails/brush.hpp"
#include <fmt/core.h>
#include <cmath>
#include <string>
#include <utility>
#include "bake/trails/brush.hpp"
#include "math/portable_math.hpp"
#include "strew/error.hpp"

namespace strew::bake {
namespace {

// Half the width of a ring's band, as a share of its radius.
constexpr float kRingHalfWidth = 0.3F;

float norm(float x, float z) { return std::sqrt(x * x + z * z); }

double decode_component(float stored) {
  constexpr double kRestBand = 2.0 / 255;  // One 8-bit step of the stored value.
  const double component = 2.0 * stored - 1;
  return std::abs(component) > kRestBand ? std::clamp(component, -1.0, 1.0) : 0;
}

Image canvas_for(const Brush& brush, int size) {
  if (!brush.image || std::fmod(brush.rotation, 90) != 0) {
    return rest_image(size, size);
  }
  const double scale = 1.0 * size / std::max(brush.image->columns, brush.image->rows);
  const int columns = std::max(1, static_cast<int>(std::lround(brush.image->columns * scale)));
  const int rows = std::max(1, static_cast<int>(std::lround(brush.image->rows * scale)));
  return std::fmod(brush.rotation, 180) == 0 ? rest_image(columns, rows)
                                             : rest_image(rows, columns);
}

void store(const BrushTexel& texel, float* values) {
  values[0] = encode_component(texel.x);
  values[1] = encode_component(texel.z);
  values[3] = texel.opacity;
}

bool is_opaque(const Image& image) {
  for (std::size_t i = 3; image.channels == 4 && i < image.values.size(); i += 4) {
    if (image.values[i] < 1) {
      return false;
    }
  }
  return true;
}

}  // namespace

void check_within(std::string_view name, double value, double least, double most) {
  if (!(value >= least && value <= most)) {
    throw Error(ErrorKind::usage, std::string(name), fmt::format("{} is out of range", value),
                fmt::format("give a number from {} to {}", least, most));
  }
}

void check_image(std::string_view name, const Image& image, int channels) {
  if (image.columns < 1 || image.rows < 1 || image.channels < 1 || image.channels > 4 ||
      image.values.size() !=
          static_cast<std::size_t>(image.columns) * image.rows * image.channels) {
    throw Error(ErrorKind::usage, std::string(name),
                fmt::format("{} values do not make {} by {} texels of {} channels",
                            image.values.size(), image.columns, image.rows, image.channels),
                "pass an image with texels, and 1 to 4 values for each");
  }
  if (image.channels < channels) {
    throw Error(ErrorKind::usage, std::string(name), "the image is grey, so it holds no directions",
                "give one with red and green channels");
  }
}

Falloff::Falloff(double hardness) {
  check_within("hardness", hardness, 0.01, 100);
  for (std::size_t step = 0; step < table_.size(); ++step) {
    const double depth = hardness * static_cast<double>(step) / kSteps;
    table_[step] = static_cast<float>(1 - portable::exp(-depth * depth));
  }
}

MapPoint facing_of(double degrees) {
  return {portable::cos_degrees(degrees), -portable::sin_degrees(degrees)};
}

BrushSampler::BrushSampler(const Brush& brush) : brush_(brush), falloff_(brush.hardness) {
  check_within("radius", brush.radius, 0.001, 1);
  check_within("rotation", brush.rotation, -1e6, 1e6);
  check_within("strength", brush.strength, -1, 1);
  rotation_ = facing_of(brush.rotation);
  reach_ = 2 * brush.radius;
  if (brush.image) {
    check_image("image", *brush.image, 3);
    // Filtering carries a painted brush half a texel past each of its edges.
    const double columns = brush.image->columns + 1;
    const double rows = brush.image->rows + 1;
    reach_ = std::sqrt(columns * columns + rows * rows) / (std::max(columns, rows) - 1);
  }
}

// `x` and `z` are in radii.
inline BrushTexel BrushSampler::shape_at(float x, float z) const {
  const float distance = norm(x, z);
  if (distance >= 1) {
    return {};
  }
  const float to_unit = distance > 1e-6F ? 1 / distance : 0;
  const float out_x = x * to_unit;
  const float out_z = z * to_unit;
  switch (brush_.shape) {
    case BrushShape::radial:
      return {out_x, out_z, falloff_(1 - distance)};
    case BrushShape::inward:
      return {-out_x, -out_z, falloff_(1 - distance)};
    case BrushShape::swirl:
      return {-out_z, out_x, falloff_(1 - distance)};
    case BrushShape::directional:
      return {1, 0, falloff_(1 - distance)};
    case BrushShape::ring:
      return {out_x, out_z, falloff_(1 - std::abs((1 - distance) / kRingHalfWidth - 1))};
    case BrushShape::wake:
      break;
  }
  const float half_width = 0.7F - 0.3F * x;  // A narrow bow and a wide stern.
  const float push = norm(1, 4 * z);
  return {1 / push, 4 * z / push, falloff_(1 - norm(x, z / half_width))};
}

// Weighs directions by their opacity, so that what transparent texels hold does not show.
BrushTexel BrushSampler::image_at(double x, double z) const {
  const Image& image = *brush_.image;
  const double half_width = 0.5 * std::max(image.columns, image.rows);
  // Rounded so that a point meant for a texel's centre takes nothing from its neighbours.
  const auto texel_place = [&](double offset, int texels) {
    return std::floor((offset * half_width + 0.5 * (texels - 1)) * 4096 + 0.5) / 4096;
  };
  const double across = texel_place(x, image.columns);
  const double down = texel_place(z, image.rows);
  if (across <= -1 || down <= -1 || across >= image.columns || down >= image.rows) {
    return {};
  }
  const int left = static_cast<int>(across + 1) - 1;
  const int top = static_cast<int>(down + 1) - 1;
  MapPoint sum;
  double opacity = 0;
  for (int row = std::max(top, 0); row < std::min(top + 2, image.rows); ++row) {
    for (int column = std::max(left, 0); column < std::min(left + 2, image.columns); ++column) {
      const float* texel =
          &image.values[(static_cast<std::size_t>(row) * image.columns + column) * image.channels];
      const float alpha = image.channels < 4 ? 1 : (texel[3] > 0 ? std::min(texel[3], 1.0F) : 0);
      const double weight = (1 - std::abs(across - column)) * (1 - std::abs(down - row)) * alpha;
      const MapPoint direction = decode_direction(texel[0], texel[1]);
      sum = sum + direction * weight;
      opacity += weight;
    }
  }
  if (opacity == 0) {
    return {};
  }
  // No longer than 1, so that it can be stored however it is turned.
  const double divisor = std::max(opacity, length(sum));
  return {static_cast<float>(sum.x / divisor), static_cast<float>(sum.z / divisor),
          static_cast<float>(opacity)};
}

void BrushSampler::sample_row(MapPoint first, double step, std::int64_t skipped, int count,
                              MapPoint facing, BrushTexel* texels) const {
  const MapPoint forward = turned(rotation_, facing);
  const MapPoint back{forward.x, -forward.z};
  const MapPoint push = forward * brush_.strength;
  const double to_radii = 1 / reach_;
  for (int i = 0; i < count; ++i) {
    const MapPoint local =
        turned({first.x + static_cast<double>(skipped + i) * step, first.z}, back);
    const BrushTexel texel = brush_.image ? image_at(local.x, local.z)
                                          : shape_at(static_cast<float>(local.x * to_radii),
                                                     static_cast<float>(local.z * to_radii));
    const MapPoint direction = turned({texel.x, texel.z}, push);
    texels[i] = texel.opacity > 0 ? BrushTexel{static_cast<float>(direction.x),
                                               static_cast<float>(direction.z), texel.opacity}
                                  : BrushTexel{};
  }
}

Image rest_image(int columns, int rows) {
  Image image{columns, rows, 4, std::vector<float>(std::size_t{4} * columns * rows, 0.5F)};
  for (std::size_t i = 0; i < image.values.size(); i += 4) {
    image.values[i + 2] = 0;
    image.values[i + 3] = 1;
  }
  return image;
}

std::vector<std::string> brush_shape_names() {
  return {"radial", "inward", "swirl", "directional", "ring", "wake"};
}

Image draw_brush(const Brush& brush, int size) {
  check_within("size", size, 1, kMostTexels);
  const BrushSampler sampler(brush);
  Image image = canvas_for(brush, size);
  const double step = 2.0 / size;
  std::vector<BrushTexel> texels(image.columns);
  float* values = image.values.data();
  for (int row = 0; row < image.rows; ++row) {
    const MapPoint first{0.5 * (1 - image.columns) * step, (row + 0.5 * (1 - image.rows)) * step};
    sampler.sample_row(first, step, 0, image.columns, {1, 0}, texels.data());
    for (const BrushTexel& texel : texels) {
      store(texel, std::exchange(values, values + 4));
    }
  }
  return image;
}

Image brush_from_normal_map(const Image& normal_map, Green green) {
  check_image("normal map", normal_map, 3);
  const bool opaque = is_opaque(normal_map);
  Image brush = rest_image(normal_map.columns, normal_map.rows);
  for (std::size_t i = 0; i < brush.values.size() / 4; ++i) {
    const float* normal = &normal_map.values[i * normal_map.channels];
    const MapPoint direction = decode_direction(normal[0], normal[1]);
    const float outline = direction == MapPoint{} ? 0 : 1;
    store({static_cast<float>(direction.x),
           static_cast<float>(green == Green::up ? -direction.z : direction.z),
           opaque ? outline : normal[3]},
          &brush.values[4 * i]);
  }
  return brush;
}

MapPoint decode_direction(float red, float green) {
  return {decode_component(red), decode_component(green)};
}

Image brush_in(Space space, Image brush) {
  check_image("brush", brush, 3);
  if (space == Space::unity || space == Space::blender) {
    for (std::size_t i = 1; i < brush.values.size(); i += brush.channels) {
      brush.values[i] = 1 - brush.values[i];
    }
  }
  return brush;
}

}  // namespace strew::bake
