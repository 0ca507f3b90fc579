// Benchmark E's mountain with real trees and "lods": "auto", as the viewer draws it from a summit.
// With --own, or without the samples, it has the demo's heights and the built-in trees.
//
//   node benchmarks/summit.js [--own] [--picture FILE.jpg]

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import * as THREE from "three";
import { root, withPage } from "../scripts/browser.js";
import { countDraws } from "../scripts/draws.js";

const DATA = process.env.STREW_TEST_DATA ?? path.join(root, "..", "shared", "data");
const MOUNTAIN = path.join(DATA, "heightmaps", "notch-4km-converted.tif");
/** Each one's file, and the metres in a unit of it. */
const TREES = { beech: ["Oak_Medium", 0.25], spruce: ["Pine_Medium", 0.35], birch: ["Aspen_Small", 0.4] };
const [WIDTH, HEIGHT, FIELD_OF_VIEW] = [1280, 720, 50];
const STILL = "panel=0&paused=1&walker=0";

const { values: options } = parseArgs({ options: { own: { type: "boolean" }, picture: { type: "string" } } });
const folder = mkdtempSync(path.join(tmpdir(), "strew-summit-"));

/** @param {string[]} words */
const strew = (...words) => execFileSync(path.join(root, "build", "bin", "strew"), words, { cwd: folder });

function writeRecipe() {
  const text = readFileSync(path.join(root, "benchmarks", "forest.json"), "utf8");
  const recipe = JSON.parse(text.replace(/^\s*\/\/.*$/gm, ""));
  for (const layer of recipe.layers) layer.lods = "auto";
  if (options.own || !existsSync(MOUNTAIN)) {
    console.log("This has the demo's heights and the built-in trees.");
    strew("demo", "demo");
    recipe.terrain = { heightmap: "demo/height.png", size: 4000, height_range: [540, 1400] };
  } else {
    recipe.terrain.heightmap = MOUNTAIN;
    for (const asset of recipe.layers[0].assets) {
      const [name, unit_scale] = Reflect.get(TREES, asset.name);
      Object.assign(asset, { mesh: path.join(DATA, "plants", `eztree-${name}-converted.glb`), unit_scale });
    }
  }
  writeFileSync(path.join(folder, "forest.json"), JSON.stringify(recipe));
  const survey = { terrain: recipe.terrain, layers: [{ name: "survey", density: 0.005 }] };
  writeFileSync(path.join(folder, "survey.json"), JSON.stringify(survey));
}

/**
 * @param {string} recipe
 * @param {string} layer
 */
function placesOf(recipe, layer) {
  strew("scatter", recipe, "--layer", layer, "-o", `${layer}.csv`);
  const rows = readFileSync(path.join(folder, `${layer}.csv`), "utf8").trim().split("\n").slice(1);
  return rows.map((row) => new THREE.Vector3().fromArray(row.split(",", 6).map(Number), 3));
}

/**
 * Returns what the page drew, and its own count of the instances.
 * @param {import("playwright-core").Page} page
 * @param {string} settings
 */
async function show(page, settings) {
  await page.evaluate((hash) => {
    document.body.ariaBusy = "true";
    location.hash = hash;
  }, `${STILL}&${settings}`);
  await page.evaluate(() => new Promise((next) => requestAnimationFrame(() => requestAnimationFrame(next))));
  await page.waitForSelector("body[aria-busy=false]");
  const status = (await page.textContent("#drawn")) ?? "";
  /** @type {import("../scripts/draws.js").Frame} */
  const frame = await page.evaluate("lastFrame");
  return { ...frame, instances: Number(status.match(/[\d,]+/)?.[0].replaceAll(",", "")) };
}

/**
 * @param {string} what
 * @param {number} value
 * @param {number} most
 */
function atMost(what, value, most) {
  console.log(`${what}: ${value} (target: at most ${most}) ${value <= most ? "met" : "MISSED"}`);
  if (!(value <= most)) process.exitCode = 1;
}

async function main() {
  writeRecipe();
  const trees = placesOf("forest.json", "trees");
  const middle = new THREE.Box3().setFromPoints(trees).getCenter(new THREE.Vector3());
  const summit = placesOf("survey.json", "survey").reduce((a, b) => (b.y > a.y ? b : a));
  const eye = summit.setY(summit.y + 30);
  // The last looks at the middle of the forest.
  const views = [3, 2, 1, 0].map((quarter) => {
    const camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW, WIDTH / HEIGHT, 1, 1e4);
    const target = middle.clone().sub(eye).applyAxisAngle(camera.up, (quarter * Math.PI) / 2).add(eye);
    camera.position.copy(eye);
    camera.lookAt(target);
    camera.updateMatrixWorld();
    const sight = new THREE.Frustum().setFromProjectionMatrix(camera.projectionMatrix.multiply(camera.matrixWorldInverse));
    const inView = trees.filter((tree) => sight.containsPoint(tree)).length;
    return { place: `eye=${eye.toArray()}&target=${target.toArray()}`, inView };
  });
  strew("view", "forest.json", "-o", "page", "--no-serve");

  await withPage({ folders: { "/page/": path.join(folder, "page") }, width: WIDTH, height: HEIGHT }, async (page) => {
    page.setDefaultTimeout(1_200_000);
    await page.addInitScript(countDraws, false);
    await page.goto(`${page.url()}page/index.html#${STILL}&${views[0].place}`);
    await page.waitForSelector("body[aria-busy=false]");
    const worst = { triangles: 0, calls: 0, missing: 0 };
    for (const { place } of views) {
      const { triangles, calls, instances } = await show(page, place);
      console.log(`${instances} instances, ${triangles} triangles, ${calls} calls`);
      worst.triangles = Math.max(worst.triangles, triangles);
      worst.calls = Math.max(worst.calls, calls);
    }
    if (options.picture) {
      await page.evaluate("drawsPixels = true");
      await show(page, "time=1");
      await page.screenshot({ path: options.picture });
      await page.evaluate("drawsPixels = false");
    }
    for (const { place, inView } of views) {
      const { instances } = await show(page, `${place}&layer1=0&layer2=0&layer3=0&layer4=0`);
      console.log(`${inView} of ${trees.length} trees stand in view, and ${instances} are drawn`);
      worst.missing = Math.max(worst.missing, inView - instances);
    }
    atMost("trees in view that are not drawn", worst.missing, 0);
    atMost("triangles", worst.triangles, 5e6);
    atMost("calls", worst.calls, 1000);
  });
}

await main().finally(() => rmSync(folder, { recursive: true }));
