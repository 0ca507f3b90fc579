// What the columns of a sheet mean, and how its numbers are written.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/from_chars.hpp"
#include "io/instances/rows.hpp"
#include "io/shapes/shapes.hpp"

namespace strew {

/// A column's index in the header.
using SheetColumn = std::optional<std::size_t>;

/// Reads numbers as spreadsheets and people write them.
class NumberStyle {
 public:
  NumberStyle() = default;
  /// `cells` are some of the file's numbers, which may show its decimal point.
  NumberStyle(std::optional<bool> decimal_comma, bool semicolons,
              const std::vector<std::string>& cells);

  /// Nothing if it is no number, or is ambiguous.
  [[nodiscard]] std::optional<double> parse(std::string_view cell) const;
  /// The quick way, for a number as programs write it. NaN for anything else.
  [[nodiscard]] double parse_plain(std::string_view cell) const {
    double number = NAN;
    const char* end = cell.data() + cell.size();
    return !commas_ && number_from_chars(cell.data(), end, number).ptr == end ? number : NAN;
  }
  /// Whether it could be a fraction or thousands, such as 1,250.
  [[nodiscard]] bool is_ambiguous(std::string_view cell) const;

 private:
  std::optional<bool> told_;
  bool commas_ = false;  // The file has decimal commas.
  bool comma_is_usual_ = false;
};

/// Whether a cell says that there is no value.
bool is_blank_cell(std::string_view cell);

struct SheetColumns {
  struct Filter {
    std::size_t column;
    std::string name;
    std::vector<std::string> wanted;
  };

  /// The two level axes: x and z, x and y where z is up, or east and north.
  std::array<std::size_t, 2> level{};
  SheetColumn up, asset, id, layer, space, yaw, height, scale;
  std::optional<std::array<std::size_t, 3>> scales;
  std::optional<std::array<std::size_t, 4>> rotation;
  std::vector<std::size_t> values;  ///< The components of `attributes`.
  std::vector<AttributeInfo> attributes;
  std::vector<Filter> filters;

  MapReading reading;
  bool degrees = false;
  Space axes = Space::gltf;
  double unit = 1;         ///< Multiplies positions, before the space's own units are undone.
  double height_unit = 1;  ///< Metres.
  NumberStyle numbers;
};

/// `sample` has the texts of the first rows. Throws a usage error if a column is missing, or if
/// what the positions are is a guess.
SheetColumns find_sheet_columns(const Terrain& terrain, const From& from, const Sheet& sheet,
                                const std::vector<std::vector<std::string>>& sample);

}  // namespace strew
