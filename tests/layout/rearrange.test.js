// When rearrange() is a view, how it explains itself, and what it says of a bad pattern.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import * as sw from "stridewise";
import { counting, forAll, layoutOf, scopedTest, throwsCode } from "../support/index.js";
import { underlined } from "./support.js";

/** Whether some strides reach these storage positions: whether each dim steps evenly. */
function stepsEvenly(positions) {
  return positions.shape.every((size, dim) => {
    if (size < 2) return true;
    const steps = positions.narrow(dim, 1, size - 1).sub(positions.narrow(dim, 0, size - 1));
    return new Set(steps.toTypedArray()).size === 1;
  });
}

const dim = fc.record({
  outer: fc.integer({ min: 1, max: 3 }),
  inner: fc.integer({ min: 1, max: 2 }),
  stride: fc.constantFrom(0, 1, -1, 2, -2, 3, 4, 6, -6, 12),
});
const order = fc.shuffledSubarray(["a0", "b0", "a1", "b1", "a2", "b2", "2"], { minLength: 7 });
const cuts = fc.array(fc.boolean(), { minLength: 7, maxLength: 7 });

test("it is a view whenever strides can express the result, and otherwise one copy", () => {
  const seen = new Set();
  forAll(
    [fc.tuple(dim, dim, dim), order, cuts],
    (dims, names, ends) => {
      const shape = dims.map(({ outer, inner }) => outer * inner);
      const x = sw.arange(400).asStrided(
        shape,
        dims.map(({ stride }) => stride),
        100,
      );
      const right = names.map((name, i) => (ends[i] ? `${name}) (` : name)).join(" ");
      const args = [
        `(a0 b0) (a1 b1) (a2 b2) -> (${right})`,
        Object.fromEntries(dims.map(({ inner }, i) => [`b${i}`, inner])),
      ];
      const before = sw.memory().bytes;
      sw.resetPeakBytes();
      const result = x.rearrange(...args);
      const allocated = sw.peakBytes() - before;
      const { viewable, shape: explainedShape, strides } = x.explainRearrange(...args);
      assert.equal(viewable, stepsEvenly(result));
      assert.equal(result.sharesStorage(x), viewable);
      assert.equal(allocated, viewable ? 0 : result.nbytes);
      assert.deepEqual([explainedShape, strides], [result.shape, viewable ? result.strides : null]);
      seen.add(viewable);
    },
    500,
  );
  assert.equal(seen.size, 2);
});

scopedTest("a plain permutation has the layout of permute(), on dims of size 1 too", () => {
  const x = counting(2, 1, 3).flip(0);
  assert.deepEqual(layoutOf(x.rearrange("a b c -> b c a")), layoutOf(x.permute(1, 2, 0)));
});

scopedTest("a view can be written through, in a trace too", () => {
  const clearCorners = (x) => x.rearrange("(h p) (w q) -> p q h w", { p: 2, q: 2 }).set("0, 0", -1);
  for (const clear of [clearCorners, sw.trace(clearCorners)]) {
    const x = counting(2, 4);
    assert.ok(clear(x).sharesStorage(x));
    assert.deepEqual(x.toArray(), [
      [-1, 1, -1, 3],
      [4, 5, 6, 7],
    ]);
    clear.dispose?.();
  }
});

scopedTest("each index of an expanded leaf gets its own gradient", () => {
  const x = sw.ones([1]).expand([2, 3]).requiresGrad_();
  const flat = x.rearrange("a b -> (b a)");
  assert.ok(flat.sharesStorage(x));
  flat.backward(sw.arange(6));
  assert.deepEqual(x.grad.toArray(), [
    [0, 2, 4],
    [1, 3, 5],
  ]);
});

scopedTest("axes of size 1 do not count against the limit on rank", () => {
  const names = Array.from({ length: 12 }, (_, i) => `(a${i} u${i})`);
  const sizes = Object.fromEntries(names.map((_, i) => [`u${i}`, 1]));
  const x = counting(...names.map((_, i) => (i < 3 ? 2 : 1))).to("int32");
  const result = x.rearrange(`${names.join(" ")} -> ${names.toReversed().join(" ")}`, sizes);
  assert.deepEqual(result.toArray(), x.T.toArray());
  const kept = names.map((_, i) => `a${i}`).join(" ");
  assert.equal(x.reduce(`${names.join(" ")} -> ${kept}`, "sum", sizes).dtype, "int64");
});

scopedTest("the explanation names the axes that cannot merge, on a meta tensor too", () => {
  const x = sw.empty([2, 12], { device: "meta" });
  assert.deepEqual(x.explainRearrange("b (h w) -> (b w) h n", { w: 4, n: 5 }), {
    viewable: false,
    shape: [8, 3, 5],
    strides: null,
    axes: ["b", "w"],
    parts: [
      { name: "b", size: 2, stride: 12, from: 0, to: 0 },
      { name: "w", size: 4, stride: 1, from: 1, to: 0 },
      { name: "h", size: 3, stride: 4, from: 1, to: 1 },
      { name: "n", size: 5, stride: 0, from: null, to: 2 },
    ],
    reason:
      "shape [2, 12] with strides [12, 1] is copied once, into [8, 3, 5]: b and w would have to " +
      "merge, which needs a stride of 4 on the first, not 12",
  });
  assert.deepEqual(x.explainRearrange("... 宽 -> (宽 ...)").axes, ["宽", "dim 0"]);
  assert.match(x.explainRearrange("a b -> a (b 2)").reason, /a new axis repeats by stride 0/);
  assert.match(
    x.explainRearrange("a b -> b a").reason,
    /can be seen as \[12, 2\] with strides \[1, 12\]/,
  );
});

