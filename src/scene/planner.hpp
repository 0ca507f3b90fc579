// Turns a recipe's layers into plans, by the table in place/rules/table.def.
#pragma once

#include "place/rules/draft.hpp"
#include "scene/compiled_scene.hpp"

namespace strew {

class Planner {
 public:
  Planner(CompiledScene& scene, const Control& control);
  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;
  ~Planner() = default;

  /// Fills the null entries of `scene.layers`; the others are kept as they are.
  void plan_all();

  [[nodiscard]] const CompiledScene& scene() const { return scene_; }
  [[nodiscard]] const Control& control() const { return control_; }
  /// False while a layer's count is being found, as if it had no edits and a coverage of 1.
  [[nodiscard]] bool with_edits(std::size_t layer) const { return with_edits_[layer]; }
  /// A layer may be planned more than once, so a warning that is already there is not added.
  void warn(Message warning);
  std::optional<ResolvedCount>& resolved_count(std::size_t layer) { return scene_.counts[layer]; }
  std::shared_ptr<const grow::Stand>& stand(const std::string& group) {
    return scene_.stands[group];
  }

 private:
  // Plans the layer that the key at `place` refers to, unless that makes a cycle.
  std::shared_ptr<const LayerPlan> plan_of(const std::string& name, const std::string& place);
  void plan_layer(std::size_t layer);
  std::shared_ptr<const LayerPlan> make_plan(std::size_t index);

  CompiledScene& scene_;
  const Control& control_;
  SceneInputs inputs_;
  std::vector<std::size_t> in_progress_;
  std::vector<bool> with_edits_;
};

/// As Scene's constructor. It shares the flow of water with `earlier`, if their terrain is one.
Scene compile_after(const Scene& earlier, Recipe recipe, const Control& control);

/// Stands for what chooses the layer's candidates: its seeds, spacing and grid size, and the path
/// or the parents that it follows.
std::uint64_t fingerprint_of(const Recipe& recipe, const Layer& layer);

// Levels of detail and light maps. Neither changes any instance.

/// Tells the layer's info and its assets' how they are drawn. Their models must be there.
void describe_drawing(CompiledScene& scene, std::size_t layer);

/// Lets cluster bounds hold every level of detail, and caps clusters to their atlas.
void plan_drawing(const LayerDraft& draft);

/// Adds the tiles to the attributes of the layers that have light maps, after all their others.
void add_lightmap_attribute(CompiledScene& scene);

// Resolves a layer's assets: their models, measurements and styles.

/// Fills the assets of the layer's entry in `scene.info`. Throws for a model whose units or
/// axes are in doubt.
void describe_assets(CompiledScene& scene, std::size_t layer);

/// Fills the plan's assets, styles and largest footprint, but for the cluster limits.
void plan_assets(const CompiledScene& scene, std::size_t layer, LayerPlan& plan);

/// The default radius follows the density, so this comes last.
void plan_cluster_limits(const Layer& layer, LayerPlan& plan);

}  // namespace strew
