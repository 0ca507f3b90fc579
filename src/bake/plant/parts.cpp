// Cuts islands into arms where they fork, makes parts of the arms, and gives points their sway and
// flutter. The forks are those of the join tree of the distance from the ground (Carr, Snoeyink and
// Axen 2003): sweeping from the tips to the base, each tip starts a run of points, and runs join
// where the surface does. A run that is long enough when it joins is an arm.

#include "bake/plant/anatomy.hpp"
#include "base/hash.hpp"

namespace strew::bake::plant {
namespace {

// A stretch of an island from a fork, or from the island's base, to a tip.
struct Arm {
  bool wood = false;
  Index parent = kNone;  // An earlier arm of the island, or kNone for what holds the island.
  Vec3 pivot;
  std::vector<Index> support;  // The parent's points around the fork.
};

// An arc of the join tree.
struct Run {
  float tip = 0;   // Its greatest distance.
  float area = 0;  // With all that has joined it.
  bool wood = false;
  bool forked = false;
  Index joined = kNone;  // The run that carried on where this one ended.
  Index owner = kNone;   // The run that took its points, if it was too short to be an arm.
  Index fork = kNone;    // The point where it ended.
};

// Union-find with path compression (Tarjan 1975).
Index follow(std::vector<Run>& runs, Index run, Index Run::*link) {
  Index last = run;
  while (runs[last].*link != kNone) {
    last = runs[last].*link;
  }
  while (run != last) {
    run = std::exchange(runs[run].*link, last);
  }
  return last;
}

class Splitter {
 public:
  Splitter(const Anatomy& anatomy, Index island, std::vector<Index>& labels)
      : anatomy_(anatomy),
        surface_(anatomy.surface),
        index_(island),
        island_(anatomy.islands[island]),
        labels_(labels),
        points_(anatomy.points_of(island).begin(), anatomy.points_of(island).end()) {
    std::sort(points_.begin(), points_.end(), [&](Index a, Index b) { return before(a, b); });
  }

  std::vector<Arm> split() {
    for (const Index point : points_) {
      labels_[point] = kNone;
    }
    for (const Index point : points_) {
      sweep(point);
    }
    number_arms();
    if (arms_.size() > 1) {
      share_out_hub();
      find_forks();
      judge_shapes();
    }
    return std::move(arms_);
  }

 private:
  [[nodiscard]] float height(Index point) const {
    return anatomy_.distances[point] - island_.start;
  }
  [[nodiscard]] bool before(Index a, Index b) const {
    return std::pair(anatomy_.distances[a], a) > std::pair(anatomy_.distances[b], b);
  }

  // Wood forks into twigs of any size, but a leaf's lobes are not leaves.
  [[nodiscard]] bool is_arm(const Run& run, Index at) const {
    const float length = run.tip - height(at);
    if (!run.wood && anatomy_.wood[at] != 0) {
      return length > 0;
    }
    return run.forked || (length > (run.wood ? 0.025F : 0.25F) * height(points_[0]) &&
                          length * length > 0.4F * run.area);
  }

  Index start_run(Index point) {
    runs_.push_back({.tip = height(point), .wood = anatomy_.wood[point] != 0});
    return static_cast<Index>(runs_.size() - 1);
  }

  void sweep(Index point) {
    met_.clear();
    for (const Index next : surface_.neighbours[point]) {
      if (labels_[next] != kNone) {
        met_.push_back(follow(runs_, labels_[next], &Run::joined));
      }
    }
    std::sort(met_.begin(), met_.end());
    met_.erase(std::unique(met_.begin(), met_.end()), met_.end());
    const bool wood = anatomy_.wood[point] != 0;
    if (std::none_of(met_.begin(), met_.end(), [&](Index r) { return runs_[r].wood || !wood; })) {
      met_.push_back(start_run(point));
    }
    // The stoutest arm carries on.
    const Index elder = argmin(met_, [&](Index r) {
      const bool arm = is_arm(runs_[r], point);
      return std::tuple(!runs_[r].wood, !arm, arm ? -runs_[r].area : -runs_[r].tip);
    });
    for (const Index run : met_) {
      if (run == elder) {
        continue;
      }
      if (is_arm(runs_[run], point)) {
        runs_[elder].forked = true;
        runs_[run].fork = point;
        ended_.push_back(run);
      } else {
        runs_[run].owner = elder;
      }
      runs_[run].joined = elder;
      runs_[elder].area += runs_[run].area;
    }
    runs_[elder].area += surface_.point_area[point];
    labels_[point] = elder;
  }

