// What a Scene holds.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "place/layer_plan.hpp"
#include "place/place.hpp"
#include "strew/scatter.hpp"

namespace strew {

struct LayerEdits;
struct ResolvedLog;

/// What a layer's `count` comes to, before its own edits.
struct ResolvedCount {
  float density = 0;
  std::optional<std::uint64_t> last_id;  ///< Of the count-th instance, if there is one.
  friend bool operator==(const ResolvedCount&, const ResolvedCount&) = default;
};

namespace grow {
class Stand;
}

struct CompiledScene {
  /// To and from the public handle.
  static const CompiledScene& of(const Scene& scene) { return *scene.compiled_; }
  static Scene handle(std::shared_ptr<const CompiledScene> compiled) {
    return Scene(std::move(compiled));
  }

  Recipe recipe;
  std::shared_ptr<const Ground> ground;  ///< The terrain, or without one the top of every surface.
  Region extent;  ///< Of that ground, over which masks are stretched. `info.region` may be wider.
  std::map<std::string, std::shared_ptr<const surface::Mesh>> surfaces;
  std::shared_ptr<const Ground> top;                   ///< The terrain and every surface together.
  std::vector<std::shared_ptr<const Ground>> grounds;  ///< What each layer grows on.
  std::shared_ptr<const ShapeLibrary> shapes;
  SharedRaster flow;  ///< Of water over the terrain; computed when a field first reads it.
  std::shared_ptr<field::TerrainMaps> terrain_maps;
  /// By group. Planning keeps any that it finds, so an edit does not grow a forest again.
  std::map<std::string, std::shared_ptr<const grow::Stand>> stands;
  LayoutInfo info;
  std::vector<std::shared_ptr<const LayerPlan>> layers;  ///< In the recipe's order.
  std::vector<std::shared_ptr<const LayerEdits>> edits;  ///< Likewise; null for none.
  std::vector<std::optional<ResolvedCount>> counts;      ///< Likewise; planning keeps any it finds.
  std::shared_ptr<const ResolvedLog> log;  ///< As it was at the last full compile; null for none.
  Warnings warnings;
  std::optional<Message> unsettled;  ///< Why it may not be scattered or built, if its edits say so.

  /// Throws that as an input error.
  void require_settled() const;

  /// What rules and fields see of it. Its `plan_of` needs every layer to be planned.
  [[nodiscard]] SceneInputs inputs() const;

  /// Throws a usage error at `place` if there is no such layer.
  [[nodiscard]] std::size_t layer_index(const std::string& name, const std::string& place) const;

  /// Where a key of a layer stands in the recipe; the layer itself for no key.
  [[nodiscard]] std::string place_of_layer(std::size_t layer, const std::string& key = "") const;
};

/// Fills `ground`, `top`, `grounds`, `surfaces`, `extent` and the region.
void compile_ground(CompiledScene& scene, const Control& control);

/// Nothing where there is no ground. The far edges of its extent count.
std::optional<GroundPoint> ground_point(const Ground& ground, MapPoint point);

// Places a layer over an area on many threads, square by square, with progress and cancellation.

/// The squares of a run: small enough to be quick, and large enough to cut no cluster short.
Squares squares_to_run(const LayerPlan& layer, const Box& area);

/// Keeps its threads' memory, and what they know of other layers, from one run to the next.
class LayerRunner {
 public:
  explicit LayerRunner(const Control& control);

  /// How many results can be waiting at once.
  [[nodiscard]] std::size_t slots() const;

  /// Progress starts again, and is complete after runs over this many candidates.
  void expect(double candidates);

  /// `digest` sees each placed square in `space.rows()`, on any thread, and keeps what it needs in
  /// the caller's slot. `deliver` is then called for that slot, one at a time in a fixed order.
  Tally run(const LayerPlan& layer, const Box& area, bool use_ceilings,
            const std::function<void(std::size_t slot, const Square&, Workspace& space)>& digest,
            const std::function<void(std::size_t slot)>& deliver);

  /// Throws if the caller's progress callback asks to stop.
  void report_progress(double share) const;

 private:
  const Control& control_;
  std::size_t threads_;
  PlacedCache cache_;
  std::vector<std::unique_ptr<Workspace>> spaces_;
  double expected_ = 0, done_ = 0;
};

/// Throws a usage error at `place` if the control does not allow so many instances.
void refuse_too_many(double instances, const Control& control, const std::string& place);

/// Throws a usage error if a box could not hold all the neighbours within the layer's reach.
void refuse_crowded_avoidance(const LayerPlan& layer);

/// The rule that took the most candidates, if any took one.
const Step* heaviest_rule(const LayerPlan& layer, const Tally& tally);

/// A clause on that rule, such as '"slope" took the most candidates (...)'; empty if none.
std::string heaviest_loss(const LayerPlan& layer, const Tally& tally);

}  // namespace strew
