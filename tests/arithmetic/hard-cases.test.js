// Small inputs that tensor libraries get wrong, each widened to its kind.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { counting, throwsCode } from "../support/index.js";
import { leakFreeTest, numbersOf } from "../support/observe.js";
import { OPS } from "../support/op-examples.js";

const RANGES = Object.fromEntries(
  [8, 16, 32, 64].flatMap((bits) => {
    const half = 1n << BigInt(bits - 1);
    return [
      [`int${bits}`, [-half, half - 1n]],
      [`uint${bits}`, [0n, 2n * half - 1n]],
    ];
  }),
);
const FLOATS = ["float16", "bfloat16", "float32", "float64"];
const BINARY = OPS.filter((row) => row.family === "elementwise" && row.operands === "TX");

/** Long enough to fill vectors and leave a tail. */
const many = (value, dtype) => sw.full([37], value, { dtype });
const distinct = (tensor) => [...new Set(tensor.toArray())];

leakFreeTest("an in-place op reads a broadcast part of its destination first", () => {
  const a = counting(2, 3).add_(1);
  assert.deepEqual(a.sub_(a.slice(":, :1")).toArray(), [
    [0, 1, 2],
    [0, 1, 2],
  ]);
});

leakFreeTest("a number that does not fit an integer tensor is refused, never wrapped", () => {
  throwsCode(() => sw.tensor([44], { dtype: "uint8" }).eq(300), "ARGUMENT", /300.*uint8/);
  for (const [dtype, [least, most]] of Object.entries(RANGES)) {
    const t = many(1, dtype);
    for (const value of [least - 1n, most + 1n]) {
      for (const { name } of BINARY.filter((row) => !/^(div|atan2|logical)/.test(row.name))) {
        throwsCode(() => t[name](value), "ARGUMENT");
      }
      throwsCode(() => t.clamp(null, value), "ARGUMENT");
      throwsCode(() => sw.where(t.eq(1), t, value), "ARGUMENT");
      throwsCode(() => t.maskedFill_(t.eq(1), value), "ARGUMENT");
    }
    assert.equal(t.version, 0);
    assert.deepEqual(distinct(t.maximum(most)).map(BigInt), [most]);
    assert.deepEqual(distinct(t.minimum(least)).map(BigInt), [least]);
  }
});

leakFreeTest("any number will do when the result is floating", () => {
  assert.deepEqual(distinct(many(16384, "int16").div(32768)), [0.5]);
  assert.deepEqual(distinct(many(1, "uint8").add(300.5)), [301.5]);
  assert.deepEqual(distinct(many(44, "uint8").lt(300.5)), [true]);
});

leakFreeTest("1 to any power, and anything to the power 0, is 1", () => {
  for (const dtype of FLOATS) {
    for (const odd of [NaN, Infinity, -Infinity, 0]) {
      assert.deepEqual(distinct(many(1, dtype).pow(odd)), [1]);
      assert.deepEqual(distinct(many(1, dtype).pow(many(odd, dtype))), [1]);
      assert.deepEqual(distinct(many(odd, dtype).pow(0)), [1]);
    }
  }
});

leakFreeTest("the least integer wraps where it has no opposite, and never traps", () => {
  for (const [dtype, [least]] of Object.entries(RANGES).filter(([, range]) => range[0] < 0n)) {
    const t = many(least, dtype);
    for (const minusOne of [-1, many(-1, dtype)]) {
      assert.deepEqual(distinct(t.floorDivide(minusOne)).map(BigInt), [least]);
      assert.deepEqual(distinct(t.remainder(minusOne)).map(BigInt), [0n]);
    }
    assert.deepEqual(distinct(sw.cat([t.neg(), t.abs()])).map(BigInt), [least]);
  }
});

leakFreeTest("an integer divisor of 0 is refused wherever it lies, before any write", () => {
  for (const dtype of Object.keys(RANGES)) {
    const t = many(7, dtype);
    const divisors = [0, false, sw.zeros([], { dtype }), many(2, dtype).set("-1", 0)];
    for (const name of ["floorDivide", "remainder", "floorDivide_", "remainder_"]) {
      for (const divisor of divisors) throwsCode(() => t[name](divisor), "ARGUMENT", /is 0/);
    }
    assert.deepEqual([distinct(t).map(Number), t.version], [[7], 0]);
    assert.deepEqual(distinct(t.div(0)), [Infinity]);
  }
  throwsCode(() => many(7, "uint8").remainder(sw.tensor(256n)), "ARGUMENT", /256 does not fit/);
});

