// A field or a layer's density, laid over the land in colour.

import * as THREE from "three";
import { element } from "./elements.js";
import { ask } from "./server.js";

const SAMPLES = 384;
/** From least to most. It is viridis, which reads the same without colour vision. */
const RAMP = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"];
const STOPS = RAMP.map((colour) => new THREE.Color(colour).convertLinearToSRGB());

/**
 * @param {Float32Array} values
 * @param {number} least
 * @param {number} most
 */
function textureOf(values, least, most) {
  const texels = new Uint8Array(4 * values.length);
  const colour = new THREE.Color();
  for (const [i, value] of values.entries()) {
    if (!Number.isFinite(value)) continue;
    const along = THREE.MathUtils.clamp((value - least) / (most - least) || 0, 0, 1) * (STOPS.length - 1);
    const stop = Math.min(Math.floor(along), STOPS.length - 2);
    colour.lerpColors(STOPS[stop], STOPS[stop + 1], along - stop).multiplyScalar(255);
    texels.set([colour.r, colour.g, colour.b, 255], 4 * i);
  }
  const texture = new THREE.DataTexture(texels, SAMPLES, SAMPLES);
  texture.magFilter = texture.minFilter = THREE.LinearFilter;
  texture.needsUpdate = true;
  return texture;
}

export class Overlay {
  #uniforms = {
    washMap: { value: new THREE.Texture() },
    /** x0, z0, x1, z1 from the page's origin. */
    washWindow: { value: new THREE.Vector4(0, 0, 1, 1) },
    washStrength: { value: 0 },
  };
  #asked = "";
  #busy = false;

  /** @param {import("./viewer.js").Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    element("#legend div").style.background = `linear-gradient(to right, ${RAMP})`;
  }

  /** @param {THREE.Object3D} land */
  cover(land) {
    land.traverse((mesh) => {
      if (mesh instanceof THREE.Mesh) mesh.material.onBeforeCompile = this.#rewrite;
    });
  }

  /** @param {THREE.WebGLProgramParametersWithUniforms} shader */
  #rewrite = (shader) => {
    Object.assign(shader.uniforms, this.#uniforms);
    shader.vertexShader = shader.vertexShader.replace(
      "void main() {",
      `uniform vec4 washWindow;
      out vec2 washAt;
      $&
        washAt = ((modelMatrix * vec4(position, 1.0)).xz - washWindow.xy) / (washWindow.zw - washWindow.xy);`,
    );
    shader.fragmentShader = shader.fragmentShader
      .replace("void main() {", "uniform sampler2D washMap;\n uniform float washStrength;\n in vec2 washAt;\n $&")
      .replace(
        "#include <dithering_fragment>",
        `$&
        if (washStrength > 0.0 && washAt == clamp(washAt, 0.0, 1.0)) {
          vec4 wash = textureLod(washMap, (washAt * ${SAMPLES - 1}.0 + 0.5) / ${SAMPLES}.0, 0.0);
          gl_FragColor.rgb = mix(gl_FragColor.rgb, wash.rgb, washStrength * wash.a);
        }`,
      );
  };

  /** The part of the world round what the camera looks at. It moves in steps. */
  #region() {
    const { flight, land, manifest } = this.viewer;
    const { focus } = flight;
    const step = 2 ** Math.ceil(Math.log2(16 + focus.distanceTo(flight.camera.position) / 2));
    const middle = land.placeOf(focus).map((place) => Math.round(place / step) * step);
    return manifest.region.map((_, side, world) => {
      const [from, to] = [world[side % 2], world[2 + (side % 2)]];
      const centre = THREE.MathUtils.clamp(middle[side % 2], from, to);
      return THREE.MathUtils.clamp(centre + (side < 2 ? -4 : 4) * step, from, to);
    });
  }

  update() {
    const { panel, server } = this.viewer;
    const { overlay, expression } = panel.choices;
    const [, kind, name] = overlay.match(/^(density|field):(.*)$/s) ?? ["", "field", overlay && expression];
    const question = name && { [kind]: name, region: this.#region(), columns: SAMPLES, rows: SAMPLES };
    const asked = question && JSON.stringify([question, server?.state?.run, server?.state?.version]);
    if (asked === this.#asked || this.#busy || !server?.state) return;
    this.#asked = asked;
    this.#busy = true;
    const title = kind === "density" ? `${name}, a square metre` : name;
    const shown = question ? this.#fetch(question, title) : Promise.resolve(false);
    this.viewer.track(
      shown.catch(this.viewer.report).then((on) => {
        element("#legend").hidden = !on;
        this.#uniforms.washStrength.value = on ? 0.85 : 0;
        this.#busy = false;
        this.viewer.redraw();
      }),
    );
  }

  /**
   * @param {{region: number[]}} question
   * @param {string} title
   */
  async #fetch(question, title) {
    const floats = new Float32Array(await (await ask("overlay", question)).arrayBuffer());
    const [least, most] = floats;
    const { washMap, washWindow } = this.#uniforms;
    const { x, z } = this.viewer.origin;
    washMap.value.dispose();
    washMap.value = textureOf(floats.subarray(2), least, most);
    washWindow.value.fromArray(question.region).sub(new THREE.Vector4(x, z, x, z));
    element("#legend strong").textContent = title;
    element("#least").textContent = least.toLocaleString("en", { maximumSignificantDigits: 3 });
    element("#most").textContent = most.toLocaleString("en", { maximumSignificantDigits: 3 });
    return true;
  }
}
