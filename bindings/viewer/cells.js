// The instances that the page holds: a static page's files, or a live server's cells.

import * as THREE from "three";
import { readClusters } from "./layout_file.js";
import { liveLayers, load } from "./manifest.js";
import { Refused, request } from "./server.js";
import { Streamer } from "./streamer.js";

/**
 * @typedef {import("./layout_file.js").Cluster} Cluster
 * @typedef {import("./manifest.js").Layer} Layer
 * @typedef {import("./streamer.js").Piece} Piece
 * @typedef {Piece & {layer: string, region: number[]}} Cell
 *
 * @typedef {object} Content
 * @property {Cluster[]} stored
 * @property {string} [layer] Of a live cell, whose file numbers its one layer 0.
 * @property {Cluster[]} shown Numbered as the plants' layers are.
 * @property {() => void} [hide]
 */

const MOST_INSTANCES = 400_000;
/** Even an empty cell is a request. */
const LEAST_COST = 20;
/** How far a layer can reach from the camera, in its own cells. */
const MOST_CELLS = 32;

export class Cells {
  /** @type {import("./plants.js").Plants | undefined} */
  plants;
  /** @type {Layer[]} Those of `plants`, which lag behind the manifest's while models load. */
  layers = [];
  /** Counts the changes to what is shown. */
  revision = 0;
  /** @type {Map<Piece, Content>} */
  #contents = new Map();
  /** @type {Map<string, Cell>} Those near the camera. */
  #cells = new Map();
  /** @type {Piece[] | undefined} */
  #files;
  #planned = "";
  /** The land's revision that the cells' boxes fit. */
  #seated = 0;

  /**
   * @param {import("./viewer.js").Viewer} viewer
   * @param {(error: Error) => void} onError
   */
  constructor(viewer, onError) {
    this.viewer = viewer;
    this.streamer = new Streamer(MOST_INSTANCES, onError);
  }

