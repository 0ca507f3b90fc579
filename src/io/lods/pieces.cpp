#include "io/lods/pieces.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "bake/plant/anatomy.hpp"
#include "base/hash.hpp"
#include "base/names.hpp"

namespace strew::lods {
namespace {

using bake::plant::Anatomy;

Face lowest_first(Face face) {
  std::rotate(face.begin(), std::min_element(face.begin(), face.end()), face.end());
  return face;
}

Face turned_over(const Face& face) { return lowest_first({face[0], face[2], face[1]}); }

// Leaves out repeated triangles and, where nearly all have one, their backs.
void drop_twins(Piece& piece) {
  std::set<Face> seen;
  std::vector<Triangle> all;
  std::vector<Triangle> fronts;
  for (const Triangle& triangle : piece.triangles) {
    if (seen.insert(lowest_first(triangle.points)).second) {
      all.push_back(triangle);
      if (!seen.contains(turned_over(triangle.points))) {
        fronts.push_back(triangle);
      }
    }
  }
  piece.backed = 10 * all.size() > 18 * fronts.size();
  piece.triangles = std::move(piece.backed ? fronts : all);
}

// Of the directions square to `axis`, the one that lies most nearly in the piece's triangles.
Vec3 width_direction(const Piece& piece, const std::vector<Vec3>& points, Vec3 axis) {
  const Vec3 u = normalized(cross(axis, std::abs(axis.y) < 0.9F ? kUp : Vec3{1, 0, 0}));
  const Vec3 v = cross(axis, u);
  double uu = 0;
  double uv = 0;
  double vv = 0;
  for (const Triangle& triangle : piece.triangles) {
    const Vec3 normal = topology::area_normal(topology::corners_of(points, triangle.points));
    const Vec3 unit = normalized(normal);
    uu += dot(normal, u) * dot(unit, u);
    uv += dot(normal, u) * dot(unit, v);
    vv += dot(normal, v) * dot(unit, v);
  }
  const double least = (uu + vv) / 2 - std::sqrt((uu - vv) * (uu - vv) / 4 + uv * uv);
  return to_vec3(normalized(uu > vv ? to_point(u) * uv + to_point(v) * (least - uu)
                                    : to_point(u) * (least - vv) + to_point(v) * uv,
                            to_point(u)));
}

void describe_piece(Piece& piece, const Anatomy& anatomy, Index index) {
  const bake::plant::Island& island = anatomy.islands[index];
  const std::vector<Vec3>& points = anatomy.surface.points;
  drop_twins(piece);
  piece.wood = island.wood;
  piece.area = area_of(piece.triangles, points);
  piece.closed = !piece.backed && std::ranges::none_of(anatomy.points_of(index), [&](Index point) {
    return anatomy.surface.on_rim[point] != 0;
  });
  const bool rooted = points[island.lowest].y <= anatomy.ground + 0.01F * anatomy.surface.height();
  piece.origin = rooted ? points[island.lowest] : island.centre;
  piece.length = 2 * island.radius;
  piece.across =
      width_direction(piece, points, normalized(points[island.ends[1]] - points[island.ends[0]]));
}

// Orders pieces so that any first few are spread evenly: it halves them across their longest
// extent, orders each half likewise, and then takes from the two in turn.
void spread_evenly(std::span<Piece*> pieces) {
  if (pieces.size() < 2) {
    return;
  }
  Bounds box{pieces[0]->origin, pieces[0]->origin};
  for (const Piece* piece : pieces) {
    box = hull(box, piece->origin);
  }
  const Vec3 side = box.max - box.min;
  const auto axis = side.x >= std::max(side.y, side.z) ? &Vec3::x
                    : side.y >= side.z                 ? &Vec3::y
                                                       : &Vec3::z;
  // Which end comes first must not follow the axis, or thinning would move the whole crown.
  const std::uint64_t salt =
      hash_text(pieces.size(), std::to_string(pieces[0]->triangles[0].points[0]));
  const float sign = (salt & 1U) != 0 ? 1 : -1;
  std::ranges::stable_sort(pieces, {},
                           [&](const Piece* piece) { return sign * (piece->origin.*axis); });
  const std::size_t half = (pieces.size() + 1) / 2;
  spread_evenly(pieces.first(half));
  spread_evenly(pieces.subspan(half));
  const std::vector<Piece*> halves(pieces.begin(), pieces.end());
  for (std::size_t i = 0; i < halves.size(); ++i) {
    pieces[i] = halves[i / 2 + (i % 2) * half];
  }
}

// Large pieces are likelier to stay than small ones, and much likelier in wood.
void rank_group(std::vector<Piece*> group) {
  const auto add = [](double sum, const Piece* piece) { return sum + piece->area; };
  const double whole = std::accumulate(group.begin(), group.end(), 0.0, add);
  std::erase_if(group, [&](const Piece* piece) { return piece->area > whole / 3; });
  if (group.size() < 4) {
    return;
  }
  const auto count = static_cast<double>(group.size());
  const double mean = std::accumulate(group.begin(), group.end(), 0.0, add) / count;
  spread_evenly(group);
  for (std::size_t i = 0; i < group.size(); ++i) {
    Piece& piece = *group[i];
    const double share = piece.area / mean;
    piece.weight = static_cast<float>(piece.wood ? share : std::sqrt(share));
    piece.rank = static_cast<float>((static_cast<double>(i) + 0.5) / count / piece.weight);
  }
}

void rank_pieces(Pieces& pieces) {
  std::map<std::pair<int, bool>, std::vector<Piece*>> groups;
  double whole = 0;
  double leaves = 0;
  for (Piece& piece : pieces.all) {
    groups[{pieces.model->primitives[piece.triangles[0].primitive].material, piece.wood}].push_back(
        &piece);
    whole += piece.area;
    leaves += piece.wood ? 0 : piece.area;
  }
  pieces.leaf_share = whole > 0 ? static_cast<float>(leaves / whole) : 0;
  for (const auto& [kind, group] : groups) {
    for (Piece* piece : group) {
      piece->group = static_cast<Index>(pieces.groups);
    }
    ++pieces.groups;
    rank_group(group);
  }
  std::ranges::stable_sort(pieces.all, {}, &Piece::rank);
}

void find_wedges(Pieces& pieces, const topology::WeldedMesh& surface) {
  std::vector<Index> points;
  for (Index p = 0; p < pieces.model->primitives.size(); ++p) {
    const Primitive& primitive = pieces.model->primitives[p];
    const std::array looks{find_named(primitive.attributes, "TEXCOORD_0"),
                           find_named(primitive.attributes, "COLOR_0")};
    std::map<std::pair<Index, std::array<float, 8>>, Index> known;
    std::vector<Index>& wedge_of =
        pieces.wedge_of.emplace_back(primitive.positions.size(), topology::kNone);
    for (Index vertex = 0; vertex < surface.point_of[p].size(); ++vertex) {
      const Index point = surface.point_of[p][vertex];
      if (point == topology::kNone) {
        continue;
      }
      std::array<float, 8> look{};
      for (std::size_t i = 0; i < looks.size(); ++i) {
        const std::size_t width = looks[i] != nullptr ? looks[i]->components : 0;
        for (std::size_t k = 0; k < std::min<std::size_t>(width, 4); ++k) {
          look[4 * i + k] = std::round(4096 * looks[i]->values[vertex * width + k]);
        }
      }
      const auto [entry, is_new] =
          known.try_emplace({point, look}, static_cast<Index>(points.size()));
      if (is_new) {
        pieces.wedges.push_back({p, point});
        points.push_back(point);
      }
      wedge_of[vertex] = entry->second;
      pieces.wedges[entry->second].vertices.push_back(vertex);
    }
  }
  pieces.point_wedges = topology::group_by(points, pieces.points.size());
}

// Cards are left aside, since they are never reshaped.
void survey_triangles(Pieces& pieces) {
  const std::vector<Primitive>& primitives = pieces.model->primitives;
  std::vector<double> lead(primitives.size());
  pieces.outward.resize(pieces.points.size());
  pieces.piece_of.resize(pieces.points.size());
  for (Index i = 0; i < pieces.all.size(); ++i) {
    for (const Triangle& triangle : pieces.all[i].triangles) {
      const Vec3 normal =
          topology::area_normal(topology::corners_of(pieces.points, triangle.points));
      const std::vector<Vec3>& normals = primitives[triangle.primitive].normals;
      for (const Index point : triangle.points) {
        pieces.outward[point] = pieces.outward[point] + normalized(normal);
        pieces.piece_of[point] = i;
      }
      // The triangles of a bent quad share a normal that is neither's own.
      const bool flat =
          !normals.empty() && std::ranges::all_of(triangle.vertices, [&](Index vertex) {
            return dot(normals[vertex], normals[triangle.vertices[0]]) > 0.999F &&
                   dot(normals[vertex], normalized(normal)) > 0.8F;
          });
      lead[triangle.primitive] += pieces.all[i].is_card() ? 0 : flat ? 1 : -3;
    }
  }
  for (const double votes : lead) {
    pieces.faceted.push_back(votes > 0);
  }
}

}  // namespace

Pieces find_pieces(const Model& model, const bake::PlantOptions& options) {
  const Anatomy anatomy =
      bake::plant::classify_islands(model, std::vector(model.primitives.size(), true), options);
  const topology::WeldedMesh& surface = anatomy.surface;
  const Vec3 side = surface.box.max - surface.box.min;
  Pieces pieces{.model = &model,
                .all = std::vector<Piece>(anatomy.islands.size()),
                .points = surface.points,
                .box = surface.box,
                .size = std::max({side.x, side.y, side.z})};
  topology::for_each_triangle(model, {}, [&](Index primitive, const Face& vertices) {
    const std::vector<Index>& point_of = surface.point_of[primitive];
    const Face at{point_of[vertices[0]], point_of[vertices[1]], point_of[vertices[2]]};
    if (std::ranges::count(at, topology::kNone) == 0 && at[0] != at[1] && at[1] != at[2] &&
        at[2] != at[0]) {
      pieces.all[surface.island_of[at[0]]].triangles.push_back({primitive, vertices, at});
    }
  });
  for (Index i = 0; i < pieces.all.size(); ++i) {
    describe_piece(pieces.all[i], anatomy, i);
  }
  std::erase_if(pieces.all, [](const Piece& piece) { return !(piece.area > 0); });
  rank_pieces(pieces);
  find_wedges(pieces, surface);
  survey_triangles(pieces);
  return pieces;
}

}  // namespace strew::lods
