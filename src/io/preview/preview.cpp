// Maps from above.
#include <fmt/format.h>
#include <stb_easy_font.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "base/names.hpp"
#include "base/parallel.hpp"
#include "io/preview/axes.hpp"
#include "io/preview/canvas.hpp"
#include "io/preview/splats.hpp"
#include "strew/io.hpp"

namespace strew::preview {
namespace {

constexpr Colour kText = rgb(0x22252A);
constexpr int kMargin = 8;
constexpr int kSwatch = 8;
constexpr int kSpace = 5;
constexpr int kGap = 14;

std::string length_text(double metres) {
  return metres >= 1000 ? fmt::format("{:g} km", metres / 1000) : fmt::format("{:g} m", metres);
}

std::string shortened(const std::string& text, int width) {
  std::string letters = drawable(text.substr(0, 1000));
  if (text_width(letters) <= width) {
    return letters;
  }
  while (!letters.empty() && text_width(letters + "...") > width) {
    letters.pop_back();
  }
  return letters + "...";
}

}  // namespace

std::string drawable(std::string_view text) {
  // U+00C0 to U+00FF, whose first byte in UTF-8 is 0xC3.
  constexpr std::string_view kLatin =
      "AAAAAAACEEEEIIIIDNOOOOOxOUUUUYPsaaaaaaaceeeeiiiidnooooo/ouuuuypy";
  std::string letters;
  unsigned char before = 0;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 0x80 || code >= 0xC0) {
      letters += code >= ' ' && code <= '~' ? letter : '?';
    } else if (before == 0xC3) {
      letters.back() = kLatin[code - 0x80];
    }
    before = code;
  }
  return letters;
}

int text_width(std::string_view text) { return stb_easy_font_width(drawable(text).data()); }

Canvas::Canvas(int columns, int rows, Colour paper)
    : image_{columns, rows, 3, std::vector<float>(std::size_t{3} * columns * rows)} {
  fill({0, 0, columns, rows}, paper);
}

void Canvas::blend(int column, int row, Colour colour, float opacity) {
  if (column < 0 || row < 0 || column >= image_.columns || row >= image_.rows) {
    return;
  }
  float* pixel = &image_.values[3 * (static_cast<std::size_t>(row) * image_.columns + column)];
  const Colour mixed = mix({pixel[0], pixel[1], pixel[2]}, colour, opacity);
  pixel[0] = mixed.red;
  pixel[1] = mixed.green;
  pixel[2] = mixed.blue;
}

void Canvas::fill(const Window& box, Colour colour) {
  for (int row = box.row; row < box.row + box.rows; ++row) {
    for (int column = box.column; column < box.column + box.columns; ++column) {
      blend(column, row, colour);
    }
  }
}

void Canvas::write(int column, int row, std::string_view text, int scale, Colour colour) {
  struct Vertex {
    float x, y, z;
    std::uint32_t colour;
  };
  constexpr std::size_t kMostStrokesInALetter = 16;
  std::string letters = drawable(text);
  std::vector<Vertex> vertices(4 * kMostStrokesInALetter * letters.size());
  const int strokes = stb_easy_font_print(0, 0, letters.data(), nullptr, vertices.data(),
                                          static_cast<int>(vertices.size() * sizeof(Vertex)));
  for (int stroke = 0; stroke < strokes; ++stroke) {
    const Vertex& from = vertices[4 * stroke];
    const Vertex& to = vertices[4 * stroke + 2];
    fill({column + scale * static_cast<int>(from.x), row + scale * static_cast<int>(from.y),
          scale * static_cast<int>(to.x - from.x), scale * static_cast<int>(to.y - from.y)},
         colour);
  }
}

