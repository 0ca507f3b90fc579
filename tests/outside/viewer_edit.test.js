// strew view --edit, with real pointer events. After each edit, and after a reload, the page must
// hold the world that strew scatter gives.

import assert from "node:assert/strict";
import { test } from "node:test";
import { withPage } from "../../scripts/browser.js";
import {
  assertNear, eventually, FAILED_REQUEST, MARKUP, Project, RECIPE, startView, User, WINDOW, within, X, Z,
} from "./viewing.js";

const project = new Project();
const idsOf = (instances) => instances.map(({ id }) => id).sort();
const pebblesOf = (instances) => instances.filter(({ layer }) => layer === MARKUP);
const local = (points) => points.map(([x, z]) => [x - X, z - Z]);
const recipe = () =>
  JSON.parse(project.read("world.json").replace(/\/\/.*|\/\*.*?\*\//g, "").replace(/,(\s*[\]}])/g, "$1"));

/** Each case starts from the plain world, with only the rocks ticked. */
function casesOf(t, user) {
  const plain = project.scatter();
  const each = (name, job) =>
    t.test(name, async () => {
      project.write("world.edits.jsonl", "");
      project.write("world.json", RECIPE);
      await eventually(() => user.compare(plain));
      await user.page.waitForSelector("#alert", { state: "hidden" });
      await tick(user, "rocks");
      await user.press("q", "Escape");
      await job();
    });
  return { plain, each };
}

async function tick(user, name) {
  for (const layer of ["rocks", MARKUP]) {
    await user.page.locator("#ticks .layer", { hasText: layer }).locator("input").setChecked(layer === name);
  }
}

/** Does what must add one line to the log, and returns the world after it. */
async function oneEdit(user, action) {
  const lines = project.log.length;
  await action();
  assert.equal(project.log.length, lines + 1, await user.text("#status"));
  return user.compare();
}

async function brushes(t, user) {
  const { page } = user;
  const { plain, each } = casesOf(t, user);

  await each("a drag paints the ticked layer under its whole path, and Shift erases", async () => {
    await tick(user, MARKUP);
    await user.press("b");
    await user.set("Radius, m", 5);
    await user.set("Falloff", 0);
    const world = await oneEdit(user, () => user.drag([[10, 10], [40, 10], [40, 30]]));
    const gapOf = ({ x, z }) =>
      Math.min(Math.hypot(Math.max(10 - x, x - 40, 0), z - 10), Math.hypot(x - 40, Math.max(10 - z, z - 30, 0)));
    const pebbles = pebblesOf(world);
    assert.ok(pebbles.length > 35 && pebbles.every((pebble) => gapOf(pebble) < 5.01), String(pebbles.length));
    assert.equal(world.length, plain.length + pebbles.length);
    assert.equal(await user.text("#status"), `Saved: ${pebbles.length} added in ${MARKUP}`);
    const erased = await oneEdit(user, () => user.drag([[40, 30], [40, 10]], { holding: "Shift" }));
    assert.deepEqual(idsOf(pebblesOf(erased)), idsOf(pebbles.filter(({ x, z }) => Math.hypot(x - 40, Math.max(10 - z, 0)) > 5)));
  });

  await each("the ring lies on the ground, and brackets size it", async () => {
    const isRing = async (place) => (await user.colourAt(place))[1] > 225;
    await user.press("b");
    await user.set("Radius, m", 4);
    await user.point([50, 50]);
    assert.deepEqual([await isRing([54, 50]), await isRing([55, 50])], [true, false]);
    await user.press("]");
    assert.deepEqual([await isRing([54, 50]), await isRing([55, 50])], [false, true]);
  });

  await each("falloff, coverage and a pen's pressure make the stroke that the CLI would", async () => {
    await tick(user, MARKUP);
    await user.press("b");
    await user.set("Radius, m", 10);
    await user.set("Falloff", 0.5);
    await user.set("Coverage", 3);
    const pen = await page.context().newCDPSession(page);
    const world = await oneEdit(user, async () => {
      for (const [type, place, force] of [["mousePressed", [20, 20], 0.2], ["mouseMoved", [30, 20], 0.6], ["mouseReleased", [30, 20], 0]]) {
        const [x, y] = user.pixelOf(place);
        await pen.send("Input.dispatchMouseEvent", { type, x, y, force, pointerType: "pen", button: "left", buttons: force ? 1 : 0 });
      }
      await user.settle();
    });
    project.run("undo");
    const path = [`${X + 20},${Z + 20}`, `${X + 30},${Z + 20}`];
    project.run("paint", "--layer", MARKUP, "--path", ...path, ..."--radius 10 --falloff 5 --coverage 3 --pressure 0.4".split(" "));
    assert.ok(pebblesOf(world).length > 10);
    assert.deepEqual(world, project.scatter());
    await user.set("Coverage", 1);
  });

  await each("erasing spares the assets that are not ticked, and Esc gives up a drag", async () => {
    await user.press("x");
    await user.set("Radius, m", 20);
    await user.set("Falloff", 0);
    await page.mouse.move(...user.pixelOf([25, 25]));
    await page.mouse.down();
    await user.press("Escape");
    await page.mouse.up();
    await user.set("grey", false, "#ticks");
    const world = await oneEdit(user, () => user.click([25, 25]));
    assert.equal(project.log.length, 1);
    const gone = within(plain, [25, 25], 20).filter(({ asset }) => asset === MARKUP);
    assert.ok(gone.length > 0);
    assert.deepEqual(idsOf(world), idsOf(plain.filter((rock) => !gone.includes(rock))));
    await user.set("grey", true, "#ticks");
  });

  await each("reapplying changes the scale under the brush", async () => {
    await user.press("u");
    await user.set("Radius, m", 12);
    await user.set("From", 0.5);
    await user.set("To", 0.6);
    const world = await oneEdit(user, () => user.click([20, 20]));
    const small = world.filter(({ scale }) => scale < 0.61);
    assert.ok(small.length > 0);
    assert.deepEqual(idsOf(small), idsOf(within(plain, [20, 20], 12)));
  });

  await each("a biome's layer is painted like any other", async () => {
    project.write("moor.json", '{ "layers": [{ "name": "stones", "assets": ["builtin:rock"], "density": 0.1, "coverage": 0 }] }');
    project.write("world.json", RECIPE.replace('"layers"', '"biomes": { "moor": { "file": "moor.json" } }, $&'));
    await user.set("moor.stones", true, "#ticks");
    await user.press("b");
    const world = await oneEdit(user, () => user.click([20, 20]));
    assert.ok(world.some(({ layer }) => layer === "moor.stones"));
  });

  await each("a stroke that adds nothing says why, and offers to ignore the rules", async () => {
    await user.press("b");
    await user.set("Radius, m", 8);
    await oneEdit(user, () => user.click([50, 50]));
    assert.match(await user.text("#status"), /^Nothing was added: .*pond/);
    await page.click("#status .offer");
    assert.ok(within(await user.compare(), [50, 50], 8).length > 0);
    assert.equal(project.log.length, 1);
    await user.reloadAndCompare();
  });
}

async function handEdits(t, user) {
  const { page } = user;
  const { plain, each } = casesOf(t, user);
  const [rock, other] = within(plain, [25, 25], 10);
  const find = (world, { id }) => world.find((instance) => instance.id === id);
  const deleted = async () => {
    const world = await oneEdit(user, () => user.press("Delete"));
    return idsOf(plain.filter((instance) => !find(world, instance)));
  };
  // The gizmo keeps its size on the screen.
  const handle = ({ x, z }, ...offsets) => {
    const [left, top] = user.pixelOf([x, z]).map(Math.round);
    return offsets.map(([right, down]) => [left + right, top + down]);
  };

  await each("a click selects, Shift adds to that, and Delete deletes", async () => {
    await user.click([rock.x, rock.z]);
    await user.click([other.x, other.z], { holding: "Shift" });
    assert.equal(await user.field("Selected").inputValue(), "2 instances");
    assert.deepEqual(await deleted(), idsOf([rock, other]));
    assert.equal(await user.field("Selected").inputValue(), "nothing");
  });

  await each("a box selects, and a brush with Ctrl takes away", async () => {
    await user.drag([[5, 5], [40, 35]]);
    await user.press("c");
    await user.set("Radius, m", 9);
    await user.click([25, 25], { holding: "Control" });
    const boxed = plain.filter(({ x, z }) => x > 5 && x < 40 && z > 5 && z < 35);
    const spared = within(boxed, [25, 25], 9);
    assert.ok(spared.length > 0);
    assert.deepEqual(await deleted(), idsOf(boxed.filter((instance) => !spared.includes(instance))));
  });

  await each("a brush selects along its path", async () => {
    await user.press("c");
    await user.set("Radius, m", 6);
    await user.drag([[0, 20], [64, 20]].map(([x, z]) => [x * 0.999 + 0.03, z]));
    assert.deepEqual(await deleted(), idsOf(plain.filter(({ z }) => Math.abs(z - 20) < 6)));
  });

  await each("the gizmo moves, turns and scales, and undo and redo follow", async () => {
    await user.press("w");
    await user.click([rock.x, rock.z]);
    const moved = find(await oneEdit(user, () => user.dragPixels(handle(rock, [50, 0], [98, 20]))), rock);
    assertNear([moved.x, moved.pose[1], moved.z], [rock.x + 8, rock.pose[1] + 1, rock.z], 0.03);

    await user.press("e");
    const turned = find(await oneEdit(user, () => user.dragPixels(handle(moved, [72, 0], [0, -72]))), rock);
    const [x, y, z, w] = rock.pose.slice(3, 7);
    const quarterTurn = [x + z, y + w, z - x, w - y].map((part) => part / Math.SQRT2);
    assertNear(Math.abs(quarterTurn.reduce((dot, part, i) => dot + part * turned.pose[3 + i], 0)), 1, 1e-3);

    await user.press("r");
    const world = await oneEdit(user, () => user.dragPixels(handle(moved, [60, 0], [90, 0])));
    assertNear(find(world, rock).pose.slice(7), rock.pose.slice(7).map((factor) => 1.5 * factor), 0.03);

    await user.press("Control+z", "Control+z", "Control+z");
    assert.deepEqual(await user.compare(), plain);
    assert.ok(await page.isDisabled("button[name=Undo]"));
    await user.press("Control+Shift+z", "Control+y");
    await page.click("button[name=Redo]");
    await user.settle();
    assert.deepEqual(await user.compare(), world);
  });

  await each("seen from the side, the gizmo lifts, and End snaps back to the ground", async () => {
    const view = new URL(page.url()).hash;
    const [x, y, z] = rock.pose;
    await user.press("w");
    await user.click([rock.x, rock.z]);
    await page.goto(`${page.url().split("#")[0]}#top=0&eye=${[x, y + 8, z + 15]}&target=${[x, y, z]}`);
    await user.settle();
    const [middle, centre] = [WINDOW.width / 2, WINDOW.height / 2];
    const lifted = find(await oneEdit(user, () => user.dragPixels([[middle, centre - 50], [middle, centre - 130]])), rock);
    assert.ok(lifted.pose[1] > y + 1);
    assertNear([lifted.x, lifted.z], [rock.x, rock.z], 1e-3);
    assertNear(find(await oneEdit(user, () => user.press("End")), rock).pose.slice(0, 3), [x, y, z], 0.02);

    // Orbiting keeps the middle of the view, and neither it nor flying is an edit or a change of tool.
    await user.dragPixels([[300, 200], [400, 220]], { holding: "Alt" });
    await user.press("i");
    await user.dragPixels([[middle, centre]]);
    assert.ok((await user.text("#card")).includes(rock.id));
    await page.mouse.down({ button: "right" });
    await user.press("a");
    await page.mouse.up({ button: "right" });
    assert.equal(await user.text("#tools [aria-pressed=true]"), "InspectI");
    assert.equal(project.log.length, 2);
    await page.goto(page.url().split("#")[0] + view);
  });

  await each("a duplicate is selected, a click adds, and a pin outlasts erasing", async () => {
    await user.click([rock.x, rock.z]);
    const [copy, ...more] = (await oneEdit(user, () => user.press("Control+d"))).filter((each) => !find(plain, each));
    assert.deepEqual([copy.asset, copy.scale, more], [rock.asset, rock.scale, []]);
    const left = await oneEdit(user, () => user.press("Delete"));
    assert.deepEqual([Boolean(find(left, rock)), Boolean(find(left, copy))], [true, false]);

    await user.press("a");
    await user.set("Asset", `rock in ${MARKUP}`);
    const [pebble] = pebblesOf(await oneEdit(user, () => user.click([50, 50])));
    assertNear([pebble.x, pebble.z], [50, 50], 0.01);

    await user.press("q");
    const far = within(plain, [10, 50], 12)[0];
    await user.click([far.x, far.z]);
    await oneEdit(user, () => user.press("k"));
    await user.press("x");
    await user.set("Radius, m", 60);
    await user.set("Falloff", 0);
    assert.deepEqual(idsOf(await oneEdit(user, () => user.click([32, 32]))), idsOf([rock, far, pebble]));
  });

  await each("a lock holds its area against a stroke, until it is unlocked", async () => {
    await user.press("l");
    await oneEdit(user, () => user.drag([[40, 35], [10, 5]]));
    await user.press("x");
    const held = await oneEdit(user, () => user.click([32, 32]));
    assert.deepEqual(idsOf(held), idsOf(plain.filter(({ x, z }) => x > 10 && x < 40 && z > 5 && z < 35)));
    await user.reloadAndCompare();
    await page.click("button[name=Unlock]");
    assert.deepEqual(await oneEdit(user, () => user.click([20, 20])), []);
  });
}

async function shapesAndNumbers(t, user) {
  const { page } = user;
  const { plain, each } = casesOf(t, user);

  await each("a path is drawn, reshaped and deleted", async () => {
    await user.press("p");
    await user.set("Name", MARKUP);
    await user.set("Width, m", 8);
    await user.set("Smooth", false);
    for (const place of [[2, 20], [30, 20], [9, 9]]) await user.click(place);
    await user.press("Backspace");
    await page.mouse.dblclick(...user.pixelOf([62, 20]));
    await user.settle();
    const road = () => recipe().shapes[MARKUP];
    assertNear([local(road().path), road().width], [[2, 20], [30, 20], [62, 20], 8], 0.01);
    assert.deepEqual(recipe().layers[0].exclude, ["pond", MARKUP]);
    assert.ok((await user.compare()).every(({ z }) => Math.abs(z - 20) > 4));

    await user.drag([[30, 20], [30, 30]]);
    await user.drag([[46, 25], [46, 10]]); // The dot between two points.
    await user.click([2, 20]);
    for (let held = 0; held < 2; ++held) await page.keyboard.down("Delete");
    await page.keyboard.up("Delete");
    await user.settle();
    assertNear(local(road().path), [[30, 30], [46, 10], [62, 20]], 0.01);
    await user.set("Width, m", 3);
    assert.equal(road().width, 3);
    await user.compare();
    assert.equal(await page.locator("img").count(), 0);
    await page.getByText("Delete the shape").click();
    await user.settle();
    assert.deepEqual(await user.compare(), plain);
    assert.equal(project.read("world.json"), RECIPE);
  });

  await each("a polygon holds a layer, and a circle is drawn, moved and resized", async () => {
    await user.press("g");
    await user.set("Ticked layers", "stay inside");
    for (const place of [[4, 4], [60, 4], [4, 60], [4, 4]]) await user.click(place);
    const inside = await user.compare();
    assert.ok(inside.length > 5 && inside.every(({ x, z }) => x > 4 && z > 4 && x + z < 64));

    await user.press("m");
    await user.set("Ticked layers", "keep out");
    await user.drag([[20, 20], [20, 26]]);
    await user.drag([[20, 14], [18, 12]]); // By its outline.
    await user.drag([[24, 18], [28, 18]]);
    const { circle, radius } = recipe().shapes.circle1;
    assertNear([local([circle]), radius], [18, 18, 10], 0.01);
    assert.deepEqual(within(await user.compare(), [18, 18], 10), []);
    await user.set("rocks", "ignore it", "#edit > .children > :first-child");
    assert.deepEqual(await user.compare(), inside);
  });

  await each("numbers and shapes change in the recipe, and nothing else does", async () => {
    await page.getByText("Layer numbers").click();
    await user.set("Density, per m²", 0.035);
    await user.set("Most scale", 3);
    await page.locator("#numbers .slider").first().hover();
    await page.mouse.wheel(0, -100);
    await user.settle();
    assert.equal(await user.field("Least slope").inputValue(), "0");
    await user.press("h");
    await user.drag([[41, 50], [31, 45]]);
    const changed = RECIPE.replace("0.02,", "0.035,").replace("[1.5, 2]", "[1.5, 3]");
    assert.equal(project.read("world.json"), changed.replace(`${X + 50}, ${Z + 50}`, `${X + 40}, ${Z + 45}`));
    await user.press("Control+z");
    assert.equal(project.read("world.json"), changed);

    await user.set("Spacing, m", 5000);
    assert.match(await user.text("#status"), /^Not saved: .*spacing/);
    assert.equal(await user.field("Spacing, m").inputValue(), "4");
    assert.equal(project.read("world.json"), changed);
    assert.ok((await user.reloadAndCompare()).length > plain.length);
  });
}

async function sharing(t, user, restart) {
  const { page } = user;
  const { plain, each } = casesOf(t, user);

  await each("a stroke is not shown as done until the server has answered", async () => {
    const held = new Promise((resolve) => page.route("**/api/edit", resolve, { times: 1 }));
    await user.press("x");
    await page.mouse.click(...user.pixelOf([20, 20]));
    const route = await held;
    assert.doesNotMatch(await user.text("#status"), /Saved/);
    assert.ok((await user.text("#drawn")).startsWith(`Drawing ${plain.length} `));
    assert.ok((await oneEdit(user, () => route.continue().then(() => user.settle()))).length < plain.length);
  });

  await each("an edit that waits its turn keeps to what was selected then", async () => {
    const [rock, other] = within(plain, [25, 25], 10);
    await user.click([rock.x, rock.z]);
    const held = new Promise((resolve) => page.route("**/api/edit", resolve, { times: 1 }));
    for (const key of ["k", "Delete"]) await page.keyboard.press(key);
    await page.mouse.click(...user.pixelOf([other.x, other.z]));
    await (await held).continue();
    await user.settle();
    assert.deepEqual(idsOf(await user.compare()), idsOf(plain.filter((each) => each !== rock)));
    assert.equal(await user.field("Selected").inputValue(), `${other.asset} in rocks`);
  });

  await each("edits wait while the recipe has an error, and keep what was typed meanwhile", async () => {
    project.write("world.json", RECIPE.slice(0, -3));
    await page.waitForSelector("#alert pre");
    for (const x of [10, 30]) {
      await user.press("m");
      await user.set("Ticked layers", "keep out");
      await user.drag([[x, 45], [x, 50]]);
    }
    assert.match(await user.text("#unsaved"), /^2 edits are not saved/);
    project.write("world.json", RECIPE.replace('["pond"]', "[]"));
    await page.waitForSelector("#alert", { state: "hidden" });
    await page.click("#unsaved .offer");
    await page.waitForSelector("#unsaved", { state: "hidden" });
    const { shapes, layers } = recipe();
    assertNear(local(layers[0].exclude.map((name) => shapes[name].circle)), [10, 45, 30, 45], 0.01);
    await user.compare();
  });

  await each("strokes outlast a stopped server, and a second tab shares the new key and the world", async () => {
    await user.press("x");
    const url = await restart(async () => {
      await page.getByText("The server has stopped").waitFor();
      for (const x of [20, 40]) await user.click([x, 20]);
      assert.match(await user.text("#unsaved"), /^2 edits are not saved. The server has stopped/);
    });
    await page.getByText("This page cannot save yet").waitFor();

    const second = new User(await page.context().newPage(), project);
    await second.page.goto(User.address(url));
    await second.settle();
    assert.doesNotMatch(second.page.url(), /key=/);
    await page.waitForSelector("#alert", { state: "hidden" });
    await page.click("#unsaved .offer");
    await page.waitForSelector("#unsaved", { state: "hidden" });
    assert.equal(project.log.length, 2);
    const once = await user.compare();
    await eventually(() => second.compare(once));
    await second.press("x");
    const twice = await oneEdit(second, () => second.click([20, 45]));
    assert.ok(twice.length < once.length && once.length < plain.length);
    await second.page.close();
    await eventually(() => user.compare(twice));
  });
}

test("the tools", async (t) => {
  const words = ["world.json", "--edit"];
  let server = await startView(project.folder, words);
  t.after(() => server.stop());
  const restart = async (meanwhile) => {
    await server.stop();
    await meanwhile();
    server = await startView(project.folder, [...words, "--port", new URL(server.url).port]);
    return server.url;
  };
  await withPage({ url: User.address(server.url), ...WINDOW, expected: FAILED_REQUEST }, async (page) => {
    const user = new User(page, project);
    for (const group of [brushes, handEdits, shapesAndNumbers, sharing]) {
      await t.test(group.name, (part) => {
        project.write("world.edits.jsonl", "");
        project.write("world.json", RECIPE);
        return group(part, user, restart);
      });
    }
  });
});
