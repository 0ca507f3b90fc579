// Draws new paths, polygons and circles, which go into the recipe.

import { addChoice } from "../elements.js";
import { toCentimetres } from "../land.js";
import { ownLayers } from "../manifest.js";
import { drawOutlines } from "../map.js";
import { say } from "../notices.js";
import { ACTIVE, changeUse, outlinesOfValue, USES } from "./shapes.js";

/**
 * @typedef {import("./editing.js").Tool} Tool
 * @typedef {import("./shapes.js").Value} Value
 */

const SAME_POINT_PIXELS = 8;

export class Drawing {
  #settings = { name: "", width: 6, smooth: true, use: /** @type {import("./shapes.js").Use} */ ("exclude") };
  /** @type {number[][]} */
  #points = [];
  /** @type {Set<string>} Shapes that have been drawn here, which may still wait to be saved. */
  #drawn = new Set();

  /** @param {import("./editing.js").Editing} editing */
  constructor(editing) {
    this.editing = editing;
    this.viewer = editing.viewer;
  }

  /**
   * @param {"path" | "polygon"} kind
   * @returns {Tool}
   */
  line(kind) {
    const { sketch, land } = this.viewer;
    const least = kind === "path" ? 2 : 3;
    /** @param {number[][]} points */
    const valueOf = (points) => {
      const { width, smooth } = this.#settings;
      return { [kind]: points, ...(kind === "path" && { width }), ...(smooth && { smooth }) };
    };
    const finish = () => {
      if (this.#points.length >= least) this.#save(kind, valueOf(this.#points));
      else say(`A ${kind} needs at least ${least} points.`);
    };
    return {
      hint: "Click each point. A double-click or Enter finishes, Backspace takes back a point, and Esc gives up.",
      enter: () => this.#enter(),
      settings: (folder) => this.#addSettings(folder, kind),
      click: ({ pixel, ray, place = land.placeBeside(ray) }) => {
        const ends = this.#points.filter((_, i, all) => i === all.length - 1 || (i === 0 && kind === "polygon"));
        const gaps = ends.map((end) => sketch.pixelOf(land.pointAt(end))?.distanceTo(pixel) ?? Infinity);
        if (Math.min(...gaps) < SAME_POINT_PIXELS) finish();
        else if (place) this.#points.push(place);
      },
      key: (key) => {
        if (key === "enter") finish();
        else if (key === "escape") this.#points = [];
        else return ["backspace", "delete", "ctrl+z"].includes(key) && this.#points.pop() !== undefined;
        return true;
      },
      draw: (aim) => {
        const next = aim && (aim.place ?? land.placeBeside(aim.ray));
        const isNew = next && String(next) !== String(this.#points.at(-1));
        const points = isNew ? [...this.#points, next] : this.#points;
        if (points.length > 1) drawOutlines(sketch, outlinesOfValue(valueOf(points), land), ACTIVE);
        sketch.dots(this.#points.map((place) => land.pointAt(place)), ACTIVE, 4);
      },
    };
  }

  /** @returns {Tool} */
  circle() {
    const { sketch, land } = this.viewer;
    return {
      hint: "Drag from the middle of the circle to its edge.",
      enter: () => this.#enter(),
      settings: (folder) => this.#addSettings(folder, "circle"),
      press: ({ place: centre }) => {
        if (!centre) return;
        const value = { circle: centre, radius: 0 };
        return {
          move: ({ ray, place = land.placeBeside(ray) ?? centre }) => {
            value.radius = toCentimetres(Math.hypot(place[0] - centre[0], place[1] - centre[1]));
          },
          draw: () => {
            drawOutlines(sketch, outlinesOfValue(value, land), ACTIVE);
            sketch.label(`${value.radius.toFixed(1)} m`, sketch.pixelOf(land.pointAt(centre)), ACTIVE);
          },
          end: (_, dragged) => dragged && value.radius > 0 && this.#save("circle", value),
        };
      },
    };
  }

  #enter() {
    this.#points = [];
    this.viewer.showShapes();
  }

  /** @param {string} name */
  #isTaken(name) {
    return this.viewer.manifest.live?.shapes.some((shape) => shape.name === name);
  }

  /** @param {string} kind */
  #freeName(kind) {
    let number = 1;
    while (this.#isTaken(`${kind}${number}`) || this.#drawn.has(`${kind}${number}`)) ++number;
    return `${kind}${number}`;
  }

  /**
   * @param {import("three/addons/libs/lil-gui.module.min.js").GUI} folder
   * @param {string} kind
   */
  #addSettings(folder, kind) {
    folder.add(this.#settings, "name").name("Name").$input.placeholder = this.#freeName(kind);
    if (kind === "path") folder.add(this.#settings, "width", 0, 40, 0.1).name("Width, m");
    if (kind !== "circle") folder.add(this.#settings, "smooth").name("Smooth");
    addChoice(folder, this.#settings, "use", USES).name("Ticked layers");
  }

  /**
   * @param {string} kind
   * @param {Value} value
   */
  async #save(kind, value) {
    const { editing } = this;
    const name = this.#settings.name.trim() || this.#freeName(kind);
    if (this.#isTaken(name)) {
      const offer = /** @type {[string, () => void]} */ (["Try again", () => this.#save(kind, value)]);
      return say(`There is already a shape called ${name}. Give this one another name.`, { trouble: true, offer });
    }
    const { use } = this.#settings;
    const ticked = editing.ticks.layers;
    const uses = () =>
      ownLayers(this.viewer.manifest).flatMap((layer) =>
        ticked.some((each) => each.name === layer.name) ? changeUse(layer, name, use) : [],
      );
    this.#drawn.add(name);
    this.#settings.name = "";
    editing.choose("Reshape");
    const saved = await editing.reshaper.save(name, value, () => [{ path: ["shapes", name], value, was: null }, ...uses()]);
    if (saved && use !== "ignore" && ticked.some(({ in_recipe }) => !in_recipe)) {
      say(`Saved ${name}. A biome's layers do not use it yet: name it in the biome's "${use}".`, { trouble: true });
    }
  }
}
