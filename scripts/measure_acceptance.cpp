// Prints src/pattern/poisson_table.cpp. Recipe version 1 pins that table: a new one moves ranks,
// and so changes every thinned layer.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pattern/poisson.hpp"

namespace {

using namespace strew;
using namespace strew::poisson;

constexpr double kSpacing = 0.25;
constexpr std::int64_t kCell = 724;  // The fine cell of that spacing, in units.

// With the table of no spacing, a rank is the density of darts thrown so far.
std::array<int, kParts> measure_round(int round, double darts_before, double darts_now) {
  const std::int64_t side = kCell << level_of(round);
  const std::int64_t cells = std::min<std::int64_t>(512, kLongestBoxSide / side);
  const std::int64_t boxes = 60'000'000 / (cells * cells);
  std::array<double, kParts> accepted{};
  Candidates points;
  Scratch scratch;
  for (std::int64_t seed = 0; seed < boxes; ++seed) {
    make_pattern(mix64(seed), kSpacing, full_acceptance())
        ->generate({0, 0, cells * side, cells * side},
                   static_cast<float>(darts_before + darts_now * (1 - 1e-5)), points, scratch);
    for (std::size_t i = 0; i < points.count(); ++i) {
      const double part = (points.rank[i] - darts_before) / darts_now * kParts;
      accepted[static_cast<int>(std::max(part, 0.0))] += part >= 0 ? 1 : 0;
    }
  }
  const double thrown = static_cast<double>(boxes * cells * cells) / kParts;
  std::array<int, kParts> shares{};
  std::transform(accepted.begin(), accepted.end(), shares.begin(), [&](double count) {
    return std::min(kAllAccepted, static_cast<int>(std::lround(count / thrown * kAllAccepted)));
  });
  return shares;
}

}  // namespace

int main() {
  fmt::print(
      "// Written by scripts/measure_acceptance.cpp, from 60 million darts a round.\n\n"
      "#include \"pattern/poisson.hpp\"\n\nnamespace strew::poisson {{\n\n"
      "const AcceptanceTable& measured_acceptance() {{\n"
      "  static constexpr AcceptanceTable kTable{{{{\n");
  double darts_before = 0;
  for (int round = 0; round < kRounds; ++round) {
    const double side = metres(kCell << level_of(round));
    const double darts_now = 1 / (side * side);
    fmt::print("      {{{}}},\n", fmt::join(measure_round(round, darts_before, darts_now), ", "));
    darts_before += darts_now;
  }
  fmt::print("  }}}};\n  return kTable;\n}}\n\n}}  // namespace strew::poisson\n");
}
