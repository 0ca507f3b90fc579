// Baked plants before outside readers: the Khronos validator, three.js, and the shaders in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { Vector3 } from "three";
import { root } from "../../scripts/browser.js";
import { errorsOf, meshesOf, sceneOf } from "./gltf.js";
import { recordedCases, runShaders, worstDifference } from "./shaders.js";

const data = process.env.STREW_TEST_DATA ?? path.join(root, "..", "shared", "data");
const skip = !fs.existsSync(path.join(data, "meshes")) && "no sample data";
const folder = fs.mkdtempSync(path.join(tmpdir(), "strew-"));
after(() => fs.rmSync(folder, { recursive: true }));

/** Bakes every sample plant, once, and pairs each with its output. */
function baked(kind) {
  const [input, output] = [path.join(data, "meshes"), path.join(folder, kind)];
  if (!fs.existsSync(output)) {
    execFileSync(path.join(root, "build", "bin", "strew"), ["bake", kind, input, "-o", output], {
      stdio: "pipe",
    });
  }
  return fs
    .readdirSync(input, { recursive: true })
    .filter((name) => /\.gl(b|tf)$/.test(name))
    .map((name) => [path.join(input, name), path.join(output, name.replace(/gltf$/, "glb"))]);
}

function jsonOf(file) {
  const bytes = fs.readFileSync(file);
  return JSON.parse(file.endsWith(".glb") ? bytes.subarray(20, 20 + bytes.readUInt32LE(12)) : bytes);
}

const valuesOf = (attribute) =>
  Array.from({ length: attribute.count * attribute.itemSize }, (_, i) =>
    attribute.getComponent(Math.floor(i / attribute.itemSize), i % attribute.itemSize),
  );

/** Everything in `before` is in `now`, which may have more. */
function assertKept(now, before, place) {
  if (typeof before !== "object") return assert.equal(now, before, place);
  for (const key of Object.keys(before)) assertKept(now?.[key], before[key], `${place}.${key}`);
}

// The inputs `colors`, `pivot` and `anchor` are the six UV sets, two by two.
const VERTEX = `StrewWindVertex v = strew_wind_vertex(place.xyz, colors.xy, colors.zw, pivot.xy,
                                                      pivot.zw, anchor.xy, anchor.zw);
                StrewWind wind = strew_wind_default();`;

test("the GLSL and the HLSL agree with the C++", async () => {
  const cases = recordedCases("wind", "Wind.ScalesWithTheInstance");
  const names = ["place", "colors", "pivot", "anchor", "air", "origin", "pose"];
  const [{ glsl, hlsl }] = await runShaders([
    {
      include: "strew_wind",
      inputs: Object.fromEntries(names.map((name, i) => [name, cases.map((row) => row[i])])),
      body: `${VERTEX}
        wind.direction = air.xyz;
        wind.strength = air.w;
        vec3 x = vec3(cos(pose.w), 0.0, -sin(pose.w)) * pose.x;
        vec3 y = vec3(0.0, pose.y, 0.0);
        vec3 z = vec3(sin(pose.w), 0.0, cos(pose.w)) * pose.z;
        #ifdef GL_ES
        mat3 to_world = mat3(x, y, z);
        #else
        float3x3 to_world = transpose(float3x3(x, y, z));
        #endif
        result = vec4(strew_wind_offset(wind, v, to_world, origin.xyz, origin.w, colors.w, place.w),
                      strew_wind_gust(wind, origin.xyz, place.w));`,
    },
  ]);
  const expected = cases.map((row) => row[7]);
  assert.ok(expected.filter(([x, y, z]) => Math.hypot(x, y, z) > 0.1).length > 100);
  assert.ok(worstDifference(glsl, expected) < 5e-4, `GLSL: ${worstDifference(glsl, expected)}`);
  assert.ok(worstDifference(hlsl, expected) < 5e-4, `HLSL: ${worstDifference(hlsl, expected)}`);
});

for (const kind of ["wind", "rig"]) {
  test(`bake ${kind} adds no error, and changes nothing that was there`, { skip }, async () => {
    for (const [input, output] of baked(kind)) {
      const faults = async (file) => (await errorsOf(file)).map((e) => `${e.code} ${e.pointer}`);
      const known = await faults(input);
      assert.deepEqual((await faults(output)).filter((f) => !known.includes(f)), [], output);

      const [before, now] = [jsonOf(input), jsonOf(output)];
      for (const key of ["asset", "scenes", "nodes", "meshes", "materials", "textures", "samplers"]) {
        assertKept(now[key], before[key] ?? {}, `${output}: ${key}`);
      }
      const meshes = meshesOf(await sceneOf(output));
      meshesOf(await sceneOf(input)).forEach(({ geometry, material }, i) => {
        assert.deepEqual(meshes[i].geometry.index.array, geometry.index.array);
        for (const [name, attribute] of Object.entries(geometry.attributes)) {
          assert.deepEqual(valuesOf(meshes[i].geometry.attributes[name]), valuesOf(attribute));
        }
        assert.ok(!material.map || material.map.userData.bytes.equals(meshes[i].material.map.userData.bytes));
      });
    }
  });
}

