// Checking the fields of another library's array.
/** @import { DType } from "../index.js" */
import { integer, isTypedArray } from "../core/arguments.js";
import { badArgument, StridewiseError } from "../core/error.js";
import { isTensor } from "../core/handle.js";
import { fromBytes, itemSizes } from "../index.js";

/**
 * Another library's object, whose fields are yet to be checked.
 * @param {string} op
 * @param {unknown} value
 * @param {string} fields what it should have, as in "{data, width, height}"
 */
export function fieldsOf(op, value, fields) {
  if (typeof value !== "object" || value === null || isTensor(value)) {
    throw badArgument(op, "the argument", `an object with ${fields}`, value);
  }
  return /** @type {Record<string, unknown>} */ (value);
}

/**
 * @param {string} op
 * @param {string} what
 * @param {unknown} value
 * @param {number} [least]
 * @returns {number[]}
 */
export function integers(op, what, value, least = Number.NEGATIVE_INFINITY) {
  if (!Array.isArray(value) && !isTypedArray(value)) {
    throw badArgument(op, what, "an array of integers", value);
  }
  return Array.from(/** @type {ArrayLike<unknown>} */ (value), (entry) => {
    const number = integer(op, `each entry of ${what}`, entry);
    if (number < least) throw badArgument(op, `each entry of ${what}`, `${least} or more`, entry);
    return number;
  });
}

/**
 * Copies elements as they are, after checking that they fill the shape.
 * @param {string} op
 * @param {Uint8Array} bytes
 * @param {DType} dtype
 * @param {number[]} shape
 */
export function denseTensor(op, bytes, dtype, shape) {
  const needed = shape.reduce((product, size) => product * size, itemSizes[dtype]);
  if (needed === bytes.length) return fromBytes(bytes, { dtype, shape });
  const message = `${op}: ${dtype} [${shape.join(", ")}] takes ${needed} bytes, but the data has ${bytes.length}`;
  throw new StridewiseError("SHAPE", message);
}
