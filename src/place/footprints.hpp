// The rows of a box, ready to be tested against many discs.
#pragma once

#include <array>
#include <cstdint>

#include "place/row_index.hpp"
#include "place/step.hpp"

namespace strew {

/// In metres; 0 if there are no rows.
float largest_footprint_of(const Candidates& rows);

/// A disc that footprints must keep off.
struct Obstacle {
  std::int64_t x, y, z;  ///< World units.
  double radius;         ///< Metres.
};

class Footprints {
 public:
  /// The work has rows. If `in_space`, distances count height too.
  Footprints(Work& work, bool in_space);

  /// In metres.
  [[nodiscard]] double largest() const { return largest_; }

  /// Rejects the rows that overlap the disc, by the next flush at the latest.
  void clear(const Obstacle& disc) {
    discs_[waiting_++] = disc;
    if (waiting_ == discs_.size()) {
      flush();
    }
  }
  void flush();

 private:
  Work& work_;
  bool in_space_;
  RowIndex& index_;
  double largest_ = 0;
  std::array<Obstacle, 128> discs_{};
  std::size_t waiting_ = 0;
};

}  // namespace strew
