// The collector learns how much unreachable tensors hold, though nothing here asks it to run.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import * as sw from "stridewise";

for (const [limit, rounds] of [
  [100e6, 100],
  [Number.POSITIVE_INFINITY, 1200],
]) {
  test(`garbage outside any scope is collected in time, under a limit of ${limit}`, async () => {
    sw.setMemoryLimit(limit);
    for (let round = 0; round < rounds; round++) {
      sw.empty([1e6]);
      await nextTask();
    }
    assert.ok(sw.memory().heapBytes < 1e9);
  });
}
