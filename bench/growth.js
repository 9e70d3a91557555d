// Jobs on many tensors, each timed at a count and at ten times that count. Work that is linear in
// the count takes about ten times as long, and work that is quadratic nearer a hundred.
/** @import { Tensor } from "../web/index.js" */
/** @import { Row } from "./types.js" */
import * as sw from "../web/index.js";
import { race, repeating } from "./measure.js";

// Far fewer tensors would fit the second-level cache, and the ratio would measure that instead.
const COUNT = 2000;

/** @type {(count: number, requiresGrad?: boolean) => Tensor[]} */
const many = (count, requiresGrad = false) =>
  Array.from({ length: count }, () => sw.ones([4], { requiresGrad }));

/** @param {Tensor[]} tensors */
const sumOf = (tensors) => tensors.reduce((sum, tensor) => sum.add(tensor)).sum();

/**
 * A matrix that is alone on its storage and skips every other slot of it.
 * @param {number} rows
 */
const withGaps = (rows) => sw.ones([rows, 8]).slice(":, ::2").detach();

/**
 * Records `fn` afresh and replays it, as the first call of a traced function does.
 * @param {(tensors: Tensor[]) => unknown} fn
 * @param {Tensor[]} inputs
 */
function recordAndReplay(fn, inputs) {
  const traced = sw.trace(fn);
  traced(inputs);
  traced.dispose();
}

/** @param {Tensor[]} tensors */
const negated = (tensors) => tensors.map((tensor) => tensor.neg());

/** @param {Tensor[]} parameters */
const update = (parameters) =>
  sw.noGrad(() => parameters.map((p) => p.sub_(/** @type {Tensor} */ (p.grad).mul(0.1))));

/** @param {number} count */
function withGradients(count) {
  const parameters = many(count, true);
  sw.scope(() => sumOf(parameters).backward());
  return parameters;
}

/** @type {Record<string, (count: number) => () => unknown>} each makes its inputs, and gives the work */
const JOBS = {
  "replay with N inputs and N outputs": (count) => {
    const [traced, inputs] = [sw.trace(negated), many(count)];
    return () => traced(inputs);
  },
  "replay an update of N parameters": (count) => {
    const [traced, parameters] = [sw.trace(update), withGradients(count)];
    return () => traced(parameters);
  },
  "record an update of N parameters": (count) => {
    const parameters = withGradients(count);
    return () => recordAndReplay(update, parameters);
  },
  "record with N captured tensors": (count) => {
    const captured = many(count);
    return () => recordAndReplay(() => sumOf(captured), []);
  },
  "list, save and load a program with N constants": (count) => {
    const captured = many(count);
    const traced = sw.trace(() => sumOf(captured));
    traced();
    return () => {
      String(traced);
      sw.loadProgram(traced.save()).dispose();
    };
  },
  "backward through N rows of a leaf with gaps": (count) => {
    const leaf = withGaps(count).requiresGrad_();
    return () => sumOf(leaf.unbind()).backward();
  },
  "backward through N writes into a base with gaps": (count) => {
    const rows = many(count, true);
    return () => {
      const base = withGaps(count);
      for (const [i, row] of rows.entries()) base.select(0, i).copy_(row);
      base.sum().backward();
    };
  },
  "backward through N reads by an index": (count) => {
    const table = sw.ones([count, 16], { requiresGrad: true });
    return () => sumOf(Array.from({ length: count }, (_, i) => table.index([i]))).backward();
  },
  "backward through N writes by an index": (count) => {
    const rows = many(count, true);
    return () => {
      const base = sw.zeros([count, 4, 4]);
      for (const [i, row] of rows.entries()) base.indexPut_([[i]], row);
      base.sum().backward();
    };
  },
  "backward through cat of N tensors": (count) => {
    const tensors = many(count, true);
    return () => sw.cat(tensors).sum().backward();
  },
  "recompute with N inputs": (count) => {
    const tensors = many(count, true);
    return () => sw.recompute((...inputs) => sumOf(inputs), ...tensors).backward();
  },
};

/**
 * @param {RegExp} filter
 * @returns {Promise<Row[]>} with the times `few` and `many`
 */
export async function timeGrowth(filter) {
  const rows = [];
  for (const [name, prepare] of Object.entries(JOBS)) {
    if (!filter.test(name)) continue;
    const contenders = Object.entries({ few: COUNT, many: 10 * COUNT }).map(([size, count]) => {
      const work = prepare(count);
      return repeating(size, () => sw.scope(() => void work()));
    });
    rows.push({ name, times: await race(contenders) });
  }
  return rows;
}
