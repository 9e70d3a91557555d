// The copies that gather or join elements, against the index model.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import * as sw from "stridewise";
import { counting as A, forAll, scopedTest, throwsCode } from "../support/index.js";
import { dtypes, gather, noise } from "./model/elements.js";
import { chains, choices, chooser, follow, indicesOf, product, range } from "./model/views.js";

/** `copy` gives a tensor, its expected shape, and the index of the view that each index comes from. */
function testCopy(name, copy) {
  test(`${name} gives a row-major copy of the right elements of any view`, () => {
    forAll(
      [chains, dtypes, choices],
      (chain, dtype, numbers) => {
        const base = noise(product(chain.shape), dtype);
        const { view } = follow(base, chain);
        fc.pre(view.ndim > 0 && view.numel <= 200);
        const { below } = chooser(numbers);
        const [result, shape, origin] = copy(view, below(view.ndim), below);
        const { strides, offset } = view;
        const positions = indicesOf(shape).map((index) =>
          origin(index).reduce((at, i, dim) => at + i * strides[dim], offset),
        );
        assert.deepEqual([result.shape, result.dtype, result.isContiguous()], [shape, dtype, true]);
        assert.deepEqual(result.toBytes(), gather(base.toBytes(), positions, dtype));
      },
      120,
    );
  });
}

testCopy("cat", (view, dim) => {
  const size = view.shape[dim];
  const result = sw.cat([view, view.narrow(dim, 0, 0), view.flip([dim])], dim - view.ndim);
  const origin = (i) => i.with(dim, Math.min(i[dim], 2 * size - 1 - i[dim]));
  return [result, view.shape.with(dim, 2 * size), origin];
});

testCopy("stack", (view, dim, below) => {
  const [at, last] = [below(view.ndim + 1), view.shape[dim] - 1];
  const origin = (index) => {
    const i = index.toSpliced(at, 1);
    return index[at] === 0 ? i : i.with(dim, last - i[dim]);
  };
  return [sw.stack([view, view.flip([dim])], at), view.shape.toSpliced(at, 0, 2), origin];
});

testCopy("repeat", (view, dim, below) => {
  const { shape } = view;
  const counts = [2, ...shape.map((_, d) => (d === dim ? below(4) : 1))];
  const origin = (index) => index.slice(1).map((i, d) => i % shape[d]);
  return [view.repeat(counts), counts.map((count, d) => count * (shape[d - 1] ?? 1)), origin];
});

testCopy("indexSelect", (view, dim, below) => {
  const size = view.shape[dim];
  const picks = range(size && below(6)).map(() => below(size));
  const index = sw.tensor(picks.toReversed(), { dtype: below(2) ? "int32" : "int64" }).flip([0]);
  const origin = (i) => i.with(dim, picks[i[dim]]);
  return [view.indexSelect(dim, index), view.shape.with(dim, picks.length), origin];
});

testCopy("maskedSelect", (view) => {
  const row = noise(view.shape.at(-1), "bool");
  const holds = row.toArray();
  const chosen = indicesOf(view.shape).filter((index) => holds[index.at(-1)]);
  return [view.maskedSelect(row), [chosen.length], ([i]) => chosen[i]];
});

scopedTest("cat promotes, and joins more tensors than fit one call's scratch space", () => {
  const mixed = sw.cat([sw.tensor(Int8Array.of(-1)), sw.tensor(Uint8Array.of(255))]);
  assert.deepEqual([mixed.dtype, mixed.toArray()], ["int16", [-1, 255]]);
  assert.deepEqual(sw.cat(A(5000).split(1)).toArray(), range(5000));
});

scopedTest("indexSelect takes its indices as any list of integers", () => {
  for (const index of [[2, 0], Int32Array.of(2, 0), BigInt64Array.of(2n, 0n)]) {
    assert.deepEqual(A(3).indexSelect(0, index).toArray(), [2, 0]);
  }
});

scopedTest("copies that are refused", () => {
  throwsCode(() => sw.cat([]), "ARGUMENT");
  throwsCode(() => sw.cat([A(2, 2), A(2, 3)]), "SHAPE", /index 1/);
  throwsCode(() => sw.stack([A(2), A(3)]), "SHAPE");
  throwsCode(() => A(3).indexSelect(0, [3]), "INDEX");
  throwsCode(() => A(3).indexSelect(0, sw.tensor([2n ** 32n])), "INDEX");
  throwsCode(() => A(3).indexSelect(0, A(1)), "DTYPE");
  throwsCode(() => A(3).maskedSelect(A(3)), "DTYPE");
  throwsCode(() => A(3).maskedSelect(sw.tensor([true, false])), "SHAPE");
});

scopedTest("copyPlan names a vector kernel for each common layout", () => {
  const bytes = (...shape) => sw.empty(shape, { dtype: "uint8", device: "meta" });
  for (const [kernel, view] of [
    ["dense", bytes(256, 256)],
    ["rows", bytes(256, 256).slice(":, :128")],
    ["transpose", bytes(256, 256).T],
    ["reverse", bytes(4096).flip([0])],
    ["step", bytes(4096).slice("::2")],
    ["broadcast", bytes(1).expand([4096])],
    ["deinterleave", bytes(64, 64, 3).permute([2, 0, 1])],
    ["interleave", bytes(3, 64, 64).permute([1, 2, 0])],
  ]) {
    const plan = view.copyPlan();
    assert.deepEqual([plan.kernel, plan.simd], [kernel, true]);
  }
});

scopedTest("copyPlan plans for a destination without writing to it", () => {
  const destination = sw.zeros([2, 3], { dtype: "float64" });
  const { casts, bytes } = A(3).copyPlan(destination);
  assert.deepEqual([casts, bytes, destination.version], [true, 48, 0]);
  throwsCode(() => A(2).copyPlan(destination), "SHAPE");
});
