// Fails each allocation of a call in turn.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { core } from "../../web/core/wasm.js";
import { attempt, frameOf, leakFree, numbersOf } from "../support/observe.js";

/** All that a failed call must leave as it was. */
function stateOf(value) {
  if (Array.isArray(value)) return value.map(stateOf);
  if (!(value instanceof sw.Tensor)) return typeof value === "function" ? null : value;
  return sw.scope(() => ({
    ...frameOf(value),
    values: value.device === "meta" ? null : numbersOf(value),
    saved: value.savedTensors().map(({ op, role, savedVersion }) => [op, role, savedVersion]),
    grad: stateOf(value.grad),
  }));
}

/** Gives the outcome of `fn`, and whether it got as far as its `nth` allocation. */
function withFailure(nth, fn) {
  core.fail_nth_allocation(nth);
  let outcome;
  let reached;
  try {
    outcome = attempt(fn);
  } finally {
    reached = core.fail_nth_allocation(0) === 0;
  }
  return { ...outcome, reached };
}

/**
 * `arrange` makes fresh arguments for `act` each time, and `finish` does whatever should still work
 * afterwards, such as backward. Every failure must be OUT_OF_MEMORY, change no argument, and leak
 * nothing, and the same call must then give what it gives undisturbed. Returns how many failed.
 */
export function failEachAllocation(arrange, act, finish = () => null) {
  const complete = (args, result) => stateOf([result, finish(result, ...args), args]);
  const withArguments = (fn) =>
    leakFree(() => {
      const args = arrange();
      sw.manualSeed(5);
      fn(args);
      for (const arg of args) arg?.dispose?.();
    });
  let expected;
  withArguments((args) => {
    expected = complete(args, act(...args));
  });
  for (let nth = 1; ; nth++) {
    let reached;
    withArguments((args) => {
      const before = stateOf(args);
      const outcome = withFailure(nth, () => act(...args));
      reached = outcome.reached;
      if (!reached) return void complete(args, outcome.result);
      const label = `allocation ${nth}: ${outcome.message}`;
      assert.equal(outcome.code, "OUT_OF_MEMORY", label);
      assert.match(outcome.message, /^[\w()= ]+: .*(room|ran out)/, label);
      assert.deepEqual(stateOf(args), before, label);
      sw.manualSeed(5);
      assert.deepEqual(complete(args, act(...args)), expected, label);
    });
    if (!reached) return nth - 1;
  }
}