Legend::Legend(std::vector<LegendEntry> entries, const MapFrame& frame, int width,
               double contour_step, Space space, int gap)
    : scale_(font_scale(width)),
      width_(width / scale_),
      top_(frame.pixels.row + frame.pixels.rows + gap),
      next_{kMargin, kMargin},
      entries_(std::move(entries)) {
  for (LegendEntry& entry : entries_) {
    const int rest = kSwatch + 2 * kSpace + text_width(entry.detail);
    entry.name = shortened(entry.name, width_ - 2 * kMargin - rest);
    entry_spots_.push_back(claim(rest + text_width(entry.name)));
  }
  new_line();

  const double metres = round_step(frame.step().x * width / 5);
  const auto bar_pixels = static_cast<int>(std::lround(metres / frame.step().x));
  const int bar_room = bar_pixels / scale_ + kSpace;
  const Spot bar = claim(bar_room + text_width(length_text(metres)));
  bar_ = {bar.x * scale_, top_ + (bar.y + 2) * scale_, bar_pixels, 3 * scale_};
  notes_.emplace_back(Spot{bar.x + bar_room, bar.y}, length_text(metres));

  const Region region = region_in(space, frame.region);
  const bool z_is_up = position_in(space, {0, 1, 0}).z != 0;
  std::vector<std::string> notes{
      fmt::format("x {:.9g} to {:.9g}", region.x0 + 0, region.x1 + 0),
      fmt::format("{} {:.9g} to {:.9g}", z_is_up ? 'y' : 'z', region.z0 + 0, region.z1 + 0)};
  if (contour_step > 0) {
    notes.push_back("contours every " + length_text(contour_step));
  }
  for (const std::string& note : notes) {
    notes_.emplace_back(claim(text_width(note)), note);
  }
  height_ = (next_.y + kSwatch + kMargin) * scale_;
}

Legend::Spot Legend::claim(int width) {
  if (next_.x + width > width_ - kMargin) {
    new_line();
  }
  const Spot spot = next_;
  next_.x += width + kGap;
  return spot;
}

void Legend::new_line() {
  if (next_.x > kMargin) {
    next_ = {kMargin, next_.y + kLineHeight + 2};
  }
}

void Legend::paint(Canvas& canvas) const {
  const auto write = [&](int x, int y, const std::string& text, Colour colour) {
    canvas.write(x * scale_, top_ + y * scale_, text, scale_, colour);
  };
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const LegendEntry& entry = entries_[i];
    const auto [x, y] = entry_spots_[i];
    const int side = kSwatch * scale_;
    // An edge, so that a white swatch shows.
    canvas.fill({x * scale_ - 1, top_ + y * scale_ - 1, side + 2, side + 2}, kFaintText);
    for (int row = 0; row < side; ++row) {
      for (int column = 0; column < side; ++column) {
        canvas.blend(x * scale_ + column, top_ + y * scale_ + row,
                     entry.swatch(column, row, static_cast<float>(column + 1) / side));
      }
    }
    write(x + kSwatch + kSpace, y, entry.name, kText);
    write(x + kSwatch + 2 * kSpace + text_width(entry.name), y, entry.detail, kFaintText);
  }
  canvas.fill(bar_, kText);
  for (const auto& [spot, text] : notes_) {
    write(spot.x, spot.y, text, kFaintText);
  }
}

}  // namespace strew::preview

namespace strew {
namespace {

using namespace preview;

constexpr Colour kLowland = rgb(0xE4E4CE);
constexpr Colour kUpland = rgb(0xF0E8DE);
constexpr Colour kShadow = rgb(0x4C5468);
constexpr Colour kWhite = rgb(0xFFFFFF);
constexpr Colour kContour = rgb(0x7A6248);

// The share of the full value at a point; 0 outside the overlay.
float overlay_share(const PreviewOverlay& overlay, MapPoint point) {
  const Image& image = overlay.image;
  const Region& region = overlay.region;
  const double u = (point.x - region.x0) / (region.x1 - region.x0);
  const double v = (point.z - region.z0) / (region.z1 - region.z0);
  if (!(u >= 0 && u <= 1 && v >= 0 && v <= 1)) {
    return 0;
  }
  const double x = u * (image.columns - 1);
  const double y = v * (image.rows - 1);
  const auto at = [&](double column, double row) {
    const auto index =
        static_cast<std::size_t>(row) * image.columns + static_cast<std::size_t>(column);
    const double value = image.values[index * image.channels] / overlay.full;
    return value > 0 ? std::min(value, 1.0) : 0.0;
  };
  const auto along = [&](double row) {
    const double left = at(std::floor(x), row);
    return left + (at(std::ceil(x), row) - left) * (x - std::floor(x));
  };
  const double top = along(std::floor(y));
  return static_cast<float>(top + (along(std::ceil(y)) - top) * (y - std::floor(y)));
}

Colour with_overlay(Colour ground, float share) {
  const Colour wash = mix(rgb(0xFFD23C), rgb(0xE0244A), share);
  return mix(ground, wash, 0.65F * std::sqrt(share));
}

// The hatching of ground that is not there.
Colour hole_colour(int column, int row) {
  return (column + row) % 8 < 2 ? rgb(0x55586A) : rgb(0x24262E);
}

// The ground: hill shading, contours, holes and an overlay.
class Relief {
 public:
  Relief(const Scene& scene, const MapFrame& frame, const Control& control)
      : frame_(frame), heights_(frame.size()) {
    const std::size_t threads = thread_count(control.threads);
    std::vector<int> rows(slot_count(threads));
    int next_row = 0;
    const auto start = [&](std::size_t slot) {
      return (rows[slot] = next_row++) < frame.pixels.rows;
    };
    const auto work = [&](std::size_t slot, std::size_t /*worker*/) {
      const int row = rows[slot];
      for (int column = 0; column < frame.pixels.columns; ++column) {
        const std::optional<GroundPoint> ground = scene.top_at(frame.centre_of(column, row));
        heights_[frame.index(column, row)] =
            ground ? static_cast<float>(ground->height) : std::numeric_limits<float>::quiet_NaN();
      }
    };
    run_in_order(threads, {start, work, [](std::size_t /*slot*/) {}, &control, [] { return 1.0; }});

    lowest_ = std::numeric_limits<float>::infinity();
    highest_ = -lowest_;
    for (const float height : heights_) {
      has_holes_ = has_holes_ || std::isnan(height);
      lowest_ = height < lowest_ ? height : lowest_;
      highest_ = height > highest_ ? height : highest_;
    }
    constexpr float kFlat = 0.01F;
    contour_step_ = highest_ - lowest_ > kFlat ? round_step((highest_ - lowest_) / 6.0) : 0;
  }

