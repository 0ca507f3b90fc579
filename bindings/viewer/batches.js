// Instances of one level from many clusters, drawn with one call for each primitive.

import * as THREE from "three";

/**
 * @typedef {import("./shading.js").Part} Part
 *
 * @typedef {object} Placed A cluster's instances, as a batch takes them.
 * @property {THREE.Vector3} origin
 * @property {number} count
 * @property {Float32Array} matrices From `origin`.
 * @property {Float32Array} [tints]
 */

/**
 * Clusters share their geometry, and so its attributes. Each instance's wind phase therefore rides
 * in its matrix's bottom row, and plant.glsl takes it out again.
 * @param {import("./layout_file.js").Cluster} cluster
 */
export function matricesOf({ count, positions, rotations, scales, phases }) {
  const matrices = new Float32Array(16 * count);
  const [position, scale] = [new THREE.Vector3(), new THREE.Vector3()];
  const rotation = new THREE.Quaternion();
  const matrix = new THREE.Matrix4();
  for (let i = 0; i < count; ++i) {
    position.fromArray(positions, 3 * i);
    matrix.compose(position, rotation.fromArray(rotations, 4 * i), scale.fromArray(scales, 3 * i));
    matrix.elements[3] =
      phases?.[i] ?? THREE.MathUtils.euclideanModulo(7.5487 * position.x + 5.6984 * position.z, 1);
    matrix.toArray(matrices, 16 * i);
  }
  return matrices;
}

export class Batch extends THREE.Group {
  count = 0;
  /** Relative to the batch. Without it, the batch is never culled. @type {THREE.Sphere | undefined} */
  sphere;
  #matrices = new Float32Array(0);
  #tints = new Float32Array(0);
  /** @type {THREE.InstancedMesh[]} */
  #meshes = [];
  #parts;
  #role;

  /**
   * @param {Part[]} parts
   * @param {"seen" | "casts" | "both"} role Whether it is drawn in the view, in the shadow map or both.
   */
  constructor(parts, role) {
    super();
    this.#parts = parts;
    this.#role = role;
    this.matrixAutoUpdate = false;
  }

  /**
   * Empties it.
   * @param {THREE.Vector3} origin Near the instances to come, so that floats hold their places.
   * @param {number} [room] How many they are, if that is known.
   */
  begin(origin, room = 0) {
    this.count = 0;
    this.position.copy(origin);
    this.updateMatrix();
    if (16 * room > this.#matrices.length) this.#grow(room);
  }

  /**
   * @param {Placed} placed
   * @param {number} index
   */
  put({ origin, matrices, tints }, index) {
    if (16 * this.count === this.#matrices.length) this.#grow(Math.max(64, 2 * this.count));
    const [to, at] = [this.#matrices, 16 * this.count];
    for (let k = 0; k < 16; ++k) to[at + k] = matrices[16 * index + k];
    to[at + 12] += origin.x - this.position.x;
    to[at + 13] += origin.y - this.position.y;
    to[at + 14] += origin.z - this.position.z;
    for (let k = 0; k < 3; ++k) this.#tints[3 * this.count + k] = tints ? tints[3 * index + k] : 1;
    this.count += 1;
  }

  /** Shows what was put. */
  end() {
    this.visible = this.count > 0;
    if (!this.visible) return;
    if (this.#meshes.length === 0) this.#makeMeshes();
    for (const mesh of this.#meshes) {
      mesh.count = this.count;
      mesh.frustumCulled = Boolean(this.sphere);
      // Sorting needs one in any case, and three.js would work it out from every instance.
      mesh.boundingSphere = this.sphere ?? new THREE.Sphere(new THREE.Vector3(), 0);
    }
    const [{ instanceMatrix, instanceColor }] = this.#meshes;
    for (const attribute of instanceColor ? [instanceMatrix, instanceColor] : []) {
      attribute.clearUpdateRanges();
      attribute.addUpdateRange(0, attribute.itemSize * this.count);
      attribute.needsUpdate = true;
    }
  }

  dispose() {
    for (const mesh of this.#meshes.splice(0)) mesh.removeFromParent().dispose();
  }

  /** @param {number} room */
  #grow(room) {
    const [matrices, tints] = [new Float32Array(16 * room), new Float32Array(3 * room)];
    matrices.set(this.#matrices);
    tints.set(this.#tints);
    [this.#matrices, this.#tints] = [matrices, tints];
    this.dispose();
  }

  #makeMeshes() {
    const instanceMatrix = new THREE.InstancedBufferAttribute(this.#matrices, 16);
    const instanceColor = new THREE.InstancedBufferAttribute(this.#tints, 3);
    this.#meshes = this.#parts.map(({ geometry, material, depth }) => {
      const mesh = new THREE.InstancedMesh(geometry, material, 0);
      Object.assign(mesh, { instanceMatrix, instanceColor, customDepthMaterial: depth });
      Object.assign(mesh, { castShadow: this.#role !== "seen", receiveShadow: true, matrixAutoUpdate: false });
      if (this.#role === "casts") {
        mesh.onBeforeShadow = () => (mesh.count = this.count);
        mesh.onBeforeRender = () => (mesh.count = 0);
      }
      return mesh;
    });
    this.add(...this.#meshes);
  }
}
