#include "edit/probe.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "math/portable_math.hpp"
#include "math/vector.hpp"
#include "place/outline.hpp"
#include "place/place.hpp"
#include "place/rules/steps.hpp"
#include "recipe/describe.hpp"
#include "surface/ground.hpp"

namespace strew {

void start_rows(Candidates& rows, std::size_t count) {
  rows.clear();
  rows.resize(count);
  std::fill_n(rows.rank.data(), count, 0.0F);
  reset_factors(rows);
}

void set_row(const Work& work, std::size_t row, std::int64_t x, std::int64_t z, std::uint64_t id) {
  work.rows.x[row] = static_cast<std::int32_t>(x - work.box.x0);
  work.rows.z[row] = static_cast<std::int32_t>(z - work.box.z0);
  work.rows.id_low[row] = static_cast<std::uint32_t>(id);
  work.rows.id_high[row] = static_cast<std::uint32_t>(id >> 32U);
}

void sample_ground(const Work& work) {
  if (const auto* surfaces = dynamic_cast<const surface::SurfaceGround*>(work.layer.ground.get())) {
    surface::land_rows(*surfaces, work);
    return;
  }
  Candidates& rows = work.rows;
  work.layer.ground->sample(work.points(),
                            {rows.write(rows.y), rows.write(rows.gradient_x),
                             rows.write(rows.gradient_z), rows.factor.data()},
                            work.scratch);
}

void pose_rows(Work& work, const std::uint32_t* assets) {
  Candidates& rows = work.rows;
  Steps steps = work.layer.steps;
  std::erase_if(steps, [](const SharedStep& step) {
    const Step::Traits& traits = step->traits();
    return traits.avoids() || traits.kind == Kind::coverage || traits.kind == Kind::add;
  });
  run_steps(work, steps, [&](std::size_t /*index*/) {
    if (assets != nullptr && rows.asset.live()) {
      std::copy_n(assets, rows.count(), rows.asset.data());
      std::copy_n(assets, rows.count(), rows.style.data());
    }
    return true;
  });
}

namespace {

constexpr Point kStraightUp{0, 1, 0};

// To four decimals, which a log holds exactly and in few digits.
MapPoint logged_slope(double x, double z) {
  return {std::round(x * 1e4) / 1e4 + 0.0, std::round(z * 1e4) / 1e4 + 0.0};
}

Point normal_of(const MapPoint& slope) { return normalized(Point{-slope.x, 1, -slope.z}); }

// `rotation`, then the shortest turn from one unit vector to another.
Quat tipped(const Quat& rotation, const Point& from, const Point& to) {
  const Point axis = cross(from, to);
  return turned(rotation, normalized(axis), portable::atan2_degrees(length(axis), dot(from, to)));
}

// Where a line through zero meets a triangle: along `line`, or else along the triangle's normal.
std::optional<Wall> wall_of(const surface::Triangle& corners, const std::optional<Point>& line) {
  constexpr double kLeastAlike = 0.9;  // The cosine of about 25 degrees.
  if (surface::area_of(corners) == 0) {
    return std::nullopt;
  }
  const Point facing = normalized(surface::normal_of(corners));
  const auto logged = [](double value) { return std::round(value * 1e4) / 1e4 + 0.0; };
  const Point along = line.value_or(Point{logged(facing.x), logged(facing.y), logged(facing.z)});
  if (dot(along, facing) < kLeastAlike) {
    return std::nullopt;
  }
  const double to_face = dot(corners[0], facing) / dot(along, facing);
  for (std::size_t i = 0; i < 3; ++i) {
    // A position is rounded, which can take it just past an edge.
    const Point edge = normalized(corners[(i + 1) % 3] - corners[i]);
    if (dot(cross(edge, along * to_face - corners[i]), facing) < -4 * kPositionStep) {
      return std::nullopt;
    }
  }
  return Wall{along, logged(-to_face)};
}

void write_rotations(Candidates& rows, std::span<const Seated> instances) {
  for (std::size_t i = 0; i < instances.size(); ++i) {
    write_rotation(rows, i, instances[i].rotation);
  }
}

}  // namespace

Quat realigned(const Quat& rotation, const Point& from, const Point& to) {
  return tipped(tipped(rotation, from, kStraightUp), kStraightUp, to);
}

std::optional<Wall> wall_near(const Ground& ground, const Point& point, double reach,
                              const std::optional<Point>& normal) {
  const auto* surfaces = dynamic_cast<const surface::SurfaceGround*>(&ground);
  std::optional<Wall> nearest;
  // Most are on their walls, so the search starts small.
  for (double radius = std::min(0.02, reach); surfaces != nullptr;
       radius = std::min(4 * radius, reach)) {
    const Point corner{radius, radius, radius};
    for (const surface::Part& part : surfaces->parts()) {
      part.mesh->find({point - corner, point + corner}, [&](std::uint32_t triangle) {
        const std::optional<Wall> wall = wall_of(part.mesh->corners(triangle, point), normal);
        if (wall && std::abs(wall->distance) < (nearest ? std::abs(nearest->distance) : radius)) {
          nearest = wall;
        }
        return false;
      });
    }
    if (nearest || radius >= reach) {
      break;
    }
  }
  return nearest;
}

Quat rotation_in(const Candidates& rows, std::size_t row) {
  return {rows.rotation_x[row], rows.rotation_y[row], rows.rotation_z[row], rows.rotation_w[row]};
}

void write_rotation(Candidates& rows, std::size_t row, const Quat& rotation) {
  rows.write(rows.rotation_x)[row] = rotation.x;
  rows.write(rows.rotation_y)[row] = rotation.y;
  rows.write(rows.rotation_z)[row] = rotation.z;
  rows.write(rows.rotation_w)[row] = rotation.w;
}

Seating::Seating(const SceneInputs& scene, const LayerPlan& plan)
    : plan_{.ground = plan.ground,
            .assets = plan.assets,
            .styles = plan.styles,
            .largest_footprint = plan.largest_footprint,
            .largest_size = plan.largest_size} {
  for (PoseStyle& style : plan_.styles) {
    style.yaw = {};
    style.tilt = 0;
    style.max_sink = kFarthestHeight;
  }
  mean_slope_ = make_mean_slope_step(plan_);
  turn_ = make_rotation_step(plan_);
  lower_ = make_sink_rule(plan_);
  lay_ = rests(plan_) ? make_rest_rule(scene, plan_, kFarthestHeight)
                      : make_lying_rule(scene, plan_, nullptr);
}

void Seating::seat(const Box& box, std::span<Seated> instances, Workspace& space) const {
  const auto lies = [&](const Seated& one) {
    return rests(plan_) || (plan_.styles[one.asset].lying && !one.on_disc);
  };
  for (const bool laid : {false, true}) {
    std::vector<Seated> some;
    const auto is_one = [&](const Seated& one) { return lies(one) == laid; };
    std::ranges::copy_if(instances, std::back_inserter(some), is_one);
    seat_alike(box, some, laid, space);
    for (auto seated = some.begin(); Seated & one : instances) {
      one = is_one(one) ? *seated++ : one;
    }
  }
}

void Seating::seat_alike(const Box& box, std::span<Seated> instances, bool laid,
                         Workspace& space) const {
  if (instances.empty()) {
    return;
  }
  Work work{plan_, box, space.rows(), space, space.scratch()};
  Candidates& rows = work.rows;
  start_rows(rows, instances.size());
  for (std::size_t i = 0; i < instances.size(); ++i) {
    set_row(work, i, instances[i].x, instances[i].z, 0);
  }
  sample_ground(work);
  for (std::size_t i = 0; i < instances.size(); ++i) {
    Seated& one = instances[i];
    one.ground = rows.y[i];
    rows.write(rows.noise)[i] = 0;
    rows.write(rows.asset)[i] = rows.write(rows.style)[i] = one.asset;
    rows.write(rows.scale_x)[i] = one.scale.x;
    rows.write(rows.scale_y)[i] = one.scale.y;
    rows.write(rows.scale_z)[i] = one.scale.z;
    rows.write(rows.footprint)[i] =
        static_cast<float>(plan_.styles[one.asset].footprint) * std::max(one.scale.x, one.scale.z);
  }
  laid ? lay(work, instances) : align(work, instances);
  for (std::size_t i = 0; i < instances.size(); ++i) {
    instances[i].supported = rows.factor[i] > 0;
    instances[i].y = rows.y[i];
  }
}

// The rotation step says where the layer points an instance on the present slope, and on the old.
void Seating::align(Work& work, std::span<Seated> instances) const {
  Candidates& rows = work.rows;
  std::vector<MapPoint> slopes(instances.size());
  if (mean_slope_) {
    mean_slope_->apply(work);
  }
  turn_->apply(work);
  for (std::size_t i = 0; i < instances.size(); ++i) {
    instances[i].up = normalized(rotated(rotation_in(rows, i), kStraightUp));
    slopes[i] = logged_slope(rows.gradient_x[i], rows.gradient_z[i]);
    const MapPoint old = instances[i].slope.value_or(slopes[i]);
    rows.gradient_x[i] = static_cast<float>(old.x);
    rows.gradient_z[i] = static_cast<float>(old.z);
  }
  turn_->apply(work);
  for (std::size_t i = 0; i < instances.size(); ++i) {
    Seated& one = instances[i];
    const bool aligns = plan_.styles[one.asset].align > 0;
    if (aligns && one.straighten) {
      const double yaw = 2 * portable::atan2_degrees(one.rotation.y, one.rotation.w);
      one.rotation = tipped(turned({}, kStraightUp, yaw), kStraightUp, one.up);
    } else if (aligns && one.slope.value_or(slopes[i]) != slopes[i]) {
      one.rotation = realigned(one.rotation, rotated(rotation_in(rows, i), kStraightUp), one.up);
    }
    one.slope = slopes[i];
    rows.gradient_x[i] = static_cast<float>(slopes[i].x);
    rows.gradient_z[i] = static_cast<float>(slopes[i].z);
  }
  write_rotations(rows, instances);
  if (lower_) {
    lower_->apply(work);
  }
}

// The rest rule lays each on the plane that fits the ground, whose slope is the one that counts.
void Seating::lay(Work& work, std::span<Seated> instances) const {
  constexpr double kLeastLean = 1e-3;  // Radians; less is the rounding of a slope.
  write_rotations(work.rows, instances);
  lay_->apply(work);
  for (std::size_t i = 0; i < instances.size(); ++i) {
    Seated& one = instances[i];
    const Quat lying = rotation_in(work.rows, i);
    one.up = normalized(rotated(lying, kStraightUp));
    const MapPoint slope = logged_slope(-one.up.x / one.up.y, -one.up.z / one.up.y);
    const MapPoint old = std::exchange(one.slope, slope).value_or(slope);
    const bool leans = length(rotated(one.rotation, kStraightUp) - normal_of(old)) > kLeastLean;
    if (one.straighten || (old != slope && !leans)) {
      one.rotation = lying;
    } else if (old != slope) {
      one.rotation = realigned(one.rotation, normal_of(old), one.up);
    }
  }
}

}  // namespace strew
