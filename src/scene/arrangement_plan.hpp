// Turns `along`, `around`, `clumps`, `compete` and `rest` into sources and steps.
#pragma once

#include "scene/planner.hpp"

namespace strew {

/// The seed of the layer's own random numbers.
std::uint64_t seed_of(const Recipe& recipe, const Layer& layer);

/// The seed of its lattice: its group's if it competes.
std::uint64_t pattern_seed_of(const Recipe& recipe, const Layer& layer);

/// Folds in what chooses the candidates of a layer that follows a shape or another layer.
std::uint64_t with_arrangement(std::uint64_t fingerprint, const Recipe& recipe, const Layer& layer);

/// The draft's layer, with its clumps' size and tint written into its fields.
Layer with_clump_fields(const LayerDraft& draft);

/// Null for a layer that follows neither a shape nor another layer.
std::shared_ptr<const Source> arranged_source(const LayerDraft& draft);

/// The density that gives each parent its companions; nothing for any other layer.
std::optional<double> companion_density(const LayerDraft& draft);

void plan_clump_rule(const LayerDraft& draft);

/// `plan_filters` adds the rules of any layer that need only the ground.
void plan_competition(const LayerDraft& draft, void (*plan_filters)(const LayerDraft&));

/// For a layer that rests: that rule, then its shapes and avoidance, which need the pose.
/// `turning` are the steps that take a candidate as far as its rotation.
void plan_resting(const LayerDraft& draft, const std::vector<SharedStep>& turning);

/// Against a layer other than the draft's own.
SharedStep avoid_rule_for(const LayerDraft& draft, const std::string& name, double gap);

/// The other layers of the group in which a layer competes.
std::vector<std::size_t> rivals_of(const Recipe& recipe, std::size_t layer);

/// About how far apart, in metres, the ground is probed under a layer that rests.
double rest_step(const CompiledScene& scene, const LayerPlan& plan);

}  // namespace strew
