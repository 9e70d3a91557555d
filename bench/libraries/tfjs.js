// TensorFlow.js has no views, so each step is a copy. It keeps small integers as int32, and has no
// float64.
/** @import { Library, ViewStep } from "../types.js" */
import "@tensorflow/tfjs-backend-wasm";
import * as tf from "@tensorflow/tfjs-core";

tf.enableProdMode();
tf.env().set("WASM_HAS_MULTITHREAD_SUPPORT", false);
if (!(await tf.setBackend("wasm"))) throw new Error("its wasm backend did not start");

/** @type {(t: tf.Tensor, step: ViewStep) => tf.Tensor} */
function take(t, [kind, argument]) {
  if (kind === "permute") return tf.transpose(t, argument);
  if (kind === "flip") return tf.reverse(t, argument);
  if (kind === "unfold") throw new Error("TensorFlow.js has no windows");
  const ranges = t.shape.map((size, dim) => {
    const [start, stop, step] = argument[dim] ?? [0, size, 1];
    return { start, stop: Math.min(stop, size), step };
  });
  const starts = ranges.map(({ start }) => start);
  const stops = ranges.map(({ stop }) => stop);
  const steps = ranges.map(({ step }) => step);
  const isStepped = steps.some((step) => step > 1);
  // Its wasm backend labels the result of a stepped slice float32, whatever the input was.
  return tf.stridedSlice(
    isStepped && t.dtype === "int32" ? tf.cast(t, "float32") : t,
    starts,
    stops,
    steps,
  );
}

/** @type {Library<tf.Tensor>} */
export const library = {
  name: "TensorFlow.js",
  load(values, shape) {
    const isFloat = values instanceof Float32Array || values instanceof Float64Array;
    return tf.tensor(isFloat ? new Float32Array(values) : new Int32Array(values), shape);
  },
  read: (t) => t.dataSync(),
  release: (t) => t.dispose(),
  copies(base, { dtype, view, to }) {
    if (dtype === "float64" || view.length === 0) return [];
    if (view.some(([kind]) => kind === "unfold")) return [];
    const cast = to === "float32" ? to : "int32";
    return [
      () => tf.tidy(() => (to ? tf.cast(view.reduce(take, base), cast) : view.reduce(take, base))),
    ];
  },
  operations: {
    add: [(a, b) => tf.add(a, b)],
    addTransposed: [(a) => tf.tidy(() => tf.add(a, tf.transpose(a)))],
    addRow: [(a, b) => tf.add(a, b)],
    exp: [(a) => tf.exp(a)],
    sumDown: [(a) => tf.sum(a, 0)],
    sumAcross: [(a) => tf.sum(a, 1)],
    matmul: [(a, b) => tf.matMul(a, b)],
  },
};
