// Starts the page: a static one from its scene.json, or a live one that follows its server.

import { say, showState, showStopped } from "./notices.js";
import { request, Server, Stopped } from "./server.js";
import { Shading } from "./shading.js";
import { Viewer } from "./viewer.js";

/** @typedef {import("./manifest.js").Manifest} Manifest */

/** @type {Viewer | undefined} The console and the tests can import it. */
export let viewer;

/** @returns {Promise<Manifest>} */
async function loadManifest() {
  return (await request("scene.json")).json();
}

/**
 * @param {Viewer} viewer
 * @param {Server} server
 */
function follow(viewer, server) {
  /** @param {import("./server.js").State} state */
  const take = async (state) => {
    if (state.run !== server.state?.run || state.scene !== server.state.scene) {
      await viewer.show(await loadManifest());
    }
    const edits = viewer.manifest.live?.edit ?? false;
    if (edits && !viewer.editing) {
      const { Editing } = await import("./edit/editing.js");
      viewer.editing = new Editing(viewer, server);
    }
    viewer.cells.outdate(state.stale);
    viewer.tiles.retry();
    viewer.resketch();
    showState(state, edits);
  };
  server.follow(take, (error) => (error instanceof Stopped ? showStopped() : viewer.report(error)));
  viewer.track(viewer.until(() => server.state !== undefined));
}

async function start() {
  say("");
  const [manifest, shading] = await Promise.all([loadManifest(), Shading.load()]);
  const server = manifest.live && new Server();
  viewer = new Viewer(manifest, shading, server);
  await viewer.show(manifest);
  viewer.start();
  if (server) follow(viewer, server);
}

start().catch((error) => {
  say(error.message, { trouble: true });
  console.error(error);
});
