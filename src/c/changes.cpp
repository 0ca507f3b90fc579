#include "c/changes.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <tuple>

namespace strew::c {
namespace {

// Metres. It keeps offsets small enough to be exact as floats.
constexpr double kClusterSide = 256;

template <class Named>
std::uint32_t index_of(const std::vector<Named>& items, const std::string& name) {
  const auto found = std::find_if(items.begin(), items.end(),
                                  [&](const Named& item) { return item.name == name; });
  if (found == items.end()) {
    throw std::logic_error("an edit lists \"" + name + "\", which its scene does not have");
  }
  return static_cast<std::uint32_t>(found - items.begin());
}

// The farthest that the asset's meshes reach from its origin, at scale 1.
float reach_of(const AssetInfo& asset) {
  const auto& [min, max] = asset.bounds;
  const double x = std::max(-min.x, max.x), y = std::max(-min.y, max.y),
               z = std::max(-min.z, max.z);
  return static_cast<float>(std::sqrt(x * x + y * y + z * z) +
                            (asset.model ? asset.model->sway : 0));
}

void add_attributes(Layout& layout, const LayerInfo& layer, const Instance& instance) {
  const std::vector<AttributeInfo>& all = layout.info.attributes;
  std::vector<std::vector<float>>& columns = layout.instances.attributes;
  for (std::size_t i = 0; i < all.size(); ++i) {
    columns[i].insert(columns[i].end(), all[i].components, all[i].fallback);
  }
  std::size_t next = 0;
  for (const std::uint32_t i : layer.attributes) {
    for (auto value = columns[i].end() - all[i].components; value != columns[i].end(); ++value) {
      *value = instance.attributes.at(next++);
    }
  }
}

void add_cluster(Layout& layout, Cluster cluster, std::vector<const Instance*> members) {
  std::sort(members.begin(), members.end(), [](const Instance* a, const Instance* b) {
    return std::tie(a->key, a->id) < std::tie(b->key, b->id);
  });
  Instances& all = layout.instances;
  const LayerInfo& layer = layout.info.layers[cluster.layer];
  const float unit_reach = reach_of(layer.assets[cluster.asset]);
  cluster.first = all.ids.size();
  for (const Instance* instance : members) {
    const Vec3 at{static_cast<float>(instance->position.x - cluster.origin.x),
                  static_cast<float>(instance->position.y - cluster.origin.y),
                  static_cast<float>(instance->position.z - cluster.origin.z)};
    const Vec3& scale = instance->scale;
    const float reach =
        unit_reach * std::max({std::abs(scale.x), std::abs(scale.y), std::abs(scale.z)});
    const auto [min, max] = cluster.count++ == 0 ? Bounds{at, at} : cluster.bounds;
    cluster.bounds = {{std::min(min.x, at.x - reach), std::min(min.y, at.y - reach),
                       std::min(min.z, at.z - reach)},
                      {std::max(max.x, at.x + reach), std::max(max.y, at.y + reach),
                       std::max(max.z, at.z + reach)}};
    all.positions.push_back(at);
    all.rotations.push_back(instance->rotation);
    all.scales.push_back(scale);
    all.ids.push_back(instance->id);
    all.keys.push_back(instance->key);
    add_attributes(layout, layer, *instance);
  }
  all.clusters.push_back(cluster);
}

Layout layout_of(const std::vector<Instance>& instances, const LayoutInfo& info) {
  using Group = std::tuple<std::uint32_t, std::uint32_t, double, double, double>;
  std::map<Group, std::vector<const Instance*>> groups;
  const auto corner = [](double at) { return std::floor(at / kClusterSide) * kClusterSide; };
  for (const Instance& instance : instances) {
    const std::uint32_t layer = index_of(info.layers, instance.layer);
    const std::uint32_t asset = index_of(info.layers[layer].assets, instance.asset);
    const Point& at = instance.position;
    groups[{layer, asset, corner(at.x), corner(at.y), corner(at.z)}].push_back(&instance);
  }
  Layout layout{.info = info};
  layout.instances.attributes.resize(info.attributes.size());
  for (auto& [group, members] : groups) {
    const auto [layer, asset, x, y, z] = group;
    add_cluster(layout, {.layer = layer, .asset = asset, .origin = {x, y, z}}, std::move(members));
  }
  return layout;
}

class OwnedChanges : public strew_changes {
 public:
  OwnedChanges(const Changes& changes, const strew_scene& before, const strew_scene& after)
      : strew_changes{},
        added_(layout_of(changes.added, after.scene.info()), after),
        removed_(layout_of(changes.removed, before.scene.info()), before),
        changed_(layout_of(changes.changed, after.scene.info()), after),
        why_none_(changes.why_none) {
    added = &added_;
    removed = &removed_;
    changed = &changed_;
    why_none = why_none_.c_str();
  }

 private:
  strew_layout added_, removed_, changed_;
  std::string why_none_;
};

}  // namespace

const strew_changes* make_changes(const Changes& changes, const strew_scene& before,
                                  const strew_scene& after) {
  return new OwnedChanges(changes, before, after);
}

}  // namespace strew::c

void strew_changes_free(const strew_changes* changes) {
  delete static_cast<const strew::c::OwnedChanges*>(changes);
}
