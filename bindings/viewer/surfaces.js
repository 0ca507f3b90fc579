// The recipe's mesh surfaces, drawn whole and with their own materials.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { load } from "./manifest.js";

/**
 * @param {import("./manifest.js").Manifest} manifest
 * @param {THREE.Vector3} origin
 */
export async function loadSurfaces(manifest, origin) {
  const all = new THREE.Group();
  all.position.sub(origin);
  /** @type {Map<string, THREE.Object3D>} */
  const models = new Map();
  for (const { model, matrix } of manifest.surfaces) {
    const scene =
      models.get(model) ?? (await new GLTFLoader().parseAsync(await (await load(model)).arrayBuffer(), "")).scene;
    models.set(model, scene);
    const placed = scene.clone();
    placed.applyMatrix4(new THREE.Matrix4().fromArray(matrix));
    placed.traverse((part) => {
      part.castShadow = part.receiveShadow = true;
    });
    all.add(placed);
  }
  return all;
}
