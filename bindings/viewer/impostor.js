// An impostor's atlas on one quad, in the place of the crossed cards that carry it.

import * as THREE from "three";

/**
 * @typedef {object} Impostor
 * @property {THREE.Mesh} quad
 * @property {Record<string, THREE.IUniform>} uniforms Those of impostor.glsl.
 * @property {THREE.Texture[]} textures
 */

/**
 * Nothing for a mesh that is not an impostor's cards.
 * @param {THREE.Mesh} cards
 * @param {import("three/addons/loaders/GLTFLoader.js").GLTFParser} parser That loaded it.
 * @returns {Promise<Impostor | undefined>}
 */
export async function impostorOf(cards, parser) {
  const material = /** @type {THREE.MeshStandardMaterial} */ (cards.material).clone();
  const atlas = material.userData.gltfExtensions?.STREW_impostor;
  if (!atlas?.colorTexture || !atlas.normalTexture || atlas.cutoffs?.length !== 8) return undefined;
  /** @type {THREE.Texture[]} */
  const textures = await Promise.all(
    [atlas.colorTexture, atlas.normalTexture].map(({ index }) => parser.getDependency("texture", index)),
  );
  textures[0].colorSpace = THREE.SRGBColorSpace;
  const box = new THREE.Box3().setFromObject(cards);
  const half = box.getSize(new THREE.Vector3()).multiplyScalar(0.5);
  const layout = {
    centre: box.getCenter(new THREE.Vector3()),
    half_size: half,
    radius: atlas.radius * half.length(),
    frames: atlas.frames,
    frame_size: atlas.frameSize,
    cutoffs0: new THREE.Vector4().fromArray(atlas.cutoffs),
    cutoffs4: new THREE.Vector4().fromArray(atlas.cutoffs, 4),
  };
  Object.assign(material, { map: null, normalMap: null, alphaTest: 0, side: THREE.DoubleSide });
  return {
    quad: new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material),
    uniforms: {
      viewImpostor: { value: layout },
      viewColours: { value: textures[0] },
      viewNormals: { value: textures[1] },
    },
    textures,
  };
}

/**
 * Makes one of three.js's shaders draw the atlas. It has been given plant.glsl and impostor.glsl.
 * @param {{vertexShader: string, fragmentShader: string}} shader
 * @param {boolean} isDepth It is that of the shadow map.
 */
export function drawAtlas(shader, isDepth) {
  // An unlit material takes no shadows.
  const isShaded = shader.fragmentShader.includes("#include <shadowmap_pars_fragment>");
  /** @param {string} code */
  const inShadows = (code) =>
    isShaded ? `\n#if defined(USE_SHADOWMAP) && NUM_DIR_LIGHT_SHADOWS == 1\n${code}\n#endif\n` : "";
  // Shadows fall on the leaves where they are, and not on the quad.
  const shadowed = inShadows(`
    vec4 viewShadowCoord = vDirectionalShadowCoord[0] + vec4(viewStep * (ahead + view_shadow_bias()), 0.0);
    vec4 vDirectionalShadowCoord[1] = vec4[1](viewShadowCoord);`);
  const step = isDepth
    ? "viewStep = 0.5 * mat3(projectionMatrix) * viewBasis * viewToward;"
    : `viewStep = vec3(0.0);
      ${inShadows("viewStep = mat3(directionalShadowMatrix[0]) * mat3(instanceMatrix) * viewToward;")}`;
  shader.vertexShader = shader.vertexShader.replace("#include <project_vertex>", `$&\n ${step}\n`);
  shader.fragmentShader = shader.fragmentShader
    .replace(
      "#include <map_fragment>",
      `StrewImpostorSurface surface =
          strew_impostor_surface(viewImpostor, viewColours, viewNormals, viewPoint, viewToward);
      if (surface.alpha < 0.5) discard;
      diffuseColor.rgb *= surface.color;
      float ahead = dot(surface.position - viewCorner, viewToward);
      ${isDepth ? "gl_FragDepth = gl_FragCoord.z + viewStep.z * ahead;" : shadowed}`,
    )
    .replace(
      "#include <normal_fragment_maps>",
      `nonPerturbedNormal = normalize(viewBasis * viewToward);
      normal = normalize(viewBasis * surface.normal) * length(surface.mean_normal);
      roughnessFactor = strew_impostor_roughness(normal, roughnessFactor);`,
    )
    .replace(
      "#include <lights_fragment_begin>",
      THREE.ShaderChunk.lights_fragment_begin.replaceAll(
        "RE_Direct( directLight, geometryPosition, geometryNormal,",
        "RE_Direct( directLight, geometryPosition, strew_impostor_normal(normal, directLight.direction),",
      ),
    );
}
