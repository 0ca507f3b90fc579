#include "world/margins.hpp"

#include <algorithm>
#include <map>

namespace strew::world {
namespace {

// Calls `visit(other, reach)` for each layer whose instances the plan reads.
template <class Visit>
void for_each_reference(const LayerPlan& plan, const Visit& visit) {
  for (const StepInputs& inputs : plan.inputs) {
    for (const auto& other : inputs.layers) {
      visit(*other, inputs.reach);
    }
  }
}

void list_after_references(const LayerPlan& plan, std::vector<const LayerPlan*>& order) {
  if (std::find(order.begin(), order.end(), &plan) == order.end()) {
    for_each_reference(
        plan, [&](const LayerPlan& other, double) { list_after_references(other, order); });
    order.push_back(&plan);
  }
}

}  // namespace

std::vector<Margin> plan_margins(const CompiledScene& scene, const std::vector<std::size_t>& layers,
                                 int cell_size) {
  constexpr std::int64_t kRounding = 2;  // Units.
  const std::int64_t widest = (std::int64_t{cell_size} << kUnitBits) / 6;
  std::map<const LayerPlan*, std::size_t> indices;
  std::vector<const LayerPlan*> order;
  for (std::size_t index = 0; index < layers.size(); ++index) {
    indices[scene.layers[layers[index]].get()] = index;
    list_after_references(*scene.layers[layers[index]], order);
  }
  std::map<const LayerPlan*, std::int64_t> read_within;
  std::vector<Margin> margins;
  for (auto plan = order.rbegin(); plan != order.rend(); ++plan) {
    const auto index = indices.find(*plan);
    if (index == indices.end()) {
      continue;
    }
    // Rows with equal keys are written in the order that they were placed.
    const std::int64_t own = (*plan)->source->traits().keeps_order ? read_within[*plan] : 0;
    margins.push_back({index->second, own});
    for_each_reference(**plan, [&](const LayerPlan& other, double reach) {
      if (const std::int64_t wanted = own + units_up(reach) + kRounding; wanted <= widest) {
        read_within[&other] = std::max(read_within[&other], wanted);
      }
    });
  }
  std::reverse(margins.begin(), margins.end());
  return margins;
}

}  // namespace strew::world
