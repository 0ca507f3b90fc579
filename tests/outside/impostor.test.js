// The impostor includes, against each other. lods.test.js holds them to the full models.

import assert from "node:assert/strict";
import test from "node:test";
import { runShaders, worstDifference } from "./shaders.js";

const SETUP = `
  StrewImpostor impostor;
  impostor.centre = vec3(1.0, 5.0, 0.0);
  impostor.half_size = vec3(2.0, 5.0, 2.0);
  impostor.radius = 5.5;
  impostor.frames = 4.0;
  impostor.frame_size = 16.0;
  impostor.cutoffs0 = vec4(0.4, 0.4, 0.4, 0.4);
  impostor.cutoffs4 = impostor.cutoffs0;
  StrewImpostorCorner c = strew_impostor_corner(impostor, corner.xy, eye.xyz);
  #ifdef STREW_IMPOSTOR_VERTEX
  vec3 at = c.point;
  #else
  vec3 at = c.place;
  #endif
  StrewImpostorSurface s = strew_impostor_surface_at(impostor, TEXTURES, at, c.toward, 0.0);`;

test("GLSL and HLSL draw the same impostor, and sway it as a trunk sways", async () => {
  const cases = Array.from({ length: 60 }, (_, i) => i);
  const inputs = {
    corner: cases.map((i) => [Math.sin(i), i % 3 === 0 ? -1 : Math.cos(2 * i)]),
    eye: cases.map((i) => [80 * Math.sin(5 * i), 3 * i - 20, 80 * Math.cos(5 * i)]),
  };
  /** @param {number} rate */
  const picture = (rate) => ({
    columns: 64,
    rows: 64,
    values: Array.from({ length: 4 * 64 * 64 }, (_, i) => {
      const [channel, x, y] = [i % 4, (i >> 2) % 64, i >> 8];
      return 0.5 + 0.3 * Math.sin(rate * (x + 2 * y) + 2 * channel);
    }),
  });
  const textures = { colors: picture(0.1), normals: picture(0.07) };
  /** @param {string} body */
  const probe = (body) => ({
    include: ["strew_wind", "strew_impostor"],
    define: "STREW_IMPOSTOR_VERTEX",
    inputs,
    textures,
    body: SETUP.replace("TEXTURES", "TEXTURE2(colors, normals)") + body,
  });
  const sway = `
    StrewWind wind = strew_wind_default();
    vec3 foot = vec3(1.0, 0.0, 0.0);
    mat3 turn = mat3(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
    vec3 top = vec3(1.0, 10.0, 0.0);
    vec3 moved = strew_impostor_sway(impostor, wind, top, turn, foot, 0.3, 20.0, eye.y);
    vec3 rooted = strew_impostor_sway(impostor, wind, foot, turn, foot, 0.3, 20.0, eye.y);
    result = vec4(length(top + moved - foot), moved.x, length(rooted), 0.0);`;
  const [swayed, ...others] = await runShaders(
    [
      sway,
      "result = vec4(c.position, s.cover);",
      "result = vec4(s.color, s.alpha);",
      `vec3 sun = normalize(vec3(1.0, 2.0, 3.0));
       vec3 lit = strew_impostor_normal(s.mean_normal, sun);
       result = vec4(dot(lit, sun), strew_impostor_roughness(s.mean_normal, 0.4), s.normal.x,
                     length(lit));`,
      "result = vec4(s.position, 0.0);",
    ].map(probe),
  );
  for (const { glsl, hlsl } of [swayed, ...others]) {
    assert.ok(worstDifference(glsl, hlsl) < 2e-3, `they differ by ${worstDifference(glsl, hlsl)}`);
  }
  for (const [height, downwind, rooted] of swayed.glsl) {
    assert.ok(Math.abs(height - 10) < 1e-3 && downwind > 0.2 && downwind < 2.2 && rooted === 0);
  }
  assert.ok(others[0].glsl.every(([, y]) => y > -0.6), "the ground would cut a quad off");
  assert.ok(others[2].glsl.every(([, , , size]) => Math.abs(size - 1) < 1e-3));
});
