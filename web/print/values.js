// A tensor's values in NumPy's brackets. Only those that are shown are read, and nothing is allocated.
/** @import { Complex, DType, Scalar } from "../index.js" */
import { alignRight, formatFloats } from "./floats.js";

const PREFIX = "tensor(";
const LINE_WIDTH = 75;
const MOST_IN_FULL = 1000;
/** NumPy has no such bound, and would show 6^16 elements of a large tensor of rank 16. */
const MOST_SHOWN = 2000;
const GAP = null;

/**
 * For each dim, the indices to show, with a GAP where some are left out.
 * @param {number[]} shape
 */
function shownIndices(shape) {
  const elide = shape.reduce((count, size) => count * size, 1) > MOST_IN_FULL;
  /** @type {(number | null)[][]} */
  const shown = [];
  for (let dim = shape.length, count = 1; dim-- > 0; ) {
    const size = shape[dim];
    const edges = elide && size > 6;
    count *= edges ? 6 : size;
    if (count > MOST_SHOWN && size > 1) shown[dim] = [0, GAP];
    else shown[dim] = edges ? [0, 1, 2, GAP, -3, -2, -1] : [...Array(size).keys()];
  }
  return shown;
}

/**
 * @param {Scalar[]} values
 * @param {DType} dtype
 * @param {number} rank
 */
function formatElements(values, dtype, rank) {
  if (dtype.includes("int")) return alignRight(values.map(String));
  if (dtype.includes("float")) return formatFloats(/** @type {number[]} */ (values), dtype);
  if (dtype === "bool") {
    const words = values.map((value) => (value ? "True" : "False"));
    return alignRight(words, rank > 0 ? "False".length : 0);
  }
  /** @param {keyof Complex} part */
  const parts = (part) => values.map((value) => /** @type {Complex} */ (value)[part]);
  const imaginary = formatFloats(parts("im"), dtype, "+", "j");
  return formatFloats(parts("re"), dtype).map((real, i) => real + imaginary[i]);
}

/**
 * @param {number[]} shape
 * @param {DType} dtype
 * @param {(index: number[]) => Scalar} read
 */
export function formatValues(shape, dtype, read) {
  if (shape.includes(0)) return `${PREFIX}[])`;
  const rank = shape.length;
  const shown = shownIndices(shape);
  /** @type {(index: number[]) => Scalar[]} */
  const collect = (index) =>
    shown[index.length]?.flatMap((i) => (i === GAP ? [] : collect([...index, i]))) ?? [read(index)];
  const words = formatElements(collect([]), dtype, rank);

  let next = 0;
  /** @type {(dim: number) => string} */
  const nest = (dim) => {
    if (dim === rank) return words[next++];
    const indent = " ".repeat(PREFIX.length + dim + 1);
    const entries = shown[dim].map((i) => (i === GAP ? "..." : nest(dim + 1)));
    if (dim < rank - 1) return `[${entries.join(`,${"\n".repeat(rank - dim - 1)}${indent}`)}]`;
    // Each line leaves room for every closing bracket.
    const room = LINE_WIDTH - indent.length - rank - 1;
    const lines = [entries[0]];
    for (const entry of entries.slice(1)) {
      const longer = `${lines.at(-1)}, ${entry}`;
      if (longer.length > room) lines.push(entry);
      else lines[lines.length - 1] = longer;
    }
    return `[${lines.join(`,\n${indent}`)}]`;
  };
  return `${PREFIX}${nest(0)})`;
}
