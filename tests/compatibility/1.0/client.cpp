// A user's C++ program that calls every public function, run in a copy of files/.

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <set>
#include <sstream>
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

template <class Call>
bool refuses(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.kind() == ErrorKind::usage && error.message().text() == error.what();
  }
  return false;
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

struct Gatherer final : Sink {
  void begin(const LayoutInfo& info, const Estimate& /*estimate*/) override { layout.info = info; }
  void write(const Instances& batch) override { append(layout.instances, batch); }
  void finish() override {}
  Layout layout;
};

// A host's own raster.
struct Level final : Raster {
  Level() : Raster({.columns = 2, .rows = 2, .holds_metres = true}) {}
  void read(const Window& window, float* values) const override {
    std::fill_n(values, window.columns * window.rows, 1.0F);
  }
};

void use_memory() {
  Recipe recipe{.seed = 3, .terrain = {.heights = std::make_shared<Level>(), .size = {{20, 20}}}};
  static constexpr std::array<std::uint8_t, 4> kWhite{255, 255, 255, 255};
  recipe.masks["all"] = {.weights = view_raster(std::span(kWhite), 2, 2)};
  recipe.masks["too"] = {.weights = make_raster(std::vector<std::uint16_t>(4, 65535), 2, 2)};
  recipe.shapes["camp"] = {.circle = MapPoint{10, 10}, .radius = 2};
  recipe.layers = {{.name = "trees",
                    .assets = {{.name = "fir", .model = builtin_model("pine"), .weight = 2}},
                    .placement = Placement::poisson,
                    .count = 9,
                    .spacing = 2,
                    .slope = Band{{0, 30}, 5},
                    .mask = "all",
                    .exclude = {"camp"},
                    .style = {.scale = Scale{{1, 2}}, .lightmap_resolution = 8}}};
  CHECK(extent_of(recipe) == frame_of(recipe.terrain).extent);
  const Layout layout = scatter(Scene(recipe, {.threads = 1}));
  CHECK(layout.instances.ids.size() == 9);
  CHECK(lightmap_atlas(layout.info, layout.instances.clusters[0]).width >= 8);
  CHECK(matrix_of(Surface{.position = {1, 2, 3}})[13] == 2);
  CHECK(bounds_of(fit_model(*builtin_model(builtin_model_names()[0]), 2, true)).min.y == 0);

  CHECK(*version() && *simd_target() && space_names()[1] == "unreal");
  CHECK(position_in(Space::unreal, {1, 2, 3}) == Point{100, 300, 200});
  CHECK(position_from(Space::unity, {1, 2, 3}).x == -units_per_metre(Space::godot));
  CHECK(rotation_from(Space::blender, rotation_in(Space::blender, {0, 1, 0, 0})).y == 1);
  CHECK(scale_in(Space::blender, {1, 2, 3}) == Vec3{1, 3, 2});
  CHECK(region_from(Space::unity, region_in(Space::unity, {1, 2, 3, 4})) == Region{1, 2, 3, 4});
}

void use_recipe_files() {
  Recipe recipe = read_recipe("recipe.json");
  CHECK(recipe_json(parse_recipe(recipe_json(recipe))) == recipe_json(recipe));
  CHECK(recipe_json(recipe.terrain) != recipe_json(recipe.masks.at("forest")));
  CHECK(recipe_json(recipe.shapes.at("camp")) != recipe_json(recipe.layers[0]));
  CHECK(refuses([&] { check_layer_names(recipe, {"absent"}, "here"); }));
  CHECK(refuses([&] { refuse_overwriting("hills.pgm", recipe_files(recipe, ".")); }));
  CHECK(is_same_file(edit_log_path(recipe, "."), default_edit_log("recipe.json")));
  load_terrain(recipe.terrain, ".", warnings);
  load_mask(recipe.masks.at("forest"), ".", warnings);
  load_recipe_files(recipe, ".", {.allow_outside_files = false}, warnings);
  load_edits(recipe, ".", {}, warnings);
  CHECK(rows_of(scatter(Scene(recipe))) == expected());
  Asset slab{.mesh = "slab.gltf"};
  load_asset(slab, recipe, ".", {}, warnings);
  write_model("copy.glb", *slab.model);
  CHECK(load_model("copy.glb", {}, warnings)->primitives.size() == model_files("copy.glb").size());

  Terrain terrain{.height_range = Range{0, 14}, .file = {.path = "hills.pgm"}};
  set_terrain_key(terrain, "size", "[64, 64]", "here");
  const Starter starter = starter_recipe(terrain, {}, warnings);
  CHECK(!load_recipe_text(starter.text, ".", {}, warnings).layers.empty());
  CHECK(recipe_schema() != recipe_reference());
  const RasterInfo info = inspect_raster(terrain.file, ".", warnings);
  CHECK(is_raster_file("hills.pgm") && info.columns == 17 && name_of(info.sample_type) == "u16");
  TextFile("note.txt").commit("text");
  FileSet files;
  files.add_text("note.txt", "more text");
  files.add_image("copy.png", read_image("forest.pgm"));
  files.commit();
  CHECK(std::filesystem::file_size("note.txt") == 9);
}

