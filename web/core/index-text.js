// An index given as an array becomes text, so that the core has one index language to parse.
import { integer } from "./arguments.js";
import { badArgument } from "./error.js";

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

/**
 * @param {string} op
 * @param {unknown} part
 */
function partText(op, part) {
  if (part === null) return "None";
  if (typeof part === "string" && part.trim() !== "") return part;
  if (!Array.isArray(part)) return digits(op, part);
  if (part.length > 3) throw badArgument(op, "a range", "[start, stop, step]", part);
  return [0, 1, 2]
    .map((i) => (part[i] === undefined || part[i] === null ? "" : digits(op, part[i])))
    .join(":");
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
  return Array.from(index, (part) => partText(op, part)).join(", ");
}