  // Arms that part near the base are equals, as the fronds of a crown are. They come first.
  void number_arms() {
    const Index main = follow(runs_, labels_[points_.back()], &Run::joined);
    const auto equal = [&](Index r) {
      const Run& run = runs_[r];
      return run.wood == runs_[main].wood &&
             height(run.fork) <= (run.wood ? 0.02F : 0.4F) * run.tip;
    };
    std::reverse(ended_.begin(), ended_.end());
    equals_ = 1 + (std::stable_partition(ended_.begin(), ended_.end(), equal) - ended_.begin());
    // Two blades that leave the ground from one edge are one blade, folded there.
    if (equals_ == 2 && island_.rooted && !runs_[main].wood && height(runs_[ended_[0]].fork) == 0) {
      runs_[ended_[0]].owner = main;
      ended_.erase(ended_.begin());
      equals_ = 1;
    }
    ended_.insert(ended_.begin(), main);
    std::vector<Index> arm_of_run(runs_.size());
    for (const Index run : ended_) {
      arm_of_run[run] = static_cast<Index>(arms_.size());
      arms_.push_back({.wood = runs_[run].wood, .pivot = island_.pivot});
    }
    for (const Index point : points_) {
      labels_[point] = arm_of_run[follow(runs_, labels_[point], &Run::owner)];
    }
  }

  // The neighbour that the shortest path to `point` comes through, or `point` at the base.
  [[nodiscard]] Index below(Index point) const {
    const auto through = [&](Index next) {
      return height(next) + distance(surface_.points[next], surface_.points[point]);
    };
    const Index next = argmin(surface_.neighbours[point], through);
    return height(next) < height(point) ? next : point;
  }

  // Below the forks of equals, a point goes to the one that rises most steeply from it. Each of
  // them then pivots where its own paths start.
  void share_out_hub() {
    if (equals_ == 1) {
      return;
    }
    float hub = 0;
    for (std::size_t arm = 1; arm < equals_; ++arm) {
      hub = std::max(hub, height(runs_[ended_[arm]].fork));
    }
    for (const Index point : points_) {
      if (height(point) > hub || labels_[point] >= equals_) {
        continue;
      }
      const auto fall = [&](Index next) {
        return labels_[next] < equals_ ? (height(point) - height(next)) /
                                             distance(surface_.points[point], surface_.points[next])
                                       : 0;
      };
      const Index uphill = argmin(surface_.neighbours[point], fall);
      labels_[point] = fall(uphill) < 0 ? labels_[uphill] : labels_[point];
    }
    const Indices by_index = anatomy_.points_of(index_);
    const auto slot = [&](Index point) {
      return std::lower_bound(by_index.begin(), by_index.end(), point) - by_index.begin();
    };
    std::vector<Vec3> origins(points_.size());
    std::vector<Mean> pivots(arms_.size());
    for (auto point = points_.rbegin(); point != points_.rend(); ++point) {
      const Index from = below(*point);
      origins[slot(*point)] = from == *point ? surface_.points[from] : origins[slot(from)];
      pivots[labels_[*point]].add(origins[slot(*point)]);
    }
    for (std::size_t arm = 0; arm < equals_; ++arm) {
      arms_[arm].pivot = pivots[arm].value_or(island_.pivot);
    }
  }

