// Bends plants by a direction field, as strew::bake::bend does; see docs/trails.md.
// HLSL, shader model 4 or later. Space is the world's: +Y up, metres.
//
//   float3 pivot = baked ? world_pivot : strew_bend_default_pivot(position, STREW_BEND_PIVOT_DROP);
//   float3 turn = strew_bend_turn(field, bilinear, window, pivot, sway, STREW_BEND_MAX_ANGLE,
//                               STREW_BEND_EDGE_FADE);
//   position += strew_bend_offset(position - pivot, turn);
//   normal += strew_bend_offset(normal, turn);
//
// `field` is linear data, filtered bilinearly and clamped, whose top row is at v = 0.
// `window` is (x0, z0, x1, z1).
#ifndef STREW_BEND_HLSL
#define STREW_BEND_HLSL

static const float STREW_BEND_MAX_ANGLE = 72.0;  // Degrees.
static const float STREW_BEND_PIVOT_DROP = 0.8;  // Metres.
static const float STREW_BEND_EDGE_FADE = 0.1;   // The share of the window at each edge.

// The direction that a texel holds. A channel within one 8-bit step of 0.5 is exactly 0.
float2 strew_bend_decode(float2 stored) {
  float2 direction = 2.0 * stored - 1.0;
  return clamp(direction, -1.0, 1.0) * (1.0 - step(abs(direction), 2.0 / 255.0));
}

// For a vertex with no baked pivot.
float3 strew_bend_default_pivot(float3 position, float drop) {
  return position - float3(0.0, drop, 0.0);
}

// `source` is 0 for the baked sway, or 1 to 4 for the colour's red, green, blue or alpha.
float strew_bend_weight(float sway, float4 color, int source) {
  return source == 0 ? sway : color[max(source - 1, 0)];
}

// From one sample of the field: the direction to tip toward (x, z), and the angle in radians.
float3 strew_bend_turn(Texture2D field, SamplerState bilinear, float4 window, float3 pivot,
                       float weight, float max_angle, float edge_fade) {
  float2 uv = (pivot.xz - window.xy) / (window.zw - window.xy);
  float2 direction = strew_bend_decode(field.SampleLevel(bilinear, uv, 0.0).rg);
  float2 edge = smoothstep(0.0, max(edge_fade, 1e-6), min(uv, 1.0 - uv));
  float push = length(direction);
  float angle = radians(max_angle) * min(push, 1.0) * clamp(weight, 0.0, 1.0) * edge.x * edge.y;
  return float3(direction / max(push, 1e-6), angle);
}

// What the turn adds to `arm`: a normal, or a position measured from the pivot.
float3 strew_bend_offset(float3 arm, float3 turn) {
  // By half angles, so that no turn is exactly no offset.
  float half_sine = sin(0.5 * turn.z);
  float sine = 2.0 * half_sine * cos(0.5 * turn.z);
  float versine = 2.0 * half_sine * half_sine;
  float along = dot(arm.xz, turn.xy);
  float2 across = turn.xy * (arm.y * sine - along * versine);
  return float3(across.x, -arm.y * versine - along * sine, across.y);
}

#endif
