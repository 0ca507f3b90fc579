// Chooses a file's features, and lays them on the terrain.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "base/lists.hpp"
#include "base/names.hpp"
#include "io/file/files.hpp"
#include "io/geo/crs.hpp"
#include "io/shapes/shapes.hpp"
#include "math/vector.hpp"
#include "recipe/terrain_keys.hpp"

namespace strew {
namespace {

constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 28U;
constexpr std::string_view kGeometryKey = "$type";
constexpr const char* kWgs84 = "EPSG:4326";
constexpr const char* kOrOptional = R"(; if it may be missing here, add "optional": true)";

std::optional<JsonValue> given(const JsonValue& object, std::string_view key) {
  const std::optional<JsonValue> value = object.find(key);
  return value && !value->is(JsonType::null) ? value : std::nullopt;
}

bool matches(const std::string& value, const std::string& wanted) {
  return wanted == "*" || composed(value) == composed(wanted) ||
         (value.size() < 16 && parse_number(value) && parse_number(value) == parse_number(wanted));
}

// Calls `visit` with each run of a part's points.
void for_each_ring(Shape& part, const auto& visit) {
  if (part.circle) {
    visit(std::span(&*part.circle, 1));
  } else {
    visit(std::span(part.path.empty() ? part.polygon : part.path));
  }
  for (std::vector<MapPoint>& hole : part.holes) {
    visit(std::span(hole));
  }
}

Region bounds_of(std::span<Shape> parts) {
  std::optional<Region> bounds;
  for (Shape& part : parts) {
    for_each_ring(part, [&](std::span<MapPoint> points) {
      for (const auto& [x, z] : points) {
        bounds = hull(bounds.value_or(Region{x, z, x, z}), Region{x, z, x, z});
      }
    });
  }
  return bounds.value_or(Region{});
}

// Gathers the chosen features as parts, still in the file's coordinates.
class FeatureReader {
 public:
  explicit FeatureReader(const Shape& shape)
      : shape_(shape),
        width_key_(shape.file.width_property.empty() && !shape.width ? "width"
                                                                     : shape.file.width_property) {}

  void read(const JsonValue& object) {
    const std::string& type = geojson_type(object);
    if (type == "FeatureCollection") {
      for (const JsonValue& feature : object.at("features").items()) {
        read(feature);
      }
      return;
    }
    const Properties properties = properties_of(object);
    const auto geometry = type == "Feature" ? given(object, "geometry") : object;
    if (is_chosen(properties) && geometry) {
      read_geometry(*geometry, object, properties);
    }
  }

  /// Why there are no parts.
  [[nodiscard]] Message emptiness(const std::string& file) const {
    if (bare_points > 0) {
      return {file, "it has only points, which have no area", "give the shape a \"radius\""};
    }
    for (const auto& [name, wanted] : shape_.file.where) {
      const auto seen = seen_.find(name);
      if (seen == seen_.end() && name != kGeometryKey && !names_.empty()) {
        return {file, fmt::format("no feature has a property \"{}\"", name),
                suggest_name(name, {names_.begin(), names_.end()})};
      }
      const auto is_wanted = [&, &values = wanted](auto& value) {
        return matches_any(value, values);
      };
      if (seen != seen_.end() && !wanted.empty() &&
          std::none_of(seen->second.begin(), seen->second.end(), is_wanted)) {
        return {file, fmt::format(R"(no feature's "{}" is "{}")", name, wanted.front()),
                suggest_name(wanted.front(), {seen->second.begin(), seen->second.end()})};
      }
    }
    return {file, "nothing in it was chosen, so the shape is empty",
            shape_.file.where.empty() ? "export it again with its features" : "loosen \"where\""};
  }

  /// Throws if a value of "where" chooses nothing, and is one slip from a value that is left out.
  void check_spelling(const std::string& file) const {
    for (const auto& [name, wanted] : shape_.file.where) {
      const std::set<std::string>& seen = seen_.at(name);
      for (const std::string& value : wanted) {
        const auto is_it = [&](const std::string& other) { return matches(other, value); };
        for (const std::string& other :
             std::none_of(seen.begin(), seen.end(), is_it) ? seen : kNone) {
          if (is_one_slip(value, other) && !matches_any(other, wanted)) {
            throw Error(ErrorKind::usage, file,
                        fmt::format(R"(no feature's "{}" is "{}")", name, value),
                        fmt::format("did you mean \"{}\"{}", other, kOrOptional));
          }
        }
      }
    }
  }

