// The index of a layer's strokes, and the pose steps under reapplied ones. Overlapping strokes can
// mix their settings in any way, so the styles that occur are listed box by box, and the ordinary
// pose steps are run over that list.
#include <algorithm>
#include <array>
#include <utility>

#include "base/hash.hpp"
#include "edit/brush.hpp"
#include "edit/layer_edits.hpp"
#include "edit/probe.hpp"
#include "math/portable_math.hpp"
#include "pattern/candidates.hpp"
#include "place/rules/steps.hpp"
#include "recipe/describe.hpp"
#include "recipe/validate.hpp"

namespace strew {
namespace {

// Sums of whole steps do not depend on their order, and the spare step covers rounding.
constexpr double kGrowthSteps = 1024;

bool touches(const PlannedStroke& planned, const Box& box) {
  const PaintBrush& brush = planned.stroke->brush;
  return brush.path.size() == 1 || !touched_part(brush, box).empty();
}

bool changes(const Reapplied& settings, Stage part) {
  if (part == Stage::rotation) {
    return settings.yaw || settings.tilt || settings.align || settings.align_max;
  }
  return part == Stage::scale ? settings.scale.has_value() : settings.y_offset.has_value();
}

PoseStyle restyled(PoseStyle style, const Reapplied& settings) {
  if (const std::optional<Scale>& scale = settings.scale) {
    style.scale_x = scale->x;
    style.scale_y = scale->uniform ? scale->x : scale->y;
    style.scale_z = scale->uniform ? scale->x : scale->z;
    style.uniform_scale = scale->uniform;
  }
  style.yaw = settings.yaw.value_or(style.yaw);
  style.tilt = settings.tilt.value_or(style.tilt);
  style.align = settings.align.value_or(style.align);
  style.align_max = settings.align_max.value_or(style.align_max);
  style.y_offset = settings.y_offset.value_or(style.y_offset);
  return style;
}

SharedStep make_part(Stage part, const LayerPlan& layer) {
  if (part == Stage::rotation) {
    return make_rotation_step(layer);
  }
  return part == Stage::scale ? make_scale_step(layer) : make_offset_step(layer);
}

struct RestyleScratch {
  std::vector<const PlannedStroke*> strokes;
  Canvas canvas;
  std::vector<std::uint32_t> own_styles;
  std::vector<std::uint32_t> successors;  // Of each style, under the latest stroke that met it.
  std::vector<std::int32_t> heights;      // Of each row, before the step.
  std::vector<std::size_t> picked;        // The rows that a stroke restyles,
  std::vector<std::pair<std::int32_t, std::array<float, 4>>> poses;  // and what it gives each.
};

Step::Traits traits_for(const SharedStep& plain) {
  Step::Traits traits =
      plain ? plain->traits()
            : Step::Traits{.stage = Stage::offset, .kind = Kind::assign, .name = "y_offset"};
  traits.inputs.ground = true;
  return traits;
}

class RestyledStep final : public Step {
 public:
  RestyledStep(Stage part, SharedStep plain, SharedLayerEdits edits)
      : Step(traits_for(plain)), part_(part), plain_(std::move(plain)), edits_(std::move(edits)) {}

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    auto& scratch = work.scratch.get<RestyleScratch>();
    edits_->posing.find(work.box, scratch.strokes);
    std::erase_if(scratch.strokes, [&](const PlannedStroke* planned) {
      return !changes(*planned->stroke->settings, part_);
    });
    if (scratch.strokes.empty()) {
      if (plain_) {
        plain_->apply(work);
      }
      return;
    }
    if (!rows.y.live()) {
      sample_ground(work);  // For rivals in a layer that avoids itself.
    }
    scratch.own_styles.assign(rows.style.data(), rows.style.data() + rows.count());
    const LayerPlan local{.styles = list_styles(work, scratch)};
    scratch.heights.assign(rows.y.data(), rows.y.data() + rows.count());
    if (const SharedStep step = make_part(part_, local)) {
      Work restyling{local, work.box, rows, work.space, work.scratch};
      step->apply(restyling);
    }
    scratch.picked.clear();
    for (std::size_t row = 0; row < rows.count(); ++row) {
      if (std::exchange(rows.style[row], scratch.own_styles[row]) != scratch.own_styles[row]) {
        scratch.picked.push_back(row);
      }
    }
    if (plain_) {
      pose_the_rest(work, scratch);
    }
  }

