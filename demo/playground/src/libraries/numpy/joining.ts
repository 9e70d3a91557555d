// NumPy's calls that join, repeat, pad, insert or delete.

import { indexError, valueError } from "../../python/errors.ts";
import { Slice, type Value } from "../../python/values.ts";
import { handleOf, type Result } from "../common/call.ts";
import { cast } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { isInexact } from "../common/dtypes.ts";
import { choice, refuseIf, rejectIf, reworded } from "../common/errors.ts";
import { READERS } from "../common/signature.ts";
import { computes, maps, mistake, plain, type Row, row } from "../common/table.ts";
import * as joining from "../formulas/joining.ts";
import {
  arranged,
  copied,
  dimOf,
  dimsOf,
  filled,
  positions,
  product,
  range,
  sameInts,
  withRank,
} from "../formulas/layout.ts";
import { NdArray, readOnly } from "./array.ts";
import { resultType } from "./dtypes.ts";
import { alongAxis, cycled, positionsOf, where } from "./indexing.ts";
import { viewOfNew } from "./library.ts";
import { orderFor } from "./order.ts";
import { expandDims } from "./views.ts";

type Tensor = sw.Tensor;

function checkJoinable(arrays: Tensor[], dim: number): void {
  const [first] = arrays;
  for (const [at, { ndim, shape }] of arrays.entries()) {
    if (ndim !== first.ndim) {
      throw valueError(
        `all the input arrays must have same number of dimensions, but the array at index 0 has ${first.ndim} dimension(s) and the array at index ${at} has ${ndim} dimension(s)`,
      );
    }
    const odd = shape.findIndex((size, each) => each !== dim && size !== first.shape[each]);
    if (odd < 0) continue;
    throw valueError(
      `all the input array dimensions except for the concatenation axis must match exactly, but along dimension ${odd}, the array at index 0 has size ${first.shape[odd]} and the array at index ${at} has size ${shape[odd]}`,
    );
  }
}

/** The order of a join: dims start row-major, and one moves outward only where all inputs agree. */
function joinedOrder(arrays: Tensor[]): number[] {
  const order: number[] = [];
  for (const dim of range(arrays[0].ndim)) {
    let place = order.length;
    for (let at = place - 1; at >= 0; at--) {
      const deciding = arrays.filter(({ shape }) => shape[dim] !== 1 && shape[order[at]] !== 1);
      if (deciding.some(({ strides }) => Math.abs(strides[dim]) <= Math.abs(strides[order[at]])))
        break;
      if (deciding.length > 0) place = at;
    }
    order.splice(place, 0, dim);
  }
  return order;
}

export function concatenate(
  given: Tensor[],
  axis: number | null,
  wanted: sw.DType | null = null,
): Tensor {
  if (given.length === 0) throw valueError("need at least one array to concatenate");
  const arrays = axis === null ? given.map((x) => x.flatten()) : given;
  if (arrays[0].ndim === 0) throw valueError("zero-dimensional arrays cannot be concatenated");
  const dim = dimOf(axis ?? 0, arrays[0].ndim);
  checkJoinable(arrays, dim);
  const dtype = wanted ?? resultType(...arrays);
  return arranged(
    sw.cat(
      arrays.map((x) => cast(x, dtype)),
      dim,
    ),
    joinedOrder(arrays),
  );
}

export function stack(arrays: Tensor[], axis: number, dtype: sw.DType | null = null): Tensor {
  if (arrays.length === 0) throw valueError("need at least one array to stack");
  if (!arrays.every((x) => sameInts(x.shape, arrays[0].shape)))
    throw valueError("all input arrays must have the same shape");
  return concatenate(
    arrays.map((x) => expandDims(x, [axis])),
    axis,
    dtype,
  );
}

function block(blocks: Value): Tensor {
  const depthOf = (value: Value): number =>
    Array.isArray(value) ? 1 + depthOf(value[0] ?? null) : 0;
  const read = (value: Value) => {
    const x = READERS.Tensor(value);
    refuseIf(!x, "block() of what is no array");
    return x as Tensor;
  };
  const rankOf = (value: Value): number =>
    Array.isArray(value) ? Math.max(0, ...value.map(rankOf)) : read(value).ndim;
  const rank = Math.max(depthOf(blocks), rankOf(blocks));
  const join = (value: Value): Tensor =>
    Array.isArray(value)
      ? concatenate(value.map(join), -depthOf(value))
      : withRank(read(value), rank);
  return join(blocks);
}

