// For scatter.py: times reading a recipe's inputs apart from compiling, placing and writing it.
// Takes RECIPE and OUTPUT, and prints "INSTANCES READING_SECONDS OTHER_SECONDS".

#include "strew/scatter.hpp"

#include <filesystem>

#include "strew/io/layouts.hpp"
#include "strew/io/recipes.hpp"
#include "timing.hpp"

int main(int count, char** words) {
  using namespace strew;
  if (count != 3) {
    return 2;
  }
  Recipe recipe;
  Warnings warnings;
  const double reading =
      bench::median_seconds(5, [&] { recipe = load_recipe(words[1], {}, warnings); });
  std::uint64_t instances = 0;
  const double other = bench::median_seconds(15, [&] {
    std::filesystem::remove(words[2]);
    const auto sink = open_layout(words[2], {});
    instances = scatter(Scene(recipe), *sink, {.control = {.threads = 2}}).layers[0].instances;
  });
  fmt::print("{} {} {}\n", instances, reading, other);
}
