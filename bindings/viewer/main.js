// Starts the page: a static one from its scene.json, or a live one that follows its server.

import { element } from "./elements.js";
import { say, showState, showStopped } from "./notices.js";
import { request, Server, Stopped } from "./server.js";
import { Shading } from "./shading.js";
import { Viewer } from "./viewer.js";

/** @typedef {import("./manifest.js").Manifest} Manifest */

/** @returns {Promise<Manifest | undefined>} Nothing while a live recipe has never loaded. */
async function loadManifest() {
  const response = await request("scene.json").catch((error) => {
    if (error.status !== 503) throw error;
  });
  return response?.json();
}

function follow() {
  const server = new Server();
  /** @type {Viewer | undefined} */
  let viewer;
  let started = false;

  /** @param {Manifest} manifest */
  async function show(manifest) {
    viewer ??= new Viewer(manifest, await Shading.load(), server);
    await viewer.show(manifest);
    if (!started) viewer.start();
    started = true;
    if (manifest.live?.edit && !viewer.editing) {
      const { Editing } = await import("./edit/editing.js");
      viewer.editing = new Editing(viewer, server);
    }
  }

  return server.follow(
    async (state) => {
      if (state.run !== server.state?.run || state.scene !== server.state.scene) {
        const manifest = await loadManifest();
        if (manifest) await show(manifest);
      }
      viewer?.cells.outdate(state.stale);
      viewer?.tiles.retry();
      viewer?.resketch();
      showState(state, viewer?.manifest);
    },
    (error) => (error instanceof Stopped ? showStopped() : say(error.message, { trouble: true })),
  );
}

async function start() {
  element("#status").replaceChildren();
  const manifest = await loadManifest();
  if (!manifest || manifest.live) return follow();
  const viewer = new Viewer(manifest, await Shading.load());
  await viewer.show(manifest);
  viewer.start();
}

start().catch((error) => {
  say(error.message, { trouble: true });
  console.error(error);
});
