// A figure who walks a circle, anticlockwise from its +Z side.

import * as THREE from "three";

const RADIUS = 6;
const SPEED = 1.6; // Metres a second.
const STRIDE = 1.5; // Metres for two steps.

/**
 * A box that hangs from its joint.
 * @param {number} color
 * @param {number[]} size
 * @param {number[]} joint
 */
function part(color, [width, height, depth], joint) {
  const geometry = new THREE.BoxGeometry(width, height, depth).translate(0, -height / 2, 0);
  const mesh = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color }));
  mesh.position.fromArray(joint);
  mesh.castShadow = true;
  return mesh;
}

export class Walker extends THREE.Group {
  /** The middle of the circle: x and z. */
  home = new THREE.Vector2();
  /** When the walk began. */
  since = 0;
  #legs = [-0.1, 0.1].map((x) => part(0x2f3a4c, [0.16, 0.88, 0.18], [x, 0.88, 0]));
  #arms = [0.27, -0.27].map((x) => part(0xd8482b, [0.12, 0.62, 0.13], [x, 1.46, 0]));

  constructor() {
    super();
    this.add(...this.#legs, ...this.#arms);
    this.add(part(0xe2522f, [0.42, 0.66, 0.25], [0, 1.5, 0]));
    this.add(part(0xe0b08a, [0.21, 0.24, 0.22], [0, 1.76, 0.01]));
    this.add(part(0x4a3526, [0.23, 0.12, 0.24], [0, 1.8, -0.005]));
    this.add(part(0xe6b93c, [0.32, 0.46, 0.2], [0, 1.5, -0.22]));
  }

  /** @param {number} time */
  #angleAt(time) {
    return ((time - this.since) * SPEED) / RADIUS;
  }

  /** @type {(time: number) => THREE.Vector2} */
  placeAt = (time) => {
    const angle = this.#angleAt(time);
    return new THREE.Vector2(RADIUS * Math.sin(angle), RADIUS * Math.cos(angle)).add(this.home);
  };

  /**
   * @param {THREE.Vector3} start
   * @param {number} time
   */
  setOut(start, time) {
    this.home.set(start.x, start.z - RADIUS);
    this.since = time;
  }

  /**
   * @param {number} time
   * @param {import("./ground.js").Ground} ground
   */
  update(time, ground) {
    const { x, y: z } = this.placeAt(time);
    const height = ground.heightAt(x, z);
    this.position.set(x, Number.isNaN(height) ? this.position.y : height, z);
    this.rotation.y = this.#angleAt(time) + Math.PI / 2;
    const swing = 0.45 * Math.sin((2 * Math.PI * time * SPEED) / STRIDE);
    for (const pair of [this.#legs, this.#arms]) {
      pair[0].rotation.x = swing;
      pair[1].rotation.x = -swing;
    }
  }
}
