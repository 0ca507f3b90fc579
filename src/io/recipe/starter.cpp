// The recipe that `strew init` writes, and that a bare heightmap is scattered with.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "io/file/files.hpp"
#include "io/file/platform.hpp"
#include "io/text/json.hpp"
#include "math/portable_math.hpp"
#include "recipe/describe.hpp"
#include "strew/io.hpp"

namespace strew {
namespace {

constexpr int kMostAcross = 192;

double quantile(const std::vector<double>& sorted, double share) {
  return sorted[static_cast<std::size_t>(share * static_cast<double>(sorted.size() - 1))];
}

std::vector<int> spread_over(int quads) {
  std::vector<int> chosen(static_cast<std::size_t>(std::min(quads, kMostAcross)));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    chosen[i] =
        static_cast<int>((2 * i + 1) * static_cast<std::uint64_t>(quads) / (2 * chosen.size()));
  }
  return chosen;
}

// Quads spread evenly over a terrain, without its holes. Both lists are sorted, and never empty.
struct TerrainSurvey {
  MapPoint size;                  // Metres.
  std::vector<double> heights;    // World Y.
  std::vector<double> gradients;  // Rise over run.

  [[nodiscard]] double height_at(double share) const { return quantile(heights, share); }
  [[nodiscard]] double slope_at(double share) const {
    return portable::atan2_degrees(quantile(gradients, share), 1);
  }
  [[nodiscard]] double mean_gradient() const {
    return std::accumulate(gradients.begin(), gradients.end(), 0.0) /
           static_cast<double>(gradients.size());
  }
};

TerrainSurvey survey(const Terrain& terrain) {
  const TerrainFrame frame = frame_of(terrain);
  TerrainSurvey found{{frame.extent.x1 - frame.extent.x0, frame.extent.z1 - frame.extent.z0}};
  const std::vector<int> columns = spread_over(terrain.heights->columns() - 1);
  for (const int row : spread_over(terrain.heights->rows() - 1)) {
    for (const int column : columns) {
      std::array<float, 4> quad{};
      terrain.heights->read({column, row, 2, 2}, quad.data());
      const double first = quad[0];
      const double along_x = (quad[1] - first) * frame.height_scale / frame.spacing.x;
      const double along_z = (quad[2] - first) * frame.height_scale / frame.spacing.z;
      if (std::isfinite(along_x + along_z)) {
        found.heights.push_back(frame.origin.y + first * frame.height_scale);
        found.gradients.push_back(std::sqrt(along_x * along_x + along_z * along_z));
      }
    }
  }
  if (found.heights.empty()) {
    found.heights = {frame.origin.y};
    found.gradients = {0};
  }
  std::sort(found.heights.begin(), found.heights.end());
  std::sort(found.gradients.begin(), found.gradients.end());
  return found;
}

constexpr double kHillGradient = 0.35;  // The mean of hilly country: about 19 degrees.

constexpr std::string_view kRecipe =
    R"(// A Strew recipe. Lengths are metres and angles are degrees; paths are relative to this file.
// `strew preview` draws it, `strew scatter` builds it, and `strew schema --markdown` lists its keys.
{{
{schema}  "version": 1,
  "seed": 0, // another seed gives another world
{edits}  // {size_x:.0f} by {size_z:.0f} m, from {lowest:.0f} to {highest:.0f} m high. Half of it is steeper than {median_slope:.0f} degrees.
  "terrain": {{
{terrain}
  }},
  // A layer with "mask": "forest" grows where that image is bright.
  // "masks": {{ "forest": {{ "image": "splat.png", "channel": "g" }} }},
  // A layer with "exclude": ["camp"] stays out of that shape.
  // "shapes": {{ "camp": {{ "circle": [{middle_x:.0f}, {middle_z:.0f}], "radius": 30 }} }},
  "layers": [
    {{
      "name": "rocks",
      // The mesh may be your own, such as "models/boulder.glb". The name keeps the asset's places.
      "assets": [{{ "name": "rock", "mesh": "builtin:rock" }}],
      "density": {rocks}, // instances a square metre, before the rules below take any
      "spacing": 3, // the least distance between two
      "slope": [0, {rock_slope}],{shore}
      "scale": [0.5, 2],
      "align": 1, // lies along the ground; 0 stands upright
      "tilt": 12,
      "avoid": {{ "rocks": 0 }}
    }},
    {{
      "name": "trees",
      "assets": [
        {{ "name": "pine", "mesh": "builtin:pine", "weight": {pines} }},
        {{ "name": "broadleaf", "mesh": "builtin:broadleaf", "weight": {broadleaves} }}
      ],
      "density": {trees},
      "spacing": 4,
      "slope": [0, {tree_slope}],{tree_line}
      "scale": [0.7, 1.3],
      "tilt": 3, // a random lean of up to this
      "avoid": {{ "rocks": 0.5 }} // the gap between footprints
    }},
    {{
      "name": "bushes",
      "assets": [
        {{ "name": "bush", "mesh": "builtin:bush", "weight": 2 }},
        {{ "name": "fern", "mesh": "builtin:fern" }}
      ],
      "density": {bushes},
      "spacing": 2,
      "slope": [0, {bush_slope}],{shore}
      "scale": [0.7, 1.4],
      "align": 0.5,
      "avoid": {{ "rocks": 0, "trees": 0.3 }},
      "cull": [200, 250] // fades from the first distance, and is gone at the second
    }},
    {{
      "name": "grass",
      "assets": [{{ "name": "grass", "mesh": "builtin:grass" }}],
      "density": {grass},
      "spacing": 0.5,
      "slope": [0, {bush_slope}],{shore}
      "scale": [0.7, 1.3],
      "align": 0.8,
      "avoid": {{ "rocks": 0 }},
      "cull": [60, 90]
    }}
  ]
}}
)";

