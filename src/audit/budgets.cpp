#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "audit/survey.hpp"

namespace strew {
namespace {

void warn_of_uncounted(const Survey& survey, Warnings& warnings) {
  for (std::size_t layer = 0; layer < survey.groups().size(); ++layer) {
    const Group& group = survey.groups()[layer];
    const LayerInfo& info = survey.layout.info.layers[layer];
    for (std::size_t asset = 0; asset < group.kinds.size() && !group.members.empty(); ++asset) {
      if (!group.kinds[asset].asset && !info.assets[asset].model) {
        warnings.push_back({fmt::format("the layout's layer \"{}\"", info.name),
                            fmt::format("\"{}\" has no model, so its triangles are not counted",
                                        info.assets[asset].name),
                            "give the recipe's layer an asset of that name"});
      }
    }
  }
}

}  // namespace

void Budgets::add(const Survey& survey, Warnings& warnings) {
  const CheckOptions& options = survey.options;
  if (!options.instance_budget && !options.triangle_budget) {
    return;
  }
  if (options.triangle_budget) {
    warn_of_uncounted(survey, warnings);
  }
  const double side = options.budget_cell;
  for (const Group& group : survey.groups()) {
    for (const Member& member : group.members) {
      if (survey.judges(member)) {
        Load& load =
            loads_[{std::floor(metres(member.z) / side), std::floor(metres(member.x) / side)}];
        ++load.instances;
        load.triangles += survey.kind_of(member).triangles;
      }
    }
  }
}

std::vector<Finding> Budgets::findings(const CheckOptions& options) const {
  std::vector<Finding> findings;
  std::vector<std::pair<double, Finding>> by_share;
  const double side = options.budget_cell;
  for (const auto& [cell, load] : loads_) {
    const Region area{cell.second * side, cell.first * side, (cell.second + 1) * side,
                      (cell.first + 1) * side};
    const auto test = [&](std::uint64_t used, std::optional<std::uint64_t> most, const char* what) {
      if (most && used > *most) {
        by_share.emplace_back(
            static_cast<double>(used) / (static_cast<double>(*most) + 1),
            Finding{.fault = Fault::over_budget,
                    .problem = fmt::format("{} {}, over the budget of {}", used, what, *most),
                    .excess = static_cast<double>(used - *most),
                    .area = area});
      }
    };
    test(load.instances, options.instance_budget, "instances");
    test(load.triangles, options.triangle_budget, "triangles");
  }
  std::stable_sort(by_share.begin(), by_share.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  for (auto& entry : by_share) {
    findings.push_back(std::move(entry.second));
  }
  return findings;
}

}  // namespace strew
