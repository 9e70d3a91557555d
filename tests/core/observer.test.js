import assert from "node:assert/strict";
import fc from "fast-check";
import * as sw from "stridewise";
import { eventsOf } from "../support/events.js";
import { counting, forAll, layoutOf, scopedTest, throwsCode } from "../support/index.js";
import { OPS } from "../support/op-examples.js";
import { laidOut, operandsOf } from "../support/operands.js";
import { viewOf, views, WRITES } from "../support/random-writes.js";

const slotsOf = ({ destination, slots }) => [...(slots ?? sw.addressesOf(destination))];
const sorted = (numbers) => [...numbers].sort((a, b) => a - b);
const lastOf = (run) => eventsOf(run).at(-1);

scopedTest("each op is reported once, with its kind", () => {
  const x = counting(3, 4);
  const t = x.T;
  const kinds = [
    [() => x.add(1), "add", "new"],
    [() => x.transpose(0, 1), "transpose", "view"],
    [() => x.reshape([-1]), "reshape", "view"],
    [() => t.reshape([-1]), "reshape", "copy"],
    [() => t.rearrange("a b -> (a b)"), "rearrange", "copy"],
    [() => x.add_(1), "add_", "write"],
    [() => t.inplaceAssign(x), "inplaceAssign", "rebind"],
    [() => throwsCode(() => x.view([5]), "SHAPE"), "view", "refused"],
  ];
  for (const [run, op, kind] of kinds) {
    assert.deepEqual(
      eventsOf(run).map((event) => [event.op, event.kind]),
      [[op, kind]],
    );
  }
});

scopedTest("an event has the call, its operands and its results", () => {
  const x = counting(3, 4);
  const { text, operands, results, arguments: given } = lastOf(() => x.transpose(0, 1));
  assert.equal(text, "transpose(%0, 0, 1)");
  assert.deepEqual(Object.values(given), [0, 1]);
  assert.deepEqual(operands.map(layoutOf), [{ shape: [3, 4], strides: [4, 1], offset: 0 }]);
  assert.deepEqual(results.map(layoutOf), [{ shape: [4, 3], strides: [1, 4], offset: 0 }]);
  assert.equal(results[0].storageId, x.storage.id);
});

scopedTest("nothing is reported after the observer stops, nor of a listener's own ops", () => {
  const x = counting(2);
  const heard = [];
  const stop = sw.observe(({ op }) => void heard.push(op, x.sum().item()));
  x.add_(1);
  stop();
  x.add_(1);
  assert.deepEqual(heard, ["add_", 3]);
});

scopedTest("a refusal keeps its error, though the listener meets another", () => {
  const x = counting(3, 4);
  const stop = sw.observe(() => void throwsCode(() => x.select(0, 9), "INDEX"));
  try {
    throwsCode(() => x.T.view([12]), "NOT_VIEWABLE", /^view: /);
  } finally {
    stop();
  }
});

scopedTest("the written slots are exactly those that change", () => {
  forAll([views, fc.constantFrom(...Object.keys(WRITES)), fc.nat(999)], (steps, name, seed) => {
    const storage = sw.arange(1, 121, 1);
    const write = WRITES[name](viewOf(storage, steps), seed);
    const writes = eventsOf(write).flatMap((event) => event.writes);
    const changed = storage.toArray().flatMap((value, slot) => (value === slot + 1 ? [] : slot));
    assert.deepEqual(sorted(new Set(writes.flatMap(slotsOf))), changed);
    assert.ok(writes.every(({ exact }) => exact));
  });
});

scopedTest("a write of the value that was there is still a write", () => {
  const x = sw.zeros([6]);
  assert.deepEqual(slotsOf(lastOf(() => x.indexPut_([[4, 1, 4]], 0)).writes[0]), [1, 4]);
});

scopedTest("a mask that its own write changes counts as it was before", () => {
  const mask = sw.tensor([true, false, true]);
  assert.deepEqual(slotsOf(lastOf(() => mask.maskedFill_(mask, false)).writes[0]), [0, 2]);
});

scopedTest("slots that cannot be known are not claimed", () => {
  const x = sw.zeros([4]);
  const meta = sw.zeros([4], { device: "meta" });
  const mask = meta.gt(0);
  for (const run of [() => x.bumpVersion(), () => meta.maskedFill_(mask, 1)]) {
    assert.equal(lastOf(run).writes[0].exact, false);
  }
});

