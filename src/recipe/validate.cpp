// Holds each key to the limits in its description, and checks shapes, surfaces and the terrain.
#include "recipe/validate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/names.hpp"
#include "recipe/describe.hpp"
#include "recipe/recipe_keys.hpp"
#include "recipe/terrain_keys.hpp"

namespace strew {
namespace {

class LimitChecker {
 public:
  explicit LimitChecker(const Recipe& recipe) : recipe_(recipe) {}

  template <class T>
  void check(const T& value, const Key& key, const std::string& path) const {
    if constexpr (kIsOptional<T>) {
      if (value) {
        check(*value, key, path);
      }
    } else if constexpr (kIsList<T>) {
      check_count(value.size(), key, path);
      for (std::size_t i = 0; i < value.size(); ++i) {
        check(value[i], key, join_keys(path, i));
      }
    } else if constexpr (kIsMap<T>) {
      check_count(value.size(), key, path);
      for (const auto& [name, item] : value) {
        check(item, key, join_keys(path, name));
      }
    } else if constexpr (Tuple<T>) {
      check_tuple(value, key, path);
    } else if constexpr (std::is_enum_v<T>) {
      check_number(static_cast<int>(value), between(0, names_of(value).size() - 1.0), path);
    } else if constexpr (std::is_arithmetic_v<T>) {
      check_number(static_cast<double>(value), Is<T, bool> ? Limits{} : key.limits, path);
    } else if constexpr (Is<T, std::string>) {
      check_choice(value, key, path);
    } else if constexpr (Is<T, Collision>) {
      check_number(static_cast<int>(value.shape),
                   between(0, static_cast<int>(CollisionShape::file)), path);
    } else {
      check_struct(value, key, path);
    }
  }

 private:
  template <class T>
  void check_struct(const T& value, const Key& key, const std::string& path) const {
    if constexpr (Is<T, Scale>) {
      if (value.uniform) {
        check(value.x, key, path);
        return;
      }
    }
    const auto visit = [&](std::string_view name, const auto& member, Key own) {
      // A band's range is held to the limits of the key that it stands for, such as a slope's.
      own.limits = own.shorthand ? key.limits : own.limits;
      check(member, own, join_keys(path, name));
    };
    describe(visit, value);
  }

  template <class T>
  void check_tuple(const T& value, const Key& key, const std::string& path) const {
    for (const auto* number : components_of(value).numbers) {
      check_number(*number, key.limits, path);
    }
    if constexpr (Is<T, Range>) {
      if (value.min > value.max) {
        refuse_key(recipe_, path, fmt::format("[{}, {}] runs backwards", value.min, value.max),
                   "put the smaller number first");
      }
    }
  }

  void check_number(double number, const Limits& limits, const std::string& path) const {
    if (!limits.allow(number)) {
      const std::string allowed = limits.text();
      refuse_key(recipe_, path, fmt::format("{} is out of range", number),
                 "it must be " + (allowed.empty() ? "finite" : allowed));
    }
  }

  void check_count(std::size_t count, const Key& key, const std::string& path) const {
    if (key.most_items != 0 && count > key.most_items) {
      refuse_key(recipe_, path, fmt::format("there are {}", count),
                 fmt::format("keep to {} at most", key.most_items));
    }
  }

  void check_choice(const std::string& text, const Key& key, const std::string& path) const {
    if (!text.empty() && !key.choices.empty() &&
        std::find(key.choices.begin(), key.choices.end(), text) == key.choices.end()) {
      refuse_key(recipe_, path, fmt::format("there is no choice \"{}\"", text),
                 suggest_name(text, choices_of<std::string>(key)));
    }
  }

