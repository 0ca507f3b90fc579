// The half of compare_levels.js that runs in the browser. Meshes and cards keep their stock
// materials, and impostors have the viewer's.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Daylight, direction } from "../bindings/viewer/daylight.js";
import { impostorOf } from "../bindings/viewer/impostor.js";
import { NEVER, Shading } from "../bindings/viewer/shading.js";

/**
 * @typedef {import("./compare_levels.js").Gap} Gap
 * @typedef {{size: number, values: Float32Array}} Picture Linear RGBA times alpha, from the bottom.
 *
 * @typedef {object} Subject
 * @property {string} name
 * @property {Gap["kind"]} kind
 * @property {THREE.Object3D} object
 * @property {number} distance
 */

/** Azimuths and elevations. The baker looks from none of them. */
const SIDES = [[20, 2], [112, 8], [205, 17], [293, 30], [65, 50], [160, 78]];
/** A 1080-line screen with a field of view of 60 degrees has this many pixels to a radian. */
const PIXELS_A_RADIAN = 935;
/** Each measurement has about this many samples along a side. */
const SAMPLES = 160;
const CELL = 104;

/** @param {THREE.Object3D} node */
const meshesOf = (node) => /** @type {THREE.Mesh[]} */ (node.getObjectsByProperty("isMesh", true));

class Studio {
  renderer = new THREE.WebGLRenderer();
  scene = new THREE.Scene();
  #target = new THREE.WebGLRenderTarget(SAMPLES, SAMPLES, { type: THREE.HalfFloatType });

  constructor() {
    new Daylight(this.scene, {});
    this.scene.background = null;
    this.renderer.setClearColor(0, 0);
  }

