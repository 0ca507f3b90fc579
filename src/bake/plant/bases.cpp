// Where a piece leaves the ground. That is not always its lowest point: fronds droop.

#include <numeric>
#include <optional>

#include "bake/plant/pieces.hpp"

namespace strew::bake::plant {
namespace {

float highest_base(const Anatomy& anatomy, const Piece& piece) {
  const float height = anatomy.surface.height();
  return anatomy.ground +
         (piece.wood ? 0.03F * height : std::max(0.3F * piece.length, 0.04F * height));
}

// The ends of the low foliage. Fronds crowd at their bases and spread at their tips.
class Crowd {
 public:
  Crowd(const Anatomy& anatomy, Indices pieces) : surface_(anatomy.surface) {
    for (const Index piece : pieces) {
      for (const Index end : anatomy.pieces[piece].ends) {
        ends_.push_back({end, end, end});
      }
    }
    std::vector<Index> all(ends_.size());
    std::iota(all.begin(), all.end(), 0);
    tree_.emplace(surface_.points, ends_, all);
  }

  // The mean distance, up to `most`, to the three nearest ends of other pieces.
  [[nodiscard]] float room_at(Index point, float most) const {
    std::vector<Index> taken{surface_.piece_of[point]};
    const auto piece_of = [&](Index end) { return surface_.piece_of[ends_[end][0]]; };
    float sum = 0;
    for (int i = 0; i < 3; ++i) {
      const Hit hit = tree_->nearest(surface_.points[point], most, [&](Index end) {
        return std::find(taken.begin(), taken.end(), piece_of(end)) == taken.end();
      });
      sum += std::min(hit.distance, most);
      taken.push_back(hit ? piece_of(hit.face) : kNone);
    }
    return sum / 3;
  }

 private:
  const Surface& surface_;
  std::vector<Face> ends_;
  std::optional<TriangleTree> tree_;
};

// Whether it is a long strip that could grow from either end, for all that their heights tell.
bool arches(const Anatomy& anatomy, Index index) {
  const Piece& piece = anatomy.pieces[index];
  const auto height = [&](Index point) { return anatomy.surface.points[point].y; };
  const float low = std::min(height(piece.ends[0]), height(piece.ends[1]));
  const float high = std::max(height(piece.ends[0]), height(piece.ends[1]));
  return !piece.star && anatomy.points_of(index).size() > 6 &&
         piece.width() < 0.3F * piece.length && high - low < 0.45F * piece.length &&
         low - height(piece.lowest) < 0.2F * piece.length;
}

// The lowest point; or, where many arms may droop, the dip that is nearest their middle.
Index foot_of(const Anatomy& anatomy, Index index) {
  const Surface& surface = anatomy.surface;
  const Piece& piece = anatomy.pieces[index];
  if (!piece.star) {
    return piece.lowest;
  }
  return least(anatomy.points_of(index), [&](Index point) {
    const Vec3 at = surface.points[point];
    const Indices around = surface.neighbours[point];
    const bool dip = std::all_of(around.begin(), around.end(),
                                 [&](Index next) { return surface.points[next].y >= at.y; });
    return dip ? at.y + 0.7F * length(level(at - piece.centre)) : kFar;
  });
}

Socket base_of(const Anatomy& anatomy, Index index, const Crowd& crowd) {
  const Surface& surface = anatomy.surface;
  const Piece& piece = anatomy.pieces[index];
  if (!piece.wood && arches(anatomy, index)) {
    return socket_at(anatomy, index, least(piece.ends, [&](Index end) {
                       const Vec3 at = surface.points[end];
                       return at.y + crowd.room_at(end, 0.6F * piece.length) +
                              0.3F * std::min(length(level(at)), piece.length);
                     }));
  }
  const Indices points = anatomy.points_of(index);
  const Index foot = piece.wood ? piece.lowest : foot_of(anatomy, index);
  const float bottom = surface.points[foot].y;
  const float top = surface.points[least(points, [&](Index p) { return -surface.points[p].y; })].y;
  const float buried = std::min(anatomy.ground, (bottom + top) / 2);
  const float limit = std::max(bottom + (piece.wood ? 0.005F : 0.04F) * (top - bottom), buried);
  const auto low = [&](Index point) { return surface.points[point].y <= limit; };
  std::vector<Index> base;
  if (piece.wood) {
    std::copy_if(points.begin(), points.end(), std::back_inserter(base), low);
  } else {
    base = flood(surface, foot, low);
  }
  // A leaning tube is cut at a slant, and only the low side of its end is at the bottom.
  if (piece.wood && !piece.mass) {
    const std::vector<Index> ring = socket_at(anatomy, index, foot).points;
    std::copy_if(ring.begin(), ring.end(), std::back_inserter(base), [&](Index point) {
      return !low(point) && surface.points[point].y <= bottom + 0.03F * (top - bottom);
    });
  }
  Socket socket = make_socket(surface, std::move(base));
  socket.centre.y = bottom;
  return socket;
}

}  // namespace

std::vector<Socket> find_bases(const Anatomy& anatomy) {
  std::vector<Index> low;
  for (Index index = 0; index < anatomy.pieces.size(); ++index) {
    const Piece& piece = anatomy.pieces[index];
    if (anatomy.surface.points[piece.lowest].y <= highest_base(anatomy, piece)) {
      low.push_back(index);
    }
  }
  const Crowd crowd(anatomy, low);
  std::vector<Socket> bases(anatomy.pieces.size());
  for_each_index(low.size(), [&](Index i) {
    Socket base = base_of(anatomy, low[i], crowd);
    if (base.centre.y <= highest_base(anatomy, anatomy.pieces[low[i]])) {
      bases[low[i]] = std::move(base);
    }
  });
  return bases;
}

}  // namespace strew::bake::plant
