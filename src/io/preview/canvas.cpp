#include "io/preview/canvas.hpp"

#include <fmt/core.h>
#include <stb_easy_font.h>

#include <algorithm>
#include <cmath>

namespace strew::preview {
namespace {

constexpr Colour kText = rgb(0x22252A);
constexpr Colour kFaintText = rgb(0x666A70);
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
               double contour_step)
    : scale_(std::max(1, (width + 320) / 640)),
      width_(width / scale_),
      top_(frame.pixels.row + frame.pixels.rows),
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

  const Region& region = frame.region;
  std::vector<std::string> notes{fmt::format("x {:.9g} to {:.9g}", region.x0, region.x1),
                                 fmt::format("z {:.9g} to {:.9g}", region.z0, region.z1)};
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
