#include "bake/ground/tile.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "bake/impostor/texels.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::bake {
namespace {

constexpr int kGroundSamples = 3;  // Along each side of a pixel.
// The upward part of the ground's normal at 30 and at 55 degrees, over which litter slides off.
constexpr float kHoldsLitter = 0.866F;
constexpr float kShedsLitter = 0.574F;

// An instance's silhouette from one direction of the world, and the rays that come from there.
class Projection {
 public:
  Projection(const Standing& plant, Point toward) : centre_(plant.centre) {
    const Quat back{-plant.rotation.x, -plant.rotation.y, -plant.rotation.z, plant.rotation.w};
    const double radius = plant.views.extent().radius;
    const Point shrink{1 / (radius * plant.scale.x), 1 / (radius * plant.scale.y),
                       1 / (radius * plant.scale.z)};
    const auto shrunk = [&](Point p) {
      return Point{p.x * shrink.x, p.y * shrink.y, p.z * shrink.z};
    };
    const Point ray = shrunk(rotated(back, toward));
    view_ = &plant.views.seen_from(to_vec3(normalized(ray)));
    // Each of the view's axes, as what an offset in the world is multiplied by.
    const auto axis = [&](Vec3 own) { return rotated(plant.rotation, shrunk(to_point(own))); };
    const Point depth = axis(view_->toward);
    const double facing = std::max(dot(depth, toward), 0.05 * length(ray));
    const auto along_rays = [&](Point p) { return p - depth * (dot(p, toward) / facing); };
    across_ = along_rays(axis(view_->right));
    up_ = along_rays(axis(view_->up));
    nearer_ = depth * (1 / facing);
    metres_ = radius * facing;
  }

  [[nodiscard]] const Silhouette& view() const { return *view_; }

  // Square metres of level ground in a unit square of the silhouette.
  [[nodiscard]] double ground_area() const { return 1 / std::max(std::abs(determinant()), 1e-12); }

  // The level offset from the centre at which the silhouette has this place.
  [[nodiscard]] MapPoint offset_of(double x, double y) const {
    const double each = determinant() < 0 ? -ground_area() : ground_area();
    return {(x * up_.z - y * across_.z) * each, (y * across_.x - x * up_.x) * each};
  }

  // What the ray through `place` meets. Its depth is metres from `place` toward the source.
  [[nodiscard]] Pixel at(Point place, float width) const {
    const Point from = place - centre_;
    Pixel pixel = view_->at(static_cast<float>(dot(from, across_)),
                            static_cast<float>(dot(from, up_)), width);
    pixel.depth = static_cast<float>(pixel.depth / metres_ - dot(from, nearer_));
    return pixel;
  }

 private:
  [[nodiscard]] double determinant() const { return across_.x * up_.z - across_.z * up_.x; }

  Point centre_, across_, up_, nearer_;
  double metres_ = 0;  // The model's units of depth in a metre along a ray.
  const Silhouette* view_ = nullptr;
};

// Things that overlap by chance.
void cover_more(float& cover, float more) { cover += more * (1 - cover); }

Region square_around(MapPoint centre, double radius) {
  return grown({centre.x, centre.z, centre.x, centre.z}, radius);
}

std::uint8_t byte_of(double share) {
  return static_cast<std::uint8_t>((static_cast<int>(std::clamp(share, 0.0, 1.0) * 510) + 1) / 2);
}

}  // namespace

Standing::Standing(const Silhouettes& silhouettes, const Instances& batch, const Cluster& cluster,
                   std::size_t index)
    : views(silhouettes), rotation(batch.rotations[index]), scale(batch.scales[index]) {
  const Extent& extent = views.extent();
  const Vec3 own{extent.centre.x * scale.x, extent.centre.y * scale.y, extent.centre.z * scale.z};
  centre = world_position(batch, cluster, index) + rotated(rotation, to_point(own));
  radius = extent.radius * std::max({std::abs(scale.x), std::abs(scale.y), std::abs(scale.z)});
  height = 2 * extent.half_height * std::abs(scale.y);
}

