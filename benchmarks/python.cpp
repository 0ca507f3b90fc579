// The C++ side of python.py: one run from a recipe's file to arrays in memory.
// Prints "INSTANCES SECONDS".

#include <fmt/format.h>

#include <chrono>

#include "strew/io.hpp"
#include "strew/scatter.hpp"

int main(int argc, char** argv) {
  using namespace strew;
  if (argc != 2) {
    return 2;
  }
  const auto start = std::chrono::steady_clock::now();
  Warnings warnings;
  const Layout layout =
      scatter(Scene(load_recipe(argv[1], {}, warnings)), {.control = {.threads = 2}});
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  fmt::print("{} {}\n", layout.instances.ids.size(), taken.count());
}
