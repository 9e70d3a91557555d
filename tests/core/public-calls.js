// One good call of everything in the core entry, for tests that vary or repeat each.
import * as sw from "stridewise";
import { counting as A } from "../support/index.js";

const mask = () => sw.tensor([true, false]);
const complex = () => A(2, 2).to("complex64");
const leaf = () => A(2, 2).requiresGrad_();
const options = () => ({ dtype: "float64", device: "cpu", requiresGrad: true });
const identity = (x) => x;

function savedProgram() {
  const traced = sw.trace((x) => x.neg());
  const bytes = traced.save([{ shape: [2], dtype: "float32" }]);
  traced.dispose();
  return bytes;
}

const each = (names, makeArguments) =>
  Object.fromEntries(names.split(" ").map((name) => [name, makeArguments]));

/** The arguments of each function. */
export const FUNCTIONS = {
  ...callsOfOps(sw),
  ...each("empty zeros ones rand randn", () => [[2, 2], options()]),
  ...each("emptyLike zerosLike onesLike randLike randnLike", () => [A(2), options()]),
  ...each("cat stack", () => [[A(2), A(2)], 0]),
  ...each("scope noGrad", () => [() => A(2)]),
  ...each("memory peakBytes resetPeakBytes liveTensors ops", () => []),
  tensor: () => [[[1, 2]], { ...options(), shape: [2] }],
  fromBytes: () => [new Uint8Array(16), { ...options(), shape: [2] }],
  full: () => [[2], 1, options()],
  fullLike: () => [A(2), 1, options()],
  arange: () => [0, 4, 1, { ...options(), shape: [2, 2] }],
  linspace: () => [0, 1, 3, options()],
  eye: () => [2, 3, options()],
  randint: () => [0, 4, [2], options()],
  randperm: () => [3, options()],
  einsum: () => ["ij,jk", A(2, 2), A(2, 2)],
  meshgrid: () => [[A(2), A(3)], { indexing: "xy" }],
  manualSeed: () => [1],
  where: () => [mask(), A(2), 1],
  addressesOf: () => [{ shape: [2], strides: [1], offset: 0 }],
  keep: () => [A(2)],
  setMemoryLimit: () => [Number.POSITIVE_INFINITY],
  observe: () => [() => {}],
  trackTensors: () => [false],
  malloc: () => [16],
  free: () => [0],
  recompute: () => [identity, leaf()],
  trace: () => [identity, { functional: true, maxCacheSize: 2 }],
  loadProgram: () => [savedProgram()],
  customOp: () => ["identity", { forward: identity, meta: identity, backward: identity }],
};

/**
 * Arguments that have the types of an op's parameters, for one that is not written out here. The op
 * may refuse their values.
 */
function argumentsFor({ parameters }) {
  const sampleFor = ({ name, type, list, choices, indices, default: fallback }) => {
    const tensor = () => (indices ? sw.tensor([1n, 0n]) : name === "mask" ? mask() : A(2, 2).T);
    const one = {
      tensor,
      operand: () => A(2),
      number: () => 0.5,
      int: () => fallback ?? 1,
      flag: () => true,
      dtype: () => "float64",
      device: () => "cpu",
      choice: () => choices[0],
      pairs: () => [[1, 0]],
      index: () => [[1, 0]],
      text: () => "a b -> b a",
      sizes: () => ({ a: 2 }),
    }[type]();
    return list ? [one] : one;
  };
  const options = parameters.filter(({ option }) => option).map((p) => [p.name, sampleFor(p)]);
  const positional = parameters
    .filter(({ option }) => !option)
    .flatMap((p) => (p.spread && p.type !== "int" ? sampleFor(p) : [sampleFor(p)]));
  return options.length > 0 ? [...positional, Object.fromEntries(options)] : positional;
}

function callsOfOps(owner) {
  const calls = sw
    .ops()
    .flatMap((row) => [row.name, row.inPlaceName].map((name) => [name, () => argumentsFor(row)]));
  return Object.fromEntries(calls.filter(([name]) => name in owner));
}