void use_layouts(const Scene& scene) {
  Report report;
  const Layout layout = scatter(scene, {.full_report = true}, &report);
  CHECK(rows_of(layout) == expected() && report.layers.size() == scene.recipe().layers.size());
  warnings = scene.warnings();
  CHECK(rows_of(read_layout("layout.strew", warnings)) == expected());
  CHECK(rows_of(read_layout("layout.gltf", warnings)) == expected("lichen"));
  std::size_t logs = 0;
  scatter(scene, [&](const Instances& batch) { logs += batch.ids.size(); }, {.layers = {"logs"}});
  CHECK(logs == 5);
  check_layout_output("out.glb", {.ids = true});
  replay(layout, *open_layout("out.glb", {.ids = true, .terrain = scene.recipe().terrain}));
  write_assets("out.assets.glb", scene.info());
  CHECK(is_layout_path("out.csv") && holds_layout("out.glb"));

  World world = read_world("world");
  load_world_models(world, warnings);
  verify_world_file(world, world.assets[0]);
  CHECK(read_cell(world, world.cells[0], warnings).ids.size() == world.cells[0].instances);
  Gatherer cells;
  replay(world, cells, warnings);
  CHECK(is_world("world") && rows_of(cells.layout) == expected());
  const BuildOptions options{.cell_size = 32, .format = "strew", .shard = Shard{0, 1}};
  check_build_options(options);
  CHECK(build_world(scene, "shard", options).cells_computed >= 4);
  CHECK(merge_shards({"shard"}, "joined").files_written > 4);
  CHECK(diff("joined", "out.glb", {.list = 3}).counts.total() == 0);

  const CheckOptions budget{.instance_budget = 1, .list = 1};
  CHECK(check(scene, budget).count(Fault::over_budget) == 1);
  CHECK(check(scene, layout, budget).total() == check(scene, world, budget).total());
  CHECK(name_of(Fault::buried) == "buried");
  CHECK(explain(scene, {8, 8}, {.nearest = 1}).ground->height == scene.ground_at({8, 8})->height);
  CHECK(scene.top_at({40, 52})->height > 15);
  const Field field(scene, "clamp(x, 0, 9)");
  CHECK(field.at(std::vector<MapPoint>{{4, 1}})[0] == 4 && field.bounds().max == 9);
  CHECK(field.image({.columns = 3, .rows = 3}).values.size() == 9);
  CHECK(density_map(scene, "trees", {.columns = 9, .rows = 9}).full > 0);
  write_image("map.png", draw_preview(scene, {.width = 256}).image, {.srgb = true});
}

void use_runtime(const Scene& scene) {
  const Runtime runtime(scene);
  Layout trees{runtime.scene().info()};
  runtime.place(runtime.layer("trees"), trees.info.region, trees.instances);
  CHECK(rows_of(trees) == expected("trees"));
  ScatterJob job(runtime);
  Layout grown{trees.info};
  job.start(runtime.layer("trees"), trees.info.region);
  for (Instances batch; !job.done(); append(grown.instances, batch)) {
    job.resume({.instances = 8}, batch);
  }
  CHECK(job.progress() == 1 && rows_of(grown) == expected("trees"));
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
  Editor editor(scene.recipe(), {.list_instances = true});
  const std::size_t before = editor.log().size();
  const PaintBrush brush{.path = {{50, 0, 30}}, .radius = 20};
  CHECK(!editor.apply({.layers = {{"grass"}}, .brush = brush, .coverage = 9}).added.empty());
  auto settings = std::make_shared<Reapplied>();
  set_reapplied_key(*settings, "scale", "[2, 3]", "here");
  editor.apply(
      {.tool = Tool::reapply, .layers = {{"rocks"}}, .brush = brush, .settings = settings});
  std::vector<std::uint64_t> ids;
  select_instances(editor.scene(), {.layers = {"rocks"}, .add = {MapPoint{50, 50}}},
                   [&](const Instance& one) { ids.push_back(one.id); });
  CHECK(parse_ids(std::to_string(ids.at(0)), "ids").at(0).id == ids[0]);
  CHECK(editor.edit("rocks", ids, {.move = Point{1, 0, 0}, .snap = true}).why_none.empty());
  CHECK(!editor.remove("rocks", ids).removed.empty());
  CHECK(editor.add("trees", {33, 33}, "pine").added.at(0).position.x == 33);
  editor.replace_asset("fence", "fence", {.mesh = "builtin:log"});
  editor.remove_asset("pebbles", "rock");
  editor.lock({0, 0, 20, 20});
  editor.unlock(std::nullopt);

  const Edit last = *editor.log()[editor.log().size() - 1];
  editor.undo();
  editor.redo(last);
  while (editor.log().size() > before) {
    editor.undo();
  }
  CHECK(rows_of(scatter(editor.scene())) == expected());
  EditLog log;
  log.push_back(last);
  CHECK(log.place_of(0) == "edit 1" && edit_json(last).find("unlock") != std::string::npos);
  log.pop_back();
  EditLogFile(scene.recipe(), ".").append(last);
  EditLogFile file(scene.recipe(), ".");
  CHECK(log.empty() && file.last_line() == before + 1);
  file.remove_last();
}

