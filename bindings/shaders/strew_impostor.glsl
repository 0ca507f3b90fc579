// Draws an atlas of `strew bake impostor` on one quad. GLSL ES 3.00 or GLSL 3.30; see
// docs/far-field.md. Include strew_wind.glsl first for sway, and define STREW_IMPOSTOR_VERTEX in a
// vertex shader. All is in the model's space, as glTF has it.
//
//   vertex:    StrewImpostorCorner c = strew_impostor_corner(impostor, corner, eye);
//   fragment:  StrewImpostorSurface s =
//                  strew_impostor_surface(impostor, colors, normals, c.point, c.toward);
//              if (s.alpha < 0.5) discard;
#ifndef STREW_IMPOSTOR_INCLUDED
#define STREW_IMPOSTOR_INCLUDED

// The numbers of the bake's .json file.
struct StrewImpostor {
  vec3 centre, half_size;
  float radius, frames, frame_size;
  vec4 cutoffs0, cutoffs4;  // For mips 0 to 3, and 4 to 7.
};

struct StrewImpostorCorner {
  vec3 position;       // Of the vertex.
  vec3 point, toward;  // For the fragment shader.
};

struct StrewImpostorSurface {
  vec3 color;
  float alpha;       // For a test at 0.5, which then hides as much as the model does.
  float cover;       // The share of the pixel that is covered, for alpha to coverage.
  vec3 normal;       // Of length 1.
  vec3 mean_normal;  // Shorter where the pixel's normals differ: see strew_impostor_diffuse.
  vec3 position;     // Of what the pixel shows, for depth and shadows.
};

vec3 strew_impostor_right(vec3 toward) {
  float level = length(toward.xz);
  return level > 1e-6 ? vec3(toward.z, 0.0, -toward.x) / level : vec3(1.0, 0.0, 0.0);
}

// `corner` is (-1, -1), (1, -1), (1, 1) or (-1, 1), and `eye` is the camera. For an orthographic
// camera, such as a sun's, give a point far away toward it.
StrewImpostorCorner strew_impostor_corner(StrewImpostor impostor, vec2 corner, vec3 eye) {
  float away = max(distance(eye, impostor.centre), 1e-6);
  vec3 facing = (eye - impostor.centre) / away;
  vec3 right = strew_impostor_right(facing);
  // From below, it shows the view from the horizon.
  vec3 toward = facing.y >= 0.0 ? facing : cross(right, vec3(0.0, 1.0, 0.0));
  float level = length(toward.xz);
  float tall = impostor.half_size.y * level + impostor.half_size.x * toward.y;
  vec2 size = min(vec2(impostor.half_size.x, tall) + 0.05 * impostor.radius, impostor.radius);
  vec2 at = corner * size;
  vec3 position = impostor.centre + right * at.x + cross(facing, right) * at.y;
  // It comes nearer, along the rays of sight, until the ground cuts nothing off.
  float sunk = min(tall, impostor.radius) * level - impostor.half_size.y;
  float nearer = clamp(sunk / max(toward.y, 1e-3), 0.0, 0.5 * away);
  return StrewImpostorCorner(mix(position, eye, nearer / away),
                             impostor.centre + right * at.x + cross(toward, right) * at.y, toward);
}

#ifdef STREW_WIND_INCLUDED
// What to add to a corner's world position: the bend that strew_wind_offset gives a trunk. `point`
// is the corner's, and the other arguments are as there.
vec3 strew_impostor_sway(StrewImpostor impostor, StrewWind wind, vec3 point, mat3 to_world,
                         vec3 origin, float phase, float camera_distance, float time) {
  vec3 foot = impostor.centre - vec3(0.0, impostor.half_size.y, 0.0);
  float height = clamp(point.y - foot.y, 0.0, 2.0 * impostor.half_size.y);
  StrewWindVertex v = StrewWindVertex(foot + vec3(0.0, height, 0.0), foot, foot,
                                      0.5 * height / impostor.half_size.y, 0.0, 0.0, 0.0, -1.0);
  return strew_wind_offset(wind, v, to_world, origin, phase, camera_distance, time);
}
#endif

struct StrewImpostorTexel {
  vec4 color;   // Multiplied by cover, which is its alpha.
  vec4 normal;  // Likewise. Its w is how far along the ray the surface is.
};

