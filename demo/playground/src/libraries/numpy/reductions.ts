// NumPy's reductions and running totals, with their forms that skip NaN.

import { valueError } from "../../python/errors.ts";
import { asTensor, cast, type Operand } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { isInexact, isUnsigned } from "../common/dtypes.ts";
import { refuseIf } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { computes, maps, type Row, row } from "../common/table.ts";
import { arranged, dimsOf, filled } from "../formulas/layout.ts";
import * as statistics from "../formulas/statistics.ts";
import { floatingWide } from "./dtypes.ts";
import { alongAxis } from "./indexing.ts";
import { commonOrder, orderedAfterReducing } from "./order.ts";

type Tensor = sw.Tensor;
export type Axes = number[] | null;

/** Runs a reduction over `axes`. An empty tuple of them reduces nothing, which the core has no way to say. */
export function reduce(
  x: Tensor,
  axes: Axes,
  keepDim: boolean,
  fold: (x: Tensor, dims: number[], keepDim: boolean) => Tensor,
) {
  const dims = dimsOf(axes, x.ndim);
  if (new Set(dims).size < dims.length) throw valueError("duplicate value in 'axis'");
  const result = dims.length > 0 ? fold(x, dims, keepDim) : fold(x.unsqueeze(-1), [x.ndim], false);
  return orderedAfterReducing(result, x, dims);
}

/** Sums and products of small integers are of 64 bits. */
export const accumulator = (dtype: sw.DType): sw.DType =>
  isInexact(dtype) ? dtype : isUnsigned(dtype) ? "uint64" : "int64";

const masked = (x: Tensor, mask: Tensor | null, instead: Operand) =>
  mask ? sw.where(mask, x, asTensor(instead, x.dtype)) : x;

export function total(
  op: "sum" | "prod",
  x: Tensor,
  axes: Axes,
  wanted: sw.DType | null,
  keep: boolean,
  initial: Operand | null = null,
  mask: Tensor | null = null,
) {
  const dtype = wanted ?? accumulator(x.dtype);
  const terms = masked(cast(x, wanted), mask, op === "sum" ? 0n : 1n);
  return reduce(terms, axes, keep, (each, dims, keepDim) => {
    const result = cast(each[op](dims, { keepDim }), dtype);
    return initial === null
      ? result
      : result[op === "sum" ? "add" : "mul"](asTensor(initial, dtype));
  });
}

export function extreme(
  op: "max" | "min",
  x: Tensor,
  axes: Axes,
  keep: boolean,
  initial: Operand | null = null,
  mask: Tensor | null = null,
) {
  if (mask && initial === null) {
    throw valueError(
      `reduction operation '${op}imum' does not have an identity, so to use a where mask one has to specify 'initial'`,
    );
  }
  return reduce(masked(x, mask, initial ?? 0n), axes, keep, (each, dims, keepDim) => {
    const isEmpty = dims.some((dim) => each.shape[dim] === 0);
    if (initial === null && isEmpty)
      throw valueError(`zero-size array to reduction operation ${op}imum which has no identity`);
    if (initial === null) return each[`a${op}`](dims, { keepDim });
    const start = asTensor(initial, x.dtype);
    return isEmpty
      ? start.expand(each.sum(dims, { keepDim }).shape)
      : each[`a${op}`](dims, { keepDim })[`${op}imum`](start);
  });
}

/** The values to average, with NaN where `mask` leaves one out. */
const averaged = (x: Tensor, dtype: sw.DType | null, mask: Tensor | null) =>
  masked(cast(x, floatingWide(dtype ?? x.dtype)), mask, NaN);

function mean(
  x: Tensor,
  axes: Axes,
  dtype: sw.DType | null,
  keep: boolean,
  mask: Tensor | null,
  skipsNan: boolean,
) {
  return reduce(averaged(x, dtype, mask), axes, keep, (each, dims, keepDim) =>
    cast(
      skipsNan || mask ? statistics.nanMean(each, dims, keepDim) : each.mean(dims, { keepDim }),
      dtype,
    ),
  );
}

function variance(
  x: Tensor,
  axes: Axes,
  dtype: sw.DType | null,
  correction: number,
  keep: boolean,
  mask: Tensor | null,
  skipsNan: boolean,
) {
  refuseIf(dtype && !isInexact(dtype), `a variance in ${dtype}`);
  return reduce(averaged(x, dtype, mask), axes, keep, (each, dims, keepDim) =>
    skipsNan || mask
      ? statistics.nanVariance(each, dims, keepDim, correction)
      : each.var(dims, { correction, keepDim }),
  );
}

function place(op: "argmax" | "argmin", x: Tensor, axis: number | null, keepDim: boolean): Tensor {
  const [values, dim] = alongAxis(x.dtype === "bool" ? x.to("uint8") : x, axis);
  if (values.shape[dim] === 0) throw valueError(`attempt to get ${op} of an empty sequence`);
  const found = values[op](dim, { keepDim });
  return axis === null && keepDim ? found.view(filled(x.ndim, 1)) : found;
}

