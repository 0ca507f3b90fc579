// What the viewer adds to three.js's vertex shaders, after strew_wind.glsl and strew_bend.glsl.

uniform float viewTime, viewWindStrength;
uniform vec3 viewEye, viewWindDirection;
uniform vec2 viewCull;  // Fade from, gone at.
uniform highp sampler2D viewTrail;
uniform vec4 viewTrailWindow;
uniform float viewHeight;  // Of the model.

#ifdef VIEW_SWAYS
// UV sets 2 to 7, in pairs.
in vec4 wind23, wind45, wind67;
#endif

out vec3 viewWindChannels;

// The instance's matrix, without the phase that rides in it.
mat4 view_instance() {
  mat4 instance = instanceMatrix;
  instance[0].w = 0.0;
  return instance;
}

// What is under 2 m gives way to the walker, and is limper in the wind than a tree.
float view_lowness(mat3 to_world) {
  return 1.0 - smoothstep(2.0, 3.0, viewHeight * length(to_world[1]));
}

StrewWind view_wind(float low) {
  StrewWind wind = strew_wind_default();
  wind.direction = viewWindDirection;
  wind.strength = viewWindStrength;
  wind.bend = mix(8.0, 26.0, low);
  return wind;
}

// The share of its size that an instance has at this distance.
float view_fade(float away) {
  return clamp((viewCull.y - away) / max(viewCull.y - viewCull.x, 1e-3), 0.0, 1.0);
}

// Moves a vertex and its normal, both in the model's space.
void view_move(inout vec3 vertex, inout vec3 direction) {
  mat4 placed = modelMatrix * view_instance();
  vec3 origin = placed[3].xyz;
  float away = distance(origin, viewEye);
  viewWindChannels = vec3(0.0);

#ifdef VIEW_SWAYS
  mat3 to_world = mat3(placed);
  mat3 to_model = inverse(to_world);
  StrewWindVertex v =
      strew_wind_vertex(vertex, wind23.xy, wind23.zw, wind45.xy, wind45.zw, wind67.xy, wind67.zw);
  viewWindChannels = vec3(v.sway, v.flutter, v.phase);

  float low = view_lowness(to_world);
  float phase = instanceMatrix[0].w;
  vec3 blown = strew_wind_offset(view_wind(low), v, to_world, origin, phase, away, viewTime);

  // All but the root tips over together, so that trodden blades lie down and do not merely curl.
  float weight = low * smoothstep(0.0, 0.4, v.sway);
  vec3 turn = strew_bend_turn(viewTrail, viewTrailWindow, origin + to_world * v.anchor,
                              weight, STREW_BEND_MAX_ANGLE, STREW_BEND_EDGE_FADE);
  vec3 arm = to_world * (vertex - v.anchor) + blown;
  vertex += to_model * (blown + strew_bend_offset(arm, turn));
  direction += strew_bend_offset(direction * to_model, turn) * to_world;
#endif

  vertex *= view_fade(away);
}
