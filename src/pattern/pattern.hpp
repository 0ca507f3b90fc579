// A pattern is an endless set of candidates that depends on no terrain. Each has a rank, the
// density at which it appears, so thinning a pattern is one comparison and cannot break its
// spacing.
#pragma once

#include <cstdint>
#include <memory>

#include "base/buffer.hpp"
#include "base/hash.hpp"
#include "math/box.hpp"
#include "pattern/candidates.hpp"

namespace strew {

/// The longest side of a box that a pattern can fill, in units.
inline constexpr std::int64_t kLongestBoxSide = std::int64_t{1} << 29U;

class Pattern {
 public:
  Pattern() = default;
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  virtual ~Pattern() = default;

  /// The density of the whole pattern, which no rank reaches.
  [[nodiscard]] virtual double full_density() const = 0;

  /// Sets `out` to the candidates in `box` whose rank is at most `max_rank`. Any two come in the
  /// same order whatever the box and the rank.
  virtual void generate(const Box& box, float max_rank, Candidates& out,
                        Scratch& scratch) const = 0;

  /// Ids repeat every 2^28 cells: this is the one nearest to the middle of `extent`.
  [[nodiscard]] virtual Home home_of(std::uint64_t id, const Box& extent) const = 0;
};

/// One candidate in each cell of `size` metres. `jitter` is the share of the cell that it may
/// wander over, once `spacing` has been kept clear along the edges.
std::unique_ptr<Pattern> make_grid_pattern(std::uint64_t seed, double size, double spacing,
                                           double jitter);

/// No two candidates are nearer than `spacing` metres, which may be 0.
std::unique_ptr<Pattern> make_poisson_pattern(std::uint64_t seed, double spacing);

// A window on a lattice, with the hashes from which its cells' random numbers come.

struct LatticeWindow {
  std::int64_t first_column = 0, first_row = 0;
  int columns = 0, rows = 0;
};

/// A cell's random numbers mix a hash of its 64-bit column with one of its 64-bit row, so the
/// costly hashing is done once a line and not once a cell.
struct Lattice : LatticeWindow {
  std::uint32_t round = 0;
  std::uint64_t row_key = 0;
  Buffer<std::uint32_t> column_low, column_high;

  /// Call when the window is set. `spare` further columns are hashed, for kernels that overrun.
  void hash(std::uint64_t seed, std::uint32_t for_round, int spare) {
    round = for_round;
    const std::uint64_t column_key = hash_combine(seed, 2 * std::uint64_t{round});
    row_key = hash_combine(seed, 2 * std::uint64_t{round} + 1);
    std::uint32_t* low = column_low.reserve(columns + spare);
    std::uint32_t* high = column_high.reserve(columns + spare);
    for (int i = 0, end = columns + spare; i < end; ++i) {
      const std::uint64_t bits = line_hash(column_key, first_column + i);
      low[i] = static_cast<std::uint32_t>(bits);
      high[i] = static_cast<std::uint32_t>(bits >> 32U);
    }
  }

  static std::uint64_t line_hash(std::uint64_t key, std::int64_t line) {
    return mix64(key + static_cast<std::uint64_t>(line) * 0x9E3779B97F4A7C15U);
  }
};

constexpr std::uint64_t round_of(std::uint64_t id) { return id >> 56U; }

/// The part of `extent` that a lattice id's cell, `side` units wide, can have put it in.
inline Box cell_of(std::uint64_t id, double side, const Box& extent) {
  constexpr std::int64_t kPeriod = std::int64_t{1} << 28U;
  const auto span = [&](std::uint64_t bits, std::int64_t low, std::int64_t high) {
    const auto middle = static_cast<std::int64_t>(static_cast<double>(low + high) / 2 / side);
    std::int64_t cell = static_cast<std::int64_t>(bits) & (kPeriod - 1);
    cell += floor_div(middle - cell + kPeriod / 2, kPeriod) * kPeriod;
    const auto edge = [&](std::int64_t line, double margin) {
      return static_cast<std::int64_t>(std::clamp(static_cast<double>(line) * side + margin,
                                                  static_cast<double>(low),
                                                  static_cast<double>(high)));
    };
    return std::pair(edge(cell, -2), edge(cell + 1, 2));
  };
  const auto [x0, x1] = span(id, extent.x0, extent.x1);
  const auto [z0, z1] = span(id >> 28U, extent.z0, extent.z1);
  return {x0, z0, x1, z1};
}

/// More lanes than any target has.
inline constexpr int kSpareLanes = 16;

/// A priority, and the place within a round that it stands for, have this many bits.
inline constexpr int kPriorityBits = 22;

}  // namespace strew
