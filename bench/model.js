// Inputs, and the plain stride arithmetic against which every library's result is checked.
/** @import { DType, Layout, Values } from "./types.js" */

export const ITEM_BYTES = { uint8: 1, int16: 2, float16: 2, float32: 4, float64: 8 };
export const ARRAY_TYPES = {
  uint8: Uint8Array,
  int16: Int16Array,
  float16: undefined,
  float32: Float32Array,
  float64: Float64Array,
};

/** @param {readonly number[]} shape */
export const countOf = (shape) => shape.reduce((count, size) => count * size, 1);

/**
 * Scrambled whole numbers below 251, which every dtype holds exactly.
 * @param {DType} dtype
 * @param {number[]} shape
 * @returns {Values}
 */
export function sampleValues(dtype, shape, seed = 1) {
  const values = new (ARRAY_TYPES[dtype] ?? Float32Array)(countOf(shape));
  for (let i = 0; i < values.length; i++) values[i] = (Math.imul(i + seed, 0x9e3779b1) >>> 8) % 251;
  return values;
}

/**
 * Scrambled float32 values from 0 to just under 2.
 * @type {(shape: number[], seed: number) => Values}
 */
export const fractions = (shape, seed) => sampleValues("float32", shape, seed).map((x) => x / 128);

/**
 * Random numbers from 0 up to 1, by Lehmer's generator. The same seed gives the same ones.
 * @param {number} seed a positive integer
 */
export function randomSource(seed) {
  const MODULUS = 2 ** 31 - 1;
  let state = (Math.imul(seed, 0x9e3779b1) >>> 2) + 1;
  return () => {
    state = (state * 48271) % MODULUS;
    return state / MODULUS;
  };
}

/**
 * The shape, strides and offset of a layout's view.
 * @param {Pick<Layout, "shape" | "view">} layout
 */
export function geometryOf(layout) {
  let shape = [...layout.shape];
  let strides = shape.map((_, dim) => countOf(shape.slice(dim + 1)));
  let offset = 0;
  for (const [kind, argument] of layout.view) {
    if (kind === "permute") {
      shape = argument.map((dim) => shape[dim]);
      strides = argument.map((dim) => strides[dim]);
    } else if (kind === "flip") {
      offset += (shape[argument] - 1) * strides[argument];
      strides[argument] *= -1;
    } else if (kind === "unfold") {
      const [dim, size, step] = argument;
      shape.push(size);
      strides.push(strides[dim]);
      shape[dim] = Math.floor((shape[dim] - size) / step) + 1;
      strides[dim] *= step;
    } else {
      argument.forEach(([start, stop, step], dim) => {
        offset += start * strides[dim];
        shape[dim] = Math.ceil((Math.min(stop, shape[dim]) - start) / step);
        strides[dim] *= step;
      });
    }
  }
  return { shape, strides, offset };
}

/**
 * Where each element of a layout's view lies in the base, in row-major order.
 * @param {Pick<Layout, "shape" | "view">} layout
 */
export function positionsOf(layout) {
  const { shape, strides, offset } = geometryOf(layout);
  const positions = new Int32Array(countOf(shape));
  positions[0] = offset;
  for (let dim = shape.length - 1, done = 1; dim >= 0; done *= shape[dim--]) {
    for (let i = done; i < done * shape[dim]; i++)
      positions[i] = positions[i - done] + strides[dim];
  }
  return positions;
}

/**
 * Throws unless the values agree to within a relative `tolerance`, plus an absolute `slack`.
 * @param {string} what
 * @param {ArrayLike<number>} actual
 * @param {ArrayLike<number>} expected
 */
export function check(what, actual, expected, tolerance = 0, slack = 0) {
  if (actual.length !== expected.length) {
    throw new Error(`${what} gave ${actual.length} values, not ${expected.length}`);
  }
  for (let i = 0; i < expected.length; i++) {
    if (!(Math.abs(actual[i] - expected[i]) <= slack + tolerance * Math.abs(expected[i]))) {
      throw new Error(`${what} gave ${actual[i]} at position ${i}, not ${expected[i]}`);
    }
  }
}

/**
 * A view step's ranges in NumPy's notation.
 * @param {import("./types.js").Range[]} ranges
 */
export const sliceTexts = (ranges) =>
  ranges.map(([start, stop, step]) => `${start}:${stop === Infinity ? "" : stop}:${step}`);
