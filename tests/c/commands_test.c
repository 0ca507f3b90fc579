/* Commands, fields, the run-time placer and trails. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "check.h"

static const strew_region kPart = {5000010, -4999990, 5000120, -4999880};

/* The sum of its ids, which no order changes. It frees the layout. */
static uint64_t take_ids(strew_layout* layout, size_t* count) {
  strew_array ids = {.size = sizeof ids};
  OK(strew_layout_column(layout, STREW_IDS, 0, &ids));
  uint64_t sum = 0;
  for (size_t i = 0; i < ids.count; ++i) {
    sum += ((const uint64_t*)ids.data)[i];
  }
  *count = ids.count;
  strew_layout_free(layout);
  return sum;
}

static uint64_t scatter_part(const World* world, size_t* count) {
  const strew_scatter_options part = {sizeof part, &kPart, (const char*[]){"trees"}, 1};
  strew_layout* layout = NULL;
  OK(strew_scatter(world->scene, &part, NULL, &layout));
  return take_ids(layout, count);
}

void commands_run(const World* world) {
  size_t count = 0;
  scatter_part(world, &count);
  char wanted[32];
  snprintf(wanted, sizeof wanted, "\"count\": %zu}", count);
  const strew_report* report = NULL;
  OK(strew_run("select",
               "{\"layer\": \"trees\", \"region\": [5000010, -4999990, 5000120, -4999880]}",
               world->scene, NULL, &report));
  CHECK(count > 100 && strstr(report->json, wanted) && !report->finding);
  strew_report_free(report);
  OK(strew_run("check", "{\"instance_budget\": 1}", world->scene, NULL, &report));
  CHECK(report->finding && strstr(report->json, "\"fault\": \"over_budget\""));
  strew_report_free(report);
  OK(strew_run("schema", NULL, NULL, NULL, NULL));

  REFUSED(strew_run("chek", NULL, NULL, NULL, &report), "did you mean \"check\"");
  CHECK(report == NULL);
  REFUSED(strew_run(NULL, NULL, NULL, NULL, NULL), "command");
  REFUSED(strew_run("check", NULL, NULL, NULL, NULL), "recipe: it is missing");
  REFUSED(strew_run("check", "{\"strikt\": true}", world->scene, NULL, NULL), "\"strict\"");
  REFUSED(strew_run("check", "{\"list\": -1}", world->scene, NULL, NULL), "list");
  REFUSED(strew_run("check", "[", world->scene, NULL, NULL), "options:1");
  REFUSED(strew_run("undo", NULL, world->scene, NULL, NULL), "takes none");
  const strew_rig_options rig = {.size = sizeof rig, .max_bones = 1};
  REFUSED(strew_bake_rig("in.glb", "out.glb", NULL, &rig, NULL), "max_bones: 1 is out of range");
}

void run_time_calls(const World* world) {
  const double places[] = {5000090, -4999940, 0, 0};
  float values[2];
  double height = 0;
  OK(strew_scene_field(world->scene, "height + 1", places, 2, values));
  OK(strew_scene_height_at(world->scene, places[0], places[1], &height));
  CHECK(fabs(values[0] - height - 1) < 1e-3 && isnan(values[1]));
  REFUSED(strew_scene_field(world->scene, "height", NULL, 2, values), "places");

  size_t wanted = 0, count = 0, total = 0;
  uint64_t sum = scatter_part(world, &wanted);
  strew_runtime* runtime = NULL;
  strew_layout* layout = NULL;
  strew_job* job = NULL;
  OK(strew_runtime_create(world->scene, &runtime));
  OK(strew_runtime_place(runtime, "trees", &kPart, &layout));
  CHECK(take_ids(layout, &count) == sum && count == wanted);
  REFUSED(strew_runtime_place(runtime, "trees", &(strew_region){0, NAN, 1, 1}, &layout), "region");
  OK(strew_job_create(runtime, "trees", &kPart, &job));
  strew_runtime_free(runtime);
  for (int32_t done = 0; !done; total += count) {
    OK(strew_job_resume(job, 25, 0, &layout, &done));
    sum -= take_ids(layout, &count);
    CHECK(count <= 25);
  }
  CHECK(sum == 0 && total == wanted);
  strew_job_free(job);

  strew_trails* trails = NULL;
  strew_array texels = {.size = sizeof texels};
  strew_region window;
  OK(strew_trails_create(NULL, &trails));
  OK(strew_trails_set_view(trails,
                           &(strew_trail_view){sizeof(strew_trail_view), 8, 16, {0, 0}, 0}));
  OK(strew_trails_add(trails, "fox", &(strew_actor){sizeof(strew_actor), "directional", 3, 0, 0}));
  REFUSED(strew_trails_add(trails, "owl", &(strew_actor){sizeof(strew_actor), "wak", 0, 0, 0}),
          "\"wake\"");
  OK(strew_trails_move(trails, "fox", 0, -3, 0, 0));
  OK(strew_trails_move(trails, "fox", 1, 0, 0, 0));
  OK(strew_trails_update(trails, 1, STREW_SPACE_GLTF, &texels, &window));
  const float* rgba = texels.data;
  /* Under the fox the grass lies toward +X, and in the corner it is at rest. */
  CHECK(texels.count == 256 && window.x0 == -4 && window.z1 == 4);
  CHECK(rgba[4 * (8 * 16 + 8)] > 0.9 && rgba[0] == 0.5);
  strew_trails_free(trails);
}
