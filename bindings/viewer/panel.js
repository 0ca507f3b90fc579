// The switches of the view.

import GUI from "three/addons/libs/lil-gui.module.min.js";
import { addChoice, addTick, element, empty, escaped, figure, make } from "./elements.js";

const CHANNELS = {
  colour: "colour",
  "wind: sway": "sway",
  "wind: flutter": "flutter",
  "wind: phase": "phase",
  "wind: all three": "all",
};

export class Panel {
  /** The address sets these by name. */
  choices = {
    top: false,
    shapes: false,
    /** "density:LAYER", "field:NAME", "expression" or nothing. */
    overlay: "",
    expression: "",
    wind: 1,
    heading: 30,
    walker: true,
    paused: false,
    channel: "colour",
    bounds: false,
    levels: false,
    cull: true,
    shadows: true,
  };
  /** @type {Set<string>} Layers. */
  hidden = new Set();
  gui = new GUI({ container: element("#panel") });
  #view = this.gui.addFolder("View");
  #layers = this.gui.addFolder("Visible layers");
  /** @type {string[]} */
  #names = [];
  #listed = "";

  /** @param {import("./manifest.js").Manifest} manifest */
  constructor({ live }) {
    const { choices } = this;
    // Plants that hold still are easier to aim at, and are drawn only when something changes.
    if (live?.edit) Object.assign(choices, { wind: 0, walker: false, shapes: true });
    this.#layers.domElement.id = "layers";
    // The wheel scrolls the panel. lil-gui would move whichever slider passed under it.
    element("#panel").addEventListener("wheel", (event) => event.stopPropagation(), { capture: true, passive: true });
    const motion = this.gui.addFolder("Motion").open(!live?.edit);
    motion.add(choices, "wind", 0, 3, 0.05).name("Wind");
    motion.add(choices, "heading", 0, 360, 1).name("Heading");
    motion.add(choices, "walker").name("Walker");
    motion.add(choices, "paused").name("Pause");
    const drawing = this.gui.addFolder("Drawing").close();
    addChoice(drawing, choices, "channel", Object.entries(CHANNELS)).name("Show");
    drawing.add(choices, "levels").name("Colour by level");
    drawing.add(choices, "bounds").name("Cluster bounds");
    drawing.add(choices, "cull").name("Cull distances");
    drawing.add(choices, "shadows").name("Shadows");
  }

  /** @param {import("./manifest.js").Manifest} manifest */
  list(manifest) {
    const { title, layers, live } = manifest;
    this.gui.title(escaped((document.title = title || "Strew")));
    this.#names = layers.map(({ name }) => name);
    const listed = JSON.stringify([this.#names, live?.fields]);
    if (listed === this.#listed) return;
    this.#listed = listed;
    this.#listLayers(manifest);
    empty(this.#view).add(this.choices, "top").name("Top view <kbd>T</kbd>");
    if (live) this.#listOverlays(live.fields);
  }

  /** @param {import("./manifest.js").Manifest} manifest */
  #listLayers({ layers, files, live }) {
    const { hidden } = this;
    empty(this.#layers);
    for (const [index, { name }] of layers.entries()) {
      const own = files.filter((file) => file.layers.includes(index));
      if (!live && own.length === 0) continue;
      const row = addTick(this.#layers, name, () => !hidden.has(name), (on) => hidden[on ? "delete" : "add"](name));
      if (!live && own.every((file) => file.layers.length === 1)) {
        const count = own.reduce((sum, file) => sum + file.instances, 0);
        row.domElement.append(make("span", { className: "count" }, figure(count)));
      }
    }
  }

  /** @param {string[]} fields */
  #listOverlays(fields) {
    const { choices } = this;
    this.#view.add(choices, "shapes").name("Shapes");
    const overlay = addChoice(this.#view, choices, "overlay", [
      ["none", ""],
      ...this.#names.map((name) => pair(`density of ${name}`, `density:${name}`)),
      ...[...new Set(["height", "slope", ...fields])].map((name) => pair(name, `field:${name}`)),
      ["an expression", "expression"],
    ]).name("Overlay");
    const typed = { text: choices.expression };
    const expression = this.#view.add(typed, "text").name("Expression");
    expression.onFinishChange((text) => (choices.expression = text));
    overlay.onChange(() => expression.show(choices.overlay === "expression"));
    expression.show(choices.overlay === "expression");
  }

  /** @param {URLSearchParams} settings A switch takes 0 or 1. */
  set(settings) {
    /** @type {Record<string, unknown>} */
    const choices = this.choices;
    for (const [name, text] of settings) {
      const type = Object.hasOwn(choices, name) && typeof choices[name];
      if (type === "boolean") choices[name] = text !== "0";
      if (type === "number") choices[name] = Number(text) || 0;
      if (type === "string") choices[name] = text;
      const layer = this.#names[Number(name.match(/^layer(\d+)$/)?.[1])];
      if (layer !== undefined) this.hidden[text === "0" ? "add" : "delete"](layer);
    }
    if (settings.has("panel")) element("#tools-and-panels").hidden = settings.get("panel") === "0";
    this.refresh();
  }

  /** Shows values that were set from outside. */
  refresh() {
    for (const controller of this.gui.controllersRecursive()) controller.updateDisplay();
  }
}

/** @type {(label: string, value: string) => [string, string]} */
const pair = (label, value) => [label, value];