  std::vector<Shape> parts;
  std::size_t bare_points = 0;             ///< Those left out for want of a radius.
  std::size_t untagged_polygons = 0;       ///< Taken as areas, though nothing says so.
  std::vector<JsonValue> widthless;        ///< Lines to which neither file nor shape gives a width.
  std::vector<std::string> unread_widths;  ///< The texts that were no width.

 private:
  inline static const std::set<std::string> kNone;

  // Words of some length that differ in case, or by one letter that is no digit.
  static bool is_one_slip(std::string_view typed, std::string_view known) {
    const std::string a = lower_case(typed);
    const std::string b = lower_case(known);
    const auto head = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
    const auto tail = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
    return a == b || (a.size() > 4 && a.find_first_of("0123456789") == std::string::npos &&
                      std::abs(std::ssize(a) - std::ssize(b)) <= 1 &&
                      head + tail + 1 >= std::max(std::ssize(a), std::ssize(b)));
  }

  bool is_chosen(const Properties& properties) {
    bool chosen = true;
    for (const auto& [name, wanted] : shape_.file.where) {
      if (const auto property = properties.find(name); property != properties.end()) {
        seen_[name].insert(property->second);
        chosen = chosen && matches_any(property->second, wanted);
      } else if (name != kGeometryKey) {
        chosen = false;
        for (auto other = properties.begin(); parts.empty() && other != properties.end(); ++other) {
          names_.insert(other->first);
        }
      }
    }
    return chosen;
  }

  bool is_chosen_type(const std::string& type) {
    const auto wanted = shape_.file.where.find(std::string(kGeometryKey));
    if (wanted == shape_.file.where.end()) {
      return true;
    }
    seen_[wanted->first].insert(type);
    return matches_any(type, wanted->second);
  }

  void read_geometry(const JsonValue& geometry, const JsonValue& feature,
                     const Properties& properties) {
    const std::string& type = geojson_type(geometry);
    if (type.starts_with("Feature")) {
      geometry.refuse("a geometry");
    }
    if (type == "GeometryCollection") {
      for (const JsonValue& member : geometry.at("geometries").items()) {
        read_geometry(member, feature, properties);
      }
      return;
    }
    const JsonValue coordinates = geometry.at("coordinates");
    const bool several = type.starts_with("Multi");
    const bool loops = type.ends_with("Polygon") && is_loop(properties);
    if (!is_chosen_type(loops ? "LineString" : type.substr(several ? 5 : 0))) {
      return;
    }
    for (const JsonValue& one : several ? coordinates.items() : std::vector{coordinates}) {
      if (one.items().empty()) {
        continue;
      }
      if (type.ends_with("Point")) {
        add_point(one);
      } else if (type.ends_with("LineString")) {
        add_line(points_of(one, 2), false, feature, properties);
      } else if (loops) {
        for (const JsonValue& ring : one.items()) {
          add_line(points_of(ring, 3), true, feature, properties);
        }
      } else {
        add_polygon(one);
        untagged_polygons += shape_.file.polygons || is_closed_line(properties).has_value() ? 0 : 1;
      }
    }
  }

