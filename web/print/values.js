// A tensor's values in NumPy's brackets. Only those that are shown are read, and nothing is allocated.
/** @import { Complex, DType, Scalar } from "../index.js" */
/** @import { FloatStyle } from "./floats.js" */
import { StridewiseError } from "../core/error.js";
import { alignRight, formatFloats } from "./floats.js";

/**
 * The options of NumPy's `array2string`.
 * @typedef {object} Arrangement
 * @property {number} [threshold] the most elements that are shown in full
 * @property {number} [edgeItems] how many are shown at each end of a dim, past the threshold
 * @property {number} [lineWidth]
 * @property {string} [prefix]
 * @property {string} [suffix]
 * @property {string} [separator]
 */

/** NumPy has no such bound, and would show 6^16 elements of a large tensor of rank 16. */
const MOST_SHOWN = 2000;
const MOST_IN_FULL = 1_000_000;
const GAP = null;

/**
 * For each dim, the indices to show, with a GAP where some are left out.
 * @param {number[]} shape
 * @param {Arrangement} style
 */
function shownIndices(shape, { threshold = 1000, edgeItems = 3 }) {
  const numel = shape.reduce((count, size) => count * size, 1);
  const elide = numel > threshold;
  if (!elide && numel > MOST_IN_FULL) {
    const message = `toString: ${numel} elements are over the limit of ${MOST_IN_FULL} to print in full; lower the threshold, or print a slice`;
    throw new StridewiseError("ARGUMENT", message);
  }
  const upTo = (/** @type {number} */ count) => [...Array(count).keys()];
  /** @type {(number | null)[][]} */
  const shown = [];
  for (let dim = shape.length, count = 1; dim-- > 0; ) {
    const size = shape[dim];
    const edges = elide && size > 2 * edgeItems;
    count *= edges ? 2 * edgeItems : size;
    if (elide && count > MOST_SHOWN && size > 1) shown[dim] = [0, GAP];
    else if (!edges) shown[dim] = upTo(size);
    else shown[dim] = [...upTo(edgeItems), GAP, ...upTo(edgeItems).map((i) => i - edgeItems)];
  }
  return shown;
}

/**
 * Texts of one width.
 * @param {Scalar[]} values
 * @param {DType} dtype
 * @param {FloatStyle} [style]
 */
export function formatElements(values, dtype, style) {
  if (dtype.includes("int")) return alignRight(values.map(String));
  if (dtype.includes("float")) return formatFloats(/** @type {number[]} */ (values), dtype, style);
  if (dtype === "bool") {
    const words = values.map((value) => (value ? "True" : "False"));
    return alignRight(words, "False".length);
  }
  /** @param {keyof Complex} part */
  const parts = (part) => values.map((value) => /** @type {Complex} */ (value)[part]);
  const imaginary = formatFloats(parts("im"), dtype, style, "+", "j");
  return formatFloats(parts("re"), dtype, style).map((real, i) => real + imaginary[i]);
}

/**
 * @param {number[]} shape
 * @param {DType} dtype
 * @param {(index: number[]) => Scalar} read
 * @param {Arrangement & FloatStyle} [style]
 * @param {typeof formatElements} [format] gives the text of each element that is shown
 */
export function formatValues(shape, dtype, read, style = {}, format = formatElements) {
  const { lineWidth = 75, prefix = "tensor(", suffix = ")", separator = ", " } = style;
  if (shape.includes(0)) return `${prefix}[]${suffix}`;
  const rank = shape.length;
  const shown = shownIndices(shape, style);
  /** @type {(index: number[]) => Scalar[]} */
  const collect = (index) =>
    shown[index.length]?.flatMap((i) => (i === GAP ? [] : collect([...index, i]))) ?? [read(index)];
  const words = format(collect([]), dtype, style);
  if (rank === 0) return prefix + words[0].trimStart() + suffix;

  let next = 0;
  /** @type {(dim: number) => string} */
  const nest = (dim) => {
    if (dim === rank) return words[next++];
    const indent = " ".repeat(prefix.length + dim + 1);
    const lineEnd = separator.trimEnd();
    const entries = shown[dim].map((i) => (i === GAP ? "..." : nest(dim + 1)));
    if (dim < rank - 1) return `[${entries.join(lineEnd + "\n".repeat(rank - dim - 1) + indent)}]`;
    // Each line leaves room for every closing bracket.
    const room = lineWidth - indent.length - rank - suffix.length;
    const lines = [entries[0]];
    for (const entry of entries.slice(1)) {
      const longer = `${lines.at(-1)}${separator}${entry}`;
      if (longer.length > room) lines.push(entry);
      else lines[lines.length - 1] = longer;
    }
    const ended = lines.map((line, i) =>
      i < lines.length - 1 ? (line + separator).trimEnd() : line,
    );
    return `[${ended.join(`\n${indent}`)}]`;
  };
  return prefix + nest(0) + suffix;
}
