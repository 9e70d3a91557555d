// jax-js keeps small integers as int32. Each op consumes its inputs, hence the `ref`s.
/** @import { Library, ViewStep } from "../types.js" */
import { defaultDevice, init, jit, numpy as np } from "@jax-js/jax";

if (!(await init("wasm")).includes("wasm")) throw new Error("its wasm backend did not start");
defaultDevice("wasm");

/** @type {(a: np.Array, step: ViewStep) => np.Array} */
function take(a, [kind, argument]) {
  if (kind === "permute") return a.transpose(argument);
  if (kind === "flip") return np.flip(a, argument);
  if (kind === "unfold") throw new Error("jax-js has no windows");
  return argument.reduce((b, [start, stop, step], dim) => {
    const before = Array(dim).fill([]);
    const cut = b.slice(...before, [start, Math.min(stop, b.shape[dim])]);
    // It has no stepped slices: split the dim, and keep the first of each group.
    if (step === 1) return cut;
    return cut.reshape(cut.shape.toSpliced(dim, 1, -1, step)).slice(...before, [], 0);
  }, a);
}

/**
 * A function of two arrays as it is, and compiled.
 * @type {(f: (a: np.Array, b: np.Array) => np.Array) => ((a: np.Array, b: np.Array) => np.Array)[]}
 */
const binary = (f) => [f, jit(f)].map((way) => (a, b) => way(a.ref, b.ref));
/** @type {(f: (a: np.Array) => np.Array) => ((a: np.Array) => np.Array)[]} */
const unary = (f) => [f, jit(f)].map((way) => (a) => way(a.ref));

/** @type {Library<np.Array>} */
export const library = {
  name: "jax-js",
  load(values, shape) {
    if (values instanceof Float64Array)
      return np.array(values.slice(), { shape, dtype: np.float64 });
    return np.array(values instanceof Float32Array ? values.slice() : new Int32Array(values), {
      shape,
    });
  },
  read: (a) => a.ref.dataSync(),
  release: (a) => a.dispose(),
  finish(a) {
    // The public way to make a view dense would also copy it out of wasm.
    a._realizeSource();
    return a.blockUntilReady();
  },
  copies(base, { view, to }) {
    if (view.some(([kind]) => kind === "unfold") || to === "float16") return [];
    if (view.length === 0 && !to) return [];
    const dtype = to === "float32" ? np.float32 : np.int32;
    const ways = unary((a) => (to ? view.reduce(take, a).astype(dtype) : view.reduce(take, a)));
    return ways.map((way) => () => way(base));
  },
  compiledChain(a, b) {
    const chain = jit((/** @type {np.Array} */ x, /** @type {np.Array} */ y) => {
      const distance = np.abs(x.ref.mul(y.ref).add(x.ref).sub(0.5));
      return np.maximum(distance.mul(y).sub(x), 0).mul(3);
    });
    return () => chain(a.ref, b.ref);
  },
  operations: {
    view: [(a) => a.ref.transpose()],
    add: binary((a, b) => a.add(b)),
    addTransposed: unary((a) => a.ref.add(a.transpose())),
    addRow: binary((a, b) => a.add(b)),
    exp: unary((a) => np.exp(a)),
    sumDown: unary((a) => a.sum(0)),
    sumAcross: unary((a) => a.sum(1)),
    matmul: binary((a, b) => np.matmul(a, b)),
  },
};
