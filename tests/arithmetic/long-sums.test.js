// Sums of millions of float32 terms, which a running float32 total would get wrong.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { crossEntropy } from "stridewise/nn";
import { scopedTest } from "../support/index.js";

const TENTH = Math.fround(0.1);
const repeated = (value, ...shape) => sw.full([], value).expand(shape);

function assertAllNear(result, expected, tolerance = 2e-5) {
  for (const value of result.flatten().toArray()) {
    assert.ok(Math.abs(value / expected - 1) < tolerance, `${value} should be ${expected}`);
  }
}

scopedTest("matmul keeps its precision at any depth, on each of its paths", () => {
  const cases = [
    [1e6, (k) => sw.ones([k]).matmul(sw.full([k, 32], 0.1))],
    [2e7, (k) => repeated(1, k).matmul(repeated(0.1, k))],
    [4e6, (k) => repeated(0.1, 3, k).matmul(repeated(1, k))],
    [4e6, (k) => repeated(1, 2, k).matmul(repeated(0.1, k, 2))],
  ];
  for (const [depth, multiply] of cases) assertAllNear(multiply(depth), depth * TENTH);
});

scopedTest("sum, mean, cumsum and softmax keep theirs, along either dim", () => {
  const count = 2e6;
  const columns = sw.full([count, 2], 0.1);
  for (const [x, dim] of [
    [columns, 0],
    [columns.T.contiguous(), 1],
  ]) {
    assertAllNear(x.sum(dim), count * TENTH);
    assertAllNear(x.mean(dim), TENTH);
    assertAllNear(x.cumsum(dim).select(dim, -1), count * TENTH);
    assertAllNear(x.softmax(dim).select(dim, -1), 1 / count);
  }
});

scopedTest("a mean is finite even where the sum is not", () => {
  for (const [dtype, huge] of [
    ["bfloat16", 3e38],
    ["float32", 3e38],
    ["float64", 1.5e308],
  ]) {
    const x = sw.full([2, 50], huge, { dtype });
    for (const dims of [[0], [1], [0, 1]]) assertAllNear(x.mean(dims), huge, 0.01);
  }
  const logits = sw.tensor([0, 3e38]).expand(4, 2);
  assertAllNear(crossEntropy(logits, sw.zeros([4], { dtype: "int32" })), 3e38);
});
