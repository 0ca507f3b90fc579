// The rules that ask whether any triangle enters a cylinder near a row.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "place/outline.hpp"
#include "place/rules/draft.hpp"
#include "place/rules/steps.hpp"
#include "strew/layer.hpp"
#include "surface/ground.hpp"

namespace strew {
namespace surface {
namespace {

// The points foot + a * across + b * along + h * axis, where a and b lie within the radius. Its
// ends may slant to its axis.
struct Cylinder {
  Point foot, across, along, axis;
  double radius = 0;
  Range heights;

  [[nodiscard]] Volume volume() const {
    const auto span = [&](double Point::*on) {
      const double out = radius * (std::abs(across.*on) + std::abs(along.*on));
      const double low = axis.*on * heights.min;
      const double high = axis.*on * heights.max;
      return Range{foot.*on + std::min(low, high) - out, foot.*on + std::max(low, high) + out};
    };
    const Range x = span(&Point::x);
    const Range y = span(&Point::y);
    const Range z = span(&Point::z);
    return {{x.min, y.min, z.min}, {x.max, y.max, z.max}};
  }

  // From the foot, as a, h and b.
  [[nodiscard]] Point local(const Point& p) const {
    const double unit = 1 / dot(across, cross(axis, along));
    return Point{dot(p, cross(axis, along)), dot(p, cross(along, across)),
                 dot(p, cross(across, axis))} *
           unit;
  }
};

// Square to the face, around its normal.
Cylinder standing_on(const Point& foot, const Point& normal) {
  const Point side = cross(normal, std::abs(normal.y) < 0.5 ? Point{0, 1, 0} : Point{0, 0, 1});
  const Point across = side * (1 / length(side));
  return {foot, across, cross(across, normal), normal};
}

struct Polygon {
  std::array<Point, 8> corners;
  std::size_t count = 0;

  // The part where side * (y - level) is not negative.
  [[nodiscard]] Polygon cut(double level, double side) const {
    Polygon kept;
    for (std::size_t i = 0; i < count; ++i) {
      const Point& from = corners[i];
      const Point& to = corners[(i + 1) % count];
      const bool inside = (from.y - level) * side >= 0;
      if (inside) {
        kept.corners[kept.count++] = from;
      }
      if (inside != ((to.y - level) * side >= 0)) {
        kept.corners[kept.count++] = from + (to - from) * ((level - from.y) / (to.y - from.y));
      }
    }
    return kept;
  }

  // Seen from above. It is convex.
  [[nodiscard]] bool comes_within(double radius) const {
    bool left = false;
    bool right = false;
    for (std::size_t i = 0; i < count; ++i) {
      const Point from{corners[i].x, 0, corners[i].z};
      const Point edge = Point{corners[(i + 1) % count].x, 0, corners[(i + 1) % count].z} - from;
      const double squared = dot(edge, edge);
      const Point nearest =
          from + edge * (squared > 0 ? std::clamp(-dot(from, edge) / squared, 0.0, 1.0) : 0);
      if (dot(nearest, nearest) <= radius * radius) {
        return true;
      }
      // Rounding must not make an upright face seem to go round the axis.
      const double turn = cross(from, edge).y;
      left = left || turn > -1e-12;
      right = right || turn < 1e-12;
    }
    return left != right;
  }
};

bool enters(const Mesh& mesh, const Cylinder& cylinder) {
  return mesh.find(cylinder.volume(), [&](std::uint32_t triangle) {
    const Triangle t = mesh.corners(triangle, cylinder.foot);
    const Polygon whole{{cylinder.local(t[0]), cylinder.local(t[1]), cylinder.local(t[2])}, 3};
    return whole.cut(cylinder.heights.min, 1)
        .cut(cylinder.heights.max, -1)
        .comes_within(cylinder.radius);
  });
}

// Rejects a footprint that has less than `headroom` metres clear of the part, or that it encloses.
class BlockerRule final : public Step {
 public:
  BlockerRule(const LayerPlan& layer, Part part, double headroom)
      : Step({.stage = Stage::clearance,
              .kind = Kind::blocker,
              .name = "blocked by " + part.mesh->name(),
              .reason = fmt::format(
                  "\"{}\" encloses it, or leaves its footprint less than {:g} m of headroom",
                  part.mesh->name(), headroom),
              .key = "blocked_by",
              .inputs = {.ground = true,
                         .reach =
                             layer.largest_footprint + (layer.covers_whole ? headroom + kFlush : 0),
                         .surfaces = {part.mesh->name()},
                         .roofed_reach = kEnclosureReach}}),
        part_(std::move(part)),
        headroom_(headroom) {}

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    if (!overlap(part_.mesh->extent(), work.box.grown(units_up(traits().inputs.reach) + 1))) {
      return;
    }
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const Point foot = position_of(work, i);
      Cylinder room =
          work.layer.covers_whole
              ? standing_on(foot, normal_at(rows, i))
              : Cylinder{foot, {1, rows.gradient_x[i], 0}, {0, rows.gradient_z[i], 1}, {0, 1, 0}};
      room.radius = rows.footprint[i];
      // The bumps of the surface that it stands on do not block it; that surface's walls do.
      const bool own = rows.surface.live() && rows.surface[i] == part_.number;
      room.heights = {own ? room.radius + kFlush : -kFlush, headroom_};
      // A layer that grows on the part as well was sent under its roofs on purpose.
      if ((room.heights.min <= room.heights.max && enters(*part_.mesh, room)) ||
          (!own && part_.mesh->encloses(foot))) {
        rows.factor[i] = 0;
      }
    }
  }

