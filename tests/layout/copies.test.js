// The corners of pad, roll, tril, triu, repeatInterleave and meshgrid that no reference records.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { counting, layoutOf, scopedTest, throwsCode } from "../support/index.js";

scopedTest("pad refuses what it cannot do, and says why", () => {
  const x = counting(4);
  throwsCode(() => x.pad([1, 1]), "ARGUMENT", /\[before, after\]/);
  throwsCode(
    () =>
      x.pad([
        [1, 1],
        [1, 1],
      ]),
    "SHAPE",
    /no 2 dims/,
  );
  throwsCode(() => x.pad([[1, 1]], { mode: "edge" }), "ARGUMENT", /replicate/);
  throwsCode(() => x.pad([[1, 1]], { mode: "reflect", value: 2 }), "ARGUMENT", /"constant"/);
  throwsCode(() => x.to("uint8").pad([[1, 1]], { value: 256 }), "ARGUMENT", /256/);
  throwsCode(() => x.pad([[-3, -2]]), "SHAPE", /crop more/);
  throwsCode(() => x.pad([[-2, 2]], { mode: "reflect" }), "SHAPE", /that they crop/);
  throwsCode(() => x.pad([[2 ** 52, 2 ** 52]], { mode: "circular" }), "OUT_OF_MEMORY");
});

scopedTest("every dim of the highest rank can be padded, rolled and repeated", () => {
  const shape = [2, ...Array(14).fill(1), 3];
  const x = counting(...shape);
  const padded = x.pad(
    shape.map((size) => [0, size > 1 ? 1 : 0]),
    { mode: "circular" },
  );
  assert.deepEqual(padded.flatten().toArray(), [0, 1, 2, 0, 3, 4, 5, 3, 0, 1, 2, 0]);
  const rolled = x.roll(
    shape.map(() => 1),
    [...shape.keys()],
  );
  assert.deepEqual(rolled.flatten().toArray(), [5, 3, 4, 2, 0, 1]);
  for (const [dim, size] of shape.entries()) {
    const expected = x.repeatInterleave(Array(size).fill(2), dim);
    assert.deepEqual(x.repeatInterleave(2, dim).toArray(), expected.toArray());
  }
  assert.deepEqual(x.repeatInterleave(2).toArray(), x.flatten().repeatInterleave(2).toArray());
});

scopedTest("gradients of a half type add up in float32", () => {
  for (const spread of [
    (x) => x.pad([[0, 4999]], { mode: "replicate" }),
    (x) => x.repeatInterleave(5000),
    (x) => x.rearrange("a -> (a 5000)"),
  ]) {
    const x = sw.ones([1], { dtype: "bfloat16", requiresGrad: true });
    spread(x).sum().backward();
    assert.equal(x.grad.item(), 4992);
  }
});

scopedTest("tril_ and triu_ write through any view, and have a gradient", () => {
  const x = counting(3, 3);
  x.T.flip(1).triu_(1);
  assert.deepEqual(
    [x.toArray(), x.version],
    [
      [
        [0, 1, 0],
        [3, 0, 0],
        [0, 0, 0],
      ],
      1,
    ],
  );
  throwsCode(() => sw.ones([3]).expand([3, 3]).tril_(), "SELF_OVERLAP");
  const leaf = sw.ones([2, 2], { requiresGrad: true });
  leaf.mul(3).tril_().sum().backward();
  assert.deepEqual(leaf.grad.toArray(), [
    [3, 0],
    [3, 3],
  ]);
});

scopedTest("repeatInterleave takes counts as an array, and refuses bad ones", () => {
  const x = counting(3);
  assert.deepEqual(x.repeatInterleave([2, 0, 1]).toArray(), [0, 0, 2]);
  assert.deepEqual(x.to("meta").repeatInterleave(2 ** 40).shape, [3 * 2 ** 40]);
  throwsCode(() => x.repeatInterleave(1.5), "ARGUMENT", /1\.5/);
  throwsCode(() => x.repeatInterleave(2, 1), "INDEX");
  throwsCode(() => x.repeatInterleave(1e30), "OUT_OF_MEMORY");
  throwsCode(
    () => x.repeatInterleave(sw.full([3], 2n ** 62n, { dtype: "int64" })),
    "OUT_OF_MEMORY",
  );
  throwsCode(() => x.repeatInterleave(new BigUint64Array([1n, 1n, 2n ** 63n])), "OUT_OF_MEMORY");
  assert.deepEqual(sw.zeros([0, 2 ** 40]).repeatInterleave([2], 1).shape, [0, 2 ** 41]);
});

scopedTest("a trace refuses counts in a tensor, which could change before a replay", () => {
  const x = counting(3);
  for (const counts of [sw.tensor([2n]), sw.tensor([1n, 2n, 3n])]) {
    for (const fn of [(given) => x.repeatInterleave(given), () => x.repeatInterleave(counts)]) {
      const traced = sw.trace(fn);
      throwsCode(() => traced(counts), "NO_DATA");
      traced.dispose();
    }
  }
});

scopedTest("meshgrid gives views with stride 0, which have gradients", () => {
  const rows = sw.arange(2, { requiresGrad: true });
  const columns = sw.arange(6).slice("::-2");
  const [y, x] = sw.meshgrid([rows, columns]);
  assert.deepEqual(y.toArray(), [
    [0, 0, 0],
    [1, 1, 1],
  ]);
  assert.deepEqual(layoutOf(x), { shape: [2, 3], strides: [0, -2], offset: 5 });
  assert.ok(y.sharesStorage(rows) && x.sharesStorage(columns));
  y.mul(x).sum().backward();
  assert.deepEqual(rows.grad.toArray(), [9, 9]);
});

scopedTest(
  "meshgrid takes scalars, empty vectors and arrays, and can swap the first two dims",
  () => {
    const vectors = [sw.arange(2), [1, 2, 3], sw.tensor(7), sw.zeros([0])];
    const shapes = (options) => sw.meshgrid(vectors, options).map(({ shape }) => shape);
    assert.deepEqual(shapes(), Array(4).fill([2, 3, 1, 0]));
    assert.deepEqual(shapes({ indexing: "xy" }), Array(4).fill([3, 2, 1, 0]));
    assert.deepEqual(sw.meshgrid([[1, 2]], { indexing: "xy" })[0].toArray(), [1, 2]);
    throwsCode(() => sw.meshgrid([]), "ARGUMENT");
    throwsCode(() => sw.meshgrid(vectors[0], vectors[0]), "ARGUMENT", /array/);
    throwsCode(() => sw.meshgrid([vectors[0], counting(2, 2)]), "SHAPE", /index 1/);
    throwsCode(() => sw.meshgrid(Array(17).fill(vectors[0])), "SHAPE");
  },
);
