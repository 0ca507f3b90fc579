#include "io/preview/splats.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>

#include "io/impostor/impostors.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::preview {
namespace {

constexpr Colour kInk = rgb(0x101418);
// Radii in pixels.
constexpr float kLeastRadius = 1e-3F;
constexpr float kLargestSpeck = 0.7F;
constexpr float kLeastOutlined = 3;

constexpr int kTile = 8;               // Pixels a side.
constexpr std::uint8_t kDarkest = 32;  // More discs over a tile would barely change its tone.

// By the place of a layer or an asset in the recipe, so that it is the same whichever layers are
// shown.
Colour palette_colour(std::size_t place) {
  constexpr std::array<std::uint32_t, 10> kPalette{0x17694A, 0xE39410, 0x9A4FB0, 0x3A68C0,
                                                   0x8DBF2E, 0xD1402F, 0x1FB0B8, 0x85562E,
                                                   0xEE7FB4, 0x33304F};
  const std::size_t lap = place / kPalette.size() % 3;
  return mix(rgb(kPalette[place % kPalette.size()]), lap == 1 ? rgb(0xFFFFFF) : kInk,
             lap == 0 ? 0 : 0.4F);
}

// The mean of what is seen of it from above and from the side, which is all that upright cards
// show.
Colour natural_colour(const Model& model) {
  constexpr int kPixels = 24;
  const auto [low, high] = bounds_of(model);
  const float half = std::max({high.x - low.x, high.y - low.y, high.z - low.z, 1e-3F}) / 2;
  const bake::Rasteriser rasteriser(model, read_paints(model, true));
  Vec3 sum;
  float cover = 0;
  for (const Vec3& toward : {Vec3{0, 1, 0}, Vec3{0.48F, 0.6F, 0.64F}}) {
    for (const bake::Pixel& pixel :
         rasteriser.draw({(low + high) * 0.5F, toward, half, half, kPixels, kPixels, 4})) {
      sum = sum + pixel.color * pixel.cover;
      cover += pixel.cover;
    }
  }
  const auto shown = [&](float total) {
    return static_cast<float>(linear_to_srgb(cover > 0 ? std::min(total / cover, 1.0F) : 0.2F));
  };
  return {shown(sum.x), shown(sum.y), shown(sum.z)};
}

// A tint is linear. A square root is near enough to the sRGB curve for a map.
Colour tinted(Colour colour, const float* tint) {
  const auto times = [](float value, float factor) {
    return std::min(value * std::sqrt(std::max(factor, 0.0F)), 1.0F);
  };
  return {times(colour.red, tint[0]), times(colour.green, tint[1]), times(colour.blue, tint[2])};
}

}  // namespace

InstanceSplats::InstanceSplats(const MapFrame& frame, const LayoutInfo& info, PreviewColors colours)
    : frame_(frame) {
  std::map<SharedModel, Colour> of_models;
  std::size_t assets = 0;
  for (const LayerInfo& layer : info.layers) {
    Sheet& sheet = sheets_.emplace_back();
    for (const AssetInfo& asset : layer.assets) {
      Colour colour =
          palette_colour(colours == PreviewColors::asset ? assets++ : sheets_.size() - 1);
      if (colours == PreviewColors::natural && asset.model) {
        const auto [known, fresh] = of_models.try_emplace(asset.model);
        colour = known->second = fresh ? natural_colour(*asset.model) : known->second;
      }
      const auto& [low, high] = asset.bounds;
      const auto footprint = static_cast<float>(asset.footprint);
      const float crown = (high.x - low.x + high.z - low.z) / 4;
      sheet.assets.push_back({std::max(crown, footprint), footprint, high.y, colour});
    }
    for (const std::uint32_t index : layer.attributes) {
      const AttributeInfo& attribute = info.attributes[index];
      if (colours == PreviewColors::natural && attribute.name == "tint" &&
          attribute.components == 3) {
        sheet.tint = index;
      }
    }
    sheet.mixes_colours =
        sheet.tint || (colours != PreviewColors::layer && layer.assets.size() > 1);
  }
}

void InstanceSplats::Sheet::cover(std::size_t pixel, float area, Colour colour) {
  depth[pixel] += area;
  if (mixes_colours && area > 0) {
    mean[pixel] = mix(mean[pixel], colour, area / depth[pixel]);
  }
}

void InstanceSplats::write(const Instances& batch) {
  const auto across = static_cast<float>(1 / frame_.step().x);
  const auto down = static_cast<float>(1 / frame_.step().z);
  for (const Cluster& cluster : batch.clusters) {
    Sheet& sheet = sheets_[cluster.layer];
    sheet.depth.resize(frame_.size());
    sheet.count += static_cast<double>(cluster.count);
    sheet.mean.resize(sheet.mixes_colours ? frame_.size() : 0);
    Look& look = sheet.assets[cluster.asset];
    look.count += cluster.count;
    const MapPoint origin{cluster.origin.x - frame_.region.x0, cluster.origin.z - frame_.region.z0};
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const Vec3& scale = batch.scales[i];
      const float pixels = std::max(scale.x, scale.z) * across;
      const Disc disc{
          static_cast<float>(origin.x + batch.positions[i].x) * across,
          static_cast<float>(origin.z + batch.positions[i].z) * down,
          std::max(look.crown * pixels, kLeastRadius), look.footprint * pixels,
          sheet.tint ? tinted(look.colour, &batch.attributes[*sheet.tint][3 * i]) : look.colour};
      sheet.total_height += look.height * scale.y;
      if (disc.radius <= kLargestSpeck) {
        add_speck(sheet, disc);
      } else {
        add_disc(sheet, disc);
      }
    }
  }
}

