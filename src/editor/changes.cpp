#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/hash.hpp"
#include "edit/brush.hpp"
#include "editor/digest.hpp"
#include "editor/finder.hpp"
#include "place/rules/draft.hpp"
#include "scene/compiled_scene.hpp"
#include "scene/edit_index.hpp"

namespace strew {
namespace {

bool is_hand_edit(const Edit& edit) {
  return std::holds_alternative<Records>(edit.action) ||
         std::holds_alternative<Deletion>(edit.action);
}

bool is_settling(const Edit& edit) {
  return std::holds_alternative<Settlement>(edit.action) ||
         std::holds_alternative<Rename>(edit.action);
}

// Where the edit's instances stand in either scene, and where their pattern has them.
std::vector<BoxTree<int>::Entry> places_of(const Edit& edit, const CompiledScene& before,
                                           const CompiledScene& after) {
  std::vector<BoxTree<int>::Entry> places;
  std::set<InstanceKey> keys;
  const auto add = [&](const InstanceName& name) {
    keys.insert(key_of(name));
    if (name.from) {
      places.push_back({{box_at(*name.from)}});
    }
  };
  if (const auto* records = std::get_if<Records>(&edit.action)) {
    for (const InstanceRecord& record : records->instances) {
      add(record.name);
    }
  } else {
    std::for_each(std::get<Deletion>(edit.action).instances.begin(),
                  std::get<Deletion>(edit.action).instances.end(), add);
  }
  for (const CompiledScene* scene : {&before, &after}) {
    if (const auto layer = find_layer(scene->recipe, layers_named(edit).front()->name)) {
      const SharedLayerEdits edits = edits_of(*scene, *layer);
      for (const auto& [id, pinned] : edits->pinned->by_hand) {
        if (keys.contains(key_of(pinned.record->name))) {
          places.push_back({{box_at(pinned.x, pinned.z)}});
        }
      }
    }
  }
  return places;
}

Area area_of_edit(const Edit& edit, const CompiledScene& before, const CompiledScene& after) {
  if (const auto* stroke = std::get_if<Stroke>(&edit.action)) {
    return [stroke](const Box& box) { return touched_part(stroke->brush, box); };
  }
  // An edit that names a layer by an old name is looked for everywhere.
  if (is_hand_edit(edit) && find_layer(after.recipe, layers_named(edit).front()->name)) {
    const auto places = std::make_shared<const BoxTree<int>>(places_of(edit, before, after));
    return [places](const Box& box) { return places->hull_in(box); };
  }
  if (const auto* lock = std::get_if<Lock>(&edit.action)) {
    return area_of(Box::of(lock->region));
  }
  const auto* unlock = std::get_if<Unlock>(&edit.action);
  return area_of(Box::of(unlock != nullptr ? unlock->region.value_or(after.extent) : after.extent));
}

// One layer's rows in one box, by id.
struct Side {
  std::optional<LayerView> layer;  // Absent if that scene has no such layer.
  Workspace* space = nullptr;
  Tally tally;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> by_id;

  void place(const Box& box, bool counts_all) {
    by_id.clear();
    if (layer) {
      place_box(layer->plan(), box, *space, {.tally = &tally, .use_ceilings = !counts_all});
      for (std::uint32_t row = 0; row < space->rows().count(); ++row) {
        by_id.emplace_back(space->rows().id(row), row);
      }
      std::sort(by_id.begin(), by_id.end());
    }
  }

