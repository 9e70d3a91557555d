// The ops that are timed beside PyTorch, by family.
/** @import { DType } from "../web/index.js" */
/** @import { Comparison, Input } from "./types.js" */
import * as sw from "../web/index.js";
import * as nn from "../web/nn/index.js";

/** @type {(dtype: DType, ...shape: number[]) => Input} */
const of = (dtype, ...shape) => ({ dtype, shape });
/** @type {(...shape: number[]) => Input} */
const floats = (...shape) => of("float32", ...shape);
/** @type {(below: number, ...shape: number[]) => Input} */
const indices = (below, ...shape) => ({ dtype: "int64", shape, below });

const SIDE = 1000;
const COUNT = SIDE * SIDE;
const line = floats(COUNT);
const matrix = floats(SIDE, SIDE);
const image = floats(600, 800, 3);
const features = floats(4, 32, 56, 56);
const weights = [2048, 1024];
/** @type {Input} */
const mask = { dtype: "bool", shape: [COUNT], below: 2 };

/** @type {(dtype: DType) => Comparison} */
const matrixByVector = (dtype) => [
  `${dtype} matrix by vector`,
  [of(dtype, ...weights), of(dtype, weights[1])],
  (a, b) => a.matmul(b),
  "a @ b",
];

/** @type {Record<string, Comparison[]>} */
export const COMPARISONS = {
  Arithmetic: [
    ["add", [line, line], (a, b) => a.add(b), "a + b"],
    ["subtract a transpose", [matrix, matrix], (a, b) => a.sub(b.T), "a - b.T"],
    ["subtract a colour", [image, floats(3)], (a, b) => a.sub(b), "a - b"],
    ["less than", [line, line], (a, b) => a.lt(b), "a < b"],
    ["where", [mask, line, line], (a, b, c) => sw.where(a, b, c), "torch.where(a, b, c)"],
    ["float64 remainder", [of("float64", COUNT)], (a) => a.remainder(0.01), "a % 0.01"],
  ],
  Functions: [
    ["exp", [line], (a) => a.exp(), "a.exp()"],
    ["cos", [line], (a) => a.cos(), "a.cos()"],
    ["gelu", [line], (a) => a.gelu(), "F.gelu(a)"],
    ["square", [line], (a) => a.pow(2), "a ** 2"],
    ["fractional power", [line], (a) => a.pow(0.45), "a ** 0.45"],
  ],
  Casts: [
    ["to float16", [line], (a) => a.to("float16"), "a.half()"],
    ["from float16", [of("float16", COUNT)], (a) => a.to("float32"), "a.float()"],
    ["to bfloat16", [line], (a) => a.to("bfloat16"), "a.bfloat16()"],
    ["from int64", [indices(1000, COUNT)], (a) => a.to("float32"), "a.float()"],
  ],
  Reductions: [
    ["sum of columns", [matrix], (a) => a.sum(0), "a.sum(0)"],
    ["mean colour", [image], (a) => a.mean([0, 1]), "a.mean((0, 1))"],
    ["std of rows", [matrix], (a) => a.std(1), "a.std(1)"],
    ["argmax of rows", [matrix], (a) => a.argmax(1), "a.argmax(1)"],
    ["cumsum", [matrix], (a) => a.cumsum(1), "a.cumsum(1)"],
  ],
  Indexing: [
    [
      "pick elements",
      [line, indices(COUNT, COUNT)],
      (a, b) => a.indexSelect(0, b),
      "a.index_select(0, b)",
    ],
    [
      "pick rows",
      [matrix, indices(SIDE, SIDE)],
      (a, b) => a.indexSelect(0, b),
      "a.index_select(0, b)",
    ],
    ["gather", [matrix, indices(SIDE, SIDE, SIDE)], (a, b) => a.gather(1, b), "a.gather(1, b)"],
    ["maskedSelect", [line, mask], (a, b) => a.maskedSelect(b), "a.masked_select(b)"],
    ["nonzero", [mask], (a) => a.nonzero(), "a.nonzero()"],
  ],
  Sorting: [
    ["sort", [floats(200_000)], (a) => a.sort().values, "a.sort(stable=True).values"],
    ["sort short rows", [floats(5000, 50)], (a) => a.sort().values, "a.sort(stable=True).values"],
    ["topk", [floats(100_000)], (a) => a.topk(50).values, "a.topk(50).values"],
  ],
  Products: [
    ["matmul 512x512", [floats(512, 512), floats(512, 512)], (a, b) => a.matmul(b), "a @ b"],
    matrixByVector("float32"),
    matrixByVector("float16"),
    matrixByVector("bfloat16"),
    [
      "linear of 2 rows",
      [floats(2, 1024), floats(...weights)],
      (a, b) => nn.linear(a, b),
      "F.linear(a, b)",
    ],
  ],
  Layers: [
    ["softmax", [floats(16, 32_000)], (a) => a.softmax(1), "a.softmax(1)"],
    ["layerNorm", [matrix], (a) => nn.layerNorm(a, [SIDE]), `F.layer_norm(a, [${SIDE}])`],
    ["conv2d", [features, floats(32, 32, 3, 3)], (a, b) => nn.conv2d(a, b), "F.conv2d(a, b)"],
    ["maxPool2d", [features], (a) => nn.maxPool2d(a, 2), "F.max_pool2d(a, 2)"],
  ],
};
