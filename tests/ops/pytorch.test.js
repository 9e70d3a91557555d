// Each op's examples against what PyTorch gave for them.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import * as sw from "stridewise";
import { weightedSum } from "../support/finite-differences.js";
import { assertNear, attempt, leakFree, numbersOf } from "../support/observe.js";
import { OPS } from "../support/op-examples.js";
import { isInexact, operandsOf } from "../support/operands.js";
import { DRAWS, keyOf, retyped } from "./recording.js";

const recordings = {};
for (const group of new Set(OPS.map((row) => row.group))) {
  const file = new URL(`fixtures/${group}.json`, import.meta.url);
  if (existsSync(file)) Object.assign(recordings, JSON.parse(readFileSync(file)));
}

function assertSameDistribution(example, { means, spreads }, key) {
  sw.manualSeed(1);
  const draws = sw.stack(
    Array.from({ length: DRAWS }, () => example.draw(...operandsOf(example)).to("float64")),
  );
  const mean = draws.mean(0);
  const spread = numbersOf(draws.sub(mean).pow(2).mean(0).sqrt());
  numbersOf(mean).forEach((got, i) => {
    const margin = 1e-9 + (7 * spreads[i]) / Math.sqrt(DRAWS);
    assert.ok(Math.abs(got - means[i]) <= margin, `${key}: mean ${got}, not ${means[i]}`);
    assert.ok(Math.abs(spread[i] - spreads[i]) <= 2 * margin, `${key}: spread ${spread[i]}`);
  });
}

/** The inputs' gradients. `touched` counts the inputs and then the result, and is written to first. */
function backward(example, touched) {
  const leaves = operandsOf(example).map((input) => input.requiresGrad_(isInexact(input)));
  const inputs = leaves.map((leaf) => leaf.clone());
  const result = example.call(...inputs);
  if (!result.requiresGrad) return leaves.map(() => null);
  const loss = weightedSum(result);
  [...inputs, result][touched]?.bumpVersion();
  loss.backward();
  return leaves.map(({ grad }) => grad && numbersOf(grad));
}

function assertSameGradients(example, { gradients, saved }, key) {
  const got = backward(example);
  gradients?.forEach((wanted, i) => {
    const zeros = (wanted ?? got[i] ?? []).map(() => 0);
    const tolerance = example.tolerance ?? 1e-9;
    assertNear(got[i] ?? zeros, wanted?.map(Number) ?? zeros, tolerance, `${key}, gradient ${i}`);
  });
  if (example.savesOtherwise) return;
  const places = Array.from({ length: got.length + 1 }, (_, i) => i);
  const needed = places.filter((i) => attempt(() => backward(example, i)).code === "VERSION");
  assert.deepEqual(needed, saved, `${key}: backward needs [${needed}], and PyTorch's [${saved}]`);
}

/** One number that stands for all the finite values, and for their order. */
const checksum = (values) =>
  values.reduce((sum, value, i) => (Number.isFinite(value) ? sum + value * (1 + (i % 7)) : sum), 0);
const ROUNDING = { float16: 4e-3, bfloat16: 2e-2 };

function assertSameAtOtherDtypes(example, { dtypes }, key) {
  for (const [dtype, [wantedDtype, wantedSum]] of Object.entries(dtypes)) {
    const label = `${key}, at ${dtype}`;
    const { result, code, message } = attempt(() => example.call(...retyped(example, dtype)));
    if (example.refuses?.includes(dtype)) {
      assert.ok(code, `${key} takes ${dtype} after all`);
      continue;
    }
    assert.equal(result?.dtype, wantedDtype, `${label}: ${result?.dtype ?? message}`);
    if (example.random || example.roundsOtherwise?.includes(dtype)) continue;
    const values = numbersOf(result).map(Number);
    const margin = (ROUNDING[dtype] ?? 1e-5) * checksum(values.map(Math.abs));
    assert.ok(Math.abs(checksum(values) - wantedSum) <= margin, `${label}: got [${values}]`);
  }
}

for (const { name, examples } of OPS) {
  test(`${name} gives PyTorch's values, dtypes and gradients, and saves what it saves`, () => {
    for (const example of examples) {
      const key = keyOf(name, example);
      const recorded = recordings[key];
      assert.ok(recorded, `${key} is not recorded: run \`make op-fixtures\``);
      leakFree(() => {
        const result = example.call(...operandsOf(example));
        assert.deepEqual([result.shape, result.dtype], [recorded.shape, recorded.dtype], key);
        if (example.random) assertSameDistribution(example, recorded, key);
        else
          assertNear(
            numbersOf(result),
            recorded.values.map(Number),
            example.tolerance ?? 1e-9,
            key,
          );
        assertSameAtOtherDtypes(example, recorded, key);
        if (recorded.saved) assertSameGradients(example, recorded, key);
      });
    }
  });
}
