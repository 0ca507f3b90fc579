// A sun, a sky and haze that matches its horizon.

import * as THREE from "three";

const HORIZON = 0xd5e3ec;
const ZENITH = 0x5b93d3;

/**
 * The unit vector at these degrees from +Z towards +X, and above the horizon.
 * @param {number[]} angles
 */
export function direction([azimuth, elevation]) {
  const { degToRad } = THREE.MathUtils;
  return new THREE.Vector3().setFromSphericalCoords(1, degToRad(90 - elevation), degToRad(azimuth));
}

function skyTexture() {
  const rows = 128;
  const texels = new Uint8Array(rows * 2 * rows * 4);
  const words = new DataView(texels.buffer);
  for (let row = 0; row < rows; ++row) {
    const height = Math.max(0, (2 * row) / rows - 1);
    const colour = new THREE.Color(HORIZON).lerp(new THREE.Color(ZENITH), 1 - (1 - height) ** 7);
    for (let column = 0; column < 2 * rows; ++column) {
      words.setUint32(4 * (row * 2 * rows + column), colour.getHex() * 256 + 255);
    }
  }
  const texture = new THREE.DataTexture(texels, 2 * rows, rows);
  texture.mapping = THREE.EquirectangularReflectionMapping;
  texture.colorSpace = THREE.SRGBColorSpace;
  texture.magFilter = THREE.LinearFilter;
  texture.needsUpdate = true;
  return texture;
}

export class Daylight {
  sun = new THREE.DirectionalLight(0xffeccf, 3.4);

  /**
   * @param {THREE.Scene} scene
   * @param {{sun?: number[], fog?: number}} settings The sun's angles, as `direction` takes them,
   *   and the metres at which haze takes two thirds of the contrast.
   */
  constructor(scene, { sun = [70, 40], fog }) {
    this.toSun = direction(sun);
    this.sun.position.copy(this.toSun);
    scene.add(this.sun, this.sun.target, new THREE.HemisphereLight(0xbcd6ff, 0x7d7a55, 1.6));
    scene.background = skyTexture();
    scene.fog = fog ? new THREE.FogExp2(HORIZON, 1 / fog) : null;
  }

  /**
   * Casts shadows within `radius` of `centre`, which is snapped to the map's texels so that
   * their edges hold still as it moves.
   * @param {THREE.Vector3} centre
   * @param {number} radius
   * @param {number} texels The side of the shadow map.
   */
  castShadows(centre, radius, texels) {
    const { shadow } = this.sun;
    const texel = (2 * radius) / texels;
    const facing = new THREE.Matrix4().lookAt(this.toSun, new THREE.Vector3(), this.sun.up);
    const snapped = centre.clone().applyMatrix4(facing.clone().transpose());
    snapped.divideScalar(texel).round().multiplyScalar(texel).applyMatrix4(facing);
    this.sun.castShadow = true;
    this.sun.target.position.copy(snapped);
    this.sun.position.copy(snapped).addScaledVector(this.toSun, 3 * radius);
    shadow.mapSize.set(texels, texels);
    shadow.normalBias = 1.5 * texel;
    shadow.bias = -0.5 / texels;
    const box = { left: -radius, right: radius, bottom: -radius, top: radius };
    Object.assign(shadow.camera, box, { near: 0, far: 6 * radius }).updateProjectionMatrix();
  }
}
