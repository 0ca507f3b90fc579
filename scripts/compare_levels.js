#!/usr/bin/env node
// Bakes each model's levels and impostor, draws each beside the full model with three.js, and
// measures both.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { root, withPage } from "./browser.js";

const USAGE = `usage: node scripts/compare_levels.js MODEL... -o FOLDER [--impostor octahedral|none]
Writes the bakes and sheets of pictures to FOLDER, and prints each level's worst differences. It
fails if the cover or the mean colour of a mesh or an impostor is more than 10% from its model's.`;

const FILES_A_SHEET = 8;

/**
 * @typedef {object} Gap From the full model, on the side where it is largest.
 * @property {string} name The level's node.
 * @property {"mesh" | "impostor" | "distant" | "cards"} kind The last two are the impostor from
 *   four times as far, and its cards as a viewer without the shader draws them.
 * @property {number} triangles
 * @property {number} pixels Across the picture, where the level takes over.
 * @property {number} cover As a share; above 0 where it hides more.
 * @property {number} color Between the mean colours in sRGB, as a share of the model's.
 */

/**
 * @param {string[]} models .glb or .gltf files.
 * @param {{output: string, impostor?: string}} options
 * @returns {Promise<Gap[]>}
 */
export function compareLevels(models, { output, impostor = "octahedral" }) {
  mkdirSync(output, { recursive: true });
  const urls = models.map((model, i) => {
    const name = `${i + 1}-${path.parse(model).name}.glb`;
    const words = ["bake", "lods", model, "-o", path.join(output, name), "--impostor", impostor];
    execFileSync(path.join(root, "build", "bin", "strew"), words);
    return `/baked/${encodeURIComponent(name)}`;
  });
  return withPage({ folders: { "/baked/": path.resolve(output) } }, async (page) => {
    const all = [];
    for (let number = 1; urls.length > 0; ++number) {
      const job = { script: "/scripts/compare_levels_page.js", urls: urls.splice(0, FILES_A_SHEET) };
      const { gaps, sheet } = await page.evaluate(async (to) => (await import(to.script)).compare(to.urls), job);
      writeFileSync(path.join(output, `sheet${number}.png`), sheet, "base64");
      all.push(...gaps);
    }
    return all;
  });
}

/** @param {Gap} gap */
export function isUnlike({ kind, cover, color }) {
  return (kind === "mesh" || kind === "impostor") && !(Math.abs(cover) <= 0.1 && color <= 0.1);
}

async function main() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { output: { type: "string", short: "o" }, impostor: { type: "string" } },
  });
  if (positionals.length === 0 || !values.output) throw new Error(USAGE);
  const gaps = await compareLevels(positionals, { ...values, output: values.output });
  /** @param {(string | number)[]} cells */
  const row = ([name, ...cells]) => `${name}`.padEnd(40) + cells.map((cell) => `${cell}`.padStart(10)).join("");
  console.log(row(["level", "kind", "triangles", "pixels", "cover", "colour"]));
  for (const gap of gaps) {
    const shares = [gap.cover, gap.color].map((share) => `${(100 * share).toFixed(1)}%`);
    console.log(row([gap.name, gap.kind, gap.triangles, gap.pixels, ...shares]) + (isUnlike(gap) ? "  UNLIKE" : ""));
  }
  if (gaps.some(isUnlike)) process.exitCode = 1;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await main().catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