  [[nodiscard]] bool has_holes() const { return has_holes_; }
  // Metres between contours; 0 where the ground is flat or missing.
  [[nodiscard]] double contour_step() const { return contour_step_; }

  void paint(Canvas& canvas, const std::optional<PreviewOverlay>& overlay) const {
    for (int row = 0; row < frame_.pixels.rows; ++row) {
      for (int column = 0; column < frame_.pixels.columns; ++column) {
        Colour colour = hole_colour(column, row);
        if (!std::isnan(heights_[frame_.index(column, row)])) {
          colour =
              with_overlay(ground_colour(column, row),
                           overlay ? overlay_share(*overlay, frame_.centre_of(column, row)) : 0);
        }
        canvas.blend(frame_.pixels.column + column, frame_.pixels.row + row, colour);
      }
    }
  }

 private:
  // The rise in metres to the next column and the next row.
  [[nodiscard]] MapPoint rise_at(int column, int row) const {
    const float here = heights_[frame_.index(column, row)];
    // One-sided at the map's edge and beside holes.
    const auto rise = [&](int right, int down) {
      double sum = 0;
      int sides = 0;
      for (const int sign : {-1, 1}) {
        const int x = column + sign * right;
        const int y = row + sign * down;
        if (x >= 0 && y >= 0 && x < frame_.pixels.columns && y < frame_.pixels.rows &&
            !std::isnan(heights_[frame_.index(x, y)])) {
          sum += sign * (static_cast<double>(heights_[frame_.index(x, y)]) - here);
          ++sides;
        }
      }
      return sum / std::max(sides, 1);
    };
    return {rise(1, 0), rise(0, 1)};
  }

  [[nodiscard]] Colour ground_colour(int column, int row) const {
    const float height = heights_[frame_.index(column, row)];
    const MapPoint rise = rise_at(column, row);
    const MapPoint slope{rise.x / frame_.step().x, rise.z / frame_.step().z};
    // The light is at the top left, 45 degrees up; level ground gets 0.
    const auto light = static_cast<float>((0.5 * slope.x + 0.5 * slope.z + 0.707) /
                                              std::sqrt(1 + slope.x * slope.x + slope.z * slope.z) -
                                          0.707);
    const float altitude = contour_step_ > 0 ? (height - lowest_) / (highest_ - lowest_) : 0;
    const Colour tint = mix(kLowland, kUpland, altitude);
    const Colour shaded = light > 0 ? mix(tint, kWhite, 2.6F * light)
                                    : mix(tint, kShadow, std::min(-0.85F * light, 0.9F));
    const double steepness = std::sqrt(rise.x * rise.x + rise.z * rise.z);
    if (contour_step_ == 0 || steepness == 0) {
      return shaded;
    }
    const double pixels_away = std::abs(std::remainder(height, contour_step_)) / steepness;
    return mix(shaded, kContour, 0.28F * static_cast<float>(std::max(0.0, 1 - pixels_away)));
  }

