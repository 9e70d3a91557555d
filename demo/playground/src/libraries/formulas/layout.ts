// Shapes, dims and dim orders. An order lists the dims from the slowest in memory to the fastest.

import { current } from "../common/call.ts";
import * as sw from "../common/core.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";

type Ints = readonly number[];

export const range = (count: number, first = 0) =>
  Array.from({ length: count }, (_, at) => first + at);
export const filled = <T>(count: number, value: T): T[] => Array(Math.max(0, count)).fill(value);
export const product = (sizes: Ints) => sizes.reduce((count, size) => count * size, 1);
export const sameInts = (a: Ints, b: Ints) => String(a) === String(b);
export const inverse = (order: Ints) => order.map((_, dim) => order.indexOf(dim));
export const otherDims = (rank: number, dims: Ints) =>
  range(rank).filter((dim) => !dims.includes(dim));

/** A shape as Python prints a tuple. */
export const shapeText = (shape: Ints, separator = ", ") =>
  `(${shape.join(separator)}${shape.length === 1 ? "," : ""})`;

/** A dim counted from the front, or the library's error. */
export function dimOf(dim: number, rank: number): number {
  if (dim < -rank || dim >= rank) throw current.library.dimError(dim, rank);
  return dim < 0 ? dim + rank : dim;
}

/** The dims that are listed, or all of them. */
export const dimsOf = (dims: Ints | null, rank: number) =>
  dims?.map((dim) => dimOf(dim, rank)) ?? range(rank);

export const sizeOf = (x: sw.Tensor, dim: number) => x.shape[dimOf(dim, x.ndim)];

/** The shape that all of these broadcast to. The core raises the error if there is none. */
export function broadcastShapes(shapes: Ints[]): number[] {
  const rank = Math.max(0, ...shapes.map((shape) => shape.length));
  const padded = shapes.map((shape) => [...filled(rank - shape.length, 1), ...shape]);
  const common = range(rank).map((dim) => padded.find((shape) => shape[dim] !== 1)?.[dim] ?? 1);
  const odd = padded.find((shape) => shape.some((size, dim) => size !== 1 && size !== common[dim]));
  if (odd) sw.empty(common, { device: "meta" }).add(sw.empty(odd, { device: "meta" }));
  return common;
}

export function broadcast(tensors: sw.Tensor[]): sw.Tensor[] {
  const shape = broadcastShapes(tensors.map((x) => x.shape));
  return tensors.map((x) => (sameInts(x.shape, shape) ? x : x.expand(shape)));
}

/** The strides of a tensor once it is broadcast to `rank` dims, with 0 where it has one element. */
export const movingStrides = ({ shape, strides }: sw.Layout, rank: number) => [
  ...filled(rank - shape.length, 0),
  ...strides.map((stride, dim) => (shape[dim] === 1 ? 0 : Math.abs(stride))),
];

/** The order that a tensor's own strides give. Ties keep their places. */
export const orderOf = ({ strides }: sw.Layout) =>
  range(strides.length).sort((a, b) => Math.abs(strides[b]) - Math.abs(strides[a]));

export function denseStrides(shape: Ints, order = range(shape.length)): number[] {
  const sizes = order.map((dim) => Math.max(1, shape[dim]));
  return inverse(order).map((place) => product(sizes.slice(place + 1)));
}

export const isDense = (x: sw.Tensor, order: Ints) =>
  product(x.shape) === 0 ||
  denseStrides(x.shape, [...order]).every(
    (stride, dim) => x.shape[dim] === 1 || stride === x.strides[dim],
  );

/** `x` with exactly the dense strides of `order`. It is copied only if its elements must move. */
export function arranged(x: sw.Tensor, order = range(x.ndim)): sw.Tensor {
  const strides = denseStrides(x.shape, order);
  if (sameInts(strides, x.strides)) return x;
  if (isDense(x, order)) return x.asStrided(x.shape, strides);
  if (sameInts(order, range(x.ndim))) return x.contiguous();
  return x.permute(order).contiguous().permute(inverse(order));
}

/** A copy that is dense in `order`, even if `x` already is. */
export const copied = (x: sw.Tensor, order = range(x.ndim)) =>
  arranged(isDense(x, order) ? x.clone() : x, order);

/** A new tensor from `make`, dense in `order`. */
export function madeInOrder(shape: Ints, order: number[], make: (shape: number[]) => sw.Tensor) {
  const made = make(order.map((dim) => shape[dim]));
  return sameInts(order, range(shape.length)) ? made : made.permute(inverse(order));
}

/** `x` with dims of size 1 in front, up to `rank`. */
export const withRank = (x: sw.Tensor, rank: number) =>
  x.ndim >= rank ? x : x.view([...filled(rank - x.ndim, 1), ...x.shape]);

/** A vector as a tensor of `rank` dims that runs along `dim`. */
export const along = (vector: sw.Tensor, dim: number, rank: number) =>
  vector.reshape(filled(rank, 1).with(dim, vector.numel));

/** `x[start:stop:step]` along one dim. */
export function sliceAlong(x: sw.Tensor, dim: number, ...bounds: (number | null)[]): sw.Tensor {
  return x.slice([...filled(dimOf(dim, x.ndim), ":"), bounds]);
}

/** `asStrided`, where the real library would not have checked the bounds. */
export function stridedUnchecked(x: sw.Tensor, shape: Ints, strides: Ints, offset?: number) {
  try {
    return x.asStrided(shape, strides, offset);
  } catch (error) {
    if (error instanceof sw.StridewiseError && error.code === "OUT_OF_BOUNDS") {
      session.note(notes.uncheckedBounds);
    }
    throw error;
  }
}

/** 0, 1, 2 and so on, as indices. */
export const positions = (count: number) => sw.arange(Math.max(0, count), { dtype: "int64" });

/** What a formula gives to an op that would save `x`, where PyTorch lets `x` be overwritten. */
export const unsaved = (x: sw.Tensor) => (x.requiresGrad ? x.clone() : x);
