// Reads glTF files with three.js and the Khronos validator, in plain Node.

import fs from "node:fs";
import path from "node:path";
import validator from "gltf-validator";
import { LoadingManager, Matrix3, Matrix4, Texture, Vector3 } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

globalThis.ProgressEvent ??= class {};

const beside = (file, uri) => fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)));

/** The validator's errors. */
export async function errorsOf(file) {
  const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), {
    maxIssues: 0,
    externalResourceFunction: async (uri) => new Uint8Array(beside(file, uri)),
  });
  return report.issues.messages.filter((message) => message.severity === 0);
}

/** A file's scene. Node decodes no image, so each texture holds its file in `userData.bytes`. */
export async function sceneOf(file) {
  const manager = new LoadingManager().setURLModifier((uri) =>
    uri.startsWith("data:") ? uri : `data:;base64,${beside(file, uri).toString("base64")}`,
  );
  const loader = new GLTFLoader(manager).setMeshoptDecoder(MeshoptDecoder).register((parser) => ({
    name: "undecoded_textures",
    async loadTexture(index) {
      const image = parser.json.images[parser.json.textures[index].source];
      const bytes = image.uri
        ? beside(file, image.uri)
        : Buffer.from(await parser.getDependency("bufferView", image.bufferView));
      return Object.assign(new Texture(), { userData: { bytes } });
    },
  }));
  const { scene } = await loader.parseAsync(new Uint8Array(fs.readFileSync(file)).buffer, "");
  scene.updateMatrixWorld(true);
  return scene;
}

/** The meshes at or under an object, without points and lines. */
export function meshesOf(object) {
  const meshes = [];
  object.traverse((child) => child.isMesh && meshes.push(child));
  return meshes;
}

/** Each instance of a layout: its cluster's extras, its world matrix and its meshes. */
export function instancesOf(scene) {
  return scene.children
    .filter((cluster) => cluster.userData.layer)
    .flatMap((cluster) => {
      const meshes = meshesOf(cluster);
      if (!meshes[0].isInstancedMesh) {
        return cluster.children.map((node) => ({
          ...cluster.userData,
          id: node.userData.id,
          matrix: node.matrixWorld,
          meshes: meshesOf(node),
        }));
      }
      return Array.from({ length: meshes[0].count }, (_, i) => {
        const matrix = new Matrix4();
        meshes[0].getMatrixAt(i, matrix);
        return { ...cluster.userData, matrix: matrix.premultiply(meshes[0].matrixWorld), meshes };
      });
    });
}

/** The position, normal and UV of each corner of each triangle, anticlockwise from the front. */
export function cornersOf(mesh, matrix) {
  const { index, attributes } = mesh.geometry;
  const turn = new Matrix3().getNormalMatrix(matrix);
  const order = matrix.determinant() < 0 ? [0, 2, 1] : [0, 1, 2];
  const corners = [];
  for (let i = 0; i < (index ?? attributes.position).count; ++i) {
    const place = i - (i % 3) + order[i % 3];
    const vertex = index ? index.getX(place) : place;
    const vector = (attribute) => new Vector3().fromBufferAttribute(attribute, vertex);
    corners.push([
      ...vector(attributes.position).applyMatrix4(matrix),
      ...(attributes.normal ? vector(attributes.normal).applyNormalMatrix(turn) : []),
      ...(attributes.uv ? [attributes.uv.getX(vertex), attributes.uv.getY(vertex)] : []),
    ]);
  }
  return corners;
}
