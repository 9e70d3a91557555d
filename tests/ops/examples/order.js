import * as sw from "stridewise";
import { CUBE, indices, MATRIX, method, on, real } from "../example.js";

const KINKED = { kinked: true };
const COUNTS = { sizeFromValues: true };
const TIES = indices(0, 3, 4, 6);

/** An example for each result. PyTorch's `topk` is not stable, so its ties come from `sort`. */
const picks = (input, args, python, traits = {}) =>
  ["values", "indices"].map((field) => {
    function call(a) {
      return a[this](...args)[field];
    }
    const expression = python ?? method([input], args).python;
    return on([input], call, `${expression}.${field}`, { ...KINKED, ...traits });
  });

const extremes = () => [
  ...picks(CUBE, [1]),
  ...picks(TIES, [-1, { keepDim: true }]),
  ...picks(real(), [0]),
];

const searched = (inputs, right) =>
  on(
    inputs,
    (a, b) => sw.searchsorted(a.sort().values, b, { right }),
    `torch.searchsorted(a.sort().values, b, right=${right ? "True" : "False"})`,
  );

export default {
  sort: [
    ...picks(CUBE, [], "a.sort(stable=True)"),
    ...picks(MATRIX, [0, { descending: true }], "a.sort(dim=0, descending=True, stable=True)"),
    ...picks(TIES, [1, { descending: true }], "a.sort(dim=1, descending=True, stable=True)"),
    ...picks(real(), [], "a.sort()"),
  ],
  argsort: [
    method([CUBE], [1], { python: "a.argsort(dim=1, stable=True)" }),
    method([TIES], [{ descending: true }], { python: "a.argsort(descending=True, stable=True)" }),
  ],
  topk: [
    picks(CUBE, [2])[0],
    picks(MATRIX, [2, 0, { largest: false }])[0],
    picks({ shape: [40], dtype: "float32" }, [2])[1],
    picks(MATRIX, [0])[0],
  ],
  max: extremes(),
  min: extremes(),
  searchsorted: [
    searched([real(7), MATRIX], false),
    searched([TIES, indices(-1, 4, 4, 3)], false),
    searched([TIES, indices(-1, 4, 4, 3)], true),
    on(
      [real(7)],
      (a) => sw.searchsorted(a.sort().values, 0.25),
      "torch.searchsorted(a.sort().values, 0.25)",
    ),
  ],
  unique: ["values", "inverse", "counts"].map((field, i) =>
    on([TIES], (a) => a.unique()[field], `a.unique(True, True, True)[${i}]`, COUNTS),
  ),
  bincount: [
    method([indices(0, 5, 9)], [], COUNTS),
    method([indices(0, 5, 9)], [{ minLength: 7 }], COUNTS),
    on(
      [indices(0, 4, 9), real(9)],
      (a, weights) => a.bincount({ weights }),
      "a.bincount(b)",
      COUNTS,
    ),
  ],
};
