#include "world/diff/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "strew/io/preview.hpp"

namespace strew::world {
namespace {

using namespace preview;

constexpr Colour kPaper = rgb(0xFAF9F5);
constexpr Colour kGround = rgb(0xFFFFFF);
constexpr Colour kTouchedCell = rgb(0xFFF3CF);
constexpr Colour kCellEdge = rgb(0xDCDCDC);
constexpr Colour kUnchanged = rgb(0x9A9A9A);
// By Change. They stay apart for the colour-blind.
constexpr std::array kColours{rgb(0x009E73), rgb(0xD55E00), rgb(0x0072B2), rgb(0xCC3FA0)};

// The pixels of a cell, which may lie off the map.
Window window_of(const MapFrame& frame, double x, double z, double side) {
  const auto column = [&](double at) {
    return static_cast<int>(std::clamp<double>(std::floor((at - frame.region.x0) / frame.step().x),
                                               0, frame.pixels.columns));
  };
  const auto row = [&](double at) {
    return static_cast<int>(std::clamp<double>(std::floor((at - frame.region.z0) / frame.step().z),
                                               0, frame.pixels.rows));
  };
  return {frame.pixels.column + column(x), row(z), column(x + side) - column(x),
          row(z + side) - row(z)};
}

void paint_cells(Canvas& canvas, const MapFrame& frame, const Diff& diff) {
  constexpr double kLeastPixels = 8;
  const double side = diff.cell_size;
  canvas.fill(frame.pixels, kGround);
  for (const CellDiff& cell : diff.cells) {
    canvas.fill(window_of(frame, static_cast<double>(cell.x) * side,
                          static_cast<double>(cell.z) * side, side),
                kTouchedCell);
  }
  if (side < kLeastPixels * frame.step().x) {
    return;
  }
  const auto crosses = [&](double start, double step, int pixel) {
    return std::ceil((start + pixel * step) / side) <
           std::ceil((start + (pixel + 1) * step) / side);
  };
  for (int column = 0; column < frame.pixels.columns; ++column) {
    if (crosses(frame.region.x0, frame.step().x, column)) {
      canvas.fill({frame.pixels.column + column, 0, 1, frame.pixels.rows}, kCellEdge);
    }
  }
  for (int row = 0; row < frame.pixels.rows; ++row) {
    if (crosses(frame.region.z0, frame.step().z, row)) {
      canvas.fill({frame.pixels.column, row, frame.pixels.columns, 1}, kCellEdge);
    }
  }
}

Legend legend_of(const Diff& diff, const MapFrame& frame, int width) {
  const auto entry = [](const std::string& name, const std::string& detail, Colour colour) {
    return LegendEntry{name, detail, [colour](int, int, float) { return colour; }};
  };
  const ChangeCounts& counts = diff.counts;
  return {{entry("added", std::to_string(counts.added), kColours[0]),
           entry("removed", std::to_string(counts.removed), kColours[1]),
           entry("moved", std::to_string(counts.moved), kColours[2]),
           entry("changed", std::to_string(counts.changed), kColours[3]),
           entry("unchanged", std::to_string(diff.unchanged), kUnchanged),
           entry(fmt::format("{} m cells that differ", diff.cell_size),
                 std::to_string(diff.cells.size()), kTouchedCell)},
          frame,
          width,
          0};
}

}  // namespace

DiffPicture::DiffPicture(const Region& region, int width) : frame_{region, {}}, width_(width) {
  if (width < kLeastPreviewWidth || width > kMostPreviewWidth) {
    throw Error(ErrorKind::usage, "width", fmt::format("a map cannot be {} wide", width),
                fmt::format("give {} to {} pixels", kLeastPreviewWidth, kMostPreviewWidth));
  }
  Region& shown = frame_.region;
  shown.x1 = std::max(shown.x1, shown.x0 + 1);
  shown.z1 = std::max(shown.z1, shown.z0 + 1);
  const double scale = width / std::max(shown.x1 - shown.x0, shown.z1 - shown.z0);
  const auto pixels = [&](double metres) {
    return std::max(1, static_cast<int>(std::lround(metres * scale)));
  };
  const int columns = pixels(shown.x1 - shown.x0);
  frame_.pixels = {(width - columns) / 2, 0, columns, pixels(shown.z1 - shown.z0)};
  unchanged_.resize(frame_.size());
  changes_.resize(frame_.size());
}

std::optional<std::size_t> DiffPicture::pixel_of(const Point& at) const {
  const double column = (at.x - frame_.region.x0) / frame_.step().x;
  const double row = (at.z - frame_.region.z0) / frame_.step().z;
  if (!(column >= 0 && column < frame_.pixels.columns && row >= 0 && row < frame_.pixels.rows)) {
    return std::nullopt;
  }
  return frame_.index(static_cast<int>(column), static_cast<int>(row));
}

void DiffPicture::add_unchanged(const Point& at) {
  if (const auto pixel = pixel_of(at)) {
    ++unchanged_[*pixel];
  }
}

void DiffPicture::add(Change change, const Point& at) {
  if (const auto pixel = pixel_of(at)) {
    std::uint16_t& count = changes_[*pixel][static_cast<std::size_t>(change)];
    count += count < 0xFFFF ? 1 : 0;
  }
}

Image DiffPicture::draw(const Diff& diff) const {
  const Legend legend = legend_of(diff, frame_, width_);
  Canvas canvas(width_, frame_.pixels.rows + legend.height(), kPaper);
  paint_cells(canvas, frame_, diff);
  const auto for_each_pixel = [&](const auto& visit) {
    for (int row = 0; row < frame_.pixels.rows; ++row) {
      for (int column = 0; column < frame_.pixels.columns; ++column) {
        visit(frame_.pixels.column + column, row, frame_.index(column, row));
      }
    }
  };
  const float usual =
      0.1F + 2 * static_cast<float>(diff.unchanged) / static_cast<float>(frame_.size());
  for_each_pixel([&](int column, int row, std::size_t pixel) {
    canvas.blend(column, row, kUnchanged, unchanged_[pixel] / (unchanged_[pixel] + usual));
  });
  // The fewer the marks, the larger, so that one instance in a world still shows.
  const std::uint64_t marks = diff.counts.total();
  const int side = marks < 200 ? 7 : marks < 5000 ? 3 : 1;
  for_each_pixel([&](int column, int row, std::size_t pixel) {
    const auto& counts = changes_[pixel];
    const auto* most = std::max_element(counts.begin(), counts.end());
    if (*most > 0) {
      const int top = row - side / 2;
      canvas.fill({column - side / 2, top, side, std::min(side, frame_.pixels.rows - top)},
                  kColours[most - counts.begin()]);
    }
  });
  legend.paint(canvas);
  return std::move(canvas).finish();
}

}  // namespace strew::world
