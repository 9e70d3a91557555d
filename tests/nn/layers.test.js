// What the layers promise beyond PyTorch's values: layouts, writes, precision and refusals.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import * as nn from "stridewise/nn";
import { failEachAllocation } from "../allocation/failing.js";
import { counting, throwsCode, withRoomFor } from "../support/index.js";
import { assertNear, leakFreeTest, numbersOf } from "../support/observe.js";
import { wave } from "./support.js";

const ones = (...shape) => sw.ones(shape);
const classes = (data) => sw.tensor(data, { dtype: "int32" });

leakFreeTest("pooling and resizing keep channels-last, and convolution gives row-major", () => {
  const pixels = wave({ shape: [2, 6, 5, 3] }).permute(0, 3, 1, 2);
  for (const layer of [
    (x) => nn.maxPool2d(x, 2),
    (x) => nn.avgPool2d(x, 3, { padding: 1 }),
    (x) => nn.interpolate(x, [4, 7]),
    (x) => nn.interpolate(x, [4, 7], { mode: "bilinear" }),
  ]) {
    for (const x of [pixels, pixels.flip(3), pixels.slice(":, :2, 1:")])
      assert.ok(layer(x).permute(0, 2, 3, 1).isContiguous(), `${layer}`);
    assert.ok(layer(pixels.contiguous()).isContiguous(), `${layer}`);
  }
  assert.ok(nn.conv2d(pixels, ones(4, 3, 2, 2)).isContiguous());
});

leakFreeTest("integer images pool and resize in their own dtype", () => {
  const image = sw.tensor(
    [
      [
        [
          [1, 2],
          [3, 255],
        ],
      ],
    ],
    { dtype: "uint8" },
  );
  const resized = nn.interpolate(image, 3, { mode: "bilinear" });
  assert.deepEqual(numbersOf(resized), [1, 2, 2, 2, 65, 128, 3, 129, 255]);
  for (const dtype of ["int8", "int32", "int64"]) {
    const negative = sw.tensor([[[-9, -7]]], { dtype });
    assert.deepEqual(numbersOf(nn.maxPool2d(negative, 2, { padding: 1 })), [-9, -7]);
  }
});

leakFreeTest("a NaN does not spread along a dim that keeps its size", () => {
  const image = sw.tensor([1, 2, 3, NaN], { shape: [1, 1, 2, 2] });
  const resized = (size) => numbersOf(nn.interpolate(image, size, { mode: "bilinear" }));
  assert.deepEqual(resized([2, 2]), [1, 2, 3, NaN]);
  assert.deepEqual(resized([2, 4]), [1, 1.25, 1.75, 2, NaN, NaN, NaN, NaN]);
});

leakFreeTest("an array of labels holds classes or probabilities, by its rank", () => {
  const logits = sw.tensor([[0, Math.log(3)]], { dtype: "float64" });
  const loss = (labels) => numbersOf(nn.crossEntropy(logits, labels));
  assertNear(loss([0]), [Math.log(4)], 1e-12);
  assertNear(loss([[1, 0]]), [Math.log(4)], 1e-12);
  assertNear(loss([[0.5, 0.5]]), [Math.log(16 / 3) / 2], 1e-12);
});

leakFreeTest("convolution needs far less memory than all its windows would", () => {
  const [x, weight] = [ones(1, 8, 200, 200), ones(1, 8, 7, 7)];
  const result = withRoomFor(x.nbytes, () => nn.conv2d(x, weight));
  assert.deepEqual([result.amin().item(), result.amax().item()], [392, 392]);
});

leakFreeTest("layers on meta tensors take no time at any size", () => {
  const meta = (...shape) => sw.empty(shape, { device: "meta", requiresGrad: true });
  const x = meta(2 ** 12, 64, 4096, 4096);
  const y = nn.interpolate(nn.maxPool2d(nn.conv2d(x, meta(8, 64, 3, 3)), 2), 2 ** 16);
  y.sum().backward();
  assert.deepEqual([y.shape, x.grad.shape], [[2 ** 12, 8, 2 ** 16, 2 ** 16], x.shape]);
});

leakFreeTest("linear reads half weights beside float32 without a wider copy", () => {
  for (const dtype of ["float16", "bfloat16"]) {
    const [x, weight] = [wave({ shape: [2, 300] }), wave({ shape: [200, 300], dtype })];
    const result = withRoomFor(weight.nbytes / 8, () => nn.linear(x, weight));
    assert.equal(result.dtype, "float32");
    assertNear(numbersOf(result), numbersOf(x.matmul(weight.to("float32").T)), 1e-5);
  }
});

