// Checking what callers pass. The core checks values; only JavaScript can check their types.
/** @import { Complex, TypedArray } from "../index.js" */
import { badArgument, StridewiseError, show } from "./error.js";
import { devices, dtypes } from "./wasm.js";

/**
 * @param {string} op
 * @param {string} what
 * @param {unknown} value
 */
export function integer(op, what, value) {
  if (Number.isInteger(value)) return /** @type {number} */ (value);
  if (typeof value === "bigint") return Number(value);
  throw badArgument(op, what, "an integer", value);
}

/**
 * @param {string} op
 * @param {string} what
 * @param {unknown} value
 * @param {boolean} fallback for undefined
 */
export function flag(op, what, value, fallback = false) {
  if (value === undefined) return fallback;
  if (typeof value === "boolean") return value;
  throw badArgument(op, what, "true or false", value);
}

/**
 * @param {string} op
 * @param {string} what
 * @param {readonly string[]} names
 * @param {unknown} value
 */
export function oneOf(op, what, names, value) {
  const index = names.indexOf(/** @type {string} */ (value));
  if (index < 0) throw badArgument(op, what, `one of ${names.join(", ")}`, value);
  return index;
}

/** @type {(op: string, value: unknown) => number} */
export const dtypeCode = (op, value) => oneOf(op, "the dtype", dtypes, value);
/** @type {(op: string, value: unknown) => number} */
export const deviceCode = (op, value) => oneOf(op, "the device", devices, value);

/** @type {(value: unknown) => value is object} */
export const isObject = (value) =>
  typeof value === "function" || (typeof value === "object" && value !== null);

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
export function isPlainObject(value) {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  // Not compared with Object.prototype, so that objects from other realms count.
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/**
 * It need not be of this realm.
 * @param {unknown} value
 * @returns {value is Map<unknown, unknown>}
 */
export function isMap(value) {
  return Object.prototype.toString.call(value) === "[object Map]";
}

/**
 * @param {unknown} value
 * @returns {value is Complex}
 */
export function isComplex(value) {
  // A getter could call the library while arguments are half put, so only plain fields count.
  const isPart = (/** @type {string} */ key) =>
    typeof Object.getOwnPropertyDescriptor(value, key)?.value === "number";
  return isPlainObject(value) && isPart("re") && isPart("im");
}

/**
 * @param {unknown} value
 * @returns {value is TypedArray}
 */
export function isTypedArray(value) {
  return ArrayBuffer.isView(value) && "length" in value;
}

/**
 * @param {unknown} value
 * @returns {value is ArrayLike<unknown>}
 */
export function isList(value) {
  return Array.isArray(value) || isTypedArray(value);
}

/** @type {Record<string, unknown>} */
const NO_OPTIONS = Object.freeze({});

/**
 * Refuses a key that is not `known`, since a misspelt option would otherwise do nothing.
 * @param {string} op
 * @param {unknown} value
 * @param {readonly string[]} known
 */
export function optionsOf(op, value, known) {
  if (value === undefined) return NO_OPTIONS;
  const listed = () => `{${known.join(", ")}}`;
  if (!isPlainObject(value)) throw badArgument(op, "the options", `an object, ${listed()}`, value);
  for (const key in value) {
    if (!known.includes(key)) {
      throw new StridewiseError(
        "ARGUMENT",
        `${op}: there is no option ${show(key)}; use ${listed()}`,
      );
    }
  }
  return value;
}

const DEFERRING_FUNCTIONS = ["AsyncFunction", "GeneratorFunction", "AsyncGeneratorFunction"];

/**
 * @param {string} op
 * @param {string} what
 * @param {unknown} value
 * @returns {(...args: unknown[]) => unknown}
 */
export function synchronousFunction(op, what, value) {
  if (typeof value !== "function") throw badArgument(op, what, "a function", value);
  if (DEFERRING_FUNCTIONS.includes(value.constructor?.name)) throw notSynchronous(op);
  return /** @type {(...args: unknown[]) => unknown} */ (value);
}

/**
 * Passes on what a callback returned, unless it is a promise.
 * @template T
 * @param {string} op
 * @param {T} result
 */
export function synchronousResult(op, result) {
  if (!(result instanceof Promise)) return result;
  // Its later failure would only repeat this one, as an unhandled rejection.
  result.catch(() => {});
  throw notSynchronous(op);
}

/** @param {string} op */
function notSynchronous(op) {
  return new StridewiseError(
    "ARGUMENT",
    `${op}: the function is async or a generator, so it would go on after ${op}() has ended; await outside it`,
  );
}

/**
 * The bytes of a buffer, or of just the range that a view covers.
 * @param {string} op
 * @param {unknown} value
 */
export function bytesOf(op, value) {
  const isView = ArrayBuffer.isView(value);
  if (!isView && !/ArrayBuffer]$/.test(Object.prototype.toString.call(value))) {
    throw badArgument(op, "the bytes", "a Uint8Array or an ArrayBuffer", value);
  }
  const source = /** @type {ArrayBufferView | ArrayBuffer} */ (value);
  // A detached buffer has no bytes, and refuses new views.
  if (source.byteLength === 0) return new Uint8Array();
  return isView
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : new Uint8Array(/** @type {ArrayBuffer} */ (source));
}

/**
 * Refuses what follows an op's last argument, which it would otherwise ignore.
 * @param {string} op
 * @param {unknown} extra
 */
export function noMore(op, extra, wayOut = "use another op for that") {
  if (extra === undefined) return;
  const problem = isPlainObject(extra)
    ? `it takes no options, but got {${Object.keys(extra).join(", ")}}`
    : `${show(extra)} is one argument too many`;
  throw new StridewiseError("ARGUMENT", `${op}: ${problem}; ${wayOut}`);
}

/**
 * Refuses options where there are none. Any other value passes, such as the index from `map`.
 * @param {string} op
 * @param {unknown} extra
 */
export function noOptions(op, extra, wayOut = "leave them out") {
  if (isPlainObject(extra) && Object.keys(extra).length > 0) noMore(op, extra, wayOut);
}

/**
 * Checks a list of integers, and copies it.
 * @param {string} op
 * @param {string} what what one of them is
 * @param {ArrayLike<unknown>} list
 */
export function integers(op, what, list) {
  /** @type {number[]} */
  const checked = new Array(list.length);
  for (let i = 0; i < checked.length; i++) checked[i] = integer(op, what, list[i]);
  return checked;
}
