// What the sources share whose candidates follow a shape or another layer, and not a lattice.
#pragma once

#include <cmath>

#include "base/hash.hpp"
#include "place/layer_plan.hpp"

namespace strew {

using SharedSource = std::shared_ptr<const CandidateSource>;

/// Drops each candidate that is within `spacing` metres of an earlier one, kept or not. This is
/// Matérn's second hard-core process (Matérn, "Spatial Variation", 1960).
SharedSource make_spaced_source(SharedSource source, double spacing);

/// The unit of a derived source's ranks, near to `density`. It is a power of two, so that no
/// comparison of ranks changes when it does.
inline float rank_unit(double density) {
  return std::ldexp(1.0F, std::ilogb(std::clamp(density, 0x1p-40, 0x1p20)));
}

/// A candidate's `index`th random number, uniform in [0, 1).
inline double draw_of(std::uint64_t key, std::uint64_t index) {
  return unit_float(static_cast<std::uint32_t>(hash_combine(key, index)));
}

/// Adds a row, `offset` metres from (x, z) in world units, if that is in the box.
inline bool add_derived_row(const Work& work, std::int64_t x, std::int64_t z,
                            const MapPoint& offset, std::uint64_t key, float rank) {
  x += units_nearest(offset.x);
  z += units_nearest(offset.z);
  if (!work.box.contains(x, z)) {
    return false;
  }
  Candidates& rows = work.rows;
  const std::size_t row = rows.count();
  const std::uint64_t id = make_id(IdKind::derived, key);
  rows.resize(row + 1);
  rows.x[row] = static_cast<std::int32_t>(x - work.box.x0);
  rows.z[row] = static_cast<std::int32_t>(z - work.box.z0);
  rows.id_low[row] = static_cast<std::uint32_t>(id);
  rows.id_high[row] = static_cast<std::uint32_t>(id >> 32U);
  rows.rank[row] = rank;
  return true;
}

}  // namespace strew
