// The steps of hand edits and locks.

#include <algorithm>
#include <utility>

#include "cluster/clusters.hpp"
#include "edit/layer_edits.hpp"
#include "edit/piles.hpp"
#include "edit/probe.hpp"
#include "math/vector.hpp"
#include "place/outline.hpp"
#include "place/place.hpp"
#include "place/row_index.hpp"

namespace strew {
namespace {

class AssetChangeRule final : public Step {
 public:
  AssetChangeRule(SharedLayerEdits edits, std::optional<Seating> seating)
      : Step({.stage = seating ? Stage::outline : Stage::replace,
              .kind = Kind::reject,
              .name = "removed asset",
              .reason = "an edit removed its asset",
              .inputs = {.ground = seating.has_value(), .reach = seating ? seating->reach() : 0}}),
        edits_(std::move(edits)),
        seating_(std::move(seating)) {}

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    std::vector<std::size_t> switched;
    std::vector<Seated> bases;
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const std::optional<std::uint32_t> asset = edits_->assets[rows.asset[i]];
      if (!asset) {
        rows.factor[i] = 0;
      } else if (*asset != rows.asset[i]) {
        rows.asset[i] = *asset;
        rows.footprint[i] = static_cast<float>(work.layer.styles[*asset].footprint) *
                            std::max(rows.scale_x[i], rows.scale_z[i]);
        if (seating_) {
          switched.push_back(i);
          bases.push_back({work.box.x0 + rows.x[i],
                           work.box.z0 + rows.z[i],
                           *asset,
                           {rows.scale_x[i], rows.scale_y[i], rows.scale_z[i]},
                           rotation_in(rows, i),
                           std::nullopt,
                           true});
        }
      }
    }
    if (seating_) {
      seating_->seat(work.box, bases, work.space.deeper());
    }
    for (std::size_t i = 0; i < bases.size(); ++i) {
      if (bases[i].supported) {
        rows.y[switched[i]] = bases[i].y;
        write_rotation(rows, switched[i], bases[i].rotation);
      }
    }
  }

 private:
  SharedLayerEdits edits_;
  std::optional<Seating> seating_;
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

double reach_of(const LayerPlan& layer, const PinnedInstances& pinned, const Room& room,
                const std::vector<LockedNeighbour>& neighbours) {
  double reach =
      std::max({room.spacing, room.drift, 2 * outline_reach(layer) + room.gap.value_or(0),
                pinned.widest_clearing, pinned.cleared.entries().empty() ? 0 : room.clearing});
  for (const SharedLayerEdits& rival : room.rivals) {
    reach = std::max(reach, layer.largest_footprint + rival->pinned->largest_footprint);
  }
  for (const auto& [edits, gap, slack] : neighbours) {
    reach = std::max(reach, layer.largest_footprint + gap + edits->pinned->largest_footprint);
  }
  return reach * (1 + 1e-6) + 2 * kPositionStep;
}

class RoomRule final : public Step {
 public:
  RoomRule(const LayerPlan& layer, SharedLayerEdits edits, const Room& room,
           std::vector<LockedNeighbour> neighbours)
      : Step({.stage = Stage::pinned,
              .kind = Kind::make_room,
              .name = "hand edits",
              .reason = "it was edited by hand, or makes room for one that is edited or locked",
              .inputs = {.ground = true,
                         .reach = reach_of(layer, *edits->pinned, room, neighbours)}}),
        edits_(std::move(edits)),
        room_(room),
        neighbours_(std::move(neighbours)) {}

  void apply(Work& work) const override {
    if (work.rows.count() == 0) {
      return;
    }
    const Box around = work.box.grown(units_up(reach()) + 1);
    Clearer clearer(work);
    clear_deleted(work, around, clearer);
    edits_->pinned->instances.for_each(
        around, [&](const Pinned& pinned) { make_room(work, pinned, true, clearer); });
    for (const SharedLayerEdits& rival : room_.rivals) {
      rival->pinned->instances.for_each(
          around, [&](const Pinned& pinned) { make_room(work, pinned, false, clearer); });
    }
    for (const LockedNeighbour& neighbour : neighbours_) {
      neighbour.edits->pinned->instances.for_each(around, [&](const Pinned& pinned) {
        // Those placed by hand may have stood on this layer's instances all along.
        if (pinned.untouched()) {
          keep_gap(work, pinned, neighbour, clearer);
        }
      });
    }
  }

