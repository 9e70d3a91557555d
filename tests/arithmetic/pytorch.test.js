// Dtypes, values, gradients and refusals against real PyTorch. generate_pytorch.py records them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import * as sw from "stridewise";
import { assertNear, attempt, leakFree, leakFreeTest, numbersOf } from "../support/observe.js";

const { groups, wideUnsigned } = JSON.parse(
  gunzipSync(readFileSync(new URL("fixtures/pytorch.json.gz", import.meta.url))),
);

const TOLERANCES = {
  float16: 1e-3,
  bfloat16: 8e-3,
  float32: 5e-7,
  complex64: 5e-7,
  float64: 1e-15,
  complex128: 1e-15,
};

function valuesOf({ dtype, values }) {
  return values === "" ? [] : values.split(" ").map(dtype === "int64" ? BigInt : Number);
}

function decode(arg) {
  if (arg?.number) return Number(arg.number);
  if (!arg?.dtype) return arg;
  const { dtype, shape, requiresGrad } = arg;
  return sw.tensor(valuesOf(arg), { dtype, shape, requiresGrad });
}

function call(op, args) {
  const [first, ...rest] = args;
  if (op === "where") return sw.where(...args);
  if (op === "cat") return sw.cat(args);
  return (op.endsWith("_") ? first.clone() : first)[op](...rest);
}

/** A gradient such as 1 - tanh(x)^2 cancels, which magnifies the last bit of the result. */
const GRADIENT_SLACK = 8;

function assertMatches(tensor, expected, label, slack = 1) {
  assert.equal(`${tensor?.dtype} [${tensor?.shape}]`, `${expected.dtype} [${expected.shape}]`);
  const tolerance = TOLERANCES[expected.dtype] * slack;
  if (tolerance) assertNear(numbersOf(tensor), valuesOf(expected), tolerance, label);
  else assert.equal(tensor.toTypedArray().join(" "), expected.values, label);
}

function check(expected) {
  const args = expected.args.map(decode);
  const { result, message } = attempt(() => call(expected.op, args));
  assert.equal(Boolean(result), Boolean(expected.result), message ?? "PyTorch refuses this");
  if (!result) return;
  assertMatches(result, expected.result, "the result");
  if (!expected.gradients) return;
  result.backward(
    sw
      .arange(1, result.numel + 1)
      .view(result.shape)
      .to(result.dtype),
  );
  expected.gradients.forEach((gradient, i) => {
    if (gradient) assertMatches(args[i].grad, gradient, `gradient ${i}`, GRADIENT_SLACK);
  });
}

for (const [group, cases] of Object.entries(groups)) {
  test(`as in PyTorch: ${group}`, () => {
    const differences = cases.flatMap((expected) => {
      try {
        leakFree(() => check(expected));
        return [];
      } catch (error) {
        return `${expected.op} of ${JSON.stringify(expected.args)}: ${error.message}`;
      }
    });
    assert.ok(cases.length > 0);
    assert.equal(differences.length, 0, differences.join("\n"));
  });
}

leakFreeTest("the wide unsigned dtypes promote as in NumPy, but never to a float", () => {
  for (const [wide, row] of Object.entries(wideUnsigned)) {
    for (const [other, promoted] of Object.entries(row)) {
      const pair = [wide, other].map((dtype) => sw.ones([2], { dtype }));
      for (const [a, b] of [pair, pair.toReversed()]) {
        const { result, code } = attempt(() => a.add(b));
        assert.equal(code ?? result.dtype, promoted === "float64" ? "DTYPE" : promoted);
      }
    }
  }
});
