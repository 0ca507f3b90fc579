// The peer of benchmark C. Prints "peer POINTS SECONDS", the median of three runs.
import { createRequire } from "node:module";

/** @type {new (options: {shape: number[], radius: number, tries: number}) => {fill(): number[][]}} */
const Sampler = createRequire(import.meta.url)("fast-2d-poisson-disk-sampling");

const runs = [0, 1, 2].map(() => {
  const start = performance.now();
  const points = new Sampler({ shape: [1200, 1200], radius: 1, tries: 8 }).fill().length;
  return { points, seconds: (performance.now() - start) / 1000 };
});
const { points, seconds } = runs.sort((a, b) => a.seconds - b.seconds)[1];
console.log(`peer ${points} ${seconds}`);
