// Placing and finding instances while a game runs. See docs/runtime.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "strew/scatter.hpp"

namespace strew {

/// A square of the map, which covers [x * size, (x + 1) * size), and likewise in z.
struct NearCell {
  std::int64_t x = 0, z = 0;
  Region region;
  double distance = 0;  ///< On the map, from the camera to its nearest point.
};

/// Replaces `cells` with those of `size` metres within `radius` of the camera, nearest first.
void cells_around(MapPoint camera, double radius, double size, std::vector<NearCell>& cells);

/// Places any part of any layer on demand, on the caller's thread. Any number of threads can call
/// one Runtime at once. It is cheap to copy, and copies share their memory.
class Runtime {
 public:
  /// `cache_bytes` is set aside now for the instances of layers that others refer to.
  explicit Runtime(Scene scene, std::size_t cache_bytes = std::size_t{16} << 20U);

  [[nodiscard]] const Scene& scene() const;
  /// The index of a layer in the scene's LayoutInfo. Throws if there is none of that name.
  [[nodiscard]] std::size_t layer(const std::string& name) const;

  /// Replaces `out` with exactly what `scatter` gives for that layer and region. Once it has
  /// placed regions as full, and `out` has held one as large, it allocates nothing.
  void place(std::size_t layer, const Region& region, Instances& out) const;

 private:
  friend class ScatterJob;
  struct State;
  std::shared_ptr<State> state_;
};

/// What one call of ScatterJob::resume may do. It stops at whichever limit comes first.
struct Budget {
  /// The most that it gives out, at least 1. It also bounds the candidates that it tries.
  std::size_t instances = std::numeric_limits<std::size_t>::max();
  /// It starts no piece that it expects to end later than this, other than the first.
  double microseconds = std::numeric_limits<double>::infinity();
};

/// Places a layer in a region a little at a time. Together the calls give the instances that
/// `scatter` gives, in smaller clusters. One thread at a time may use a job.
class ScatterJob {
 public:
  /// It is done until it is started.
  explicit ScatterJob(const Runtime& runtime);
  ScatterJob(ScatterJob&&) noexcept;
  ScatterJob& operator=(ScatterJob&&) noexcept;
  ~ScatterJob();

  /// Drops any unfinished work, and keeps its memory.
  void start(std::size_t layer, const Region& region);
  /// Replaces `out` with the next instances, which may be none even though it is not done.
  void resume(const Budget& budget, Instances& out);

  [[nodiscard]] bool done() const;
  /// The share of the candidates that it has tried, from 0 to 1.
  [[nodiscard]] double progress() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

struct Neighbour {
  std::size_t cluster = 0;  ///< An index into Instances::clusters.
  std::size_t index = 0;    ///< Its place in the columns.
  double distance = 0;      ///< To its origin.
  friend bool operator==(const Neighbour&, const Neighbour&) = default;
};

struct QueryOptions {
  std::optional<std::size_t> layer;  ///< Every layer when absent.
  bool on_map = false;               ///< Distances leave out height.
};

/// Finds instances by their origins. It keeps no reference to them, and threads can share it.
/// Queries replace `found`, nearest first and then by index, and allocate only to grow it.
class InstanceIndex {
 public:
  explicit InstanceIndex(const Instances& instances);

  /// Every instance at most `radius` away.
  void within(const Point& centre, double radius, std::vector<Neighbour>& found,
              const QueryOptions& options = {}) const;
  /// The `count` nearest, or all if there are fewer.
  void nearest(const Point& centre, std::size_t count, std::vector<Neighbour>& found,
               const QueryOptions& options = {}) const;

 private:
  struct Trees;
  std::shared_ptr<const Trees> trees_;
};

}  // namespace strew
