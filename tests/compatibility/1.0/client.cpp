// A user's C++ program, with the headers and the names that the manual and the examples of 1.0
// show. It runs in a copy of files/.

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <set>
#include <sstream>
#include <strew/audit.hpp>
#include <strew/bake/brush.hpp>
#include <strew/bake/light.hpp>
#include <strew/bake/rig.hpp>
#include <strew/bake/trails.hpp>
#include <strew/bake/wind.hpp>
#include <strew/drawing.hpp>
#include <strew/editor.hpp>
#include <strew/field.hpp>
#include <strew/io/diff.hpp>
#include <strew/io/edits.hpp>
#include <strew/io/layouts.hpp>
#include <strew/io/models.hpp>
#include <strew/io/plants.hpp>
#include <strew/io/preview.hpp>
#include <strew/io/rasters.hpp>
#include <strew/io/recipes.hpp>
#include <strew/io/trails.hpp>
#include <strew/io/viewer.hpp>
#include <strew/io/worlds.hpp>
#include <strew/recipe.hpp>
#include <strew/runtime.hpp>
#include <strew/scatter.hpp>
#include <strew/strew.hpp>
#include <tuple>

#define CHECK(...) require(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)

using namespace strew;

namespace {

Warnings warnings;

void require(bool truth, const char* text, int line) {
  if (!truth) {
    throw std::logic_error("line " + std::to_string(line) + ": " + text);
  }
}

using Row = std::tuple<std::string, std::string, std::uint64_t, std::array<double, 3>,
                       std::array<float, 7>>;

std::set<Row> rows_of(const Layout& layout) {
  std::set<Row> rows;
  const Instances& all = layout.instances;
  for (const Cluster& cluster : all.clusters) {
    const LayerInfo& layer = layout.info.layers[cluster.layer];
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const Point p = world_position(all, cluster, i);
      const Quat q = all.rotations[i];
      const Vec3 s = all.scales[i];
      rows.insert({layer.name,
                   layer.assets[cluster.asset].name,
                   all.ids[i],
                   {p.x, p.y, p.z},
                   {q.x, q.y, q.z, q.w, s.x, s.y, s.z}});
    }
  }
  return rows;
}

// Those of one layer, or of all.
std::set<Row> expected(const std::string& layer = "") {
  std::set<Row> rows;
  std::ifstream table("expected/instances.csv");
  for (std::string line; std::getline(table, line);) {
    std::replace(line.begin(), line.end(), ',', ' ');
    std::istringstream cells(line);
    Row row;
    auto& [name, asset, id, position, pose] = row;
    cells >> name >> asset >> id >> position[0] >> position[1] >> position[2];
    for (float& number : pose) {
      cells >> number;
    }
    if (cells && (layer.empty() || layer == name)) {
      rows.insert(row);
    }
  }
  CHECK(!rows.empty());
  return rows;
}

void use_memory() {
  Recipe recipe{.seed = 3, .terrain = {.size = {{20, 20}}, .height_range = Range{0, 1}}};
  recipe.terrain.heights = make_raster(std::vector<float>(4, 1), 2, 2);
  recipe.layers = {
      {.name = "trees", .assets = {{.mesh = "builtin:pine"}}, .count = 9, .spacing = 2}};
  CHECK(scatter(Scene(recipe)).instances.ids.size() == 9);

  write_model("copy.glb", *load_model("slab.gltf", {}, warnings));
  CHECK(!load_model("copy.glb", {}, warnings)->primitives.empty());
}

void use_stored_files(const Scene& scene) {
  CHECK(rows_of(scatter(scene)) == expected());
  CHECK(rows_of(read_layout("layout.strew", warnings)) == expected());
  CHECK(rows_of(read_layout("layout.gltf", warnings)) == expected("lichen"));
  const World world = read_world("world");
  for (const WorldCell& cell : world.cells) {
    const std::set<Row> rows = rows_of({world.info, read_cell(world, cell, warnings)});
    CHECK(rows.size() == cell.instances && std::ranges::includes(expected(), rows));
  }
}

void use_outputs(const Scene& scene) {
  scatter(scene, *open_layout("out.glb", {.ids = true}));
  build_world(scene, "shard", {.cell_size = 32, .format = "strew", .shard = Shard{0, 1}});
  CHECK(merge_shards({"shard"}, "joined").files_written > 4);
  CHECK(diff("joined", "out.glb").counts.total() == 0);
  CHECK(check(scene, {.instance_budget = 1, .list = 1}).count(Fault::over_budget) == 1);
  CHECK(explain(scene, {8, 8}).ground.has_value());
  const Field field(scene, "clamp(x, 0, 9)");
  CHECK(field.at(std::vector<MapPoint>{{4, 1}})[0] == 4);
  CHECK(field.image({.columns = 3}).values.size() == 9);
  CHECK(density_map(scene, "trees", {.columns = 9, .rows = 9}).full > 0);
  write_image("map.png", draw_preview(scene, {.width = 256}).image, {.srgb = true});
}

