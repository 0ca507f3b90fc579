// Runs in the browser: draws each level of a `strew bake lods` file beside the full model, with stock three.js.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const SIDE = 128; // Pixels, each of four samples.
const PIXELS_AT_ONE_METRE = 540 / Math.tan(Math.PI / 6);
// Azimuth and elevation. None is a side that the baker looks from.
const SIDES = [[20, 3], [101, 8], [222, 0], [305, 32], [160, 70]];

const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });
renderer.setSize(SIDE, SIDE);
const scene = new THREE.Scene();
const sun = new THREE.DirectionalLight(0xffffff, 2);
sun.position.set(0.7, 0.65, 0.3);
scene.add(sun, new THREE.HemisphereLight(0xbcd6ff, 0x7d7a55, 1.2));

/** The colour is the mean of what is covered, in sRGB as the screen shows it. */
function draw(node, camera) {
  scene.add(node);
  renderer.render(scene, camera);
  scene.remove(node);
  const gl = renderer.getContext();
  const pixels = new Uint8Array(4 * SIDE * SIDE);
  gl.readPixels(0, 0, SIDE, SIDE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  const sums = [0, 0, 0, 0];
  for (let i = 0; i < pixels.length; ++i) sums[i % 4] += pixels[i];
  return { pixels, cover: sums[3], colour: sums.slice(0, 3).map((sum) => sum / sums[3]) };
}

function paste(sheet, { pixels }, column, row) {
  const image = new ImageData(SIDE, SIDE);
  for (let i = 0; i < pixels.length; ++i) {
    const from = i + 4 * SIDE * (SIDE - 1 - 2 * Math.floor(i / (4 * SIDE)));
    image.data[i] = i % 4 === 3 ? 255 : pixels[from] + 0.85 * (255 - pixels[from | 3]);
  }
  sheet.putImageData(image, column * SIDE, row * SIDE);
}

/** The gaps from the full model, on the worst side, at each level's switching distance. */
function comparePlant([full, ...levels], sheet, row) {
  const { center, radius } = new THREE.Box3().setFromObject(full).getBoundingSphere(new THREE.Sphere());
  const look = (distance, [azimuth, elevation]) => {
    const { degToRad, radToDeg } = THREE.MathUtils;
    const camera = new THREE.PerspectiveCamera(2 * radToDeg(Math.atan(radius / distance)), 1, distance / 99, distance + 2 * radius);
    camera.position.setFromSphericalCoords(distance, degToRad(90 - elevation), degToRad(azimuth)).add(center);
    camera.lookAt(center);
    return camera;
  };
  paste(sheet, draw(full, look(6 * radius, SIDES[0])), 0, row);
  return levels.map((level, index) => {
    const distance = level.userData.strew_lod_error * PIXELS_AT_ONE_METRE;
    const gaps = { name: level.name, distance, cover: 0, colour: 0 };
    for (const side of SIDES) {
      const [was, now] = [full, level].map((node) => draw(node, look(distance, side)));
      const cover = now.cover / was.cover - 1;
      const sum = (values) => values.reduce((a, b) => a + b);
      const colour = sum(now.colour.map((value, k) => Math.abs(value - was.colour[k]))) / sum(was.colour);
      if (Math.abs(cover) > Math.abs(gaps.cover)) gaps.cover = cover;
      gaps.colour = Math.max(gaps.colour, colour);
    }
    paste(sheet, draw(level, look(6 * radius, SIDES[0])), index + 1, row);
    return gaps;
  });
}

/** Returns the gaps of every level, and a PNG with a row for each plant. */
export async function compare(urls) {
  const plants = [];
  for (const url of urls) {
    const { children } = (await new GLTFLoader().loadAsync(url)).scene;
    const levels = children.filter(({ name }) => /_LOD\d+$/.test(name));
    plants.push(...Map.groupBy(levels, ({ name }) => name.replace(/\d+$/, "")).values());
  }
  const canvas = document.createElement("canvas");
  canvas.width = SIDE * Math.max(...plants.map(({ length }) => length));
  canvas.height = SIDE * plants.length;
  const gaps = plants.flatMap((plant, row) => comparePlant(plant, canvas.getContext("2d"), row));
  return { gaps, sheet: canvas.toDataURL().split(",")[1] };
}
