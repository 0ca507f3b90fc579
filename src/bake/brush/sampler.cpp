#include "bake/brush/sampler.hpp"

#include <cmath>

#include "bake/brush/checks.hpp"
#include "math/portable_math.hpp"

namespace strew::bake {
namespace {

// Half the width of a ring's band, as a share of its radius.
constexpr float kRingHalfWidth = 0.3F;

float length(float x, float z) { return std::sqrt(x * x + z * z); }

}  // namespace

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
  const float distance = length(x, z);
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
  const float push = length(1, 4 * z);
  return {1 / push, 4 * z / push, falloff_(1 - length(x, z / half_width))};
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
      sum = {sum.x + weight * direction.x, sum.z + weight * direction.z};
      opacity += weight;
    }
  }
  if (opacity == 0) {
    return {};
  }
  // No longer than 1, so that it can be stored however it is turned.
  const double divisor = std::max(opacity, std::sqrt(sum.x * sum.x + sum.z * sum.z));
  return {static_cast<float>(sum.x / divisor), static_cast<float>(sum.z / divisor),
          static_cast<float>(opacity)};
}

void BrushSampler::sample_row(MapPoint first, double step, std::int64_t skipped, int count,
                              MapPoint facing, BrushTexel* texels) const {
  const MapPoint forward = turned(rotation_, facing);
  const MapPoint back{forward.x, -forward.z};
  const MapPoint push{forward.x * brush_.strength, forward.z * brush_.strength};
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

}  // namespace strew::bake
