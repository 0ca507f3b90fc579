// The first stage of a bake: the model's islands as wood or foliage, with the caller's hints.

#include <fmt/format.h>

#include <numeric>

#include "bake/plant/anatomy.hpp"
#include "base/lists.hpp"

namespace strew::bake::plant {
namespace {

// Throws unless the chosen primitives make a surface that can be measured.
WeldedMesh checked_mesh(const Model& model, const std::vector<bool>& chosen) {
  constexpr float kLargest = 1e8F;  // Squared areas must fit in a float.
  const auto refuse = [](std::string problem, std::string fix) {
    throw Error(ErrorKind::input, "", std::move(problem), std::move(fix));
  };
  bool empty = true;
  for (std::size_t p = 0; p < model.primitives.size(); ++p) {
    const Primitive& primitive = model.primitives[p];
    if (std::ranges::any_of(primitive.positions,
                            [](Vec3 at) { return !(length(at) <= kLargest); })) {
      refuse(fmt::format("node \"{}\" has a position that is not finite, or is past 1e8",
                         primitive.node),
             "mend the mesh or its transform");
    }
    if (primitive.indices.size() % 3 != 0 || std::ranges::any_of(primitive.indices, [&](Index i) {
          return i >= primitive.positions.size();
        })) {
      refuse(fmt::format("node \"{}\" has a triangle with a missing vertex", primitive.node),
             "mend its indices");
    }
    empty = empty && (!chosen[p] || primitive.indices.empty());
  }
  if (empty) {
    refuse("the model is empty: it has no triangles", "give a plant that is made of triangles");
  }
  WeldedMesh surface = weld_model(model, chosen);
  const double size = distance(surface.box.min, surface.box.max);
  if (size < 1e-6 || std::accumulate(surface.face_area.begin(), surface.face_area.end(), 0.0) <
                         1e-7 * size * size) {
    refuse("the model is degenerate: its triangles have no area",
           "check the mesh, and that no node has a scale of zero");
  }
  return surface;
}

Tissue hint_for(const Model& model, const Primitive& primitive, const PlantOptions& options) {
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
    return wood ? Tissue::wood : Tissue::leaves;
  }
  return tissue_by_name(model, primitive);
}

}  // namespace

bool is_named(const Model& model, const Primitive& primitive, std::string_view text) {
  return lower_case(material_name(model, primitive)).find(lower_case(text)) != std::string::npos ||
         lower_case(primitive.node).find(lower_case(text)) != std::string::npos;
}

Socket make_socket(const WeldedMesh& surface, std::vector<Index> points) {
  Socket socket{std::move(points)};
  socket.centre = centroid_of(surface, socket.points);
  for (const Index point : socket.points) {
    socket.radius = std::max(socket.radius, distance(surface.points[point], socket.centre));
  }
  return socket;
}

Socket socket_at(const Anatomy& anatomy, Index index, Index end) {
  const WeldedMesh& surface = anatomy.surface;
  const Island& island = anatomy.islands[index];
  // A tube's width is its girth, which is three times the distance across it.
  const float reach = std::min(island.width() * (island.wood ? 0.8F : 1.3F), 0.45F * island.length);
  const auto inside = [&](Index point) {
    return distance(surface.points[point], surface.points[end]) <= reach;
  };
  std::vector<Index> cap = flood_fill(surface, end, inside);
  Mean beyond;
  for (const Index point : cap) {
    for (const Index next : surface.neighbours[point]) {
      beyond.add(surface.points[next], inside(next) ? 0 : 1);
    }
  }
  const Vec3 outward = normalized(centroid_of(surface, cap) - beyond.value_or(island.centre));
  const auto depth = [&](Index point) { return -dot(surface.points[point], outward); };
  const float deepest = depth(argmin(cap, depth)) + 0.2F * reach;
  std::erase_if(cap, [&](Index point) { return depth(point) > deepest; });
  return make_socket(surface, std::move(cap));
}

float Anatomy::distance_at(const Hit& hit) const {
  const Face& face = surface.faces[hit.face];
  return distances[face[0]] * hit.weights[0] + distances[face[1]] * hit.weights[1] +
         distances[face[2]] * hit.weights[2];
}

Vec3 Anatomy::foot() const {
  return horizontal(surface.box.min + surface.box.max) * 0.5F + kUp * ground;
}

Anatomy classify_islands(const Model& model, const std::vector<bool>& chosen,
                         const PlantOptions& options) {
  Anatomy anatomy{checked_mesh(model, chosen)};
  const auto hints = list_from<Tissue>(model.primitives, [&](const Primitive& primitive) {
    return hint_for(model, primitive, options);
  });
  Tissues tissues = find_tissues(model, anatomy.surface, hints);
  anatomy.islands =
      list_from<Island>(tissues.islands, [](const IslandShape& shape) { return Island{shape}; });
  anatomy.hints = std::move(tissues.hints);
  anatomy.wood = std::move(tissues.wood);
  anatomy.ground = tissues.ground;
  return anatomy;
}

}  // namespace strew::bake::plant