 private:
  [[nodiscard]] double reach() const { return traits().inputs.reach; }

  static double rise_to(const Work& work, std::size_t row, std::int64_t y) {
    return std::abs(metres(work.rows.y[row] - y));
  }

  // In its own pattern a deletion takes one candidate. In any other it takes all at its place.
  void clear_deleted(const Work& work, const Box& around, Clearer& clearer) const {
    edits_->pinned->taken.for_each(around, [&](const InstanceName& name) {
      const Box from = box_at(*name.from);
      clearer.clear(from.x0, from.z0, reach(),
                    [&](std::size_t row, double) { return work.rows.id(row) == name.id; });
    });
    edits_->pinned->cleared.for_each(around, [&](const InstanceName& name) {
      const Box from = box_at(*name.from);
      const double radius = name.clearing > 0 ? name.clearing : room_.clearing;
      clearer.clear(from.x0, from.z0, radius, [&](std::size_t row, double squared) {
        const double rise = name.height ? rise_to(work, row, units_nearest(*name.height)) : 0;
        return squared + rise * rise < radius * radius;
      });
    });
  }

  // Whether a row is within the layer's gap of a pinned instance. One that a lock merely holds asks
  // for no more than the rules gave it, which was before any asset was replaced.
  [[nodiscard]] bool is_within_gap(const Work& work, std::size_t row, const Pinned& pinned,
                                   double squared, bool own) const {
    const Candidates& rows = work.rows;
    const bool as_before = pinned.untouched();
    const double gap = (own ? room_.gap.value_or(0) : 0) - (as_before ? 2 * kPositionStep : 0);
    const std::uint32_t asset = as_before ? rows.style[row] : rows.asset[row];
    const Vec3 scale{rows.scale_x[row], rows.scale_y[row], rows.scale_z[row]};
    if (!own || !rests(work.layer)) {
      const double footprint =
          static_cast<float>(work.layer.styles[asset].footprint) * std::max(scale.x, scale.z);
      const double apart = pinned.room + gap + std::min<double>(footprint, rows.footprint[row]);
      return squared < apart * apart;
    }
    const auto base = [&](std::size_t index) {
      return work.layer.assets[index].base.value_or(Region{});
    };
    const auto lies_across = [&](std::size_t pinned_asset) {
      return are_within(
          outline_of(base(pinned_asset), pinned.record->rotation, pinned.record->scale),
          outline_of(base(asset), rotation_in(rows, row), scale),
          {metres(work.box.x0 + rows.x[row] - pinned.x),
           metres(work.box.z0 + rows.z[row] - pinned.z)},
          gap);
    };
    bool across = lies_across(pinned.asset);
    for (std::size_t old = 0; as_before && old < edits_->assets.size(); ++old) {
      across = across && (edits_->assets[old] != pinned.asset || lies_across(old));
    }
    return across;
  }

  void make_room(const Work& work, const Pinned& pinned, bool own, Clearer& clearer) const {
    const InstanceName& name = pinned.record->name;
    const bool same_pattern = name.fingerprint == work.layer.fingerprint;
    const bool in_place = same_pattern && !pinned.displaced;
    // On walls the rules measured heights before `y_offset`, and what they passed then may stay.
    const bool measured =
        !(in_place && work.layer.covers_whole && (pinned.untouched() || !room_.gap));
    const bool by_footprint =
        (own && room_.gap) || (room_.off_footprints && room_.spacing == 0 && pinned.displaced);
    // A grid's own neighbours can be a rounding nearer than its spacing.
    const double spacing = std::max(room_.spacing - (in_place ? kPositionStep : 0), 0.0);
    clearer.clear(pinned.x, pinned.z, reach(), [&](std::size_t row, double squared) {
      const double rise = work.layer.covers_whole ? rise_to(work, row, pinned.y) : 0;
      squared += rise * rise;
      return (same_pattern && work.rows.id(row) == name.id) ||
             (measured && (squared < spacing * spacing ||
                           (by_footprint && is_within_gap(work, row, pinned, squared, own))));
    });
  }

