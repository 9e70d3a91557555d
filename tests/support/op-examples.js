// Calls for every row of the op table, for the tests that loop over it.
import * as sw from "stridewise";
import { derive, op } from "../../web/core/ops.js";

const real = (...shape) => ({ shape, dtype: "float64" });
const positive = (...shape) => ({ ...real(...shape), low: 0.5, high: 2.5 });
const complex = (...shape) => ({ shape, dtype: "complex128" });
const mask = (...shape) => ({ shape, dtype: "bool" });
const integers = (...shape) => ({ shape, dtype: "int32", low: 1, high: 9 });
const kindOf = ({ dtype, device }) => ({ dtype, device });

const MATRIX = real(3, 4);
const CUBE = real(2, 3, 4);

/** What may be said of an example. */
const NEEDS_STRIDES = { needsStrides: true };
const RANDOM = { random: true };

const on = (inputs, call, traits) => ({ inputs, call, ...traits });
const method = (name, inputs, ...rest) =>
  on(inputs, (self, ...others) => self[name](...others, ...rest));

function seeded(make) {
  return (like) => {
    sw.manualSeed(7);
    return make(like);
  };
}

function isolated(input) {
  const bump = sw.trace((copy) => copy.mul_(3), { functional: true });
  try {
    return bump(input);
  } finally {
    bump.dispose();
  }
}

const WRITTEN_OUT = {
  empty: [on([MATRIX], (t) => sw.empty([2, 3], kindOf(t)).zero_())],
  emptyLike: [on([MATRIX], (t) => sw.emptyLike(t).zero_())],
  zeros: [on([MATRIX], (t) => sw.zeros([2, 3], kindOf(t)))],
  zerosLike: [on([MATRIX], (t) => sw.zerosLike(t))],
  ones: [on([MATRIX], (t) => sw.ones([2, 3], kindOf(t)))],
  onesLike: [on([MATRIX], (t) => sw.onesLike(t))],
  full: [on([MATRIX], (t) => sw.full([2, 3], 200, kindOf(t)))],
  fullLike: [on([MATRIX], (t) => sw.fullLike(t, 200))],
  arange: [on([MATRIX], (t) => sw.arange(1, 9, 2, kindOf(t)))],
  linspace: [on([MATRIX], (t) => sw.linspace(0, 8, 5, kindOf(t)))],
  eye: [on([MATRIX], (t) => sw.eye(2, 3, kindOf(t)))],
  rand: [
    on(
      [MATRIX],
      seeded((t) => sw.rand([2, 3], kindOf(t))),
    ),
  ],
  randLike: [on([MATRIX], seeded(sw.randLike), RANDOM)],
  randn: [
    on(
      [MATRIX],
      seeded((t) => sw.randn([2, 3], kindOf(t))),
    ),
  ],
  randnLike: [on([MATRIX], seeded(sw.randnLike), RANDOM)],
  manualSeed: [
    on(
      [MATRIX],
      seeded((t) => sw.rand([2], kindOf(t))),
    ),
  ],

  slice: [method("slice", [CUBE], "1, ::-2, None, 1:"), method("slice", [MATRIX], "3:")],
  select: [method("select", [CUBE], 1, -1)],
  narrow: [method("narrow", [CUBE], 2, 1, 2)],
  permute: [method("permute", [CUBE], [2, 0, 1])],
  transpose: [method("transpose", [CUBE], 0, -1)],
  T: [on([CUBE], (t) => t.T)],
  movedim: [method("movedim", [CUBE], 0, 2)],
  view: [method("view", [MATRIX], [3, 2, 2]), on([CUBE], (t) => t.view([6, -1]), NEEDS_STRIDES)],
  squeeze: [method("squeeze", [real(3, 1, 2)])],
  unsqueeze: [method("unsqueeze", [MATRIX], 1)],
  unflatten: [method("unflatten", [MATRIX], 1, [2, 2])],
  expand: [method("expand", [real(3, 1)], [2, 3, 4])],
  flip: [method("flip", [CUBE], [0, 2])],
  diagonal: [method("diagonal", [CUBE], 1, 1, 2), method("diagonal", [MATRIX], -1)],
  unfold: [method("unfold", [MATRIX], 1, 3, 1), method("unfold", [real(7)], 0, 2, 3)],
  asStrided: [
    on([MATRIX], (t) => t.asStrided([3, 3], [2, 1], 1), NEEDS_STRIDES),
    on([MATRIX], (t) => t.asStrided([2, 2, 3], [0, -3, 2], 5), NEEDS_STRIDES),
  ],
  alias: [on([MATRIX], (t) => derive(op.alias, t))],
  real: [method("real", [complex(3, 2)])],
  imag: [method("imag", [complex(3, 2)])],
  viewAsReal: [method("viewAsReal", [complex(3, 2)])],
  viewAsComplex: [on([real(3, 2)], (t) => t.viewAsComplex(), NEEDS_STRIDES)],
  "view(dtype)": [on([MATRIX], (t) => t.view("int64"))],
  detach: [method("detach", [MATRIX])],

  clone: [method("clone", [CUBE])],
  contiguous: [method("contiguous", [CUBE]), on([CUBE], (t) => t.T.contiguous())],
  to: [method("to", [MATRIX], "complex128"), method("to", [MATRIX], "float64")],
  reshape: [method("reshape", [CUBE], [4, -1]), on([CUBE], (t) => t.T.reshape([6, 4]))],
  flatten: [method("flatten", [CUBE], 1), on([CUBE], (t) => t.T.flatten())],
  isolate: [on([MATRIX], isolated)],
  cat: [on([MATRIX, real(3, 1), real(3, 0)], (a, b, c) => sw.cat([a, b, c, a], 1))],
  stack: [on([MATRIX, MATRIX], (a, b) => sw.stack([a, b, a], -1))],
  repeat: [method("repeat", [real(2, 3)], [2, 1, 2])],
  indexSelect: [
    on([MATRIX, { shape: [7], dtype: "int64", low: -3, high: 3 }], (t, index) =>
      t.indexSelect(1, index),
    ),
  ],
  maskedSelect: [
    method("maskedSelect", [MATRIX, mask(4)]),
    method("maskedSelect", [real(4), mask(3, 4)]),
  ],

  copy_: [method("copy_", [MATRIX, real(4)]), method("copy_", [MATRIX], 2)],
  set: [
    on([MATRIX, real(2)], (t, value) => t.set("::-2, 1:3", value)),
    method("set", [MATRIX], "1", 5),
  ],
  fill_: [method("fill_", [MATRIX, real()]), method("fill_", [MATRIX], 3)],
  zero_: [method("zero_", [MATRIX])],
  maskedFill_: [
    method("maskedFill_", [MATRIX, mask(4), real()]),
    method("maskedFill_", [MATRIX, mask(3, 4)], 9),
  ],

  where: [
    on([mask(3, 4), real(4), real(3, 1)], sw.where),
    on([mask(4), MATRIX], (condition, b) => sw.where(condition, 1, b)),
  ],
  matmul: [
    [real(4), real(4)],
    [MATRIX, real(4)],
    [real(3), MATRIX],
    [MATRIX, real(4, 5)],
    [CUBE, real(4, 2)],
    [real(3), CUBE],
    [real(2, 1, 2, 3), real(3, 3, 2)],
    [real(2, 0), real(0, 3)],
  ].map((inputs) => method("matmul", inputs)),

  inplaceAssign: [on([real(2), MATRIX], (a, b) => a.detach().inplaceAssign(b))],
  shareBufferTo: [
    on(
      [MATRIX, real(2, 2)],
      (source, like) => {
        const destination = like.detach();
        source.shareBufferTo(destination);
        return destination;
      },
      NEEDS_STRIDES,
    ),
  ],
  requiresGrad_: [on([MATRIX], (t) => t.detach().requiresGrad_())],
  bumpVersion: [method("bumpVersion", [MATRIX])],
};

