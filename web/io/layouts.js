// Where elements lie in a file. Sizes there may be past any that a tensor could have.
/** @import { Tensor } from "../index.js" */
import { scope } from "../core/scope.js";

/** @typedef {{shape: number[], strides: number[], offset: number}} Layout */

/** @param {number[]} shape */
export function countOf(shape) {
  return shape.includes(0) ? 0 : shape.reduce((product, size) => product * size, 1);
}

/**
 * @param {number[]} shape
 * @param {"C" | "F"} order row-major or column-major
 * @returns {Layout}
 */
export function denseLayout(shape, order) {
  const strides = [...shape];
  let stride = 1;
  for (const dim of order === "F" ? shape.keys() : [...shape.keys()].reverse()) {
    strides[dim] = stride;
    stride = Math.min(stride * Math.max(shape[dim], 1), Number.MAX_SAFE_INTEGER);
  }
  return { shape, strides, offset: 0 };
}

/**
 * The elements from the lowest that a layout reaches to the highest.
 * @param {Layout} layout
 */
export function spanOf({ shape, strides, offset }) {
  if (shape.includes(0)) return { start: 0, length: 0 };
  const span = { start: offset, length: 1 };
  for (const [dim, size] of shape.entries()) {
    span.start += (size - 1) * Math.min(strides[dim], 0);
    span.length += (size - 1) * Math.abs(strides[dim]);
  }
  return span;
}

/**
 * Visits views that make up a tensor in logical order, each in a scope of its own. None is empty.
 * @param {Tensor} tensor
 * @param {number} mostBytes
 * @param {(piece: Tensor) => void} visit
 */
export function inPieces(tensor, mostBytes, visit) {
  const { nbytes, shape } = tensor;
  if (nbytes <= mostBytes) {
    if (nbytes > 0) scope(() => void visit(tensor));
    return;
  }
  const dim = shape.findIndex((size) => size > 1);
  const step = Math.max(1, Math.floor((mostBytes / nbytes) * shape[dim]));
  for (let start = 0; start < shape[dim]; start += step) {
    const length = Math.min(step, shape[dim] - start);
    scope(() => inPieces(tensor.detach().narrow(dim, start, length), mostBytes, visit));
  }
}
