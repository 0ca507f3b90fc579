// Wind, trails and the distance fade, worked into the materials that models come with.

import * as THREE from "three";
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
  };

  /** @param {string} source */
  constructor(source) {
    this.source = source;
  }

  static async load() {
    const names = ["shaders/strew_wind.glsl", "shaders/strew_bend.glsl", "viewer/plant.glsl"];
    const texts = await Promise.all(names.map(async (name) => (await load(name)).text()));
    return new Shading(texts.join("\n"));
  }

  /**
   * @param {THREE.Mesh} mesh One primitive of the asset's model.
   * @param {import("./manifest.js").Asset} asset
   * @param {THREE.Vector2} cull Read on every frame.
   */
  adapt(mesh, asset, cull) {
    const { geometry } = mesh;
    if (asset.sways) pairWindSets(geometry);
    const material = /** @type {THREE.Material} */ (mesh.material).clone();
    const depth = new THREE.MeshDepthMaterial();
    const own = { viewCull: { value: cull }, viewHeight: { value: asset.height } };
    for (const each of [material, depth]) {
      each.defines = { ...each.defines, ...(asset.sways && { VIEW_SWAYS: "" }) };
      each.onBeforeCompile = (shader) => {
        Object.assign(shader.uniforms, this.uniforms, own);
        this.#rewrite(shader);
      };
    }
    return { geometry, material, depth };
  }

  /** @param {{vertexShader: string, fragmentShader: string}} shader */
  #rewrite(shader) {
    shader.vertexShader = shader.vertexShader
      .replace(
        "void main() {",
        () => `${this.source}
        void main() {
          mat4 instanceMatrix = view_instance();  // Hides the attribute from three.js's own code.
          vec3 movedPosition = position, movedNormal = normal;
          view_move(movedPosition, movedNormal);`,
      )
      .replace("#include <beginnormal_vertex>", "$&\n objectNormal = movedNormal;")
      .replace("#include <begin_vertex>", "$&\n transformed = movedPosition;");
    shader.fragmentShader = shader.fragmentShader
      .replace("void main() {", "uniform vec3 viewChannels;\n in vec3 viewWindChannels;\n $&")
      .replace(
        "#include <dithering_fragment>",
        "$&\n if (viewChannels != vec3(0.0)) gl_FragColor.rgb = viewChannels * viewWindChannels;",
      );
  }
}
