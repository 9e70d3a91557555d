// overlaps() and SELF_OVERLAP are exact, also where the core's search gives up and it has to walk.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import * as sw from "stridewise";
import { core } from "../../web/core/wasm.js";
import { counting as A, forAll, scopedTest, throwsCode } from "../support/index.js";
import { dtypes } from "./model/elements.js";
import { anyLayout, choices, positionsOf, range } from "./model/views.js";

const meta = (size, dtype = "uint8") => sw.empty([size], { dtype, device: "meta" });
const viewOf = (base, { shape, strides, offset }) => base.asStrided(shape, strides, offset);

function overlapsItself(view) {
  try {
    view.copy_(view);
    return false;
  } catch (error) {
    if (error.code !== "SELF_OVERLAP") throw error;
    return true;
  }
}

/** The search allocates nothing, so a question that fails without memory went on to the walk. */
function needsWalk(ask) {
  core.fail_nth_allocation(1);
  try {
    ask();
    return false;
  } catch (error) {
    assert.equal(error.code, "OUT_OF_MEMORY");
    return true;
  } finally {
    core.fail_nth_allocation(0);
  }
}

const shapes = fc.array(fc.integer({ min: 0, max: 4 }), { maxLength: 4 });

test("SELF_OVERLAP means that two indices reach one element", () => {
  forAll(
    [shapes, choices],
    (shape, numbers) => {
      const layout = anyLayout(shape, 400, numbers, 30);
      const positions = positionsOf(layout);
      assert.equal(
        overlapsItself(viewOf(meta(400), layout)),
        new Set(positions).size < positions.length,
      );
    },
    1000,
  );
});

test("overlaps means that two views reach one byte, whatever their dtypes", () => {
  const views = fc.tuple(shapes, choices, dtypes);
  forAll(
    [views, views],
    (...specs) => {
      const base = meta(1024);
      const [a, b] = specs.map(([shape, numbers, dtype]) => {
        const size = sw.itemSizes[dtype];
        const layout = anyLayout(shape, Math.max(64, 256 / size), numbers, 5);
        const bytes = positionsOf(layout).flatMap((at) => range(size).map((i) => at * size + i));
        return { view: viewOf(base.view(dtype), layout), bytes: new Set(bytes) };
      });
      const expected = [...a.bytes].some((byte) => b.bytes.has(byte));
      assert.deepEqual([a.view.overlaps(b.view), b.view.overlaps(a.view)], [expected, expected]);
    },
    1000,
  );
});

scopedTest("sharing a storage and overlapping are different questions", () => {
  const x = A(6);
  assert.ok(x.slice("::2").sharesStorage(x.slice("1::2")));
  assert.ok(!x.slice("::2").overlaps(x.slice("1::2")));
  assert.ok(!x.overlaps(A(6)));
});

scopedTest("strides that nest are exact at any size", () => {
  const x = meta(2 ** 45).view([2 ** 15, 2 ** 15, 2 ** 15]);
  for (const [a, b, expected] of [
    ["..., ::2", "..., 1::2", false],
    [":, :100", ":, 100:", false],
    [":, :101", "::-1, 100:", true],
    ["::2, ::3, ::5", "1::2, ::7", false],
    ["::3, ::3, ::3", "::2, 1::3, ::2", false],
    ["::3, 1::6, ::3", "::2, 2::4, ::2", false],
    ["1::3, 1::5, 1::7", "::2, ::2, ::2", true],
  ]) {
    assert.equal(x.slice(a).overlaps(x.slice(b).T), expected, `${a} and ${b}`);
    assert.ok(!overlapsItself(x.slice(a).permute([1, 2, 0])));
  }
});

/** Strides of like size with no pattern, on which a search prunes little. */
function scatteredStrides(count, bits, seed) {
  const stride = fc.noBias(fc.integer({ min: 2 ** (bits - 1), max: 2 ** bits }));
  return fc.sample(stride, { seed, numRuns: count });
}

const WALKED_SEEDS = range(12);

scopedTest("SELF_OVERLAP stays exact where the search gives up", () => {
  const walked = new Set();
  for (const seed of WALKED_SEEDS) {
    const view = meta(2 ** 32).asStrided(Array(16).fill(2), scatteredStrides(16, 24, seed));
    const expected = new Set(sw.addressesOf(view)).size < view.numel;
    assert.equal(overlapsItself(view), expected);
    if (needsWalk(() => overlapsItself(view))) walked.add(expected);
  }
  assert.equal(walked.size, 2, "the cases must reach the walk with both answers");
});

scopedTest("overlaps stays exact where the search gives up, across dtypes too", () => {
  const walked = new Set();
  for (const seed of WALKED_SEEDS) {
    const [base, shape] = [meta(2 ** 32), Array(13).fill(2)];
    const narrow = base.asStrided(shape, scatteredStrides(13, 26, seed), 3);
    const wide = base.view("int32").asStrided(shape, scatteredStrides(13, 24, seed + 99), 9);
    const words = new Set(sw.addressesOf(wide));
    const expected = sw.addressesOf(narrow).some((at) => words.has(Math.floor(at / 4)));
    assert.deepEqual([narrow.overlaps(wide), wide.overlaps(narrow)], [expected, expected]);
    if (needsWalk(() => narrow.overlaps(wide))) walked.add(expected);
  }
  assert.equal(walked.size, 2, "the cases must reach the walk with both answers");
});

scopedTest("past 2^24 elements, a search that gives up reports overlap", () => {
  const strides = scatteredStrides(16, 44, 1);
  const view = meta(2 ** 52).asStrided(Array(16).fill(3), strides);
  assert.ok(!needsWalk(() => overlapsItself(view)));
  throwsCode(() => view.add_(1), "SELF_OVERLAP");
  assert.ok(view.overlaps(view.asStrided(view.shape, strides, 1)));
});
