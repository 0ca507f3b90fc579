// Headless Chromium with WebGL 2, and a loopback file server, for the renderer and the tests.

import { createReadStream, existsSync, statSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** The project's folder. */
export const root = path.dirname(path.dirname(fileURLToPath(import.meta.url)));

const FLAGS = [
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  // Only WebGL needs the emulated GPU, which is slow at the rest.
  "--disable-gpu-compositing",
  "--disable-accelerated-2d-canvas",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

const IMPORTS = {
  three: "/node_modules/three/build/three.module.js",
  "three/addons/": "/node_modules/three/examples/jsm/",
};
const BLANK_PAGE = `<!doctype html><link rel="icon" href="data:,">
<script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;

/** The browser that STREW_CHROMIUM names, or else the first on PATH. */
export function findChromium() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found =
    process.env.STREW_CHROMIUM ??
    ["chromium", "chromium-browser", "google-chrome"]
      .flatMap((name) => folders.map((folder) => path.join(folder, name)))
      .find((file) => existsSync(file));
  if (!found) throw new Error("no chromium on PATH; install it, or set STREW_CHROMIUM");
  return found;
}

/**
 * Serves folders on a free loopback port. "/" is a blank page that can import "three".
 * @param {Record<string, string>} folders By URL prefix, such as "/data/". The project's
 *   node_modules, bindings and scripts are always there under their own names.
 */
export async function serve(folders = {}) {
  const mounts = Object.entries(folders).concat(
    ["node_modules", "bindings", "scripts"].map((name) => [`/${name}/`, path.join(root, name)]),
  );
  const server = createServer((request, response) => {
    const wanted = decodeURIComponent(new URL(request.url ?? "/", "http://127.0.0.1").pathname);
    if (wanted === "/") {
      response.writeHead(200, { "content-type": "text/html" }).end(BLANK_PAGE);
      return;
    }
    const file = mounts
      .filter(([prefix]) => wanted.startsWith(prefix) && !wanted.split(/[/\\]/).includes(".."))
      .map(([prefix, folder]) => path.join(folder, wanted.slice(prefix.length)))
      .find((name) => existsSync(name) && statSync(name).isFile());
    if (!file) {
      response.writeHead(404).end();
      return;
    }
    response.setHeader("content-type", TYPES[path.extname(file)] ?? "application/octet-stream");
    createReadStream(file).pipe(response);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(undefined)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}/`, close: () => server.close().closeAllConnections() };
}

/**
 * Opens a page, runs `job` on it and closes everything. An uncaught exception or a console error
 * in the page, such as a shader that does not compile, fails the call.
 * @template T
 * @param {{folders?: Record<string, string>, url?: string, width?: number, height?: number,
 *   expected?: RegExp}} options Without `url`, the page is the blank one of `serve(folders)`.
 *   Console errors that match `expected` are let pass.
 * @param {(page: import("playwright-core").Page) => Promise<T>} job
 * @returns {Promise<T>}
 */
export async function withPage({ folders, url, width = 640, height = 360, expected }, job) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: FLAGS });
  const server = await serve(folders);
  /** @type {string[]} */
  const problems = [];
  try {
    const context = await browser.newContext({ viewport: { width, height } });
    context.setDefaultTimeout(180_000);
    context.on("weberror", (thrown) => problems.push(thrown.error().stack ?? thrown.error().message));
    context.on("console", (message) => {
      if (message.type() === "error" && !expected?.test(message.text())) problems.push(message.text());
    });
    const page = await context.newPage();
    await page.goto(url ?? server.url);
    const result = await job(page);
    if (problems.length === 0) return result;
  } catch (error) {
    if (problems.length === 0) throw error;
    problems.push(String(error));
  } finally {
    server.close();
    await browser.close();
  }
  throw new Error(`the page reported:\n${problems.join("\n")}`);
}