  void find_forks() {
    for (std::size_t arm = equals_; arm < arms_.size(); ++arm) {
      arms_[arm].parent = labels_[runs_[ended_[arm]].fork];
    }
    for (const Index point : points_) {
      Arm& arm = arms_[labels_[point]];
      for (const Index next : surface_.neighbours[point]) {
        if (labels_[next] == arm.parent) {
          arm.support.push_back(next);
        }
      }
    }
    for (std::size_t index = equals_; index < arms_.size(); ++index) {
      std::vector<Index>& support = arms_[index].support;
      support.push_back(runs_[ended_[index]].fork);
      std::sort(support.begin(), support.end());
      support.erase(std::unique(support.begin(), support.end()), support.end());
      arms_[index].pivot = centroid_of(surface_, support);
    }
  }

  // Without a hint, one island may still be a stem with sheets welded to it.
  void judge_shapes() {
    const bool open = std::ranges::any_of(points_, [&](Index p) { return surface_.on_rim[p]; });
    std::vector<std::vector<Index>> faces(arms_.size());
    for (const Index face : surface_.island_faces[index_]) {
      const Index top = argmin(surface_.faces[face], [&](Index point) { return -height(point); });
      if (anatomy_.hints[top] == Tissue::unknown) {
        faces[labels_[top]].push_back(face);
      }
    }
    for (std::size_t arm = 0; arm < arms_.size(); ++arm) {
      if (faces[arm].empty()) {
        continue;
      }
      const float flatness = section_flatness(surface_, faces[arm], anatomy_.distances);
      const bool twig = island_.wood && island_.is_slender() && flatness < kRoundSection;
      if (open && !twig) {
        arms_[arm].wood = !is_sheet(surface_, faces[arm]);
      }
      arms_[arm].wood = arms_[arm].wood && (faces[arm].size() < 12 || flatness < kFlatSection);
    }
  }

