// The steps of hand edits and locks.

#include <algorithm>
#include <utility>
#include "cluster/clusters.hpp"
#include "edit/layer_edits.hpp"
#include "edit/probe.hpp"
#include "place/outline.hpp"
#include "place/place.hpp"
#include "place/row_index.hpp"

namespace strew {
namespace {

class AssetChangeRule final : public Step {
 public:
  explicit AssetChangeRule(SharedLayerEdits edits)
      : Step({.stage = Stage::replace,
              .kind = Kind::reject,
              .name = "removed asset",
              .reason = "an edit removed its asset"}),
        edits_(std::move(edits)) {}

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const std::optional<std::uint32_t> asset = edits_->assets[rows.asset[i]];
      if (!asset) {
        rows.factor[i] = 0;
      } else if (*asset != rows.asset[i]) {
        rows.asset[i] = *asset;
        rows.footprint[i] = static_cast<float>(work.layer.styles[*asset].footprint) *
                            std::max(rows.scale_x[i], rows.scale_z[i]);
      }
    }
  }

 private:
  SharedLayerEdits edits_;
};

class LockRule final : public Step {
 public:
  explicit LockRule(SharedLayerEdits edits)
      : Step({.stage = Stage::pinned,
              .kind = Kind::reject,
              .name = "lock",
              .reason = "the area is locked"}),
        edits_(std::move(edits)) {}

  void apply(Work& work) const override {
    const std::vector<LockZone>& zones = edits_->pinned->zones;
    auto& near = work.scratch.get<std::vector<LockZone>>();
    near.clear();
    std::copy_if(zones.begin(), zones.end(), std::back_inserter(near),
                 [&](const LockZone& zone) { return overlap(zone.box, work.box); });
    Candidates& rows = work.rows;
    for (std::size_t i = 0; i < rows.count() && !near.empty(); ++i) {
      if (is_locked(near, work.box.x0 + rows.x[i], work.box.z0 + rows.z[i])) {
        rows.factor[i] = 0;
      }
    }
  }

 private:
  SharedLayerEdits edits_;
};

// Rejects rows near points, and indexes them only if there is such a point.
class Clearer {
 public:
  explicit Clearer(Work& work) : work_(work), index_(work.scratch.get<RowIndex>()) {}

  template <class Yields>
  void clear(std::int64_t x, std::int64_t z, double reach, const Yields& yields) {
    if (!std::exchange(indexed_, true)) {
      index_.build(work_.points());
    }
    index_.for_each_near(x, z, reach, [&](std::size_t row, double squared) {
      if (squared <= reach * reach && yields(row, squared)) {
        work_.rows.factor[row] = 0;
      }
    });
  }

 private:
  Work& work_;
  RowIndex& index_;
  bool indexed_ = false;
};

double reach_of(const LayerPlan& layer, const Room& room,
                const std::vector<LockedNeighbour>& neighbours) {
  double reach =
      std::max({room.spacing, room.drift, 2 * outline_reach(layer) + room.gap.value_or(0)});
  for (const SharedLayerEdits& rival : room.rivals) {
    reach = std::max(reach, layer.largest_footprint + rival->pinned->largest_footprint);
  }
  for (const auto& [edits, gap] : neighbours) {
    reach = std::max(reach, layer.largest_footprint + gap + edits->pinned->largest_footprint);
  }
  return reach * (1 + 1e-6) + 2 * kPositionStep;
}

// Whether the base of a row that rests is within `gap` of that of a held instance of its layer.
bool lies_across(const Work& work, std::size_t row, const Pinned& pinned, double gap) {
  const InstanceRecord& record = *pinned.record;
  const Region base = work.layer.assets[pinned.asset].base.value_or(Region{});
  const MapPoint apart{metres(work.box.x0 + work.rows.x[row] - pinned.x),
                       metres(work.box.z0 + work.rows.z[row] - pinned.z)};
  return are_within(outline_of(base, record.rotation, record.scale),
                    outline_of(work.layer, work.rows, row), apart, gap);
}

class RoomRule final : public Step {
 public:
  RoomRule(const LayerPlan& layer, SharedLayerEdits edits, const Room& room,
           std::vector<LockedNeighbour> neighbours)
      : Step({.stage = Stage::pinned,
              .kind = Kind::make_room,
              .name = "hand edits",
              .reason = "it was edited by hand, or makes room for one that is edited or locked",
              .inputs = {.ground = true, .reach = reach_of(layer, room, neighbours)}}),
        edits_(std::move(edits)),
        room_(room),
        neighbours_(std::move(neighbours)) {}