double two_digits(double number) { return parse_number(fmt::format("{:.2g}", number)).value_or(0); }

// The height range at which the stored values make believable hills. `terrain` has 0 to 1.
Range guess_height_range(const Terrain& terrain) {
  const double gradient = survey(terrain).mean_gradient();
  return {0, gradient > 0 ? std::clamp(two_digits(kHillGradient / gradient), 1.0, 10000.0) : 100};
}

// Floats from about 0 to 1 are a share of some height, unless the file is a measured one.
bool lacks_heights(const Terrain& terrain, const RasterInfo& info) {
  const bool shares = info.range && info.range->min >= -0.1 && info.range->max <= 1.1 &&
                      info.range->min < info.range->max && !info.sample_spacing;
  return !terrain.height_range && (!info.height_range || shares);
}

// Fills in what `given` lacks and its file does not say, and returns it loaded.
Terrain complete(Terrain& given, Warnings& guesses, Warnings& warnings) {
  const auto guessed = [&](const std::string& key, const std::string& what) {
    guesses.push_back({key, "guessed " + what, ""});
  };
  Warnings repeated;  // The last load gives those that still apply.
  RasterInfo info = inspect_raster(given.file, {}, repeated);
  if (info.likely_encoding && !given.file.encoding) {
    given.file.encoding = info.likely_encoding;
    guessed("encoding", "that the colours are packed heights");
    info = inspect_raster(given.file, {}, repeated);
  }
  if (!given.size && !given.sample_spacing && !info.sample_spacing) {
    given.size = MapPoint{info.columns - 1.0, info.rows - 1.0};
    guessed("size", fmt::format("{} by {} m, at 1 m a sample", given.size->x, given.size->z));
  }
  Terrain loaded = given;
  if (lacks_heights(given, info)) {
    loaded.height_range = Range{0, 1};
    load_terrain(loaded, {}, repeated);
    given.height_range = guess_height_range(loaded);
    guessed("height_range",
            fmt::format("0 to {} m, for believable slopes", given.height_range->max));
    loaded = given;
  }
  load_terrain(loaded, {}, warnings);
  return loaded;
}

std::string seen_from(const fs::path& folder, const std::string& written) {
  const fs::path file = resolve_path({}, written);
  if (folder.empty() || platform::is_absolute(file)) {
    return written;
  }
  // The file's own name is kept: were it a link, its sidecars would lie beside the link.
  const fs::path whole = platform::absolute(file);
  const fs::path between = platform::relative(whole.parent_path(), folder);
  return path_text(platform::lexically_normal(between.empty() ? whole : between / file.filename()));
}

