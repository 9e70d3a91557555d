/** @import { Tensor } from "../index.js" */
import { isPlainObject, synchronousFunction, synchronousResult } from "./arguments.js";
import { current, handleOf, isTensor, nursery, Owner, peek } from "./handle.js";
import { check, core } from "./wasm.js";

/** @type {WeakSet<object>} */
const kept = new WeakSet();

/**
 * The tensors that `result` holds, through any depth of arrays and plain objects.
 * @param {unknown} result
 */
function tensorsIn(result) {
  const tensors = new Set();
  const seen = new Set();
  const pending = [result];
  while (pending.length > 0) {
    const value = pending.pop();
    if (isTensor(value)) tensors.add(value);
    if (!(Array.isArray(value) || isPlainObject(value)) || seen.has(value)) continue;
    const entries = Array.isArray(value)
      ? value
      : Reflect.ownKeys(value).map((key) => Reflect.get(value, key));
    const before = pending.length;
    for (const entry of entries) if (typeof entry === "object") pending.push(entry);
    // Rows of numbers cannot form a cycle, and there may be more of them than a Set holds.
    if (pending.length > before) seen.add(value);
  }
  return tensors;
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
