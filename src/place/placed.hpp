// One layer asks for another's finished instances through a bounded cache.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include "place/outline.hpp"
#include "place/place.hpp"

namespace strew {

struct Placed {
  std::int32_t x, z;  ///< Units from the corner of the block's box.
  std::int32_t y;
  std::uint32_t asset;
  float footprint;  ///< Metres.
  float scale;      ///< The larger of the two horizontal factors.
  std::uint64_t id;

  /// Its radius, in metres. `layer` is its own.
  [[nodiscard]] float crown(const LayerPlan& layer) const {
    return static_cast<float>(layer.assets[asset].crown) * scale;
  }
};

struct PlacedBlock {
  Box box;
  std::vector<Placed> instances;
  std::vector<Outline> outlines;  ///< One for each instance, if the layer rests.

  /// Takes the rows that place_box gave for `box`.
  void fill(const LayerPlan& layer, const Candidates& rows);
};

/// In a Workspace's scratch: blocks that its thread has placed for its own ends. An area that lies
/// in one of them needs nothing from the cache. Their layers must outlive the Workspace.
class BlocksAtHand {
 public:
  /// Takes the place of the layer's last block.
  void keep(const LayerPlan& layer, const Box& box, const Candidates& rows);
  /// Null unless one holds all of the layer's instances in `area`.
  [[nodiscard]] const PlacedBlock* holding(const LayerPlan& layer, const Box& area) const;

 private:
  std::map<const LayerPlan*, PlacedBlock> blocks_;
};

/// Shared by the threads of one run. What it holds never affects a result.
class PlacedCache {
 public:
  explicit PlacedCache(std::size_t max_bytes = std::size_t{48} << 20U,
                       double candidates_in_a_block = 16384)
      : max_bytes_(max_bytes), candidates_in_a_block_(candidates_in_a_block) {}

  /// Makes all its blocks now, and only reuses them from then on. Call it before any fetch.
  void allocate_all();

  [[nodiscard]] double candidates_in_a_block() const { return candidates_in_a_block_; }

  /// The instances of `layer` in one of its squares, placed in `space` unless they are at hand.
  std::shared_ptr<const PlacedBlock> fetch(const std::shared_ptr<const LayerPlan>& layer,
                                           const Box& square, Workspace& space);

 private:
  using Key = std::tuple<const LayerPlan*, std::int64_t, std::int64_t>;
  struct Entry {
    Key key;
    std::shared_ptr<const LayerPlan> layer;  // So that no other plan takes its address.
    std::mutex filling;
    bool filled = false;
    std::size_t bytes = 0;  // As counted in bytes_.
    PlacedBlock block;
  };
  using Entries = std::list<std::shared_ptr<Entry>>;

  std::shared_ptr<Entry> entry_for(const Key& key);

  std::mutex mutex_;
  Entries by_last_use_;  // The latest first.
  std::map<Key, Entries::iterator> by_key_;
  std::size_t bytes_ = 0;
  std::size_t max_bytes_;
  double candidates_in_a_block_;
  bool allocated_ = false;
};

/// Calls `visit(x, z, placed, outline)` for each instance of `layer` whose origin is in `area`,
/// with x and z in world units. Their order depends on the cache, and must not affect a result.
/// `space` is the caller's own, whose rows are left alone.
template <class Visit>
void for_each_outline(const std::shared_ptr<const LayerPlan>& layer, const Box& area,
                      Workspace& space, const Visit& visit) {
  const auto visit_block = [&](const PlacedBlock& block) {
    for (const Placed& placed : block.instances) {
      const std::int64_t x = block.box.x0 + placed.x;
      const std::int64_t z = block.box.z0 + placed.z;
      if (area.contains(x, z)) {
        visit(x, z, placed,
              block.outlines.empty() ? Outline{.rounding = placed.footprint}
                                     : block.outlines[&placed - block.instances.data()]);
      }
    }
  };
  if (const PlacedBlock* block = space.scratch().get<BlocksAtHand>().holding(*layer, area)) {
    visit_block(*block);
    return;
  }
  Squares squares(*layer, area, space.cache().candidates_in_a_block());
  while (const auto square = squares.next()) {
    visit_block(*space.cache().fetch(layer, square->whole, space.deeper()));
  }
}

/// The same for `visit(x, z, placed)`.
template <class Visit>
void for_each_placed(const std::shared_ptr<const LayerPlan>& layer, const Box& area,
                     Workspace& space, const Visit& visit) {
  for_each_outline(layer, area, space,
                   [&](std::int64_t x, std::int64_t z, const Placed& placed, const Outline&) {
                     visit(x, z, placed);
                   });
}

}  // namespace strew
