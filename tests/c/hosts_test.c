#include <string.h>

#include "check.h"

static size_t instances_in(strew_layout* layout) {
  strew_info info = {.size = sizeof info};
  OK(strew_layout_info(layout, &info));
  return info.instances;
}

static size_t instances_of(const char* path) {
  strew_layout* layout = NULL;
  OK(strew_layout_read(path, NULL, &layout));
  const size_t count = instances_in(layout);
  strew_layout_free(layout);
  return count;
}

/* Of two layers that ask for them, one of which is "runtime". */
static int layers_with_levels(int beside_a_world) {
  static const float heights[4] = {0};
  const strew_raster raster = {sizeof raster, heights, sizeof heights, STREW_F32, 2, 2, 0};
  strew_recipe* recipe = NULL;
  OK(strew_recipe_parse(
      "{\"terrain\": {\"size\": 20}, \"layers\": ["
      "{\"name\": \"a\", \"density\": 0.1, \"impostor\": \"none\","
      " \"assets\": [{\"mesh\": \"builtin:rock\", \"lods\": \"auto\"}]},"
      "{\"name\": \"b\", \"density\": 0.1, \"impostor\": \"none\", \"runtime\": true,"
      " \"assets\": [\"builtin:rock\"], \"lods\": \"auto\"}]}",
      NULL, &recipe));
  OK(strew_recipe_set_heights(recipe, &raster));
  if (beside_a_world) {
    OK(strew_recipe_skip_built_lods(recipe));
  }
  strew_scene* scene = NULL;
  strew_layout* layout = NULL;
  strew_info info = {.size = sizeof info};
  OK(strew_scene_create(recipe, NULL, &scene));
  OK(strew_scatter(scene, NULL, NULL, &layout));
  OK(strew_layout_info(layout, &info));
  int count = 0;
  for (const char* at = strstr(info.json, "\"lods\""); at; at = strstr(at + 1, "\"lods\"")) {
    ++count;
  }
  strew_layout_free(layout);
  strew_scene_free(scene);
  strew_recipe_free(recipe);
  return count;
}

void hosts_stream(const World* world) {
  CHECK(layers_with_levels(0) == 2 && layers_with_levels(1) == 1);

  const strew_report* files = NULL;
  OK(strew_recipe_files(world->recipe, &files));
  CHECK(strstr(files->json, "far.json\"") && strstr(files->json, "far.edits.jsonl\""));
  strew_report_free(files);

  const strew_build_options options = {.size = sizeof options, .cell_size = 64};
  OK(strew_build_world(world->scene, "streamed", &options, NULL, NULL));
  strew_world* built = NULL;
  FAILS(strew_world_read("no such world", NULL, &built), STREW_ERROR_INPUT, "no such world");
  OK(strew_world_read("streamed", NULL, &built));
  strew_region region;
  OK(strew_scene_region(world->scene, &region));
  size_t sum = 0, filled = 0;
  for (int64_t z = (int64_t)region.z0 / 64 - 1; z <= (int64_t)region.z1 / 64 + 1; ++z) {
    for (int64_t x = (int64_t)region.x0 / 64 - 1; x <= (int64_t)region.x1 / 64 + 1; ++x) {
      strew_layout* cell = NULL;
      OK(strew_world_cell(built, x, z, &cell));
      sum += instances_in(cell);
      filled += instances_in(cell) > 0;
      strew_layout_free(cell);
    }
  }
  CHECK(filled > 1 && sum == instances_in(world->layout));

  strew_layout* empty = NULL;
  OK(strew_world_cell(built, INT64_MAX, 0, &empty));
  strew_world_free(built);
  OK(strew_layout_write_assets(empty, "streamed.assets.glb"));
  CHECK(instances_of("streamed.assets.glb") > 1);
  OK(strew_layout_write_model(empty, 0, 0, "streamed.model.glb"));
  CHECK(instances_of("streamed.model.glb") > 0);
  REFUSED(strew_layout_write_model(empty, 0, 99, "never.glb"), "no model for asset 99");
  strew_layout_free(empty);
  OK(strew_scene_write_ground(world->scene, "streamed.ground.glb"));
  CHECK(instances_of("streamed.ground.glb") == 0);
}