  const Anatomy& anatomy_;
  const WeldedMesh& surface_;
  Index index_;
  const Island& island_;
  std::vector<Index>& labels_;  // Runs during the sweep, and arms after it.
  std::vector<Index> points_;   // Farthest first.
  std::vector<Run> runs_;
  std::vector<Index> met_, ended_;
  std::vector<Arm> arms_;
  std::size_t equals_ = 1;
};

// Writes each of the island's points' arm into `arm_of`.
std::vector<Arm> split_island(const Anatomy& anatomy, Index index, std::vector<Index>& arm_of) {
  const Island& island = anatomy.islands[index];
  if (!island.blob && anatomy.points_of(index).size() > 4) {
    return Splitter(anatomy, index, arm_of).split();
  }
  for (const Index point : anatomy.points_of(index)) {
    arm_of[point] = 0;
  }
  return {{.wood = island.wood, .pivot = island.pivot}};
}

constexpr int kSlots = 16;
constexpr std::size_t kWindow = 32;  // Parts either way along a curve that a part may be near.

// Sorts parts in Morton order, which keeps most near ones together. `shift` moves its seams.
void sort_by_place(std::vector<Index>& parts, const std::vector<Vec3>& places, Index shift) {
  Bounds box{places[0], places[0]};
  for (const Vec3 place : places) {
    box = hull(box, place);
  }
  const float size = distance(box.min, box.max);
  std::vector<std::pair<Index, Index>> keyed;
  keyed.reserve(parts.size());
  for (const Index part : parts) {
    const Vec3 at = places[part] - box.min;
    const auto cell = [&](float x) {
      return static_cast<Index>(clamped_ratio(x, size) * 682) + shift;
    };
    Index key = 0;
    for (Index bit = 10; bit-- > 0;) {
      for (const Index coordinate : {cell(at.x), cell(at.y), cell(at.z)}) {
        key = key * 2 + ((coordinate >> bit) & 1U);
      }
    }
    keyed.emplace_back(key, part);
  }
  std::sort(keyed.begin(), keyed.end());
  std::transform(keyed.begin(), keyed.end(), parts.begin(), [](auto pair) { return pair.second; });
}

// Gives each of `parts` the slot that the parts near it use least, and are farthest from.
std::vector<int> spread_slots(std::vector<Index> parts, const std::vector<Vec3>& places,
                              std::uint64_t purpose) {
  std::vector<Index> shifted = parts;
  sort_by_place(parts, places, 0);
  sort_by_place(shifted, places, 341);
  std::vector<std::size_t> place_in_shifted(places.size());
  for (std::size_t i = 0; i < shifted.size(); ++i) {
    place_in_shifted[shifted[i]] = i;
  }
  std::vector<int> slots(places.size(), -1);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::array<float, kSlots> nearest;
    nearest.fill(kFar);
    const auto look_around = [&](const std::vector<Index>& curve, std::size_t at) {
      for (std::size_t j = at - std::min(at, kWindow); j < std::min(at + kWindow, curve.size());
           ++j) {
        if (const int slot = slots[curve[j]]; slot >= 0) {
          const Vec3 apart = places[parts[i]] - places[curve[j]];
          nearest[slot] = std::min(nearest[slot], dot(apart, apart));
        }
      }
    };
    look_around(parts, i);
    look_around(shifted, place_in_shifted[parts[i]]);
    const auto first = static_cast<int>(hash_combine(purpose, i) % kSlots);
    std::pair<float, float> most_room{-1, -1};
    for (int step = 0; step < kSlots; ++step) {
      const int slot = (first + step) % kSlots;
      const float beside =
          std::min(nearest[(slot + 1) % kSlots], nearest[(slot + kSlots - 1) % kSlots]);
      const std::pair room{nearest[slot] == kFar ? kFar : std::min(nearest[slot], 4 * beside),
                           beside};
      if (room > most_room) {
        most_room = room;
        slots[parts[i]] = slot;
      }
    }
  }
  return slots;
}

// A phase is a byte. Its high four bits are the part's own and its low four are its limb's, so that
// one channel lets each leaf flutter alone and still swing with its branch.
void choose_phases(std::vector<PlantPart>& parts) {
  const auto starts_limb = [&](const PlantPart& part) {
    return part.parent < 0 || parts[part.parent].kind == PartKind::trunk;
  };
  const auto is_leaflet = [&](const PlantPart& part) {
    return part.parent >= 0 && !is_wood(parts[part.parent].kind);
  };
  std::vector<Vec3> places;
  std::vector<Index> owners, limbs;
  for (Index index = 0; index < parts.size(); ++index) {
    const PlantPart& part = parts[index];
    places.push_back(part.pivot + part.direction * (part.length / 2));
    if (!is_leaflet(part)) {
      owners.push_back(index);
    }
    if (starts_limb(part)) {
      limbs.push_back(index);
    }
  }
  std::vector<int> own = spread_slots(std::move(owners), places, 1);
  std::vector<int> limb = spread_slots(std::move(limbs), places, 2);
  for (Index index = 0; index < parts.size(); ++index) {
    PlantPart& part = parts[index];
    own[index] = is_leaflet(part) ? own[part.parent] : own[index];
    limb[index] = starts_limb(part) ? limb[index] : limb[part.parent];
    part.phase = static_cast<float>(own[index] * kSlots + limb[index]) / 255;
  }
}

// What is known of a part beyond what callers see. Distances are from the ground.
struct PartExtent {
  Index island = kNone;
  std::vector<std::pair<Index, float>> support;  // Points that carry it, and their shares.
  float start = 0, end = 0;
  Vec3 tip;
  float area = 0;
  float widest = 0;  // The greatest distance from the rim.
  float across = 0;  // The greatest level distance from the pivot.
  std::size_t points = 0;
};

class Assembler {
 public:
  explicit Assembler(const Anatomy& anatomy)
      : anatomy_(anatomy),
        surface_(anatomy.surface),
        distances_(anatomy.distances),
        labels_(surface_.points.size()),
        from_rim_(surface_.points.size(), kFar) {
    std::vector<std::vector<Arm>> arms(anatomy.islands.size());
    parallel_for(arms.size(), [&](Index island) {
      arms[island] = split_island(anatomy, island, labels_);
      measure_rim(island);
    });
    // The last level is kept for leaves, if there are any.
    for (const std::vector<Arm>& own : arms) {
      if (std::any_of(own.begin(), own.end(), [](const Arm& arm) { return !arm.wood; })) {
        last_wood_level_ = kPlantLevels - 2;
      }
    }
    for (const Index island : anatomy.order) {
      add_island(island, arms[island]);
    }
    measure_stems();
    measure_parts();
    for (Index part = 0; part < parts_.size(); ++part) {
      name_kind(part);
      find_anchor(part);
    }
    choose_phases(parts_);
  }

