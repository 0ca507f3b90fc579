// The instances, by layer and asset.

import * as THREE from "three";
import { matricesOf } from "./batches.js";
import { impostorOf } from "./impostor.js";
import { Levels } from "./levels.js";
import { NEVER } from "./shading.js";

/** What an instance with levels counts against the streaming budget, where a plain one counts 1. */
const LEVELLED_WEIGHT = 0.15;

/**
 * @typedef {object} Kind An asset, ready to draw.
 * @property {import("./manifest.js").Asset} asset
 * @property {THREE.Vector2} cull The distances in force.
 * @property {Levels} drawing
 *
 * @typedef {object} Choices
 * @property {boolean[]} layers
 * @property {boolean} cull
 * @property {boolean} bounds
 * @property {boolean} [levels] Colours each instance by its level.
 */

/** @param {THREE.Object3D} node */
function meshesOf(node) {
  return /** @type {THREE.Mesh[]} */ (node.getObjectsByProperty("isMesh", true));
}

/**
 * @param {import("./manifest.js").Asset} asset
 * @param {import("./shading.js").Shading} shading
 * @param {import("./models.js").Models} models
 * @returns {Promise<Kind>}
 */
async function loadKind(asset, shading, models) {
  const { scene, parser } = await models.loadWhole(asset.model);
  const cull = new THREE.Vector2(NEVER, NEVER);
  const { min, max } = new THREE.Box3().setFromObject(scene);
  const levels = [{ distance: 0, sways: asset.sways }, ...(asset.lods ?? [])].map(async ({ distance, sways }, level) => {
    const meshes = meshesOf(scene.children[level] ?? new THREE.Group());
    const look = { level, sways, height: asset.height, cull };
    const impostor = level > 0 && meshes.length === 1 ? await impostorOf(meshes[0], parser) : undefined;
    const parts = impostor ? [shading.adapt(impostor.quad, look, impostor)] : meshes.map((mesh) => shading.adapt(mesh, look));
    return { distance, parts };
  });
  return { asset, cull, drawing: new Levels(await Promise.all(levels), max.max(min.negate()).length()) };
}

export class Plants extends THREE.Group {
  /** @type {Map<import("./levels.js").Shown, {layer: number, kind: Kind, outline?: THREE.Box3Helper}>} */
  #clusters = new Map();
  #uniforms;

  /**
   * @param {Kind[][]} kinds By layer.
   * @param {import("./shading.js").Shading} shading
   * @param {THREE.Vector3} pageOrigin
   */
  constructor(kinds, shading, pageOrigin) {
    super();
    this.kinds = kinds;
    this.pageOrigin = pageOrigin;
    this.#uniforms = shading.uniforms;
    for (const { drawing } of kinds.flat()) this.add(drawing);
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
    return new Plants(await Promise.all(kinds), shading, pageOrigin);
  }

  /**
   * The primitives of an asset's full model.
   * @param {number} layer
   * @param {number} asset
   * @returns {{geometry: THREE.BufferGeometry, material: THREE.Material}[]}
   */
  partsOf(layer, asset) {
    return this.kinds[layer][asset].drawing.levels[0].parts;
  }

  /**
   * What one of its instances counts against the budget.
   * @param {number} layer
   */
  weightOf(layer) {
    return this.kinds[layer].every(({ asset }) => asset.lods) ? LEVELLED_WEIGHT : 1;
  }

  dispose() {
    for (const { drawing } of this.kinds.flat()) {
      drawing.dispose();
      for (const { geometry, material, depth, textures } of drawing.levels.flatMap(({ parts }) => parts)) {
        for (const each of [geometry, material, depth, ...textures]) each.dispose();
      }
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
        const { kind, outline } = this.#clusters.get(cluster) ?? {};
        kind?.drawing.leave(cluster);
        outline?.removeFromParent().dispose();
        this.#clusters.delete(cluster);
      }
    };
  }

  /** @param {import("./layout_file.js").Cluster} cluster */
  #show(cluster) {
    const { layer, count, tints } = cluster;
    const kind = this.kinds[layer][cluster.asset];
    const origin = new THREE.Vector3().fromArray(cluster.origin).sub(this.pageOrigin);
    const box = new THREE.Box3().setFromArray(cluster.bounds).translate(origin);
    const sphere = box.getBoundingSphere(new THREE.Sphere());
    sphere.radius += kind.asset.height * cluster.scales.reduce((a, b) => Math.max(a, b));
    const shown = { origin, count, tints, box, sphere, matrices: matricesOf(cluster) };
    this.#clusters.set(shown, { layer, kind });
    kind.drawing.enter(shown);
    return shown;
  }

  /**
   * Chooses what to draw, and counts what of it is in view.
   * @param {THREE.Camera} camera
   * @param {Choices} choices
   * @param {THREE.DirectionalLight} [sun] Placed for this frame.
   */
  update(camera, choices, sun) {
    const view = new THREE.Frustum().setFromProjectionMatrix(
      camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse),
    );
    if (sun?.castShadow) {
      for (const each of [sun, sun.target]) each.updateMatrixWorld();
      sun.shadow.updateMatrices(sun);
    }
    const sight = { eye: camera.position, view, shadows: sun?.castShadow ? sun.shadow.getFrustum() : undefined };
    this.#uniforms.viewByLevel.value = Boolean(choices.levels);
    /** @type {import("./levels.js").Drawn} */
    const drawn = { clusters: 0, instances: 0, levels: [] };
    for (const [layer, kinds] of this.kinds.entries()) {
      for (const { asset, cull, drawing } of kinds) {
        cull.fromArray((choices.cull && asset.cull) || [NEVER / 2, NEVER]);
        drawing.update(sight, choices.layers[layer] ? cull.y : 0, drawn);
      }
    }
    this.#outline(camera.position, choices);
    return drawn;
  }

  /**
   * @param {THREE.Vector3} eye
   * @param {Choices} choices
   */
  #outline(eye, { bounds, layers }) {
    for (const [{ box }, shown] of this.#clusters) {
      if (bounds && !shown.outline) {
        const colour = new THREE.Color().setHSL(0.15 + 0.382 * shown.layer, 1, 0.6, THREE.SRGBColorSpace);
        this.add((shown.outline = new THREE.Box3Helper(box, colour)));
      }
      if (shown.outline) {
        shown.outline.visible = bounds && layers[shown.layer] && box.distanceToPoint(eye) < shown.kind.cull.y;
      }
    }
  }
}
