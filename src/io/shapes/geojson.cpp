#include "io/shapes/geojson.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/from_chars.hpp"
#include "base/suggest.hpp"
#include "io/file/files.hpp"
#include "io/shapes/projection.hpp"
#include "math/bounds.hpp"
#include "recipe/terrain_keys.hpp"

namespace strew {
namespace {

constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 28U;

std::optional<JsonValue> given(const JsonValue& object, std::string_view key) {
  const std::optional<JsonValue> value = object.find(key);
  return value && !value->is(JsonType::null) ? value : std::nullopt;
}

const std::string& type_of(const JsonValue& object) {
  static const std::vector<std::string> types{
      "FeatureCollection", "Feature", "Point",        "MultiPoint",        "LineString",
      "MultiLineString",   "Polygon", "MultiPolygon", "GeometryCollection"};
  return types[object.at("type").choice(types)];
}

std::optional<JsonValue> property_of(const JsonValue& feature, const std::string& name) {
  const std::optional<JsonValue> properties = given(feature, "properties");
  const std::optional<JsonValue> property = properties ? given(*properties, name) : std::nullopt;
  return property || name != "id" ? property : given(feature, "id");
}

// The number that a text starts with, and what follows it.
std::pair<std::optional<double>, std::string_view> leading_number(std::string_view text) {
  double number = 0;
  const auto [end, fault] = number_from_chars(text.data(), text.data() + text.size(), number);
  return {fault == std::errc{} ? std::optional(number) : std::nullopt,
          text.substr(end - text.data())};
}

std::string text_of(const JsonValue& value) {
  return value.is(JsonType::text)      ? value.text()
         : value.is(JsonType::number)  ? fmt::format("{}", value.number())
         : value.is(JsonType::boolean) ? (value.boolean() ? "true" : "false")
                                       : "";
}

bool matches(const JsonValue& value, const std::string& wanted) {
  const auto [number, rest] = leading_number(wanted);
  return value.is(JsonType::number) ? rest.empty() && number == value.number()
                                    : text_of(value) == wanted;
}

template <class Visit>
void for_each_point(std::vector<Shape>& parts, const Visit& visit) {
  for (Shape& part : parts) {
    if (part.circle) {
      visit(*part.circle);
    }
    std::for_each(part.path.begin(), part.path.end(), visit);
    std::for_each(part.polygon.begin(), part.polygon.end(), visit);
    for (std::vector<MapPoint>& hole : part.holes) {
      std::for_each(hole.begin(), hole.end(), visit);
    }
  }
}

// Gathers the chosen features as parts, still in the file's coordinates.
class FeatureReader {
 public:
  explicit FeatureReader(const Shape& shape) : shape_(shape) {}

  void read(const JsonValue& object) {
    const std::string& type = type_of(object);
    if (type == "FeatureCollection") {
      for (const JsonValue& feature : object.at("features").items()) {
        read(feature);
      }
    } else if (is_chosen(object)) {
      const auto geometry = type == "Feature" ? given(object, "geometry") : object;
      if (geometry) {
        read_geometry(*geometry, object);
      }
    }
  }

  /// Why there are no parts.
  [[nodiscard]] Message emptiness(const std::string& file) const {
    for (const auto& [name, values] : shape_.file.where) {
      const std::string wanted = values.empty() ? "" : values.front();
      const auto seen = seen_.find(name);
      if (seen == seen_.end()) {
        return {file, fmt::format("no feature has a property \"{}\"", name),
                suggest_name(name, {names_.begin(), names_.end()})};
      }
      if (!seen->second.contains(wanted)) {
        return {file, fmt::format(R"(no feature's "{}" is "{}")", name, wanted),
                suggest_name(wanted, {seen->second.begin(), seen->second.end()})};
      }
    }
    return {file, "nothing in it was chosen, so the shape is empty",
            shape_.file.where.empty() ? "export it again with its features" : "loosen \"where\""};
  }

  std::vector<Shape> parts;
  std::size_t bare_points = 0;  ///< Those left out for want of a radius.

 private:
  bool is_chosen(const JsonValue& feature) {
    bool chosen = true;
    for (const auto& [name, wanted] : shape_.file.where) {
      const std::optional<JsonValue> property = property_of(feature, name);
      chosen = chosen && property &&
               std::any_of(wanted.begin(), wanted.end(),
                           [&](const std::string& value) { return matches(*property, value); });
      if (property) {
        seen_[name].insert(text_of(*property));
      } else if (const auto properties = given(feature, "properties");
                 properties && parts.empty()) {
        for (const JsonValue& other : properties->members()) {
          names_.insert(other.key());
        }
      }
    }
    return chosen;
  }

  void read_geometry(const JsonValue& geometry, const JsonValue& feature) {
    const std::string& type = type_of(geometry);
    if (type.starts_with("Feature")) {
      geometry.refuse("a geometry");
    }
    if (type == "GeometryCollection") {
      for (const JsonValue& member : geometry.at("geometries").items()) {
        read_geometry(member, feature);
      }
      return;
    }
    const JsonValue coordinates = geometry.at("coordinates");
    for (const JsonValue& one :
         type.starts_with("Multi") ? coordinates.items() : std::vector{coordinates}) {
      if (one.items().empty()) {
        continue;
      }
      if (type.ends_with("Point")) {
        add_point(one);
      } else if (type.ends_with("LineString")) {
        parts.push_back(
            {.path = points_of(one, 2), .width = width_of(feature), .smooth = shape_.smooth});
      } else {
        add_polygon(one);
      }
    }
  }