  [[nodiscard]] bool is_loop(const Properties& properties) const {
    return shape_.file.polygons ? shape_.file.polygons == Polygons::outlines
                                : is_closed_line(properties).value_or(false);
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
    auto points = list_from<MapPoint>(
        list.items(), [&](const JsonValue& position) { return point_of(position); });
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

  void add_line(std::vector<MapPoint> points, bool closed, const JsonValue& feature,
                const Properties& properties) {
    std::optional<double> width;
    if (const auto text = properties.find(width_key_);
        !width_key_.empty() && text != properties.end() && !trimmed(text->second).empty()) {
      width = parse_width(text->second);
      if (!width || !kWidthLimits.allow(*width) || (*width == 0 && shape_.width)) {
        unread_widths.push_back(text->second);
        width.reset();
      }
    }
    if (!width && !shape_.width) {
      widthless.push_back(feature);
    }
    parts.push_back({.path = std::move(points),
                     .width = width ? width : shape_.width,
                     .closed = closed,
                     .smooth = shape_.smooth});
  }

  const Shape& shape_;
  std::string width_key_;                              // Empty if the shape's width serves all.
  std::map<std::string, std::set<std::string>> seen_;  // The values of the properties asked for.
  std::set<std::string> names_;                        // Of the others.
};

// Whether a layer needs the shape's lines to have a width. With a margin it gives them one itself.
bool needs_widths(const Recipe& recipe, const std::string& name, bool has_areas) {
  const auto excludes = [&](const ShapeUse& use) {
    return use.shape == name && use.margin <= 0 && use.falloff == 0;
  };
  const auto includes = [&](const ShapeUse& use) {
    return use.shape == name && use.margin >= 0 && !has_areas;
  };
  return std::any_of(recipe.layers.begin(), recipe.layers.end(), [&](const Layer& layer) {
    return std::any_of(layer.exclude.begin(), layer.exclude.end(), excludes) ||
           std::any_of(layer.include.begin(), layer.include.end(), includes);
  });
}

void check_features(const Recipe& recipe, const std::string& name, const Shape& shape,
                    const FeatureReader& features, const std::string& file, Warnings& warnings) {
  const auto lines = std::count_if(features.parts.begin(), features.parts.end(),
                                   [](const Shape& part) { return !part.path.empty(); });
  if (!features.widthless.empty() &&
      (!shape.file.width_property.empty() ||
       needs_widths(recipe, name, lines < std::ssize(features.parts)))) {
    throw Error(
        ErrorKind::usage, features.widthless.front().place(),
        fmt::format("this line has no width that can be read ({} of the {} have none)",
                    features.widthless.size(), lines),
        fmt::format(R"(add "width": 6{} to the shape, with the metres for such lines)",
                    shape.file.width_property.empty() && std::ssize(features.widthless) < lines
                        ? R"(, "width_property": "width")"
                        : ""));
  }
  if (shape.width > 0 && lines == 0 && features.untagged_polygons > 0) {
    throw Error(ErrorKind::usage, file, "the shape has a \"width\", but only polygons were chosen",
                R"(add "polygons": "outlines" if they are loops such as ring roads, or )"
                R"("polygons": "areas" for the ground inside them)");
  }
  if (!features.unread_widths.empty() && shape.width && !shape.file.optional) {
    warnings.push_back(
        {file,
         fmt::format("the shape's {} m stand for widths that cannot be read, such as "
                     "{} ({} in all)",
                     *shape.width, excerpt(features.unread_widths.front()),
                     features.unread_widths.size()),
         R"(mend them in the file, or add "optional": true)"});
  }
  if (features.bare_points > 0) {
    warnings.push_back(
        {file, fmt::format("its points ({}) have no area, and were left out", features.bare_points),
         R"(give the shape a "radius" for them, or add "$type": ["LineString", "Polygon"] to )"
         R"(its "where")"});
  }
}

bool could_be_degrees(const Region& bounds) {
  return bounds.x0 >= -360 && bounds.x1 <= 360 && bounds.z0 >= -90 && bounds.z1 <= 90;
}

// With no georeference, they can only be the recipe's x and z.
MapReading local_reading(const ShapeFile& keys, const std::string& declared, const Region& bounds,
                         const std::string& file) {
  const double extent = std::max(bounds.x1 - bounds.x0, bounds.z1 - bounds.z0);
  const bool says_degrees = declared.ends_with(":4326");
  const bool seems_degrees =
      could_be_degrees(bounds) && (says_degrees || (extent > 0 && extent < 0.5));
  if (keys.coordinates || !keys.crs.empty() || seems_degrees) {
    throw Error(
        ErrorKind::usage, file,
        fmt::format("it is in {}, but the heightmap does not say where on the Earth it lies",
                    could_be_degrees(bounds) ? "degrees" : "a map's system"),
        R"(use a georeferenced heightmap, or add "coordinates": "world" if its numbers are )"
        "the recipe's x and z");
  }
  return {std::nullopt, "the recipe's x and z"};
}

void lay_on_terrain(std::vector<Shape>& parts, const Terrain& terrain, const MapReading& reading,
                    const std::string& file) {
  for (Shape& part : parts) {
    for_each_ring(part, [&](std::span<MapPoint> points) {
      const std::vector<MapPoint> written(points.begin(), points.end());
      if (reading.crs) {
        geo::to_world(terrain, *reading.crs, points, file);
      }
      for (std::size_t i = 0; i < points.size(); ++i) {
        if (!within(kFarthestPosition).allow(points[i].x) ||
            !within(kFarthestPosition).allow(points[i].z)) {
          throw Error(ErrorKind::input, file,
                      fmt::format("read as {}, the position [{}, {}] lies beyond any world",
                                  reading.description, written[i].x, written[i].z),
                      R"(crop the file to the terrain, or give its system as "crs")");
        }
      }
    });
  }
}

// Nothing where plants may stand on surfaces, which can reach past the terrain.
std::optional<Region> ground_extent(const Recipe& recipe) {
  const bool on_surfaces =
      std::any_of(recipe.layers.begin(), recipe.layers.end(),
                  [](const Layer& layer) { return !layer.surfaces.on.empty(); });
  return recipe.terrain.heights && !on_surfaces ? std::optional(frame_of(recipe.terrain).extent)
                                                : std::nullopt;
}

bool any_touches(std::vector<Shape>& parts, const Region& extent) {
  return std::any_of(parts.begin(), parts.end(), [&](Shape& part) {
    const double spread = part.radius.value_or(part.width.value_or(0) / 2);
    return touch(grown(bounds_of(std::span(&part, 1)), spread), extent);
  });
}

}  // namespace

const std::string& geojson_type(const JsonValue& object) {
  static const std::vector<std::string> types{
      "FeatureCollection", "Feature", "Point",        "MultiPoint",        "LineString",
      "MultiLineString",   "Polygon", "MultiPolygon", "GeometryCollection"};
  return types[object.at("type").choice(types)];
}

JsonValue read_geojson(const std::filesystem::path& path) {
  refuse_foreign_format(path);
  JsonValue json = read_json(path, ErrorKind::input, kMostBytes);
  const std::optional<JsonValue> type = json.find("type");
  if (!type && json.find("elements")) {
    throw Error(ErrorKind::input, path_text(path), "it is Overpass JSON, and not GeoJSON",
                "export the query as GeoJSON, as overpass turbo can");
  }
  if (type ? type->text() == "Topology" : json.find("geometryType").has_value()) {
    throw Error(ErrorKind::input, path_text(path),
                fmt::format("it is {}, and not GeoJSON", type ? "TopoJSON" : "ESRI JSON"),
                fmt::format("convert it with `{}`, and use that", geojson_command(path)));
  }
  return json;
}

bool matches_any(const std::string& value, const std::vector<std::string>& wanted) {
  return std::any_of(wanted.begin(), wanted.end(),
                     [&](const std::string& one) { return matches(value, one); });
}

std::string declared_system(const JsonValue& document) {
  const auto crs = given(document, "crs");
  const auto properties = crs ? given(*crs, "properties") : std::nullopt;
  if (const auto code = properties ? given(*properties, "code") : std::nullopt) {
    return fmt::format("EPSG:{}", code->whole());
  }
  const auto name = properties ? given(*properties, "name") : std::nullopt;
  return !name ? "" : name->text().ends_with("CRS84") ? kWgs84 : name->text();
}

MapReading reading_of(const Terrain& terrain, const ShapeFile& keys, const std::string& declared,
                      const Region& bounds, const std::string& file) {
  if (keys.coordinates == Coordinates::world) {
    return {std::nullopt, "the recipe's x and z"};
  }
  if (!terrain.georeference) {
    return local_reading(keys, declared, bounds, file);
  }
  const Georeference& grid = *terrain.georeference;
  MapReading own{"", "the heightmap's east and north"};
  if (keys.coordinates == Coordinates::map) {
    return own;
  }
  const bool degrees = keys.coordinates == Coordinates::degrees || could_be_degrees(bounds);
  const std::string named = keys.crs.empty() ? declared : keys.crs;
  geo::Crs crs = named.empty() ? geo::Crs{} : geo::parse_crs(named, file);
  if (crs.definition.empty() || (keys.coordinates == Coordinates::degrees && !crs.geographic)) {
    crs = {.definition = kWgs84, .name = "longitude and latitude", .geographic = true};
  }
  // Programs name WGS 84 by default, whatever the numbers are.
  const bool misnamed = crs.geographic && !degrees && keys.crs.empty();
  const bool assumed_same =
      grid.crs.empty() && crs.geographic == geo::in_degrees(grid) && keys.crs.empty();
  return misnamed || assumed_same || crs.definition == grid.crs
             ? own
             : MapReading{crs.definition, crs.name};
}

void ShapeLoader::load(const std::string& name, Shape& shape) {
  if (shape.path.size() > 1 && !shape.width && needs_widths(recipe_, name, false)) {
    throw Error(ErrorKind::usage, "", "a layer includes or excludes it, but it has no width",
                R"(add "width": 6 to the shape, in metres, or 0 for a bare line)");
  }
  if (shape.parts || shape.file.path.empty()) {
    return;
  }
  const std::filesystem::path path = resolve_path(folder_, shape.file.path);
  const std::string file = path_text(path);
  if (!documents_.contains(path)) {
    documents_.emplace(path, read_geojson(path));
  }
  const JsonValue& document = documents_.at(path);
  FeatureReader features(shape);
  features.read(document);
  std::vector<Shape>& parts = features.parts;
  if (parts.empty() && (!shape.file.optional || features.bare_points > 0)) {
    Message why = features.emptiness(file);
    why.fix.erase(why.fix.find_last_not_of('?') + 1) += features.bare_points > 0 ? "" : kOrOptional;
    throw Error(ErrorKind::usage, why);
  }
  if (!parts.empty()) {
    if (!shape.file.optional) {
      features.check_spelling(file);
    }
    check_features(recipe_, name, shape, features, file, warnings_);
    const MapReading reading =
        reading_of(recipe_.terrain, shape.file, declared_system(document), bounds_of(parts), file);
    lay_on_terrain(parts, recipe_.terrain, reading, file);
    const std::optional<Region> extent = ground_extent(recipe_);
    if (extent && !shape.file.optional && !any_touches(parts, *extent)) {
      const auto [x0, z0, x1, z1] = bounds_of(parts);
      throw Error(ErrorKind::usage, file,
                  fmt::format("read as {}, it lies off the terrain, at x {:.0f} to {:.0f} and z "
                              "{:.0f} to {:.0f}",
                              reading.description, x0, x1, z0, z1),
                  std::string("check that it is of this place, with east before north, or give its "
                              R"(system as "crs" or "coordinates")") +
                      kOrOptional);
    }
    fill_seams(parts, extent);
  }
  shape.parts = std::make_shared<const std::vector<Shape>>(std::move(parts));
}

// What OpenStreetMap's tags mean, and where its exporters put them.
namespace {

void add_members(const JsonValue& object, Properties& properties) {
  for (const JsonValue& member : object.members()) {
    if (member.is(JsonType::text)) {
      properties.emplace(member.key(), member.text());
    } else if (member.is(JsonType::number)) {
      properties.emplace(member.key(), fmt::format("{}", member.number()));
    } else if (member.is(JsonType::boolean)) {
      properties.emplace(member.key(), member.boolean() ? "true" : "false");
    }
  }
}

// GDAL keeps the tags that have no column as "key"=>"value","key"=>"value".
void add_hstore(std::string_view text, Properties& properties) {
  std::vector<std::string> words;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      quoted = !quoted;
      words.resize(words.size() + (quoted ? 1 : 0));
    } else if (quoted) {
      at += text[at] == '\\' && at + 1 < text.size() ? 1 : 0;
      words.back() += text[at];
    }
  }
  for (std::size_t i = 0; i + 1 < words.size(); i += 2) {
    properties.emplace(words[i], words[i + 1]);
  }
}

// Takes a number, with a point or a decimal comma, from the start of `text`.
std::optional<double> take_number(std::string_view& text) {
  std::string digits(text.substr(0, text.find_first_not_of("0123456789.,")));
  text = trimmed(text.substr(digits.size()));
  const std::size_t comma = digits.find(',');
  if (comma != std::string::npos && digits.size() - comma != 4) {  // 1,500 could be either.
    digits[comma] = '.';
  }
  return parse_number(digits);
}

std::optional<double> take_unit(std::string_view& text) {
  constexpr double kFoot = 0.3048;
  constexpr double kInch = 0.0254;
  // A name comes before any that it starts with.
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, double>>(
      {{"metres", 1},    {"meters", 1}, {"metre", 1},  {"meter", 1},      {"mm", 0.001},
       {"m", 1},         {"м", 1},      {"cm", 0.01},  {"km", 1000},      {"feet", kFoot},
       {"foot", kFoot},  {"ft", kFoot}, {"''", kInch}, {"'", kFoot},      {"′", kFoot},
       {"’", kFoot},     {"\"", kInch}, {"″", kInch},  {"inches", kInch}, {"in", kInch},
       {"yd", 3 * kFoot}});
  for (const auto& [name, metres] : kUnits) {
    if (text.starts_with(name)) {
      text = trimmed(text.substr(name.size()));
      return metres;
    }
  }
  return std::nullopt;
}

bool take_any(std::string_view& text, std::initializer_list<std::string_view> words) {
  for (const std::string_view word : words) {
    if (text.starts_with(word)) {
      text = trimmed(text.substr(word.size()));
      return true;
    }
  }
  return false;
}

}  // namespace

