import * as sw from "stridewise";
import { CUBE, indices, MATRIX, method, on, positive, real } from "../example.js";

const keywords = (sizes) =>
  Object.entries(sizes)
    .map(([name, size]) => `, ${name}=${size}`)
    .join("");

const rearranged = (input, pattern, sizes = {}) =>
  method([input], [pattern, sizes], { python: `einops.repeat(a, "${pattern}"${keywords(sizes)})` });

const reduced = (pattern, reduction, traits) =>
  method([CUBE], [pattern, reduction], {
    python: `einops.$(a, "${pattern}", "${reduction}")`,
    ...traits,
  });

const summed = (spec, inputs, traits) =>
  on(
    inputs,
    (...tensors) => sw.einsum(spec, ...tensors),
    `torch.$("${spec}", ${[..."abc".slice(0, inputs.length)]})`,
    traits,
  );

const padded = (mode) =>
  method(
    [CUBE],
    [
      [
        [1, 2],
        [2, -1],
      ],
      { mode },
    ],
    { python: `F.$(a, (2, -1, 1, 2), "${mode}")` },
  );

const triangle = [method([MATRIX]), method([CUBE], [1]), method([MATRIX], [-1])];

const DRAWN = { random: true };
const PROBABILITIES = { ...MATRIX, low: 0.1, high: 0.6 };

export default {
  rearrange: [
    rearranged(CUBE, "a b (c d) -> d a (b c)", { d: 2 }),
    rearranged(CUBE, "a ... -> (... a)"),
    rearranged(MATRIX, "a b -> n b (a 2)", { n: 2 }),
  ],
  reduce: [
    reduced("a b (c 2) -> c a", "sum"),
    reduced("a ... -> 1 a", "mean"),
    reduced("a b c -> (c a)", "max", { kinked: true }),
  ],
  einsum: [
    summed("iji->ji", [real(3, 2, 3)]),
    summed("bij,jk->kbi", [CUBE, real(4, 2)]),
    summed("...j,kj,k", [CUBE, MATRIX, real(3)]),
    summed("ij,k->kj", [MATRIX, real(2)]),
  ],
  pad: [
    method([MATRIX], [[[2, 0]], { value: 1 }], { python: "F.$(a, (2, 0), value=1)" }),
    ...["constant", "reflect", "replicate", "circular"].map(padded),
  ],
  roll: [
    method([CUBE], [5]),
    method(
      [CUBE],
      [
        [1, -1],
        [2, 1],
      ],
    ),
  ],
  tril: triangle,
  triu: triangle,
  repeatInterleave: [
    method([MATRIX], [2]),
    method([CUBE], [3, 1]),
    method([MATRIX, indices(0, 3, 4)], [1], { sizeFromValues: true, checksValues: true }),
  ],
  randint: [
    on(
      [MATRIX],
      ({ device }) => sw.randint(-2, 5, [2, 3], { device }),
      "torch.$(-2, 5, (2, 3))",
      DRAWN,
    ),
  ],
  randperm: [on([MATRIX], ({ device }) => sw.randperm(5, { device }), "torch.$(5)", DRAWN)],
  multinomial: [
    method([positive(3, 4)], [2], { ...DRAWN, checksValues: true }),
    method([positive(4)], [6, { replacement: true }], { ...DRAWN, checksValues: true }),
  ],
  bernoulli: [method([PROBABILITIES], [], { ...DRAWN, checksValues: true })],
};