  void apply(Work& work) const override {
    const Candidates& rows = work.rows;
    if (rows.count() == 0) {
      return;
    }
    const double reach = traits().inputs.reach;
    const Box around = work.box.grown(units_up(reach) + 1);
    Clearer clearer(work);
    const auto rise_squared = [&](std::size_t row, const Pinned& pinned) {
      const double rise =
          work.layer.covers_whole ? metres(std::int64_t{rows.y[row]} - pinned.y) : 0;
      return rise * rise;
    };
    edits_->pinned->taken.for_each(around, [&](const InstanceName& name) {
      const Box from = box_at(*name.from);
      clearer.clear(from.x0, from.z0, reach,
                    [&](std::size_t row, double) { return rows.id(row) == name.id; });
    });
    const auto make_room = [&](const Pinned& pinned, bool own) {
      const InstanceName& name = pinned.record->name;
      const bool same_pattern = name.fingerprint == work.layer.fingerprint;
      const bool by_footprint =
          (own && room_.gap) || (room_.spacing == 0 && pinned.displaced && !pinned.locked);
      const double gap = own ? room_.gap.value_or(0) : 0;
      // A grid's own neighbours can be a rounding nearer than its spacing.
      const double spacing =
          std::max(room_.spacing - (same_pattern && !pinned.displaced ? kPositionStep : 0), 0.0);
      const auto overlaps = [&](std::size_t row, double squared) {
        const double apart = pinned.footprint + gap + rows.footprint[row];
        return own && rests(work.layer) ? lies_across(work, row, pinned, gap)
                                        : squared < apart * apart;
      };
      clearer.clear(pinned.x, pinned.z, reach, [&](std::size_t row, double squared) {
        squared += rise_squared(row, pinned);
        return squared < spacing * spacing || (by_footprint && overlaps(row, squared)) ||
               (same_pattern && rows.id(row) == name.id);
      });
    };
    edits_->pinned->instances.for_each(around,
                                       [&](const Pinned& pinned) { make_room(pinned, true); });
    for (const SharedLayerEdits& rival : room_.rivals) {
      rival->pinned->instances.for_each(around,
                                        [&](const Pinned& pinned) { make_room(pinned, false); });
    }
    for (const LockedNeighbour& neighbour : neighbours_) {
      neighbour.edits->pinned->instances.for_each(around, [&](const Pinned& pinned) {
        // Those placed by hand may have stood on this layer's instances all along.
        if (pinned.locked && !pinned.record->name.from && !pinned.displaced) {
          clearer.clear(pinned.x, pinned.z, reach, [&](std::size_t row, double squared) {
            const double apart = rows.footprint[row] + neighbour.gap + pinned.footprint;
            return squared + rise_squared(row, pinned) < apart * apart;
          });
        }
      });
    }
  }

 private:
  SharedLayerEdits edits_;
  Room room_;
  std::vector<LockedNeighbour> neighbours_;
};

// Where an attribute's values start in a record of `records`, if they are there.
std::optional<std::size_t> offset_of(const AttributeInfo& wanted, const Records& records) {
  std::size_t offset = 0;
  for (const AttributeInfo& attribute : records.attributes) {
    if (attribute.name == wanted.name && attribute.components == wanted.components) {
      return offset;
    }
    offset += attribute.components;
  }
  return std::nullopt;
}

class PinnedStep final : public Step {
 public:
  explicit PinnedStep(SharedLayerEdits edits)
      : Step({.stage = Stage::pinned,
              .kind = Kind::add,
              .name = "pinned",
              .inputs = {.ground = true}}),
        edits_(std::move(edits)) {}

