// An array's first values in logical order, without loading the array.
/** @import { DType, Scalar, Tensor } from "../index.js" */
/** @import { Incoming } from "../io/incoming.js" */
import { scope } from "../index.js";
import { readView } from "../io/partial.js";

const MOST_VALUES = 6;

/**
 * The smallest view that starts with those values.
 * @param {Tensor} whole
 */
function cornerOf(whole) {
  let corner = whole;
  for (let dim = whole.ndim - 1, wanted = MOST_VALUES; dim >= 0; dim--) {
    const length = Math.min(whole.shape[dim], wanted);
    corner = corner.narrow(dim, 0, length);
    wanted = Math.ceil(wanted / Math.max(length, 1));
  }
  return corner;
}

/**
 * @param {Incoming} incoming
 * @param {DType} dtype
 */
export function preview(incoming, dtype) {
  return scope(() => {
    const values = readView(incoming, dtype, cornerOf).flatten().toArray();
    return /** @type {Scalar[]} */ (values).slice(0, MOST_VALUES);
  });
}
