// Keeps the nearest of many files loaded, within a budget.

const MOST_AT_ONCE = 4;
/** A loaded piece counts as this much nearer, so that none comes and goes on every frame. */
const LOYALTY = 0.85;

/**
 * @typedef {object} Piece
 * @property {import("three").Box3} box
 * @property {number} cost Its share of the budget.
 * @property {() => number} reach The distance within which it is wanted; negative for never.
 * @property {() => Promise<() => void>} load Gives the function that unloads it.
 */

export class Streamer {
  /** @type {Map<Piece, (() => void) | undefined>} The value is missing while it loads. */
  #held = new Map();
  #loading = 0;
  /** The distance of the nearest piece that the budget left out. */
  horizon = Infinity;

  /**
   * @param {Piece[]} pieces
   * @param {number} budget
   * @param {(error: Error) => void} onError A piece that fails is not tried again while it is near.
   */
  constructor(pieces, budget, onError) {
    this.pieces = pieces;
    this.budget = budget;
    this.onError = onError;
  }

  get busy() {
    return this.#loading > 0;
  }

  /** @param {import("three").Vector3} eye */
  update(eye) {
    const near = this.pieces
      .map((piece) => {
        const distance = piece.box.distanceToPoint(eye) * (this.#held.has(piece) ? LOYALTY : 1);
        return { piece, distance };
      })
      .filter(({ piece, distance }) => distance <= piece.reach())
      .sort((a, b) => a.distance - b.distance);
    let spent = 0;
    const over = near.findIndex(({ piece }, i) => (spent += piece.cost) > this.budget && i > 0);
    this.horizon = over < 0 ? Infinity : near[over].distance;
    const wanted = new Set(near.slice(0, over < 0 ? undefined : over).map(({ piece }) => piece));

    for (const [piece, unload] of this.#held) {
      if (unload && !wanted.has(piece)) {
        unload();
        this.#held.delete(piece);
      }
    }
    for (const piece of wanted) {
      if (!this.#held.has(piece) && this.#loading < MOST_AT_ONCE) this.#fetch(piece);
    }
  }

  /** @param {Piece} piece */
  async #fetch(piece) {
    this.#held.set(piece, undefined);
    ++this.#loading;
    const unload = await piece.load().catch(this.onError);
    this.#held.set(piece, unload ?? (() => {}));
    --this.#loading;
  }
}
