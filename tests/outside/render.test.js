// The demo, from its script to its picture in an ordinary glTF viewer.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import validator from "gltf-validator";
import { root } from "../../scripts/browser.js";
import { render } from "../../scripts/render.js";

const KINDS = {
  sky: ([red, green, blue]) => blue > 190 && blue > green + 10 && green > red + 10,
  snow: ([red, green, blue]) => red > 215 && red >= blue - 8 && green > 215,
  // Darker and bluer than any colour of the ground.
  needles: ([red, green, blue]) =>
    green < 100 && green > red + 18 && green > blue + 10 && red < blue + 8,
  water: ([red, green, blue]) => blue > red + 60 && blue < 190 && green > red,
};

/** The share of a kind in the pixels between two levels: 0 is the top and 1 the bottom. */
function share({ pixels, width, height }, kind, top, bottom) {
  const [first, last] = [top, bottom].map((level) => Math.round(level * height) * width);
  let count = 0;
  for (let i = first; i < last; ++i) count += KINDS[kind](pixels.subarray(4 * i, 4 * i + 3));
  return count / (last - first);
}

test("the demo is a light, valid scene of snow above forest above a river", async (t) => {
  const folder = mkdtempSync(path.join(tmpdir(), "strew-test-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const said = String(execFileSync(path.join(root, "build/bin/strew"), ["demo", folder]));
  const [glb, map] = ["valley.glb", "preview.png"].map((name) => path.join(folder, name));
  assert.ok(said.includes(glb) && said.includes(map) && statSync(map).size > 0);
  assert.ok(statSync(glb).size < 20e6);
  assert.equal((await validator.validateBytes(readFileSync(glb))).issues.numErrors, 0);

  const view = { size: [320, 160], eye: [590, 26, 945], target: [520, 45, 500], fov: 42 };
  const picture = await render(glb, view);
  assert.equal(picture.instances, Number(said.match(/(\d+) instances/)[1]));
  assert.ok(picture.triangles < 6e6);
  for (const [kind, top, bottom, least, most] of [
    ["sky", 0, 0.07, 0.95, 1],
    ["sky", 0.5, 1, 0, 0.001],
    ["snow", 0.1, 0.35, 0.02, 1],
    ["needles", 0, 0.2, 0, 0.001],
    ["needles", 0.4, 0.6, 0.1, 1],
    ["water", 0.7, 1, 0.05, 0.4],
  ]) {
    const found = share(picture, kind, top, bottom);
    assert.ok(found >= least && found <= most, `${kind} is ${found} from ${top} to ${bottom}`);
  }
});
