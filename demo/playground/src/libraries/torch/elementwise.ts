// PyTorch's elementwise calls, each with its in-place form.

import { runtimeError } from "../../python/errors.ts";
import type { Value } from "../../python/values.ts";
import { current, perform } from "../common/call.ts";
import {
  asTensor,
  cast,
  isHandle,
  kindOfOperand,
  type Operand,
  toCore,
} from "../common/convert.ts";
import * as sw from "../common/core.ts";
import {
  isComplex,
  isInexact,
  Kind,
  kindOf,
  kindOfNumber,
  type PyNumber,
  wrapped,
} from "../common/dtypes.ts";
import { choice, refuseIf, reworded } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { READERS } from "../common/signature.ts";
import { maps, plain, type Row, row, writes } from "../common/table.ts";
import * as formulas from "../formulas/elementwise.ts";
import { arranged, filled, sameInts } from "../formulas/layout.ts";
import { lerp } from "../formulas/statistics.ts";
import { floating, resultType } from "./dtypes.ts";
import { fillValue, nonzeroColumns } from "./indexing.ts";
import { checkCast, checkOneDType, torch, withOut } from "./library.ts";
import { iterationOrder } from "./order.ts";

type Tensor = sw.Tensor;

/** The core's name for a PyTorch op, as `floorDivide` is for `floor_divide`. */
const coreName = (names: string) =>
  names.split("|")[0].replace(/_(.)/g, (_, letter) => letter.toUpperCase());

const applyCore = (x: Tensor, name: string, ...operands: sw.Operand[]): Tensor =>
  Reflect.get(x, name).apply(x, operands);

const inPlaceNames = (names: string) => names.replace(/\||$/g, "_$&");

/** The result with the strides that PyTorch gives it for these operands. */
export function ordered(result: Tensor, ...operands: Operand[]): Tensor {
  const { shape, ndim } = result;
  const tensors = operands.filter(isHandle).filter((x) => x.ndim > 0);
  if (ndim < 2 || result.numel === 0) return result;
  if (tensors.every((x) => sameInts(x.shape, shape) && x.isContiguous())) return arranged(result);
  const stridesOf = (x: Tensor) => [
    ...filled(ndim - x.ndim, 0),
    ...x.strides.map((stride, dim) => (x.shape[dim] === shape[dim + ndim - x.ndim] ? stride : 0)),
  ];
  return arranged(result, iterationOrder(shape, tensors.map(stridesOf)));
}

/** Writes `formula(x)` to `x`. Backward may need the old values, so the formula reads a copy. */
export function overwrite(x: Tensor, formula: (old: Tensor) => Tensor): void {
  const result = formula(session.gradEnabled ? x.clone() : x);
  checkCast(result.dtype, x.dtype);
  x.copy_(result);
}

/** The same rows in their in-place form. */
export const inPlace = (rows: Row[]) =>
  rows.map(({ names, parameters, body }): Row => {
    const formula = body as (x: Tensor, ...rest: unknown[]) => Tensor;
    return {
      names: names.map((name) => `${name}_`),
      parameters,
      effect: "writes",
      body: (x: Tensor, ...rest: unknown[]) => overwrite(x, (old) => formula(old, ...rest)),
    };
  });

const toFloat = (x: Tensor) => cast(x, floating(x.dtype));

const CORE_UNARY = ["neg|negative", "abs|absolute", "sign", "floor", "ceil", "trunc|fix", "relu"];
const CORE_FLOAT_UNARY = [
  ...["sqrt", "rsqrt", "reciprocal", "log2", "log10", "log1p", "expm1", "erf", "sigmoid"],
  ...["sin", "cos", "tan", "asin|arcsin", "acos|arccos", "atan|arctan", "sinh", "cosh", "tanh"],
];
const CORE_TESTS = ["isnan", "isinf", "isfinite", "logical_not", "bitwise_not"];