  // As the neighbour's rule measured it, which was before its instance was seated.
  void keep_gap(const Work& work, const Pinned& pinned, const LockedNeighbour& neighbour,
                Clearer& clearer) const {
    clearer.clear(pinned.x, pinned.z, reach(), [&](std::size_t row, double squared) {
      const double apart =
          work.rows.footprint[row] + neighbour.gap + pinned.room - 2 * kPositionStep;
      const std::optional<double>& slack = neighbour.height_slack;
      const double sunk = pinned.record->seat ? pinned.footprint : 0;
      const double rise = slack ? rise_to(work, row, pinned.y) + *slack + sunk : 0;
      return apart > 0 && squared + rise * rise < apart * apart;
    });
  }

  SharedLayerEdits edits_;
  Room room_;
  std::vector<LockedNeighbour> neighbours_;
};

class CrownRoomRule final : public Step {
 public:
  CrownRoomRule(const LayerPlan& layer, PinnedCrowns crowns)
      : Step({.stage = Stage::pinned,
              .kind = Kind::make_room,
              .name = "pinned crowns " + crowns.layer,
              .reason = "it makes room for the crown of one that is edited or locked",
              .inputs = {.ground = true,
                         .rivals = {crowns.layer},
                         .reach = crown_reach(layer) + crowns.gap + widest_of(crowns)}}),
        crowns_(std::move(crowns)) {}

  void apply(Work& work) const override {
    const Candidates& rows = work.rows;
    if (rows.count() == 0) {
      return;
    }
    const double reach = traits().inputs.reach;
    const bool own = crowns_.layer == work.layer.name;
    Clearer clearer(work);
    crowns_.edits->pinned->instances.for_each(
        work.box.grown(units_up(reach) + 1), [&](const Pinned& pinned) {
          if (!own && !pinned.untouched()) {
            return;
          }
          const double kept = radius_of(pinned) + crowns_.gap - 2 * kPositionStep;
          clearer.clear(pinned.x, pinned.z, reach, [&](std::size_t row, double squared) {
            // Within a layer, the rules measured crowns before any asset was replaced.
            const double crown =
                std::min(work.layer.assets[rows.asset[row]].crown,
                         own && pinned.untouched() ? crowns_.radii[rows.style[row]] : HUGE_VAL);
            const double apart = kept + crown * std::max(rows.scale_x[row], rows.scale_z[row]);
            const std::optional<double>& slack = crowns_.height_slack;
            const double rise = slack ? std::abs(metres(std::int64_t{rows.y[row]} - pinned.y)) +
                                            *slack + (own ? 0 : pinned.footprint)
                                      : 0;
            return apart > 0 && squared + rise * rise < apart * apart;
          });
        });
  }

 private:
  static double widest_of(const PinnedCrowns& crowns) {
    const std::vector<float>& scales = crowns.edits->pinned->largest_scales;
    double widest = 0;
    for (std::size_t i = 0; i < scales.size(); ++i) {
      widest = std::max(widest, crowns.radii[i] * scales[i]);
    }
    return widest;
  }

  // One that a lock merely holds asks for no more than an asset that it replaced was given.
  [[nodiscard]] double radius_of(const Pinned& pinned) const {
    const auto& became = crowns_.edits->assets;
    double radius = crowns_.radii[pinned.asset];
    for (std::size_t old = 0; pinned.untouched() && old < became.size(); ++old) {
      radius = became[old] == pinned.asset ? std::min(radius, crowns_.radii[old]) : radius;
    }
    return radius * std::max(pinned.record->scale.x, pinned.record->scale.z);
  }

