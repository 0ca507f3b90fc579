#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "check.h"

static strew_array column(const strew_layout* layout, strew_column which) {
  strew_array array = {.size = sizeof array};
  OK(strew_layout_column(layout, which, STREW_SPACE_GLTF, &array));
  return array;
}

static size_t count_of(const strew_layout* layout) { return column(layout, STREW_IDS).count; }

void equals_the_csv(const World* world) {
  const double* positions = column(world->layout, STREW_POSITIONS).data;
  const float* offsets = column(world->layout, STREW_OFFSETS).data;
  const float* rotations = column(world->layout, STREW_ROTATIONS).data;
  const float* scales = column(world->layout, STREW_SCALES).data;
  const uint64_t* ids = column(world->layout, STREW_IDS).data;
  strew_info info = {.size = sizeof info};
  OK(strew_layout_info(world->layout, &info));
  CHECK(info.instances > 500 && info.attribute_count == 1 && !strcmp(info.attributes[0], "lift"));

  char line[512];
  FILE* csv = fopen("far.csv", "r");
  CHECK(csv && fgets(line, sizeof line, csv));
  size_t row = 0;
  for (size_t index = 0; index < info.clusters; ++index) {
    strew_cluster cluster = {.size = sizeof cluster};
    OK(strew_layout_cluster(world->layout, index, STREW_SPACE_GLTF, &cluster));
    CHECK(cluster.first == row);
    for (; row < cluster.first + cluster.count; ++row) {
      char layer[32], asset[32];
      uint64_t id = 0;
      double at[3];
      float q[4], s[3];
      CHECK(fgets(line, sizeof line, csv));
      CHECK(sscanf(line, "%31[^,],%31[^,],%" SCNu64 ",%lf,%lf,%lf,%f,%f,%f,%f,%f,%f,%f", layer,
                   asset, &id, at, at + 1, at + 2, q, q + 1, q + 2, q + 3, s, s + 1, s + 2) == 13);
      CHECK(!strcmp(layer, cluster.layer_name) && !strcmp(asset, cluster.asset_name));
      CHECK(id == ids[row] && q[3] == rotations[4 * row + 3]);
      for (size_t i = 0; i < 3; ++i) {
        CHECK(at[i] == positions[3 * row + i] && at[i] == cluster.origin[i] + offsets[3 * row + i]);
        CHECK(q[i] == rotations[4 * row + i] && s[i] == scales[3 * row + i]);
      }
    }
  }
  CHECK(row == info.instances && !fgets(line, sizeof line, csv));
  fclose(csv);
}

void rasters_from_memory(const World* world) {
  (void)world;
  /* The plane y = 1 + x / 10 + z / 5, with a spare sample between its rows. */
  float heights[] = {1, 11, -99, 21, 31};
  uint8_t weights[] = {0, 255, 0, 255};
  strew_recipe* recipe = NULL;
  OK(strew_recipe_parse(
      "{\"terrain\": {\"size\": [100, 100]}, \"masks\": {\"east\": {\"threshold\": 0.5}},"
      " \"layers\": [{\"name\": \"a\", \"density\": 0.1, \"mask\": \"east\", \"sink\": false}]}",
      NULL, &recipe));
  OK(strew_recipe_set_heights(recipe, &(strew_raster){sizeof(strew_raster), heights, sizeof heights,
                                                      STREW_F32, 2, 2, 3 * sizeof(float)}));
  OK(strew_recipe_set_mask(
      recipe, "east",
      &(strew_raster){sizeof(strew_raster), weights, sizeof weights, STREW_U8, 2, 2, 0}));
  memset(heights, 0, sizeof heights);
  strew_scene* scene = NULL;
  OK(strew_scene_create(recipe, NULL, &scene));
  strew_recipe_free(recipe);
  double height = 0;
  OK(strew_scene_height_at(scene, 10, 50, &height));
  CHECK(fabs(height - 12) < 1e-3);
  OK(strew_scene_height_at(scene, -1, 50, &height));
  CHECK(isnan(height));

  const strew_scatter_options north = {.size = sizeof north,
                                       .region = &(strew_region){0, 0, 100, 40}};
  strew_layout* layout = NULL;
  OK(strew_scatter(scene, &north, NULL, &layout));
  strew_scene_free(scene);
  CHECK(count_of(layout) > 150 && count_of(layout) < 250);
  const double* at = column(layout, STREW_POSITIONS).data;
  for (size_t i = 0; i < count_of(layout); ++i, at += 3) {
    CHECK(at[0] >= 49.99 && at[2] < 40 && fabs(at[1] - (1 + at[0] / 10 + at[2] / 5)) < 1e-3);
  }
  strew_layout_free(layout);
}

