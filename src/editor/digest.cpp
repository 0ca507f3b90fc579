#include "editor/digest.hpp"

#include <bit>

#include "base/digest.hpp"
#include "scene/edit_index.hpp"
#include "scene/planner.hpp"

namespace strew {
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
