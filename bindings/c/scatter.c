/* Scatters a recipe, and prints its first cluster in Unreal's axes. */
#include <stdio.h>
#include <strew/strew.h>

static void warn(void* user, const strew_message* message) {
  fprintf(user, "warning: %s\n", message->text);
}

static strew_error* print(const strew_layout* layout) {
  strew_array positions = {.size = sizeof positions};
  strew_cluster cluster = {.size = sizeof cluster};
  strew_error* error = strew_layout_column(layout, STREW_POSITIONS, STREW_SPACE_UNREAL, &positions);
  if (error) {
    return error;
  }
  printf("%zu instances\n", positions.count);
  if (positions.count > 0) {
    error = strew_layout_cluster(layout, 0, STREW_SPACE_UNREAL, &cluster);
  }
  for (size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
    const double* at = (const double*)positions.data + 3 * i;
    printf("%s %.17g %.17g %.17g\n", cluster.asset_name, at[0], at[1], at[2]);
  }
  return error;
}

int main(int argc, char** argv) {
  const strew_control control = {.size = sizeof control, .warning = warn, .user = stderr};
  strew_recipe* recipe = NULL;
  strew_scene* scene = NULL;
  strew_layout* layout = NULL;

  strew_error* error = strew_recipe_read(argc > 1 ? argv[1] : "forest.json", &recipe);
  error = error ? error : strew_scene_create(recipe, &control, &scene);
  error = error ? error : strew_scatter(scene, NULL, &control, &layout);
  error = error ? error : print(layout);

  const int status = error ? error->kind : 0;
  if (error) {
    fprintf(stderr, "error: %s\n", error->text);
  }
  strew_error_free(error);
  strew_layout_free(layout);
  strew_scene_free(scene);
  strew_recipe_free(recipe);
  return status;
}