leakFreeTest("normalisation keeps its precision beside a large mean, and does not overflow", () => {
  const spread = sw
    .tensor([[0, 1, 1, 0, 1, 0, 1, 1, 4]], { dtype: "float64" })
    .add(sw.tensor([1, 0, 0, 0, 0, 0, 0, 0, 0]));
  const expected = numbersOf(nn.layerNorm(spread, [9], { eps: 0 }));
  for (const x of [spread.add(8e6).to("float32"), spread.add(4e15)]) {
    assertNear(numbersOf(nn.layerNorm(x, [9], { eps: 0 })), expected, 1e-6);
    assertNear(
      numbersOf(nn.batchNorm(x.T, null, null, { training: true, eps: 0 })),
      expected,
      1e-6,
    );
  }
  assertNear(numbersOf(nn.layerNorm(spread.mul(1e30).to("float32"), [9])), expected, 1e-6);
});

const train = (x, mean, variance) =>
  nn.batchNorm(x, mean, variance, { training: true, momentum: 0.5 });

leakFreeTest(
  "batchNorm moves its running statistics, in a trace too, and backward survives that",
  () => {
    for (const step of [train, sw.trace(train)]) {
      const x = counting(3, 2).requiresGrad_();
      const [mean, variance] = [sw.zeros([2]), ones(2)];
      const losses = [step(x, mean, variance), step(x, mean, variance)];
      assert.deepEqual([numbersOf(mean), mean.version, mean.requiresGrad], [[1.5, 2.25], 2, false]);
      assertNear(numbersOf(variance), [3.25, 3.25], 1e-6);
      losses[0].add(losses[1]).sum().backward();
      step.dispose?.();
    }
  },
);

test("batchNorm writes both statistics or neither", () => {
  assert.ok(failEachAllocation(() => [counting(3, 2), sw.zeros([2]), ones(2)], train) > 0);
  sw.scope(() => {
    const mean = sw.zeros([2]);
    throwsCode(() => train(counting(3, 2), mean, ones(1).expand([2])), "SELF_OVERLAP");
    assert.equal(mean.version, 0);
  });
});

leakFreeTest("dropout scales what it keeps, and its gradient follows the same draw", () => {
  const x = sw.ones([1000], { requiresGrad: true });
  const y = nn.dropout(x, 0.75);
  y.sum().backward();
  assert.deepEqual(new Set(numbersOf(y)), new Set([0, 4]));
  assert.deepEqual(numbersOf(x.grad), numbersOf(y));
  assert.equal(nn.dropout(x, 1).any().item(), false);
  assert.ok(nn.dropout(x, 0.5, { training: false }).sharesStorage(x));
});

leakFreeTest("recompute gives the layers' own gradients", () => {
  const block = (x, weight) => {
    const features = nn.maxPool2d(nn.conv2d(x, weight, { padding: 1 }), 2);
    const heads = nn.dropout(
      nn.layerNorm(nn.interpolate(features, 4, { mode: "bilinear" }), [4]),
      0.3,
    );
    return nn.crossEntropy(nn.scaledDotProductAttention(heads, heads, heads).flatten(1), [3]);
  };
  const [plain, recomputed] = [block, (...inputs) => sw.recompute(block, ...inputs)].map((run) => {
    const inputs = [
      [1, 2, 6, 6],
      [2, 2, 3, 3],
    ].map((shape) => wave({ shape }).requiresGrad_());
    sw.manualSeed(2);
    run(...inputs).backward();
    return inputs.map(({ grad }) => numbersOf(grad));
  });
  assert.deepEqual(recomputed, plain);
});

