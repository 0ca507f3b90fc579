// Wind, trails and the distance fade, worked into the materials that models come with.

import * as THREE from "three";
import { drawAtlas } from "./impostor.js";
import { load } from "./manifest.js";

/** Farther than any scene. */
export const NEVER = 1e9;

/** @type {Record<string, number[]>} Sway, flutter and phase show as red, green and blue. */
export const CHANNELS = {
  colour: [0, 0, 0],
  sway: [1, 0, 0],
  flutter: [0, 1, 0],
  phase: [0, 0, 1],
  all: [1, 1, 1],
};

/** In sRGB: the full model and the coarser meshes in turn, and last an impostor. */
const LEVEL_COLOURS = ["#f2f2f2", "#f0d020", "#f08020", "#d82828", "#c030c0", "#7040e0", "#2090f0"];

/**
 * @typedef {object} Part A primitive, ready to draw.
 * @property {THREE.BufferGeometry} geometry
 * @property {THREE.Material} material
 * @property {THREE.Material} depth
 * @property {THREE.Texture[]} textures
 *
 * @typedef {object} Look What the primitives of one level share.
 * @property {number} level
 * @property {boolean} sways
 * @property {number} height Of the full model.
 * @property {THREE.Vector2} cull Read on every frame.
 */

/** What GLTFLoader calls UV sets 2 to 7, under the names of their pairs in plant.glsl. */
const WIND_SETS = {
  wind23: ["uv2", "uv3"],
  wind45: ["texcoord_4", "texcoord_5"],
  wind67: ["texcoord_6", "texcoord_7"],
};

/**
 * Pairs the wind's UV sets, since an instanced mesh has few attributes to spare.
 * @param {THREE.BufferGeometry} geometry
 */
function pairWindSets(geometry) {
  for (const [name, sets] of Object.entries(WIND_SETS)) {
    const [first, second] = sets.map((set) => geometry.getAttribute(set));
    const pair = new THREE.BufferAttribute(new Float32Array(4 * first.count), 4);
    for (let i = 0; i < first.count; ++i) {
      pair.setXYZW(i, first.getX(i), first.getY(i), second.getX(i), second.getY(i));
    }
    geometry.setAttribute(name, pair);
  }
}

export class Shading {
  /** Shared by every plant. */
  uniforms = {
    viewTime: { value: 0 },
    viewEye: { value: new THREE.Vector3() },
    viewWindDirection: { value: new THREE.Vector3() },
    viewWindStrength: { value: 1 },
    viewTrail: { value: /** @type {THREE.Texture | null} */ (null) },
    viewTrailWindow: { value: new THREE.Vector4() },
    viewChannels: { value: new THREE.Vector3() },
    viewByLevel: { value: false },
  };

  /**
   * @param {string} vertex For every plant.
   * @param {string} impostor For both shaders of an impostor.
   */
  constructor(vertex, impostor) {
    this.sources = { vertex, impostor };
  }

  static async load() {
    /** @param {string[]} names */
    const joined = async (...names) =>
      (await Promise.all(names.map(async (name) => (await load(name)).text()))).join("\n");
    const [vertex, impostor] = await Promise.all([
      joined("shaders/strew_wind.glsl", "shaders/strew_bend.glsl", "viewer/plant.glsl"),
      joined("shaders/strew_impostor.glsl", "viewer/impostor.glsl"),
    ]);
    return new Shading(vertex, impostor);
  }

  /**
   * @param {THREE.Mesh} mesh One primitive of a level.
   * @param {Look} look
   * @param {import("./impostor.js").Impostor} [impostor] Whose quad it is.
   * @returns {Part}
   */
  adapt(mesh, { level, sways, height, cull }, impostor) {
    const { geometry } = mesh;
    if (sways && !impostor) pairWindSets(geometry);
    const material = /** @type {THREE.Material} */ (mesh.material).clone();
    const depth = new THREE.MeshDepthMaterial();
    const last = LEVEL_COLOURS.length - 1;
    const own = {
      viewCull: { value: cull },
      viewHeight: { value: height },
      viewLevelColour: { value: new THREE.Color(LEVEL_COLOURS[impostor ? last : level % last]) },
      ...impostor?.uniforms,
    };
    const defines = {
      ...(impostor && { VIEW_IMPOSTOR: "" }), // three.js tells programs apart by their defines.
      ...(sways && { [impostor ? "VIEW_IMPOSTOR_SWAYS" : "VIEW_SWAYS"]: "" }),
    };
    for (const each of [material, depth]) {
      each.defines = { ...each.defines, ...defines };
      each.onBeforeCompile = (shader) => {
        Object.assign(shader.uniforms, this.uniforms, own);
        this.#rewrite(shader, impostor ? this.sources.impostor : "");
        if (impostor) drawAtlas(shader, each === depth);
      };
    }
    const maps = Object.values(material).filter((value) => value instanceof THREE.Texture);
    return { geometry, material, depth, textures: impostor?.textures ?? maps };
  }

  /**
   * @param {{vertexShader: string, fragmentShader: string}} shader
   * @param {string} impostor Empty for a mesh.
   */
  #rewrite(shader, impostor) {
    shader.vertexShader = shader.vertexShader
      .replace(
        "void main() {",
        () => `${this.sources.vertex}
        #define STREW_IMPOSTOR_VERTEX
        ${impostor}
        void main() {
          mat4 instanceMatrix = view_instance();  // Hides the attribute from three.js's own code.
          vec3 movedPosition = position, movedNormal = normal;
          ${impostor ? "view_face(movedPosition);" : "view_move(movedPosition, movedNormal);"}`,
      )
      .replace("#include <beginnormal_vertex>", "$&\n objectNormal = movedNormal;")
      .replace("#include <begin_vertex>", "$&\n transformed = movedPosition;");
    shader.fragmentShader = shader.fragmentShader
      .replace(
        "void main() {",
        () => `${impostor}
        uniform vec3 viewChannels, viewLevelColour;
        uniform bool viewByLevel;
        in vec3 viewWindChannels;
        void main() {`,
      )
      .replace("#include <color_fragment>", "$&\n if (viewByLevel) diffuseColor.rgb = 0.6 * viewLevelColour;")
      .replace(
        "#include <dithering_fragment>",
        "$&\n if (viewChannels != vec3(0.0)) gl_FragColor.rgb = viewChannels * viewWindChannels;",
      );
  }
}
