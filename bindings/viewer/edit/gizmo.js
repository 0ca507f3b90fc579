// Moves, turns and scales the selection with three.js's gizmo. One drag is one edit.

import * as THREE from "three";
import { TransformControls } from "three/addons/controls/TransformControls.js";
import { toCentimetres } from "../land.js";

/**
 * @typedef {import("../pointer.js").Aim} Aim
 * @typedef {import("../instances.js").Instance} Instance
 *
 * @typedef {object} Change What a drag has come to.
 * @property {Record<string, number[]>} options Of `strew edit`.
 * @property {string} text
 * @property {boolean} isNone
 * @property {(instance: Instance) => import("./selection.js").Pose} poseOf
 */

const UP = new THREE.Vector3(0, 1, 0);
const PIXELS_TO_DOUBLE = 100;
const MODES = {
  translate: { done: "Moved", hint: "Drag an arrow, or the square, to move the selection. Green lifts it." },
  rotate: { done: "Turned", hint: "Drag the green ring to turn each selected instance. The others lean it." },
  scale: { done: "Scaled", hint: "Drag any handle to scale each selected instance evenly." },
};

export class Gizmo {
  #pivot = new THREE.Object3D();
  #inHand = false;

  /** @param {import("./editing.js").Editing} editing */
  constructor({ viewer, selection }) {
    this.viewer = viewer;
    this.selection = selection;
    // It has no element of its own: the pointer goes through the tool, which may select instead.
    this.controls = new TransformControls(viewer.flight.camera);
    Object.assign(this.controls, { showXY: false, showYZ: false, showE: false, showXYZE: false, size: 0.9 });
    this.controls.addEventListener("change", () => viewer.redraw());
    viewer.scene.add(this.#pivot, this.controls.getHelper());
  }

  /**
   * @param {keyof MODES} mode
   * @returns {import("./editing.js").Tool}
   */
  tool(mode) {
    const { controls, selection } = this;
    return {
      ...selection.tool(),
      hint: MODES[mode].hint,
      enter: () => {
        controls.mode = mode;
        this.#inHand = true;
        this.place();
      },
      leave: () => {
        this.#inHand = false;
        this.place();
      },
      hover: (aim) => this.#hover(aim),
      press: (aim) => (this.#hover(aim) ? this.#begin(aim) : selection.beginBox(aim)),
    };
  }

  /** Puts it in the middle of the selection. */
  place() {
    const { instances } = this.selection;
    const { position, quaternion, scale } = this.#pivot;
    if (!this.#inHand || instances.length === 0) return void this.controls.detach();
    position.setScalar(0);
    for (const instance of instances) position.addScaledVector(instance.position, 1 / instances.length);
    quaternion.identity();
    scale.setScalar(1);
    this.controls.attach(this.#pivot);
    this.viewer.redraw();
  }

  update() {
    const { camera, top } = this.viewer.flight;
    // From above, the rings that lean are edge on, and would lie across the one that turns.
    const leans = !(top && this.controls.mode === "rotate");
    Object.assign(this.controls, { camera, showX: leans, showZ: leans });
  }

  /** @param {Aim} aim */
  #hover({ ray }) {
    this.controls.getRaycaster().ray.copy(ray);
    this.controls.pointerHover(null);
    return this.controls.axis !== null;
  }

  /**
   * @param {Aim} first
   * @returns {import("../pointer.js").Drag}
   */
  #begin(first) {
    const { controls, selection } = this;
    const start = this.#pivot.position.clone();
    let { pixel } = first;
    /** @type {Change | undefined} */
    let change;
    controls.pointerDown(null);
    const cancel = () => {
      controls.pointerUp(null);
      selection.pose();
      this.place();
    };
    return {
      cancel,
      draw: () => this.viewer.sketch.label(change?.text ?? "", { x: pixel.x + 16, y: pixel.y }, "#fff", "left"),
      move: (aim) => {
        pixel = aim.pixel;
        controls.getRaycaster().ray.copy(aim.ray);
        controls.pointerMove(null);
        if (controls.mode === "translate") change = this.#moved(start);
        else change = controls.mode === "rotate" ? this.#turned() : this.#scaled(pixel.clone().sub(first.pixel));
        selection.pose(change.poseOf);
      },
      end: (_, dragged) => {
        if (!dragged || !change || change.isNone) return cancel();
        controls.pointerUp(null);
        selection.apply(change.options, MODES[controls.mode].done);
      },
    };
  }

  /**
   * @param {THREE.Vector3} start
   * @returns {Change}
   */
  #moved(start) {
    const { land } = this.viewer;
    const offset = this.#pivot.position.clone().sub(start);
    // The handle in the middle moves across the view, and would lift what should slide.
    if (this.controls.axis === "XYZ") {
      const { ray } = this.controls.getRaycaster();
      const reached = ray.intersectPlane(new THREE.Plane(UP, -start.y), new THREE.Vector3()) ?? start;
      offset.subVectors(this.#pivot.position.copy(reached), start);
    }
    const move = offset.toArray().map(toCentimetres);
    return {
      options: { move },
      text: `${offset.length().toFixed(2)} m`,
      isNone: move.every((metres) => metres === 0),
      poseOf: (instance) => {
        const position = instance.position.clone().add(offset);
        const [from, to] = [instance.position, position].map(({ x, z }) => land.heightAt(x, z));
        position.y += to - from || 0;
        return { ...instance, position };
      },
    };
  }

  /** @returns {Change} */
  #turned() {
    const { axis, pointStart, pointEnd, rotationAngle } = /** @type {any} */ (this.controls);
    const fromAbove = Math.atan2(pointStart.clone().cross(pointEnd).y, pointStart.dot(pointEnd));
    const angle = this.viewer.flight.top ? fromAbove : rotationAngle;
    const degrees = Math.round(THREE.MathUtils.radToDeg(angle)) % 360;
    const about = ["X", "Y", "Z"].map((name) => Number(name === axis));
    const turn = this.#pivot.quaternion.setFromAxisAngle(new THREE.Vector3(...about), angle);
    return {
      options: { rotate: axis === "Y" ? [degrees] : about.map((share) => share * degrees) },
      text: `${degrees}°`,
      isNone: degrees === 0,
      poseOf: (instance) => ({ ...instance, rotation: turn.clone().multiply(instance.rotation) }),
    };
  }

  /**
   * @param {THREE.Vector2} pixels Since the press.
   * @returns {Change}
   */
  #scaled(pixels) {
    const stretched = this.#pivot.scale.toArray().find((factor) => factor !== 1) ?? 1;
    // The middle handle has no arm to measure by: right and up make it larger.
    const asked = this.controls.axis === "XYZ" ? 2 ** ((pixels.x - pixels.y) / PIXELS_TO_DOUBLE) : stretched;
    const factor = Number(THREE.MathUtils.clamp(asked, 0.05, 20).toFixed(2));
    return {
      options: { scale: [factor] },
      text: `× ${factor}`,
      isNone: factor === 1,
      poseOf: (instance) => ({ ...instance, scale: instance.scale.clone().multiplyScalar(factor) }),
    };
  }
}
