// What the viewer's tests share: a server, a small world, and a user's hands and eyes.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { root } from "../../scripts/browser.js";

export const strew = path.join(root, "build/bin/strew");

export async function startView(folder, words) {
  const env = { ...process.env, TMPDIR: folder };
  const server = spawn(strew, ["view", ...words, "--json"], { cwd: folder, env });
  let errors = "";
  server.stderr.on("data", (text) => (errors += text));
  const exit = once(server, "close");
  const failure = exit.then(() => [`strew view ended: ${errors}`]);
  const [line] = await Promise.race([once(server.stdout, "data"), failure]);
  assert.match(String(line), /^\{/);
  const stop = async () => {
    server.kill("SIGINT");
    assert.deepEqual(await exit, [0, null]);
  };
  return { url: JSON.parse(line).url, stop };
}

/** The red, green, blue and alpha of each pixel of the page, or of a rectangle. */
export async function pixelsOf(page, clip) {
  const pixels = await page.evaluate(async (png) => {
    const bytes = Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0));
    const picture = await createImageBitmap(new Blob([bytes]));
    const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    context.drawImage(picture, 0, 0);
    const { data } = context.getImageData(0, 0, picture.width, picture.height);
    return Array.from(data, (byte) => String.fromCharCode(byte)).join("");
  }, (await page.screenshot({ clip })).toString("base64"));
  return Buffer.from(pixels, "latin1");
}

