// What a map would show, sketched over the scene: the top view's grid, shapes and locks.

import { element, figure } from "./elements.js";
import { rectangle } from "./sketch.js";

/**
 * @typedef {import("./viewer.js").Viewer} Viewer
 * @typedef {import("./manifest.js").Line} Line
 * @typedef {import("three").Vector3[][]} Lines
 */

export const SHAPE_COLOUR = "#8fdcff";
export const LOCK_COLOUR = "#d9b8ff";
const LEAST_GRID_PIXELS = 80;

/** @param {Viewer} viewer */
export function drawGrid({ sketch, flight, origin, space }) {
  const { context } = sketch;
  const { position, zoom } = flight.camera;
  const least = (LEAST_GRID_PIXELS / zoom) * Math.abs(space.scale[0]);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
  const margin = element("#tools").getBoundingClientRect().right + 8;
  for (const [axis, side] of [innerWidth, innerHeight].entries()) {
    const middle = (axis ? position.z + origin.z : position.x + origin.x) * space.scale[axis];
    const pixelsAUnit = zoom / space.scale[axis];
    const half = Math.abs(side / 2 / pixelsAUnit);
    for (let line = Math.ceil((middle - half) / step); line * step < middle + half; ++line) {
      const at = Math.round(side / 2 + (line * step - middle) * pixelsAUnit);
      context.fillStyle = "#ffffff50";
      const text = `${space.axes[axis]} ${figure(line * step, 2)}`;
      if (axis) {
        context.fillRect(0, at, innerWidth, 1);
        if (at > 40) sketch.label(text, { x: margin, y: at + 6 }, "#fff", "left");
      } else {
        context.fillRect(at, 0, 1, innerHeight);
        sketch.label(text, { x: at + 4, y: 25 }, "#fff", "left");
      }
    }
  }
}

/**
 * A line on the ground, and the verges of one that has a width.
 * @param {Line} line
 * @param {import("./land.js").Land} land
 * @returns {Lines}
 */
export function drapeLine({ points, closed, width }, land) {
  const middle = land.drape(points, closed);
  const verges = (width > 0 ? [-width / 2, width / 2] : []).map((offset) =>
    middle.map((point, i) => {
      const along = (middle[i + 1] ?? point).clone().sub(middle[i - 1] ?? point).setY(0).normalize();
      const [x, z] = land.placeOf(point);
      return land.pointAt([x - offset * along.z, z + offset * along.x]);
    }),
  );
  return [middle, ...verges];
}

/** @type {WeakMap<Line, {revision: number, lines: Lines}>} */
const draped = new WeakMap();

/**
 * @param {import("./manifest.js").Shape} shape
 * @param {import("./land.js").Land} land
 */
export function outlinesOf(shape, land) {
  return shape.lines.map((line) => {
    let known = draped.get(line);
    if (known?.revision !== land.revision) {
      draped.set(line, (known = { revision: land.revision, lines: drapeLine(line, land) }));
    }
    return known.lines;
  });
}

/**
 * @param {import("./sketch.js").Sketch} sketch
 * @param {Lines[]} outlines
 * @param {string} colour
 */
export function drawOutlines(sketch, outlines, colour) {
  const wide = outlines.filter((lines) => lines.length > 1);
  sketch.areas(wide.map(([, left, right]) => [...left, ...[...right].reverse()]), `${colour}30`);
  sketch.lines(outlines.flatMap((lines) => (lines.length > 1 ? lines.slice(1) : lines)), { colour });
}

/** @param {Viewer} viewer */
export function drawShapes({ sketch, land, manifest }) {
  for (const shape of manifest.live?.shapes ?? []) {
    const outlines = outlinesOf(shape, land);
    drawOutlines(sketch, outlines, SHAPE_COLOUR);
    const line = outlines[0]?.[0];
    if (line?.length) sketch.label(shape.name, sketch.pixelOf(line[line.length >> 1]), SHAPE_COLOUR);
  }
}

/**
 * @param {Viewer} viewer
 * @param {number[]} region
 * @param {string} label
 */
export function drawLock({ sketch, land }, region, label) {
  const [x0, z0, x1, z1] = region;
  const outline = [land.drape(rectangle(region), true)];
  sketch.areas(outline, `${LOCK_COLOUR}30`);
  sketch.lines(outline, { colour: LOCK_COLOUR, dashed: true });
  sketch.label(label, sketch.pixelOf(land.pointAt([(x0 + x1) / 2, (z0 + z1) / 2])), LOCK_COLOUR);
}
