// The wind function. Change bindings/shaders/strew_wind.glsl and strew_wind.hlsl with it.

#include "bake/plant/pieces.hpp"

namespace strew::bake {
using namespace plant;
namespace {

constexpr float kRadiansPerDegree = 0.017453292F;
constexpr float kTiny = 1e-20F;

float fraction(float x) { return x - std::floor(x); }

float smooth(float x) { return x * x * (3 - 2 * x); }

// Like a cosine of period 1, but the same on every GPU.
float wave(float x) { return 2 * smooth(std::abs(2 * fraction(x) - 1)) - 1; }

// What turning `arm` about `angle`, an axis as long as the turn in radians, adds to it. Cayley's
// form needs no sine, and is a true rotation however large the angle.
Vec3 turn(Vec3 arm, Vec3 angle) {
  const Vec3 half = angle * 0.5F;
  const Vec3 across = cross(half, arm);
  return (across + cross(half, across)) * (2 / (1 + dot(half, half)));
}

Vec3 to_world(const WindInstance& instance, Vec3 v) {
  const Vec3 scaled{v.x * instance.scale.x, v.y * instance.scale.y, v.z * instance.scale.z};
  const Vec3 axis{instance.rotation.x, instance.rotation.y, instance.rotation.z};
  const Vec3 across = cross(axis, scaled);
  return scaled + (across * instance.rotation.w + cross(axis, across)) * 2;
}

// A wandering vector, no longer than 1, from three points of the wave.
Vec3 wander(const Wind& wind, float downwind, float upward, float sideways) {
  return wind.direction * (0.5F * wave(downwind)) + kUp * (0.7F * wave(upward)) +
         cross(kUp, wind.direction) * (0.5F * wave(sideways));
}

float flutter_share(const WindVertex& v, float along) { return v.flutter / (1 + 4 * along); }

}  // namespace

WindVertex wind_vertex(const Model& model, const Plant& plant, std::size_t primitive,
                       std::size_t vertex) {
  const PlantVertex& baked = plant.vertices.at(primitive).at(vertex);
  const PlantPart& part = plant.parts.at(baked.part);
  return {.position = model.primitives.at(primitive).positions.at(vertex),
          .pivot = part.pivot,
          .anchor = part.anchor,
          .sway = baked.sway,
          .flutter = baked.flutter,
          .phase = part.phase,
          .pivot_sway = part.pivot_sway,
          .lever = part.lever};
}

float wind_gust(const Wind& wind, Vec3 place, float time) {
  const float size = std::max(wind.gust_length, 1e-3F);
  const float along = (dot(place, wind.direction) - wind.gust_speed * time) / size;
  const float across = dot(place, cross(kUp, wind.direction)) / size;
  const float front = wave(along + 0.2F * wave(across * 0.6F));
  const float eddy = wave(along * 2.3F + across * 1.1F);
  return 0.5F + 0.35F * front + 0.15F * eddy;
}

Vec3 wind_offset(const Wind& wind, const WindInstance& instance, const WindVertex& vertex,
                 float time) {
  const float fade = smooth(share(wind.fade_to - instance.camera_distance,
                                  std::max(wind.fade_to - wind.fade_from, 1e-3F)));
  const float force =
      wind.strength * fade * (1 - wind.gustiness * (1 - wind_gust(wind, instance.origin, time)));
  if (force <= 0 || vertex.sway <= 0) {
    return {};
  }
  const float beat = time * wind.frequency + instance.phase;

  const Vec3 bend = (cross(kUp, wind.direction) * (0.68F + 0.3F * wave(beat)) +
                     wind.direction * (0.15F * wave(beat * 0.7F + instance.phase))) *
                    (force * wind.bend * kRadiansPerDegree);

  const float limb = fraction(std::floor(vertex.phase * 255 + 0.5F) / 16);
  const Vec3 swing =
      wander(wind, beat * 1.9F + limb * 3, beat * 2.3F + limb, beat * 1.5F + limb * 5) *
      (vertex.lever < 0 ? 0 : force * wind.sway);

  // No normal is used: copies of a vertex along a hard edge would part.
  const float along = std::max(vertex.sway - vertex.pivot_sway, 0.0F);
  const Vec3 own = vertex.position - vertex.pivot;
  const float ripple = vertex.phase - along + 0.3F * (own.x + own.z) / std::max(length(own), kTiny);
  const Vec3 shiver = wander(wind, beat * 6.1F + ripple, beat * 7.9F + ripple + vertex.phase,
                             beat * 4.7F + ripple - vertex.phase * 3) *
                      (force * wind.flutter * flutter_share(vertex, along));

  const Vec3 arm = to_world(instance, own);
  const float radius = length(arm);
  const Vec3 carried =
      turn(to_world(instance, vertex.pivot - vertex.anchor), bend * vertex.pivot_sway) +
      swing * (vertex.lever * std::abs(instance.scale.y));
  const Vec3 moved = arm + turn(arm, bend * vertex.sway) +
                     (swing * swing_share(along, vertex.flutter) + shiver) * radius;
  return carried + (moved * (radius / std::max(length(moved), kTiny)) - arm);
}

float wind_reach(const Model& model, const Plant& plant, const Wind& wind) {
  const float force = std::abs(wind.strength);
  const float bend = force * std::abs(wind.bend) * kRadiansPerDegree;
  float reach = 0;
  for (std::size_t p = 0; p < model.primitives.size(); ++p) {
    for (std::size_t i = 0; i < model.primitives[p].positions.size(); ++i) {
      const WindVertex v = wind_vertex(model, plant, p, i);
      const float along = std::max(v.sway - v.pivot_sway, 0.0F);
      const float swing = v.lever < 0 ? 0 : force * std::abs(wind.sway);
      const float push = swing * swing_share(along, v.flutter) +
                         force * std::abs(wind.flutter) * flutter_share(v, along);
      // A push of p radii turns the arm by at most asin p, whose chord is under p (1 + p^2).
      const float own = std::min(bend * v.sway + push * (1 + push * push), 2.0F);
      reach = std::max(reach, bend * v.pivot_sway * distance(v.pivot, v.anchor) + swing * v.lever +
                                  own * distance(v.position, v.pivot));
    }
  }
  return reach;
}

}  // namespace strew::bake
