// Changes the recipe's shapes by their handles.

import * as THREE from "three";
import { addChoice, escaped } from "../elements.js";
import { toCentimetres } from "../land.js";
import { ownLayers } from "../manifest.js";
import { drawOutlines, outlinesOf } from "../map.js";
import { say } from "../notices.js";
import { ACTIVE, changeUse, outlinesOfValue, useOf, USES } from "./shapes.js";

/**
 * @typedef {import("./shapes.js").Value} Value
 * @typedef {import("../pointer.js").Aim} Aim
 *
 * @typedef {object} Handle It changes the value that it was made from.
 * @property {number[]} place
 * @property {(place: number[]) => void} move
 * @property {() => void} [insert] Makes a new point of it, before it is moved.
 * @property {() => boolean} [remove] Says whether the line could spare it.
 */

const GRAB_PIXELS = 9;

/**
 * @param {Value} value
 * @returns {Handle[]}
 */
function handlesOf(value) {
  const { circle, box, path, polygon, holes = [] } = value;
  if (circle) {
    const [x, z] = circle;
    return [
      { place: circle, move: (place) => (value.circle = place) },
      {
        place: [x + value.radius, z],
        move: (place) => (value.radius = Math.max(0.01, toCentimetres(Math.hypot(place[0] - x, place[1] - z)))),
      },
    ];
  }
  if (box) {
    return [[0, 1], [2, 1], [2, 3], [0, 3]].map(([i, j]) => ({
      place: [box[i], box[j]],
      move: ([x, z]) => {
        const [xs, zs] = [[x, box[2 - i]], [z, box[4 - j]]];
        value.box = [Math.min(...xs), Math.min(...zs), Math.max(...xs), Math.max(...zs)];
      },
    }));
  }
  const closed = !path || value.closed === true;
  return [path ?? polygon, ...holes].flatMap((/** @type {number[][]} */ points) => [
    ...points.map((place, i) => ({
      place,
      move: (/** @type {number[]} */ to) => (points[i] = to),
      remove: () => points.length > (closed ? 3 : 2) && points.splice(i, 1).length > 0,
    })),
    ...points.slice(0, closed ? undefined : -1).map((from, i) => {
      const place = from.map((along, axis) => toCentimetres((along + points[(i + 1) % points.length][axis]) / 2));
      const move = (/** @type {number[]} */ to) => (points[i + 1] = to);
      return { place, move, insert: () => points.splice(i + 1, 0, place) };
    }),
  ]);
}

/**
 * @param {Value} value
 * @param {number[]} by
 */
function shifted(value, by) {
  /** @type {(part: any, i: number) => any} Numbers come as x, z, x, z. */
  const shift = (part, i) => (Array.isArray(part) ? part.map(shift) : toCentimetres(part + by[i % 2]));
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, Array.isArray(part) ? part.map(shift) : part]));
}

export class Reshaper {
  hint = "Drag a shape's outline or its points. A small dot makes a new point. Delete takes a clicked point, or the shape.";
  cursor = "default";
  name = "";
  /** @type {Value | undefined} The shape as it is being dragged or saved. */
  #draft;
  /** The handle that was last clicked, or -1. */
  #point = -1;
  #listed = "";

  /** @param {import("./editing.js").Editing} editing */
  constructor(editing) {
    this.editing = editing;
    this.viewer = editing.viewer;
  }

