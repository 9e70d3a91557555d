// PyTorch's reductions, statistics and orderings.

import { runtimeError, unsupported } from "../../python/errors.ts";
import { repr } from "../../python/format.ts";
import { float, listOf, type Value } from "../../python/values.ts";
import { current, own, tuple } from "../common/call.ts";
import { asTensor, cast, isHandle, type Operand } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { Kind, kindOf, promote } from "../common/dtypes.ts";
import { choice, refuseIf, reworded } from "../common/errors.ts";
import { computes, maps, plain, type Row, row } from "../common/table.ts";
import { logaddexp } from "../formulas/elementwise.ts";
import { upperMask } from "../formulas/joining.ts";
import {
  along,
  arranged,
  dimOf,
  dimsOf,
  orderOf,
  otherDims,
  positions,
  range,
  sizeOf,
  unsaved,
  withRank,
} from "../formulas/layout.ts";
import * as statistics from "../formulas/statistics.ts";
import { noteTies } from "../formulas/ties.ts";
import { floating, resultType } from "./dtypes.ts";
import { inPlace, isclose, promoted } from "./elementwise.ts";
import { several, withOut } from "./library.ts";
import { floatSums } from "./print.ts";

type Tensor = sw.Tensor;
type Dims = number[] | null;

const toFloat = (x: Tensor) => cast(x, floating(x.dtype));

function total(
  op: "sum" | "mean" | "prod",
  x: Tensor,
  dims: Dims,
  keepDim: boolean,
  dtype: sw.DType | null,
) {
  if (dims) current.name = `${op[0].toUpperCase()}${op.slice(1)}1`;
  const result = cast(cast(x, dtype)[op](dims, { keepDim }), dtype);
  if (op === "sum" && kindOf(x.dtype) === Kind.Float) floatSums.add(result);
  return result;
}

function extreme(op: "max" | "min", x: Tensor): Tensor {
  current.name = op === "max" ? "Max1" : "Min1";
  if (x.numel > 0) return x[`a${op}`]();
  throw runtimeError(
    `${op}(): Expected reduction dim to be specified for input.numel() == 0. Specify the reduction dim with the 'dim' argument.`,
  );
}

function spread(
  op: "var" | "std",
  x: Tensor,
  dims: Dims,
  unbiased: boolean,
  keepDim: boolean,
  given: number | null,
) {
  return x[op](dims, { correction: given ?? Number(unbiased), keepDim });
}

export function norm(
  x: Tensor,
  order: Value,
  dims: Dims,
  keepDim: boolean,
  dtype: sw.DType | null,
) {
  if (typeof order === "string" && order !== "fro") throw unsupported(`the norm ${repr(order)}`);
  const p = order === null || order === "fro" ? 2 : float(order);
  return cast(x, dtype).norm(dims, { p, keepDim });
}

/** The element of each sorted line at the place that `placeIn` gives. */
function picked(x: Tensor, dim: number, keepDim: boolean, placeIn: (sorted: Tensor) => Tensor) {
  const sorted = x.sort(dim);
  const indices = sorted.indices.gather(dim, placeIn(sorted.values));
  const shaped = (part: Tensor) => (keepDim ? part : part.squeeze(dim));
  return { values: shaped(unsaved(x).gather(dim, indices)), indices: shaped(indices) };
}

/** The lower middle. A NaN is the answer unless it is skipped, and NaNs are sorted last. */
function median(x: Tensor, dim: number, keepDim: boolean, skipsNan: boolean) {
  refuseIf(x.ndim === 0 || x.numel === 0, "a median along no elements");
  return picked(x, dim, keepDim, (sorted) => {
    const count = statistics.countNumbers(sorted, [dim], true);
    const middle = count.sub(1).clamp(0, null).floorDivide(2);
    return skipsNan ? middle : sw.where(count.lt(sizeOf(x, dim)), count, middle);
  });
}

