#include "io/preview/axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace strew::preview {
namespace {

// In the font's pixels.
constexpr int kTickLength = 4;
constexpr int kTickGap = 3;
constexpr int kLetterHeight = 7;
constexpr int kWidestApart = 130;

}  // namespace

Axes::Axes(const MapFrame& frame, Space space, int scale) : map_(frame.pixels), scale_(scale) {
  const Point unit = position_in(space, {1, 0, 1});
  const double step = round_step(std::min(frame.step().x, frame.step().z) * std::abs(unit.x) *
                                 kWidestApart * scale);
  // `from` and `to` are in the space's units, and may run either way.
  const auto ticks_of = [&](double from, double to, int pixels) {
    std::vector<Tick> ticks;
    const double first = std::ceil(std::min(from, to) / step);
    const double count = std::floor(std::max(from, to) / step) - first + 1;
    for (int i = 0; i < std::min<double>(count, pixels); ++i) {
      const double value = (first + i) * step + 0;
      ticks.push_back(
          {std::min(static_cast<int>((value - from) / (to - from) * pixels), pixels - 1),
           fmt::format("{:.12g}", value)});
    }
    std::ranges::sort(ticks, {}, &Tick::pixel);
    return ticks;
  };
  const Region& region = frame.region;
  across_ = ticks_of(region.x0 * unit.x, region.x1 * unit.x, map_.columns);
  // One of the two is the up axis, and so is 0.
  down_ = ticks_of(region.z0 * (unit.y + unit.z), region.z1 * (unit.y + unit.z), map_.rows);
}

int Axes::width() const {
  int widest = 0;
  for (const Tick& tick : down_) {
    widest = std::max(widest, text_width(tick.label));
  }
  return (widest + kTickLength + 2 * kTickGap) * scale_;
}

int Axes::height() const { return (kTickLength + kTickGap + kLetterHeight) * scale_; }

void Axes::paint(Canvas& canvas) const {
  const int length = kTickLength * scale_;
  const int gap = kTickGap * scale_;
  const int bottom = map_.row + map_.rows;
  int free_from = 0;
  for (const auto& [pixel, label] : across_) {
    canvas.fill({map_.column + pixel, bottom, 1, length}, kFaintText);
    const int width = text_width(label) * scale_;
    const int left = std::min(map_.column + pixel - width / 2, map_.column + map_.columns - width);
    if (left >= free_from) {
      canvas.write(left, bottom + length + gap, label, scale_, kFaintText);
      free_from = left + width + 2 * gap;
    }
  }
  for (const auto& [pixel, label] : down_) {
    canvas.fill({map_.column - length, map_.row + pixel, length, 1}, kFaintText);
    canvas.write(map_.column - length - gap - text_width(label) * scale_,
                 std::max(map_.row + pixel - kLetterHeight * scale_ / 2, scale_), label, scale_,
                 kFaintText);
  }
}

}  // namespace strew::preview
