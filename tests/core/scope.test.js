// Who frees a tensor: a scope, dispose(), or the finalizer.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext, runInThisContext } from "node:vm";
import * as sw from "stridewise";
import { counting as A, liveCounts, scopedTest, throwsCode } from "../support/index.js";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

/** Collects until the live counts are as expected, since no one collection has to find everything. */
async function settleAt(expected) {
  for (let round = 0; round < 100; round++) {
    await nextTask();
    collectGarbage();
    await nextTask();
    if (sw.memory().tensors <= expected.tensors) break;
  }
  assert.deepEqual(liveCounts(), expected);
}

const grownBy = (before, tensors, storages, bytes) => ({
  tensors: before.tensors + tensors,
  storages: before.storages + storages,
  bytes: before.bytes + bytes,
});

scopedTest("memory counts handles, storages and the bytes of those", () => {
  const before = liveCounts();
  const base = sw.zeros([10]);
  const view = base.slice(":1");
  assert.deepEqual(liveCounts(), grownBy(before, 2, 1, 40));
  base.dispose();
  assert.deepEqual(liveCounts(), grownBy(before, 1, 1, 40));
  view.dispose();
  assert.deepEqual(liveCounts(), before);
});

scopedTest("peakBytes is the most held since it was reset", () => {
  sw.zeros([1000]).dispose();
  sw.resetPeakBytes();
  sw.zeros([10]).dispose();
  assert.equal(sw.peakBytes(), sw.memory().bytes + 40);
});

scopedTest("a scope frees what was made inside, except what it returns", () => {
  const outside = A(2);
  let temporary;
  const result = sw.scope(() => {
    temporary = outside.add(1);
    const nested = { list: [[temporary.flip([0])]], bare: Object.create(null), outside };
    nested.bare.tensor = A(1);
    nested.itself = nested;
    return nested;
  });
  assert.deepEqual([temporary.disposed, outside.disposed], [true, false]);
  assert.deepEqual([result.list[0][0].toArray(), result.bare.tensor.toArray()], [[2, 1], [0]]);
});

const HOLDERS = `[
  [(t) => new Map([["k", t]]), (map) => map.get("k")],
  [(t) => new Map([[t, 1]]), (map) => [...map.keys()][0]],
  [(t) => new Set([[{ t }]]), (set) => [...set][0][0].t],
  [(t) => new (class Layer { weight = t; self = this })(), (layer) => layer.weight],
  [(t) => new (class extends Map { extra = t })(), (map) => map.extra],
  [(t) => new (class extends Array { extra = t })(), (list) => list.extra],
  [(t) => new (class extends Set { [Symbol.toStringTag] = "Bag" })([t]), (bag) => [...bag][0]],
  [(t) => Object.assign(() => {}, { weight: t }), (layer) => layer.weight],
]`;

scopedTest("a scope finds tensors in Maps, Sets and instances, from any realm", () => {
  for (const [hold, take] of [...runInThisContext(HOLDERS), ...runInNewContext(HOLDERS)]) {
    assert.deepEqual(take(sw.scope(() => hold(A(2)))).toArray(), [0, 1], String(hold));
  }
});

scopedTest("a scope runs no getter or iterator of an instance", () => {
  class Wary {
    constructor() {
      Object.defineProperty(this, "own", { get: assert.fail, enumerable: true });
    }
    get inherited() {
      return assert.fail();
    }
    [Symbol.iterator]() {
      assert.fail();
    }
  }
  assert.deepEqual(sw.scope(() => [new Wary(), A(2)])[1].toArray(), [0, 1]);
});

scopedTest("what an inner scope returns belongs to the outer one", () => {
  let inner;
  sw.scope(() => {
    inner = sw.scope(() => A(1));
    assert.equal(inner.disposed, false);
  });
  assert.equal(inner.disposed, true);
});

