// Indexing by tensors where it is easily got wrong: duplicates, aliases, bad indices, placement.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { leakFreeTest, numbersOf } from "../support/observe.js";

const integers = (values) => sw.tensor(values, { dtype: "int64" });

/** Each writes `source`, a vector, to the places of a vector that `index` names. */
const ASSIGNING = {
  indexPut_: (x, index, source) => x.indexPut_([index], source),
  scatter_: (x, index, source) => x.scatter_(0, index, source),
  indexCopy_: (x, index, source) => x.indexCopy_(0, index, source),
};
const ADDING = {
  "indexPut_ with accumulate": (x, index, source) =>
    x.indexPut_([index], source, { accumulate: true }),
  scatterAdd_: (x, index, source) => x.scatterAdd_(0, index, source),
  indexAdd_: (x, index, source) => x.indexAdd_(0, index, source),
};

for (const [name, write] of Object.entries({ ...ASSIGNING, ...ADDING })) {
  const adds = name in ADDING;

  leakFreeTest(
    `${name} reads its index and its source first, when both are its destination`,
    () => {
      sw.manualSeed(3);
      for (const length of [1, 5, 1000]) {
        const x = sw.randint(-length, length, [length]);
        const before = numbersOf(x);
        const wanted = [...before];
        before.forEach((index, i) => {
          const place = (index + length) % length;
          wanted[place] = (adds ? wanted[place] : 0) + before.at(-1 - i);
        });
        assert.deepEqual([numbersOf(write(x, x, x.flip(0))), x.version], [wanted, 1]);
      }
    },
  );

  leakFreeTest(`${name} changes nothing if its last index is out of range`, () => {
    for (const bad of [3n, -4n, 2n ** 32n, -(2n ** 63n)]) {
      const x = sw.arange(3);
      assert.throws(() => write(x, integers([0n, bad]), sw.ones([2])), { code: "INDEX" });
      assert.deepEqual([numbersOf(x), x.version], [[0, 1, 2], 0]);
    }
  });

  leakFreeTest(`${name} gives a gradient to ${adds ? "every" : "only the last"} duplicate`, () => {
    const [base, source] = [
      sw.zeros([3], { requiresGrad: true }),
      sw.ones([3], { requiresGrad: true }),
    ];
    write(base.clone(), integers([2, 0, -1]), source).backward([10, 20, 30]);
    assert.deepEqual(numbersOf(source.grad), [adds ? 30 : 0, 10, 30]);
    assert.deepEqual(numbersOf(base.grad), adds ? [10, 20, 30] : [0, 20, 0]);
  });

  if (!adds) continue;
  leakFreeTest(`${name} does not stall in a half type`, () => {
    const ones = sw.ones([5000], { dtype: "float16" });
    const total = write(
      sw.zeros([1], { dtype: "float16" }),
      sw.zeros([5000], { dtype: "int32" }),
      ones,
    );
    assert.equal(total.item(), 5000);
  });
}

leakFreeTest(
  "the broadcast dims stay in place if the indices are neighbours, else go first",
  () => {
    const x = sw.zeros([2, 3, 4, 5]);
    const pair = [0, 1];
    assert.deepEqual(x.index(":", pair, pair).shape, [2, 2, 5]);
    assert.deepEqual(x.index(":", pair, ":", pair).shape, [2, 2, 4]);
    assert.deepEqual(x.index(1, ":", [0, 1, 2, 3, 0]).shape, [5, 3, 5]);
    assert.deepEqual(x.index(":", [[0], [1], [2]], null, pair).shape, [3, 2, 2, 1, 5]);
    assert.deepEqual(x.index("...", sw.ones([4, 5], { dtype: "bool" })).shape, [2, 3, 20]);
    assert.ok(x.index("1:", 0, null).sharesStorage(x));
  },
);

leakFreeTest("a mask may be the tensor that it writes to", () => {
  const flags = sw.tensor([true, true, false, false]);
  assert.deepEqual(flags.indexPut_([flags.flip(0)], true).toArray(), [true, true, true, true]);
  assert.deepEqual(flags.indexPut_([flags], false).toArray(), [false, false, false, false]);
});

leakFreeTest("slice and set point to the ops that take tensors", () => {
  const x = sw.arange(5);
  assert.throws(() => x.slice([integers([0])]), /index\(/);
  assert.throws(() => x.set([x.gt(2)], 0), /indexPut_\(/);
  assert.deepEqual(
    [x.slice([[0, 4, 2]]).toArray(), x.index([0, 4, 2]).toArray()],
    [
      [0, 2],
      [0, 4, 2],
    ],
  );
});
