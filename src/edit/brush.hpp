// How strongly a brush acts on each row of a box.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pattern/candidates.hpp"
#include "strew/editor.hpp"

namespace strew {

/// Holds all that the brush can touch.
Box bounds_of(const PaintBrush& brush);

/// Holds all that it can touch in `box`, and is empty if that is surely nothing.
Box touched_part(const PaintBrush& brush, const Box& box);

/// The rows of one box, sorted into cells so that a brush visits only those near it, a vector at a
/// time. Arrays of the canvas are indexed by slot, not by row.
class Canvas {
 public:
  /// A run of slots. Both ends are multiples of kRun, so it may pass the last row's slot.
  struct Span {
    std::uint32_t begin, end;
  };
  static constexpr std::uint32_t kRun = 16;

  /// The rows have heights, and lie in a box that is no larger than a Square. More `brushes` make
  /// finer cells worth their cost.
  void prepare(const Box& box, const Candidates& rows, std::size_t brushes);

  [[nodiscard]] std::size_t count() const { return count_; }
  /// How long an array by slot must be.
  [[nodiscard]] std::size_t padded_count() const { return count_ + kRun; }
  [[nodiscard]] std::uint32_t row_of(std::size_t slot) const { return rows_[slot]; }

  /// Sets weights(), from 0 to the pressure, in the spans that it returns; elsewhere the brush has
  /// no weight. A weight depends on the row's position alone.
  std::span<const Span> weigh(const PaintBrush& brush);
  [[nodiscard]] float* weights() const { return weights_.data(); }

  /// Calls `visit(slot)` for each row's slot in `spans`.
  template <class Visit>
  void for_each_slot(std::span<const Span> spans, const Visit& visit) const {
    for (const Span& span : spans) {
      for (std::size_t slot = span.begin; slot < span.end && slot < count_; ++slot) {
        visit(slot);
      }
    }
  }

  /// Calls `visit(row)` for the rows that a brush picks: each by a chance equal to its weight,
  /// drawn from its id, so that the same brush picks the same rows again.
  template <class Visit>
  void for_each_picked(const PaintBrush& brush, const Candidates& rows, const Visit& visit) {
    for_each_slot(weigh(brush), [&](std::size_t slot) {
      if (weights_[slot] > 0 && weights_[slot] > chance_of(rows.id(rows_[slot]))) {
        visit(std::size_t{rows_[slot]});
      }
    });
  }

 private:
  static float chance_of(std::uint64_t id);
  void find_spans(const Box& part, std::vector<Span>& spans) const;
  void weigh_stamp(const PaintBrush& brush);

  Box box_;
  std::size_t count_ = 0;
  int shift_ = 0;
  std::int64_t columns_ = 0;
  std::vector<std::uint32_t> starts_;  // Of each cell's slots.
  Buffer<std::uint32_t> rows_;
  Buffer<std::int32_t> x_, y_, z_;
  Buffer<float> weights_;
  std::vector<Span> spans_, leg_spans_;
};

}  // namespace strew
