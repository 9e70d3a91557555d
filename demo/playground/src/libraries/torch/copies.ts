// PyTorch's calls that copy, cast, join or fill.

import { runtimeError, unsupported, valueError } from "../../python/errors.ts";
import { repr } from "../../python/format.ts";
import { call } from "../../python/natives.ts";
import { PyType } from "../../python/types.ts";
import { listOf, type Value } from "../../python/values.ts";
import { current } from "../common/call.ts";
import { cast, fromData, isHandle, type Operand, readData, toList } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { isInexact, promote } from "../common/dtypes.ts";
import { reworded } from "../common/errors.ts";
import { READERS } from "../common/signature.ts";
import { computes, maps, plain, type Row, row, writes } from "../common/table.ts";
import { castAsked, castable } from "../formulas/casts.ts";
import * as joining from "../formulas/joining.ts";
import {
  arranged,
  copied,
  dimOf,
  dimsOf,
  filled,
  positions,
  range,
  sameInts,
  withRank,
} from "../formulas/layout.ts";
import { FORMATS, formatOrder, isMeta, SHORT_NAMES, scalarTypeName } from "./dtypes.ts";
import { fillValue, stored } from "./indexing.ts";
import { checkOneDType, withOut } from "./library.ts";
import { channelsLast, looksChannelsLast } from "./order.ts";
import { TorchTensor } from "./tensor.ts";
import { isContiguous } from "./views.ts";

type Tensor = sw.Tensor;

function clone(x: Tensor, format: Value): Tensor {
  const order = formatOrder(format, x.ndim);
  return order ? copied(x, order) : x.clone();
}

const contiguous = (x: Tensor, format: Value) =>
  isContiguous(x, format) ? x : clone(x, format ?? FORMATS.contiguous_format);

/** `to` leaves a tensor alone unless it looks like another format, even if it has gaps. */
function toFormat(x: Tensor, format: Value): Tensor {
  const order = formatOrder(format, x.ndim);
  if (!order) return x;
  const keeps = looksChannelsLast(x) !== (format === FORMATS.contiguous_format);
  return keeps ? x : copied(x, order);
}

export function to(x: Tensor, targets: Value[], format: Value, copy: boolean): Tensor {
  let result = x;
  for (const target of targets.filter((value) => value !== null && typeof value !== "boolean")) {
    const dtype = target instanceof TorchTensor ? target.handle.dtype : READERS.dtype(target);
    if (dtype) result = castAsked(result, dtype);
    else if (isMeta(target)) result = result.device === "meta" ? result : result.to("meta");
    else if (result.device === "meta" && !current.lacksValues) result.toBytes();
  }
  result = toFormat(result, format);
  return copy && result === x ? x.clone() : result;
}

/** The dtype of a class such as `torch.FloatTensor`, or of its name. */
export function dtypeOfClass(value: Value): sw.DType {
  const name = value instanceof PyType ? value.name : value;
  if (value instanceof PyType && !value.name.includes("."))
    throw valueError(`invalid type: '${name}'`);
  const dtype =
    Object.values(SHORT_NAMES).find((each) => name === `torch.${scalarTypeName(each)}Tensor`) ??
    READERS.dtype(value);
  if (dtype) return dtype;
  throw unsupported(`type(${repr(value)})`);
}

const className = (x: Tensor) => `torch.${scalarTypeName(x.dtype)}Tensor`;

function flatten(x: Tensor, start: number, end: number): Tensor {
  const [first, last] = dimsOf([start, end], Math.max(1, x.ndim));
  return first === last && x.ndim > 0 ? x : reshaped(x, x.flatten(start, end));
}

function reshaped(x: Tensor, result: Tensor): Tensor {
  if (!result.sharesStorage(x)) current.name = "unsafe_view";
  return result;
}

/** PyTorch has no negative strides, so what stridewise gives as a view is a copy in the source's order. */
function flipped(x: Tensor, dims: number[]): Tensor {
  return x.flip(dims).clone();
}

function checkJoinable(tensors: Tensor[], dim: number): void {
  const [first] = tensors;
  for (const [at, { ndim, shape }] of tensors.entries()) {
    if (ndim !== first.ndim)
      throw runtimeError(
        `Tensors must have same number of dimensions: got ${first.ndim} and ${ndim}`,
      );
    const joined = dimOf(dim, ndim);
    const odd = shape.findIndex((size, each) => each !== joined && size !== first.shape[each]);
    if (odd < 0) continue;
    throw runtimeError(
      `Sizes of tensors must match except in dimension ${joined}. Expected size ${first.shape[odd]} but got size ${shape[odd]} for tensor number ${at} in the list.`,
    );
  }
}

