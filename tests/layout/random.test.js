// randint, randperm, multinomial and bernoulli: their distributions, and what they refuse.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { scopedTest, throwsCode } from "../support/index.js";

const DRAWS = 20000;

function seededTest(name, fn) {
  scopedTest(name, () => {
    sw.manualSeed(1);
    fn();
  });
}

/** Each outcome must come within five standard deviations of its share, and no other may come. */
function assertShares(outcomes, shares) {
  const counts = new Map();
  for (const outcome of outcomes.map(String)) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  assert.deepEqual([...counts.keys()].sort(), Object.keys(shares).sort());
  for (const [outcome, count] of counts) {
    const mean = outcomes.length * shares[outcome];
    const slack = 5 * Math.sqrt(mean * (1 - shares[outcome]));
    assert.ok(Math.abs(count - mean) <= slack, `${outcome} came ${count} times, not about ${mean}`);
  }
}

seededTest(
  "randint is uniform, over small ranges and over those where a remainder is biased",
  () => {
    const small = sw.randint(-1, 2, [DRAWS]);
    assert.equal(small.dtype, "int64");
    assertShares(small.toArray(), { "-1": 1 / 3, 0: 1 / 3, 1: 1 / 3 });
    for (const [low, third] of [
      [0n, 2n ** 30n],
      [-(2n ** 63n), 2n ** 62n],
    ]) {
      const offsets = sw
        .randint(low, low + 3n * third, [DRAWS])
        .toArray()
        .map((value) => value - low);
      const thirds = { 0: 1 / 3, 1: 1 / 3, 2: 1 / 3 };
      assertShares(
        offsets.map((offset) => offset / third),
        thirds,
      );
      assertShares(
        offsets.map((offset) => offset % 3n),
        thirds,
      );
    }
  },
);

seededTest("randint fills any dtype that holds its whole range", () => {
  const bytes = sw.randint(0, 256, [DRAWS], { dtype: "uint8" });
  assert.deepEqual([bytes.amin().item(), bytes.amax().item()], [0, 255]);
  assertShares(sw.randint(0, 2, [DRAWS], { dtype: "bool" }).toArray(), { false: 0.5, true: 0.5 });
  assert.equal(sw.randint(2048, 2049, [], { dtype: "float16", requiresGrad: true }).item(), 2048);
  for (const [low, high, dtype] of [
    [0, 257, "uint8"],
    [-1, 1, "uint64"],
    [0, 3, "bool"],
    [0, 2050, "float16"],
  ]) {
    throwsCode(
      () => sw.randint(low, high, [1], { dtype }),
      "ARGUMENT",
      /cannot hold every integer/,
    );
  }
  for (const [low, high] of [
    [2, 2],
    [0.5, 2],
    [0, Number.NaN],
    [0, 2n ** 63n],
    [0, [3]],
  ]) {
    throwsCode(() => sw.randint(low, high, [1]), "ARGUMENT");
  }
});

seededTest("randperm gives every order as often", () => {
  const orders = Array.from({ length: 1200 }, () => sw.randperm(3).toArray().join(""));
  assertShares(
    orders,
    Object.fromEntries(["012", "021", "102", "120", "201", "210"].map((order) => [order, 1 / 6])),
  );
  assert.deepEqual([sw.randperm(0).shape, sw.randperm(1).toArray()], [[0], [0n]]);
  const bytes = sw.randperm(256, { dtype: "uint8" }).toTypedArray();
  assert.deepEqual([...bytes.sort()], [...bytes.keys()]);
  throwsCode(() => sw.randperm(257, { dtype: "uint8" }), "ARGUMENT");
  throwsCode(() => sw.randperm(-1), "SHAPE");
});

