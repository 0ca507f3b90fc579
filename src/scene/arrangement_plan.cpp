#include "scene/arrangement_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "arrange/competition.hpp"
#include "arrange/resting.hpp"
#include "arrange/sources.hpp"
#include "field/steps.hpp"
#include "place/avoid.hpp"
#include "place/outline.hpp"
#include "place/shape_rules.hpp"
#include "recipe/arrangement_keys.hpp"
#include "scene/field_plan.hpp"

namespace strew {
namespace {

constexpr double kUsualCompanions = 4;

std::uint64_t with_numbers(std::uint64_t key, std::initializer_list<double> numbers) {
  for (const double number : numbers) {
    key = hash_combine(key, std::bit_cast<std::uint64_t>(number + 0.0));
  }
  return key;
}

// A layer's clumps are the cells of cellular noise, so they are written as expressions.
class ClumpFields {
 public:
  ClumpFields(const LayerDraft& draft, const Clumps& clumps)
      : clumps_(clumps),
        seed_(hash_text(0, draft.layer.seed.value_or(draft.layer.name)) % 10'000'000) {}

  [[nodiscard]] Expression weight() const {
    constexpr double kRaggedness = 0.7;
    const Range radius = clumps_.radius.value_or(Range{clumps_.spacing / 5, clumps_.spacing / 2});
    const Expression ragged =
        fmt::format("cells({0}, {1}) * {0} * (1 + {2} * noise({3}, 2, 0.5, {1}))", clumps_.spacing,
                    seed_, kRaggedness, (radius.min + radius.max) / 2);
    return fmt::format("({} < {}) * below({} / mix({}, {}, {}), 1, {})", draw(1), clumps_.share,
                       ragged, radius.min, radius.max, draw(13), clumps_.softness);
  }
  [[nodiscard]] Expression size() const {
    return fmt::format("mix({}, {}, {})", clumps_.size.min, clumps_.size.max, draw(173));
  }
  [[nodiscard]] Expression tint() const { return draw(2309); }

 private:
  // From 0 to 1. Factors far apart read different digits of the cell's one value.
  [[nodiscard]] Expression draw(int factor) const {
    return fmt::format("clamp({0} - floor({0}))",
                       fmt::format("cell_value({}, {}) * {}", clumps_.spacing, seed_, factor));
  }

