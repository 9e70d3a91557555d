// ndarray-ops has no matmul, and no sum along an axis other than a loop over the rows.
/** @import { Layout, Library, Values } from "../types.js" */
import ndarray from "ndarray";
import ops from "ndarray-ops";
import { ARRAY_TYPES, countOf, geometryOf } from "../model.js";

/** @typedef {ndarray.NdArray<Values>} NdArray */

/** @type {(base: NdArray, layout: Layout) => NdArray} */
function viewOf(base, layout) {
  const { shape, strides, offset } = geometryOf(layout);
  return ndarray(base.data, shape, strides, offset);
}

/** @type {(shape: number[], write: (out: NdArray) => unknown, Type?: new (length: number) => Values) => NdArray} */
function filled(shape, write, Type = Float32Array) {
  const out = ndarray(new Type(countOf(shape)), shape);
  write(out);
  return out;
}

/** @type {(a: NdArray) => NdArray} */
const sumAcross = (a) =>
  filled([a.shape[0]], (out) => {
    for (let i = 0; i < a.shape[0]; i++) out.set(i, ops.sum(a.pick(i)));
  });

/** @type {Library<NdArray>} */
export const library = {
  name: "ndarray",
  load: (values, shape) => ndarray(values.slice(), shape),
  read: (a) => filled(a.shape, (out) => ops.assign(out, a), Float64Array).data,
  release() {},
  copies(base, layout) {
    const Type = ARRAY_TYPES[layout.to ?? layout.dtype];
    if (!Type) return [];
    if (layout.view.length === 0) return [() => ndarray(new Type(base.data), base.shape)];
    const view = viewOf(base, layout);
    return [() => filled(view.shape, (out) => ops.assign(out, view), Type)];
  },
  writes(base, layout, source) {
    const view = viewOf(base, layout);
    return [() => ops.assign(view, source)];
  },
  operations: {
    view: [(a) => a.transpose(1, 0)],
    add: [(a, b) => filled(a.shape, (out) => ops.add(out, a, b))],
    addTransposed: [(a) => filled(a.shape, (out) => ops.add(out, a, a.transpose(1, 0)))],
    addRow: [(a, b) => filled(a.shape, (out) => ops.add(out, a, ndarray(b.data, a.shape, [0, 1])))],
    exp: [(a) => filled(a.shape, (out) => ops.exp(out, a))],
    sumDown: [
      (a) =>
        filled([a.shape[1]], (out) => {
          for (let i = 0; i < a.shape[0]; i++) ops.addeq(out, a.pick(i));
        }),
    ],
    sumAcross: [sumAcross],
  },
};
