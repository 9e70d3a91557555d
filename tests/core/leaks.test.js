// No call leaves anything behind: not when it works, and not when any one allocation fails.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { core } from "../../web/core/wasm.js";
import { liveCounts, noLeak } from "../support/index.js";
import { CALLS, FUNCTIONS, METHODS, stateOf, tensorsIn, undo } from "./public-calls.js";

const heapCounts = () => ({ ...liveCounts(), blocks: core.live_blocks() });

/** The counts as they are now, but for the row that a custom op adds to the op table for good. */
function heapCountsAfter(name) {
  const counts = heapCounts();
  return name === "customOp" ? { ...counts, blocks: counts.blocks + 1 } : counts;
}

test("the list of calls is complete", () => {
  const functions = Object.entries(sw).flatMap(([name, value]) =>
    /^[a-z]/.test(name) && typeof value === "function" ? name : [],
  );
  // That one can succeed only once, and has its own tests.
  assert.deepEqual(
    functions.filter((name) => !(name in FUNCTIONS)),
    ["registerStorageFactory"],
  );
  const members = Object.getOwnPropertyNames(sw.Tensor.prototype);
  assert.deepEqual(
    members.filter((name) => !(name in METHODS)),
    [],
  );
});

test("with no scope to help, disposing a call's result and arguments frees everything", () => {
  for (const { name, call, makeArguments } of CALLS) {
    const expected = heapCountsAfter(name);
    const args = sw.scope(makeArguments);
    undo(name, call(...args));
    for (const tensor of tensorsIn(args)) tensor.dispose();
    assert.deepEqual(heapCounts(), expected, name);
  }
});

test("whichever allocation fails, the call is OUT_OF_MEMORY, changes nothing, and works next time", () => {
  let failures = 0;
  for (const { name, call, makeArguments } of CALLS) {
    for (let nth = 1, failed = true; failed; nth++) {
      const expected = heapCountsAfter(name);
      noLeak(() => {
        const args = makeArguments();
        const state = stateOf(tensorsIn(args));
        let result;
        core.fail_nth_allocation(nth);
        try {
          result = call(...args);
          failed = core.fail_nth_allocation(0) === 0;
        } catch (error) {
          assert.equal(error.code, "OUT_OF_MEMORY", `${name}, allocation ${nth}: ${error}`);
          assert.deepEqual(stateOf(tensorsIn(args)), state, name);
          failures++;
          result = call(...args);
        }
        undo(name, result);
      });
      assert.deepEqual(heapCounts(), expected, `${name}, allocation ${nth}`);
    }
  }
  assert.ok(failures > CALLS.length);
});
