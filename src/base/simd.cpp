#include "base/simd.hpp"

#include <hwy/targets.h>

#include <array>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "strew/scatter.hpp"

namespace strew {
namespace {

struct Level {
  const char* name;
  std::int64_t target;
};

// From the least to the most. A cap that this CPU lacks leaves the best that is under it.
constexpr std::array<Level, 5> kLevels{{{"scalar", HWY_SCALAR},
                                        {"neon", STREW_NEON_TARGETS},
                                        {"sse4", HWY_SSE4},
                                        {"avx2", HWY_AVX2},
                                        {"avx512", HWY_AVX3}}};

const Level& choose_level() {
  const char* variable = std::getenv("STREW_SIMD");
  const std::string cap = variable != nullptr && *variable != 0 ? variable : kLevels.back().name;
  const std::int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  const Level* best = kLevels.data();
  std::vector<std::string> names;
  for (const Level& level : kLevels) {
    best = (usable & level.target) != 0 ? &level : best;
    if (cap == level.name) {
      return *best;
    }
    names.emplace_back(level.name);
  }
  throw Error(ErrorKind::usage, "STREW_SIMD", "\"" + cap + "\" is not a SIMD target",
              suggest_name(cap, names));
}

const Level& level_in_use() {
  static const Level& level = choose_level();
  return level;
}

}  // namespace

std::size_t simd_table_index() {
  // A private choice, so that the cap does not reach a host's own use of Highway.
  static const std::size_t index = [] {
    hwy::ChosenTarget chosen;
    chosen.Update(level_in_use().target | HWY_SCALAR | HWY_EMU128);
    return chosen.GetIndex();
  }();
  return index;
}

const char* simd_target() { return level_in_use().name; }

}  // namespace strew