scopedTest("every op gives the same result when observed, and owns up to its writes", () => {
  for (const { name, examples, writes } of OPS) {
    for (const example of examples.slice(0, 2)) {
      sw.scope(() => {
        const fresh = () => operandsOf(example).map((tensor) => laidOut(tensor, "scrambled"));
        const prepare = example.needsStrides ? () => operandsOf(example) : fresh;
        const wanted = example.call(...prepare());
        const inputs = prepare();
        const before = inputs[0]?.clone();
        let got;
        const events = eventsOf(() => {
          got = example.call(...inputs);
        });
        if (!name.startsWith("empty")) assert.deepEqual(got.toBytes(), wanted.toBytes(), name);
        if (!writes) return;
        const reports = events.flatMap((event) => event.writes);
        assert.ok(reports.length > 0 && reports.every(({ exact }) => exact), name);
        const reported = new Set(reports.flatMap(slotsOf));
        const differs = inputs[0].ne(before).flatten().toArray();
        const missed = sw.addressesOf(inputs[0]).filter((at, i) => differs[i] && !reported.has(at));
        assert.deepEqual([...missed], [], name);
      });
    }
  }
});

scopedTest("a copy's order takes each element once, from its slot to its place", () => {
  const dtypes = fc.constantFrom("uint8", "int16", "float32", "float64");
  forAll([views, dtypes, dtypes], (steps, from, to) => {
    const source = viewOf(sw.arange(120, { dtype: from }), steps);
    const result = sw.empty(source.shape, { dtype: to });
    const [{ order, plan }] = lastOf(() => result.copy_(source)).copies;
    assert.deepEqual(sorted(order.source), sorted(sw.addressesOf(source)));
    assert.deepEqual(sorted(order.destination), [...sw.addressesOf(result)]);
    // Each value is the number of the slot that it came from.
    const values = result.flatten().toArray();
    assert.deepEqual(
      Array.from(order.destination, (slot) => values[slot]),
      [...order.source],
    );
    assert.match(plan.description, /\w+ \w+/);
  });
});

scopedTest("a gather lists the slots that it reads", () => {
  const t = counting(3, 4).T;
  const [{ plan, order }] = lastOf(() => t.index([3, 0], [2, 1])).copies;
  assert.deepEqual([plan, [...order.source]], [null, [11, 4]]);
});

scopedTest("what backward will need is reported by the op that saves it", () => {
  const w = sw.ones([2], { requiresGrad: true });
  const { saved, results } = lastOf(() => w.exp());
  assert.deepEqual(
    saved.map(({ op, storageId, version }) => [op, storageId, version]),
    [["exp", results[0].storageId, 0]],
  );
  assert.deepEqual(lastOf(() => w.add(1)).saved, []);
});

scopedTest("a call that runs several ops keeps its arguments past the listener", () => {
  const [a, b] = [counting(3), counting(2)];
  const pair = sw.trace((x, y) => [x.add(1), y.mul(2)]);
  const calls = [
    () => sw.meshgrid([a, b]),
    () => a.chunk(3),
    () => a.split([1, 2]),
    () => [sw.cat([a, b]), sw.einsum("i,j->ij", a, b)],
    () => sw.recompute((x, y) => [x.add(1), y.mul(2)], a, b),
    () => pair(a, b),
  ];
  const valuesOf = (call) => call().map((tensor) => tensor.toArray());
  const wanted = calls.map(valuesOf);
  const stop = sw.observe(() => void sw.cat([b, b]).toString());
  try {
    assert.deepEqual(calls.map(valuesOf), wanted);
  } finally {
    stop();
    pair.dispose();
  }
});

scopedTest("a traced function is reported as it replays, each time", () => {
  const x = sw.zeros([3]);
  const bump = sw.trace((t) => void t.slice("1:").add_(1).mul_(2));
  for (let call = 0; call < 4; call++) {
    const writes = eventsOf(() => bump(x)).flatMap((event) => event.writes);
    assert.deepEqual(writes.map(slotsOf), [
      [1, 2],
      [1, 2],
    ]);
  }
  bump.dispose();
});
