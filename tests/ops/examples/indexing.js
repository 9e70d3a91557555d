import { CUBE, complex, indices, MATRIX, mask, method, on, real } from "../example.js";

const CHECKED = { checksValues: true };
const BY_MASK = { sizeFromValues: true };

/** The op's method, with a dim before the other inputs. */
function alongDim(dim, inputs, args = [], traits = {}) {
  function call(self, ...tensors) {
    return self[this](dim, ...tensors, ...args);
  }
  const others = [..."bc".slice(0, inputs.length - 1), ...args];
  return on(inputs, call, `a.$(${dim}, ${others.join(", ")})`, { ...CHECKED, ...traits });
}

/** `partsOf` makes the parts from the index tensors, which follow the tensor and the value. */
function put(inputs, partsOf, python, options = {}) {
  function call(self, value, ...tensors) {
    return self[this](partsOf(...tensors), value, options);
  }
  return on(inputs, call, python, CHECKED);
}

// These have no duplicates, for which PyTorch gives every one a gradient.
const DISTINCT = indices(0, 4, 3);
const DISTINCT_IN_ROWS = indices(0, 4, 2, 3);

export default {
  index: [
    on([CUBE, indices(-3, 3, 5)], (a, b) => a.index(":", b), "a[:, b]", CHECKED),
    on(
      [CUBE, indices(0, 2, 3, 1), indices(-4, 4, 2)],
      (a, b, c) => a.index(b, "1:", c),
      "a[b, 1:, c]",
      CHECKED,
    ),
    on(
      [CUBE, indices(0, 3, 2), indices(0, 4, 2)],
      (a, b, c) => a.index("...", b, c, null),
      "a[..., b, c, None]",
      CHECKED,
    ),
    on([CUBE, mask(3, 4)], (a, b) => a.index(":", b), "a[:, b]", BY_MASK),
    on(
      [CUBE, mask(3), indices(0, 4, 2, 1)],
      (a, b, c) => a.index(":", b, c),
      "a[:, b, c]",
      BY_MASK,
    ),
    on([complex(3, 2), indices(0, 3, 5)], (a, b) => a.index(b), "a[b]", CHECKED),
    on([CUBE], (a) => a.index(1, "::2"), "a[1, ::2]"),
  ],
  indexPut: [
    put([real(4, 2), real(3, 2), DISTINCT], (c) => [c], "a.$((c,), b)"),
    put([real(4, 2), real(2), indices(-4, 4, 9)], (c) => [c], "a.$((c,), b, True)", {
      accumulate: true,
    }),
    put([MATRIX, real(), mask(3, 4)], (c) => [c], "a.$((c,), b)"),
    put(
      [MATRIX, real(5), indices(0, 3, 5), indices(0, 4, 1)],
      (c, d) => [c, d],
      "a.$((c, d), b, True)",
      { accumulate: true },
    ),
  ],
  gather: [alongDim(1, [MATRIX, indices(0, 4, 2, 6)]), alongDim(0, [CUBE, indices(0, 2, 3, 3, 2)])],
  scatter: [
    alongDim(1, [MATRIX, DISTINCT_IN_ROWS, real(2, 3)]),
    alongDim(0, [MATRIX, indices(0, 3, 5, 4)], [7]),
  ],
  scatterAdd: [
    alongDim(1, [MATRIX, indices(0, 4, 3, 7), real(3, 7)]),
    alongDim(0, [complex(3), indices(0, 3, 7), complex(7)]),
  ],
  indexSelect: [
    alongDim(1, [MATRIX, indices(0, 4, 7)]),
    alongDim(0, [CUBE, indices(-2, 2, 3)], [], { python: "a[b]" }),
  ],
  indexCopy: [alongDim(1, [MATRIX, DISTINCT, real(3, 3)])],
  indexAdd: [alongDim(1, [CUBE, indices(0, 3, 5), real(2, 5, 4)])],
  indexFill: [
    alongDim(1, [MATRIX, indices(0, 3, 5), real()]),
    alongDim(0, [CUBE, indices(-1, 0, 2)], [7]),
  ],
  maskedSelect: [
    method([MATRIX, mask(4)], [], BY_MASK),
    method([real(4), mask(3, 4)], [], BY_MASK),
  ],
  maskedFill_: [method([MATRIX, mask(4), real()]), method([MATRIX, mask(3, 4)], [9])],
  maskedFill: [method([MATRIX, mask(4), real()]), method([real(4), mask(3, 4)], [9])],
  nonzero: [mask(2, 3, 4), { ...MATRIX, low: 0, high: 1.5 }, mask()].map((input) =>
    method([input], [], BY_MASK),
  ),
};
