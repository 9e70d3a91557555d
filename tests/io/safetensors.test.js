import assert from "node:assert/strict";
import * as sw from "stridewise";
import { readSafetensors, writeSafetensors } from "stridewise/io";
import { counting, scopedTest, throwsCode, withRoomFor } from "../support/index.js";
import { fixture, safetensorsWith } from "./support.js";

const entry = (dtype, shape, start, end) => ({ dtype, shape, data_offsets: [start, end] });

scopedTest("metadata is read, and is empty when there is none", () => {
  assert.deepEqual(readSafetensors(fixture("dtypes.safetensors")).metadata, { note: 'größe "1"' });
  assert.deepEqual(readSafetensors(fixture("odd.safetensors")).metadata, {});
  assert.deepEqual(readSafetensors(safetensorsWith({ __metadata__: null })).metadata, {});
});

scopedTest("members may be misaligned and in any order, and bools may be any byte", () => {
  const header = { wide: entry("I16", [1], 3, 5), flags: entry("BOOL", [3], 0, 3) };
  const archive = readSafetensors(
    safetensorsWith(` ${JSON.stringify(header)}\n `, [0, 2, 1, 1, 2]),
  );
  assert.equal(archive.get("wide").item(), 0x201);
  assert.deepEqual([...archive.get("flags").toBytes()], [0, 1, 1]);
});

scopedTest("a member that no tensor can hold costs only itself", () => {
  const header = {
    packed: entry("F4", [2], 0, 1),
    deep: entry("U8", Array(17).fill(1), 1, 2),
    fine: entry("U8", [], 2, 3),
  };
  const archive = readSafetensors(safetensorsWith(header, [1, 2, 3]));
  throwsCode(() => archive.get("packed"), "DTYPE", /member "packed".*"F4"/);
  throwsCode(() => archive.get("deep"), "SHAPE", /member "deep": 17 dims/);
  assert.equal(archive.get("fine").item(), 3);
});

scopedTest(
  "the dtype option gives the values or the bits of an 8-bit float, and converts nothing else",
  () => {
    const archive = readSafetensors(fixture("odd.safetensors"));
    assert.deepEqual(archive.info("float8"), {
      dtype: null,
      fileDtype: "F8_E4M3",
      shape: [3],
      order: "C",
      nbytes: 3,
    });
    throwsCode(() => archive.get("float8"), "DTYPE", /"F8_E4M3".*\{dtype: "float32"\}/);
    assert.deepEqual(archive.get("float8", { dtype: "uint8" }).toArray(), [0x38, 0x38, 0x38]);
    assert.deepEqual(archive.get("float8", { dtype: "float16" }).toArray(), [1, 1, 1]);
    throwsCode(() => archive.get("float8", { dtype: "int32" }), "DTYPE", /8-bit floats/);
    throwsCode(
      () => archive.get("scalar", { dtype: "float64" }),
      "DTYPE",
      /"I64", are not float64/,
    );
  },
);

scopedTest("a header that breaks the format's rules is FORMAT", () => {
  const cases = [
    ['{"a": ', /not JSON/],
    [{ a: 1 }, /"a" has no dtype/],
    ...[[-1], [1.5], ["4"], 4, [2 ** 60, 0]].map((shape) => [
      { a: entry("U8", shape, 0, 4) },
      /no shape/,
    ]),
    [{ a: entry("U8", [4], 4, 0) }, /no data_offsets/],
    [{ a: { dtype: "U8", shape: [4], data_offsets: [4] } }, /no data_offsets/],
    [{ a: entry("F32", [2], 0, 4) }, /has 4 bytes, but 2 elements of F32 take 8/],
    [{ a: entry("U8", [3], 1, 4) }, /starts at 1, but the one before ends at 0/],
    [{ a: entry("U8", [4], 0, 4), b: entry("U8", [4], 0, 4) }, /starts at 0, but .* ends at 4/],
    [{ a: entry("U8", [2 ** 40], 0, 2 ** 40) }, /cut short/],
    [{ a: entry("U8", [3], 0, 3) }, /bytes left over/],
    [{ a: entry("U8", [4], 0, 4), __metadata__: { epoch: 1 } }, /not an object of strings/],
  ];
  for (const [header, message] of cases) {
    const bytes = safetensorsWith(header, [1, 2, 3, 4]);
    withRoomFor(0, () => throwsCode(() => readSafetensors(bytes), "FORMAT", message));
  }
  throwsCode(
    () => readSafetensors(safetensorsWith('{"x":1}').fill(255, 10, 11)),
    "FORMAT",
    /UTF-8/,
  );
  const long = safetensorsWith({});
  long.writeUInt32LE(100_000_001);
  throwsCode(() => readSafetensors(long), "FORMAT", /over the limit of 100000000/);
});

scopedTest("a file that is cut short anywhere is FORMAT", () => {
  const bytes = fixture("odd.safetensors");
  for (let size = 0; size < bytes.length; size++) {
    throwsCode(
      () => readSafetensors(bytes.subarray(0, size)),
      "FORMAT",
      size > 8 ? /cut short/ : /./,
    );
  }
});

scopedTest("the writer keeps the order of names, and aligns every member", () => {
  const dtypes = ["uint8", "float64", "float16", "complex64", "int32"];
  const record = Object.fromEntries(dtypes.map((dtype) => [dtype, sw.ones([3], { dtype })]));
  const bytes = Buffer.from(writeSafetensors(record));
  assert.deepEqual(readSafetensors(bytes).names, dtypes);
  const dataOffset = 8 + bytes.readUInt32LE(0);
  const header = JSON.parse(bytes.subarray(8, dataOffset));
  for (const dtype of dtypes) {
    assert.equal((dataOffset + header[dtype].data_offsets[0]) % sw.itemSizes[dtype], 0, dtype);
  }
});

scopedTest("names and metadata keys that objects inherit are like any other", () => {
  const metadata = new Map([["__proto__", "x"]]);
  const archive = readSafetensors(
    writeSafetensors(new Map([["__proto__", counting(2)]]), { metadata }),
  );
  assert.deepEqual(Object.entries(archive.metadata), [...metadata]);
  assert.deepEqual(archive.get("__proto__").toArray(), [0, 1]);
  throwsCode(() => archive.info("constructor"), "ARGUMENT", /no member "constructor"/);
});

scopedTest("the writer refuses what the format cannot hold", () => {
  const a = counting(2);
  throwsCode(() => writeSafetensors({ z: a.to("complex128") }), "DTYPE", /"z" is complex128/);
  throwsCode(() => writeSafetensors({ __metadata__: a }), "ARGUMENT", /reserves the name/);
  throwsCode(
    () => writeSafetensors({ a }, { metadata: { epoch: 3 } }),
    "ARGUMENT",
    /"epoch" must be a string/,
  );
  throwsCode(
    () => writeSafetensors({ a }, { metadata: { note: "\udc00" } }),
    "ARGUMENT",
    /Unicode/,
  );
});