std::string terrain_lines(Terrain terrain, const fs::path& folder, const Warnings& guesses) {
  terrain.file.path = seen_from(folder, terrain.file.path);
  if (terrain.file.holes) {
    terrain.file.holes->file.path = seen_from(folder, terrain.file.holes->file.path);
  }
  const std::vector<JsonValue> keys = parse_json(recipe_json(terrain), {}).members();
  std::string lines;
  for (const JsonValue& key : keys) {
    const bool last = &key == &keys.back();
    lines += fmt::format("    \"{}\": {}{}", key.key(), json_text(key.json(), JsonSpacing::spaced),
                         last ? "" : ",");
    if (std::any_of(guesses.begin(), guesses.end(),
                    [&](const Message& guess) { return guess.place == key.key(); })) {
      lines += " // a guess: put in the real value";
    }
    lines += last ? "" : "\n";
  }
  return lines;
}

// `natural`, unless the terrain is so small that it would show none, or so large that the first
// run would place more than `most`.
double density_for(const TerrainSurvey& ground, double natural, double most) {
  const double area = ground.size.x * ground.size.z;
  return two_digits(std::min(std::max(natural, std::min(12 / area, 0.02)), most / area));
}

std::string height_rule(double least, double most, double falloff, std::string_view comment) {
  const auto bound = [](double height) {
    return std::clamp(std::round(height), -kFarthestHeight, kFarthestHeight);
  };
  return fmt::format("\n      \"height\": {{ \"range\": [{}, {}], \"falloff\": {} }}, // {}",
                     bound(least), bound(most), bound(falloff), comment);
}

std::string recipe_text(const Terrain& terrain, const std::string& terrain_keys,
                        const StarterOptions& options) {
  const std::string& schema = options.schema;
  const std::string edits =
      fmt::format("  \"edits\": {}, // what `strew paint` and `strew edit` record\n",
                  json_string(options.edits));
  const TerrainSurvey ground = survey(terrain);
  const double lowest = ground.height_at(0);
  const double highest = ground.height_at(1);
  const double relief = highest - lowest;
  const bool coast =
      terrain.georeference && ground.height_at(0.02) <= 0 && ground.height_at(0.98) > 5;
  const double tree_line = std::max(ground.height_at(0.9), lowest + 0.6 * relief);
  const double edge = coast ? std::min(0.15 * relief, 10.0) : 0.15 * relief;
  const std::string shore = coast ? height_rule(1, highest + relief, 1, "above the sea") : "";
  const bool mountains = relief > 80;
  const double tree_slope = std::clamp(std::ceil(ground.slope_at(0.7)), 30.0, 60.0);
  return fmt::format(
      kRecipe,
      fmt::arg("schema", schema.empty() ? "" : "  \"$schema\": " + json_string(schema) + ",\n"),
      fmt::arg("edits", options.edits.empty() ? "" : edits), fmt::arg("size_x", ground.size.x),
      fmt::arg("size_z", ground.size.z), fmt::arg("lowest", lowest), fmt::arg("highest", highest),
      fmt::arg("median_slope", ground.slope_at(0.5)), fmt::arg("terrain", terrain_keys),
      fmt::arg("middle_x", terrain.origin.x + ground.size.x / 2),
      fmt::arg("middle_z", terrain.origin.z + ground.size.z / 2),
      fmt::arg("rocks", density_for(ground, 0.002, 20e3)),
      fmt::arg("trees", density_for(ground, 0.015, 100e3)),
      fmt::arg("bushes", density_for(ground, 0.015, 60e3)),
      fmt::arg("grass", density_for(ground, 0.5, 200e3)), fmt::arg("pines", mountains ? 4 : 1),
      fmt::arg("broadleaves", mountains ? 1 : 2), fmt::arg("tree_slope", tree_slope),
      fmt::arg("bush_slope", tree_slope + 5), fmt::arg("rock_slope", tree_slope + 20),
      fmt::arg("shore", shore),
      fmt::arg("tree_line", mountains ? height_rule(coast ? 1 : lowest - 2 * edge, tree_line, edge,
                                                    "thins out toward a tree line")
                                      : shore));
}

}  // namespace

Starter starter_recipe(Terrain terrain, const StarterOptions& options, Warnings& warnings) {
  Starter starter;
  starter.terrain = complete(terrain, starter.guesses, warnings);
  starter.text = recipe_text(starter.terrain,
                             terrain_lines(terrain, options.folder, starter.guesses), options);
  return starter;
}

}  // namespace strew
