// The saved form: files of version 1 keep loading, and any other bytes are refused cleanly.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import * as sw from "stridewise";
import { forAll, throwsCode, withRoomFor } from "../support/index.js";
import { attempt } from "../support/observe.js";
import { defineSampleOp, makeSample, SAMPLE_SPECS } from "./sample-program.js";
import { load, trace, tracedTest } from "./traced-test.js";

/** zlib's checksum, which a gzip stream has in its trailer. */
function crc32(bytes) {
  const stream = gzipSync(bytes, { level: 0 });
  return stream.readUInt32LE(stream.length - 8);
}

const FILE = new Uint8Array(readFileSync(new URL("fixtures/version-1.swp", import.meta.url)));
const WORD = 8;

const withoutCustomOp = attempt(() => sw.loadProgram(FILE));
const sortRows = defineSampleOp();

const argumentsFor = (tokens) => [
  { tokens: sw.tensor(tokens, { dtype: "int32" }), state: sw.tensor([4, -8]) },
  0.5,
];

/** A copy of the file after `edit`, with a checksum to match. */
function edited(edit) {
  const bytes = Buffer.from(FILE);
  edit(bytes);
  bytes.writeBigUInt64LE(BigInt(crc32(bytes.subarray(0, -WORD))), bytes.length - WORD);
  return bytes;
}

tracedTest("the version-1 file gives what its function gives, at any size", () => {
  const program = load(FILE);
  assert.deepEqual(program.specs, [
    { shape: [null], dtype: "int32" },
    { shape: [2], dtype: "float32" },
  ]);
  const outcomeOf = (fn, tokens) => {
    const args = argumentsFor(tokens);
    const { magnitudes, summary, rate } = fn(...args);
    const tensors = [magnitudes, ...summary, args[0].state];
    return [rate, ...tensors.map((t) => [t.dtype, t.shape, t.strides, t.toArray()])];
  };
  for (const tokens of [[], [3], [7, -1, 0, 2, 2, 11]]) {
    assert.deepEqual(outcomeOf(program, tokens), outcomeOf(makeSample(sortRows), tokens));
  }
});

tracedTest("saving its function today gives a program with the same listing", () => {
  const today = load(trace(makeSample(sortRows)).save(SAMPLE_SPECS));
  assert.equal(String(today), String(load(FILE)));
});

tracedTest("a file loads from a Buffer, an ArrayBuffer or the middle of a larger array", () => {
  const padded = Uint8Array.of(0, ...FILE, 0).subarray(1, -1);
  for (const bytes of [Buffer.from(FILE), FILE.buffer, padded]) {
    assert.equal(load(bytes).specs.length, 2);
  }
  throwsCode(() => load("program"), "ARGUMENT");
});

tracedTest("a missing custom op is named", () => {
  assert.equal(withoutCustomOp.code, "ARGUMENT");
  assert.match(withoutCustomOp.message, /"sortRows".*customOp\(\)/);
});

tracedTest("a newer version or an unknown op is FORMAT, and says to upgrade", () => {
  const newer = edited((bytes) => bytes.writeUInt8(2, WORD));
  throwsCode(() => load(newer), "FORMAT", /version 2.*version 1.*upgrade/);
  const unknownOp = edited((bytes) => bytes.write("cummax", bytes.indexOf("cumsum")));
  throwsCode(() => load(unknownOp), "FORMAT", /"cummax".*upgrade/);
});

tracedTest("a file that is cut short, run on or has a flipped bit is FORMAT", () => {
  for (let at = 0; at < FILE.length; at += at < 40 ? 1 : 13) {
    throwsCode(() => load(FILE.subarray(0, at)), "FORMAT");
    throwsCode(() => load(FILE.with(at, FILE[at] ^ (1 << (at % 8)))), "FORMAT");
  }
  throwsCode(() => load(Uint8Array.of(...FILE, 0)), "FORMAT");
  throwsCode(() => load(Buffer.from("a file of some other kind")), "FORMAT", /not a stridewise/);
});

tracedTest("a number that is marked whole but is not is FORMAT", () => {
  // The step before expand is arange, which ends with its own step and an imaginary part.
  const bytes = edited((b) => b.writeDoubleLE(0.5, b.indexOf("expand") - 3 * WORD));
  throwsCode(() => load(bytes), "FORMAT");
});

tracedTest("damage under a right checksum is refused, or does no harm", () => {
  const words = fc.constantFrom(-1n, 0n, 1n, 2n, 5n, 17n, 2n ** 31n, 2n ** 53n, -(2n ** 63n));
  const places = fc.noBias(fc.integer({ min: 2 * WORD, max: FILE.length - 2 * WORD }));
  /** Names and the note shift the words, so this looks for the next small one. */
  const wordFrom = (bytes, place) => {
    let at = place;
    while (at < bytes.length - 2 * WORD && !(bytes[at] && bytes.readBigUInt64LE(at) < 256n)) at++;
    return at;
  };
  const tally = { refused: 0, loaded: 0 };
  const check = (place, aligned, word) => {
    const bytes = edited((b) => b.writeBigInt64LE(word, aligned ? wordFrom(b, place) : place));
    const { result: program, code, message } = attempt(() => sw.loadProgram(bytes));
    tally[code ? "refused" : "loaded"]++;
    if (code) return assert.ok(code === "FORMAT" || /custom op/.test(message), message);
    withRoomFor(1 << 20, () => attempt(() => [String(program), program(...argumentsFor([1, 2]))]));
    program.dispose();
  };
  forAll([places, fc.boolean(), words], check, 1000);
  assert.ok(tally.refused > 0 && tally.loaded > 0, JSON.stringify(tally));
});
