// What a write leaves in the storage, however its inputs overlap it.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import * as sw from "stridewise";
import { counting as A, DTYPES, forAll, scopedTest, throwsCode } from "../support/index.js";
import { cast, decode, dtypes, gather, integerRange, noise, valuesOf } from "./model/elements.js";
import { anyLayout, chains, choices, follow, positionsOf, product } from "./model/views.js";

const SIZE = 120;
const shapes = fc.array(fc.integer({ min: 1, max: 4 }), { maxLength: 3 });
const repeats = (positions) => new Set(positions).size < positions.length;

function anyView(base, shape, numbers) {
  const layout = anyLayout(shape, base.numel, numbers, 12);
  return [base.asStrided(shape, layout.strides, layout.offset), positionsOf(layout)];
}

/** Asserts that `write` puts `values` at `positions`, or is refused whole if any of them repeats. */
function assertWrites(base, write, positions, values) {
  const expected = valuesOf(base);
  if (repeats(positions)) throwsCode(write, "SELF_OVERLAP");
  else {
    write();
    for (const [i, at] of positions.entries()) expected[at] = values[i];
  }
  assert.deepEqual(valuesOf(base), expected);
  assert.equal(base.version, repeats(positions) ? 0 : 1);
}

scopedTest("shifting and spreading a vector over itself", () => {
  const [five, seven] = [sw.arange(1, 6), sw.arange(1, 8)];
  assert.deepEqual(five.set("1:", five.slice(":-1")).toArray(), [1, 1, 2, 3, 4]);
  assert.deepEqual(seven.set("::2", seven.slice(":4")).toArray(), [1, 2, 2, 4, 3, 6, 4]);
});

test("a copy between any two layouts of one storage reads before it writes", () => {
  forAll(
    [shapes, choices, choices, dtypes, fc.boolean()],
    (shape, a, b, dtype, bySet) => {
      const base = noise(SIZE, dtype);
      const [[to, positions], [from]] = [anyView(base, shape, a), anyView(base, shape, b)];
      const write = () => (bySet ? to.set("...", from) : to.copy_(from));
      assertWrites(base, write, positions, valuesOf(from));
    },
    800,
  );
});

test("so does arithmetic in place, with a source that broadcasts", () => {
  forAll(
    [shapes, choices, choices, fc.nat(3)],
    (shape, a, b, dropped) => {
      const base = A(SIZE);
      const [to, positions] = anyView(base, shape, a);
      const [from, sources] = anyView(base, shape.slice(dropped), b);
      const differences = positions.map((at, i) => at - sources[i % sources.length]);
      assertWrites(base, () => to.sub_(from), positions, differences);
    },
    500,
  );
});

test("so does a copy from the same bytes seen as another dtype", () => {
  forAll(
    [shapes, choices, choices, dtypes, dtypes],
    (shape, a, b, dtype, other) => {
      const base = noise(16 * SIZE, "uint8")
        .view(dtype)
        .slice([[0, SIZE]]);
      const alias = base
        .asStrided([(16 * SIZE) / base.itemSize], [1])
        .view(other)
        .slice([[0, SIZE]]);
      const [[to, positions], [from]] = [anyView(base, shape, a), anyView(alias, shape, b)];
      const values = valuesOf(from).map((value) => cast(value, other, dtype));
      assertWrites(base, () => to.copy_(from), positions, values);
    },
    500,
  );
});

test("so does maskedFill_, when its mask and its value lie in the destination", () => {
  forAll([shapes, choices, choices, fc.nat(SIZE - 1)], (shape, a, b, valueAt) => {
    const base = noise(SIZE, "bool");
    const [[to, positions], [mask]] = [anyView(base, shape, a), anyView(base, shape, b)];
    const [old, value] = [valuesOf(to), base.get(valueAt)];
    const values = valuesOf(mask).map((holds, i) => (holds ? value : old[i]));
    assertWrites(base, () => to.maskedFill_(mask, base.select(0, valueAt)), positions, values);
  });
});

