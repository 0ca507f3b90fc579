/* A user's C program that calls every function that 1.1 added, run in a copy of files/. */
#include <math.h>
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

static size_t count_and_free(strew_layout* layout) {
  strew_info info = {.size = sizeof info};
  OK(strew_layout_info(layout, &info));
  strew_layout_free(layout);
  return info.instances;
}

/* The number of expected rows that start so. */
static size_t expected(const char* start) {
  FILE* table = fopen("expected/instances.csv", "r");
  CHECK(table);
  char line[512];
  size_t rows = 0;
  while (fgets(line, sizeof line, table)) {
    rows += strncmp(line, "layer,", 6) != 0 && strncmp(line, start, strlen(start)) == 0;
  }
  fclose(table);
  return rows;
}

static void use_commands(const strew_scene* scene) {
  const strew_report* report = NULL;
  OK(strew_run("check", "{\"instance_budget\": 1}", scene, NULL, &report));
  CHECK(report->finding && strstr(report->json, "over_budget"));
  strew_report_free(report);

  const double places[] = {10, 10, 250, 40};
  float values[2];
  OK(strew_scene_field(scene, "x + 1", places, 2, values));
  CHECK(values[0] == 11 && isnan(values[1]));
  OK(strew_scene_write_ground(scene, "ground.glb"));
}

static void use_runtime(const strew_scene* scene) {
  const strew_region region = {0, 0, 48, 48};
  strew_runtime* runtime = NULL;
  strew_layout* layout = NULL;
  OK(strew_runtime_create(scene, &runtime));
  OK(strew_runtime_place(runtime, "avenue", &region, &layout));
  OK(strew_layout_write_assets(layout, "assets.glb"));
  OK(strew_layout_write_model(layout, 0, 0, "fir.glb"));
  CHECK(count_and_free(layout) == expected("avenue,"));

  strew_job* job = NULL;
  size_t placed = 0;
  OK(strew_job_create(runtime, "reeds", &region, &job));
  for (int32_t done = 0; !done; placed += count_and_free(layout)) {
    OK(strew_job_resume(job, 8, 0, &layout, &done));
  }
  CHECK(placed == expected("reeds,"));
  strew_job_free(job);
  strew_runtime_free(runtime);
}

static void use_world(void) {
  strew_world* world = NULL;
  size_t instances = 0;
  OK(strew_world_read("world", NULL, &world));
  for (int i = 0; i < 9; ++i) {
    strew_layout* cell = NULL;
    OK(strew_world_cell(world, i % 3, i / 3, &cell));
    instances += count_and_free(cell);
  }
  CHECK(instances == expected(""));
  strew_world_free(world);
}

static void use_trails(void) {
  const strew_trail_view view = {
      .size = sizeof view, .side = 32, .resolution = 16, .follow = "player"};
  const strew_actor actor = {.size = sizeof actor, .shape = "radial", .diameter = 4, .lifetime = 9};
  strew_trails* trails = NULL;
  strew_array texels = {.size = sizeof texels};
  strew_region window;
  OK(strew_trails_create(NULL, &trails));
  OK(strew_trails_set_view(trails, &view));
  OK(strew_trails_add(trails, "player", &actor));
  OK(strew_trails_move(trails, "player", 0, 10, 10, 0));
  OK(strew_trails_move(trails, "player", 0.5, 12, 10, 0));
  OK(strew_trails_update(trails, 0.5, STREW_SPACE_GLTF, &texels, &window));
  CHECK(texels.count == 256 && texels.components == 4 && window.x0 == -4 && window.z1 == 26);
  OK(strew_trails_remove(trails, "player"));
  strew_trails_free(trails);
}

int main(void) {
  strew_recipe* recipe = NULL;
  strew_scene* scene = NULL;
  const strew_report* files = NULL;
  OK(strew_recipe_read("recipe.json", &recipe));
  OK(strew_recipe_files(recipe, &files));
  CHECK(strstr(files->json, "avenue.csv") && strstr(files->json, "recipe.edits.jsonl"));
  strew_report_free(files);
  OK(strew_recipe_skip_built_lods(recipe));
  OK(strew_scene_create(recipe, NULL, &scene));
  use_commands(scene);
  use_runtime(scene);
  strew_scene_free(scene);
  strew_recipe_free(recipe);
  use_world();
  use_trails();
  return 0;
}
