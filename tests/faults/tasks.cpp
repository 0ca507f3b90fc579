#include "faults/tasks.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <sstream>

#include "strew/error.hpp"
#include "strew/io.hpp"
#include "strew/scatter.hpp"
#include "support/worlds.hpp"

namespace strew::test {
namespace {

constexpr const char* kRecipe = R"({
  "terrain": {"heightmap": "../ground.png", "size": [60, 30], "height_range": [0, 4]},
  "layers": [
    {"name": "rocks", "assets": ["builtin:decal"], "count": 40, "spacing": 2, "footprint": 0.5,
     "collision": true},
    {"name": "grass", "assets": ["builtin:decal"], "density": 0.2, "avoid": {"rocks": 0}}]})";

constexpr const char* kTrails = R"({"window": {"size": 12, "resolution": 32},
  "actors": [{"name": "walker", "diameter": 3, "path": [[0, -4, 3], [2, 4, -3]]}]})";

// Without their dots. The refusal of an unknown one lists them all.
Words layout_extensions() {
  Words extensions;
  try {
    check_layout_output("a.unknown", {});
  } catch (const Error& error) {
    for (const std::string& word : words_of(error.message().fix)) {
      if (word.starts_with('.')) {
        extensions.push_back(word.substr(1, word.find(',') - 1));
      }
    }
  }
  return extensions;
}

// One that first runs with `earlier` at its end, and so leaves other output.
Task again(const std::string& command, const std::string& variant, Output output,
           const std::string& rest, const std::string& earlier = "--seed 2") {
  return {command, variant, output, rest, {command + " " + rest + " " + earlier}};
}

// The log is beside out/r.json.
Task editing(const std::string& command, const std::string& rest) {
  return {
      command,
      "",
      Output::files,
      "out/r.json " + rest,
      {"erase out/r.json --layer grass --at 9,9 --radius 4", "lock out/r.json --region 0,0,5,5"}};
}

