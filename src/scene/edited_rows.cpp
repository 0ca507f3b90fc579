#include "scene/edited_rows.hpp"

#include <algorithm>

#include "given/instance_table.hpp"
#include "given/prefabs.hpp"
#include "place/rules/draft.hpp"
#include "scene/edit_index.hpp"
#include "scene/planner.hpp"

namespace strew {

EditedRows::EditedRows(const CompiledScene& scene, std::size_t layer)
    : scene_(scene),
      layer_(scene.recipe.layers[layer]),
      source_(&layer_),
      fingerprint_(fingerprint_of(scene.recipe, layer_)) {
  if (layer_.prefabs) {
    source_ =
        &scene.recipe.layers[find_layer(scene.recipe, layer_.prefabs->groups).value_or(layer)];
  }
}

bool EditedRows::is_lost(const InstanceName& name) {
  if (!source_->from || !source_->instances || !name.from) {
    return false;
  }
  const bool same_pattern = name.fingerprint == fingerprint_;
  if (source_ != &layer_) {
    if (!members_) {
      members_ = list_members();
    }
    return same_pattern && !members_->contains(name.id);
  }
  const InstanceTable& table = *source_->instances;
  const Box at = box_at(*name.from);
  const bool by_place = name.id == id_of_place(at.x0, at.z0);
  if (!by_place && (!same_pattern || table.contents().fields.id != 0)) {
    return false;
  }
  std::vector<InstanceTable::Row> rows;
  table.find(at, rows);
  return std::ranges::none_of(rows, [&](auto row) { return table.id(row) == name.id; });
}

// Of the file's groups, and of those that stand from records.
std::unordered_set<std::uint64_t> EditedRows::list_members() const {
  const std::uint64_t seed =
      members_seed(seed_of(scene_.recipe.seed, layer_), fingerprint_of(scene_.recipe, *source_));
  std::unordered_set<std::uint64_t> ids;
  const auto add_group = [&](std::uint64_t group) {
    for (const auto& prefab : layer_.prefabs->members) {
      for (const PrefabMember& member : prefab.second) {
        ids.insert(make_id(IdKind::derived, member_key(seed, group, member)));
      }
    }
  };
  const InstanceTable& table = *source_->instances;
  std::vector<InstanceTable::Row> rows;
  table.find(table.contents().extent, rows);
  for (const InstanceTable::Row row : rows) {
    add_group(table.id(row));
  }
  for (const LoggedEdit& logged : scene_.log->edits) {
    for (const Records& records : records_in(*logged.edit)) {
      for (std::size_t i = 0; records.layer.name == source_->name && i < records.instances.size();
           ++i) {
        add_group(records.instances[i].name.id);
      }
    }
  }
  return ids;
}

}  // namespace strew
