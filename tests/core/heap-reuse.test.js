// Freed memory is usable again. The tests go from small heaps to large, since a heap never shrinks.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import * as sw from "stridewise";
import { forAll, scopedTest, throwsCode } from "../support/index.js";

const reserve = (nbytes) => sw.empty([nbytes], { dtype: "uint8" });

scopedTest("under a limit, each tensor has the room that the ones before it had", () => {
  sw.setMemoryLimit(100e6);
  for (const megabytes of [50, 55, 20, 70, 90, 94]) {
    const large = reserve(megabytes * 1e6);
    // These stay, and must not end up in the way.
    for (let i = 0; i < 20; i++) reserve(100);
    large.dispose();
  }
  assert.ok(sw.memory().heapBytes <= 100e6);
});

scopedTest("the room of many small tensors serves one large one", () => {
  sw.scope(() => {
    for (let i = 0; i < 100_000; i++) reserve(100);
  });
  assert.equal(reserve(94e6).numel, 94e6);
  sw.setMemoryLimit(Number.POSITIVE_INFINITY);
});

test("blocks never overlap, in whatever order they come and go", () => {
  const size = fc.tuple(fc.nat(16), fc.nat(255)).map(([bits, top]) => 1 + ((top << bits) >> 4));
  const moves = fc.array(fc.tuple(size, fc.nat()), { minLength: 100, maxLength: 200 });
  forAll(
    [moves],
    (sequence) => {
      const live = [];
      const drop = (index) => {
        const [[tensor, mark]] = live.splice(index, 1);
        assert.deepEqual([tensor.amin().item(), tensor.amax().item()], [mark, mark]);
        tensor.dispose();
      };
      for (const [mark, [nbytes, choice]] of sequence.entries()) {
        live.push([reserve(nbytes).fill_(mark), mark]);
        if (choice % 2) drop(choice % live.length);
      }
      while (live.length > 0) drop(0);
    },
    30,
  );
});

scopedTest("tensors of over half the heap can follow each other, but not live together", () => {
  for (const nbytes of [2.1e9, 2.3e9, 4.28e9]) reserve(nbytes).dispose();
  reserve(2.5 * 2 ** 30);
  throwsCode(() => reserve(2.5 * 2 ** 30), "OUT_OF_MEMORY");
});
