// Wind and bending for assets with "wind": true, in Godot 4.3 or later. See docs/engines/godot.md.
shader_type spatial;
render_mode cull_disabled;

// Copies of strew_wind.glsl and strew_bend.glsl, under the extension that Godot includes.
#include "strew_wind.gdshaderinc"
#include "strew_bend.gdshaderinc"

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white;
uniform sampler2D normal_texture : hint_normal;
uniform float alpha_cutoff = 0.0;
uniform float roughness = 1.0;

uniform vec3 wind_direction = vec3(1.0, 0.0, 0.0);  // A level unit vector.
uniform float wind_strength = 1.0;
uniform float wind_bend = 12.0;  // Degrees.

uniform sampler2D bend_field : filter_linear, repeat_disable;
uniform vec4 bend_window = vec4(0.0);  // x0, z0, x1, z1. An empty one bends nothing.

void vertex() {
  // In a MultiMesh, this matrix is the instance's own.
  mat3 to_world = mat3(MODEL_MATRIX);
  vec3 origin = MODEL_MATRIX[3].xyz;
  // The main camera even in a shadow pass, so that shadows move with their plants.
  float away = distance(origin, MAIN_CAM_INV_VIEW_MATRIX[3].xyz);

  StrewWind wind = strew_wind_default();
  wind.direction = wind_direction;
  wind.strength = wind_strength;
  wind.bend = wind_bend;
  StrewWindVertex v = strew_wind_vertex(VERTEX, CUSTOM0.xy, CUSTOM0.zw, CUSTOM1.xy, CUSTOM1.zw,
                                        CUSTOM2.xy, CUSTOM2.zw);
  vec3 moved = strew_wind_offset(wind, v, to_world, origin, INSTANCE_CUSTOM.x, away, TIME);

  if (bend_window.z > bend_window.x) {
    vec3 turn = strew_bend_turn(bend_field, bend_window, origin + to_world * v.anchor, v.sway,
                                STREW_BEND_MAX_ANGLE, STREW_BEND_EDGE_FADE);
    moved += strew_bend_offset(to_world * (VERTEX - v.anchor) + moved, turn);
    NORMAL += strew_bend_offset(NORMAL * inverse(to_world), turn) * to_world;
  }
  VERTEX += inverse(to_world) * moved;
}

void fragment() {
  vec4 color = albedo_color * COLOR * texture(albedo_texture, UV);
  ALBEDO = color.rgb;
  ALPHA *= color.a;
  ALPHA_SCISSOR_THRESHOLD = alpha_cutoff;
  NORMAL_MAP = texture(normal_texture, UV).rgb;
  ROUGHNESS = roughness;
}
