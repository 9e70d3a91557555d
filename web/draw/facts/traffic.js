// The cache lines that the start of a copy touches, in a plain loop's order and in the kernel's.
/** @import { Copy } from "../index.js" */
import { itemSizes } from "../../index.js";
import { axesInMemoryOrder, finderOf, firstSlots, positionOf } from "./addresses.js";

export const LINE_BYTES = 64;
export const VECTOR_BYTES = 16;

/** The opening of a copy is this many bytes, so that it holds whole blocks of every dtype. */
const OPENING_BYTES = 512;

/**
 * The bytes that one side of a copy touches, in order.
 * @typedef {{starts: number[], size: number}} Accesses
 * @typedef {{title: string, reads: Accesses, writes: Accesses}} Traffic
 */

/**
 * The lines that the first `count` accesses fall in, by address. Lines count from the start of the
 * storage.
 * @param {Accesses} accesses
 */
export function linesOf({ starts }, count = starts.length) {
  const lines = new Set(starts.slice(0, count).map((start) => Math.floor(start / LINE_BYTES)));
  return [...lines].sort((a, b) => a - b);
}

/**
 * How many elements are compared.
 * @param {Copy} copy
 */
export const openingOf = ({ source, order }) =>
  Math.min(order.source.length, OPENING_BYTES / itemSizes[source.dtype]);

/**
 * A loop over the indices, then the kernel, for a copy that has a plan.
 * @param {Copy} copy
 * @returns {Traffic[]}
 */
export function trafficOf(copy) {
  const { source, destination, plan, order } = copy;
  const count = openingOf(copy);
  /** @type {(slots: Float64Array, size: number) => Accesses} */
  const accesses = (slots, size) => ({
    starts: Array.from(slots.subarray(0, count), (slot) => slot * size),
    size,
  });
  /** @type {(title: string, from: Float64Array, to: Float64Array) => Traffic} */
  const traffic = (title, from, to) => ({
    title,
    reads: accesses(from, itemSizes[source.dtype]),
    writes: accesses(to, itemSizes[destination.dtype]),
  });
  return [
    traffic("A plain loop", firstSlots(source, count), firstSlots(destination, count)),
    traffic(`The ${plan?.kernel} kernel`, order.source, order.destination),
  ];
}

/**
 * For each order, the corner of the result that the opening reaches, as a matrix of each element's
 * turn: NaN where it has none. A row runs along the result's fastest axis.
 * @param {Copy} copy
 * @param {Traffic[]} orders
 * @returns {{columns: number, turns: number[][]}}
 */
export function cornersOf({ destination }, orders) {
  const axes = axesInMemoryOrder(destination);
  const outer = axes.slice(0, -1);
  const find = finderOf(destination);
  const cells = orders.map(({ writes }) =>
    writes.starts.map((start) => {
      const [index] = find(start / writes.size).indices;
      const row = positionOf(
        outer.map(({ size }) => size),
        outer.map(({ dim }) => index[dim]),
      );
      return [row, index[axes[axes.length - 1].dim]];
    }),
  );
  // Rows and columns that neither order reaches are left out.
  const [rows, columns] = [0, 1].map((side) =>
    [...new Set(cells.flat().map((cell) => cell[side]))].sort((a, b) => a - b),
  );
  const turns = cells.map((order) => {
    const matrix = new Array(rows.length * columns.length).fill(NaN);
    for (const [turn, [row, column]] of order.entries())
      matrix[rows.indexOf(row) * columns.length + columns.indexOf(column)] = turn;
    return matrix;
  });
  return { columns: columns.length, turns };
}

/**
 * Whether the kernel begins otherwise than the loop does.
 * @param {Traffic[]} orders
 */
export const differ = ([loop, kernel]) =>
  loop.writes.starts.some((start, turn) => start !== kernel.writes.starts[turn]);
