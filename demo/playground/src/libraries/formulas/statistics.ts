// Reductions and statistics that the core lacks, as formulas over its ops.
import * as sw from "../common/core.ts";
import { isInexact } from "../common/dtypes.ts";
import { dimOf, otherDims, positions, product, sizeOf, sliceAlong, withRank } from "./layout.ts";

type Tensor = sw.Tensor;

/** `x` with `dims` merged into one last dim, and the shape that a reduction of it should have. */
export function lines(x: Tensor, dims: number[], keep: boolean): [Tensor, number[]] {
  const others = otherDims(x.ndim, dims);
  const outer = others.map((dim) => x.shape[dim]);
  const length = product(dims.map((dim) => x.shape[dim]));
  const kept = x.shape.map((size, dim) => (dims.includes(dim) ? 1 : size));
  return [x.permute([...others, ...dims]).reshape([...outer, length]), keep ? kept : outer];
}

export const withoutNan = (x: Tensor, instead: number) =>
  isInexact(x.dtype) ? sw.where(x.isnan(), instead, x) : x;

export const countNumbers = (x: Tensor, dims: number[], keepDim: boolean) =>
  x.isnan().logicalNot().sum(dims, { keepDim });

export const nanMean = (x: Tensor, dims: number[], keepDim: boolean) =>
  withoutNan(x, 0)
    .sum(dims, { keepDim })
    .div(countNumbers(x, dims, keepDim));

export function nanVariance(x: Tensor, dims: number[], keepDim: boolean, correction: number) {
  const squares = withoutNan(
    x
      .sub(nanMean(x, dims, true))
      .abs()
      .square(),
    0,
  );
  const count = countNumbers(x, dims, keepDim).to(squares.dtype).sub(correction);
  return sw.where(count.gt(0), squares.sum(dims, { keepDim }).div(count), NaN);
}

export const INTERPOLATIONS = ["linear", "lower", "higher", "midpoint", "nearest"] as const;

/**
 * The quantiles `q` of each line along the last dim, which they replace at the front.
 * A NaN makes its line NaN, unless `skipsNan`.
 */
export function quantiles(
  x: Tensor,
  q: Tensor,
  method: (typeof INTERPOLATIONS)[number],
  skipsNan: boolean,
): Tensor {
  const { values } = x.sort(-1);
  const count = countNumbers(x, [-1], true);
  const rank = count.sub(1).clamp(0, null).to(q.dtype).mul(q.flatten());
  const at = (place: Tensor) => values.gather(-1, place.to("int64"));
  const [low, high] = [at(rank.floor()), at(rank.ceil())];
  const weight = method === "midpoint" ? sw.fullLike(rank, 0.5) : rank.sub(rank.floor());
  let found = method === "lower" ? low : method === "higher" ? high : at(rank.round());
  if (method === "linear" || method === "midpoint") found = lerp(low, high, weight.to(x.dtype));
  if (!skipsNan && isInexact(x.dtype)) found = sw.where(count.lt(sizeOf(x, -1)), NaN, found);
  return found.movedim(-1, 0).reshape([...q.shape, ...x.shape.slice(0, -1)]);
}

/** It starts from the nearer end, so that both ends are exact. */
export function lerp(start: Tensor, end: Tensor, weight: Tensor): Tensor {
  const span = end.sub(start);
  const fromEnd = end.sub(span.mul(weight.neg().add(1)));
  return sw.where(weight.lt(0.5), start.add(span.mul(weight)), fromEnd);
}

export function differences(x: Tensor, times: number, dim: number): Tensor {
  if (times <= 0 || sizeOf(x, dim) === 0) return x;
  const [later, earlier] = [sliceAlong(x, dim, 1), sliceAlong(x, dim, null, -1)];
  return differences(x.dtype === "bool" ? later.ne(earlier) : later.sub(earlier), times - 1, dim);
}

/** The running result of an associative `combine` along a dim, in doubling steps. */
export function scan(x: Tensor, dim: number, combine: (a: Tensor, b: Tensor) => Tensor): Tensor {
  let total = x;
  for (let step = 1; step < sizeOf(x, dim); step *= 2) {
    const combined = combine(sliceAlong(total, dim, null, -step), sliceAlong(total, dim, step));
    total = sw.cat([sliceAlong(total, dim, null, step), combined], dim);
  }
  return total;
}

