// Poisson sampling by priority rounds. In each round every cell of a lattice throws one dart with
// a random priority. The dart is accepted if it clears all earlier rounds' points, and outranks
// every live dart of its own round within the spacing. No order of visiting enters into this, and
// after k rounds a point depends on nothing farther than 2k - 1 spacings. The priorities are those
// of Matérn's hard-core processes ("Spatial Variation", 1960); the cells and the coarse-to-fine
// rounds follow Wei ("Parallel Poisson disk sampling", 2008).
//
// Twelve coarse rounds, on lattices 4096 to 2 fine cells wide, make a sparse layer cost in
// proportion to its instances. Sixteen fine rounds follow, on cells that hold one point at most.
#pragma once

#include <array>
#include <cstdint>

#include "pattern/pattern.hpp"

namespace strew::poisson {

inline constexpr int kCoarseRounds = 12;
inline constexpr int kRounds = 28;
inline constexpr int kPartBits = 3;
inline constexpr int kParts = 1 << kPartBits;

/// For each eighth of each round's priorities, the darts accepted out of a million.
using AcceptanceTable = std::array<std::array<int, kParts>, kRounds>;
inline constexpr int kAllAccepted = 1'000'000;

/// The table that turns rounds and priorities into ranks; the same for every spacing.
const AcceptanceTable& measured_acceptance();
/// The table of a pattern with no spacing.
AcceptanceTable full_acceptance();

std::unique_ptr<Pattern> make_pattern(std::uint64_t seed, double spacing,
                                      const AcceptanceTable& table);

/// The lattice of a round is 2^level fine cells wide.
constexpr int level_of(int round) { return round < kCoarseRounds ? kCoarseRounds - round : 0; }

/// One call's work. Lengths are in steps, a power of two of units that keeps a fine cell within
/// 4096, so that squared distances are exact in 32 bits.
struct Job {
  std::uint64_t seed = 0;
  std::int32_t cell = 0;     ///< The side of a fine cell.
  std::int32_t spacing = 0;  ///< Points this far apart may both stand.
  int rounds = 0;
  /// Darts with this tag or a later one are not wanted, and cannot stop any that is.
  std::int32_t end_tag = 0;
  Box box;  ///< Points are given from its corner.

  /// Where the darts of `round` must be known for the box to come out right.
  [[nodiscard]] Box darts_needed(int round) const {
    return box.grown(std::int64_t{spacing} * (2 * (rounds - round) - 1));
  }

  /// Sets a lattice to the cells of `side` that touch `area`, and `border` more all round.
  static void cover(const Box& area, std::int64_t side, int border, LatticeWindow& lattice) {
    lattice.first_column = floor_div(area.x0, side) - border;
    lattice.first_row = floor_div(area.z0, side) - border;
    lattice.columns = static_cast<int>(ceil_div(area.x1, side) + border - lattice.first_column);
    lattice.rows = static_cast<int>(ceil_div(area.z1, side) + border - lattice.first_row);
  }
};

/// While rounds run, a point's `noise` column holds its tag: its round, above its priority.
/// Points near the edge of what a round covers may be wrong, but those never reach the box.

/// Adds the points of one round, which is coarse or has no spacing to keep.
void run_sparse_round(const Job& job, int round, Candidates& points, Scratch& scratch);
/// Adds the points that the fine rounds accept in and around the box.
void run_fine_rounds(const Job& job, Candidates& points, Scratch& scratch);

/// The priority of a dart that is out of the running.
inline constexpr std::int32_t kDead = 1 << 30;

}  // namespace strew::poisson
