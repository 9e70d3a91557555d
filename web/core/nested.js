// Flattens the nested arrays that tensor() takes into one typed array that loses nothing.
/** @import { DType, Scalar } from "../index.js" */
import { isComplex, isList } from "./arguments.js";
import { dtypeOfArray } from "./elements.js";
import { badArgument, StridewiseError, show } from "./error.js";
import { isTensor } from "./handle.js";
import { scratch } from "./wasm.js";

/** Past this many entries in arrays, an engine ends the process instead of throwing. */
export const MOST_ARRAY_ENTRIES = 2 ** 26;

/**
 * The shape that the first entry at each depth suggests.
 * @param {unknown} data
 */
function probe(data) {
  const shape = [];
  for (let level = data; isList(level); level = level[0]) {
    if (shape.push(level.length) > scratch.maxRank) {
      const message = `tensor: the arrays nest more than ${scratch.maxRank} deep, or contain themselves; flatten some`;
      throw new StridewiseError("SHAPE", message);
    }
  }
  if (shape.reduce((count, size) => count * Math.max(size, 1), 1) > MOST_ARRAY_ENTRIES) {
    const message = `tensor: shape [${shape.join(", ")}] is too large to come as nested arrays; pass a typed array`;
    throw new StridewiseError("OUT_OF_MEMORY", message);
  }
  return shape;
}

/**
 * @param {unknown} data
 * @param {number[]} shape
 */
function collect(data, shape) {
  /** @type {unknown[]} */
  const values = [];
  /** @type {number[]} */
  const path = [];
  /** @type {Set<DType | undefined>} */
  const rowDtypes = new Set();
  /** @type {(level: unknown, dim: number) => void} */
  const visit = (level, dim) => {
    const length = isList(level) ? level.length : undefined;
    if (length !== shape[dim]) {
      const wanted = dim < shape.length ? `an array of ${shape[dim]}` : "a single value";
      const where = `data[${path.slice(0, dim).join("][")}]`;
      throw new StridewiseError(
        "SHAPE",
        `tensor: the data is ragged: ${where} is ${show(level)}, not ${wanted} like the first; pad the rows`,
      );
    }
    if (length === undefined) values.push(level);
    if (dim === shape.length - 1) rowDtypes.add(dtypeOfArray(level));
    for (let i = 0; i < (length ?? 0); i++) {
      path[dim] = i;
      visit(/** @type {ArrayLike<unknown>} */ (level)[i], dim + 1);
    }
  };
  visit(data, 0);
  return {
    values: /** @type {Scalar[]} */ (values),
    rowDtype: rowDtypes.size === 1 ? [...rowDtypes][0] : undefined,
  };
}

/**
 * The dtype that the values have by themselves.
 * @param {unknown[]} values
 * @returns {DType}
 */
function naturalDtype(values) {
  const found = { number: values.length === 0, bigint: false, complex: false };
  for (const value of values) {
    if (typeof value === "number") found.number = true;
    else if (typeof value === "bigint") found.bigint = true;
    else if (isComplex(value)) found.complex = true;
    else if (isTensor(value))
      throw new StridewiseError(
        "ARGUMENT",
        "tensor: the data holds a tensor; join tensors with stack() or cat(), and copy one with clone()",
      );
    else if (typeof value !== "boolean")
      throw badArgument("tensor", "a value", "a number, bigint, boolean or {re, im}", value);
  }
  if (found.complex) return "complex64";
  if (found.number) return "float32";
  return found.bigint ? "int64" : "bool";
}

/**
 * The values in nested arrays, in order.
 * @param {unknown} data
 */
export const leavesOf = (data) => collect(data, probe(data)).values;

/**
 * How deep arrays nest.
 * @param {unknown} data
 */
export const rankOf = (data) => probe(data).length;

/**
 * A double that rounds to any narrower float just as the bigint itself would.
 * @param {bigint} value
 */
function roundToOdd(value) {
  const excess = BigInt(Math.max(value.toString(2).length - 52, 0));
  const kept = value >> excess;
  return Number((kept << excess === value ? kept : kept | 1n) << excess);
}

/**
 * @param {Scalar[]} values
 * @param {DType} dtype of 64-bit integers
 */
function asBigInts(values, dtype) {
  const Type = dtype === "uint64" ? BigUint64Array : BigInt64Array;
  const array = new Type(values.length);
  values.forEach((value, i) => {
    const whole =
      typeof value === "number" ? Math.trunc(value) : /** @type {bigint | boolean} */ (value);
    const finite = typeof whole !== "number" || Number.isFinite(whole);
    if (finite) array[i] = BigInt(whole);
    if (!finite || array[i] !== BigInt(whole))
      throw badArgument("tensor", "a value", `within the range of ${dtype}`, value);
  });
  return array;
}

/**
 * @param {unknown} data
 * @param {DType} [wanted] by default, that of the rows if they are all typed arrays of one type
 */
export function flattenNested(data, wanted) {
  const shape = probe(data);
  const { values, rowDtype } = collect(data, shape);
  const natural = naturalDtype(values);
  const dtype = wanted ?? rowDtype ?? natural;
  if (natural === "complex64") {
    const parts = new Float64Array(2 * values.length);
    values.forEach((value, i) => {
      parts.set(isComplex(value) ? [value.re, value.im] : [Number(value)], 2 * i);
    });
    return { shape, dtype, array: parts, from: /** @type {DType} */ ("complex128") };
  }
  if (dtype.endsWith("int64"))
    return { shape, dtype, array: asBigInts(values, dtype), from: dtype };
  const array = new Float64Array(values.length);
  const roundsAgain = dtype !== "float64" && dtype !== "complex128";
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    array[i] = roundsAgain && typeof value === "bigint" ? roundToOdd(value) : Number(value);
  }
  return { shape, dtype, array, from: /** @type {DType} */ ("float64") };
}
