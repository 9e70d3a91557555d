// Helpers that the JavaScript tests share.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import * as sw from "stridewise";

export const DTYPES = Object.keys(sw.itemSizes);

/** 0, 1, 2 and so on as float32, at a shape. */
export function counting(...shape) {
  return sw.scope(() => sw.arange(shape.reduce((count, size) => count * size, 1)).view(shape));
}

export function layoutOf({ shape, strides, offset }) {
  return { shape, strides, offset };
}

/** Asserts that `fn` throws a StridewiseError with this code, and returns the error. */
export function throwsCode(fn, code, message = /./) {
  let caught;
  assert.throws(
    fn,
    (error) => {
      caught = error;
      return true;
    },
    `expected ${code} from ${fn}`,
  );
  if (!(caught instanceof sw.StridewiseError)) throw caught;
  assert.equal(caught.code, code, `expected ${code}, got ${caught.code}: ${caught.message}`);
  assert.match(caught.message, message);
  return caught;
}

/** What is alive in the heap. */
export function liveCounts() {
  const { tensors, storages, bytes } = sw.memory();
  return { tensors, storages, bytes };
}

/** Runs `fn` in a scope, and asserts that nothing outlives it. */
export function noLeak(fn) {
  const before = liveCounts();
  sw.scope(() => void fn());
  assert.deepEqual(liveCounts(), before, "something outlived its scope");
}

/** A synchronous test under `noLeak`. */
export function scopedTest(name, fn) {
  test(name, (context) => noLeak(() => fn(context)));
}

/** Runs `fn` with room for only `bytes` more of storage. */
export function withRoomFor(bytes, fn) {
  sw.setMemoryLimit(sw.memory().bytes + bytes);
  try {
    return fn();
  } finally {
    sw.setMemoryLimit(Number.POSITIVE_INFINITY);
  }
}

/**
 * Checks a property on seeded cases, each under `noLeak`. In the environment, SEED picks other
 * cases and RUNS_FACTOR multiplies their number.
 */
export function forAll(arbitraries, check, runs = 200) {
  fc.assert(
    fc.property(...arbitraries, (...values) => noLeak(() => check(...values))),
    {
      seed: Number(process.env.SEED ?? 1),
      numRuns: runs * Number(process.env.RUNS_FACTOR ?? 1),
      includeErrorInReport: true,
    },
  );
}

/** The value in a gzipped JSON file. */
export function readFixture(url) {
  return JSON.parse(gunzipSync(readFileSync(url)));
}
