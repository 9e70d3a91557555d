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
  assert.throws(() => x.add([[1, 2], [3]]), { code: "SHAPE", message: /^add: / });
  assert.throws(() => x.add(["1", "2"]), { code: "ARGUMENT", message: /^add: / });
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
