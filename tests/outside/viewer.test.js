// strew view, as a browser and its user meet it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { withPage } from "../../scripts/browser.js";
import { pixelsOf, startView, strew } from "./viewing.js";

const folder = mkdtempSync(path.join(tmpdir(), "strew-test-"));
after(() => rmSync(folder, { recursive: true }));

const SIDE = 128; // Pixels.
const MARKUP = `<img src=x onerror="document.title='run'"></script>`;
// Level ground far from zero, long enough to be streamed, with a lawn near one end.
const [X, Z] = [500_000, -5_000_000];
const GRASS = { name: "grass", assets: ["builtin:grass"] };
const STRIP = { resolution: [1025, 33], size: [2048, 64], origin: [X, 0, Z] };
writeFileSync(path.join(folder, "flat.r16"), Buffer.alloc(2 * 1025 * 33));
writeFileSync(
  path.join(folder, "lawn.json"),
  JSON.stringify({
    terrain: { ...STRIP, heightmap: "flat.r16", height_range: [0, 1] },
    shapes: {
      lawn: { box: [X + 22, Z + 22, X + 38, Z + 38] },
      far: { circle: [X + 1500, Z + 30], radius: 9 },
    },
    layers: [
      { ...GRASS, grid_size: 0.5, include: ["lawn"], cull: [30, 40], tint: "#f00" },
      { name: MARKUP, assets: ["builtin:pine"], count: 5, include: ["far"], cull: [200, 300] },
    ],
  }),
);

async function withServer(words, job) {
  const server = await startView(folder, words);
  await job(server.url).finally(server.stop);
}

const open = (url, job) =>
  withPage({ url: `${url}#paused=1&shadows=0`, width: SIDE, height: SIDE }, job);

/** Sets the page's address, waits until it has drawn that, and returns its pixels. */
async function look(page, settings) {
  const usual = { panel: 0, paused: 1, shadows: 0, visit: performance.now() };
  const hash = new URLSearchParams({ ...usual, ...settings }).toString();
  await page.waitForSelector("body[aria-busy]");
  await page.evaluate((next) => new Promise((changed) => {
    addEventListener("hashchange", () => changed(), { once: true });
    location.hash = next;
  }), hash);
  await page.waitForSelector("body[aria-busy=false]");
  return pixelsOf(page);
}

/** The share of pixels that differ. */
function changed(before, now) {
  let count = 0;
  for (let i = 0; i < before.length; i += 4) {
    count += [0, 1, 2].some((channel) => before[i + channel] !== now[i + channel]);
  }
  return count / (SIDE * SIDE);
}

const from = (x, y, z) => ({ eye: [X + x, y, Z + z], target: [X + x, 0, Z + z - 0.001] });
const drawn = async (page) =>
  Number((await page.textContent("#drawn")).match(/[\d,]+/)[0].replace(",", ""));

