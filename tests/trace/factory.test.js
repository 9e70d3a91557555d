// The device "custom". A factory is registered once in a process, so these have their own file.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { Arena } from "../support/arena.js";
import { weightedSum } from "../support/finite-differences.js";
import { throwsCode } from "../support/index.js";
import { attempt, leakFree, numbersOf } from "../support/observe.js";
import { OPS } from "../support/op-examples.js";
import { isInexact, operandsOf } from "../support/operands.js";
import { trace, tracedTest } from "./traced-test.js";

const arena = new Arena(1 << 16);
const custom = (shape, options) => sw.ones(shape, { device: "custom", ...options });
const register = (device, factory) => attempt(() => sw.registerStorageFactory(device, factory));

const refusals = [
  attempt(() => custom([1])),
  register("cpu", arena),
  register("meta", arena),
  register("custom", { allocate() {} }),
  register("custom", null),
];
sw.registerStorageFactory("custom", arena);

function arenaTest(name, fn) {
  test(name, (context) => {
    leakFree(() => fn(context));
    assert.deepEqual(arena.live, new Map());
  });
}

test("only a whole factory registers, only for custom, and only once", () => {
  for (const { code } of [...refusals, register("custom", arena)]) assert.equal(code, "ARGUMENT");
  assert.match(refusals[0].message, /registerStorageFactory/);
});

arenaTest("a storage takes its bytes from the factory, until its last view goes", () => {
  const { bytes } = sw.memory();
  const t = custom([3, 2]);
  const row = t.slice("1");
  assert.deepEqual([t.dataPtr(), row.dataPtr()], [arena.start, arena.start + 8]);
  assert.deepEqual([row.device, sw.memory().bytes - bytes], ["custom", 24]);
  t.dispose();
  assert.deepEqual([...arena.live], [[arena.start, 24]]);
  row.dispose();
  assert.equal(arena.live.size, 0);
  assert.deepEqual([custom([0]).device, arena.live.size], ["custom", 0]);
});

arenaTest("tensors move between devices, and a mix gives custom", () => {
  const there = sw.tensor([1, 2]).to("custom");
  const back = there.to("cpu");
  assert.deepEqual([there.device, back.device, back.toArray()], ["custom", "cpu", [1, 2]]);
  assert.deepEqual([back.add(there).device, back.add_(there).device], ["custom", "cpu"]);
});

arenaTest("every op, and its gradient, gives on custom what it gives on cpu", () => {
  for (const { name, writes, examples } of OPS) {
    const outcomeOn = (device) =>
      sw.scope(() => {
        const leaves = operandsOf(examples[0]).map((t) => t.to(device).requiresGrad_(isInexact(t)));
        const result = examples[0].call(...(writes ? leaves.with(0, leaves[0].clone()) : leaves));
        if (result.requiresGrad) weightedSum(result).backward();
        const tensors = [result, ...leaves.flatMap(({ grad }) => grad ?? [])];
        for (const tensor of tensors) assert.equal(tensor.device, device, name);
        return tensors.map(numbersOf);
      });
    assert.deepEqual(outcomeOn("custom"), outcomeOn("cpu"), name);
  }
});

tracedTest("a replay allocates from the factory, and a recording does not", () => {
  const f = trace((a, b) => [a.neg(), b.neg(), sw.zeros([1], { device: b.device })]);
  const results = f(sw.ones([2]), custom([2]));
  assert.deepEqual(
    results.map(({ device }) => device),
    ["cpu", "custom", "custom"],
  );
  assert.equal(arena.live.size, 3);
});

arenaTest("a full arena is OUT_OF_MEMORY, until its tensors are freed", () => {
  const all = custom([arena.capacity / 4]);
  throwsCode(() => all.sum(), "OUT_OF_MEMORY", /^sum: .*factory had no room for 4 bytes/);
  all.dispose();
  assert.equal(custom([2]).sum().item(), 2);
});

arenaTest("a bad pointer is refused before a byte is written", ({ mock }) => {
  const [neighbour, onCpu] = [custom([4]), sw.zeros([4])];
  const POINTERS = [
    [neighbour.dataPtr() + 8, /overlap a live storage/],
    [onCpu.dataPtr(), /malloc/],
    [arena.start + arena.capacity - 8, /malloc/],
    [arena.start + 33, /multiple of 4/],
    ...[16, 2 ** 32 - 16, 2 ** 32, -16, 0.5, NaN, "64", 64n, {}].map((bad) => [bad, /malloc/]),
  ];
  const release = mock.method(arena, "release", () => {});
  for (const [pointer, message] of POINTERS) {
    const allocate = mock.method(arena, "allocate", () => pointer);
    throwsCode(() => sw.full([4], 9, { device: "custom" }), "ARGUMENT", message);
    allocate.mock.restore();
  }
  release.mock.restore();
  assert.deepEqual([neighbour.sum().item(), onCpu.sum().item()], [4, 0]);
});

arenaTest("free takes only a live block that no storage lies in", () => {
  const block = sw.malloc(10);
  assert.equal(block % 16, 0);
  throwsCode(() => sw.free(block + 1), "ARGUMENT");
  sw.free(block);
  sw.free(0);
  throwsCode(() => sw.free(block), "ARGUMENT", /once/);
  custom([1]);
  throwsCode(() => sw.free(arena.start), "ARGUMENT", /live storage/);
  throwsCode(() => sw.malloc(-1), "ARGUMENT");
  throwsCode(() => sw.malloc(2 ** 40), "OUT_OF_MEMORY");
});