function coreUnary(names: string, prepare = (x: Tensor) => x): Row[] {
  const name = coreName(names);
  return [
    ...withOut([
      row("maps", `${names}(input: Tensor)`, (x) => ordered(applyCore(prepare(x), name), x)),
    ]),
    row("writes", `${inPlaceNames(names)}(input: Tensor)`, (x) => applyCore(x, `${name}_`)),
  ];
}

const FLOAT_FORMULAS = {
  "asinh|arcsinh": formulas.asinh,
  "acosh|arccosh": formulas.acosh,
  "atanh|arctanh": formulas.atanh,
  exp2: formulas.exp2,
  erfc: formulas.erfc,
  deg2rad: formulas.deg2rad,
  rad2deg: formulas.rad2deg,
  sinc: formulas.sinc,
  angle: formulas.angle,
};

const unaryFormulas = [
  ...Object.entries(FLOAT_FORMULAS).map(([names, formula]) =>
    row("maps", `${names}(input: Tensor)`, (x) => formula(toFloat(x))),
  ),
  ...maps({
    "frac(input: Tensor)": formulas.frac,
    "signbit(input: Tensor)": formulas.signbit,
    "isposinf(input: Tensor)": formulas.isposinf,
    "isneginf(input: Tensor)": formulas.isneginf,
    "isreal(input: Tensor)": formulas.isreal,
    "conj_physical(input: Tensor)": (x) => x.conj(),
    "sgn(input: Tensor)": (x) =>
      isComplex(x.dtype) ? sw.where(x.eq(0), 0, x.div(x.abs())) : x.sign(),
    "round(input: Tensor, *, decimals: int=0)": formulas.round,
    "logit(input: Tensor, eps: float=None)": (x, eps) =>
      formulas.logit(eps === null ? toFloat(x) : toFloat(x).clamp(eps, 1 - eps)),
    "nan_to_num(input: Tensor, nan: float=None, posinf: float=None, neginf: float=None)":
      formulas.nanToNum,
  }),
];

/** A number as it meets a tensor of `dtype`. PyTorch lets an integer wrap. */
function meeting(operand: Operand, dtype: sw.DType): sw.Operand {
  const wraps = typeof operand === "bigint" && kindOf(dtype) === Kind.Integer;
  return toCore(wraps ? wrapped(operand, dtype) : operand);
}

function checkSubtraction(...operands: Operand[]): void {
  const bools = operands.filter((operand) => kindOfOperand(operand) === Kind.Bool).length;
  if (bools === 0) return;
  throw runtimeError(
    bools === 2
      ? "Subtraction, the `-` operator, with two bool tensors is not supported. Use the `^` or `logical_xor()` operator instead."
      : "Subtraction, the `-` operator, with a bool tensor is not supported. If you are trying to invert a mask, use the `~` or `logical_not()` operator instead.",
  );
}

/** The core takes 2.0 for an integer, so the tensor is cast where the number is of a higher kind. */
function combine(name: string, a: Operand, b: Operand): Tensor {
  if (name === "sub") checkSubtraction(a, b);
  const dtype = resultType(a, b);
  const commutes = /^(add|mul|eq|ne)$/.test(name);
  if (!isHandle(a) && isHandle(b) && commutes) return combine(name, b, a);
  const wanted = name === "div" || name === "atan2" ? floating(dtype) : dtype;
  const keeps =
    isHandle(a) && (isHandle(b) ? wanted === dtype : kindOf(a.dtype) === kindOf(wanted));
  const first = keeps ? a : asTensor(isHandle(a) ? a : (meeting(a, wanted) as PyNumber), wanted);
  return ordered(applyCore(first, name, meeting(b, wanted)), a, b);
}

function combineInPlace(name: string, x: Tensor, other: Operand): void {
  if (name === "sub") checkSubtraction(x, other);
  if (!isHandle(other) && !/^(eq|ne|lt|le|gt|ge|logical.*)$/.test(name)) {
    checkCast(resultType(x, other), x.dtype);
  }
  applyCore(x, `${name}_`, meeting(other, x.dtype));
}

