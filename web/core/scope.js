/** @import { Tensor } from "../index.js" */
import { isPlainObject, synchronousFunction, synchronousResult } from "./arguments.js";
import { current, handleOf, isTensor, nursery, Owner, peek } from "./handle.js";
import { check, core } from "./wasm.js";

/** @type {WeakSet<object>} */
const kept = new WeakSet();

/**
 * Everything that `result` holds, through any depth of arrays and plain objects.
 * @param {unknown} result
 */
function contentsOf(result) {
  const found = new Set([result]);
  for (const value of found) {
    if (isTensor(value) || !(Array.isArray(value) || isPlainObject(value))) continue;
    for (const inner of Object.values(value)) if (typeof inner === "object") found.add(inner);
  }
  return found;
}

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
    returned = contentsOf(result);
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
