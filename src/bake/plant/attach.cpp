// What holds each island. Wood grows out from the ground through the islands that touch it; foliage
// then takes the ground, the wood or a larger leaf.

#include <numeric>
#include <optional>
#include "bake/plant/anatomy.hpp"

namespace strew::bake::plant {
namespace {

float highest_base(const Anatomy& anatomy, const Island& island) {
  const float height = anatomy.surface.height();
  return anatomy.ground +
         (island.wood ? 0.03F * height : std::max(0.3F * island.length, 0.04F * height));
}

// The ends of the low foliage. Fronds crowd at their bases and spread at their tips.
class EndIndex {
 public:
  EndIndex(const Anatomy& anatomy, Indices islands) : surface_(anatomy.surface) {
    for (const Index island : islands) {
      for (const Index end : anatomy.islands[island].ends) {
        ends_.push_back({end, end, end});
      }
    }
    std::vector<Index> all(ends_.size());
    std::iota(all.begin(), all.end(), 0);
    tree_.emplace(surface_.points, ends_, all);
  }

  // The mean distance, up to `most`, to the three nearest ends of other islands.
  [[nodiscard]] float spacing_at(Index point, float most) const {
    std::vector<Index> taken{surface_.island_of[point]};
    const auto island_of = [&](Index end) { return surface_.island_of[ends_[end][0]]; };
    float sum = 0;
    for (int i = 0; i < 3; ++i) {
      const Hit hit = tree_->nearest(surface_.points[point], most, [&](Index end) {
        return std::find(taken.begin(), taken.end(), island_of(end)) == taken.end();
      });
      sum += std::min(hit.distance, most);
      taken.push_back(hit ? island_of(hit.face) : kNone);
    }
    return sum / 3;
  }

