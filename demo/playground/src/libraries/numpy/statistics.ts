// NumPy's statistics, and its calculus on sampled values.

import { PyError, valueError } from "../../python/errors.ts";
import type { Value } from "../../python/values.ts";
import { own, tuple } from "../common/call.ts";
import { asTensor, cast, isHandle, type Operand } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { isInexact } from "../common/dtypes.ts";
import { choice, refuseIf, rejectIf } from "../common/errors.ts";
import { READERS } from "../common/signature.ts";
import { computes, maps, type Row, row } from "../common/table.ts";
import {
  along,
  arranged,
  dimOf,
  dimsOf,
  range,
  sameInts,
  sliceAlong,
  withRank,
} from "../formulas/layout.ts";
import { matmul } from "../formulas/products.ts";
import * as formulas from "../formulas/statistics.ts";
import { floatingWide, promote, resultType } from "./dtypes.ts";
import { ufunc } from "./elementwise.ts";
import { concatenate } from "./joining.ts";
import { ordered, orderedAfterReducing, orderFor, withStillDims } from "./order.ts";
import type { Axes } from "./reductions.ts";

type Tensor = sw.Tensor;

const toFloat = (x: Tensor) => cast(x, floatingWide(x.dtype));

const LACKED_METHODS = [
  "inverted_cdf",
  "averaged_inverted_cdf",
  "closest_observation",
  "interpolated_inverted_cdf",
  "hazen",
  "weibull",
  "median_unbiased",
  "normal_unbiased",
];

function quantile(
  x: Tensor,
  q: Operand,
  scale: number,
  axes: Axes,
  how: string,
  keep: boolean,
  skipsNan: boolean,
): Tensor {
  const method = choice("method", how, formulas.INTERPOLATIONS, LACKED_METHODS);
  const levels = asTensor(q, "float64").div(scale);
  if (levels.lt(0).logicalOr(levels.gt(1)).any().item()) {
    throw valueError(
      `${scale === 1 ? "Quantiles" : "Percentiles"} must be in the range [0, ${scale}]`,
    );
  }
  refuseIf(x.numel === 0, "a quantile of an empty array");
  const interpolates = method === "linear" || method === "midpoint";
  const values = interpolates ? cast(x, floatingWide(resultType(x, isHandle(q) ? q : 0))) : x;
  const [lines, shape] = formulas.lines(values, dimsOf(axes, x.ndim), keep);
  return formulas.quantiles(lines, levels, method, skipsNan).reshape([...levels.shape, ...shape]);
}

const QUANTILE =
  "a: Tensor, q: Operand, axis: ints=None, out, overwrite_input: bool=False, method: str='linear', keepdims: bool=False";

const quantiles = (["", "nan"] as const).flatMap((prefix) => [
  row(
    "maps",
    `${prefix}median(a: Tensor, axis: ints=None, out, *, keepdims: bool=False)`,
    (x, axes, keep) => {
      const found = quantile(x, 0.5, 1, axes, "midpoint", keep, prefix === "nan");
      const dims = dimsOf(axes, x.ndim);
      return withStillDims(orderedAfterReducing(found, x, dims), keep ? dims : []);
    },
  ),
  ...Object.entries({ quantile: 1, percentile: 100 }).map(([name, scale]) =>
    row("maps", `${prefix}${name}(${QUANTILE})`, (x, q, axes, overwrites, method, keep) => {
      refuseIf(overwrites, "overwrite_input");
      const found = quantile(x, q, scale, axes, method, keep, prefix === "nan");
      // The forms that skip NaN go a line at a time, which leaves the levels fastest in memory.
      const byLines = prefix === "nan" && isHandle(q) && q.ndim === 1;
      const result = arranged(found, byLines ? [...range(found.ndim - 1, 1), 0] : undefined);
      return withStillDims(
        result,
        keep ? dimsOf(axes, x.ndim).map((dim) => dim + result.ndim - x.ndim) : [],
      );
    }),
  ),
]);

function average(x: Tensor, axes: Axes, given: Tensor | null, returned: boolean, keepDim: boolean) {
  const dtype = given && isInexact(x.dtype) ? promote(x.dtype, given.dtype) : floatingWide(x.dtype);
  let weights = given ? cast(given, dtype) : sw.onesLike(x, { dtype });
  if (!sameInts(weights.shape, x.shape)) {
    if (axes === null)
      throw new PyError("TypeError", "Axis must be specified when shapes of a and weights differ.");
    refuseIf(axes.length > 1, "weights over several axes");
    const dim = dimOf(axes[0], x.ndim);
    if (!sameInts(weights.shape, [x.shape[dim]]))
      throw valueError("Shape of weights must be consistent with shape of a along specified axis.");
    weights = along(weights, dim, x.ndim).expand(x.shape);
  }
  const sum = weights.sum(axes, { keepDim });
  if (given && !sum.all().item())
    throw new PyError("ZeroDivisionError", "Weights sum to zero, can't be normalized");
  const mean = cast(x, dtype).mul(weights).sum(axes, { keepDim }).div(sum);
  const result = orderedAfterReducing(mean, x, dimsOf(axes, x.ndim));
  return returned ? tuple([result, sum]) : result;
}

function variables(x: Tensor, y: Tensor | null, inRows: boolean): Tensor {
  const rows = (each: Tensor) => (inRows || each.ndim < 2 ? withRank(each, 2) : each.T);
  return concatenate([x, y].filter(isHandle).map(rows), 0, "float64");
}

