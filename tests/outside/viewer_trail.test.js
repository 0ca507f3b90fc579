// The viewer lays its walker's trail in JavaScript, and must agree with the library.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { Vector2 } from "three";
import { Trail } from "../../bindings/viewer/trail.js";
import { root, withPage } from "../../scripts/browser.js";

const folder = mkdtempSync(path.join(tmpdir(), "strew-test-"));
after(() => rmSync(folder, { recursive: true }));

// A loop that crosses itself within a brush's lifetime, so that the order of brushes matters.
const placeAt = (time) =>
  new Vector2(3 * Math.sin(1.6 * time) + 0.7 * time - 40, 3 * Math.cos(1.6 * time) + 9);

// Runs in the page: an image's bytes as they are stored.
async function texelsOf(url) {
  const blob = await (await fetch(url)).blob();
  const image = await createImageBitmap(blob, { colorSpaceConversion: "none" });
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  const { data } = context.getImageData(0, 0, image.width, image.height);
  return Array.from(data, (byte) => String.fromCharCode(byte)).join("");
}

test("the viewer's trail is the one that bake trails draws", async () => {
  const frames = Array.from({ length: 201 }, (_, frame) => placeAt(frame / 20).toArray());
  const window = { size: 32, resolution: 256, follow: "walker" };
  const actors = [{ name: "walker", fps: 20, frames }];
  writeFileSync(path.join(folder, "loop.json"), JSON.stringify({ window, actors }));
  const trail = new Trail();
  await withPage({ folders: { "/baked/": folder } }, async (page) => {
    for (const time of [1.25, 7.33]) {
      const words = ["bake", "trails", "loop.json", "--time", `${time}`, "-o", `at${time}.png`];
      execFileSync(path.join(root, "build/bin/strew"), words, { cwd: folder });
      const placed = JSON.parse(readFileSync(path.join(folder, `at${time}.window.json`), "utf8"));
      const baked = Buffer.from(await page.evaluate(texelsOf, `/baked/at${time}.png`), "latin1");
      trail.update(time, placeAt, 0);
      assert.deepEqual(trail.window.toArray(), placed.window);
      const { data } = trail.texture.image;
      assert.ok(data.filter((byte) => Math.abs(byte - 128) > 30).length > 300);
      const gaps = data.map((byte, i) => Math.abs(byte - baked[4 * (i >> 1) + (i % 2)]));
      const widest = gaps.reduce((a, b) => Math.max(a, b));
      assert.ok(widest <= 2, `at ${time} s a texel differs by ${widest} of 255`);
    }
  });
});
