#include <math.h>
#include <stddef.h>

#include "check.h"

#define NO_NULL(call) check_error(call, STREW_ERROR_USAGE, "it is null", __LINE__)

void nulls_are_errors(const World* world) {
  World made = *world;
  strew_array array = {.size = sizeof array};
  const strew_raster raster = {sizeof raster, NULL, 4, STREW_U8, 2, 2, 0};
  double height = 0;
  NO_NULL(strew_position_in(STREW_SPACE_UNITY, NULL));
  NO_NULL(strew_recipe_read(NULL, &made.recipe));
  NO_NULL(strew_recipe_read("far.json", NULL));
  NO_NULL(strew_recipe_parse(NULL, NULL, &made.recipe));
  NO_NULL(strew_recipe_set_seed(NULL, 1));
  NO_NULL(strew_recipe_allow_outside_files(NULL, 1));
  NO_NULL(strew_recipe_skip_built_lods(NULL));
  NO_NULL(strew_recipe_set_heights(world->recipe, NULL));
  NO_NULL(strew_recipe_set_heights(world->recipe, &raster));
  NO_NULL(strew_recipe_set_mask(world->recipe, NULL, &raster));
  NO_NULL(strew_scene_create(NULL, NULL, &made.scene));
  NO_NULL(strew_scene_region(world->scene, NULL));
  NO_NULL(strew_scene_height_at(NULL, 0, 0, &height));
  NO_NULL(strew_scene_height_at(world->scene, 0, 0, NULL));
  NO_NULL(strew_scatter(NULL, NULL, NULL, &made.layout));
  NO_NULL(strew_scatter(world->scene, NULL, NULL, NULL));
  strew_scatter_options options = {.size = sizeof options, .layer_count = 1};
  NO_NULL(strew_scatter(world->scene, &options, NULL, &made.layout));
  options.layers = (const char*[]){NULL};
  NO_NULL(strew_scatter(world->scene, &options, NULL, &made.layout));
  NO_NULL(strew_layout_read(NULL, NULL, &made.layout));
  NO_NULL(strew_layout_info(world->layout, NULL));
  NO_NULL(strew_layout_cluster(world->layout, 0, 0, NULL));
  NO_NULL(strew_layout_column(NULL, STREW_IDS, 0, &array));
  NO_NULL(strew_layout_column(world->layout, STREW_IDS, 0, NULL));
  NO_NULL(strew_layout_attribute(world->layout, NULL, &array));
  NO_NULL(strew_layout_write(world->layout, NULL, NULL));
  NO_NULL(strew_scatter_to_file(NULL, "never.csv", NULL, NULL, NULL, NULL));
  NO_NULL(strew_build_world(world->scene, NULL, NULL, NULL, NULL));
  NO_NULL(strew_editor_create(NULL, NULL, &made.editor));
  NO_NULL(strew_editor_scene(NULL, &made.scene));
  NO_NULL(strew_editor_save(NULL));
  NO_NULL(strew_editor_apply(world->editor, NULL, NULL, NULL));
  NO_NULL(strew_editor_edit(world->editor, "trees", NULL, 1, NULL, NULL, NULL));
  NO_NULL(strew_editor_remove(world->editor, NULL, NULL, 0, NULL, NULL));
  NO_NULL(strew_editor_add(world->editor, NULL, 0, 0, NULL, NULL, NULL, NULL));
  REFUSED(strew_editor_lock(world->editor, NULL, NULL, NULL), "region");
  NO_NULL(strew_editor_replace_asset(world->editor, "trees", "pine", NULL, NULL, NULL));
  NO_NULL(strew_editor_remove_asset(world->editor, "trees", NULL, NULL, NULL));
  NO_NULL(strew_editor_unlock(NULL, NULL, NULL, NULL));
  NO_NULL(strew_editor_undo(NULL, NULL, NULL));
  NO_NULL(strew_editor_redo(NULL, NULL, NULL));
  NO_NULL(strew_bake_wind(NULL, "never.glb", NULL, NULL, NULL));
  NO_NULL(strew_bake_rig("never.glb", NULL, NULL, NULL, NULL));
  NO_NULL(strew_bake_brush(NULL, NULL));
  CHECK(!made.recipe && !made.scene && !made.layout && !made.editor);
  strew_error_free(NULL);
  strew_recipe_free(NULL);
  strew_scene_free(NULL);
  strew_layout_free(NULL);
  strew_editor_free(NULL);
  strew_changes_free(NULL);
}

