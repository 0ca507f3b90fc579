// A recipe's shapes: their outlines before the server has them, and what layers make of them.

import * as THREE from "three";
import { drapeLine } from "../map.js";
import { circle, rectangle } from "../sketch.js";

/**
 * @typedef {Record<string, any>} Value A shape as the recipe has it.
 * @typedef {"exclude" | "include" | "ignore"} Use
 */

export const ACTIVE = "#ffe066";
/** @type {[string, Use][]} */
export const USES = [["keep out", "exclude"], ["stay inside", "include"], ["ignore it", "ignore"]];

/**
 * @param {number[][]} points
 * @param {boolean} closed
 */
function smoothed(points, closed) {
  const curve = new THREE.CatmullRomCurve3(points.map(([x, z]) => new THREE.Vector3(x, 0, z)), closed);
  return curve.getPoints(12 * points.length).map(({ x, z }) => [x, z]);
}

/**
 * @param {Value} value
 * @param {import("../land.js").Land} land
 */
export function outlinesOfValue(value, land) {
  const { path, polygon, holes = [], box, smooth, width = 0 } = value;
  const closed = !path || value.closed === true;
  /** @type {number[][][]} */
  const lines = value.circle ? [circle(value.circle, value.radius)] : box ? [rectangle(box)] : [path ?? polygon, ...holes];
  return lines.map((points) =>
    drapeLine({ points: smooth && points.length > 2 ? smoothed(points, closed) : points, closed, width }, land),
  );
}

/**
 * Each is a shape's name, or an object with a margin.
 * @param {import("../manifest.js").LiveLayer} layer
 * @param {Use} use
 * @returns {(string | {shape: string})[]}
 */
function bordersOf(layer, use) {
  return [layer.numbers[use] ?? []].flat();
}

/** @type {(border: string | {shape: string}) => string} */
const nameOf = (border) => (typeof border === "string" ? border : border.shape);

/**
 * @param {import("../manifest.js").LiveLayer} layer
 * @param {string} shape
 */
export function useOf(layer, shape) {
  return USES.find(([, use]) => bordersOf(layer, use).map(nameOf).includes(shape))?.[1] ?? "ignore";
}

/**
 * The changes that give a layer this use of a shape. A border keeps its margin.
 * @param {import("../manifest.js").LiveLayer} layer
 * @param {string} shape
 * @param {Use} wanted
 * @returns {import("./editing.js").Change[]}
 */
export function changeUse(layer, shape, wanted) {
  const present = useOf(layer, shape);
  const own = bordersOf(layer, present).find((border) => nameOf(border) === shape) ?? shape;
  return /** @type {Use[]} */ (["exclude", "include"]).flatMap((use) => {
    const borders = bordersOf(layer, use);
    const others = borders.filter((border) => nameOf(border) !== shape);
    if (others.length < borders.length === (use === wanted)) return [];
    // An empty list, unlike no key, holds against a template's.
    const value = use === wanted ? [...others, own] : others;
    return [{ path: ["layers", layer.name, use], value, was: layer.numbers[use] ?? null }];
  });
}
