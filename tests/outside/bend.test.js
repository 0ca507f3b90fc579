// The bending includes against strew::bake::bend.

import assert from "node:assert/strict";
import test from "node:test";
import { recordedCases, runShaders, worstDifference } from "./shaders.js";

const TURN = `
  vec3 pivot = baked.w > 0.5 ? baked.xyz : strew_bend_default_pivot(vertex.xyz, settings.y);
  float weight = strew_bend_weight(vertex.w, colour, int(settings.w));
  vec3 turn = strew_bend_turn(TEXTURE(field), vec4(-4.0, 2.0, 5.0, 16.0), pivot, weight,
                              settings.x, settings.z);`;

test("GLSL and HLSL bend as the C++ does", async () => {
  const { field, defaults, cases } = recordedCases("trails", "Bend.KeepsItsDistanceToThePivot");
  const column = (name) => cases.map((one) => one[name]);
  const inputs = Object.fromEntries(
    ["vertex", "baked", "colour", "settings"].map((name) => [name, column(name)]),
  );
  const probe = (value) => ({
    include: "strew_bend",
    inputs,
    textures: { field },
    body: `${TURN} result = vec4(${value}, turn.z);`,
  });
  const [positions, normals, constants] = await runShaders([
    probe("vertex.xyz + strew_bend_offset(vertex.xyz - pivot, turn)"),
    probe("vec3(0.6, 0.0, -0.8) + strew_bend_offset(vec3(0.6, 0.0, -0.8), turn)"),
    probe("STREW_BEND_MAX_ANGLE, STREW_BEND_PIVOT_DROP, STREW_BEND_EDGE_FADE"),
  ]);

  const moves = cases.map((one) => worstDifference([one.vertex], [one.position]));
  assert.ok(moves.filter((move) => move > 0.05).length > 100);
  assert.ok(moves.filter((move) => move === 0).length > 50);
  for (const language of ["glsl", "hlsl"]) {
    const worst = Math.max(
      worstDifference(positions[language], column("position")),
      worstDifference(normals[language], column("normal")),
      worstDifference(constants[language], [defaults]),
    );
    assert.ok(worst < 1e-3, `${language} is off by ${worst}`);
    // At rest, at a root and outside the window, there is no turn at all.
    moves.forEach((move, i) => move === 0 && assert.equal(Math.abs(positions[language][i][3]), 0));
  }
});
