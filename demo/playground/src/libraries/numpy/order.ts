// NumPy's memory orders: "C", "F", "A", and "K", which keeps that of the inputs as far as it can.
import type { DType, Layout, Tensor } from "stridewise";
import { choice } from "../common/errors.ts";
import { arranged, isDense, movingStrides, orderOf, range, sameInts } from "../formulas/layout.ts";

export const fortran = (rank: number) => range(rank).reverse();
export const isFortran = (x: Tensor) => isDense(x, fortran(x.ndim));
export const isOnlyFortran = (x: Tensor) => isFortran(x) && !x.isContiguous();

/** The dim order that the letter stands for, beside the array `like`. */
export function orderFor(letter: string | null, like: Tensor, rank = like.ndim): number[] {
  const order = choice("order", (letter ?? "K").toUpperCase(), ["C", "F", "A", "K"]);
  if (order === "F" || (order !== "C" && isOnlyFortran(like))) return fortran(rank);
  return order === "K" && rank === like.ndim && !like.isContiguous() ? orderOf(like) : range(rank);
}

/** NumPy gives a stride of 0 to the dims that indexing by None adds. */
export function withStillDims(x: Tensor, added: number[]): Tensor {
  const strides = x.strides.map((stride, dim) => (added.includes(dim) ? 0 : stride));
  return sameInts(strides, x.strides) ? x : x.asStrided(x.shape, strides);
}

export const newOrder = (letter: string | null, rank: number) =>
  choice("order", (letter ?? "C").toUpperCase(), ["C", "F"]) === "F" ? fortran(rank) : range(rank);

/** Sorts dims by how fast the inputs move along them. Where two inputs disagree, row-major wins. */
export function commonOrder(inputs: Layout[], rank: number): number[] {
  const strides = inputs.map((x) => movingStrides(x, rank));
  const fastestFirst: number[] = [];
  for (const dim of fortran(rank)) {
    let place = fastestFirst.length;
    for (let at = place - 1; at >= 0; at--) {
      const other = fastestFirst[at];
      const deciding = strides.filter((each) => each[dim] !== 0 && each[other] !== 0);
      if (deciding.some((each) => each[other] <= each[dim])) break;
      if (deciding.length > 0) place = at;
    }
    fastestFirst.splice(place, 0, dim);
  }
  return fastestFirst.reverse();
}

/**
 * The result of an elementwise op, with the strides that NumPy gives it for these inputs. Fortran
 * arrays that already have the dtype of its `loop` take a short cut, which shows in dims of size 1.
 */
export function ordered(
  result: Tensor,
  inputs: Tensor[],
  loop: DType | null = result.dtype,
): Tensor {
  const arrays = inputs.filter((x) => x.ndim > 0);
  if (result.ndim < 2) return result;
  const isDirect = (x: Tensor) =>
    x.dtype === loop && sameInts(x.shape, result.shape) && isOnlyFortran(x);
  return arranged(
    result,
    arrays.every(isDirect) ? fortran(result.ndim) : commonOrder(arrays, result.ndim),
  );
}

/** A reduction of `x` over `dims`, whose other dims keep their order in memory. */
export function orderedAfterReducing(result: Tensor, x: Tensor, dims: number[]): Tensor {
  const order = commonOrder([x], x.ndim);
  if (result.ndim === x.ndim) return arranged(result, order);
  const kept = order.filter((dim) => !dims.includes(dim));
  return arranged(
    result,
    kept.map((dim) => kept.filter((other) => other < dim).length),
  );
}