leakFreeTest("NaN propagates from any position", () => {
  for (const dtype of FLOATS) {
    for (const at of [0, 3, 17, 36]) {
      const t = many(1, dtype).set(at, NaN);
      const two = many(2, dtype);
      const results = [t.maximum(two), two.maximum(t), two.minimum(t), t.relu(), t.clamp(2, 3)];
      for (const result of [...results, two.clamp(t, 3), two.clamp(0, t)]) {
        assert.deepEqual(numbersOf(result).map(Number.isNaN), numbersOf(t).map(Number.isNaN));
      }
      assert.deepEqual([t.amax().item(), t.amin().item()], [NaN, NaN]);
    }
  }
});

leakFreeTest("argmax and argmin give the first NaN, else the first tie, in logical order", () => {
  for (const dtype of FLOATS) {
    for (const t of [sw.zeros([5, 9], { dtype }).T, sw.zeros([9, 5], { dtype }).flip([0, 1])]) {
      assert.deepEqual([t.argmax().item(), t.argmin().item()], [0n, 0n]);
      t.set("2, 4", 1).set("3, 0", 1).set("7, 4", 1);
      assert.equal(t.argmax().item(), 14n);
      assert.deepEqual(numbersOf(t.argmax(0)), [3, 0, 0, 0, 2]);
      t.set("6, 3", NaN).set("8, 1", NaN);
      assert.deepEqual([t.argmax().item(), t.argmin().item()], [33n, 33n]);
    }
  }
});

leakFreeTest("a million float32 tenths sum to 100000 along any axis", () => {
  const tenths = sw.full([1e6, 2], 0.1);
  const sums = [
    tenths.sum(0),
    tenths.T.sum(1),
    tenths.view([2, -1]).sum(1),
    tenths.flip([0]).slice(":, 1").sum(),
    tenths.view([1000, 2, 1000]).sum([0, 2]),
    tenths.slice("0").expand([1e6, 2]).sum(0),
  ];
  for (const sum of sums.flatMap(numbersOf)) assert.ok(Math.abs(sum - 1e5) <= 0.1, `${sum}`);
});

leakFreeTest("the half types accumulate in a wider one", () => {
  for (const dtype of ["float16", "bfloat16"]) {
    const ones = sw.ones([4096], { dtype });
    const totals = [ones.sum(), ones.matmul(ones), ones.cumsum(0).slice("-1")];
    assert.deepEqual(totals.flatMap(numbersOf), [4096, 4096, 4096]);
    assert.equal(ones.mul(60000).mean().item(), sw.tensor(60000, { dtype }).item());
  }
});

leakFreeTest("elementwise results keep a dim order, and the others are row-major", () => {
  const transposed = counting(3, 2).T;
  const dense = counting(2, 3);
  assert.deepEqual(transposed.flip([0]).exp().strides, [1, 2]);
  assert.deepEqual(transposed.add(dense).strides, [1, 2]);
  assert.deepEqual(dense.add(transposed).strides, [3, 1]);
  assert.deepEqual(counting(3).expand([2, 3]).add(transposed).strides, [1, 2]);
  const others = [transposed.softmax(0), transposed.cumsum(1), transposed.unsqueeze(0).sum(0)];
  for (const result of [...others, transposed.matmul(sw.eye(3).T)]) {
    assert.deepEqual(result.strides, [3, 1]);
  }
});

leakFreeTest("any and all give bool, and indexSelect counts negative indices from the end", () => {
  const bytes = sw.tensor([0, 2, 5], { dtype: "uint8" });
  assert.deepEqual([bytes.any().item(), bytes.all().item()], [true, false]);
  assert.deepEqual(bytes.indexSelect(0, [-1, -3]).toArray(), [5, 0]);
  throwsCode(() => bytes.indexSelect(0, [-4]), "INDEX");
});
