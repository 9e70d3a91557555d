// Random mixtures of views and writes: backward gives the true slope, or refuses.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import * as sw from "stridewise";
import { assertGradients, weightedSum } from "../support/finite-differences.js";
import { forAll } from "../support/index.js";
import { attempt, numbersOf } from "../support/observe.js";
import { LAYOUTS, operand, repeatedByStride } from "../support/operands.js";
import { functionOf, programs, SIDE, smoothPrograms } from "../support/random-programs.js";

const matrices = () => [0, 1].map((seed) => operand({ shape: [SIDE, SIDE] }, seed));

/** Every value counts, so a view taken before a write must follow it. */
const everyValueOf = (program) => (a, b) =>
  sw.stack(functionOf(program)(a.contiguous().clone(), b.contiguous().clone()));

test("backward through views and writes gives the true slope, or refuses", () => {
  const tally = { checked: 0, refused: 0 };
  forAll([smoothPrograms, fc.constantFrom(...LAYOUTS)], (program, layout) => {
    const { code } = attempt(() =>
      assertGradients(everyValueOf(program), matrices(), [layout], layout),
    );
    assert.ok([undefined, "VERSION", "SELF_OVERLAP"].includes(code), code);
    tally[code ? "refused" : "checked"]++;
  });
  assert.ok(tally.checked > tally.refused, JSON.stringify(tally));
});

test("views of leaves that repeat or reorder their elements give the true slope", () => {
  const readOnly = smoothPrograms.map((steps) => steps.filter(([name]) => !name.endsWith("_")));
  const check = (program) => {
    const fn = (a, b) => sw.stack(functionOf(program)(a, b));
    assertGradients(fn, matrices().map(repeatedByStride), [repeatedByStride, "scrambled"]);
  };
  forAll([readOnly], check, 60);
});

test("recompute gives the gradients of the plain call, bit for bit, or the same refusal", () => {
  forAll([programs], (program) => {
    const gradientsBy = (call) =>
      attempt(() => {
        sw.manualSeed(3);
        const leaves = matrices().map((matrix) => matrix.requiresGrad_());
        weightedSum(call(everyValueOf(program), ...leaves)).backward();
        return leaves.map(({ grad }) => grad && numbersOf(grad));
      });
    const plain = gradientsBy((fn, ...inputs) => fn(...inputs));
    const recomputed = gradientsBy(sw.recompute);
    assert.deepEqual([recomputed.code, recomputed.result], [plain.code, plain.result]);
  });
});
