// Every op that adds many terms, forward or backward, on 100,000 half-precision elements. A running
// bfloat16 sum stops at 256 and a float16 one at 2048, so any narrow step is far off float64's answer.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import * as sw from "stridewise";
import * as nn from "stridewise/nn";
import { forAll } from "../support/index.js";
import { OPS } from "../support/op-examples.js";

const N = 100_000;
const HALF = N / 2;
const FORMATS = {
  float16: { epsilon: 2 ** -10, least: 2 ** -24 },
  bfloat16: { epsilon: 2 ** -7, least: 2 ** -133 },
};

const zeros = (...shape) => sw.zeros(shape, { dtype: "int64" });
const IMAGE = [1, 1, 250, 400];
const LINES = [
  [[N], 0],
  [[HALF, 2], 0],
  [[2, HALF], 1],
];
const along = (call) => LINES.map(([shape, dim]) => [(x) => call(x, dim), shape]);
const reduction = (name, options) => along((x, dim) => x[name](dim, options));
const broadcast = (name) => [[(x, y) => x[name](y), [N], [1]]];

/** One tensor used many times over, so that its gradients meet in backward. */
const reused = (x) => sw.stack(Array.from({ length: 5000 }, () => x.neg()));

/** Factors so near 1 that their product stays in range. They are exact in either half type. */
const nearOne = (x) =>
  x
    .mul(0)
    .add(1)
    .add(
      x
        .detach()
        .gt(153 / 256)
        .to(x.dtype)
        .div(128),
    )
    .add(x.sub(x.detach()));

// By op: a call, and the shape of each of its floating inputs.
const CASES = {
  sum: reduction("sum"),
  mean: reduction("mean"),
  var: reduction("var"),
  std: reduction("std"),
  norm: [2, 1, 3].flatMap((p) => reduction("norm", { p })),
  logsumexp: reduction("logsumexp"),
  prod: along((x, dim) => nearOne(x).prod(dim)),
  cumprod: along((x, dim) => nearOne(x.narrow(dim, 0, 20_000)).cumprod(dim)),
  amax: along((x, dim) => x.sub(x.detach()).amax(dim)),
  amin: along((x, dim) => x.sub(x.detach()).amin(dim)),
  cumsum: along((x, dim) => x.cumsum(dim)),
  softmax: along((x, dim) => x.softmax(dim)),
  logSoftmax: along((x, dim) => x.logSoftmax(dim)),
  reduce: [[(x) => x.reduce("(a b) -> b", "mean", { b: 2 }), [N]]],
  matmul: [
    [(a, b) => a.matmul(b), [N], [N]],
    [(a, b) => a.matmul(b), [HALF], [HALF, 2]],
    [(a, b) => a.matmul(b), [2, HALF], [HALF, 2]],
    [(a, b) => a.matmul(b), [HALF, 2], [2, 2]],
    [(a, b) => a.matmul(b), [1, 2, 2], [N / 4, 2, 2]],
  ],
  einsum: [
    [(a, b) => sw.einsum("ij,ik->jk", a, b), [HALF, 2], [HALF, 2]],
    [(a, b) => sw.einsum("i,j->j", a, b), [N], [2]],
    [(a, b, c) => sw.einsum("i,i,i", a, b, c), [N], [N], [N]],
  ],

  ...Object.fromEntries(
    ["add", "sub", "mul", "pow", "maximum", "atan2"].map((name) => [name, broadcast(name)]),
  ),
  div: [[(x, y) => x.div(y.add(1).detach().round().add(y.sub(y.detach()))), [N], [1]]],
  where: [[(x, y) => sw.where(x.gt(0.25), y, x), [N], [1]]],
  clamp: [[(x, low) => x.clamp(low, null), [N], [1]]],
  copy_: [[(x, y) => x.clone().copy_(y), [N], [1]]],
  fill_: [[(x, y) => x.clone().fill_(y), [N], []]],
  maskedFill: [[(x, y) => x.maskedFill(x.gt(0.25), y), [N], []]],
  expand: [[(x) => x.expand([N]), [1]]],
  unfold: [[(x) => x.unfold(0, 316, 1), [632]]],
  asStrided: [[(x) => x.asStrided([HALF, 2], [0, 1]), [2]]],
  repeat: [[(x) => x.repeat(HALF), [2]]],
  repeatInterleave: [
    [(x) => x.repeatInterleave(HALF), [2]],
    [(x) => x.repeatInterleave(sw.tensor([N, 1], { dtype: "int32" })), [2]],
  ],
  pad: ["replicate", "reflect", "circular"].map((mode) => [
    (x) => x.pad([[HALF, HALF]], { mode }),
    [3],
  ]),
  stack: [[reused, [20]]],

  indexSelect: [[(x) => x.indexSelect(0, zeros(HALF)), [2, 2]]],
  index: [[(x) => x.index(zeros(N)), [2]]],
  gather: [[(x) => x.gather(0, zeros(N)), [2]]],
  scatterAdd: [[(x, source) => x.scatterAdd(0, zeros(N), source), [2], [N]]],
  indexAdd: [[(x, source) => x.indexAdd(0, zeros(HALF), source), [2, 2], [HALF, 2]]],
  indexFill: [[(x, y) => x.indexFill(0, zeros(1), y), [2, HALF], []]],
  indexPut: [
    [(x, y) => x.indexPut([zeros(N)], y, { accumulate: true }), [2], [N]],
    [(x, y) => x.indexPut([zeros(N)], y, { accumulate: true }), [2], []],
    [(x, y) => x.indexPut([x.gt(0.25)], y), [N], []],
  ],
  bincount: [[(weights) => zeros(N).bincount({ weights: weights.detach() }), [N]]],

  linear: [
    [nn.linear, [HALF, 2], [2, 2], [2]],
    [nn.linear, [2, HALF], [2, HALF], [2]],
  ],
  embedding: [[(weight) => nn.embedding(zeros(HALF), weight), [2, 2]]],
  layerNorm: [
    [(x) => nn.layerNorm(x, [N]), [N]],
    [(x, weight, bias) => nn.layerNorm(x, [4], { weight, bias }), [N / 4, 4], [4], [4]],
  ],
  batchNorm: [
    [
      (x, weight, bias) => nn.batchNorm(x, null, null, { weight, bias, training: true }),
      [HALF, 2],
      [2],
      [2],
    ],
  ],
  scaledDotProductAttention: [
    [nn.scaledDotProductAttention, [1, 1, 2, 2], [1, 1, HALF, 2], [1, 1, HALF, 2]],
    [nn.scaledDotProductAttention, [HALF, 2], [2, 2], [2, 2]],
  ],
  conv1d: [
    [nn.conv1d, [1, 1, N], [1, 1, 3], [1]],
    [nn.conv1d, [1, HALF, 2], [1, HALF, 1], [1]],
  ],
  conv2d: [[nn.conv2d, IMAGE, [1, 1, 2, 2], [1]]],
  avgPool2d: [[(x) => nn.avgPool2d(x, IMAGE.slice(2)), IMAGE]],
  maxPool2d: [[(x) => nn.maxPool2d(x, [1, 300], { stride: 1 }), [1, 1, 1, 632]]],
  interpolate: ["nearest", "bilinear"].map((mode) => [
    (x) => nn.interpolate(x, IMAGE.slice(2), { mode }),
    [1, 1, 2, 2],
  ]),
  crossEntropy: [
    [(x) => nn.crossEntropy(x, zeros(HALF)), [HALF, 2]],
    [(x) => nn.crossEntropy(x, zeros(2), { labelSmoothing: 0.5 }), [2, HALF]],
  ],
  mseLoss: ["mean", "sum"].map((reduction) => [
    (a, b) => nn.mseLoss(a, b, { reduction }),
    [N],
    [N],
  ]),
  binaryCrossEntropy: [[nn.binaryCrossEntropy, [N], [N]]],
};