/** The receiver and the arguments of each method and getter. */
export const METHODS = {
  ...callsOfOps(sw.Tensor.prototype),
  ...each("shape strides offset dtype device ndim numel itemSize nbytes version", () => [A(2)]),
  ...each("storage isContiguous dataPtr dispose disposed zero_ bumpVersion", () => [A(2)]),
  ...each("T detach contiguous clone toArray toJSON toTypedArray toBytes toString", () => [
    A(2, 2).T,
  ]),
  ...each("requiresGrad isLeaf grad gradFn savedTensors", () => [leaf().exp()]),
  ...each("real imag viewAsReal", () => [complex()]),
  ...each("sharesStorage overlaps copyPlan inplaceAssign shareBufferTo", () => [A(2), A(2)]),
  ...each("view explainView expand repeat", () => [A(2, 1), [2, 1]]),
  ...each("permute flip squeeze", () => [A(2, 1), [1, 0]]),
  ...each("select transpose movedim flatten get", () => [A(2, 2).T, 0, 1]),
  ...each("unsqueeze unbind", () => [A(2, 2), 1]),
  ...each("narrow unfold", () => [A(2, 2), 0, 1, 1]),
  ...each("rearrange explainRearrange", () => [A(2, 2), "a (b c) -> (c a) b", { c: 2 }]),
  reduce: () => [A(2, 2), "a (b c) -> c", "sum", { c: 2 }],
  repeatInterleave: () => [A(2), 2, 0],
  reshape: () => [A(2, 2).T, [4]],
  slice: () => [A(2, 2), [[0, 2, 1], null, 1]],
  unflatten: () => [A(4), 0, [2, 2]],
  diagonal: () => [A(2, 2), 1, 0, 1],
  asStrided: () => [A(4), [2], [1], 1],
  viewAsComplex: () => [A(2)],
  split: () => [A(3), [1, 2], 0],
  chunk: () => [A(3), 2, 0],
  to: () => [A(2), "int8", { contiguous: true }],
  indexSelect: () => [A(2), 0, [1, 0]],
  maskedSelect: () => [A(2), mask()],
  copy_: (x = A(2, 2)) => [x, x.T],
  set: (x = A(3)) => [x, "1:", x.slice(":2")],
  fill_: () => [A(2), { re: 1, im: 0 }],
  maskedFill_: () => [A(2), mask(), 5],
  item: () => [A(1)],
  withData: () => [A(2), () => {}, { write: true }],
  requiresGrad_: () => [A(2), true],
  backward: () => [leaf().exp(), A(2, 2), { retainGraph: true }],
  uncheckedGrad: (x = leaf()) => [x.exp(), x, A(2, 2)],
};

function methodNamed(name) {
  const { value, get } = Object.getOwnPropertyDescriptor(sw.Tensor.prototype, name);
  return (self, ...args) => (value ?? get).apply(self, args);
}

/** For each name: `call(...makeArguments())`. */
export const CALLS = [
  ...Object.entries(FUNCTIONS).map(([name, makeArguments]) => ({
    name,
    makeArguments,
    call: Reflect.get(sw, name),
  })),
  ...Object.entries(METHODS).map(([name, makeArguments]) => ({
    name,
    makeArguments,
    call: methodNamed(name),
  })),
];

/** Frees what a call gave, and lifts what it set. */
export function undo(name, result) {
  if (name === "malloc") sw.free(result);
  if (name === "setMemoryLimit") sw.setMemoryLimit(Number.POSITIVE_INFINITY);
  if (name === "observe") result?.();
  if (name === "trackTensors") sw.trackTensors(false);
  const several = result?.constructor === Object ? Object.values(result) : [result].flat();
  for (const made of several) made?.dispose?.();
}

export const tensorsIn = (args) =>
  args
    .flatMap((arg) => (arg?.constructor === Object ? Object.values(arg) : arg))
    .filter((value) => value instanceof sw.Tensor);
