#include "io/preview/canvas.hpp"

#include <stb_easy_font.h>

#include <algorithm>

namespace strew::preview {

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

}  // namespace strew::preview