  const Recipe& recipe_;
};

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

void check_surface(const Recipe& recipe, const std::string& name, const Surface& surface) {
  const std::string path = join_keys("surfaces", name);
  if (name == kTerrainSurface) {
    refuse_key(recipe, path, "that name stands for the heightmap",
               "call it something else, such as \"ground\"");
  }
  if (surface.mesh.empty() && !surface.model) {
    refuse_key(recipe, path + ".mesh", "it names no model", "give a glTF or GLB file");
  }
  if (surface.scale.x == 0 || surface.scale.y == 0 || surface.scale.z == 0) {
    refuse_key(recipe, path + ".scale", "a factor of 0 flattens the model", "give another");
  }
}

void check_surface_settings(const Recipe& recipe) {
  for (const auto& [name, surface] : recipe.surfaces) {
    check_surface(recipe, name, surface);
  }
  const Terrain& terrain = recipe.terrain;
  const bool described = terrain.size || terrain.sample_spacing || terrain.height_range ||
                         terrain.triangulation || terrain.origin != Point{};
  if (described && !recipe.surfaces.empty() && !has_heightmap(recipe)) {
    refuse_key(recipe, "terrain", "it names no heightmap",
               R"(add "heightmap": "FILE", or remove it to use the surfaces alone)");
  }
}

void check_terrain_bounds(const Recipe& recipe) {
  TerrainFrame frame;
  try {
    frame = frame_of(recipe.terrain);
  } catch (const Error& error) {
    const Message& message = error.message();
    throw Error(error.kind(), place_of(recipe, message.place), message.problem, message.fix);
  }
  if (std::max(frame.extent.x1, frame.extent.z1) > kFarthestPosition) {
    refuse_key(recipe, "terrain",
               fmt::format("it reaches x {}, z {}", frame.extent.x1, frame.extent.z1),
               fmt::format("keep it within {} m of zero", kFarthestPosition));
  }
}

[[noreturn]] void refuse_unloaded(const Recipe& recipe, const std::string& path) {
  refuse_key(recipe, path, "its data has not been loaded",
             "hand it in from memory, or call load_recipe_files");
}

}  // namespace

void check_recipe_version(std::int64_t version, const std::string& place) {
  if (version > kRecipeVersion) {
    throw Error(ErrorKind::usage, place, newer_version_problem("recipe", version, kRecipeVersion),
                kNewerVersionFix);
  }
}

void validate_settings(const Recipe& recipe) {
  check_recipe_version(recipe.version, place_of(recipe, "version"));
  check_key_limits(recipe);
  if (recipe.terrain.size && recipe.terrain.sample_spacing) {
    refuse_key(recipe, "terrain.sample_spacing", "\"size\" already sets the spacing",
               "keep one of the two");
  }
  if (std::abs(recipe.terrain.origin.y) > kFarthestHeight) {
    refuse_key(recipe, "terrain.origin",
               fmt::format("a height of {} is out of range", recipe.terrain.origin.y),
               "it must be " + within(kFarthestHeight).text());
  }
  for (const auto& [name, shape] : recipe.shapes) {
    check_shape(recipe, "shapes." + name, shape);
  }
  check_surface_settings(recipe);
  check_layers(recipe);
}

void validate(const Recipe& recipe) {
  validate_settings(recipe);
  if (!recipe.terrain.heights && !recipe.terrain.file.path.empty()) {
    refuse_unloaded(recipe, "terrain.heightmap");
  }
  if (recipe.terrain.heights || recipe.surfaces.empty()) {
    check_terrain_bounds(recipe);
  }
  for (const auto& [name, surface] : recipe.surfaces) {
    if (!surface.model) {
      refuse_unloaded(recipe, "surfaces." + name + ".mesh");
    }
  }
  for (const auto& [name, shape] : recipe.shapes) {
    if (!shape.parts && !shape.file.path.empty()) {
      refuse_unloaded(recipe, "shapes." + name);
    }
  }
  for (const auto& [name, mask] : recipe.masks) {
    if (!mask.weights) {
      refuse_unloaded(recipe, "masks." + name);
    }
  }
  for (std::size_t i = 0; i < recipe.layers.size(); ++i) {
    const std::optional<LayerDirection>& direction = recipe.layers[i].direction;
    if (direction && (!direction->red || !direction->green)) {
      refuse_unloaded(recipe, fmt::format("layers[{}].direction", i));
    }
    const Layer& layer = recipe.layers[i];
    if (((layer.from || layer.canopy) && !layer.instances) ||
        (places_prefabs(layer) && !layer.prefabs)) {
      refuse_unloaded(recipe, join_keys("layers", i));
    }
    const std::vector<Asset>& assets = layer.assets;
    for (std::size_t j = 0; j < assets.size(); ++j) {
      if (!assets[j].model && !assets[j].mesh.starts_with(kBuiltinPrefix)) {
        refuse_unloaded(recipe, fmt::format("layers[{}].assets[{}].mesh", i, j));
      }
      for (std::size_t k = 0; k < assets[j].lods.size(); ++k) {
        if (const Lod& lod = assets[j].lods[k];
            !lod.model && !lod.mesh.starts_with(kBuiltinPrefix)) {
          refuse_unloaded(recipe, fmt::format("layers[{}].assets[{}].lods[{}]", i, j, k));
        }
      }
    }
  }
}

std::string place_of(const Recipe& recipe, std::string_view key_path) {
  const RecipeOrigin& origin = recipe.origin;
  std::string file = origin.file;
  for (std::string around(key_path); !file.empty() && !around.empty();) {
    if (const auto found = origin.borrowed.find(around); found != origin.borrowed.end()) {
      return found->second + std::string(key_path.substr(around.size()));
    }
    if (const auto found = origin.positions.find(around); found != origin.positions.end()) {
      file += ":" + found->second;
      break;
    }
    const std::size_t last = around.find_last_of(".[");
    around.resize(last == std::string::npos ? 0 : last);
  }
  return fmt::format("{}{}{}", file, file.empty() || key_path.empty() ? "" : ": ", key_path);
}

std::string asset_name(const Asset& asset) {
  if (!asset.name.empty() || !asset.node.empty()) {
    return asset.name.empty() ? asset.node.front() : asset.name;
  }
  if (asset.mesh.starts_with(kBuiltinPrefix)) {
    return asset.mesh.substr(kBuiltinPrefix.size());
  }
  const std::string file = asset.mesh.substr(asset.mesh.find_last_of("/\\") + 1);
  const std::size_t dot = file.rfind('.');
  return dot == 0 ? file : file.substr(0, dot);
}

void check_key_limits(const Recipe& recipe) { LimitChecker(recipe).check(recipe, {}, ""); }

void refuse_key(const Recipe& recipe, std::string_view key_path, std::string problem,
                std::string fix) {
  throw Error(ErrorKind::usage, place_of(recipe, key_path), std::move(problem), std::move(fix));
}

bool has_heightmap(const Recipe& recipe) {
  return recipe.terrain.heights || !recipe.terrain.file.path.empty();
}

std::vector<std::string> grown_on(const Recipe& recipe, const Layer& layer) {
  std::set<std::string> names(layer.surfaces.on.begin(), layer.surfaces.on.end());
  if (names.empty() && has_heightmap(recipe) && layer.surfaces.cover == Cover::above) {
    names.emplace(kTerrainSurface);
  } else if (names.empty()) {
    for (const auto& entry : recipe.surfaces) {
      names.insert(entry.first);
    }
  }
  return {names.begin(), names.end()};
}

void check_surface_name(const Recipe& recipe, const std::string& place, const std::string& name) {
  if (recipe.surfaces.contains(name) || (name == kTerrainSurface && has_heightmap(recipe))) {
    return;
  }
  if (name == kTerrainSurface) {
    throw Error(ErrorKind::usage, place, "the recipe has no heightmap",
                "add a \"terrain\", or name a surface");
  }
  std::vector<std::string> names = names_in(recipe.surfaces);
  names.insert(names.begin(), has_heightmap(recipe) ? 1 : 0, std::string(kTerrainSurface));
  throw Error(ErrorKind::usage, place, fmt::format("there is no surface named \"{}\"", name),
              suggest_name(name, names));
}

namespace {

// "1e8" rather than "100000000" or "1e+08".
std::string limit_text(double limit) {
  const std::string text = fmt::format("{:.6g}", limit);
  const std::size_t e = text.find('e');
  return e == std::string::npos
             ? text
             : text.substr(0, e + 1) + std::to_string(std::stoi(text.substr(e + 1)));
}

}  // namespace

bool Limits::allow(double number) const {
  const bool inside = (above_least ? number > least : number >= least) && number <= most;
  return std::isfinite(number) && (inside || (or_zero && number == 0));
}

std::string Limits::text() const {
  const std::string zero = or_zero ? "0, or " : "";
  const std::string low = limit_text(least);
  const std::string high = limit_text(most);
  if (std::isinf(least)) {
    return std::isinf(most) ? "" : zero + "at most " + high;
  }
  if (std::isinf(most)) {
    return zero + (above_least ? "above " : "at least ") + low;
  }
  if (least == most) {
    return zero + low;
  }
  return zero + (above_least ? "above " + low + " and at most " : "from " + low + " to ") + high;
}

std::string join_keys(std::string_view path, std::string_view key) {
  return path.empty() ? std::string(key) : fmt::format("{}.{}", path, key);
}

std::string join_keys(std::string_view path, std::size_t index) {
  return fmt::format("{}[{}]", path, index);
}

}  // namespace strew
