// A user's C++ program, with the headers and the names that 1.1 added. It runs in a copy of files/.

#include <algorithm>
#include <iostream>
#include <strew/bake.hpp>
#include <strew/commands.hpp>
#include <strew/editor.hpp>
#include <strew/io.hpp>

#define CHECK(...) require(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)

using namespace strew;

namespace {

Warnings warnings;

void require(bool truth, const char* text, int line) {
  if (!truth) {
    throw std::logic_error("line " + std::to_string(line) + ": " + text);
  }
}

AssetInfo first_asset(const LayoutInfo& info, const std::string& layer) {
  const auto found = std::ranges::find(info.layers, layer, &LayerInfo::name);
  CHECK(found != info.layers.end());
  return found->assets.at(0);
}

void use_stored_files() {
  const LayoutInfo info = read_layout("layout.strew", warnings).info;
  CHECK(first_asset(info, "avenue").colliders.at(0).radius > 0);
  CHECK(first_asset(info, "survey").lods.at(1).impostor);
  CHECK(first_asset(read_layout("layout.glb", warnings).info, "avenue").collision_mesh);

  World world = read_world("world");
  CHECK(world.compressed && world.bare_cells && world.edit_log == "recipe.edits.jsonl");
  load_world_models(world, warnings);
  CHECK(first_asset(world.info, "survey").lods.at(1).model);
  const World lawn = read_world("lawn");
  CHECK(lawn.seed == 5U && lawn.recipe_seed == 0U && lawn.bare_cells && !lawn.compressed);

  CHECK(load_model("reeds.gltf", {.node = "reed_b"}, warnings)->primitives.size() == 1);
}

void use_commands(const Scene& scene) {
  const auto run = [&](const char* name, const char* options) {
    const command::Command found = command::find(name);
    command::set_options(found, options);
    return found.run({.print = [](std::string_view) {},
                      .tell = [](command::Severity, const Message&) {},
                      .json = true,
                      .scene = scene});
  };
  CHECK(run("scatter", R"({"output": "out.strew"})") == command::Outcome::done);
  CHECK(diff("layout.strew", "out.strew").counts.total() == 0);
  CHECK(run("check", R"({"instance_budget": 1})") == command::Outcome::finding);
}

void use_editor(Recipe recipe) {
  Layer& reeds = *std::ranges::find(recipe.layers, "reeds", &Layer::name);
  reeds.mask = "moist";
  recipe.masks["moist"] = recipe.masks.extract("damp").mapped();
  Editor editor(recipe);
  CHECK(editor.unsettled().size() == 1);
  editor.drop();
  CHECK(editor.unsettled().empty());
  editor.undo();
  editor.carry("damp", "moist");
  CHECK(editor.unsettled().empty());
  const Changes added = editor.add("reeds", {30, 4}, "", {.attributes = {{"tint", {0, 1, 0}}}});
  CHECK(added.added.at(0).attributes == std::vector<float>{0, 1, 0});
}

}  // namespace

int main() {
  try {
    const Recipe recipe = load_recipe("recipe.json", {}, warnings);
    use_stored_files();
    use_commands(Scene(recipe));
    use_editor(recipe);
    CHECK(bake::TrailField({.size = 32, .resolution = 16}).update(0).image.values.size() == 1024);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
