// PyTorch's views, and the calls that ask about a layout or change it in place.

import { indexError, runtimeError } from "../../python/errors.ts";
import { ints, intTuple, Tuple, type Value } from "../../python/values.ts";
import { current, own, tuple } from "../common/call.ts";
import { itemOf, toList } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { isComplex, isUnsigned, Kind, kindOf } from "../common/dtypes.ts";
import { choice, reworded } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { mistake, plain, type Row, row } from "../common/table.ts";
import { addressOf } from "../common/tensor.ts";
import { rebind, samePlace, wholeStorage, write } from "../common/write.ts";
import { atLeast3d, splitAt, splitEvenly } from "../formulas/joining.ts";
import * as layout from "../formulas/layout.ts";
import { FORMATS, formatOrder } from "./dtypes.ts";
import { checkOneDType } from "./library.ts";
import { Size } from "./size.ts";
import { Storage } from "./storage.ts";
import { objectOf, type TorchTensor } from "./tensor.ts";

type Tensor = sw.Tensor;

function transposed(x: Tensor): Tensor {
  if (x.ndim <= 2) return x.T;
  throw runtimeError(`t() expects a tensor with <= 2 dimensions, but self is ${x.ndim}D`);
}

function asStrided(x: Tensor, shape: number[], strides: number[], offset: number | null): Tensor {
  if (strides.some((stride) => stride < 0)) {
    const given = `[${strides.join(", ")}]`;
    throw runtimeError(
      `as_strided: Negative strides are not supported at the moment, got strides: ${given}`,
    );
  }
  if (x.device === "meta") return layout.stridedUnchecked(x, shape, strides, offset ?? undefined);
  return x.asStrided(shape, strides, offset ?? undefined);
}

/** The views that one op made, which autograd will not let be written to. */
function pieces(count: number, cut: () => Tensor[]): Tuple {
  // An expanded tensor can have billions.
  session.makeRoomFor(count);
  return new Tuple(
    cut().map((piece, outputNumber) => Object.assign(own(piece), { isPiece: true, outputNumber })),
  );
}

function tensorSplit(x: Tensor, cuts: number | number[], dim: number): Tuple {
  if (typeof cuts !== "number") return tuple(splitAt(x, cuts, dim));
  if (cuts > 0) return tuple(splitEvenly(x, cuts, dim));
  throw runtimeError(`number of sections must be larger than 0, got ${cuts}`);
}

const SPLIT_DIMS = { hsplit: (x: Tensor) => Number(x.ndim > 1), vsplit: () => 0, dsplit: () => 2 };

const namedSplits = Object.entries(SPLIT_DIMS).flatMap(([name, dimIn]) => [
  row("plain", `${name}(input: Tensor, sections|indices_or_sections: int)`, (x, count) => {
    if (layout.sizeOf(x, dimIn(x)) % count === 0) return tensorSplit(x, count, dimIn(x));
    throw reworded(
      runtimeError(`torch.${name}: the size of the dimension is not divisible by ${count}`),
    );
  }),
  row("plain", `${name}(input: Tensor, indices|indices_or_sections: ints)`, (x, cuts) =>
    tensorSplit(x, cuts, dimIn(x)),
  ),
]);

const oneOrMany = (tensors: Tensor[]) => (tensors.length === 1 ? tensors[0] : tuple(tensors));

function meshgrid(vectors: Tensor[], indexing: string | null): Tuple {
  checkOneDType(...vectors);
  const flat = vectors.map((x) => layout.withRank(x, 1));
  return tuple(sw.meshgrid(flat, { indexing: choice("indexing", indexing ?? "ij", ["ij", "xy"]) }));
}

/** Each also has a form with an underscore, which makes the tensor itself that view. */
const rebindable = plain({
  "t(input: Tensor)": transposed,
  "transpose|swapaxes|swapdims(input: Tensor, dim0|axis0: int, dim1|axis1: int)": (x, a, b) =>
    x.transpose(a, b),
  "unsqueeze(input: Tensor, dim: int)": (x, dim) => x.unsqueeze(dim),
  "squeeze(input: Tensor, *dim: ints?)": (x, given) => {
    const dims = given ?? [];
    const squeezed = dims.length > 0 ? x.squeeze(dims) : x.squeeze();
    current.name = `Squeeze${Math.min(2, dims.length)}`;
    return squeezed;
  },
  "as_strided(input: Tensor, size: sizes, stride: sizes, storage_offset: int=None)": asStrided,
});

