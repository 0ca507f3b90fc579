// One layer's strokes, indexed by where they are.
#pragma once

#include <memory>
#include <vector>

#include "edit/box_tree.hpp"
#include "place/step.hpp"
#include "strew/editor.hpp"

namespace strew {

/// What only some strokes need, once their names are resolved against a layer.
struct StrokeDetails {
  std::vector<bool> assets;         ///< Whether it acts on each asset that the weights may choose.
  std::vector<SharedStep> filters;  ///< The slope, height and mask of a reapplied stroke.
  std::vector<bool> surfaces;       ///< Whether it acts on each, by its number; empty for all.
};

struct PlannedStroke {
  const Stroke* stroke = nullptr;  ///< Kept alive by the log.
  std::size_t order = 0;           ///< Its index in the log.
  std::shared_ptr<const StrokeDetails> details;

  [[nodiscard]] bool narrowed() const { return details && !details->assets.empty(); }
  [[nodiscard]] bool limited_to_surfaces() const { return details && !details->surfaces.empty(); }
  /// Whether it acts on the surface that a row stands on.
  [[nodiscard]] bool reaches_surface(const Candidates& rows, std::size_t row) const {
    return !limited_to_surfaces() || details->surfaces[rows.surface.live() ? rows.surface[row] : 0];
  }
};

/// The most that some strokes can do together, in whatever order they were added.
struct StrokeSummary {
  float most_coverage = 0;
  std::int64_t growth = 0;  ///< The logarithm of their density adjustments, in steps, rounded up.
  bool ignores_rules = false;

  static StrokeSummary of(const Stroke& stroke);
  void add(const StrokeSummary& other);
  /// The highest coverage that they can make of `base`.
  [[nodiscard]] float gain(float base) const;
};

/// Copies share their trees. A new stroke joins the smallest, and trees merge as they come to be of
/// a size, so adding one to a long log does not index the others again.
class StrokeIndex {
 public:
  void add(const std::vector<PlannedStroke>& strokes);

  [[nodiscard]] bool empty() const { return trees_.empty(); }
  [[nodiscard]] StrokeSummary summary(const Box& box) const;
  /// Sets `found` to those that may touch the box, oldest first.
  void find(const Box& box, std::vector<const PlannedStroke*>& found) const;

 private:
  using Tree = BoxTree<PlannedStroke, StrokeSummary>;
  std::vector<std::shared_ptr<const Tree>> trees_;  // The largest first.
};

}  // namespace strew
