// Integers that a narrower dtype, or a double, cannot hold.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import * as sw from "stridewise";
import { forAll, scopedTest, throwsCode } from "../support/index.js";

const RANGES = {
  int8: [-128n, 127n],
  uint8: [0n, 255n],
  int16: [-32768n, 32767n],
  uint32: [0n, 2n ** 32n - 1n],
  int32: [-(2n ** 31n), 2n ** 31n - 1n],
  int64: [-(2n ** 63n), 2n ** 63n - 1n],
  uint64: [0n, 2n ** 64n - 1n],
};
const COMPARISONS = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
};

scopedTest("a comparison with an integer of rank 0 gives the true answer, either way round", () => {
  for (const [dtype, ends] of Object.entries(RANGES)) {
    const x = sw.tensor(ends, { dtype });
    for (const value of [ends[0] - 1n, ...ends, ends[1] + 1n].filter(
      (v) => v >= -(2n ** 63n) && v < 2n ** 64n,
    )) {
      const single = sw.tensor(value, { dtype: value < 2n ** 63n ? "int64" : "uint64" });
      for (const [name, holds] of Object.entries(COMPARISONS)) {
        const about = `${dtype} ${name} ${value}`;
        assert.deepEqual(
          x[name](single).toArray(),
          ends.map((end) => holds(end, value)),
          about,
        );
        assert.deepEqual(
          single[name](x).toArray(),
          ends.map((end) => holds(value, end)),
          about,
        );
      }
    }
  }
  const image = sw.tensor([100, 200, 250], { dtype: "uint8" });
  assert.deepEqual(image.lt_(image.sum()).toArray(), [1, 1, 1]);
});

const ARITHMETIC = [
  ...["add", "sub", "mul", "floorDivide", "remainder", "pow", "maximum", "bitwiseAnd"].flatMap(
    (name) => [
      (x, single) => x[name](single),
      (x, single) => single[name](x),
      (x, single) => x[`${name}_`](single),
    ],
  ),
  (x, single) => x.maskedFill([true], single),
  (x, single) => x.maskedFill_([true], single),
  (x, single) => x.indexFill_(0, [0], single),
  (x, single) => x.clamp(null, single),
  (x, single) => sw.where(x.gt(5), x, single),
];

scopedTest("arithmetic with one that does not fit is refused, in a replay too", () => {
  for (const fn of ARITHMETIC) {
    const traced = sw.trace((x, single) => fn(x.clone(), single));
    const one = () => sw.tensor([1], { dtype: "int32" });
    for (let round = 0; round < 2; round++) {
      assert.deepEqual(
        traced(one(), sw.tensor(3n)).toArray(),
        fn(one(), sw.tensor(3, { dtype: "int32" })).toArray(),
      );
    }
    const x = one();
    for (const call of [fn, traced]) {
      throwsCode(() => call(x, sw.tensor(2n ** 31n)), "ARGUMENT", /2147483648 does not fit int32/);
    }
    assert.deepEqual([x.item(), x.version], [1, 0]);
    assert.equal(fn(x.to("meta"), sw.tensor(2n ** 31n)).device, "meta");
    traced.dispose();
  }
});

test("linspace is exact between 64-bit integers", () => {
  for (const dtype of ["int64", "uint64"]) {
    const [min, max] = RANGES[dtype];
    const large = fc.bigInt({ min: 2n ** 53n, max });
    const check = (far, other, flipped, steps) => {
      const [start, end] = flipped ? [other, far] : [far, other];
      const last = BigInt(Math.max(steps - 1, 1));
      const expected = Array.from(
        { length: steps },
        (_, i) => (start * last + (end - start) * BigInt(i)) / last,
      );
      assert.deepEqual(sw.linspace(start, end, steps, { dtype }).toArray(), expected);
    };
    forAll([large, fc.bigInt({ min, max }), fc.boolean(), fc.nat(9)], check);
    sw.scope(() => check(2n ** 53n + 1n, 0n, true, 2));
  }
});

scopedTest("an integer beside a floating dtype takes that dtype, however narrow", () => {
  const product = sw.tensor([65535], { dtype: "uint16" }).mul(sw.ones([1], { dtype: "float16" }));
  assert.deepEqual([product.dtype, product.item()], ["float16", Infinity]);
});
