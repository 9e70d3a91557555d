// What a caller can see of a tensor or a call, as plain values to compare.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { core } from "../../web/core/wasm.js";
import { noLeak } from "./index.js";

export const numbersOf = (tensor) => Array.from(tensor.toTypedArray(), Number);

/** Everything but the values. */
export function frameOf({ shape, strides, offset, dtype, version, requiresGrad, gradFn }) {
  return { shape, strides, offset, dtype, version, requiresGrad, gradFn };
}

/** The result of `fn`, or the code and message of the library's refusal. */
export function attempt(fn) {
  try {
    return { result: fn() };
  } catch (error) {
    if (!(error instanceof sw.StridewiseError)) throw error;
    return { code: error.code, message: error.message };
  }
}

/** As `noLeak`, but it counts every block of the heap, which shows a lost node or program too. */
export function leakFree(fn) {
  const blocks = core.live_blocks();
  noLeak(fn);
  assert.equal(core.live_blocks(), blocks, "a block of the heap leaked");
}

export function leakFreeTest(name, fn) {
  test(name, (context) => leakFree(() => fn(context)));
}

/** Numbers must agree within `tolerance`, relative above 1. NaN matches NaN. */
export function assertNear(actual, expected, tolerance, label = "") {
  assert.equal(actual.length, expected.length, `${label}: lengths differ`);
  expected.forEach((wanted, i) => {
    const got = actual[i];
    const near = Number.isFinite(wanted)
      ? Math.abs(got - wanted) <= tolerance * Math.max(1, Math.abs(wanted))
      : Object.is(got, wanted);
    if (!near) assert.fail(`${label}: element ${i} differs: got [${actual}], not [${expected}]`);
  });
}