  // What the counterpart of another plan's step took: the rule with as many of its stage and kind
  // before it.
  [[nodiscard]] std::uint64_t taken_by(const Steps& others, std::size_t index) const {
    const auto is_alike = [&wanted = others[index]->traits()](const SharedStep& step) {
      return step->traits().stage == wanted.stage && step->traits().kind == wanted.kind;
    };
    auto earlier = std::count_if(others.data(), &others[index], is_alike);
    for (std::size_t i = 0; layer && i < tally.taken.size(); ++i) {
      if (is_alike(layer->plan().steps[i]) && earlier-- == 0) {
        return tally.taken[i];
      }
    }
    return 0;
  }
};

bool stand_alike(const Side& before, std::size_t old_row, const Side& after, std::size_t new_row) {
  Candidates& a = before.space->rows();
  Candidates& b = after.space->rows();
  const std::vector<AttributePlan>& attributes = after.layer->plan().attributes;
  if (attributes.size() != before.layer->plan().attributes.size()) {
    return false;  // An asset with wind has come or gone.
  }
  for (const AttributePlan& attribute : attributes) {
    for (int part = 0; part < attribute.info.components; ++part) {
      const std::size_t column = attribute.first_column + part;
      if (a.extra(column)[old_row] != b.extra(column)[new_row]) {
        return false;
      }
    }
  }
  const auto same = [&](auto Candidates::*column) {
    return (a.*column)[old_row] == (b.*column)[new_row];
  };
  return same(&Candidates::y) && same(&Candidates::scale_x) && same(&Candidates::scale_y) &&
         same(&Candidates::scale_z) && same(&Candidates::rotation_x) &&
         same(&Candidates::rotation_y) && same(&Candidates::rotation_z) &&
         same(&Candidates::rotation_w) &&
         before.layer->info().assets[a.asset[old_row]].name ==
             after.layer->info().assets[b.asset[new_row]].name;
}

class LayerComparison {
 public:
  LayerComparison(std::optional<LayerView> before, std::optional<LayerView> after, Finder& finder,
                  bool lists, bool may_move, Changes& changes)
      : before_{std::move(before), &spare_},
        after_{std::move(after), &finder.space()},
        spare_(finder.space().cache()),
        lists_(lists),
        may_move_(may_move),
        changes_(changes) {
    for (Side* side : {&before_, &after_}) {
      if (side->layer) {
        side->tally.reset(side->layer->plan());
        plans_.push_back(&side->layer->plan());
      }
    }
    counts_.layer = plans_.front()->name;
  }

  void compare(const Area& edited, const Control& control, bool counts_all) {
    const Box extent = Box::of((after_.layer ? after_ : before_).layer->scene.info.region);
    const std::int64_t reach =
        changes_everywhere()
            ? std::max(extent.x1 - extent.x0, extent.z1 - extent.z0)
            : units_up(std::max(edit_reach(*plans_.front()), edit_reach(*plans_.back()))) + 1;
    const Area area = [&, everywhere = changes_everywhere()](const Box& box) {
      const Box part = everywhere ? box : edited(box.grown(reach));
      return part.empty() ? part : part.grown(reach).cut_to(box).cut_to(extent);
    };
    refuse_too_many(estimate_candidates(*plans_.back(), area(extent)), control, counts_.layer);
    for_each_box(area, plans_, control, [&](const Box& box) {
      before_.place(box, counts_all);
      after_.place(box, counts_all);
      compare_rows(box);
    });
    pair_moves();
    counts_.region = touched_.region();
  }

  [[nodiscard]] const LayerChanges& counts() const { return counts_; }

  // The rule that takes the most of the candidates which the edit has newly let through.
  [[nodiscard]] const Step* blame() const {
    const Step* worst = nullptr;
    std::uint64_t most = 0;
    for (std::size_t i = 0; i < after_.tally.taken.size(); ++i) {
      const Step& step = *plans_.back()->steps[i];
      const std::uint64_t earlier = before_.taken_by(plans_.back()->steps, i);
      if (step.traits().kind != Kind::coverage && after_.tally.taken[i] > earlier + most) {
        most = after_.tally.taken[i] - earlier;
        worst = &step;
      }
    }
    return worst;
  }

 private:
  // A count that resolves otherwise, or ids that change hands, are not local.
  [[nodiscard]] bool changes_everywhere() const {
    if (!before_.layer || !after_.layer) {
      return true;
    }
    const LayerView& a = *before_.layer;
    const LayerView& b = *after_.layer;
    const SharedLayerEdits old_edits = edits_of(a.scene, a.index);
    const SharedLayerEdits new_edits = edits_of(b.scene, b.index);
    return a.scene.counts[a.index] != b.scene.counts[b.index] ||
           (old_edits->pinned != new_edits->pinned &&
            old_edits->pinned->reserved_ids != new_edits->pinned->reserved_ids);
  }

  void note(const Side& side, const Box& box, std::size_t row, std::uint64_t& count,
            std::vector<Instance>& list) {
    ++count;
    const Candidates& rows = side.space->rows();
    touched_ = hull(touched_, box_at(box.x0 + rows.x[row], box.z0 + rows.z[row]));
    if (lists_) {
      list.push_back(side.layer->instance(box, side.space->rows(), row));
    }
  }

  void note_removed(const Box& box, std::size_t row) {
    note(before_, box, row, counts_.removed, changes_.removed);
    if (may_move_) {
      gone_.push_back(before_.space->rows().id(row));
    }
  }

  void note_added(const Box& box, std::size_t row) {
    note(after_, box, row, counts_.added, changes_.added);
    if (may_move_) {
      come_.push_back(after_.space->rows().id(row));
    }
  }

