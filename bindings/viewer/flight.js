// The cameras: one that flies, and one that looks straight down on a map.

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { isTyping } from "./elements.js";

/** @type {Record<string, number[]>} Right, up and back, by the key's place on the keyboard. */
const MOVES = {
  KeyW: [0, 0, -1],
  KeyS: [0, 0, 1],
  KeyA: [-1, 0, 0],
  KeyD: [1, 0, 0],
  KeyE: [0, 1, 0],
  KeyQ: [0, -1, 0],
  ArrowUp: [0, 0, -1],
  ArrowDown: [0, 0, 1],
  ArrowLeft: [-1, 0, 0],
  ArrowRight: [1, 0, 0],
};
const RADIANS_A_PIXEL = 0.0035;
const LEAST_CLEARANCE = 0.3;
const FIELD_OF_VIEW = 50;
/** Half the view's height, over its distance. */
const SPREAD = Math.tan(THREE.MathUtils.degToRad(FIELD_OF_VIEW / 2));
/** Metres above the land that a plant may reach. */
const HEADROOM = 200;
const { PAN, ROTATE } = THREE.MOUSE;

export class Flight {
  #flying = new THREE.PerspectiveCamera(FIELD_OF_VIEW);
  /** Its zoom is pixels a metre. */
  #above = new THREE.OrthographicCamera();
  /** @type {THREE.PerspectiveCamera | THREE.OrthographicCamera} */
  camera = this.#flying;
  /** Where tools have the letters, those fly only while the right button is down. */
  sharesKeys = false;
  /** @type {"look" | "orbit" | "pan" | undefined} What the present drag does. */
  gesture;
  /** @type {Set<string>} */
  #down = new Set();
  #orbit;
  #map;

