// Past each limit comes a refusal that costs no memory.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import {
  counting as A,
  liveCounts,
  scopedTest,
  throwsCode,
  withRoomFor,
} from "../support/index.js";

const MOST_DIMS = 16;
const onesOf = (length) => Array(length).fill(1);
const nested = (depth) => onesOf(depth).reduce((inner) => [inner], 7);

function assertRefusedForFree(code, calls) {
  const { heapBytes } = sw.memory();
  for (const call of calls) throwsCode(call, code);
  assert.equal(sw.memory().heapBytes, heapBytes);
}

scopedTest("rank 16 works", () => {
  const bitsReversed = A(...Array(MOST_DIMS).fill(2))
    .T.contiguous()
    .flatten();
  assert.deepEqual(bitsReversed.slice(":4").toArray(), [0, 2 ** 15, 2 ** 14, 3 * 2 ** 14]);
  assert.deepEqual(sw.tensor(nested(MOST_DIMS)).toArray(), nested(MOST_DIMS));
  assert.equal(A(...onesOf(MOST_DIMS)).slice("None, 0").ndim, MOST_DIMS);
});

scopedTest("no call makes rank 17", () => {
  const full = A(...onesOf(MOST_DIMS));
  assertRefusedForFree("SHAPE", [
    () => full.unsqueeze(0),
    () => full.slice("None"),
    () => full.unfold(0, 1, 1),
    () => full.unflatten(0, [1, 1]),
    () => full.to("complex64").viewAsReal(),
    () => sw.stack([full]),
  ]);
  for (const shape of [17, 32, 33, 100000].map(onesOf)) {
    assertRefusedForFree("SHAPE", [
      () => sw.zeros(shape),
      () => sw.tensor([1], { shape }),
      () => sw.tensor(nested(shape.length)),
      () => sw.addressesOf({ shape, strides: shape, offset: 0 }),
      () => full.asStrided(shape, shape, 0),
      ...["view", "reshape", "expand", "repeat", "explainView"].map(
        (name) => () => full[name](shape),
      ),
    ]);
  }
});

scopedTest("an array that contains itself is refused, wherever it does", () => {
  const [first, later] = [[], [[1]]];
  first.push(first);
  later.push(later);
  assertRefusedForFree("SHAPE", [() => sw.tensor(first), () => sw.tensor(later)]);
  assertRefusedForFree("ARGUMENT", [
    () => A(2).slice(first),
    () => A(2).view(first),
    () => sw.cat(first),
    () => A(2).add(later),
  ]);
});

scopedTest("a view may be larger than any heap, but its copy may not", () => {
  const huge = sw.ones([1]).expand([65536, 65536]);
  assert.deepEqual([huge.numel, huge.nbytes, huge.get(-1, -1)], [2 ** 32, 2 ** 34, 1]);
  assert.equal(huge.fill_(2).get(9, 9), 2);
  assertRefusedForFree("OUT_OF_MEMORY", [
    ...["contiguous", "clone", "toArray", "toTypedArray", "toBytes"].map(
      (name) => () => huge[name](),
    ),
    () => huge.to("uint8"),
    () => huge.flatten().unbind(),
    () => sw.cat([huge, huge]),
    () => A(2).repeat([2 ** 31]),
  ]);
});

scopedTest("a size past the heap is refused at once, and never wraps round to a small one", () => {
  const shapes = [[32768, 32768], [4e10], [2 ** 30 + 1], [2 ** 62], [2 ** 32, 2 ** 32], [1e300]];
  assertRefusedForFree("OUT_OF_MEMORY", [
    ...shapes.map((shape) => () => sw.zeros(shape)),
    () => sw.empty([2 ** 32 - 1], { dtype: "uint8" }),
    () => sw.arange(2 ** 32),
    () => sw.arange(0, 1, 1e-300),
    () => sw.linspace(0, 1, 2 ** 32),
    () => sw.eye(2 ** 16),
    () => sw.tensor(Array(2 ** 32 - 1)),
    () => sw.tensor(Array(2 ** 16).fill(onesOf(2 ** 16))),
    () => sw.empty([2 ** 40, 0]).toArray(),
  ]);
});

scopedTest("an index of any length is refused or read, never cut short", () => {
  assertRefusedForFree("ARGUMENT", [
    () => A(2).slice(`${" ".repeat(1e6)}0`),
    () => A(2).slice(onesOf(1e6)),
  ]);
  throwsCode(() => A(2).slice("0,".repeat(200)), "INDEX");
  assert.deepEqual(
    A(3)
      .slice(`${"0".repeat(200)}1:`)
      .toArray(),
    [1, 2],
  );
});

scopedTest("a memory limit is exact, counts no views, and says what holds the memory", () => {
  withRoomFor(400, () => {
    const all = sw.zeros([100]);
    const { bytes, storages } = sw.memory();
    const message = RegExp(`${bytes} held by ${storages} live storage.*scope\\(\\)`);
    throwsCode(() => sw.zeros([1], { dtype: "bool" }), "OUT_OF_MEMORY", message);
    assert.equal(all.view([10, 10]).T.fill_(1).get(0, 0), 1);
    assert.equal(sw.zeros([1e9], { device: "meta" }).numel, 1e9);
    all.dispose();
  });
  assert.equal(sw.zeros([1000]).numel, 1000);
});

scopedTest("a write with no room for a snapshot of its input changes nothing", () => {
  const x = A(20, 20);
  const before = x.toArray();
  withRoomFor(0, () => throwsCode(() => x.copy_(x.T), "OUT_OF_MEMORY"));
  assert.deepEqual([x.toArray(), x.version], [before, 0]);
});

scopedTest("a limit also stops the heap growing for a read", () => {
  const wide = sw.ones([1]).expand([2 ** 26]);
  withRoomFor(2 ** 20, () => assertRefusedForFree("OUT_OF_MEMORY", [() => wide.toTypedArray()]));
});

scopedTest("a million turns of a loop leave memory flat", () => {
  const x = A(4);
  const turn = (i) => (i % 2 ? x.neg().dispose() : sw.scope(() => void x.T));
  const usage = () => ({ ...liveCounts(), heapBytes: sw.memory().heapBytes });
  const before = usage();
  for (let i = 0; i < 1e6; i++) turn(i);
  assert.deepEqual(usage(), before);
});
