// PyTorch's calls that copy, cast, join or fill.

import { runtimeError, unsupported, valueError } from "../../python/errors.ts";
import { repr } from "../../python/format.ts";
import { PyType } from "../../python/types.ts";
import type { Value } from "../../python/values.ts";
import { current } from "../common/call.ts";
import { cast, isHandle, type Operand } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { promote } from "../common/dtypes.ts";
import { reworded } from "../common/errors.ts";
import { READERS } from "../common/signature.ts";
import { computes, maps, plain, type Row, row, writes } from "../common/table.ts";
import * as joining from "../formulas/joining.ts";
import {
  arranged,
  copied,
  dimsOf,
  filled,
  orderOf,
  positions,
  range,
  withRank,
} from "../formulas/layout.ts";
import { FORMATS, formatOrder, isMeta, SHORT_NAMES, scalarTypeName } from "./dtypes.ts";
import { stored } from "./indexing.ts";
import { withOut } from "./library.ts";
import { TorchTensor } from "./tensor.ts";
import { isContiguous } from "./views.ts";

type Tensor = sw.Tensor;

function clone(x: Tensor, format: Value): Tensor {
  const order = formatOrder(format, x.ndim);
  return order ? copied(x, order) : x.clone();
}

const contiguous = (x: Tensor, format: Value) =>
  isContiguous(x, format) ? x : clone(x, format ?? FORMATS.contiguous_format);

const isChannelsLast = (x: Tensor) => !x.isContiguous() && isContiguous(x, FORMATS.channels_last);

/** `to` leaves a tensor alone unless it looks like another format, even if it has gaps. */
function toFormat(x: Tensor, format: Value): Tensor {
  const order = formatOrder(format, x.ndim);
  if (!order) return x;
  const looksChannelsLast = x.ndim > 3 && orderOf(x).at(-1) === 1 && !x.isContiguous();
  const keeps = format === FORMATS.contiguous_format ? !looksChannelsLast : looksChannelsLast;
  return keeps ? x : copied(x, order);
}

export function to(x: Tensor, targets: Value[], format: Value, copy: boolean): Tensor {
  let result = x;
  for (const target of targets.filter((value) => value !== null && typeof value !== "boolean")) {
    const dtype = target instanceof TorchTensor ? target.handle.dtype : READERS.dtype(target);
    if (dtype) result = cast(result, dtype);
    else if (isMeta(target)) result = result.device === "meta" ? result : result.to("meta");
    else if (result.device === "meta" && !current.lacksValues) result.toBytes();
  }
  result = toFormat(result, format);
  return copy && result === x ? x.clone() : result;
}

/** The dtype of a class such as `torch.FloatTensor`, or of its name. */
function dtypeOfClass(value: Value): sw.DType {
  const name = value instanceof PyType ? value.name : value;
  const dtype =
    Object.values(SHORT_NAMES).find((each) => name === `torch.${scalarTypeName(each)}Tensor`) ??
    READERS.dtype(value);
  if (dtype) return dtype;
  throw unsupported(`type(${repr(value)})`);
}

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

function cat(tensors: Tensor[], dim: number): Tensor {
  if (tensors.length === 0) throw valueError("torch.cat(): expected a non-empty list of Tensors");
  // A tensor of shape (0,) goes with any other.
  const counted = tensors.filter((x) => x.ndim !== 1 || x.numel > 0);
  if (tensors.some((x) => x.ndim === 0))
    throw reworded(runtimeError("zero-dimensional tensor cannot be concatenated"));
  const dtype = tensors.map((x) => x.dtype).reduce(promote);
  const joined = cast(counted.length > 0 ? sw.cat(counted, dim) : sw.cat(tensors), dtype);
  return tensors.every(isChannelsLast) ? arranged(joined, [0, 2, 3, 1]) : joined;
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

function fillDiagonal(x: Tensor, value: Operand): void {
  if (x.ndim < 2) throw runtimeError("dimensions must larger than 1");
  const step = x.strides.reduce((sum, stride) => sum + stride);
  x.asStrided([Math.min(...x.shape)], [step]).fill_(stored(value, x.dtype));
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
      (x, targets, dtype, device, format, copy) => to(x, [...targets, dtype, device], format, copy),
    "type(input: Tensor, dtype=None)": (x, type) =>
      type === null ? `torch.${scalarTypeName(x.dtype)}Tensor` : cast(x, dtypeOfClass(type)),
    "type_as(input: Tensor, other: Tensor)": (x, other) => cast(x, other.dtype),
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
    }),
    ...computes({
      "stack(tensors: Tensors, dim: int=0)": (tensors, dim) => sw.stack(tensors, dim),
      "repeat(input: Tensor, *repeats: ints)": repeat,
      "tile(input: Tensor, *dims: ints)": joining.tile,
      "repeat_interleave(input: Tensor, repeats: Operand, dim: int=None, *, output_size: int=None)":
        repeatInterleave,
      "repeat_interleave(repeats: Tensor)": (repeats) =>
        positions(repeats.numel).repeatInterleave(repeats, 0),
      "roll(input: Tensor, shifts: ints, dims: ints=None)": (x, shifts, dims) =>
        x.roll(shifts, dims ?? undefined),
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
      "cartesian_prod(*tensors: Tensors)": (vectors) =>
        vectors.length === 1
          ? vectors[0]
          : sw.stack(sw.meshgrid(vectors), -1).view([-1, vectors.length]),
      "narrow_copy(input: Tensor, dim: int, start: int, length: int)": (x, ...where) =>
        x.narrow(...where),
      "sum_to_size(input: Tensor, *size: ints)": sumToSize,
    }),
  ]),
  ...writes({
    "copy_(input: Tensor, src|other: Operand, non_blocking: bool=False)": (x, source) =>
      x.copy_(stored(source, x.dtype)),
    "fill_(input: Tensor, value: Operand)": (x, value) => x.fill_(stored(value, x.dtype)),
    "zero_(input: Tensor)": (x) => x.zero_(),
    "fill_diagonal_(input: Tensor, fill_value: Number)": fillDiagonal,
    "tril_(input: Tensor, diagonal: int=0)": (x, offset) => x.tril_(offset),
    "triu_(input: Tensor, diagonal: int=0)": (x, offset) => x.triu_(offset),
  }),
];

/** In the module, these names are dtypes and devices. */
export const copyMethods: Row[] = [
  ...Object.entries(SHORT_NAMES).map(([name, dtype]) =>
    row("plain", `${name}(input: Tensor)`, (x) => cast(x, dtype)),
  ),
  ...plain({
    "cpu(input: Tensor)": (x) => to(x, ["cpu"], null, false),
    "cuda(input: Tensor, device=None, non_blocking: bool=False)": (x) =>
      to(x, ["cuda"], null, false),
  }),
];
