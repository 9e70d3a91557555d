// Some shapes and arguments get a faster way to their result. Each is held to a plainer one here.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { DTYPES, scopedTest, throwsCode } from "../support/index.js";
import { numbersOf } from "../support/observe.js";
import { LAYOUTS, laidOut, operand } from "../support/operands.js";

const REAL = DTYPES.filter((dtype) => !/bool|complex/.test(dtype));
const whole = (shape, dtype, seed) =>
  operand({ shape, dtype: "int32", low: 0, high: 3 }, seed).to(dtype);

function assertProduct(a, b) {
  const terms = a.to("float64").unsqueeze(-1).mul(b.to("float64").unsqueeze(-3));
  assert.ok(
    a.matmul(b).equal(terms.sum(-2).to(a.dtype)),
    `${a.dtype} ${a.strides} by ${b.strides}`,
  );
}

scopedTest("a batch that meets one matrix multiplies as a tall one", () => {
  for (const [left, right] of [
    [
      [40, 1, 3],
      [3, 3],
    ],
    [
      [4, 5, 2, 3],
      [3, 1],
    ],
    [
      [3, 1, 7, 2, 4],
      [3, 2, 1, 4, 5],
    ],
  ]) {
    const [a, b] = [whole(left, "float32", 0), whole(right, "float32", 1)];
    for (const layout of LAYOUTS) assertProduct(laidOut(a, layout), b);
    assertProduct(a.slice("..., :1, :"), b);
    assertProduct(a.slice(":1").expand(left), b);
  }
});

scopedTest("a few rows or columns multiply as vectors, across bands of the matrix", () => {
  for (const dtype of ["float32", "float64", "float16", "int16", "int64"]) {
    const matrix = whole([1003, 70], dtype, 0);
    for (const count of [1, 2, 4]) {
      const few = whole([count, 70], dtype, count);
      assertProduct(few, matrix.T);
      assertProduct(matrix, few.T.contiguous());
    }
  }
});

scopedTest("a power by a number equals that by a tensor", () => {
  for (const dtype of REAL) {
    const x = operand({ shape: [50], dtype, low: -9, high: 9 });
    for (const exponent of dtype.includes("float") ? [2, 3, -1] : [2, 3]) {
      assert.deepEqual(numbersOf(x.pow(exponent)), numbersOf(x.pow(sw.fullLike(x, exponent))));
    }
  }
});

scopedTest("many picks into a small tensor add up as they do in a strided one", () => {
  const index = operand({ shape: [90], dtype: "int64", low: -5, high: 5 });
  for (const dtype of [...REAL, "bool"]) {
    const [start, source] = [whole([3, 5], dtype, 0), whole([3, 90], dtype, 1)];
    for (const add of [
      (t) => t.indexAdd_(1, index, source),
      (t) => t.scatterAdd_(1, index.expand(3, 90), source),
      (t) => t.indexPut_([":0:-1", index], 1, { accumulate: true }),
    ]) {
      assert.deepEqual(
        numbersOf(add(laidOut(start, "shifted"))),
        numbersOf(add(laidOut(start, "gapped"))),
      );
    }
  }
});

scopedTest("an index out of range is found wherever it stands in a vector", () => {
  const x = sw.arange(10);
  for (const bad of [10n, -11n, 2n ** 32n, 1n - 2n ** 32n, 2n ** 31n, -(2n ** 31n)]) {
    for (let at = 0; at < 9; at++) {
      const index = sw.tensor(new BigInt64Array(9).fill(-1n).with(at, bad));
      throwsCode(() => x.indexSelect(0, index), "INDEX");
    }
  }
});