  get #shapes() {
    return this.viewer.manifest.live?.shapes ?? [];
  }

  /** @returns {Value | undefined} A copy. */
  get #value() {
    return structuredClone(this.#draft ?? this.#shapes.find(({ name }) => name === this.name)?.value ?? undefined);
  }

  enter() {
    this.viewer.showShapes();
  }

  /** @param {THREE.Vector2} pixel */
  #shapeAt(pixel) {
    const { sketch, land } = this.viewer;
    const target = new THREE.Vector3(pixel.x, pixel.y);
    const isNear = (/** @type {THREE.Vector3[]} */ line) =>
      line.map((point) => sketch.pixelOf(point)).some((from, i, pixels) => {
        const to = pixels[i + 1];
        if (!from || !to) return false;
        const segment = new THREE.Line3(new THREE.Vector3(from.x, from.y), new THREE.Vector3(to.x, to.y));
        return segment.closestPointToPoint(target, true, new THREE.Vector3()).distanceTo(target) < GRAB_PIXELS;
      });
    return this.#shapes.find((shape) => outlinesOf(shape, land).flat().some(isNear));
  }

  /**
   * @param {Handle[]} handles
   * @param {THREE.Vector2} pixel
   */
  #handleAt(handles, pixel) {
    const { sketch, land } = this.viewer;
    const gaps = handles.map(({ place }) => sketch.pixelOf(land.pointAt(place))?.distanceTo(pixel) ?? Infinity);
    return gaps.findIndex((gap) => gap < GRAB_PIXELS);
  }

  /** @param {Aim} aim */
  hover({ pixel }) {
    const value = this.#value;
    const grabs = (value && this.#handleAt(handlesOf(value), pixel) >= 0) || this.#shapeAt(pixel);
    this.viewer.canvas.style.cursor = grabs ? "move" : "default";
  }

  /**
   * @param {Aim} first
   * @returns {import("../pointer.js").Drag | undefined}
   */
  press({ pixel, ray, place: start = this.viewer.land.placeBeside(ray) }) {
    const held = this.#value;
    const handles = held ? handlesOf(held) : [];
    const index = this.#handleAt(handles, pixel);
    const handle = handles[index];
    const shape = handle ? undefined : this.#shapeAt(pixel);
    if (shape && !shape.editable) say(`The shape ${shape.name} comes from a file, so change it there.`, { trouble: true });
    if (shape?.editable) this.#choose(shape.name);
    const before = this.#value;
    if (!(handle || shape?.editable) || !before || !start) return;
    this.#point = -1;
    handle?.insert?.();
    return {
      move: ({ ray, place = this.viewer.land.placeBeside(ray) ?? start }) => {
        handle?.move(place);
        this.#draft = handle ? held : shifted(before, [place[0] - start[0], place[1] - start[1]]);
      },
      cancel: () => (this.#draft = undefined),
      end: (_, dragged) => {
        const draft = this.#draft;
        this.#draft = undefined;
        if (dragged && draft) this.#change(before, draft);
        else if (handle?.remove) this.#point = index;
      },
    };
  }

  click() {
    this.#choose("");
  }

  /** @param {string} name */
  #choose(name) {
    if (name !== this.name) this.#draft = undefined;
    this.name = name;
    this.#point = -1;
    this.editing.showSettings();
  }

  /**
   * Shows a shape as it will be, while the changes that make it so are saved.
   * @param {string} name
   * @param {Value} value
   * @param {() => import("./editing.js").Change[]} changes
   */
  async save(name, value, changes) {
    this.name = name;
    this.#draft = value;
    const reply = await this.editing.changeRecipe(changes, name);
    if (this.#draft === value) this.#draft = undefined;
    this.viewer.resketch();
    return reply;
  }

  /**
   * @param {Value} before
   * @param {Value} after
   */
  #change(before, after) {
    const changed = Object.entries(after).filter(([key, part]) => JSON.stringify(part) !== JSON.stringify(before[key]));
    const changes = changed.map(([key, value]) => ({ path: ["shapes", this.name, key], value, was: before[key] ?? null }));
    if (changes.length > 0) this.save(this.name, after, () => changes);
  }

  #delete() {
    const { name } = this;
    const uses = () => ownLayers(this.viewer.manifest).flatMap((layer) => changeUse(layer, name, "ignore"));
    this.editing.changeRecipe(() => [...uses(), { path: ["shapes", name], value: null }], `${name} is deleted`);
  }

  /** @param {string} key */
  key(key) {
    const [before, after] = [this.#value, this.#value];
    if (key === "escape") this.#choose("");
    if (!["delete", "backspace"].includes(key) || !before || !after || this.viewer.pointer.drag) return false;
    if (this.#point < 0) {
      this.#delete();
    } else if (handlesOf(after)[this.#point]?.remove?.()) {
      this.#point = -1;
      this.#change(before, after);
    } else {
      say("The shape needs that point.");
    }
    return true;
  }

  draw() {
    const { sketch, land } = this.viewer;
    const value = this.#value;
    if (!value) return;
    drawOutlines(sketch, outlinesOfValue(value, land), ACTIVE);
    const handles = handlesOf(value);
    const pointsOf = (/** @type {Handle[]} */ some) => some.map(({ place }) => land.pointAt(place));
    sketch.dots(pointsOf(handles.filter(({ insert }) => insert)), "#fff", 2.5);
    sketch.dots(pointsOf(handles.filter(({ insert }) => !insert)), ACTIVE, 5);
    sketch.dots(pointsOf(handles.filter((_, i) => i === this.#point)), "#ff7a6b", 6);
  }

  /** What the settings show. */
  #listing() {
    const { width, radius, smooth, closed } = this.#value ?? {};
    const uses = ownLayers(this.viewer.manifest).map((layer) => [layer.name, useOf(layer, this.name)]);
    return JSON.stringify([this.#shapes.map(({ name }) => name), width, radius, smooth, closed, uses]);
  }

  isOutdated() {
    return this.#listed !== this.#listing();
  }

  /** @param {import("three/addons/libs/lil-gui.module.min.js").GUI} folder */
  settings(folder) {
    this.#listed = this.#listing();
    const names = this.#shapes.filter(({ editable }) => editable).map(({ name }) => name);
    addChoice(folder, { name: this.name }, "name", [["none", ""], ...names.map((name) => /** @type {[string, string]} */ ([name, name]))])
      .name("Shape")
      .onFinishChange((name) => this.#choose(name));
    const value = this.#value;
    if (!value) return;

    const shown = { width: 0, radius: 0, smooth: false, closed: false, ...value };
    const rows = [
      value.path && folder.add(shown, "width", 0, Math.max(40, shown.width), 0.1).name("Width, m"),
      value.circle && folder.add(shown, "radius", 0.01).name("Radius, m"),
      (value.path || value.polygon) && folder.add(shown, "smooth").name("Smooth"),
      value.path && folder.add(shown, "closed").name("Closed"),
    ];
    for (const row of rows.filter(Boolean)) {
      row.onFinishChange((/** @type {unknown} */ part) => {
        const present = this.#value ?? {};
        this.#change(present, { ...present, [row.property]: part });
      });
    }
    for (const layer of ownLayers(this.viewer.manifest)) {
      addChoice(folder, { use: useOf(layer, this.name) }, "use", USES)
        .name(escaped(layer.name))
        .onFinishChange((use) => {
          const shape = this.name;
          const present = () => ownLayers(this.viewer.manifest).find(({ name }) => name === layer.name) ?? layer;
          this.editing.changeRecipe(() => changeUse(present(), shape, use), layer.name);
        });
    }
    folder.add({ run: () => this.#delete() }, "run").name("Delete the shape");
  }
}
