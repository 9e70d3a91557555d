// Statistics where a plain formula fails: large means, huge and tiny values, zeros, empty dims.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { assertNear, leakFreeTest, numbersOf } from "../support/observe.js";

const doubles = (values, options) => sw.tensor(values, { dtype: "float64", ...options });
const assertRatio = (got, wanted, tolerance = 1e-12) =>
  assertNear([got.item() / wanted], [1], tolerance, `${got.item()} against ${wanted}`);

function variance(values) {
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  return values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (values.length - 1);
}

leakFreeTest("a large mean cancels exactly, along rows and columns of many tiles", () => {
  sw.manualSeed(1);
  for (const [dtype, mean, tolerance] of [
    ["float32", 2 ** 23, 1e-6],
    ["float64", 2 ** 52, 1e-12],
  ]) {
    for (const shape of [
      [3, 9001],
      [301, 259],
    ]) {
      const noise = sw.randint(0, 100, shape).to(dtype);
      for (const dim of [0, 1]) {
        const wanted = noise.movedim(dim, -1).toArray().map(variance);
        assertNear(numbersOf(noise.add(mean).var(dim)), wanted, tolerance, `${dtype} ${shape}`);
      }
    }
  }
  assert.equal(sw.full([10_000], 0.1, { dtype: "float64" }).std().item(), 0);
});

leakFreeTest("the gradient of var is right beside a large mean", () => {
  const x = sw.tensor([2 ** 23, 2 ** 23 + 1], { requiresGrad: true });
  x.var().backward();
  assert.deepEqual(numbersOf(x.grad), [-1, 1]);
});

leakFreeTest("nothing overflows or underflows on the way to a result that fits", () => {
  const cases = { float16: [1e4], float32: [5e37, 1e-30], float64: [3e307, 1e-300] };
  for (const [dtype, scales] of Object.entries(cases)) {
    for (const scale of scales) {
      const tolerance = { float16: 2e-3, float32: 1e-6, float64: 1e-12 }[dtype];
      const x = doubles([3, -4]).mul(scale).to(dtype);
      assertRatio(x.norm(), 5 * scale, tolerance);
      assertRatio(x.norm({ p: 3 }), Math.cbrt(91) * scale, tolerance);
      assertRatio(x.norm({ p: -2 }), 2.4 * scale, tolerance);
      assertRatio(x.std({ correction: 0 }), 3.5 * scale, tolerance);
      assertRatio(x.quantile(0.5), -0.5 * scale, 4 * tolerance);
    }
  }
  assertRatio(doubles([1e154, -1e154, 1e154, -1e154]).var({ correction: 0 }), 1e308);
  assert.equal(doubles([1e300, -1e300]).var().item(), Infinity);
  assertNear(
    numbersOf(
      doubles([
        [1e300, 1e300],
        [1, 3],
      ]).var(1),
    ),
    [0, 2],
    0,
  );
  assertRatio(sw.tensor([1e30, 1e30]).logsumexp(), 1e30, 1e-6);
  assertRatio(doubles([-2000, -2000]).logsumexp(), Math.LN2 - 2000);
});

leakFreeTest("infinities, NaN and too few elements give what PyTorch gives", () => {
  const rows = doubles([
    [Infinity, 1],
    [-Infinity, -Infinity],
    [NaN, 1],
  ]);
  assertNear(numbersOf(rows.var(1)), [NaN, NaN, NaN], 0);
  for (const p of [1, 2, 3, Infinity]) {
    assertNear(numbersOf(rows.norm(1, { p })), [Infinity, Infinity, NaN], 0, `p = ${p}`);
  }
  assertNear(numbersOf(rows.logsumexp(1)), [Infinity, -Infinity, NaN], 0);
  assert.equal(sw.ones([1]).var().item(), NaN);
  assert.equal(doubles([1, 2]).var({ correction: 3 }).item(), Infinity);
  const empty = sw.zeros([1, 0]);
  const results = [empty.var(1), empty.norm(1), empty.norm(1, { p: 3 }), empty.logsumexp(1)];
  assert.deepEqual(results.map(numbersOf), [[NaN], [0], [0], [-Infinity]]);
  assert.equal(doubles([0, 2, 5]).norm({ p: 0 }).item(), 2);
});