double longest_shadow(const Standing& plant, Point sun) {
  constexpr double kDownhill = 4;  // Times its length on level ground.
  return std::min(kDownhill * 2 * plant.radius * length(MapPoint{sun.x, sun.z}) / sun.y, 500.0);
}

GroundTile::GroundTile(const Scene& scene, GroundMaps& maps, const Window& window, Point sun)
    : scene_(scene),
      maps_(maps),
      window_(window),
      sun_(sun),
      columns_(window.columns * kGroundSamples),
      rows_(window.rows * kGroundSamples),
      step_{(maps.region.x1 - maps.region.x0) / (maps.columns - 1) / kGroundSamples,
            (maps.region.z1 - maps.region.z0) / (maps.rows - 1) / kGroundSamples},
      corner_{maps.region.x0 + (window.column - 0.5) * kGroundSamples * step_.x,
              maps.region.z0 + (window.row - 0.5) * kGroundSamples * step_.z},
      samples_(static_cast<std::size_t>(columns_) * rows_) {
  read_ground();
}

Region GroundTile::area() const {
  return {corner_.x, corner_.z, corner_.x + columns_ * step_.x, corner_.z + rows_ * step_.z};
}

MapPoint GroundTile::place_of(int column, int row) const {
  return {corner_.x + (column + 0.5) * step_.x, corner_.z + (row + 0.5) * step_.z};
}

// A pixel's samples lie on the plane of the ground at its middle.
void GroundTile::read_ground() {
  const Region& region = maps_.region;
  for (int row = 0; row < rows_; row += kGroundSamples) {
    for (int column = 0; column < columns_; column += kGroundSamples) {
      const MapPoint middle = place_of(column + kGroundSamples / 2, row + kGroundSamples / 2);
      const std::optional<GroundPoint> ground =
          scene_.top_at({std::clamp(middle.x, region.x0, region.x1 - kPositionStep),
                         std::clamp(middle.z, region.z0, region.z1 - kPositionStep)});
      const Vec3 normal = ground ? ground->normal : kUp;
      holding_.push_back(
          ground ? smoothstep((normal.y - kShedsLitter) / (kHoldsLitter - kShedsLitter)) : 0);
      for (int y = row; y < row + kGroundSamples; ++y) {
        for (int x = column; x < column + kGroundSamples; ++x) {
          const double fall = dot(place_of(x, y) - middle, MapPoint{normal.x, normal.z});
          samples_[y * columns_ + x].ground =
              ground ? static_cast<float>(ground->height - fall / std::max(normal.y, 0.2F))
                     : std::numeric_limits<float>::quiet_NaN();
        }
      }
    }
  }
}

template <class Visit>
void GroundTile::for_each_sample(const Region& region, const Visit& visit) {
  const auto from = [](double samples, int count) {
    return static_cast<int>(std::clamp<double>(std::ceil(samples - 0.5), 0, count));
  };
  const int left = from((region.x0 - corner_.x) / step_.x, columns_);
  const int right = from((region.x1 - corner_.x) / step_.x, columns_);
  const int bottom = from((region.z1 - corner_.z) / step_.z, rows_);
  for (int row = from((region.z0 - corner_.z) / step_.z, rows_); row < bottom; ++row) {
    for (int column = left; column < right; ++column) {
      visit(static_cast<std::size_t>(row) * columns_ + column, place_of(column, row));
    }
  }
}

template <class Visit>
void GroundTile::for_sample_at(MapPoint place, const Visit& visit) {
  const double column = (place.x - corner_.x) / step_.x;
  const double row = (place.z - corner_.z) / step_.z;
  if (column >= 0 && row >= 0 && column < columns_ && row < rows_) {
    visit(static_cast<std::size_t>(row) * columns_ + static_cast<std::size_t>(column));
  }
}