scopedTest("a result may nest deeper than the call stack goes", () => {
  let tensor;
  sw.scope(() => {
    tensor = A(1);
    return Array.from({ length: 50000 }).reduce((inner) => [inner], tensor);
  });
  assert.equal(tensor.disposed, false);
});

scopedTest("keep takes a tensor out of every scope", () => {
  let kept;
  sw.scope(() => {
    const tensor = A(2);
    sw.scope(() => {
      kept = [sw.keep(tensor), sw.keep(A(3))];
    });
  });
  assert.deepEqual(
    kept.map((tensor) => tensor.toArray()),
    [
      [0, 1],
      [0, 1, 2],
    ],
  );
  for (const tensor of kept) tensor.dispose();
});

scopedTest("a throw passes through, and the scope still frees", () => {
  const [before, failure] = [liveCounts(), new RangeError("stop")];
  const fail = () => {
    sw.scope(() => A(2).T);
    throw failure;
  };
  assert.throws(
    () => sw.scope(() => [A(1), sw.scope(fail)]),
    (error) => error === failure,
  );
  assert.deepEqual(liveCounts(), before);
});

scopedTest("a scope refuses an async fn, and frees what it made", () => {
  const before = liveCounts();
  throwsCode(() => sw.scope(async () => assert.fail()), "ARGUMENT", /async/);
  throwsCode(() => sw.scope(() => Promise.resolve(A(2))), "ARGUMENT", /async/);
  assert.deepEqual(liveCounts(), before);
});

scopedTest("fn may dispose any tensor, even one that it keeps or returns", () => {
  const outside = A(1);
  const result = sw.scope(() => {
    const tensors = [A(1), sw.keep(A(1)), outside];
    for (const tensor of tensors) tensor.dispose();
    return tensors;
  });
  assert.ok(result.every((tensor) => tensor.disposed));
});

scopedTest("an outside handle that is rebound inside a scope keeps its new storage", () => {
  const [weight, buffer] = [A(2), A(2)];
  sw.scope(() => {
    weight.inplaceAssign(weight.add(1));
    sw.full([2], 5).shareBufferTo(buffer);
  });
  assert.deepEqual(
    [weight.toArray(), buffer.toArray()],
    [
      [1, 2],
      [5, 5],
    ],
  );
});

scopedTest("disposing again does not free the handle that took its place", () => {
  const first = A(2);
  first[Symbol.dispose]();
  const second = A(3);
  first.dispose();
  first[Symbol.dispose]();
  assert.deepEqual(second.toArray(), [0, 1, 2]);
  throwsCode(() => first.shape, "DISPOSED", /keep\(\)/);
});

test("the finalizer frees unreachable tensors that no scope owns, and no others", async () => {
  const before = liveCounts();
  const view = sw.arange(4).slice("2:");
  (() => {
    for (let i = 0; i < 3000; i++) sw.zeros([2]);
    sw.scope(() => [A(2)]);
    sw.scope(() => void sw.keep(A(2)));
  })();
  await settleAt(grownBy(before, 1, 1, 16));
  assert.deepEqual(view.toArray(), [2, 3]);
  view.dispose();
});

test("the finalizer leaves alone a tensor that was disposed in a later task", async () => {
  const before = liveCounts();
  const tensors = Array.from({ length: 100 }, () => sw.zeros([1]));
  await nextTask();
  while (tensors.length > 0) tensors.pop().dispose();
  const successors = Array.from({ length: 100 }, () => sw.ones([1]));
  sw.zeros([1]);
  await settleAt(grownBy(before, 100, 100, 400));
  assert.ok(successors.every((tensor) => tensor.item() === 1));
  for (const tensor of successors) tensor.dispose();
});

test("the leak finder does not keep a tensor alive", async () => {
  const before = liveCounts();
  sw.trackTensors();
  sw.zeros([1]);
  await settleAt(before);
  assert.deepEqual(sw.liveTensors(), []);
  sw.trackTensors(false);
});
