// Accumulation, retained graphs, noGrad, and graphs that are very large.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { throwsCode } from "../support/index.js";
import { leakFreeTest } from "../support/observe.js";
import { leaf } from "../support/operands.js";

leakFreeTest("grad is null until backward, and then accumulates in leaves alone", () => {
  const x = leaf([1, 2]);
  const y = x.mul(x);
  assert.deepEqual([x.grad, x.isLeaf, x.gradFn], [null, true, null]);
  assert.deepEqual([y.requiresGrad, y.isLeaf, y.gradFn], [true, false, "mul"]);
  y.sum().backward({ retainGraph: true });
  y.backward(sw.tensor([10, 100]));
  assert.deepEqual([x.grad.toArray(), x.grad.requiresGrad, y.grad], [[22, 404], false, null]);
});

leakFreeTest("a second backward needs retainGraph, and its refusal changes no grad", () => {
  const x = leaf([0]);
  const y = x.exp();
  y.backward();
  throwsCode(() => y.add(x).backward(), "AUTOGRAD", /exp.*retainGraph/);
  assert.deepEqual(x.grad.toArray(), [1]);
});

leakFreeTest(
  "as in PyTorch, backward spends a factor that is a number, and a sum needs none",
  () => {
    const x = leaf([1]);
    for (const y of [x.mul(2), x.div(2)]) {
      y.backward();
      throwsCode(() => y.backward(), "AUTOGRAD", /retainGraph/);
    }
    const y = x.add(2);
    y.backward();
    y.backward();
    assert.deepEqual(x.grad.toArray(), [4.5]);
  },
);

leakFreeTest("backward frees what the graph saved, unless it is retained", () => {
  const x = sw.ones([1000], { requiresGrad: true });
  const loss = sw.scope(() => x.exp().sum());
  loss.backward({ retainGraph: true });
  const retained = sw.memory().bytes;
  loss.backward();
  assert.equal(retained - sw.memory().bytes, x.nbytes);
});

leakFreeTest("no grad shares bytes with another, or with the gradient passed in", () => {
  const [a, b] = [leaf([1, 2]), leaf([3, 4])];
  const given = sw.ones([2], { dtype: "float64" });
  a.add(b).backward(given);
  a.grad.mul_(5);
  assert.deepEqual([b.grad.toArray(), given.toArray(), given.version], [[1, 1], [1, 1], 0]);
});

leakFreeTest("an assigned grad is added to, even if it repeats one element", () => {
  const x = leaf([1, 2]);
  const ten = sw.tensor(10, { dtype: "float64" });
  x.grad = ten.expand([2]);
  x.mul(x).sum().backward();
  assert.deepEqual([x.grad.toArray(), ten.item()], [[12, 14], 10]);
  x.grad = null;
  assert.equal(x.grad, null);
});

leakFreeTest("a grad of the wrong shape or dtype is refused", () => {
  const x = leaf([1, 2]);
  throwsCode(() => Object.assign(x, { grad: sw.ones([3], { dtype: "float64" }) }), "SHAPE");
  throwsCode(() => Object.assign(x, { grad: sw.ones([2]) }), "DTYPE");
  throwsCode(() => Object.assign(x, { grad: 0 }), "ARGUMENT");
  assert.equal(x.grad, null);
});

leakFreeTest("backward says what it cannot start from", () => {
  const y = leaf([1, 2]).mul(2);
  throwsCode(() => sw.ones([]).backward(), "AUTOGRAD", /does not require grad/);
  throwsCode(() => y.backward(), "AUTOGRAD", /\[2\].*sum\(\)/);
  throwsCode(() => y.backward(sw.ones([1])), "SHAPE");
  throwsCode(() => y.backward(sw.ones([2], { device: "meta" })), "NO_DATA");
  throwsCode(() => y.to("complex128").sum().backward(), "AUTOGRAD", /real number/);
  throwsCode(() => y.sum().backward({ retain: true }), "ARGUMENT", /retainGraph/);
});

leakFreeTest("only an inexact leaf can start or stop requiring grad", () => {
  throwsCode(() => sw.ones([1], { dtype: "int32" }).requiresGrad_(), "DTYPE");
  const [frozen, live] = [leaf([2]), leaf([3])];
  const y = frozen.mul(live);
  throwsCode(() => y.requiresGrad_(false), "AUTOGRAD", /detach/);
  frozen.requiresGrad = false;
  y.backward();
  assert.deepEqual([frozen.grad, live.grad.toArray()], [null, [2]]);
});

leakFreeTest("noGrad nests, and ends with a throw too", () => {
  const x = leaf([1]);
  const nested = sw.noGrad(() => [sw.noGrad(() => x.neg()), x.neg()]);
  assert.deepEqual(
    nested.map((y) => y.requiresGrad),
    [false, false],
  );
  throwsCode(() => sw.noGrad(() => x.view([5])), "SHAPE");
  throwsCode(() => sw.noGrad(async () => {}), "ARGUMENT");
  assert.equal(x.neg().requiresGrad, true);
});

