import { along, CUBE, complex, MATRIX, method, real, reduction } from "../example.js";

// PyTorch's take one dim.
const overMergedDims = (dims, keep) => `over_merged_dims(torch.$, a, ${dims}, ${keep})`;

// PyTorch's give uint8 for uint8.
const asBool = (dims, keep) => `a.$(${dims}, keepdim=${keep}).bool()`;

export default {
  sum: [...reduction(), method([complex(3, 2)], [0])],
  mean: reduction(),
  prod: reduction(overMergedDims, { savesOtherwise: true }).with(1, method([CUBE], [1])),
  amax: reduction(undefined, { kinked: true }),
  amin: reduction(undefined, { kinked: true }),
  argmax: reduction(overMergedDims),
  argmin: reduction(overMergedDims),
  any: reduction(asBool),
  all: reduction(asBool),
  softmax: along(),
  logSoftmax: along(),
  cumsum: along(),
  cumprod: along(),
  matmul: [
    ...[
      [real(4), real(4)],
      [MATRIX, real(4)],
      [real(3), MATRIX],
      [MATRIX, real(4, 5)],
      [CUBE, real(4, 2)],
    ].map((inputs) => method(inputs)),
    method([real(2, 0), real(0, 3)], [], { refuses: ["bool"] }),
    // For these, PyTorch makes copies of the batches, and saves those.
    method([real(3), CUBE], [], { savesOtherwise: true }),
    method([real(2, 1, 2, 3), real(3, 3, 2)], [], { savesOtherwise: true }),
  ],
};