  Plant plant_of(const Model& model) && {
    Plant plant{.box = surface_.box};
    for (std::size_t p = 0; p < model.primitives.size(); ++p) {
      plant.vertices.push_back(vertices_of(model.primitives[p], surface_.point_of[p]));
    }
    plant.parts = std::move(parts_);
    return plant;
  }

 private:
  void measure_rim(Index island) {
    const Indices points = anatomy_.points_of(island);
    if (std::all_of(points.begin(), points.end(), [&](Index p) { return anatomy_.wood[p]; })) {
      return;
    }
    for (const Index point : points) {
      from_rim_[point] = surface_.on_rim[point] != 0 ? 0 : kFar;
    }
    shortest_paths(surface_, points, from_rim_);
  }

  // Whether an island of wood starts at its parent's tip and goes on the same way.
  [[nodiscard]] bool continues(Index parent, const PartExtent& extent, Vec3 pivot) const {
    const PartExtent& below = extents_[parent];
    const Island& island = anatomy_.islands[extent.island];
    const Island& holder = anatomy_.islands[island.parent];
    const Vec3 from = below.island == island.parent ? parts_[parent].pivot : holder.pivot;
    return is_wood(parts_[parent].kind) &&
           below.end - extent.start < 0.3F * std::min(holder.length, island.length) &&
           dot(normalized(pivot - from), normalized(extent.tip - pivot)) > 0.85F;
  }

  // Fronds that meet at a crown touch each other before they touch the trunk. A leaflet is much
  // shorter than its frond, or starts well along it.
  [[nodiscard]] bool shares_crown(Index parent, const Arm& arm, const PartExtent& extent) const {
    const PlantPart& other = parts_[parent];
    const float reach = distance(other.pivot, extents_[parent].tip);
    return !is_wood(other.kind) && other.parent >= 0 &&
           distance(arm.pivot, other.pivot) < 0.35F * reach &&
           distance(arm.pivot, extent.tip) > 0.5F * reach;
  }

  // Returns the part that the arm is, or has joined.
  Index add_arm(const Arm& arm, Index parent, PartExtent extent, bool may_continue) {
    PlantPart part{.kind = arm.wood ? PartKind::trunk : PartKind::leaf, .pivot = arm.pivot};
    while (parent != kNone && !arm.wood && shares_crown(parent, arm, extent)) {
      parent = parts_[parent].parent;
    }
    if (parent != kNone) {
      part.parent = static_cast<int>(parent);
      part.level = parts_[parent].level + 1;
      if (part.level > (arm.wood ? last_wood_level_ : kPlantLevels - 1)) {
        return parent;
      }
      if (may_continue && arm.wood && continues(parent, extent, arm.pivot)) {
        extents_[parent].end = extent.end;
        extents_[parent].tip = extent.tip;
        return parent;
      }
    }
    parts_.push_back(part);
    extents_.push_back(std::move(extent));
    return static_cast<Index>(parts_.size() - 1);
  }

