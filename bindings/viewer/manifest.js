// The page's data: scene.json, and the files that it lists. Places in it are the world's.

/**
 * @typedef {object} Asset
 * @property {string} model A GLB.
 * @property {number} height Metres at scale 1.
 * @property {boolean} sways Its model has baked wind.
 * @property {number[]} [cull] Fade from, gone at.
 *
 * @typedef {object} LayoutFile A .strew file whose layers and assets are the manifest's.
 * @property {string} url
 * @property {number} instances
 * @property {number[]} layers Those that it may hold.
 * @property {number[]} bounds The least x, y and z, then the greatest.
 *
 * @typedef {object} GroundInfo
 * @property {number[]} origin Where sample (0, 0) has height 0.
 * @property {number[]} spacing
 * @property {number[]} quads Of the whole terrain, over which `image` is stretched.
 * @property {string} triangulation
 * @property {string} [image]
 * @property {string} coarse Every tile's grid, one after another.
 * @property {string[]} fine Each tile's full grid; empty if `coarse` is already that.
 *
 * @typedef {object} Manifest
 * @property {string} title
 * @property {number[]} region
 * @property {number[]} walker The x and z of the middle of the walk.
 * @property {{name: string, assets: Asset[]}[]} layers
 * @property {LayoutFile[]} files
 * @property {GroundInfo} ground
 * @property {boolean} draws_ground If not, it only bears the walker and the camera.
 * @property {{model: string, matrix: number[]}[]} surfaces Each a GLB and its place.
 */

/** @param {string} name Relative to scene.json. */
export function urlOf(name) {
  return new URL(`../${name}`, import.meta.url).href;
}

/** @param {string} name Relative to scene.json. */
export async function load(name) {
  const response = await fetch(urlOf(name)).catch(() => undefined);
  if (!response?.ok) throw new Error(`Cannot load ${name}. Is the server still running?`);
  return response;
}
