// Reading a part of an array, which may be larger than the heap.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import * as sw from "stridewise";
import { readNpy, readNpz, readTorch, writeNpy, writeNpz, writeTorch } from "stridewise/io";
import { load, save } from "stridewise/node";
import { counting, forAll, scopedTest, throwsCode, withRoomFor } from "../support/index.js";
import { checkpoint, dict, legacyStart, storage, tensor } from "./pickles.js";
import { assertSame, converted, listing, npyHeader, npyWith, tempFolder } from "./support.js";

const FLOATS = 5 * 2 ** 28;

/** 5 GiB of floats after a header: 1, 2, 3, zeros and 4, 5. The zeros are a hole, and take no room. */
function writeHuge(file, header) {
  fs.writeFileSync(file, Buffer.concat([header, Buffer.from(Float32Array.of(1, 2, 3).buffer)]));
  fs.truncateSync(file, header.length + 4 * (FLOATS - 2));
  fs.appendFileSync(file, Float32Array.of(4, 5));
}

scopedTest("a slice of a 5 GB .npy file needs room for the slice alone", (context) => {
  const path = tempFolder(context);
  writeHuge(path("a.npy"), npyWith(npyHeader("<f4", `(5, ${FLOATS / 5})`)));
  const cases = [
    ["0, :3", [1, 2, 3]],
    [":, -1", [0, 0, 0, 0, 5]],
    ["::-4, 1", [0, 2]],
  ];
  for (const [slice, values] of cases) {
    withRoomFor(100, () => converted(path("a.npy"), path("b.npy"), "--slice", slice));
    assert.deepEqual(load(path("b.npy")).toArray(), values);
    assert.deepEqual(withRoomFor(100, () => load(path("a.npy"), { slice })).toArray(), values);
  }
});

scopedTest("a checkpoint with a 5 GB storage is listed and converted", (context) => {
  const path = tempFolder(context);
  const view = (offset) => tensor({ shape: [2], offset, on: storage(FLOATS) });
  writeHuge(path("a.pt"), legacyStart(dict({ first: view(0), last: view(FLOATS - 2) }), FLOATS));
  withRoomFor(100, () => {
    assert.match(
      listing(path("a.pt")),
      /4, 5\nstorage 0: 5\.4 GB; shared by "first", "last"; no tensor reaches 5\.4 GB/,
    );
    converted(path("a.pt"), path("b.npz"));
  });
  assert.deepEqual(load(path("b.npz")).get("last").toArray(), [4, 5]);
  throwsCode(() => load(path("a.pt")).get("last"), "OUT_OF_MEMORY", /pass \{slice: "\.\.\."\}/);
  assert.deepEqual(load(path("a.pt")).get("last", { slice: "..." }).toArray(), [4, 5]);
});

scopedTest("a member larger than the room is converted whole", (context) => {
  const path = tempFolder(context);
  const values = counting(3, 2_000_000);
  save(path("a.pt"), { values });
  withRoomFor(13e6, () => converted(path("a.pt"), path("b.npy"), "--dtype", "float64"));
  assertSame(load(path("b.npy")), values.to("float64"));
  converted(path("a.pt"), path("b.npy"), "--slice", "::-1", "--permute", "1,0");
  assertSame(load(path("b.npy")), values.slice("::-1").T);
});

scopedTest("convert refuses to spell out a vast expanded view", (context) => {
  const path = tempFolder(context);
  fs.writeFileSync(path("a.pt"), checkpoint(tensor({ shape: [2 ** 40, 4], strides: [0, 1] })));
  throwsCode(() => converted(path("a.pt"), path("b.npy")), "FORMAT", /would expand to .*--slice/);
  converted(path("a.pt"), path("b.npy"), "--slice", "-1");
  assert.deepEqual(load(path("b.npy")).toArray(), [1, 2, 3, 4]);
});

test("any slice that is read equals that slice of the whole", () => {
  const whole = sw.scope(() => counting(5, 700, 400).to("int32"));
  const turned = sw.scope(() => whole.T.contiguous().T);
  const [npy, torch] = [writeNpy(whole), readTorch(writeTorch(turned))];
  const part = fc.oneof(
    fc.constantFrom("1", "-1", "2:2"),
    fc.constantFrom(1, -1, 3, -97).map((step) => `::${step}`),
  );
  const check = (...parts) => {
    const slice = parts.join(", ");
    assertSame(readNpy(npy, { slice }), whole.slice(slice));
    assertSame(torch.get("", { slice }), whole.slice(slice));
  };
  forAll([part, part, part], check, 25);
  whole.dispose();
  turned.dispose();
});

scopedTest("a deflated member can be sliced in any direction", () => {
  const whole = sw.zeros([3, 2 ** 21], { dtype: "uint8" }).set(":, -1", counting(3));
  const archive = readNpz(writeNpz({ whole }, { compress: true }));
  assert.deepEqual(archive.get("whole", { slice: "::-1, -1" }).toArray(), [2, 1, 0]);
  throwsCode(() => archive.get("whole", { slice: "3" }), "INDEX");
  throwsCode(() => archive.get("whole", { slice: 1 }), "ARGUMENT", /as text/);
  throwsCode(
    () => sw.trace(() => archive.get("whole", { slice: "0" }))(),
    "ARGUMENT",
    /inside trace/,
  );
});
