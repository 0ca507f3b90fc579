// Reads a .strew file in place. It trusts the file: Strew's own reader is the one that checks.

const MAGIC = "STREW\r\n\x1a";
const HEADER_BYTES = 64;
const CLUSTER_BYTES = 72;

/**
 * @typedef {object} Cluster
 * @property {number} layer
 * @property {number} asset
 * @property {number} count
 * @property {Float64Array} origin
 * @property {Float32Array} bounds Least, then greatest, from the origin.
 * @property {Float32Array} rotations
 * @property {DataView} ids Of 8 bytes each, little-endian.
 * @property {Float32Array} positions From the origin.
 * @property {Float32Array} scales
 * @property {Float32Array} [tints] Linear red, green and blue, if its layer sets them.
 * @property {Float32Array} [phases] In the wind, from 0 to 1, if its layer sets them.
 */

/**
 * @param {ArrayBuffer} buffer
 * @returns {Cluster[]}
 */
export function readClusters(buffer) {
  const view = new DataView(buffer);
  const magic = new TextDecoder().decode(buffer.slice(0, MAGIC.length));
  /** @type {(offset: number) => number} */
  const whole = (offset) => Number(view.getBigUint64(offset, true));
  if (magic !== MAGIC || view.getUint32(8, true) !== 1 || whole(16) !== buffer.byteLength) {
    throw new Error("This is not a whole .strew file of version 1.");
  }

  /** @type {{attributes: {name: string, components: number}[], layers: {attributes: number[]}[]}} */
  const info = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, HEADER_BYTES, whole(24))));

  return Array.from({ length: whole(40) }, (_, index) => {
    const record = whole(32) + index * CLUSTER_BYTES;
    const count = whole(record + 8);
    let offset = whole(record);
    /** @param {number} words Of 4 bytes, for each instance. */
    const column = (words) => {
      offset += 4 * words * count;
      return new Float32Array(buffer, offset - 4 * words * count, words * count);
    };
    // The fifth column holds the keys.
    const [rotations, ids, positions, scales] = [4, 2, 3, 3, 1].map(column);
    const attributes = info.attributes.map(({ components }) => column(components));
    const layer = view.getUint32(record + 16, true);
    /** @param {string} wanted */
    const attribute = (wanted) => {
      const found = info.attributes.findIndex(({ name }) => name === wanted);
      return info.layers[layer].attributes.includes(found) ? attributes[found] : undefined;
    };
    return {
      layer,
      asset: view.getUint32(record + 20, true),
      count,
      origin: new Float64Array(buffer, record + 24, 3),
      bounds: new Float32Array(buffer, record + 48, 6),
      rotations,
      ids: new DataView(buffer, ids.byteOffset, ids.byteLength),
      positions,
      scales,
      tints: attribute("tint"),
      phases: attribute("phase"),
    };
  });
}