  [[nodiscard]] DensityBound density_bound(const Box& box) const override {
    ItemCount inside;
    edits_->pinned->instances.sum(box, inside, [](const Pinned&) { return false; });
    return {.added = inside.count};
  }

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    show_aliases(work);
    auto& found = work.scratch.get<std::vector<const Pinned*>>();
    edits_->pinned->find(work.box, found);
    const std::size_t first = rows.count();
    rows.resize(first + found.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      write_pose(*found[i], work, first + i);
    }
    if (!found.empty()) {
      write_attributes(found, work, first);
    }
  }

 private:
  void show_aliases(Work& work) const {
    const auto& kept = edits_->pinned->reserved_ids;
    Candidates& rows = work.rows;
    for (std::size_t i = 0; i < rows.count() && !kept.empty(); ++i) {
      if (kept.contains(rows.id(i))) {
        set_row(work, i, work.box.x0 + rows.x[i], work.box.z0 + rows.z[i],
                alias_id(rows.id(i), work.layer.fingerprint));
      }
    }
  }

  static void write_pose(const Pinned& pinned, Work& work, std::size_t row) {
    const InstanceRecord& record = *pinned.record;
    Candidates& rows = work.rows;
    set_row(work, row, pinned.x, pinned.z, pinned.id);
    rows.rank[row] = (record.key + 0.5F / kKeySteps) * work.layer.density;
    rows.factor[row] = 1;
    rows.y[row] = pinned.y;
    rows.asset[row] = rows.style[row] = pinned.asset;
    rows.footprint[row] = pinned.footprint;
    rows.scale_x[row] = record.scale.x;
    rows.scale_y[row] = record.scale.y;
    rows.scale_z[row] = record.scale.z;
    rows.rotation_x[row] = record.rotation.x;
    rows.rotation_y[row] = record.rotation.y;
    rows.rotation_z[row] = record.rotation.z;
    rows.rotation_w[row] = record.rotation.w;
  }

  // An attribute that the layer gained after a record was made gets the value that it draws.
  static void write_attributes(const std::vector<const Pinned*>& found, Work& work,
                               std::size_t first) {
    Candidates* drawn = nullptr;
    for (const AttributePlan& attribute : work.layer.attributes) {
      for (std::size_t i = 0; i < found.size(); ++i) {
        const Pin& pin = *found[i];
        const std::optional<std::size_t> offset = offset_of(attribute.info, *pin.records);
        drawn = offset || drawn != nullptr ? drawn : &draw(found, work);
        for (int part = 0; part < attribute.info.components; ++part) {
          const std::size_t column = attribute.first_column + part;
          work.rows.extra(column)[first + i] =
              offset ? pin.record->values[*offset + part] : drawn->extra(column)[i];
        }
      }
    }
  }

  static Candidates& draw(const std::vector<const Pinned*>& found, const Work& work) {
    Workspace& space = work.space.deeper();
    Work probe{work.layer, work.box, space.rows(), space, space.scratch()};
    start_rows(probe.rows, found.size());
    std::vector<std::uint32_t> assets(found.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      set_row(probe, i, found[i]->x, found[i]->z, found[i]->record->name.id);
      assets[i] = found[i]->asset;
    }
    pose_rows(probe, assets.data());
    return probe.rows;
  }

  SharedLayerEdits edits_;
};

class NoDensityRule final : public Step {
 public:
  explicit NoDensityRule(const std::string& key)
      : Step({.stage = Stage::count,
              .kind = Kind::reject,
              .name = key,
              .reason = "its " + key + " is 0",
              .key = key}) {}

  [[nodiscard]] DensityBound density_bound(const Box& /*box*/) const override {
    return {.gain = 0};
  }

  void apply(Work& work) const override {
    std::fill_n(work.rows.factor.data(), work.rows.count(), 0.0F);
  }
};

}  // namespace

SharedStep make_asset_change_rule(const SharedLayerEdits& edits) {
  return edits->assets.empty() ? nullptr : std::make_shared<AssetChangeRule>(edits);
}

SharedStep make_lock_rule(const SharedLayerEdits& edits) {
  return edits->pinned->zones.empty() ? nullptr : std::make_shared<LockRule>(edits);
}

SharedStep make_room_rule(const LayerPlan& layer, const SharedLayerEdits& edits, const Room& room,
                          std::vector<LockedNeighbour> neighbours) {
  const PinnedInstances& pinned = *edits->pinned;
  return pinned.instances.entries().empty() && pinned.taken.entries().empty() &&
                 neighbours.empty() && room.rivals.empty()
             ? nullptr
             : std::make_shared<RoomRule>(layer, edits, room, std::move(neighbours));
}

SharedStep make_pinned_step(const SharedLayerEdits& edits) {
  const PinnedInstances& pinned = *edits->pinned;
  return pinned.instances.entries().empty() && pinned.reserved_ids.empty()
             ? nullptr
             : std::make_shared<PinnedStep>(edits);
}

SharedStep make_no_density_rule(const std::string& key) {
  return std::make_shared<NoDensityRule>(key);
}

}  // namespace strew
