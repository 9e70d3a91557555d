// Functions that the core calls back: those of custom ops, and those given to recompute().
/** @import { Operand, Tensor } from "../index.js" */
import { StridewiseError } from "./error.js";
import { handleOf } from "./handle.js";
import { OPERAND_BYTES, takeOperand } from "./marshal.js";
import { scope } from "./scope.js";
import { core, heap, host, throwAfterCall } from "./wasm.js";

/** Each level takes stack in both languages, and an overflow in C could not be undone. */
const MAX_DEPTH = 64;

/**
 * `which` is 0 for forward, 1 for meta and 2 for backward.
 * @typedef {{name: string, call(which: number, args: (Operand | null)[]): (Tensor | null)[]}} Callback
 */

/** @type {Map<number, Callback>} */
const callbacks = new Map();
let nextId = 1;
let depth = 0;

/**
 * Returns the id that the core knows it by.
 * @param {Callback} callback
 */
export function registerCallback(callback) {
  callbacks.set(nextId, callback);
  return nextId++;
}

/** @param {number} id */
export function forgetCallback(id) {
  callbacks.delete(id);
}

host.forget = forgetCallback;

host.call = (id, which, argumentsAt, count, resultsAt) => {
  const { name, call } = /** @type {Callback} */ (callbacks.get(id));
  depth++;
  try {
    scope(() => {
      const args = Array.from({ length: count }, (_, i) =>
        takeOperand((argumentsAt >>> 0) + i * OPERAND_BYTES),
      );
      if (depth > MAX_DEPTH) {
        const message = `${name}: callbacks are nested more than ${MAX_DEPTH} deep; use a loop instead`;
        throw new StridewiseError("ARGUMENT", message);
      }
      const handles = call(which, args).map((result) => (result ? handleOf(name, result) : 0));
      heap.i32.set(
        handles.map((handle) => core.retain(handle)),
        resultsAt >>> 2,
      );
    });
    return true;
  } catch (error) {
    throwAfterCall(error);
    return false;
  } finally {
    depth--;
  }
};
