// The recipe's mesh surfaces, drawn whole and with their own materials.

import * as THREE from "three";

/**
 * @param {import("./manifest.js").Manifest} manifest
 * @param {import("./models.js").Models} models
 * @param {THREE.Vector3} origin
 */
export async function loadSurfaces(manifest, models, origin) {
  const all = new THREE.Group();
  all.position.sub(origin);
  /** @type {Map<string, THREE.Object3D>} */
  const loaded = new Map();
  for (const { model, matrix } of manifest.surfaces) {
    const scene = loaded.get(model) ?? (await models.load(model));
    loaded.set(model, scene);
    const placed = scene.clone();
    placed.applyMatrix4(new THREE.Matrix4().fromArray(matrix));
    placed.traverse((part) => {
      part.castShadow = part.receiveShadow = true;
    });
    all.add(placed);
  }
  return all;
}