const CORE_BINARY = [
  ...[
    "mul|multiply",
    "true_divide",
    "floor_divide",
    "remainder",
    "maximum",
    "minimum",
    "atan2|arctan2",
  ],
  ...["eq", "ne|not_equal", "lt|less", "le|less_equal", "gt|greater", "ge|greater_equal"],
  ...["logical_and", "logical_or", "logical_xor", "bitwise_and", "bitwise_or", "bitwise_xor"],
  ...["bitwise_left_shift", "bitwise_right_shift"],
];

/** The calls that take no number in the place of a tensor. */
const ONLY_TENSORS = /^(maximum|minimum|atan2|logical_|fmax|fmin|gcd|lcm|hypot|logaddexp|ldexp)/;

function takingTensors(each: Row): Row {
  if (!ONLY_TENSORS.test(each.names[0])) return each;
  const parameters = each.parameters.map((one) =>
    one.type === "Operand" ? { ...one, type: "Tensor" as const } : one,
  );
  return { ...each, parameters };
}

function coreBinary(names: string): Row[] {
  const name = names === "true_divide" ? "div" : coreName(names);
  return [
    ...withOut([
      row("maps", `${names}(input: Operand, other: Operand)`, (a, b) => combine(name, a, b)),
    ]),
    row("writes", `${inPlaceNames(names)}(input: Tensor, other: Operand)`, (x, other) =>
      combineInPlace(name, x, other),
    ),
  ];
}

/** A formula whose operands are first given the dtype of its result. */
export const promoted =
  (formula: (...tensors: Tensor[]) => Tensor, widen = (dtype: sw.DType) => dtype) =>
  (...operands: Operand[]) => {
    const dtype = widen(resultType(...operands));
    return ordered(formula(...operands.map((operand) => asTensor(operand, dtype))), ...operands);
  };

const BINARY_FORMULAS = {
  fmod: promoted(formulas.fmod),
  fmax: promoted(formulas.fmax),
  fmin: promoted(formulas.fmin),
  gcd: promoted(formulas.gcd),
  lcm: promoted(formulas.lcm),
  hypot: promoted(formulas.hypot, floating),
  copysign: promoted(formulas.copysign, floating),
  logaddexp: promoted(formulas.logaddexp, floating),
  logaddexp2: promoted(formulas.logaddexp2, floating),
  ldexp: promoted(formulas.ldexp, floating),
  xlogy: promoted(formulas.xlogy, floating),
};

function scaled(x: Operand, other: Operand, alpha: PyNumber | null): Operand {
  if (alpha === null) return other;
  if (kindOfNumber(alpha) > Kind.Integer && !isInexact(resultType(x, other))) {
    throw runtimeError(
      "For integral input tensors, argument alpha must not be a floating point number.",
    );
  }
  return combine("mul", other, alpha);
}

function divide(a: Operand, b: Operand, mode: string | null): Tensor {
  if (mode === null) return combine("div", a, b);
  current.name = "Div2";
  const floors = choice("rounding_mode", mode, ["floor", "trunc"]) === "floor";
  return floors ? combine("floorDivide", a, b) : promoted(formulas.truncDivide)(a, b);
}

function power(a: Operand, b: Operand): Tensor {
  if (isHandle(b)) current.name = isHandle(a) ? "Pow1" : "Pow2";
  return isHandle(a) && isComplex(a.dtype) && b === 2n ? a.mul(a) : combine("pow", a, b);
}

function bounds(x: Tensor, low: Operand | null, high: Operand | null) {
  const given = [low, high].filter((bound) => bound !== null);
  if (given.length === 0) {
    throw runtimeError("torch.clamp: At least one of 'min' or 'max' must not be None");
  }
  const dtype = resultType(x, ...given);
  const ends = [low, high].map((bound) => (bound === null ? null : fillValue(bound, dtype)));
  return { dtype, ends };
}

const recordsNumbers = (x: Tensor, ends: (Operand | null)[]) =>
  x.requiresGrad && session.gradEnabled && !ends.some((end) => end !== null && isHandle(end));

