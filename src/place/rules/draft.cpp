#include "place/rules/draft.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "base/hash.hpp"
#include "recipe/layer_keys.hpp"
#include "strew/layer.hpp"

namespace strew {

#define STREW_PLAN(name)
#define STREW_FILTER(name) void name(LayerDraft&);
#include "place/rules/table.def"
#undef STREW_FILTER

void plan_filters(LayerDraft& draft) {
#define STREW_FILTER(name) name(draft);
#include "place/rules/table.def"
#undef STREW_FILTER
#undef STREW_PLAN
}

std::string LayerDraft::place(const std::string& key) const {
  return scene.place_of(join_keys(join_keys("layers", index), key));
}

void LayerDraft::add(SharedStep step) {
  if (step) {
    const auto later = std::find_if(plan.steps.begin(), plan.steps.end(), [&](const auto& other) {
      return other->traits().stage > step->traits().stage;
    });
    plan.steps.insert(later, std::move(step));
  }
}

SharedStep LayerDraft::take(Stage stage) {
  const Steps found = plan.steps_in({stage});
  assert(found.size() <= 1);
  SharedStep step = found.empty() ? nullptr : found.front();
  std::erase(plan.steps, step);
  return step;
}

std::size_t LayerDraft::add_attribute(const AttributeInfo& info) {
  plan.attributes.push_back({info, plan.extra_columns});
  plan.extra_columns += info.components;
  return plan.attributes.back().first_column;
}

field::Program LayerDraft::compile(const std::string& expression, const std::string& key,
                                   const Range& limits) const {
  field::Compiler own = compiler();
  return own.finish(own.parse(expression, place(key)), limits);
}

std::uint64_t seed_of(std::uint64_t scene_seed, const Layer& layer) {
  return hash_text(scene_seed, layer.seed.value_or(layer.name));
}

std::uint64_t pattern_seed_of(std::uint64_t scene_seed, const Layer& layer) {
  if (const std::optional<Grow>& grow = layer.arrangement.grow) {
    return hash_text(hash_text(scene_seed, "grow"), grow->group);
  }
  const std::optional<Compete>& compete = layer.arrangement.compete;
  return compete ? hash_text(hash_text(scene_seed, "compete"), compete->group)
                 : seed_of(scene_seed, layer);
}

std::vector<std::size_t> rivals_of(const std::vector<Layer>& layers, std::size_t layer) {
  const std::optional<Compete>& own = layers[layer].arrangement.compete;
  std::vector<std::size_t> rivals;
  if (is_species(layers[layer])) {
    rivals = species_in(layers, layers[layer].arrangement.grow.value_or(Grow{}).group);
    std::erase(rivals, layer);
  }
  for (std::size_t i = 0; own && i < layers.size(); ++i) {
    const std::optional<Compete>& other = layers[i].arrangement.compete;
    if (i != layer && other && other->group == own->group) {
      rivals.push_back(i);
    }
  }
  return rivals;
}

}  // namespace strew
