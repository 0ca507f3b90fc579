#include "strew/bake/brush.hpp"

#include <cmath>
#include <utility>

#include "bake/brush/checks.hpp"
#include "bake/brush/sampler.hpp"

namespace strew::bake {
namespace {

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
