// The layers and assets that brushes and boxes act on.

import { addTick, empty } from "../elements.js";
import { liveLayers } from "../manifest.js";
import { say } from "../notices.js";

export class Ticks {
  /** @type {Record<string, boolean>} */
  #layers = Object.create(null);
  /** @type {Record<string, boolean>} A stroke names assets whatever their layer, so these do too. */
  #assets = Object.create(null);
  #listed = "";

  /**
   * @param {import("three/addons/libs/lil-gui.module.min.js").GUI} folder
   * @param {import("../viewer.js").Viewer} viewer
   */
  constructor(folder, viewer) {
    this.folder = folder;
    this.viewer = viewer;
    folder.domElement.id = "ticks";
    folder.onChange(() => this.list());
  }

  get layers() {
    return liveLayers(this.viewer.manifest).filter(({ name }) => this.#layers[name]);
  }

  /** @param {{layer: string, asset: string}} kind */
  has({ layer, asset }) {
    return this.#layers[layer] && this.#assets[asset];
  }

  /** A stroke's `layer` and `asset`. If nothing is ticked, it says so and gives nothing. */
  options() {
    const layers = this.layers.filter(({ assets }) => assets.some(({ name = "" }) => this.#assets[name]));
    if (layers.length === 0) return void say("Tick a layer to edit first.", { trouble: true });
    const all = [...new Set(layers.flatMap(({ assets }) => assets.map(({ name = "" }) => name)))];
    const asset = all.filter((name) => this.#assets[name]);
    return { layer: layers.map(({ name }) => name), ...(asset.length < all.length && { asset }) };
  }

  list() {
    const rows = liveLayers(this.viewer.manifest).flatMap(({ name, assets }, index) => {
      this.#layers[name] ??= index === 0 && !this.#listed;
      const names = assets.map((asset) => asset.name ?? "");
      for (const asset of names) this.#assets[asset] ??= true;
      const shown = this.#layers[name] && (names.length > 1 || !this.#assets[names[0]]) ? names : [];
      return [["layer", name], ...shown.map((asset) => ["asset", asset])];
    });
    const listed = JSON.stringify(rows);
    if (listed !== this.#listed) {
      empty(this.folder);
      for (const [kind, name] of rows) {
        const ticks = kind === "layer" ? this.#layers : this.#assets;
        addTick(this.folder, name, () => ticks[name], (on) => (ticks[name] = on)).domElement.classList.add(kind);
      }
    }
    this.#listed = listed;
    for (const row of this.folder.controllers) row.updateDisplay();
  }
}
