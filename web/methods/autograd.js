/** @import { AutogradMethods, Tensor } from "../index.js" */
import {
  flag,
  isList,
  isPlainObject,
  optionsOf,
  synchronousFunction,
  synchronousResult,
} from "../core/arguments.js";
import { defineMethods, handleOf, wrap } from "../core/handle.js";
import { check, core, stringAt, takeSavedTensors, unwinding } from "../core/wasm.js";
import { valuesFrom } from "./array-operands.js";

/**
 * @param {string} name
 * @param {unknown} tensor
 */
function optionalHandle(name, tensor) {
  return tensor === undefined || tensor === null ? 0 : handleOf(name, tensor);
}

/** @param {number} answer */
function optionalTensor(answer) {
  return check(answer) ? wrap(answer) : null;
}

/**
 * @param {string} name
 * @param {Tensor} root
 * @param {unknown} gradient
 * @param {number} leaf the handle of the one leaf that is asked about, or 0
 * @param {boolean} retain
 */
function backpropagate(name, root, gradient, leaf, retain) {
  const handle = handleOf(name, root);
  const made = isList(gradient) ? valuesFrom(name, gradient, root.dtype) : null;
  try {
    return check(core.backward(handle, optionalHandle(name, made ?? gradient), leaf, retain));
  } finally {
    made?.dispose();
  }
}

/** @type {AutogradMethods & ThisType<Tensor>} */
const autograd = {
  get requiresGrad() {
    return core.requires_grad(handleOf("requiresGrad", this)) !== 0;
  },
  set requiresGrad(on) {
    this.requiresGrad_(on ?? null);
  },
  get isLeaf() {
    return core.grad_fn(handleOf("isLeaf", this)) === 0;
  },
  get grad() {
    return optionalTensor(core.grad(handleOf("grad", this)));
  },
  set grad(grad) {
    check(core.set_grad(handleOf("grad", this), optionalHandle("grad", grad)));
  },
  get gradFn() {
    const name = core.grad_fn(handleOf("gradFn", this));
    return name ? stringAt(name) : null;
  },
  /**
   * @param {unknown} [gradient]
   * @param {unknown} [options]
   */
  backward(gradient, options) {
    const onlyOptions = options === undefined && isPlainObject(gradient);
    const { retainGraph } = optionsOf("backward", onlyOptions ? gradient : options, [
      "retainGraph",
    ]);
    const retain = flag("backward", "retainGraph", retainGraph);
    backpropagate("backward", this, onlyOptions ? null : gradient, 0, retain);
  },
  savedTensors() {
    check(core.describe_saved(handleOf("savedTensors", this)));
    return takeSavedTensors();
  },
  uncheckedGrad(leaf, gradient) {
    const name = "uncheckedGrad";
    return optionalTensor(backpropagate(name, this, gradient, handleOf(name, leaf), true));
  },
};
defineMethods(autograd);

/**
 * @template T
 * @param {() => T} fn
 * @returns {T}
 */
export function noGrad(fn) {
  synchronousFunction("noGrad", "the argument", fn);
  return withoutGrad(fn);
}

/** @type {<T>(fn: () => T) => T} */
const withoutGrad = unwinding((fn) => {
  core.no_grad_begin();
  const result = synchronousResult("noGrad", fn());
  core.no_grad_end();
  return result;
});
