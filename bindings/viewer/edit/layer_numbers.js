// A layer's main numbers, which are written to the recipe.

import { addChoice, empty } from "../elements.js";
import { ownLayers } from "../manifest.js";

/**
 * @typedef {object} Key
 * @property {string[]} labels Two for a range.
 * @property {number | number[]} [unset] Its default. Without one, it shows only if the recipe sets it.
 * @property {number[]} [limits] Both make it a slider. A third is its step.
 */

/** @type {Record<string, Key>} */
const KEYS = {
  density: { labels: ["Density, per m²"], limits: [0] },
  count: { labels: ["Count"], limits: [0] },
  grid_size: { labels: ["Grid size, m"], limits: [0.01] },
  spacing: { labels: ["Spacing, m"], unset: 0, limits: [0] },
  coverage: { labels: ["Coverage"], unset: 1, limits: [0] },
  scale: { labels: ["Least scale", "Most scale"], unset: 1, limits: [0.01] },
  slope: { labels: ["Least slope", "Most slope"], unset: [0, 90], limits: [0, 90, 0.5] },
  height: { labels: ["Least height", "Most height"] },
  tilt: { labels: ["Tilt"], unset: 0, limits: [0, 180, 0.5] },
  align: { labels: ["Align"], limits: [0, 1, 0.05] },
};

export class LayerNumbers {
  layer = "";
  #listed = "";

  /**
   * @param {import("three/addons/libs/lil-gui.module.min.js").GUI} folder
   * @param {import("./editing.js").Editing} editing
   */
  constructor(folder, editing) {
    this.folder = folder;
    this.editing = editing;
    folder.domElement.id = "numbers";
  }

  /** @type {Map<string, number[]>} What the rows show, by key. */
  #shown = new Map();

  get #layer() {
    const layers = ownLayers(this.editing.viewer.manifest);
    return layers.find(({ name }) => name === this.layer) ?? layers.at(0);
  }

  /**
   * As many as the key has labels, or nothing if the recipe's value is of another form.
   * @param {string} key
   * @returns {number[] | undefined}
   */
  #numbersOf(key) {
    const { labels, unset } = KEYS[key];
    const value = this.#layer?.numbers[key] ?? unset;
    const numbers = [value?.range ?? value].flat();
    return numbers.every(Number.isFinite) ? labels.map((_, i) => numbers[i] ?? numbers[0]) : undefined;
  }

  /** Rows are kept if they can be, since the user may be typing in one. */
  list() {
    const names = ownLayers(this.editing.viewer.manifest).map(({ name }) => name);
    const keys = Object.keys(KEYS).filter((key) => this.#numbersOf(key));
    const listed = JSON.stringify([names, this.#layer?.name, keys]);
    if (listed !== this.#listed) {
      this.#listed = listed;
      addChoice(empty(this.folder), /** @type {LayerNumbers} */ (this), "layer", names.map((name) => [name, name]))
        .name("Layer")
        .onFinishChange(() => this.list());
      this.#shown = new Map(keys.map((key) => [key, this.#addRows(key)]));
    }
    for (const [key, numbers] of this.#shown) Object.assign(numbers, this.#numbersOf(key));
    for (const row of this.folder.controllers) row.updateDisplay();
  }

  /** @param {string} key */
  #addRows(key) {
    const { labels, limits = [] } = KEYS[key];
    const numbers = this.#numbersOf(key) ?? [];
    for (const [i, label] of labels.entries()) {
      const row = this.folder.add(numbers, i, ...limits).name(label);
      // This step suits dragging and the arrow keys, and does not round what is typed.
      const step = 10 ** (Math.floor(Math.log10(Math.abs(numbers[i]) || 1)) - 1);
      if (limits.length < 3) /** @type {any} */ (row).step(step, false);
      row.onFinishChange(() => this.#save(key, numbers, i));
    }
    return numbers;
  }

  /**
   * @param {string} key
   * @param {number[]} numbers
   * @param {number} changed One end of a range takes the other along, and does not pass it.
   */
  #save(key, numbers, changed) {
    const layer = this.#layer;
    if (!layer) return;
    const ends = numbers.map((number, i) => {
      const end = Math[i === 0 ? "min" : "max"](number, numbers[changed]);
      return key === "count" ? Math.round(end) : Number(end.toPrecision(10));
    });
    const range = ends.length > 1 ? ends : ends[0];
    const band = layer.numbers[key];
    const value = band?.range === undefined ? range : { ...band, range };
    this.editing.changeRecipe(() => [{ path: ["layers", layer.name, key], value }], `${key} of ${layer.name}`);
  }
}
