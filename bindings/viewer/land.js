// What instances stand on: the terrain and the mesh surfaces. Vectors are from the page's origin,
// and places are the world's x and z.

import * as THREE from "three";
import { Ground } from "./ground.js";
import { loadSurfaces } from "./surfaces.js";

/** @param {number} metres */
export function toCentimetres(metres) {
  return Math.round(100 * metres) / 100;
}

export class Land extends THREE.Group {
  ground = new Ground();
  surfaces = new THREE.Group();
  box = new THREE.Box3();
  /** Counts the times that it has been replaced. */
  revision = 0;

  /** @param {THREE.Vector3} origin */
  constructor(origin) {
    super();
    this.origin = origin;
  }

  /**
   * Returns the function that puts it in place of the present land.
   * @param {import("./manifest.js").Manifest} manifest
   * @param {import("./models.js").Models} models
   */
  async load(manifest, models) {
    const [ground, surfaces] = await Promise.all([
      Ground.load(manifest.ground, this.origin),
      loadSurfaces(manifest, models, this.origin),
    ]);
    return () => {
      this.traverse((mesh) => {
        if (!(mesh instanceof THREE.Mesh)) return;
        for (const each of [mesh.geometry, mesh.material, mesh.material.map]) each?.dispose();
      });
      ground.visible = manifest.draws_ground;
      this.clear().add((this.ground = ground), (this.surfaces = surfaces));
      this.updateMatrixWorld();
      this.box.copy(ground.box).expandByObject(surfaces);
      ++this.revision;
    };
  }

  /** @type {(x: number, z: number) => number} NaN where there is no ground. */
  heightAt = (x, z) => this.ground.heightAt(x, z);

  /** @param {THREE.Vector3} point */
  placeOf({ x, z }) {
    return [x + this.origin.x, z + this.origin.z].map(toCentimetres);
  }

  /**
   * The point on the ground, or level with its nearest edge.
   * @param {number[]} place
   */
  pointAt([x, z]) {
    const { box } = this.ground;
    const point = new THREE.Vector3(x - this.origin.x, 0, z - this.origin.z);
    const inside = point.clone().clamp(box.min, box.max);
    const height = this.heightAt(inside.x, inside.z);
    return point.setY(Number.isNaN(height) ? (box.min.y + box.max.y) / 2 : height);
  }

  /**
   * A line that follows the ground.
   * @param {number[][]} places
   * @param {boolean} [closed]
   */
  drape(places, closed) {
    const corners = closed ? [...places, places[0]] : places;
    return corners.flatMap(([x, z], i) => {
      const [toX, toZ] = corners[i + 1] ?? [x, z];
      const steps = THREE.MathUtils.clamp(Math.ceil(Math.hypot(toX - x, toZ - z) / 2), 1, 64);
      return Array.from({ length: steps }, (_, step) =>
        this.pointAt([x + ((toX - x) * step) / steps, z + ((toZ - z) * step) / steps]),
      );
    });
  }

  /**
   * Roughly the box that holds what stands in a region.
   * @param {number[]} region
   * @param {THREE.Box3} target
   */
  boxOver([x0, z0, x1, z1], target) {
    const places = [[x0, z0], [x1, z0], [x0, z1], [x1, z1], [(x0 + x1) / 2, (z0 + z1) / 2]];
    target.setFromPoints(places.map((place) => this.pointAt(place)));
    if (this.surfaces.children.length > 0) {
      target.min.y = this.box.min.y;
      target.max.y = this.box.max.y;
    }
  }

  /**
   * Where a ray first meets the land.
   * @param {THREE.Ray} ray
   * @returns {{point: THREE.Vector3, onSurface: boolean} | undefined}
   */
  hit(ray) {
    const toGround = this.ground.visible ? this.#distanceToGround(ray) : Infinity;
    const caster = new THREE.Raycaster(ray.origin, ray.direction, 0, toGround);
    const [surface] = caster.intersectObject(this.surfaces);
    if (surface) return { point: surface.point, onSurface: true };
    if (toGround < Infinity) return { point: ray.at(toGround, new THREE.Vector3()), onSurface: false };
  }

  /**
   * Where a ray that misses the land comes level with it, so that a road can run off the edge.
   * @param {THREE.Ray} ray
   */
  placeBeside(ray) {
    const level = new THREE.Plane(new THREE.Vector3(0, -1, 0), (this.box.min.y + this.box.max.y) / 2);
    const point = ray.intersectPlane(level, new THREE.Vector3());
    const span = this.box.min.distanceTo(this.box.max);
    return point && this.box.distanceToPoint(point) < span ? this.placeOf(point) : undefined;
  }

  /**
   * Steps along the ray, which is far quicker than trying every triangle.
   * @param {THREE.Ray} ray
   */
  #distanceToGround(ray) {
    const box = this.ground.box.clone().expandByVector(new THREE.Vector3(0, 1, 0));
    const point = new THREE.Vector3();
    const depthAt = (/** @type {number} */ distance) => {
      ray.at(distance, point);
      return this.heightAt(point.x, point.z) - point.y;
    };
    if (!ray.intersectBox(box, point)) return Infinity;
    let above = box.containsPoint(ray.origin) ? 0 : point.distanceTo(ray.origin) + 1e-3;
    const end = above + box.min.distanceTo(box.max);
    for (let below = above; above < end; above = below) {
      below = above + 0.1 + above / 200;
      if (depthAt(below) >= 0 && depthAt(above) < 0) {
        while (below - above > 1e-3) {
          const middle = (above + below) / 2;
          if (depthAt(middle) >= 0) below = middle;
          else above = middle;
        }
        return below;
      }
    }
    return Infinity;
  }
}
