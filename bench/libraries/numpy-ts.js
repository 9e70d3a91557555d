/** @import { DType, Layout, Library } from "../types.js" */
import * as np from "numpy-ts";
import { sliceTexts } from "../model.js";

// Its default heap is too small for the largest layout, and it would fall back to slower arrays.
np.configureWasm({ maxMemory: 2 ** 30 });

/** @typedef {np.NDArray} NDArray */

/**
 * Gives `use` the view, and then releases the arrays that led to it.
 * @type {<T>(base: NDArray, layout: Layout, use: (view: NDArray) => T) => T}
 */
function withView(base, layout, use) {
  const made = [];
  let view = base;
  for (const [kind, argument] of layout.view) {
    if (kind === "permute") view = view.transpose(argument);
    if (kind === "flip") view = view.slice(...Array(argument).fill(":"), "::-1");
    if (kind === "slice") view = view.slice(...sliceTexts(argument));
    made.push(view);
  }
  const result = use(view);
  for (const array of made) array.dispose();
  return result;
}

/**
 * Its `astype` gives wrong values on a strided view, so the view is made dense first.
 * @type {(view: NDArray, to: DType) => NDArray}
 */
function castDense(view, to) {
  const dense = view.copy();
  const result = dense.astype(to);
  dense.dispose();
  return result;
}

/** @type {Library<NDArray>} */
export const library = {
  name: "numpy-ts",
  load(values, shape) {
    const dtype = values.constructor.name.replace("Array", "").toLowerCase();
    const array = np.zeros(shape, /** @type {"float32"} */ (dtype));
    /** @type {Float32Array} */ (array.data).set(values);
    return array;
  },
  read(array) {
    const dense = array.flatten();
    const values = /** @type {Float32Array} */ (dense.data).slice(0, array.size);
    dense.dispose();
    return values;
  },
  release: (array) => array.dispose(),
  copies(base, layout) {
    const { view, to } = layout;
    if (view.some(([kind]) => kind === "unfold")) return [];
    if (to && view.length === 0) return [() => base.astype(to)];
    if (to) return [() => withView(base, layout, (v) => castDense(v, to))];
    return [
      () => withView(base, layout, (v) => v.copy()),
      () => withView(base, layout, (v) => v.flatten()),
    ];
  },
  writes: (base, layout, source) => [() => withView(base, layout, (v) => np.copyto(v, source))],
  operations: {
    view: [(a) => a.transpose()],
    add: [(a, b) => a.add(b)],
    addTransposed: [
      (a) => {
        const transposed = a.transpose();
        const result = a.add(transposed);
        transposed.dispose();
        return result;
      },
    ],
    addRow: [(a, b) => a.add(b)],
    exp: [(a) => a.exp()],
    sumDown: [(a) => /** @type {NDArray} */ (a.sum(0))],
    sumAcross: [(a) => /** @type {NDArray} */ (a.sum(1))],
    matmul: [(a, b) => a.matmul(b)],
  },
};
