// The settings after the address's "#", by which a view is bookmarked and outlasts a reload.

import * as THREE from "three";
import { toCentimetres } from "./land.js";

const REST_MS = 300;
let timer = 0;

/**
 * @param {import("./viewer.js").Viewer} viewer
 * @param {string} url
 */
export function followAddress(viewer, url) {
  const settings = new URLSearchParams(new URL(url).hash.slice(1));
  viewer.panel.set(settings);
  viewer.flight.top = viewer.panel.choices.top;
  const [eye, target] = ["eye", "target"].map((name) => {
    const numbers = settings.get(name)?.split(",").map(Number);
    const valid = numbers?.length === 3 && numbers.every(Number.isFinite);
    return valid && new THREE.Vector3(...numbers).sub(viewer.origin);
  });
  if (eye && target) viewer.flight.look(eye, target);
  if (settings.has("time")) viewer.time = Number(settings.get("time")) || 0;
  document.body.ariaBusy = "true";
}

/**
 * Writes the camera into the address, once it has come to rest.
 * @param {import("./viewer.js").Viewer} viewer
 */
export function keepCamera({ flight, origin }) {
  clearTimeout(timer);
  timer = window.setTimeout(() => {
    const settings = new URLSearchParams(location.hash.slice(1));
    for (const [name, point] of Object.entries({ eye: flight.camera.position, target: flight.focus })) {
      settings.set(name, point.clone().add(origin).toArray().map(toCentimetres).join());
    }
    settings.set("top", flight.top ? "1" : "0");
    history.replaceState(null, "", `#${String(settings).replaceAll("%2C", ",")}`);
  }, REST_MS);
}