function cat(tensors: Tensor[], dim: number): Tensor {
  if (tensors.length === 0) throw valueError("torch.cat(): expected a non-empty list of Tensors");
  // A tensor of shape (0,) goes with any other.
  const counted = tensors.filter((x) => x.ndim !== 1 || x.numel > 0);
  if (tensors.some((x) => x.ndim === 0))
    throw reworded(runtimeError("zero-dimensional tensor cannot be concatenated"));
  checkJoinable(counted, dim);
  const dtype = tensors.map((x) => x.dtype).reduce(promote);
  const joined = cast(counted.length > 0 ? sw.cat(counted, dim) : sw.cat(tensors), dtype);
  return inFormatOf(tensors, joined);
}

/** A join is channels-last if all its parts are. */
const inFormatOf = (parts: Tensor[], joined: Tensor) =>
  arranged(joined, parts.every(looksChannelsLast) ? channelsLast(joined.ndim) : undefined);

/** PyTorch joins along an old dim if it can, and splits that in two. */
function stack(tensors: Tensor[], dim: number): Tensor {
  const [first] = tensors;
  if (!first) throw runtimeError("stack expects a non-empty TensorList");
  const odd = tensors.findIndex(({ shape }) => !sameInts(shape, first.shape));
  if (odd >= 0) {
    const [wanted, found] = [first, tensors[odd]].map(({ shape }) => `[${shape.join(", ")}]`);
    throw runtimeError(
      `stack expects each tensor to be equal size, but got ${wanted} at entry 0 and ${found} at entry ${odd}`,
    );
  }
  const at = dimOf(dim, first.ndim + 1);
  if (at === first.ndim || !tensors.every(looksChannelsLast))
    return arranged(sw.stack(tensors, dim));
  return cat(tensors, at).view(first.shape.toSpliced(at, 0, tensors.length));
}

function repeat(x: Tensor, times: number[]): Tensor {
  if (times.length >= x.ndim) return x.repeat(times);
  throw runtimeError(
    "Number of dimensions of repeat dims can not be smaller than number of dimensions of tensor",
  );
}

function repeatInterleave(x: Tensor, repeats: Operand, dim: number | null): Tensor {
  const counts = isHandle(repeats) ? repeats : Number(repeats);
  return dim === null ? x.flatten().repeatInterleave(counts, 0) : x.repeatInterleave(counts, dim);
}

function diag(x: Tensor, offset: number): Tensor {
  if (x.ndim === 1) return joining.diagonalMatrices(x, offset);
  if (x.ndim === 2) return x.diagonal(offset);
  throw runtimeError(`diag(): Supports 1D or 2D tensors. Got ${x.ndim}D`);
}

function blockDiagonal(tensors: Tensor[]): Tensor {
  const blocks = tensors.map((x) => withRank(x, 2));
  const width = (some: Tensor[]) => some.reduce((sum, { shape }) => sum + shape[1], 0);
  return sw.cat(
    blocks.map((x, at) => x.pad([[width(blocks.slice(0, at)), width(blocks.slice(at + 1))]])),
  );
}

function combinations(x: Tensor, count: number, repeats: boolean): Tensor {
  const tuples = sw.stack(sw.meshgrid(filled(count, positions(x.numel))), -1).view([-1, count]);
  const rising = tuples.slice(":, 1:")[repeats ? "ge" : "gt"](tuples.slice(":, :-1")).all(1);
  return x.index(tuples.index(rising));
}

function fillDiagonal(x: Tensor, value: Operand, wraps: boolean): void {
  if (x.ndim < 2) throw runtimeError("dimensions must larger than 1");
  for (const diagonal of joining.mainDiagonals(x, wraps)) diagonal.fill_(stored(value, x.dtype));
}

export function sumToSize(x: Tensor, shape: number[]): Tensor {
  const padded = [...filled(x.ndim - shape.length, 1), ...shape];
  const dims = range(x.ndim).filter((dim) => padded[dim] === 1);
  return (dims.length > 0 ? x.sum(dims, { keepDim: true }) : x).reshape(shape);
}

const stacks = Object.entries({ ...joining.STACKS, row_stack: joining.STACKS.vstack }).map(
  ([name, prepare]) =>
    row("maps", `${name}(tensors: Tensors)`, (tensors) => cat(...prepare(tensors))),
);

