// These add methods to Tensor, as do the other modules of that folder, which are exported below.
import "./methods/reads.js";
import "./methods/ops.js";
import "./methods/split.js";
import "./methods/explain-rearrange.js";

export { StridewiseError } from "./core/error.js";
export { Tensor } from "./core/handle.js";
export { ops } from "./core/op-table.js";
export { keep, scope } from "./core/scope.js";
export { itemSizes } from "./core/wasm.js";
export {
  arange,
  empty,
  emptyLike,
  eye,
  full,
  fullLike,
  linspace,
  manualSeed,
  ones,
  onesLike,
  rand,
  randint,
  randLike,
  randn,
  randnLike,
  randperm,
  zeros,
  zerosLike,
} from "./create.js";
export { customOp } from "./custom-op.js";
export { free, malloc, registerStorageFactory } from "./factory.js";
export { fromBytes, tensor } from "./from-data.js";
export { liveTensors, trackTensors } from "./leaks.js";
export { memory, peakBytes, resetPeakBytes, setMemoryLimit } from "./memory.js";
export { meshgrid } from "./meshgrid.js";
export { noGrad } from "./methods/autograd.js";
export { cat, einsum, searchsorted, stack, where } from "./methods/functions.js";
export { addressesOf } from "./methods/properties.js";
export { observe } from "./observe.js";
export { recompute } from "./recompute.js";
export { loadProgram } from "./trace/file.js";
export { trace } from "./trace/trace.js";
