// Loads the page's GLB files. Browsers decode WebP and AVIF textures, and Basis Universal KTX2 ones.

import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";
import { load } from "./manifest.js";

export class Models {
  #loader;

  /** @param {import("three").WebGLRenderer} renderer Decides what KTX2 textures become. */
  constructor(renderer) {
    this.#loader = new GLTFLoader().setKTX2Loader(new KTX2Loader().detectSupport(renderer));
  }

  /** @param {string} name Relative to scene.json. */
  async loadWhole(name) {
    const bytes = await (await load(name)).arrayBuffer();
    return this.#loader.parseAsync(bytes, "");
  }

  /** @param {string} name Likewise. */
  async load(name) {
    return (await this.loadWhole(name)).scene;
  }
}
