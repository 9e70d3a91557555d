// The collector learns how much unreachable tensors hold, though nothing here asks it to run.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import * as sw from "stridewise";

// Each round leaves 4 MB. The collector works beside the program, so it needs some rounds to catch up.
for (const [limit, rounds] of [
  [300e6, 150],
  [Number.POSITIVE_INFINITY, 400],
]) {
  test(`garbage outside any scope is collected in time, under a limit of ${limit}`, async () => {
    sw.setMemoryLimit(limit);
    const x = sw.ones([1e6]);
    for (let round = 0; round < rounds; round++) {
      assert.equal(x.add(1).sum().item(), 2e6);
      await pause(0);
    }
    assert.ok(sw.memory().heapBytes < 1e9);
  });
}

test("so are programs that were never disposed", async () => {
  const weights = sw.ones([1e6]);
  const bytes = sw.trace((x) => x.add(weights)).save([{ shape: [1] }]);
  for (let round = 0; round < 300; round++) {
    sw.loadProgram(bytes);
    await pause(0);
  }
  assert.ok(sw.memory().heapBytes < 1e9);
});
