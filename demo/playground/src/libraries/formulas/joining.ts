// Joining, splitting, repeating and turning, as both libraries define them.
import { device } from "../common/call.ts";
import * as sw from "../common/core.ts";
import { session } from "../common/session.ts";
import { dimOf, filled, positions, range, sizeOf, sliceAlong, withRank } from "./layout.ts";

type Tensor = sw.Tensor;

export function atLeast3d(x: Tensor): Tensor {
  return x.ndim >= 3 ? x : withRank(x, 2).unsqueeze(-1);
}

export const asColumns = (x: Tensor) => (x.ndim < 2 ? x.reshape([x.numel, 1]) : x);

/** The tensors to join and the dim to join them along, for each of the named stacks. */
export const STACKS = {
  hstack: (xs: Tensor[]) => [xs.map((x) => withRank(x, 1)), Number(xs[0]?.ndim > 1)] as const,
  vstack: (xs: Tensor[]) => [xs.map((x) => withRank(x, 2)), 0] as const,
  dstack: (xs: Tensor[]) => [xs.map(atLeast3d), 2] as const,
  column_stack: (xs: Tensor[]) => [xs.map(asColumns), 1] as const,
};

/** The views between the positions `cuts`. */
export function splitAt(x: Tensor, cuts: number[], dim: number): Tensor[] {
  return [0, ...cuts].map((start, at) => sliceAlong(x, dim, start, cuts[at] ?? null));
}

/** `count` views, of which the first few are one longer if they cannot all be equal. */
export function splitEvenly(x: Tensor, count: number, dim: number): Tensor[] {
  session.makeRoomFor(count);
  const size = sizeOf(x, dim);
  const cut = (piece: number) => piece * Math.floor(size / count) + Math.min(piece, size % count);
  return splitAt(x, range(count - 1, 1).map(cut), dim);
}

export const tile = (x: Tensor, times: number[]) =>
  x.repeat([...filled(x.ndim - times.length, 1), ...times]);

/** A view that is turned by quarters, from the first of `dims` towards the second. */
export function rotated(x: Tensor, quarters: number, dims: number[]): Tensor {
  const [a, b] = dims.map((dim) => dimOf(dim, x.ndim));
  const turn = ((quarters % 4) + 4) % 4;
  if (turn === 0) return x.slice("...");
  return turn === 2 ? x.flip([a, b]) : x.flip([turn === 1 ? b : a]).transpose(a, b);
}

/** Matrices that hold the last dim of `x` on a diagonal. */
export function diagonalMatrices(x: Tensor, offset: number): Tensor {
  const size = x.shape[x.ndim - 1] + Math.abs(offset);
  const made = sw.zeros([...x.shape.slice(0, -1), size, size], {
    dtype: x.dtype,
    device: x.device,
  });
  made.diagonal(offset, -2, -1).copy_(x);
  return made;
}

/** The main diagonal. If it `wraps`, a tall matrix has more, each starting a row after the last ends. */
export function mainDiagonals(x: Tensor, wraps: boolean): Tensor[] {
  const step = x.strides.reduce((sum, stride) => sum + stride);
  const period = x.shape[1] + 1;
  const count = wraps && x.ndim === 2 ? Math.ceil(x.shape[0] / period) : 1;
  return range(count)
    .map((at) => sliceAlong(x, 0, at * period))
    .map((rest) => rest.asStrided([Math.min(...rest.shape)], [step]));
}

/** The mask of a matrix on and below its diagonal `offset`. */
export const lowerMask = (rows: number, columns: number, offset: number) =>
  sw
    .arange(rows, { dtype: "int64", device: device() })
    .unsqueeze(1)
    .add(offset)
    .ge(positions(columns));

export const upperMask = (rows: number, columns: number, offset: number) =>
  lowerMask(rows, columns, offset - 1).logicalNot();

/** The index along each dim of `shape`, for row-major positions. */
export function unravel(flat: Tensor, shape: number[]): Tensor[] {
  let rest = flat;
  return shape
    .toReversed()
    .map((size) => {
      const index = rest.remainder(size);
      rest = rest.floorDivide(size);
      return index;
    })
    .reverse();
}

/** `gather`, with the other dims of `x` and `index` broadcast against each other. */
export function takeAlong(x: Tensor, index: Tensor, dim: number): Tensor {
  const at = dimOf(dim, x.ndim);
  const common = x.shape.map((size, each) => (size === 1 ? index.shape[each] : size));
  return x.expand(common.with(at, -1)).gather(at, index.expand(common.with(at, -1)));
}

/** The powers of each element of a vector, in a row. */
export function vandermonde(x: Tensor, columns: number | null, increasing: boolean): Tensor {
  const exponents = positions(columns ?? x.numel).to(x.dtype);
  return x.unsqueeze(1).pow(increasing ? exponents : exponents.flip(0));
}