function repeat(array: Tensor, repeats: Tensor, axis: number | null): Tensor {
  const [x, dim] = alongAxis(array, axis);
  return x.repeatInterleave(
    repeats.numel === 1 ? Number(repeats.item()) : cast(repeats, "int64"),
    dim,
  );
}

function roll(x: Tensor, shifts: number[], axes: number[] | null): Result {
  if (axes === null) {
    const total = shifts.reduce((sum, shift) => sum + shift, 0);
    return viewOfNew(x.flatten().roll(total), (flat) => flat.view(x.shape));
  }
  const count = Math.max(shifts.length, axes.length);
  const spread = (values: number[]) => (values.length === 1 ? filled(count, values[0]) : values);
  return arranged(x.roll(spread(shifts), dimsOf(spread(axes), x.ndim)), orderFor("K", x));
}

const CORE_MODES = {
  constant: "constant",
  edge: "replicate",
  reflect: "reflect",
  wrap: "circular",
} as const;
const LACKED_MODES = ["linear_ramp", "median", "empty"];

function pad(array: Tensor, widths: Tensor, given: string, constants: Tensor): Tensor {
  const mode = choice(
    "mode",
    given,
    ["constant", "edge", "reflect", "wrap", "symmetric", "maximum", "minimum", "mean"],
    LACKED_MODES,
  );
  const pairs = widths.to("float64").expand([array.ndim, 2]).toArray() as [number, number][];
  if (pairs.flat().some((width) => width < 0))
    throw valueError("index can't contain negative values");
  const isPlain = mode in CORE_MODES && constants.numel === 1;
  const padAlong = (x: Tensor, [before, after]: number[], dim: number): Tensor => {
    const size = x.shape[dim];
    if (mode === "symmetric") {
      const turn = positions(size + before + after)
        .sub(before)
        .remainder(2 * size);
      return x.indexSelect(dim, turn.minimum(turn.neg().add(2 * size - 1)));
    }
    const keepDim = true;
    const mean = () =>
      isInexact(x.dtype)
        ? x.mean(dim, { keepDim })
        : x.to("float64").mean(dim, { keepDim }).round();
    const statistic =
      mode === "constant"
        ? null
        : mode === "mean"
          ? mean()
          : x[mode === "maximum" ? "amax" : "amin"](dim, { keepDim });
    const margin = (width: number, side: number) =>
      cast(statistic ?? constants.expand([x.ndim, 2]).slice([dim, side]), x.dtype).expand(
        x.shape.with(dim, width),
      );
    return sw.cat([margin(before, 0), x, margin(after, 1)], dim);
  };
  const options = mode === "constant" && isPlain ? { value: constants.to(array.dtype).item() } : {};
  const padded = isPlain
    ? array.pad(pairs, { mode: CORE_MODES[mode as keyof typeof CORE_MODES], ...options })
    : pairs.reduce(padAlong, array);
  return arranged(padded, orderFor("A", array));
}

function remove(array: Tensor, key: Value, axis: number | null): Tensor {
  const [x, dim] = alongAxis(array, axis);
  const size = x.shape[dim];
  const kept = sw.ones([size], { dtype: "bool" }).indexFill(0, positionsOf(key, size), false);
  const result = x.indexSelect(dim, kept.nonzero().flatten());
  if (key instanceof Slice || READERS.Tensor(key)?.numel === 1)
    return arranged(result, orderFor("A", x));
  // NumPy reads the rest through a mask, which puts that dim slowest in memory.
  return arranged(result, [dim, ...orderFor("K", x).filter((each) => each !== dim)]);
}