function quantile(
  x: Tensor,
  q: Operand,
  dim: number | null,
  keep: boolean,
  how: string,
  skipsNan: boolean,
) {
  if (x.dtype !== "float32" && x.dtype !== "float64")
    throw runtimeError("quantile() input tensor must be either float or double dtype");
  const levels = asTensor(q, x.dtype);
  if (levels.lt(0).logicalOr(levels.gt(1)).any().item()) {
    throw reworded(runtimeError("quantile() q must be in the range [0, 1]"));
  }
  const [lines, shape] = statistics.lines(x, dimsOf(dim === null ? null : [dim], x.ndim), keep);
  const method = choice("interpolation", how, statistics.INTERPOLATIONS);
  const found = statistics
    .quantiles(lines, levels, method, skipsNan)
    .reshape([...levels.shape, ...shape]);
  // PyTorch computes with the levels last, and then moves them to the front.
  return levels.ndim === 0 ? found : own(arranged(found, [...range(shape.length, 1), 0]));
}

function runningExtreme(op: "maximum" | "minimum", x: Tensor, dim: number) {
  const best = statistics.scan(x.detach(), dim, (a, b) => a[op](b));
  const places = along(positions(sizeOf(x, dim)), dimOf(dim, x.ndim), x.ndim);
  const records = sw.where(x.eq(best).logicalOr(x.isnan()), places, 0);
  const indices = statistics.scan(records, dim, (a, b) => a.maximum(b));
  return { values: x.gather(dim, indices), indices };
}

type Groups = { values: Tensor; inverse: Tensor; counts: Tensor };

function grouped(
  x: Tensor,
  dim: number | null,
  inverse: boolean,
  counts: boolean,
  group: (rows: Tensor) => Groups,
) {
  const found = group(dim === null ? x.flatten() : x.movedim(dim, 0));
  const values = dim === null ? found.values : own(found.values.movedim(0, dim));
  if (!inverse && !counts) return values;
  const places = dim === null ? found.inverse.view(x.shape) : found.inverse;
  return tuple([values, ...(inverse ? [places] : []), ...(counts ? [found.counts] : [])]);
}

function searchsorted(sorted: Tensor, values: Operand, int32: boolean, right: boolean): Tensor {
  const dtype = resultType(sorted, values);
  const places = sw.searchsorted(cast(sorted, dtype), asTensor(values, dtype), { right });
  return cast(places, int32 ? "int32" : null);
}

function histc(x: Tensor, bins: number, low: number, high: number): Tensor {
  const ends = low === high ? [x.amin().item(), x.amax().item()] : [low, high];
  const margin = ends[0] === ends[1] ? 1 : 0;
  const edges = sw.linspace(ends[0] - margin, ends[1] + margin, bins + 1, { dtype: x.dtype });
  return statistics.histogram(x.detach().flatten(), edges, null).to(x.dtype);
}

const keepingByte = (result: Tensor, x: Tensor) =>
  cast(result, x.dtype === "uint8" ? "uint8" : null);

const pairs = (["max", "min"] as const).flatMap((op) => [
  row("computes", `${op}(input: Tensor)`, (x) => extreme(op, x)),
  row("maps", `${op}(input: Tensor, other: Tensor)`, (a, b) => {
    current.name = `${op}imum`;
    return promoted((x, y) => x[`${op}imum`](y))(a, b);
  }),
  row("computes", `${op}(input: Tensor, dim: int, keepdim: bool=False)`, (x, dim, keepDim) =>
    several(op, { ...x[op](dim, { keepDim }) }),
  ),
  row(
    "computes",
    `a${op}(input: Tensor, dim: ints=None, keepdim: bool=False)`,
    (x, dims, keepDim) => x[`a${op}`](dims, { keepDim }),
  ),
  row(
    "computes",
    `arg${op}(input: Tensor, dim: int=None, keepdim: bool=False)`,
    (x, dim, keepDim) => x[`arg${op}`](dim, { keepDim }),
  ),
  row("computes", `cum${op}(input: Tensor, dim: int)`, (x, dim) =>
    several(`cum${op}`, runningExtreme(`${op}imum`, x, dim)),
  ),
]);