 private:
  // By the layer's own step, which may do more than follow their styles, as for a file's rows.
  void pose_the_rest(Work& work, RestyleScratch& scratch) const {
    Candidates& rows = work.rows;
    using Columns = std::array<Column<float>*, 4>;
    const Columns columns =
        part_ == Stage::rotation
            ? Columns{&rows.rotation_x, &rows.rotation_y, &rows.rotation_z, &rows.rotation_w}
            : Columns{&rows.scale_x, &rows.scale_y, &rows.scale_z, &rows.footprint};
    scratch.poses.clear();
    for (const std::size_t row : scratch.picked) {
      scratch.poses.push_back(
          {rows.y[row],
           {(*columns[0])[row], (*columns[1])[row], (*columns[2])[row], (*columns[3])[row]}});
    }
    std::copy(scratch.heights.begin(), scratch.heights.end(), rows.y.data());
    plain_->apply(work);
    for (std::size_t i = 0; i < scratch.picked.size(); ++i) {
      rows.y[scratch.picked[i]] = scratch.poses[i].first;
      for (std::size_t part = 0; part < columns.size(); ++part) {
        (*columns[part])[scratch.picked[i]] = scratch.poses[i].second[part];
      }
    }
  }

  // Points each row's `style` into the list that it returns.
  static std::vector<PoseStyle> list_styles(Work& work, RestyleScratch& scratch) {
    Candidates& rows = work.rows;
    std::vector<PoseStyle> styles = work.layer.styles;
    scratch.canvas.prepare(work.box, rows, scratch.strokes.size());
    scratch.successors.clear();
    for (const PlannedStroke* planned : scratch.strokes) {
      const std::size_t first_new = styles.size();
      scratch.successors.resize(first_new, 0);
      scratch.canvas.for_each_picked(planned->stroke->brush, rows, [&](std::size_t row) {
        if ((planned->narrowed() && !planned->details->assets[scratch.own_styles[row]]) ||
            !planned->reaches_surface(rows, row)) {
          return;
        }
        std::uint32_t& successor = scratch.successors[rows.style[row]];
        if (successor < first_new) {
          successor = static_cast<std::uint32_t>(styles.size());
          styles.push_back(restyled(styles[rows.style[row]], *planned->stroke->settings));
        }
        rows.style[row] = successor;
      });
    }
    return styles;
  }

  Stage part_;
  SharedStep plain_;
  SharedLayerEdits edits_;
};

}  // namespace

StrokeSummary StrokeSummary::of(const Stroke& stroke) {
  const double adjust = stroke.settings ? stroke.settings->density_adjust.value_or(1) : 1;
  return {stroke.tool == Tool::paint ? static_cast<float>(stroke.coverage.value_or(1)) : 0,
          adjust > 1 ? static_cast<std::int64_t>(portable::log(adjust) * kGrowthSteps) + 2 : 0,
          stroke.ignore_rules};
}

void StrokeSummary::add(const StrokeSummary& other) {
  most_coverage = std::max(most_coverage, other.most_coverage);
  growth += other.growth;
  ignores_rules = ignores_rules || other.ignores_rules;
}

float StrokeSummary::gain(float base) const {
  const double exponent = std::min(static_cast<double>(growth) / kGrowthSteps, 200.0);
  const double grown = growth > 0 ? portable::exp(exponent) : 1;
  return static_cast<float>(std::min(std::max(base, most_coverage) * grown, kMostCoverage));
}

void StrokeIndex::add(const std::vector<PlannedStroke>& strokes) {
  if (strokes.empty()) {
    return;
  }
  std::vector<Tree::Entry> entries;
  entries.reserve(strokes.size());
  for (const PlannedStroke& planned : strokes) {
    entries.push_back(
        {{bounds_of(planned.stroke->brush), StrokeSummary::of(*planned.stroke)}, planned});
  }
  for (; !trees_.empty() && trees_.back()->entries().size() <= entries.size(); trees_.pop_back()) {
    entries.insert(entries.end(), trees_.back()->entries().begin(), trees_.back()->entries().end());
  }
  trees_.push_back(std::make_shared<const Tree>(std::move(entries)));
}

StrokeSummary StrokeIndex::summary(const Box& box) const {
  StrokeSummary total;
  for (const auto& tree : trees_) {
    tree->sum(box, total, [&](const PlannedStroke& planned) { return touches(planned, box); });
  }
  return total;
}

void StrokeIndex::find(const Box& box, std::vector<const PlannedStroke*>& found) const {
  found.clear();
  for (const auto& tree : trees_) {
    tree->for_each(box, [&](const PlannedStroke& planned) {
      if (touches(planned, box)) {
        found.push_back(&planned);
      }
    });
  }
  std::sort(found.begin(), found.end(), [](auto* a, auto* b) { return a->order < b->order; });
}

SharedStep make_restyled_step(Stage part, SharedStep plain, SharedLayerEdits edits) {
  return std::make_shared<RestyledStep>(part, std::move(plain), std::move(edits));
}

