// Nested arrays in the place of tensors.
/** @import { DType } from "../index.js" */
import { integer } from "../core/arguments.js";
import { dtypeOfArray } from "../core/elements.js";
import { StridewiseError } from "../core/error.js";
import { isTensor } from "../core/handle.js";
import { leavesOf, rankOf } from "../core/nested.js";
import { tensor } from "../from-data.js";

/**
 * Runs `make`, and puts the op's name on what it refuses. An array with no shape, such as a ragged
 * one, is a bad argument to the op: SHAPE would say that two operands do not fit each other.
 * @template T
 * @param {string} op
 * @param {() => T} make
 */
function madeFor(op, make) {
  try {
    return make();
  } catch (error) {
    if (!(error instanceof StridewiseError)) throw error;
    const code = error.code === "SHAPE" ? "ARGUMENT" : error.code;
    throw new StridewiseError(code, error.message.replace(/^tensor:/, `${op}:`));
  }
}

/** @param {unknown} value */
const isWhole = (value) => Number.isInteger(value) || typeof value === "bigint";
/** @param {unknown} value */
const isBoolean = (value) => typeof value === "boolean";

/**
 * Integers become int64, and booleans a mask where one is allowed.
 * @param {string} op
 * @param {unknown} data
 * @param {boolean} allowsMask
 */
export function indicesFrom(op, data, allowsMask) {
  return madeFor(op, () => {
    if (dtypeOfArray(data)?.includes("int")) return tensor(data);
    const leaves = leavesOf(data);
    if (allowsMask && leaves.length > 0 && leaves.every(isBoolean)) return tensor(data);
    for (const leaf of leaves) integer(op, "an index", leaf);
    return tensor(data, { dtype: "int64" });
  });
}

/**
 * A dtype of the same kind with room for any ordinary number.
 * @param {DType | undefined} dtype
 * @returns {DType | undefined}
 */
export function roomyDtype(dtype) {
  if (dtype === "float16" || dtype === "bfloat16") return "float32";
  return dtype?.includes("int") && dtype !== "uint64" ? "int64" : dtype;
}

/**
 * Labels with as many dims as their logits are probabilities, and any others are classes.
 * @param {string} op
 * @param {unknown} labels
 * @param {unknown} logits
 */
export function areProbabilities(op, labels, logits) {
  return madeFor(op, () => rankOf(labels) === (isTensor(logits) ? logits.ndim : rankOf(logits)));
}

/**
 * As one number does, numbers in an array take the dtype of the tensor that they meet, unless they
 * are of a higher kind: fractions beside integers. A typed array has a dtype of its own.
 * @param {string} op
 * @param {unknown} data
 * @param {DType | undefined} beside
 */
export function valuesFrom(op, data, beside) {
  return madeFor(op, () => {
    if (!beside || dtypeOfArray(data)) return tensor(data);
    const leaves = leavesOf(data);
    const isMask = leaves.length > 0 && leaves.every(isBoolean);
    const fits = beside.includes("int")
      ? leaves.every(isWhole)
      : beside.startsWith("complex") || leaves.every((leaf) => typeof leaf !== "object");
    return tensor(data, fits && !isMask ? { dtype: beside } : undefined);
  });
}