 private:
  const WeldedMesh& surface_;
  std::vector<Face> ends_;
  std::optional<TriangleTree> tree_;
};

// Whether it is a long strip that could grow from either end, for all that their heights tell.
bool arches(const Anatomy& anatomy, Index index) {
  const Island& island = anatomy.islands[index];
  const auto height = [&](Index point) { return anatomy.surface.points[point].y; };
  const float low = std::min(height(island.ends[0]), height(island.ends[1]));
  const float high = std::max(height(island.ends[0]), height(island.ends[1]));
  return !island.star && anatomy.points_of(index).size() > 6 &&
         island.width() < 0.3F * island.length && high - low < 0.45F * island.length &&
         low - height(island.lowest) < 0.2F * island.length;
}

// The lowest point; or, where many arms may droop, the dip that is nearest their middle.
Index foot_of(const Anatomy& anatomy, Index index) {
  const WeldedMesh& surface = anatomy.surface;
  const Island& island = anatomy.islands[index];
  if (!island.star) {
    return island.lowest;
  }
  return argmin(anatomy.points_of(index), [&](Index point) {
    const Vec3 at = surface.points[point];
    const Indices around = surface.neighbours[point];
    const bool dip = std::all_of(around.begin(), around.end(),
                                 [&](Index next) { return surface.points[next].y >= at.y; });
    return dip ? at.y + 0.7F * length(horizontal(at - island.centre)) : kFar;
  });
}

Socket base_of(const Anatomy& anatomy, Index index, const EndIndex& ends) {
  const WeldedMesh& surface = anatomy.surface;
  const Island& island = anatomy.islands[index];
  if (!island.wood && arches(anatomy, index)) {
    return socket_at(anatomy, index, argmin(island.ends, [&](Index end) {
                       const Vec3 at = surface.points[end];
                       return at.y + ends.spacing_at(end, 0.6F * island.length) +
                              0.3F * std::min(length(horizontal(at)), island.length);
                     }));
  }
  const Indices points = anatomy.points_of(index);
  const Index foot = island.wood ? island.lowest : foot_of(anatomy, index);
  const float bottom = surface.points[foot].y;
  const float top = surface.points[argmin(points, [&](Index p) { return -surface.points[p].y; })].y;
  const float buried = std::min(anatomy.ground, (bottom + top) / 2);
  const float limit = std::max(bottom + (island.wood ? 0.005F : 0.04F) * (top - bottom), buried);
  const auto low = [&](Index point) { return surface.points[point].y <= limit; };
  std::vector<Index> base;
  if (island.wood) {
    std::copy_if(points.begin(), points.end(), std::back_inserter(base), low);
  } else {
    base = flood_fill(surface, foot, low);
  }
  // A leaning tube is cut at a slant, and only the low side of its end is at the bottom.
  if (island.wood && !island.blob) {
    const std::vector<Index> ring = socket_at(anatomy, index, foot).points;
    std::copy_if(ring.begin(), ring.end(), std::back_inserter(base), [&](Index point) {
      return !low(point) && surface.points[point].y <= bottom + 0.03F * (top - bottom);
    });
  }
  Socket socket = make_socket(surface, std::move(base));
  socket.centre.y = bottom;
  return socket;
}

// For each island that comes near enough to the ground to grow from it, the points where it would.
// That is not always its lowest point: fronds droop.
std::vector<Socket> find_bases(const Anatomy& anatomy) {
  std::vector<Index> low;
  for (Index index = 0; index < anatomy.islands.size(); ++index) {
    const Island& island = anatomy.islands[index];
    if (anatomy.surface.points[island.lowest].y <= highest_base(anatomy, island)) {
      low.push_back(index);
    }
  }
  const EndIndex ends(anatomy, low);
  std::vector<Socket> bases(anatomy.islands.size());
  parallel_for(low.size(), [&](Index i) {
    Socket base = base_of(anatomy, low[i], ends);
    if (base.centre.y <= highest_base(anatomy, anatomy.islands[low[i]])) {
      bases[low[i]] = std::move(base);
    }
  });
  return bases;
}

constexpr std::size_t kMostSamples = 24;

// A way to hold an island: by `points`, or by those nearest the pivot if there are none.
struct Attachment {
  Hit contact;
  Vec3 pivot;
  std::vector<Index> points;
  bool rooted = false;
};

Attachment rooted_at(const Socket& base) {
  return {.pivot = base.centre, .points = base.points, .rooted = true};
}

template <class Wanted>
TriangleTree tree_of(const Anatomy& anatomy, const Wanted& wanted) {
  std::vector<Index> faces;
  for (Index island = 0; island < anatomy.islands.size(); ++island) {
    if (wanted(anatomy.islands[island])) {
      const Indices own = anatomy.surface.island_faces[island];
      faces.insert(faces.end(), own.begin(), own.end());
    }
  }
  return {anatomy.surface.points, anatomy.surface.faces, faces,
          [&](Index face) { return anatomy.islands[anatomy.island_of_face(face)].length; }};
}

// Sets the island's distances, which needs those of its parent.
void measure_from(Anatomy& anatomy, Index index, const Attachment& hold) {
  const WeldedMesh& surface = anatomy.surface;
  Island& island = anatomy.islands[index];
  island.rooted = hold.rooted;
  island.contact = hold.contact;
  island.pivot = hold.pivot;
  if (hold.contact) {
    island.parent = anatomy.island_of_face(hold.contact.face);
    // A short gap is one from the parent's surface to a pivot inside it.
    island.start = anatomy.distance_at(hold.contact) +
                   std::max(hold.contact.distance - 0.15F * island.length, 0.0F);
  } else if (!hold.rooted) {
    island.start = distance(hold.pivot, anatomy.foot());
  }
  const Indices points = anatomy.points_of(index);
  const auto from_pivot = [&](Index point) { return distance(surface.points[point], hold.pivot); };
  for (const Index point : hold.points) {
    anatomy.distances[point] = island.start;
  }
  if (hold.points.empty()) {
    const bool solid = island.blob && !island.wood;
    const float nearest = solid ? 0 : from_pivot(argmin(points, from_pivot));
    for (const Index point : points) {
      if (solid || from_pivot(point) <= 1.3F * nearest) {
        anatomy.distances[point] = island.start + (from_pivot(point) - nearest);
      }
    }
  }
  shortest_paths(surface, points, anatomy.distances);
}

void place(Anatomy& anatomy, Index index, const Attachment& hold) {
  measure_from(anatomy, index, hold);
  anatomy.islands[index].placed = true;
  anatomy.order.push_back(index);
}

// The places by which an island of any shape might be held.
std::vector<Attachment> samples_of(const Anatomy& anatomy, Index index) {
  const WeldedMesh& surface = anatomy.surface;
  const Island& island = anatomy.islands[index];
  const Indices points = anatomy.points_of(index);
  std::vector<Attachment> samples;
  if (points.size() > 4) {
    for (const Index end : island.ends) {
      Socket socket = socket_at(anatomy, index, end);
      samples.push_back({.pivot = socket.centre, .points = std::move(socket.points)});
    }
  } else {
    for (std::size_t a = 0; a < points.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const Vec3 middle = (surface.points[points[a]] + surface.points[points[b]]) * 0.5F;
        if (distance(middle, island.centre) > 0.2F * island.radius) {
          samples.push_back({.pivot = middle, .points = {points[a], points[b]}});
        }
      }
    }
  }
  for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / kMostSamples) {
    samples.push_back({.pivot = surface.points[points[i]]});
  }
  return samples;
}