const totals = (["sum", "mean", "prod"] as const).map((op) =>
  row(
    "computes",
    `${op}(input: Tensor, dim: ints=None, keepdim: bool=False, *, dtype: dtype=None)`,
    (...args) => total(op, ...args),
  ),
);

const SPREAD =
  "(input: Tensor, dim: ints=None, unbiased: bool=True, keepdim: bool=False, *, correction: float=None)";

const spreads = (["var", "std"] as const).flatMap((op) => [
  row("computes", `${op}${SPREAD}`, (...args) => spread(op, ...args)),
  row("computes", `${op}(input: Tensor, unbiased: bool)`, (x, unbiased) =>
    spread(op, x, null, unbiased, false, null),
  ),
  row("computes", `${op}_mean${SPREAD}`, (x, dims, unbiased, keepDim, correction) =>
    tuple([spread(op, x, dims, unbiased, keepDim, correction), x.mean(dims, { keepDim })]),
  ),
]);

const skippingNan = [false, true].flatMap((skips) => {
  const name = skips ? "nanmedian" : "median";
  return [
    row("computes", `${name}(input: Tensor)`, (x) => median(x.flatten(), 0, false, skips).values),
    row("computes", `${name}(input: Tensor, dim: int, keepdim: bool=False)`, (...args) =>
      several(name, median(...args, skips)),
    ),
    row(
      "computes",
      `${skips ? "nan" : ""}quantile(input: Tensor, q: Operand, dim: int=None, keepdim: bool=False, *, interpolation: str='linear')`,
      (...args) => quantile(...args, skips),
    ),
  ];
});

const running = computes({
  "cumsum(input: Tensor, dim: int, *, dtype: dtype=None)": (x, dim, dtype) =>
    cast(cast(x, dtype).cumsum(dim), dtype),
  "cumprod(input: Tensor, dim: int, *, dtype: dtype=None)": (x, dim, dtype) =>
    cast(cast(x, dtype).cumprod(dim), dtype),
});

export const softmaxes = computes({
  "softmax(input: Tensor, dim: int, dtype: dtype=None)": (x, dim, dtype) =>
    cast(x, dtype).softmax(dim),
  "log_softmax(input: Tensor, dim: int, dtype: dtype=None)": (x, dim, dtype) =>
    cast(x, dtype).logSoftmax(dim),
});

/** The least of the commonest values of each line, at the last place where it occurs. */
function mode(x: Tensor, dim: number, keepDim: boolean) {
  const placeIn = (sorted: Tensor) => {
    const lines = sorted.detach().movedim(dim, -1);
    const ends = sw.searchsorted(lines, lines, { right: true });
    const longest = ends.sub(sw.searchsorted(lines, lines)).argmax(-1, { keepDim: true });
    return ends.gather(-1, longest).sub(1).movedim(-1, dim);
  };
  return several("mode", picked(x, dim, keepDim, placeIn));
}

function renorm(x: Tensor, order: number, dim: number, most: number): Tensor {
  const norms = x.norm(otherDims(x.ndim, [dimOf(dim, x.ndim)]), { p: order, keepDim: true });
  return x.mul(sw.where(norms.gt(most), norms.add(1e-7).reciprocal().mul(most), 1));
}

