// The model of demo/node/gpt.js against PyTorch, and the two scripts around it.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import * as sw from "stridewise";
import { AdamW } from "stridewise/nn";
import { load, save } from "stridewise/node";
import { trainStep } from "../../demo/node/gpt.js";
import { tempFolder } from "../io/support.js";
import { assertNear, leakFree, leakFreeTest } from "../support/observe.js";
import { assertMatches, recorded } from "./support.js";

const { gpt } = recorded;
const MODEL = fileURLToPath(new URL("fixtures/gpt.safetensors", import.meta.url));

function run(script, ...args) {
  const path = fileURLToPath(new URL(`../../demo/node/${script}`, import.meta.url));
  return spawnSync(process.execPath, [path, ...args], { encoding: "utf8" });
}

/** The fixture's weights, each passed through `change`. */
function weightsWith(change) {
  const file = load(MODEL);
  return Object.fromEntries(file.names.map((name) => change(name, file.get(name))));
}

leakFreeTest("ten steps of AdamW give PyTorch's losses and parameters, in place", () => {
  const weights = weightsWith((name, weight) => [name, weight.requiresGrad_()]);
  const optimizer = new AdamW(Object.values(weights), gpt.options);
  const losses = gpt.batches.map((batch) =>
    trainStep({ weights, heads: 2 }, optimizer, sw.tensor(batch, { dtype: "int32" })),
  );
  assertNear(losses, gpt.losses, 1e-5);
  for (const [name, weight] of Object.entries(weights))
    assertMatches(weight, gpt.trained[name], 1e-5, name);
  leakFree(() => trainStep({ weights, heads: 2 }, optimizer, sw.zeros([1, 4], { dtype: "int32" })));
  optimizer.dispose();
});

leakFreeTest("greedy decoding gives PyTorch's tokens, from one recording", (context) => {
  const half = tempFolder(context)("half.safetensors");
  save(
    half,
    weightsWith((name, weight) => [`transformer.${name}`, weight.to("float16")]),
  );
  for (const [dtype, args] of [
    ["float32", [MODEL]],
    ["float16", [half, "--heads", "2"]],
  ]) {
    const { stdout, stderr } = run("generate.js", ...args, "--prompt", "[3, 1, 4]", "--top-k", "1");
    assert.equal(stdout.trim(), gpt.tokens[dtype].join(" "), stderr);
    assert.match(stderr, /^24 steps from 1 recording/);
  }
});

test("sampling follows the seed", () => {
  const sample = (seed) => run("generate.js", MODEL, "--temperature", "5", "--seed", seed).stdout;
  assert.equal(sample("1"), sample("1"));
  assert.notEqual(sample("1"), sample("2"));
});

leakFreeTest("what cannot be generated gets one line that says why", (context) => {
  const wrong = tempFolder(context)("wrong.safetensors");
  save(
    wrong,
    weightsWith((name, weight) => [name, name.endsWith("c_fc.weight") ? weight.T : weight]),
  );
  for (const [args, message] of [
    [[MODEL, "--tokens", "25"], /^the model sees 24 tokens, so this prompt leaves room for 24\n$/],
    [[MODEL, "--prompt", "29"], /^the model's tokens end at 28\n$/],
    [[MODEL, "--prompt", "Hello"], /^the file has no alphabet, so --prompt must be token numbers/],
    [[MODEL, "--heads", "3"], /^8 features do not divide among 3 heads/],
    [[wrong], /^h.0.mlp.c_fc.weight has shape \[32,8\], but GPT-2's would be \[8,32\]\n$/],
  ]) {
    const { status, stdout, stderr } = run("generate.js", ...args);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, message);
  }
});

test("train.js reports a falling loss and flat memory, and generate.js reads what it saves", (context) => {
  const path = tempFolder(context)("rhyme.safetensors");
  const { stdout, stderr } = run("train.js", path, "--steps", "60");
  const rows = [...stdout.matchAll(/^ +\d+ +([\d.]+) +(\d+ +\d+)$/gm)];
  assert.ok(rows.length >= 5, stderr);
  assert.ok(rows.at(-1)[1] < rows[0][1] / 2, stdout);
  assert.equal(new Set(rows.map((row) => row[2])).size, 1, stdout);
  assert.match(run("generate.js", path, "--prompt", " th", "--top-k", "1").stdout, /^ th(e|at) /);
  assert.match(run("generate.js", path, "--prompt", "Z").stderr, /^the model knows no "Z"/);
});