// The best hold on the faces of `tree`. Where an island lies along another, it is held by the end
// that is nearer the ground; and an end or an edge is a likelier hold than some vertex.
Attachment hold_on(const Anatomy& anatomy, Index index, const TriangleTree& tree,
                   float within = kFar, TriangleTree::Larger larger = TriangleTree::kAnySize) {
  const Island& island = anatomy.islands[index];
  const Hit central = tree.nearest(island.centre, within + island.radius, {}, larger);
  if (!central || (island.blob && !island.wood) ||
      (island.star && !island.wood && central.distance < 0.25F * island.radius)) {
    return {.contact = central, .pivot = island.centre};
  }
  const auto from_ground = [&](const Hit& hit) {
    return anatomy.islands[anatomy.island_of_face(hit.face)].placed ? anatomy.distance_at(hit) : 0;
  };
  const float leeway = 0.1F * island.length;
  Attachment best;
  float least_cost = kFar;
  for (Attachment& sample : samples_of(anatomy, index)) {
    const float handicap = sample.points.empty() ? 0.8F * leeway : 0;
    // From far off, the whole island is nearest the same place.
    sample.contact = central;
    sample.contact.distance = distance(central.at, sample.pivot);
    if (central.distance < 3 * island.radius) {
      const float worth_finding = std::min(sample.contact.distance, least_cost - handicap + leeway);
      const Hit nearer = tree.nearest(sample.pivot, worth_finding, {}, larger);
      sample.contact = nearer ? nearer : sample.contact;
    }
    const float climb = 0.1F * (from_ground(sample.contact) - from_ground(central));
    const float cost = sample.contact.distance + handicap + std::clamp(climb, -leeway, leeway);
    if (cost < least_cost) {
      least_cost = cost;
      best = std::move(sample);
    }
  }
  return best;
}

// Wood joins by its thick end, or by an opening as wide.
std::vector<Socket> sockets_of(const Anatomy& anatomy, Index index) {
  const WeldedMesh& surface = anatomy.surface;
  std::vector<Socket> sockets;
  std::vector<Index> rim;
  for (const Index point : anatomy.points_of(index)) {
    if (surface.on_rim[point] != 0 && anatomy.wood[point] != 0) {
      rim.push_back(point);
    }
  }
  for (int loops = 0; !rim.empty() && loops < 16; ++loops) {
    const Index widest = argmin(rim, [&](Index point) { return -surface.point_area[point]; });
    std::vector<Index> loop =
        flood_fill(surface, widest, [&](Index p) { return surface.on_rim[p]; });
    std::sort(loop.begin(), loop.end());
    std::erase_if(rim, [&](Index p) { return std::binary_search(loop.begin(), loop.end(), p); });
    Socket socket = make_socket(surface, std::move(loop));
    if (socket.radius < 0.3F * anatomy.islands[index].length) {
      sockets.push_back(std::move(socket));
    }
  }
  for (const Index end : anatomy.islands[index].ends) {
    sockets.push_back(socket_at(anatomy, index, end));
  }
  float widest = 0;
  for (const Socket& socket : sockets) {
    widest = std::max(widest, socket.radius);
  }
  std::erase_if(sockets, [&](const Socket& socket) { return socket.radius < 0.75F * widest; });
  return sockets;
}

