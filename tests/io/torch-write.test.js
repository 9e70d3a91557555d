// What writeTorch makes. `make io-fixtures` has PyTorch itself read written/nested.pt.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as sw from "stridewise";
import { readTorch, writeTorch } from "stridewise/io";
import { load, save } from "stridewise/node";
import { counting, scopedTest, throwsCode } from "../support/index.js";
import { assertSame, tempFolder } from "./support.js";

scopedTest("a slice takes its whole storage along, once, and a clone does not", () => {
  const base = counting(10_000);
  const size = (value) => writeTorch(value).length;
  assert.ok(size(base.slice(":2")) > 40_000);
  assert.ok(size([base, base.slice(":2"), base.view("uint8")]) < 42_000);
  assert.ok(size(base.slice(":2").clone()) < 2000);
});

scopedTest("a storage starts on a multiple of 64 bytes", () => {
  for (const name of ["", "x".repeat(21)]) {
    const marker = Uint8Array.of(201, 202, 203);
    assert.equal(Buffer.from(writeTorch({ [name]: sw.tensor(marker) })).indexOf(marker) % 64, 0);
  }
});

scopedTest("a reversed view, which PyTorch lacks, keeps its values", () => {
  const views = [counting(2, 3).flip([1]), counting(1, 3).flip([0]), counting(3).slice("0:0:-1")];
  const read = readTorch(writeTorch(views)).tree();
  for (const [i, view] of views.entries()) assertSame(read[i], view);
});

scopedTest("whole numbers are ints, unless bigints are", () => {
  const back = (options) =>
    readTorch(writeTorch([1, 0.5, -0, 2n], options)).tree({ bigints: true });
  assert.deepEqual(back(), [1n, 0.5, -0, 2n]);
  assert.deepEqual(back({ bigints: true }), [1, 0.5, -0, 2n]);
});

scopedTest("what Python could not load is refused, with its path", () => {
  const cycle = [];
  cycle.push({ cycle });
  const cases = [
    [{ a: [undefined] }, /member "a\.0": the value must be a tensor/],
    [{ when: new Date() }, /member "when".*Date/],
    [new Map([[[1], 2]]), /a key must be/],
    [2n ** 3000n, /up to 2040 bits/],
    [cycle, /contains itself/],
    [readTorch(writeTorch([])), /is an archive/],
  ];
  for (const [value, message] of cases) throwsCode(() => writeTorch(value), "ARGUMENT", message);
});

scopedTest("save writes a checkpoint to .pt and .pth", (context) => {
  const path = tempFolder(context);
  const value = { epoch: 2, weights: [counting(2, 3).T] };
  for (const name of ["a.pt", "a.PTH"]) {
    save(path(name), value);
    assert.deepEqual(readFileSync(path(name)), Buffer.from(writeTorch(value)));
    assertSame(load(path(name)).tree().get("weights")[0], value.weights[0]);
  }
});
