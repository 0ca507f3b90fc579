// How a layer takes its instances from a stand: its source, and the steps that go with it.
#pragma once

#include <bitset>
#include <memory>
#include <optional>
#include <vector>

#include "grow/stand.hpp"

namespace strew::grow {

struct GrownLayer {
  struct Asset {
    std::bitset<8> shows;  ///< By Life.
    /// For the model of a sapling: the size at which it is as tall as a full-grown tree.
    std::optional<float> enlargement;
    std::optional<std::size_t> weight_column;  ///< If stages choose among the assets.
    bool weighted_already = false;             ///< An earlier step writes that column.
  };

  /// Extra columns.
  struct Columns {
    std::size_t age, diameter, size, life, origin;
  };

  std::shared_ptr<const Stand> stand;
  std::optional<std::uint32_t> species;  ///< Without one, it takes the fallen trees of all.
  std::vector<Asset> assets;
  Columns columns{};

  /// The layer's density in name, against which strokes thin it and add to it.
  [[nodiscard]] double density() const;
};

using SharedGrownLayer = std::shared_ptr<const GrownLayer>;

/// Its candidates are the stand's trees. Where paint asks for more, empty sites are candidates too.
std::shared_ptr<const CandidateSource> make_source(SharedGrownLayer layer);

/// Goes before the filters. It keeps only as many empty sites as the coverage is above 1.
SharedStep make_planting_rule(SharedGrownLayer layer);

/// A filter has already decided how trees grew, so this takes only those that it rejects outright.
SharedStep make_spent_filter(SharedGrownLayer layer, SharedStep filter);

/// Goes before the choice of asset, and weighs the assets by stage.
SharedStep make_stage_step(SharedGrownLayer layer);

/// Goes after it, and gives the size. If `sized_already`, it multiplies what an earlier step gave.
SharedStep make_size_step(SharedGrownLayer layer, bool sized_already);

}  // namespace strew::grow
