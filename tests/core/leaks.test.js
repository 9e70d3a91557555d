// No call leaves anything behind: not when it works, and not when any one allocation fails.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { core } from "../../web/core/wasm.js";
import { failEachAllocation } from "../allocation/failing.js";
import { liveCounts } from "../support/index.js";
import { attempt } from "../support/observe.js";
import { CALLS, FUNCTIONS, METHODS, tensorsIn, undo } from "./public-calls.js";

const heapCounts = () => ({ ...liveCounts(), blocks: core.live_blocks() });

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
    const expected = heapCounts();
    // A custom op is a row of the op table for good.
    if (name === "customOp") expected.blocks++;
    const args = sw.scope(makeArguments);
    undo(name, attempt(() => call(...args)).result);
    for (const tensor of tensorsIn(args)) tensor.dispose();
    assert.deepEqual(heapCounts(), expected, name);
  }
});

// The allocation tests go through the op table. These calls allocate outside it.
const OUTSIDE_THE_TABLE = /^(fromBytes|addressesOf|toTypedArray|toBytes|withData|split)$/;

for (const { name, call, makeArguments } of CALLS.filter(({ name }) =>
  OUTSIDE_THE_TABLE.test(name),
)) {
  test(`${name} fails cleanly at each allocation`, () => {
    assert.ok(failEachAllocation(makeArguments, call) > 0);
  });
}