/** The area of each trapezoid under `y`, whose widths are one number or lie along `dim`. */
export function trapezoids(y: Tensor, x: Tensor | null, dx: number, dim: number): Tensor {
  const heights = sliceAlong(y, dim, 1).add(sliceAlong(y, dim, null, -1));
  if (!x) return heights.mul(dx).div(2);
  const fromEnd = dimOf(dim, y.ndim) - y.ndim;
  const places = x.ndim === 1 ? withRank(x, y.ndim).movedim(-1, fromEnd) : x;
  return differences(places, 1, fromEnd).mul(heights).div(2);
}

/** Central differences along a dim, and one-sided ones at its ends. */
export function slopes(y: Tensor, spacing: number, dim: number): Tensor {
  const part = (...bounds: (number | null)[]) => sliceAlong(y, dim, ...bounds);
  const inner = part(2).sub(part(null, -2)).div(2);
  return sw.cat([part(1, 2).sub(part(0, 1)), inner, part(-1).sub(part(-2, -1))], dim).div(spacing);
}

/** The covariances of the rows of a matrix. */
export function covariance(rows: Tensor, correction: number): Tensor {
  const centred = rows.sub(rows.mean(1, { keepDim: true }));
  return centred.matmul(centred.T).mul(1 / Math.max(0, rows.shape[1] - correction));
}

export function correlation(rows: Tensor): Tensor {
  const covariances = covariance(rows, 1);
  const deviations = covariances.diagonal().sqrt();
  return covariances.div(deviations.unsqueeze(1)).div(deviations).clamp(-1, 1);
}

export function isIn(elements: Tensor, tested: Tensor): Tensor {
  if (tested.numel === 0) return sw.zeros(elements.shape, { dtype: "bool" });
  const { values } = tested.flatten().sort();
  const places = sw.searchsorted(values, elements).clamp(null, tested.numel - 1);
  return values.index(places).eq(elements);
}

/** The order that sorts by the last key, then by the one before it, and so on. */
export function lexicalOrder(keys: Tensor[], length: number): Tensor {
  return keys.reduce((order, key) => order.index(key.index(order).argsort()), positions(length));
}

/** The runs of equal slices along dim 0: where each starts, its length, and each slice's run. */
export function runs(x: Tensor) {
  const [length] = x.shape;
  const rows = x.reshape([length, product(x.shape.slice(1))]);
  const changes = rows.slice("1:").ne(rows.slice(":-1")).any(1);
  const isStart = sw.cat([sw.ones([Math.min(1, length)], { dtype: "bool" }), changes]);
  const inverse = isStart.cumsum(0).sub(1);
  return { starts: isStart.nonzero().flatten(), counts: inverse.bincount(), inverse };
}

/** The distinct slices along dim 0, sorted, with where each first occurs. */
export function distinct(x: Tensor) {
  const [length] = x.shape;
  const columns = x.reshape([length, product(x.shape.slice(1))]).unbind(1);
  const order = lexicalOrder(columns.reverse(), length);
  const { starts, counts, inverse } = runs(x.indexSelect(0, order));
  const first = order.index(starts);
  return {
    values: x.indexSelect(0, first),
    first,
    counts,
    inverse: inverse.index(order.argsort()),
  };
}

/** The outer edges of a histogram, which by default are the extremes of `x`. They are never equal. */
export function binLimits(x: Tensor, given: number[] | null): [low: number, high: number] {
  const [low, high] = given ?? [x.amin(), x.amax()].map((end) => Number(end.item()));
  return low === high ? [low - 0.5, high + 0.5] : [low, high];
}

/** The bin of each value, and whether it lies in any. The last bin includes its right edge. */
export function binsOf(x: Tensor, edges: Tensor) {
  return {
    places: sw
      .searchsorted(edges, x, { right: true })
      .sub(1)
      .clamp(null, edges.numel - 2),
    inside: x.ge(edges.select(0, 0)).logicalAnd(x.le(edges.select(0, -1))),
  };
}

/** How many of `x` lie between each pair of edges. */
export function histogram(x: Tensor, edges: Tensor, weights: Tensor | null): Tensor {
  const { places, inside } = binsOf(x, edges);
  const options = weights ? { weights: weights.maskedSelect(inside) } : {};
  return places.maskedSelect(inside).bincount({ minLength: edges.numel - 1, ...options });
}
