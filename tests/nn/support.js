// Reading what generate_pytorch.py recorded.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { readFixture } from "../support/index.js";
import { assertNear, numbersOf } from "../support/observe.js";

export const recorded = readFixture(new URL("fixtures/pytorch.json.gz", import.meta.url));

/** Scrambled values between -2 and 2, as from wave() in the generator. */
export function wave({ shape, dtype = "float32", phase = 0 }) {
  const count = shape.reduce((product, size) => product * size, 1);
  return sw.scope(() => {
    const whole = sw
      .arange(count, { dtype: "float64" })
      .mul(7919)
      .add(phase * 131)
      .remainder(1009);
    return whole.sub(504).div(256).view(shape).to(dtype).clone();
  });
}

const valuesOf = ({ values }) => (values === "" ? [] : values.split(" ").map(Number));

/** A recorded argument. */
export function decode(value) {
  if (!value?.dtype) return value;
  const { shape, dtype } = value;
  return "phase" in value ? wave(value) : sw.tensor(valuesOf(value), { shape, dtype });
}

/** A large tensor is recorded at every `step`th element. */
export function assertMatches(tensor, expected, tolerance, label) {
  assert.deepEqual([tensor.dtype, tensor.shape], [expected.dtype, expected.shape], label);
  const sampled = tensor.flatten().slice(`::${expected.step}`);
  assertNear(numbersOf(sampled), valuesOf(expected), tolerance, label);
}