test("the page", (t) =>
  withServer(["lawn.json"], (url) =>
    open(url, async (page) => {
      // The page's own list of them stops at 250.
      const fetched = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
      page.on("request", (sent) => fetched.push(sent.url()));
      const lawn = from(30, 12, 30);

      await t.test("grass bends behind the walker, and stands after the lifetime", async () => {
        // The walk is a circle of 6 m round the lawn's middle, at 1.6 m/s. This spot is passed at
        // 2.95 s, and is 2 m across.
        const spot = { ...from(30 + 4.24, 2.2, 30 + 4.24), wind: 0 };
        const rest = await look(page, { ...spot, time: 1 });
        const behind = changed(rest, await look(page, { ...spot, time: 4.4 }));
        const fading = await look(page, { ...spot, time: 7 });
        assert.ok(behind > 0.1, `only ${behind} of the picture changed`);
        assert.ok(changed(rest, fading) > 0.02 && changed(rest, fading) < behind);
        assert.equal(changed(rest, await look(page, { ...spot, time: 9.2 })), 0);
        assert.equal(changed(rest, await look(page, { ...spot, time: 4.4, walker: 0 })), 0);
      });

      await t.test("the grass has its layer's tint", async () => {
        const pixels = await look(page, lawn);
        const isRed = (red, i) => i % 4 === 0 && red > 2 * pixels[i + 1] + 10;
        assert.ok(pixels.filter(isRed).length > 0.01 * SIDE * SIDE);
      });

      await t.test("wind moves the grass", async () => {
        const first = await look(page, { ...lawn, wind: 1, time: 1 });
        assert.ok(changed(first, await look(page, { time: 2 })) > 0.1);
      });

      await t.test("each switch changes the picture", async () => {
        const plain = await look(page, from(30, 20, 30));
        for (const [name, on, off] of [
          ["layer0", 0, 1],
          ["bounds", 1, 0],
          ["channel", "sway", "colour"],
          ["shadows", 1, 0],
        ]) {
          assert.ok(changed(plain, await look(page, { [name]: on })) > 0.01, name);
          assert.equal(changed(plain, await look(page, { [name]: off })), 0, name);
        }
      });

      await t.test("plants fade between the cull distances, and then go", async () => {
        const shares = [];
        for (const height of [25, 36, 45]) {
          const bare = await look(page, { ...from(30, height, 30), layer0: 0, cull: 0 });
          const whole = changed(bare, await look(page, { layer0: 1 }));
          shares.push(changed(bare, await look(page, { cull: 1 })) / whole);
        }
        const [near, between, far] = shares;
        assert.ok(near === 1 && between > 0 && between < 0.7 && far === 0, String(shares));
        assert.equal(await drawn(page), 0);
      });

      await t.test("far files load only on the way there, and only from the server", async () => {
        const before = [...fetched];
        await look(page, from(1500, 50, 30));
        assert.equal(await drawn(page), 5);
        const later = fetched.slice(before.length);
        assert.ok(later.some((name) => name.endsWith(".f32")));
        assert.ok(later.some((name) => name.includes("api/cell")));
        assert.ok([...before, ...later].every((name) => name.startsWith(url)));
      });

      await t.test("keys and dragging fly the camera", async () => {
        const start = await look(page, lawn);
        await page.keyboard.down("KeyD");
        await page.evaluate(async () => {
          await new Promise(requestAnimationFrame);
          await new Promise(requestAnimationFrame);
        });
        await page.keyboard.up("KeyD");
        assert.ok(changed(start, await look(page, {})) > 0.1);
        assert.equal(changed(start, await look(page, lawn)), 0);
        await page.mouse.move(64, 100);
        await page.mouse.down();
        await page.mouse.move(64, 50);
        await page.mouse.up();
        assert.ok(changed(start, await look(page, {})) > 0.1);
      });

      await t.test("a double-click brings the walker, and F and O move the camera", async () => {
        const empty = await look(page, { ...from(300, 5, 30), walker: 1 });
        await page.mouse.dblclick(SIDE / 2, SIDE / 2);
        const called = await look(page, {});
        assert.ok(changed(empty, called) > 0.005);
        for (const key of ["KeyO", "KeyF"]) {
          const before = await look(page, {});
          await page.keyboard.press(key);
          assert.ok(changed(before, await look(page, {})) > 0.1, key);
        }
      });

      await t.test("names stay text", async () => {
        assert.deepEqual(await page.locator("#layers .name").allTextContents(), ["grass", MARKUP]);
        assert.equal(await page.locator("img").count(), 0);
        assert.equal(await page.title(), "lawn.json");
      });
    }),
  ));

test("a world streams, and can be shown in part; runtime layers are shown when asked for", async () => {
  const run = (...words) => JSON.parse(execFileSync(strew, [...words, "--json"], { cwd: folder }));
  const built = run("build", "lawn.json", "-o", "world", "--cell", "32");
  await withServer(["world", "--recipe", "lawn.json"], (url) =>
    open(url, async (page) => {
      const bare = await look(page, { ...from(30, 25, 30), layer0: 0 });
      assert.ok(changed(bare, await look(page, { layer0: 1 })) > 0.05);
      assert.equal(await drawn(page), built.instances - 5); // The lawn lies in four cells.
      await look(page, from(1500, 50, 30));
      assert.equal(await drawn(page), 5);
    }),
  );
  const shown = (...words) => run("view", ...words, "-o", "part", "--no-serve").instances;
  assert.equal(shown("world", "--region", [X + 1400, Z, X + 1600, Z + 64].join()), 5);

  const recipe = JSON.parse(readFileSync(path.join(folder, "lawn.json"), "utf8"));
  recipe.layers[0].runtime = true;
  writeFileSync(path.join(folder, "runtime.json"), JSON.stringify(recipe));
  assert.equal(shown("runtime.json"), 5);
  assert.equal(shown("runtime.json", "--region", [X, Z, X + 64, Z + 64].join()), built.instances - 5);
});

test("a layout is shown alone or with its recipe, and its temporary page is removed", async () => {
  execFileSync(strew, ["scatter", "lawn.json", "-o", "lawn.csv"], { cwd: folder });
  const tufts = readFileSync(path.join(folder, "lawn.csv"), "utf8").match(/^grass,/gm).length;
  for (const words of [["lawn.csv"], ["lawn.csv", "--recipe", "lawn.json"]]) {
    await withServer(words, (url) =>
      open(url, async (page) => {
        const grass = await look(page, { ...from(30, 25, 30), layer1: 0 });
        assert.equal(await drawn(page), tufts);
        assert.ok(changed(grass, await look(page, { layer0: 0 })) > 0.05);
      }),
    );
  }
  assert.deepEqual(readdirSync(folder).filter((name) => name.startsWith("strew-view-")), []);
});