void sizes_are_checked(const World* world) {
  strew_layout* layout = NULL;
  const size_t sizes[] = {0, sizeof(size_t), sizeof(strew_array) - 1, (size_t)-1};
  for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; ++i) {
    const size_t size = sizes[i];
    REFUSED(strew_scatter(world->scene, &(strew_scatter_options){.size = size}, NULL, &layout),
            "its size");
    REFUSED(strew_scatter(world->scene, NULL, &(strew_control){.size = size}, &layout), "its size");
    REFUSED(strew_layout_column(world->layout, 0, 0, &(strew_array){.size = size}), "its size");
    REFUSED(strew_layout_cluster(world->layout, 0, 0, &(strew_cluster){.size = size}), "its size");
    REFUSED(strew_recipe_set_heights(world->recipe, &(strew_raster){.size = size}), "its size");
    REFUSED(strew_editor_apply(world->editor, &(strew_stroke){.size = size}, NULL, NULL),
            "its size");
  }

  /* As a later header might have it. */
  struct {
    strew_scatter_options known;
    size_t added;
  } later = {{.size = sizeof later}, 0};
  OK(strew_scatter(world->scene, &later.known, NULL, &layout));
  strew_layout_free(layout);
  later.added = 1;
  REFUSED(strew_scatter(world->scene, &later.known, NULL, &layout), "does not have");

  const uint16_t samples[4] = {0};
  const strew_raster rasters[] = {
      {sizeof(strew_raster), samples, 7, STREW_U16, 2, 2, 0},
      {sizeof(strew_raster), samples, 8, STREW_U16, 2, 2, 2},
      {sizeof(strew_raster), samples, 8, STREW_U16, 2, 2, (size_t)-1},
      {sizeof(strew_raster), samples, 8, STREW_U16, 65536, 65536, 0},
      {sizeof(strew_raster), samples, 8, STREW_U16, INT32_MAX, INT32_MAX, 0},
      {sizeof(strew_raster), samples, 8, STREW_U16, -2, -2, 0},
      {sizeof(strew_raster), samples, 8, STREW_U16, 0, 2, 0},
      {sizeof(strew_raster), samples, 8, STREW_U64, 1, 1, 0},
      {sizeof(strew_raster), samples, 8, 0, 2, 2, 0}};
  for (size_t i = 0; i < sizeof rasters / sizeof rasters[0]; ++i) {
    REFUSED(strew_recipe_set_heights(world->recipe, &rasters[i]), "heights: ");
  }
  const uint64_t id = 1;
  REFUSED(strew_editor_remove(world->editor, "trees", &id, (size_t)-1, NULL, NULL), "items");
  REFUSED(strew_layout_cluster(world->layout, (size_t)-1, 0,
                               &(strew_cluster){.size = sizeof(strew_cluster)}),
          "no cluster");
}