  // Each arm's end, and the middle of the points around it.
  [[nodiscard]] std::vector<PartExtent> extents_of(Index island, std::size_t arms) const {
    const float start = anatomy_.islands[island].start;
    std::vector<PartExtent> extents(arms, {.island = island, .start = start, .end = -1});
    std::vector<Mean> tips(arms);
    for (const Index point : anatomy_.points_of(island)) {
      extents[labels_[point]].end = std::max(extents[labels_[point]].end, distances_[point]);
    }
    for (const Index point : anatomy_.points_of(island)) {
      const float end = extents[labels_[point]].end;
      if (distances_[point] >= end - 0.02F * (end - start)) {
        tips[labels_[point]].add(surface_.points[point]);
      }
    }
    for (std::size_t arm = 0; arm < arms; ++arm) {
      extents[arm].tip = tips[arm].value();
    }
    return extents;
  }

  void add_island(Index index, const std::vector<Arm>& arms) {
    const Island& island = anatomy_.islands[index];
    std::vector<PartExtent> extents = extents_of(index, arms.size());
    std::vector<Index> part_of_arm;
    for (std::size_t i = 0; i < arms.size(); ++i) {
      PartExtent& extent = extents[i];
      Index parent = kNone;
      if (arms[i].parent != kNone) {
        parent = part_of_arm[arms[i].parent];
        extent.start = 0;
        for (const Index point : arms[i].support) {
          extent.support.emplace_back(point, 1.0F / arms[i].support.size());
          extent.start += distances_[point] * extent.support.back().second;
        }
      } else if (island.contact) {
        const Face& face = surface_.faces[island.contact.face];
        const std::array<float, 3>& weights = island.contact.weights;
        parent = labels_[face[std::max_element(weights.begin(), weights.end()) - weights.begin()]];
        extent.support = {{face[0], weights[0]}, {face[1], weights[1]}, {face[2], weights[2]}};
      }
      part_of_arm.push_back(add_arm(arms[i], parent, std::move(extent), i == 0));
    }
    for (const Index point : anatomy_.points_of(index)) {
      labels_[point] = part_of_arm[labels_[point]];
    }
  }

  // Sway reaches 1 on each island that leaves the ground, and once among all that float.
  void measure_stems() {
    const auto floating = static_cast<Index>(anatomy_.islands.size());
    std::vector<Index> stem_of(anatomy_.islands.size());
    std::vector<float> longest(anatomy_.islands.size() + 1);
    for (const Index index : anatomy_.order) {
      const Island& island = anatomy_.islands[index];
      const Index stem = island.contact ? stem_of[island.parent] : island.rooted ? index : floating;
      stem_of[index] = stem;
      for (const Index point : anatomy_.points_of(index)) {
        longest[stem] = std::max(longest[stem], distances_[point]);
      }
    }
    for (const Index stem : stem_of) {
      stem_length_.push_back(longest[stem]);
    }
  }

  void measure_parts() {
    for (Index point = 0; point < labels_.size(); ++point) {
      if (surface_.island_of[point] == kNone) {
        continue;
      }
      PartExtent& extent = extents_[labels_[point]];
      extent.area += surface_.point_area[point];
      extent.widest = std::max(extent.widest, from_rim_[point]);
      extent.across = std::max(extent.across, across_at(point));
      ++extent.points;
    }
    for (Index index = 0; index < parts_.size(); ++index) {
      const PartExtent& extent = extents_[index];
      PlantPart& part = parts_[index];
      part.tip = extent.tip;
      part.direction = normalized(extent.tip - part.pivot);
      part.length = std::max(extent.end - extent.start, distance(extent.tip, part.pivot));
      part.pivot_sway = clamped_ratio(extent.start, stem_length_[extent.island]);
    }
  }

  void name_kind(Index index) {
    PlantPart& part = parts_[index];
    const PartExtent& extent = extents_[index];
    const Island& island = anatomy_.islands[extent.island];
    const float breadth = extent.area / (part.length * part.length);
    if (is_wood(part.kind)) {
      part.kind = part.parent < 0 ? PartKind::trunk : PartKind::branch;
    } else if (part.parent < 0 && island.rooted && breadth < 1 && extent.points <= 24) {
      part.kind = PartKind::blade;
    } else if (!island.blob && extent.points > 8 && breadth < 1.5F &&
               part.length > 0.15F * stem_length_[extent.island]) {
      part.kind = PartKind::frond;
    }
  }

