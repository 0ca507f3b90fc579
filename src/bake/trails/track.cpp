// Brushes, and the tracks along which actors drop them.
#include "bake/trails/track.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "math/portable_math.hpp"
#include "strew/error.hpp"

namespace strew::bake {
// Direction brushes: their shapes, painted ones, and their images.
namespace {

// Half the width of a ring's band, as a share of its radius.
constexpr float kRingHalfWidth = 0.3F;

float norm(float x, float z) { return std::sqrt(x * x + z * z); }

double decode_component(float stored) {
  constexpr double kRestBand = 2.0 / 255;  // One 8-bit step of the stored value.
  const double component = 2.0 * stored - 1;
  return std::abs(component) > kRestBand ? std::clamp(component, -1.0, 1.0) : 0;
}

Image canvas_for(const Brush& brush, int size) {
  if (!brush.image || std::fmod(brush.rotation, 90) != 0) {
    return rest_image(size, size);
  }
  const double scale = 1.0 * size / std::max(brush.image->columns, brush.image->rows);
  const int columns = std::max(1, static_cast<int>(std::lround(brush.image->columns * scale)));
  const int rows = std::max(1, static_cast<int>(std::lround(brush.image->rows * scale)));
  return std::fmod(brush.rotation, 180) == 0 ? rest_image(columns, rows)
                                             : rest_image(rows, columns);
}

void store(const BrushTexel& texel, float* values) {
  values[0] = encode_component(texel.x);
  values[1] = encode_component(texel.z);
  values[3] = texel.opacity;
}

bool is_opaque(const Image& image) {
  for (std::size_t i = 3; image.channels == 4 && i < image.values.size(); i += 4) {
    if (image.values[i] < 1) {
      return false;
    }
  }
  return true;
}

}  // namespace

void check_within(std::string_view name, double value, double least, double most) {
  if (!(value >= least && value <= most)) {
    throw Error(ErrorKind::usage, std::string(name), fmt::format("{} is out of range", value),
                fmt::format("give a number from {} to {}", least, most));
  }
}

void check_image(std::string_view name, const Image& image, int channels) {
  if (image.columns < 1 || image.rows < 1 || image.channels < 1 || image.channels > 4 ||
      image.values.size() !=
          static_cast<std::size_t>(image.columns) * image.rows * image.channels) {
    throw Error(ErrorKind::usage, std::string(name),
                fmt::format("{} values do not make {} by {} texels of {} channels",
                            image.values.size(), image.columns, image.rows, image.channels),
                "pass an image with texels, and 1 to 4 values for each");
  }
  if (image.channels < channels) {
    throw Error(ErrorKind::usage, std::string(name), "the image is grey, so it holds no directions",
                "give one with red and green channels");
  }
}

Falloff::Falloff(double hardness) {
  check_within("hardness", hardness, 0.01, 100);
  for (std::size_t step = 0; step < table_.size(); ++step) {
    const double depth = hardness * static_cast<double>(step) / kSteps;
    table_[step] = static_cast<float>(1 - portable::exp(-depth * depth));
  }
}

MapPoint facing_of(double degrees) {
  return {portable::cos_degrees(degrees), -portable::sin_degrees(degrees)};
}

BrushSampler::BrushSampler(const Brush& brush) : brush_(brush), falloff_(brush.hardness) {
  check_within("radius", brush.radius, 0.001, 1);
  check_within("rotation", brush.rotation, -1e6, 1e6);
  check_within("strength", brush.strength, -1, 1);
  rotation_ = facing_of(brush.rotation);
  reach_ = 2 * brush.radius;
  if (brush.image) {
    check_image("image", *brush.image, 3);
    // Filtering carries a painted brush half a texel past each of its edges.
    const double columns = brush.image->columns + 1;
    const double rows = brush.image->rows + 1;
    reach_ = std::sqrt(columns * columns + rows * rows) / (std::max(columns, rows) - 1);
  }
}

// `x` and `z` are in radii.
inline BrushTexel BrushSampler::shape_at(float x, float z) const {
  const float distance = norm(x, z);
  if (distance >= 1) {
    return {};
  }
  const float to_unit = distance > 1e-6F ? 1 / distance : 0;
  const float out_x = x * to_unit;
  const float out_z = z * to_unit;
  switch (brush_.shape) {
    case BrushShape::radial:
      return {out_x, out_z, falloff_(1 - distance)};
    case BrushShape::inward:
      return {-out_x, -out_z, falloff_(1 - distance)};
    case BrushShape::swirl:
      return {-out_z, out_x, falloff_(1 - distance)};
    case BrushShape::directional:
      return {1, 0, falloff_(1 - distance)};
    case BrushShape::ring:
      return {out_x, out_z, falloff_(1 - std::abs((1 - distance) / kRingHalfWidth - 1))};
    case BrushShape::wake:
      break;
  }
  const float half_width = 0.7F - 0.3F * x;  // A narrow bow and a wide stern.
  const float push = norm(1, 4 * z);
  return {1 / push, 4 * z / push, falloff_(1 - norm(x, z / half_width))};
}

// Weighs directions by their opacity, so that what transparent texels hold does not show.
BrushTexel BrushSampler::image_at(double x, double z) const {
  const Image& image = *brush_.image;
  const double half_width = 0.5 * std::max(image.columns, image.rows);
  // Rounded so that a point meant for a texel's centre takes nothing from its neighbours.
  const auto texel_place = [&](double offset, int texels) {
    return std::floor((offset * half_width + 0.5 * (texels - 1)) * 4096 + 0.5) / 4096;
  };
  const double across = texel_place(x, image.columns);
  const double down = texel_place(z, image.rows);
  if (across <= -1 || down <= -1 || across >= image.columns || down >= image.rows) {
    return {};
  }
  const int left = static_cast<int>(across + 1) - 1;
  const int top = static_cast<int>(down + 1) - 1;
  MapPoint sum;
  double opacity = 0;
  for (int row = std::max(top, 0); row < std::min(top + 2, image.rows); ++row) {
    for (int column = std::max(left, 0); column < std::min(left + 2, image.columns); ++column) {
      const float* texel =
          &image.values[(static_cast<std::size_t>(row) * image.columns + column) * image.channels];
      const float alpha = image.channels < 4 ? 1 : (texel[3] > 0 ? std::min(texel[3], 1.0F) : 0);
      const double weight = (1 - std::abs(across - column)) * (1 - std::abs(down - row)) * alpha;
      const MapPoint direction = decode_direction(texel[0], texel[1]);
      sum = sum + direction * weight;
      opacity += weight;
    }
  }
  if (opacity == 0) {
    return {};
  }
  // No longer than 1, so that it can be stored however it is turned.
  const double divisor = std::max(opacity, length(sum));
  return {static_cast<float>(sum.x / divisor), static_cast<float>(sum.z / divisor),
          static_cast<float>(opacity)};
}

void BrushSampler::sample_row(MapPoint first, double step, std::int64_t skipped, int count,
                              MapPoint facing, BrushTexel* texels) const {
  const MapPoint forward = turned(rotation_, facing);
  const MapPoint back{forward.x, -forward.z};
  const MapPoint push = forward * brush_.strength;
  const double to_radii = 1 / reach_;
  for (int i = 0; i < count; ++i) {
    const MapPoint local =
        turned({first.x + static_cast<double>(skipped + i) * step, first.z}, back);
    const BrushTexel texel = brush_.image ? image_at(local.x, local.z)
                                          : shape_at(static_cast<float>(local.x * to_radii),
                                                     static_cast<float>(local.z * to_radii));
    const MapPoint direction = turned({texel.x, texel.z}, push);
    texels[i] = texel.opacity > 0 ? BrushTexel{static_cast<float>(direction.x),
                                               static_cast<float>(direction.z), texel.opacity}
                                  : BrushTexel{};
  }
}

Image rest_image(int columns, int rows) {
  Image image{columns, rows, 4, std::vector<float>(std::size_t{4} * columns * rows, 0.5F)};
  for (std::size_t i = 0; i < image.values.size(); i += 4) {
    image.values[i + 2] = 0;
    image.values[i + 3] = 1;
  }
  return image;
}

std::vector<std::string> brush_shape_names() {
  return {"radial", "inward", "swirl", "directional", "ring", "wake"};
}

Image draw_brush(const Brush& brush, int size) {
  check_within("size", size, 1, kMostTexels);
  const BrushSampler sampler(brush);
  Image image = canvas_for(brush, size);
  const double step = 2.0 / size;
  std::vector<BrushTexel> texels(image.columns);
  float* values = image.values.data();
  for (int row = 0; row < image.rows; ++row) {
    const MapPoint first{0.5 * (1 - image.columns) * step, (row + 0.5 * (1 - image.rows)) * step};
    sampler.sample_row(first, step, 0, image.columns, {1, 0}, texels.data());
    for (const BrushTexel& texel : texels) {
      store(texel, std::exchange(values, values + 4));
    }
  }
  return image;
}

Image brush_from_normal_map(const Image& normal_map, Green green) {
  check_image("normal map", normal_map, 3);
  const bool opaque = is_opaque(normal_map);
  Image brush = rest_image(normal_map.columns, normal_map.rows);
  for (std::size_t i = 0; i < brush.values.size() / 4; ++i) {
    const float* normal = &normal_map.values[i * normal_map.channels];
    const MapPoint direction = decode_direction(normal[0], normal[1]);
    const float outline = direction == MapPoint{} ? 0 : 1;
    store({static_cast<float>(direction.x),
           static_cast<float>(green == Green::up ? -direction.z : direction.z),
           opaque ? outline : normal[3]},
          &brush.values[4 * i]);
  }
  return brush;
}

MapPoint decode_direction(float red, float green) {
  return {decode_component(red), decode_component(green)};
}

Image brush_in(Space space, Image brush) {
  check_image("brush", brush, 3);
  if (space == Space::unity || space == Space::blender) {
    for (std::size_t i = 1; i < brush.values.size(); i += brush.channels) {
      brush.values[i] = 1 - brush.values[i];
    }
  }
  return brush;
}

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