const attend = nn.scaledDotProductAttention;
const REFUSALS = [
  [() => nn.linear(ones(2, 3), ones(3, 4)), "SHAPE", /^linear: .*needs T/],
  [() => nn.linear(ones(2, 3), ones(4, 3), ones(3)), "SHAPE", /bias has shape \[3\]/],
  [
    () => nn.linear(ones(2, 3), ones(4, 3).to("float64")),
    "DTYPE",
    /x is float32 and weight is float64/,
  ],
  [() => nn.embedding(ones(2), ones(4, 3)), "DTYPE", /must be integers/],
  [() => nn.embedding([0, 4], ones(4, 3)), "INDEX", /row 4 .* there are 4/],
  [() => nn.embedding([0, -1], ones(4, 3)), "INDEX", /row -1/],
  [() => nn.dropout(ones(2), 1.5), "ARGUMENT", /p is 1.5/],
  [() => nn.dropout(ones(2), Number.NaN), "ARGUMENT", /p is NaN/],
  [() => nn.conv2d(ones(1, 8, 8, 3), ones(4, 3, 3, 3)), "SHAPE", /8 channels.*movedim\(-1, 1\)/],
  [
    () => nn.conv2d(ones(1, 2, 2), ones(1, 1, 3, 3)),
    "SHAPE",
    /spans \[3, 3\] does not fit in \[2, 2\]/,
  ],
  [() => nn.conv2d(ones(1, 4, 4), ones(1, 1, 3, 3), { stride: 0 }), "ARGUMENT", /stride/],
  [() => nn.conv2d(ones(1, 4, 4), ones(1, 1, 3, 3), { padding: [1, 1, 1] }), "ARGUMENT", /padding/],
  [
    () => nn.conv2d(ones(1, 4, 4), ones(1, 1, 3, 3), { dilation: 2 ** 52 }),
    "SHAPE",
    /does not fit/,
  ],
  [
    () => nn.conv2d(ones(1, 4, 4), ones(1, 1, 3, 3), { padding: 2 ** 52 }),
    "OUT_OF_MEMORY",
    /^conv2d/,
  ],
  [() => nn.conv1d(ones(2, 4), ones(3, 1, 1), { groups: 2 }), "SHAPE", /3 filters/],
  [() => nn.conv1d(ones(2, 4), ones(2, 1, 1), { groups: 0 }), "ARGUMENT", /groups/],
  [() => nn.maxPool2d(ones(4, 4), 2), "SHAPE", /channels, height, width/],
  [() => nn.maxPool2d(ones(1, 4, 4), []), "ARGUMENT", /size/],
  [() => nn.maxPool2d(ones(1, 4, 4), 2, { padding: 2 }), "ARGUMENT", /more than half/],
  [() => nn.avgPool2d(ones(1, 4, 4).to("uint8"), 2), "DTYPE", /must be floating/],
  [() => nn.interpolate(ones(4, 4, 3), [2, 2]), "SHAPE", /movedim\(-1, 0\)/],
  [() => nn.interpolate(ones(1, 1, 4, 4), [0, 2]), "ARGUMENT", /size/],
  [() => nn.interpolate(ones(1, 1, 4, 4), 2, { mode: "cubic" }), "ARGUMENT", /nearest, bilinear/],
  [() => nn.layerNorm(ones(2, 3), [2]), "SHAPE", /last size/],
  [() => nn.layerNorm(ones(2, 3), [3], { weight: ones(1) }), "SHAPE", /weight has shape \[1\]/],
  [() => nn.batchNorm(ones(2, 3), null, null), "ARGUMENT", /mean is missing/],
  [() => nn.batchNorm(ones(1, 3), null, null, { training: true }), "SHAPE", /larger batch/],
  [() => nn.batchNorm(ones(2, 3), ones(3).requiresGrad_(), ones(3)), "AUTOGRAD", /detach/],
  [() => attend(ones(2, 3), ones(4, 2), ones(4, 3)), "SHAPE", /queries, features/],
  [
    () => attend(ones(2, 3), ones(4, 3), ones(4, 3), { mask: ones(4, 2) }),
    "SHAPE",
    /mask .*\[2, 4\]/,
  ],
  [() => attend(ones(2, 3), ones(1, 3), ones(1, 3), { mask: classes([1]) }), "DTYPE", /ne\(0\)/],
  [() => nn.crossEntropy(ones(2, 3), sw.tensor([0, 1])), "DTYPE", /classes, which are integers/],
  [() => nn.crossEntropy(ones(2, 5, 3), classes(ones(2, 5).toArray())), "SHAPE", /flatten/],
  [() => nn.crossEntropy(ones(2, 3), [0, 3]), "INDEX", /class 3 /],
  [() => nn.crossEntropy(ones(2, 3), [0, -1]), "INDEX", /class -1 /],
  [() => nn.mseLoss(ones(2), ones(3)), "SHAPE", /^mseLoss/],
  [() => nn.binaryCrossEntropy(sw.tensor([0.5, 2]), ones(2)), "ARGUMENT", /p holds 2.*sigmoid/],
  [() => nn.binaryCrossEntropy(sw.tensor([Number.NaN]), ones(1)), "ARGUMENT", /p holds NaN/],
  [() => nn.binaryCrossEntropy(ones(2, 1), ones(2)), "SHAPE", /target has shape \[2\]/],
];

leakFreeTest("wrong input is refused with its cause", () => {
  for (const [call, code, message] of REFUSALS) {
    const error = throwsCode(call, code, message);
    if (process.env.SHOW) console.log(error.message);
  }
});
