// Generated levels of detail, as three.js draws them. STREW_SHEETS names a folder for the pictures.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { root, withPage } from "../../scripts/browser.js";

const strew = path.join(root, "build/bin/strew");
const folder = mkdtempSync(path.join(tmpdir(), "strew-test-"));
after(() => rmSync(folder, { recursive: true }));
const env = { ...process.env, STREW_CACHE: path.join(folder, "cache") };
const run = (...words) => execFileSync(strew, words, { cwd: folder, env, encoding: "utf8", stdio: "pipe" });

const data = process.env.STREW_TEST_DATA;

test("every level of every sample covers and colours within a tenth", { skip: !data && "no STREW_TEST_DATA" }, async () => {
  const models = ["plants", "meshes"].flatMap((kind) =>
    readdirSync(path.join(data, kind), { recursive: true })
      .filter((name) => /\.gl(b|tf)$/.test(name))
      .map((name) => path.join(data, kind, name)),
  );
  const urls = models.map((model, index) => {
    run("bake", "lods", model, "-o", `${index}.glb`);
    return `/baked/${index}.glb`;
  });
  const folders = { "/baked/": folder, "/tests/": path.join(root, "tests") };
  const { gaps, sheet } = await withPage({ folders }, (page) =>
    page.evaluate(async (all) => (await import("/tests/outside/lods_page.js")).compare(all), urls),
  );
  if (process.env.STREW_SHEETS) writeFileSync(path.join(process.env.STREW_SHEETS, "lods.png"), sheet, "base64");
  assert.ok(gaps.length >= 2 * models.length, `only ${gaps.length} levels`);
  assert.deepEqual(gaps.filter(({ cover, colour }) => !(Math.abs(cover) <= 0.1 && colour <= 0.1)), []);
});