  // An instance that moved was found as removed from one place and added to another.
  void pair_moves() {
    std::sort(gone_.begin(), gone_.end());
    std::sort(come_.begin(), come_.end());
    std::vector<std::uint64_t> ids;
    std::set_intersection(gone_.begin(), gone_.end(), come_.begin(), come_.end(),
                          std::back_inserter(ids));
    const auto moved = [&](const Instance& one) {
      return one.layer == counts_.layer && std::binary_search(ids.begin(), ids.end(), one.id);
    };
    std::copy_if(changes_.added.begin(), changes_.added.end(), std::back_inserter(changes_.changed),
                 moved);
    std::erase_if(changes_.removed, moved);
    std::erase_if(changes_.added, moved);
    counts_.added -= ids.size();
    counts_.removed -= ids.size();
    counts_.changed += ids.size();
  }

  void compare_rows(const Box& box) {
    const Candidates& a = before_.space->rows();
    const Candidates& b = after_.space->rows();
    auto old = before_.by_id.begin();
    for (const auto& [id, row] : after_.by_id) {
      for (; old != before_.by_id.end() && old->first < id; ++old) {
        note_removed(box, old->second);
      }
      if (old == before_.by_id.end() || old->first != id || a.x[old->second] != b.x[row] ||
          a.z[old->second] != b.z[row]) {
        note_added(box, row);
      } else if (!stand_alike(before_, (old++)->second, after_, row)) {
        note(after_, box, row, counts_.changed, changes_.changed);
      }
    }
    for (; old != before_.by_id.end(); ++old) {
      note_removed(box, old->second);
    }
  }