test("a plant sways in the phase that its layout gives it", async () => {
  const pictures = [];
  for (const phase of [0, 0.4]) {
    const header = "layer,asset,id,x,y,z,qx,qy,qz,qw,sx,sy,sz,phase";
    const tuft = `grass,grass,1,${X + 30},0,${Z + 30},0,0,0,1,1,1,1,${phase}`;
    writeFileSync(path.join(folder, "tuft.csv"), `${header}\n${tuft}\n`);
    await withServer(["tuft.csv", "--recipe", "lawn.json"], (url) =>
      open(url, async (page) => {
        const view = { ...from(30, 1.5, 30), walker: 0, time: 1 };
        const calm = await look(page, { ...view, wind: 0 });
        pictures.push({ calm, blown: await look(page, { wind: 2 }) });
      }),
    );
  }
  assert.equal(changed(pictures[0].calm, pictures[1].calm), 0);
  assert.ok(changed(pictures[0].blown, pictures[1].blown) > 0.01);
});

// Runs in the page: how far each instance is from the drawn ground, and from the walker's.
async function gapsUnderInstances(base) {
  const names = ["three", `${base}viewer/ground.js`, `${base}viewer/layout_file.js`];
  const [THREE, { Ground }, { readClusters }] = await Promise.all(names.map((url) => import(url)));
  const scene = await (await fetch(`${base}scene.json`)).json();
  const origin = new THREE.Vector3(...scene.ground.origin);
  const ground = await Ground.load(scene.ground, origin);
  await Promise.all(ground.pieces.map((piece) => piece.load()));
  ground.updateMatrixWorld();
  const gaps = [];
  for (const { url } of scene.files) {
    for (const cluster of readClusters(await (await fetch(base + url)).arrayBuffer())) {
      for (let i = 0; i < cluster.count; ++i) {
        const at = new THREE.Vector3(...cluster.origin).sub(origin);
        at.add(new THREE.Vector3().fromArray(cluster.positions, 3 * i));
        const ray = new THREE.Raycaster(at.clone().setY(99), new THREE.Vector3(0, -1, 0));
        const heights = [ray.intersectObject(ground)[0].point.y, ground.heightAt(at.x, at.z)];
        gaps.push(...heights.map((height) => Math.abs(height - at.y)));
      }
    }
  }
  return gaps;
}

test("instances stand on the triangles that the page draws", async () => {
  const rough = Uint16Array.from({ length: 1025 * 33 }, (_, i) => (i * i * 7919) % 65521);
  writeFileSync(path.join(folder, "rough.r16"), rough);
  await withPage({ folders: { "/pages/": folder } }, async (page) => {
    for (const triangulation of ["main", "anti", "checker"]) {
      const terrain = { ...STRIP, heightmap: "rough.r16", height_range: [5, 8], triangulation };
      const layers = [{ ...GRASS, count: 40, sink: false }];
      writeFileSync(path.join(folder, "rough.json"), JSON.stringify({ terrain, layers }));
      const region = [X + 3, Z + 3, X + 2000, Z + 60].join();
      const words = ["view", "rough.json", "--region", region, "-o", triangulation, "--no-serve"];
      execFileSync(strew, words, { cwd: folder });
      const gaps = await page.evaluate(gapsUnderInstances, `/pages/${triangulation}/strew-view/`);
      assert.ok(gaps.length > 40 && Math.max(...gaps) < 0.002, `${triangulation}: ${gaps}`);
    }
  });
});

test("the server hands out the page's files and no others", () =>
  withServer(["lawn.json", "-o", ".", "--layer", "grass"], async (url) => {
    const status = async (target, options = {}) => {
      const [response] = await once(request(url, { path: target, ...options }).end(), "response");
      return response.resume().statusCode;
    };
    assert.match(url, /^http:\/\/127\.0\.0\.1:/);
    writeFileSync(path.join(folder, "strew-view/notes.txt"), "mine");
    assert.equal(await status("/"), 200);
    assert.equal(await status("/strew-view/scene.json"), 200);
    for (const other of [
      "/lawn.json",
      "/strew-view/",
      "/strew-view/notes.txt",
      "/strew-view/../lawn.json",
      "/strew-view/%2e%2e/lawn.json",
    ]) {
      assert.equal(await status(other), 404, other);
    }
    assert.equal(await status("/", { method: "DELETE" }), 405);
    assert.equal(await status("/", { headers: { host: "elsewhere.test" } }), 403);
  }));

test("a port in use is an error", () =>
  withServer(["lawn.json", "--layer", "grass"], async (url) => {
    const words = ["view", "lawn.json", "--layer", "grass", "--port", new URL(url).port];
    assert.throws(() => execFileSync(strew, words, { cwd: folder, stdio: "pipe" }), /another port/);
  }));

