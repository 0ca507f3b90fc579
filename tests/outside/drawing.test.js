// Levels of detail and light-map tiles, as three.js and the Khronos validator read them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { errorsOf, instancesOf, meshesOf, sceneOf } from "./gltf.js";

const strew = fileURLToPath(new URL("../../build/bin/strew", import.meta.url));
const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "strew-drawing-"));
process.on("exit", () => fs.rmSync(cwd, { recursive: true }));

const lods = [
  { mesh: "builtin:bush", distance: 40 },
  { mesh: "builtin:fern", distance: 150 },
];
const trees = {
  name: "trees",
  assets: [{ mesh: "builtin:pine", wind: true, lods }],
  grid_size: 4,
  gameplay: true,
  lightmap_resolution: 512,
};
const terrain = { heightmap: "flat.r16", size: [64, 64], height_range: [0, 1] };
fs.writeFileSync(path.join(cwd, "flat.r16"), new Uint16Array(17 * 17));
fs.writeFileSync(path.join(cwd, "recipe.json"), JSON.stringify({ terrain, layers: [trees] }));

for (const flags of [[], ["--nodes"], ["--terrain"]]) {
  test(`a file with LODs is valid and draws each instance once ${flags}`, async () => {
    execFileSync(strew, ["scatter", "recipe.json", "-o", "out.gltf", ...flags], { cwd, stdio: "pipe" });
    const file = path.join(cwd, "out.gltf");
    assert.deepEqual(await errorsOf(file), []);
    const scene = await sceneOf(file);
    assert.equal(instancesOf(scene).length, 16 * 16);
    const { meshes } = JSON.parse(fs.readFileSync(file, "utf8"));
    for (const cluster of scene.children.filter((node) => node.userData.layer)) {
      const levels = cluster.userData.lods.map(({ mesh, distance }) => `${meshes[mesh].name} ${distance}`);
      assert.deepEqual(levels, ["pine_LOD1 40", "pine_LOD2 150"]);
      assert.equal(cluster.userData.gameplay, true);
      assert.deepEqual(cluster.userData.lightmap, [4096, 4096]);
      assert.equal(meshesOf(cluster).filter((mesh) => mesh.name.includes("LOD")).length, 0);
    }
  });
}
