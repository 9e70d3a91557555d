// How a ufunc is called, with `out` and `where`; and the other elementwise functions.

import { typeError, valueError } from "../../python/errors.ts";
import { Tuple, type Value } from "../../python/values.ts";
import { current, type Result, tuple } from "../common/call.ts";
import { asTensor, cast, isHandle, type Operand, toCore } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { isComplex, Kind, kindOf, wrapped } from "../common/dtypes.ts";
import { choice, reworded } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { maps, plain, type Row, row } from "../common/table.ts";
import { dropValues, write } from "../common/write.ts";
import * as formulas from "../formulas/elementwise.ts";
import { arranged, broadcastShapes, sameInts } from "../formulas/layout.ts";
import { objectOf } from "./array.ts";
import { CASTINGS, canCast, checkFits, floating, floatingWide, resultType } from "./dtypes.ts";
import { tight } from "./errors.ts";
import { checkFloatErrors, raisesFloatErrors } from "./float-errors.ts";
import { arrayOf, numpy } from "./library.ts";
import { newOrder, ordered } from "./order.ts";
import { DEFINITIONS, type Definition, definitionOf } from "./ufuncs.ts";

type Tensor = sw.Tensor;

const COMPARISON = /^(eq|ne|lt|le|gt|ge)$/;

function loopOf(
  { loop, names, op }: Definition,
  operands: Operand[],
  wanted: sw.DType | null,
): sw.DType {
  const dtype = loop(wanted ?? resultType(...operands), names[0]);
  const fits = (operand: Operand) =>
    typeof operand !== "bigint" || wrapped(operand, dtype) === operand;
  // A comparison gives the true answer for an int that the dtype cannot hold.
  if (COMPARISON.test(String(op)) && kindOf(dtype) === Kind.Integer && !operands.every(fits))
    return "float64";
  for (const operand of operands) checkFits(operand, dtype);
  return dtype;
}

function forCore(operand: Operand, dtype: sw.DType) {
  if (isHandle(operand)) return cast(operand, dtype);
  return typeof operand === "boolean" && dtype !== "bool" ? Number(operand) : toCore(operand);
}

function applyIn(dtype: sw.DType, { op }: Definition, operands: Operand[]): Tensor {
  if (typeof op !== "string") return op(...operands.map((operand) => asTensor(operand, dtype)));
  const first = asTensor(operands[0], dtype);
  return Reflect.get(first, op).apply(
    first,
    operands.slice(1).map((operand) => forCore(operand, dtype)),
  );
}

/** A ufunc's values, in whatever layout the core gives them. */
export const apply = (definition: Definition, ...operands: Operand[]) =>
  applyIn(loopOf(definition, operands, null), definition, operands);

export const ufunc = (name: string, ...operands: Operand[]) =>
  apply(definitionOf(name), ...operands);

export function checkOutput(name: string, from: sw.DType, to: sw.DType, rule = "same_kind"): void {
  if (canCast(from, to, choice("casting", rule, CASTINGS))) return;
  throw typeError(
    `Cannot cast ufunc '${name}' output from dtype('${from}') to dtype('${to}') with casting rule '${rule}'`,
  );
}

/** Writes `values` to `target`, only where `mask` holds if there is one. */
export function copyWhere(target: Tensor, values: Tensor, mask: Tensor | null): void {
  if (!mask) return void target.copy_(values);
  const chosen = cast(mask, "bool").expand(target.shape);
  target.indexPut_([chosen], values.expand(target.shape).maskedSelect(chosen));
}

type Options = [
  out: Value,
  mask: Tensor | null,
  casting: string,
  order: string,
  dtype: sw.DType | null,
];

function callUfunc(
  definition: Definition,
  operands: Operand[],
  [out, mask, casting, order, wanted]: Options,
): Result {
  const dtype = loopOf(definition, operands, wanted);
  const arrays = [...operands, mask].filter(isHandle);
  if (mask && mask.dtype !== "bool" && session.ownerOf(mask)) {
    throw typeError(
      `Cannot cast array data from dtype('${mask.dtype}') to dtype('bool') according to the rule 'safe'`,
    );
  }
  for (const operand of operands.filter(isHandle)) {
    if (wanted && !canCast(operand.dtype, dtype, casting))
      throw reworded(
        typeError(
          `Cannot cast ufunc '${current.name}' input from dtype('${operand.dtype}') to dtype('${dtype}') with casting rule '${casting}'`,
        ),
      );
  }
  if (out === null) {
    const values = applyIn(dtype, definition, operands);
    if (mask) session.note(notes.empty);
    else checkFloatErrors(operands, values);
    const result = mask ? sw.where(cast(mask, "bool"), values, sw.zerosLike(values)) : values;
    return order === "K"
      ? ordered(result, arrays, dtype)
      : arranged(result, newOrder(order, result.ndim));
  }
  const target = arrayOf(out instanceof Tuple ? out.items[0] : out, "out");
  const { handle } = target;
  const shape = broadcastShapes([...arrays.map((x) => x.shape), handle.shape]);
  if (!sameInts(shape, handle.shape)) {
    throw valueError(
      `non-broadcastable output operand with shape ${tight(handle.shape)} doesn't match the broadcast shape ${tight(shape)}`,
    );
  }
  if (!objectOf(handle).writeable) throw valueError("output array is read-only");
  if (current.lacksValues) dropValues(target);
  const inPlace =
    operands[0] === handle &&
    dtype === handle.dtype &&
    !mask &&
    !raisesFloatErrors() &&
    Reflect.get(handle, `${definition.op}_`);
  if (inPlace)
    write(target, () =>
      inPlace.apply(
        handle,
        operands.slice(1).map((operand) => forCore(operand, dtype)),
      ),
    );
  else {
    const values = applyIn(dtype, definition, operands);
    checkOutput(current.name, values.dtype, handle.dtype, casting);
    if (!mask) checkFloatErrors(operands, values);
    write(target, () => copyWhere(handle, values, mask));
  }
  return target;
}