  // Heights and measures may follow the two coordinates.
  static MapPoint point_of(const JsonValue& position) {
    const std::vector<JsonValue> numbers = position.items();
    if (numbers.size() < 2) {
      position.refuse("a position, [x, y]");
    }
    return {numbers[0].number(), numbers[1].number()};
  }

  static std::vector<MapPoint> points_of(const JsonValue& list, std::size_t fewest) {
    std::vector<MapPoint> points;
    for (const JsonValue& position : list.items()) {
      points.push_back(point_of(position));
    }
    const bool repeats = fewest == 3 && !points.empty() && points.front() == points.back();
    if (points.size() < fewest + (repeats ? 1 : 0)) {
      list.fail(fmt::format("it has fewer than {} points", fewest), "mend or remove the feature");
    }
    return points;
  }

  void add_point(const JsonValue& position) {
    if (shape_.radius) {
      parts.push_back({.circle = point_of(position), .radius = shape_.radius});
    } else {
      ++bare_points;
    }
  }

  void add_polygon(const JsonValue& rings) {
    Shape polygon{.smooth = shape_.smooth};
    for (const JsonValue& ring : rings.items()) {
      (polygon.polygon.empty() ? polygon.polygon : polygon.holes.emplace_back()) =
          points_of(ring, 3);
    }
    parts.push_back(std::move(polygon));
  }

  // OpenStreetMap's widths are text, such as "3.5" or "4 m".
  [[nodiscard]] std::optional<double> width_of(const JsonValue& feature) const {
    const std::string& name = shape_.file.width_property;
    const auto property = name.empty() ? std::nullopt : property_of(feature, name);
    if (!property && !name.empty() && !shape_.width) {
      feature.fail(fmt::format("this line has no property \"{}\"", name),
                   "give the shape a \"width\" for such lines");
    }
    if (!property) {
      return shape_.width;
    }
    const std::string text = text_of(*property);
    const auto [width, unit] = leading_number(trimmed(text));
    if (!width || !kWidthLimits.allow(*width) || !(unit.empty() || trimmed(unit) == "m")) {
      property->refuse("a width in metres");
    }
    return width;
  }

  const Shape& shape_;
  std::map<std::string, std::set<std::string>> seen_;  // The values of the properties asked for.
  std::set<std::string> names_;                        // Of the others.
};

std::string declared_system(const JsonValue& document) {
  const auto crs = given(document, "crs");
  const auto properties = crs ? given(*crs, "properties") : std::nullopt;
  const auto name = properties ? given(*properties, "name") : std::nullopt;
  return name ? name->text() : "";
}

Region bounds_of(std::vector<Shape>& parts) {
  std::optional<Region> bounds;
  for_each_point(parts, [&](const MapPoint& point) {
    const Region own{point.x, point.z, point.x, point.z};
    bounds = hull(bounds.value_or(own), own);
  });
  return bounds.value_or(Region{});
}

void place_on_terrain(std::vector<Shape>& parts, const ShapePlacement& placement,
                      const Terrain& terrain, const std::string& file, Warnings& warnings) {
  for_each_point(parts, [&](MapPoint& point) {
    const MapPoint placed = placement.to_world(point);
    if (!within(kFarthestPosition).allow(placed.x) || !within(kFarthestPosition).allow(placed.z)) {
      throw Error(ErrorKind::input, file,
                  fmt::format("the position [{}, {}] lies beyond any world", point.x, point.z),
                  R"(crop the file to the terrain, or say what its "coordinates" are)");
    }
    point = placed;
  });
  const Region bounds = bounds_of(parts);
  if (terrain.heights && !touch(bounds, frame_of(terrain).extent)) {
    warnings.push_back(
        {file,
         fmt::format("read as {}, it lies off the terrain, at x {:.0f} to {:.0f} and z {:.0f} to "
                     "{:.0f}",
                     placement.description(), bounds.x0, bounds.x1, bounds.z0, bounds.z1),
         R"(say what its "coordinates" are, or check that it is of this place)"});
  }
}

}  // namespace

void ShapeLoader::load(Shape& shape) {
  if (shape.parts || shape.file.path.empty()) {
    return;
  }
  const std::filesystem::path path = resolve_path(folder_, shape.file.path);
  const std::string file = path_text(path);
  if (!documents_.contains(path)) {
    documents_.emplace(path, read_json(path, ErrorKind::input, kMostBytes));
  }
  const JsonValue& document = documents_.at(path);
  FeatureReader reader(shape);
  reader.read(document);
  if (reader.bare_points > 0) {
    warnings_.push_back(
        {file, fmt::format("its points ({}) have no area, and were left out", reader.bare_points),
         "give the shape a \"radius\" for them"});
  } else if (reader.parts.empty()) {
    warnings_.push_back(reader.emptiness(file));
  }
  if (!reader.parts.empty()) {
    const ShapePlacement placement(
        terrain_,
        {file, shape.file.coordinates, declared_system(document), bounds_of(reader.parts)},
        warnings_);
    place_on_terrain(reader.parts, placement, terrain_, file, warnings_);
  }
  shape.parts = std::make_shared<const std::vector<Shape>>(std::move(reader.parts));
}

}  // namespace strew
