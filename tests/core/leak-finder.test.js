import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { afterEach } from "node:test";
import * as sw from "stridewise";
import { scopedTest } from "../support/index.js";

const lines = readFileSync(new URL(import.meta.url), "utf8").split("\n");

function sourceAt(site) {
  const [, file, line] = /^(.*):(\d+):\d+$/.exec(site);
  assert.equal(file, import.meta.url);
  return lines[line - 1].trim();
}

afterEach(() => sw.trackTensors(false));

scopedTest("it lists the live tensors made while it is on, oldest first", () => {
  const earlier = sw.zeros([6], { dtype: "int16" });
  assert.deepEqual(sw.liveTensors(), []);
  sw.trackTensors();
  earlier.slice(":2");
  sw.ones([9]).dispose();
  const later = sw.scope(() => sw.ones([1]).add(1));
  assert.deepEqual(
    sw.liveTensors().map(({ site, ...facts }) => facts),
    [
      { shape: [2], dtype: "int16", storageId: earlier.storage.id, storageBytes: 12 },
      { shape: [1], dtype: "float32", storageId: later.storage.id, storageBytes: 4 },
    ],
  );
  sw.trackTensors(false);
  sw.ones([1]);
  assert.deepEqual(sw.liveTensors(), []);
});

scopedTest("a site is the caller's line, however deep in the library the tensor was made", () => {
  sw.trackTensors();
  const leaf = sw.tensor([1], { requiresGrad: true });
  leaf.unbind();
  leaf.indexSelect(0, [0]);
  assert.deepEqual(
    sw.liveTensors().map(({ site }) => sourceAt(site)),
    [
      "const leaf = sw.tensor([1], { requiresGrad: true });",
      "leaf.unbind();",
      "leaf.indexSelect(0, [0]);",
    ],
  );
});

scopedTest("it keeps up with many tensors, and restores the stack trace limit", () => {
  const limit = Error.stackTraceLimit;
  sw.trackTensors();
  for (let size = 0; size < 1500; size++) {
    const tensor = sw.empty([size]);
    if (size % 500 !== 0) tensor.dispose();
  }
  assert.deepEqual(
    sw.liveTensors().map(({ shape }) => shape),
    [[0], [500], [1000]],
  );
  assert.equal(Error.stackTraceLimit, limit);
});

scopedTest("asking while a trace records changes no program", () => {
  sw.trackTensors();
  const input = sw.ones([2]);
  const listing = (ask) => {
    const traced = sw.trace((x) => ask() && x.neg());
    traced(input);
    const text = String(traced);
    traced.dispose();
    return text;
  };
  assert.equal(
    listing(sw.liveTensors),
    listing(() => true),
  );
});