void use_runtime(const Scene& scene) {
  const Runtime runtime(scene);
  Layout trees{runtime.scene().info()};
  runtime.place(runtime.layer("trees"), trees.info.region, trees.instances);
  CHECK(rows_of(trees) == expected("trees"));
  ScatterJob job(runtime);
  std::size_t grown = 0;
  job.start(runtime.layer("trees"), trees.info.region);
  for (Instances batch; !job.done(); grown += batch.ids.size()) {
    job.resume({.instances = 8}, batch);
  }
  CHECK(job.progress() == 1 && grown == trees.instances.ids.size());
  std::vector<NearCell> cells;
  cells_around({0, 0}, 1, 32, cells);
  CHECK(cells.size() == 4);

  const InstanceIndex index(trees.instances);
  std::vector<Neighbour> found;
  index.within({0, 0, 0}, 999, found, {.on_map = true});
  CHECK(found.size() == trees.instances.ids.size());
  index.nearest({0, 0, 0}, 2, found);
  CHECK(found.size() == 2);
  std::vector<VisibleCluster> visible;
  visible_clusters(trees.info, trees.instances, view_of({.position = {32, 9, 200}}), visible);
  const Cluster& cluster = trees.instances.clusters[visible.at(0).cluster];
  CHECK(count_at_quality(trees.info, trees.instances, cluster, 1) == visible[0].count);
  const AssetInfo& pine = trees.info.layers[cluster.layer].assets[0];
  CHECK(lod_at(pine, 90) == 1 && fade_at(pine, 350) == 0.5F);
}

void use_editor(const Scene& scene) {
  Editor editor(scene.recipe());
  std::size_t selected = 0;
  const PaintBrush brush{.path = {{32, 0, 32}}, .radius = 20};
  select_instances(scene, {.layers = {"grass"}, .add = {brush}},
                   [&](const Instance&) { ++selected; });
  const Changes changes =
      editor.apply({.tool = Tool::erase, .layers = {{"grass"}}, .brush = brush});
  CHECK(!changes.removed.empty() && changes.removed.size() <= selected);
  const Edit last = *editor.log()[editor.log().size() - 1];
  CHECK(edit_json(last).find("erase") != std::string::npos);
  editor.undo();
  CHECK(rows_of(scatter(editor.scene())) == expected());
  EditLogFile(scene.recipe(), ".").append(last);
  CHECK(rows_of(scatter(Scene(load_recipe("recipe.json", {}, warnings)))) != expected());
}

void use_baker(const Scene& scene) {
  const Layout layout = scatter(scene, {.layers = {"trees"}});
  bake::SwapSet swaps(layout.instances, {.radius = 3, .hysteresis = 1, .budget = 32});
  const std::vector actors{world_position(layout.instances, layout.instances.clusters[0], 0)};
  CHECK(swaps.update(actors, [](std::size_t) { return true; }).in.at(0) == 0);

  bake::TrailField live({.size = 32, .resolution = 64, .follow = "player"});
  live.add({.name = "player", .diameter = 1.2});
  live.move("player", {1, {100, 40}});
  CHECK(live.update(1).window == Region{84, 24, 116, 56});

  const Trails stored = load_trails("trails.json");
  bake::TrailField field(stored.view);
  for (const bake::Actor& actor : stored.actors) {
    field.add(actor);
  }
  CHECK(std::ranges::equal(field.update(3).image.values, read_image("expected/trails.png").values,
                           [](float a, float b) { return std::abs(a - b) < 1.0F / 255; }));
}

}  // namespace

// Only compiled and linked, since a build without three.js has no viewer.
std::string serve(const Scene& scene) {
  const ViewerPage page = write_viewer(
      "page", [&](Sink& sink) { scatter(scene, sink); }, {.title = "hills"}, warnings);
  return page.files.front();
}

int main() {
  try {
    const Scene scene(load_recipe("recipe.json", {}, warnings));
    use_memory();
    use_stored_files(scene);
    use_outputs(scene);
    use_runtime(scene);
    use_baker(scene);
    use_editor(scene);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
