import { complex, integers, MATRIX, mask, method, on, positive, real, unary } from "../example.js";

const each = (names, examples) =>
  Object.fromEntries(names.split(" ").map((name) => [name, examples]));
const BELOW_ONE = { ...real(3, 4), low: -0.9, high: 0.9 };
const SIGNED = { ...integers(3, 4), low: -99, high: 99 };

/** PyTorch has these as functions, with no in-place form. */
function activation(name, args, python) {
  return {
    [name]: args.map((given, i) => method([MATRIX], given, { python: python[i] })),
    [`${name}_`]: args.map((given, i) =>
      method([MATRIX], given, { python: `updated(a, lambda a: ${python[i]})` }),
    ),
  };
}

/** Quotients of small whole numbers, among which are NaN and both infinities. */
const special = on(
  [MATRIX],
  function (a) {
    return a.round().div(a.mul(0.6).round().flip(1))[this]();
  },
  "(a.round() / (a * 0.6).round().flip(1)).$()",
);

export default {
  ...each("atan sinh cosh expm1 erf trunc", unary()),
  ...each("tan asin acos log1p", unary(BELOW_ONE)),
  ...each("log2 log10 rsqrt reciprocal", unary(positive(3, 4))),
  square: [...unary(), ...unary(complex(3, 4))],
  atan2: [
    method([MATRIX, real(4)]),
    method([MATRIX], [-1.5], { python: "a.$(torch.tensor(-1.5))" }),
    method([real(3, 1), real(4)], [], { freshOnly: true }),
  ],
  ...activation(
    "gelu",
    [[], [{ approximate: "tanh" }]],
    ["F.gelu(a)", "F.gelu(a, approximate='tanh')"],
  ),
  ...activation("silu", [[]], ["F.silu(a)"]),
  ...each("isnan isinf isfinite", [...unary(), special, ...unary(complex(3, 4))]),
  ...each("logicalAnd logicalOr logicalXor", [
    method([mask(3, 4), mask(4)]),
    method([SIGNED, mask(3, 1)]),
    method([MATRIX, mask(3, 1)], [], { freshOnly: true }),
  ]),
  logicalNot: [...unary(mask(3, 4)), ...unary({ ...integers(3, 4), low: -1, high: 2 })],
  ...each("bitwiseAnd bitwiseOr bitwiseXor", [
    method([SIGNED, integers(4)]),
    method([SIGNED], [6]),
    method([mask(3, 4), mask(4)]),
  ]),
  bitwiseNot: [...unary(SIGNED), ...unary(mask(3, 4))],
  ...each("bitwiseLeftShift bitwiseRightShift", [
    method([SIGNED, { ...integers(3, 4), low: -3, high: 40 }]),
    method([SIGNED], [3]),
  ]),
};
