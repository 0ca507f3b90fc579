#include "terrain_options.hpp"

#include <algorithm>
#include <array>

#include "console.hpp"
#include "coordinates.hpp"
#include "io/text/json_writer.hpp"

namespace strew::cli {
namespace {

enum class Takes { nothing, numbers, word };

// Each is named after its key, and the library checks its value as it would a recipe's.
struct TerrainFlag {
  const char* key;
  Takes takes;
  const char* value;
  const char* help;
};

constexpr std::array kFlags{
    TerrainFlag{"size", Takes::numbers, "X[,Z]", "metres from its first sample to its last"},
    TerrainFlag{"sample_spacing", Takes::numbers, "X[,Z]", "metres between its samples"},
    TerrainFlag{"height_range", Takes::numbers, "MIN,MAX",
                "metres at a stored 0 and at full scale"},
    TerrainFlag{"origin", Takes::numbers, "X,Y,Z", "where its first sample's zero height lies"},
    TerrainFlag{"triangulation", Takes::word, "NAME", "main, anti, checker or bilinear"},
    TerrainFlag{"channel", Takes::word, "NAME", "the channel that holds the heights"},
    TerrainFlag{"encoding", Takes::word, "NAME", "terrain-rgb or terrarium"},
    TerrainFlag{"resolution", Takes::numbers, "COLUMNS,ROWS", "the shape of a raw file"},
    TerrainFlag{"sample_type", Takes::word, "TYPE", "a raw file's samples: u8, u16, f32..."},
    TerrainFlag{"byte_order", Takes::word, "ORDER", "little or big, for a raw file"},
    TerrainFlag{"no_data", Takes::numbers, "VALUE", "the stored value that marks a hole"},
    TerrainFlag{"smooth", Takes::numbers, "SAMPLES", "averages heights over this radius"},
    TerrainFlag{"flip_rows", Takes::nothing, "", "its last row comes first"},
};

constexpr const char* kAnyKey = "--terrain-key";

std::string flag_for(std::string key) {
  std::replace(key.begin(), key.end(), '_', '-');
  return "--" + key;
}

std::string json_from(const Arguments& arguments, const std::string& name, Takes takes) {
  if (takes != Takes::numbers) {
    return takes == Takes::word ? json_string(arguments.text(name)) : "true";
  }
  std::vector<double> numbers = arguments.numbers(name, 1, 3);
  if (name == "--origin" && numbers.size() == 3) {
    const auto [x, y, z] = Coordinates(arguments).point(numbers);
    numbers = {x, y, z};
  }
  if (numbers.size() == 1) {
    return json_number(numbers[0]);
  }
  JsonWriter json;
  json.begin_array();
  for (const double number : numbers) {
    json.value(number);
  }
  return json.end_array().text();
}

void set_any_key(Terrain& terrain, const std::string& setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos || equals + 1 == setting.size()) {
    throw Error(ErrorKind::usage, kAnyKey, "cannot use \"" + setting + "\"",
                "give KEY=VALUE, such as map_units=feet");
  }
  const std::string key = setting.substr(0, equals);
  const std::string value = setting.substr(equals + 1);
  const bool is_json =
      value.find_first_of("{[\"-0123456789") == 0 || value == "true" || value == "false";
  set_terrain_key(terrain, key, is_json ? value : json_string(value), kAnyKey + (" " + key));
}

}  // namespace

std::vector<Option> with_terrain_options(std::vector<Option> options) {
  for (const TerrainFlag& flag : kFlags) {
    options.push_back({flag_for(flag.key), flag.value, std::string("Heightmap: ") + flag.help});
  }
  options.push_back(
      {kAnyKey, "KEY=VALUE", "Heightmap: any other key of a recipe's terrain", Use::repeated});
  return options;
}

Terrain terrain_from(const Arguments& arguments, const std::filesystem::path& path) {
  if (arguments.has("--height-range")) {
    // A recipe takes one number as flat ground, but here it is surely a slip.
    parse_numbers("--height-range", arguments.text("--height-range"), 2, 2);
  }
  Terrain terrain;
  for (const TerrainFlag& flag : kFlags) {
    const std::string name = flag_for(flag.key);
    if (arguments.has(name)) {
      set_terrain_key(terrain, flag.key, json_from(arguments, name, flag.takes), name);
    }
  }
  for (const std::string& setting : arguments.texts(kAnyKey)) {
    set_any_key(terrain, setting);
  }
  if (terrain.size && terrain.sample_spacing) {
    throw Error(ErrorKind::usage, "--sample-spacing", "--size already sets the spacing",
                "keep one of the two");
  }
  terrain.file.path = to_text(path);
  return terrain;
}

HeightmapFile heightmap_file_from(const Arguments& arguments, const std::filesystem::path& path) {
  return terrain_from(arguments, path).file;
}

void refuse_terrain_options(const Arguments& arguments, const std::string& file) {
  for (const Option& option : with_terrain_options({})) {
    if (arguments.has(option.name)) {
      throw Error(ErrorKind::usage, option.name,
                  "it is for a bare heightmap, which " + file + " is not",
                  "remove it; a recipe has the same setting in its \"terrain\"");
    }
  }
}

Starter starter_from(const Arguments& arguments, const std::filesystem::path& path,
                     const StarterOptions& options) {
  Warnings warnings;
  Starter starter = starter_recipe(terrain_from(arguments, path), options, warnings);
  for (const Message& guess : starter.guesses) {
    warnings.push_back({to_text(path), guess.place + ": " + guess.problem,
                        "give " + flag_for(guess.place) + " if that is wrong"});
  }
  print_warnings(warnings);
  return starter;
}

}  // namespace strew::cli
