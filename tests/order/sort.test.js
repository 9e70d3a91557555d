// Sorting, selecting, searching and counting, against JavaScript's own stable sort.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { leakFreeTest, numbersOf } from "../support/observe.js";

const DTYPES = Object.keys(sw.itemSizes).filter((dtype) => !dtype.startsWith("complex"));
const SPECIALS = [NaN, Infinity, -Infinity, 0, -0, 5e-324, -1e-40, 6e4, -1.7e308];

function compare(a, b) {
  const [aIsNan, bIsNan] = [a, b].map(Number.isNaN);
  return aIsNan || bIsNan ? aIsNan - bIsNan : (a > b) - (a < b);
}

const orderOf = (values, descending) =>
  values.map((_, i) => i).sort((i, j) => compare(values[i], values[j]) * (descending ? -1 : 1));

/** Any bits at all, which gives NaNs of both signs; few values; and runs that are in order. */
function* linesOf(dtype, length) {
  const bytes = sw.randint(0, 256, [length * sw.itemSizes[dtype]], { dtype: "uint8" });
  yield dtype === "bool" ? bytes.gt(127) : bytes.view(dtype);
  const picks = sw.randint(0, SPECIALS.length, [length]);
  yield sw.tensor(SPECIALS, { dtype: "float64" }).index(picks).to(dtype);
  const rising = sw.arange(length).sub(5).to(dtype);
  yield* [rising, rising.flip(0), sw.ones([1], { dtype }).expand([length])];
}

for (const dtype of DTYPES) {
  leakFreeTest(`sort and topk of ${dtype} are stable both ways, at every length`, () => {
    sw.manualSeed(1);
    for (const length of [1, 2, 9, 33, 128, 129, 257, 2100]) {
      for (const line of linesOf(dtype, length)) {
        const elements = Array.from(line.toTypedArray());
        for (const descending of [false, true]) {
          const wanted = orderOf(elements, descending);
          const { values, indices } = line.sort({ descending });
          assert.deepEqual(numbersOf(indices), wanted, `${length} elements`);
          assert.deepEqual(values.toBytes(), line.index(wanted).toBytes());
          for (const k of [0, 1, length >> 4, length >> 1]) {
            const top = line.topk(k, { largest: descending });
            assert.deepEqual(numbersOf(top.indices), wanted.slice(0, k), `${k} of ${length}`);
          }
        }
      }
    }
  });

  leakFreeTest(`searchsorted of ${dtype} counts the elements that go before a value`, () => {
    sw.manualSeed(2);
    for (const length of [0, 1, 2, 7, 300]) {
      for (const line of linesOf(dtype, 300)) {
        const sorted = line.narrow(0, 0, length).sort().values;
        const elements = Array.from(sorted.toTypedArray());
        for (const right of [false, true]) {
          const wanted = Array.from(
            line.toTypedArray(),
            (value) => elements.filter((element) => compare(element, value) < Number(right)).length,
          );
          assert.deepEqual(numbersOf(sw.searchsorted(sorted, line, { right })), wanted);
        }
      }
    }
  });
}

leakFreeTest("a heap larger than a block of keys selects rightly", () => {
  const x = sw.randint(0, 3000, [9000]);
  assert.deepEqual(numbersOf(x.topk(520).indices), orderOf(numbersOf(x), true).slice(0, 520));
});

leakFreeTest("results are row-major, whatever the dim and the input's layout", () => {
  const x = sw.rand([4, 1, 3]).permute(2, 1, 0);
  for (const dim of [0, 1, 2]) {
    const picked = [x.sort(dim), x.topk(1, dim), x.max(dim), x.min(dim, { keepDim: true })];
    for (const result of [...picked.flatMap(Object.values), x.quantile([0.1, 0.9], dim)]) {
      assert.deepEqual([result.strides, result.version], [sw.empty(result.shape).strides, 0]);
    }
  }
});

leakFreeTest("empty dims sort, and have no extreme", () => {
  const empty = sw.zeros([2, 0]);
  assert.deepEqual(
    [empty.sort().indices.shape, empty.sort(0).values.shape],
    [
      [2, 0],
      [2, 0],
    ],
  );
  assert.deepEqual(empty.max(0).values.shape, [0]);
  assert.throws(() => empty.max(1), { code: "SHAPE", message: /^max: dim 1 .* is empty/ });
  assert.throws(() => empty.topk(1), { code: "ARGUMENT", message: /^topk: k is 1, but dim -1/ });
  assert.deepEqual(
    Object.values(empty.unique()).map(({ shape }) => shape),
    [[0], [2, 0], [0]],
  );
  assert.deepEqual(numbersOf(sw.zeros([0], { dtype: "int32" }).bincount({ minLength: 2 })), [0, 0]);
});

leakFreeTest("max gives the first NaN or tie, which takes the whole gradient", () => {
  const x = sw.tensor(
    [
      [1, 3, 3],
      [2, NaN, NaN],
    ],
    { requiresGrad: true },
  );
  const { values, indices } = x.max(1);
  values.backward([5, 7]);
  assert.deepEqual(
    [numbersOf(indices), numbersOf(x.grad)],
    [
      [1, 1],
      [0, 5, 0, 0, 7, 0],
    ],
  );
  assert.equal(x.slice("0").max().item(), 3);
  assert.deepEqual(x.slice(":1").min({ keepDim: true }).toArray(), [[1]]);
});

leakFreeTest("searchsorted rounds a number to a float dtype, and never to an integer one", () => {
  const find = (sorted, value, options) => Number(sw.searchsorted(sorted, value, options).item());
  const tenths = sw.tensor([0.1, 0.2]);
  assert.deepEqual([find(tenths, 0.1), find(tenths, 0.1, { right: true })], [0, 1]);
  const bytes = sw.tensor([1, 200], { dtype: "uint8" });
  assert.deepEqual(
    [-1, 1.5, 300].map((value) => find(bytes, value)),
    [0, 1, 2],
  );
  assert.equal(find(sw.tensor([2n ** 60n, 2n ** 60n + 1n]), 2n ** 60n + 1n), 1);
  assert.throws(() => sw.searchsorted(sw.zeros([2, 3]), sw.zeros([3, 1])), { code: "SHAPE" });
});

leakFreeTest("unique joins the zeros, keeps NaNs apart, and its inverse rebuilds the input", () => {
  const x = sw.tensor([
    [NaN, 0, 2],
    [-0, NaN, 2],
  ]).T;
  const { values, inverse, counts } = x.unique();
  assert.deepEqual(numbersOf(values.abs()), [0, 2, NaN, NaN]);
  assert.deepEqual(numbersOf(counts), [2, 2, 1, 1]);
  assert.ok(values.index(inverse).allclose(x, { equalNan: true }));
  assert.deepEqual(sw.tensor(4).unique().inverse.shape, []);
});

leakFreeTest("bincount refuses what has no bin, and sums weights without loss", () => {
  const refusal = (values) => () => sw.tensor(values).bincount();
  assert.throws(refusal([1n, -2n]), { code: "ARGUMENT", message: /no bin for -2/ });
  assert.throws(refusal([2n ** 62n]), { code: "OUT_OF_MEMORY" });
  assert.throws(refusal([0.5]), { code: "DTYPE" });
  assert.throws(refusal([[1n]]), { code: "SHAPE" });
  const bins = sw.zeros([3], { dtype: "uint8" });
  assert.equal(bins.bincount({ weights: sw.tensor([2 ** 24, 1, 1]) }).item(), 2 ** 24 + 2);
  assert.throws(() => bins.bincount({ weights: sw.ones([2]) }), { code: "SHAPE" });
});
