// Damaging files, for property tests.
import fc from "fast-check";
import * as sw from "stridewise";

/** The result of `fn`, or undefined if it failed with one of these codes. */
export function orRefused(fn, codes) {
  try {
    return fn();
  } catch (error) {
    if (!(error instanceof sw.StridewiseError) || (codes && !codes.includes(error.code)))
      throw error;
    return undefined;
  }
}

export const BAD_FILE = ["FORMAT", "DTYPE", "SHAPE"];

export const edits = fc.array(
  fc.record({
    at: fc.noBias(fc.nat()),
    removed: fc.constantFrom(0, 1, 4, null, null, null, null),
    bytes: fc.oneof(
      fc.uint8Array({ minLength: 1, maxLength: 4 }),
      fc
        .constantFrom("\xff\xff\xff\xff", "\0\0\0\0", "9", "0", ",", "-", "PK\x05\x06")
        .map((text) => Buffer.from(text, "latin1")),
    ),
  }),
  { minLength: 1, maxLength: 3 },
);

/** An edit with no count of removed bytes overwrites, and so keeps the offsets. */
export function damage(original, changes) {
  return changes.reduce((file, { at, removed, bytes }) => {
    const start = at % file.length;
    return Buffer.concat([
      file.subarray(0, start),
      bytes,
      file.subarray(start + (removed ?? bytes.length)),
    ]);
  }, original);
}
