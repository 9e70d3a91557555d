// What the keys do on a card and on a strip.
/** @import { TensorState } from "../index.js" */
/** @import { Action } from "./nodes.js" */
import { clamp, countOf } from "../facts/addresses.js";

/**
 * Adds `change` to an index at `dim`, and carries over into the dims before it.
 * @param {readonly number[]} shape
 * @param {readonly number[]} index
 * @param {number} dim
 * @param {1 | -1} change
 * @returns {readonly number[] | null} null past either end
 */
function advanced(shape, index, dim, change) {
  if (dim < 0) return null;
  const at = index[dim] + change;
  if (at >= 0 && at < shape[dim]) return index.with(dim, at);
  return advanced(shape, index.with(dim, change > 0 ? 0 : shape[dim] - 1), dim - 1, change);
}

/** @type {Record<string, [fromLast: number, change: 1 | -1]>} */
const MOVES = {
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  ArrowUp: [1, -1],
  ArrowDown: [1, 1],
  PageUp: [2, -1],
  PageDown: [2, 1],
};

/**
 * Left and right go through the elements, up and down through the rows, and the page keys through
 * the planes.
 * @param {string} key
 * @param {TensorState} tensor
 * @param {readonly number[] | undefined} chosen
 * @returns {Action | undefined}
 */
export function pressOnCard(key, { name, shape }, chosen) {
  /** @param {readonly number[]} index */
  const choose = (index) => ({ select: { tensor: name, index: [...index] } });
  const first = shape.map(() => 0);
  if (key === "Escape") return { select: null };
  if (countOf(shape) === 0) return undefined;
  if (key === "Home") return choose(first);
  if (key === "End") return choose(shape.map((size) => size - 1));
  if (key === "Enter" || key === " ") return choose(chosen ?? first);
  if (!Object.hasOwn(MOVES, key)) return undefined;
  const [fromLast, change] = MOVES[key];
  const dim = Math.max(shape.length - 1 - fromLast, Math.min(0, shape.length - 1));
  return choose(chosen ? (advanced(shape, chosen, dim, change) ?? chosen) : first);
}

/**
 * @param {string} key
 * @param {number | null} chosen slot
 * @param {number} count of slots
 * @param {number} jump the slots that up and down move by
 * @param {(slot: number) => Action} choose
 * @returns {Action | undefined}
 */
export function pressOnStrip(key, chosen, count, jump, choose) {
  const moves = new Map(
    Object.entries({
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -jump,
      ArrowDown: jump,
      Home: -count,
      End: count,
      Enter: 0,
      " ": 0,
    }),
  );
  if (key === "Escape") return { select: null };
  const move = moves.get(key);
  if (move === undefined || count === 0) return undefined;
  return choose(chosen === null && key !== "End" ? 0 : clamp((chosen ?? 0) + move, 0, count - 1));
}
