// Wind for plants baked by `strew bake wind`. GLSL ES 3.00 or GLSL 3.30; see docs/wind.md.
//
//   StrewWindVertex v = strew_wind_vertex(position, uv2, uv3, uv4, uv5, uv6, uv7);
//   world += strew_wind_offset(wind, v, mat3(to_world), origin, phase, camera_distance, time);
#ifndef STREW_WIND_INCLUDED
#define STREW_WIND_INCLUDED

#ifndef STREW_WIND_UP
#define STREW_WIND_UP vec3(0.0, 1.0, 0.0)
#endif

// The fields of strew::bake::Wind.
struct StrewWind {
  vec3 direction;
  float strength, bend, sway, flutter, frequency;
  float gustiness, gust_length, gust_speed, fade_from, fade_to;
};

struct StrewWindVertex {
  vec3 position, pivot, anchor;
  float sway, flutter, phase, pivot_sway, lever;
};

StrewWind strew_wind_default() {
  return StrewWind(vec3(1.0, 0.0, 0.0), 1.0, 12.0, 0.15, 0.12, 0.4, 0.6, 30.0, 6.0, 80.0, 120.0);
}

// From the six UV sets of the default layout, as glTF stores them.
StrewWindVertex strew_wind_vertex(vec3 position, vec2 uv2, vec2 uv3, vec2 uv4, vec2 uv5, vec2 uv6,
                                  vec2 uv7) {
  return StrewWindVertex(position, vec3(uv4, uv5.x), vec3(uv6, uv7.x), uv2.x, uv2.y, uv3.x, uv5.y,
                         uv7.y);
}

// Like a cosine of period 1.
float strew_wind_wave(float x) {
  float ramp = abs(2.0 * fract(x) - 1.0);
  return 2.0 * ramp * ramp * (3.0 - 2.0 * ramp) - 1.0;
}

// What turning `arm` about `angle`, an axis as long as the turn in radians, adds to it.
vec3 strew_wind_turn(vec3 arm, vec3 angle) {
  vec3 h = angle * 0.5;
  vec3 across = cross(h, arm);
  return (across + cross(h, across)) * (2.0 / (1.0 + dot(h, h)));
}

// From 0 in a lull to 1 at the height of a gust.
float strew_wind_gust(StrewWind wind, vec3 place, float time) {
  float size = max(wind.gust_length, 1e-3);
  float along = (dot(place, wind.direction) - wind.gust_speed * time) / size;
  float across = dot(place, cross(STREW_WIND_UP, wind.direction)) / size;
  float front = strew_wind_wave(along + 0.2 * strew_wind_wave(across * 0.6));
  float eddy = strew_wind_wave(along * 2.3 + across * 1.1);
  return 0.5 + 0.35 * front + 0.15 * eddy;
}

// What to add to the vertex's world position. `to_world` turns and scales the mesh. `origin`,
// `phase` and `camera_distance` belong to the whole plant, and must not differ between its meshes.
vec3 strew_wind_offset(StrewWind wind, StrewWindVertex v, mat3 to_world, vec3 origin, float phase,
                       float camera_distance, float time) {
  float fade = clamp((wind.fade_to - camera_distance) / max(wind.fade_to - wind.fade_from, 1e-3),
                     0.0, 1.0);
  float force = wind.strength * fade * fade * (3.0 - 2.0 * fade) *
                (1.0 - wind.gustiness * (1.0 - strew_wind_gust(wind, origin, time)));
  if (force <= 0.0 || v.sway <= 0.0) {
    return vec3(0.0);
  }
  vec3 up = STREW_WIND_UP;
  vec3 side = cross(up, wind.direction);
  float beat = time * wind.frequency + phase;

  // The main bend: one axis for the whole plant.
  vec3 bend = (side * (0.68 + 0.3 * strew_wind_wave(beat)) +
               wind.direction * (0.15 * strew_wind_wave(beat * 0.7 + phase))) *
              (force * wind.bend * 0.017453292);

  // The sway of a frond, or of a branch and all that it carries.
  float limb = fract(floor(v.phase * 255.0 + 0.5) / 16.0);
  vec3 swing = (wind.direction * (0.5 * strew_wind_wave(beat * 1.9 + limb * 3.0)) +
                up * (0.7 * strew_wind_wave(beat * 2.3 + limb)) +
                side * (0.5 * strew_wind_wave(beat * 1.5 + limb * 5.0))) *
               (v.lever < 0.0 ? 0.0 : force * wind.sway);

  // Flutter, which runs along a leaf as a ripple.
  float along = max(v.sway - v.pivot_sway, 0.0);
  vec3 own = v.position - v.pivot;
  float ripple = v.phase - along + 0.3 * (own.x + own.z) / max(length(own), 1e-12);
  vec3 shiver = (wind.direction * (0.5 * strew_wind_wave(beat * 6.1 + ripple)) +
                 up * (0.7 * strew_wind_wave(beat * 7.9 + ripple + v.phase)) +
                 side * (0.5 * strew_wind_wave(beat * 4.7 + ripple - v.phase * 3.0))) *
                (force * wind.flutter * v.flutter / (1.0 + 4.0 * along));

  // The stems below carry the pivot, and the vertex stays on its sphere about that.
  vec3 arm = to_world * own;
  float radius = length(arm);
  vec3 carried = strew_wind_turn(to_world * (v.pivot - v.anchor), bend * v.pivot_sway) +
                 swing * (v.lever * length(to_world[1]));
  vec3 push = swing * (along * (0.3 + 0.7 * v.flutter)) + shiver;
  vec3 moved = arm + strew_wind_turn(arm, bend * v.sway) + push * radius;
  return carried + (moved * (radius / max(length(moved), 1e-12)) - arm);
}

#endif
