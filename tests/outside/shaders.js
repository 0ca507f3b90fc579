// Runs the shipped shader includes in headless Chromium. HLSL gets there by glslang and SPIRV-Cross.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { root, withPage } from "../../scripts/browser.js";

/**
 * @typedef {object} Probe One vertex shader, run once for each case.
 * @property {string | string[]} include Files of bindings/shaders, without their extensions.
 * @property {string} [define] A macro that only the GLSL has.
 * @property {string} body GLSL that sets the vec4 `result`. It serves as HLSL too, so it builds
 *   vectors from all their components, and passes a texture as TEXTURE(name), or two as TEXTURE2.
 * @property {Record<string, number[][]>} inputs Up to 16 vec4 variables, with a value a case.
 * @property {Record<string, {columns: number, rows: number, values: number[]}>} [textures] RGBA
 *   floats, with the first row at v = 0; filtered bilinearly and clamped.
 */

/**
 * @template T
 * @param {(folder: string) => T} job
 */
function inTempFolder(job) {
  const folder = mkdtempSync(path.join(tmpdir(), "strew-"));
  try {
    return job(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * The JSON that a C++ test gives to RecordProperty("cases", ...).
 * @param {string} area Such as "trails".
 * @param {string} name Such as "Bend.KeepsItsDistanceToThePivot".
 */
export function recordedCases(area, name) {
  return inTempFolder((folder) => {
    const report = path.join(folder, "report.json");
    execFileSync(path.join(root, "build", "bin", `strew_${area}_tests`), [
      `--gtest_filter=${name}`,
      `--gtest_output=json:${report}`,
    ]);
    return JSON.parse(JSON.parse(readFileSync(report, "utf8")).testsuites[0].testsuite[0].cases);
  });
}

/** @param {string} name */
const shipped = (name) => readFileSync(path.join(root, "bindings", "shaders", name), "utf8");

/** @param {Probe} probe */
function fromGlsl({ include, define, body, inputs, textures = {} }) {
  return [
    "#version 300 es",
    "#define TEXTURE(name) name",
    "#define TEXTURE2(first, second) first, second",
    define ? `#define ${define}` : "",
    ...[include].flat().map((name) => shipped(`${name}.glsl`)),
    ...Object.keys(textures).map((name) => `uniform highp sampler2D ${name};`),
    ...Object.keys(inputs).map((name, i) => `layout(location = ${i}) in vec4 ${name};`),
    `out vec4 result;\nvoid main() {\n${body}\n}`,
  ].join("\n");
}

/** @param {Probe} probe */
function fromHlsl({ include, body, inputs, textures = {} }) {
  const parameters = Object.keys(inputs).map((name, i) => `float4 ${name} : TEXCOORD${i}`);
  const source = [
    ...[include].flat().map((name) => shipped(`${name}.hlsl`)),
    "#define mat3 float3x3",
    "#define TEXTURE2(first, second) first, second, probe_sampler",
    ...[2, 3, 4].map((size) => `#define vec${size} float${size}`),
    "#define TEXTURE(name) name, probe_sampler",
    "SamplerState probe_sampler;",
    ...Object.keys(textures).map((name) => `Texture2D ${name};`),
    `void main(${parameters.join(", ")}, out float4 result : COLOR0) {\n${body}\n}`,
  ].join("\n");
  return inTempFolder((folder) => {
    /** @param {string} program @param {string} words */
    const run = (program, words) =>
      execFileSync(program, words.split(" "), { cwd: folder, encoding: "utf8" });
    writeFileSync(path.join(folder, "probe.hlsl"), source);
    run("glslangValidator", "-D -V -S vert -e main --auto-map-bindings -o probe.spv probe.hlsl");
    return run("spirv-cross", "probe.spv --es --version 300 --rename-interface-variable out 0 result");
  });
}

/**
 * Runs in the page.
 * @param {Probe & {source: string}} probe
 */
function runInPage({ source, inputs, textures = {} }) {
  const gl = document.createElement("canvas").getContext("webgl2");
  if (!gl?.getExtension("OES_texture_float_linear")) throw new Error("no float textures");
  const program = gl.createProgram();
  /** @param {number} stage @param {string} text */
  const attach = (stage, text) => {
    const shader = /** @type {WebGLShader} */ (gl.createShader(stage));
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) {
      throw new Error(`${gl.getShaderInfoLog(shader)}`);
    }
    gl.attachShader(program, shader);
  };
  attach(gl.VERTEX_SHADER, source);
  attach(gl.FRAGMENT_SHADER, "#version 300 es\nvoid main() {}");
  gl.transformFeedbackVaryings(program, ["result"], gl.SEPARATE_ATTRIBS);
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    throw new Error(`${gl.getProgramInfoLog(program)}`);
  }
  gl.useProgram(program);

  for (let unit = 0; unit < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); ++unit) {
    const uniform = gl.getActiveUniform(program, unit)?.name ?? "";
    const name = uniform.replace(/^SPIRV_Cross_Combined|(probe_sampler|SPIRV_Cross_\w+)$/g, "");
    const { columns, rows, values } = textures[name];
    const texels = new Float32Array(values);
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, columns, rows, 0, gl.RGBA, gl.FLOAT, texels);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
    gl.uniform1i(gl.getUniformLocation(program, uniform), unit);
  }
  Object.values(inputs).forEach((values, location) => {
    const padded = values.flatMap((value) => [...value, 0, 0, 0].slice(0, 4));
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(padded), gl.STATIC_DRAW);
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, 4, gl.FLOAT, false, 0, 0);
  });

  const cases = Object.values(inputs)[0].length;
  const results = new Float32Array(4 * cases).fill(NaN);
  gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, gl.createBuffer());
  gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, results, gl.STREAM_READ);
  gl.enable(gl.RASTERIZER_DISCARD);
  gl.beginTransformFeedback(gl.POINTS);
  gl.drawArrays(gl.POINTS, 0, cases);
  gl.endTransformFeedback();
  gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, results);
  return Array.from({ length: cases }, (_, i) => Array.from(results.subarray(4 * i, 4 * i + 4)));
}

/**
 * Runs each probe in both languages, in one browser.
 * @param {Probe[]} probes
 * @returns {Promise<{glsl: number[][], hlsl: number[][]}[]>} For each probe, `result` by case.
 */
export function runShaders(probes) {
  return withPage({}, async (page) => {
    const all = [];
    for (const probe of probes) {
      // As text, which crosses to the page far faster than many small arrays do.
      /** @param {string} source @returns {Promise<number[][]>} */
      const run = (source) => page.evaluate(`(${runInPage})(${JSON.stringify({ ...probe, source })})`);
      all.push({ glsl: await run(fromGlsl(probe)), hlsl: await run(fromHlsl(probe)) });
    }
    return all;
  });
}

/**
 * The largest difference from `expected`, over the components that it has. NaN if any is NaN.
 * @param {number[][]} results
 * @param {number[][]} expected
 */
export function worstDifference(results, expected) {
  return expected
    .flatMap((values, i) => values.map((value, k) => Math.abs(value - results[i][k])))
    .reduce((worst, difference) => Math.max(worst, difference));
}
