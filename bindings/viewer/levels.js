// Draws the clusters of one asset. Near the camera each instance gets the level for its own
// distance. Farther off, where all have the last level, whole blocks of clusters are drawn at once.

import * as THREE from "three";
import { Batch } from "./batches.js";

/** Metres along a block's side. */
const BLOCK = 512;

/**
 * @typedef {object} Level
 * @property {number} distance From the camera, at which it takes over.
 * @property {import("./shading.js").Part[]} parts
 *
 * @typedef {object} Extent
 * @property {THREE.Box3} box
 * @property {THREE.Sphere} sphere Holds it however it sways.
 * @typedef {import("./batches.js").Placed & Extent} Shown A loaded cluster.
 *
 * @typedef {object} Block
 * @property {Set<Shown>} clusters Those in it that are drawn with the last level alone.
 * @property {Batch} batch
 * @property {boolean} stale
 *
 * @typedef {object} Sight
 * @property {THREE.Vector3} eye
 * @property {THREE.Frustum} view
 * @property {THREE.Frustum} [shadows] Where they are cast, if they are.
 *
 * @typedef {{clusters: number, instances: number, levels: number[]}} Drawn
 */

export class Levels extends THREE.Group {
  /** @type {Map<Shown, string>} Each with the name of its block. */
  #clusters = new Map();
  /** @type {Map<string, Block>} */
  #blocks = new Map();
  #near;
  /** Holds an instance at scale 1, however it sways. */
  #radius;
  #names = 0;

  /**
   * @param {Level[]} levels The first is the full model.
   * @param {number} radius Of the model, about its origin.
   */
  constructor(levels, radius) {
    super();
    this.levels = levels;
    this.#radius = 1.3 * radius;
    this.#near = levels.map(({ parts }) => ({ seen: new Batch(parts, "seen"), casts: new Batch(parts, "casts") }));
    this.add(...this.#near.flatMap(({ seen, casts }) => [seen, casts]));
    this.matrixAutoUpdate = false;
  }

  /** @param {Shown} cluster */
  enter(cluster) {
    const { x, z } = cluster.sphere.center;
    // A full model is too dear to draw out of sight, so each of its clusters is a block.
    const name = this.levels.length > 1 ? `${Math.floor(x / BLOCK)} ${Math.floor(z / BLOCK)}` : `${this.#names++}`;
    this.#clusters.set(cluster, name);
  }

  /** @param {Shown} cluster */
  leave(cluster) {
    this.#setFar(cluster, false);
    this.#clusters.delete(cluster);
  }

  dispose() {
    for (const batch of this.children) /** @type {Batch} */ (batch).dispose();
  }

  /**
   * @param {Sight} sight
   * @param {number} reach Nothing is drawn from this distance on.
   * @param {Drawn} drawn Is added to.
   */
  update(sight, reach, drawn) {
    const last = this.levels.length - 1;
    const batches = this.#near.flatMap(({ seen, casts }) => [seen, casts]);
    for (const batch of batches) batch.begin(sight.eye.clone().round());
    const counts = this.levels.map(() => 0);
    for (const cluster of this.#clusters.keys()) {
      const distance = cluster.box.distanceToPoint(sight.eye);
      const isFar = distance >= this.levels[last].distance;
      this.#setFar(cluster, isFar && distance < reach);
      if (distance >= reach) continue;
      const isSeen = sight.view.intersectsSphere(cluster.sphere);
      drawn.clusters += Number(isSeen);
      if (isFar) counts[last] += isSeen ? cluster.count : 0;
      else if (isSeen || sight.shadows?.intersectsSphere(cluster.sphere)) this.#sort(cluster, sight, reach);
    }
    for (const batch of batches) batch.end();
    for (const [name, block] of this.#blocks) if (block.stale) this.#fill(name, block);
    for (const [level, { seen }] of this.#near.entries()) {
      drawn.levels[level] = (drawn.levels[level] ?? 0) + counts[level] + seen.count;
      drawn.instances += counts[level] + seen.count;
    }
  }

  /**
   * Hands each instance to the batches of its level.
   * @param {Shown} cluster
   * @param {Sight} sight
   * @param {number} reach
   */
  #sort(cluster, { eye, view, shadows }, reach) {
    const { matrices: m, origin } = cluster;
    const sphere = new THREE.Sphere();
    /** @param {number} k */
    const square = (k) => m[k] * m[k] + m[k + 1] * m[k + 1] + m[k + 2] * m[k + 2];
    for (let i = 0; i < cluster.count; ++i) {
      const distance = sphere.center.fromArray(m, 16 * i + 12).add(origin).distanceTo(eye);
      if (distance >= reach) continue;
      let level = this.levels.length - 1;
      while (distance < this.levels[level].distance) --level;
      sphere.radius = this.#radius * Math.sqrt(Math.max(square(16 * i), square(16 * i + 4), square(16 * i + 8)));
      if (view.intersectsSphere(sphere)) this.#near[level].seen.put(cluster, i);
      if (shadows?.intersectsSphere(sphere)) this.#near[level].casts.put(cluster, i);
    }
  }

  /**
   * @param {Shown} cluster
   * @param {boolean} isFar
   */
  #setFar(cluster, isFar) {
    const name = this.#clusters.get(cluster) ?? "";
    let block = this.#blocks.get(name);
    if (Boolean(block?.clusters.has(cluster)) === isFar) return;
    if (!block) {
      const { parts } = this.levels[this.levels.length - 1];
      this.#blocks.set(name, (block = { clusters: new Set(), batch: new Batch(parts, "both"), stale: true }));
      this.add(block.batch);
    }
    if (isFar) block.clusters.add(cluster);
    else block.clusters.delete(cluster);
    block.stale = true;
  }

  /**
   * @param {string} name
   * @param {Block} block
   */
  #fill(name, block) {
    const { batch } = block;
    const clusters = [...block.clusters];
    block.stale = false;
    if (clusters.length === 0) {
      batch.removeFromParent().dispose();
      this.#blocks.delete(name);
      return;
    }
    batch.begin(clusters[0].origin, clusters.reduce((sum, { count }) => sum + count, 0));
    const box = clusters.reduce((all, cluster) => all.union(cluster.box), new THREE.Box3());
    const center = box.getCenter(new THREE.Vector3());
    const radius = clusters.reduce((most, { sphere }) => Math.max(most, sphere.center.distanceTo(center) + sphere.radius), 0);
    batch.sphere = new THREE.Sphere(center.sub(batch.position), radius);
    for (const cluster of clusters) {
      for (let i = 0; i < cluster.count; ++i) batch.put(cluster, i);
    }
    batch.end();
  }
}
