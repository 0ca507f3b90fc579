// A StandardMaterial3D that moves in wind and bends under trails. StrewPlants makes a variant for
// each set of features, by defining the names below; the uniforms have the material's own names.
shader_type spatial;

#ifndef MODES
#define MODES cull_disabled, diffuse_burley
#define SAMPLING filter_linear_mipmap
#define HAS_WIND
#define HAS_VERTEX_COLOR
#define HAS_ALPHA
#define HAS_ALPHA_SCISSOR
#endif
render_mode MODES;

// Copies of strew_wind.glsl and strew_bend.glsl, under the extension that Godot includes.
#include "strew_wind.gdshaderinc"
#include "strew_bend.gdshaderinc"
#ifdef HAS_IMPOSTOR
#include "strew_impostor.gdshaderinc"
#endif

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white, SAMPLING;
uniform float alpha_scissor_threshold = 0.5;
uniform float alpha_hash_scale = 1.0;
uniform float alpha_antialiasing_edge = 0.3;
uniform float metallic = 0.0;
uniform float metallic_specular = 0.5;
uniform sampler2D metallic_texture : hint_default_white, SAMPLING;
uniform int metallic_texture_channel = 0;
uniform float roughness = 1.0;
uniform sampler2D roughness_texture : hint_default_white, SAMPLING;
uniform int roughness_texture_channel = 0;
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset = vec3(0.0);
uniform vec3 uv2_scale = vec3(1.0);
uniform vec3 uv2_offset = vec3(0.0);
#ifdef HAS_NORMAL
uniform sampler2D normal_texture : hint_normal, SAMPLING;
uniform float normal_scale = 1.0;
#endif
#ifdef HAS_AO
uniform sampler2D ao_texture : hint_default_white, SAMPLING;
uniform int ao_texture_channel = 0;
uniform float ao_light_affect = 0.0;
uniform bool ao_on_uv2 = false;
#endif
#ifdef HAS_EMISSION
uniform vec4 emission : source_color;
uniform sampler2D emission_texture : source_color, hint_default_black, SAMPLING;
uniform float emission_energy_multiplier = 1.0;
uniform int emission_operator = 0;
uniform bool emission_on_uv2 = false;
#endif
#ifdef HAS_BACKLIGHT
uniform vec4 backlight : source_color;
uniform sampler2D backlight_texture : hint_default_black, SAMPLING;
#endif
#ifdef HAS_RIM
uniform float rim = 1.0;
uniform float rim_tint = 0.5;
uniform sampler2D rim_texture : hint_default_white, SAMPLING;
#endif
#ifdef HAS_CLEARCOAT
uniform float clearcoat = 1.0;
uniform float clearcoat_roughness = 0.5;
uniform sampler2D clearcoat_texture : hint_default_white, SAMPLING;
#endif

uniform vec3 wind_direction = vec3(1.0, 0.0, 0.0);  // A level unit vector.
uniform float wind_strength = 1.0;
uniform float wind_bend = 12.0;  // Degrees.
uniform float wind_sway = 0.15;
uniform float wind_flutter = 0.12;
uniform float wind_frequency = 0.4;
uniform float wind_gustiness = 0.6;
uniform float wind_gust_length = 30.0;
uniform float wind_gust_speed = 6.0;
uniform vec2 wind_fade = vec2(80.0, 120.0);

uniform sampler2D bend_field : filter_linear, repeat_disable;
uniform vec4 bend_window = vec4(0.0);  // x0, z0, x1, z1. An empty one bends nothing.
uniform float trail_angle = 72.0;
// Plants up to these heights bend in full, and those half as tall again stand.
uniform float trail_soft_height = 4.0;
uniform float trail_woody_height = 1.0;

uniform float plant_height = 0.0;  // Of the mesh.
uniform bool plant_is_woody = false;
// For a plant that is drawn alone, and has no instance data.
uniform float plant_phase = 0.0;
uniform vec3 plant_tint = vec3(1.0);  // Linear.
uniform vec2 plant_cull = vec2(0.0);  // Where it starts to shrink, and is gone. Zero for never.

#ifdef HAS_IMPOSTOR
uniform sampler2D impostor_colors : source_color, filter_linear_mipmap, repeat_disable;
uniform sampler2D impostor_normals : filter_linear_mipmap, repeat_disable;
uniform vec3 impostor_centre;
uniform vec3 impostor_half_size;
uniform vec3 impostor_numbers;  // The radius, the frames along a side, and a frame's texels.
uniform vec4 impostor_cutoffs0;
uniform vec4 impostor_cutoffs4;
varying vec3 impostor_point;
varying vec3 impostor_toward;
varying flat mat3 impostor_to_view;
varying float impostor_agreement;  // The length of the mean of the normals in a pixel.
#define IMPOSTOR StrewImpostor(impostor_centre, impostor_half_size, impostor_numbers.x, \
    impostor_numbers.y, impostor_numbers.z, impostor_cutoffs0, impostor_cutoffs4)
