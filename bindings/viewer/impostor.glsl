// What the viewer adds to both shaders of an impostor, after strew_impostor.glsl.

uniform StrewImpostor viewImpostor;
varying vec3 viewPoint, viewCorner;  // In the model's space: in the atlas's plane, and as drawn.
flat varying vec3 viewToward;
flat varying mat3 viewBasis;  // From the model's space to the camera's.
flat varying vec3 viewStep;   // How a place in the shadow map changes along viewToward.

#ifdef STREW_IMPOSTOR_VERTEX
// Turns a corner of the quad toward the camera, and sways it.
void view_face(inout vec3 vertex) {
  mat4 to_camera = modelViewMatrix * view_instance();
  viewBasis = mat3(to_camera);
  mat3 to_model = inverse(viewBasis);
  bool is_orthographic = projectionMatrix[3][3] == 1.0;
  vec3 eye = is_orthographic
                 ? viewImpostor.centre + 200.0 * viewImpostor.radius * normalize(to_model[2])
                 : to_model * -to_camera[3].xyz;
  StrewImpostorCorner corner = strew_impostor_corner(viewImpostor, vertex.xy, eye);
  viewPoint = corner.point;
  viewToward = corner.toward;
  vertex = viewCorner = corner.position;

  mat4 placed = modelMatrix * view_instance();
  float away = distance(placed[3].xyz, viewEye);
#ifdef VIEW_IMPOSTOR_SWAYS
  mat3 to_world = mat3(placed);
  vertex += inverse(to_world) * strew_impostor_sway(viewImpostor, view_wind(view_lowness(to_world)),
                                                    corner.point, to_world, placed[3].xyz,
                                                    instanceMatrix[0].w, away, viewTime);
#endif
  vertex *= view_fade(away);
  viewWindChannels = vec3(0.0);
}
#else
uniform highp sampler2D viewColours, viewNormals;

// The sun and the camera see different frames, whose depths differ by a few texels.
float view_shadow_bias() { return 4.0 * viewImpostor.radius / viewImpostor.frame_size; }
#endif
