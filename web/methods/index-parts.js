// An index as the core takes it: four integers a part, as src/layout/index.h says.
import { integer, isList } from "../core/arguments.js";
import { badArgument, StridewiseError } from "../core/error.js";
import { isTensor } from "../core/handle.js";
import { putText } from "../core/marshal.js";
import { check, core, heap, INTS, scratch } from "../core/wasm.js";

const [INTEGER, RANGE, NEW_AXIS, , TENSOR] = [0, 1, 2, 3, 4];
const OPEN = Number.NaN;

/**
 * Has the core parse text into the scratch integers, and returns how many that took.
 * @param {string} op
 * @param {string} text
 */
export function putIndexText(op, text) {
  return check(core.parse_index(putText(op, text)), op);
}

/**
 * @param {string} op
 * @param {unknown} part
 * @returns {Iterable<number>}
 */
function basicPart(op, part) {
  if (part === null) return [NEW_AXIS, OPEN, OPEN, OPEN];
  if (typeof part !== "string" || part.trim() === "")
    return [INTEGER, integer(op, "an index", part), OPEN, OPEN];
  const count = putIndexText(op, part);
  return heap.f64.slice(INTS, INTS + count);
}

/**
 * @param {string} op
 * @param {unknown[]} range
 */
function rangePart(op, range) {
  if (range.length > 3) {
    throw badArgument(op, "a range", "[start, stop, step] (index() takes lists of indices)", range);
  }
  const bounds = [range[0], range[1], range[2]];
  return [
    RANGE,
    ...bounds.map((at) => ((at ?? null) === null ? OPEN : integer(op, "an index", at))),
  ];
}

/**
 * @param {string} op
 * @param {readonly unknown[]} parts
 * @param {(part: unknown) => Iterable<number>} read
 */
function joinParts(op, parts, read) {
  const mostParts = 2 * scratch.maxRank + 1;
  const ints = [];
  for (let i = 0; i < parts.length; i++) {
    if (ints.push(...read(parts[i])) <= 4 * mostParts) continue;
    const message = `${op}: the index has over ${mostParts} parts, more than any tensor can take`;
    throw new StridewiseError("INDEX", message);
  }
  return ints;
}

/**
 * The index of `slice` and `set`, in which an inner array is a range.
 * @param {string} op
 * @param {unknown} index
 */
export function sliceInts(op, index) {
  if (index === "") return [];
  const isOnePart = ["string", "number", "bigint"].includes(typeof index) || isTensor(index);
  if (!isOnePart && !(Array.isArray(index) && index.length <= 1000)) {
    throw badArgument(op, "the index", 'a string such as "1:, ::2", or an array of parts', index);
  }
  return joinParts(op, Array.isArray(index) ? index : [index], (part) => {
    if (!isTensor(part)) return Array.isArray(part) ? rangePart(op, part) : basicPart(op, part);
    const other = op === "set" ? "indexPut_(parts, value)" : "index(...parts), which copies";
    const message = `${op}: a tensor cannot be part of a slice; use ${other}`;
    throw new StridewiseError("ARGUMENT", message);
  });
}

/**
 * The index of `index` and its kin, in which an inner array is a list of indices or a mask.
 * @param {string} op
 * @param {unknown} index
 * @param {(part: unknown) => void} takeTensor gets each tensor or array, in order
 */
export function indexInts(op, index, takeTensor) {
  return joinParts(op, Array.isArray(index) ? index : [index], (part) => {
    if (!isTensor(part) && !isList(part)) return basicPart(op, part);
    takeTensor(part);
    return [TENSOR, OPEN, OPEN, OPEN];
  });
}
