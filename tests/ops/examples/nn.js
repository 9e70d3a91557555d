import * as nn from "stridewise/nn";
import { CUBE, indices, MATRIX, mask, on, positive, real } from "../example.js";

const LAYERS = { ...nn };
const IMAGES = real(2, 2, 5, 4);
const HEADS = real(1, 2, 3, 2);
const probabilities = (...shape) => ({ ...real(...shape), low: 0.1, high: 0.9 });
const checksValues = { checksValues: true };

const snakeCase = (name) => name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
const literal = (value) => (value === true ? "True" : JSON.stringify(value));

/** The function on its inputs, `args` and `options`, all of which PyTorch takes in the same way. */
function layer(inputs, args = [], options = {}, traits = {}) {
  const keywords = Object.entries(options).map(
    ([key, value]) => `${snakeCase(key)}=${literal(value)}`,
  );
  const written = [..."abcdefgh".slice(0, inputs.length), ...args.map(literal), ...keywords];
  function call(...tensors) {
    return LAYERS[this](...tensors, ...args, ...(keywords.length > 0 ? [options] : []));
  }
  return on(inputs, call, `F.$(${written.join(", ")})`, traits);
}

const pooling = (traits) => [
  layer([IMAGES], [2], {}, traits),
  layer([IMAGES], [[3, 2]], { stride: [2, 1], padding: 1 }, traits),
  layer([real(2, 4, 4)], [3], { stride: 1 }, traits),
];
const reductions = (inputs, traits) =>
  ["mean", "sum", "none"].map((reduction) => layer(inputs, [], { reduction }, traits));

const attention = (inputs) => [
  layer(inputs),
  layer(inputs, [], { isCausal: true, scale: 0.3 }),
  on(
    [...inputs, mask(3, inputs[1].shape.at(-2))],
    (q, k, v, allowed) => nn.scaledDotProductAttention(q, k, v, { mask: allowed }),
    "F.$(a, b, c, d)",
  ),
];

export default {
  linear: [layer([CUBE, real(5, 4), real(5)]), layer([real(4), MATRIX]), layer([MATRIX, real(4)])],
  embedding: [layer([indices(0, 3, 2, 4), MATRIX], [], {}, checksValues)],
  dropout: [layer([MATRIX], [0.25], {}, { random: true })],
  conv1d: [
    layer([real(2, 2, 7), real(3, 2, 3), real(3)], [], { stride: 2, padding: 1 }),
    layer([real(4, 6), real(2, 2, 2)], [], { dilation: 2, groups: 2 }),
  ],
  conv2d: [
    layer([IMAGES, real(3, 2, 3, 2), real(3)], [], { stride: [2, 1], padding: [1, 2] }),
    layer([IMAGES, real(4, 1, 2, 2)], [], { dilation: 2, groups: 2 }),
    layer([real(2, 3, 3), real(3, 2, 1, 1)]),
  ],
  maxPool2d: pooling({ kinked: true }),
  avgPool2d: pooling({ refuses: ["int64"] }),
  interpolate: [
    layer([IMAGES], [[7, 3]]),
    layer([IMAGES], [[3, 7]], { mode: "bilinear" }, { roundsOtherwise: ["uint8"] }),
    layer([IMAGES], [[6, 2]], { mode: "bilinear", alignCorners: true }),
  ],
  layerNorm: [
    on(
      [CUBE, real(4), real(4)],
      (x, weight, bias) => nn.layerNorm(x, [4], { weight, bias }),
      "F.$(a, [4], b, c)",
    ),
    layer([CUBE], [[3, 4]], { eps: 0.1 }),
  ],
  batchNorm: [
    on(
      [CUBE, real(3), real(3)],
      (x, weight, bias) => nn.batchNorm(x, null, null, { weight, bias, training: true }),
      "F.$(a, None, None, b, c, True)",
    ),
    on(
      [MATRIX, real(4), positive(4), real(4)],
      (x, mean, variance, weight) => nn.batchNorm(x, mean.detach(), variance.detach(), { weight }),
      "F.$(a, b.detach(), c.detach(), d)",
      { constants: [1, 2] },
    ),
  ],
  // PyTorch saves other tensors when there are four dims and they are alike.
  scaledDotProductAttention: [
    ...attention([HEADS, HEADS, HEADS]),
    ...attention([real(2, 3, 2), real(2, 4, 2), real(2, 4, 3)]),
    on(
      [real(3, 2), real(4, 2), real(4, 2), MATRIX],
      (q, k, v, bias) => nn.scaledDotProductAttention(q, k, v, { mask: bias }),
      "F.$(a, b, c, d)",
    ),
  ],
  crossEntropy: [
    ...reductions([MATRIX, indices(0, 4, 3)], checksValues),
    layer([real(4), indices(0, 4)], [], {}, checksValues),
    layer([CUBE, indices(0, 3, 2, 4)], [], { ignoreIndex: 1, labelSmoothing: 0.2 }, checksValues),
    layer([MATRIX, probabilities(3, 4)]),
    layer([CUBE, probabilities(2, 3, 4)], [], { labelSmoothing: 0.2 }),
    on(
      [CUBE, indices(0, 3, 2, 4), positive(3)],
      (logits, labels, weight) =>
        nn.crossEntropy(logits, labels, { weight: weight.detach(), labelSmoothing: 0.1 }),
      "F.$(a, b, c.detach(), label_smoothing=0.1)",
      { ...checksValues, constants: [2] },
    ),
  ],
  mseLoss: [...reductions([MATRIX, MATRIX]), layer([real(3, 1), real(4)])],
  binaryCrossEntropy: reductions([probabilities(3, 4), probabilities(3, 4)], checksValues),
};
