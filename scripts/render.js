#!/usr/bin/env node
// Renders a glTF or GLB to a picture with stock three.js, as an ordinary viewer would show it.
// After `./run demo`, this makes the README's picture:
//   node scripts/render.js build/demo/valley.glb -o demo.jpg --size 1440,720 \
//     --eye 584,19,922 --target 512,52,500 --fov 44 --sun 80,26 --fog 1700 --shadows 560

import { writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { withPage } from "./browser.js";

const USAGE = `usage: node scripts/render.js MODEL.glb -o PICTURE.png|.jpg [options]
  --size W,H        pixels (640,360)
  --eye X,Y,Z       the camera's place; by default it frames the whole scene
  --target X,Y,Z    what it looks at (the scene's centre)
  --orbit AZ,EL     without --eye: degrees from +Z towards +X, and above the horizon (30,25)
  --fov DEGREES     from top to bottom (40)
  --sun AZ,EL       towards the sun, as --orbit (70,40)
  --fog METRES      the distance at which haze takes two thirds of the contrast (none)
  --shadows METRES  cast shadows within this distance of the target (none)
  --ground          add a plain floor at height 0
  --samples N       render N times as wide and high, and scale down (1)`;

/**
 * @typedef {object} View The options of the usage text, with lists as arrays.
 * @property {number[]} [size]
 * @property {number[]} [eye]
 * @property {number[]} [target]
 * @property {number[]} [orbit]
 * @property {number} [fov]
 * @property {number[]} [sun]
 * @property {number} [fog]
 * @property {number} [shadows]
 * @property {boolean} [ground]
 * @property {number} [samples]
 */

/**
 * @param {string} model A .glb or .gltf file.
 * @param {View & {output?: string}} view `output` is the picture's file, if one is wanted.
 * @returns {Promise<{width: number, height: number, pixels: Buffer, instances: number,
 *   triangles: number}>} `pixels` is RGBA, top row first. `instances` counts each instanced
 *   node's once, however many primitives it has.
 */
export async function render(model, { output, ...view } = {}) {
  const url = `/model/${encodeURIComponent(path.basename(model))}`;
  const type = /\.jpe?g$/i.test(output ?? "") ? "image/jpeg" : "image/png";
  const folders = { "/model/": path.dirname(path.resolve(model)) };
  const job = { script: "/scripts/render_page.js", url, view, type };
  const { picture, pixels, ...facts } = await withPage({ folders }, (page) =>
    page.evaluate(async (to) => (await import(to.script)).draw(to.url, to.view, to.type), job),
  );
  if (output) writeFileSync(output, Buffer.from(picture, "base64"));
  return { ...facts, pixels: Buffer.from(pixels, "base64") };
}

/** How many numbers each option takes. */
const LENGTHS = {
  size: 2,
  eye: 3,
  target: 3,
  orbit: 2,
  sun: 2,
  fov: 1,
  fog: 1,
  shadows: 1,
  samples: 1,
};

async function main() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      output: { type: "string", short: "o" },
      ground: { type: "boolean" },
      ...Object.fromEntries(Object.keys(LENGTHS).map((name) => [name, { type: "string" }])),
    },
  });
  if (positionals.length !== 1 || !values.output) throw new Error(USAGE);
  /** @type {Record<string, unknown>} */
  const view = { ...values };
  for (const [name, length] of Object.entries(LENGTHS)) {
    if (view[name] === undefined) continue;
    const numbers = String(view[name]).split(",").map(Number);
    if (numbers.length !== length || !numbers.every(Number.isFinite)) {
      throw new Error(`--${name} takes ${length} number(s)\n${USAGE}`);
    }
    view[name] = length === 1 ? numbers[0] : numbers;
  }
  const { instances, triangles } = await render(positionals[0], view);
  console.log(`${values.output}: ${instances} instances, ${triangles} triangles`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await main().catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