typedef struct Listener {
  double share;
  int32_t go_on;
  int warnings;
} Listener;

static int32_t on_progress(void* user, double share) {
  Listener* listener = user;
  CHECK(share >= listener->share && share <= 1);
  listener->share = share;
  return listener->go_on;
}

static void on_warning(void* user, const strew_message* message) {
  CHECK(message->kind == STREW_WARNING && strstr(message->problem, "misses the terrain"));
  ++((Listener*)user)->warnings;
}

void progress_and_cancel(const World* world) {
  Listener listener = {0, 1, 0};
  const strew_control control = {sizeof control, 2, 0, on_progress, on_warning, &listener};
  uint64_t written = 0;
  OK(strew_scatter_to_file(world->scene, "kept.strew", NULL, NULL, &control, &written));
  CHECK(listener.share == 1 && listener.warnings == 0 && written == count_of(world->layout));

  listener.share = 0;
  const strew_scatter_options away = {.size = sizeof away, .region = &(strew_region){0, 0, 1, 1}};
  strew_layout* layout = NULL;
  OK(strew_scatter(world->scene, &away, &control, &layout));
  CHECK(listener.warnings == 1 && count_of(layout) == 0);
  strew_layout_free(layout);

  listener = (Listener){0, 0, 0};
  FAILS(strew_scatter(world->scene, NULL, &control, &layout), STREW_ERROR_CANCELLED, "");
  CHECK(layout == NULL);
  FAILS(strew_scatter_to_file(world->scene, "kept.strew", &away, NULL, &control, NULL),
        STREW_ERROR_CANCELLED, "");
  OK(strew_layout_read("kept.strew", NULL, &layout));
  CHECK(count_of(layout) == written);
  strew_layout_free(layout);
}

static size_t count_in(const strew_editor* editor) {
  strew_scene* scene = NULL;
  strew_layout* layout = NULL;
  OK(strew_editor_scene(editor, &scene));
  OK(strew_scatter(scene, NULL, NULL, &layout));
  const size_t count = count_of(layout);
  strew_layout_free(layout);
  strew_scene_free(scene);
  return count;
}

void edits_and_undo(const World* world) {
  const double centre[] = {5000090, 0, -4999940};
  const strew_stroke stroke = {.size = sizeof stroke,
                               .tool = STREW_ERASE,
                               .layers = (const char*[]){"trees"},
                               .layer_count = 1,
                               .path = centre,
                               .point_count = 1,
                               .radius = 30};
  const strew_changes* changes = NULL;
  OK(strew_editor_apply(world->editor, &stroke, NULL, &changes));
  const size_t removed = count_of(changes->removed);
  const double* at = column(changes->removed, STREW_POSITIONS).data;
  for (size_t i = 0; i < removed; ++i, at += 3) {
    CHECK(hypot(at[0] - centre[0], at[2] - centre[2]) <= 30);
  }
  CHECK(removed > 50 && count_of(changes->added) == 0);
  strew_changes_free(changes);
  CHECK(count_in(world->editor) == count_of(world->layout) - removed);
  OK(strew_editor_undo(world->editor, NULL, NULL));
  CHECK(count_in(world->editor) == count_of(world->layout));
  OK(strew_editor_redo(world->editor, NULL, NULL));
  CHECK(count_in(world->editor) == count_of(world->layout) - removed);
  REFUSED(strew_editor_redo(world->editor, NULL, &changes), "no edit to redo");
  CHECK(changes == NULL);
}
