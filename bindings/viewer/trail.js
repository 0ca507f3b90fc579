// A trail field for one actor, composed as strew::bake::TrailField does with its defaults.

import * as THREE from "three";

const TEXELS = 256;
const TEXEL = 1 / 8; // Metres.
const RATE = 20; // Brushes a second.
const RADIUS = 0.75;
const HARDNESS = 2.333;
const LIFETIME = 5;
const REST = 128;

export class Trail {
  #directions = new Float32Array(2 * TEXELS * TEXELS);
  #texels = new Uint8Array(2 * TEXELS * TEXELS);
  texture = new THREE.DataTexture(this.#texels, TEXELS, TEXELS, THREE.RGFormat);
  /** x0, z0, x1, z1. */
  window = new THREE.Vector4();

  constructor() {
    this.texture.magFilter = this.texture.minFilter = THREE.LinearFilter;
  }

  /**
   * Draws the field at `time`. It depends on the path alone, and not on earlier frames.
   * @param {number} time
   * @param {(time: number) => THREE.Vector2} placeAt The actor's x and z.
   * @param {number} since When the actor set out.
   */
  update(time, placeAt, since) {
    const corner = placeAt(time).divideScalar(TEXEL).round().subScalar(TEXELS / 2);
    this.window.set(corner.x, corner.y, corner.x + TEXELS, corner.y + TEXELS).multiplyScalar(TEXEL);
    this.#directions.fill(0);
    const oldest = Math.ceil(Math.max(since, time - LIFETIME) * RATE);
    for (let drop = oldest; drop <= time * RATE; ++drop) {
      const centre = placeAt(drop / RATE).divideScalar(TEXEL).sub(corner);
      this.#stamp(centre, 1 - (time - drop / RATE) / LIFETIME);
    }
    for (let i = 0; i < this.#texels.length; ++i) {
      this.#texels[i] = REST + Math.round(127 * this.#directions[i]);
    }
    this.texture.needsUpdate = true;
  }

  /**
   * Lays a radial brush over what is there.
   * @param {THREE.Vector2} centre In texels.
   * @param {number} strength
   */
  #stamp(centre, strength) {
    const radius = RADIUS / TEXEL;
    const first = centre.clone().subScalar(radius).floor().clampScalar(0, TEXELS - 1);
    const last = centre.clone().addScalar(radius).floor().clampScalar(0, TEXELS - 1);
    for (let row = first.y; row <= last.y; ++row) {
      for (let column = first.x; column <= last.x; ++column) {
        const [x, z] = [column + 0.5 - centre.x, row + 0.5 - centre.y];
        const distance = Math.hypot(x, z);
        if (distance >= radius || distance === 0) continue;
        const opacity = strength * (1 - Math.exp(-((HARDNESS * (1 - distance / radius)) ** 2)));
        const i = 2 * (row * TEXELS + column);
        this.#directions[i] += opacity * (x / distance - this.#directions[i]);
        this.#directions[i + 1] += opacity * (z / distance - this.#directions[i + 1]);
      }
    }
  }
}
