// Which members share each storage of a checkpoint, and how much of it none of them reaches.
/** @import { MemberInfo } from "../io/index.js" */
import { countOf, spanOf } from "../io/layouts.js";
import { someOf } from "../io/names.js";
import { sizeText } from "./text.js";

/**
 * @typedef {object} StorageUse
 * @property {number} storage
 * @property {number} nbytes
 * @property {string[]} members
 * @property {number} unreachedBytes
 * @property {boolean} exact if not, there may be more of those
 */

/**
 * A view as runs of bytes without gaps, one for each index of its outer dims.
 * @typedef {{start: number, run: number, shape: number[], strides: number[]}} Runs
 */

/** In a whole file. Past it, a view counts as reaching all between its ends. */
const MOST_RUNS = 1 << 22;

/**
 * @param {MemberInfo} info of a view that is not empty
 * @returns {Runs}
 */
function runsOf({ shape, strides = [], offset = 0, nbytes }) {
  const width = nbytes / countOf(shape);
  /** @type {Runs} */
  const runs = { start: offset * width, run: width, shape: [], strides: [] };
  for (const dim of [...shape.keys()].sort((a, b) => strides[a] - strides[b])) {
    const stride = strides[dim] * width;
    if (stride <= runs.run || shape[dim] === 1) {
      runs.run += (shape[dim] - 1) * stride;
    } else {
      runs.shape.push(shape[dim]);
      runs.strides.push(stride);
    }
  }
  return runs;
}

/** @param {Runs} runs */
const lengthOf = ({ run, shape, strides }) =>
  spanOf({ shape, strides, offset: 0 }).length - 1 + run;

/** Whether each dim steps past all that the dims inside it reach. @param {Runs} runs */
function isNested(runs) {
  const inside = (/** @type {number} */ dim) => ({ ...runs, shape: runs.shape.slice(0, dim) });
  return runs.strides.every((stride, dim) => stride >= lengthOf(inside(dim)));
}

/** @param {Runs[]} views */
function unionBytes(views) {
  const count = views.reduce((sum, { shape }) => sum + countOf(shape), 0);
  const [starts, ends] = [new Float64Array(count), new Float64Array(count)];
  let next = 0;
  for (const { start, run, shape, strides } of views) {
    /** @type {(dim: number, at: number) => void} */
    const add = (dim, at) => {
      if (dim === shape.length) [starts[next], ends[next++]] = [at, at + run];
      else for (let i = 0; i < shape[dim]; i++) add(dim + 1, at + i * strides[dim]);
    };
    add(0, start);
  }
  // Sorting the two apart pairs them anew, but leaves the same bytes covered.
  starts.sort();
  ends.sort();
  return ends.reduce((sum, end, i) => sum + end - Math.max(starts[i], ends[i - 1] ?? 0), 0);
}

/**
 * @param {Runs[]} views
 * @param {number} nbytes of their storage
 * @param {{runs: number}} left
 */
function reachOf(views, nbytes, left) {
  if (views.some(({ run }) => run === nbytes)) return { reached: nbytes, exact: true };
  const count = views.reduce((sum, { shape }) => sum + countOf(shape), 0);
  if (views.length === 1 && isNested(views[0]))
    return { reached: count * views[0].run, exact: true };
  if (count > left.runs) {
    const spans = views.map((view) => ({ ...view, run: lengthOf(view), shape: [], strides: [] }));
    return { reached: unionBytes(spans), exact: false };
  }
  left.runs -= count;
  return { reached: unionBytes(views), exact: true };
}

/**
 * @param {(MemberInfo & {name: string})[]} members
 * @returns {StorageUse[]}
 */
export function storageUses(members) {
  /** @type {Map<number, typeof members>} */
  const groups = new Map();
  for (const member of members) {
    if (typeof member.storage !== "number") continue;
    if (!groups.has(member.storage)) groups.set(member.storage, []);
    groups.get(member.storage)?.push(member);
  }
  const left = { runs: MOST_RUNS };
  return Array.from(groups, ([storage, group]) => {
    const nbytes = group[0].storageBytes ?? 0;
    const views = group.filter((member) => member.nbytes > 0).map(runsOf);
    const { reached, exact } = reachOf(views, nbytes, left);
    const names = group.map(({ name }) => name);
    return { storage, nbytes, members: names, unreachedBytes: nbytes - reached, exact };
  });
}

/** @param {StorageUse[]} uses */
function unreachedText(uses) {
  const nbytes = uses.reduce((sum, use) => sum + use.unreachedBytes, 0);
  return `no tensor reaches ${uses.every(({ exact }) => exact) ? "" : "at least "}${sizeText(nbytes)}`;
}

/**
 * A line for each storage that is shared or has bytes to spare, and one for them all.
 * @param {StorageUse[]} uses
 */
export function storageLines(uses) {
  const lines = uses.flatMap((use) => {
    const shared = use.members.length > 1 ? [`shared by ${someOf(use.members)}`] : [];
    const facts = use.unreachedBytes > 0 ? [...shared, unreachedText([use])] : shared;
    return facts.length > 0
      ? `storage ${use.storage}: ${[sizeText(use.nbytes), ...facts].join("; ")}`
      : [];
  });
  const nbytes = uses.reduce((sum, use) => sum + use.nbytes, 0);
  const count = uses.length === 1 ? "1 storage" : `${uses.length} storages`;
  const isFull = uses.every(({ unreachedBytes, exact }) => unreachedBytes === 0 && exact);
  return [
    ...lines,
    `${count}: ${sizeText(nbytes)}; ${isFull ? "every byte is reached" : unreachedText(uses)}`,
  ];
}
