// The instances: one instanced mesh for each cluster and primitive, culled by the cluster's bounds.

import * as THREE from "three";
import { NEVER } from "./shading.js";

/**
 * @typedef {object} Kind An asset, ready to draw.
 * @property {import("./manifest.js").Asset} asset
 * @property {THREE.Vector2} cull The distances in force.
 * @property {ReturnType<import("./shading.js").Shading["adapt"]>[]} parts
 *
 * @typedef {object} Shown A loaded cluster.
 * @property {number} layer
 * @property {number} count
 * @property {Kind} kind
 * @property {THREE.Box3} box
 * @property {THREE.Sphere} sphere Holds it however it sways.
 * @property {THREE.InstancedMesh[]} meshes
 * @property {THREE.Box3Helper} [outline]
 *
 * @typedef {object} Choices
 * @property {boolean[]} layers
 * @property {boolean} cull
 * @property {boolean} bounds
 */

/**
 * Clusters share their geometry, and so its attributes. Each instance's wind phase therefore rides
 * in its matrix's bottom row, and plant.glsl takes it out again.
 * @param {import("./layout_file.js").Cluster} cluster
 */
function matricesOf({ count, positions, rotations, scales, phases }) {
  const matrices = new THREE.InstancedBufferAttribute(new Float32Array(16 * count), 16);
  const [position, scale] = [new THREE.Vector3(), new THREE.Vector3()];
  const rotation = new THREE.Quaternion();
  const matrix = new THREE.Matrix4();
  for (let i = 0; i < count; ++i) {
    position.fromArray(positions, 3 * i);
    matrix.compose(position, rotation.fromArray(rotations, 4 * i), scale.fromArray(scales, 3 * i));
    matrix.elements[3] =
      phases?.[i] ?? THREE.MathUtils.euclideanModulo(7.5487 * position.x + 5.6984 * position.z, 1);
    matrix.toArray(matrices.array, 16 * i);
  }
  return matrices;
}

/**
 * @param {import("./manifest.js").Asset} asset
 * @param {import("./shading.js").Shading} shading
 * @param {import("./models.js").Models} models
 * @returns {Promise<Kind>}
 */
async function loadKind(asset, shading, models) {
  const scene = await models.load(asset.model);
  /** @type {Kind} */
  const kind = { asset, cull: new THREE.Vector2(NEVER, NEVER), parts: [] };
  scene.traverse((mesh) => {
    if (mesh instanceof THREE.Mesh) kind.parts.push(shading.adapt(mesh, asset, kind.cull));
  });
  return kind;
}

export class Plants extends THREE.Group {
  /** @type {Set<Shown>} */
  #clusters = new Set();

  /**
   * @param {Kind[][]} kinds By layer.
   * @param {THREE.Vector3} pageOrigin
   */
  constructor(kinds, pageOrigin) {
    super();
    this.kinds = kinds;
    this.pageOrigin = pageOrigin;
  }

  /**
   * @param {import("./manifest.js").Manifest} manifest
   * @param {import("./shading.js").Shading} shading
   * @param {import("./models.js").Models} models
   * @param {THREE.Vector3} pageOrigin
   */
  static async load({ layers }, shading, models, pageOrigin) {
    const kinds = layers.map(({ assets }) =>
      Promise.all(assets.map((asset) => loadKind(asset, shading, models))),
    );
    return new Plants(await Promise.all(kinds), pageOrigin);
  }

  /**
   * The primitives of an asset's model.
   * @param {number} layer
   * @param {number} asset
   * @returns {{geometry: THREE.BufferGeometry, material: THREE.Material}[]}
   */
  partsOf(layer, asset) {
    return this.kinds[layer][asset].parts;
  }

  /** @type {(layer: number) => number} What one of its instances counts against the budget. */
  weightOf = () => 1;

  dispose() {
    for (const { geometry, material, depth } of this.kinds.flat().flatMap(({ parts }) => parts)) {
      for (const each of [geometry, material, depth]) each.dispose();
    }
  }

  /**
   * Returns the function that hides them again.
   * @param {import("./layout_file.js").Cluster[]} stored
   */
  show(stored) {
    const clusters = stored.map((each) => this.#show(each));
    return () => {
      for (const cluster of clusters) {
        for (const object of [...cluster.meshes, cluster.outline]) {
          object?.removeFromParent().dispose();
        }
        this.#clusters.delete(cluster);
      }
    };
  }

  /** @param {import("./layout_file.js").Cluster} cluster */
  #show(cluster) {
    const { layer, count } = cluster;
    const kind = this.kinds[layer][cluster.asset];
    const origin = new THREE.Vector3().fromArray(cluster.origin).sub(this.pageOrigin);
    const box = new THREE.Box3().setFromArray(cluster.bounds);
    const sphere = box.getBoundingSphere(new THREE.Sphere());
    sphere.radius += kind.asset.height * cluster.scales.reduce((a, b) => Math.max(a, b));
    const matrices = matricesOf(cluster);
    const tints = cluster.tints ? new THREE.InstancedBufferAttribute(cluster.tints, 3) : null;
    const meshes = kind.parts.map(({ geometry, material, depth }) => {
      const mesh = new THREE.InstancedMesh(geometry, material, 0);
      Object.assign(mesh, { count, instanceMatrix: matrices, boundingSphere: sphere });
      Object.assign(mesh, { customDepthMaterial: depth, castShadow: true, receiveShadow: true });
      mesh.instanceColor = tints;
      mesh.position.copy(origin);
      mesh.matrixAutoUpdate = false;
      mesh.updateMatrix();
      this.add(mesh);
      return mesh;
    });
    box.translate(origin);
    /** @type {Shown} */
    const shown = { layer, count, kind, meshes, box, sphere: sphere.clone().translate(origin) };
    this.#clusters.add(shown);
    return shown;
  }

  /**
   * Hides the clusters that are past their cull distance; three.js skips those outside each view.
   * @param {THREE.Camera} camera
   * @param {Choices} choices
   */
  update(camera, choices) {
    for (const { asset, cull } of this.kinds.flat()) {
      cull.fromArray((choices.cull && asset.cull) || [NEVER / 2, NEVER]);
    }
    const frustum = new THREE.Frustum().setFromProjectionMatrix(
      camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse),
    );
    const drawn = { clusters: 0, instances: 0 };
    for (const cluster of this.#clusters) {
      const near = cluster.box.distanceToPoint(camera.position) < cluster.kind.cull.y;
      const visible = near && choices.layers[cluster.layer];
      for (const mesh of cluster.meshes) mesh.visible = visible;
      if (choices.bounds && !cluster.outline) {
        const hue = 0.15 + 0.382 * cluster.layer;
        const colour = new THREE.Color().setHSL(hue, 1, 0.6, THREE.SRGBColorSpace);
        this.add((cluster.outline = new THREE.Box3Helper(cluster.box, colour)));
      }
      if (cluster.outline) cluster.outline.visible = visible && choices.bounds;
      if (visible && frustum.intersectsSphere(cluster.sphere)) {
        drawn.clusters += 1;
        drawn.instances += cluster.count;
      }
    }
    return drawn;
  }
}