leakFreeTest("a norm or a deviation of 0 has a gradient of 0", () => {
  for (const statistic of [(x) => x.std(), ...[0.5, 1, 2, 3].map((p) => (x) => x.norm({ p }))]) {
    const x = sw.zeros([3], { requiresGrad: true });
    statistic(x).backward();
    assert.deepEqual(numbersOf(x.grad.abs()), [0, 0, 0]);
  }
});

leakFreeTest("the gradient of logsumexp sums to 1, however large the result", () => {
  const x = sw.tensor([1e30, 1e30, 0], { requiresGrad: true });
  x.logsumexp().backward();
  assert.deepEqual(numbersOf(x.grad), [0.5, 0.5, 0]);
});

leakFreeTest("beside an infinite element, the gradient of logsumexp is 0", () => {
  const x = sw.tensor([1, Infinity, 2], { requiresGrad: true });
  x.logsumexp().backward();
  assert.deepEqual(numbersOf(x.grad), [0, NaN, 0]);
});

leakFreeTest("cumprod has a gradient at and after zeros", () => {
  const x = doubles(
    [
      [2, 0, 3, 0, 5],
      [0, 2, 3, 1, 1],
      [2, 0, 3, 0, Infinity],
    ],
    { requiresGrad: true },
  );
  x.cumprod(1).sum().backward();
  assert.deepEqual(x.grad.toArray(), [
    [1, 8, 0, 0, 0],
    [21, 0, 0, 0, 0],
    [1, 8, 0, 0, 0],
  ]);
});

leakFreeTest("quantile keeps infinities, spreads NaN, and checks its shares", () => {
  const x = doubles([
    [1, Infinity, Infinity],
    [1, 2, NaN],
  ]);
  assertNear(numbersOf(x.quantile([0, 0.25, 1], 1)), [1, NaN, Infinity, NaN, Infinity, NaN], 0);
  for (const q of [50, -0.1, NaN, [0.5, 2]]) {
    assert.throws(() => x.quantile(q), {
      code: "ARGUMENT",
      message: /^quantile: q is .* from 0 to 1/,
    });
  }
  assert.throws(() => sw.zeros([0]).quantile(0.5), { code: "SHAPE" });
  assert.deepEqual(x.quantile([0.5], { keepDim: true }).shape, [1, 1, 1]);
});

leakFreeTest("a float32 share falls on the element that it does in PyTorch", () => {
  const x = sw.arange(11);
  for (const interpolation of ["linear", "lower", "higher", "midpoint", "nearest"]) {
    assert.deepEqual(x.quantile([0.1, 0.3, 0.7], { interpolation }).toArray(), [1, 3, 7]);
    assert.equal(x.to("float64").quantile(sw.tensor(0.7), { interpolation }).item(), 7);
  }
  const lower = { interpolation: "lower" };
  assert.equal(sw.arange(101).quantile(0.29, lower).item(), 29);
  assert.equal(sw.arange(101, { dtype: "float64" }).quantile(0.29, lower).item(), 28);
});

leakFreeTest("equal and allclose give booleans", () => {
  const x = sw.tensor([1, Infinity]);
  assert.deepEqual(
    [x.equal([1, Infinity]), x.equal([[1, Infinity]]), x.equal([1, 2])],
    [true, false, false],
  );
  assert.deepEqual([x.allclose([1.000001, Infinity]), x.allclose([1, -Infinity])], [true, false]);
  const nan = sw.tensor([NaN]);
  assert.deepEqual(
    [nan.equal(nan), nan.allclose(nan), nan.allclose(nan, { equalNan: true })],
    [false, false, true],
  );
  assert.equal(sw.tensor([0], { dtype: "uint8" }).allclose([255], { atol: 1 }), false);
  assert.throws(() => x.allclose(x, { rtol: -1 }), { code: "ARGUMENT" });
});