  MapFrame frame_;
  std::vector<float> heights_;  // At pixel centres; NaN in holes.
  float lowest_ = 0, highest_ = 0;
  double contour_step_ = 0;
  bool has_holes_ = false;
};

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

Region shown_region(const Region& whole, const std::optional<Region>& wanted, Space space) {
  const Region asked = wanted.value_or(whole);
  const Region shown{std::max(asked.x0, whole.x0), std::max(asked.z0, whole.z0),
                     std::min(asked.x1, whole.x1), std::min(asked.z1, whole.z1)};
  if (!(shown.x1 - shown.x0 >= kPositionStep && shown.z1 - shown.z0 >= kPositionStep)) {
    const auto [x0, z0, x1, z1] = region_in(space, whole);
    throw Error(ErrorKind::usage, "region", "it holds none of the terrain",
                fmt::format("choose a part of {:.10g},{:.10g},{:.10g},{:.10g}", x0 + 0, z0 + 0,
                            x1 + 0, z1 + 0));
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

std::vector<LegendEntry> instance_entries(const Scene& scene, const Report& report,
                                          const PreviewOptions& options,
                                          const InstanceSplats& splats) {
  std::vector<LegendEntry> entries;
  const std::vector<LayerInfo>& layers = scene.info().layers;
  const std::vector<std::string>& chosen = options.scatter.layers;
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const std::string& name = layers[index].name;
    const LayerReport* counted = find_named(report.layers, name);
    if (counted == nullptr ||
        (!chosen.empty() && std::find(chosen.begin(), chosen.end(), name) == chosen.end())) {
      continue;
    }
    // Its place in the recipe tells it from others whose letters the font lacks.
    const bool legible = drawable(name).find('?') == std::string::npos;
    const std::string label = legible ? name : fmt::format("layers[{}] {}", index, name);
    const std::vector<InstanceSplats::Look>& looks = splats.looks(index);
    if (options.colors == PreviewColors::asset) {
      for (std::size_t asset = 0; asset < looks.size(); ++asset) {
        entries.push_back({fmt::format("{}/{}", label, layers[index].assets[asset].name),
                           with_commas(looks[asset].count),
                           [colour = looks[asset].colour](int, int, float) { return colour; }});
      }
      continue;
    }
    const auto stripes = [&looks](int, int, float across) {
      const auto stripe =
          static_cast<std::size_t>(0.999F * across * static_cast<float>(looks.size()));
      return looks.empty() ? kPaper : looks[stripe].colour;
    };
    entries.push_back({label, with_commas(counted->instances), stripes});
  }
  return entries;
}

// Fits the map, with room on its left for the coordinates. Returns the picture's width.
int lay_out(MapFrame& frame, const PreviewOptions& options) {
  frame.pixels = options.width ? fit(frame.region, *options.width, kMostPreviewWidth)
                               : fit(frame.region, kUsualSide, kUsualSide);
  const int scale = font_scale(options.width.value_or(frame.pixels.columns));
  const int gutter = Axes(frame, options.space, scale).width();
  const int width =
      options.width.value_or(std::max(frame.pixels.columns + gutter, kLeastPreviewWidth));
  if (options.width) {
    frame.pixels = fit(frame.region, width - gutter, kMostPreviewWidth);
  }
  frame.pixels.column = gutter + (width - gutter - frame.pixels.columns) / 2;
  return width;
}

}  // namespace

Preview draw_preview(const Scene& scene, const PreviewOptions& options) {
  check(options);
  MapFrame frame{shown_region(scene.info().region, options.scatter.region, options.space), {}};
  const int width = lay_out(frame, options);
  const Axes axes(frame, options.space, font_scale(options.width.value_or(frame.pixels.columns)));

  InstanceSplats splats(frame, scene.info(), options.colors);
  Report report = scatter(scene, splats, options.scatter);
  const Relief relief(scene, frame, options.scatter.control);

  std::vector<LegendEntry> entries = instance_entries(scene, report, options, splats);
  if (options.overlay) {
    entries.push_back({options.overlay->label, fmt::format("0 to {:.3g}", options.overlay->full),
                       [](int, int, float across) { return with_overlay(kWhite, across); }});
  }
  if (relief.has_holes()) {
    entries.push_back(
        {"no ground", "", [](int column, int row, float) { return hole_colour(column, row); }});
  }
  const Legend legend(std::move(entries), frame, width, relief.contour_step(), options.space,
                      axes.height());

  Canvas canvas(width, frame.pixels.rows + axes.height() + legend.height(), kPaper);
  relief.paint(canvas, options.overlay);
  splats.paint(canvas);
  axes.paint(canvas);
  legend.paint(canvas);
  return {std::move(canvas).finish(), frame.pixels, std::move(report)};
}

}  // namespace strew
