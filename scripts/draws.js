// Counts what a page really asks of WebGL, shadows and the ground included.

/** @typedef {{calls: number, triangles: number}} Frame */
/** @typedef {Window & {lastFrame?: Frame, drawsPixels?: boolean}} Counted */

/**
 * Give it to `page.addInitScript`. `window.lastFrame` then has the counts. Only the sky is drawn while
 * `window.drawsPixels` is false, which spares a software renderer.
 * @param {boolean} drawsPixels At first.
 */
export function countDraws(drawsPixels) {
  const page = Object.assign(/** @type {Counted} */ (globalThis.window), { drawsPixels });
  const gl = globalThis.WebGL2RenderingContext.prototype;
  /** @type {Frame | undefined} */
  let frame;
  // Where each takes its counts of vertices and of instances.
  const places = { drawArrays: [2, 3], drawArraysInstanced: [2, 3], drawElements: [1, 4], drawElementsInstanced: [1, 4] };
  for (const [name, [vertices, instances]] of Object.entries(places)) {
    const draw = Reflect.get(gl, name);
    Reflect.set(gl, name, /** @this {unknown} @param {number[]} values */ function (...values) {
      if (!frame) queueMicrotask(() => (frame = undefined));
      page.lastFrame = frame ??= { calls: 0, triangles: 0 };
      frame.calls += 1;
      frame.triangles += (values[vertices] / 3) * (values[instances] ?? 1);
      // three.js draws the sky onto a cube only once, with a box.
      const isBox = name === "drawElements" && values[vertices] === 36;
      if (page.drawsPixels || isBox) draw.apply(this, values);
    });
  }
}
