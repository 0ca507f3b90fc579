// Lines, dots and labels over the scene. They are on a canvas of their own, so they show through
// trees, and moving them draws no plant again.

import * as THREE from "three";
import { element } from "./elements.js";

/** @typedef {{colour: string, width?: number, dashed?: boolean}} Pen */

const SHADE = "#0b120fb0";

/**
 * The corners of a circle on the map.
 * @param {number[]} centre
 * @param {number} radius
 */
export function circle([x, z], radius, corners = 64) {
  return Array.from({ length: corners }, (_, i) => {
    const angle = (2 * Math.PI * i) / corners;
    return [x + radius * Math.cos(angle), z + radius * Math.sin(angle)];
  });
}

/** @param {number[]} region */
export function rectangle([x0, z0, x1, z1]) {
  return [[x0, z0], [x1, z0], [x1, z1], [x0, z1]];
}

export class Sketch {
  #canvas = /** @type {HTMLCanvasElement} */ (element("#sketch"));
  context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));

  /** @param {import("./flight.js").Flight} flight */
  constructor(flight) {
    this.flight = flight;
  }

  clear() {
    const [width, height] = [innerWidth, innerHeight].map((side) => Math.round(side * devicePixelRatio));
    if (this.#canvas.width !== width || this.#canvas.height !== height) {
      Object.assign(this.#canvas, { width, height });
    }
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.context.clearRect(0, 0, innerWidth, innerHeight);
    Object.assign(this.context, { lineJoin: "round", font: "600 11px system-ui, sans-serif" });
  }

  /**
   * Negative behind the camera.
   * @param {THREE.Vector3} point
   */
  #depthOf({ x, y, z }) {
    const { near, matrixWorldInverse } = this.flight.camera;
    const view = matrixWorldInverse.elements;
    return -(view[2] * x + view[6] * y + view[10] * z + view[14]) - near;
  }

  /** @param {THREE.Vector3} point */
  #project(point) {
    const { x, y } = point.clone().project(this.flight.camera);
    return new THREE.Vector2(((1 + x) * innerWidth) / 2, ((1 - y) * innerHeight) / 2);
  }

  /** @param {THREE.Vector3} point */
  pixelOf(point) {
    return this.#depthOf(point) < 0 ? undefined : this.#project(point);
  }

  /**
   * Leaves out what is behind the camera.
   * @param {THREE.Vector3[][]} lines
   * @param {boolean} areas
   */
  #trace(lines, areas) {
    const path = new Path2D();
    for (const line of lines) {
      let drawing = false;
      const reach = (/** @type {THREE.Vector3} */ point) => {
        const { x, y } = this.#project(point);
        path[drawing ? "lineTo" : "moveTo"](x, y);
        drawing = true;
      };
      const depths = line.map((point) => this.#depthOf(point));
      for (const [i, point] of line.entries()) {
        if (depths[i - 1] * depths[i] < 0) {
          reach(point.clone().lerp(line[i - 1], depths[i] / (depths[i] - depths[i - 1])));
        }
        if (depths[i] >= 0) reach(point);
        else drawing &&= areas;
      }
    }
    return path;
  }

  /**
   * @param {Path2D} path
   * @param {Pen} pen
   */
  stroke(path, { colour, width = 1.5, dashed }) {
    const { context } = this;
    context.setLineDash(dashed ? [5, 5] : []);
    Object.assign(context, { strokeStyle: SHADE, lineWidth: width + 1.5 }).stroke(path);
    Object.assign(context, { strokeStyle: colour, lineWidth: width }).stroke(path);
  }

  /**
   * @param {THREE.Vector3[][]} lines
   * @param {Pen} pen
   */
  lines(lines, pen) {
    this.stroke(this.#trace(lines, false), pen);
  }

  /**
   * Fills their union.
   * @param {THREE.Vector3[][]} outlines
   * @param {string} colour
   */
  areas(outlines, colour) {
    Object.assign(this.context, { fillStyle: colour }).fill(this.#trace(outlines, true));
  }

  /**
   * @param {THREE.Vector3[]} points
   * @param {string} colour
   * @param {number} radius Pixels.
   */
  dots(points, colour, radius) {
    const path = new Path2D();
    for (const pixel of points.map((point) => this.pixelOf(point))) {
      if (!pixel) continue;
      path.moveTo(pixel.x + radius, pixel.y);
      path.arc(pixel.x, pixel.y, radius, 0, 2 * Math.PI);
    }
    this.stroke(path, { colour, width: 1 });
    Object.assign(this.context, { fillStyle: colour }).fill(path);
  }

  /**
   * Writes above a pixel.
   * @param {string} text
   * @param {{x: number, y: number} | undefined} pixel
   * @param {string} colour
   * @param {CanvasTextAlign} [textAlign]
   */
  label(text, pixel, colour, textAlign = "center") {
    if (!pixel) return;
    const { context } = this;
    context.setLineDash([]);
    Object.assign(context, { textAlign, strokeStyle: SHADE, lineWidth: 4, fillStyle: colour });
    context.strokeText(text, pixel.x, pixel.y - 10);
    context.fillText(text, pixel.x, pixel.y - 10);
  }
}
