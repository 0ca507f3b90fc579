// The scene and its frames. Everything is drawn relative to a nearby origin, so that floats suffice
// anywhere, and only when it has changed. A page at rest runs no frames at all.

import * as THREE from "three";
import { followAddress, keepCamera } from "./address.js";
import { Cells } from "./cells.js";
import { Daylight, direction } from "./daylight.js";
import { element, figure, isTyping } from "./elements.js";
import { Flight } from "./flight.js";
import { Inspector } from "./inspector.js";
import { Land } from "./land.js";
import { drawGrid, drawLock, drawShapes } from "./map.js";
import { Models } from "./models.js";
import { say } from "./notices.js";
import { Overlay } from "./overlay.js";
import { Panel } from "./panel.js";
import { Plants } from "./plants.js";
import { Pointer } from "./pointer.js";
import { Stopped } from "./server.js";
import { CHANNELS } from "./shading.js";
import { Sketch } from "./sketch.js";
import { Streamer } from "./streamer.js";
import { Trail } from "./trail.js";
import { Walker } from "./walker.js";

/** @typedef {import("./manifest.js").Manifest} Manifest */

const MOST_FINE_TILES = 16;
/** While cells arrive, a picture stays this long, and this many times as long as it took to draw. */
const [LOADING_MS, LOADING_FRAMES] = [300, 4];
const METRES = { unit: "m", axes: ["x", "z"], scale: [1, 1], up: 1 };
const INPUTS = "pointerdown pointermove pointerup wheel keydown keyup click input change focusout resize hashchange";
const OFF_THE_MAP = new THREE.Color(0x2a3230);

export class Viewer {
  scene = new THREE.Scene();
  walker = new Walker();
  trail = new Trail();
  canvas = element("#scene");
  renderer = new THREE.WebGLRenderer({ canvas: this.canvas, antialias: true });
  models = new Models(this.renderer);
  daylight = new Daylight(this.scene, { fog: 1 });
  time = 0;
  /** @type {{update: () => void, draw: () => void, focus: () => THREE.Sphere | undefined} | undefined} */
  editing;
  #sky = this.scene.background;
  /** What the land and the plants were last asked to be. */
  #wanted = { land: "", plants: "" };
  /** What the last frame showed. */
  #shown = { camera: "", view: "", content: "", at: performance.now(), took: 0 };
  #sketched = false;
  #jobs = 0;
  /** A frame has been asked for, or the page has yet to start. */
  #awake = true;
  /** @type {Set<() => void>} */
  #watchers = new Set();

  /**
   * @param {Manifest} manifest
   * @param {import("./shading.js").Shading} shading
   * @param {import("./server.js").Server} [server] Missing on a static page.
   */
  constructor(manifest, shading, server) {
    const [x0, z0, x1, z1] = manifest.region;
    this.origin = new THREE.Vector3((x0 + x1) / 2, manifest.ground.origin[1], (z0 + z1) / 2).round();
    this.manifest = manifest;
    this.shading = shading;
    this.server = server;
    this.panel = new Panel(manifest);
    this.land = new Land(this.origin);
    this.flight = new Flight(this.canvas, this.land);
    this.sketch = new Sketch(this.flight);
    /** @type {Cells} */
    this.cells = new Cells(this, this.report);
    this.tiles = new Streamer(MOST_FINE_TILES, this.report);
    /** @type {Overlay} */
    this.overlay = new Overlay(this);
    /** @type {Inspector} */
    this.inspector = new Inspector(this);
    /** @type {Pointer} */
    this.pointer = new Pointer(this);
    this.renderer.shadowMap.enabled = true;
    this.scene.add(this.land, this.walker);
    shading.uniforms.viewTrail.value = this.trail.texture;
    shading.uniforms.viewTrailWindow.value = this.trail.window;
  }

  get space() {
    return this.manifest.live?.space ?? METRES;
  }

  /** @param {Error} error A stopped server has its own banner. */
  report = (error) => {
    if (!(error instanceof Stopped)) say(error.message, { trouble: true });
  };

  /**
   * The page counts as busy until the job ends, and reports its failure.
   * @param {Promise<unknown>} job
   */
  async track(job) {
    ++this.#jobs;
    document.body.ariaBusy = "true";
    this.#wake();
    await job.catch(this.report);
    --this.#jobs;
  }

  /**
   * Waits for the first frame in which something holds.
   * @param {() => boolean} holds
   * @returns {Promise<void>}
   */
  until(holds) {
    return new Promise((resolve) => {
      const watcher = () => holds() && this.#watchers.delete(watcher) && resolve();
      this.#watchers.add(watcher);
      this.#wake();
    });
  }

  redraw() {
    this.#shown.view = "changed";
    this.#wake();
  }

  resketch() {
    this.#sketched = false;
    this.#wake();
  }

