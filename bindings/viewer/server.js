// Talks to a live `strew view`. The protocol joins a page and a server of one release.
//
// The page is at /, and all else is under /strew-view/. Coordinates are Strew's own, unless said
// otherwise. A refusal has a status of 400 or more, and a JSON `error` that is a Message. After any
// status but 400, the same request may succeed later.
//
// GET scene.json: the manifest of manifest.js, with no `files`. The names of models and ground
//   tiles change when their bytes do.
// GET api/cell?layer=NAME&size=S&x=I&z=J: a .strew file of that layer, with its hash in the header
//   Strew-Tag. With &have=HASH, an unchanged cell is answered with 204.
// GET api/state?run=R&since=V: a State, whose `stale` is what differs from version V. While V is
//   current, the answer waits for up to 20 seconds.
// POST api/probe {at: [x, z]}: the `position` and `slope`, and in the axes of --space, `shown`,
//   `height` and `copy`.
// POST api/explain: that command's report, given its options, in the axes of --space.
// POST api/overlay {field or density, columns, rows, region}: 32-bit floats, of which the first two
//   are the ends of the scale.
// POST api/edit {command, options}, or a list of those as `steps`: runs paint, erase, reapply,
//   edit, lock or unlock. All steps are saved or none. `rules_in_the_way` in the answer says that
//   `ignore_rules` would add something; send that with `instead: true` to replace the line.
// POST api/recipe {set: [{path, value}]}: sets a shape, or a key of a shape or a layer; null
//   removes it. It is refused if it would break the recipe, or if an item's `was` is out of date.
// POST api/undo, api/redo: go through the log's lines and this server's changes to the recipe.
//
// The Host must be 127.0.0.1 or localhost. A write also needs the page's Origin, and the key in the
// header Strew-Key. Options that name a file are refused. The server locks the log, catches up with
// the files, and answers once the disk has the change, so several programs can edit at once.
// Without --edit it writes nothing but the user's cache of generated levels of detail.

import { urlOf } from "./manifest.js";

/**
 * @typedef {{text: string, place?: string, problem?: string, fix?: string, line?: number,
 *   source?: string}} Message
 *
 * @typedef {object} State
 * @property {string} run Names the server's process.
 * @property {number} version
 * @property {string} scene Changes when scene.json does.
 * @property {{layer: string, region: number[] | null}[] | null} stale Null stands for everything.
 * @property {Message | null} error
 * @property {Message[]} warnings
 * @property {number[][]} locks
 * @property {boolean} can_undo
 * @property {boolean} can_redo
 * @property {boolean} can_write
 */

const RETRY_MS = 500;
const KEY = "strew-key";

/** The server did not answer. */
export class Stopped extends Error {}

/** The server answered, and said no. */
export class Refused extends Error {
  /**
   * @param {Message} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message.text);
    this.status = status;
  }
}

/**
 * @param {string} name Relative to scene.json.
 * @param {RequestInit} [init]
 */
export async function request(name, init) {
  const response = await fetch(urlOf(name), { cache: "no-store", ...init }).catch(() => {
    throw new Stopped("The server has stopped.");
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => undefined);
  throw new Refused(reply?.error ?? { text: `${name}: ${response.statusText}` }, response.status);
}

/**
 * @param {string} name
 * @param {object} body
 * @param {Record<string, string>} [headers]
 */
export function ask(name, body, headers) {
  return request(`api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
}

/** @returns {Record<string, string>} */
function keyHeader() {
  const key = localStorage.getItem(KEY);
  return key ? { "Strew-Key": key } : {};
}

/** Moves the secret from the address to where this origin's other tabs, and a reload, find it. */
function takeKey() {
  const settings = new URLSearchParams(location.hash.slice(1));
  const key = settings.get("key");
  if (key === null) return;
  if (/^\w+$/.test(key)) localStorage.setItem(KEY, key);
  settings.delete("key");
  history.replaceState(null, "", `#${settings}`);
}

export class Server {
  /** @type {State | undefined} The last that the page has taken in; missing while it is stopped. */
  state;
  #poll = new AbortController();
  /** @type {Promise<unknown>} */
  #writes = Promise.resolve();

  /**
   * Reports each change for as long as the page is open.
   * @param {(state: State) => Promise<void>} onState
   * @param {(error: Error) => void} onFailure
   */
  async follow(onState, onFailure) {
    takeKey();
    addEventListener("hashchange", takeKey);
    for (const type of ["hashchange", "storage", "visibilitychange"]) {
      addEventListener(type, () => this.#poll.abort());
    }
    for (let asked = ""; ; ) {
      // A browser has six connections to a host, so hidden tabs give theirs up.
      while (document.hidden) {
        await new Promise((shown) => addEventListener("visibilitychange", shown, { once: true }));
      }
      const { signal } = (this.#poll = new AbortController());
      const headers = keyHeader();
      const known = asked === headers["Strew-Key"] || !headers["Strew-Key"] ? this.state : undefined;
      const query = new URLSearchParams({ run: known?.run ?? "", since: `${known?.version ?? 0}` });
      try {
        const state = await (await request(`api/state?${query}`, { signal, headers })).json();
        await onState(state);
        this.state = state;
        asked = headers["Strew-Key"];
      } catch (error) {
        if (signal.aborted) continue;
        this.state = undefined;
        onFailure(/** @type {Error} */ (error));
        await new Promise((later) => setTimeout(later, RETRY_MS));
      }
    }
  }

  /**
   * Writes go one at a time, in order. The reply comes once the change is on disk.
   * @param {string} name
   * @param {object} body
   * @returns {Promise<any>}
   */
  write(name, body) {
    const reply = this.#writes.then(async () => {
      const wasRunning = this.state !== undefined;
      try {
        return await (await ask(name, body, keyHeader())).json();
      } catch (error) {
        if (error instanceof Refused || !wasRunning) throw error;
        throw new Stopped("The server stopped before it answered, so look whether it saved this after all.");
      }
    });
    this.#writes = reply.catch(() => {});
    return reply;
  }
}