  PinnedCrowns crowns_;
};

// The values that a record holds of an attribute; null if it has none.
const float* recorded_values(const AttributeInfo& wanted, const Pin& pin) {
  const float* values = pin.record->values.data();
  for (const AttributeInfo& attribute : pin.records->attributes) {
    if (attribute.name == wanted.name && attribute.components == wanted.components) {
      return values;
    }
    values += attribute.components;
  }
  return nullptr;
}

class PinnedStep final : public Step {
 public:
  PinnedStep(const LayerPlan& layer, SharedLayerEdits edits, Seating seating)
      : Step({.stage = Stage::pinned,
              .kind = Kind::add,
              .name = "pinned",
              .inputs = {.ground = true,
                         .reach = seating.reach() + pile_reach(layer, *edits->pinned)}}),
        edits_(std::move(edits)),
        seating_(std::move(seating)) {}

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
      seat_again(found, work, first);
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
    write_rotation(rows, row, record.rotation);
  }

  // On ground that has not changed, this gives the record's own pose, bit for bit.
  void seat_again(const std::vector<const Pinned*>& found, Work& work, std::size_t first) const {
    std::vector<Seated> all;
    for (const Pinned* one : found) {
      const InstanceRecord& record = *one->record;
      all.push_back({one->x, one->z, one->asset, record.scale, record.rotation,
                     record.seat ? std::optional(record.seat->slope) : std::nullopt});
    }
    const auto lacks_seat = [&](const Pinned* one) {
      return one->untouched() && !one->record->seat && !one->restored && !work.layer.covers_whole;
    };
    std::vector<Seated> straight = all;
    for (std::size_t i = 0; i < found.size(); ++i) {
      all[i].on_disc = lacks_seat(found[i]);  // As it was seated when it was recorded.
    }
    seating_.seat(work.box, all, work.space.deeper());
    if (std::any_of(found.begin(), found.end(), lacks_seat)) {
      for (Seated& one : straight) {
        one.straighten = true;
      }
      seating_.seat(work.box, straight, work.space.deeper());
    }
    for (std::size_t i = 0; i < found.size(); ++i) {
      const Pinned& one = *found[i];
      const auto stand = [&](const Seated& seated, double raise) {
        if (seated.supported) {
          work.rows.y[first + i] = static_cast<std::int32_t>(seated.y + units_nearest(raise));
          write_rotation(work.rows, first + i, seated.rotation);
        }
      };
      if (const std::optional<Seat>& seat = one.record->seat) {
        if (!one.restored || units_nearest(seat->ground) != all[i].ground) {
          stand(all[i], seat->raise);
        }
      } else if (lacks_seat(&one) && !stands_as_scattered(one, all[i], work.layer)) {
        const Range& offset = work.layer.styles[one.asset].y_offset;
        stand(straight[i], (offset.min + offset.max) / 2);
      }
      keep_on_pile(one, *edits_->pinned, seating_, work, first + i);
    }
  }

  // A log of version 1 does not say how the ground lay. But nobody gave what it locked a lift or a
  // lean, so one that its layer could not have seated so has had the ground changed under it.
  [[nodiscard]] bool stands_as_scattered(const Pinned& one, const Seated& seated,
                                         const LayerPlan& layer) const {
    constexpr double kSlack = 0.02;  // Metres, and radians.
    Range offset = layer.styles[one.asset].y_offset;
    for (std::size_t old = 0; old < edits_->assets.size(); ++old) {
      offset = edits_->assets[old] == one.asset ? hull(offset, layer.styles[old].y_offset) : offset;
    }
    std::vector<const PlannedStroke*> strokes;
    edits_->posing.find(box_at(one.x, one.z), strokes);
    for (const PlannedStroke* planned : strokes) {
      offset = hull(offset, planned->stroke->settings->y_offset.value_or(offset));
    }
    // A log that now spans the dips was then sunk into them.
    if (const std::optional<Lying>& lying = layer.styles[one.asset].lying; lying && rests(layer)) {
      offset.min -= lying->uneven_at(one.record->scale.y);
    }
    const double raise = metres(one.y - seated.y);
    return raise >= offset.min - kSlack && raise <= offset.max + kSlack &&
           (!rests(layer) || length(rotated(seated.rotation, {0, 1, 0}) - seated.up) < kSlack);
  }

