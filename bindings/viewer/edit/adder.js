// Places one instance with each click.

import { addChoice } from "../elements.js";
import { toCentimetres } from "../land.js";
import { SELECTED } from "./selection.js";

export class Adder {
  hint = "Click the ground to add an instance, posed as its layer would.";
  /** A layer's name and an asset's, as JSON. */
  kind = "";

  /** @param {import("./editing.js").Editing} editing */
  constructor(editing) {
    this.editing = editing;
  }

  /** @param {import("../manifest.js").Layer[]} layers */
  #kindsOf(layers) {
    return layers.flatMap(({ name, assets }) =>
      assets.map((asset) => /** @type {[string, string]} */ ([`${asset.name} in ${name}`, JSON.stringify([name, asset.name])])),
    );
  }

  /** It starts from what is ticked. */
  enter() {
    const { ticks } = this.editing;
    const ticked = this.#kindsOf(ticks.layers).map(([, kind]) => kind).filter((kind) => {
      const [layer, asset] = JSON.parse(kind);
      return ticks.has({ layer, asset });
    });
    if (!ticked.includes(this.kind)) this.kind = ticked[0] ?? this.kind;
  }

  /** @param {import("three/addons/libs/lil-gui.module.min.js").GUI} folder */
  settings(folder) {
    addChoice(folder, /** @type {Adder} */ (this), "kind", this.#kindsOf(this.editing.viewer.manifest.layers)).name("Asset");
  }

  /** @param {import("../pointer.js").Aim} aim */
  async click({ point, place, onSurface }) {
    const { viewer, selection } = this.editing;
    if (!point || !this.kind) return;
    const [layer, asset] = JSON.parse(this.kind);
    const at = onSurface ? point.clone().add(viewer.origin).toArray().map(toCentimetres) : place;
    const reply = await this.editing.edit({ command: "edit", options: { layer, asset, add: true, at } }, "Saved");
    selection.select((reply?.new_ids ?? []).map((id) => ({ layer, id })));
  }

  /** @param {string} key */
  key(key) {
    return this.editing.selection.key(key);
  }

  /** @param {import("../pointer.js").Aim} [aim] */
  draw(aim) {
    if (aim?.point) this.editing.viewer.sketch.dots([aim.point], SELECTED, 4);
  }
}
