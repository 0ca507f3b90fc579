// scatter RECIPE OUT, through the C++ API.

#include <cstdio>
#include <strew/io.hpp>
#include <strew/scatter.hpp>

int main(int count, char** words) {
  if (count != 3) {
    return 2;
  }
  try {
    strew::Warnings warnings;
    const strew::Scene scene(strew::load_recipe(words[1], {}, warnings));
    strew::scatter(scene, *strew::open_layout(words[2]));
  } catch (const strew::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