const others = computes({
  "mode(input: Tensor, dim: int=-1, keepdim: bool=False)": mode,
  "renorm(input: Tensor, p: float, dim: int, maxnorm: float)": renorm,
  "gradient(input: Tensor, *, spacing: float=1, dim: ints=None)": (x, spacing, dims) =>
    tuple(dimsOf(dims, x.ndim).map((dim) => statistics.slopes(toFloat(x), spacing, dim))),
  "any(input: Tensor, dim: ints=None, keepdim: bool=False)": (x, dims, keepDim) =>
    keepingByte(x.any(dims, { keepDim }), x),
  "all(input: Tensor, dim: ints=None, keepdim: bool=False)": (x, dims, keepDim) =>
    keepingByte(x.all(dims, { keepDim }), x),
  "aminmax(input: Tensor, *, dim: int=None, keepdim: bool=False)": (x, dim, keepDim) =>
    several("aminmax", { min: x.amin(dim, { keepDim }), max: x.amax(dim, { keepDim }) }),
  "count_nonzero(input: Tensor, dim: ints=None)": (x, dims) => x.ne(0).sum(dims),
  "nansum(input: Tensor, dim: ints=None, keepdim: bool=False, *, dtype: dtype=None)": (
    x,
    ...rest
  ) => total("sum", statistics.withoutNan(x, 0), ...rest),
  "nanmean(input: Tensor, dim: ints=None, keepdim: bool=False)": (x, dims, keepDim) =>
    statistics.nanMean(x, dimsOf(dims, x.ndim), keepDim),
  "logsumexp(input: Tensor, dim: ints, keepdim: bool=False)": (x, dims, keepDim) =>
    toFloat(x).logsumexp(dims, { keepDim }),
  "logcumsumexp(input: Tensor, dim: int)": (x, dim) => statistics.scan(x, dim, logaddexp),
  "norm(input: Tensor, p='fro', dim: ints=None, keepdim: bool=False, *, dtype: dtype=None)": norm,
  "dist(input: Tensor, other: Tensor, p=2)": (a, b, order) =>
    norm(a.sub(b), order, null, false, null),
  "cdist(x1: Tensor, x2: Tensor, p=2.0)": (a, b, order) =>
    norm(a.unsqueeze(-2).sub(b.unsqueeze(-3)), order, [-1], false, null),
  "trace(input: Tensor)": (x) => {
    if (x.ndim === 2) return x.diagonal().sum();
    throw runtimeError(`trace: expected a matrix, but got tensor with dim ${x.ndim}`);
  },
  "trapezoid|trapz(y: Tensor, x: Tensor=None, *, dx: float=1, dim: int=-1)": (y, x, dx, dim) =>
    statistics.trapezoids(toFloat(y), x, dx, dim).sum(dim),
  "cumulative_trapezoid(y: Tensor, x: Tensor=None, *, dx: float=1, dim: int=-1)": (y, x, dx, dim) =>
    statistics.trapezoids(toFloat(y), x, dx, dim).cumsum(dim),
  "cov(input: Tensor, *, correction: int=1)": (x, correction) =>
    statistics.covariance(withRank(toFloat(x), 2), correction).squeeze(),
  "corrcoef(input: Tensor)": (x) => statistics.correlation(withRank(toFloat(x), 2)).squeeze(),
  "bincount(input: Tensor, weights: Tensor=None, minlength: int=0)": (x, weights, minLength) =>
    x.bincount(weights ? { weights, minLength } : { minLength }),
  "histogram(input: Tensor, bins: int=100, *, range=None)": (x, count, limits) => {
    const ends = limits === null ? null : listOf(limits).map(float);
    const edges = sw.linspace(...statistics.binLimits(x, ends), count + 1, { dtype: x.dtype });
    return several("histogram", {
      hist: statistics.histogram(x.flatten(), edges, null).to(x.dtype),
      bin_edges: edges,
    });
  },
  "pdist(input: Tensor, p=2)": (x, order) => {
    const [first, second] = upperMask(x.shape[0], x.shape[0], 1).nonzero().unbind(1);
    return norm(x.indexSelect(0, first).sub(x.indexSelect(0, second)), order, [1], false, null);
  },
  "histc(input: Tensor, bins: int=100, min: float=0, max: float=0)": histc,
  "topk(input: Tensor, k: int, dim: int=-1, largest: bool=True, sorted: bool=True)": (
    x,
    count,
    dim,
    largest,
    sorted,
  ) => {
    const best = x.topk(count, dim, { largest });
    const withNext = x.detach().topk(Math.min(count + 1, x.shape.at(dim) ?? 1), dim, { largest });
    noteTies(withNext.values, dim, !sorted);
    return several("topk", { ...best });
  },
  "kthvalue(input: Tensor, k: int, dim: int=-1, keepdim: bool=False)": (x, k, dim, keepDim) => {
    if (k < 1 || k > sizeOf(x, dim))
      throw runtimeError(
        `kthvalue(): selected number k out of range for dimension ${dimOf(dim, x.ndim)}`,
      );
    const placeIn = (sorted: Tensor) => {
      noteTies(sorted, dim);
      return sw.full(x.shape.with(dim, 1), k - 1, { dtype: "int64" });
    };
    return several("kthvalue", picked(x, dim, keepDim, placeIn));
  },
  "unique(input: Tensor, sorted: bool=True, return_inverse: bool=False, return_counts: bool=False, dim: int=None)":
    (x, _sorted, inverse, counts, dim) =>
      grouped(x, dim, inverse, counts, (rows) =>
        dim === null ? rows.unique() : statistics.distinct(rows),
      ),
  "unique_consecutive(input: Tensor, return_inverse: bool=False, return_counts: bool=False, dim: int=None)":
    (x, inverse, counts, dim) =>
      grouped(x, dim, inverse, counts, (rows) => {
        const runs = statistics.runs(rows);
        return { ...runs, values: rows.indexSelect(0, runs.starts) };
      }),
  "searchsorted(sorted_sequence: Tensor, input: Operand, *, out_int32: bool=False, right: bool=False, side: str=None, sorter: Tensor=None)":
    (sorted, values, int32, right, side, order) =>
      searchsorted(
        order ? sorted.gather(-1, order) : sorted,
        values,
        int32,
        right || side === "right",
      ),
  "bucketize(input: Operand, boundaries: Tensor, *, out_int32: bool=False, right: bool=False)": (
    values,
    sorted,
    ...rest
  ) => searchsorted(sorted, values, ...rest),
  "isin(elements: Operand, test_elements: Operand, *, invert: bool=False, assume_unique: bool=False)":
    (a, b, invert) => {
      const dtype = promote(resultType(a), resultType(b));
      return statistics.isIn(asTensor(a, dtype), asTensor(b, dtype)).ne(invert);
    },
});

