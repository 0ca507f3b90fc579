// The viewer. Everything is drawn relative to a nearby origin, so that floats suffice anywhere.

import * as THREE from "three";
import { Daylight, direction } from "./daylight.js";
import { Flight } from "./flight.js";
import { Ground } from "./ground.js";
import { load } from "./manifest.js";
import { Models } from "./models.js";
import { element, Panel } from "./panel.js";
import { Plants } from "./plants.js";
import { CHANNELS, Shading } from "./shading.js";
import { Streamer } from "./streamer.js";
import { loadSurfaces } from "./surfaces.js";
import { Trail } from "./trail.js";
import { Walker } from "./walker.js";

const MOST_INSTANCES = 400_000;
const MOST_FINE_TILES = 16;

/** @param {Error} error */
function report(error) {
  element("#status").textContent = error.message;
  console.error(error);
}

class Viewer {
  scene = new THREE.Scene();
  walker = new Walker();
  trail = new Trail();
  time = 0;
  /** What the last frame showed, so that a paused view is not drawn again. */
  #shown = "";

  /**
   * @param {import("./manifest.js").Manifest} manifest
   * @param {THREE.Vector3} origin
   * @param {Ground} ground
   * @param {Shading} shading
   * @param {Plants} plants
   * @param {THREE.WebGLRenderer} renderer
   */
  constructor(manifest, origin, ground, shading, plants, renderer) {
    this.origin = origin;
    this.ground = ground;
    this.shading = shading;
    this.plants = plants;
    this.canvas = element("canvas");
    this.renderer = renderer;
    this.renderer.shadowMap.enabled = true;
    this.panel = new Panel(manifest);
    this.flight = new Flight(this.canvas, ground);
    this.plantFiles = new Streamer(plants.pieces, MOST_INSTANCES, report);
    this.groundFiles = new Streamer(ground.pieces, MOST_FINE_TILES, report);
    this.span = ground.box.min.distanceTo(ground.box.max);
    this.daylight = new Daylight(this.scene, { fog: Math.max(1500, 1.6 * this.span) });
    this.scene.add(ground, plants, this.walker);
    shading.uniforms.viewTrail.value = this.trail.texture;
    shading.uniforms.viewTrailWindow.value = this.trail.window;
    this.walker.home.set(manifest.walker[0] - origin.x, manifest.walker[1] - origin.z);
    this.walker.position.y = ground.box.max.y;
    this.walker.update(0, ground);
    this.goToWalker();
  }

  listen() {
    addEventListener("hashchange", () => this.followAddress());
    addEventListener("keydown", ({ code, ctrlKey, metaKey }) => {
      if (code === "KeyF" && !ctrlKey && !metaKey) this.goToWalker();
      if (code === "KeyO" && !ctrlKey && !metaKey) this.goToOverview();
    });
    this.canvas.addEventListener("dblclick", ({ offsetX, offsetY }) => {
      const ray = new THREE.Raycaster();
      const [x, y] = [offsetX / innerWidth, offsetY / innerHeight];
      ray.setFromCamera(new THREE.Vector2(2 * x - 1, 1 - 2 * y), this.flight.camera);
      const [hit] = ray.intersectObject(this.ground);
      if (hit) this.walker.setOut(hit.point, this.time);
    });
  }

  goToWalker() {
    const { home, position } = this.walker;
    const target = new THREE.Vector3(home.x, position.y + 3, home.y);
    this.flight.look(new THREE.Vector3(2, 1, 15).add(target), target);
  }

  goToOverview() {
    const target = this.ground.box.getCenter(new THREE.Vector3());
    this.flight.look(direction([0, 35]).multiplyScalar(0.7 * this.span).add(target), target);
  }

  /** Takes the settings after the address's "#". */
  followAddress() {
    const settings = new URLSearchParams(location.hash.slice(1));
    this.panel.set(settings);
    const [eye, target] = ["eye", "target"].map((name) => {
      const numbers = settings.get(name)?.split(",").map(Number);
      const valid = numbers?.length === 3 && numbers.every(Number.isFinite);
      return valid && new THREE.Vector3(...numbers).sub(this.origin);
    });
    if (eye && target) this.flight.look(eye, target);
    if (settings.has("time")) this.time = Number(settings.get("time")) || 0;
    document.body.ariaBusy = "true";
  }

