// What holds each piece. Wood grows out from the ground through the pieces that touch it; foliage
// then takes the ground, the wood or a larger leaf.

#include "bake/plant/pieces.hpp"

namespace strew::bake::plant {
namespace {

constexpr std::size_t kMostSamples = 24;

// A way to hold a piece: by `points`, or by those nearest the pivot if there are none.
struct Hold {
  Hit contact;
  Vec3 pivot;
  std::vector<Index> points;
  bool rooted = false;
};

Hold rooted_at(const Socket& base) {
  return {.pivot = base.centre, .points = base.points, .rooted = true};
}

template <class Wanted>
TriangleTree tree_of(const Anatomy& anatomy, const Wanted& wanted) {
  std::vector<Index> faces;
  for (Index piece = 0; piece < anatomy.pieces.size(); ++piece) {
    if (wanted(anatomy.pieces[piece])) {
      const Indices own = anatomy.surface.piece_faces[piece];
      faces.insert(faces.end(), own.begin(), own.end());
    }
  }
  return {anatomy.surface.points, anatomy.surface.faces, faces};
}

// Sets the piece's distances, which needs those of its parent.
void measure_from(Anatomy& anatomy, Index index, const Hold& hold) {
  const Surface& surface = anatomy.surface;
  Piece& piece = anatomy.pieces[index];
  piece.rooted = hold.rooted;
  piece.contact = hold.contact;
  piece.pivot = hold.pivot;
  if (hold.contact) {
    piece.parent = anatomy.piece_of_face(hold.contact.face);
    // A short gap is one from the parent's surface to a pivot inside it.
    piece.start = anatomy.distance_at(hold.contact) +
                  std::max(hold.contact.distance - 0.15F * piece.length, 0.0F);
  } else if (!hold.rooted) {
    piece.start = distance(hold.pivot, anatomy.foot());
  }
  const Indices points = anatomy.points_of(index);
  const auto from_pivot = [&](Index point) { return distance(surface.points[point], hold.pivot); };
  for (const Index point : hold.points) {
    anatomy.distances[point] = piece.start;
  }
  if (hold.points.empty()) {
    const bool solid = piece.mass && !piece.wood;
    const float nearest = solid ? 0 : from_pivot(least(points, from_pivot));
    for (const Index point : points) {
      if (solid || from_pivot(point) <= 1.3F * nearest) {
        anatomy.distances[point] = piece.start + (from_pivot(point) - nearest);
      }
    }
  }
  spread(surface, points, anatomy.distances);
}

void place(Anatomy& anatomy, Index index, const Hold& hold) {
  measure_from(anatomy, index, hold);
  anatomy.pieces[index].placed = true;
  anatomy.order.push_back(index);
}

// The places by which a piece of any shape might be held.
std::vector<Hold> samples_of(const Anatomy& anatomy, Index index) {
  const Surface& surface = anatomy.surface;
  const Piece& piece = anatomy.pieces[index];
  const Indices points = anatomy.points_of(index);
  std::vector<Hold> samples;
  if (points.size() > 4) {
    for (const Index end : piece.ends) {
      Socket socket = socket_at(anatomy, index, end);
      samples.push_back({.pivot = socket.centre, .points = std::move(socket.points)});
    }
  } else {
    for (std::size_t a = 0; a < points.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const Vec3 middle = (surface.points[points[a]] + surface.points[points[b]]) * 0.5F;
        if (distance(middle, piece.centre) > 0.2F * piece.radius) {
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

// The best hold on the faces of `tree`. Where a piece lies along another, it is held by the end
// that is nearer the ground; and an end or an edge is a likelier hold than some vertex.
Hold hold_on(const Anatomy& anatomy, Index index, const TriangleTree& tree, float within = kFar,
             const std::function<bool(Index)>& allowed = {}) {
  const Piece& piece = anatomy.pieces[index];
  const Hit central = tree.nearest(piece.centre, within + piece.radius, allowed);
  if (!central || (piece.mass && !piece.wood) ||
      (piece.star && !piece.wood && central.distance < 0.25F * piece.radius)) {
    return {.contact = central, .pivot = piece.centre};
  }
  const auto from_ground = [&](const Hit& hit) {
    return anatomy.pieces[anatomy.piece_of_face(hit.face)].placed ? anatomy.distance_at(hit) : 0;
  };
  const float leeway = 0.1F * piece.length;
  Hold best;
  float least_cost = kFar;
  for (Hold& sample : samples_of(anatomy, index)) {
    const float handicap = sample.points.empty() ? 0.8F * leeway : 0;
    // From far off, the whole piece is nearest the same place.
    sample.contact = central;
    sample.contact.distance = distance(central.at, sample.pivot);
    if (central.distance < 3 * piece.radius) {
      const float worth_finding = std::min(sample.contact.distance, least_cost - handicap + leeway);
      const Hit nearer = tree.nearest(sample.pivot, worth_finding, allowed);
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
  const Surface& surface = anatomy.surface;
  std::vector<Socket> sockets;
  std::vector<Index> rim;
  for (const Index point : anatomy.points_of(index)) {
    if (surface.on_rim[point] != 0 && anatomy.wood[point] != 0) {
      rim.push_back(point);
    }
  }
  for (int loops = 0; !rim.empty() && loops < 16; ++loops) {
    const Index widest = least(rim, [&](Index point) { return -surface.point_area[point]; });
    std::vector<Index> loop = flood(surface, widest, [&](Index p) { return surface.on_rim[p]; });
    std::sort(loop.begin(), loop.end());
    std::erase_if(rim, [&](Index p) { return std::binary_search(loop.begin(), loop.end(), p); });
    Socket socket = make_socket(surface, std::move(loop));
    if (socket.radius < 0.3F * anatomy.pieces[index].length) {
      sockets.push_back(std::move(socket));
    }
  }
  for (const Index end : anatomy.pieces[index].ends) {
    sockets.push_back(socket_at(anatomy, index, end));
  }
  float widest = 0;
  for (const Socket& socket : sockets) {
    widest = std::max(widest, socket.radius);
  }
  std::erase_if(sockets, [&](const Socket& socket) { return socket.radius < 0.75F * widest; });
  return sockets;
}

// The holds that a piece of wood has on each other piece that one of its sockets touches.
std::vector<Hold> touches_of(const Anatomy& anatomy, Index index, const TriangleTree& wood) {
  const auto other = [&](Index face) { return anatomy.piece_of_face(face) != index; };
  std::vector<Hold> holds;
  for (const Socket& socket : sockets_of(anatomy, index)) {
    const Hit nearest = wood.nearest(
        socket.centre, 2 * socket.radius + 0.15F * anatomy.pieces[index].length, other);
    if (!nearest) {
      continue;
    }
    wood.each_within(socket.centre, nearest.distance + 1.5F * socket.radius, [&](const Hit& hit) {
      const auto known = std::find_if(holds.begin(), holds.end(), [&](const Hold& hold) {
        return anatomy.piece_of_face(hold.contact.face) == anatomy.piece_of_face(hit.face);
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
    for (Index index = 0; index < anatomy.pieces.size(); ++index) {
      if (anatomy.pieces[index].wood && !anatomy.pieces[index].placed) {
        waiting_.push_back(index);
      }
    }
    std::vector<std::vector<Hold>> touches(waiting_.size());
    for_each_index(waiting_.size(),
                   [&](Index i) { touches[i] = touches_of(anatomy, waiting_[i], tree); });
    std::vector<Index> holders;
    for (Index i = 0; i < waiting_.size(); ++i) {
      for (Hold& hold : touches[i]) {
        holders.push_back(anatomy.piece_of_face(hold.contact.face));
        offers_.emplace_back(waiting_[i], std::move(hold));
      }
    }
    offers_to_ = group_by(holders, anatomy.pieces.size());
  }

  void grow() {
    follow_touches();
    std::erase_if(waiting_, [&](Index index) { return anatomy_.pieces[index].placed; });
    if (anatomy_.order.empty() && !waiting_.empty()) {
      // Wood that reaches no ground, as in a hanging plant, is held by its lowest point.
      const Surface& surface = anatomy_.surface;
      const auto lowest = [&](Index index) {
        return surface.points[anatomy_.pieces[index].lowest];
      };
      const Index first = least(waiting_, [&](Index index) { return lowest(index).y; });
      place(anatomy_, first, rooted_at(socket_at(anatomy_, first, anatomy_.pieces[first].lowest)));
      grow();
    } else if (!waiting_.empty()) {
      bridge_gaps();
    }
  }

 private:
  // Breadth first, so that a piece which touches several takes the one nearest the ground.
  void follow_touches() {
    for (; followed_ < anatomy_.order.size(); ++followed_) {
      const Index index = anatomy_.order[followed_];
      const Piece& holder = anatomy_.pieces[index];
      for (const Index offer : offers_to_[index]) {
        const auto& [piece, hold] = offers_[offer];
        // The branches of a whorl touch each other at their bases, inside the trunk.
        const bool sibling = !holder.rooted &&
                             distance(hold.pivot, holder.pivot) < 0.08F * holder.length &&
                             anatomy_.pieces[piece].length > 0.3F * holder.length;
        if (!anatomy_.pieces[piece].placed && !sibling) {
          place(anatomy_, piece, hold);
        }
      }
    }
  }

  void bridge_gaps() {
    const TriangleTree placed = tree_of(anatomy_, [](const Piece& piece) { return piece.placed; });
    std::vector<Hold> holds(waiting_.size());
    std::vector<std::pair<float, Index>> by_gap(waiting_.size());
    for_each_index(waiting_.size(), [&](Index i) {
      holds[i] = hold_on(anatomy_, waiting_[i], placed);
      by_gap[i] = {holds[i].contact.distance / anatomy_.pieces[waiting_[i]].length, i};
    });
    std::sort(by_gap.begin(), by_gap.end());
    for (const auto& [gap, i] : by_gap) {
      if (!anatomy_.pieces[waiting_[i]].placed) {
        place(anatomy_, waiting_[i], holds[i]);
        follow_touches();
      }
    }
  }

  Anatomy& anatomy_;
  std::vector<Index> waiting_;
  std::vector<std::pair<Index, Hold>> offers_;
  Lists offers_to_;
  std::size_t followed_ = 0;
};

// The ground or the wood, whichever is nearer; neither if there is no such thing.
Hold hold_for_foliage(const Anatomy& anatomy, Index index, const TriangleTree& wood,
                      const Socket& base) {
  const Piece& piece = anatomy.pieces[index];
  Hold hold = hold_on(anatomy, index, wood);
  if (base.points.empty() || (piece.mass && hold.contact)) {
    return hold;
  }
  const bool droops_from_wood = hold.contact.distance < 0.1F * piece.length &&
                                hold.pivot.y > base.centre.y + 0.15F * piece.length;
  return !droops_from_wood && base.centre.y - anatomy.ground <= hold.contact.distance
             ? rooted_at(base)
             : hold;
}

// Moves leaflets that touch no wood onto the fronds that they do touch.
void prefer_fronds(const Anatomy& anatomy, Indices foliage, std::vector<Hold>& holds) {
  const auto loose = [&](Index i) {
    const Piece& piece = anatomy.pieces[foliage[i]];
    return !holds[i].rooted && !piece.mass && holds[i].contact.distance > 0.3F * piece.length;
  };
  float shortest = kFar;
  for (Index i = 0; i < foliage.size(); ++i) {
    shortest = std::min(shortest, loose(i) ? anatomy.pieces[foliage[i]].length : kFar);
  }
  constexpr float kLonger = 2.5F;
  const TriangleTree fronds = tree_of(anatomy, [&](const Piece& piece) {
    return !piece.wood && piece.length > kLonger * shortest;
  });
  for_each_index(foliage.size(), [&](Index i) {
    if (!loose(i)) {
      return;
    }
    const float size = anatomy.pieces[foliage[i]].length;
    Hold hold = hold_on(anatomy, foliage[i], fronds, 0.15F * size, [&](Index face) {
      return anatomy.pieces[anatomy.piece_of_face(face)].length > kLonger * size;
    });
    if (hold.contact.distance <= 0.15F * size) {
      holds[i] = std::move(hold);
    }
  });
}

void attach_foliage(Anatomy& anatomy, const TriangleTree& wood, const std::vector<Socket>& bases) {
  std::vector<Index> foliage;
  for (Index index = 0; index < anatomy.pieces.size(); ++index) {
    if (!anatomy.pieces[index].wood) {
      foliage.push_back(index);
    }
  }
  std::vector<Hold> holds(foliage.size());
  for_each_index(foliage.size(), [&](Index i) {
    holds[i] = hold_for_foliage(anatomy, foliage[i], wood, bases[foliage[i]]);
    if (!holds[i].contact && !holds[i].rooted && !anatomy.pieces[foliage[i]].mass) {
      const auto from_foot = [&](Index point) {
        return distance(anatomy.surface.points[point], anatomy.foot());
      };
      holds[i].pivot = anatomy.surface.points[least(anatomy.points_of(foliage[i]), from_foot)];
    }
  });
  prefer_fronds(anatomy, foliage, holds);
  // Leaflets come last, the longest first, since each is held by something longer.
  std::vector<std::pair<float, Index>> leaflets;
  for (Index i = 0; i < foliage.size(); ++i) {
    if (holds[i].contact && !anatomy.pieces[anatomy.piece_of_face(holds[i].contact.face)].wood) {
      leaflets.emplace_back(-anatomy.pieces[foliage[i]].length, i);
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

void attach_pieces(Anatomy& anatomy) {
  anatomy.distances.assign(anatomy.surface.points.size(), kFar);
  const std::vector<Socket> bases = find_bases(anatomy);
  for (Index index = 0; index < anatomy.pieces.size(); ++index) {
    if (anatomy.pieces[index].wood && !bases[index].points.empty()) {
      place(anatomy, index, rooted_at(bases[index]));
    }
  }
  const TriangleTree wood = tree_of(anatomy, [](const Piece& piece) { return piece.wood; });
  WoodGrower(anatomy, wood).grow();
  attach_foliage(anatomy, wood, bases);
}

}  // namespace strew::bake::plant