seededTest("multinomial draws in proportion, at any scale, and never a weight of 0", () => {
  for (const scale of [1, 5e307, Number.MIN_VALUE]) {
    const weights = sw.tensor(
      [0, 2, 3, 0, 1, 0].map((weight) => weight * scale),
      { dtype: "float64" },
    );
    const drawn = weights.flip(0).multinomial(DRAWS, { replacement: true });
    assertShares(drawn.toArray(), { 1: 1 / 6, 3: 3 / 6, 4: 2 / 6 });
  }
});

seededTest("without replacement, each draw is from the weights that are left", () => {
  const rows = sw.tensor([1, 0, 1, 2], { dtype: "bfloat16" }).expand([DRAWS, 4]);
  assertShares(rows.multinomial(2).toArray(), {
    "0,2": 1 / 12,
    "0,3": 1 / 6,
    "2,0": 1 / 12,
    "2,3": 1 / 6,
    "3,0": 1 / 4,
    "3,2": 1 / 4,
  });
  const steep = sw.tensor([1e-300, 1e308, 5e-324, 1], { dtype: "float64" });
  assert.deepEqual(steep.multinomial(4).toArray(), [1n, 3n, 0n, 2n]);
});

seededTest("bernoulli is true as often as its probability, also a small one in a half type", () => {
  const drawn = sw
    .tensor([0, 2 ** -10, 0.25, 1], { dtype: "bfloat16" })
    .expand([4 * DRAWS, 4])
    .bernoulli();
  assert.deepEqual([drawn.dtype, drawn.strides], ["bfloat16", [4, 1]]);
  const columns = drawn.T.toArray();
  assertShares(columns[0], { 0: 1 });
  assertShares(columns[1], { 0: 1 - 2 ** -10, 1: 2 ** -10 });
  assertShares(columns[2], { 0: 0.75, 1: 0.25 });
  assertShares(columns[3], { 1: 1 });
});

scopedTest("a refused draw names the value, and leaves the sequence where it was", () => {
  sw.manualSeed(5);
  const next = sw.rand([2]).toArray();
  sw.manualSeed(5);
  for (const bad of [-1, Number.NaN, Number.POSITIVE_INFINITY]) {
    const weights = sw.tensor([
      [1, 1],
      [1, bad],
    ]);
    throwsCode(() => weights.multinomial(1), "ARGUMENT", new RegExp(`weight 1 of row 1 is ${bad}`));
    throwsCode(() => weights.bernoulli(), "ARGUMENT", new RegExp(`${bad} is no probability`));
  }
  throwsCode(() => sw.zeros([3]).multinomial(1), "ARGUMENT", /every weight of row 0 is 0/);
  throwsCode(() => sw.tensor([1, 0]).multinomial(2), "ARGUMENT", /positive weights number 1/);
  throwsCode(() => sw.ones([2]).multinomial(3), "ARGUMENT", /replacement/);
  throwsCode(() => sw.ones([2]).multinomial(0), "ARGUMENT");
  for (const shape of [[], [0], [1, 1, 1]])
    throwsCode(() => sw.ones(shape).multinomial(1), "SHAPE");
  throwsCode(() => sw.ones([2], { dtype: "int32" }).multinomial(1), "DTYPE");
  throwsCode(() => sw.ones([2], { dtype: "int32" }).bernoulli(), "DTYPE");
  throwsCode(
    () =>
      sw
        .ones([1])
        .expand([2 ** 40])
        .bernoulli(),
    "OUT_OF_MEMORY",
  );
  assert.deepEqual(sw.rand([2]).toArray(), next);
});

scopedTest("a replay draws anew, just as the plain call would", () => {
  const draw = (p) => [sw.randint(0, 99, [8]), sw.randperm(8), p.multinomial(4), p.bernoulli()];
  const twice = (fn) => {
    sw.manualSeed(3);
    return [0, 1].map(() => fn(sw.full([20], 0.5)).map((result) => result.toArray()));
  };
  const traced = sw.trace(draw);
  const [first, second] = twice(traced);
  assert.deepEqual([first, second], twice(draw));
  for (const i of first.keys()) assert.notDeepEqual(first[i], second[i]);
  traced.dispose();
});
