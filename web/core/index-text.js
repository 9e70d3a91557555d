// An index given as an array becomes text, so that the core has one index language to parse.
import { integer } from "./arguments.js";
import { badArgument } from "./error.js";

/** The way out for a caller who gave an index's parts one by one. */
export const ONE_INDEX = 'write the parts as one index, as in "1:3, 0" or [[1, 3], 0]';

/**
 * @param {string} op
 * @param {unknown} value
 */
function digits(op, value) {
  const number = integer(op, "an index", value);
  return Number.isSafeInteger(number)
    ? `${number}`
    : `${Math.sign(number) * Number.MAX_SAFE_INTEGER}`;
}

/** @type {(op: string, value: unknown) => string} */
const bound = (op, value) => (value === undefined || value === null ? "" : digits(op, value));

/**
 * @param {string} op
 * @param {unknown} part
 */
function partText(op, part) {
  if (part === null) return "None";
  if (typeof part === "string" && part.trim() !== "") return part;
  if (!Array.isArray(part)) return digits(op, part);
  if (part.length > 3) throw badArgument(op, "a range", "[start, stop, step]", part);
  return `${bound(op, part[0])}:${bound(op, part[1])}:${bound(op, part[2])}`;
}

/**
 * @param {string} op
 * @param {unknown} index
 */
export function indexText(op, index) {
  if (typeof index === "string") return index;
  if (typeof index === "number" || typeof index === "bigint") return digits(op, index);
  if (!Array.isArray(index) || index.length > 1000) {
    throw badArgument(op, "the index", 'a string such as "1:, ::2", or an array of parts', index);
  }
  let text = "";
  for (const part of index) text += `${partText(op, part)},`;
  return text;
}
