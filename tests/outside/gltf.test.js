// Our glTF output as other programs read it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { Box3, Matrix4, Quaternion, Raycaster, Vector3 } from "three";
import { cornersOf, errorsOf, instancesOf, meshesOf, sceneOf } from "./gltf.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const data = process.env.STREW_TEST_DATA ?? path.join(root, "../shared/data");
const skip = !fs.existsSync(path.join(data, "meshes")) && "no sample data";
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "strew-gltf-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

const heights = Uint16Array.from({ length: 33 * 33 }, (_, i) =>
  Math.round(30000 + 20000 * Math.sin((i % 33) / 3) * Math.cos(i / 33 / 2)),
);
fs.writeFileSync(path.join(folder, "hills.r16"), heights);

function scatter(layers, output, { flags = [], triangulation = "checker" } = {}) {
  const terrain = {
    heightmap: "hills.r16",
    size: [96, 64],
    height_range: [0, 12],
    origin: [500000, 800, 5000000],
    triangulation,
  };
  fs.writeFileSync(path.join(folder, "recipe.json"), JSON.stringify({ terrain, layers }));
  execFileSync(path.join(root, "build/bin/strew"), ["scatter", "recipe.json", "-o", output, ...flags], {
    cwd: folder,
    stdio: "pipe",
  });
  return path.join(folder, output);
}

function assertClose(actual, expected, tolerance, what) {
  assert.equal(actual.length, expected.length, what);
  const worst = actual.reduce((most, value, i) => Math.max(most, Math.abs(value - expected[i])), 0);
  assert.ok(worst <= tolerance, `${what}: off by ${worst}`);
}

const builtins = (...names) => names.map((name) => `builtin:${name}`);
const FOREST = [
  {
    name: "trees",
    assets: builtins("pine", "broadleaf"),
    density: 0.02,
    scale: { x: [0.5, 1], y: [1, 2], z: [0.5, 1] },
    tilt: 5,
    cull: [300, 400],
  },
  {
    name: "cover",
    assets: builtins("bush", "fern", "grass", "rock", "decal"),
    density: 0.1,
    align: 1,
    cluster: { max_instances: 50 },
  },
];

for (const [output, ...flags] of [
  ["forest.glb"],
  ["a forest.gltf", "--ids"],
  ["nodes.glb", "--nodes", "--ids"],
  ["scene.glb", "--terrain", "--ids"],
]) {
  test(`${[output, ...flags].join(" ")} is valid and holds the CSV's instances`, async () => {
    const file = scatter(FOREST, output, { flags });
    assert.deepEqual(await errorsOf(file), []);
    const rows = fs.readFileSync(scatter(FOREST, "forest.csv"), "utf8").trim().split("\n").slice(1);
    const scene = await sceneOf(file);
    const instances = instancesOf(scene);
    assert.ok(rows.length > 500);
    assert.equal(instances.length, rows.length);
    rows.forEach((row, i) => {
      const [layer, asset, id, ...fields] = row.split(",");
      const n = fields.map(Number);
      const { matrix, ...found } = instances[i];
      const expected = new Matrix4().compose(
        new Vector3().fromArray(n),
        new Quaternion().fromArray(n, 3),
        new Vector3().fromArray(n, 7),
      );
      assert.deepEqual([found.layer, found.asset, found.id ?? id], [layer, asset, id]);
      assert.deepEqual(found.cull, layer === "trees" ? [300, 400] : undefined);
      assert.deepEqual(matrix.elements.slice(12, 15), n.slice(0, 3));
      assertClose(matrix.elements, expected.elements, 1e-5, row);
    });
    for (const cluster of scene.children.filter((node) => node.userData.layer)) {
      const { min, max } = cluster.userData.bounds;
      const box = new Box3(new Vector3(...min), new Vector3(...max)).translate(cluster.position);
      const [{ matrix, meshes }] = instancesOf({ children: [cluster] });
      const corners = meshes.flatMap((mesh) => cornersOf(mesh, matrix));
      assert.ok(corners.every((corner) => box.distanceToPoint(new Vector3(...corner)) < 1e-3));
    }
  });
}

test("an empty layout is valid", async () => {
  for (const output of ["empty.glb", "empty.gltf"]) {
    const file = scatter([{ ...FOREST[0], height: [5000, 6000] }], output);
    assert.deepEqual(await errorsOf(file), []);
    assert.equal((await sceneOf(file)).children.length, 0);
  }
});

test("instances stand on the ground that three.js draws", async () => {
  for (const triangulation of ["main", "anti", "checker"]) {
    const layer = { name: "pegs", assets: builtins("grass"), density: 0.02, sink: false };
    const scene = await sceneOf(scatter([layer], "pegs.glb", { flags: ["--terrain"], triangulation }));
    const ground = scene.children.filter((node) => node.userData.terrain);
    const instances = instancesOf(scene);
    assert.ok(instances.length > 80);
    for (const { matrix } of instances) {
      const above = new Vector3(0, 10, 0).add(new Vector3().setFromMatrixPosition(matrix));
      const [hit] = new Raycaster(above, new Vector3(0, -1, 0)).intersectObjects(ground);
      assertClose([hit.distance], [10], 1e-3, triangulation);
    }
  }
});

