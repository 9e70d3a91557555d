// Growth detaches every typed array over the heap, and past 2 GiB an address no longer fits an int32.
// The large tensors here are never filled, so they take address space and no memory.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { counting as A, scopedTest, throwsCode } from "../support/index.js";
import { range } from "./model/views.js";

const GIB = 2 ** 30;
const reserve = (nbytes) => sw.empty([nbytes], { dtype: "uint8" });

/** Takes every free block of 1 KiB or more, without growing the heap. */
function fillHeap() {
  const filler = reserve(1);
  filler.withData(() => {
    for (let size = GIB; size >= 1024; ) {
      try {
        reserve(size);
      } catch (error) {
        if (error.code !== "OUT_OF_MEMORY") throw error;
        size /= 2;
      }
    }
  });
}

const COUNT = 4096;
const ramp = range(COUNT);
/** Each is given `ramp` as a tensor, needs a few KiB, and gives `ramp` back as an array. */
const CALLS = {
  "tensor from an array": () => sw.tensor(ramp).toArray(),
  "tensor with a cast": () => sw.tensor(Int16Array.from(ramp), { dtype: "float64" }).toArray(),
  fromBytes: (x) => sw.fromBytes(x.toBytes(), { dtype: "float32" }).toArray(),
  "a strided read": (x) => x.flip([0]).toArray().reverse(),
  "an overlapping write": (x) =>
    x
      .copy_(x.flip([0]))
      .toArray()
      .reverse(),
  "split and cat": (x) => sw.cat(x.split(ramp.map(() => 1))).toArray(),
  indexSelect: (x) => x.indexSelect(0, ramp).toArray(),
  addressesOf: (x) => [...sw.addressesOf(x)],
};

scopedTest("the heap may grow in the middle of any call", () => {
  for (const [name, call] of Object.entries(CALLS)) {
    sw.scope(() => {
      const x = A(COUNT);
      fillHeap();
      const before = sw.memory().heapBytes;
      assert.deepEqual(call(x), ramp, name);
      assert.ok(sw.memory().heapBytes > before, `${name} did not grow the heap`);
    });
  }
});

scopedTest("what was read before the heap grows is unchanged after it", () => {
  const x = A(3);
  const [typed, bytes] = [x.toTypedArray(), x.toBytes()];
  reserve(sw.memory().heapBytes);
  assert.deepEqual([typed, bytes], [Float32Array.of(0, 1, 2), x.toBytes()]);
});

scopedTest("one tensor may span more than 2 GiB", () => {
  const large = reserve(2.5 * GIB);
  const ends = large.slice([[null, null, large.numel - 1]]);
  ends.copy_(sw.tensor([1, 2])).copy_(ends.flip([0]));
  assert.deepEqual([large.get(0), large.get(-1), ends.contiguous().toArray()], [2, 1, [2, 1]]);
  assert.deepEqual(
    large.withData((data) => [data.length, data.at(-1)]),
    [2.5 * GIB, 1],
  );
  assert.ok(sw.memory().bytes >= 2.5 * GIB);
  throwsCode(() => large.clone(), "OUT_OF_MEMORY");
});

scopedTest("handles, bytes and blocks work above 2 GiB", () => {
  fillHeap();
  // Handles are smaller than what fillHeap takes, so these use up the gaps that it leaves.
  const seed = reserve(1);
  for (let i = 0; i < 5000; i++) seed.detach();
  const pointer = sw.malloc(COUNT);
  assert.ok(pointer > 2 * GIB && A(COUNT).dataPtr() > 2 * GIB);
  sw.free(pointer);
  for (const [name, call] of Object.entries(CALLS)) assert.deepEqual(call(A(COUNT)), ramp, name);
  assert.equal(
    A(COUNT).withData((data) => data[7]),
    7,
  );
  assert.match(String(A(COUNT)), /4\.095e\+03/);
  throwsCode(() => A(2, 2).T.view([4]), "NOT_VIEWABLE", /axes 0 and 1/);

  // An op's row is smaller still, so some are spent on the last gaps.
  for (const i of range(200)) sw.customOp(`filler${i}`, { forward: (x) => x });
  const square = sw.customOp("square", {
    forward: (x) => x.mul(x),
    meta: (x) => sw.emptyLike(x),
    backward: (grad, x) => [grad.mul(x).mul(2)],
  });
  const traced = sw.trace((x) => square(x).sum());
  const leaf = sw.tensor([1, 2], { requiresGrad: true });
  assert.equal(square(leaf).gradFn, "square");
  sw.recompute(traced, leaf).backward();
  assert.deepEqual(leaf.grad.toArray(), [2, 4]);
  traced.dispose();
});

scopedTest("the heap ends at 4 GiB, and works on after it fills", () => {
  sw.scope(() => {
    throwsCode(() => range(65).map(() => reserve(GIB / 16)), "OUT_OF_MEMORY");
    assert.ok(sw.memory().bytes > 3.75 * GIB);
  });
  assert.deepEqual(A(2).toArray(), [0, 1]);
});
