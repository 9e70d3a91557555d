// The attention example in demo/node.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import * as sw from "stridewise";
import { trainStep } from "../../demo/node/attention.js";
import { assertNear, leakFree, leakFreeTest } from "../support/observe.js";
import { trainingStart } from "./training-start.js";

leakFreeTest("the first 20 losses are PyTorch's, from the same weights and batches", () => {
  const { losses } = JSON.parse(readFileSync(new URL("fixtures/training.json", import.meta.url)));
  const { weights, batches } = trainingStart();
  assertNear(
    batches.map((batch) => trainStep(weights, batch)),
    losses,
    2e-6,
  );
});

leakFreeTest("each step writes the weights in place, and keeps nothing", () => {
  const { weights, batches } = trainingStart();
  const { id } = weights.readout.storage;
  const { version } = weights.readout;
  const { heapBytes } = sw.memory();
  for (const batch of batches) leakFree(() => trainStep(weights, batch));
  assert.equal(weights.readout.storage.id, id);
  assert.equal(weights.readout.version, version + batches.length);
  assert.equal(sw.memory().heapBytes, heapBytes);
});

test("the script reports a falling loss and flat memory, and learns the task", () => {
  const script = fileURLToPath(new URL("../../demo/node/train.js", import.meta.url));
  const output = execFileSync(process.execPath, [...process.execArgv, script], {
    encoding: "utf8",
  });
  const rows = [...output.matchAll(/^ +\d+ +([\d.]+) +([\d.]+)% +(\d+ +\d+)$/gm)];
  assert.ok(rows.length >= 5, output);
  assert.ok(rows.at(-1)[1] < rows[0][1] / 20, output);
  assert.ok(rows.at(-1)[2] > 99, output);
  assert.equal(new Set(rows.map((row) => row[3])).size, 1, output);
  assert.match(output, /3 1 4 1 5 9 +-> +9 5 1 4 1 3/);
});