  /** Asks for a frame, which looks at what has changed. */
  #wake() {
    if (this.#awake) return;
    this.#awake = true;
    const since = performance.now();
    requestAnimationFrame(() => {
      this.#awake = false;
      // A tab that was hidden carries on from where it was.
      this.#frame(THREE.MathUtils.clamp((performance.now() - since) / 1000, 0.001, 0.25));
    });
  }

  /**
   * Takes a new manifest, and loads what differs. It waits for the land, and not for the models.
   * @param {Manifest} manifest
   */
  async show(manifest) {
    this.manifest = manifest;
    this.panel.list(manifest);
    this.resketch();
    const plants = JSON.stringify(manifest.layers.map(({ name, assets }) => [name, assets]));
    if (plants !== this.#wanted.plants) this.track(this.#loadPlants(manifest, plants));
    const land = JSON.stringify([manifest.ground, manifest.surfaces, manifest.draws_ground]);
    if (land === this.#wanted.land) return;
    (await this.land.load(manifest, this.models))();
    this.#wanted.land = land;
    this.overlay.cover(this.land);
  }

  /**
   * @param {Manifest} manifest
   * @param {string} wanted
   */
  async #loadPlants(manifest, wanted) {
    this.#wanted.plants = wanted;
    const plants = await Plants.load(manifest, this.shading, this.models, this.origin).catch((error) => {
      // The next manifest tries again. One that has come meanwhile may have withdrawn the model.
      if (wanted !== this.#wanted.plants) return;
      this.#wanted.plants = "";
      throw error;
    });
    if (!plants || wanted !== this.#wanted.plants) return plants?.dispose();
    const old = this.cells.plants;
    this.scene.add(plants);
    this.cells.dress(plants, manifest.layers);
    old?.removeFromParent().dispose();
  }

  /** @param {import("./pointer.js").Tool} tool */
  take(tool) {
    const { pointer } = this;
    pointer.cancel();
    pointer.tool.leave?.();
    pointer.tool = tool;
    tool.enter?.();
    this.canvas.style.cursor = tool.cursor ?? "crosshair";
    element("#hint").textContent = element("#hint").title = tool.hint;
  }

  /** Tools that make shapes or locks switch these on. */
  showShapes() {
    this.panel.choices.shapes = true;
    this.panel.refresh();
  }

  /** Places the camera and starts drawing, once there is land. */
  start() {
    const { walker, manifest, origin, land } = this;
    const home = manifest.walker;
    walker.home.set(home[0] - origin.x, home[1] - origin.z);
    walker.position.y = land.box.max.y;
    walker.update(0, land.ground);
    if (manifest.live?.edit) this.#goToOverview(200, home);
    else this.#goToWalker();
    this.take(this.inspector);
    followAddress(this, location.href);

    addEventListener("hashchange", ({ newURL }) => followAddress(this, newURL));
    addEventListener("keydown", (event) => this.#press(event), true);
    this.canvas.addEventListener("dblclick", () => {
      const point = this.pointer.aim?.point;
      if (point && this.pointer.tool === this.inspector) walker.setOut(point, this.time);
    });
    for (const type of INPUTS.split(" ")) addEventListener(type, () => this.#wake(), { capture: true, passive: true });
    this.canvas.addEventListener("webglcontextrestored", () => this.redraw());
    this.#awake = false;
    this.#wake();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const key = event.key.toLowerCase();
    if (isTyping(event) || event.altKey || event.repeat) return;
    if (event.ctrlKey || event.metaKey) {
      if (key === "c" && !String(getSelection()) && this.inspector.copyCursor()) event.preventDefault();
    } else if (key === "f") {
      const selected = this.editing?.focus();
      if (selected) this.flight.frame(selected);
      else this.#goToWalker();
    } else if (key === "o") {
      this.#goToOverview(Infinity);
    } else if (key === "t" || event.code === "Numpad7") {
      this.flight.top = this.panel.choices.top = !this.flight.top;
      this.panel.refresh();
    } else if (key === "escape") {
      this.inspector.leave();
    }
  }

  #goToWalker() {
    const { home, position } = this.walker;
    const target = new THREE.Vector3(home.x, position.y + 3, home.y);
    this.flight.look(new THREE.Vector3(2, 1, 15).add(target), target);
  }

  /**
   * @param {number} most Metres from the place.
   * @param {number[]} place
   */
  #goToOverview(most, place = this.land.placeOf(this.land.box.getCenter(new THREE.Vector3()))) {
    const { land, flight } = this;
    const target = land.pointAt(place);
    const distance = Math.min(most, 0.85 * land.box.min.distanceTo(land.box.max));
    flight.look(direction([0, 42]).multiplyScalar(distance).add(target), target);
  }

  #animate() {
    const { walker, time, flight, scene } = this;
    const { choices } = this.panel;
    const { uniforms } = this.shading;
    walker.visible = choices.walker;
    walker.update(time, this.land.ground);
    this.trail.update(time, walker.placeAt, choices.walker ? walker.since : Infinity);
    uniforms.viewTime.value = time;
    uniforms.viewEye.value.copy(flight.camera.position);
    uniforms.viewWindDirection.value.copy(direction([choices.heading, 0]));
    uniforms.viewWindStrength.value = choices.wind;
    uniforms.viewChannels.value.fromArray(CHANNELS[choices.channel] ?? CHANNELS.colour);

    const span = this.land.box.min.distanceTo(this.land.box.max);
    /** @type {THREE.FogExp2} */ (scene.fog).density = flight.top ? 0 : 1 / Math.max(1500, 1.6 * span);
    scene.background = flight.top ? OFF_THE_MAP : this.#sky;
    // Shadows reach farther from higher up, in steps, so that they do not swim.
    const radius = 2 ** Math.ceil(Math.log2(48 + 4 * flight.clearance));
    const ahead = flight.camera.getWorldDirection(new THREE.Vector3()).multiplyScalar(0.7 * radius);
    this.daylight.castShadows(ahead.add(flight.camera.position), radius, 2048);
    // On a map they would hide what stands where.
    this.daylight.sun.castShadow = choices.shadows && !flight.top;
  }

  /** @param {number[]} size Pixels. */
  #render([width, height]) {
    const { renderer, cells, panel, flight } = this;
    const layers = cells.layers.map(({ name }) => !panel.hidden.has(name));
    this.#animate();
    const drawn = cells.plants?.update(flight.camera, { ...panel.choices, layers }, this.daylight.sun);
    const canvas = renderer.domElement;
    if (canvas.width !== width || canvas.height !== height) renderer.setSize(width, height, false);
    renderer.render(this.scene, flight.camera);
    const { horizon } = cells.streamer;
    element("#drawn").textContent = !drawn
      ? "Loading the models"
      : `Drawing ${figure(drawn.instances)} instances in ${figure(drawn.clusters)} clusters` +
        (horizon < Infinity ? `; some beyond ${figure(horizon)} m are not loaded` : "");
  }

  #drawSketch() {
    const { pointer, sketch } = this;
    sketch.clear();
    if (this.flight.top) drawGrid(this);
    if (this.panel.choices.shapes) {
      drawShapes(this);
      for (const region of this.server?.state?.locks ?? []) drawLock(this, region, "Locked");
    }
    this.editing?.draw();
    pointer.drag?.draw?.();
    pointer.tool.draw?.(this.flight.gesture ? undefined : pointer.aim);
    this.#sketched = true;
  }

