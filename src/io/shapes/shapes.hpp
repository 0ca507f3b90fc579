// Shapes from GeoJSON (RFC 7946, and the older form with a "crs"). See docs/shapes.md.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "io/text/json.hpp"
#include "strew/recipe.hpp"

namespace strew {

/// Reads each file once, however many shapes draw on it.
class ShapeLoader {
 public:
  /// The terrain's heights, if it has any, are loaded.
  ShapeLoader(const Recipe& recipe, std::filesystem::path folder, Warnings& warnings)
      : recipe_(recipe), folder_(std::move(folder)), warnings_(warnings) {}

  /// Fills `shape.parts` from `shape.file`, unless it has them or names no file.
  void load(const std::string& name, Shape& shape);

 private:
  const Recipe& recipe_;
  std::filesystem::path folder_;
  Warnings& warnings_;
  std::map<std::filesystem::path, JsonValue> documents_;
};

/// Adds a filler over each group of polygons that touch or overlap, so that the distance inside
/// them is to the group's outline and not to a seam. Those far from `extent` are passed over.
void fill_seams(std::vector<Shape>& parts, const std::optional<Region>& extent);

/// Where a layer includes shapes that share a border, and meets them alike, gives the recipe their
/// union as one more shape, and has the layer include that too.
void join_included_shapes(Recipe& recipe);

// What files of instances share with shapes.

JsonValue read_geojson(const std::filesystem::path& path);

/// Such as "Feature" or "Point". Throws if it is none of GeoJSON's.
const std::string& geojson_type(const JsonValue& object);

/// The coordinate system that a document names; empty for none.
std::string declared_system(const JsonValue& document);

/// Whether a value is one of those that a `where` wants.
bool matches_any(const std::string& value, const std::vector<std::string>& wanted);

/// What a file's positions are.
struct MapReading {
  /// Empty for the terrain's own; absent for the recipe's x and z.
  std::optional<std::string> crs;
  std::string description;
};

/// By its `coordinates` and `crs`, the system that it declares, and the bounds of its numbers.
MapReading reading_of(const Terrain& terrain, const ShapeFile& keys, const std::string& declared,
                      const Region& bounds, const std::string& file);

// OpenStreetMap's conventions.

/// A feature's properties as text, with the tags that exporters nest in "tags" or "other_tags".
using Properties = std::map<std::string, std::string, std::less<>>;
Properties properties_of(const JsonValue& feature);

/// Metres, from such as 3.5, "2,5 m", "40 ft" or "12'6\"". Of a range or a list, the greatest.
std::optional<double> parse_width(std::string_view text);

/// Whether a closed way with these tags is a line, as a ring road is. Nothing if they do not say.
std::optional<bool> is_closed_line(const Properties& tags);

}  // namespace strew