  static void write_attributes(const std::vector<const Pinned*>& found, Work& work,
                               std::size_t first) {
    Candidates* drawn = nullptr;
    for (const AttributePlan& attribute : work.layer.attributes) {
      for (std::size_t i = 0; i < found.size(); ++i) {
        const Pinned& one = *found[i];
        const bool follows = one.follows_layer && !attribute.intrinsic &&
                             std::ranges::count(one.record->set_by_hand, attribute.info.name) == 0;
        const float* own = follows ? nullptr : recorded_values(attribute.info, one);
        drawn = own != nullptr || drawn != nullptr ? drawn : &draw(found, work);
        for (int part = 0; part < attribute.info.components; ++part) {
          const std::size_t column = attribute.first_column + part;
          work.rows.extra(column)[first + i] = own != nullptr ? own[part] : drawn->extra(column)[i];
        }
      }
    }
  }

  // The attributes that the layer gives where they stand.
  static Candidates& draw(const std::vector<const Pinned*>& found, const Work& work) {
    Workspace& space = work.space.deeper();
    Work probe{work.layer, work.box, space.rows(), space, space.scratch()};
    Candidates& rows = probe.rows;
    start_rows(rows, found.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      const Pinned& one = *found[i];
      set_row(probe, i, one.x, one.z, one.record->name.id);
      const Box from = box_at(one.record->name.from.value_or(one.record->at));
      rows.write(rows.moved_x)[i] = static_cast<std::int32_t>(one.x - from.x0);
      rows.write(rows.moved_z)[i] = static_cast<std::int32_t>(one.z - from.z0);
    }
    sample_ground(probe);
    for (std::size_t i = 0; i < found.size() && work.layer.covers_whole; ++i) {
      rows.y[i] = found[i]->y;
    }
    run_steps(probe, work.layer.steps_in({Stage::asset, Stage::attribute}));
    return rows;
  }

  SharedLayerEdits edits_;
  Seating seating_;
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

SharedStep make_asset_change_rule(const SceneInputs& scene, const LayerPlan& layer,
                                  const SharedLayerEdits& edits) {
  return edits->assets.empty()
             ? nullptr
             : std::make_shared<AssetChangeRule>(
                   edits, rests(layer) ? std::optional(Seating(scene, layer)) : std::nullopt);
}

SharedStep make_lock_rule(const SharedLayerEdits& edits) {
  return edits->pinned->zones.empty() ? nullptr : std::make_shared<LockRule>(edits);
}

SharedStep make_room_rule(const LayerPlan& layer, const SharedLayerEdits& edits, const Room& room,
                          std::vector<LockedNeighbour> neighbours) {
  const PinnedInstances& pinned = *edits->pinned;
  return pinned.instances.entries().empty() && pinned.taken.entries().empty() &&
                 pinned.cleared.entries().empty() && neighbours.empty() && room.rivals.empty()
             ? nullptr
             : std::make_shared<RoomRule>(layer, edits, room, std::move(neighbours));
}

SharedStep make_crown_room_rule(const LayerPlan& layer, PinnedCrowns crowns) {
  return std::make_shared<CrownRoomRule>(layer, std::move(crowns));
}

SharedStep make_pinned_step(const SceneInputs& scene, const LayerPlan& layer,
                            const SharedLayerEdits& edits) {
  const PinnedInstances& pinned = *edits->pinned;
  return pinned.instances.entries().empty() && pinned.reserved_ids.empty()
             ? nullptr
             : std::make_shared<PinnedStep>(layer, edits, Seating(scene, layer));
}

SharedStep make_no_density_rule(const std::string& key) {
  return std::make_shared<NoDensityRule>(key);
}

}  // namespace strew
