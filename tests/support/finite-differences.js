// Checks backward against central differences, in float64.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { assertNear, numbersOf } from "./observe.js";
import { isInexact, laidOut, operand } from "./operands.js";

const STEP = 1e-6;

/** One real number that depends on every element of `result`, each by another weight. */
export function weightedSum(result) {
  const parts = result.dtype.startsWith("complex") ? result.viewAsReal() : result;
  return parts.mul(operand({ shape: parts.shape, low: 0.5 }, 11)).sum();
}

function differences(fn, inputs, which) {
  const { shape, dtype } = inputs[which];
  const values = numbersOf(inputs[which]);
  const lossAt = (index, step) =>
    sw.scope(() => {
      const moved = sw.tensor(values.with(index, values[index] + step), { shape, dtype });
      const copies = inputs.with(which, moved).map((input) => input.clone());
      return weightedSum(fn(...copies)).item();
    });
  return values.map((_, i) => (lossAt(i, STEP) - lossAt(i, -STEP)) / (2 * STEP));
}

/**
 * The slopes come from dense copies of `inputs`. Backward then runs once for each of `arrangements`,
 * which are names of layouts or functions that give an input's values in one.
 */
export function assertGradients(fn, inputs, arrangements = ["dense"], label = String(fn)) {
  const dense = inputs.map((input) => laidOut(input, "dense"));
  const slopes = dense.map((input, i) => (isInexact(input) ? differences(fn, dense, i) : null));
  for (const arrangement of arrangements) {
    const leaves = inputs.map((input) =>
      (typeof arrangement === "string"
        ? laidOut(input, arrangement)
        : arrangement(input)
      ).requiresGrad_(isInexact(input)),
    );
    weightedSum(fn(...leaves)).backward();
    leaves.forEach(({ grad, shape, dtype }, i) => {
      if (!slopes[i]) return;
      if (grad) assert.deepEqual([grad.shape, grad.dtype], [shape, dtype]);
      const got = grad ? numbersOf(grad) : slopes[i].map(() => 0);
      assertNear(got, slopes[i], 1e-6, `${label}, input ${i}, ${arrangement}`);
    });
  }
}