const worldVertex = (mesh, i) => mesh.localToWorld(mesh.getVertexPosition(i, new Vector3()));

test("a rig at rest equals its source, and a turned bone moves only its own part", { skip }, async () => {
  for (const [input, output] of baked("rig")) {
    const scene = await sceneOf(output);
    const [sources, meshes] = [meshesOf(await sceneOf(input)), meshesOf(scene)];
    const each = (measure) =>
      meshes.flatMap((mesh, m) =>
        Array.from({ length: mesh.geometry.attributes.position.count }, (_, i) => measure(m, i)),
      );
    const size = Math.max(...each((m, i) => worldVertex(sources[m], i).length()));
    const moved = () =>
      each((m, i) => worldVertex(meshes[m], i).distanceTo(worldVertex(sources[m], i)) > 1e-5 * size);
    assert.ok(meshes.every((mesh) => mesh.isSkinnedMesh));
    assert.ok(!moved().includes(true), output);

    const { bones } = meshes[0].skeleton;
    for (const bone of bones.slice(1)) {
      const { part, capsule, mass, stiffness, damping, swing_limit } = bone.userData.strew_bone;
      assert.ok([capsule.length, capsule.radius, mass, stiffness, damping, swing_limit].every((x) => x > 0));
      const next = bone.children.find((child) => child.userData.strew_bone.part === part);
      assert.ok(!next || next.position.distanceTo(new Vector3(0, capsule.length, 0)) < 1e-4 * size);
    }
    bones.at(-1).rotateX(0.5);
    scene.updateMatrixWorld(true);
    assert.ok(moved().includes(true) && moved().includes(false), output);
  }
});

// Each mesh is given its own node's matrix, as an engine would give it.
test("in the shader, real plants keep their bases, seams and pivot distances", { skip }, async () => {
  const rows = [];
  for (const [, output] of baked("wind")) {
    for (const mesh of meshesOf(await sceneOf(output))) {
      const { position, uv2, uv3, texcoord_4, texcoord_5, texcoord_6, texcoord_7 } = mesh.geometry.attributes;
      for (let i = 0; i < position.count; ++i) {
        const four = (a, b) => [a.getX(i), a.getY(i), b.getX(i), b.getY(i)];
        const [colors, pivot] = [four(uv2, uv3), four(texcoord_4, texcoord_5)];
        const [x, y, z] = [0, 4, 8].map((k) => mesh.matrixWorld.elements.slice(k, k + 3));
        const row = { output, mesh, x, y, z, pivot, anchor: four(texcoord_6, texcoord_7) };
        rows.push({ ...row, colors, place: [position.getX(i), position.getY(i), position.getZ(i)] });
        rows.push({ ...row, colors: [pivot[3], 0, colors[2], 1], place: pivot.slice(0, 3) });
      }
    }
  }
  const names = ["place", "colors", "pivot", "anchor", "x", "y", "z"];
  const [{ glsl }] = await runShaders([
    {
      include: "strew_wind",
      inputs: Object.fromEntries(names.map((name) => [name, rows.map((row) => row[name])])),
      body: `${VERTEX}
        #ifndef GL_ES
        #define mat3 float3x3
        #endif
        result = vec4(strew_wind_offset(wind, v, mat3(x.xyz, y.xyz, z.xyz), vec3(0.0, 0.0, 0.0),
                                        0.0, 0.0, 0.1), 0.0);`,
    },
  ]);
  const rest = (i) => rows[i].mesh.localToWorld(new Vector3(...rows[i].place));
  const blown = (i) => rest(i).add(new Vector3(...glsl[i]));
  const seams = new Map();
  let moving = 0;
  for (let i = 0; i < rows.length; i += 2) {
    const radius = rest(i).distanceTo(rest(i + 1));
    const key = `${rows[i].mesh.uuid} ${rows[i].place}`;
    if (!seams.has(key)) seams.set(key, glsl[i]);
    assert.deepEqual(glsl[i], seams.get(key), rows[i].output);
    assert.ok(Math.abs(blown(i).distanceTo(blown(i + 1)) - radius) <= 0.001 * radius + 1e-6, rows[i].output);
    assert.equal(blown(i).equals(rest(i)), rows[i].colors[0] === 0, rows[i].output);
    moving += rows[i].colors[0] > 0 ? 1 : 0;
  }
  assert.ok(moving > 0.45 * rows.length);
});