void GroundTile::add(const Standing& plant, GroundMap* species) {
  const double reach = kLitterSpread * plant.radius + std::max(step_.x, step_.z) * 4;
  if (touch(square_around({plant.centre.x, plant.centre.z}, reach), area())) {
    add_crown(plant, species);
    if (species != nullptr) {
      add_litter(plant);
    }
  }
  if (species != nullptr) {
    add_shadow(plant);
  }
}

void GroundTile::add_crown(const Standing& plant, GroundMap* species) {
  const Projection above(plant, {0, 1, 0});
  std::vector<float>* own = species != nullptr ? &species_[species] : nullptr;
  if (own != nullptr) {
    own->resize(samples_.size());
  }
  const auto paint = [&](std::size_t index, const Pixel& pixel) {
    Sample& sample = samples_[index];
    const float top = static_cast<float>(plant.centre.y) + pixel.depth;
    const Vec3 color = Vec3{pixel.color.x * plant.tint.x, pixel.color.y * plant.tint.y,
                            pixel.color.z * plant.tint.z} *
                       pixel.cover;
    if (sample.cover == 0 || top > sample.top) {
      sample.color = color + sample.color * (1 - pixel.cover);
      sample.top = top;
    } else {
      sample.color = sample.color + color * (1 - sample.cover);
    }
    cover_more(sample.cover, pixel.cover);
    if (own != nullptr) {
      cover_more(sample.canopy, pixel.cover);
      cover_more((*own)[index], pixel.cover);
    }
  };
  const MapPoint centre{plant.centre.x, plant.centre.z};
  const double share = 4 * above.ground_area() / (step_.x * step_.z);
  if (share < 1) {  // It could fall between samples.
    const Pixel& whole = above.view().whole();
    for_sample_at(centre, [&](std::size_t index) {
      paint(index, {static_cast<float>(whole.cover * share), whole.color});
    });
    return;
  }
  const auto width = static_cast<float>(2 / std::sqrt(share));
  for_each_sample(square_around(centre, plant.radius * (1 + width)),
                  [&](std::size_t index, MapPoint place) {
                    const Pixel pixel = above.at({place.x, plant.centre.y, place.z}, width);
                    if (pixel.cover > 0) {
                      paint(index, pixel);
                    }
                  });
}

void GroundTile::add_shadow(const Standing& plant) {
  const MapPoint centre{plant.centre.x, plant.centre.z};
  const double level = length(MapPoint{sun_.x, sun_.z});
  const MapPoint away = MapPoint{sun_.x, sun_.z} * (level > 0 ? -1 / level : 0);
  const double spacing = std::sqrt(step_.x * step_.z);
  const auto swept = [&](double distance) {
    const double margin = plant.radius + 2 * spacing;
    return hull(square_around(centre, margin), square_around(centre + away * distance, margin));
  };
  const double longest = longest_shadow(plant, sun_);
  if (!touch(swept(longest), area())) {
    return;
  }
  // It ends where the ray over the top of the plant's sphere is well under the ground.
  double reach = 0;
  while (reach < longest) {
    reach = std::min(reach + plant.radius, longest);
    const std::optional<GroundPoint> ground = scene_.ground_at(centre + away * reach);
    const double ray = plant.centre.y + (plant.radius - reach * sun_.y) / level;
    if (ground && ray < ground->height - plant.radius / 2) {
      break;
    }
  }
  const Projection lit(plant, sun_);
  const double share = 4 * lit.ground_area() / (step_.x * step_.z);
  if (share < 1) {
    for_sample_at(centre + away * (plant.height / 2 * level / sun_.y), [&](std::size_t index) {
      cover_more(samples_[index].shadow, static_cast<float>(lit.view().whole().cover * share));
    });
    return;
  }
  const auto width = static_cast<float>(2 / std::sqrt(share));
  for_each_sample(swept(reach), [&](std::size_t index, MapPoint place) {
    Sample& sample = samples_[index];
    const Pixel pixel = lit.at({place.x, sample.ground, place.z}, width);
    if (pixel.depth > 0) {
      cover_more(sample.shadow, pixel.cover);
    }
  });
}