function insert(array: Tensor, key: Value, values: Tensor, axis: number | null): Tensor {
  const [x, dim] = alongAxis(array, axis);
  const size = x.shape[dim];
  const given = key instanceof Slice ? positionsOf(key, size) : READERS.Tensor(key);
  refuseIf(!given || given.dtype === "bool", "insert() at this index");
  const indices = cast(given as Tensor, "int64");
  if (indices.gt(size).logicalOr(indices.lt(-size)).any().item())
    throw reworded(indexError(`index is out of bounds for axis ${dim} with size ${size}`));
  let added = withRank(cast(values, x.dtype), x.ndim);
  if (indices.ndim === 0) added = added.movedim(0, dim);
  const count = indices.numel === 1 ? added.shape[dim] : indices.numel;
  const places = sw.where(indices.lt(0), indices.add(size), indices).flatten().expand([count]);
  // Each new slice sorts just before the old one whose place it names.
  const order = sw.cat([places, positions(size)]).argsort();
  return arranged(
    sw.cat([added.expand(x.shape.with(dim, count)), x], dim).indexSelect(dim, order),
    orderFor("A", x),
  );
}

function trimZeros(x: Tensor, trim: string): Tensor {
  refuseIf(x.ndim !== 1, "trim_zeros() of more than one dim");
  const places = x.nonzero().flatten();
  if (places.numel === 0) return x.narrow(0, 0, 0);
  const [first, last] = [0, -1].map((at) => Number(places.get(at)));
  return x.slice([[/f/i.test(trim) ? first : null, /b/i.test(trim) ? last + 1 : null]]);
}

function diag(x: Tensor, offset: number): Result {
  if (x.ndim === 1) return joining.diagonalMatrices(x, offset);
  if (x.ndim === 2) return readOnly(x.diagonal(offset));
  throw valueError("Input must be 1- or 2-d.");
}

/** A vector stands for the square matrix that has it in each row. */
function triangle(x: Tensor, mask: typeof joining.lowerMask, offset: number): Tensor {
  const [rows, columns = rows] = x.shape.slice(-2);
  return where(mask(rows, columns, offset), x, false);
}

export const joins: Row[] = [
  ...Object.entries(joining.STACKS).map(([name, prepare]) =>
    row("maps", `${name}(tup: Tensors, *, dtype: dtype=None)`, (arrays, dtype) =>
      concatenate(...prepare(arrays), dtype),
    ),
  ),
  ...maps({
    "concatenate|concat(arrays: Tensors, axis: int?=0, out, *, dtype: dtype=None)": concatenate,
    "stack(arrays: Tensors, axis: int=0, out, *, dtype: dtype=None)": stack,
    "block(arrays)": block,
    "tril(m: Tensor, k: int=0)": (x, offset) => triangle(x, joining.lowerMask, offset),
    "triu(m: Tensor, k: int=0)": (x, offset) => triangle(x, joining.upperMask, offset),
    "append(arr: Tensor, values: Tensor, axis: int=None)": (x, values, axis) =>
      concatenate([x, values], axis),
    "roll(a: Tensor, shift: ints, axis: ints=None)": roll,
    "pad(array: Tensor, pad_width: Tensor, mode: str='constant', *, constant_values: Tensor=0)":
      pad,
    "delete(arr: Tensor, obj, axis: int=None)": remove,
    "insert(arr: Tensor, obj, values: Tensor, axis: int=None)": insert,
  }),
  ...computes({
    "repeat(a: Tensor, repeats: Tensor, axis: int=None)": repeat,
    "diagflat(v: Tensor, k: int=0)": (x, offset) => joining.diagonalMatrices(x.flatten(), offset),
  }),
  mistake(
    `${Object.keys(joining.STACKS).join("|")}(first, second, *more)`,
    "Pass the arrays as one list.",
  ),
  ...plain({ "diag(v: Tensor, k: int=0)": diag }),
];

export const joinFunctions = plain({
  "tile(A: Tensor, reps: ints)": (x, times) =>
    times.length <= x.ndim && times.every((count) => count === 1)
      ? copied(x, orderFor("K", x))
      : viewOfNew(joining.tile(x, times)),
  "resize(a: Tensor, new_shape: ints)": (x, shape) => {
    rejectIf(Math.min(...shape) < 0, "all elements of `new_shape` must be non-negative");
    return viewOfNew(cycled(x, product(shape)), (flat) => flat.view(shape));
  },
  "trim_zeros(filt, trim: str='fb')": (value, trim) => {
    refuseIf(!(value instanceof NdArray), "trim_zeros() of a list");
    return trimZeros(handleOf(value as NdArray), trim);
  },
});
