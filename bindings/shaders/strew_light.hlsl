// Ray-marched light for alpha cards, as strew::bake::light_card gives; see docs/trails.md.
// HLSL, shader model 4 or later. Directions are in the image's axes: +X is right, +Y is down and
// +Z is toward the viewer.
//
//   float left = strew_light_transmittance(sprite, bilinear, uv, frame, to_light, 0.25, 32, 2.0);
//   float gain = strew_light_backlight(view, to_light, 2.0, 4.0);
//   float3 lit = strew_light_shade(albedo, left * gain, light_color, ambient);
//
// `sprite` is filtered bilinearly, and its top row is at v = 0. `frame` is (u0, v0, u1, v1): a
// flipbook's frame, or (0, 0, 1, 1).
#ifndef STREW_LIGHT_HLSL
#define STREW_LIGHT_HLSL

// The share of the light that reaches `uv`. `reach` is a share of the frame's longer side.
float strew_light_transmittance(Texture2D sprite, SamplerState bilinear, float2 uv, float4 frame,
                                float3 to_light, float reach, int steps, float density) {
  float2 size;
  sprite.GetDimensions(size.x, size.y);
  float2 first = frame.xy * size + 0.5;
  float2 last = frame.zw * size - 0.5;
  float2 texels = last - first + 1.0;
  float3 direction = normalize(to_light);
  float2 stride = direction.xy * reach * max(texels.x, texels.y) / float(steps);
  // Light from the viewer's side reaches what is seen after half of the card's thickness.
  float per_step = density * (1.0 - 0.5 * max(direction.z, 0.0)) / float(steps);
  float left = 1.0;
  for (int i = 0; i < steps; ++i) {
    float2 place = uv * size + (float(i) + 0.5) * stride;
    // As if empty texels lay around the frame, in place of its neighbours.
    float2 inside = clamp(place, first, last);
    float2 cover = max(1.0 - abs(place - inside), 0.0);
    float alpha = saturate(sprite.SampleLevel(bilinear, inside / size, 0.0).a) * cover.x * cover.y;
    left *= max(1.0 - per_step * alpha, 0.0);
  }
  return left;
}

// Blends the baked six-way maps, in place of the march.
float strew_light_six_way(float3 right_top_back, float3 left_bottom_front, float3 to_light) {
  float3 toward = normalize(to_light) * float3(1.0, -1.0, -1.0);
  return dot(lerp(left_bottom_front, right_top_back, step(0.0, toward)), toward * toward);
}

// How many times brighter the light is for a camera that looks along `view`.
float strew_light_backlight(float3 view, float3 to_light, float strength, float sharpness) {
  float facing = dot(normalize(view), normalize(to_light));
  return 1.0 + (facing > 0.0 ? strength * pow(facing, sharpness) : 0.0);
}

// All colours are linear.
float3 strew_light_shade(float3 albedo, float light, float3 light_color, float3 ambient) {
  return albedo * (ambient + light_color * light);
}

#endif
