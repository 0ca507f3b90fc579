// Finds single instances among the clusters that the page holds.

import * as THREE from "three";

/**
 * @typedef {import("./layout_file.js").Cluster} Cluster
 * @typedef {import("./viewer.js").Viewer} Viewer
 *
 * @typedef {object} Instance
 * @property {string} layer
 * @property {string} asset
 * @property {string} id Unique in its layer.
 * @property {THREE.Vector3} position From the page's origin.
 * @property {THREE.Quaternion} rotation
 * @property {THREE.Vector3} scale
 * @property {{geometry: THREE.BufferGeometry, material: THREE.Material}[]} parts
 */

/** @type {(cluster: Cluster, i: number) => string} */
export const idOf = ({ ids }, i) => String(ids.getBigUint64(8 * i, true));

/**
 * Holds the model at scale 1, however it is turned about its origin.
 * @param {Instance["parts"]} parts
 */
export function reachOf(parts) {
  const reaches = parts.map(({ geometry }) => {
    if (!geometry.boundingSphere) geometry.computeBoundingSphere();
    const { center, radius } = /** @type {THREE.Sphere} */ (geometry.boundingSphere);
    return center.length() + radius;
  });
  return Math.max(0, ...reaches);
}

/**
 * The instances of visible layers that pass a test.
 * @param {Viewer} viewer
 * @param {(kind: Pick<Instance, "layer" | "asset" | "parts"> & {cluster: Cluster, box: THREE.Box3,
 *   goneAt: number}) => false | ((position: THREE.Vector3, i: number) => boolean)} testFor
 *   Is asked once a cluster, and gives false to pass over all of it.
 * @returns {Instance[]}
 */
export function findInstances({ cells, origin, panel }, testFor) {
  const position = new THREE.Vector3();
  return cells.visible.flatMap((cluster) => {
    const { name, assets } = cells.layers[cluster.layer];
    const { name: asset = "", cull } = assets[cluster.asset];
    const kind = { layer: name, asset, parts: cells.plants?.partsOf(cluster.layer, cluster.asset) ?? [] };
    const from = new THREE.Vector3().fromArray(cluster.origin).sub(origin);
    const box = new THREE.Box3().setFromArray(cluster.bounds).translate(from);
    const test = testFor({ ...kind, cluster, box, goneAt: (panel.choices.cull && cull?.[1]) || Infinity });
    const found = [];
    for (let i = 0; test && i < cluster.count; ++i) {
      if (!test(position.fromArray(cluster.positions, 3 * i).add(from), i)) continue;
      found.push({
        ...kind,
        id: idOf(cluster, i),
        position: position.clone(),
        rotation: new THREE.Quaternion().fromArray(cluster.rotations, 4 * i),
        scale: new THREE.Vector3().fromArray(cluster.scales, 3 * i),
      });
    }
    return found;
  });
}

/**
 * The first instance whose triangles a ray meets before the land.
 * @param {Viewer} viewer
 * @param {import("./pointer.js").Aim} aim
 */
export function instanceUnder(viewer, { ray, point }) {
  const eye = viewer.flight.camera.position;
  const near = findInstances(viewer, ({ cluster, box, parts, goneAt }) => {
    const reach = reachOf(parts);
    return (
      ray.intersectsBox(box) &&
      ((position, i) =>
        ray.distanceToPoint(position) <= reach * Math.max(...cluster.scales.subarray(3 * i, 3 * i + 3)) &&
        position.distanceTo(eye) < goneAt)
    );
  });
  const caster = new THREE.Raycaster(ray.origin, ray.direction, 0, point?.distanceTo(ray.origin));
  const mesh = new THREE.Mesh(undefined, new THREE.MeshBasicMaterial({ side: THREE.DoubleSide }));
  // Nearest first, so that each hit spares the triangles of those behind it.
  near.sort((a, b) => a.position.distanceTo(ray.origin) - b.position.distanceTo(ray.origin));
  let first;
  for (const instance of near) {
    mesh.matrixWorld.compose(instance.position, instance.rotation, instance.scale);
    for (const { geometry } of instance.parts) {
      const [hit] = caster.intersectObject(Object.assign(mesh, { geometry }));
      if (hit) [first, caster.far] = [instance, hit.distance];
    }
  }
  return first;
}
