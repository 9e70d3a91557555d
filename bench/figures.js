// The ratios that the tables and the chart show, and how they are written.
/** @import { Row, Times } from "./types.js" */

export const PRODUCT = "stridewise";

/** @param {number[]} values */
export const geometricMean = (values) =>
  Math.exp(values.reduce((total, value) => total + Math.log(value), 0) / values.length);

/** @param {Times} times */
export const peersIn = (times) =>
  Object.keys(times).filter((name) => name !== PRODUCT && name !== "memcpy");

/**
 * The time of the fastest peer, or NaN if none can do the work.
 * @param {Times} times
 */
export function bestPeer(times) {
  const peers = peersIn(times);
  return peers.length > 0 ? Math.min(...peers.map((name) => times[name])) : NaN;
}

/** @param {Times} times */
export const overMemcpy = (times) => times[PRODUCT] / times.memcpy;
/** @param {Times} times */
export const peerOverMemcpy = (times) => bestPeer(times) / times.memcpy;
/** @param {Times} times */
export const overPyTorch = (times) => times[PRODUCT] / times.PyTorch;
/**
 * How many times as fast as its best peer the product is.
 * @param {Times} times
 */
export const lead = (times) => bestPeer(times) / times[PRODUCT];

/** @type {(rows: Row[], ratio: (times: Times) => number) => number[]} */
export const ratiosOf = (rows, ratio) =>
  rows.map((row) => ratio(row.times)).filter(Number.isFinite);
/** @type {(rows: Row[], ratio: (times: Times) => number) => number} */
export const meanOf = (rows, ratio) => geometricMean(ratiosOf(rows, ratio));

/**
 * The ratio that 95% of the rows stay within.
 * @type {(rows: Row[], ratio: (times: Times) => number) => number}
 */
export const tailOf = (rows, ratio) =>
  ratiosOf(rows, ratio).sort((a, b) => b - a)[Math.floor(rows.length / 20)];
/** @type {(rows: Row[], ratio: (times: Times) => number) => Row[]} */
export const worstFirst = (rows, ratio) => rows.toSorted((a, b) => ratio(b.times) - ratio(a.times));

/** @param {number} bytes */
export const sizeText = (bytes) => `${(bytes / 1000).toFixed(0)} kB`;

/** @param {number} ratio */
export const ratioText = (ratio) =>
  Number.isFinite(ratio) ? `${ratio.toFixed(ratio < 3 ? 2 : ratio < 20 ? 1 : 0)}x` : "–";

/** @param {number | undefined} nanoseconds */
export function timeText(nanoseconds) {
  if (nanoseconds === undefined) return "–";
  const [scale, unit] =
    nanoseconds < 1e3 ? [1, "ns"] : nanoseconds < 1e6 ? [1e3, "µs"] : [1e6, "ms"];
  return `${Number((nanoseconds / scale).toPrecision(3))} ${unit}`;
}