// As much falls as the crown covers, most of it under the middle.
void GroundTile::add_litter(const Standing& plant) {
  const Projection above(plant, {0, 1, 0});
  const Silhouette& view = above.view();
  const MapPoint middle =
      MapPoint{plant.centre.x, plant.centre.z} + above.offset_of(view.middle_x, view.middle_y);
  const double fallen = 4 * view.whole().cover * above.ground_area();
  const double radius = kLitterSpread * view.spread * std::sqrt(above.ground_area());
  if (radius < std::max(step_.x, step_.z)) {
    for_sample_at(middle, [&](std::size_t index) {
      samples_[index].litter += static_cast<float>(fallen / (step_.x * step_.z));
    });
    return;
  }
  const double peak = 3 * fallen / (std::numbers::pi * radius * radius);
  for_each_sample(square_around(middle, radius), [&](std::size_t index, MapPoint place) {
    const double inside =
        std::max(1 - dot(place - middle, place - middle) / (radius * radius), 0.0);
    samples_[index].litter += static_cast<float>(peak * inside * inside);
  });
}

void GroundTile::finish() {
  // The mean over a pixel's samples, but for those beyond the edge of the terrain.
  const Region& terrain = scene_.info().region;
  const auto for_each_pixel = [&](const auto& value_of, const auto& write) {
    for (int row = 0; row < window_.rows; ++row) {
      for (int column = 0; column < window_.columns; ++column) {
        decltype(value_of(0)) sum{};
        float count = 0;
        for (int y = row * kGroundSamples; y < (row + 1) * kGroundSamples; ++y) {
          for (int x = column * kGroundSamples; x < (column + 1) * kGroundSamples; ++x) {
            if (touch(square_around(place_of(x, y), kPositionStep), terrain)) {
              sum = sum + value_of(y * columns_ + x);
              ++count;
            }
          }
        }
        write(static_cast<std::size_t>(window_.row + row) * maps_.columns + window_.column + column,
              row * window_.columns + column, sum * (1 / std::max(count, 1.0F)));
      }
    }
  };
  std::vector<Pixel> colors(holding_.size());
  for_each_pixel(
      [&](int i) {
        return Vec3{samples_[i].canopy, samples_[i].shadow, samples_[i].litter};
      },
      [&](std::size_t at, int own, Vec3 mean) {
        maps_.canopy[at] = byte_of(mean.x);
        maps_.shadow[at] = byte_of(mean.y);
        maps_.litter[at] =
            mean.z > 0 ? byte_of(holding_[own] * (1 - portable::exp(-2 * mean.z))) : 0;
      });
  for_each_pixel([&](int i) { return samples_[i].cover; },
                 [&](std::size_t /*at*/, int own, float mean) { colors[own].cover = mean; });
  for_each_pixel([&](int i) { return samples_[i].color; },
                 [&](std::size_t /*at*/, int own, Vec3 mean) {
                   colors[own].color = mean * (1 / std::max(colors[own].cover, 1e-12F));
                 });
  pad(colors, window_.columns, window_.rows);
  for (int row = 0; row < window_.rows; ++row) {
    std::uint8_t* out =
        &maps_.color[4 * (static_cast<std::size_t>(window_.row + row) * maps_.columns +
                          window_.column)];
    for (int column = 0; column < window_.columns; ++column) {
      const Pixel& pixel = colors[row * window_.columns + column];
      const Vec3 srgb = srgb_texel(pixel.color);
      for (const float value : {srgb.x, srgb.y, srgb.z, pixel.cover}) {
        *out++ = byte_of(value);
      }
    }
  }
  for (const auto& own : species_) {
    for_each_pixel(
        [&](int i) { return own.second[i]; },
        [&](std::size_t at, int /*own*/, float mean) { (*own.first)[at] = byte_of(mean); });
  }
}

}  // namespace strew::bake