void InstanceSplats::paint(Canvas& canvas) const {
  std::vector<std::pair<double, std::size_t>> by_height;
  for (std::size_t layer = 0; layer < sheets_.size(); ++layer) {
    if (sheets_[layer].count > 0) {
      by_height.emplace_back(sheets_[layer].total_height / sheets_[layer].count, layer);
    }
  }
  std::sort(by_height.begin(), by_height.end());
  for (const auto& [height, layer] : by_height) {
    paint_sheet(canvas, sheets_[layer]);
  }
}

// Shared among the four nearest pixels, or a grid of instances would beat against the pixels'
// own.
void InstanceSplats::add_speck(Sheet& sheet, const Disc& disc) const {
  const float area = std::numbers::pi_v<float> * disc.radius * disc.radius;
  const int right = static_cast<int>(std::floor(disc.x + 0.5F));
  const int below = static_cast<int>(std::floor(disc.y + 0.5F));
  const float rightward = disc.x + 0.5F - right;
  const float downward = disc.y + 0.5F - below;
  const auto add = [&](int column, int row, float share) {
    sheet.cover(frame_.index(std::clamp(column, 0, frame_.pixels.columns - 1),
                             std::clamp(row, 0, frame_.pixels.rows - 1)),
                area * share, disc.colour);
  };
  add(right - 1, below - 1, (1 - rightward) * (1 - downward));
  add(right, below - 1, rightward * (1 - downward));
  add(right - 1, below, (1 - rightward) * downward);
  add(right, below, rightward * downward);
}

// It passes over the tiles that are already dark, so huge crowns cost about what the map does.
void InstanceSplats::add_disc(Sheet& sheet, const Disc& disc) const {
  const auto held = [](float pixel, int count) {
    return static_cast<int>(std::clamp(pixel, 0.0F, static_cast<float>(count - 1)));
  };
  const int left = held(disc.x - disc.radius, frame_.pixels.columns);
  const int right = held(disc.x + disc.radius, frame_.pixels.columns) + 1;
  const int top = held(disc.y - disc.radius, frame_.pixels.rows);
  const int bottom = held(disc.y + disc.radius, frame_.pixels.rows) + 1;
  if (disc.radius < kTile) {
    cover_window(sheet, disc, {left, top, right - left, bottom - top});
    return;
  }
  const std::size_t across = frame_.pixels.columns / kTile + 1;
  sheet.whole_covers.resize(across * (frame_.pixels.rows / kTile + 1));
  for (int row = top / kTile * kTile; row < bottom; row += kTile) {
    std::uint8_t* covers = &sheet.whole_covers[row / kTile * across];
    for (int tile = left / kTile; tile * kTile < right; ++tile) {
      if (covers[tile] == kDarkest) {
        continue;
      }
      const int column = tile * kTile;
      const float x = column + kTile / 2.0F - disc.x;
      const float y = row + kTile / 2.0F - disc.y;
      const float inside = disc.radius - std::sqrt(x * x + y * y);
      if (inside > -kTile) {
        cover_window(sheet, disc,
                     {column, row, std::min(kTile, right - column), std::min(kTile, bottom - row)});
        covers[tile] += inside > kTile ? 1 : 0;
      }
    }
  }
}

// A large disc is covered twice at its rim and over its footprint, which shows both.
void InstanceSplats::cover_window(Sheet& sheet, const Disc& disc, const Window& window) const {
  const auto within = [](float pixels) { return std::clamp(pixels + 0.5F, 0.0F, 1.0F); };
  for (int row = window.row; row < window.row + window.rows; ++row) {
    for (int column = window.column; column < window.column + window.columns; ++column) {
      const float x = column + 0.5F - disc.x;
      const float y = row + 0.5F - disc.y;
      const float distance = std::sqrt(x * x + y * y);
      float depth = within(disc.radius - distance);
      if (disc.radius >= kLeastOutlined) {
        depth *= 1 + std::max(within(distance + 1 - disc.radius), within(disc.core - distance));
      }
      sheet.cover(frame_.index(column, row), depth, disc.colour);
    }
  }
}

void InstanceSplats::paint_sheet(Canvas& canvas, const Sheet& sheet) const {
  double total = 0;
  double touched = 0;
  for (const float depth : sheet.depth) {
    total += depth;
    touched += depth > 0 ? 1 : 0;
  }
  // A layer too fine to see at its true area is strengthened evenly until it shows.
  constexpr double kFaintest = 0.2;
  const auto gain = static_cast<float>(std::max(1.0, kFaintest * touched / total));
  for (int row = 0; row < frame_.pixels.rows; ++row) {
    for (int column = 0; column < frame_.pixels.columns; ++column) {
      const float depth = gain * sheet.depth[frame_.index(column, row)];
      if (depth > 0) {
        const float darkness = depth > 1 ? 0.5F * (depth - 1) / (depth + 0.5F) : 0;
        const Colour colour =
            sheet.mixes_colours ? sheet.mean[frame_.index(column, row)] : sheet.assets[0].colour;
        canvas.blend(frame_.pixels.column + column, frame_.pixels.row + row,
                     mix(colour, kInk, darkness), depth / (depth + 0.3F));
      }
    }
  }
}

}  // namespace strew::preview
