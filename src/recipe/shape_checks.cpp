#include "recipe/shape_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "recipe/key_limits.hpp"
#include "recipe/shape_keys.hpp"

namespace strew {
namespace {

void check_kind(const Recipe& recipe, const std::string& path, const Shape& shape) {
  std::vector<const char*> kinds;
  for (const auto& [given, kind] : {std::pair{shape.circle.has_value(), "a circle"},
                                    {shape.box.has_value(), "a box"},
                                    {!shape.polygon.empty(), "a polygon"},
                                    {!shape.path.empty(), "a path"},
                                    {shape.parts || !shape.file.path.empty(), "a set of parts"}}) {
    if (given) {
      kinds.push_back(kind);
    }
  }
  if (kinds.size() != 1) {
    refuse_key(recipe, path,
               kinds.empty() ? "it has no outline"
                             : fmt::format("it is both {} and {}", kinds[0], kinds[1]),
               R"(give either "circle": [x, z] and a "radius", or "box": [x0, z0, x1, z1], or )"
               R"(a "polygon", a "path" or a "geojson" file)");
  }
}

void check_stray_keys(const Recipe& recipe, const std::string& path, const Shape& shape) {
  const bool file = !shape.file.path.empty();
  const bool line = !shape.path.empty();
  const bool area = !shape.polygon.empty();
  const char* const only_files = R"(only a "geojson" file has features)";
  for (const auto& [stray, key, problem] :
       {std::tuple{shape.radius && !shape.circle && !file, "radius", "only a circle has a radius"},
        {!shape.holes.empty() && !area, "holes", "only a polygon has holes"},
        {shape.width && !line && !file, "width", "only a path has a width"},
        {shape.closed && !line && !area, "closed", "only a path can be closed"},
        {shape.smooth && !line && !area && !file, "smooth", "there are no points to run through"},
        {!shape.file.where.empty() && !file, "where", only_files},
        {!shape.file.width_property.empty() && !file, "width_property", only_files},
        {!shape.file.crs.empty() && !file, "crs", only_files},
        {shape.file.polygons && !file, "polygons", only_files},
        {shape.file.optional && !file, "optional", only_files},
        {shape.file.coordinates && !file, "coordinates", only_files}}) {
    if (stray) {
      refuse_key(recipe, join_keys(path, key), problem, "remove it");
    }
  }
}

void check_ring(const Recipe& recipe, const std::string& path, const std::vector<MapPoint>& ring) {
  if (ring.size() < 3 || (ring.size() == 3 && ring.front() == ring.back())) {
    refuse_key(recipe, path, "it has too few corners to hold anything",
               "give three or more, as [[x, z], [x, z], [x, z]]");
  }
}

// Parts are no keys, so nothing else holds them to the limits.
bool is_within_limits(const Shape& part) {
  const auto on_map = [](const MapPoint& point) {
    return within(kFarthestPosition).allow(point.x) && within(kFarthestPosition).allow(point.z);
  };
  const auto all_on_map = [&](const std::vector<MapPoint>& points) {
    return std::all_of(points.begin(), points.end(), on_map);
  };
  const Region box = part.box.value_or(Region{});
  return all_on_map({part.circle.value_or(MapPoint{}), {box.x0, box.z0}, {box.x1, box.z1}}) &&
         all_on_map(part.polygon) && all_on_map(part.path) &&
         std::all_of(part.holes.begin(), part.holes.end(), all_on_map) &&
         kWidthLimits.allow(part.width.value_or(0)) &&
         between(0, kFarthestPosition).allow(part.radius.value_or(0));
}

}  // namespace

void check_shape(const Recipe& recipe, const std::string& path, const Shape& shape) {
  check_kind(recipe, path, shape);
  check_stray_keys(recipe, path, shape);
  if (shape.circle && !shape.radius) {
    refuse_key(recipe, path, "the circle has no radius", "add \"radius\" in metres");
  }
  if (shape.box && (shape.box->x0 >= shape.box->x1 || shape.box->z0 >= shape.box->z1)) {
    refuse_key(recipe, path + ".box", "the box holds nothing",
               "write [x0, z0, x1, z1] with x0 below x1 and z0 below z1");
  }
  if (shape.path.size() == 1) {
    refuse_key(recipe, path + ".path", "it has only one point", "add another, or use a \"circle\"");
  }
  if (!shape.polygon.empty()) {
    check_ring(recipe, path + ".polygon", shape.polygon);
  }
  for (std::size_t i = 0; i < shape.holes.size(); ++i) {
    check_ring(recipe, join_keys(path + ".holes", i), shape.holes[i]);
  }
  for (std::size_t i = 0; shape.parts && i < shape.parts->size(); ++i) {
    const Shape& part = (*shape.parts)[i];
    const std::string own = join_keys(path + ".parts", i);
    if (part.parts || !part.file.path.empty() || !is_within_limits(part)) {
      refuse_key(recipe, own, "it has parts of its own, or a number that is out of range",
                 fmt::format("give a plain shape within {} m of zero", kFarthestPosition));
    }
    check_shape(recipe, own, part);
  }
}

}  // namespace strew