// Red squares of 4 by 4 texels, from Basis Universal, libwebp and libavif.
const RED = {
  KHR_texture_basisu:
      "q0tUWCAyMLsNChoKAAAAAAEAAAAEAAAABAAAAAAAAAAAAAAAAQAAAAEAAAACAAAAaAAAACwAAACUAAAAJAAAAAAA" +
      "AAAAAAAAAAAAAAAAAAC4AAAAAAAAABYAAAAAAAAAEAAAAAAAAAAsAAAAAAAAAAIAKACmAQIAAwMAABAAAAAAAAAA" +
      "AAB/AAAAAAAAAAAA/////x8AAABLVFh3cml0ZXIAQmFzaXMgVW5pdmVyc2FsIDIuNTAAACi1L/0gEG0AADj3HwDg" +
      "H3oAAQAFMAI=",
  EXT_texture_webp: "UklGRhwAAABXRUJQVlA4TA8AAAAvA8AAAAcQ/Y/+ByKi/wEA",
  EXT_texture_avif:
      "AAAAIGZ0eXBhdmlmAAAAAGF2aWZtaWYxbWlhZk1BMUEAAADybWV0YQAAAAAAAAAoaGRscgAAAAAAAAAAcGljdAAA" +
      "AAAAAAAAAAAAAGxpYmF2aWYAAAAADnBpdG0AAAAAAAEAAAAeaWxvYwAAAABEAAABAAEAAAABAAABGgAAACAAAAAo" +
      "aWluZgAAAAAAAQAAABppbmZlAgAAAAABAABhdjAxQ29sb3IAAAAAamlwcnAAAABLaXBjbwAAABRpc3BlAAAAAAAA" +
      "AAQAAAAEAAAAEHBpeGkAAAAAAwgICAAAAAxhdjFDgSAAAAAAABNjb2xybmNseAABAA0ABoAAAAAXaXBtYQAAAAAA" +
      "AAABAAEEAQKDBAAAAChtZGF0EgAKCDgEfYQENBpAMhIWQAYYYYQAAHlM3D1TH2MQXqg=",
};

/** A white slab, 3 m across, that only its texture can make red. */
function slab(extension, image, material) {
  const corners = [-1.5, 0.1, -1.5, -1.5, 0.1, 1.5, 1.5, 0.1, 0, ...Array(6).fill(0.5)];
  const uri = (base64) => `data:application/octet-stream;base64,${base64}`;
  return JSON.stringify({
    asset: { version: "2.0" },
    extensionsUsed: [extension, ...Object.keys(material.extensions ?? {})],
    extensionsRequired: [extension],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, material: 0 }] }],
    materials: [material],
    textures: [{ extensions: { [extension]: { source: 0 } } }],
    images: [{ uri: uri(image) }],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 3, type: "VEC3" },
      { bufferView: 0, byteOffset: 36, componentType: 5126, count: 3, type: "VEC2" },
    ],
    bufferViews: [{ buffer: 0, byteLength: 60 }],
    buffers: [{ byteLength: 60, uri: uri(Buffer.from(Float32Array.from(corners).buffer).toString("base64")) }],
  });
}

test("KTX2, WebP and AVIF textures show, as does a specular-glossiness material", () => {
  const core = { pbrMetallicRoughness: { baseColorTexture: { index: 0 }, metallicFactor: 0 } };
  const glossy = { diffuseTexture: { index: 0 }, glossinessFactor: 0 };
  const slabs = [
    ...Object.entries(RED).map(([extension, image]) => slab(extension, image, core)),
    slab("EXT_texture_webp", RED.EXT_texture_webp, {
      extensions: { KHR_materials_pbrSpecularGlossiness: glossy },
    }),
  ];
  const recipe = { terrain: { ...STRIP, heightmap: "flat.r16", height_range: [0, 1] }, shapes: {}, layers: [] };
  slabs.forEach((text, i) => {
    writeFileSync(path.join(folder, `slab${i}.gltf`), text);
    recipe.shapes[`plot${i}`] = { circle: [X + 20 + 20 * i, Z + 30], radius: 4 };
    recipe.layers.push({ name: `rock ${i}`, assets: [`slab${i}.gltf`], grid_size: 2, include: [`plot${i}`] });
  });
  writeFileSync(path.join(folder, "slabs.json"), JSON.stringify(recipe));
  return withServer(["slabs.json"], (url) =>
    open(url, async (page) => {
      for (const i of slabs.keys()) {
        const pixels = await look(page, { ...from(20 + 20 * i, 6, 30), walker: 0 });
        const isRed = (red, at) => at % 4 === 0 && red > 2 * pixels[at + 1] + 10;
        assert.ok(pixels.filter(isRed).length > 0.2 * SIDE * SIDE, `slab ${i} is not red`);
      }
    }),
  );
});
