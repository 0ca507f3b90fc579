// Turns a recipe's layers into plans. A new rule or source joins a layer in planner.cpp.
#pragma once

#include "scene/compiled_scene.hpp"

namespace strew {

class Planner {
 public:
  /// Fills the null entries of `scene.layers`; the others are kept as they are.
  Planner(CompiledScene& scene, const Control& control);

  void plan_all();

  [[nodiscard]] const CompiledScene& scene() const { return scene_; }
  [[nodiscard]] const Control& control() const { return control_; }
  /// A layer may be planned more than once, so a warning that is already there is not added.
  void warn(Message warning);
  std::optional<ResolvedCount>& resolved_count(std::size_t layer) { return scene_.counts[layer]; }

  /// The finished plan of another layer, which the key at `place` refers to. Throws on a cycle.
  std::shared_ptr<const LayerPlan> plan_of(const std::string& name, const std::string& place);

 private:
  void plan_layer(std::size_t layer);
  std::shared_ptr<const LayerPlan> make_plan(std::size_t layer, bool with_edits);

  CompiledScene& scene_;
  const Control& control_;
  std::vector<std::size_t> in_progress_;
};

/// Stands for the seeds, spacing and grid size, which alone choose the layer's pattern.
std::uint64_t fingerprint_of(const Recipe& recipe, const Layer& layer);

/// One layer while it is being planned.
struct LayerDraft {
  Planner& planner;
  const CompiledScene& scene;
  std::size_t index;
  const Layer& layer;
  LayerPlan& plan;

  [[nodiscard]] std::string place(const std::string& key) const {
    return scene.place_of_layer(index, key);
  }
  /// Passes over a null step.
  void add(SharedStep step) const {
    if (step) {
      plan.steps.push_back(std::move(step));
    }
  }
  /// Claims extra columns for a per-instance attribute, and returns the first.
  [[nodiscard]] std::size_t add_attribute(const AttributeInfo& info) const {
    plan.attributes.push_back({info, plan.extra_columns});
    plan.extra_columns += info.components;
    return plan.attributes.back().first_column;
  }
};

}  // namespace strew
