// The keys and plain values of a checkpoint as text, and the paths that keys join into.
/** @import { Interpreter } from "./interpreter.js" */
import { Global, Instance } from "../pickle/values.js";
import { latin1 } from "../source.js";

/** Longer text is no key in a name, and no value in the metadata. */
export const LONGEST_TEXT = 1000;
const LONGEST_TUPLE_KEY = 16;

/** Python gives an exponent, of two digits or more, outside 1e-4 to 1e16. @param {number} value */
function floatText(value) {
  if (Number.isNaN(value)) return "nan";
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  const size = Math.abs(value);
  if (size === Infinity) return `${sign}inf`;
  if (size >= 1e16 || (size > 0 && size < 1e-4)) {
    return value.toExponential().replace(/(?<=e[+-])\d$/, "0$&");
  }
  return sign + (Number.isInteger(size) ? size.toFixed(1) : size);
}

/**
 * A plain value as Python's `str` writes it, or undefined for any other.
 * @param {unknown} value
 */
export function textOf(value) {
  if (typeof value === "string") return value.length <= LONGEST_TEXT ? value : undefined;
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") return floatText(value);
  if (typeof value === "boolean") return value ? "True" : "False";
  if (value instanceof Global) return value.name;
  return value === null ? "None" : undefined;
}

/**
 * Bytes go by their text, and an object that is made of one value, as an enum's member is, by that.
 * @param {unknown} key
 */
function keyText(key) {
  if (key instanceof Uint8Array) return key.length <= LONGEST_TEXT ? latin1(key) : undefined;
  if (key instanceof Instance) return key.args.length === 1 ? textOf(key.args[0]) : undefined;
  if (!Array.isArray(key) || key.length > LONGEST_TUPLE_KEY) return textOf(key);
  if (key.some((part) => textOf(part) === undefined)) return undefined;
  const parts = key.map((part) => (typeof part === "string" ? `'${part}'` : textOf(part)));
  return `(${parts.join(", ")}${parts.length === 1 ? "," : ""})`;
}

/**
 * The path of a container's entry. A key that is no plain value, such as a tensor, gives way to its
 * position.
 * @param {Interpreter} reader
 * @param {string | null} path the container's, or null for the saved value itself
 * @param {Map<unknown, unknown> | readonly unknown[]} container
 * @param {unknown} key
 * @param {number} position
 */
export function stepTo({ meaningOf }, path, container, key, position) {
  const step = (container instanceof Map ? keyText(meaningOf(key)) : undefined) ?? `${position}`;
  return path === null ? step : `${path}.${step}`;
}