function lookOf(material) {
  const maps = ["map", "normalMap", "roughnessMap", "emissiveMap", "aoMap"];
  const keys = ["name", "type", "opacity", "roughness", "metalness", "side", "alphaTest", "transparent", "vertexColors"];
  return [
    material.color.toArray(),
    ...keys.map((key) => material[key]),
    ...maps.map((key) => material[key]?.userData.bytes),
  ];
}

test("real models are drawn as in their own files", { skip }, async () => {
  const files = [
    ...fs.readdirSync(path.join(data, "meshes")).filter((name) => name.endsWith(".glb")).map((name) => `meshes/${name}`),
    "meshes/tree-textured/scene.gltf",
    ...[
      "interleaved.glb", "sparse.gltf", "no-indices.gltf", "negative-scale.glb", "multiple-scenes.gltf",
      "orientation.glb", "vertex-colors.glb", "unicode/Unicode❤♻Test.gltf", "spaces/Box With Spaces.gltf",
    ].map((name) => `gltf-edge/${name}`),
  ];
  // three.js does not give these as plain triangles in Node, so only the validator sees them.
  const others = ["draco/Box.gltf", "quantized/Avocado.gltf", "instancing.glb", "primitive-modes.gltf", "skin.gltf"];
  const asAuthored = { variants: false, recentre: false, rebase: false, up: "y", unit_scale: 1 };
  const layers = [...files, ...others.map((name) => `gltf-edge/${name}`)].map((name) => ({
    name,
    assets: [{ mesh: path.resolve(data, name), footprint: 0.1, ...asAuthored }],
    count: 2,
  }));
  const output = scatter(layers, "models.glb");
  assert.deepEqual(await errorsOf(output), []);
  const instances = instancesOf(await sceneOf(output));
  assert.equal(instances.length, 2 * layers.length);
  for (const name of files) {
    const own = meshesOf(await sceneOf(path.join(data, name)));
    const { meshes } = instances.find((instance) => instance.layer === name);
    assert.equal(meshes.length, own.length, name);
    own.forEach((mesh, i) => {
      const expected = cornersOf(mesh, mesh.matrixWorld).flat();
      const size = expected.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
      assertClose(cornersOf(meshes[i], new Matrix4()).flat(), expected, 1e-6 * size, name);
      assert.deepEqual(lookOf(meshes[i].material), lookOf(mesh.material), name);
    });
  }
});

async function assertCompressedAlike(layers, flags) {
  const plain = instancesOf(await sceneOf(scatter(layers, "plain.glb", { flags })));
  for (const name of ["packed.glb", "packed.gltf"]) {
    const file = scatter(layers, name, { flags: [...flags, "--compress"] });
    assert.deepEqual(await errorsOf(file), []);
    const packed = instancesOf(await sceneOf(file));
    assert.equal(packed.length, plain.length);
    const compared = new Set();
    packed.forEach(({ asset, matrix, meshes }, i) => {
      assert.deepEqual(matrix.elements.slice(12), plain[i].matrix.elements.slice(12));
      assertClose(matrix.elements, plain[i].matrix.elements, 0.012 * matrix.getMaxScaleOnAxis(), asset);
      if (compared.has(asset)) return;
      compared.add(asset);
      meshes.forEach(({ geometry }, part) => {
        const was = plain[i].meshes[part].geometry;
        // The codec may start a triangle at another corner.
        const triangles = ({ index: { array } }) =>
          Array.from({ length: array.length / 3 }, (_, t) => {
            const [a, b, c] = array.subarray(3 * t);
            return [`${[a, b, c]}`, `${[b, c, a]}`, `${[c, a, b]}`].sort()[0];
          });
        assert.deepEqual(triangles(geometry), triangles(was));
        for (const [key, attribute] of Object.entries(was.attributes)) {
          if (attribute.isInstancedBufferAttribute) continue;
          const values = (one) =>
            Array.from({ length: one.count * one.itemSize }, (_, k) =>
              one.getComponent(Math.floor(k / one.itemSize), k % one.itemSize),
            );
          const tolerance = { position: 0, normal: 0.025, tangent: 0.025 }[key] ?? 2e-4;
          assertClose(values(geometry.attributes[key]), values(attribute), tolerance, `${asset} ${key}`);
        }
      });
    });
  }
}

test("a compressed layout is valid, and three.js finds its instances where they were", async () => {
  await assertCompressedAlike(FOREST, ["--terrain", "--ids"]);
  await assertCompressedAlike(FOREST, ["--nodes"]);
});

test("real models keep their triangles and their wind when compressed", { skip }, async () => {
  const assets = ["pine-proton.glb", "fern-polyhaven.glb", "palm-kenney.glb"].map((name) => ({
    mesh: path.join(data, "meshes", name),
    wind: true,
  }));
  await assertCompressedAlike([{ name: "plants", assets, density: 0.02 }], []);
});
