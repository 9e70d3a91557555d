// From indices to slots and back. A slot is one element's place in a storage. The core computes
// every slot; the search for the indices that reach one is done here.
/** @import { Layout } from "../../index.js" */
import { addressesOf } from "../../index.js";

/** The most candidates that one search for indices tries. */
const SEARCH_BUDGET = 100_000;

/** @param {readonly number[]} shape */
export const countOf = (shape) => (shape.includes(0) ? 0 : shape.reduce((a, b) => a * b, 1));

/** @type {(length: number) => number[]} */
export const range = (length) => Array.from({ length }, (_, at) => at);

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * The slot of one element. Dims that `index` leaves off count as 0.
 * @param {Layout} layout
 * @param {readonly number[]} index
 */
export function slotOf({ strides, offset }, index) {
  /** @type {(from: number, at: number, dim: number) => number} */
  const hop = (from, at, dim) =>
    at === 0 ? from : addressesOf({ shape: [2], strides: [at * strides[dim]], offset: from })[1];
  return index.reduce(hop, offset);
}

/**
 * The slots of the first `limit` elements, in logical order.
 * @param {Layout} layout
 * @param {number} limit
 */
export function firstSlots({ shape, strides, offset }, limit) {
  const head = shape.map((size, dim) =>
    Math.min(size, Math.ceil(limit / Math.max(1, countOf(shape.slice(dim + 1))))),
  );
  return addressesOf({ shape: head, strides, offset }).subarray(0, limit);
}

/**
 * The lowest and the highest slot of a layout that has elements.
 * @param {Layout} layout
 */
export function reachOf(layout) {
  const [low, high] = [-1, 1].map((sign) =>
    slotOf(
      layout,
      layout.shape.map((size, dim) => (sign * layout.strides[dim] > 0 ? size - 1 : 0)),
    ),
  );
  return { low, high };
}

/**
 * The index of the element that comes at `position` in logical order.
 * @param {readonly number[]} shape
 * @param {number} position
 */
export const indexAt = (shape, position) =>
  shape.map((size, dim) => Math.floor(position / countOf(shape.slice(dim + 1))) % size);

/** @type {(shape: readonly number[], index: readonly number[]) => number} */
export const positionOf = (shape, index) =>
  shape.reduce((position, size, dim) => position * size + index[dim], 0);

/**
 * One index of an axis selects a block: all that the axes inside it cover.
 * @typedef {object} Axis
 * @property {number} dim
 * @property {number} size
 * @property {number} stride
 * @property {number} block how many slots a block spans
 * @property {number} gap the slots between two blocks; negative if they overlap
 */

/**
 * The dims larger than 1, from the longest stride to the shortest. Those of stride 0 come first,
 * since they repeat all the rest.
 * @param {Pick<Layout, "shape" | "strides">} layout
 * @returns {Axis[]}
 */
export function axesInMemoryOrder({ shape, strides }) {
  /** @param {number} dim */
  const pitchOf = (dim) => Math.abs(strides[dim]) || Number.MAX_VALUE;
  const outwards = range(shape.length)
    .filter((dim) => shape[dim] > 1)
    .sort((a, b) => pitchOf(a) - pitchOf(b) || b - a);
  let span = 1;
  const axes = outwards.map((dim) => {
    const [size, stride, block] = [shape[dim], strides[dim], span];
    span += (size - 1) * Math.abs(stride);
    return { dim, size, stride, block, gap: Math.abs(stride) - block };
  });
  return axes.reverse();
}

/**
 * The elements at a slot: the first few, and how many there are. If the search gave up, `complete`
 * is false and there may be more.
 * @typedef {{indices: number[][], count: number, complete: boolean}} Found
 */

/**
 * Prepares to find the elements of a layout by their slot.
 * @param {Layout} layout
 * @returns {(slot: number, limit?: number) => Found}
 */
export function finderOf(layout) {
  if (countOf(layout.shape) === 0) return () => ({ indices: [], count: 0, complete: true });
  const all = axesInMemoryOrder(layout);
  const axes = all.filter(({ stride }) => stride !== 0);
  const repeating = all.filter(({ stride }) => stride === 0);
  const repeatShape = repeating.map(({ size }) => size);
  const repeats = countOf(repeatShape);
  const { low } = reachOf(layout);

  return (slot, limit = 1) => {
    const found = { indices: /** @type {number[][]} */ ([]), count: 0, complete: true };
    const index = layout.shape.map(() => 0);
    let budget = SEARCH_BUDGET;
    const collect = () => {
      found.count += repeats;
      for (let turn = 0; turn < repeats && found.indices.length < limit; turn++) {
        for (const [at, value] of indexAt(repeatShape, turn).entries())
          index[repeating[at].dim] = value;
        found.indices.push([...index]);
      }
    };
    /** @type {(level: number, rest: number) => void} */
    const search = (level, rest) => {
      if (level === axes.length) {
        if (rest === 0) collect();
        return;
      }
      const { dim, size, stride, block } = axes[level];
      const pitch = Math.abs(stride);
      const last = Math.min(size - 1, Math.floor(rest / pitch));
      for (let at = Math.max(0, Math.ceil((rest - block + 1) / pitch)); at <= last; at++) {
        found.complete = budget-- > 0;
        if (!found.complete) return;
        index[dim] = stride < 0 ? size - 1 - at : at;
        search(level + 1, rest - at * pitch);
      }
    };
    search(0, slot - low);
    return found;
  };
}

/**
 * Slots `from` up to `to`, of which `share` are reached.
 * @typedef {{from: number, to: number, share: number}} Stretch
 */

/**
 * Joins the stretches, which must be in order, that lie less than `resolution` slots apart.
 * @param {Iterable<number>} starts
 * @param {number} length of each
 * @param {number} share of each
 * @param {number} resolution
 */
export function joinStretches(starts, length, share, resolution) {
  /** @type {Stretch[]} */
  const stretches = [];
  for (const from of starts) {
    const last = stretches.at(-1);
    if (!last || (from > last.to && from - last.to >= resolution)) {
      stretches.push({ from, to: from + length, share });
    } else if (from + length > last.to) {
      const reached = last.share * (last.to - last.from) + share * length;
      last.to = from + length;
      last.share = Math.min(1, reached / (last.to - last.from));
    }
  }
  return stretches;
}

/**
 * Where a layout lies in its storage. Gaps of under `resolution` slots lower a stretch's share.
 * @param {Layout} layout
 * @param {number} resolution
 */
export function coverageOf(layout, resolution) {
  if (countOf(layout.shape) === 0) return [];
  const axes = axesInMemoryOrder(layout).filter(({ stride }) => stride !== 0);
  const fine = axes.findIndex(({ stride, gap }) => gap < 0 || Math.abs(stride) < 3 * resolution);
  const outer = fine < 0 ? axes : axes.slice(0, fine);
  const { low, high } = reachOf(layout);
  const length = outer.at(-1)?.block ?? high - low + 1;
  const reached = Math.min(length, countOf(axes.slice(outer.length).map(({ size }) => size)));
  const starts = addressesOf({
    shape: outer.map(({ size }) => size),
    strides: outer.map(({ stride }) => Math.abs(stride)),
    offset: low,
  });
  return joinStretches(starts, length, reached / length, resolution);
}
