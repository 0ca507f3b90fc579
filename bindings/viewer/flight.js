// A fly camera: drag to look, keys or the wheel to move.

import * as THREE from "three";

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

export class Flight {
  camera = new THREE.PerspectiveCamera(50);
  /** @type {Set<string>} */
  #down = new Set();
  #wheel = 0;

  /**
   * @param {HTMLElement} surface
   * @param {import("./ground.js").Ground} ground
   */
  constructor(surface, ground) {
    this.ground = ground;
    const { rotation } = this.camera;
    rotation.order = "YXZ";
    surface.addEventListener("pointerdown", (event) => surface.setPointerCapture(event.pointerId));
    surface.addEventListener("pointermove", (event) => {
      if (!surface.hasPointerCapture(event.pointerId)) return;
      rotation.y -= event.movementX * RADIANS_A_PIXEL;
      rotation.x -= event.movementY * RADIANS_A_PIXEL;
      rotation.x = THREE.MathUtils.clamp(rotation.x, -Math.PI / 2, Math.PI / 2);
    });
    surface.addEventListener("wheel", (event) => (this.#wheel += event.deltaY), { passive: true });
    addEventListener("keydown", ({ code, target, ctrlKey, metaKey }) => {
      const inForm = target instanceof Element && target.closest("form");
      if (!(inForm && code.startsWith("Arrow")) && !ctrlKey && !metaKey) this.#down.add(code);
    });
    addEventListener("keyup", (event) => this.#down.delete(event.code));
    addEventListener("blur", () => this.#down.clear());
  }

  /** Metres above the ground, or away from it. */
  get clearance() {
    const { position } = this.camera;
    const above = position.y - this.ground.heightAt(position.x, position.z);
    return Number.isNaN(above) ? this.ground.box.distanceToPoint(position) + 10 : above;
  }

  /**
   * @param {THREE.Vector3} eye
   * @param {THREE.Vector3} target
   */
  look(eye, target) {
    this.camera.position.copy(eye);
    this.camera.lookAt(target);
    this.camera.rotation.z = 0;
  }

  /** @param {number} seconds Since the last frame. */
  update(seconds) {
    const { camera } = this;
    const move = new THREE.Vector3();
    for (const key of this.#down) move.add(new THREE.Vector3(...(MOVES[key] ?? [])));
    const hurried = this.#down.has("ShiftLeft") || this.#down.has("ShiftRight");
    move.multiplyScalar(seconds * (hurried ? 5 : 1));
    move.z += this.#wheel / 600;
    this.#wheel = 0;
    // Faster when higher, so that the ground seems to pass at one pace.
    move.multiplyScalar(6 + Math.max(this.clearance, 0));
    camera.translateX(move.x).translateZ(move.z).position.y += move.y;
    camera.position.y += Math.max(0, LEAST_CLEARANCE - this.clearance);

    camera.near = THREE.MathUtils.clamp(this.clearance / 20, 0.1, 50);
    const { box } = this.ground;
    camera.far = box.distanceToPoint(camera.position) + box.min.distanceTo(box.max) + 200;
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }
}
