// The tools that sweep a ring over the ground. One drag is one edit.

import * as THREE from "three";
import { addChoice, figure } from "../elements.js";
import { findInstances } from "../instances.js";
import { toCentimetres } from "../land.js";
import { countsOf, say } from "../notices.js";
import { isEraser } from "../pointer.js";
import { circle } from "../sketch.js";
import { SELECTED } from "./selection.js";

/**
 * @typedef {import("../pointer.js").Aim} Aim
 * @typedef {import("./editing.js").Tool} Tool
 * @typedef {import("three/addons/libs/lil-gui.module.min.js").GUI} GUI
 *
 * @typedef {object} Stroke
 * @property {THREE.Vector3[]} points
 * @property {number} radius
 * @property {boolean} onSurface Some of it is on a mesh.
 * @property {number} pressure The pen's mean, or 1.
 * @property {PointerEvent} event That which began it.
 */

const COLOURS = { paint: "#d4ff70", erase: "#ff7a6b", reapply: "#ffe066" };
const [LEAST_RADIUS, MOST_RADIUS] = [0.1, 1000];
const LIGHTEST = 0.01;

/** What reapplying can change: its label, and its values to start from. */
const REAPPLIED = {
  scale: { label: "scale", values: [1.2, 1.6] },
  yaw: { label: "yaw, degrees", values: [0, 360] },
  tilt: { label: "tilt, degrees", values: [10] },
  align: { label: "align to the slope", values: [1] },
  y_offset: { label: "lift, metres", values: [0, 0] },
  slope: { label: "keep only slopes", values: [0, 20] },
  height: { label: "keep only heights", values: [0, 100] },
  density: { label: "multiply the number", values: [1.5] },
};

export class Brushes {
  /** The falloff is a share of the radius. */
  #brush = { radius: 8, falloff: 0.3, strength: 1, pen: true };
  #paint = { coverage: 1, ignore_rules: false };
  #erase = { coverage: 0 };
  #reapply = { key: /** @type {keyof REAPPLIED} */ ("scale"), all: structuredClone(REAPPLIED) };
  /** @type {Set<() => void>} Each draws a stroke whose result is not yet shown. */
  #waiting = new Set();

  /** @param {import("./editing.js").Editing} editing */
  constructor(editing) {
    this.editing = editing;
    this.viewer = editing.viewer;
  }

  /** @returns {Tool} */
  painter() {
    const erases = (/** @type {PointerEvent} */ event) => isEraser(event) || this.viewer.flight.holds("ShiftLeft");
    return this.#tool({
      hint: "Drag to paint the ticked layers. Shift erases. [ and ] size the brush.",
      colourOf: (event) => (erases(event) ? COLOURS.erase : COLOURS.paint),
      finish: (stroke) =>
        isEraser(stroke.event) ? this.#send("erase", stroke, this.#erase) : this.#send("paint", stroke, this.#paint),
      settings: (folder) => {
        this.#addSettings(folder);
        folder.add(this.#paint, "coverage", 0.05, 4, 0.05).name("Coverage").domElement.title =
          "Multiplies the layer's density: 1 is what the recipe asks for";
        folder.add(this.#paint, "ignore_rules").name("Ignore the rules");
      },
    });
  }