scopedTest("pasted white space reads as a space, and a typeset ellipsis as three dots", () => {
  assert.deepEqual(counting(2, 3).rearrange("… c->c ...").shape, [3, 2]);
  assert.deepEqual(counting(2, 3).rearrange("\n a\u00a0b\t->\r\n b a ").shape, [3, 2]);
});

// The part of each pattern that the message must underline stands in square brackets.
for (const [marked, sizes, code, message] of [
  ["a b[]", {}, "ARGUMENT", /no "->"/],
  ["a b -> b a [->] a b", {}, "ARGUMENT", /second "->"/],
  ["a[,] b -> b a", {}, "ARGUMENT", /"," does not belong/],
  ["a b [→] b a", {}, "ARGUMENT", /U\+2192/],
  ["höhe[\u200b] b -> b höhe", {}, "ARGUMENT", /U\+200B/],
  ["a [.]. -> a", {}, "ARGUMENT", /"\." does not belong/],
  ["a [(]b -> b a", {}, "ARGUMENT", /never closed/],
  ["a b[)] -> b a", {}, "ARGUMENT", /"\)" does not belong/],
  ["a b -> (a [(]b))", {}, "ARGUMENT", /do not nest/],
  ["a [a] -> a", {}, "ARGUMENT", /a stands twice/],
  ["... [...] -> ...", {}, "ARGUMENT", /stands twice/],
  ["a [2b] -> a", {}, "ARGUMENT", /2b is no axis/],
  ["a b -> a b [0]", {}, "ARGUMENT", /0 is no axis/],
  ["a [width] -> a", {}, "ARGUMENT", /width is only on the left.*reduce\(\)/],
  ["a (b [2]) -> a b 2", {}, "ARGUMENT", /give it a name/],
  ["a b -> a b [c]", {}, "ARGUMENT", /c is only on the right/],
  ["a b -> a b [...]", {}, "ARGUMENT", /only on the right/],
  ["(a [...]) -> a ...", {}, "ARGUMENT", /inside parentheses/],
  ["a (b [c]) -> a b c", {}, "ARGUMENT", /neither b nor c has a size/],
  ["[a b -> b a]", { c: 2 }, "ARGUMENT", /c is given a size/],
  ["a ([b] c) -> a b c", { b: -1, c: 2 }, "ARGUMENT", /from 0 up/],
  ["[a b c] -> a b c", {}, "SHAPE", /rank 3, but shape \[2, 6\] has rank 2/],
  ["[a b c ...] -> a b c ...", {}, "SHAPE", /rank 3 or more/],
  ["a [b] -> b a", { b: 5 }, "SHAPE", /b has size 5, but dim 1 of shape \[2, 6\] has size 6/],
  ["[1] b -> b", {}, "SHAPE", /has size 1, but dim 0/],
  ["a ([b] c) -> a b c", { c: 4 }, "SHAPE", /b would have size 6 \/ 4/],
  ["a ([b] c) -> a b c", { c: 0 }, "SHAPE", /beside a 0/],
  ["a b -> a [(b n m)]", { n: 2 ** 40, m: 2 ** 40 }, "SHAPE", /64 bits/],
  ["a b -> [a b n m]", { n: 2 ** 40, m: 2 ** 40 }, "SHAPE", /64 bits/],
]) {
  scopedTest(`the error for ${JSON.stringify(marked)} with ${JSON.stringify(sizes)}`, () => {
    const pattern = marked.replace(/[[\]]/g, "");
    for (const op of ["rearrange", "explainRearrange"]) {
      const error = throwsCode(() => counting(2, 6)[op](pattern, sizes), code, message);
      assert.ok(error.message.startsWith(`${op}: `));
      assert.equal(underlined(error), marked);
    }
  });
}

scopedTest("arguments of the wrong kind are refused", () => {
  const x = counting(2, 6);
  for (const op of ["rearrange", "explainRearrange"]) {
    for (const args of [
      [],
      [3],
      ["a b -> b a\0"],
      ["a b -> b a", [2]],
      ["a b -> b a", { a: 1.5 }],
      ["a b -> b a", { "a b": 2 }],
    ]) {
      throwsCode(() => x[op](...args), "ARGUMENT");
    }
  }
  throwsCode(() => x.reduce("a b -> a", "median"), "ARGUMENT", /sum/);
  const error = throwsCode(() => x.reduce("a b -> a c", "sum", { c: 2 }), "ARGUMENT", /rearrange/);
  assert.equal(underlined(error), "a b -> a [c]");
});