/** PyTorch 2.13 passes the gradient on at a bound that is a number, where the core gives 0. */
function withSlopeAtBounds(x: Tensor, clamped: Tensor): Tensor {
  // Like PyTorch's kernel, this clamp saves `x`.
  return sw.where(x.eq(clamped), x.clamp(-Infinity, null), clamped.detach());
}

function clamp(x: Tensor, low: Operand | null, high: Operand | null): Tensor {
  const { dtype, ends } = bounds(x, low, high);
  const clamped = cast(x, dtype).clamp(...ends);
  return ordered(recordsNumbers(x, [low, high]) ? withSlopeAtBounds(x, clamped) : clamped, x);
}

function clampInPlace(x: Tensor, low: Operand | null, high: Operand | null): void {
  const { dtype, ends } = bounds(x, low, high);
  checkCast(dtype, x.dtype);
  if (recordsNumbers(x, [low, high])) overwrite(x, (old) => clamp(old, low, high));
  else x.clamp_(...ends);
}

export function where(condition: Tensor, a: Operand, b: Operand): Tensor {
  if (condition.dtype !== "bool" && condition.dtype !== "uint8") {
    throw reworded(runtimeError("where expected condition to be a boolean tensor"));
  }
  const dtype = resultType(a, b);
  const branch = (each: Operand) =>
    asTensor(typeof each === "bigint" && dtype === "uint8" ? wrapped(each, dtype) : each, dtype);
  const chosen = sw.where(cast(condition, "bool"), branch(a), branch(b));
  return ordered(chosen, condition, a, b);
}

export function isclose(a: Tensor, b: Tensor, rtol: number, atol: number, equalNan: boolean) {
  if (a.dtype === b.dtype) return formulas.isclose(a, b, rtol, atol, equalNan);
  throw reworded(runtimeError(`${a.dtype} did not match ${b.dtype}`));
}

const otherFormulas = [
  ...Object.entries(BINARY_FORMULAS).map(([name, formula]) =>
    row("maps", `${name}(input: Operand, other: Operand)`, formula),
  ),
  ...maps({
    "heaviside(input: Tensor, values: Tensor)": promoted(formulas.heaviside),
    "float_power(input: Operand, exponent: Operand)": promoted(
      (a, b) => a.pow(b),
      () => "float64",
    ),
    "lerp(input: Tensor, end: Tensor, weight: Operand)": (start, end, weight) => {
      refuseIf(!isInexact(start.dtype), `lerp() on ${start.dtype}`);
      if (start.ndim > 0 && end.ndim > 0) checkOneDType(start, end);
      return promoted(lerp)(start, end, weight);
    },
  }),
];

const product = (a: Tensor, b: Tensor, value: PyNumber) => combine("mul", a.mul(b), value);
const quotient = (a: Tensor, b: Tensor, value: PyNumber) => combine("mul", a.div(b), value);

