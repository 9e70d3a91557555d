// An array's first values in logical order, without loading the array.
/** @import { DType, Scalar } from "../index.js" */
/** @import { Incoming } from "../io/incoming.js" */
import { addressesOf, empty, fromBytes, itemSizes, scope } from "../index.js";
import { gather, skip } from "../io/source.js";

const MOST_VALUES = 6;

/**
 * Where the first values lie in the file, counted in elements. They rise only in row-major order.
 * @param {Incoming["info"]} info
 */
function firstPositions({ shape, order }) {
  const meta = /** @type {const} */ ({ device: "meta", dtype: "uint8" });
  const { strides } = order === "F" ? empty(shape.toReversed(), meta).T : empty(shape, meta);
  const corner = [...shape];
  for (let dim = shape.length - 1, wanted = MOST_VALUES; dim >= 0; dim--) {
    corner[dim] = Math.min(shape[dim], wanted);
    wanted = Math.ceil(wanted / Math.max(corner[dim], 1));
  }
  return [...addressesOf({ shape: corner, strides, offset: 0 }).subarray(0, MOST_VALUES)];
}

/**
 * @param {Incoming} incoming
 * @param {DType} dtype
 * @returns {Scalar[]}
 */
export function preview({ info, stream, bigEndian }, dtype) {
  const size = itemSizes[dtype];
  const partSize = dtype.startsWith("complex") ? size / 2 : size;
  return scope(() => {
    const positions = firstPositions(info);
    /** @type {Scalar[]} */
    const values = [];
    let next = 0;
    for (const position of positions.toSorted((a, b) => a - b)) {
      skip(stream, (position - next) * size);
      next = position + 1;
      const bytes = gather(stream, size);
      for (let at = 0; bigEndian && at < size; at += partSize)
        bytes.subarray(at, at + partSize).reverse();
      values[positions.indexOf(position)] = fromBytes(bytes, { dtype }).item();
    }
    return values;
  });
}