  /** @returns {Tool} */
  eraser() {
    return this.#tool({
      hint: "Drag to erase the ticked layers. [ and ] size the brush.",
      colourOf: () => COLOURS.erase,
      finish: (stroke) => this.#send("erase", stroke, this.#erase),
      settings: (folder) => {
        this.#addSettings(folder);
        folder.add(this.#erase, "coverage", 0, 1, 0.05).name("Coverage left");
      },
    });
  }

  /** @returns {Tool} */
  reapplier() {
    const reapply = this.#reapply;
    return this.#tool({
      hint: "Drag to change one setting of what stands in the ticked layers.",
      colourOf: () => COLOURS.reapply,
      finish: (stroke) => {
        const { values } = reapply.all[reapply.key];
        const value = values.length > 1 ? [Math.min(...values), Math.max(...values)] : values[0];
        const set = [`${reapply.key}=${JSON.stringify(value)}`];
        return this.#send("reapply", stroke, reapply.key === "density" ? { density_adjust: value } : { set });
      },
      settings: (folder) => {
        this.#addSettings(folder);
        const keys = /** @type {(keyof REAPPLIED)[]} */ (Object.keys(REAPPLIED));
        addChoice(folder, reapply, "key", keys.map((key) => [REAPPLIED[key].label, key]))
          .name("Change")
          .onFinishChange(() => this.editing.showSettings());
        const { values } = reapply.all[reapply.key];
        for (const i of values.keys()) folder.add(values, i).name(values.length > 1 ? ["From", "To"][i] : "Value");
      },
    });
  }

  /** @returns {Tool} */
  selector() {
    const { selection, ticks } = this.editing;
    return this.#tool({
      hint: "Drag over the ticked layers to select. Shift adds, and Ctrl takes away.",
      colourOf: () => SELECTED,
      soft: false,
      key: (key) => selection.key(key),
      finish: async ({ points, radius, event }) => {
        const flat = points.map((point) => point.clone().setY(0));
        const segments = flat.map((point, i) => new THREE.Line3(point, flat[i + 1] ?? point));
        const bounds = new THREE.Box3().setFromPoints(flat).expandByVector(new THREE.Vector3(radius, Infinity, radius));
        const nearest = new THREE.Vector3();
        const isUnder = (/** @type {THREE.Vector3} */ position) => {
          const place = position.clone().setY(0);
          return segments.some((segment) => {
            const point = segment.distanceSq() > 0 ? segment.closestPointToPoint(place, true, nearest) : segment.start;
            return point.distanceTo(place) <= radius;
          });
        };
        const found = findInstances(this.viewer, (kind) => ticks.has(kind) && bounds.intersectsBox(kind.box) && isUnder);
        selection.choose(found, event);
      },
      settings: (folder) => {
        this.#addRadius(folder);
        selection.settings(folder);
      },
    });
  }

  /** @param {GUI} folder */
  #addRadius(folder) {
    const { radius } = this.#brush;
    folder.add(this.#brush, "radius", LEAST_RADIUS, Math.max(60, radius), 0.1).name("Radius, m");
  }

  /** @param {GUI} folder */
  #addSettings(folder) {
    this.#addRadius(folder);
    folder.add(this.#brush, "falloff", 0, 1, 0.05).name("Falloff");
    folder.add(this.#brush, "strength", 0.05, 1, 0.05).name("Strength");
    folder.add(this.#brush, "pen").name("Use pen pressure");
  }

  /** @param {string} key */
  #resize(key) {
    const brush = this.#brush;
    const { clamp } = THREE.MathUtils;
    const sizing = { "[": -1, "]": 1 }[key];
    const softening = { "{": -1, "}": 1 }[key];
    if (sizing) {
      const step = Math.max(0.1, Math.abs(brush.radius * (1.25 ** sizing - 1)));
      brush.radius = clamp(Math.round(10 * (brush.radius + sizing * step)) / 10, LEAST_RADIUS, MOST_RADIUS);
    } else if (softening) {
      brush.falloff = clamp(Math.round(10 * brush.falloff + softening) / 10, 0, 1);
    } else {
      return false;
    }
    this.editing.showSettings();
    return true;
  }

  /**
   * On a mesh it keeps the point's height over the ground.
   * @param {THREE.Vector3} point
   * @param {number} radius
   * @param {number} corners
   */
  #ring(point, radius, corners) {
    const { land } = this.viewer;
    const place = land.placeOf(point);
    const lift = point.y - land.pointAt(place).y;
    const ring = circle(place, radius, corners).map((corner) => land.pointAt(corner));
    for (const corner of ring) corner.y += lift;
    return [...ring, ring[0]];
  }

  /**
   * @param {Pick<Tool, "hint" | "settings" | "key"> & {soft?: boolean, colourOf: (event: PointerEvent) => string,
   *   finish: (stroke: Stroke) => Promise<unknown>}} brush
   * @returns {Tool}
   */
  #tool({ hint, settings, key, soft = true, colourOf, finish }) {
    const { sketch } = this.viewer;
    return {
      hint,
      settings,
      key: (pressed) => this.#resize(pressed) || (key?.(pressed) ?? false),
      press: (aim) => this.#begin(aim, colourOf(aim.event), finish),
      draw: (aim) => {
        for (const draw of this.#waiting) draw();
        if (!aim?.point) return;
        const { radius, falloff } = this.#brush;
        const colour = colourOf(aim.event);
        const rim = [this.#ring(aim.point, radius, 64)];
        sketch.areas(rim, `${colour}22`);
        sketch.lines(rim, { colour, width: 2 });
        if (soft && falloff > 0) {
          sketch.lines([this.#ring(aim.point, radius * (1 - falloff), 48)], { colour, width: 1, dashed: true });
        }
      },
    };
  }

  /**
   * @param {Aim} first
   * @param {string} colour
   * @param {(stroke: Stroke) => Promise<unknown>} finish
   * @returns {import("../pointer.js").Drag}
   */
  #begin(first, colour, finish) {
    const { radius, pen } = this.#brush;
    /** @type {Stroke} */
    const stroke = { points: [], radius, onSurface: false, pressure: 1, event: first.event };
    /** @type {THREE.Vector3[][]} */
    const swept = [];
    let presses = 0;
    /** @type {(aim: Aim, least: number) => void} */
    const reach = ({ point, onSurface, event }, least) => {
      if (pen && event.pointerType === "pen" && event.pressure > 0) {
        stroke.pressure += (event.pressure - stroke.pressure) / ++presses;
      }
      const last = stroke.points.at(-1) ?? point;
      if (!point || !last || (last !== point && last.distanceTo(point) < least)) return;
      const steps = THREE.MathUtils.clamp(Math.round((4 * last.distanceTo(point)) / radius), 1, 100);
      for (let step = 1; step <= steps; ++step) swept.push(this.#ring(last.clone().lerp(point, step / steps), radius, 24));
      stroke.points.push(point);
      stroke.onSurface ||= onSurface ?? false;
    };
    const draw = () => this.viewer.sketch.areas(swept, `${colour}55`);
    reach(first, 0);
    return {
      draw,
      move: (aim) => reach(aim, radius / 4),
      end: async (aim, dragged) => {
        if (dragged) reach(aim, 0.02);
        if (stroke.points.length === 0) return;
        this.#waiting.add(draw);
        await finish(stroke);
        this.#waiting.delete(draw);
        this.viewer.resketch();
      },
    };
  }

  /**
   * @param {keyof COLOURS} command
   * @param {Stroke} stroke
   * @param {object} own The command's own options.
   */
  async #send(command, { points, radius, onSurface, pressure }, own) {
    const { land, origin } = this.viewer;
    const ticked = this.editing.ticks.options();
    if (!ticked) return;
    // On a mesh the brush is a sphere, which can take a wall and spare the floor below.
    const path = points.map((point) =>
      onSurface ? point.clone().add(origin).toArray().map(toCentimetres) : land.placeOf(point),
    );
    const options = {
      ...ticked,
      ...(path.length > 1 ? { path } : { at: path[0] }),
      radius,
      falloff: toCentimetres(radius * this.#brush.falloff),
      pressure: Math.max(LIGHTEST, toCentimetres(pressure * this.#brush.strength)),
      ...own,
    };
    await this.#sendStep({ command, options }, points[0]);
  }

  /**
   * @param {import("./editing.js").Step} step
   * @param {THREE.Vector3} point Where it began.
   */
  #sendStep(step, point) {
    const { command, options } = step;
    return this.editing.send("edit", () => step, (reply) => {
      const counts = countsOf(reply);
      if (counts && (command !== "paint" || reply.added)) return say(`Saved: ${counts}${this.#whyUnseen(point)}`);
      const again = { command, options: { ...options, ignore_rules: true }, instead: true };
      const text = `Nothing ${command === "paint" ? "was added" : "changed"}: ${reply.why_none ?? counts}`;
      /** @type {[string, () => void]} */
      const offer = ["Ignore the rules", () => this.#sendStep(again, point)];
      say(text, { trouble: true, ...(reply.rules_in_the_way && { offer }) });
    });
  }

  /** @param {THREE.Vector3} point */
  #whyUnseen(point) {
    const { cells, flight, panel } = this.viewer;
    for (const layer of this.editing.ticks.layers) {
      const goneAt = cells.goneAt(layer);
      if (panel.hidden.has(layer.name)) return `. The layer ${layer.name} is hidden`;
      if (point.distanceTo(flight.camera.position) > goneAt) {
        return `. Come within ${figure(goneAt)} m to see ${layer.name}`;
      }
    }
    return "";
  }
}
