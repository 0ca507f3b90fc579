#include "place/placed.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"

namespace strew {

void PlacedBlock::fill(const LayerPlan& layer, const Candidates& rows) {
  instances.resize(rows.count());
  for (std::size_t i = 0; i < rows.count(); ++i) {
    instances[i] = {rows.x[i],     rows.z[i],         rows.y[i],
                    rows.asset[i], rows.footprint[i], std::max(rows.scale_x[i], rows.scale_z[i]),
                    rows.id(i)};
  }
  outlines.resize(rests(layer) ? rows.count() : 0);
  for (std::size_t i = 0; i < outlines.size(); ++i) {
    outlines[i] = outline_of(layer, rows, i);
  }
}

void BlocksAtHand::keep(const LayerPlan& layer, const Box& box, const Candidates& rows) {
  PlacedBlock& block = blocks_[&layer];
  block.box = box;
  block.fill(layer, rows);
}

const PlacedBlock* BlocksAtHand::holding(const LayerPlan& layer, const Box& area) const {
  const auto found = blocks_.find(&layer);
  if (found == blocks_.end()) {
    return nullptr;
  }
  const Box wanted = area.cut_to(layer.ground->extent());
  return wanted.cut_to(found->second.box) == wanted ? &found->second : nullptr;
}

void PlacedCache::allocate_all() {
  // A block's candidates are an average, which chance can pass by a few square roots.
  const auto room =
      static_cast<std::size_t>(candidates_in_a_block_ + 8 * std::sqrt(candidates_in_a_block_));
  for (std::size_t bytes = 0; bytes < max_bytes_;
       bytes += room * (sizeof(Placed) + sizeof(Outline))) {
    Entry& entry = *by_last_use_.emplace_front(std::make_shared<Entry>());
    entry.key = {nullptr, static_cast<std::int64_t>(bytes), 0};
    entry.block.instances.reserve(room);
    entry.block.outlines.reserve(room);
    by_key_.emplace(entry.key, by_last_use_.begin());
  }
  allocated_ = true;
}

std::shared_ptr<PlacedCache::Entry> PlacedCache::entry_for(const Key& key) {
  const std::lock_guard lock(mutex_);
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    by_last_use_.splice(by_last_use_.begin(), by_last_use_, found->second);
    return by_last_use_.front();
  }
  // Drop the oldest that nobody holds until there is room, and reuse the memory of the last.
  for (auto old = by_last_use_.end();
       (allocated_ || bytes_ > max_bytes_) && old != by_last_use_.begin();) {
    if ((--old)->use_count() > 1) {
      continue;
    }
    // use_count orders nothing, but letting go of a copy orders this after the last holder's reads.
    std::shared_ptr<Entry>(*old).reset();
    Entry& entry = **old;
    auto node = by_key_.extract(entry.key);
    if (!allocated_ && bytes_ - entry.bytes > max_bytes_ + max_bytes_ / 8) {
      bytes_ -= entry.bytes;
      old = by_last_use_.erase(old);
      continue;
    }
    node.key() = entry.key = key;
    entry.filled = false;
    by_key_.insert(std::move(node));
    by_last_use_.splice(by_last_use_.begin(), by_last_use_, old);
    return by_last_use_.front();
  }
  by_last_use_.push_front(std::make_shared<Entry>());
  by_last_use_.front()->key = key;
  by_key_.emplace(key, by_last_use_.begin());
  return by_last_use_.front();
}

std::shared_ptr<const PlacedBlock> PlacedCache::fetch(const std::shared_ptr<const LayerPlan>& layer,
                                                      const Box& square, Workspace& space) {
  check_cancelled();
  const std::shared_ptr<Entry> entry = entry_for({layer.get(), square.x0, square.z0});
  // Layers refer to each other without cycles, so waiting here cannot deadlock.
  const std::lock_guard filling(entry->filling);
  if (!entry->filled) {
    PlacedBlock& block = entry->block;
    entry->layer = layer;
    block.box = square.cut_to(layer->ground->extent());
    place_box(*layer, block.box, space);
    block.fill(*layer, space.rows());
    const std::lock_guard lock(mutex_);
    entry->filled = true;
    bytes_ -= entry->bytes;
    entry->bytes = 2 * sizeof(Entry) + block.instances.capacity() * sizeof(Placed) +
                   block.outlines.capacity() * sizeof(Outline);
    bytes_ += entry->bytes;
  }
  return {entry, &entry->block};
}

}  // namespace strew
