// NumPy's universal functions: for each, the dtype that it computes in, and its formula.
import { typeError, valueError } from "../../python/errors.ts";
import * as sw from "../common/core.ts";
import { isComplex, isInexact, Kind, kindOf } from "../common/dtypes.ts";
import { reworded } from "../common/errors.ts";
import * as formulas from "../formulas/elementwise.ts";
import { floating, floatingWide, promote } from "./dtypes.ts";

type Tensor = sw.Tensor;

export interface Definition {
  names: string[];
  inputs: number;
  /** The dtype that the operands are cast to, given the one that holds them all. */
  loop(dtype: sw.DType, name: string): sw.DType;
  /** The name of the core's op, or a formula over its ops. */
  op: string | ((...operands: Tensor[]) => Tensor);
}

const same = (dtype: sw.DType) => dtype;
const numeric = (dtype: sw.DType) => (dtype === "bool" ? "int8" : dtype);

function integral(dtype: sw.DType, name: string): sw.DType {
  if (kindOf(dtype) <= Kind.Integer) return dtype;
  throw typeError(
    `ufunc '${name}' not supported for the input types, and the inputs could not be safely coerced to any supported types according to the casting rule ''safe''`,
  );
}

function signed(dtype: sw.DType, name: string): sw.DType {
  if (dtype !== "bool") return dtype;
  throw reworded(
    typeError(`numpy boolean ${name} is not supported, use the \`~\` or \`^\` operator instead.`),
  );
}

/** An integer divided by 0 is 0. */
const dividing = (divide: (a: Tensor, b: Tensor) => Tensor) => (a: Tensor, b: Tensor) => {
  if (isInexact(a.dtype) || b.device === "meta" || b.all().item()) return divide(a, b);
  return divide(a, b.maskedFill(b.eq(0), 1)).mul(b.ne(0));
};

/** Even a zero has the sign of the divisor. */
const remainder = (a: Tensor, b: Tensor) =>
  isInexact(a.dtype) ? formulas.copysign(a.remainder(b), b) : a.remainder(b);

function power(a: Tensor, b: Tensor): Tensor {
  if (isComplex(a.dtype) && b.eq(2).all().item()) return a.mul(a);
  if (!isInexact(a.dtype) && b.device !== "meta" && b.lt(0).any().item()) {
    throw valueError("Integers to negative integer powers are not allowed.");
  }
  return a.pow(b);
}

const rounding = (op: "floor" | "ceil" | "trunc") => (x: Tensor) =>
  isInexact(x.dtype) ? x[op]() : x.clone();

/** A bool is its own magnitude. */
const absolute = (x: Tensor) => (x.dtype === "bool" ? x.clone() : x.abs());

const sign = (x: Tensor) => (isInexact(x.dtype) ? sw.where(x.isnan(), x, x.sign()) : x.sign());

const define = (
  inputs: number,
  loop: Definition["loop"],
  ops: Record<string, Definition["op"]>,
): Definition[] =>
  Object.entries(ops).map(([names, op]) => ({ names: names.split("|"), inputs, loop, op }));

/** Those that have the core's name. */
const alike = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, name]));

export const DEFINITIONS: Definition[] = [
  ...define(1, floating, {
    ...alike("sin cos tan sinh cosh tanh log2 log10 log1p expm1"),
    ...{ "arcsin|asin": "asin", "arccos|acos": "acos", "arctan|atan": "atan", fabs: "abs" },
    ...{
      "arcsinh|asinh": formulas.asinh,
      "arccosh|acosh": formulas.acosh,
      "arctanh|atanh": formulas.atanh,
    },
    ...{
      sqrt: formulas.sqrt,
      exp: formulas.exp,
      exp2: formulas.exp2,
      log: formulas.log,
      cbrt: formulas.cbrt,
    },
    ...{ "deg2rad|radians": formulas.deg2rad, "rad2deg|degrees": formulas.rad2deg },
    rint: (x) => formulas.round(x, 0),
  }),
  ...define(1, same, {
    ...alike("isnan isinf isfinite"),
    ...{ floor: rounding("floor"), ceil: rounding("ceil"), trunc: rounding("trunc") },
    ...{ "absolute|abs": absolute, logical_not: "logicalNot", signbit: formulas.signbit },
  }),
  ...define(1, signed, { negative: "neg", positive: "clone", sign }),
  ...define(1, numeric, {
    square: formulas.square,
    "conjugate|conj": "conj",
    reciprocal: (x) => (isInexact(x.dtype) ? sw.onesLike(x).div(x) : x.mul(x.abs().eq(1))),
  }),
  ...define(1, integral, { "invert|bitwise_not|bitwise_invert": "bitwiseNot" }),
  ...define(2, same, {
    ...{
      add: "add",
      multiply: "mul",
      maximum: "maximum",
      minimum: "minimum",
      fmax: formulas.fmax,
      fmin: formulas.fmin,
    },
    ...{
      equal: "eq",
      not_equal: "ne",
      less: "lt",
      less_equal: "le",
      greater: "gt",
      greater_equal: "ge",
    },
    ...{ logical_and: "logicalAnd", logical_or: "logicalOr", logical_xor: "logicalXor" },
  }),
  ...define(2, signed, { subtract: "sub" }),
  ...define(2, floatingWide, { "divide|true_divide": "div" }),
  ...define(2, (dtype) => promote(dtype, "float64"), { float_power: "pow" }),
  ...define(2, numeric, {
    floor_divide: dividing((a, b) => a.floorDivide(b)),
    "remainder|mod": dividing(remainder),
    fmod: dividing(formulas.fmod),
    "power|pow": power,
  }),
  ...define(2, floating, {
    "arctan2|atan2": "atan2",
    ...{ hypot: formulas.hypot, copysign: formulas.copysign, heaviside: formulas.heaviside },
    ...{ logaddexp: formulas.logaddexp, logaddexp2: formulas.logaddexp2 },
  }),
  ...define(2, integral, {
    ...{ bitwise_and: "bitwiseAnd", bitwise_or: "bitwiseOr", bitwise_xor: "bitwiseXor" },
    ...{ gcd: formulas.gcd, lcm: formulas.lcm },
  }),
  ...define(2, (dtype, name) => numeric(integral(dtype, name)), {
    "left_shift|bitwise_left_shift": "bitwiseLeftShift",
    "right_shift|bitwise_right_shift": "bitwiseRightShift",
  }),
];

export const definitionOf = (name: string) =>
  DEFINITIONS.find(({ names }) => names[0] === name) as Definition;