std::vector<Task> all_tasks() {
  using enum Output;
  const std::string build = "build in/r.json --cell 32 ";
  std::vector<Task> all{
      again("scatter", "report", separate, "in/r.json -o out/a.csv --report out/report.json"),
      again("scatter", "terrain", layout, "in/r.json -o out/a.glb --terrain"),
      again("preview", "threads", files, "in/r.json -o out/map.png --width 256 --threads 8"),
      again("preview", "", files, "in/r.json -o out/map.png --width 256"),
      again("view", "", page, "in/r.json -o out/page --no-serve"),
      again("init", "", files, "ground.png -o out/new.json --force", "--size 900"),
      // A world keeps its seed, so these give theirs.
      {"build",
       "",
       world,
       "in/r.json -o out/world --cell 32 --seed 1",
       {build + "-o out/world --seed 2"}},
      {"build", "smaller", world, "in/r.json -o out/world --format csv", {build + "-o out/world"}},
      {"build",
       "scene",
       world,
       "in/r.json -o out/world --format usda --seed 1",
       {"build in/r.json -o out/world --format usda --seed 2"}},
      {"merge",
       "",
       world,
       "s0 s1 -o out/world",
       {build + "-o s0 --shard 0/2", build + "-o s1 --shard 1/2", build + "-o out/world --seed 2"}},
      {"diff",
       "",
       files,
       "w0 w1 -o out/map.png --width 256",
       {build + "-o w0", build + "-o w1 --seed 2", "preview in/r.json -o out/map.png --width 256"}},
      editing("paint", "--layer grass --at 20,9 --radius 4 --coverage 2"),
      editing("erase", "--layer grass --at 20,9 --radius 4"),
      editing("reapply", "--layer grass --at 20,9 --radius 4 --set scale=2"),
      editing("edit", "--layer rocks --add --at 20,9"),
      editing("lock", "--region 20,0,30,9"),
      editing("unlock", ""),
      editing("undo", ""),
      editing("settle", "--drop 1"),
      editing("attach", "fern.glb --kind surface"),
      editing("rename", "--layer grass lawn"),
      again("bake mask", "png", files, "in/r.json --field cover(rocks) -o out/a.png"),
      again("bake mask", "exr", files, "in/r.json --field cover(rocks) -o out/a.exr"),
      again("bake density", "", files, "in/r.json --layer grass -o out/a.png ", "--pixels 40,20"),
      again("bake brush", "", files, "-o out/a.png --size 32", "--shape swirl"),
      again("bake direction", "", files, "in/r.json --wind 1,0 -o out/a.png", "--resolution 9"),
      again("bake trails", "frame", files, "trails.json --time 1 -o out/a.png", "--size 9"),
      // More frames than a FileSet holds open.
      again("bake trails", "sequence", files, "trails.json --fps 35 --to 2 -o out/a.png",
            "--size 9"),
      again("bake light", "", files, "sprite.png --six-way -o out/a.png", "--density 9"),
      {"bake wind",
       "",
       files,
       "bush.glb -o out/a.glb --pivots painter",
       {"bake wind fern.glb -o out/a.glb --pivots painter"}},
      {"bake wind",
       "preview",
       separate,
       "fern.glb -o out/a.glb --preview out/a.png",
       {"bake rig fern.glb -o out/a.glb", "bake brush -o out/a.png --size 8"}},
      again("bake lods", "", files, "fern.glb -o out/a.glb --levels 1", "--impostor cards"),
      again("bake rig", "", files, "fern.glb -o out/a.glb", "--max-bones 3"),
      {"demo",
       "",
       separate,
       "out/d --example park",
       {"demo out/d --example park", "erase out/d/park.json --layer grass --at 80,80 --radius 90"}},
      again("bake impostor", "", files, "fern.glb -o out/a.glb --frames 2", "--size 32"),
      again("bake ground", "", files, "in/r.json -o out/maps --pixels 33"),
      again("obstacles", "", files, "in/r.json -o out/a.obj"),
      again("scatter", "compress", layout, "in/r.json -o out/a.glb --compress"),
      {"check", "", nothing, "in/r.json"},
      {"check", "walk", nothing, "in/r.json --walk --step 16"},
      {"check", "world", nothing, "in/r.json w", {build + "-o w"}},
      {"explain", "", nothing, "in/r.json --at 9,9"},
      {"select", "", nothing, "in/r.json --layer grass"},
      {"inspect", "", nothing, "in/r.json"},
  };
  for (const std::string& extension : layout_extensions()) {
    all.push_back(again("scatter", extension, layout, "in/r.json -o out/a." + extension));
  }
  return all;
}

Image ripples(int channels) {
  Image image{.columns = 33, .rows = 17, .channels = channels};
  for (int i = 0; i < image.columns * image.rows * channels; ++i) {
    image.values.push_back(static_cast<float>(i % 33 + i % 7) / 40);
  }
  return image;
}

SharedModel built_in(const std::string& name) {
  Recipe recipe = one_layer(flat_terrain(4));
  recipe.layers[0].spacing = 1;
  recipe.layers[0].assets = {{.mesh = "builtin:" + name}};
  return Scene(recipe).info().layers[0].assets[0].model;
}

}  // namespace

std::string name_of(const Task& task) {
  std::string name = task.command + (task.variant.empty() ? "" : " ") + task.variant;
  std::replace_if(
      name.begin(), name.end(), [](unsigned char letter) { return std::isalnum(letter) == 0; },
      '_');
  return name;
}

const std::vector<Task>& tasks() {
  static const std::vector<Task> all = all_tasks();
  return all;
}

Words words_of(const std::string& line) {
  std::istringstream text(line);
  return {std::istream_iterator<std::string>(text), {}};
}

void write_project(const TempFolder& folder) {
  folder.write("in/r.json", kRecipe);
  folder.write("out/r.json", kRecipe);
  folder.write("trails.json", kTrails);
  write_image(folder / "ground.png", ripples(1), {.sample_type = SampleType::u16});
  write_image(folder / "sprite.png", ripples(4));
  write_model(folder / "fern.glb", *built_in("fern"));
  write_model(folder / "bush.glb", *built_in("bush"));
}

}  // namespace strew::test
