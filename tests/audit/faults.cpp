#include "faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace strew::test {

Recipe camp_site() {
  Recipe recipe = one_layer(hills(3, 101, 101));
  recipe.shapes["camp"] = {.circle = MapPoint{50, 50}, .radius = 12};
  Layer& trees = recipe.layers[0];
  trees.density = 0.03;
  trees.spacing = 3;
  trees.exclude = {"camp"};
  trees.avoid["rocks"] = 1;
  recipe.layers.push_back({.name = "rocks", .assets = {spike("rock", 1, 3)}, .grid_size = 14});
  return recipe;
}

const Cluster& cluster_of(const Layout& layout, std::size_t index) {
  const std::vector<Cluster>& clusters = layout.instances.clusters;
  return *std::find_if(clusters.begin(), clusters.end(),
                       [&](const Cluster& one) { return index < one.first + one.count; });
}

Point position_of(const Layout& layout, std::size_t index) {
  return world_position(layout.instances, cluster_of(layout, index), index);
}

std::size_t nearest_in(const Layout& layout, const std::string& layer, MapPoint at) {
  std::pair<double, std::size_t> best{HUGE_VAL, 0};
  for (std::size_t i = 0; i < layout.instances.ids.size(); ++i) {
    if (layout.info.layers[cluster_of(layout, i).layer].name == layer) {
      best = std::min(best, {map_distance(position_of(layout, i), {at.x, 0, at.z}), i});
    }
  }
  return best.second;
}

void lift(Layout& layout, std::size_t index, double metres) {
  layout.instances.positions[index].y += static_cast<float>(metres);
}

void slide(Layout& layout, std::size_t index, MapPoint to, const Terrain& terrain) {
  const Point from = position_of(layout, index);
  layout.instances.positions[index].x += static_cast<float>(to.x - from.x);
  layout.instances.positions[index].z += static_cast<float>(to.z - from.z);
  lift(layout, index, ground_height(terrain, to.x, to.z) - ground_height(terrain, from.x, from.z));
}

std::string text_of(const CheckReport& report) {
  std::string text;
  for (const Finding& finding : report.findings) {
    const Subject subject = finding.instance.value_or(Subject{});
    text += fmt::format("{} {}/{} at {},{}: {}\n", name_of(finding.fault), subject.layer,
                        subject.asset, subject.position.x, subject.position.z, finding.problem);
  }
  return text;
}

bool blames(const CheckReport& report, Fault fault, const Layout& layout, std::size_t index) {
  const auto is_it = [&](const std::optional<Subject>& subject) {
    return subject && subject->id == layout.instances.ids[index] &&
           subject->position == position_of(layout, index);
  };
  return std::any_of(report.findings.begin(), report.findings.end(), [&](const Finding& finding) {
    return finding.fault == fault && (is_it(finding.instance) || is_it(finding.other));
  });
}

}  // namespace strew::test
