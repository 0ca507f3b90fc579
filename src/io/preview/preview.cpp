#include "strew/io/preview.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/preview/cover.hpp"
#include "io/preview/legend.hpp"
#include "io/preview/relief.hpp"

namespace strew {
namespace {

using namespace preview;

constexpr int kUsualSide = 1280;
constexpr Colour kPaper = rgb(0xFAF9F5);

void check(const PreviewOptions& options) {
  if (options.width &&
      (*options.width < kLeastPreviewWidth || *options.width > kMostPreviewWidth)) {
    throw Error(ErrorKind::usage, "width", fmt::format("a map cannot be {} wide", *options.width),
                fmt::format("give {} to {} pixels", kLeastPreviewWidth, kMostPreviewWidth));
  }
  if (options.overlay) {
    const Image& image = options.overlay->image;
    const bool whole =
        image.columns > 0 && image.rows > 0 && image.channels > 0 &&
        image.values.size() == std::size_t{1} * image.columns * image.rows * image.channels;
    if (!whole || !(options.overlay->full > 0)) {
      throw Error(ErrorKind::usage, "overlay", "it has nothing to show",
                  "give it an image whose values fill its size, and a positive \"full\"");
    }
  }
}

Region shown_region(const Region& whole, const std::optional<Region>& wanted) {
  const Region asked = wanted.value_or(whole);
  const Region shown{std::max(asked.x0, whole.x0), std::max(asked.z0, whole.z0),
                     std::min(asked.x1, whole.x1), std::min(asked.z1, whole.z1)};
  if (!(shown.x1 - shown.x0 >= kPositionStep && shown.z1 - shown.z0 >= kPositionStep)) {
    throw Error(
        ErrorKind::usage, "region", "it holds none of the terrain",
        fmt::format("choose a part of {},{},{},{}", whole.x0, whole.z0, whole.x1, whole.z1));
  }
  return shown;
}

// The map is as large as fits in the given box.
Window fit(const Region& region, int most_columns, int most_rows) {
  const MapPoint size{region.x1 - region.x0, region.z1 - region.z0};
  const double scale = std::min(most_columns / size.x, most_rows / size.z);
  const auto pixels = [&](double metres) {
    return std::max(1, static_cast<int>(std::lround(metres * scale)));
  };
  return {0, 0, pixels(size.x), pixels(size.z)};
}

std::string with_commas(std::uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::vector<LegendEntry> layer_entries(const Scene& scene, const Report& report,
                                       const std::vector<std::string>& chosen) {
  std::vector<LegendEntry> entries;
  const std::vector<LayerInfo>& layers = scene.info().layers;
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const std::string& name = layers[index].name;
    const auto counted = std::find_if(report.layers.begin(), report.layers.end(),
                                      [&](const LayerReport& layer) { return layer.name == name; });
    if (counted == report.layers.end() ||
        (!chosen.empty() && std::find(chosen.begin(), chosen.end(), name) == chosen.end())) {
      continue;
    }
    // Its place in the recipe tells it from others whose letters the font lacks.
    const bool legible = drawable(name).find('?') == std::string::npos;
    entries.push_back({legible ? name : fmt::format("layers[{}] {}", index, name),
                       with_commas(counted->instances),
                       [index](int, int, float) { return layer_colour(index); }});
  }
  return entries;
}

}  // namespace

Preview draw_preview(const Scene& scene, const PreviewOptions& options) {
  check(options);
  MapFrame frame{shown_region(scene.info().region, options.scatter.region), {}};
  frame.pixels = options.width ? fit(frame.region, *options.width, kMostPreviewWidth)
                               : fit(frame.region, kUsualSide, kUsualSide);
  const int width = options.width.value_or(std::max(frame.pixels.columns, kLeastPreviewWidth));
  frame.pixels.column = (width - frame.pixels.columns) / 2;

  preview::Cover cover(frame);
  Report report = scatter(scene, cover, options.scatter);
  const Relief relief(scene, frame, options.scatter.control);

  std::vector<LegendEntry> entries = layer_entries(scene, report, options.scatter.layers);
  if (options.overlay) {
    entries.push_back({options.overlay->label, fmt::format("0 to {:.3g}", options.overlay->full),
                       [](int, int, float across) { return overlay_colour(across); }});
  }
  if (relief.has_holes()) {
    entries.push_back(
        {"no ground", "", [](int column, int row, float) { return hole_colour(column, row); }});
  }
  const Legend legend(std::move(entries), frame, width, relief.contour_step());

  Canvas canvas(width, frame.pixels.rows + legend.height(), kPaper);
  relief.paint(canvas, options.overlay);
  cover.paint(canvas);
  legend.paint(canvas);
  return {std::move(canvas).finish(), frame.pixels, std::move(report)};
}

}  // namespace strew
