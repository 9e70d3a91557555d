// What JavaScript programmers try first: arrays as operands, for...of, and JSON.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { leakFreeTest } from "../support/observe.js";

leakFreeTest("a nested array stands for a tensor, and takes the dtype that it meets", () => {
  const x = sw.tensor(
    [
      [1, 2],
      [3, 4],
    ],
    { dtype: "float64" },
  );
  assert.deepEqual(x.mul([0.1, 1]).toArray(), [
    [0.1, 2],
    [3 * 0.1, 4],
  ]);
  assert.deepEqual(x.matmul([1, -1]).toArray(), [-1, -1]);
  assert.deepEqual(sw.cat([x, [[5, 6]]]).shape, [3, 2]);
  assert.deepEqual(sw.where([true, false], x, [7, 8]).toArray(), [
    [1, 8],
    [3, 8],
  ]);
  assert.deepEqual(x.gather(1, [[1], [0]]).toArray(), [[2], [3]]);
  assert.deepEqual(x.set("0", [9, 8]).maskedSelect([true, false]).toArray(), [9, 3]);
  const bytes = sw.tensor(new Uint8Array([1, 2]));
  assert.deepEqual([bytes.add([1, 2]).dtype, bytes.add([0.5, 2]).dtype], ["uint8", "float32"]);
  assert.throws(() => x.add([[1, 2], [3]]), { code: "ARGUMENT", message: /^add: / });
  assert.throws(() => x.add(["1", "2"]), { code: "ARGUMENT", message: /^add: / });
});

leakFreeTest("bin edges, weights and shares need not fit the dtype of the values", () => {
  const bytes = sw.tensor(new Uint8Array([0, 1, 255]));
  assert.deepEqual(sw.searchsorted([-1, 128, 256], bytes).toArray(), [1n, 1n, 2n]);
  assert.deepEqual(sw.searchsorted(bytes, [-1, 300]).toArray(), [0n, 3n]);
  assert.deepEqual(
    bytes
      .slice(":2")
      .bincount({ weights: [-1, 300] })
      .toArray(),
    [-1, 300],
  );
  const peak = sw.zeros([1001], { dtype: "bfloat16" }).set("-1", 1);
  assert.deepEqual(peak.quantile([0.999]).toArray(), [0]);
});

leakFreeTest("habits from Python get a message with the way out", () => {
  const x = sw.ones([2, 3]);
  for (const [call, message] of [
    [() => x.sum({ axis: 0 }), /no option "axis"; pass it by position, as in sum\(dims\)/],
    [() => x.topk(2, { dim: 0 }), /as in topk\(k, dim\)/],
    [() => x.norm({ p: "fro" }), /p must be a number, but is "fro"/],
    [() => sw.tensor([x, x]), /join tensors with stack\(\)/],
  ]) {
    assert.throws(call, { code: "ARGUMENT", message });
  }
});

leakFreeTest("a nested array may be the gradient of backward", () => {
  const x = sw.tensor([1, 2], { dtype: "float64", requiresGrad: true });
  assert.deepEqual(x.mul(2).uncheckedGrad(x, [1, 0]).toArray(), [2, 0]);
  x.mul(2).backward([0.1, 1]);
  assert.deepEqual(x.grad.toArray(), [0.2, 2]);
});

leakFreeTest("a tensor iterates over its first dim, as views", () => {
  const x = sw.arange(6).view(2, 3);
  for (const row of x.T) row.add_(10);
  const [first, second] = x;
  assert.deepEqual([first.toArray(), second.offset], [[10, 11, 12], 3]);
  assert.deepEqual([...sw.zeros([0, 2])], []);
  assert.throws(() => [...sw.tensor(1)], { code: "SHAPE", message: /rank 0/ });
  const [head] = sw.zeros([1]).expand([2 ** 40]);
  assert.equal(head.item(), 0);
});

leakFreeTest("JSON holds the values, and a 64-bit integer as text unless a number is exact", () => {
  const record = { x: sw.tensor([[1.5], [2]]), mask: sw.tensor([true]), one: sw.tensor(1) };
  assert.equal(JSON.stringify(record), '{"x":[[1.5],[2]],"mask":[true],"one":1}');
  const wide = sw.tensor([-3n, 2n ** 53n - 1n, 2n ** 53n + 1n]);
  assert.equal(JSON.stringify(wide), '[-3,9007199254740991,"9007199254740993"]');
});
