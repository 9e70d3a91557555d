// The gradient of every row of the op table, against finite differences.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { assertGradients, weightedSum } from "../support/finite-differences.js";
import { assertNear, leakFree, numbersOf } from "../support/observe.js";
import { OPS } from "../support/op-examples.js";
import { isInexact, LAYOUTS, operandsOf, repeatedByStride } from "../support/operands.js";

const tracked = (inputs) => inputs.map((input) => input.requiresGrad_(isInexact(input)));

/** A leaf takes no write, so a row that writes gets a copy of its first input. */
function onLeaves(row, { call }) {
  return row.writes ? (first, ...others) => call(first.clone(), ...others) : call;
}

/** Writes to a strided part of a larger tensor, and gives all of that. */
function throughView({ call }) {
  return (first, ...others) => {
    const base = sw.stack([first.mul(2), first, first.mul(3)], -1);
    call(base.select(-1, 1).flip([0]), ...others);
    return base;
  };
}

/** Holds the example's constants still, so that they have no slope. */
function holdingConstants(fn, example) {
  const { constants = [] } = example;
  const held = (input, i) => (constants.includes(i) ? operandsOf(example)[i] : input);
  return (...inputs) => fn(...inputs.map(held));
}

const hasGradient = (example) => sw.scope(() => isInexact(example.call(...operandsOf(example))));

for (const row of OPS.filter(({ differentiable }) => differentiable)) {
  const examples = row.examples.filter(hasGradient);
  if (examples.length === 0) continue;

  test(`the gradient of ${row.name} is its slope, on any layout`, () => {
    for (const example of examples) {
      const fn = holdingConstants(onLeaves(row, example), example);
      leakFree(() => {
        const inputs = operandsOf(example);
        assertGradients(fn, inputs, example.needsStrides ? ["dense"] : LAYOUTS, row.name);
        if (row.writes) assertGradients(throughView(example), inputs, ["dense"], "through a view");
        if (example.needsStrides || row.name === "isolate" || example.kinked) return;
        assertGradients(fn, inputs.map(repeatedByStride), [repeatedByStride], "on stride 0");
      });
    }
  });

  test(`${row.name} gives each input the same gradient when the others need none`, () => {
    for (const example of examples) {
      leakFree(() => {
        const all = tracked(operandsOf(example));
        weightedSum(onLeaves(row, example)(...all)).backward();
        all.forEach(({ grad }, i) => {
          if (!grad) return;
          const inputs = operandsOf(example);
          inputs[i].requiresGrad_();
          weightedSum(onLeaves(row, example)(...inputs)).backward();
          assertNear(numbersOf(inputs[i].grad), numbersOf(grad), 1e-14, `input ${i}`);
        });
      });
    }
  });

  test(`${row.name} joins the graph only with gradients on, and a dropped graph is freed`, () => {
    for (const example of examples) {
      leakFree(() => {
        const inputs = tracked(operandsOf(example));
        const fn = onLeaves(row, example);
        assert.equal(fn(...inputs).requiresGrad, true);
        const quiet = sw.noGrad(() => fn(...inputs));
        if (!inputs.some((input) => input.sharesStorage(quiet))) {
          assert.deepEqual([quiet.requiresGrad, quiet.gradFn], [false, null]);
        }
      });
    }
  });
}

test("the other rows give results outside the graph", () => {
  for (const row of OPS.filter(({ family }) => family !== "state")) {
    for (const example of row.examples.filter((e) => !row.differentiable || !hasGradient(e))) {
      leakFree(() => {
        const result = onLeaves(row, example)(...tracked(operandsOf(example)));
        assert.equal(result.requiresGrad, false, row.name);
      });
    }
  }
});
