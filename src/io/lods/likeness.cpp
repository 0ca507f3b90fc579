#include "io/lods/likeness.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "bake/impostor/texels.hpp"
#include "base/parallel.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::lods {
namespace {

// Directions spread evenly over the sky and a little below the horizon, on Fibonacci's spiral.
Vec3 spiral_direction(int index, int count) {
  const double height = -0.25 + 1.25 * index / (count - 1);
  const double level = std::sqrt(std::max(1 - height * height, 0.0));
  const double degrees = 137.50776 * index;
  return to_vec3(
      {level * portable::cos_degrees(degrees), height, level * portable::sin_degrees(degrees)});
}

// It frames the model with room for a level that is a little larger.
bake::View framed_view(const Model& model, Vec3 toward, int pixels, int samples) {
  bake::View view{.toward = toward, .columns = pixels, .rows = pixels, .samples = samples};
  const Vec3 right = view.right();
  const Vec3 up = view.up();
  Bounds box{{1e30F, 1e30F, 1e30F}, {-1e30F, -1e30F, -1e30F}};
  for (const Primitive& primitive : model.primitives) {
    for (const Vec3& position : primitive.positions) {
      box = hull(box, Vec3{dot(position, right), dot(position, up), dot(position, toward)});
    }
  }
  const Vec3 middle = (box.min + box.max) * 0.5F;
  const Vec3 half = (box.max - box.min) * 0.5F;
  const float margin = 0.12F * length(half);
  view.centre = right * middle.x + up * middle.y + toward * middle.z;
  view.half_width = half.x + margin;
  view.half_height = half.y + margin;
  return view;
}

double sum_of(Vec3 v) { return std::abs(v.x) + std::abs(v.y) + std::abs(v.z); }

// Under the sky, and a sun in each of four quarters in turn, so that normals count too.
constexpr std::array<Vec3, 4> kSuns{
    {{0.77F, 0.64F, 0}, {0, 0.64F, 0.77F}, {-0.77F, 0.64F, 0}, {0, 0.64F, -0.77F}}};

Vec3 lit(const bake::Pixel& pixel, Vec3 sun) {
  const float light =
      0.25F + 0.1F * pixel.normal.y + 0.65F * std::max(dot(pixel.normal, sun), 0.0F);
  return pixel.color * (pixel.cover * light);
}

// In sRGB, as a screen shows it.
Vec3 mean_color(const std::vector<bake::Pixel>& picture, Vec3 sun) {
  Point sum;
  double covered = 1e-9;
  for (const bake::Pixel& pixel : picture) {
    sum = sum + to_point(lit(pixel, sun));
    covered += pixel.cover;
  }
  return to_vec3({linear_to_srgb(sum.x / covered), linear_to_srgb(sum.y / covered),
                  linear_to_srgb(sum.z / covered)});
}

// glTF's own material, under a sun of strength pi and a dim sky.
Vec3 glossy(const bake::Pixel& pixel, Vec3 sun, Vec3 toward) {
  const Vec3 normal = normalized(pixel.normal);
  const Vec3 half = normalized(sun + toward);
  const float to_sun = std::max(dot(normal, sun), 0.0F);
  const float to_eye = std::max(dot(normal, toward), 0.01F);
  const float width = std::max(pixel.roughness * pixel.roughness, 0.1F);
  const float squared = width * width;
  const float peak = dot(normal, half) * dot(normal, half) * (squared - 1) + 1;
  const auto masking = [&](float cosine) {
    return cosine + std::sqrt(squared + (1 - squared) * cosine * cosine);
  };
  const float shine = to_sun * squared / (peak * peak * masking(to_sun) * masking(to_eye));
  const float off = 1 - dot(toward, half);
  const float grazing = off * off * off * off * off;
  const float white = grazing + (1 - grazing) * 0.04F * (1 - pixel.metallic);
  return Vec3{white, white, white} * shine +
         pixel.color * ((1 - pixel.metallic) * (0.23F + 0.1F * normal.y + to_sun) +
                        pixel.metallic * (1 - grazing) * shine);
}

Vec3 mean_gloss(const std::vector<bake::Pixel>& picture, Vec3 sun, Vec3 toward) {
  Point sum;
  double covered = 1e-9;
  for (const bake::Pixel& pixel : picture) {
    if (pixel.cover > 0) {
      sum = sum + to_point(bake::srgb_texel(glossy(pixel, sun, toward)) * pixel.cover);
      covered += pixel.cover;
    }
  }
  return to_vec3(sum * (1 / covered));
}

}  // namespace