/** PyTorch counts a change of layout as a write. */
function relayout(x: Tensor, other: Tensor): Tensor {
  const tensor = objectOf(x);
  write(tensor, () => {
    if (x.requiresGrad && x.isLeaf) {
      if (session.gradEnabled)
        throw runtimeError(
          "a leaf Variable that requires grad is being used in an in-place operation.",
        );
      rebind(tensor, other.detach().requiresGrad_());
    } else rebind(tensor, other);
    x.bumpVersion();
  });
  return x;
}

function resize(x: Tensor, shape: number[], format: Value): Tensor {
  if (x.requiresGrad) throw runtimeError("cannot resize variables that require grad");
  if (layout.sameInts(shape, x.shape) && format === null) return x;
  const needed = x.offset + layout.product(shape);
  let whole = wholeStorage(x);
  if (needed > whole.numel) {
    if (whole.numel > 0) session.note(notes.resized);
    session.note(notes.empty);
    whole = whole.pad([[0, needed - whole.numel]]);
  }
  const strides = layout.denseStrides(shape, formatOrder(format, shape.length));
  return relayout(x, whole.asStrided(shape, strides, x.offset));
}

function set(
  x: Tensor,
  source: Value,
  offset: number,
  shape: number[] | null,
  strides: number[] | null,
) {
  if (source === null) return relayout(x, sw.empty([0], { dtype: x.dtype }));
  const { handle } = source instanceof Storage ? source.owner : (source as TorchTensor);
  const whole = source instanceof Storage ? wholeStorage(handle).view(x.dtype) : handle.detach();
  if (whole.dtype !== x.dtype)
    throw reworded(
      runtimeError(`Could not set tensor of type ${whole.dtype} to a tensor of type ${x.dtype}`),
    );
  return relayout(
    x,
    shape ? asStrided(whole, shape, strides ?? layout.denseStrides(shape), offset) : whole,
  );
}

function perDim(values: number[], dim: number | null, whole: Value): Value {
  if (dim === null) return whole;
  if (values.length === 0)
    throw indexError(`Dimension specified as ${dim} but tensor has no dimensions`);
  return BigInt(values[layout.dimOf(dim, values.length)]);
}

export function isContiguous(x: Tensor, format: Value): boolean {
  const rank =
    format === FORMATS.channels_last ? 4 : format === FORMATS.channels_last_3d ? 5 : x.ndim;
  return rank === x.ndim && layout.isDense(x, formatOrder(format, rank) ?? layout.range(rank));
}

function item(x: Tensor): Value {
  if (x.numel === 1) return itemOf(x);
  throw runtimeError(`a Tensor with ${x.numel} elements cannot be converted to Scalar`);
}

/** The storages that other processes could use, if there were any. */
class SharedStorages extends Set<number> {}

const questions = plain({
  "size(input: Tensor, dim: int=None)": (x, dim) => perDim(x.shape, dim, new Size(x.shape)),
  "stride(input: Tensor, dim: int=None)": (x, dim) => perDim(x.strides, dim, intTuple(x.strides)),
  "storage_offset(input: Tensor)": (x) => BigInt(x.offset),
  "dim|ndimension(input: Tensor)": (x) => BigInt(x.ndim),
  "dim_order(input: Tensor)": (x) =>
    intTuple(x.isContiguous() ? layout.range(x.ndim) : layout.orderOf(x)),
  "numel|nelement(input: Tensor)": (x) => BigInt(x.numel),
  "element_size(input: Tensor)": (x) => BigInt(x.itemSize),
  "data_ptr(input: Tensor)": (x) => addressOf(x),
  "is_contiguous(input: Tensor, memory_format=None)": isContiguous,
  "is_floating_point(input: Tensor)": (x) => kindOf(x.dtype) === Kind.Float,
  "is_complex(input: Tensor)": (x) => isComplex(x.dtype),
  "is_signed(input: Tensor)": (x) => x.dtype !== "bool" && !isUnsigned(x.dtype),
  "is_nonzero(input: Tensor)": (x) => objectOf(x).truth(),
  "is_same_size(input: Tensor, other: Tensor)": (a, b) => layout.sameInts(a.shape, b.shape),
  "is_set_to(input: Tensor, tensor: Tensor)": samePlace,
  "is_pinned(input: Tensor)": () => false,
  "is_shared(input: Tensor)": (x) => session.state(SharedStorages).has(x.storage.id),
  "get_device(input: Tensor)": () => -1n,
  "item(input: Tensor)": item,
  "tolist(input: Tensor)": toList,
});

