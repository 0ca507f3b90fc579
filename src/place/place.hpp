// The unit of work, which is one layer in one box, and how an area is cut into such boxes.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <tuple>
#include <vector>

#include "base/parallel.hpp"
#include "place/layer_plan.hpp"
#include "place/outline.hpp"

namespace strew {

class PlacedCache;

/// One thread's memory for placing. Once it is warm, placing allocates nothing.
class Workspace {
 public:
  explicit Workspace(PlacedCache& cache) : cache_(cache) {}

  Candidates& rows() { return rows_; }
  Scratch& scratch() { return scratch_; }
  PlacedCache& cache() { return cache_; }
  /// Work on this one's rows.
  Work work(const LayerPlan& layer, const Box& box) { return {layer, box, rows_, *this, scratch_}; }
  /// Another, for placing a second box while this one is in use.
  Workspace& deeper();

 private:
  Candidates rows_;
  Scratch scratch_;
  PlacedCache& cache_;
  std::unique_ptr<Workspace> deeper_;
};

/// Runs the steps in order, and drops no row. After each it calls `after(index)`, and stops if that
/// returns false.
template <class After>
void run_steps(Work& work, const Steps& steps, const After& after) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    check_cancelled();
    steps[i]->apply(work);
    if (!after(i)) {
      return;
    }
  }
}

inline void run_steps(Work& work, const Steps& steps) {
  run_steps(work, steps, [](std::size_t /*index*/) { return true; });
}

/// Gives the rows their height and gradient, and a factor of 0 where there is no ground.
inline void stand_rows(const Ground& ground, const Box& box, Candidates& rows, Scratch& scratch) {
  ground.sample(rows.points(box),
                {rows.write(rows.y), rows.write(rows.gradient_x), rows.write(rows.gradient_z),
                 rows.factor.data()},
                scratch);
}

/// Gives every row a factor of 1.
inline void reset_factors(Candidates& rows) {
  std::fill_n(rows.write(rows.factor), rows.count(), 1.0F);
}

/// What became of a layer's candidates, with an entry for each step.
struct Tally {
  std::uint64_t candidates = 0;
  std::vector<std::uint64_t> taken;
  /// Roughly how many were never made, because the step's ceiling ruled them out.
  std::vector<double> spared;

  void reset(const LayerPlan& layer);
  void add(const Tally& other);
};

struct PlaceOptions {
  Tally* tally = nullptr;  ///< Added to; it must have been reset for this layer.
  bool use_ceilings = true;
  /// Sees the rows after each step, before those that it rejects are dropped.
  std::function<void(std::size_t step, const Work& work)> observe;
};

/// Leaves in `space.rows()` exactly the instances that the whole layer has in `box`. Time and
/// memory follow the candidates in the box: Squares cuts an area into boxes of a good size.
void place_box(const LayerPlan& layer, const Box& box, Workspace& space,
               const PlaceOptions& options = {});

/// Of all the layer's steps together.
DensityBound density_bound_of(const LayerPlan& layer, const Box& box);

/// The most candidates that a square metre of `box` can have.
double peak_density(const LayerPlan& layer, const DensityBound& bound);

struct Square {
  Box whole;              ///< Its side is a power of two, and its corner a multiple of that.
  Box box;                ///< The part that is wanted and has ground.
  double candidates = 0;  ///< In `box`, at most and on average.
};

/// The size at which a box's columns stay in a core's cache, and margins cost little.
inline constexpr double kCandidatesInASquare = 65536;

/// Walks a quadtree, so neighbours come close together, and passes over what must be empty.
/// Which squares there are does not depend on the area. The layer must outlive the walk.
class Squares {
 public:
  Squares(const LayerPlan& layer, const Box& area, double most_candidates = kCandidatesInASquare);

  /// `is_bare` is asked of each box before it is cut up, and may have all of it passed over.
  std::optional<Square> next(const std::function<bool(const Square&)>& is_bare = {});

 private:
  static constexpr int kLargestBits = 28;

  const LayerPlan& layer_;
  Box area_;
  double most_candidates_;
  std::int64_t root_x_, root_z_;  // The next of the largest squares.
  std::array<Box, 3 * kLargestBits + 1> pending_;
  std::size_t pending_count_ = 0;
};

/// The index of a step that leaves the layer nothing in `box`, if a glance can tell.
std::optional<std::size_t> step_against(const LayerPlan& layer, const Box& box, Scratch& scratch);

/// The candidates of `area` as if no rule took any, found in a few thousand steps at most.
double estimate_candidates(const LayerPlan& layer, const Box& area);

// One layer asks for another's finished instances through a bounded cache.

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
  /// Takes its own part of the rows that place_box gave for `whole`.
  void fill(const LayerPlan& layer, const Candidates& rows, const Box& whole);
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

  /// Fewer for a sparse layer that reads a dense one, since its blocks cost what that one's do.
  [[nodiscard]] double candidates_in_a_block(const LayerPlan& layer) const;

  /// The instances of `layer` in one of its squares, placed in `space` unless they are at hand.
  std::shared_ptr<const PlacedBlock> fetch(const std::shared_ptr<const LayerPlan>& layer,
                                           const Box& square, Workspace& space);

  /// Keeps the blocks that lie in `box` from the rows that place_box gave for it.
  void keep(const std::shared_ptr<const LayerPlan>& layer, const Box& box, const Candidates& rows);

  /// Whether so many instances would leave room for as many more.
  [[nodiscard]] bool has_room_for(double instances) const {
    return 2 * instances * sizeof(Placed) < static_cast<double>(max_bytes_);
  }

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
  template <class Fill>
  std::shared_ptr<const PlacedBlock> filled(const std::shared_ptr<const LayerPlan>& layer,
                                            const Box& square, const Fill& fill);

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
  Squares squares(*layer, area, space.cache().candidates_in_a_block(*layer));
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
