// Pointing at things: the cursor's coordinates, and what a click finds there.

import { element, figure, make } from "./elements.js";
import { instanceUnder } from "./instances.js";
import { toCentimetres } from "./land.js";
import { closer, say } from "./notices.js";
import { ask } from "./server.js";

/**
 * @typedef {import("./pointer.js").Aim} Aim
 * @typedef {import("three").Vector3} Vector3
 * @typedef {{shown: number[], height: number | null, slope?: number | null, copy: string}} Reading
 */

/** @param {string} text */
async function copy(text) {
  await navigator.clipboard.writeText(text);
  say(`Copied ${text}`);
}

export class Inspector {
  cursor = "default";
  hint = "Click to ask what stands there, or why nothing does. Ctrl+C copies the coordinates.";
  /** @type {{point: Vector3, instance?: import("./instances.js").Instance} | undefined} */
  #clicked;
  #read = "";
  #reading = false;

  /** @param {import("./viewer.js").Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  /**
   * A live server reads the ground itself, which the page draws coarsely at a distance.
   * @param {Vector3} point
   * @returns {Promise<Reading>}
   */
  async #probe(point) {
    const { land, origin, server } = this.viewer;
    const at = land.placeOf(point);
    if (server) return (await ask("probe", { at })).json();
    return { shown: at, height: toCentimetres(point.y + origin.y), copy: at.join() };
  }

  /** @param {Reading} reading */
  #describe({ shown, height, slope }) {
    const { axes, unit } = this.viewer.space;
    const decimals = unit === "m" ? 2 : 0;
    return [
      ...shown.map((value, axis) => `${axes[axis]} ${value.toFixed(decimals)}`),
      typeof height === "number" && `height ${height.toFixed(decimals)} ${unit}`,
      typeof slope === "number" && `slope ${figure(slope, 1)}°`,
    ].filter(Boolean).join("   ");
  }

  /** Keeps the readout up to date, with one question at a time. */
  update() {
    const { pointer, server } = this.viewer;
    const { point, place } = pointer.aim ?? {};
    const read = `${place} ${server?.state?.version}`;
    if (read === this.#read || this.#reading || (server && !server.state)) return;
    this.#read = read;
    if (!point) return element("#cursor").replaceChildren();
    this.#reading = true;
    const shown = this.#probe(point).then((reading) => {
      element("#cursor").textContent = this.#describe(reading);
    });
    this.viewer.track(shown.finally(() => (this.#reading = false)));
  }

  /** Says whether the pointer is on the land. */
  copyCursor() {
    const point = this.viewer.pointer.aim?.point;
    if (point) this.viewer.track(this.#probe(point).then((reading) => copy(reading.copy)));
    return point !== undefined;
  }

  /** @param {Aim} aim */
  click(aim) {
    const instance = instanceUnder(this.viewer, aim);
    const point = instance?.position ?? aim.point;
    if (!point) return this.leave();
    this.#clicked = { point, instance };
    this.viewer.track(this.#explain(this.#clicked));
  }

  /** @param {{point: Vector3, instance?: import("./instances.js").Instance}} clicked */
  async #explain(clicked) {
    const { point, instance } = clicked;
    const { land, server, panel } = this.viewer;
    /** @type {[Reading, {layers: {name: string, summary: string}[]} | undefined]} */
    const [reading, reasons] = await Promise.all([
      this.#probe(point),
      server && ask("explain", { at: land.placeOf(point) }).then((reply) => reply.json()),
    ]);
    if (clicked !== this.#clicked) return;
    /** @type {(label: string, text: string) => HTMLElement} */
    const copier = (label, text) => make("button", { onclick: () => this.viewer.track(copy(text)) }, label);
    const others = reasons?.layers.filter(({ name }) => name !== instance?.layer && !panel.hidden.has(name));
    const heading = instance ? `${instance.asset || "An instance"} in ${instance.layer}` : "Bare ground";
    element("#card").replaceChildren(
      make("header", {}, make("strong", {}, heading), closer(() => this.leave())),
      make("p", {}, this.#describe(reading)),
      ...(instance ? [make("p", {}, `id ${instance.id}   scale ${figure(instance.scale.y, 2)}`)] : []),
      make("dl", {}, ...(others ?? []).flatMap(({ name, summary }) => [make("dt", {}, name), make("dd", {}, summary)])),
      make("div", {}, copier("Copy coordinates", reading.copy), instance && copier("Copy id", instance.id)),
    );
    this.viewer.resketch();
  }

  draw() {
    if (this.#clicked) this.viewer.sketch.dots([this.#clicked.point], "#fff", 4);
  }

  leave() {
    this.#clicked = undefined;
    element("#card").replaceChildren();
    this.viewer.resketch();
  }
}
