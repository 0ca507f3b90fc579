// The terrain, with the triangles that instances stand on wherever the camera is near.

import * as THREE from "three";
import { load, urlOf } from "./manifest.js";

/** @typedef {import("./manifest.js").GroundInfo} GroundInfo */

const FINE_WITHIN = 400; // Samples from the camera.
const TURF = new THREE.Color(0x6f8a3e);
const STONE = new THREE.Color(0x8c8780);

/**
 * The line at or before a place. A tile's lines are evenly spaced, but for its last.
 * @param {Float32Array} lines
 * @param {number} place
 */
function quadOf(lines, place) {
  return Math.min(1 + Math.floor((place - lines[1]) / (lines[2] - lines[1])), lines.length - 3);
}

/** Heights at chosen samples. The outermost ring lies beyond the tile, and is for normals alone. */
class Grid {
  /**
   * @param {Float32Array} floats The counts of columns and rows, their indices, then the heights.
   * @param {GroundInfo} info
   */
  constructor(floats, info) {
    const [across, down] = floats;
    this.info = info;
    this.columns = floats.subarray(2, 2 + across);
    this.rows = floats.subarray(2 + across, 2 + across + down);
    this.length = 2 + across + down + across * down;
    this.heights = floats.subarray(2 + across + down, this.length);
  }

  /** @type {(i: number, j: number) => number} */
  at = (i, j) => this.heights[j * this.columns.length + i];

  /** @type {(i: number, j: number) => boolean} Whether that quad splits from its first corner. */
  isMain = (i, j) =>
    this.info.triangulation === "checker"
      ? (this.columns[i] + this.rows[j]) % 2 === 0
      : this.info.triangulation === "main";

  /**
   * @param {number} column
   * @param {number} row
   */
  holds(column, row) {
    const { columns, rows } = this;
    const across = column >= columns[1] && column <= columns[columns.length - 2];
    return across && row >= rows[1] && row <= rows[rows.length - 2];
  }

  /**
   * Of a place that the tile holds. NaN in a hole.
   * @param {number} column
   * @param {number} row
   */
  heightAt(column, row) {
    const { columns, rows, at } = this;
    const [i, j] = [quadOf(columns, column), quadOf(rows, row)];
    const along = (column - columns[i]) / (columns[i + 1] - columns[i]);
    const v = (row - rows[j]) / (rows[j + 1] - rows[j]);
    const [u, from, to] = this.isMain(i, j) ? [along, i, i + 1] : [1 - along, i + 1, i];
    const middle = u > v ? at(to, j) : at(from, j + 1);
    const [less, more] = [Math.min(u, v), Math.max(u, v)];
    return at(from, j) * (1 - more) + middle * (more - less) + at(to, j + 1) * less;
  }

  /**
   * @param {number} i
   * @param {number} j
   * @param {THREE.Vector3} normal
   */
  normalAt(i, j, normal) {
    const { columns, rows, at, info } = this;
    const east = (at(i + 1, j) - at(i - 1, j)) / (columns[i + 1] - columns[i - 1]);
    const south = (at(i, j + 1) - at(i, j - 1)) / (rows[j + 1] - rows[j - 1]);
    return normal.set(-east / info.spacing[0] || 0, 1, -south / info.spacing[1] || 0).normalize();
  }

