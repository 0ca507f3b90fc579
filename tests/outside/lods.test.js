// Generated levels of detail, as three.js draws them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { root, withPage } from "../../scripts/browser.js";
import { compareLevels, isUnlike } from "../../scripts/compare_levels.js";
import { countDraws } from "../../scripts/draws.js";

const strew = path.join(root, "build/bin/strew");
const folder = mkdtempSync(path.join(tmpdir(), "strew-test-"));
after(() => rmSync(folder, { recursive: true }));
const env = { ...process.env, STREW_CACHE: path.join(folder, "cache") };
const run = (...words) => execFileSync(strew, words, { cwd: folder, env, encoding: "utf8", stdio: "pipe" });

const data = process.env.STREW_TEST_DATA ?? path.join(root, "..", "shared", "data");
const samples = ["meshes/pine-proton.glb", "plants/quaternius-Willow_Dead_2.glb"].map((name) => path.join(data, name));
const skip = !samples.every((model) => existsSync(model)) && "no sample data; set STREW_TEST_DATA";

test("levels and impostors have their models' cover and colour within a tenth", { skip }, async () => {
  const gaps = await compareLevels(samples, { output: path.join(folder, "compared") });
  assert.equal(gaps.filter(({ kind }) => kind === "impostor").length, samples.length);
  assert.ok(gaps.filter(({ kind }) => kind === "mesh").length >= samples.length);
  assert.deepEqual(gaps.filter(isUnlike), []);
});

/** Shows a page's address, and returns what was drawn. */
async function visit(page, name, settings) {
  await page.goto("about:blank");
  await page.goto(`${page.home}${name}/index.html#panel=0&paused=1&walker=0&${settings}`);
  await page.waitForSelector("body[aria-busy=false]");
  const png = (await page.screenshot()).toString("base64");
  return page.evaluate(async (text) => {
    const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))]));
    const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    context.drawImage(picture, 0, 0);
    const { data: bytes } = context.getImageData(0, 0, picture.width, picture.height);
    const pixels = Array.from({ length: bytes.length / 4 }, (_, i) => [...bytes.subarray(4 * i, 4 * i + 3)]);
    return { ...window.lastFrame, pixels };
  }, png);
}

test("the viewer draws a far wood as it looks in full, at a fraction of the cost", async () => {
  writeFileSync(path.join(folder, "flat.r16"), Buffer.alloc(2 * 9 * 9));
  const terrain = { heightmap: "flat.r16", resolution: [9, 9], size: [100, 600], height_range: [0, 1] };
  for (const lods of ["none", "auto"]) {
    const trees = { name: "trees", assets: ["builtin:pine"], count: 400, lods, lod_error: 4, cluster: { max_instances: 8 } };
    writeFileSync(path.join(folder, "wood.json"), JSON.stringify({ terrain, layers: [trees] }));
    run("view", "wood.json", "-o", lods, "--no-serve");
  }
  await withPage({ folders: { "/pages/": folder }, width: 192, height: 128 }, async (page) => {
    page.home = `${page.url()}pages/`;
    await page.addInitScript(countDraws, true);
    const camera = "shadows=0&eye=50,14,0&target=50,0,90";
    const [full, levelled] = [await visit(page, "none", camera), await visit(page, "auto", camera)];
    assert.ok(levelled.triangles < full.triangles / 4, `${levelled.triangles} of ${full.triangles}`);
    assert.ok(levelled.calls < full.calls / 2, `${levelled.calls} of ${full.calls}`);
    const share = ({ pixels }, wanted) => pixels.filter(wanted).length / pixels.length;
    const isTree = ([, green]) => green < 105;
    assert.ok(share(full, isTree) > 0.05);
    assert.ok(Math.abs(share(levelled, isTree) / share(full, isTree) - 1) < 0.1);

    const coloured = await visit(page, "auto", `${camera}&levels=1`);
    const isImpostor = ([red, , blue]) => blue > 90 && red < 0.45 * blue;
    const isCoarseMesh = ([red, green, blue]) => red > 1.1 * green && red > 2 * blue;
    for (const wanted of [isImpostor, isCoarseMesh]) {
      assert.ok(share(coloured, wanted) > share(levelled, wanted) + 0.005, wanted.name);
    }
  });
});
