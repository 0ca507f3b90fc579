// A pattern is an endless set of candidates that depends on no terrain. Each has a rank, the
// density at which it appears, so thinning a pattern is one comparison and cannot break its
// spacing.
#pragma once

#include <cstdint>
#include <memory>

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

}  // namespace strew