namespace {

// Tells the two sorts of IdKind::by_hand apart.
constexpr std::uint64_t kAliasBit = std::uint64_t{1} << 60U;

bool mixes_patterns(const std::vector<HandEntry>& entries, std::uint64_t fingerprint) {
  return std::any_of(entries.begin(), entries.end(), [&](const HandEntry& entry) {
    return entry.records != nullptr &&
           std::any_of(entry.records->instances.begin(), entry.records->instances.end(),
                       [&](const auto& record) { return record.name.fingerprint != fingerprint; });
  });
}

class Replayer {
 public:
  Replayer(Replay& state, bool tracks_owners) : state_(state), tracks_owners_(tracks_owners) {}

  void apply(const auto& /*other*/, const HandEntry& /*entry*/) {}

  void apply(const Records& records, const HandEntry& entry) {
    for (const InstanceRecord& record : records.instances) {
      take(record.name);
      claim(record.name, false);
      state_.by_hand[key_of(record.name)] = {&record, &records, &records.assets[record.asset],
                                             entry.index, entry.slot};
    }
  }

  void apply(const Deletion& deletion, const HandEntry& /*entry*/) {
    for (const InstanceName& name : deletion.instances) {
      take(name);
      state_.by_hand.erase(key_of(name));
    }
  }

  void apply(const AssetChange& change, const HandEntry& /*entry*/) {
    for (auto& [key, pin] : state_.by_hand) {
      if (asset_name(*pin.logged_asset) == change.asset) {
        pin.logged_asset = change.replacement.get();
      }
    }
    std::erase_if(state_.by_hand,
                  [](const auto& one) { return one.second.logged_asset == nullptr; });
  }

  void apply(const Lock& lock, const HandEntry& entry) {
    const Box box = Box::of(lock.region);
    cover({box, true, entry.index});
    if (entry.records == nullptr) {
      return;
    }
    for (const InstanceRecord& record : entry.records->instances) {
      claim(record.name, true);
      state_.locked.push_back({&record, entry.records, &entry.records->assets[record.asset],
                               entry.index, entry.slot, true});
    }
  }

  void apply(const Unlock& unlock, const HandEntry& /*entry*/) {
    constexpr double kFar = 2 * kFarthestPosition;
    cover({Box::of(unlock.region.value_or(Region{-kFar, -kFar, kFar, kFar})), false});
  }

 private:
  void take(const InstanceName& name) {
    if (name.from) {
      state_.taken[key_of(name)] = &name;
    }
  }

  void claim(const InstanceName& name, bool by_lock) {
    if (tracks_owners_ && !is_added_id(name.id)) {
      Replay::Owner& owner =
          state_.owners.try_emplace(name.id, Replay::Owner{name.fingerprint, true}).first->second;
      owner.by_lock = owner.by_lock && (by_lock || owner.fingerprint != name.fingerprint);
    }
  }

  void release(const InstanceName& name) {
    const auto found = state_.owners.find(name.id);
    if (found != state_.owners.end() && found->second.by_lock &&
        found->second.fingerprint == name.fingerprint) {
      state_.owners.erase(found);
    }
  }

  void cover(const LockZone& zone) {
    std::erase_if(state_.locked, [&](const Pin& pin) {
      // One lock has two sets of records for a layer to which another's were carried over.
      const bool covered =
          overlap(box_at(pin.record->at), zone.box) && !(zone.locked && pin.index == zone.index);
      if (covered && !zone.locked) {
        release(pin.record->name);
      }
      return covered;
    });
    std::vector<LockZone>& zones = state_.zones;
    std::erase_if(zones, [&](const LockZone& old) { return old.box.cut_to(zone.box) == old.box; });
    if (zone.locked || !zones.empty()) {
      zones.push_back(zone);
    }
  }

  Replay& state_;
  bool tracks_owners_;
};

}  // namespace

const LockZone* lock_over(const std::vector<LockZone>& zones, std::int64_t x, std::int64_t z) {
  const auto latest = std::find_if(zones.rbegin(), zones.rend(),
                                   [&](const LockZone& zone) { return zone.box.contains(x, z); });
  return latest != zones.rend() && latest->locked ? &*latest : nullptr;
}

std::uint64_t added_id(std::uint64_t hash) { return make_id(IdKind::by_hand, hash & ~kAliasBit); }

bool is_added_id(std::uint64_t id) { return id == added_id(id); }

std::uint64_t alias_id(std::uint64_t id, std::uint64_t fingerprint) {
  return make_id(IdKind::by_hand, hash_combine(fingerprint, id) | kAliasBit);
}

InstanceKey key_of(const InstanceName& name) {
  return {name.id, is_added_id(name.id) ? 0 : name.fingerprint};
}

Replay replay_hand_edits(const std::vector<HandEntry>& entries, std::uint64_t fingerprint) {
  Replay state;
  Replayer replayer(state, mixes_patterns(entries, fingerprint));
  for (const HandEntry& entry : entries) {
    std::visit([&](const auto& action) { replayer.apply(action, entry); }, entry.edit->action);
  }
  return state;
}

}  // namespace strew