static void refuse_strokes(strew_editor* editor, double bad) {
  const strew_stroke good = {.size = sizeof good,
                             .layers = (const char*[]){"trees"},
                             .layer_count = 1,
                             .path = (double[]){5000090, 0, -4999940},
                             .point_count = 1,
                             .radius = 3};
  OK(strew_editor_apply(editor, &good, NULL, NULL));
  strew_stroke strokes[] = {good, good, good, good, good, good, good, good, good};
  strokes[0].radius = bad;
  strokes[1].falloff = bad;
  strokes[2].pressure = &bad;
  strokes[3].coverage = &bad;
  strokes[4].path = (double[]){bad, 0, 0};
  strokes[5].tool = STREW_REAPPLY;
  strokes[5].density_adjust = &bad;
  strokes[6].tool = 3;
  strokes[7].point_count = 0;
  strokes[8].layer_count = 0;
  for (size_t i = 0; i < sizeof strokes / sizeof strokes[0]; ++i) {
    REFUSED(strew_editor_apply(editor, &strokes[i], NULL, NULL), "");
  }
}

void bad_values_are_errors(const World* world) {
  World made;
  strew_array array = {.size = sizeof array};
  REFUSED(strew_layout_column(world->layout, -1, 0, &array), "no column -1");
  REFUSED(strew_layout_column(world->layout, STREW_ASSETS + 1, 0, &array), "no column");
  REFUSED(strew_layout_column(world->layout, 0, STREW_SPACE_BLENDER + 1, &array), "no space");
  REFUSED(strew_layout_attribute(world->layout, "tint", &array), "no attribute");
  REFUSED(strew_scatter((const void*)world->layout, NULL, NULL, &made.layout), "another kind");
  REFUSED(strew_recipe_parse("{\"layers\": 3}", NULL, &made.recipe), "recipe:1:2: layers");
  REFUSED(strew_layout_write(world->layout, "never.xyz", NULL), "xyz");
  FAILS(strew_recipe_read("absent-\xff.json", &made.recipe), STREW_ERROR_INPUT, "absent-");
  FAILS(strew_layout_read("absent.strew", NULL, &made.layout), STREW_ERROR_INPUT, "absent.strew");

  const size_t size = sizeof(strew_control);
  const strew_control controls[] = {{.size = size, .threads = -1},
                                    {.size = size, .max_instances = NAN},
                                    {.size = size, .max_instances = 5}};
  for (size_t i = 0; i < sizeof controls / sizeof controls[0]; ++i) {
    REFUSED(strew_scatter(world->scene, NULL, &controls[i], &made.layout), "");
  }
  const strew_scatter_options nowhere = {.size = sizeof nowhere,
                                         .region = &(strew_region){0, NAN, 1, 1}};
  REFUSED(strew_scatter(world->scene, &nowhere, NULL, &made.layout), "region");
  REFUSED(strew_editor_lock(world->editor, &nowhere, NULL, NULL), "region");
  REFUSED(strew_editor_unlock(world->editor, &nowhere, NULL, NULL), "region");

  OK(strew_layout_column(world->layout, STREW_IDS, 0, &array));
  const double bad[] = {NAN, INFINITY, -INFINITY, -1e300};
  for (size_t i = 0; i < sizeof bad / sizeof bad[0]; ++i) {
    refuse_strokes(world->editor, bad[i]);
    REFUSED(strew_editor_add(world->editor, "trees", bad[i], 0, NULL, NULL, NULL, NULL), "");
    const double point[] = {bad[i], bad[i], bad[i]};
    const strew_hand_edit move = {.size = sizeof move, .move = point};
    const strew_hand_edit scale = {.size = sizeof scale, .scale = point};
    REFUSED(strew_editor_edit(world->editor, "rocks", array.data, 1, &move, NULL, NULL), "");
    REFUSED(strew_editor_edit(world->editor, "rocks", array.data, 1, &scale, NULL, NULL), "");
    const strew_brush_options brush = {.size = sizeof brush, .radius = bad[i]};
    REFUSED(strew_bake_brush("never.png", &brush), "radius");
  }
  const strew_brush_options huge = {.size = sizeof huge, .brush_size = INT32_MAX};
  REFUSED(strew_bake_brush("never.png", &huge), "brush_size");
  const strew_build_options cells = {.size = sizeof cells, .cell_size = -1};
  REFUSED(strew_build_world(world->scene, "never", &cells, NULL, NULL), "cell");
}
