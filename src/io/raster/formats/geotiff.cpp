// What places a raster and scales its values: GeoTIFF's tags, and GDAL's XML in a tag or a sidecar.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <tuple>

#include "io/raster/formats/formats.hpp"
#include "io/text/text.hpp"

namespace strew::raster {
namespace {

// A band's unit is free text, so PROJ's table of units does not help.
std::optional<double> unit_named(std::string_view text) {
  const std::string name = lower_case(trimmed(text));
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  if (has("foot") || has("feet") || has("ft")) {
    return has("us") ? geo::kUsSurveyFoot : 0.3048;
  }
  constexpr std::array<std::tuple<std::string_view, std::string_view, double>, 5> kMetric = {
      {{"mm", "millim", 0.001},
       {"cm", "centim", 0.01},
       {"dm", "decim", 0.1},
       {"km", "kilom", 1000},
       {"m", "m", 1}}};
  for (const auto& [symbol, start, metres] : kMetric) {
    if (name == symbol || name.starts_with(start)) {
      return metres;
    }
  }
  return std::nullopt;
}

// Of the first band. Each is empty where it is not given.
struct BandTexts {
  std::string_view no_data, scale, offset, unit;
};

void apply_band(const BandTexts& band, StoredImage& image) {
  if (!band.no_data.empty()) {
    image.no_data = parse_number(band.no_data).value_or(std::nan(""));
  }
  const std::optional<double> scale = parse_number(band.scale);
  const std::optional<double> offset = parse_number(band.offset);
  image.scale = scale && std::isnormal(*scale) ? *scale : image.scale;
  image.offset = offset.value_or(image.offset);
  image.is_elevation |= scale || offset;
  if (const std::optional<double> unit = unit_named(band.unit)) {
    image.height_unit = unit;
  }
}

// From GDAL's six terms: east at the corner, and for a column and a row; then the same of north.
// The first sample lies `centre` of a cell from that corner.
std::optional<Georeference> grid_from(const std::array<double, 6>& terms, double centre) {
  const Georeference grid{.east = terms[0] + centre * (terms[1] + terms[2]),
                          .north = terms[3] + centre * (terms[4] + terms[5]),
                          .east_step = terms[1],
                          .north_step = terms[5],
                          .east_per_row = terms[2],
                          .north_per_column = terms[4]};
  return spans_ground(grid) ? std::optional(grid) : std::nullopt;
}

}  // namespace

bool spans_ground(const Georeference& grid) {
  return std::isfinite(grid.east + grid.north) &&
         std::isnormal(grid.east_step * grid.north_step -
                       grid.east_per_row * grid.north_per_column);
}

void apply_geo_tags(const GeoTags& tags, StoredImage& image) {
  const auto [crs, pixel_is_point] = geo::read_geo_keys(tags.keys);
  image.crs = crs;
  std::array<double, 6> terms{};
  if (tags.pixel_scale.size() >= 2) {
    std::vector<double> tie = tags.tie_points;
    tie.resize(6);
    // Writers that give a negative height mean north up all the same.
    const MapPoint cell{tags.pixel_scale[0], std::abs(tags.pixel_scale[1])};
    terms = {tie[3] - tie[0] * cell.x, cell.x, 0, tie[4] + tie[1] * cell.z, 0, -cell.z};
    // In GeoTIFF 1.1, with a vertical system, the third axis holds the scale and the offset.
    if (crs.height_unit && tags.keys.directory[2] > 0 && tags.pixel_scale.size() > 2 &&
        std::isnormal(tags.pixel_scale[2]) && std::isfinite(tie[2] + tie[5])) {
      image.scale = tags.pixel_scale[2];
      image.offset = tie[5] - tie[2] * image.scale;
    }
  } else if (const std::vector<double>& matrix = tags.matrix; matrix.size() == 16) {
    terms = {matrix[3], matrix[0], matrix[1], matrix[7], matrix[4], matrix[5]};
  }
  image.grid = grid_from(terms, pixel_is_point ? 0 : 0.5);
  image.has_control_points = tags.tie_points.size() > 6;

  pugi::xml_document metadata;
  metadata.load_string(tags.metadata.c_str());
  const auto item = [&](std::string_view role) -> std::string_view {
    for (const pugi::xml_node node : metadata.document_element().children("Item")) {
      if (node.attribute("sample").as_int(-1) == 0 && node.attribute("role").value() == role) {
        return node.child_value();
      }
    }
    return "";
  };
  apply_band({tags.no_data, item("scale"), item("offset"), item("unittype")}, image);
  // Picture programs write unsigned samples, so signed ones come from a survey.
  image.is_elevation |=
      image.grid || image.type == SampleType::i16 || image.type == SampleType::i32;
  if (image.grid) {
    image.format = "GeoTIFF";
  }
}

void read_aux_xml(Bytes bytes, const std::string& place, StoredImage& image) {
  pugi::xml_document document;
  if (const pugi::xml_parse_result result = document.load_buffer(bytes.data(), bytes.size());
      !result) {
    throw Error(ErrorKind::input, place,
                fmt::format("its XML is damaged: {}", result.description()),
                "copy it again, or remove it");
  }
  const pugi::xml_node root = document.child("PAMDataset");
  const pugi::xml_node arcgis =
      root.find_child_by_attribute("Metadata", "domain", "xml:ESRI").child("GeodataXform");
  for (const char* wkt :
       {arcgis.child("SpatialReference").child_value("WKT"), root.child_value("SRS")}) {
    // ArcGIS gives a GUID in braces for a system that it does not know.
    if (*wkt != '\0' && *wkt != '{') {
      image.crs = geo::parse_crs(wkt, place);
    }
  }
  if (std::string text = root.child_value("GeoTransform"); !text.empty()) {
    std::replace(text.begin(), text.end(), ',', '\n');
    const std::vector<std::string_view> numbers = split_lines(text);
    std::array<double, 6> terms{};
    for (std::size_t at = 0; at < terms.size() && numbers.size() == terms.size(); ++at) {
      terms[at] = parse_number(numbers[at]).value_or(std::nan(""));
    }
    if (terms != std::array<double, 6>{0, 1, 0, 0, 0, 1}) {  // This is GDAL's word for none.
      image.grid = grid_from(terms, 0.5);
      if (!image.grid) {
        throw_damaged(place, "its GeoTransform is not one of a grid");
      }
    }
  }
  image.has_control_points |= root.child("GCPList") || arcgis.child("SourceGCPs");
  const pugi::xml_node band = root.find_child_by_attribute("PAMRasterBand", "band", "1");
  apply_band({band.child_value("NoDataValue"), band.child_value("Scale"),
              band.child_value("Offset"), band.child_value("UnitType")},
             image);
}

}  // namespace strew::raster