  /** @param {number} seconds Since the last frame. */
  #frame(seconds) {
    const { flight, cells, tiles, panel } = this;
    const { choices } = panel;
    const shown = this.#shown;
    shown.took ||= performance.now() - shown.at;
    if (!choices.paused && (choices.wind > 0 || choices.walker)) {
      this.time += seconds;
      this.#wake();
    }
    flight.top = choices.top;
    flight.update(seconds);
    const { position, matrixWorld, projectionMatrix } = flight.camera;
    const camera = JSON.stringify([matrixWorld, projectionMatrix]);
    if (camera !== shown.camera) {
      shown.camera = camera;
      this.pointer.follow();
      this.resketch();
      keepCamera(this);
    }
    // Cells that were asked for without a state could not be told from stale ones.
    if (!this.server || this.server.state) cells.update(position);
    tiles.plan(this.land.ground.pieces, position);
    this.overlay.update();
    this.inspector.update();
    this.editing?.update();
    const watched = this.#watchers.size > 0;
    for (const watcher of this.#watchers) watcher();

    const loading = cells.streamer.busy || tiles.busy || !cells.plants;
    const sharpness = Math.min(devicePixelRatio, 2);
    const size = [innerWidth, innerHeight].map((side) => Math.round(side * sharpness));
    const view = JSON.stringify([choices, [...panel.hidden], this.time, camera, size, this.walker.home]);
    const content = `${cells.revision} ${tiles.loads} ${this.land.revision} ${cells.streamer.horizon}`;
    const due = !loading || performance.now() - shown.at > LOADING_MS + LOADING_FRAMES * shown.took;
    if ((view !== shown.view && shown.view) || (content !== shown.content && due)) {
      Object.assign(shown, { view, content, at: performance.now(), took: 0 });
      this.#render(size);
      this.resketch();
    }
    if (!this.#sketched) this.#drawSketch();
    const busy = cells.streamer.busy || tiles.busy || watched || this.#jobs > 0;
    document.body.ariaBusy = String(busy);
    if (busy) this.#wake();
  }
}