 private:
  // A road that is laid flush with the ground may lie this many metres under it.
  static constexpr double kFlush = 0.02;

  Part part_;
  double headroom_;
};

struct TerrainOverhead : SampleColumns {};

// Rejects an origin that is buried under the terrain by less than `headroom` metres.
SharedStep make_buried_rule(const std::shared_ptr<const Ground>& terrain, double headroom) {
  const auto reject = [terrain, headroom](Work& work) {
    Candidates& rows = work.rows;
    const GroundSamples above = work.scratch.get<TerrainOverhead>().samples(rows.count());
    sample_terrain(*terrain, work.points(), above, work.scratch);
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const double depth = metres(std::int64_t{above.y[i]} - rows.y[i]);
      if (above.factor[i] > 0 && depth > 0 && depth <= headroom) {
        rows.factor[i] = 0;
      }
    }
  };
  return make_step({.stage = Stage::clearance,
                    .kind = Kind::blocker,
                    .name = "blocked by terrain",
                    .reason = "it is under the terrain",
                    .key = "blocked_by",
                    .inputs = {.ground = true}},
                   reject);
}

class ClingingRule final : public Step {
 public:
  ClingingRule(const LayerPlan& layer, SharedGround ground)
      : Step({.stage = Stage::seat,
              .kind = Kind::reject,
              .name = "sink",
              .reason = "its rim would stand further than max_sink from the surface",
              .key = "max_sink",
              .inputs = {.ground = true, .reach = 3 * layer.largest_footprint}}),
        ground_(std::move(ground)) {}

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const PoseStyle& style = work.layer.styles[rows.style[i]];
      const double radius = rows.footprint[i];
      const double height = work.layer.assets[rows.asset[i]].top * rows.scale_y[i];
      const double most = style.max_sink.value_or(std::max(height, radius) / 2) + kPositionStep;
      if (style.sink && radius > most && !clings(work, i, most)) {
        rows.factor[i] = 0;
      }
    }
  }

 private:
  [[nodiscard]] bool clings(const Work& work, std::size_t row, double most) const {
    constexpr double kDiagonal = 0.7071067811865476;
    const Candidates& rows = work.rows;
    const Base base = base_of(
        {rows.rotation_x[row], rows.rotation_y[row], rows.rotation_z[row], rows.rotation_w[row]},
        rows.footprint[row]);
    const Point u = to_point(base.u);
    const Point v = to_point(base.v);
    const Point centre = position_of(work, row);
    Cylinder near = standing_on(centre, normal_at(rows, row));
    near.radius = most;
    near.heights = {-most, most};
    const auto touched = [&](const Part& part) { return enters(*part.mesh, near); };
    for (const Point& out : {u, v, (u + v) * kDiagonal, (u - v) * kDiagonal}) {
      for (const double side : {1.0, -1.0}) {
        near.foot = centre + out * side;
        if (std::none_of(ground_->parts().begin(), ground_->parts().end(), touched)) {
          return false;
        }
      }
    }
    return true;
  }

  SharedGround ground_;
};

double tallest_of(const LayerPlan& layer) {
  double tallest = 0;
  for (std::size_t i = 0; i < layer.assets.size(); ++i) {
    tallest = std::max(tallest, layer.assets[i].top * layer.styles[i].scale_y.max);
  }
  return tallest * layer.largest_size;
}

}  // namespace

}  // namespace surface

void plan_blocked_by(LayerDraft& draft) {
  const auto& meshes = draft.scene.surfaces;
  std::map<std::string, double> blockers = draft.layer.surfaces.blocked_by;
  const surface::SharedGround ground = surface::ground_of(draft.plan);
  for (const auto& [name, mesh] : meshes) {
    if (mesh->blocks_all() && !(ground && ground->has(*mesh))) {
      blockers.emplace(name, surface::tallest_of(draft.plan));
    }
  }
  for (const auto& [name, headroom] : blockers) {
    if (name == kTerrainSurface) {
      draft.add(surface::make_buried_rule(draft.scene.ground, headroom));
    } else {
      const surface::Part part{meshes.at(name), surface::number_of(meshes, name)};
      draft.add(std::make_shared<surface::BlockerRule>(draft.plan, part, headroom));
    }
  }
}

SharedStep make_clinging_rule(const LayerPlan& layer) {
  const auto needs = [](const PoseStyle& style) { return style.sink && style.footprint > 0; };
  return std::any_of(layer.styles.begin(), layer.styles.end(), needs)
             ? std::make_shared<surface::ClingingRule>(layer, surface::ground_of(layer))
             : nullptr;
}

}  // namespace strew
