// The lighting includes against strew::bake::light_card and six_way_maps.

import assert from "node:assert/strict";
import test from "node:test";
import { recordedCases, runShaders, worstDifference } from "./shaders.js";

// Right, top, back; left, bottom, front.
const AXES = [
  [1, 0, 0],
  [0, -1, 0],
  [0, 0, -1],
  [-1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

test("GLSL and HLSL light a flipbook as the C++ does", async () => {
  const { sprite, cases } = recordedCases("trails", "Light.NeverPassesTheUnshadowedLight");
  const column = (name) => cases.map((one) => one[name]);
  const inputs = {
    uv: column("texel").map(([x, y]) => [(x + 0.5) / sprite.columns, (y + 0.5) / sprite.rows]),
    frame: column("texel").map(([x]) => (x < sprite.columns / 2 ? [0, 0, 0.5, 1] : [0.5, 0, 1, 1])),
    albedo: column("texel")
      .map(([x, y]) => 4 * (y * sprite.columns + x))
      .map((first) => sprite.values.slice(first, first + 4)),
    axis: cases.map((_, i) => AXES[i % 6]),
  };
  for (const name of ["light", "view", "colour", "march", "positive", "negative"]) {
    inputs[name] = column(name);
  }
  const probe = (body) => ({ include: "strew_light", inputs, textures: { sprite }, body });
  const [lit, sixWay] = await runShaders([
    probe(`
      float left = strew_light_transmittance(TEXTURE(sprite), uv.xy, frame, light.xyz, march.x,
                                             int(march.y), march.z);
      float gain = strew_light_backlight(view.xyz, light.xyz, light.w, view.w);
      result = vec4(strew_light_shade(albedo.rgb, left * gain, colour.rgb, vec3(0.125, 0.0, 0.25)),
                    albedo.a);`),
    probe(`
      result = vec4(
        strew_light_transmittance(TEXTURE(sprite), uv.xy, frame, axis.xyz, 0.25, 32, 2.0),
        strew_light_six_way(positive.rgb, negative.rgb, axis.xyz),
        strew_light_six_way(positive.rgb, negative.rgb, vec3(3.0, 4.0, 0.0)), 0.0);`),
  ]);

  const maps = cases.map(({ positive, negative }, i) => {
    const baked = (i % 6 < 3 ? positive : negative)[i % 3];
    return [baked, baked, 0.36 * positive[0] + 0.64 * negative[1]];
  });
  for (const language of ["glsl", "hlsl"]) {
    const worst = Math.max(
      worstDifference(lit[language], column("lit")),
      worstDifference(sixWay[language], maps),
    );
    assert.ok(worst < 1e-3, `${language} is off by ${worst}`);
  }
});