function diff(
  x: Tensor,
  times: number,
  axis: number,
  before: Tensor | null,
  after: Tensor | null,
): Tensor {
  rejectIf(times < 0, `order must be non-negative but got ${times}`);
  const dim = dimOf(axis, x.ndim);
  const parts = [before, x, after]
    .filter(isHandle)
    .map((part) => (part.ndim === 0 ? part.expand(x.shape.with(dim, 1)) : part));
  const joined = parts.length > 1 ? concatenate(parts, dim) : x;
  return ordered(formulas.differences(joined, times, dim), [sliceAlong(joined, dim, times)]);
}

function gradient(y: Tensor, spacings: Value[], axes: Axes) {
  const steps = spacings.map(READERS.float);
  refuseIf(steps.includes(undefined), "gradient() with coordinates");
  const slopes = dimsOf(axes, y.ndim).map((dim, at) =>
    arranged(formulas.slopes(toFloat(y), steps[at] ?? steps[0] ?? 1, dim), orderFor("K", y)),
  );
  return slopes.length === 1 ? slopes[0] : tuple(slopes);
}

function interp(
  at: Tensor,
  knots: Tensor,
  heights: Tensor,
  left: number | null,
  right: number | null,
): Tensor {
  refuseIf(knots.numel < 2, "interp() between fewer than two points");
  if (knots.numel !== heights.numel) throw valueError("fp and xp are not of the same length.");
  const [x, xs, ys] = [at, knots, heights].map((each) => cast(each, "float64"));
  const high = sw.searchsorted(xs, x, { right: true }).clamp(1, xs.numel - 1);
  const [x0, x1, y0, y1] = [xs, ys].flatMap((each) => [each.index(high.sub(1)), each.index(high)]);
  const inside = y1.sub(y0).div(x1.sub(x0)).mul(x.sub(x0)).add(y0);
  const below = sw.where(x.lt(xs.select(0, 0)), left ?? ys.select(0, 0), inside);
  return sw.where(x.gt(xs.select(0, -1)), right ?? ys.select(0, -1), below);
}

function correlate(signal: Tensor, kernel: Tensor, mode: string): Tensor {
  rejectIf(signal.ndim > 1 || kernel.ndim > 1, "object too deep for desired array");
  rejectIf(signal.numel === 0 || kernel.numel === 0, "the arrays cannot be empty");
  const [a, v] = [signal, kernel].map((x) => cast(withRank(x, 1), resultType(signal, kernel)));
  const margin = v.numel - 1;
  const full = matmul(a.pad([[margin, margin]]).unfold(0, v.numel, 1), v.conj());
  const [short, long] = [Math.min(a.numel, v.numel), Math.max(a.numel, v.numel)];
  if (choice("mode", mode, ["full", "same", "valid"]) === "full") return full;
  if (mode === "valid") return full.narrow(0, short - 1, long - short + 1);
  return full.narrow(0, Math.floor((a.numel < v.numel ? short : short - 1) / 2), long);
}

function unwrap(phases: Tensor, axis: number, period: number): Tensor {
  const steps = formulas.differences(phases, 1, axis);
  const near = steps
    .add(period / 2)
    .remainder(period)
    .sub(period / 2);
  const wrapped = near.maskedFill(near.eq(-period / 2).logicalAnd(steps.gt(0)), period / 2);
  const corrections = wrapped
    .sub(steps)
    .maskedFill(steps.abs().lt(period / 2), 0)
    .cumsum(axis);
  return sw.cat(
    [sliceAlong(phases, axis, 0, 1), sliceAlong(phases, axis, 1).add(corrections)],
    axis,
  );
}

export const statistics: Row[] = [
  ...quantiles,
  ...maps({
    "average(a: Tensor, axis: ints=None, weights: Tensor=None, returned: bool=False, *, keepdims: bool=False)":
      average,
    "diff(a: Tensor, n: int=1, axis: int=-1, prepend: Tensor=None, append: Tensor=None)": diff,
    "gradient(f: Tensor, *varargs, axis: ints=None)": gradient,
  }),
  ...computes({
    "cov(m: Tensor, y: Tensor=None, rowvar: bool=True, bias: bool=False, ddof: int=None)": (
      x,
      y,
      inRows,
      bias,
      ddof,
    ) => own(formulas.covariance(variables(x, y, inRows), ddof ?? Number(!bias)).squeeze()),
    "corrcoef(x: Tensor, y: Tensor=None, rowvar: bool=True)": (...args) =>
      formulas.correlation(variables(...args)).squeeze(),
    "ediff1d(ary: Tensor, to_end: Tensor=None, to_begin: Tensor=None)": (x, after, before) =>
      concatenate(
        [before, formulas.differences(x.flatten(), 1, 0), after].filter(isHandle),
        null,
        x.dtype,
      ),
    "polyval(p: Tensor, x: Tensor)": (coefficients, x) =>
      coefficients
        .unbind()
        .reduce((sum, next) => ufunc("add", ufunc("multiply", sum, x), next), sw.zerosLike(x)),
    "trapezoid(y: Tensor, x: Tensor=None, dx: float=1, axis: int=-1)": (y, x, dx, axis) =>
      formulas.trapezoids(toFloat(y), x, dx, axis).sum(axis),
    "interp(x: Tensor, xp: Tensor, fp: Tensor, left: float=None, right: float=None)": interp,
    "correlate(a: Tensor, v: Tensor, mode: str='valid')": correlate,
    "convolve(a: Tensor, v: Tensor, mode: str='full')": (a, v, mode) => {
      const [long, short] = v.numel > a.numel ? [v, a] : [a, v];
      return correlate(long, withRank(short, 1).flip(0).conj(), mode);
    },
    "unwrap(p: Tensor, *, axis: int=-1)": (phases, axis) =>
      unwrap(toFloat(phases), axis, 2 * Math.PI),
  }),
];