leakFreeTest("floorDivide, like the other steps, has a gradient of 0", () => {
  const [a, b] = [leaf([7]), leaf([2])];
  a.floorDivide(b).backward();
  assert.deepEqual([a.grad.item(), b.grad.item()], [0, 0]);
});

const LINKS = 100_000;

/** `link` gives the next tensor, which may be the same one. */
function chain(start, link, length) {
  let last = start.clone();
  for (let i = 0; i < length; i++) {
    const next = link(last);
    if (next !== last) last.dispose();
    last = next;
  }
  return last;
}

leakFreeTest("a chain of 100,000 ops runs backward", () => {
  const x = leaf([1]);
  chain(x, (y) => y.add(x), LINKS).backward();
  assert.equal(x.grad.item(), LINKS + 1);
});

leakFreeTest("so does a chain of 100,000 writes to a part of one tensor", () => {
  const x = leaf([1, 2]);
  const y = x.clone();
  const [part, first] = [y.slice("1"), x.slice("0")];
  for (let i = 0; i < LINKS; i++) part.add_(first);
  y.sum().backward();
  assert.deepEqual(x.grad.toArray(), [LINKS + 1, 1]);
});

leakFreeTest("a chain of 100,000 ops that is dropped frees all that it saved", () => {
  const x = leaf([1]);
  const before = sw.memory();
  const last = chain(x, (y) => y.tanh(), LINKS);
  assert.equal(sw.memory().storages, before.storages + LINKS);
  last.dispose();
  assert.equal(sw.memory().storages, before.storages);
});

leakFreeTest("a node is visited once, however many paths reach it", () => {
  const x = leaf([1]);
  chain(x, (y) => y.add(y), 200).backward();
  assert.equal(x.grad.item(), 2 ** 200);
});

leakFreeTest("half-precision gradients do not stall or underflow over many elements", () => {
  const gradientOf = (x, fn) => {
    fn(x.requiresGrad_()).backward();
    return x.grad.flatten().select(0, 0).item();
  };
  const rowZero = sw.zeros([5000], { dtype: "int32" });
  const table = sw.ones([2, 3], { dtype: "bfloat16" });
  const long = (value) => sw.full([70_000], value, { dtype: "float16" });
  assert.equal(
    gradientOf(table, (x) => x.indexSelect(0, rowZero).sum()),
    4992,
  );
  assert.equal(
    gradientOf(long(1), (x) => x.amax()),
    240 * 2 ** -24,
  );
  assert.ok(Math.abs(gradientOf(long(0), (x) => x.logSoftmax(0).sum())) < 1e-3);
});

leakFreeTest("gradients by an index add to the others, and change none that is shared", () => {
  const [x, y] = [leaf([1, 2, 3]), leaf([1, 2, 3])];
  const seed = sw.tensor([1, 10, 100]);
  const picks = x
    .index([0, 0, 1])
    .add(x.gather(0, [2, 2, 2]))
    .add(x.indexSelect(0, [1, 0, 1]));
  picks.add(x.add(y)).backward(seed);
  assert.deepEqual(x.grad.toArray(), [22, 211, 211]);
  assert.deepEqual(y.grad.toArray(), [1, 10, 100]);
  assert.deepEqual(seed.toArray(), [1, 10, 100]);
});

leakFreeTest("writes by an index zero no gradient that another node still needs", () => {
  const [x, y, first, second] = [leaf([1, 2, 3]), leaf([1, 2, 3]), leaf([4, 5]), leaf([6])];
  const seed = sw.tensor([1, 10, 100]);
  const written = x
    .clone()
    .indexPut_([[0, 1]], first)
    .scatter_(0, [1], second);
  written.add(y).backward(seed);
  const gradients = [x, first, second, y].map(({ grad }) => grad.toArray());
  assert.deepEqual(gradients, [[0, 0, 100], [1, 0], [10], [1, 10, 100]]);
  assert.deepEqual(seed.toArray(), [1, 10, 100]);
});

leakFreeTest("backward through many reads or writes by an index makes no array for each", () => {
  const count = 50;
  const table = sw.ones([count, 1000], { requiresGrad: true });
  const row = sw.ones([1000], { requiresGrad: true });
  let [read, written] = [sw.zeros([1, 1000]), sw.zeros([count, 1000])];
  for (let i = 0; i < count; i++) {
    read = read.add(table.index([i]));
    written = written.indexPut_([[i]], row);
  }
  const before = sw.memory().bytes;
  sw.resetPeakBytes();
  read.sum().backward();
  assert.ok(sw.peakBytes() - before < 1.5 * table.nbytes);
  written.sum().backward();
  assert.deepEqual([table.grad.amin().item(), row.grad.amin().item()], [1, count]);
});
