/* scatter RECIPE OUT, through the C API. */

#include <stdio.h>
#include <strew/strew.h>

int main(int count, char** words) {
  if (count != 3) {
    return 2;
  }
  strew_recipe* recipe = NULL;
  strew_scene* scene = NULL;
  uint64_t instances = 0;
  strew_error* error = strew_recipe_read(words[1], &recipe);
  error = error ? error : strew_scene_create(recipe, NULL, &scene);
  error = error ? error : strew_scatter_to_file(scene, words[2], NULL, NULL, NULL, &instances);
  const int status = error ? 1 : 0;
  if (error) {
    fprintf(stderr, "%s\n", error->text);
  }
  strew_error_free(error);
  strew_scene_free(scene);
  strew_recipe_free(recipe);
  return status;
}
