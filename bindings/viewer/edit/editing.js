// The tools of `strew view --edit`: which is in hand, their keys, and sending what they do.

import GUI from "three/addons/libs/lil-gui.module.min.js";
import { element, empty, isTyping } from "../elements.js";
import { countsOf, say } from "../notices.js";
import { Adder } from "./adder.js";
import { Brushes } from "./brushes.js";
import { Drawing } from "./drawing.js";
import { Gizmo } from "./gizmo.js";
import { LayerNumbers } from "./layer_numbers.js";
import { Locker } from "./locker.js";
import { Reshaper } from "./reshaper.js";
import { Selection } from "./selection.js";
import { Ticks } from "./ticks.js";
import { makeToolbar } from "./toolbar.js";
import { Unsaved } from "./unsaved.js";

/**
 * @typedef {import("../pointer.js").Tool & {settings?: (folder: GUI) => void}} Tool
 * @typedef {{command: string, options: Record<string, unknown>, instead?: boolean}} Step
 * @typedef {{path: string[], value: unknown, was?: unknown}} Change To the recipe. Null removes a key.
 *
 * @typedef {object} Reply
 * @property {number} version
 * @property {number} [added]
 * @property {{name: string, added: number, removed: number, changed: number}[]} [layers]
 * @property {string[]} [new_ids]
 * @property {string} [why_none]
 * @property {boolean} [rules_in_the_way]
 * @property {string} [what]
 * @property {import("../server.js").Message[]} [warnings]
 */

/** Holding any other key would do its deed again and again. */
const REPEATED_KEYS = ["[", "]", "{", "}", "ctrl+z", "ctrl+y"];
const SLOW_MS = 1000;

export class Editing {
  gui = new GUI({ container: element("#panel"), title: "Edit" });
  #settings = this.gui.addFolder("");
  #name = "";
  /** @type {import("../manifest.js").Manifest | undefined} That which the panel lists. */
  #listed;
  #writes = 0;

