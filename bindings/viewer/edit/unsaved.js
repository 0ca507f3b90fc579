// Edits that could not be saved. They wait, in order, until they are saved or discarded.

import { element, make } from "../elements.js";
import { say } from "../notices.js";
import { Refused, Stopped } from "../server.js";

/**
 * A stopped server, a missing key, a broken recipe and a full disk can all be mended.
 * @param {Error} error
 */
const mayPass = (error) => error instanceof Stopped || (error instanceof Refused && error.status !== 400);

export class Unsaved {
  /** @type {(() => Promise<unknown>)[]} Each sends one again. */
  #attempts = [];
  #reason = "";
  #saving = false;

  /** @param {import("../viewer.js").Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  get count() {
    return this.#attempts.length;
  }

  /**
   * Reports a failure, and keeps the edit if it could be saved later.
   * @param {Error} error
   * @param {() => Promise<unknown>} [attempt]
   */
  add(error, attempt) {
    if (!attempt || !mayPass(error)) return say(`Not saved: ${error.message}`, { trouble: true });
    this.#attempts.push(attempt);
    this.#reason = error.message;
    this.#show();
  }

  async #save() {
    this.#saving = true;
    for (; this.count > 0; this.#attempts.shift()) {
      this.#show();
      const error = await this.#attempts[0]().then(() => undefined, (/** @type {Error} */ thrown) => thrown);
      if (!error) continue;
      if (!mayPass(error)) {
        this.add(error);
        this.#attempts.shift();
      }
      this.#reason = error.message;
      break;
    }
    this.#saving = false;
    this.#show();
  }

  #discard() {
    this.#attempts = [];
    this.#show();
  }

  #show() {
    const { count } = this;
    const disabled = this.#saving;
    const parts = [
      make("span", {}, make("strong", {}, `${count} ${count > 1 ? "edits are" : "edit is"} not saved. `), this.#reason),
      make("button", { className: "offer", disabled, onclick: () => this.viewer.track(this.#save()) }, "Try again"),
      make("button", { disabled, onclick: () => this.#discard() }, "Discard"),
    ];
    element("#unsaved").replaceChildren(...(count > 0 ? parts : []));
  }
}