#endif

// BaseMaterial3D.TextureChannel.
float channel_of(vec4 texel, int channel) {
  return channel == 4 ? (texel.r + texel.g + texel.b) / 3.0 : texel[min(channel, 3)];
}

void vertex() {
  UV = UV * uv1_scale.xy + uv1_offset.xy;
  UV2 = UV2 * uv2_scale.xy + uv2_offset.xy;
  // The Compatibility renderer takes colours as sRGB, and the others as linear.
#ifdef HAS_SRGB_COLOR
  if (!OUTPUT_IS_SRGB) {
    COLOR.rgb = mix(pow((COLOR.rgb + 0.055) / 1.055, vec3(2.4)), COLOR.rgb / 12.92,
                    lessThan(COLOR.rgb, vec3(0.04045)));
  }
#endif
#ifdef HAS_LINEAR_COLOR
  COLOR.rgb *= plant_tint;
#endif

  // In a MultiMesh, this matrix is the instance's own.
  mat3 to_world = mat3(MODEL_MATRIX);
  vec3 origin = MODEL_MATRIX[3].xyz;
  // The main camera even in a shadow pass, so that shadows move with their plants.
  float away = distance(origin, MAIN_CAM_INV_VIEW_MATRIX[3].xyz);
  float phase = INSTANCE_CUSTOM.x + plant_phase;
  StrewWind wind = StrewWind(wind_direction, wind_strength, wind_bend, wind_sway, wind_flutter,
                             wind_frequency, wind_gustiness, wind_gust_length, wind_gust_speed,
                             wind_fade.x, wind_fade.y);

#ifdef HAS_IMPOSTOR
  mat3 to_model = inverse(to_world);
  bool is_parallel = PROJECTION_MATRIX[3][3] == 1.0;
  vec3 eye = is_parallel ? INV_VIEW_MATRIX[2].xyz * 1e4 : INV_VIEW_MATRIX[3].xyz - origin;
  StrewImpostorCorner corner = strew_impostor_corner(IMPOSTOR, VERTEX.xy, to_model * eye);
  VERTEX = corner.position;
  impostor_point = corner.point;
  impostor_toward = corner.toward;
  impostor_to_view = mat3(VIEW_MATRIX) * transpose(to_model);
#ifdef HAS_WIND
  VERTEX += to_model * strew_impostor_sway(IMPOSTOR, wind, corner.point, to_world, origin, phase,
                                           away, TIME);
#endif
#elif defined(HAS_WIND)
  StrewWindVertex v = strew_wind_vertex(VERTEX, CUSTOM0.xy, CUSTOM0.zw, CUSTOM1.xy, CUSTOM1.zw,
                                        CUSTOM2.xy, CUSTOM2.zw);
  vec3 moved = strew_wind_offset(wind, v, to_world, origin, phase, away, TIME);
  float tallest = max(plant_is_woody ? trail_woody_height : trail_soft_height, 1e-3);
  float give = 1.0 - smoothstep(tallest, 1.5 * tallest, plant_height * length(to_world[1]));
  if (bend_window.z > bend_window.x && give > 0.0) {
    vec3 turn = strew_bend_turn(bend_field, bend_window, origin + to_world * v.anchor, v.sway,
                                trail_angle * give, STREW_BEND_EDGE_FADE);
    moved += strew_bend_offset(to_world * (VERTEX - v.anchor) + moved, turn);
    NORMAL += strew_bend_offset(NORMAL * inverse(to_world), turn) * to_world;
  }
  VERTEX += inverse(to_world) * moved;
#endif

  if (plant_cull.y > 0.0) {
    VERTEX *= clamp((plant_cull.y - away) / max(plant_cull.y - plant_cull.x, 1e-3), 0.0, 1.0);
  }
}

