// A layer while it is being planned. Each file of this folder adds its steps or its source to one,
// in a function that table.def lists.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "field/compile.hpp"
#include "place/layer_plan.hpp"

namespace strew {

class Planner;
struct GivenColumns;

namespace grow {
struct GrownLayer;
}

/// A step that needs none of Step's other functions. Threads share `apply(work)`, and what it
/// holds.
template <class Apply>
SharedStep make_step(Step::Traits traits, Apply apply) {
  struct Plain final : Step {
    Plain(Traits declared, Apply&& body) : Step(std::move(declared)), run(std::move(body)) {}
    void apply(Work& work) const override { run(work); }
    Apply run;
  };
  return std::make_shared<Plain>(std::move(traits), std::move(apply));
}

struct LayerDraft {
  /// Adds a value to the program of one of the layer's keys.
  using BuildField = std::function<field::Value(field::Compiler&)>;

  Planner& planner;  ///< For the lines of the table that are in scene/.
  const SceneInputs& scene;
  std::size_t index;
  const Layer& layer;
  LayerPlan& plan;

  // What one line of the table leaves for a later one.
  std::vector<BuildField> size_factors;  ///< They multiply `size`.
  BuildField tint_by;                    ///< Serves if `tint` has no `by`.
  std::optional<double> density;         ///< That the source asks for, in the place of the key.
  bool spaced_by_source = false;         ///< No footprint can come too near another of the layer.
  std::shared_ptr<const GivenColumns> given;      ///< The parts of poses that the source settles.
  std::shared_ptr<const grow::GrownLayer> grown;  ///< Null unless it grows.

  /// Where one of the layer's keys stands, for a message.
  [[nodiscard]] std::string place(const std::string& key) const;
  /// After the other steps of its stage. It passes over a null step.
  void add(SharedStep step);
  /// Removes the step of a stage that has one at most, and returns it or null.
  SharedStep take(Stage stage);
  /// Claims extra columns for a per-instance attribute, and returns the first.
  std::size_t add_attribute(const AttributeInfo& info);

  [[nodiscard]] field::Compiler compiler() const { return field::Compiler(scene, plan.ground); }
  /// The expression at one of the layer's keys. Any layers that it names are planned first.
  [[nodiscard]] field::Program compile(const std::string& expression, const std::string& key,
                                       const Range& limits = field::kAnyValue) const;
};

/// Throws a usage error at `place` unless layouts can have an attribute of this name.
void check_attribute_name(const std::string& name, const std::string& place);

/// Runs the table's STREW_FILTER lines.
void plan_filters(LayerDraft& draft);

/// The seed of a layer's own random numbers.
std::uint64_t seed_of(std::uint64_t scene_seed, const Layer& layer);
/// The seed of its lattice, which is its group's if it competes or grows.
std::uint64_t pattern_seed_of(std::uint64_t scene_seed, const Layer& layer);
/// The other layers of the group in which a layer competes or grows.
std::vector<std::size_t> rivals_of(const std::vector<Layer>& layers, std::size_t layer);

}  // namespace strew