/** Tries a check until it passes, for what a page learns in its own time. */
export async function eventually(check) {
  for (const end = Date.now() + 180_000; ; await sleep(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/** What the browser logs of a stopped server, or a refused request. A missing file is no such thing. */
export const FAILED_REQUEST = /^Failed to load resource(?!.*404)/;
/** If it is ever taken as markup, however briefly, the browser logs an error. */
export const MARKUP = "<img src=x onerror=document.title=1>&lt;";
/** The world's corner, which is far from zero. Tests give places from there. */
export const [X, Z] = [300_000, -700_000];
export const WINDOW = { width: 860, height: 640 };
const PIXELS_A_METRE = 6;
const MIDDLE = [38, 32];

// 64 m of ground that rises by 1 in 8 to the east. Rocks have few triangles, and no wind to bake.
export const RECIPE = `// A comment at the top.
{
  "terrain": { "heightmap": "ramp.r16", "resolution": [17, 17], "size": 64, "height_range": [0, 8],
               "origin": [${X}, 0, ${Z}] },
  "shapes": {
    "pond": { "circle": [${X + 50}, ${Z + 50}], "radius": 9 }, // Nothing stands in it.
  },
  "fields": { "wet": "below(height, 4)" },
  "layers": [
    { "name": "rocks", "density": 0.02, /* thin */ "spacing": 4, "scale": [1.5, 2], "exclude": ["pond"],
      "assets": [{ "mesh": "builtin:rock", "name": "grey" }, { "mesh": "builtin:rock", "name": "${MARKUP}" }] },
    { "name": "${MARKUP}", "assets": ["builtin:rock"], "density": 0.1, "coverage": 0, "scale": 0.5 },
  ],
}
`;

/** The world's files, as the CLI and a text editor see them. */
export class Project {
  folder = mkdtempSync(path.join(tmpdir(), "strew-test-"));

  constructor() {
    after(() => rmSync(this.folder, { recursive: true }));
    this.write("ramp.r16", Uint16Array.from({ length: 17 * 17 }, (_, i) => ((i % 17) / 16) * 65535));
    this.write("world.json", RECIPE);
  }

  write(name, content) {
    writeFileSync(path.join(this.folder, name), content);
  }

  read(name) {
    const file = path.join(this.folder, name);
    return existsSync(file) ? readFileSync(file, "utf8") : "";
  }

  run(command, ...words) {
    return String(execFileSync(strew, [command, "world.json", ...words], { cwd: this.folder, stdio: "pipe" }));
  }

  get log() {
    return this.read("world.edits.jsonl").split("\n").filter(Boolean).map((line) => JSON.parse(line));
  }

  /** What `strew scatter` gives. */
  scatter() {
    this.run("scatter", "-o", "out.csv");
    return this.read("out.csv").trim().split("\n").slice(1).map((row) => {
      const [layer, asset, id, ...numbers] = row.replaceAll('"', "").split(",");
      const pose = numbers.slice(0, 10).map(Number);
      return { layer, asset, id, pose, x: pose[0] - X, z: pose[2] - Z, scale: pose[8] };
    });
  }
}

// Runs in the page.
async function instancesHeld() {
  const [{ viewer }, { findInstances }] = await Promise.all(
    ["main", "instances"].map((name) => import(new URL(`strew-view/viewer/${name}.js`, location))),
  );
  return findInstances(viewer, () => () => true).map(({ layer, asset, id, position, rotation, scale }) => {
    return { layer, asset, id, pose: [...position.add(viewer.origin), ...rotation, ...scale] };
  });
}

/** Someone at a page, who looks straight down on the whole of the project's world. */
export class User {
  constructor(page, project) {
    this.page = page;
    this.project = project;
  }

  static address(url) {
    const distance = WINDOW.height / PIXELS_A_METRE / 2 / Math.tan((25 * Math.PI) / 180);
    const [eye, target] = [distance, 0].map((y) => [X + MIDDLE[0], y, Z + MIDDLE[1]]);
    const settings = `top=1&eye=${eye}&target=${target}&shadows=0&wind=0&walker=0`;
    return url + (url.includes("#") ? "&" : "#") + settings;
  }

  pixelOf([x, z]) {
    return [WINDOW.width / 2 + (x - MIDDLE[0]) * PIXELS_A_METRE, WINDOW.height / 2 + (z - MIDDLE[1]) * PIXELS_A_METRE];
  }

  /** Waits until the page has drawn all that it has been asked for. */
  async settle() {
    await this.page.waitForFunction(async () => {
      do await new Promise(requestAnimationFrame);
      while (document.body.ariaBusy !== "false");
    });
  }

  async point(place) {
    await this.page.mouse.move(...this.pixelOf(place));
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  /** Through pixels. One alone is a click. */
  async dragPixels([first, ...others], { holding, button } = {}) {
    const { mouse, keyboard } = this.page;
    await mouse.move(...first);
    if (holding) await keyboard.down(holding);
    await mouse.down({ button });
    for (const pixel of others) await mouse.move(...pixel, { steps: 2 });
    await mouse.up({ button });
    if (holding) await keyboard.up(holding);
    await this.settle();
  }

  drag(places, options) {
    return this.dragPixels(places.map((place) => this.pixelOf(place)), options);
  }

  click(place, options) {
    return this.drag([place], options);
  }

  /** The input of a row of the panel. */
  field(label, within = "#panel") {
    const name = this.page.locator(".name").getByText(label, { exact: true });
    return this.page.locator(`${within} .controller`).filter({ has: name, visible: true }).locator("input, select");
  }

  async set(label, value, within) {
    const field = this.field(label, within);
    if (typeof value === "boolean") await field.setChecked(value);
    else if (await field.evaluate(({ tagName }) => tagName === "SELECT")) await field.selectOption({ label: value });
    else await field.fill(String(value)).then(() => field.press("Enter"));
    await this.settle();
  }

  text(selector) {
    return this.page.textContent(selector);
  }

  async colourAt(place) {
    const [x, y] = this.pixelOf(place);
    return [...(await pixelsOf(this.page, { x, y, width: 1, height: 1 }))].slice(0, 3);
  }

  /** The page must hold the very instances that `strew scatter` gives, which are returned. */
  async compare(expected = this.project.scatter()) {
    await this.settle();
    const byName = (all) => new Map(all.map((each) => [`${each.layer} ${each.asset} ${each.id}`, each.pose]));
    const held = await this.page.evaluate(instancesHeld);
    const [wanted, found] = [byName(expected), byName(held)];
    assert.deepEqual([...found.keys()].sort(), [...wanted.keys()].sort());
    assert.equal(held.length, expected.length);
    for (const [name, pose] of wanted) {
      assert.ok(pose.every((value, i) => Math.abs(value - found.get(name)[i]) < 1e-3), `${name} differs`);
    }
    return expected;
  }

  async reloadAndCompare() {
    await this.page.reload();
    const world = await this.compare();
    assert.match(await this.text("#drawn"), new RegExp(`^Drawing ${world.length} instances`));
    return world;
  }
}

/** Those within a distance of a place. */
export function within(instances, [x, z], radius) {
  return instances.filter((each) => Math.hypot(each.x - x, each.z - z) < radius);
}

export function assertNear(actual, expected, tolerance) {
  const [found, wanted] = [[actual].flat(9), [expected].flat(9)];
  const isNear = found.length === wanted.length && found.every((value, i) => Math.abs(value - wanted[i]) <= tolerance);
  assert.ok(isNear, `${found} is not within ${tolerance} of ${wanted}`);
}