  /** @param {ReturnType<Panel["read"]>} choices */
  #animate(choices) {
    const { walker, time, flight } = this;
    const { uniforms } = this.shading;
    walker.visible = choices.walker;
    walker.update(time, this.ground);
    this.trail.update(time, walker.placeAt, choices.walker ? walker.since : Infinity);
    uniforms.viewTime.value = time;
    uniforms.viewEye.value.copy(flight.camera.position);
    uniforms.viewWindDirection.value.copy(direction([choices.heading, 0]));
    uniforms.viewWindStrength.value = choices.wind;
    uniforms.viewChannels.value.fromArray(CHANNELS[choices.channel] ?? CHANNELS.colour);

    // Shadows reach farther from higher up, in steps, so that they do not swim.
    const radius = 2 ** Math.ceil(Math.log2(48 + 4 * flight.clearance));
    const ahead = flight.camera.getWorldDirection(new THREE.Vector3()).multiplyScalar(0.7 * radius);
    this.daylight.castShadows(ahead.add(flight.camera.position), radius, 2048);
    this.daylight.sun.castShadow = choices.shadows;
  }

  /** @param {number} seconds Since the last frame. */
  frame(seconds) {
    const { camera } = this.flight;
    const choices = this.panel.read();
    this.time += choices.paused ? 0 : seconds;
    camera.aspect = innerWidth / innerHeight;
    this.flight.update(seconds);
    const drawn = this.plants.update(camera, choices);
    this.plantFiles.update(camera.position);
    this.groundFiles.update(camera.position);
    const busy = this.plantFiles.busy || this.groundFiles.busy;

    const sharpness = Math.min(devicePixelRatio, 2);
    const size = [innerWidth, innerHeight].map((side) => Math.round(side * sharpness));
    const { time, walker } = this;
    const state = JSON.stringify([choices, time, camera.matrixWorld, size, walker.home, busy]);
    // A first picture with holes in it is not worth its time.
    if (state !== this.#shown && (this.#shown || !busy)) {
      const { width, height } = this.renderer.domElement;
      if (width !== size[0] || height !== size[1]) this.renderer.setSize(size[0], size[1], false);
      this.#animate(choices);
      this.renderer.render(this.scene, camera);
      this.#shown = state;
    }
    const { horizon } = this.plantFiles;
    element("#drawn").textContent =
      `Drawing ${drawn.instances.toLocaleString("en")} instances in ${drawn.clusters} clusters` +
      (horizon < Infinity ? `; some beyond ${Math.round(horizon)} m are not loaded.` : ".");
    document.body.ariaBusy = String(busy);
  }
}

async function start() {
  element("#status").textContent = "Loading";
  /** @type {import("./manifest.js").Manifest} */
  const manifest = await (await load("scene.json")).json();
  const [x0, z0, x1, z1] = manifest.region;
  const origin = new THREE.Vector3((x0 + x1) / 2, manifest.ground.origin[1], (z0 + z1) / 2).round();
  const shading = await Shading.load();
  const renderer = new THREE.WebGLRenderer({ canvas: element("canvas"), antialias: true });
  const models = new Models(renderer);
  const [ground, plants, surfaces] = await Promise.all([
    Ground.load(manifest.ground, origin),
    Plants.load(manifest, shading, models, origin),
    loadSurfaces(manifest, models, origin),
  ]);
  const viewer = new Viewer(manifest, origin, ground, shading, plants, renderer);
  ground.visible = manifest.draws_ground;
  viewer.scene.add(surfaces);
  viewer.listen();
  viewer.followAddress();
  element("#status").textContent = "";
  let last = performance.now();
  viewer.renderer.setAnimationLoop((now) => {
    // A tab that was hidden carries on from where it was.
    viewer.frame(THREE.MathUtils.clamp((now - last) / 1000, 0, 0.25));
    last = now;
  });
}

start().catch(report);
