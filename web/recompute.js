import { synchronousFunction, synchronousResult } from "./core/arguments.js";
import { registerCallback } from "./core/callbacks.js";
import { current } from "./core/handle.js";
import { withHandles } from "./core/marshal.js";
import { scope } from "./core/scope.js";
import { flatten, rebuild, tensorsFor } from "./core/tree.js";
import { check, core } from "./core/wasm.js";

/**
 * The core's way to run `fn`. It is built apart from the call, so that it holds on to no input.
 * @param {(...inputs: unknown[]) => unknown} fn
 * @param {unknown[]} form
 * @param {{run: (() => void) | null}} first
 */
function closureFor(fn, form, first) {
  return registerCallback({
    name: "recompute",
    call(_, tensors) {
      const { run } = first;
      first.run = null;
      if (run) run();
      else fn(.../** @type {unknown[]} */ (rebuild(form, tensors)));
      return [];
    },
  });
}

/**
 * @param {unknown} given
 * @param {unknown[]} inputs
 */
export function recompute(given, ...inputs) {
  const fn = synchronousFunction("recompute", "the first argument", given);
  const { form, leaves } = flatten(inputs, { ...tensorsFor("recompute"), opaque: true });
  const caller = current.owner;
  /** @type {unknown} */
  let result;
  // The results belong to the caller's scope, not to the one that the core's call opens.
  const run = () => {
    const callbackOwner = current.owner;
    current.owner = caller;
    try {
      result = scope(() => synchronousResult("recompute", fn(...inputs)));
    } finally {
      current.owner = callbackOwner;
    }
  };
  withHandles("recompute", leaves, (address) =>
    check(core.recompute(closureFor(fn, form, { run }), address, leaves.length)),
  );
  return result;
}
