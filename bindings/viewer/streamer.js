// Keeps the nearest of many files loaded, within a budget.

const MOST_AT_ONCE = 4;
/** A loaded piece counts as this much nearer, so that none comes and goes on every frame. */
const LOYALTY = 0.85;

/**
 * @typedef {object} Piece
 * @property {import("three").Box3} box
 * @property {number} [unit] Its place in the queue is its distance over this.
 * @property {boolean} [stale] Set it, and the piece is loaded again without being unloaded.
 * @property {() => number} cost Its share of the budget.
 * @property {() => number} reach The distance within which it is wanted; negative for never.
 * @property {() => Promise<() => void>} load Gives the function that unloads it.
 */

export class Streamer {
  /** @type {Map<Piece, (() => void) | undefined>} The value is missing if it has never loaded. */
  #held = new Map();
  /** @type {Set<Piece>} */
  #loading = new Set();
  /** @type {Piece[]} The nearest is last. */
  #queue = [];
  /** The distance of the nearest piece that the budget left out. */
  horizon = Infinity;
  /** Counts the loads that have ended, after each of which `plan` may choose otherwise. */
  loads = 0;

  /**
   * @param {number} budget
   * @param {(error: Error) => void} onError A piece that fails is not tried again while it is near.
   */
  constructor(budget, onError) {
    this.budget = budget;
    this.onError = onError;
  }

  get busy() {
    return this.#loading.size > 0;
  }

  /** Whether anything that is shown is out of date. */
  get behind() {
    return [...this.#held].some(([piece, shown]) => shown && (piece.stale || this.#loading.has(piece)));
  }

  retry() {
    for (const [piece, unload] of this.#held) piece.stale ||= !unload;
  }

  /**
   * @param {Piece[]} pieces
   * @param {import("three").Vector3} eye
   */
  plan(pieces, eye) {
    const near = pieces
      .map((piece) => {
        const distance = piece.box.distanceToPoint(eye) * (this.#held.has(piece) ? LOYALTY : 1);
        return { piece, distance, rank: distance / (piece.unit ?? 1) };
      })
      .filter(({ piece, distance }) => distance <= piece.reach())
      .sort((a, b) => a.rank - b.rank);
    let spent = 0;
    const over = near.findIndex(({ piece }, i) => (spent += piece.cost()) > this.budget && i > 0);
    const leftOut = over < 0 ? [] : near.splice(over);
    this.horizon = leftOut.reduce((least, { distance }) => Math.min(least, distance), Infinity);
    const wanted = new Set(near.map(({ piece }) => piece));

    for (const [piece, unload] of this.#held) {
      if (!wanted.has(piece) && !this.#loading.has(piece)) {
        unload?.();
        this.#held.delete(piece);
      }
    }
    const isDue = (/** @type {Piece} */ piece) => piece.stale || !this.#held.has(piece);
    this.#queue = [...wanted].filter((piece) => isDue(piece) && !this.#loading.has(piece)).reverse();
    while (this.#queue.length > 0 && this.#loading.size < MOST_AT_ONCE) this.#work();
  }

  async #work() {
    for (let piece; (piece = this.#queue.pop()); ++this.loads) {
      piece.stale = false;
      this.#loading.add(piece);
      const unload = await piece.load().catch(this.onError);
      this.#held.set(piece, unload ?? this.#held.get(piece));
      this.#loading.delete(piece);
    }
  }
}