/** The calls whose in-place form is the core's own, and so saves what PyTorch's saves. */
const arithmetic = [
  ...withOut(
    maps({
      "exp(input: Tensor)": (x) => ordered(formulas.exp(toFloat(x)), x),
      "log(input: Tensor)": (x) => ordered(formulas.log(toFloat(x)), x),
      "square(input: Tensor)": (x) => ordered(formulas.square(x), x),
      "add(input: Operand, other: Operand, *, alpha: Number=None)": (a, b, alpha) =>
        combine("add", a, scaled(a, b, alpha)),
      "sub|subtract(input: Operand, other: Operand, *, alpha: Number=None)": (a, b, alpha) =>
        combine("sub", a, scaled(a, b, alpha)),
      "rsub(input: Tensor, other: Operand, *, alpha: Number=None)": (a, b, alpha) =>
        combine("sub", b, scaled(b, a, alpha)),
      "div|divide(input: Operand, other: Operand, *, rounding_mode: str=None)": divide,
      "pow(input: Operand, exponent: Operand)": power,
      "clamp|clip(input: Tensor, min: Operand=None, max: Operand=None)": clamp,
      "clamp_min(input: Tensor, min: Operand)": (x, low) => clamp(x, low, null),
      "clamp_max(input: Tensor, max: Operand)": (x, high) => clamp(x, null, high),
      "addcmul(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number=1)": (
        x,
        ...rest
      ) => combine("add", x, product(...rest)),
      "addcdiv(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number=1)": (
        x,
        ...rest
      ) => combine("add", x, quotient(...rest)),
      "complex(real: Tensor, imag: Tensor)": (a, b) => {
        checkOneDType(a, b);
        return ordered(formulas.complex(a, b), a, b);
      },
      "polar(abs: Tensor, angle: Tensor)": (a, b) => ordered(formulas.polar(a, b), a, b),
      "isclose(input: Tensor, other: Tensor, rtol: float=1e-05, atol: float=1e-08, equal_nan: bool=False)":
        isclose,
    }),
  ),
  ...writes({
    "exp_(input: Tensor)": (x) => x.exp_(),
    "log_(input: Tensor)": (x) => x.log_(),
    "square_(input: Tensor)": (x) => x.square_(),
    "add_(input: Tensor, other: Operand, *, alpha: Number=None)": (x, other, alpha) =>
      combineInPlace("add", x, scaled(x, other, alpha)),
    // An old form that optimisers written by hand still use.
    "add_(input: Tensor, alpha: Number, other: Tensor)": (x, alpha, other) =>
      combineInPlace("add", x, scaled(x, other, alpha)),
    "sub_|subtract_(input: Tensor, other: Operand, *, alpha: Number=None)": (x, other, alpha) =>
      combineInPlace("sub", x, scaled(x, other, alpha)),
    "div_|divide_(input: Tensor, other: Operand, *, rounding_mode: str=None)": (x, other, mode) =>
      mode === null
        ? combineInPlace("div", x, other)
        : overwrite(x, (old) => divide(old, other, mode)),
    "pow_(input: Tensor, exponent: Operand)": (x, exponent) => combineInPlace("pow", x, exponent),
    "clamp_|clip_(input: Tensor, min: Operand=None, max: Operand=None)": clampInPlace,
    "clamp_min_(input: Tensor, min: Operand)": (x, low) => clampInPlace(x, low, null),
    "clamp_max_(input: Tensor, max: Operand)": (x, high) => clampInPlace(x, null, high),
    "addcmul_(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number=1)": (x, ...rest) =>
      x.add_(product(...rest)),
    "addcdiv_(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number=1)": (x, ...rest) =>
      x.add_(quotient(...rest)),
  }),
];

export const elementwise: Row[] = [
  ...[...CORE_UNARY, ...CORE_TESTS].flatMap((names) => coreUnary(names)),
  ...CORE_FLOAT_UNARY.flatMap((names) => coreUnary(names, toFloat)),
  ...CORE_BINARY.flatMap(coreBinary),
  ...[unaryFormulas, otherFormulas].flatMap((rows) => [...withOut(rows), ...inPlace(rows)]),
  ...arithmetic,
  ...plain({
    "positive|resolve_conj|resolve_neg(input: Tensor)": (x) => x,
    "conj(input: Tensor)": (x) => {
      if (!isComplex(x.dtype)) return x;
      session.note(notes.conjugate);
      return x.conj();
    },
  }),
].map(takingTensors);

export const elementwiseFunctions = [
  ...withOut(maps({ "where(condition: Tensor, input: Operand, other: Operand)": where })),
  ...plain({ "where(condition: Tensor)": nonzeroColumns }),
];

export const elementwiseMethods = maps({
  "where(input: Tensor, condition: Tensor, other: Operand)": (x, condition, other) =>
    where(condition, x, other),
});

/** `number - x` and `number / x`, which PyTorch records as other ops than `sub` and `div`. */
export function reflectedOperator(name: string, number: Value, tensor: Value): Value | undefined {
  if (name !== "sub" && name !== "div") return undefined;
  return perform(torch, name === "sub" ? "Rsub1" : "mul", "maps", () => {
    const [a, x] = [READERS.Operand(number) as PyNumber, READERS.Tensor(tensor) as Tensor];
    return name === "sub" ? combine(name, a, x) : combine("mul", toFloat(x).reciprocal(), a);
  });
}