/** Positive, so that no sum cancels, and small enough that N of them fit float16. */
const sample = (shape, dtype) => sw.rand(shape).mul(0.5).add(0.1).to(dtype);

/** The result, and the gradient of each input, with the inputs that `seed` gives held in `dtype`. */
function outcomes([call, ...shapes], half, dtype, seed) {
  sw.manualSeed(seed);
  const inputs = shapes.map((shape) => sample(shape, half).to(dtype).requiresGrad_());
  const result = call(...inputs);
  if (!result.requiresGrad) return [result];
  result.backward(sample(result.shape, half).to(dtype));
  return [result, ...inputs.map((input) => input.grad)];
}

// The gradient of logSoftmax comes from its saved result, whose rounding is that of a number near -11.
const roundingsFor = (name) => (name === "logSoftmax" ? 11 : 2);

/** Within some roundings of the largest element. Elements too large for the half type are left out. */
function assertClose(actual, expected, half, roundings, label) {
  const { epsilon, least } = FORMATS[half];
  const fits = expected.to(half).isfinite();
  const largest = (x) => x.abs().maskedFill(fits.logicalNot(), 0).amax().item();
  const error = largest(actual.to("float64").sub(expected));
  const allowed = roundings * (epsilon * largest(expected) + least);
  assert.ok(error <= allowed, `${label} is off by ${error}, where ${allowed} is allowed`);
}

for (const [name, cases] of Object.entries(CASES)) {
  test(`${name} and its gradients agree with float64`, () => {
    const agrees = (seed) => {
      for (const half of Object.keys(FORMATS)) {
        for (const [number, example] of cases.entries()) {
          sw.scope(() => {
            const expected = outcomes(example, half, "float64", seed);
            for (const [i, actual] of outcomes(example, half, half, seed).entries()) {
              const part = i === 0 ? "the result" : `gradient ${i}`;
              const label = `in ${half} case ${number}, ${part}`;
              assertClose(actual, expected[i], half, roundingsFor(name), label);
            }
          });
        }
      }
    };
    forAll([fc.noShrink(fc.nat())], agrees, 1);
  });
}

test("every op that reduces, scans, multiplies or is a layer has a case, unless it adds nothing", () => {
  const addsNothing = ["argmax", "argmin", "any", "all", "equal", "allclose", "dropout"];
  const missing = OPS.filter(({ family }) => ["reduce", "along", "matmul", "nn"].includes(family))
    .map(({ name }) => name)
    .filter((name) => !(name in CASES) && !addsNothing.includes(name));
  assert.deepEqual(missing, []);
});
