import * as sw from "stridewise";
import {
  binary,
  complex,
  integers,
  MATRIX,
  mask,
  method,
  on,
  positive,
  real,
  unary,
} from "../example.js";

const onComplex = method([complex(3, 4), complex(4)]);
const onIntegers = method([integers(3, 4), integers(4)]);
const each = (names, examples) =>
  Object.fromEntries(names.split(" ").map((name) => [name, examples]));

// PyTorch's takes no number, and has no in-place form.
function extreme(name) {
  const python = `a.${name}(torch.as_tensor(b))`;
  const examples = (wrap) => [
    ...[positive(4), positive()].map((other) =>
      method([MATRIX, other], [], { python: wrap(python) }),
    ),
    method([MATRIX], [1.5], { python: wrap(python.replace("(b)", "(1.5)")) }),
    { ...onIntegers, python: wrap(python) },
  ];
  return {
    [name]: examples((fresh) => fresh),
    [`${name}_`]: examples((fresh) => `updated(a, lambda a: ${fresh})`),
  };
}

export default {
  ...each("sign exp sin cos tanh sigmoid relu floor ceil round", unary()),
  ...each("log sqrt", unary(positive(3, 4))),
  neg: [...unary(), ...unary(complex(3, 4))],
  abs: [...unary(), ...unary(complex(3, 4), { freshOnly: true })],
  conj: [MATRIX, complex(3, 4)].map((input) =>
    method([input], [], { python: "a.conj_physical().clone()" }),
  ),
  conj_: [MATRIX, complex(3, 4)].map((input) =>
    method([input], [], { python: "a.conj_physical_()" }),
  ),
  ...each("add mul", [...binary(), onComplex, onIntegers]),
  ...each("sub div eq ne", [...binary(), onComplex]),
  ...each(
    "floorDivide remainder",
    [...binary(), onIntegers].map((example) => ({ ...example, checksValues: true })),
  ),
  lt: [...binary(), onIntegers],
  ...each("le gt ge", binary()),
  pow: binary(positive(3, 4)),
  ...extreme("maximum"),
  ...extreme("minimum"),
  clamp: [
    method([MATRIX, { ...real(4), high: 0 }, positive(3, 1)]),
    method([MATRIX], [-1, 1], { refuses: ["uint8"] }),
    method([MATRIX], [null, 1]),
    method([MATRIX, real(4)], [], { refuses: ["bool"] }),
  ],
  where: [
    on([mask(3, 4), real(4), real(3, 1)], sw.where, "torch.$(a, b, c)"),
    on([mask(4), MATRIX], (condition, b) => sw.where(condition, 1, b), "torch.$(a, 1, b)"),
  ],
};
