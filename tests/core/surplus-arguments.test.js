// Calls written the way another library takes them are refused, not half obeyed.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { counting, scopedTest, throwsCode } from "../support/index.js";

scopedTest("an argument too many is refused, and nothing is written", () => {
  const x = counting(2, 3);
  for (const call of [
    () => x.set(0, 1, 5),
    () => x.slice(0, 1),
    () => x.round(2),
    () => x.round_(2),
    () => x.add(x, 2),
    () => x.add_(x, 2),
    () => x.fill_(0, 1),
    () => x.clamp(0, 1, 2),
    () => x.cumsum(0, "float64"),
    () => x.unsqueeze(0, 1),
    () => x.select(0, 1, 2),
    () => x.transpose(0, 1, 2),
    () => x.unflatten(1, 3, 1),
    () => x.flatten(0, 1, 2),
    () => x.contiguous("F"),
    () => x.toTypedArray("int32"),
    () => sw.zeros([2], "int32"),
  ]) {
    throwsCode(call, "ARGUMENT", /is one argument too many; \w/);
  }
  throwsCode(() => x.sub(x, { alpha: 2 }), "ARGUMENT", /no options, but got \{alpha\}/);
  assert.equal(x.version, 0);
});

scopedTest("a trailing undefined is no argument", () => {
  assert.equal(counting(2, 3).select(0, 1, undefined).add(1, undefined).get(0), 4);
});

scopedTest(
  "an op that nowhere takes an operand ignores one, so that ops can be called by name",
  () => {
    const x = counting(2);
    for (const name of ["add_", "neg_"]) x[name](2);
    assert.deepEqual(x.abs(x).toArray(), [2, 3]);
  },
);
