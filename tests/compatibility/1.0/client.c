/* A user's C program that calls every function, run in a copy of files/. */
#include <stdio.h>
#include <stdlib.h>
#include <strew/strew.h>
#include <string.h>

#define CHECK(truth) check((truth) != 0, #truth, __LINE__)
#define OK(call) check_ok(call, __LINE__)

static void check(int truth, const char* text, int line) {
  if (!truth) {
    fprintf(stderr, "line %d: %s\n", line, text);
    exit(1);
  }
}

static void check_ok(strew_error* error, int line) {
  check(!error, error ? error->text : "", line);
}

static size_t count_of(const strew_layout* layout) {
  strew_info info = {.size = sizeof info};
  OK(strew_layout_info(layout, &info));
  return info.instances;
}

static const void* column(const strew_layout* layout, strew_column which) {
  strew_array array = {.size = sizeof array};
  OK(strew_layout_column(layout, which, STREW_SPACE_GLTF, &array));
  CHECK(array.count == count_of(layout));
  return array.data;
}

/* The row of an instance, or the number of rows. */
static size_t find(const strew_layout* layout, const char* layer, const char* asset, uint64_t id) {
  const uint64_t* ids = column(layout, STREW_IDS);
  strew_info info = {.size = sizeof info};
  OK(strew_layout_info(layout, &info));
  for (size_t i = 0; i < info.clusters; ++i) {
    strew_cluster cluster = {.size = sizeof cluster};
    OK(strew_layout_cluster(layout, i, STREW_SPACE_GLTF, &cluster));
    for (size_t row = cluster.first; row < cluster.first + cluster.count; ++row) {
      if (ids[row] == id && !strcmp(cluster.layer_name, layer) &&
          !strcmp(cluster.asset_name, asset)) {
        return row;
      }
    }
  }
  return info.instances;
}

static void check_expected(const strew_layout* layout) {
  const double* positions = column(layout, STREW_POSITIONS);
  const float* rotations = column(layout, STREW_ROTATIONS);
  const float* scales = column(layout, STREW_SCALES);
  FILE* table = fopen("expected/instances.csv", "r");
  CHECK(table);
  char line[512], layer[64], asset[64];
  size_t rows = 0;
  while (fgets(line, sizeof line, table)) {
    unsigned long long id = 0;
    double p[3];
    float q[4], s[3];
    if (sscanf(line, "%63[^,],%63[^,],%llu,%lf,%lf,%lf,%f,%f,%f,%f,%f,%f,%f", layer, asset, &id, p,
               p + 1, p + 2, q, q + 1, q + 2, q + 3, s, s + 1, s + 2) == 13) {
      const size_t row = find(layout, layer, asset, id);
      check(row < count_of(layout), line, __LINE__);
      for (size_t i = 0; i < 3; ++i) {
        check(positions[3 * row + i] == p[i] && rotations[4 * row + i] == q[i] &&
                  rotations[4 * row + 3] == q[3] && scales[3 * row + i] == s[i],
              line, __LINE__);
      }
      ++rows;
    }
  }
  fclose(table);
  CHECK(rows == count_of(layout));
}

static int32_t stop(void* user, double share) {
  *(double*)user = share;
  return 0;
}

static void use_scene(const strew_recipe* recipe) {
  strew_scene* scene = NULL;
  strew_layout* layout = NULL;
  OK(strew_scene_create(recipe, NULL, &scene));
  strew_region region;
  double height = 0;
  OK(strew_scene_region(scene, &region));
  OK(strew_scene_height_at(scene, 8, 8, &height));
  CHECK(region.x1 == 64 && height > 1 && height < 15);

  double share = -1;
  const strew_control cancel = {.size = sizeof cancel, .progress = stop, .user = &share};
  strew_error* error = strew_scatter(scene, NULL, &cancel, &layout);
  CHECK(error && error->kind == STREW_ERROR_CANCELLED && share >= 0 && !layout);
  strew_error_free(error);

  OK(strew_scatter(scene, NULL, NULL, &layout));
  check_expected(layout);
  strew_array tint = {.size = sizeof tint};
  OK(strew_layout_attribute(layout, "tint", &tint));
  CHECK(tint.components == 3 && tint.type == STREW_F32);
  const strew_write_options writing = {.size = sizeof writing, .ids = 1, .terrain = 1};
  OK(strew_layout_write(layout, "out.glb", &writing));

  const char* const layers[] = {"logs"};
  const strew_scatter_options logs = {sizeof logs, &region, layers, 1};
  uint64_t written = 0;
  OK(strew_scatter_to_file(scene, "out.csv", &logs, NULL, NULL, &written));
  CHECK(written == 5);

  const strew_build_options cells = {sizeof cells, "strew", 32, 1};
  strew_build_report report = {.size = sizeof report};
  OK(strew_build_world(scene, "built", &cells, NULL, &report));
  CHECK(report.instances == count_of(layout) && report.cells == 4 && report.files_written > 4);
  strew_layout_free(layout);
  strew_scene_free(scene);
}