scopedTest("so do copies that are large enough for the vector kernels", () => {
  const side = 67;
  const moves = [
    (x) => [x, x.T],
    (x) => [x, x.flip([0, 1])],
    (x) => [x.slice(":, 1:"), x.slice(":, :-1")],
    (x) => [x.slice(":-1"), x.slice("1:")],
    (x) => [x.flatten().slice("1:"), x.flatten().slice(":-1")],
    (x) => [x.flatten().slice(":-1"), x.flatten().slice("1:")],
    (x) => [x, x.slice(":, 5").expand([side, side])],
  ];
  for (const dtype of ["uint8", "int16", "float32", "int64", "complex128"]) {
    for (const move of moves) {
      const base = noise(side * side, dtype);
      const [to, from] = move(base.view([side, side]));
      const origins = [...Array(base.numel).keys()];
      const sources = sw.addressesOf(from);
      for (const [i, at] of sw.addressesOf(to).entries()) origins[at] = sources[i];
      const expected = gather(base.toBytes(), origins, dtype);
      to.copy_(from);
      assert.deepEqual(base.toBytes(), expected, `${dtype} ${move}`);
    }
  }
});

scopedTest("so does arithmetic whose source starts at the destination's first element", () => {
  const sources = [
    (x) => x.view(x.shape.toReversed()).T,
    (x) => x.slice(":1"),
    (x) => x.slice(":, :1"),
    (x) => x.view("int16").asStrided(x.shape, x.strides),
  ];
  for (const [rows, columns] of [
    [2, 2],
    [2, 999],
    [999, 2],
    [67, 67],
  ]) {
    for (const sourceOf of sources) {
      const x = noise(rows * columns, "int32").view([rows, columns]);
      const expected = x.sub(sourceOf(x).clone()).toArray();
      assert.deepEqual(x.sub_(sourceOf(x)).toArray(), expected, `${x.shape} ${sourceOf}`);
    }
  }
});

test("a fill reaches a view's elements and no others, even if some repeat", () => {
  const fills = fc.constantFrom(
    [(view) => view.fill_(1), 1],
    [(view) => view.set("...", 1), 1],
    [(view) => view.zero_(), 0],
  );
  forAll(
    [chains, dtypes, fills],
    (chain, dtype, [fill, value]) => {
      const base = noise(product(chain.shape), dtype);
      const { view, positions } = follow(base, chain);
      const expected = decode(base.toBytes(), dtype);
      for (const at of positions) expected[at] = cast(value, "float64", dtype);
      assert.equal(fill(view), view);
      assert.deepEqual([valuesOf(base), base.version], [expected, 1]);
    },
    300,
  );
});

scopedTest("only fills may write where two indices reach one element", () => {
  for (const device of ["cpu", "meta"]) {
    const expanded = sw.ones([1], { device }).expand([3]);
    for (const write of [
      () => expanded.maskedFill_(sw.tensor([true, false, false]), 0),
      () => expanded.copy_(sw.ones([3])),
      () => expanded.set(":2", sw.tensor(1)),
      () => expanded.add_(1),
      () => expanded.neg_(),
    ]) {
      throwsCode(write, "SELF_OVERLAP", /clone\(\)/);
    }
    assert.equal(expanded.version, 0);
    assert.equal(expanded.set("1", sw.tensor(5)).set(":0", sw.ones([0])).version, 2);
  }
});

scopedTest("a source broadcasts, but never reshapes the destination", () => {
  assert.deepEqual(A(2, 2).copy_(A(2, 1)).toArray(), [
    [0, 0],
    [1, 1],
  ]);
  assert.deepEqual(
    A(2, 2)
      .set("1", A(1, 1, 2))
      .toArray(),
    [
      [0, 1],
      [0, 1],
    ],
  );
  throwsCode(() => A(2).copy_(A(2, 2)), "SHAPE");
  throwsCode(() => A(1).copy_(A(2)), "SHAPE");
  throwsCode(() => A(2).fill_(A(2)), "SHAPE");
});

scopedTest("a number is written only if it fits the integer dtype", () => {
  const mask = sw.tensor([true]);
  const writes = [
    (t, value) => t.fill_(value),
    (t, value) => t.set("0", value),
    (t, value) => t.copy_(value),
    (t, value) => t.maskedFill_(mask, value),
    (t, value) => sw.full([1], value, { dtype: t.dtype }),
    (t, value) => sw.fullLike(t, value),
    (t, value) => sw.tensor([value], { dtype: t.dtype }),
  ];
  for (const dtype of DTYPES.filter((name) => name.includes("int"))) {
    const [low, high] = integerRange(dtype);
    for (const write of writes) {
      const tensor = sw.zeros([1], { dtype });
      for (const value of [low - 1n, high + 1n, Number(high + 1n), Number.NaN, -1 / 0]) {
        throwsCode(() => write(tensor, value), "ARGUMENT");
      }
      assert.equal(tensor.version, 0);
      for (const value of [low, high]) assert.equal(BigInt(write(tensor, value).item()), value);
    }
  }
});