// What one frame shows along a ray. `point` is from the centre, in radii.
StrewImpostorTexel strew_impostor_frame(StrewImpostor impostor, highp sampler2D colors,
                                        highp sampler2D normals, vec2 frame, float weight,
                                        vec3 point, vec3 ray, float mip) {
  vec2 grid = frame / (impostor.frames - 1.0);
  vec2 level = vec2(grid.x - grid.y, grid.x + grid.y - 1.0);
  vec3 toward = normalize(vec3(level.x, 1.0 - abs(level.x) - abs(level.y), level.y));
  vec3 right = strew_impostor_right(toward);
  vec3 down = cross(right, toward);
  // The ray in the frame: where it crosses the middle, and how it moves with depth.
  float facing = max(dot(ray, toward), 0.05);
  vec2 slope = 0.5 * vec2(dot(ray, right), dot(ray, down)) / facing;
  vec2 middle = 0.5 + 0.5 * vec2(dot(point, right), dot(point, down)) - slope * dot(point, toward);
  float edge = 0.5 * exp2(ceil(mip)) / impostor.frame_size;
  vec2 uv = (frame + clamp(middle, edge, 1.0 - edge)) / impostor.frames;
  float depth = 2.0 * textureLod(normals, uv, mip).a - 1.0;
  uv = (frame + clamp(middle + slope * depth, edge, 1.0 - edge)) / impostor.frames;
  vec4 color = textureLod(colors, uv, mip);
  vec4 normal = 2.0 * textureLod(normals, uv, mip) - 1.0;
  float along = (normal.w - dot(point, toward)) / facing;
  float cover = color.a * weight;
  return StrewImpostorTexel(vec4(color.rgb, 1.0) * cover, vec4(normal.xyz, along) * cover);
}

// A pixel holds many leaves, and one normal of full length would catch more light than they do.
// This is their mean of max(dot(normal, to_light), 0). Both vectors may be in any one space.
float strew_impostor_diffuse(vec3 mean_normal, vec3 to_light) {
  float size = max(dot(mean_normal, mean_normal), 1e-6);
  float along = dot(mean_normal, to_light);
  float spread = max(0.99 - size, 0.0) * max(1.0 - along * along / size, 0.0);
  return 0.5 * (along + sqrt(along * along + 0.32 * spread));
}

// For an engine's own lighting: the normal of length 1 that catches that much of one light.
vec3 strew_impostor_normal(vec3 mean_normal, vec3 to_light) {
  float lit = min(strew_impostor_diffuse(mean_normal, to_light), 1.0);
  vec3 across = mean_normal - to_light * dot(mean_normal, to_light);
  across = length(across) > 1e-4 ? normalize(across) : strew_impostor_right(to_light);
  return to_light * lit + across * sqrt(1.0 - lit * lit);
}

// The material's roughness, widened by how much the pixel's normals differ.
float strew_impostor_roughness(vec3 mean_normal, float roughness) {
  float squared = roughness * roughness;
  return sqrt(sqrt(min(squared * squared + 0.5 * max(0.99 - length(mean_normal), 0.0), 1.0)));
}

// As strew_impostor_surface, in a given mip.
StrewImpostorSurface strew_impostor_surface_at(StrewImpostor impostor, highp sampler2D colors,
                                               highp sampler2D normals, vec3 point, vec3 toward,
                                               float mip) {
  vec3 ray = normalize(toward);
  vec3 from = (point - impostor.centre) / impostor.radius;
  vec2 on = ray.xz / (abs(ray.x) + abs(ray.y) + abs(ray.z));
  vec2 grid = (0.5 + 0.5 * vec2(on.y + on.x, on.y - on.x)) * (impostor.frames - 1.0);
  vec2 first = clamp(floor(grid), 0.0, impostor.frames - 2.0);
  vec2 share = grid - first;
  vec2 side = share.x > share.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
  StrewImpostorTexel a = strew_impostor_frame(impostor, colors, normals, first,
                                              1.0 - max(share.x, share.y), from, ray, mip);
  StrewImpostorTexel b = strew_impostor_frame(impostor, colors, normals, first + 1.0,
                                              min(share.x, share.y), from, ray, mip);
  StrewImpostorTexel c = strew_impostor_frame(impostor, colors, normals, first + side,
                                              abs(share.x - share.y), from, ray, mip);
  vec4 color = a.color + b.color + c.color;
  float each = 1.0 / max(color.a, 1e-6);
  vec4 normal = (a.normal + b.normal + c.normal) * each;

  vec4 mips = vec4(0.0, 1.0, 2.0, 3.0);
  float cutoff = dot(impostor.cutoffs0, max(1.0 - abs(mips - mip), 0.0)) +
                 dot(impostor.cutoffs4, max(1.0 - abs(mips + 4.0 - mip), 0.0));
  vec3 unit = length(normal.xyz) > 1e-4 ? normalize(normal.xyz) : ray;
  return StrewImpostorSurface(color.rgb * each, min(0.5 * color.a / cutoff, 1.0), color.a,
                              unit, normal.xyz, point + ray * (normal.w * impostor.radius));
}

#ifndef STREW_IMPOSTOR_VERTEX
// `colors` is read as sRGB and `normals` as data. Both have mips and trilinear filtering, v runs
// down, and neither is multiplied by alpha. Call it outside any branch, since it takes derivatives.
StrewImpostorSurface strew_impostor_surface(StrewImpostor impostor, highp sampler2D colors,
                                            highp sampler2D normals, vec3 point, vec3 toward) {
  float pixel = max(length(dFdx(point)), length(dFdy(point)));
  float texels = 0.5 * impostor.frame_size * pixel / impostor.radius;
  float mip = clamp(log2(max(texels, 1.0)), 0.0, log2(impostor.frame_size) - 2.0);
  return strew_impostor_surface_at(impostor, colors, normals, point, toward, mip);
}
#endif

#endif