static void use_memory(void) {
  strew_recipe* recipe = NULL;
  strew_scene* scene = NULL;
  uint64_t written = 0;
  const float ones[] = {1, 1, 1, 1};
  const strew_raster flat = {sizeof flat, ones, sizeof ones, STREW_F32, 2, 2, 0};
  OK(
      strew_recipe_parse("{\"terrain\": {\"size\": [9, 9]}, \"masks\": {\"m\": {}},"
                         " \"layers\": [{\"name\": \"a\", \"count\": 9, \"mask\": \"m\"}]}",
                         NULL, &recipe));
  OK(strew_recipe_set_heights(recipe, &flat));
  OK(strew_recipe_set_mask(recipe, "m", &flat));
  OK(strew_scene_create(recipe, NULL, &scene));
  OK(strew_scatter_to_file(scene, "lawn.csv", NULL, NULL, NULL, &written));
  CHECK(written == 9);
  strew_scene_free(scene);
  strew_recipe_free(recipe);
}

static void use_editor(const strew_recipe* recipe) {
  strew_editor* editor = NULL;
  const strew_changes* changes = NULL;
  OK(strew_editor_create(recipe, NULL, &editor));
  const char* const layers[] = {"grass"};
  const double at[] = {50, 0, 30}, coverage = 9, move[] = {1, 0, 0};
  const strew_stroke stroke = {.size = sizeof stroke,
                               .tool = STREW_PAINT,
                               .layers = layers,
                               .layer_count = 1,
                               .path = at,
                               .point_count = 1,
                               .radius = 9,
                               .coverage = &coverage,
                               .ignore_rules = 1};
  OK(strew_editor_apply(editor, &stroke, NULL, &changes));
  CHECK(count_of(changes->added) > 0 && count_of(changes->removed) == 0 && !*changes->why_none);
  const uint64_t* id = column(changes->added, STREW_IDS);
  const strew_hand_edit how = {.size = sizeof how, .move = move, .snap = 1};
  const strew_region region = {0, 0, 20, 20};
  const strew_scatter_options where = {.size = sizeof where, .region = &region};
  OK(strew_editor_edit(editor, "grass", id, 1, &how, NULL, NULL));
  OK(strew_editor_remove(editor, "grass", id, 1, NULL, NULL));
  OK(strew_editor_add(editor, "trees", 33, 33, "pine", NULL, NULL, NULL));
  OK(strew_editor_replace_asset(editor, "fence", "fence", "builtin:log", NULL, NULL));
  OK(strew_editor_remove_asset(editor, "pebbles", "rock", NULL, NULL));
  OK(strew_editor_lock(editor, &where, NULL, NULL));
  OK(strew_editor_unlock(editor, &where, NULL, NULL));
  strew_changes_free(changes);
  OK(strew_editor_undo(editor, NULL, NULL));
  OK(strew_editor_redo(editor, NULL, NULL));
  for (int i = 0; i < 8; ++i) {
    OK(strew_editor_undo(editor, NULL, NULL));
  }
  OK(strew_editor_save(editor));

  strew_scene* scene = NULL;
  strew_layout* layout = NULL;
  OK(strew_editor_scene(editor, &scene));
  OK(strew_scatter(scene, NULL, NULL, &layout));
  check_expected(layout);
  strew_layout_free(layout);
  strew_scene_free(scene);
  strew_editor_free(editor);
}

int main(void) {
  CHECK(*strew_version());
  double position[] = {1, 2, 3};
  OK(strew_position_in(STREW_SPACE_UNREAL, position));
  OK(strew_position_from(STREW_SPACE_UNITY, position));
  CHECK(position[0] == -100 && position[1] == 300 && position[2] == 200);

  const char* const stored[] = {"layout.strew", "world"};
  for (int i = 0; i < 2; ++i) {
    strew_layout* layout = NULL;
    OK(strew_layout_read(stored[i], NULL, &layout));
    check_expected(layout);
    strew_layout_free(layout);
  }

  strew_recipe* recipe = NULL;
  OK(strew_recipe_read("recipe.json", &recipe));
  OK(strew_recipe_set_seed(recipe, 7));
  OK(strew_recipe_allow_outside_files(recipe, 0));
  use_scene(recipe);
  use_editor(recipe);
  strew_recipe_free(recipe);
  use_memory();

  const strew_plant_options plant = {.size = sizeof plant, .unit_scale = 0.5};
  const strew_wind_options wind = {.size = sizeof wind, .preset = "crysis", .occlusion = 1};
  const strew_rig_options rig = {.size = sizeof rig, .max_bones = 4, .frequency = 2};
  const strew_brush_options brush = {.size = sizeof brush, .shape = "ring", .brush_size = 16};
  OK(strew_bake_wind("slab.gltf", "wind.glb", &plant, &wind, NULL));
  OK(strew_bake_rig("slab.gltf", "rig.glb", &plant, &rig, NULL));
  OK(strew_bake_brush("brush.png", &brush));
  return 0;
}