const ON_POSITIVES = ["log", "sqrt", "pow"];
const ON_COMPLEX = ["add", "sub", "mul", "div", "neg", "abs", "conj", "eq", "ne", "sum"];
const ON_INTEGERS = ["add", "mul", "floorDivide", "remainder", "maximum", "lt"];

function elementwise({ name, operands }, called) {
  const first = ON_POSITIVES.includes(name) ? positive(3, 4) : MATRIX;
  const second = positive(4);
  const examples = {
    T: [method(called, [first])],
    TX: [
      method(called, [first, second]),
      method(called, [first, positive()]),
      method(called, [first], 1.5),
      method(called, [first], 2),
    ],
    TOO: [
      method(called, [first, { ...real(4), high: 0 }, positive(3, 1)]),
      method(called, [first], -1, 1),
      method(called, [first], null, 1),
      method(called, [first, real(4)]),
    ],
  }[operands];
  const alike = (kind) => [kind(3, 4), kind(4)].slice(0, operands.length);
  if (operands === "TX" && called === name) examples.push(method(name, [positive(3, 1), second]));
  if (ON_COMPLEX.includes(name) && called !== "abs_") examples.push(method(called, alike(complex)));
  if (ON_INTEGERS.includes(name)) examples.push(method(called, alike(integers)));
  return examples;
}

function examplesFor(row, called) {
  if (called in WRITTEN_OUT) return WRITTEN_OUT[called];
  if (row.family === "elementwise") return elementwise(row, called);
  if (row.family === "along") return [0, 1, -1].map((dim) => method(called, [CUBE], dim));
  if (row.family !== "reduce") return [];
  return [
    method(called, [CUBE]),
    method(called, [CUBE], 1),
    method(called, [CUBE], [0, -1], { keepDim: true }),
    method(called, [real()]),
    ...(ON_COMPLEX.includes(called) ? [method(called, [complex(3, 2)], 0)] : []),
  ];
}

/**
 * One entry for each name of each row. An example's `call` takes a tensor for each of its `inputs`.
 * `needsStrides` marks one whose answer depends on their layout, and `random` one that draws in the
 * order of memory. A row that `writes` changes its first input.
 */
export const OPS = sw.ops().flatMap((row) =>
  [row.name, row.inPlaceName ?? []].flat().map((name) => {
    const examples = examplesFor(row, name);
    if (examples.length === 0) throw new Error(`the op ${name} needs an example in this file`);
    return { ...row, name, examples, writes: row.family === "write" || name === row.inPlaceName };
  }),
);
