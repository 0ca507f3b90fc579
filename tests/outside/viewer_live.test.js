// strew view on a recipe: following its files, and pointing at things.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { serve, withPage } from "../../scripts/browser.js";
import {
  assertNear, eventually, FAILED_REQUEST, MARKUP, pixelsOf, Project, RECIPE, startView, User, WINDOW, within, X, Z,
} from "./viewing.js";

const project = new Project();

test("a live page", async (t) => {
  const words = ["world.json", "--space", "unreal"];
  let server = await startView(project.folder, words);
  t.after(() => server.stop());
  await withPage({ url: User.address(server.url), ...WINDOW, expected: FAILED_REQUEST }, async (page) => {
    const user = new User(page, project);
    const save = async (text) => {
      project.write("world.json", text);
      const world = project.scatter();
      return eventually(() => user.compare(world));
    };
    const first = await user.compare();
    const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
    const numbersIn = (text) => text.match(/-?[\d.]+/g).map(Number);
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.evaluate(() => (window.neverReloaded = true));

    await t.test("the cursor shows its place in the engine's space, and copies it", async () => {
      await user.point([20, 10]);
      const readout = await user.text("#cursor");
      assert.match(readout, /^x \S+ +y \S+ +height \S+ cm +slope 7.1°$/);
      assertNear(numbersIn(readout), [100 * (X + 20), 100 * (Z + 10), 250, 7.1], 1);
      await user.press("Control+c");
      assertNear(numbersIn(await clipboard()), [100 * (X + 20), 100 * (Z + 10)], 1);
    });

    await t.test("the scene is drawn again only when it changes, and a page at rest runs no frames", async () => {
      const frames = () =>
        page.evaluate(async () => (await import("./strew-view/viewer/main.js")).viewer.renderer.info.render.frame);
      const before = await frames();
      for (const x of [10, 20, 30]) await user.point([x, 30]);
      assert.equal(await frames(), before);
      for (const shown of [false, true]) await user.set("rocks", shown, "#layers");
      assert.ok((await frames()) > before);
      await page.evaluate(() => {
        const ask = requestAnimationFrame.bind(window);
        window.framesAsked = 0;
        window.requestAnimationFrame = (job) => (++window.framesAsked, ask(job));
      });
      await eventually(async () => {
        await page.evaluate(() => (window.framesAsked = 0));
        await page.waitForTimeout(300);
        assert.equal(await page.evaluate(() => window.framesAsked), 0);
      });
    });

    await t.test("a click names an instance, or the shape that keeps a place bare", async () => {
      const rock = within(first, [25, 25], 20).find(({ asset }) => asset === MARKUP);
      await user.click([rock.x, rock.z]);
      assert.equal(await user.text("#card strong"), `${MARKUP} in rocks`);
      await page.getByText("Copy id").click();
      await user.settle();
      assert.equal(await clipboard(), rock.id);
      await user.press("Escape");
      await user.click([50, 50]);
      assert.equal(await user.text("#card strong"), "Bare ground");
      assert.deepEqual(await page.locator("#card dt").allTextContents(), ["rocks", MARKUP]);
      assert.match(await user.text("#card dd"), /pond/);
      await user.press("Escape");
    });

    await t.test("a density, a field or an expression lies over the ground", async () => {
      await user.set("rocks", false, "#layers");
      // The ramp of colours runs from purple to yellow.
      const isMost = async (place) => {
        const [red, green, blue] = await user.colourAt(place);
        assert.ok((red > 200 && blue < 80) || (green < 50 && blue > 60), `${[red, green, blue]} at ${place}`);
        return red > 200;
      };
      await user.set("Overlay", "density of rocks");
      assert.deepEqual([await isMost([50, 48]), await isMost([50, 14])], [false, true]);
      assert.equal(await user.text("#most"), "0.02");
      await user.set("Overlay", "wet");
      assert.deepEqual([await isMost([30, 14]), await isMost([34, 14])], [true, false]);
      await user.set("Overlay", "an expression");
      await user.set("Expression", "above(heihgt, 4)");
      assert.match(await user.text("#status"), /heihgt/);
      await user.set("Expression", "above(height, 4)");
      assert.deepEqual([await isMost([30, 14]), await isMost([34, 14])], [false, true]);
      await user.set("Overlay", "none");
      assert.ok(await page.isHidden("#legend"));
      await user.set("rocks", true, "#layers");
    });

    await t.test("the top view has a line at each round coordinate", async () => {
      const [x, y] = user.pixelOf([40, 70]);
      const row = await pixelsOf(page, { x: x - 250, y, width: 400, height: 1 });
      const lines = [...Array(400).keys()].filter((i) => row[4 * i] > row[0] + 30).map((i) => x - 250 + i);
      assert.deepEqual(lines, [0, 20, 40, 60].map((metres) => user.pixelOf([metres, 0])[0]));
    });

    await t.test("a saved recipe changes the page in place, and only changed cells are sent", async () => {
      const sent = [];
      page.on("response", (reply) => {
        const layer = new URL(reply.url()).searchParams.get("layer");
        if (reply.status() === 200 && (layer || reply.url().endsWith(".glb"))) sent.push(layer);
      });
      const world = await save(RECIPE.replace('"radius": 9', '"radius": 20'));
      assert.ok(world.length < first.length);
      assert.deepEqual([...new Set(sent)], ["rocks"]);
      await user.point([20, 11]);
      assertNear(numbersIn(await user.text("#cursor")).slice(0, 2), [100 * (X + 20), 100 * (Z + 11)], 1);
    });

    await t.test("so do a saved heightmap, a new layer and the CLI's strokes", async () => {
      project.write("ramp.r16", new Uint16Array(17 * 17).fill(65535));
      const world = await save(RECIPE.replace('"layers": [', '$& { "name": "logs", "assets": ["builtin:rock"], "count": 5 },'));
      assert.ok(world.every(({ pose }) => pose[1] > 7));
      assert.deepEqual(await page.locator("#layers .name").allTextContents(), ["logs", "rocks", MARKUP]);
      await user.point([20, 10]);
      assert.match(await user.text("#cursor"), /height 800 cm +slope 0°/);

      project.run("erase", "--layer", "rocks", "--at", `${X + 20},${Z + 20}`, "--radius", "15");
      const erased = project.scatter();
      assert.ok(erased.length < world.length);
      await eventually(() => user.compare(erased));
    });

    await t.test("an error shows its line over the last good world, until it is mended", async () => {
      const good = project.scatter();
      project.write("world.json", RECIPE.replace('"coverage": 0', '"covrage": 0'));
      await page.waitForSelector("#alert pre");
      assert.match(await user.text("#alert p"), /covrage/);
      assert.ok((await user.text("#alert pre")).startsWith(`Line 12{ "name": "${MARKUP}"`));
      assert.equal(await page.locator("img").count(), 0);
      await user.compare(good);
      await save(RECIPE);
      await page.waitForSelector("#alert", { state: "hidden" });
    });

    await t.test("a stopped server is shown, and the page catches up when it is back", async () => {
      await server.stop();
      await page.getByText("The server has stopped").waitFor();
      project.write("world.json", RECIPE.replace('"density": 0.02', '"density": 0.01'));
      server = await startView(project.folder, [...words, "--port", new URL(server.url).port]);
      await page.waitForSelector("#alert", { state: "hidden" });
      await user.compare();
      assert.ok(await page.evaluate(() => window.neverReloaded));
    });

    await t.test("a reload keeps the camera", async () => {
      await user.drag([[30, 30], [36, 33]]);
      await page.waitForURL(({ hash }) => hash.includes(`target=${X + 32},`));
      await user.reloadAndCompare();
      await user.point([36, 33]);
      assertNear(numbersIn(await user.text("#cursor")).slice(0, 2), [100 * (X + 30), 100 * (Z + 30)], 2);
    });

    await t.test("a choice in the address stays text", async () => {
      for (const name of ["channel", "overlay"]) {
        await page.goto(`${server.url}#${new URLSearchParams({ [name]: MARKUP })}`);
        await user.settle();
      }
      const shown = page.locator("#panel .display");
      await eventually(async () => assert.deepEqual(await shown.allTextContents(), [MARKUP, MARKUP]));
    });

    await t.test("without --edit there are no tools, and names have stayed text", async () => {
      await user.press("b");
      await user.drag([[10, 10], [20, 20]]);
      assert.ok(await page.isHidden("#tools"));
      assert.equal(project.log.length, 1); // The CLI's.
      assert.deepEqual(readdirSync(project.folder).sort(), ["out.csv", "ramp.r16", "world.edits.jsonl", "world.json"]);
      assert.equal(await page.locator("img").count(), 0);
      assert.equal(await page.title(), "world.json");
    });

    await t.test("a page that is written with -o needs no more than a server of files", async () => {
      project.run("view", "-o", "site", "--no-serve");
      const files = await serve({ "/files/": project.folder });
      t.after(files.close);
      await page.goto(User.address(`${files.url}files/site/index.html`));
      const [rock] = within(await user.compare(), [30, 30], 20);
      await user.click([rock.x, rock.z]);
      assert.ok((await user.text("#card")).includes(rock.id));
    });
  });
});
