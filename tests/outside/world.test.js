// A world's glTF cells, which share their meshes and images, in three.js and the Khronos validator.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { errorsOf, instancesOf, sceneOf } from "./gltf.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const strew = (cwd, ...words) => execFileSync(path.join(root, "build/bin/strew"), words, { cwd });

/** A flat terrain, and a textured triangle as two models that share one image. */
function writeInputs(folder) {
  const write = (name, content) => fs.writeFileSync(path.join(folder, name), content);
  write("flat.r16", Buffer.alloc(2 * 33 * 33));
  fs.copyFileSync(path.join(root, "docs/images/light.png"), path.join(folder, "leaf.png"));
  for (const height of [1, 2]) {
    const data = Buffer.from(new Float32Array([0, 0, 0, 1, 0, 0, 0, height, 0, 0, 0, 1, 0, 0, 1]).buffer);
    const accessor = { bufferView: 0, componentType: 5126, count: 3 };
    const model = {
      asset: { version: "2.0" },
      scenes: [{ nodes: [0] }],
      nodes: [{ mesh: 0 }],
      meshes: [{ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, material: 0 }] }],
      materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
      textures: [{ source: 0 }],
      images: [{ uri: "leaf.png" }],
      accessors: [{ ...accessor, type: "VEC3" }, { ...accessor, type: "VEC2", byteOffset: 36 }],
      bufferViews: [{ buffer: 0, byteLength: 60 }],
      buffers: [{ byteLength: 60, uri: `data:;base64,${data.toString("base64")}` }],
    };
    write(`${height}.gltf`, JSON.stringify(model));
  }
  const terrain = { heightmap: "flat.r16", height_range: [0, 1], origin: [-16, 0, -16] };
  const layers = [{ name: "leaves", assets: ["1.gltf", "2.gltf"], density: 0.1 }];
  write("recipe.json", JSON.stringify({ terrain, layers }));
}

const KINDS = [["glb"], ["gltf"], ["glb", "--compress", "--no-bare-cells"], ["gltf", "--compress", "--no-bare-cells"]];

for (const [format, ...flags] of KINDS) {
  test(`${[format, ...flags].join(" ")} cells are valid, and load with their shared meshes and image`, async (t) => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "strew-"));
    t.after(() => fs.rmSync(folder, { recursive: true }));
    writeInputs(folder);
    strew(folder, "build", "recipe.json", "-o", "world", "--cell", "16", "--format", format, ...flags);
    const inWorld = (file) => path.join(folder, "world", file.name);
    const { assets, cells } = JSON.parse(fs.readFileSync(inWorld({ name: "manifest.json" })));
    assert.deepEqual(assets.map(({ name }) => path.extname(name)).sort(), [".bin", ".bin", ".glb", ".png"]);
    assert.deepEqual(await errorsOf(inWorld(assets[0])), []);
    assert.equal(instancesOf(await sceneOf(inWorld(assets[0]))).length, 2);
    assert.equal(cells.length, 4);
    const image = fs.readFileSync(path.join(folder, "leaf.png"));
    for (const cell of cells) {
      assert.deepEqual(await errorsOf(inWorld(cell.files[0])), []);
      const instances = instancesOf(await sceneOf(inWorld(cell.files[0])));
      assert.equal(instances.length, cell.instances);
      for (const { asset, matrix, meshes } of instances) {
        assert.equal(Math.floor(matrix.elements[12] / 16), cell.x);
        assert.equal(meshes[0].geometry.attributes.position.getY(2), Number(asset));
        assert.ok(image.equals(meshes[0].material.map.userData.bytes));
      }
    }
    const page = JSON.parse(strew(folder, "view", "world", "-o", "page", "--no-serve", "--json"));
    assert.equal(page.instances, cells.reduce((sum, cell) => sum + cell.instances, 0));
  });
}

test("another model rewrites no compressed cell, and three.js draws it in each", async (t) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "strew-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  writeInputs(folder);
  const build = (...words) => JSON.parse(strew(folder, "build", "recipe.json", "-o", "world", "--json", ...words));
  build("--cell", "16", "--compress");
  fs.copyFileSync(path.join(folder, "2.gltf"), path.join(folder, "1.gltf"));
  const inWorld = (name) => path.join(folder, "world", name);
  const readCells = () => JSON.parse(fs.readFileSync(inWorld("manifest.json"))).cells;
  const before = readCells().map((cell) => fs.readFileSync(inWorld(cell.files[0].name)));
  build();
  const models = instancesOf(await sceneOf(inWorld("assets.glb")));
  assert.equal(before.length, 4);
  for (const [i, cell] of readCells().entries()) {
    const file = inWorld(cell.files[0].name);
    assert.ok(before[i].equals(fs.readFileSync(file)));
    assert.deepEqual(await errorsOf(file), []);
    const instances = instancesOf(await sceneOf(file));
    assert.equal(instances.length, cell.instances);
    for (const { layer, asset } of instances) {
      const { meshes } = models.find((model) => model.layer === layer && model.asset === asset);
      assert.equal(meshes[0].geometry.attributes.position.getY(2), 2);
    }
  }
});

for (const flags of [[], ["--compress"], ["--format", "usda"], ["--format", "tscn"]]) {
  test(`another texture rewrites no cell of a world built with [${flags}]`, (t) => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "strew-"));
    t.after(() => fs.rmSync(folder, { recursive: true }));
    writeInputs(folder);
    const build = (...words) => JSON.parse(strew(folder, "build", "recipe.json", "-o", "world", "--json", ...words));
    build("--cell", "16", ...flags);
    const image = fs.readFileSync(path.join(root, "docs/images/brushes.png"));
    fs.writeFileSync(path.join(folder, "leaf.png"), image);
    const { cells_computed, files_written, files_removed } = build();
    // Beside an engine's cells, assets.glb holds a copy of the image.
    assert.deepEqual([cells_computed, files_written, files_removed], [0, flags[1] ? 2 : 1, 0]);
    const shared = path.join(folder, "world/assets");
    const stored = fs.readdirSync(shared).filter((name) => name.endsWith(".png"));
    assert.deepEqual(stored.map((name) => image.equals(fs.readFileSync(path.join(shared, name)))), [true]);
    assert.equal(fs.existsSync(path.join(folder, "world/assets.glb.import")), flags[1] === "tscn");
  });
}
