#include "bake/trails/track.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace strew::bake {
namespace {

constexpr double kMostBrushesAlive = 1e5;

void check_curve(const Actor& actor) {
  if ((actor.fade == Fade::curve) == actor.curve.empty()) {
    throw Error(ErrorKind::usage, "fade",
                actor.curve.empty() ? "the curve has no points" : "the curve would not be used",
                "give either a named fade or a curve with points");
  }
  for (std::size_t i = 0; i < actor.curve.size(); ++i) {
    const std::string place = fmt::format("fade[{}]", i);
    check_within(place, actor.curve[i].age, 0, 1);
    check_within(place, actor.curve[i].opacity, 0, 1);
    if (i > 0 && actor.curve[i].age <= actor.curve[i - 1].age) {
      throw Error(ErrorKind::usage, place, "its age is no greater than the one before",
                  "list the points by rising age, from 0 to 1");
    }
  }
}

void check_actor(const Actor& actor) {
  check_within("rate", actor.rate, 0.001, 10000);
  check_within("diameter", actor.diameter, 0.001, 10000);
  check_within("lifetime", actor.lifetime, 0.001, 1e6);
  if (actor.rate * actor.lifetime > kMostBrushesAlive) {
    throw Error(ErrorKind::usage, "lifetime",
                fmt::format("{:g} brushes would be alive at once, and the most is {:g}",
                            actor.rate * actor.lifetime, kMostBrushesAlive),
                "lower the lifetime or the rate");
  }
  check_curve(actor);
}

double curve_at(const std::vector<FadePoint>& curve, double age) {
  const auto after = std::partition_point(curve.begin(), curve.end(),
                                          [&](const FadePoint& point) { return point.age < age; });
  if (after == curve.begin() || after == curve.end()) {
    return after == curve.begin() ? curve.front().opacity : curve.back().opacity;
  }
  const FadePoint& before = *(after - 1);
  return before.opacity +
         (after->opacity - before.opacity) * (age - before.age) / (after->age - before.age);
}

// The bias keeps round numbers away from the halfway points, where rounding errors would decide.
MapPoint rounded(MapPoint point, double step) {
  constexpr double kHalf = 0.5001;
  return {std::floor(point.x / step + kHalf) * step, std::floor(point.z / step + kHalf) * step};
}

}  // namespace

Track::Track(Actor actor) : actor_(std::move(actor)), sampler_(actor_.brush) {
  check_actor(actor_);
  const std::vector<Waypoint> path = std::exchange(actor_.path, {});
  for (std::size_t i = 0; i < path.size(); ++i) {
    try {
      extend(path[i]);
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("path[{}]", i), error.message().problem,
                  error.message().fix);
    }
  }
}

bool Track::extend(const Waypoint& waypoint) {
  check_within("time", waypoint.time, -kLatest, kLatest);
  check_within("position", waypoint.position.x, -kFarthest, kFarthest);
  check_within("position", waypoint.position.z, -kFarthest, kFarthest);
  check_within("heading", waypoint.heading.value_or(0), -1e6, 1e6);
  Step step{waypoint};
  bool turned = false;
  if (!steps_.empty()) {
    const Waypoint& last = steps_.back().waypoint;
    if (waypoint.time < last.time) {
      throw Error(ErrorKind::usage, "time",
                  fmt::format("the time goes back from {} to {}", last.time, waypoint.time),
                  "give an actor's waypoints in the order of their times");
    }
    const MapPoint way = waypoint.position - last.position;
    const double distance = length(way);
    const bool walks = distance > 0 && !waypoint.jump;
    if (distance == 0 && waypoint.time == last.time) {
      return false;  // The game is paused.
    }
    step.facing = walks ? MapPoint{way.x / distance, way.z / distance} : steps_.back().facing;
    turned = walks && !std::exchange(has_moved_, true);
  }
  for (std::size_t i = 0; turned && i < steps_.size(); ++i) {
    steps_[i].facing = steps_[i].waypoint.heading ? steps_[i].facing : step.facing;
  }
  if (waypoint.heading) {
    step.facing = facing_of(*waypoint.heading);
  }
  steps_.push_back(step);
  return turned;
}

void Track::forget_before(double time) {
  while (steps_.size() > 2 && has_faded(steps_[1].waypoint.time, time)) {
    steps_.pop_front();
  }
}

Track::Pose Track::pose_at(double time) const {
  const auto next = std::partition_point(steps_.begin(), steps_.end() - 1, [&](const Step& step) {
    return step.waypoint.time < time - kSameTime;
  });
  const Waypoint& to = next->waypoint;
  Pose pose{{time, to.position, next->facing}};
  if (next != steps_.begin() && time < to.time - kSameTime) {
    const Waypoint& from = (next - 1)->waypoint;
    const double share = to.jump ? 0 : (time - from.time) / (to.time - from.time);
    pose.on_ground = !to.jump;
    pose.drop.position = from.position + (to.position - from.position) * share;
    if (from.heading && to.heading) {
      const double shortest_turn = std::remainder(*to.heading - *from.heading, 360);
      pose.drop.facing = facing_of(*from.heading + share * shortest_turn);
    }
  }
  pose.drop.position = rounded(pose.drop.position, kPositionStep);
  pose.drop.facing = rounded(pose.drop.facing, 1.0 / 65536);
  return pose;
}

void Track::take_drops(double time, std::vector<Drop>& drops) {
  if (steps_.empty()) {
    return;
  }
  const double from = std::max(time - actor_.lifetime, steps_.front().waypoint.time - kSameTime);
  const double until = std::min(time, steps_.back().waypoint.time) + kSameTime;
  const auto first = static_cast<std::int64_t>(std::ceil(from * actor_.rate));
  const auto last = static_cast<std::int64_t>(std::floor(until * actor_.rate));
  for (auto period = std::max(first, next_drop_.value_or(first)); period <= last; ++period) {
    const Pose pose = pose_at(static_cast<double>(period) / actor_.rate);
    if (pose.on_ground && !has_faded(pose.drop.time, time)) {
      drops.push_back(pose.drop);
    }
    next_drop_ = period + 1;
  }
}

std::optional<MapPoint> Track::position_at(double time) const {
  return steps_.empty() ? std::nullopt : std::optional(pose_at(time).drop.position);
}

bool Track::is_over(double time) const {
  return steps_.empty() || has_faded(steps_.back().waypoint.time + 2 * kSameTime, time);
}

double Track::opacity(double dropped, double time) const {
  const double age = std::clamp((time - dropped) / actor_.lifetime, 0.0, 1.0);
  switch (actor_.fade) {
    case Fade::linear:
      return 1 - age;
    case Fade::ease_in:
      return 1 - age * age;
    case Fade::ease_out:
      return (1 - age) * (1 - age);
    case Fade::curve:
      break;
  }
  return curve_at(actor_.curve, age);
}

}  // namespace strew::bake