void fragment() {
#ifdef HAS_IMPOSTOR
  StrewImpostorSurface seen = strew_impostor_surface(IMPOSTOR, impostor_colors, impostor_normals,
                                                     impostor_point, impostor_toward);
  vec4 color = vec4(seen.color, seen.alpha);
  NORMAL = normalize(impostor_to_view * seen.normal);
  impostor_agreement = length(seen.mean_normal);
#else
  vec4 color = albedo_color * texture(albedo_texture, UV);
#endif
#ifdef HAS_LINEAR_COLOR
  // Multiplied as linear light in every renderer. Compatibility decodes ALBEDO by this curve.
  if (OUTPUT_IS_SRGB) {
    vec3 linear = color.rgb * (color.rgb * (color.rgb * 0.305306011 + 0.682171111) + 0.012522878);
    color.rgb = max(1.055 * pow(max(linear * COLOR.rgb, 0.0), vec3(1.0 / 2.4)) - 0.055, 0.0);
    color.a *= COLOR.a;
  } else {
    color *= COLOR;
  }
#elif defined(HAS_VERTEX_COLOR)
  color *= COLOR;
#endif
  ALBEDO = color.rgb;
  METALLIC = metallic * channel_of(texture(metallic_texture, UV), metallic_texture_channel);
  SPECULAR = metallic_specular;
  ROUGHNESS = roughness * channel_of(texture(roughness_texture, UV), roughness_texture_channel);
#ifdef HAS_IMPOSTOR
  ROUGHNESS = strew_impostor_roughness(seen.mean_normal, ROUGHNESS);
#endif
#ifdef HAS_ALPHA
  ALPHA *= color.a;
#endif
#ifdef HAS_ALPHA_SCISSOR
  ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
#ifdef HAS_ALPHA_HASH
  ALPHA_HASH_SCALE = alpha_hash_scale;
#endif
#ifdef HAS_ALPHA_EDGE
  ALPHA_ANTIALIASING_EDGE = alpha_antialiasing_edge;
  ALPHA_TEXTURE_COORDINATE = UV * vec2(textureSize(albedo_texture, 0));
#endif
#ifdef HAS_NORMAL
  NORMAL_MAP = texture(normal_texture, UV).rgb;
  NORMAL_MAP_DEPTH = normal_scale;
#endif
#ifdef HAS_AO
  AO = channel_of(texture(ao_texture, ao_on_uv2 ? UV2 : UV), ao_texture_channel);
  AO_LIGHT_AFFECT = ao_light_affect;
#endif
#ifdef HAS_EMISSION
  vec3 glow = texture(emission_texture, emission_on_uv2 ? UV2 : UV).rgb;
  EMISSION = (emission_operator == 0 ? emission.rgb + glow : emission.rgb * glow) *
             emission_energy_multiplier;
#endif
#ifdef HAS_BACKLIGHT
  BACKLIGHT = backlight.rgb + texture(backlight_texture, UV).rgb;
#endif
#ifdef HAS_RIM
  vec2 rims = texture(rim_texture, UV).xy;
  RIM = rim * rims.x;
  RIM_TINT = rim_tint * rims.y;
#endif
#ifdef HAS_CLEARCOAT
  vec2 coat = texture(clearcoat_texture, UV).xy;
  CLEARCOAT = clearcoat * coat.x;
  CLEARCOAT_ROUGHNESS = clearcoat_roughness * coat.y;
#endif
}

#ifdef HAS_IMPOSTOR
// Burley's diffuse and GGX, as a StandardMaterial3D has, with a normal that catches only as much of
// each light as the many leaves in a pixel do.
void light() {
  vec3 normal = strew_impostor_normal(NORMAL * impostor_agreement, LIGHT);
  vec3 between = normalize(VIEW + LIGHT);
  float lit = max(dot(normal, LIGHT), 0.0);
  float seen = max(dot(normal, VIEW), 1e-4);
  float across = clamp(dot(LIGHT, between), 0.0, 1.0);
  vec3 arriving = LIGHT_COLOR * (ATTENUATION * lit / PI);
  float grazing = 2.0 * across * across * ROUGHNESS - 0.5;
  DIFFUSE_LIGHT += arriving * (1.0 + grazing * pow(max(1.0 - lit, 0.0), 5.0)) *
                   (1.0 + grazing * pow(max(1.0 - seen, 0.0), 5.0));

  float alpha = max(ROUGHNESS * ROUGHNESS, 1e-3);
  float facing = max(dot(normal, between), 0.0);
  float peak = alpha / (1.0 + facing * facing * (alpha * alpha - 1.0));
  float shown = 0.5 / mix(2.0 * lit * seen, lit + seen, alpha);
  vec3 head_on = mix(vec3(0.04), ALBEDO, METALLIC);
  vec3 mirrored = mix(head_on, vec3(1.0), pow(1.0 - across, 5.0));
  SPECULAR_LIGHT += arriving * mirrored * (peak * peak * shown * SPECULAR_AMOUNT);
}
#endif
