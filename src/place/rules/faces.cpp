// `facing`, `materials` and `vertex_color`: the filters that read the face under a row.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/names.hpp"
#include "math/portable_math.hpp"
#include "place/rules/draft.hpp"
#include "recipe/describe.hpp"
#include "strew/layer.hpp"
#include "surface/ground.hpp"

namespace strew {
namespace surface {
namespace {

Step::Traits face_filter(const std::string& key, std::string reason) {
  return {.stage = Stage::filter,
          .kind = Kind::filter,
          .name = key,
          .reason = std::move(reason),
          .key = key,
          .inputs = {.ground = true}};
}

SharedStep make_facing_rule(const Range& degrees) {
  // So that an upright wall is at both ends of ranges that meet at 90 degrees.
  constexpr double kSlack = 2 / kSteepest;
  const Range allowed{portable::cos_degrees(degrees.max) - kSlack,
                      portable::cos_degrees(degrees.min) + kSlack};
  const std::string reason = fmt::format(
      "the face looks outside {:g} to {:g} degrees from straight up", degrees.min, degrees.max);
  return make_step(face_filter("facing", reason), [allowed](Work& work) {
    Candidates& rows = work.rows;
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const double rise = normal_at(rows, i).y;
      rows.factor[i] = rise >= allowed.min && rise <= allowed.max ? rows.factor[i] : 0;
    }
  });
}

// Multiplies the factor of each row that stands on a mesh by `weight(mesh, triangle, position)`.
template <class Weight>
SharedStep make_face_mask(const LayerPlan& layer, Step::Traits traits, const Weight& weight) {
  return make_step(std::move(traits), [ground = ground_of(layer), weight](Work& work) {
    Candidates& rows = work.rows;
    for (std::size_t i = 0; i < rows.count(); ++i) {
      if (rows.surface[i] != kOnTerrain) {
        rows.factor[i] *= static_cast<float>(
            weight(ground->mesh(rows.surface[i]), rows.triangle[i], position_of(work, i)));
      }
    }
  });
}

SharedStep make_material_rule(const LayerPlan& layer, const std::map<std::string, double>& given) {
  const std::map<std::string, double, std::less<>> weights(given.begin(), given.end());
  const auto weight = [weights](const Mesh& mesh, std::uint32_t triangle, const Point& /*at*/) {
    const Model& model = mesh.model();
    const auto found =
        weights.find(material_name(model, model.primitives[mesh.source_of(triangle).primitive]));
    return found == weights.end() ? 0 : found->second;
  };
  return make_face_mask(layer, face_filter("materials", "the surface's material weighs too little"),
                        weight);
}

SharedStep make_vertex_color_rule(const LayerPlan& layer, const VertexColorMask& mask) {
  const auto weight = [mask](const Mesh& mesh, std::uint32_t triangle, const Point& at) {
    const Mesh::Source source = mesh.source_of(triangle);
    const VertexAttribute* colors = colors_of(mesh.model().primitives[source.primitive]);
    const auto channel = static_cast<int>(mask.channel);
    double value = 1;  // As in glTF, what has no colour is white and opaque.
    if (colors != nullptr && channel < colors->components) {
      const auto of = [&](std::size_t corner) -> double {
        return colors->values[std::size_t{source.vertices[corner]} * colors->components + channel];
      };
      const Triangle t = mesh.corners(triangle, at);
      const Point normal = normal_of(t);
      const double blend = of(0) + (dot(cross(t[2], t[0]), normal) * (of(1) - of(0)) +
                                    dot(cross(t[0], t[1]), normal) * (of(2) - of(0))) /
                                       dot(normal, normal);
      value = blend > 0 ? std::min(blend, 1.0) : 0;
    }
    return mask.invert ? 1 - value : value;
  };
  return make_face_mask(layer, face_filter("vertex_color", "the vertex colour weighs too little"),
                        weight);
}

// What the surfaces of a layer offer as masks.
struct FaceMasks {
  std::vector<std::string> materials;
  int color_channels = 0;
};

FaceMasks face_masks(const LayerDraft& draft, const std::string& key) {
  const SharedGround ground = ground_of(draft.plan);
  if (!ground || ground->parts().empty()) {
    throw Error(ErrorKind::usage, draft.place(key), "the layer grows on no mesh surface",
                "name one in \"on\"");
  }
  std::set<std::string> materials;
  int channels = 0;
  for (const Part& part : ground->parts()) {
    for (const Primitive& primitive : part.mesh->model().primitives) {
      materials.emplace(material_name(part.mesh->model(), primitive));
      const VertexAttribute* colors = colors_of(primitive);
      channels = std::max(channels, colors != nullptr ? colors->components : 0);
    }
  }
  return {{materials.begin(), materials.end()}, channels};
}

}  // namespace
}  // namespace surface

void plan_face_rules(LayerDraft& draft) {
  const LayerSurfaces& use = draft.layer.surfaces;
  draft.add(use.facing ? surface::make_facing_rule(*use.facing) : nullptr);
  if (!use.materials.empty()) {
    const std::vector<std::string> known = surface::face_masks(draft, "materials").materials;
    for (const auto& [name, weight] : use.materials) {
      if (!std::binary_search(known.begin(), known.end(), name)) {
        throw Error(ErrorKind::usage, draft.place(join_keys("materials", name)),
                    fmt::format("the layer's surfaces have no material named \"{}\"", name),
                    suggest_name(name, known));
      }
    }
    draft.add(surface::make_material_rule(draft.plan, use.materials));
  }
  if (use.vertex_color) {
    const int channels = surface::face_masks(draft, "vertex_color").color_channels;
    if (static_cast<int>(use.vertex_color->channel) >= channels) {
      throw Error(ErrorKind::usage, draft.place("vertex_color"),
                  channels == 0 ? "the layer's surfaces have no vertex colours"
                                : "the vertex colours of the layer's surfaces have no alpha",
                  "export them with the model, as COLOR_0");
    }
    draft.add(surface::make_vertex_color_rule(draft.plan, *use.vertex_color));
  }
}

}  // namespace strew
