// Ray-marched light for alpha cards, as strew::bake::light_card gives; see docs/trails.md.
// GLSL ES 3.00 or GLSL 3.30. Directions are in the image's axes: +X is right, +Y is down and +Z is
// toward the viewer.
//
//   float left = strew_light_transmittance(sprite, uv, frame, to_light, 0.25, 32, 2.0);
//   float gain = strew_light_backlight(view, to_light, 2.0, 4.0);
//   vec3 lit = strew_light_shade(albedo, left * gain, light_color, ambient);
//
// `sprite` is filtered bilinearly, and its top row is at v = 0. `frame` is (u0, v0, u1, v1): a
// flipbook's frame, or (0, 0, 1, 1).
#ifndef STREW_LIGHT_GLSL
#define STREW_LIGHT_GLSL

// The share of the light that reaches `uv`. `reach` is a share of the frame's longer side.
float strew_light_transmittance(highp sampler2D sprite, vec2 uv, vec4 frame, vec3 to_light,
                                float reach, int steps, float density) {
  vec2 size = vec2(textureSize(sprite, 0));
  vec2 first = frame.xy * size + 0.5;
  vec2 last = frame.zw * size - 0.5;
  vec2 texels = last - first + 1.0;
  vec3 direction = normalize(to_light);
  vec2 stride = direction.xy * reach * max(texels.x, texels.y) / float(steps);
  // Light from the viewer's side reaches what is seen after half of the card's thickness.
  float per_step = density * (1.0 - 0.5 * max(direction.z, 0.0)) / float(steps);
  float left = 1.0;
  for (int i = 0; i < steps; ++i) {
    vec2 place = uv * size + (float(i) + 0.5) * stride;
    // As if empty texels lay around the frame, in place of its neighbours.
    vec2 inside = clamp(place, first, last);
    vec2 cover = max(1.0 - abs(place - inside), 0.0);
    float alpha = clamp(textureLod(sprite, inside / size, 0.0).a, 0.0, 1.0) * cover.x * cover.y;
    left *= max(1.0 - per_step * alpha, 0.0);
  }
  return left;
}

// Blends the baked six-way maps, in place of the march.
float strew_light_six_way(vec3 right_top_back, vec3 left_bottom_front, vec3 to_light) {
  vec3 toward = normalize(to_light) * vec3(1.0, -1.0, -1.0);
  return dot(mix(left_bottom_front, right_top_back, step(0.0, toward)), toward * toward);
}

// How many times brighter the light is for a camera that looks along `view`.
float strew_light_backlight(vec3 view, vec3 to_light, float strength, float sharpness) {
  float facing = dot(normalize(view), normalize(to_light));
  return 1.0 + (facing > 0.0 ? strength * pow(facing, sharpness) : 0.0);
}

// All colours are linear.
vec3 strew_light_shade(vec3 albedo, float light, vec3 light_color, vec3 ambient) {
  return albedo * (ambient + light_color * light);
}

#endif
