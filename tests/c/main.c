/* strew_c_tests TEST RECIPE */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

void check(int truth, const char* text, int line) {
  if (!truth) {
    fprintf(stderr, "line %d: %s\n", line, text);
    exit(1);
  }
}

void check_ok(strew_error* error, int line) { check(!error, error ? error->text : "", line); }

void check_error(strew_error* error, int kind, const char* words, int line) {
  check(error && error->kind == kind && strstr(error->text, words),
        error ? error->text : "there is no error", line);
  strew_error_free(error);
}

static const struct {
  const char* name;
  void (*run)(const World*);
} kTests[] = {{"EqualsTheCsv", equals_the_csv},
              {"RastersFromMemory", rasters_from_memory},
              {"ProgressAndCancel", progress_and_cancel},
              {"EditsAndUndo", edits_and_undo},
              {"CommandsRun", commands_run},
              {"RunTimeCalls", run_time_calls},
              {"HostsStream", hosts_stream},
              {"NullsAreErrors", nulls_are_errors},
              {"SizesAreChecked", sizes_are_checked},
              {"BadValuesAreErrors", bad_values_are_errors}};

int main(int argc, char** argv) {
  CHECK(argc == 3);
  World world;
  OK(strew_recipe_read(argv[2], &world.recipe));
  OK(strew_scene_create(world.recipe, NULL, &world.scene));
  OK(strew_scatter(world.scene, NULL, NULL, &world.layout));
  OK(strew_editor_create(world.recipe, NULL, &world.editor));
  int found = 0;
  for (size_t i = 0; i < sizeof kTests / sizeof kTests[0]; ++i) {
    if (strcmp(kTests[i].name, argv[1]) == 0) {
      kTests[i].run(&world);
      found = 1;
    }
  }
  CHECK(found);
  strew_recipe_free(world.recipe);
  strew_scene_free(world.scene);
  strew_layout_free(world.layout);
  strew_editor_free(world.editor);
  return 0;
}