// The holds that an island of wood has on each other island that one of its sockets touches.
std::vector<Attachment> touches_of(const Anatomy& anatomy, Index index, const TriangleTree& wood) {
  const auto other = [&](Index face) { return anatomy.island_of_face(face) != index; };
  std::vector<Attachment> holds;
  for (const Socket& socket : sockets_of(anatomy, index)) {
    const Hit nearest = wood.nearest(
        socket.centre, 2 * socket.radius + 0.15F * anatomy.islands[index].length, other);
    if (!nearest) {
      continue;
    }
    wood.each_within(socket.centre, nearest.distance + 1.5F * socket.radius, [&](const Hit& hit) {
      const auto known = std::find_if(holds.begin(), holds.end(), [&](const Attachment& hold) {
        return anatomy.island_of_face(hold.contact.face) == anatomy.island_of_face(hit.face);
      });
      if (known == holds.end() && other(hit.face)) {
        holds.push_back({hit, socket.centre, socket.points});
      } else if (known != holds.end() && hit.distance < known->contact.distance) {
        *known = {hit, socket.centre, socket.points};
      }
    });
  }
  return holds;
}

class WoodGrower {
 public:
  WoodGrower(Anatomy& anatomy, const TriangleTree& tree) : anatomy_(anatomy) {
    for (Index index = 0; index < anatomy.islands.size(); ++index) {
      if (anatomy.islands[index].wood && !anatomy.islands[index].placed) {
        waiting_.push_back(index);
      }
    }
    std::vector<std::vector<Attachment>> touches(waiting_.size());
    parallel_for(waiting_.size(),
                 [&](Index i) { touches[i] = touches_of(anatomy, waiting_[i], tree); });
    std::vector<Index> holders;
    for (Index i = 0; i < waiting_.size(); ++i) {
      for (Attachment& hold : touches[i]) {
        holders.push_back(anatomy.island_of_face(hold.contact.face));
        offers_.emplace_back(waiting_[i], std::move(hold));
      }
    }
    offers_to_ = group_by(holders, anatomy.islands.size());
  }

  void grow() {
    follow_touches();
    std::erase_if(waiting_, [&](Index index) { return anatomy_.islands[index].placed; });
    if (anatomy_.order.empty() && !waiting_.empty()) {
      // Wood that reaches no ground, as in a hanging plant, is held by its lowest point.
      const WeldedMesh& surface = anatomy_.surface;
      const auto lowest = [&](Index index) {
        return surface.points[anatomy_.islands[index].lowest];
      };
      const Index first = argmin(waiting_, [&](Index index) { return lowest(index).y; });
      place(anatomy_, first, rooted_at(socket_at(anatomy_, first, anatomy_.islands[first].lowest)));
      grow();
    } else if (!waiting_.empty()) {
      bridge_gaps();
    }
  }

 private:
  // Breadth first, so that an island which touches several takes the one nearest the ground.
  void follow_touches() {
    for (; followed_ < anatomy_.order.size(); ++followed_) {
      const Index index = anatomy_.order[followed_];
      const Island& holder = anatomy_.islands[index];
      for (const Index offer : offers_to_[index]) {
        const auto& [island, hold] = offers_[offer];
        // The branches of a whorl touch each other at their bases, inside the trunk.
        const bool sibling = !holder.rooted &&
                             distance(hold.pivot, holder.pivot) < 0.08F * holder.length &&
                             anatomy_.islands[island].length > 0.3F * holder.length;
        if (!anatomy_.islands[island].placed && !sibling) {
          place(anatomy_, island, hold);
        }
      }
    }
  }

  void bridge_gaps() {
    const TriangleTree placed =
        tree_of(anatomy_, [](const Island& island) { return island.placed; });
    std::vector<Attachment> holds(waiting_.size());
    std::vector<std::pair<float, Index>> by_gap(waiting_.size());
    parallel_for(waiting_.size(), [&](Index i) {
      holds[i] = hold_on(anatomy_, waiting_[i], placed);
      by_gap[i] = {holds[i].contact.distance / anatomy_.islands[waiting_[i]].length, i};
    });
    std::sort(by_gap.begin(), by_gap.end());
    for (const auto& [gap, i] : by_gap) {
      if (!anatomy_.islands[waiting_[i]].placed) {
        place(anatomy_, waiting_[i], holds[i]);
        follow_touches();
      }
    }
  }

