// The words that the files in examples/ are written in.
//
// An example has `inputs` (see operand() in support/operands.js), a `call` that takes a tensor for
// each and gives one tensor, and the same in `python`, where the inputs are a, b, c and so on.
// It may also say:
//   needsStrides    the answer depends on how the inputs are laid out
//   random          it draws random numbers, so its mean and spread are compared
//   sizeFromValues  the size of its result depends on values, so meta tensors and traces refuse it
//   checksValues    it refuses some values, which meta tensors cannot know
//   kinked          it has no slope where elements tie
//   constants       the places of the inputs that it detaches, since they can have no gradient
//   freshOnly       the op's in-place form cannot do it
//   refuses         the dtypes that PyTorch takes here and stridewise does not
//   roundsOtherwise the dtypes at which PyTorch rounds along the way, and stridewise at the end
//   savesOtherwise  backward needs other tensors than the Python's does
//   tolerance       for values and gradients, if not 1e-9

export const real = (...shape) => ({ shape, dtype: "float64" });
export const positive = (...shape) => ({ ...real(...shape), low: 0.5, high: 2.5 });
export const complex = (...shape) => ({ shape, dtype: "complex128" });
export const mask = (...shape) => ({ shape, dtype: "bool" });
export const integers = (...shape) => ({ shape, dtype: "int32", low: 1, high: 9 });
/** Integers from `low` up to, but not including, `high`. */
export const indices = (low, high, ...shape) => ({ shape, dtype: "int64", low, high });

export const MATRIX = real(3, 4);
export const CUBE = real(2, 3, 4);

/**
 * Any call. `call` gets the op's name as `this`, and "$" in `python` is that name in snake case, so
 * that one example can serve the in-place form too.
 */
export const on = (inputs, call, python, traits) => ({ inputs, call, python, ...traits });

function literal(value) {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (value.constructor !== Object) return JSON.stringify(value);
  return Object.entries(value).map(([key, option]) => `${key.toLowerCase()}=${literal(option)}`);
}

/** The op's method on the first input, given the others and then `args`. PyTorch's is alike. */
export function method(inputs, args = [], traits = {}) {
  const others = [..."bcdefgh".slice(0, inputs.length - 1), ...args.flatMap(literal)];
  function call(self, ...tensors) {
    return self[this](...tensors, ...args);
  }
  return on(inputs, call, `a.$(${others.join(", ")})`, traits);
}

export const unary = (input = MATRIX, traits = {}) => [method([input], [], traits)];

export const binary = (first = MATRIX, traits = {}) => [
  method([first, positive(4)], [], traits),
  method([first, positive()], [], traits),
  method([first], [1.5], traits),
  method([first], [2], traits),
  method([positive(3, 1), positive(4)], [], { ...traits, freshOnly: true }),
];

/** `python` gives the expression for a tuple of dims, with or without keeping them. */
export function reduction(python = (dims, keep) => `a.$(${dims}, keepdim=${keep})`, traits = {}) {
  return [
    method([CUBE], [], { python: python("(0, 1, 2)", "False"), ...traits }),
    method([CUBE], [1], { python: python("(1,)", "False"), ...traits }),
    method([CUBE], [[0, -1], { keepDim: true }], { python: python("(0, 2)", "True"), ...traits }),
    method([real()], [], { python: python("()", "False"), ...traits }),
  ];
}

export const along = (traits = {}) => [0, 1, -1].map((dim) => method([CUBE], [dim], traits));