  /** The clusters that are loaded, of the layers that are switched on. */
  get visible() {
    const { hidden } = this.viewer.panel;
    const all = [...this.#contents.values()].flatMap(({ shown }) => shown);
    return all.filter(({ layer }) => !hidden.has(this.layers[layer].name));
  }

  /**
   * Shows what is held with other models.
   * @param {import("./plants.js").Plants} plants
   * @param {Layer[]} layers
   */
  dress(plants, layers) {
    this.plants = plants;
    this.layers = layers;
    for (const [piece, content] of [...this.#contents]) this.#show(piece, content);
    this.#planned = "";
    ++this.revision;
  }

  /** @param {import("./server.js").State["stale"]} stale */
  outdate(stale) {
    for (const cell of this.#cells.values()) {
      const [x0, z0, x1, z1] = cell.region;
      const touches = (/** @type {number[] | null} */ other) =>
        !other || (other[0] <= x1 && other[1] <= z1 && other[2] >= x0 && other[3] >= z0);
      cell.stale ||= stale?.some(({ layer, region }) => layer === cell.layer && touches(region)) ?? true;
    }
    this.streamer.retry();
    this.#planned = "";
  }

  /**
   * The distance beyond which none of a layer is drawn.
   * @param {Layer} layer
   */
  goneAt({ assets }) {
    const { cull } = this.viewer.panel.choices;
    return Math.max(0, ...assets.map((asset) => (cull && asset.cull?.[1]) || Infinity));
  }

  /** @param {THREE.Vector3} eye */
  update(eye) {
    const { manifest, land } = this.viewer;
    const reaches = manifest.layers.map((layer) => this.#reachOf(layer));
    const place = eye.clone().divideScalar(2).round();
    const plan = JSON.stringify([place, reaches, land.revision, this.streamer.loads]);
    if (plan === this.#planned) return;
    this.#planned = plan;
    this.#files ??= manifest.files.map((file) => this.#file(file));
    this.#cells = new Map(liveLayers(manifest).flatMap((layer) => this.#cellsNear(layer, eye)));
    this.#seated = land.revision;
    this.streamer.plan([...this.#files, ...this.#cells.values()], eye);
  }

  /**
   * Instances are fetched a little before they can be seen.
   * @param {Layer} layer
   */
  #reachOf(layer) {
    return this.viewer.panel.hidden.has(layer.name) ? -1 : 1.2 * this.goneAt(layer);
  }

  /** @param {string} name */
  #weightOf(name) {
    const index = this.layers.findIndex((layer) => layer.name === name);
    return this.plants && index >= 0 ? this.plants.weightOf(index) : 1;
  }

  /** @param {import("./manifest.js").LayoutFile} file */
  #file(file) {
    const { manifest, origin } = this.viewer;
    const layers = file.layers.map((index) => manifest.layers[index]);
    /** @type {Piece} */
    const piece = {
      box: new THREE.Box3().setFromArray(file.bounds).translate(origin.clone().negate()),
      cost: () => file.instances * Math.max(0, ...layers.map(({ name }) => this.#weightOf(name))),
      reach: () => Math.max(...layers.map((layer) => this.#reachOf(layer))),
      load: async () => {
        const stored = readClusters(await (await load(file.url)).arrayBuffer());
        this.#show(piece, { stored });
        return () => this.#drop(piece);
      },
    };
    return piece;
  }

  /**
   * @param {import("./manifest.js").LiveLayer} layer
   * @param {THREE.Vector3} eye
   */
  #cellsNear(layer, eye) {
    const { manifest, origin, land } = this.viewer;
    const reach = this.#reachOf(layer);
    const radius = Math.min(reach, MOST_CELLS * layer.cell);
    const [across, down] = [eye.x + origin.x, eye.z + origin.z].map((place, axis) => {
      const [from, to] = [manifest.region[axis], manifest.region[axis + 2]];
      const middle = THREE.MathUtils.clamp(place, from, to);
      const first = Math.floor(Math.max(middle - radius, from) / layer.cell);
      const end = Math.ceil(Math.min(middle + radius, to) / layer.cell);
      return Array.from({ length: reach < 0 ? 0 : end - first }, (_, i) => first + i);
    });
    const reachOfCells = () => reach;
    return down.flatMap((z) =>
      across.map((x) => {
        const key = `${layer.cell} ${x} ${z} ${layer.name}`;
        const cell = this.#cells.get(key) ?? this.#cell(layer, x, z);
        cell.reach = reachOfCells;
        if (cell.box.isEmpty() || this.#seated !== land.revision) land.boxOver(cell.region, cell.box);
        return /** @type {[string, Cell]} */ ([key, cell]);
      }),
    );
  }

  /**
   * @param {import("./manifest.js").LiveLayer} layer
   * @param {number} x
   * @param {number} z
   */
  #cell({ name, cell: size, per_cell }, x, z) {
    let count = per_cell;
    let tag = "";
    /** @type {Cell} */
    const cell = {
      layer: name,
      region: [x, z, x + 1, z + 1].map((side) => side * size),
      box: new THREE.Box3(),
      // Sparse layers have wide cells, so grass does not use up the budget of distant trees.
      unit: size,
      cost: () => Math.max(LEAST_COST, count * this.#weightOf(name)),
      reach: () => -1,
      load: async () => {
        const query = new URLSearchParams({ layer: name, size: `${size}`, x: `${x}`, z: `${z}` });
        if (this.#contents.has(cell)) query.set("have", tag);
        const response = await request(`api/cell?${query}`).catch((error) => {
          // The layer has just left the recipe.
          if (!(error instanceof Refused && error.status === 404)) throw error;
        });
        if (response?.status === 200) {
          const stored = readClusters(await response.arrayBuffer());
          tag = response.headers.get("Strew-Tag") ?? "";
          count = stored.reduce((sum, cluster) => sum + cluster.count, 0);
          this.#show(cell, { stored, layer: name });
        }
        return () => this.#drop(cell);
      },
    };
    return cell;
  }

  /**
   * @param {Piece} piece
   * @param {Pick<Content, "stored" | "layer">} content
   */
  #show(piece, { stored, layer: name }) {
    this.#drop(piece);
    const index = this.layers.findIndex((layer) => layer.name === name);
    const shown = stored
      .map((cluster) => (name === undefined ? cluster : { ...cluster, layer: index }))
      .filter(({ layer, asset }) => this.layers[layer]?.assets[asset]);
    this.#contents.set(piece, { stored, layer: name, shown, hide: this.plants?.show(shown) });
    if (shown.length > 0) ++this.revision;
  }

  /** @param {Piece} piece */
  #drop(piece) {
    const content = this.#contents.get(piece);
    content?.hide?.();
    this.#contents.delete(piece);
    if (content?.shown.length) ++this.revision;
  }
}
