// Values, gradients, what is saved and what is refused, against einops, PyTorch and NumPy.
// generate_fixtures.py records them.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { readFixture } from "../support/index.js";
import { assertNear, attempt, leakFree, numbersOf } from "../support/observe.js";

const groups = readFixture(new URL("fixtures/references.json.gz", import.meta.url));

const valuesOf = ({ values }) => (values === "" ? [] : values.split(" ").map(Number));
const isTensor = (value) => value instanceof sw.Tensor;
const mapTensors = (args, fn) => args.map((arg) => (isTensor(arg) ? fn(arg) : arg));
const call = (op, args) => (op === "einsum" ? sw.einsum(...args) : args[0][op](...args.slice(1)));

function decode(arg) {
  if (arg?.number) return Number(arg.number);
  if (arg?.dtype) return sw.tensor(valuesOf(arg), { dtype: arg.dtype, shape: arg.shape });
  if (typeof arg !== "object" || Array.isArray(arg)) return arg;
  return Object.fromEntries(Object.entries(arg).map(([key, value]) => [key, decode(value)]));
}

/** The same values, with the dims in reverse order, negative strides and gaps. */
function scrambled(x) {
  const room = sw.zeros(x.shape.map((size) => 2 * size).reverse(), { dtype: x.dtype });
  return room.T.slice(x.shape.map(() => "::-2")).copy_(x);
}

function assertMatches(tensor, expected, label) {
  assert.equal(`${tensor?.dtype} [${tensor?.shape}]`, `${expected.dtype} [${expected.shape}]`);
  assertNear(numbersOf(tensor), valuesOf(expected), 1e-12, label);
}

function backward(result) {
  result.backward(sw.arange(1, result.numel + 1, 1, { dtype: result.dtype }).view(result.shape));
}

function checkValues({ op, args, result: expected, gradients }, lay) {
  const leaves = args.map(decode).map((arg, i) => (gradients?.[i] ? arg.requiresGrad_() : arg));
  const inputs = mapTensors(leaves, lay);
  const { result, message } = attempt(() => call(op, inputs));
  assert.equal(Boolean(result), Boolean(expected), message ?? "the reference refuses this");
  if (!result) return;
  assertMatches(result, expected, "the result");
  const isView = inputs.some((input) => isTensor(input) && input.sharesStorage(result));
  if (isView) assert.match(op, /rearrange|reduce|einsum/, "it must be a copy");
  else assert.ok(result.isContiguous() && result.version === 0, "a copy must be row-major and new");
  if (!gradients) return;
  backward(result);
  gradients.forEach((gradient, i) => {
    if (gradient) assertMatches(leaves[i].grad, gradient, `gradient ${i}`);
  });
}

function checkMeta({ op, args, result: expected }) {
  const inputs = mapTensors(args.map(decode), (x) => x.to("meta"));
  const { result, code } = attempt(() => call(op, inputs));
  if (op === "repeatInterleave" && isTensor(inputs[1])) assert.equal(code, "NO_DATA");
  else
    assert.deepEqual(
      [result.device, result.dtype, result.shape],
      ["meta", expected.dtype, expected.shape],
    );
}

function checkSaved({ op, args, gradients, saved }) {
  // With more operands, the order of the products is our own.
  if (op === "einsum" && args.length > 3) return;
  saved.forEach((isSaved, written) => {
    const leaves = args.map(decode).map((arg, i) => (gradients[i] ? arg.requiresGrad_() : arg));
    const inputs = mapTensors(leaves, (x) => x.clone());
    if (!isTensor(inputs[written])) return;
    const result = call(op, inputs).clone();
    inputs[written].add_(0);
    const { code } = attempt(() => backward(result));
    assert.equal(
      code,
      isSaved ? "VERSION" : undefined,
      `after a write to argument ${written}: ${code}`,
    );
  });
}

function check(expected) {
  checkValues(expected, (x) => x);
  checkValues(expected, scrambled);
  if (expected.result) checkMeta(expected);
  if (expected.saved) checkSaved(expected);
}

for (const [group, cases] of Object.entries(groups)) {
  test(`as in the reference: ${group}`, () => {
    const differences = cases.flatMap((expected) => {
      try {
        leakFree(() => check(expected));
        return [];
      } catch (error) {
        const args = JSON.stringify(expected.args, (key, value) =>
          key === "values" ? undefined : value,
        );
        return `${expected.op} of ${args}: ${error.message}`;
      }
    });
    assert.ok(cases.length > 0);
    assert.equal(differences.length, 0, differences.join("\n"));
  });
}
