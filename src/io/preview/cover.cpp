#include "io/preview/cover.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace strew::preview {
namespace {

constexpr Colour kInk = rgb(0x101418);
// Radii in pixels.
constexpr float kLeastRadius = 1e-3F;
constexpr float kLargestSpeck = 0.7F;
constexpr float kLeastOutlined = 3;

}  // namespace

Colour layer_colour(std::size_t layer) {
  constexpr std::array<std::uint32_t, 10> kPalette{0x17694A, 0xE39410, 0x9A4FB0, 0x3A68C0,
                                                   0x8DBF2E, 0xD1402F, 0x1FB0B8, 0x85562E,
                                                   0xEE7FB4, 0x33304F};
  const std::size_t lap = layer / kPalette.size() % 3;
  return mix(rgb(kPalette[layer % kPalette.size()]), lap == 1 ? rgb(0xFFFFFF) : kInk,
             lap == 0 ? 0 : 0.4F);
}

void Cover::begin(const LayoutInfo& info, const Estimate& /*estimate*/) {
  for (const LayerInfo& layer : info.layers) {
    Sheet& sheet = sheets_.emplace_back();
    for (const AssetInfo& asset : layer.assets) {
      const auto& [low, high] = asset.bounds;
      const auto footprint = static_cast<float>(asset.footprint);
      const float crown = (high.x - low.x + high.z - low.z) / 4;
      sheet.assets.push_back({std::max(crown, footprint), footprint, high.y});
    }
  }
}

void Cover::write(const Instances& batch) {
  const auto across = static_cast<float>(1 / frame_.step().x);
  const auto down = static_cast<float>(1 / frame_.step().z);
  for (const Cluster& cluster : batch.clusters) {
    Sheet& sheet = sheets_[cluster.layer];
    sheet.depth.resize(frame_.size());
    sheet.count += static_cast<double>(cluster.count);
    const Outline& outline = sheet.assets[cluster.asset];
    const MapPoint origin{cluster.origin.x - frame_.region.x0, cluster.origin.z - frame_.region.z0};
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const Vec3& scale = batch.scales[i];
      const float pixels = std::max(scale.x, scale.z) * across;
      const Disc disc{static_cast<float>(origin.x + batch.positions[i].x) * across,
                      static_cast<float>(origin.z + batch.positions[i].z) * down,
                      std::max(outline.crown * pixels, kLeastRadius), outline.footprint * pixels};
      sheet.total_height += outline.height * scale.y;
      if (disc.radius <= kLargestSpeck) {
        add_speck(sheet, disc);
      } else {
        add_disc(sheet, disc);
      }
    }
  }
}

// Shared among the four nearest pixels, or a grid of instances would beat against the pixels' own.
void Cover::add_speck(Sheet& sheet, const Disc& disc) const {
  const float area = std::numbers::pi_v<float> * disc.radius * disc.radius;
  const int right = static_cast<int>(std::floor(disc.x + 0.5F));
  const int below = static_cast<int>(std::floor(disc.y + 0.5F));
  const float rightward = disc.x + 0.5F - right;
  const float downward = disc.y + 0.5F - below;
  const auto add = [&](int column, int row, float share) {
    sheet.depth[frame_.index(std::clamp(column, 0, frame_.pixels.columns - 1),
                             std::clamp(row, 0, frame_.pixels.rows - 1))] += area * share;
  };
  add(right - 1, below - 1, (1 - rightward) * (1 - downward));
  add(right, below - 1, rightward * (1 - downward));
  add(right - 1, below, (1 - rightward) * downward);
  add(right, below, rightward * downward);
}

// A large disc is covered twice at its rim and over its footprint, which shows both.
void Cover::add_disc(Sheet& sheet, const Disc& disc) const {
  const auto held = [](float pixel, int count) {
    return static_cast<int>(std::clamp(pixel, 0.0F, static_cast<float>(count - 1)));
  };
  const auto within = [](float pixels) { return std::clamp(pixels + 0.5F, 0.0F, 1.0F); };
  const int first = held(disc.x - disc.radius, frame_.pixels.columns);
  const int last = held(disc.x + disc.radius, frame_.pixels.columns);
  const int bottom = held(disc.y + disc.radius, frame_.pixels.rows);
  for (int row = held(disc.y - disc.radius, frame_.pixels.rows); row <= bottom; ++row) {
    for (int column = first; column <= last; ++column) {
      const float x = column + 0.5F - disc.x;
      const float y = row + 0.5F - disc.y;
      const float distance = std::sqrt(x * x + y * y);
      float depth = within(disc.radius - distance);
      if (disc.radius >= kLeastOutlined) {
        depth *= 1 + std::max(within(distance + 1 - disc.radius), within(disc.core - distance));
      }
      sheet.depth[frame_.index(column, row)] += depth;
    }
  }
}

void Cover::paint_sheet(Canvas& canvas, const Sheet& sheet, Colour colour) const {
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
        canvas.blend(frame_.pixels.column + column, frame_.pixels.row + row,
                     mix(colour, kInk, darkness), depth / (depth + 0.3F));
      }
    }
  }
}

void Cover::paint(Canvas& canvas) const {
  std::vector<std::pair<double, std::size_t>> by_height;
  for (std::size_t layer = 0; layer < sheets_.size(); ++layer) {
    if (sheets_[layer].count > 0) {
      by_height.emplace_back(sheets_[layer].total_height / sheets_[layer].count, layer);
    }
  }
  std::sort(by_height.begin(), by_height.end());
  for (const auto& [height, layer] : by_height) {
    paint_sheet(canvas, sheets_[layer], layer_colour(layer));
  }
}

}  // namespace strew::preview
