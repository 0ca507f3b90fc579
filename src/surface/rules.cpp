// The rules that read the face under a row. Those that look around it are in clearance.cpp.

#include "surface/rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "math/portable_math.hpp"

namespace strew::surface {
namespace {

class LandingRule final : public Step {
 public:
  LandingRule(SharedGround ground, Cover cover)
      : Step({.name = "ground",
              .reason = ground->trace_range() == kAnyHeight
                            ? "there is no ground"
                            : "there is no ground within the trace range",
              .key = ground->trace_range() == kAnyHeight ? "" : "trace",
              .inputs = {.ground = true, .surfaces = names_in(*ground)}}),
        ground_(std::move(ground)),
        cover_(cover) {}

  [[nodiscard]] Outlook outlook(const Box& box) const override {
    return {.gain = ground_->touches(box) ? 1.0F : 0.0F};
  }

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    // The source of a whole cover has stood its rows already; one that is placed by hand has not.
    if (cover_ == Cover::above || !rows.triangle.live()) {
      land_rows(*ground_, work);
      return;
    }
    const Range& trace = ground_->trace_range();
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const double height = metres(rows.y[i]);
      rows.factor[i] = height >= trace.min && height <= trace.max ? rows.factor[i] : 0;
    }
  }

 private:
  SharedGround ground_;
  Cover cover_;
};

class FacingRule final : public Step {
 public:
  explicit FacingRule(const Range& degrees)
      : Step({.name = "facing",
              .reason = fmt::format("the face looks outside {:g} to {:g} degrees from straight up",
                                    degrees.min, degrees.max),
              .key = "facing",
              .filter = true,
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
      : Step({.name = key,
              .reason = std::move(reason),
              .key = key,
              .filter = true,
              .inputs = {.ground = true, .surfaces = names_in(*ground)}}),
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

}  // namespace

std::vector<std::string> names_in(const SurfaceGround& ground) {
  std::vector<std::string> names;
  for (const Part& part : ground.parts()) {
    names.push_back(part.mesh->name());
  }
  return names;
}

void land_rows(const SurfaceGround& ground, const Work& work) {
  Candidates& rows = work.rows;
  ground.sample(work.points(),
                {rows.write(rows.y), rows.write(rows.gradient_x), rows.write(rows.gradient_z),
                 rows.factor.data()},
                {rows.write(rows.surface), rows.write(rows.triangle)}, work.scratch);
}

SharedStep make_landing_rule(SharedGround ground, Cover cover) {
  return std::make_shared<LandingRule>(std::move(ground), cover);
}

SharedStep make_facing_rule(const Range& degrees) { return std::make_shared<FacingRule>(degrees); }

SharedStep make_material_rule(SharedGround ground, std::map<std::string, double> weights) {
  return std::make_shared<MaterialRule>(std::move(ground), std::move(weights));
}

SharedStep make_vertex_color_rule(SharedGround ground, const VertexColorMask& mask) {
  return std::make_shared<VertexColorRule>(std::move(ground), mask);
}

}  // namespace strew::surface
