/** @import { Tensor } from "../index.js" */
import { synchronousFunction, synchronousResult } from "./arguments.js";
import { current, handleOf, isTensor, nursery, Owner, peek } from "./handle.js";
import { tensorsIn } from "./reachable.js";
import { check, core } from "./wasm.js";

/** @type {WeakSet<object>} */
const kept = new WeakSet();

/**
 * @template T
 * @param {() => T} fn
 * @returns {T}
 */
export function scope(fn) {
  synchronousFunction("scope", "the argument", fn);
  const outer = current.owner;
  const inner = new Owner();
  /** @type {Set<unknown> | undefined} */
  let returned;
  current.owner = inner;
  try {
    const result = synchronousResult("scope", fn());
    if (inner.tensors.length > 0) returned = tensorsIn(result);
    return result;
  } finally {
    current.owner = outer;
    for (const tensor of inner.tensors) {
      if (kept.has(tensor)) nursery.add(tensor);
      else if (returned?.has(tensor)) outer.add(tensor);
      else tensor.dispose();
    }
  }
}

/** @param {Tensor} tensor */
export function keep(tensor) {
  if (isTensor(tensor) && !tensor.disposed) check(core.trace_keep(peek(tensor)));
  handleOf("keep", tensor);
  kept.add(tensor);
  return tensor;
}