  /**
   * @param {import("../viewer.js").Viewer} viewer
   * @param {import("../server.js").Server} server
   */
  constructor(viewer, server) {
    this.viewer = viewer;
    this.server = server;
    /** @type {Unsaved} */
    this.unsaved = new Unsaved(viewer);
    /** @type {Ticks} */
    this.ticks = new Ticks(this.gui.addFolder("Layers to edit"), viewer);
    /** @type {LayerNumbers} */
    this.numbers = new LayerNumbers(this.gui.addFolder("Layer numbers").close(), this);
    /** @type {Selection} */
    this.selection = new Selection(this);
    /** @type {Gizmo} */
    this.gizmo = new Gizmo(this);
    /** @type {Reshaper} */
    this.reshaper = new Reshaper(this);
    const brushes = new Brushes(this);
    const drawing = new Drawing(this);
    /** @type {Record<string, Tool>} By their names in the toolbar. */
    this.tools = {
      Inspect: viewer.inspector,
      Select: this.selection.tool(),
      Move: this.gizmo.tool("translate"),
      Turn: this.gizmo.tool("rotate"),
      Scale: this.gizmo.tool("scale"),
      "Brush select": brushes.selector(),
      Paint: brushes.painter(),
      Erase: brushes.eraser(),
      Reapply: brushes.reapplier(),
      Add: new Adder(this),
      Lock: new Locker(this, "lock"),
      Unlock: new Locker(this, "unlock"),
      Path: drawing.line("path"),
      Polygon: drawing.line("polygon"),
      Circle: drawing.circle(),
      Reshape: this.reshaper,
    };
    this.toolbar = makeToolbar((name) => this.#run(name));

    this.gui.domElement.id = "edit";
    element("#panel").prepend(this.gui.domElement);
    document.body.classList.add("editing");
    addEventListener("keydown", (event) => this.#press(event), true);
    addEventListener("beforeunload", (event) => this.#writes + this.unsaved.count > 0 && event.preventDefault());
    this.gui.onChange(() => viewer.resketch());
    viewer.flight.sharesKeys = true;
    this.update();
    this.choose("Inspect");
  }

  /** @param {string} name Of a tool. */
  choose(name) {
    this.#name = name;
    this.viewer.take(this.tools[name]);
    for (const [label, { button }] of this.toolbar) {
      if (label in this.tools) button.ariaPressed = String(label === name);
    }
    this.showSettings();
  }

  /** Lists the settings of the tool in hand afresh. */
  showSettings() {
    const tool = this.tools[this.#name];
    empty(this.#settings).title(this.#name);
    tool?.settings?.(this.#settings);
    this.#settings.show(this.#settings.children.length > 0);
    this.viewer.resketch();
  }

  /** @param {string} name In the toolbar. */
  #run(name) {
    if (name in this.tools) return this.choose(name);
    this.viewer.pointer.cancel();
    const done = name === "Undo" ? "Undone" : "Redone";
    this.send(name.toLowerCase(), () => ({}), (reply) => {
      say([done, reply.what, countsOf(reply)].filter(Boolean).join(": "));
    });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { pointer, flight } = this.viewer;
    const control = (event.ctrlKey || event.metaKey) && !event.altKey;
    if (isTyping(event) || flight.gesture === "look") return;
    if (event.target instanceof Element && event.key === "Enter" && event.target.matches("button")) return;
    const key = (control ? "ctrl+" : "") + event.key.toLowerCase();
    if (event.repeat && !REPEATED_KEYS.includes(key)) return void (key === "ctrl+d" && event.preventDefault());
    const shortcut = { "ctrl+z": event.shiftKey ? "Redo" : "Undo", "ctrl+y": "Redo" }[key];
    const name = shortcut ?? [...this.toolbar].find(([, entry]) => entry.key === key)?.[0];
    if ((key === "escape" && pointer.cancel()) || pointer.tool.key?.(key)) {
      event.preventDefault();
    } else if (name && !event.altKey) {
      event.preventDefault();
      this.#run(name);
    }
    this.viewer.resketch();
  }

  /**
   * Sends a change, and reports it once it is on disk. The promise waits until the page shows it
   * too, and gives nothing if it was not saved.
   * @param {string} name
   * @param {() => object} bodyOf Is asked again for each attempt.
   * @param {(reply: Reply) => void} report
   * @returns {Promise<Reply | undefined>}
   */
  send(name, bodyOf, report) {
    const { viewer, server } = this;
    const attempt = async () => {
      say("");
      const body = bodyOf();
      const slow = setTimeout(() => say("Waiting for the server to save this…", { trouble: true }), SLOW_MS);
      ++this.#writes;
      /** @type {Reply} */
      const reply = await server.write(name, body).finally(() => {
        clearTimeout(slow);
        --this.#writes;
      });
      report(reply);
      const run = server.state?.run;
      const isKnown = () => !server.state || server.state.run !== run || server.state.version >= reply.version;
      await viewer.until(() => isKnown() && !viewer.cells.streamer.behind);
      return reply;
    };
    const result = attempt().catch((error) => {
      say("");
      // By the time that an undo could be tried again, it might take back something else.
      this.unsaved.add(error, name === "undo" || name === "redo" ? undefined : attempt);
      return undefined;
    });
    viewer.track(result);
    return result;
  }

  /**
   * @param {Step | {steps: Step[]}} body
   * @param {string} done Says what it did.
   */
  edit(body, done) {
    return this.send("edit", () => body, (reply) => {
      const notes = (reply.warnings ?? []).map(({ text }) => text);
      const text = [done, countsOf(reply) || reply.why_none].filter(Boolean).join(": ");
      say([text, ...notes].join(". "), { trouble: notes.length > 0 });
    });
  }

  /**
   * @param {() => Change[]} changes
   * @param {string} what
   */
  async changeRecipe(changes, what) {
    const reply = await this.send("recipe", () => ({ set: changes() }), () => say(`Saved in the recipe: ${what}`));
    // A value that was refused must not stay in the panel.
    if (!reply) this.#list(true);
    return reply;
  }

  /** @param {boolean} always Even what the recipe has not changed. */
  #list(always) {
    this.ticks.list();
    this.numbers.list();
    const tool = this.tools[this.#name];
    if (tool === this.reshaper ? this.reshaper.isOutdated() || always : tool instanceof Adder) {
      this.showSettings();
    }
  }

  update() {
    const { manifest } = this.viewer;
    if (manifest !== this.#listed) this.#list(false);
    this.#listed = manifest;
    const { can_undo, can_redo } = this.server.state ?? {};
    for (const [name, can] of Object.entries({ Undo: can_undo, Redo: can_redo })) {
      this.toolbar.get(name)?.button.toggleAttribute("disabled", !can);
    }
    this.selection.update();
    this.gizmo.update();
  }

  draw() {
    this.selection.draw();
  }

  focus() {
    return this.selection.sphere();
  }
}
