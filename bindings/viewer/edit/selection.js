// The selected instances: choosing them by click or box, showing them, and what keys do to them.

import * as THREE from "three";
import { figure } from "../elements.js";
import { findInstances, idOf, instanceUnder, reachOf } from "../instances.js";
import { toCentimetres } from "../land.js";

/**
 * @typedef {import("../instances.js").Instance} Instance
 * @typedef {import("../pointer.js").Aim} Aim
 * @typedef {Pick<Instance, "position" | "rotation" | "scale">} Pose
 */

export const SELECTED = "#ffa030";
/** Beyond these, an instance has only its dot, and then not even that. */
const [MOST_GHOSTS, MOST_DOTS] = [300, 5000];
const NEAR_MISS_PIXELS = 8;

/** @type {(instance: {layer: string, id: string}) => string} */
const keyOf = ({ layer, id }) => `${id} ${layer}`;

export class Selection {
  /** @type {{instances: Instance[]}} A new one for each choice, so that a waiting edit keeps its own. */
  #choice = { instances: [] };
  /** Tinted copies, which follow the gizmo until its edit is shown. */
  #ghosts = new THREE.Group();
  /** @type {WeakMap<THREE.Material, THREE.Material>} */
  #tints = new WeakMap();
  /** @type {THREE.Vector3[]} */
  #dots = [];
  #followed = "";
  /** @type {Promise<unknown>} The last edit of it. */
  #editing = Promise.resolve();