const OPTIONS =
  "out=None, *, where: Tensor=None, casting: str='same_kind', order: str='K', dtype: dtype=None";

export const ufuncRows = DEFINITIONS.map((definition) => {
  const [name] = definition.names;
  return definition.inputs === 1
    ? row("maps", `${name}(x: Operand, ${OPTIONS})`, (x, ...options) =>
        callUfunc(definition, [x], options),
      )
    : row("maps", `${name}(x1: Operand, x2: Operand, ${OPTIONS})`, (a, b, ...options) =>
        callUfunc(definition, [a, b], options),
      );
});

function clip(x: Tensor, low: Operand | null, high: Operand | null): Tensor {
  const bounds = [low, high].filter((bound) => bound !== null);
  const dtype = resultType(x, ...bounds);
  // An int beyond the dtype's range bounds nothing.
  const binding = (bound: Operand | null) =>
    bound !== null &&
    !(
      typeof bound === "bigint" &&
      kindOf(dtype) === Kind.Integer &&
      wrapped(bound, dtype) !== bound
    );
  let result = cast(x, dtype);
  if (binding(low)) result = result.maximum(forCore(low as Operand, dtype));
  if (binding(high)) result = result.minimum(forCore(high as Operand, dtype));
  return ordered(result, [x, ...bounds].filter(isHandle));
}

export const isclose = (a: Operand, b: Operand, rtol: number, atol: number, equalNan: boolean) => {
  const dtype = floatingWide(resultType(a, b));
  return formulas.isclose(asTensor(a, dtype), asTensor(b, dtype), rtol, atol, equalNan);
};

function areEqual(a: Tensor, b: Tensor, equalNan: boolean): boolean {
  const equal = ufunc("equal", a, b);
  return (equalNan ? equal.logicalOr(a.isnan().logicalAnd(b.isnan())) : equal)
    .all()
    .item<boolean>();
}

const broadcasts = (a: Tensor, b: Tensor) =>
  a.shape.every(
    (size, dim) => [size, 1, undefined].includes(b.shape[b.ndim - a.ndim + dim]) || size === 1,
  );

function nanToNum(
  x: Tensor,
  copy: boolean,
  ...replacements: [number, number | null, number | null]
): Result {
  const values = formulas.nanToNum(x, ...replacements);
  return copy ? ordered(values, [x]) : numpy.writeOut(objectOf(x), values);
}

export const elementwise: Row[] = maps({
  "clip(a: Tensor, a_min|min: Operand=None, a_max|max: Operand=None, out)": clip,
  "round|around(a: Tensor, decimals: int=0, out)": (x, decimals) =>
    ordered(formulas.round(x, decimals), [x]),
});

export const elementwiseFunctions: Row[] = [
  ...ufuncRows,
  ...maps({
    "fix(x: Tensor, out)": (x) => ufunc("trunc", x),
    "divmod(x1: Operand, x2: Operand, *, out)": (a, b) =>
      tuple([ufunc("floor_divide", a, b), ufunc("remainder", a, b)]),
    "modf(x: Tensor, *, out)": (x) => {
      const value = cast(x, floating(x.dtype));
      return tuple([
        formulas.copysign(sw.where(value.isinf(), 0, formulas.frac(value)), value),
        value.trunc(),
      ]);
    },
    "ldexp(x1: Operand, x2: Tensor)": (x, power) => {
      const dtype = floating(resultType(x));
      return formulas.ldexp(asTensor(x, "float64"), power.to("float64")).to(dtype);
    },
    "sinc(x: Tensor)": (x) => formulas.sinc(cast(x, floatingWide(x.dtype))),
    "angle(z: Tensor, deg: bool=False)": (x, degrees) => {
      const turn = formulas.angle(cast(x, floating(x.dtype)));
      return degrees ? formulas.rad2deg(turn) : turn;
    },
    "isposinf(x: Tensor, out)": formulas.isposinf,
    "isneginf(x: Tensor, out)": formulas.isneginf,
    "isreal(x: Tensor)": formulas.isreal,
    "iscomplex(x: Tensor)": (x) => formulas.isreal(x).logicalNot(),
    "nan_to_num(x: Tensor, copy: bool=True, nan: float=0, posinf: float=None, neginf: float=None)":
      nanToNum,
    "isclose(a: Operand, b: Operand, rtol: float=1e-05, atol: float=1e-08, equal_nan: bool=False)":
      (a, b, ...rest) => ordered(isclose(a, b, ...rest), [a, b].filter(isHandle)),
  }),
  ...plain({
    "allclose(a: Operand, b: Operand, rtol: float=1e-05, atol: float=1e-08, equal_nan: bool=False)":
      (...args) =>
        isclose(...args)
          .all()
          .item<boolean>(),
    "array_equal(a1: Tensor, a2: Tensor, equal_nan: bool=False)": (a, b, equalNan) =>
      sameInts(a.shape, b.shape) && areEqual(a, b, equalNan),
    "array_equiv(a1: Tensor, a2: Tensor)": (a, b) => broadcasts(a, b) && areEqual(a, b, false),
    "iscomplexobj(x: Tensor)": (x) => isComplex(x.dtype),
    "isrealobj(x: Tensor)": (x) => !isComplex(x.dtype),
  }),
];