Properties properties_of(const JsonValue& feature) {
  Properties properties;
  if (const auto own = feature.find("properties"); own && own->is(JsonType::object)) {
    add_members(*own, properties);
    for (const char* key : {"tags", "other_tags", "all_tags"}) {
      const std::optional<JsonValue> tags = own->find(key);
      if (tags && tags->is(JsonType::object)) {
        add_members(*tags, properties);
      } else if (tags && tags->is(JsonType::text)) {
        add_hstore(tags->text(), properties);
      }
    }
  }
  if (const auto id = feature.find("id");
      id && (id->is(JsonType::text) || id->is(JsonType::number))) {
    properties.emplace("id", id->is(JsonType::text) ? id->text() : fmt::format("{}", id->number()));
  }
  return properties;
}

std::optional<double> parse_width(std::string_view text) {
  if (const std::optional<double> metres = parse_number(text)) {
    return metres;
  }
  const std::string lowered = lower_case(text);
  text = trimmed(lowered);
  take_any(text, {"~", "ca.", "approx."});
  double widest = 0;
  double bare = 0;  // The greatest number that still waits for a unit, as 10 does in "10-14 ft".
  do {
    const std::optional<double> number = take_number(text);
    if (!number) {
      return std::nullopt;
    }
    bare = std::max(bare, *number);
    if (const std::optional<double> unit = take_unit(text)) {
      double metres = std::exchange(bare, 0) * *unit;
      if (const std::optional<double> more = take_number(text)) {  // The inches of 12'6".
        const std::optional<double> smaller = take_unit(text);
        if (!smaller) {
          return std::nullopt;
        }
        metres += *more * *smaller;
      }
      widest = std::max(widest, metres);
    }
  } while (take_any(text, {";", "-", "–", "to"}));
  return text.empty() ? std::optional(std::max(widest, bare)) : std::nullopt;
}

// After the "Area" page of OpenStreetMap's wiki.
std::optional<bool> is_closed_line(const Properties& tags) {
  const auto is = [&](std::string_view key, std::initializer_list<std::string_view> values) {
    const auto tag = tags.find(key);
    return tag != tags.end() &&
           std::find(values.begin(), values.end(), tag->second) != values.end();
  };
  const auto has = [&](std::initializer_list<std::string_view> keys) {
    return std::any_of(keys.begin(), keys.end(), [&](std::string_view key) {
      return tags.contains(key) && !is(key, {"", "no"});
    });
  };
  if (is("area", {"no"}) || is("natural", {"tree_row", "cliff", "ridge"})) {
    return true;
  }
  if (has({"area", "area:highway", "landuse", "natural", "building", "leisure", "amenity"}) ||
      is("type", {"multipolygon"}) || is("highway", {"services", "rest_area", "platform"}) ||
      is("railway", {"station", "platform", "turntable", "roundhouse"}) ||
      is("waterway", {"riverbank", "dock", "boatyard", "dam"})) {
    return false;
  }
  return has({"highway", "railway", "waterway", "barrier"}) ? std::optional(true) : std::nullopt;
}

}  // namespace strew
