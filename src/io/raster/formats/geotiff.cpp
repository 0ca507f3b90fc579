#include "io/raster/formats/geotiff.hpp"

#include <fmt/core.h>

#include <cmath>

#include "io/text/text.hpp"

namespace strew::raster {
namespace {

enum Key {
  kModel = 1024,
  kRasterType = 1025,
  kGeographicSystem = 2048,
  kProjectedSystem = 3072,
  kLinearUnit = 3076,
  kVerticalSystem = 4096,
  kVerticalUnit = 4099
};

constexpr int kProjected = 1;
constexpr int kGeographic = 2;
constexpr int kPixelIsPoint = 2;
constexpr int kUserDefined = 32767;

// 0 if the key is absent, or its value lies in another tag.
int value_of(const GeoTags& tags, Key key) {
  for (std::size_t at = 4; at + 4 <= tags.keys.size(); at += 4) {
    if (tags.keys[at] == key && tags.keys[at + 1] == 0) {
      return tags.keys[at + 3];
    }
  }
  return 0;
}

std::optional<Unit> unit_of(int code) {
  switch (code) {
    case 9001:
      return Unit::metres;
    case 9002:
      return Unit::feet;
    case 9003:
      return Unit::us_survey_feet;
    default:
      return std::nullopt;
  }
}

// The text of the first band's <Item ... role="ROLE">.
std::string_view metadata_item(std::string_view xml, std::string_view role) {
  const std::size_t item = xml.find(fmt::format("sample=\"0\" role=\"{}\"", role));
  const std::size_t start = item < xml.size() ? xml.find('>', item) : item;
  return start < xml.size() ? xml.substr(start + 1, xml.find('<', start) - start - 1) : "";
}

std::optional<Unit> height_units_of(const GeoTags& tags) {
  const std::string name = lower_case(metadata_item(tags.metadata, "unittype"));
  if (name.find("foot") != std::string::npos || name.find("feet") != std::string::npos ||
      name.find("ft") != std::string::npos) {
    return name.find("us") != std::string::npos ? Unit::us_survey_feet : Unit::feet;
  }
  if (const std::optional<Unit> unit = unit_of(value_of(tags, kVerticalUnit))) {
    return unit;
  }
  // Newer files name only the vertical system. These are NAVD88's and NGVD29's in feet.
  switch (value_of(tags, kVerticalSystem)) {
    case 0:
      return name.starts_with('m') ? std::optional(Unit::metres) : std::nullopt;
    case 5702:
    case 6360:
      return Unit::us_survey_feet;
    case 8228:
      return Unit::feet;
    default:
      return Unit::metres;
  }
}

std::optional<MapGrid> grid_of(const GeoTags& tags) {
  // East and north of pixel coordinates: three numbers each, for column, row and 1.
  std::array<double, 6> map{};
  if (tags.pixel_scale.size() >= 2) {
    std::vector<double> tie = tags.tie_points;
    tie.resize(6);
    const MapPoint scale{tags.pixel_scale[0], tags.pixel_scale[1]};
    map = {scale.x, 0, tie[3] - tie[0] * scale.x, 0, -scale.z, tie[4] + tie[1] * scale.z};
  } else if (tags.matrix.size() == 16) {
    const std::vector<double>& m = tags.matrix;
    map = {m[0], m[1], m[3], m[4], m[5], m[7]};
  }
  const double centre = value_of(tags, kRasterType) == kPixelIsPoint ? 0 : 0.5;
  MapGrid grid{{.east = map[2] + centre * (map[0] + map[1]),
                .north = map[5] + centre * (map[3] + map[4]),
                .east_step = map[0],
                .north_step = map[4]},
               std::sqrt(map[0] * map[0] + map[3] * map[3]),
               std::sqrt(map[1] * map[1] + map[4] * map[4])};
  if (!std::isnormal(grid.cell_width) || !std::isnormal(grid.cell_height)) {
    return std::nullopt;
  }
  grid.rotated = map[1] != 0 || map[3] != 0;

  const int model = value_of(tags, kModel);
  const int system = value_of(tags, model == kGeographic ? kGeographicSystem : kProjectedSystem);
  if (system != 0 && system != kUserDefined) {
    grid.georeference.crs = fmt::format("EPSG:{}", system);
  }
  grid.units = model == kGeographic ? Unit::degrees : unit_of(value_of(tags, kLinearUnit));
  if (!grid.units && model == kProjected) {
    grid.units = Unit::metres;
  }
  return grid;
}

}  // namespace

void apply_geo_tags(const GeoTags& tags, StoredImage& image) {
  image.grid = grid_of(tags);
  if (!tags.no_data.empty()) {
    image.no_data = parse_number(tags.no_data).value_or(std::nan(""));
  }
  const std::optional<double> scale = parse_number(metadata_item(tags.metadata, "scale"));
  const std::optional<double> offset = parse_number(metadata_item(tags.metadata, "offset"));
  image.scale = scale && std::isnormal(*scale) ? *scale : 1;
  image.offset = offset && std::isfinite(*offset) ? *offset : 0;
  image.height_units = height_units_of(tags);
  // Picture programs write unsigned samples, so signed ones come from a survey.
  const bool is_signed = image.type == SampleType::i16 || image.type == SampleType::i32;
  image.is_elevation = image.grid || scale || offset || is_signed;
  if (image.grid) {
    image.format = "GeoTIFF";
  }
}

}  // namespace strew::raster
