// Gives each press of the pointer to the camera or to the tool in hand.

import * as THREE from "three";

/**
 * @typedef {object} Aim Where the pointer is.
 * @property {PointerEvent} event
 * @property {THREE.Vector2} pixel
 * @property {THREE.Ray} ray
 * @property {THREE.Vector3} [point] On the land, from the page's origin.
 * @property {number[]} [place] The world's x and z there.
 * @property {boolean} [onSurface] The point is on a mesh, and not the terrain.
 *
 * @typedef {object} Drag
 * @property {(aim: Aim) => void} move
 * @property {(aim: Aim, dragged: boolean) => void} end A press that stayed in place is not dragged.
 * @property {() => void} [cancel]
 * @property {() => void} [draw]
 *
 * @typedef {object} Tool
 * @property {string} hint
 * @property {string} [cursor]
 * @property {(aim: Aim) => Drag | undefined} [press] Without a drag, the camera takes the press.
 * @property {(aim: Aim) => void} [click] Of a press that the camera took, and that stayed in place.
 * @property {(aim: Aim) => void} [hover]
 * @property {(aim?: Aim) => void} [draw] On the sketch.
 * @property {(key: string) => boolean} [key] Says whether it has used the key.
 * @property {() => void} [enter]
 * @property {() => void} [leave]
 */

const CLICK_PIXELS = 4;
const [LEFT, MIDDLE, RIGHT, PEN_ERASER] = [0, 1, 2, 5];

/** @param {PointerEvent} event */
export function isEraser({ button, shiftKey }) {
  return shiftKey || button === PEN_ERASER;
}

export class Pointer {
  /** @type {Tool} */
  tool = { hint: "" };
  /** @type {Aim | undefined} Missing while the pointer is off the scene. */
  aim;
  /** @type {Drag | undefined} */
  drag;
  /** @type {{id: number, pixel: THREE.Vector2, dragged: boolean, clicks: boolean} | undefined} */
  #press;

  /** @param {import("./viewer.js").Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    const { canvas } = viewer;
    // The camera's controls listen on the canvas: this hears a press before them, and its end after.
    canvas.addEventListener("pointerdown", (event) => this.#down(event), true);
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    addEventListener("pointerup", (event) => this.#up(event));
    addEventListener("pointercancel", (event) => {
      this.cancel();
      this.#up(event);
    });
    canvas.addEventListener("pointerleave", () => {
      this.aim = undefined;
      viewer.resketch();
    });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  /** Gives up the tool's drag. Says whether there was one. */
  cancel() {
    const { drag } = this;
    this.drag = undefined;
    if (this.#press) this.#press.clicks = false;
    drag?.cancel?.();
    this.viewer.resketch();
    return drag !== undefined;
  }

  /** The camera has moved under a pointer that has not. */
  follow() {
    if (this.aim) this.#aimAt(this.aim.event);
  }

  /** @param {PointerEvent} event */
  #aimAt(event) {
    const { flight, land } = this.viewer;
    const pixel = new THREE.Vector2(event.clientX, event.clientY);
    const ray = flight.rayThrough(pixel);
    const hit = land.hit(ray);
    this.viewer.resketch();
    return (this.aim = { event, pixel, ray, ...hit, place: hit && land.placeOf(hit.point) });
  }

  /** @param {PointerEvent} event */
  #down(event) {
    const { canvas, flight } = this.viewer;
    if (this.#press) return;
    canvas.focus();
    canvas.setPointerCapture(event.pointerId);
    const aim = this.#aimAt(event);
    const { button, altKey } = event;
    const pans = button === MIDDLE || flight.holds("Space");
    const forTool = (button === LEFT || button === PEN_ERASER) && !pans && !altKey;
    this.#press = { id: event.pointerId, pixel: aim.pixel, dragged: false, clicks: forTool };
    this.drag = forTool ? this.tool.press?.(aim) : undefined;
    if (this.drag) flight.steer(undefined);
    else flight.steer(pans ? "pan" : altKey && button !== RIGHT ? "orbit" : "look");
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const press = this.#press;
    if (press && press.id !== event.pointerId) return;
    const aim = this.#aimAt(event);
    // A list or a tick box that kept the keys would take a tool's letter, or Space, as a choice.
    if (document.activeElement?.matches("select, [type=checkbox], button")) this.viewer.canvas.focus();
    if (!press) return this.tool.hover?.(aim);
    press.dragged ||= aim.pixel.distanceTo(press.pixel) > CLICK_PIXELS;
    // Slow frames merge a hand's moves, and a stroke would lose its curve.
    for (const each of this.drag ? (event.getCoalescedEvents?.().slice(0, -1) ?? []) : []) {
      this.drag?.move(this.#aimAt(each));
    }
    this.drag?.move((this.aim = aim));
  }

  /** @param {PointerEvent} event */
  #up(event) {
    const { drag } = this;
    const press = this.#press;
    if (press?.id !== event.pointerId) return;
    this.#press = this.drag = undefined;
    this.viewer.flight.release();
    const aim = this.#aimAt(event);
    if (drag) drag.end(aim, press.dragged);
    else if (press.clicks && !press.dragged) this.tool.click?.(aim);
  }
}
