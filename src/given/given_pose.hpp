// A source can settle parts of its candidates' poses, in extra columns. The layer's own steps are
// wrapped so that those parts stand, and give whatever a row leaves out.
#pragma once

#include <optional>
#include <vector>

#include "given/instance_table.hpp"
#include "place/rules/draft.hpp"

namespace strew {

/// The first extra column of each part, which holds words as in RecordFields, or kLeftOut.
struct GivenColumns {
  std::optional<std::size_t> asset;  ///< An index into the layer's assets.
  std::optional<std::size_t> y, yaw, height;
  std::optional<std::size_t> scale;     ///< Three columns.
  std::optional<std::size_t> rotation;  ///< Four.
  std::vector<double> largest_scales;   ///< That `scale` and `height` give, for each asset.
};

/// Claims columns, and returns the first.
inline std::size_t claim_columns(LayerPlan& plan, std::size_t count) {
  return std::exchange(plan.extra_columns, plan.extra_columns + count);
}

/// Makes an extra column live, and returns it for writing.
inline std::uint32_t* write_words(Candidates& rows, std::size_t column) {
  rows.write(rows.extra(column));
  return static_cast<std::uint32_t*>(rows.extra(column).bytes());
}

/// The factor that makes an asset so high; nothing for a flat one.
std::optional<double> scale_for_height(const AssetPlan& asset, double height);

/// A candidate's rank, from a hash. It is under `unit`, so all stand at the full density.
inline float given_rank(std::uint64_t hash, float unit) {
  return (static_cast<float>(hash >> 41U) + 0.5F) * 0x1p-23F * unit;
}

/// Puts a row at a world position, in units, which lies in the work's box.
inline void set_given_row(const Work& work, std::size_t row, std::int64_t x, std::int64_t z,
                          std::uint64_t id, float rank) {
  Candidates& rows = work.rows;
  rows.x[row] = static_cast<std::int32_t>(x - work.box.x0);
  rows.z[row] = static_cast<std::int32_t>(z - work.box.z0);
  rows.id_low[row] = static_cast<std::uint32_t>(id);
  rows.id_high[row] = static_cast<std::uint32_t>(id >> 32U);
  rows.rank[row] = rank;
}

/// The index of the layer's asset of this name. Throws at `key` if it has none.
std::uint32_t given_asset(const LayerDraft& draft, const std::string& name, const std::string& key);

}  // namespace strew
