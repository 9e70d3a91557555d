import { indices, MATRIX, mask, method, on, real } from "../example.js";

export default {
  indexSelect: [
    on([MATRIX, indices(-3, 3, 7)], (t, index) => t.indexSelect(1, index), "a[:, b]", {
      checksValues: true,
    }),
  ],
  maskedSelect: [
    method([MATRIX, mask(4)], [], { sizeFromValues: true }),
    method([real(4), mask(3, 4)], [], { sizeFromValues: true }),
  ],
  maskedFill_: [method([MATRIX, mask(4), real()]), method([MATRIX, mask(3, 4)], [9])],
};
