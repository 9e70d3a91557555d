import assert from "node:assert/strict";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { zipSync } from "fflate";
import * as sw from "stridewise";
import { readNpz, writeNpy, writeNpz } from "stridewise/io";
import { readDirectory } from "../../web/io/zip/directory.js";
import { directoryOf } from "../../web/io/zip/write.js";
import { counting, scopedTest, throwsCode, withRoomFor } from "../support/index.js";
import { assertSame, fixture, npyHeader, npyWith } from "./support.js";

/** Where the fields of the first directory entry, and of the end record, are. */
const ENTRY = { flags: 8, method: 10, packedSize: 20, size: 24, offset: 42, name: 46 };
const END = { disk: 4, count: 10, size: 12, offset: 16 };

/** A copy of a zip file, with some of those fields replaced. */
function edited(bytes, entry, end = {}) {
  const copy = Buffer.from(bytes);
  const endAt = copy.length - 22;
  const entryAt = copy.readUInt32LE(endAt + END.offset);
  const put = (at, field, value) => copy.writeUIntLE(value, at, /size|offset/i.test(field) ? 4 : 2);
  for (const [field, value] of Object.entries(entry)) put(entryAt + ENTRY[field], field, value);
  for (const [field, value] of Object.entries(end)) put(endAt + END[field], field, value);
  return copy;
}

/** A zip file whose member "a" is this deflate stream, declared to inflate to `size` bytes. */
const withDeflated = (packed, size) =>
  edited(zipSync({ "a.npy": packed }, { level: 0 }), { method: 8, size });

/** Bytes that deflate cannot shrink. */
function noise(count) {
  sw.manualSeed(1);
  return sw.rand([count]).mul(256).to("uint8");
}

scopedTest("names keep their order, whatever they are", () => {
  const names = ["z", "10", "2", "", "__proto__", "a.npy", "a/b", "\ufeff層"];
  const archive = readNpz(writeNpz(new Map(names.map((name, i) => [name, sw.tensor(i)]))));
  assert.deepEqual(archive.names, names);
  assert.deepEqual(
    names.map((name) => archive.get(name).item()),
    [...names.keys()],
  );
  assert.deepEqual(archive.metadata, {});
  throwsCode(
    () => archive.get("toString"),
    "ARGUMENT",
    /no member "toString".* "z", .* and 3 more/,
  );
  for (const name of ["a\0", "\ud800", "x".repeat(65532)]) {
    throwsCode(() => writeNpz({ [name]: sw.tensor(1) }), "ARGUMENT", /a name must be/);
  }
});

scopedTest("an unmarked name is UTF-8 if it can be, and else code page 437", () => {
  const bytes = writeNpz({ é: sw.tensor(1) });
  assert.deepEqual(readNpz(edited(bytes, { flags: 0 })).names, ["é"]);
  assert.deepEqual(readNpz(edited(bytes, { flags: 0, name: 0xe182 })).names, ["éß"]);
});

scopedTest("info describes a member without allocating it", () => {
  const archive = readNpz(fixture("big_endian_fortran.npz"));
  assert.deepEqual(
    withRoomFor(0, () => archive.info("int16")),
    {
      dtype: "int16",
      fileDtype: ">i2",
      shape: [2, 3, 4],
      order: "F",
      nbytes: 48,
    },
  );
});

scopedTest("what is no array is left out, but a damaged array is not", () => {
  const npy = writeNpy(counting(2));
  const text = Buffer.from("some notes on the arrays");
  const archive = readNpz(
    zipSync({
      folder: { "a.npy": npy, "._a.npy": text, ".DS_Store": text },
      __MACOSX: { "._a.npy": text },
      "meta.json": text,
      "data.pkl": text,
      notes: text,
      "b.bin": npy,
      "damaged.npy": text,
    }),
  );
  assert.deepEqual(archive.names, ["folder/a", "b.bin", "damaged"]);
  throwsCode(() => archive.get("damaged"), "FORMAT", /member "damaged".*\.npy header/);
  assert.deepEqual(archive.get("folder/a").toArray(), [0, 1]);
});

scopedTest("large members deflate as zlib expects, and inflate from zlib at any level", () => {
  const tensor = sw.cat([
    noise(200_000),
    sw.zeros([4_500_000], { dtype: "uint8" }),
    counting(50_000).view("uint8"),
  ]);
  const npy = writeNpy(tensor);
  const bytes = writeNpz({ a: tensor }, { compress: true });
  assert.ok(bytes.length < npy.length / 10);
  assert.equal(Buffer.compare(inflateRawSync(bytes.subarray(35)), npy), 0);
  assertSame(readNpz(bytes).get("a"), tensor);
  const crc = Buffer.from(bytes).readUInt32LE(14);
  for (const level of [0, 1, 9]) {
    const file = withDeflated(deflateRawSync(npy, { level }), npy.length);
    file.writeUInt32LE(crc, file.readUInt32LE(file.length - 6) + 16);
    assertSame(readNpz(file).get("a"), tensor);
  }
});