export const views: Row[] = [
  ...questions,
  ...rebindable,
  ...rebindable.map(({ names, parameters, body }): Row => {
    const view = body as (x: Tensor, ...rest: unknown[]) => Tensor;
    const change = (x: Tensor, ...rest: unknown[]) => relayout(x, view(x, ...rest));
    return { names: names.map((name) => `${name}_`), parameters, effect: "plain", body: change };
  }),
  ...namedSplits,
  mistake(
    "transpose(input, dim0, dim1, dim2, *more)",
    "PyTorch's transpose swaps two dims. permute() reorders them all, as NumPy's transpose does.",
  ),
  ...plain({
    "view(input: Tensor, *size: ints)": (x, shape) => x.view(shape),
    "view(input: Tensor, dtype: dtype)": (x, dtype) => x.view(dtype),
    "view_as(input: Tensor, other: Tensor)": (x, other) => x.view(other.shape),
    "permute(input: Tensor, *dims: ints)": (x, dims) => x.permute(dims),
    "movedim|moveaxis(input: Tensor, source: ints, destination: ints)": (x, from, to) =>
      x.movedim(from, to),
    "adjoint(input: Tensor)": (x) =>
      isComplex(x.dtype) ? objectOf(x).attribute("mH") : x.transpose(-2, -1),
    "unflatten(input: Tensor, dim: int, sizes: sizes)": (x, dim, sizes) => x.unflatten(dim, sizes),
    "expand|broadcast_to(input: Tensor, *size: ints)": (x, shape) => x.expand(shape),
    "expand_as(input: Tensor, other: Tensor)": (x, other) => x.expand(other.shape),
    "select(input: Tensor, dim: int, index: int)": (x, dim, index) => x.select(dim, index),
    "narrow(input: Tensor, dim: int, start: int, length: int)": (x, ...where) => x.narrow(...where),
    "unfold(input: Tensor, dimension: int, size: int, step: int)": (x, ...windows) =>
      x.unfold(...windows),
    "diagonal(input: Tensor, offset: int=0, dim1: int=0, dim2: int=1)": (x, ...where) =>
      x.diagonal(...where),
    "view_as_real(input: Tensor)": (x) => x.viewAsReal(),
    "view_as_complex(input: Tensor)": (x) => x.viewAsComplex(),
    "split(tensor: Tensor, split_size|split_size_or_sections: int, dim: int=0)": (x, size, dim) =>
      pieces(layout.sizeOf(x, dim) / Math.max(1, size), () => x.split(size, dim)),
    "split_with_sizes|split(tensor: Tensor, split_sizes|split_size|split_size_or_sections: ints, dim: int=0)":
      (x, sizes, dim) => pieces(sizes.length, () => x.split(sizes, dim)),
    "chunk(input: Tensor, chunks: int, dim: int=0)": (x, count, dim) => {
      if (x.ndim === 0) throw runtimeError("chunk expects at least a 1-dimensional tensor");
      return pieces(Math.min(layout.sizeOf(x, dim) || Infinity, count), () => x.chunk(count, dim));
    },
    "unbind(input: Tensor, dim: int=0)": (x, dim) =>
      pieces(layout.sizeOf(x, dim), () => x.unbind(dim)),
    "tensor_split(input: Tensor, sections|indices_or_sections: int, dim: int=0)": tensorSplit,
    "tensor_split(input: Tensor, indices|tensor_indices_or_sections: ints, dim: int=0)":
      tensorSplit,
    "resize_(input: Tensor, *size: ints, memory_format=None)": resize,
    "resize_as_(input: Tensor, tensor: Tensor, memory_format=None)": (x, other, format) =>
      resize(x, other.shape, format),
    "set_(input: Tensor, source=None, storage_offset: int=0, size: sizes=None, stride: sizes=None)":
      set,
  }),
];

export const viewFunctions = plain({
  "real(input: Tensor)": (x) => objectOf(x).attribute("real"),
  "imag(input: Tensor)": (x) => x.imag(),
  "atleast_1d(*tensors: Tensors)": (xs) => oneOrMany(xs.map((x) => layout.withRank(x, 1))),
  "atleast_2d(*tensors: Tensors)": (xs) => oneOrMany(xs.map((x) => layout.withRank(x, 2))),
  "atleast_3d(*tensors: Tensors)": (xs) => oneOrMany(xs.map(atLeast3d)),
  "broadcast_tensors(*tensors: Tensors)": (xs) => tuple(layout.broadcast(xs)),
  "broadcast_shapes(*shapes)": (shapes) => new Size(layout.broadcastShapes(shapes.map(ints))),
  "meshgrid(*tensors: Tensors, indexing: str=None)": meshgrid,
});

export const viewMethods = plain({
  "_is_view(input: Tensor)": (x) => objectOf(x).base !== null,
  "share_memory_(input: Tensor)": (x) => {
    session.state(SharedStorages).add(x.storage.id);
    return x;
  },
  "storage(input: Tensor)": (x) => new Storage(objectOf(x), x.dtype),
  "untyped_storage(input: Tensor)": (x) => new Storage(objectOf(x), null),
});