  /**
   * Fills the picture with copies of a small view, each shifted by part of a pixel, since few
   * pixels are hit or missed by chance.
   * @param {THREE.Object3D} object
   * @param {THREE.Sphere} sphere What the view holds.
   * @param {THREE.Vector3} offset Of the camera.
   * @param {number} size Pixels along a side of the view.
   */
  draw(object, { center, radius }, offset, size) {
    const away = offset.length();
    const fov = THREE.MathUtils.radToDeg(2 * Math.atan(radius / away));
    const camera = new THREE.PerspectiveCamera(fov, 1, 0.4 * away, away + 2 * radius);
    camera.position.addVectors(center, offset);
    camera.lookAt(center);
    camera.rotateZ(0.06); // A level edge would hit or miss a whole row of pixels.
    const across = Math.min(Math.floor(SAMPLES / size), 5);
    this.scene.add(object);
    for (let i = 0; i < across * across; ++i) {
      const [x, y] = [i % across, Math.floor(i / across)];
      camera.setViewOffset(size, size, x / across, y / across, size, size);
      this.#target.viewport.set(x * size, y * size, size, size);
      this.renderer.autoClear = i === 0;
      this.renderer.setRenderTarget(this.#target);
      this.renderer.render(this.scene, camera);
    }
    this.scene.remove(object);
    const picture = { size: across * size, values: new Float32Array(4 * (across * size) ** 2) };
    const gl = this.renderer.getContext();
    gl.readPixels(0, 0, picture.size, picture.size, gl.RGBA, gl.FLOAT, picture.values);
    return picture;
  }
}

/**
 * The share that is covered, and the mean of its colours as a screen shows them.
 * @param {Picture} picture
 * @param {number} pixels Of the screen, along its side. The samples in one are averaged as light.
 */
function measure({ size, values }, pixels) {
  const side = Math.min(size, pixels);
  const sums = new Float32Array(4 * side * side);
  for (let i = 0; i < size * size; ++i) {
    const [x, y] = [i % size, Math.floor(i / size)].map((at) => Math.floor((at * side) / size));
    for (let k = 0; k < 4; ++k) sums[4 * (y * side + x) + k] += Math.min(values[4 * i + k], 1);
  }
  const [color, shown] = [new THREE.Vector3(), new THREE.Color()];
  let cover = 0;
  for (let i = 0; i < sums.length; i += 4) {
    if (sums[i + 3] === 0) continue;
    shown.fromArray(sums, i).multiplyScalar(1 / sums[i + 3]).convertLinearToSRGB();
    color.addScaledVector(new THREE.Vector3().setFromColor(shown), sums[i + 3]);
    cover += sums[i + 3];
  }
  return { cover: cover / size ** 2, color: color.divideScalar(Math.max(cover, 1e-9)) };
}

/** @param {THREE.Object3D} model */
function sphereOf(model) {
  const center = new THREE.Box3().setFromObject(model).getCenter(new THREE.Vector3());
  const sphere = new THREE.Sphere(center, 0);
  for (const { geometry } of meshesOf(model)) {
    const { position } = geometry.attributes;
    for (let i = 0; i < position.count; ++i) {
      sphere.radius = Math.max(sphere.radius, new THREE.Vector3().fromBufferAttribute(position, i).distanceTo(center));
    }
  }
  return sphere;
}

/**
 * A picture's first view, as a screen shows it.
 * @param {Picture} picture
 * @param {number} side Of the view.
 */
function cellOf({ size, values }, side) {
  const image = new ImageData(side, side);
  for (let i = 0; i < side * side; ++i) {
    const from = 4 * ((side - 1 - Math.floor(i / side)) * size + (i % side));
    for (let k = 0; k < 3; ++k) {
      image.data[4 * i + k] = 255 * (values[from + k] + 0.7 * (1 - values[from + 3])) ** (1 / 2.2);
    }
    image.data[4 * i + 3] = 255;
  }
  const canvas = new OffscreenCanvas(side, side);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/**
 * @param {THREE.Object3D} level
 * @param {import("three/addons/loaders/GLTFLoader.js").GLTFParser} parser
 * @param {Shading} shading
 * @returns {Promise<Subject[]>}
 */
async function subjectsOf(level, parser, shading) {
  const { name, strew_lod_error: error = 0 } = level.userData;
  const distance = error * PIXELS_A_RADIAN;
  const impostor = await impostorOf(meshesOf(level)[0], parser);
  if (!impostor) {
    // Plain mips thin out and darken cut-out leaves, which is nothing for an impostor to copy.
    for (const { material } of meshesOf(level)) {
      const { map, alphaTest, transparent } = /** @type {THREE.MeshStandardMaterial} */ (material);
      if (map && (alphaTest > 0 || transparent)) map.minFilter = THREE.LinearFilter;
    }
    return [{ name, kind: "mesh", object: level, distance }];
  }
  const look = { level: 1, sways: false, height: 1, cull: new THREE.Vector2(NEVER / 2, NEVER) };
  const { geometry, material } = shading.adapt(impostor.quad, look, impostor);
  const object = Object.assign(new THREE.InstancedMesh(geometry, material, 1), { frustumCulled: false });
  return [
    { name, kind: "impostor", object, distance },
    { name, kind: "distant", object, distance: 4 * distance },
    { name, kind: "cards", object: level, distance },
  ];
}

/**
 * @param {Studio} studio
 * @param {Subject[]} subjects The full model, and then its levels.
 */
function comparePlant(studio, [full, ...levels]) {
  const sphere = sphereOf(full.object);
  /** @type {OffscreenCanvas[][]} */
  const cells = [[], []];
  const gaps = levels.map(({ name, kind, object, distance }) => {
    const pixels = Math.ceil((2.3 * sphere.radius * PIXELS_A_RADIAN) / distance); // With room for a larger level.
    // A mesh has the same means at any size. A picture's mip follows the size, so that is kept.
    const size = kind === "mesh" ? SAMPLES : Math.min(pixels, SAMPLES);
    const frame = new THREE.Sphere(sphere.center, (pixels / 2 / PIXELS_A_RADIAN) * distance);
    const triangles = meshesOf(object).reduce((sum, { geometry }) => sum + (geometry.index?.count ?? 0) / 3, 0);
    const gap = { name, kind, triangles, pixels, cover: 0, color: 0 };
    for (const [i, side] of SIDES.entries()) {
      const offset = direction(side).multiplyScalar(distance);
      const pictures = [studio.draw(full.object, frame, offset, SAMPLES), studio.draw(object, frame, offset, size)];
      const [was, now] = [measure(pictures[0], pixels), measure(pictures[1], (pixels * pictures[1].size) / size)];
      const cover = now.cover / was.cover - 1;
      gap.cover = Math.abs(cover) <= Math.abs(gap.cover) ? gap.cover : cover;
      gap.color = Math.max(gap.color, now.color.distanceTo(was.color) / was.color.length());
      const row = cells[[0, 4].indexOf(i)];
      if (row && kind !== "distant") {
        if (row.length === 0 || kind === "impostor") row.push(cellOf(pictures[0], SAMPLES));
        row.push(cellOf(pictures[1], size));
      }
    }
    return gap;
  });
  return { name: full.name, gaps, cells: [...cells[0], ...cells[1].slice(-4)] };
}

/**
 * A sheet has a row for each plant. From the side it shows the model, each mesh, and then the
 * model, its impostor and its cards. The last four come again from above.
 * @param {string[]} urls Of files that `strew bake lods` wrote.
 */
export async function compare(urls) {
  const [studio, shading] = [new Studio(), await Shading.load()];
  const rows = [];
  for (const url of urls) {
    const { scene, parser } = await new GLTFLoader().loadAsync(url);
    /** @type {Subject[][]} */
    const plants = [];
    for (const node of [...scene.children]) {
      if (/_LOD0$/.test(node.userData.name)) plants.push([]);
      if (/_LOD\d+$/.test(node.userData.name)) plants.at(-1)?.push(...(await subjectsOf(node, parser, shading)));
    }
    rows.push(...plants.map((plant) => comparePlant(studio, plant)));
  }
  studio.renderer.dispose();
  const canvas = document.createElement("canvas");
  canvas.width = CELL * Math.max(2, ...rows.map(({ cells }) => cells.length));
  canvas.height = CELL * rows.length;
  const sheet = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  for (const [row, { name, cells }] of rows.entries()) {
    for (const [column, cell] of cells.entries()) {
      sheet.imageSmoothingEnabled = cell.width > CELL;
      sheet.drawImage(cell, column * CELL, row * CELL, CELL, CELL);
    }
    sheet.fillText(name, 2, row * CELL + 10);
  }
  return { gaps: rows.flatMap(({ gaps }) => gaps), sheet: canvas.toDataURL().split(",")[1] };
}