scopedTest("data that deflate cannot shrink still fits, in a buffer of the file's own size", () => {
  const tensor = noise(300_000);
  const bytes = writeNpz({ a: tensor }, { compress: true });
  assert.equal(bytes.buffer.byteLength, bytes.length);
  assertSame(readNpz(bytes).get("a"), tensor);
});

scopedTest("a changed byte fails the checksum of its member alone", () => {
  const bytes = writeNpz({ a: counting(4), b: counting(4) });
  bytes[35 + 128] ^= 1;
  const archive = readNpz(bytes);
  throwsCode(() => archive.get("a"), "FORMAT", /member "a": its CRC-32 is wrong/);
  assertSame(archive.get("b"), counting(4));
});

scopedTest("a member that cannot be extracted says why", () => {
  const bytes = writeNpz({ a: counting(4) });
  const npy = writeNpy(counting(4));
  const cases = [
    [edited(bytes, { flags: 1 }), /encrypted/],
    [fixture("bzip2.zip"), /compressed with bzip2/],
    [edited(bytes, { method: 77 }), /method 77/],
    [edited(bytes, { offset: 1 }), /header is not at byte 1/],
    [edited(bytes, { offset: 2 ** 32 - 1 }), /header is not at byte/],
    [edited(bytes, { size: 999, packedSize: 999 }), /run past the end/],
    [edited(bytes, { size: 145 }), /declares 145 bytes/],
    [withDeflated(Uint8Array.of(7, 7, 7), 144), /compressed data is damaged/],
    [withDeflated(deflateRawSync(npy.subarray(0, -1)), 144), /inflates to 143 bytes, not the 144/],
    [
      withDeflated(Buffer.concat([deflateRawSync(""), Buffer.alloc(2 ** 21)]), 144),
      /inflates to 0/,
    ],
  ];
  for (const [file, message] of cases) throwsCode(() => readNpz(file).get("a"), "FORMAT", message);
});

scopedTest("sizes are checked before allocating or inflating", () => {
  const huge = deflateRawSync(npyWith(npyHeader("|u1", "(3000000000,)")));
  const bomb = deflateRawSync(Buffer.concat([writeNpy(counting(1)), Buffer.alloc(2 ** 24)]));
  const get = (file) => () => withRoomFor(0, () => readNpz(file).get("a"));
  throwsCode(get(withDeflated(huge, 3_000_000_200)), "FORMAT", /cannot hold/);
  throwsCode(get(withDeflated(huge, 200)), "FORMAT", /takes 3000000000 bytes/);
  throwsCode(get(withDeflated(bomb, 132)), "FORMAT", /more than the 132 bytes/);
});

scopedTest("a broken directory is FORMAT", () => {
  const bytes = writeNpz({ a: counting(4) });
  for (let size = 4; size < bytes.length; size++) {
    throwsCode(() => readNpz(bytes.subarray(0, size)), "FORMAT", /cut short/);
  }
  for (const end of [{ count: 2 }, { size: 50 }, { offset: 0 }, { offset: 9999 }]) {
    throwsCode(() => readNpz(edited(bytes, {}, end)), "FORMAT", /directory at byte \d+ is damaged/);
  }
  throwsCode(() => readNpz(edited(bytes, {}, { disk: 1 })), "FORMAT", /split zip/);
  throwsCode(() => readNpz(edited(bytes, {}, { size: 2 ** 30 })), "FORMAT", /over the limits/);

  const crowded = fixture("zip64.npz");
  const end64 = crowded.indexOf("PK\x06\x06");
  crowded.writeUInt32LE(1_000_001, end64 + 32);
  throwsCode(() => readNpz(crowded), "FORMAT", /1000001 members.*limits of 1000000/);
  throwsCode(() => readNpz(crowded.fill(0, end64, end64 + 4)), "FORMAT", /zip64 record/);
});

scopedTest("sizes, offsets and counts past the old limits go in zip64 records", () => {
  const small = { name: "a", flags: 0, method: 8, crc: 7, size: 9, packedSize: 8, offset: 0 };
  const large = [
    { ...small, size: 2 ** 33, packedSize: 5 },
    { ...small, offset: 2 ** 32 - 1 },
    { ...small, size: 2 ** 34, packedSize: 2 ** 33, offset: 2 ** 35 },
  ];
  for (const [entries, start] of [
    [large, 2 ** 36],
    [Array(2 ** 16).fill(small), 2 ** 20],
  ]) {
    const records = directoryOf(
      entries.map((entry) => ({ ...entry, wide: entry.size >= 2 ** 32 })),
      start,
    );
    const padding = 2 ** 17;
    const tail = Buffer.concat([Buffer.alloc(padding), ...records]);
    const read = (offset, length) => tail.subarray(offset - start + padding).subarray(0, length);
    const found = readDirectory("test", { size: start + tail.length - padding, read });
    assert.ok(tail.includes("PK\x06\x06"));
    assert.deepEqual([found.length, found.slice(-3)], [entries.length, entries.slice(-3)]);
  }
});
