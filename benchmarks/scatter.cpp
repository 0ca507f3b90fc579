// For scatter.py: times reading a recipe's inputs apart from compiling, placing and writing it.
// Takes RECIPE and OUTPUT, and prints "INSTANCES READING TWO_THREADS ONE_THREAD", in seconds.

#include "strew/scatter.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "strew/io.hpp"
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
  const auto place_and_write = [&](int threads) {
    std::filesystem::remove(words[2]);
    return bench::median_seconds(1, [&] {
      const auto sink = open_layout(words[2], {});
      instances =
          scatter(Scene(recipe), *sink, {.control = {.threads = threads}}).layers[0].instances;
    });
  };
  // In turns, so that both meet the same load on the machine.
  std::vector<double> two, one;
  for (int i = 0; i < 9; ++i) {
    two.push_back(place_and_write(2));
    one.push_back(place_and_write(1));
  }
  std::sort(two.begin(), two.end());
  std::sort(one.begin(), one.end());
  fmt::print("{} {} {} {}\n", instances, reading, two[two.size() / 2], one[one.size() / 2]);
}