  const Clumps& clumps_;
  std::uint64_t seed_;
};

Species species_of(const LayerDraft& own, std::size_t index, const Compete& compete,
                   void (*plan_filters)(const LayerDraft&)) {
  const Layer& layer = own.scene.recipe.layers[index];
  LayerPlan plan{.name = layer.name, .ground = own.plan.ground};
  const LayerDraft draft{own.planner, own.scene, index, layer, plan};
  plan_filters(draft);
  for (SharedStep& rule : make_shape_rules(*own.scene.shapes, layer, plan)) {
    draft.add(std::move(rule));
  }
  Species species{layer.name, hash_text(seed_of(own.scene.recipe, layer), "compete"),
                  compete.sharpness, std::move(plan.steps)};
  if (!compete.suits.empty()) {
    species.suits =
        field::make_column_step({"suits", "compete.suits", 0},
                                compile_key(draft, compete.suits, "compete.suits", {0, 1e9}));
  }
  return species;
}

}  // namespace

std::uint64_t seed_of(const Recipe& recipe, const Layer& layer) {
  return hash_text(recipe.seed, layer.seed.value_or(layer.name));
}

std::uint64_t pattern_seed_of(const Recipe& recipe, const Layer& layer) {
  const std::optional<Compete>& compete = layer.arrangement.compete;
  return compete ? hash_text(hash_text(recipe.seed, "compete"), compete->group)
                 : seed_of(recipe, layer);
}

std::uint64_t with_arrangement(std::uint64_t fingerprint, const Recipe& recipe,
                               const Layer& layer) {
  // Up through the parents. A cycle, which planning refuses, ends with the count.
  const Layer* own = &layer;
  for (std::size_t depth = 0; depth < recipe.layers.size(); ++depth) {
    if (const std::optional<Along>& along = own->arrangement.along) {
      return with_numbers(hash_text(fingerprint, "along"), {along->interval, along->start});
    }
    const std::optional<Around>& around = own->arrangement.around;
    const auto parent =
        std::find_if(recipe.layers.begin(), recipe.layers.end(),
                     [&](const Layer& other) { return around && other.name == around->layer; });
    if (!around || parent == recipe.layers.end()) {
      break;
    }
    own = &*parent;
    fingerprint = with_numbers(hash_combine(fingerprint, pattern_seed_of(recipe, *own)),
                               {around->distance.min, around->distance.max,
                                own->spacing.value_or(0), own->grid_size.value_or(0)});
  }
  return fingerprint;
}

Layer with_clump_fields(const LayerDraft& draft) {
  Layer layer = draft.layer;
  const std::optional<Clumps>& clumps = draft.layer.arrangement.clumps;
  if (!clumps) {
    return layer;
  }
  const ClumpFields fields(draft, *clumps);
  if (layer.fields.tint && layer.fields.tint->by.empty()) {
    layer.fields.tint->by = fields.tint();
  }
  if (Expression& size = layer.fields.size; clumps->size != Range{1, 1}) {
    const Recipe& recipe = draft.scene.recipe;
    if (recipe.fields.contains(size) || recipe.masks.contains(size)) {
      size = fmt::format("{0}{1}{0}", size.find('\'') == std::string::npos ? '\'' : '"', size);
    } else if (!size.empty()) {
      compile_key(draft, size, "size", field::kAnyValue);  // So that a fault has its own column.
    }
    size = size.empty() ? fields.size() : fmt::format("({}) * {}", size, fields.size());
  }
  return layer;
}

std::shared_ptr<const Source> arranged_source(const LayerDraft& draft) {
  const Arrangement& arrangement = draft.layer.arrangement;
  SharedSource source;
  if (const std::optional<Along>& along = arrangement.along) {
    source = make_path_source(draft.plan, *along, draft.scene.recipe.shapes.at(along->shape),
                              draft.place("along"));
  } else if (const std::optional<Around>& around = arrangement.around) {
    source = make_companion_source(
        draft.plan, *around, draft.planner.plan_of(around->layer, draft.place("around.layer")));
  }
  return source ? make_spaced_source(source, draft.layer.spacing.value_or(0)) : nullptr;
}

std::optional<double> companion_density(const LayerDraft& draft) {
  const std::optional<Around>& around = draft.layer.arrangement.around;
  if (!around) {
    return std::nullopt;
  }
  return draft.plan.source->full_density() / kMostCompanions *
         around->each.value_or(kUsualCompanions);
}

void plan_clump_rule(const LayerDraft& draft) {
  if (const std::optional<Clumps>& clumps = draft.layer.arrangement.clumps) {
    draft.add(field::make_rule(
        "clumps", "clumps",
        compile_key(draft, ClumpFields(draft, *clumps).weight(), "clumps", {0, 1})));
  }
}

std::vector<std::size_t> rivals_of(const Recipe& recipe, std::size_t layer) {
  const std::optional<Compete>& own = recipe.layers[layer].arrangement.compete;
  std::vector<std::size_t> rivals;
  for (std::size_t i = 0; own && i < recipe.layers.size(); ++i) {
    const std::optional<Compete>& other = recipe.layers[i].arrangement.compete;
    if (i != layer && other && other->group == own->group) {
      rivals.push_back(i);
    }
  }
  return rivals;
}

void plan_competition(const LayerDraft& draft, void (*plan_filters)(const LayerDraft&)) {
  const std::optional<Compete>& own = draft.layer.arrangement.compete;
  if (!own) {
    return;
  }
  std::vector<Species> species{species_of(draft, draft.index, *own, plan_filters)};
  for (const std::size_t i : rivals_of(draft.scene.recipe, draft.index)) {
    const std::optional<Compete>& other = draft.scene.recipe.layers[i].arrangement.compete;
    species.push_back(species_of(draft, i, other.value_or(Compete{}), plan_filters));
  }
  draft.add(make_competition_rule(own->group, std::move(species)));
}

double rest_step(const CompiledScene& scene, const LayerPlan& plan) {
  // A mesh has no quads, so it is felt every quarter of a metre.
  const MapPoint quad = plan.ground == scene.ground && scene.recipe.terrain.heights
                            ? frame_of(scene.recipe.terrain).spacing
                            : MapPoint{0.5, 0.5};
  return std::min(quad.x, quad.z) / 2;
}

void plan_resting(const LayerDraft& draft, const std::vector<SharedStep>& turning) {
  const Layer& layer = draft.layer;
  const LayerPlan& plan = draft.plan;
  draft.add(make_rest_rule(plan, layer.arrangement.rest.value_or(Rest{}).max_uneven,
                           rest_step(draft.scene, plan)));
  for (SharedStep& rule : make_shape_rules(*draft.scene.shapes, layer, plan)) {
    draft.add(make_lengthwise_rule(plan, std::move(rule)));
  }
  for (const auto& [name, gap] : layer.avoid) {
    draft.add(name == layer.name ? make_outline_self_avoid_rule(plan, turning, gap)
                                 : avoid_rule_for(draft, name, gap));
  }
}

SharedStep avoid_rule_for(const LayerDraft& draft, const std::string& name, double gap) {
  const auto other = draft.planner.plan_of(name, draft.place("avoid." + name));
  return rests(draft.plan) || rests(*other) ? make_outline_avoid_rule(draft.plan, other, gap)
                                            : make_avoid_rule(draft.plan, other, gap);
}

}  // namespace strew