  Side before_, after_;
  Workspace spare_;
  std::vector<const LayerPlan*> plans_;
  bool lists_, may_move_;
  std::vector<std::uint64_t> gone_, come_;  // Ids, kept only if instances may move.
  Changes& changes_;
  LayerChanges counts_;
  Box touched_;
};

std::string why_stroke_did_nothing(const Stroke& stroke, const CompiledScene& scene,
                                   const Step* blamed) {
  const Box part = touched_part(stroke.brush, Box::of(scene.info.region));
  if (part.empty()) {
    const auto [x0, z0, x1, z1] = scene.info.region;
    return fmt::format(
        "the brush misses the terrain, which has x {:.9g} to {:.9g}, z {:.9g} to {:.9g}", x0, x1,
        z0, z1);
  }
  if (stroke.brush.pressure == 0) {
    return "the pressure is 0";
  }
  if (blamed != nullptr) {
    const Step::Traits& rule = blamed->traits();
    return fmt::format(
        "the rule \"{}\" takes the new candidates: {}{}", rule.name, rule.reason,
        rule.paint_can_override() && stroke.tool == Tool::paint ? " (see --ignore-rules)" : "");
  }
  const double target = stroke.coverage.value_or(stroke.tool == Tool::paint ? 1 : 0);
  const bool adds = stroke.settings ? stroke.settings->density_adjust.value_or(1) > 1
                                    : stroke.tool == Tool::paint;

  std::string also;
  for (const EditedLayer& named : stroke.layers) {
    const std::optional<std::size_t> layer = find_layer(scene.recipe, named.name);
    if (!layer) {
      continue;
    }
    const LayerPlan& plan = *scene.layers[*layer];
    if (edits_of(scene, *layer)->pinned->may_lock(part)) {
      return "the area is locked";
    }
    bool cleared = false;
    edits_of(scene, *layer)->pinned->cleared.for_each(part, [&](const auto&) { cleared = true; });
    if (adds && cleared) {
      return "places that were cleared by hand stay clear under paint; `strew edit --add` fills "
             "one, and `strew settle --drop LINE` drops the deletion";
    }
    if (adds && plan.density * 1.002 >= plan.source->full_density() && target != 1) {
      return fmt::format("\"{}\" is already as full as its spacing or grid allows", plan.name);
    }
    if (!adds && density_bound_of(plan, part).added > 0) {
      also = "; strokes leave moved, pinned and added instances alone";
    }
    if (stroke.tool == Tool::paint && !stroke.ignore_rules &&
        std::any_of(plan.steps.begin(), plan.steps.end(),
                    [](const SharedStep& step) { return step->traits().paint_can_override(); })) {
      also = "; the layer's rules still apply (see --ignore-rules)";
    }
  }
  const char* unless = stroke.brush.sphere ? ", or the sphere misses the ground" : "";
  if (stroke.tool == Tool::reapply) {
    return fmt::format("no instance under the brush is affected by that{}{}", unless, also);
  }
  const char* problem =
      adds ? "the coverage is already what the stroke asks for, or too little more to bring in "
             "an instance"
           : "the coverage is already as low as the stroke asks for, or too little more to hold "
             "an instance";
  return fmt::format("{}{}{}", problem, unless, also);
}

std::string why_nothing(const Edit& edit, const CompiledScene& scene, const Step* blamed) {
  if (const auto* stroke = std::get_if<Stroke>(&edit.action)) {
    return why_stroke_did_nothing(*stroke, scene, blamed);
  }
  if (std::holds_alternative<AssetChange>(edit.action)) {
    return "no instance outside a lock has that asset";
  }
  if (std::holds_alternative<Unlock>(edit.action)) {
    return "the recipe still gives what the lock held";
  }
  if (is_settling(edit)) {
    return "no instance depends on it";
  }
  return is_hand_edit(edit) ? "they stand as they stood" : "a lock holds the area as it stands";
}

}  // namespace

Changes find_changes(const CompiledScene& before, const CompiledScene& after, const Edit& edit,
                     const EditorOptions& options, Finder& finder) {
  std::vector<std::pair<std::optional<LayerView>, std::optional<LayerView>>> pairs;

  for (std::size_t i = 0; i < after.layers.size(); ++i) {
    const std::optional<std::size_t> old = find_layer(before.recipe, after.layers[i]->name);
    if (!old || before.layers[*old] != after.layers[i]) {
      pairs.emplace_back(old ? std::optional(LayerView{before, *old}) : std::nullopt,
                         LayerView{after, i});
    }
  }
  for (std::size_t i = 0; i < before.layers.size(); ++i) {
    if (!find_layer(after.recipe, before.layers[i]->name)) {
      pairs.emplace_back(LayerView{before, i}, std::nullopt);
    }
  }

  Changes changes;
  const Area area = area_of_edit(edit, before, after);
  const Step* blamed = nullptr;
  for (const auto& [old_layer, new_layer] : pairs) {
    // Companions follow their parent's place and footprint.
    const bool may_move = is_hand_edit(edit) || is_settling(edit) ||
                          (new_layer && after.recipe.layers[new_layer->index].arrangement.around);
    LayerComparison comparison(old_layer, new_layer, finder,
                               options.list_instances || is_hand_edit(edit), may_move, changes);
    comparison.compare(area, options.control, std::holds_alternative<Stroke>(edit.action));
    LayerChanges counts = comparison.counts();
    if (counts.added + counts.removed + counts.changed > 0) {
      changes.layers.push_back(std::move(counts));
    }
    blamed = blamed != nullptr ? blamed : comparison.blame();
  }
  if (changes.layers.empty()) {
    changes.why_none = why_nothing(edit, after, blamed);
  }
  return changes;
}

static void add_to(Digest& digest, const Band& band) { digest.add(band.range, band.falloff); }

static void add_to(Digest& digest, const Scale& scale) {
  digest.add(scale.x, scale.y, scale.z, scale.uniform);
}

namespace {

void add_pinned(Digest& digest, const PinnedInstances& pinned, const LayerInfo& layer,
                const Box& box) {
  std::vector<const Pinned*> found;
  pinned.find(box, found);
  for (const Pinned* one : found) {
    const InstanceRecord& record = *one->record;
    const auto [x, y, z, w] = record.rotation;
    digest.add(one->id, record.name.id, record.name.fingerprint, record.name.from.has_value(),
               one->x, one->y, one->z, layer.assets[one->asset].name, one->footprint,
               one->displaced, one->locked, x, y, z, w, record.scale.x, record.scale.y,
               record.scale.z, record.key, record.values);
    const MapPoint from = record.name.from.value_or(record.at);
    digest.add(from.x, from.z, one->room, one->restored, one->follows_layer, record.set_by_hand,
               record.seat.has_value());
    if (const std::optional<Seat>& seat = record.seat) {
      digest.add(seat->slope.x, seat->slope.z, seat->ground, seat->raise);
    }
    for (const AttributeInfo& attribute : one->records->attributes) {
      digest.add(attribute.name, attribute.components);
    }
  }
}

// Sums do not depend on the order in which sets are visited.
void add_names(Digest& digest, const PinnedInstances& pinned, const Box& box) {
  std::uint64_t taken = 0;
  pinned.taken.for_each(box, [&](const InstanceName& name) { taken += mix64(name.id + 1); });
  pinned.cleared.for_each(box, [&](const InstanceName& name) {
    taken += Digest(name.from->x, name.from->z, name.clearing, name.height).value();
  });
  std::uint64_t kept = 0;
  for (const std::uint64_t id : pinned.reserved_ids) {
    kept += mix64(id + 1);
  }
  if (taken != 0 || kept != 0) {
    digest.add(taken, kept);
  }
}

}  // namespace

double edit_reach(const LayerPlan& layer) {
  double reach = 0;
  const auto take_in = [&](const StepInputs& inputs) {
    reach = std::max(reach, inputs.reach);
    for (const auto& other : inputs.layers) {
      reach = std::max(reach, inputs.reach + edit_reach(*other));
    }
  };
  if (!layer.source->inputs().layers.empty()) {
    take_in(layer.source->inputs());
  }
  for (const SharedStep& step : layer.steps) {
    // Most steps judge a candidate by the ground and the map, however far they look over those.
    const Step::Traits& traits = step->traits();
    const bool reads_no_instance = traits.stage < Stage::seat && traits.inputs.layers.empty() &&
                                   traits.inputs.rivals.empty() &&
                                   (traits.kind == Kind::assign || traits.paint_can_override());
    if (!reads_no_instance) {
      take_in(traits.inputs);
    }
  }
  return reach;
}

std::uint64_t EditDigests::of_raster(const Raster& raster) {
  const auto [known, fresh] = rasters_.try_emplace(&raster);
  if (fresh) {
    Digest digest;
    std::vector<float> line(raster.columns());
    digest.add(raster.traits().full_scale);
    for (int row = 0; row < raster.rows(); ++row) {
      raster.read({0, row, raster.columns(), 1}, line.data());
      digest.add(line);
    }
    known->second = digest.value();
  }
  return known->second;
}

std::uint64_t EditDigests::of_strokes(const LayerEdits& edits, const Box& box) {
  Digest digest;
  std::vector<const PlannedStroke*> found;
  for (const StrokeIndex* index : {&edits.thinning, &edits.posing}) {
    index->find(box, found);
    for (const PlannedStroke* planned : found) {
      const Stroke& stroke = *planned->stroke;
      const PaintBrush& brush = stroke.brush;
      digest.add(static_cast<int>(stroke.tool), stroke.coverage, stroke.ignore_rules, brush.path,
                 brush.sphere, brush.radius, brush.falloff, brush.pressure);
      if (planned->narrowed()) {
        digest.add(planned->details->assets);
      }
      if (planned->limited_to_surfaces()) {
        digest.add(stroke.surfaces);
      }
      if (const Stamp* stamp = brush.stamp.get()) {
        digest.add(of_raster(*stamp->mask.weights), stamp->mask.invert, stamp->mask.threshold,
                   stamp->angle);
      }
      if (const Reapplied* set = stroke.settings.get()) {
        digest.add(set->scale, set->yaw, set->y_offset, set->tilt, set->align, set->align_max,
                   set->slope, set->height, set->mask, set->density_adjust);
      }
    }
  }
  return digest.value();
}

std::uint64_t EditDigests::of(std::size_t layer, const Box& box, double reach) {
  const Box around = box.grown(units_up(reach) + 1);
  const LayerInfo& info = scene_.info.layers[layer];
  const SharedLayerEdits edits = edits_of(scene_, layer);
  Digest digest;
  if (const std::uint64_t strokes = of_strokes(*edits, around)) {
    digest.add(strokes);
  }
  for (std::size_t i = 0; i < edits->assets.size(); ++i) {
    if (const std::optional<std::uint32_t> became = edits->assets[i]; became != i) {
      digest.add(info.assets[i].name, became ? info.assets[*became].name : std::string());
    }
  }
  for (const LockZone& zone : edits->pinned->zones) {
    if (overlap(zone.box, box)) {
      digest.add(zone.box.cut_to(box), zone.locked);
    }
  }
  add_pinned(digest, *edits->pinned, info, around);
  add_names(digest, *edits->pinned, around);
  for (const std::size_t rival : rivals_of(scene_.recipe.layers, layer)) {
    add_pinned(digest, *edits_of(scene_, rival)->pinned, scene_.info.layers[rival], around);
  }
  for (std::size_t other = 0; other < scene_.layers.size(); ++other) {
    const auto& avoided = scene_.recipe.layers[other].avoid;
    const auto gap = avoided.find(info.name);
    const SharedLayerEdits theirs = edits_of(scene_, other);
    if (other != layer && gap != avoided.end() && theirs->pinned->may_lock(around)) {
      digest.add(gap->second);
      add_pinned(digest, *theirs->pinned, scene_.info.layers[other], around);
    }
  }
  return digest.value();
}

}  // namespace strew
