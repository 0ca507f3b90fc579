// The half of render.js that runs in the browser.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Daylight, direction } from "../bindings/viewer/daylight.js";

/** @typedef {import("./render.js").View} View */

/** @param {Blob} blob */
function toBase64(blob) {
  return new Promise((done) => {
    const reader = new FileReader();
    reader.onload = () => done(String(reader.result).split(",")[1]);
    reader.readAsDataURL(blob);
  });
}

/** @param {import("three/addons/loaders/GLTFLoader.js").GLTF} gltf */
function measure({ scene, parser: { json } }) {
  let instances = 0;
  for (const node of json.nodes ?? []) {
    const attributes = node.extensions?.EXT_mesh_gpu_instancing?.attributes;
    if (attributes) instances += json.accessors[Number(Object.values(attributes)[0])].count;
  }
  let triangles = 0;
  scene.traverse((object) => {
    if (!(object instanceof THREE.Mesh)) return;
    const { count } = object.geometry.index ?? object.geometry.attributes.position;
    triangles += (count / 3) * object.count;
  });
  return { instances, triangles };
}

/**
 * @param {THREE.Sphere} bounds
 * @param {View} view
 * @param {number} aspect
 */
function aim(bounds, { eye, target, orbit = [30, 25], fov = 40 }, aspect) {
  const focus = target ? new THREE.Vector3(...target) : bounds.center;
  const spread = Math.sin(THREE.MathUtils.degToRad(fov / 2)) * Math.sqrt(Math.max(1, aspect));
  const framing = direction(orbit).multiplyScalar(bounds.radius / spread).add(focus);
  const place = eye ? new THREE.Vector3(...eye) : framing;
  const far = place.distanceTo(bounds.center) + 8 * bounds.radius;
  const camera = new THREE.PerspectiveCamera(fov, aspect, place.distanceTo(focus) / 200, far);
  camera.position.copy(place);
  camera.lookAt(focus);
  return { camera, focus };
}

/**
 * @param {string} url
 * @param {View} view
 * @param {string} type The picture's media type.
 */
export async function draw(url, view, type) {
  const { size: [width, height] = [640, 360], samples = 1 } = view;
  const gltf = await new GLTFLoader().loadAsync(url);
  const facts = measure(gltf);
  const scene = new THREE.Scene().add(gltf.scene);
  const bounds = new THREE.Box3().setFromObject(scene).getBoundingSphere(new THREE.Sphere());
  const { camera, focus } = aim(bounds, view, width / height);
  if (view.ground) {
    const floor = new THREE.CircleGeometry(4 * bounds.radius, 48).rotateX(-Math.PI / 2);
    floor.translate(bounds.center.x, 0, bounds.center.z);
    scene.add(new THREE.Mesh(floor, new THREE.MeshLambertMaterial({ color: 0x7a8a50 })));
  }
  const daylight = new Daylight(scene, view);
  if (view.shadows) {
    daylight.castShadows(focus, view.shadows, width * samples > 1000 ? 4096 : 1024);
    scene.traverse((object) => (object.castShadow = object.receiveShadow = true));
  }

  const renderer = new THREE.WebGLRenderer({ antialias: samples === 1 });
  renderer.setSize(width * samples, height * samples, false);
  renderer.shadowMap.enabled = Boolean(view.shadows);
  renderer.render(scene, camera);

  const canvas = new OffscreenCanvas(width, height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.imageSmoothingQuality = "high";
  context.drawImage(renderer.domElement, 0, 0, width, height);
  const pixels = await toBase64(new Blob([context.getImageData(0, 0, width, height).data]));
  const picture = await toBase64(await canvas.convertToBlob({ type, quality: 0.84 }));
  return { ...facts, width, height, pixels, picture };
}