  /**
   * @param {HTMLElement} surface
   * @param {import("./land.js").Land} land
   */
  constructor(surface, land) {
    this.land = land;
    this.#flying.rotation.order = "YXZ";
    this.#above.up.set(0, 0, -1);
    this.#orbit = new OrbitControls(this.#flying, surface);
    Object.assign(this.#orbit, { enabled: false, enableZoom: false });
    this.#map = new OrbitControls(this.#above, surface);
    Object.assign(this.#map, { enabled: false, enableRotate: false, zoomToCursor: true });
    Object.assign(this.#map, { zoomSpeed: 3, minZoom: 0.005, maxZoom: 500 });
    this.#map.mouseButtons = { LEFT: PAN, MIDDLE: PAN, RIGHT: PAN };
    this.#map.touches.ONE = THREE.TOUCH.PAN;

    surface.addEventListener("pointermove", ({ movementX, movementY }) => {
      if (this.gesture !== "look" || this.top) return;
      const { rotation } = this.#flying;
      rotation.y -= movementX * RADIANS_A_PIXEL;
      rotation.x -= movementY * RADIANS_A_PIXEL;
      rotation.x = THREE.MathUtils.clamp(rotation.x, -Math.PI / 2, Math.PI / 2);
    });
    surface.addEventListener("wheel", (event) => this.#approach(event), { passive: false });
    addEventListener("keydown", (event) => this.#press(event), true);
    addEventListener("keyup", (event) => this.#down.delete(event.code), true);
    addEventListener("blur", () => this.#down.clear());
  }

  get top() {
    return this.camera === this.#above;
  }

  /** Either view takes over the other's middle, at the same size. */
  set top(on) {
    if (on === this.top) return;
    const { focus } = this;
    const distance = focus.distanceTo(this.camera.position);
    const back = on ? new THREE.Vector3(0, 1, 0) : this.#flying.getWorldDirection(new THREE.Vector3()).negate();
    this.camera = on ? this.#above : this.#flying;
    this.#map.enabled = on;
    this.look(back.multiplyScalar(distance).add(focus), focus);
  }

  /** Metres above the ground, or away from it. */
  get clearance() {
    const { position } = this.camera;
    const above = position.y - this.land.heightAt(position.x, position.z);
    return Number.isNaN(above) ? this.land.box.distanceToPoint(position) + 10 : above;
  }

  /** The point in the middle of the view. */
  get focus() {
    const { position } = this.camera;
    if (this.top) return this.land.pointAt(this.land.placeOf(position)).setX(position.x).setZ(position.z);
    const ray = new THREE.Ray(position, this.camera.getWorldDirection(new THREE.Vector3()));
    return this.land.hit(ray)?.point ?? ray.at(10 + 2 * this.clearance, new THREE.Vector3());
  }

  /** @param {string} code */
  holds(code) {
    return this.#down.has(code);
  }

  /** @param {{x: number, y: number}} pixel */
  rayThrough({ x, y }) {
    const caster = new THREE.Raycaster();
    const screen = new THREE.Vector2((2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight);
    caster.setFromCamera(screen, this.camera);
    return this.top ? caster.ray.recast(this.camera.near) : caster.ray;
  }

  /**
   * The top view goes over the target, and shows as much as the eye would.
   * @param {THREE.Vector3} eye
   * @param {THREE.Vector3} target
   */
  look(eye, target) {
    if (this.top) {
      this.#above.position.copy(target);
      this.#above.zoom = innerHeight / (2 * SPREAD * Math.max(eye.distanceTo(target), 1));
    } else {
      this.#flying.position.copy(eye);
      this.#flying.lookAt(target);
      this.#flying.rotation.z = 0;
    }
    this.update(0);
  }

  /**
   * Turns to a sphere without changing the heading, and comes close enough to fill the view.
   * @param {THREE.Sphere} sphere
   */
  frame({ center, radius }) {
    const ahead = this.camera.getWorldDirection(new THREE.Vector3());
    this.look(center.clone().addScaledVector(ahead, (-1.1 * radius) / SPREAD), center);
  }

  /**
   * Says what the drag that is about to start does. It must run before the controls hear of it.
   * @param {Flight["gesture"]} gesture
   */
  steer(gesture) {
    this.gesture = gesture;
    this.#map.enablePan = gesture !== undefined;
    this.#orbit.enabled = !this.top && (gesture === "orbit" || gesture === "pan");
    if (!this.#orbit.enabled) return;
    this.#orbit.target.copy(this.focus);
    this.#orbit.mouseButtons = { LEFT: gesture === "orbit" ? ROTATE : PAN, MIDDLE: PAN };
  }

  /** Ends a drag, after the controls have heard of that. */
  release() {
    this.steer(undefined);
    this.#map.enablePan = true;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { code, target, ctrlKey, metaKey } = event;
    const inPanel = target instanceof Element && target.closest("aside");
    if (ctrlKey || metaKey || isTyping(event) || (inPanel && code.startsWith("Arrow"))) return;
    this.#down.add(code);
  }

  /** @param {WheelEvent} event */
  #approach(event) {
    event.preventDefault();
    if (this.top) return;
    const ray = this.rayThrough(event);
    const distance = this.land.hit(ray)?.point.distanceTo(ray.origin) ?? Infinity;
    const pace = Math.min(distance, 6 + 3 * Math.max(this.clearance, 0));
    this.#flying.position.addScaledVector(ray.direction, pace * (1 - Math.exp(event.deltaY / 600)));
    this.update(0);
  }

  /** @param {number} seconds Since the last frame. */
  update(seconds) {
    const move = new THREE.Vector3();
    for (const key of this.#down) {
      const flies = !this.sharesKeys || this.gesture === "look" || key.startsWith("Arrow");
      if (flies) move.add(new THREE.Vector3(...(MOVES[key] ?? [])));
    }
    const hurried = this.holds("ShiftLeft") || this.holds("ShiftRight");
    // Faster when higher, so that the ground seems to pass at one pace.
    move.multiplyScalar(seconds * (hurried ? 5 : 1) * (6 + Math.max(this.clearance, 0)));
    if (this.top) this.#hover(move);
    else this.#fly(move);
    this.camera.updateProjectionMatrix();
    this.camera.updateMatrixWorld();
  }

  /** @param {THREE.Vector3} move */
  #fly(move) {
    const camera = this.#flying;
    const { box } = this.land;
    camera.translateX(move.x).translateZ(move.z).position.y += move.y;
    camera.position.y += Math.max(0, LEAST_CLEARANCE - this.clearance);
    camera.aspect = innerWidth / innerHeight;
    camera.near = THREE.MathUtils.clamp(this.clearance / 20, 0.1, 50);
    camera.far = box.distanceToPoint(camera.position) + box.min.distanceTo(box.max) + HEADROOM;
  }

  /** @param {THREE.Vector3} move */
  #hover(move) {
    const camera = this.#above;
    const { position } = camera;
    const [right, top] = [innerWidth / 2, innerHeight / 2];
    position.add(move);
    // As high as a flying camera that saw as much, since distance chooses what is drawn.
    position.y = this.focus.y + top / camera.zoom / SPREAD;
    const near = position.y - this.land.box.max.y - HEADROOM;
    const far = position.y - this.land.box.min.y + HEADROOM;
    Object.assign(camera, { left: -right, right, top, bottom: -top, near, far });
    camera.lookAt(this.#map.target.copy(position).setY(position.y - 1));
  }
}