void use_plants() {
  using namespace bake;
  Model fern = *builtin_model("fern");
  const Plant plant = find_parts(fern, {.occlusion = false});
  CHECK(match_parts(fern, fern, plant).parts.size() == plant.parts.size());
  CHECK(name_of(PartKind::frond) == "frond" && is_wood(PartKind::trunk));
  CHECK(name_of(WindChannel::sway) == "sway" && lod_in_name("oak_LOD2") == 2);
  CHECK(with_wind(fern, warnings).sway > 0 && !wind_slots({.uv = 1}).empty());
  add_wind(fern, plant, wind_preset("crysis"));
  CHECK(pivot_painter_textures(plant).axes.channels == 4 && preview_plant(fern, plant, 64).rows);
  const Wind wind{.strength = 1};
  const Vec3 offset = wind_offset(wind, {}, wind_vertex(fern, plant, 0, 9), 1);
  CHECK(std::abs(offset.x) <= wind_reach(fern, plant, wind) && wind_gust(wind, {}, 1) <= 1);
  CHECK(make_rig(fern, plant, {.max_bones = 4, .damping_ratio = 1}).bones.size() <= 4);
  SwapSet swaps({{0, 0, 0}, {50, 0, 0}}, {.radius = 3});
  const SwapChanges changes =
      swaps.update(std::vector<Point>{{1, 0, 0}}, [](std::size_t) { return true; });
  CHECK(changes.in.size() == 1 && changes.in == swaps.active());

  bake_wind_file("slab.gltf", "wind.glb", {}, {.unit_scale = 0.5}, warnings);
  CHECK(inspect_model("wind.glb", false, warnings).has_wind);
  CHECK(!bake_rig_file("slab.gltf", "rig.glb", {}, {}, warnings).rig.bones.empty());
}

void use_textures(const Scene& scene) {
  using namespace bake;
  const Trails trails = load_trails("trails.json");
  check_names(trails);
  TrailField field;
  field.set_view(trails.view);
  for (const Actor& actor : trails.actors) {
    field.add(actor);
  }
  field.add({.name = "ghost", .brush = {.shape = BrushShape::ring}, .fade = Fade::ease_out});
  field.move("ghost", {.time = 1, .position = {0, 0}});
  field.remove("ghost");
  const DirectionField& drawn = field.update(3);
  const Image stored = read_image("expected/trails.png");
  CHECK(std::ranges::equal(drawn.image.values, stored.values,
                           [](float a, float b) { return std::abs(a - b) < 1.0F / 255; }));
  const FieldWindows windows{.columns = 32, .rows = 32, .frames = {{"t.png", 3, drawn.window}}};
  write_windows(window_path("t.png"), windows);
  CHECK(!windows_json(windows).empty() && field_in(Space::unreal, drawn).window.x1 == 400);

  const DirectionField wind = bake_direction(scene, {.wind = PrevailingWind{}}, warnings);
  CHECK(sample_field(wind, {30, 30}).x > 0 &&
        bend(wind, {.position = {30, 9, 30}}).position.x > 30);
  const Image brush = brush_in(Space::unity, draw_brush({.hardness = 3}, 8));
  CHECK(brush_from_normal_map(brush, Green::up).rows == 8 && decode_direction(1, 0.5F).x == 1);
  CHECK(brush_shape_names()[0] == "radial" && transmittance(brush, {1, 0, 0}).channels == 1);
  CHECK(linear_to_srgb(light_card(srgb_to_linear(brush), {.color = {1, 0, 0}})).channels == 4);
  CHECK(six_way_maps(brush, {.steps = 4, .flipbook_columns = 2}).positive.columns == 8);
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
    use_recipe_files();
    use_layouts(scene);
    use_runtime(scene);
    use_editor(scene);
    use_plants();
    use_textures(scene);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
