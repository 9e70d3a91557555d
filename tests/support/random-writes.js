// Random views of a storage of 120 slots, and every way to write to a part of one.
import fc from "fast-check";
import * as sw from "stridewise";

const VIEWS = {
  swap: (x, dim) => x.transpose(dim, (dim + 1) % 3),
  flip: (x, dim) => x.flip([dim]),
  skip: (x, dim) => x.slice(`${":, ".repeat(dim)}::2`),
  crop: (x, dim) => (x.shape[dim] > 1 ? x.narrow(dim, 1, x.shape[dim] - 1) : x),
};

export const views = fc.array(fc.tuple(fc.constantFrom(...Object.keys(VIEWS)), fc.nat(2)), {
  maxLength: 5,
});

/** A view of rank 3 that has elements. */
export const viewOf = (storage, steps) =>
  steps.reduce((x, [name, dim]) => VIEWS[name](x, dim), storage.view([4, 5, 6]));

/** Repeatable integers below `bound`, some of them equal. */
function picks(shape, bound, seed) {
  const length = shape.reduce((count, size) => count * size, 1);
  const values = Array.from({ length }, (_, at) => (((seed + at) ** 2 * 7919) % 1009) % bound);
  return sw.tensor(values, { shape, dtype: "int64" });
}

const maskOf = (shape, seed) => picks(shape, 3, seed).eq(0);
const rows = (x, seed) => picks([2], x.shape[0], seed);
const cells = (x, seed) => picks([x.shape[0], 2, 1], x.shape[1], seed);
const below = (shape) => sw.full(shape, -500);

/** Each gives the write as a function. It changes every positive value that it reaches. */
export const WRITES = {
  fill_: (x) => () => x.fill_(-1),
  neg_: (x) => () => x.neg_(),
  copy_: (x) => () => x.copy_(below([x.shape[2]])),
  set: (x) => () => x.set("..., -1", -1),
  maskedFill_: (x, seed) => () => x.maskedFill_(maskOf(x.shape.slice(1), seed), -1),
  byMask: (x, seed) => () => x.indexPut_([maskOf(x.shape, seed)], -1),
  byList: (x, seed) => () => x.indexPut_([rows(x, seed), ":", [0, -1]], below([x.shape[1]])),
  adding: (x, seed) => () => x.indexPut_([rows(x, seed)], -500, { accumulate: true }),
  scatter_: (x, seed) => () => x.scatter_(1, cells(x, seed), -1),
  scatterAdd_: (x, seed) => () => x.scatterAdd_(1, cells(x, seed), below([6, 6, 6])),
  indexCopy_: (x, seed) => () => x.indexCopy_(0, rows(x, seed), below(x.shape.with(0, 2))),
  indexAdd_: (x, seed) => () => x.indexAdd_(0, rows(x, seed), below(x.shape.with(0, 2))),
  indexFill_: (x, seed) => () => x.indexFill_(0, rows(x, seed), -1),
};
