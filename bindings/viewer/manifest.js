// The page's data: scene.json, and the files that it lists. Places in it are the world's.

/**
 * @typedef {object} Asset
 * @property {string} [name]
 * @property {string} model A GLB with a root node for each level, the full model first.
 * @property {{distance: number, sways: boolean}[]} [lods] The coarser levels.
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
 * @property {boolean[]} [mirrored] Whether `image` runs against x, and against z.
 * @property {string} coarse Every tile's grid, one after another.
 * @property {string[]} fine Each tile's full grid; empty if `coarse` is already that.
 *
 * @typedef {object} Layer
 * @property {string} name
 * @property {Asset[]} assets
 *
 * @typedef {object} LiveKeys What a live server adds to a layer.
 * @property {number} cell The side of the cells in which it is sent.
 * @property {number} per_cell A guess at the most instances in one.
 * @property {boolean} in_recipe It is not a biome's, so its keys can be set.
 * @property {Record<string, any>} numbers The main keys that the recipe sets, as it has them.
 * @typedef {Layer & LiveKeys} LiveLayer
 *
 * @typedef {{points: number[][], closed: boolean, width: number}} Line Of x and z.
 * @typedef {object} Shape
 * @property {string} name
 * @property {boolean} editable
 * @property {Record<string, any>} value As the recipe has it, if it is editable.
 * @property {Line[]} lines
 *
 * @typedef {object} Space In which coordinates are shown.
 * @property {string} unit
 * @property {string[]} axes The names of x and z.
 * @property {number[]} scale Multiplies x and z.
 * @property {number} up Multiplies y.
 *
 * @typedef {object} Manifest
 * @property {{edit: boolean, space: Space, fields: string[], shapes: Shape[]}} [live]
 * @property {string} title
 * @property {number[]} region
 * @property {number[]} walker The x and z of the middle of the walk.
 * @property {Layer[]} layers
 * @property {LayoutFile[]} files
 * @property {GroundInfo} ground
 * @property {boolean} draws_ground If not, it only bears the walker and the camera.
 * @property {{model: string, matrix: number[]}[]} surfaces Each a GLB and its place.
 */

/** @param {Manifest} manifest */
export function liveLayers({ live, layers }) {
  return live ? /** @type {LiveLayer[]} */ (layers) : [];
}

/**
 * Those whose keys can be set.
 * @param {Manifest} manifest
 */
export function ownLayers(manifest) {
  return liveLayers(manifest).filter(({ in_recipe }) => in_recipe);
}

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