  Anatomy& anatomy_;
  std::vector<Index> waiting_;
  std::vector<std::pair<Index, Attachment>> offers_;
  Groups offers_to_;
  std::size_t followed_ = 0;
};

// The ground or the wood, whichever is nearer; neither if there is no such thing.
Attachment hold_for_foliage(const Anatomy& anatomy, Index index, const TriangleTree& wood,
                            const Socket& base) {
  const Island& island = anatomy.islands[index];
  Attachment hold = hold_on(anatomy, index, wood);
  if (base.points.empty() || (island.blob && hold.contact)) {
    return hold;
  }
  const bool droops_from_wood = hold.contact.distance < 0.1F * island.length &&
                                hold.pivot.y > base.centre.y + 0.15F * island.length;
  return !droops_from_wood && base.centre.y - anatomy.ground <= hold.contact.distance
             ? rooted_at(base)
             : hold;
}

// Moves leaflets that touch no wood onto the fronds that they do touch.
void prefer_fronds(const Anatomy& anatomy, Indices foliage, std::vector<Attachment>& holds) {
  const auto loose = [&](Index i) {
    const Island& island = anatomy.islands[foliage[i]];
    return !holds[i].rooted && !island.blob && holds[i].contact.distance > 0.3F * island.length;
  };
  float shortest = kFar;
  for (Index i = 0; i < foliage.size(); ++i) {
    shortest = std::min(shortest, loose(i) ? anatomy.islands[foliage[i]].length : kFar);
  }
  constexpr float kLonger = 2.5F;
  const TriangleTree fronds = tree_of(anatomy, [&](const Island& island) {
    return !island.wood && island.length > kLonger * shortest;
  });
  parallel_for(foliage.size(), [&](Index i) {
    if (!loose(i)) {
      return;
    }
    const float size = anatomy.islands[foliage[i]].length;
    Attachment hold = hold_on(anatomy, foliage[i], fronds, 0.15F * size, {kLonger * size});
    if (hold.contact.distance <= 0.15F * size) {
      holds[i] = std::move(hold);
    }
  });
}

void attach_foliage(Anatomy& anatomy, const TriangleTree& wood, const std::vector<Socket>& bases) {
  std::vector<Index> foliage;
  for (Index index = 0; index < anatomy.islands.size(); ++index) {
    if (!anatomy.islands[index].wood) {
      foliage.push_back(index);
    }
  }
  std::vector<Attachment> holds(foliage.size());
  parallel_for(foliage.size(), [&](Index i) {
    holds[i] = hold_for_foliage(anatomy, foliage[i], wood, bases[foliage[i]]);
    if (!holds[i].contact && !holds[i].rooted && !anatomy.islands[foliage[i]].blob) {
      const auto from_foot = [&](Index point) {
        return distance(anatomy.surface.points[point], anatomy.foot());
      };
      holds[i].pivot = anatomy.surface.points[argmin(anatomy.points_of(foliage[i]), from_foot)];
    }
  });
  prefer_fronds(anatomy, foliage, holds);
  // Leaflets come last, the longest first, since each is held by something longer.
  std::vector<std::pair<float, Index>> leaflets;
  for (Index i = 0; i < foliage.size(); ++i) {
    if (holds[i].contact && !anatomy.islands[anatomy.island_of_face(holds[i].contact.face)].wood) {
      leaflets.emplace_back(-anatomy.islands[foliage[i]].length, i);
    } else {
      place(anatomy, foliage[i], holds[i]);
    }
  }
  std::sort(leaflets.begin(), leaflets.end());
  for (const auto& [order, i] : leaflets) {
    place(anatomy, foliage[i], holds[i]);
  }
}

}  // namespace

void attach_islands(Anatomy& anatomy) {
  anatomy.distances.assign(anatomy.surface.points.size(), kFar);
  const std::vector<Socket> bases = find_bases(anatomy);
  for (Index index = 0; index < anatomy.islands.size(); ++index) {
    if (anatomy.islands[index].wood && !bases[index].points.empty()) {
      place(anatomy, index, rooted_at(bases[index]));
    }
  }
  const TriangleTree wood = tree_of(anatomy, [](const Island& island) { return island.wood; });
  WoodGrower(anatomy, wood).grow();
  attach_foliage(anatomy, wood, bases);
}

}  // namespace strew::bake::plant