function nanPlace(
  op: "argmax" | "argmin",
  x: Tensor,
  axis: number | null,
  keepDim: boolean,
): Tensor {
  if (x.isnan().all(axis).any().item()) throw valueError("All-NaN slice encountered");
  return place(op, statistics.withoutNan(x, op === "argmax" ? -Infinity : Infinity), axis, keepDim);
}

function nanExtreme(op: "max" | "min", x: Tensor, axes: Axes, keepDim: boolean): Tensor {
  const found = extreme(
    op,
    statistics.withoutNan(x, op === "max" ? -Infinity : Infinity),
    axes,
    keepDim,
  );
  return isInexact(x.dtype) ? found.maskedFill(x.isnan().all(axes, { keepDim }), NaN) : found;
}

export function running(
  op: "cumsum" | "cumprod",
  array: Tensor,
  axis: number | null,
  dtype: sw.DType | null,
): Tensor {
  const [x, dim] = alongAxis(array, axis);
  // NumPy rounds after each term, where the core keeps a wider total.
  const isNarrow = (dtype ?? x.dtype) === "float16" || (dtype ?? x.dtype) === "float32";
  if (isNarrow && x.shape[dim] > 2) session.note(notes.rounding);
  return arranged(
    cast(cast(x, dtype)[op](dim), dtype ?? accumulator(x.dtype)),
    commonOrder([x], x.ndim),
  );
}

export const logical = (
  op: "any" | "all",
  x: Tensor,
  axes: Axes,
  keep: boolean,
  mask: Tensor | null = null,
) =>
  reduce(masked(x, mask, op === "all"), axes, keep, (each, dims, keepDim) =>
    each[op](dims, { keepDim }),
  );

const AXES = "a: Tensor, axis: axes=None";
const REST = "keepdims: bool=False, initial: Operand=None, where: Tensor=None";
const MEAN =
  `${AXES}, dtype: dtype=None, out, keepdims: bool=False, *, where: Tensor=None` as const;
const SPREAD =
  `${AXES}, dtype: dtype=None, out, ddof|correction: float=0, keepdims: bool=False, *, where: Tensor=None` as const;
const RUNNING = "a: Tensor, axis: int=None, dtype: dtype=None, out";
const PLACE = "a: Tensor, axis: int=None, out, *, keepdims: bool=False";

const totals = (["sum", "prod"] as const).flatMap((op) => {
  const neutral = Number(op === "prod");
  return [
    row("maps", `${op}(${AXES}, dtype: dtype=None, out, ${REST})`, (...args) => total(op, ...args)),
    row("maps", `nan${op}(${AXES}, dtype: dtype=None, out, ${REST})`, (x, ...rest) =>
      total(op, statistics.withoutNan(x, neutral), ...rest),
    ),
    row("maps", `cum${op}(${RUNNING})`, (...args) => running(`cum${op}`, ...args)),
    row("maps", `nancum${op}(${RUNNING})`, (x, ...rest) =>
      running(`cum${op}`, statistics.withoutNan(x, neutral), ...rest),
    ),
    row(
      "maps",
      `cumulative_${op}(x: Tensor, *, axis: int=None, dtype: dtype=None, out)`,
      (...args) => running(`cum${op}`, ...args),
    ),
  ];
});

const extremes = (["max", "min"] as const).flatMap((op) => [
  row("maps", `${op}|a${op}(${AXES}, out, ${REST})`, (...args) => extreme(op, ...args)),
  row("maps", `nan${op}(${AXES}, out, keepdims: bool=False)`, (...args) => nanExtreme(op, ...args)),
  row("computes", `arg${op}(${PLACE})`, (...args) => place(`arg${op}`, ...args)),
  row("computes", `nanarg${op}(${PLACE})`, (...args) => nanPlace(`arg${op}`, ...args)),
]);

const moments = (["", "nan"] as const).flatMap((prefix) => [
  row("maps", `${prefix}mean(${MEAN})`, (...args) => mean(...args, prefix === "nan")),
  row("maps", `${prefix}var(${SPREAD})`, (...args) => variance(...args, prefix === "nan")),
  row("maps", `${prefix}std(${SPREAD})`, (...args) => variance(...args, prefix === "nan").sqrt()),
]);

export const reductions: Row[] = [
  ...totals,
  ...extremes,
  ...moments,
  ...(["any", "all"] as const).map((op) =>
    row("maps", `${op}(${AXES}, out, keepdims: bool=False, *, where: Tensor=None)`, (...args) =>
      logical(op, ...args),
    ),
  ),
  ...maps({
    "ptp(a: Tensor, axis: axes=None, out, keepdims: bool=False)": (...args) =>
      extreme("max", ...args).sub(extreme("min", ...args)),
    "count_nonzero(a: Tensor, axis: ints=None, *, keepdims: bool=False)": (x, axes, keep) =>
      total("sum", x.ne(0), axes, null, keep),
  }),
  ...computes({
    "trace(a: Tensor, offset: int=0, axis1: int=0, axis2: int=1, dtype: dtype=None, out)": (
      x,
      offset,
      first,
      second,
      dtype,
    ) => total("sum", x.diagonal(offset, first, second), [-1], dtype, false),
  }),
];
