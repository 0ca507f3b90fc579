// What a Runtime and its jobs share.
#pragma once

#include <list>
#include <mutex>

#include "place/placed.hpp"
#include "strew/runtime.hpp"

namespace strew {

/// One thread's memory for turning squares into clusters.
struct Placer {
  explicit Placer(PlacedCache& cache) : space(cache) {}

  /// Replaces `out` with the clusters of one square.
  void place(const CompiledScene& scene, std::size_t layer, const Square& square, Instances& out);

  Workspace space;
  Instances batch;  ///< For the caller's use.
};

struct Runtime::State {
  State(Scene to_place, std::size_t cache_bytes);

  Scene scene;
  PlacedCache cache;
  std::mutex mutex;
  std::list<Placer> idle;  ///< The one used last comes first, since it is the warmest.
};

/// The part of `region` that has ground. Throws if the layer or the region makes no sense.
Box area_to_place(const CompiledScene& scene, std::size_t layer, const Region& region);

/// Leaves no instances, and keeps the memory.
void clear(const LayoutInfo& info, Instances& instances);

/// The most instances that so many candidates on average can be expected to give. Room made for
/// that, rather than for what a cell happens to hold, serves every cell of its size.
std::size_t most_instances(double candidates);

/// Lets the columns hold `count` instances. Any that must grow at least doubles.
void make_room(const LayoutInfo& info, std::size_t count, Instances& instances);

/// Adds `count` instances of one of `from`'s clusters, after the first `skipped`, as a cluster.
void add_part(const LayoutInfo& info, const Instances& from, const Cluster& cluster,
              std::size_t skipped, std::size_t count, Instances& to);

}  // namespace strew
