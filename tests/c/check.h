/* What the C tests share. A failed check ends the program. */
#ifndef STREW_TESTS_CHECK_H
#define STREW_TESTS_CHECK_H

#include <strew/strew.h>

/* tests/c/far.json, opened every way. */
typedef struct World {
  strew_recipe* recipe;
  strew_scene* scene;
  strew_layout* layout;
  strew_editor* editor;
} World;

void check(int truth, const char* text, int line);
void check_ok(strew_error* error, int line);
void check_error(strew_error* error, int kind, const char* words, int line);

#define CHECK(truth) check((truth) != 0, #truth, __LINE__)
#define OK(call) check_ok(call, __LINE__)
#define FAILS(call, kind, words) check_error(call, kind, words, __LINE__)
#define REFUSED(call, words) check_error(call, STREW_ERROR_USAGE, words, __LINE__)

void equals_the_csv(const World* world);
void rasters_from_memory(const World* world);
void progress_and_cancel(const World* world);
void edits_and_undo(const World* world);
void nulls_are_errors(const World* world);
void sizes_are_checked(const World* world);
void bad_values_are_errors(const World* world);
void commands_run(const World* world);
void run_time_calls(const World* world);
void hosts_stream(const World* world);

#endif