  // Bends about parallel axes add up to one bend about a mean of their pivots. The anchor is that
  // mean, taken so that the part follows the very triangle that carries it.
  void find_anchor(Index index) {
    PlantPart& part = parts_[index];
    const PartExtent& extent = extents_[index];
    const bool floats = extent.support.empty() && !anatomy_.islands[extent.island].rooted;
    part.anchor = floats ? anatomy_.foot() : part.pivot;
    part.lever = part.kind == PartKind::trunk ? -1 : 0;
    Vec3 moment;
    for (const auto& [point, weight] : extent.support) {
      const PlantPart& below = parts_[labels_[point]];
      const Vec3 at = surface_.points[point];
      const float sway = sway_at(point);
      moment = moment + ((below.pivot - below.anchor) * below.pivot_sway +
                         (at - below.pivot) * sway + (part.pivot - at) * part.pivot_sway) *
                            weight;
      if (below.lever >= 0) {
        const float along = std::max(sway - below.pivot_sway, 0.0F);
        part.lever +=
            (below.lever + swing_share(along, flutter_at(point)) * distance(at, below.pivot)) *
            weight;
      }
    }
    if (!extent.support.empty() && part.pivot_sway > 0) {
      part.anchor = part.pivot - moment * (1 / part.pivot_sway);
    }
  }

  [[nodiscard]] float across_at(Index point) const {
    return length(horizontal(surface_.points[point] - parts_[labels_[point]].pivot));
  }

  [[nodiscard]] float sway_at(Index point) const {
    return clamped_ratio(distances_[point], stem_length_[surface_.island_of[point]]);
  }

  [[nodiscard]] float flutter_at(Index point) const {
    const PartExtent& extent = extents_[labels_[point]];
    const Island& island = anatomy_.islands[extent.island];
    if (is_wood(parts_[labels_[point]].kind) || anatomy_.hints[point] == Tissue::wood) {
      return 0;
    }
    if (island.blob && !island.rooted) {
      return 0.5F * clamped_ratio(across_at(point), extent.across);
    }
    const float along = clamped_ratio(distances_[point] - extent.start, extent.end - extent.start);
    const float edge =
        extent.widest == kFar ? 0.5F : 1 - clamped_ratio(from_rim_[point], extent.widest);
    return along * (along + 0.8F * edge * (1 - along));
  }

  [[nodiscard]] std::vector<PlantVertex> vertices_of(const Primitive& primitive,
                                                     Indices point_of) const {
    std::vector<PlantVertex> vertices(point_of.size());
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      if (const Index point = point_of[i]; point != kNone) {
        vertices[i] = {labels_[point], sway_at(point), flutter_at(point)};
      }
    }
    // Leaves that meet at the ground cannot part there, so each keeps its own copies of the point.
    for (std::size_t i = 0; i < primitive.indices.size(); i += 3) {
      const Indices corners = Indices(primitive.indices).subspan(i, 3);
      const Index top = argmin(corners, [&](Index corner) { return -vertices[corner].sway; });
      for (const Index corner : corners) {
        if (vertices[corner].sway == 0 && vertices[top].sway > 0 &&
            parts_[vertices[top].part].parent < 0) {
          vertices[corner].part = vertices[top].part;
        }
      }
    }
    return vertices;
  }

  const Anatomy& anatomy_;
  const WeldedMesh& surface_;
  const std::vector<float>& distances_;
  std::vector<Index> labels_;  // By point: its arm, and then its part.
  std::vector<float> from_rim_;
  std::vector<float> stem_length_;  // By island.
  std::vector<PlantPart> parts_;
  std::vector<PartExtent> extents_;
  int last_wood_level_ = kPlantLevels - 1;
};

}  // namespace

Plant assemble_parts(const Model& model, const Anatomy& anatomy) {
  return Assembler(anatomy).plant_of(model);
}

}  // namespace strew::bake::plant