  /** @param {import("./editing.js").Editing} editing */
  constructor(editing) {
    this.editing = editing;
    this.viewer = editing.viewer;
    this.viewer.scene.add(this.#ghosts);
  }

  get instances() {
    return this.#choice.instances;
  }

  /** @returns {import("./editing.js").Tool} */
  tool() {
    return {
      hint: "Click an instance, or drag a box round the ticked layers. Shift adds, and Ctrl takes away.",
      cursor: "default",
      press: (aim) => this.beginBox(aim),
      key: (key) => this.key(key),
      settings: (folder) => this.settings(folder),
    };
  }

  /**
   * @param {Aim} first
   * @returns {import("../pointer.js").Drag}
   */
  beginBox(first) {
    const { sketch, flight } = this.viewer;
    const box = new THREE.Box2();
    /** @type {(test: (pixel: THREE.Vector2) => boolean, goneAt: number) => (position: THREE.Vector3) => boolean} */
    const seenAt = (test, goneAt) => (position) => {
      const pixel = sketch.pixelOf(position);
      return pixel !== undefined && test(pixel) && position.distanceTo(flight.camera.position) < goneAt;
    };
    return {
      move: ({ pixel }) => box.setFromPoints([first.pixel, pixel]),
      draw: () => {
        if (box.isEmpty()) return;
        const path = new Path2D();
        path.rect(box.min.x, box.min.y, box.max.x - box.min.x, box.max.y - box.min.y);
        sketch.stroke(path, { colour: SELECTED, dashed: true });
      },
      end: (aim, dragged) => {
        const { ticks } = this.editing;
        const under = dragged ? undefined : instanceUnder(this.viewer, aim);
        if (under) return this.choose([under], aim.event, true);
        // A blade of grass is hard to hit, so a click beside its root takes it too.
        if (!dragged) box.setFromPoints([aim.pixel]).expandByScalar(NEAR_MISS_PIXELS);
        const isInside = (/** @type {THREE.Vector2} */ pixel) => box.containsPoint(pixel);
        const found = findInstances(this.viewer, (kind) => ticks.has(kind) && seenAt(isInside, kind.goneAt));
        found.sort((a, b) => aim.ray.distanceToPoint(a.position) - aim.ray.distanceToPoint(b.position));
        this.choose(dragged ? found : found.slice(0, 1), aim.event, !dragged);
      },
    };
  }

  /**
   * Shift adds and Ctrl takes away.
   * @param {Instance[]} found
   * @param {PointerEvent} event
   * @param {boolean} [clicked] Then either key does whichever would change the selection.
   */
  choose(found, { shiftKey, ctrlKey, metaKey }, clicked) {
    const keys = new Set(found.map(keyOf));
    const others = shiftKey || ctrlKey || metaKey ? this.instances.filter((each) => !keys.has(keyOf(each))) : [];
    const held = others.length < this.instances.length;
    const takesAway = clicked ? held && (shiftKey || ctrlKey || metaKey) : ctrlKey || metaKey;
    this.#set(takesAway ? others : [...others, ...found]);
  }

  /**
   * @param {Instance[]} instances
   * @param {{instances: Instance[]}} [choice] That which they carry on; by default they are a new one.
   */
  #set(instances, choice) {
    const describe = () => `${this.instances.length} ${this.instances[0]?.id}`;
    const before = describe();
    (choice ?? (this.#choice = { instances })).instances = instances;
    this.pose();
    this.editing.gizmo.place();
    if (describe() !== before) this.editing.showSettings();
  }

  /**
   * Shows the selection, as it stands or as it would.
   * @param {(instance: Instance) => Pose} [poseOf]
   */
  pose(poseOf = (instance) => instance) {
    const poses = this.instances.slice(0, MOST_DOTS).map(poseOf);
    this.#dots = poses.map(({ position }) => position);
    this.#ghosts.clear();
    for (const [i, { position, rotation, scale }] of poses.slice(0, MOST_GHOSTS).entries()) {
      for (const { geometry, material } of this.instances[i].parts) {
        const ghost = new THREE.Mesh(geometry, this.#tintOf(material));
        ghost.applyMatrix4(new THREE.Matrix4().compose(position, rotation, scale));
        this.#ghosts.add(ghost);
      }
    }
    this.viewer.redraw();
  }

  /** @param {THREE.Material} material */
  #tintOf(material) {
    const { map = null, alphaTest, side } = /** @type {THREE.MeshStandardMaterial} */ (material);
    const look = { color: SELECTED, emissive: SELECTED, emissiveIntensity: 0.3, fog: false };
    const inFront = { polygonOffset: true, polygonOffsetFactor: -2, polygonOffsetUnits: -4 };
    const tint = this.#tints.get(material) ?? new THREE.MeshLambertMaterial({ map, alphaTest, side, ...look, ...inFront });
    this.#tints.set(material, tint);
    return tint;
  }

  /** Follows the instances through changes to the world, and lets go of those that are gone. */
  update() {
    const { cells, pointer, panel } = this.viewer;
    const world = `${cells.revision} ${panel.hidden.size}`;
    if (world === this.#followed || pointer.drag || cells.streamer.behind) return;
    this.#followed = world;
    if (this.instances.length > 0) this.select(this.instances, this.#choice);
  }

  /**
   * @param {{layer: string, id: string}[]} wanted
   * @param {{instances: Instance[]}} [choice]
   */
  select(wanted, choice) {
    const keys = new Set(wanted.map(keyOf));
    const layers = new Set(wanted.map(({ layer }) => layer));
    this.#set(
      findInstances(this.viewer, ({ layer, cluster }) =>
        layers.has(layer) && ((_, i) => keys.has(keyOf({ layer, id: idOf(cluster, i) }))),
      ),
      choice,
    );
  }

  draw() {
    this.viewer.sketch.dots(this.#dots, SELECTED, 2);
  }

  /** Round the selection, if there is one. */
  sphere() {
    const spheres = this.instances.map(({ position, parts, scale }) => new THREE.Sphere(position, reachOf(parts) * scale.y));
    return spheres.length > 0 ? spheres.reduce((all, each) => all.union(each), new THREE.Sphere()) : undefined;
  }

  /**
   * Edits all that is selected, and then selects any copies. It waits for the edit before it, which
   * may change the selection.
   * @param {Record<string, unknown>} options Of `strew edit`.
   * @param {string} done
   */
  apply(options, done) {
    const choice = this.#choice;
    this.#editing = this.#editing.then(async () => {
      const { instances } = choice;
      const layers = [...new Set(instances.map(({ layer }) => layer))];
      if (layers.length === 0) return;
      const steps = layers.map((layer) => {
        const id = instances.filter((each) => each.layer === layer).map((each) => each.id);
        return { command: "edit", options: { layer, id, ...options } };
      });
      const copies = (await this.editing.edit({ steps }, done))?.new_ids ?? [];
      this.select(copies.length > 0 ? layers.flatMap((layer) => copies.map((id) => ({ layer, id }))) : instances, choice);
    });
    this.viewer.track(this.#editing);
  }

  #actions = [
    { label: "Duplicate", key: "ctrl+d", shown: "Ctrl+D", run: () => this.#duplicate() },
    { label: "Delete", key: "delete", shown: "Del", run: () => this.apply({ delete: true }, "Deleted") },
    { label: "Snap to the ground", key: "end", shown: "End", run: () => this.apply({ snap: true }, "Snapped") },
    { label: "Pin", key: "k", shown: "K", run: () => this.apply({ pin: true }, "Pinned") },
  ];

  /** The copies stand a little to one side, where they can be seen. */
  #duplicate() {
    const [first] = this.instances;
    const aside = first ? toCentimetres((reachOf(first.parts) * first.scale.y) / 2) : 0;
    this.apply({ duplicate: true, move: [aside, 0, 0] }, "Duplicated");
  }

  /** @param {string} key */
  key(key) {
    const action = this.#actions.find((each) => each.key === (key === "backspace" ? "delete" : key));
    if (key === "escape") this.#set([]);
    else if (!this.viewer.pointer.drag) action?.run();
    return key === "escape" || action !== undefined;
  }

  /** @param {import("three/addons/libs/lil-gui.module.min.js").GUI} folder */
  settings(folder) {
    const { length, 0: first } = this.instances;
    const selected = length === 1 ? `${first.asset} in ${first.layer}` : length ? `${figure(length)} instances` : "nothing";
    folder.add({ selected }, "selected").name("Selected").disable().domElement.id = "selected";
    for (const action of this.#actions) {
      folder.add(action, "run").name(`${action.label} <kbd>${action.shown}</kbd>`).enable(length > 0);
    }
  }
}