export const copies: Row[] = [
  ...plain({
    "reshape(input: Tensor, *shape: ints)": (x, shape) => reshaped(x, x.reshape(shape)),
    "reshape_as(input: Tensor, other: Tensor)": (x, other) => reshaped(x, x.reshape(other.shape)),
    "flatten(input: Tensor, start_dim: int=0, end_dim: int=-1)": flatten,
    "ravel(input: Tensor)": (x) => x.contiguous().view([x.numel]),
    "contiguous(input: Tensor, memory_format=None)": contiguous,
    "to(input: Tensor, *args, dtype=None, device=None, memory_format=None, copy: bool=False, non_blocking: bool=False)":
      (x, targets, dtype, device, format, copy) => {
        const [, alsoCopy] = targets.filter((target) => typeof target === "boolean");
        return to(x, [...targets, dtype, device], format, copy || alsoCopy === true);
      },
    "type(input: Tensor, dtype=None, non_blocking: bool=False)": (x, type) =>
      type === null ? className(x) : castAsked(x, dtypeOfClass(type)),
    "typename(obj: Tensor)": className,
    "type_as(input: Tensor, other: Tensor)": (x, other) => castAsked(x, other.dtype),
  }),
  ...withOut([
    ...stacks,
    ...maps({
      "clone(input: Tensor, *, memory_format=None)": clone,
      "flip(input: Tensor, *dims: ints)": flipped,
      "fliplr(input: Tensor)": (x) => flipped(x, [1]),
      "flipud(input: Tensor)": (x) => flipped(x, [0]),
      "rot90(input: Tensor, k: int=1, dims: ints=(0,1))": (x, quarters, dims) =>
        joining.rotated(x, quarters, dims).clone(),
      "cat|concat|concatenate(tensors: Tensors, dim: int=0)": cat,
      "stack(tensors: Tensors, dim: int=0)": stack,
      "roll(input: Tensor, shifts: ints, dims: ints=None)": (x, shifts, dims) =>
        dims ? inFormatOf([x], x.roll(shifts, dims)) : arranged(x.roll(shifts)),
    }),
    ...computes({
      "repeat(input: Tensor, *repeats: ints)": repeat,
      "tile(input: Tensor, *dims: ints)": joining.tile,
      "repeat_interleave(input: Tensor, repeats: Operand, dim: int=None, *, output_size: int=None)":
        repeatInterleave,
      "repeat_interleave(repeats: Tensor)": (repeats) =>
        positions(repeats.numel).repeatInterleave(repeats, 0),
      "tril(input: Tensor, diagonal: int=0)": (x, offset) => x.tril(offset),
      "triu(input: Tensor, diagonal: int=0)": (x, offset) => x.triu(offset),
      "diag(input: Tensor, diagonal: int=0)": diag,
      "diagflat(input: Tensor, offset: int=0)": (x, offset) => diag(x.flatten(), offset),
      "diag_embed(input: Tensor, offset: int=0, dim1: int=-2, dim2: int=-1)": (
        x,
        offset,
        ...dims
      ) => joining.diagonalMatrices(x, offset).movedim([-2, -1], dims),
      "vander(x: Tensor, N: int=None, increasing: bool=False)": joining.vandermonde,
      "combinations(input: Tensor, r: int=2, with_replacement: bool=False)": combinations,
      "block_diag(*tensors: Tensors)": blockDiagonal,
      "cartesian_prod(*tensors: Tensors)": (vectors) => {
        checkOneDType(...vectors);
        if (vectors.length === 1) return vectors[0];
        return sw.stack(sw.meshgrid(vectors), -1).view([-1, vectors.length]);
      },
      "narrow_copy(input: Tensor, dim: int, start: int, length: int)": (x, ...where) =>
        x.narrow(...where),
      "sum_to_size(input: Tensor, *size: ints)": sumToSize,
    }),
  ]),
  ...writes({
    "copy_(input: Tensor, src|other: Operand, non_blocking: bool=False)": (x, source) =>
      x.copy_(isHandle(source) ? castable(source, x.dtype) : stored(source, x.dtype)),
    "fill_(input: Tensor, value: Operand)": (x, value) => x.fill_(fillValue(value, x.dtype)),
    "apply_(input: Tensor, callable)": (x, fn) => {
      if (x.requiresGrad)
        throw runtimeError(
          "Can't call apply_() on Variable that requires grad. Use var.detach().apply_() instead.",
        );
      const results = listOf(toList(x.flatten())).map((element) => call(fn, [element]));
      x.copy_(
        fromData(readData(results), isInexact(x.dtype) ? x.dtype : "int64", x.dtype).view(x.shape),
      );
    },
    "zero_(input: Tensor)": (x) => x.zero_(),
    "fill_diagonal_(input: Tensor, fill_value: Number, wrap: bool=False)": fillDiagonal,
    "tril_(input: Tensor, diagonal: int=0)": (x, offset) => x.tril_(offset),
    "triu_(input: Tensor, diagonal: int=0)": (x, offset) => x.triu_(offset),
  }),
];

/** In the module, these names are dtypes and devices. */
export const copyMethods: Row[] = [
  ...Object.entries(SHORT_NAMES).map(([name, dtype]) =>
    row("plain", `${name}(input: Tensor, *, memory_format=None)`, (x, format) =>
      toFormat(castAsked(x, dtype), format),
    ),
  ),
  ...plain({
    "cpu(input: Tensor)": (x) => to(x, ["cpu"], null, false),
    "cuda(input: Tensor, device=None, non_blocking: bool=False)": (x) =>
      to(x, ["cuda"], null, false),
  }),
];
