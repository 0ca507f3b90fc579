// Locks or unlocks the rectangle that a drag spans.

import { drawLock } from "../map.js";

export class Locker {
  tickedOnly = false;

  /**
   * @param {import("./editing.js").Editing} editing
   * @param {"lock" | "unlock"} command
   */
  constructor(editing, command) {
    this.editing = editing;
    this.command = command;
    this.hint =
      command === "lock"
        ? "Drag a rectangle to hold it as it stands, whatever the recipe later says. Shift unlocks."
        : "Click a lock, or drag a rectangle, to give it back to the recipe.";
  }

  enter() {
    this.editing.viewer.showShapes();
  }

  /** @param {import("three/addons/libs/lil-gui.module.min.js").GUI} folder */
  settings(folder) {
    folder.add(/** @type {Locker} */ (this), "tickedOnly").name("Only the ticked layers");
  }

  /**
   * @param {import("../pointer.js").Aim} first
   * @returns {import("../pointer.js").Drag | undefined}
   */
  press({ place, event }) {
    const { viewer, server, ticks } = this.editing;
    if (!place) return;
    const [x, z] = place;
    const command = event.shiftKey ? "unlock" : this.command;
    let spanned = [x, z, x, z];
    return {
      move: ({ ray, place: onLand }) => {
        const [toX, toZ] = onLand ?? viewer.land.placeBeside(ray) ?? place;
        spanned = [Math.min(x, toX), Math.min(z, toZ), Math.max(x, toX), Math.max(z, toZ)];
      },
      draw: () => {
        const [x0, z0, x1, z1] = spanned;
        drawLock(viewer, spanned, `${(x1 - x0).toFixed(1)} × ${(z1 - z0).toFixed(1)} m`);
      },
      end: (_, dragged) => {
        const clicked = server.state?.locks.find(([x0, z0, x1, z1]) => x >= x0 && x < x1 && z >= z0 && z < z1);
        const region = dragged ? spanned : command === "unlock" && clicked;
        const layer = region && this.tickedOnly ? ticks.options()?.layer : [];
        if (!region || !layer) return;
        const options = { region, ...(layer.length > 0 && { layer }) };
        this.editing.edit({ command, options }, command === "lock" ? "Locked" : "Unlocked");
      },
    };
  }
}
