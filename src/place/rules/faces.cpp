// `facing`, `materials` and `vertex_color`: the filters that read the face under a row.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include <set>
#include "base/suggest.hpp"
#include "math/portable_math.hpp"
#include "place/rules/draft.hpp"
#include "recipe/describe.hpp"
#include "strew/layer.hpp"
#include "surface/rows.hpp"

namespace strew {
namespace surface {
namespace {

class FacingRule final : public Step {
 public:
  explicit FacingRule(const Range& degrees)
      : Step({.stage = Stage::filter,
              .kind = Kind::filter,
              .name = "facing",
              .reason = fmt::format("the face looks outside {:g} to {:g} degrees from straight up",
                                    degrees.min, degrees.max),
              .key = "facing",

              .inputs = {.ground = true}}),
        rise_{portable::cos_degrees(degrees.max) - kSlack,
              portable::cos_degrees(degrees.min) + kSlack} {}

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const double rise = normal_at(rows, i).y;
      rows.factor[i] = rise >= rise_.min && rise <= rise_.max ? rows.factor[i] : 0;
    }
  }

 private:
  // So that an upright wall is at both ends of ranges that meet at 90 degrees.
  static constexpr double kSlack = 2 / kSteepest;

  Range rise_;
};

// Multiplies the factor of each row that stands on a mesh.
class FaceMask : public Step {
 public:
  FaceMask(SharedGround ground, const std::string& key, std::string reason)
      : Step({.stage = Stage::filter,
              .kind = Kind::filter,
              .name = key,
              .reason = std::move(reason),
              .key = key,

              .inputs = {.ground = true}}),
        ground_(std::move(ground)) {}

  void apply(Work& work) const final {
    Candidates& rows = work.rows;
    for (std::size_t i = 0; i < rows.count(); ++i) {
      if (rows.surface[i] != kOnTerrain) {
        rows.factor[i] *= static_cast<float>(
            weight(ground_->mesh(rows.surface[i]), rows.triangle[i], position_of(work, i)));
      }
    }
  }

 private:
  [[nodiscard]] virtual double weight(const Mesh& mesh, std::uint32_t triangle,
                                      const Point& at) const = 0;

  SharedGround ground_;
};

class MaterialRule final : public FaceMask {
 public:
  MaterialRule(SharedGround ground, std::map<std::string, double> weights)
      : FaceMask(std::move(ground), "materials", "the surface's material weighs too little"),
        weights_(weights.begin(), weights.end()) {}

 private:
  [[nodiscard]] double weight(const Mesh& mesh, std::uint32_t triangle,
                              const Point& /*at*/) const override {
    const Model& model = mesh.model();
    const auto found =
        weights_.find(material_name(model, model.primitives[mesh.source_of(triangle).primitive]));
    return found == weights_.end() ? 0 : found->second;
  }

  std::map<std::string, double, std::less<>> weights_;
};

class VertexColorRule final : public FaceMask {
 public:
  VertexColorRule(SharedGround ground, const VertexColorMask& mask)
      : FaceMask(std::move(ground), "vertex_color", "the vertex colour weighs too little"),
        mask_(mask) {}

 private:
  [[nodiscard]] double weight(const Mesh& mesh, std::uint32_t triangle,
                              const Point& at) const override {
    const Mesh::Source source = mesh.source_of(triangle);
    const VertexAttribute* colors = colors_of(mesh.model().primitives[source.primitive]);
    const auto channel = static_cast<int>(mask_.channel);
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
    return mask_.invert ? 1 - value : value;
  }

  VertexColorMask mask_;
};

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
  const surface::SharedGround ground = surface::ground_of(draft.plan);
  const LayerSurfaces& use = draft.layer.surfaces;
  draft.add(use.facing ? std::make_shared<surface::FacingRule>(*use.facing) : nullptr);
  if (!use.materials.empty()) {
    const std::vector<std::string> known = surface::face_masks(draft, "materials").materials;
    for (const auto& [name, weight] : use.materials) {
      if (!std::binary_search(known.begin(), known.end(), name)) {
        throw Error(ErrorKind::usage, draft.place(join_keys("materials", name)),
                    fmt::format("the layer's surfaces have no material named \"{}\"", name),
                    suggest_name(name, known));
      }
    }
    draft.add(std::make_shared<surface::MaterialRule>(ground, use.materials));
  }
  if (use.vertex_color) {
    const int channels = surface::face_masks(draft, "vertex_color").color_channels;
    if (static_cast<int>(use.vertex_color->channel) >= channels) {
      throw Error(ErrorKind::usage, draft.place("vertex_color"),
                  channels == 0 ? "the layer's surfaces have no vertex colours"
                                : "the vertex colours of the layer's surfaces have no alpha",
                  "export them with the model, as COLOR_0");
    }
    draft.add(std::make_shared<surface::VertexColorRule>(ground, *use.vertex_color));
  }
}

}  // namespace strew
