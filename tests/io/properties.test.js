// Seeded properties: round trips, damaged files, and arguments of the wrong type.
import assert from "node:assert/strict";
import { extname } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import * as sw from "stridewise";
import * as interop from "stridewise/interop";
import * as io from "stridewise/io";
import { load, save } from "stridewise/node";
import { counting, DTYPES, forAll, withRoomFor } from "../support/index.js";
import { BAD_FILE, damage, edits, orRefused } from "./damage.js";
import {
  assertSame,
  contentsOf,
  fixture,
  fixturePath,
  READERS,
  safetensorsWith,
  tempFolder,
} from "./support.js";

/** Reads all that can be read, with too little room to believe a false size. */
function readAll(read, bytes) {
  return withRoomFor(2 ** 20, () => {
    const result = orRefused(() => read(bytes), BAD_FILE);
    if (!result?.names) return result ? [["", result]] : [];
    return result.names.flatMap((name) => {
      const info = orRefused(() => result.info(name), BAD_FILE);
      const tensor = orRefused(() => result.get(name), BAD_FILE);
      if (!tensor) return [];
      assert.deepEqual(
        [info.dtype, info.shape, info.nbytes],
        [tensor.dtype, tensor.shape, tensor.nbytes],
      );
      return [[name, tensor]];
    });
  });
}

const views = fc.record({
  dtype: fc.constantFrom(...DTYPES),
  dims: fc.array(fc.record({ size: fc.nat(4), step: fc.constantFrom(1, -1, 2) }), { maxLength: 4 }),
  transposed: fc.boolean(),
});

function makeView({ dtype, dims, transposed }) {
  const base = counting(...dims.map(({ size }) => size)).to(dtype);
  const view = base.slice(dims.map(({ step }) => [null, null, step]));
  return transposed ? view.T : view;
}

test("any record of any views comes back from every format", () => {
  const names = fc.string({ unit: "binary" }).filter((name) => !name.includes("\0"));
  const records = fc.array(fc.tuple(names, views), { maxLength: 4 });
  forAll([records, fc.boolean()], (pairs, compress) => {
    const record = new Map(pairs.map(([name, view]) => [name, makeView(view)]));
    const narrow = new Map([...record].filter(([, { dtype }]) => dtype !== "complex128"));
    const npz = io.readNpz(io.writeNpz(record, { compress }));
    const safetensors = io.readSafetensors(io.writeSafetensors(narrow));
    assert.deepEqual(npz.names, [...record.keys()]);
    for (const [name, view] of record) {
      const { dtype } = view;
      assertSame(io.readNpy(io.writeNpy(view), { dtype }), view);
      assertSame(npz.get(name, { dtype }), view);
      if (narrow.has(name)) assertSame(safetensors.get(name), view);
    }
  });
});

for (const name of [
  "python2.npy",
  "zip64.npz",
  "streamed.npz",
  "streamed_stored.npz",
  "names.npz",
  "odd.safetensors",
]) {
  test(`damage to ${name} gives a coded error or a sound tensor`, () => {
    const [original, read] = [fixture(name), READERS[extname(name)]];
    const sound = sw.scope(() =>
      readAll(read, original).map(([, tensor]) => contentsOf(tensor).hex),
    );
    forAll(
      [edits],
      (changes) => {
        for (const [, tensor] of readAll(read, damage(original, changes))) {
          const { hex } = contentsOf(tensor);
          // Only a zip file has a checksum.
          if (name.endsWith(".npz")) assert.ok(sound.includes(hex));
        }
      },
      400,
    );
  });
}

test("any safetensors header gives a coded error or a sound tensor", () => {
  const size = fc.oneof(
    { arbitrary: fc.nat(4), weight: 8 },
    fc.constantFrom(-1, 0.5, 2 ** 32, 2 ** 53 - 1, null),
  );
  const orJunk = (arbitrary) => fc.oneof({ arbitrary, weight: 9 }, fc.jsonValue({ maxDepth: 1 }));
  const entry = fc.record({
    dtype: orJunk(fc.constantFrom("U8", "BOOL", "I16", "F8_E5M2", "constructor")),
    shape: orJunk(fc.array(size, { maxLength: 3 })),
    data_offsets: orJunk(fc.tuple(fc.constantFrom(0, 0, 0, 2), size)),
  });
  const headers = fc.dictionary(
    fc.constantFrom("a", "b", "__proto__", "__metadata__"),
    orJunk(entry),
    { maxKeys: 2 },
  );
  forAll(
    [headers],
    (header) => {
      for (let length = 0; length <= 4; length++) {
        for (const [name, tensor] of readAll(
          io.readSafetensors,
          safetensorsWith(header, new Uint8Array(length)),
        )) {
          assert.deepEqual(tensor.shape, header[name].shape);
        }
      }
    },
    500,
  );
});

test("a wrong argument anywhere is a StridewiseError", (context) => {
  const path = tempFolder(context);
  const junk = fc.oneof(
    fc.anything({
      withBigInt: true,
      withTypedArray: true,
      withMap: true,
      withNullPrototype: true,
      withBoxedValues: true,
      maxDepth: 1,
    }),
    fc.constantFrom(
      Symbol("junk"),
      () => {},
      new DataView(new ArrayBuffer(4)),
      new Proxy({}, {}),
      -1,
      [2 ** 40],
    ),
  );
  const archive = io.readNpz(fixture("stored.npz"));
  const withFields = (call, fields) =>
    Object.keys(fields).map((key) => (x) => call({ ...fields, [key]: x }));
  // A string would be a path outside the test's folder.
  const notText = (x) => (typeof x === "string" ? "" : x);
  const calls = (t) => [
    ...Object.values({ ...io, ...interop }),
    (x) => io.readNpy(fixture("scalar.npy"), x),
    (x) => io.readNpy(fixture("scalar.npy"), { dtype: x }),
    archive.info,
    archive.get,
    (x) => archive.get("int8", x),
    ...[io.writeNpz, io.writeSafetensors].flatMap((write) => [
      (x) => write({ x }),
      (x) => write(new Map([[x, t]])),
      (x) => write({ t }, x),
    ]),
    (x) => io.writeNpz({ t }, { compress: x }),
    (x) => io.writeSafetensors({ t }, { metadata: x }),
    (x) => load(notText(x)),
    (x) => load(fixturePath("scalar.npy"), x),
    (x) => save(notText(x), t),
    (x) => save(path("a.npy"), x),
    (x) => save(path("a.npz"), { x }),
    (x) => save(path("a.npy"), null, x),
    ...withFields(interop.fromImageData, interop.toImageData(t)),
    ...withFields(interop.fromNdarray, interop.toNdarray(t)),
    ...withFields(interop.fromOnnx, interop.toOnnx(t)),
    ...withFields(interop.fromTransferable, interop.toTransferable(t)),
  ];
  forAll(
    [junk],
    (value) => {
      for (const call of calls(counting(2, 3).to("uint8"))) orRefused(() => call(value));
    },
    150,
  );
});