  /** @param {number} skirt Metres that the rim hangs down, to hide gaps beside coarser tiles. */
  geometry(skirt) {
    const { columns, rows, info } = this;
    const across = columns.length;
    const [position, normal, color, uv] = [3, 3, 3, 2].map(
      (size) => new THREE.BufferAttribute(new Float32Array(size * this.heights.length), size),
    );
    const solid = new Uint8Array(this.heights.length);
    const up = new THREE.Vector3();
    const tint = new THREE.Color();
    const someHeight = this.heights.find(Number.isFinite) ?? 0;
    const indices = [];
    for (let n = 0; n < solid.length; ++n) {
      const [x, z] = [n % across, Math.floor(n / across)];
      const i = THREE.MathUtils.clamp(x, 1, across - 2);
      const j = THREE.MathUtils.clamp(z, 1, rows.length - 2);
      const height = this.at(i, j) - (i === x && j === z ? 0 : skirt);
      solid[n] = Number(Number.isFinite(height));
      const y = solid[n] ? height : someHeight;
      position.setXYZ(n, columns[i] * info.spacing[0], y, rows[j] * info.spacing[1]);
      this.normalAt(i, j, up);
      normal.setXYZ(n, up.x, up.y, up.z);
      tint.lerpColors(STONE, TURF, THREE.MathUtils.smoothstep(up.y, 0.68, 0.86));
      color.setXYZ(n, tint.r, tint.g, tint.b);
      const [u, v] = [columns[i] / info.quads[0], rows[j] / info.quads[1]];
      uv.setXY(n, info.mirrored?.[0] ? 1 - u : u, info.mirrored?.[1] ? 1 - v : v);
      if (x === 0 || z === 0) continue;
      const [a, b, c] = [n - across - 1, n - across, n - 1];
      const faces = this.isMain(x - 1, z - 1) ? [[a, c, n], [a, n, b]] : [[a, c, b], [b, c, n]];
      for (const face of faces) {
        if (face.every((corner) => solid[corner])) indices.push(...face);
      }
    }
    const geometry = new THREE.BufferGeometry().setIndex(indices);
    geometry.attributes = { position, normal, color, uv };
    return geometry;
  }
}

export class Ground extends THREE.Group {
  /** @type {{grid: Grid, mesh: THREE.Mesh}[]} */
  #tiles = [];
  /** @type {{grid: Grid} | undefined} */
  #last;
  /** @type {import("./streamer.js").Piece[]} The full grids, to stream. */
  pieces = [];
  box = new THREE.Box3();

  /**
   * @param {GroundInfo} info
   * @param {THREE.Vector3} pageOrigin
   */
  static async load(info, pageOrigin) {
    const map = info.image ? await new THREE.TextureLoader().loadAsync(urlOf(info.image)) : null;
    if (map) Object.assign(map, { flipY: false, colorSpace: THREE.SRGBColorSpace, anisotropy: 4 });
    const material = new THREE.MeshLambertMaterial({ map, vertexColors: !map });
    const ground = new Ground();
    ground.position.fromArray(info.origin).sub(pageOrigin);
    let floats = new Float32Array(await (await load(info.coarse)).arrayBuffer());
    while (floats.length > 0) {
      const grid = new Grid(floats, info);
      ground.#addTile(grid, material);
      floats = floats.subarray(grid.length);
    }
    return ground;
  }

  /**
   * @param {Grid} coarse
   * @param {THREE.Material} material
   */
  #addTile(coarse, material) {
    const { info, columns } = coarse;
    const url = info.fine[this.#tiles.length];
    const skirt = url ? 2 * (columns[2] - columns[1]) * Math.max(...info.spacing) : 0;
    const far = coarse.geometry(skirt);
    const tile = { grid: coarse, mesh: new THREE.Mesh(far, material) };
    tile.mesh.receiveShadow = tile.mesh.castShadow = true;
    this.#tiles.push(tile);
    this.add(tile.mesh);
    const box = new THREE.Box3().setFromObject(tile.mesh).translate(this.position);
    this.box.union(box);
    if (!url) return;
    const loadFine = async () => {
      tile.grid = new Grid(new Float32Array(await (await load(url)).arrayBuffer()), info);
      tile.mesh.geometry = tile.grid.geometry(skirt);
      return () => {
        tile.mesh.geometry.dispose();
        tile.mesh.geometry = far;
        tile.grid = coarse;
      };
    };
    const reach = () => FINE_WITHIN * Math.max(...info.spacing);
    this.pieces.push({ box, cost: () => 1, reach, load: loadFine });
  }

  /**
   * NaN where there is no ground.
   * @param {number} x
   * @param {number} z
   */
  heightAt(x, z) {
    const { spacing } = this.#tiles[0].grid.info;
    const column = (x - this.position.x) / spacing[0];
    const row = (z - this.position.z) / spacing[1];
    // Places are asked for in runs, so the last tile mostly serves again.
    if (!this.#last?.grid.holds(column, row)) {
      this.#last = this.#tiles.find(({ grid }) => grid.holds(column, row));
    }
    return (this.#last?.grid.heightAt(column, row) ?? NaN) + this.position.y;
  }
}
