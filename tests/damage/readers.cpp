#include "damage/readers.hpp"

#include <fmt/ranges.h>

#include <fstream>
#include <stdexcept>
#include <utility>

#include "io/recipe/edits/format.hpp"
#include "io/recipe/edits/long_lines.hpp"
#include "strew/io.hpp"
#include "strew/scatter.hpp"
#include "world/files.hpp"

namespace strew::test {
namespace {

namespace fs = std::filesystem;

fs::path saved(const fs::path& path, std::string_view text) {
  fs::remove(path);  // Some file systems flush a file that is truncated.
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

// `keys` is JSON, with a comma after it.
Recipe small_recipe(const fs::path& folder, const std::string& keys, bool on_the_map = false) {
  saved(folder / "ground.pgm", "P2 4 3 9 0 1 2 3 4 3 2 5 1 1 9 0\n");
  Recipe recipe = parse_recipe("{" + keys + R"(
    "terrain": {"heightmap": "ground.pgm", "size": [30, 20], "height_range": [0, 3]},
    "masks": {"wet": {"image": "ground.pgm"}},
    "layers": [{"name": "trees", "assets": ["builtin:decal"], "spacing": 4, "footprint": 0.5}]})");
  Warnings warnings;
  if (on_the_map) {
    Recipe ground = small_recipe(folder, "");
    recipe.terrain = std::move(ground.terrain);
    recipe.terrain.georeference = {"EPSG:32632", 500000, 5000000, 10, -10};
  }
  load_recipe_files(recipe, folder, {}, warnings);
  return recipe;
}

std::string values_of(const Scene& scene, std::string_view expression) {
  const std::vector<MapPoint> points{{0, 0}, {7, 3}, {15, 11}, {30, 20}};
  return fmt::format("{}", Field(scene, std::string(expression)).at(points));
}

// Long locks have a parser of their own, which must agree with the usual one.
void read_as_long_locks(std::string_view text) {
  for (const std::string_view line : split_lines(text)) {
    RecordFilter filter{{0, 0, 5, 5}};
    read_long_lock(line, {"log"}, &filter);
    const std::optional<Edit> quick = read_long_lock(line, {"log"}, nullptr);
    if (quick && edit_json(*quick) != edit_json(read_edit(parse_json(line, {"log"}), {}))) {
      throw std::logic_error("the parsers disagree");
    }
  }
}

std::string read_edit_log(std::string_view text, const fs::path& folder) {
  saved(folder / "log.jsonl", text);
  read_as_long_locks(text);
  const Recipe recipe = small_recipe(folder, R"("edits": "log.jsonl",)");
  std::string made;
  for (std::size_t i = 0; recipe.edit_log && i < recipe.edit_log->size(); ++i) {
    made += edit_json(*(*recipe.edit_log)[i]) + "\n";
  }
  const Control control{.threads = 1, .max_instances = 1e5};
  return made + fmt::format("{}", scatter(Scene(recipe), {.control = control}).instances.ids);
}

std::string read_ids(std::string_view text, const fs::path& /*folder*/) {
  std::string made;
  for (const ListedId& listed : parse_ids(text, "ids")) {
    made += fmt::format("{} in {};", listed.id, listed.layer);
  }
  return made;
}

std::string read_expression(std::string_view text, const fs::path& folder) {
  static const Scene scene(small_recipe(folder, R"("fields": {"damp": "wet * 2"},
      "shapes": {"road": {"path": [[0, 0], [9, 9], [30, 5]], "width": 2}},)"));
  return values_of(scene, text);
}

std::string read_geojson(std::string_view text, const fs::path& folder) {
  saved(folder / "map.geojson", text);
  std::string made;
  for (const bool on_the_map : {false, true}) {
    const std::string shapes = R"("shapes": {"s": {"geojson": "map.geojson", "optional": true,
        "width": 2, "width_property": "w", "radius": 1, "smooth": true, )";
    const Scene scene(small_recipe(
        folder, shapes + (on_the_map ? "}}," : R"("coordinates": "world"}},)"), on_the_map));
    made += values_of(scene, "distance(s)");
  }
  return made;
}

std::string instances_from(const std::string& file, std::string_view text, const fs::path& folder) {
  saved(folder / file, text);
  Recipe recipe = small_recipe(folder, "");
  recipe.layers = {{.name = "trees",
                    .assets = {{.mesh = "builtin:decal"}},
                    .from = From{.file = file, .attributes = {{"age", "age"}}}}};
  Warnings warnings;
  load_recipe_files(recipe, folder, {}, warnings);
  const Instances all = scatter(Scene(recipe)).instances;
  return fmt::format("{} {}", all.ids, all.attributes);
}

std::string read_instances(std::string_view text, const fs::path& folder) {
  return instances_from("trees.csv", text, folder);
}

std::string read_features(std::string_view text, const fs::path& folder) {
  return instances_from("trees.geojson", text, folder);
}

std::string read_trails(std::string_view text, const fs::path& folder) {
  Trails trails = load_trails(saved(folder / "trails.json", text));
  trails.view.resolution = 8;
  bake::TrailField field(trails.view);
  for (bake::Actor& actor : trails.actors) {
    field.add(std::move(actor));
  }
  return fmt::format("{}", field.update((trails.times.min + trails.times.max) / 2).image.values);
}

std::string read_manifest(std::string_view text, const fs::path& folder) {
  return world::manifest_text(read_world(saved(folder / "manifest.json", text)));
}

}  // namespace

const std::vector<TextReader>& text_readers() {
  static const std::vector<TextReader> all{
      {.sample = "edit_log.jsonl", .read = read_edit_log, .has_end = false},
      {.sample = "ids.txt", .read = read_ids, .has_end = false},
      {.sample = "expression.txt", .read = read_expression, .is_file = false, .has_end = false},
      {.sample = "geojson.json", .read = read_geojson},
      {.sample = "instances.csv", .read = read_instances, .has_end = false},
      {.sample = "features.json", .read = read_features},
      {.sample = "trails.json", .read = read_trails},
      {.sample = "manifest.json", .read = read_manifest}};
  return all;
}

}  // namespace strew::test