Likeness::Likeness(const Model& model, const bake::Paints& paints) {
  const bake::Rasteriser full(model, paints);
  const auto look = [&](std::vector<Side>& sides, const std::vector<Vec3>& directions, int pixels,
                        int samples, bool pictures) {
    sides.resize(directions.size());
    parallel_for(sides.size(), [&](std::size_t i) {
      Side& side = sides[i];
      side.view = framed_view(model, directions[i], pixels, samples);
      if (pictures) {
        side.picture = full.draw(side.view);
      } else {
        side.cover = full.cover(side.view);
      }
    });
  };
  // Plants are mostly seen from beside them, and flat ones differ most there.
  const auto directions = [](int spiral, int level) {
    std::vector<Vec3> all;
    all.reserve(spiral + level);
    for (int i = 0; i < spiral; ++i) {
      all.push_back(spiral_direction(i, spiral));
    }
    for (int i = 0; i < level; ++i) {
      const double degrees = 180.0 * i / level + 180 * (i % 2);
      all.push_back(to_vec3({portable::cos_degrees(degrees), 0, portable::sin_degrees(degrees)}));
    }
    return all;
  };
  look(few_, directions(8, 4), 96, 1, false);
  look(many_, directions(44, 12), 160, 1, false);
  look(colored_, directions(7, 4), 40, 2, true);
  look(outlined_, directions(3, 2), 256, 1, true);
}

bool Likeness::shows() const {
  return std::ranges::any_of(few_, [](const Side& side) { return side.cover > 0; });
}

CoverGap Likeness::cover(const bake::Rasteriser& level, bool thorough) const {
  const std::vector<Side>& sides = thorough ? many_ : few_;
  // A flat model that is seen edge on covers next to nothing, and any change is many times that.
  const double slight = std::ranges::max_element(sides, {}, &Side::cover)->cover / 20;
  std::vector<double> gaps(sides.size());
  parallel_for(sides.size(), [&](std::size_t i) {
    gaps[i] = (level.cover(sides[i].view) - sides[i].cover) / std::max(sides[i].cover, slight);
  });
  return {std::ranges::min(gaps), std::ranges::max(gaps)};
}

Difference Likeness::difference(const bake::Rasteriser& level) const {
  constexpr double kDark = 0.1;      // Nobody tells colours apart below this.
  constexpr double kFewPixels = 12;  // A sliver's colour says nothing.
  double covered = 1e-9;
  double brightness = 1e-9;
  double cover_gap = 0;
  double color_gap = 0;
  double own_cover = 1e-9;
  Point light;
  Point own_light;
  Difference found;
  for (const Side& side : colored_) {
    const std::vector<bake::Pixel> picture = level.draw(side.view);
    const double before = covered;
    for (std::size_t i = 0; i < picture.size(); ++i) {
      const bake::Pixel& was = side.picture[i];
      covered += was.cover;
      own_cover += picture[i].cover;
      light = light + to_point(lit(was, kUp));
      own_light = own_light + to_point(lit(picture[i], kUp));
      brightness += sum_of(lit(was, kUp));
      cover_gap += std::abs(picture[i].cover - was.cover);
      color_gap += sum_of(lit(picture[i], kUp) - lit(was, kUp));
    }
    for (std::size_t i = 0; i < kSuns.size() && covered - before > kFewPixels; ++i) {
      const auto gap = [&](Vec3 was, Vec3 now) {
        return sum_of(now - was) / std::max(sum_of(was), kDark);
      };
      const Vec3 sun = kSuns[i];
      found.color =
          std::max(found.color, gap(mean_color(side.picture, sun), mean_color(picture, sun)));
      found.gloss = std::max(found.gloss, gap(mean_gloss(side.picture, sun, side.view.toward),
                                              mean_gloss(picture, sun, side.view.toward)));
    }
  }
  const auto ratio = [&](double was, double now) {
    return now > 0 ? std::clamp(was / covered / (now / own_cover), 0.75, 1.33) : 1;
  };
  found.tint = to_vec3(
      {ratio(light.x, own_light.x), ratio(light.y, own_light.y), ratio(light.z, own_light.z)});
  found.picture = (cover_gap / covered + color_gap / brightness) / 2;
  return found;
}

// The area that only one of the two covers, over the length of their outlines.
double Likeness::outline_error(const bake::Rasteriser& level) const {
  double area = 0;
  double outline = 0;
  for (const Side& side : outlined_) {
    const std::vector<bake::Pixel> picture = level.draw(side.view);
    const std::size_t columns = side.view.columns;
    const double width = 2.0 * side.view.half_width / side.view.columns;
    const double height = 2.0 * side.view.half_height / side.view.rows;
    for (std::size_t i = columns; i < picture.size(); ++i) {
      area += width * height * std::abs(picture[i].cover - side.picture[i].cover);
      for (const std::vector<bake::Pixel>* one : {&picture, &side.picture}) {
        outline += height * std::abs((*one)[i].cover - (*one)[i - 1].cover) +
                   width * std::abs((*one)[i].cover - (*one)[i - columns].cover);
      }
    }
  }
  // Steps along pixels are 4 / pi times as long as a curve, and there are two outlines.
  return outline > 0 ? area / (outline * 0.3927) : 0;
}

}  // namespace strew::lods
