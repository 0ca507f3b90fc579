// One row of a Lattice, a vector of cells at a time.
#if defined(STREW_PATTERN_LATTICE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STREW_PATTERN_LATTICE_INL
#undef STREW_PATTERN_LATTICE_INL
#else
#define STREW_PATTERN_LATTICE_INL
#endif

#include "math/lanes-inl.hpp"
#include "pattern/pattern.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

static_assert(kLanes <= kSpareLanes);

class LatticeRow {
 public:
  HWY_INLINE LatticeRow(const Lattice& lattice, int row)
      : column_low_(lattice.column_low.data()),
        column_high_(lattice.column_high.data()),
        hash_(Lattice::line_hash(lattice.row_key, lattice.first_row + row)),
        first_column_(static_cast<std::uint32_t>(lattice.first_column)),
        row_(static_cast<std::uint32_t>(lattice.first_row + row) & kCellMask),
        round_(lattice.round) {}

  /// Two independent sets of random bits for the cells from `column` on.
  [[nodiscard]] HWY_INLINE U32 first_bits(int column) const {
    return mix(load(column_low_ + column) ^ u32(static_cast<std::uint32_t>(hash_)));
  }
  [[nodiscard]] HWY_INLINE U32 second_bits(int column) const { return mix(second_seed(column)); }
  /// What second_bits mixes, for callers that need it for few of the cells.
  [[nodiscard]] HWY_INLINE U32 second_seed(int column) const {
    return load(column_high_ + column) + u32(static_cast<std::uint32_t>(hash_ >> 32U));
  }

  [[nodiscard]] HWY_INLINE U32 id_low(int column) const {
    const U32 cell = u32(first_column_ + static_cast<std::uint32_t>(column)) + hn::Iota(kU32, 0);
    return (cell & u32(kCellMask)) | u32(row_ << kCellBits);
  }
  [[nodiscard]] HWY_INLINE U32 id_high(U32 round) const {
    return hn::ShiftLeft<2 * kCellBits - 32>(round) | u32(row_ >> (32 - kCellBits));
  }
  [[nodiscard]] HWY_INLINE U32 id_high() const { return id_high(u32(round_)); }

 private:
  static constexpr unsigned kCellBits = 28;
  static constexpr std::uint32_t kCellMask = (1U << kCellBits) - 1;

  const std::uint32_t* column_low_;
  const std::uint32_t* column_high_;
  std::uint64_t hash_;
  std::uint32_t first_column_, row_, round_;
};

HWY_INLINE I32 priority_of(U32 bits) { return as_signed(hn::ShiftRight<32 - kPriorityBits>(bits)); }

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
