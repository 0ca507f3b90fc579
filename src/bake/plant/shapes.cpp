// What each piece is: wood or foliage, by the hints, its names or its shape.

#include <fmt/core.h>

#include <unordered_map>

#include "bake/plant/pieces.hpp"

namespace strew::bake::plant {
namespace {

// "Branch" and "twig" are left out: they name cards with a picture of one as often as wood.
constexpr std::array<std::string_view, 3> kWoodWords{"trunk", "bark", "wood"};
constexpr std::array<std::string_view, 10> kLeafWords{
    "leaf", "leav", "frond", "foliage", "needle", "blade", "petal", "grass", "fern", "canopy"};

bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

// By the last word of the name that tells: "fern_trunk" is wood, and "redwood" says nothing.
Hint hint_in(std::string_view name) {
  const std::string lower = lower_case(name);
  for (std::size_t i = name.size(); i-- > 0;) {
    if (i > 0 && is_lower(lower[i - 1]) && !(is_upper(name[i]) && is_lower(name[i - 1]))) {
      continue;
    }
    const auto starts = [&](std::string_view word) {
      return std::string_view(lower).substr(i).starts_with(word);
    };
    if (std::any_of(kWoodWords.begin(), kWoodWords.end(), starts)) {
      return Hint::wood;
    }
    if (std::any_of(kLeafWords.begin(), kLeafWords.end(), starts)) {
      return Hint::leaves;
    }
  }
  return Hint::none;
}

std::string material_name(const Model& model, const Primitive& primitive) {
  const auto index = static_cast<std::size_t>(primitive.material);
  return index < model.materials.size() ? model.materials[index].name : "";
}

Hint hint_for(const Model& model, const Primitive& primitive, const PlantOptions& options) {
  const std::string material = material_name(model, primitive);
  const auto named = [&](const std::string& text) { return is_named(model, primitive, text); };
  const bool wood = std::any_of(options.wood.begin(), options.wood.end(), named);
  const bool leaves = std::any_of(options.leaves.begin(), options.leaves.end(), named);
  if (wood && leaves) {
    throw Error(ErrorKind::usage, "",
                fmt::format(R"(the hints make node "{}" with material "{}" both wood and leaves)",
                            primitive.node, material),
                "give more of each name");
  }
  if (wood || leaves) {
    return wood ? Hint::wood : Hint::leaves;
  }
  return hint_in(material) != Hint::none ? hint_in(material) : hint_in(primitive.node);
}

// A point where leaves meet anything else is not a leaf's.
std::vector<Hint> hints_by_point(const Model& model, const Surface& surface,
                                 const PlantOptions& options) {
  std::vector<Hint> by_primitive;
  by_primitive.reserve(model.primitives.size());
  for (const Primitive& primitive : model.primitives) {
    by_primitive.push_back(hint_for(model, primitive, options));
  }
  std::vector<Hint> hints(surface.points.size(), Hint::leaves);
  for (Index face = 0; face < surface.faces.size(); ++face) {
    for (const Index point : surface.faces[face]) {
      hints[point] = std::max(hints[point], by_primitive[surface.primitive_of[face]]);
    }
  }
  return hints;
}

Index farthest_from(const Surface& surface, Indices points, Index start,
                    std::vector<float>& distances) {
  for (const Index point : points) {
    distances[point] = point == start ? 0 : kFar;
  }
  spread(surface, points, distances);
  return least(points, [&](Index point) { return -distances[point]; });
}

Piece measure(const Surface& surface, Index index, std::vector<float>& from_first,
              std::vector<float>& from_second) {
  const Indices points = surface.piece_points[index];
  Piece piece;
  Mean centre;
  for (const Index point : points) {
    centre.add(surface.points[point], surface.point_area[point]);
    piece.area += surface.point_area[point];
  }
  piece.centre = centre.value_or(surface.points[points[0]]);
  const Index outermost =
      least(points, [&](Index point) { return -distance(surface.points[point], piece.centre); });
  piece.radius = distance(surface.points[outermost], piece.centre);
  piece.lowest = least(points, [&](Index point) { return surface.points[point].y; });
  piece.ends[0] = farthest_from(surface, points, outermost, from_first);
  piece.ends[1] = farthest_from(surface, points, piece.ends[0], from_first);
  piece.length = from_first[piece.ends[1]];
  if (points.size() > 8) {
    farthest_from(surface, points, piece.ends[1], from_second);
    piece.star = std::any_of(points.begin(), points.end(), [&](Index point) {
      return from_first[point] + from_second[point] > 1.5F * piece.length;
    });
  }
  piece.mass =
      piece.width() > 0.75F * piece.length && !is_sheet(surface, surface.piece_faces[index]);
  return piece;
}

// A crown of thick fronds faces every way, but each of its arms is a sheet.
bool has_flat_arms(const Surface& surface, const Piece& piece, Indices faces) {
  const auto outer = [&](Index point) {
    return distance(surface.points[point], piece.centre) > 0.5F * piece.radius;
  };
  std::unordered_map<Index, std::size_t> arm_of;
  std::vector<std::vector<Index>> arms;
  for (const Index face : faces) {
    const Face& corners = surface.faces[face];
    const auto corner = std::find_if(corners.begin(), corners.end(), outer);
    if (corner == corners.end()) {
      continue;
    }
    if (!arm_of.contains(*corner)) {
      for (const Index point : flood(surface, *corner, outer)) {
        arm_of[point] = arms.size();
      }
      arms.emplace_back();
    }
    arms[arm_of[*corner]].push_back(face);
  }
  return arms.size() >= 3 && std::all_of(arms.begin(), arms.end(), [&](const auto& arm) {
           return is_sheet(surface, arm, kThickFrond);
         });
}

void decide_wood(Anatomy& anatomy, Index index) {
  const Surface& surface = anatomy.surface;
  Piece& piece = anatomy.pieces[index];
  std::vector<Index> unknown;
  for (const Index face : surface.piece_faces[index]) {
    const Face& corners = surface.faces[face];
    if (std::all_of(corners.begin(), corners.end(),
                    [&](Index point) { return anatomy.hints[point] == Hint::none; })) {
      unknown.push_back(face);
    }
  }
  const bool canopy = piece.mass && piece.radius > 0.1F * surface.height() &&
                      surface.points[piece.lowest].y > anatomy.ground + 0.05F * surface.height();
  const bool wood_by_shape = !canopy && !is_sheet(surface, unknown) &&
                             !(piece.star && !piece.mass && has_flat_arms(surface, piece, unknown));
  for (const Index point : anatomy.points_of(index)) {
    const Hint hint = anatomy.hints[point];
    anatomy.wood[point] = hint == Hint::wood || (hint == Hint::none && wood_by_shape) ? 1 : 0;
    piece.wood = piece.wood || anatomy.wood[point] != 0;
  }
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return lower;
}

bool is_named(const Model& model, const Primitive& primitive, std::string_view text) {
  return lower_case(material_name(model, primitive)).find(lower_case(text)) != std::string::npos ||
         lower_case(primitive.node).find(lower_case(text)) != std::string::npos;
}

bool is_sheet(const Surface& surface, Indices faces, float least_flatness) {
  double area = 0;
  double rim = 0;
  std::array<Mean, 3> moments;
  for (const Index index : faces) {
    const Face& face = surface.faces[index];
    const Vec3 a = surface.points[face[0]];
    const Vec3 normal = unit(cross(surface.points[face[1]] - a, surface.points[face[2]] - a));
    moments[0].add(normal * normal.x, surface.face_area[index]);
    moments[1].add(normal * normal.y, surface.face_area[index]);
    moments[2].add(normal * normal.z, surface.face_area[index]);
    area += surface.face_area[index];
    rim += surface.face_rim[index];
  }
  if (rim * rim > 12 * area) {
    return true;  // A disc, which has the shortest rim, gives 4 pi.
  }
  // The largest eigenvalue of the normals' second moments, by power iteration.
  const std::array<Vec3, 3> rows{moments[0].value(), moments[1].value(), moments[2].value()};
  Vec3 facing = *std::max_element(rows.begin(), rows.end(),
                                  [](Vec3 a, Vec3 b) { return dot(a, a) < dot(b, b); });
  for (int step = 0; step < 8; ++step) {
    const Vec3 axis = unit(facing);
    facing = {dot(rows[0], axis), dot(rows[1], axis), dot(rows[2], axis)};
  }
  return length(facing) > least_flatness;
}

Socket make_socket(const Surface& surface, std::vector<Index> points) {
  Socket socket{std::move(points)};
  socket.centre = middle_of(surface, socket.points);
  for (const Index point : socket.points) {
    socket.radius = std::max(socket.radius, distance(surface.points[point], socket.centre));
  }
  return socket;
}

Socket socket_at(const Anatomy& anatomy, Index index, Index end) {
  const Surface& surface = anatomy.surface;
  const Piece& piece = anatomy.pieces[index];
  // A tube's width is its girth, which is three times the distance across it.
  const float reach = std::min(piece.width() * (piece.wood ? 0.8F : 1.3F), 0.45F * piece.length);
  const auto inside = [&](Index point) {
    return distance(surface.points[point], surface.points[end]) <= reach;
  };
  std::vector<Index> cap = flood(surface, end, inside);
  Mean beyond;
  for (const Index point : cap) {
    for (const Index next : surface.neighbours[point]) {
      beyond.add(surface.points[next], inside(next) ? 0 : 1);
    }
  }
  const Vec3 outward = unit(middle_of(surface, cap) - beyond.value_or(piece.centre));
  const auto depth = [&](Index point) { return -dot(surface.points[point], outward); };
  const float deepest = depth(least(cap, depth)) + 0.2F * reach;
  std::erase_if(cap, [&](Index point) { return depth(point) > deepest; });
  return make_socket(surface, std::move(cap));
}

float Anatomy::distance_at(const Hit& hit) const {
  const Face& face = surface.faces[hit.face];
  return distances[face[0]] * hit.weights[0] + distances[face[1]] * hit.weights[1] +
         distances[face[2]] * hit.weights[2];
}

Vec3 Anatomy::foot() const {
  return level(surface.box.min + surface.box.max) * 0.5F + kUp * ground;
}

Anatomy describe_pieces(const Model& model, const std::vector<bool>& chosen,
                        const PlantOptions& options) {
  Anatomy anatomy{make_surface(model, chosen)};
  const Surface& surface = anatomy.surface;
  const float bottom = surface.box.min.y;
  anatomy.ground = bottom < 0 && -bottom <= 0.1F * surface.height() ? 0 : bottom;
  anatomy.hints = hints_by_point(model, surface, options);
  anatomy.wood.resize(surface.points.size());
  anatomy.pieces.resize(surface.piece_points.size());
  std::vector<float> from_first(surface.points.size());
  std::vector<float> from_second(surface.points.size());
  for_each_index(anatomy.pieces.size(), [&](Index index) {
    anatomy.pieces[index] = measure(surface, index, from_first, from_second);
    decide_wood(anatomy, index);
  });
  return anatomy;
}

}  // namespace strew::bake::plant