/** A sorted tensor keeps the dim order of its source. */
const like = (x: Tensor, sorted: Tensor) =>
  arranged(sorted, x.isContiguous() ? undefined : orderOf(x));

/** PyTorch's sort is stable up to this length, even when it is not asked to be. */
const ALWAYS_STABLE = 16;

function sorted(x: Tensor, dim: number, descending: boolean, stable: boolean) {
  const result = x.sort(dim, { descending });
  if (!stable && (x.shape.at(dim) ?? 1) > ALWAYS_STABLE) noteTies(result.values, dim);
  return result;
}

const keepingOrder = maps({
  "diff(input: Tensor, n: int=1, dim: int=-1, prepend: Tensor=None, append: Tensor=None)": (
    x,
    times,
    dim,
    before,
    after,
  ) =>
    statistics.differences(
      before || after ? sw.cat([before, x, after].filter(isHandle), dim) : x,
      times,
      dim,
    ),
  "sort(input: Tensor, dim: int=-1, descending: bool=False, *, stable: bool=False)": (
    x,
    dim,
    descending,
    stable,
  ) => {
    const { values, indices } = sorted(x, dim, descending, stable);
    return several("sort", { values: like(x, values), indices: like(x, indices) });
  },
  "argsort(input: Tensor, dim: int=-1, descending: bool=False, *, stable: bool=False)": (
    x,
    dim,
    descending,
    stable,
  ) => like(x, sorted(x, dim, descending, stable).indices),
  "msort(input: Tensor)": (x) => like(x, x.sort(0).values),
});

export const reductions: Row[] = [
  ...withOut([
    ...totals,
    ...pairs,
    ...spreads,
    ...skippingNan,
    ...running,
    ...others,
    ...keepingOrder,
  ]),
  ...inPlace(running),
  ...softmaxes,
  ...plain({
    "equal(input: Tensor, other: Tensor)": (a, b) => a.equal(b),
    "allclose(input: Tensor, other: Tensor, rtol: float=1e-05, atol: float=1e-08, equal_nan: bool=False)":
      (...args) =>
        isclose(...args)
          .all()
          .item<boolean>(),
  }),
];
