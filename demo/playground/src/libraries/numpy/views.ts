// NumPy's views, its calls that copy only when they must, and its questions about memory.

import { Bytes } from "../../python/containers.ts";
import { typeError, valueError } from "../../python/errors.ts";
import { attribute } from "../../python/members.ts";
import { ints, intTuple, PyObject, Tuple, type Value } from "../../python/values.ts";
import { type Result, tuple } from "../common/call.ts";
import { asTensor, isHandle, itemOf, itemsOf, toList } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { isComplex } from "../common/dtypes.ts";
import { choice, refuseIf, reworded } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { READERS } from "../common/signature.ts";
import { plain, type Row, row, writes } from "../common/table.ts";
import { addressOf } from "../common/tensor.ts";
import { rebind } from "../common/write.ts";
import { castable } from "../formulas/casts.ts";
import { atLeast3d, rotated, splitAt, splitEvenly } from "../formulas/joining.ts";
import * as layout from "../formulas/layout.ts";
import { copied, dimOf, dimsOf, range, withRank } from "../formulas/layout.ts";
import { NDARRAY, type NdArray, objectOf, readOnly } from "./array.ts";
import { CASTINGS, canCast, resultType } from "./dtypes.ts";
import { copyWhere } from "./elementwise.ts";
import { tight } from "./errors.ts";
import { assign, assigned } from "./indexing.ts";
import { numpy, stored, viewOfNew } from "./library.ts";
import { members } from "./operators.ts";
import { commonOrder, fortran, isOnlyFortran, orderFor, withStillDims } from "./order.ts";
import { unboxed } from "./scalar.ts";

type Tensor = sw.Tensor;

/** A view in another shape, with the strides that NumPy gives to dims of size 1. */
export function viewed(x: Tensor, sizes: number[]): Tensor {
  const view = x.view(sizes);
  const { shape } = view;
  if (view.numel === 0) return view;
  if (layout.sameInts(sizes, x.shape)) return x.slice("...");
  const strides = [...view.strides];
  let next = strides.findLast((_, dim) => shape[dim] > 1) ?? 1;
  for (const dim of fortran(view.ndim)) {
    if (shape[dim] === 1) strides[dim] = next;
    next = strides[dim] * shape[dim];
  }
  return layout.sameInts(strides, view.strides) ? view : view.asStrided(shape, strides);
}

/** A copy that `reshape` has to make keeps the old shape, and the result is a view of it. */
export function reshape(x: Tensor, shape: number[], order: string, copy: boolean | null): Result {
  const backwards =
    choice("order", order, ["C", "F", "A"]) === "F" || (order === "A" && isOnlyFortran(x));
  const turned = (each: Tensor) => (backwards ? each.T : each);
  const sizes = (backwards ? shape.toReversed() : shape).map((size) => Math.max(-1, size));
  const view = (each: Tensor) => turned(viewed(turned(each), sizes));
  if (!copy && turned(x).explainView(sizes).viewable) return view(x);
  if (copy === false) throw valueError("Unable to avoid creating a copy while reshaping.");
  return viewOfNew(copied(x, backwards ? fortran(x.ndim) : undefined), view);
}

const inOrder = (x: Tensor, order: string) => {
  const dims = /^k$/i.test(order) ? commonOrder([x], x.ndim) : orderFor(order, x);
  return layout.sameInts(dims, range(x.ndim)) ? x : x.permute(dims);
};

const flatten = (x: Tensor, order: string) => copied(inOrder(x, order)).view([x.numel]);

/** Unlike `reshape(-1)`, it gives a view only if that is contiguous. */
export function ravel(x: Tensor, order: string): Tensor {
  const source = inOrder(x, order);
  return source.isContiguous() ? source.view([x.numel]) : flatten(x, order);
}

function transpose(x: Tensor, axes: number[] | null): Tensor {
  if (axes === null) return x.T;
  if (axes.length === x.ndim) return x.permute(dimsOf(axes, x.ndim));
  throw valueError("axes don't match array");
}

function squeeze(x: Tensor, axes: number[] | null): Tensor {
  const dims = axes ? dimsOf(axes, x.ndim) : range(x.ndim).filter((dim) => x.shape[dim] === 1);
  if (dims.some((dim) => x.shape[dim] !== 1))
    throw valueError("cannot select an axis to squeeze out which has size not equal to one");
  return dims.length > 0 ? x.squeeze(dims) : x;
}

export function expandDims(x: Tensor, axes: number[]): Tensor {
  const rank = x.ndim + axes.length;
  const dims = dimsOf(axes, rank);
  const sizes = [...x.shape];
  return viewed(
    x,
    range(rank).map((dim) => (dims.includes(dim) ? 1 : (sizes.shift() ?? 0))),
  );
}

function rollAxis(x: Tensor, axis: number, start: number): Tensor {
  const dim = dimOf(axis, x.ndim);
  const before = start < 0 ? start + x.ndim : start;
  return x.movedim(dim, dim < before ? before - 1 : before);
}

function split(x: Tensor, cuts: Value, axis: number, mustDivide: boolean): Tensor[] {
  const count = READERS.int(cuts);
  if (count === undefined) return splitAt(x, READERS.ints(cuts) ?? ints(cuts), axis);
  if (count <= 0) throw valueError("number sections must be larger than 0.");
  if (mustDivide && layout.sizeOf(x, axis) % count !== 0)
    throw valueError("array split does not result in an equal division");
  return splitEvenly(x, count, axis);
}

const namedSplits = ["vsplit", "hsplit", "dsplit"].map((name, dim) =>
  row("plain", `${name}(ary: Tensor, indices_or_sections)`, (x, cuts) => {
    const least = [2, 1, 3][dim];
    if (x.ndim < least)
      throw valueError(`${name} only works on arrays of ${least} or more dimensions`);
    return split(x, cuts, Math.min(dim, x.ndim - 1), true);
  }),
);

/** NumPy gives a stride of 0 to each dim of size 1 too. */
function broadcastTo(x: Tensor, shape: number[]): Tensor {
  const fits = (size: number, dim: number) => size === 1 || size === shape.at(dim - x.ndim);
  if (x.ndim <= shape.length && !x.shape.every(fits)) {
    throw valueError(
      `operands could not be broadcast together with remapped shapes [original->remapped]: ${tight(x.shape)}  and requested shape ${tight(shape)}`,
    );
  }
  return withStillDims(
    x.expand(shape),
    range(shape.length).filter((dim) => shape[dim] === 1),
  );
}

export function elementStrides(x: Tensor, byteStrides: number[]): number[] {
  refuseIf(
    byteStrides.some((stride) => stride % x.itemSize !== 0),
    `strides that are no multiple of the item size, ${x.itemSize}. NumPy's strides count bytes`,
  );
  return byteStrides.map((stride) => stride / x.itemSize);
}

/** What NumPy puts between an array and a view of it from `stride_tricks`, as that view's `base`. */
class DummyArray extends PyObject {
  readonly typeName = "numpy.lib._stride_tricks_impl.DummyArray";
  constructor(private readonly base: NdArray) {
    super();
  }
  override attribute = (name: string) => (name === "base" ? this.base : undefined);
  override children = () => [this.base];
}

const trickView = (view: Tensor, x: Tensor, writeable: boolean): NdArray =>
  Object.assign(writeable ? objectOf(view) : readOnly(view), {
    owner: new DummyArray(objectOf(x)),
  });

function asStrided(
  x: Tensor,
  shape: number[] | null,
  byteStrides: number[] | null,
  writeable: boolean,
): NdArray {
  const rowMajor = x.isContiguous() && shape ? layout.denseStrides(shape) : x.strides;
  const view = layout.stridedUnchecked(
    x,
    shape ?? x.shape,
    byteStrides ? elementStrides(x, byteStrides) : rowMajor,
  );
  return trickView(view, x, writeable);
}

function windows(x: Tensor, sizes: number[], axes: number[] | null, writeable: boolean): NdArray {
  const dims = dimsOf(axes, x.ndim);
  if (dims.length !== sizes.length)
    throw reworded(valueError("window_shape and axis must have the same length"));
  const view = dims.reduce((each, dim, at) => {
    if (sizes[at] > each.shape[dim])
      throw valueError("window shape cannot be larger than input array shape");
    return each.unfold(dim, sizes[at], 1);
  }, x);
  return trickView(view, x, writeable);
}

export function viewAs(x: Tensor, dtype: sw.DType): Tensor {
  const size = sw.itemSizes[dtype];
  if (size === x.itemSize) return x.view(dtype);
  if (x.ndim > 0 && x.shape.at(-1) !== 1 && x.strides.at(-1) !== 1) {
    throw valueError("To change to a dtype of a different size, the last axis must be contiguous");
  }
  const fits = x.ndim > 0 && (x.shape[x.ndim - 1] * x.itemSize) % size === 0;
  const aligned = [x.offset, ...x.strides.slice(0, -1)].every(
    (count) => (count * x.itemSize) % size === 0,
  );
  refuseIf(fits && !aligned, "a view whose elements are not aligned");
  return x.view(dtype);
}

function astype(x: Tensor, dtype: sw.DType, order: string, casting: string, copy: boolean): Tensor {
  if (!canCast(x.dtype, dtype, choice("casting", casting, CASTINGS, ["same_value"]))) {
    throw typeError(
      `Cannot cast array data from dtype('${x.dtype}') to dtype('${dtype}') according to the rule '${casting}'`,
    );
  }
  return converted(x, dtype, order, copy);
}

/** `x` in a dtype and an order. Unless `copy` is set, it is `x` itself if that has both. */
export function converted(
  x: Tensor,
  dtype: sw.DType | null,
  order: string | null,
  copy: boolean,
): Tensor {
  const dims = orderFor(order, x);
  if (dtype !== null && dtype !== x.dtype) return recast(castable(x, dtype), dtype, dims);
  const suits = order === null || /^[KA]$/i.test(order) || layout.isDense(x, dims);
  return suits && !copy ? x : copied(x, dims);
}

function recast(x: Tensor, dtype: sw.DType, dims: number[]): Tensor {
  const rowMajor = layout.sameInts(dims, range(x.ndim)) && !x.isContiguous();
  return layout.arranged(rowMajor ? x.to(dtype, { contiguous: true }) : x.to(dtype), dims);
}

/** The bytes from the first to the last that a tensor reaches. */
function extent(x: Tensor): number[] {
  const reach = (pick: typeof Math.min) =>
    x.strides.reduce((sum, stride, dim) => sum + pick(0, stride * (x.shape[dim] - 1)), x.offset);
  return [reach(Math.min) * x.itemSize, (reach(Math.max) + 1) * x.itemSize];
}

function mayShare(a: Tensor, b: Tensor): boolean {
  const [[aStart, aEnd], [bStart, bEnd]] = [a, b].map(extent);
  return a.sharesStorage(b) && a.numel * b.numel > 0 && aStart < bEnd && bStart < aEnd;
}

function itemAt(x: Tensor, index: number[]): Value {
  if (index.length > 0) return itemOf((index.length === 1 ? x.flatten() : x).slice(index));
  if (x.numel === 1) return itemOf(x);
  throw valueError("can only convert an array of size 1 to a Python scalar");
}

/** `a.resize(shape)`, which cuts or pads the elements as they lie in memory. */
function resizeInPlace(x: Tensor, shape: number[], checksReferences: boolean): null {
  const array = objectOf(x);
  const count = layout.product(shape);
  const dims = orderFor("A", x);
  if (!layout.isDense(x, dims)) throw valueError("resize only works on single-segment arrays");
  let flat = ravel(x, "A");
  if (count !== x.numel) {
    if (array.base) throw valueError("cannot resize this array: it does not own its data");
    if (checksReferences && [...session.live].some(({ base }) => base === array)) {
      throw reworded(
        valueError(
          "cannot resize an array that references or is referenced by another array in this way",
        ),
      );
    }
    if (checksReferences) session.note(notes.refcheck);
    flat = flat.pad([[0, count - x.numel]]);
  }
  rebind(array, isOnlyFortran(x) ? flat.view(shape.toReversed()).T : flat.view(shape));
  return null;
}

const oneOrMany = (arrays: Tensor[]) => (arrays.length === 1 ? arrays[0] : tuple(arrays));

const atLeast2d = (x: Tensor) =>
  x.ndim === 1 ? withStillDims(x.unsqueeze(0), [0]) : withRank(x, 2);

/** A part of a number is the number's own attribute, and so no array. */
const partOf = (value: Value, name: "real" | "imag") =>
  attribute(itemsOf(value) ? members.functions.call("array", [value]) : value, name);

export const views: Row[] = plain({
  "ravel(a: Tensor, order: str='C')": ravel,
  "swapaxes(a: Tensor, axis1: int, axis2: int)": (x, a, b) =>
    x.transpose(dimOf(a, x.ndim), dimOf(b, x.ndim)),
  "squeeze(a: Tensor, axis: axes=None)": squeeze,
  "diagonal(a: Tensor, offset: int=0, axis1: int=0, axis2: int=1)": (x, ...where) => {
    if (x.ndim < 2) throw valueError("diag requires an array of at least two dimensions");
    return readOnly(x.diagonal(...where));
  },
});

export const viewMethods: Row[] = [
  ...plain({
    "reshape(a: Tensor, *shape: ints, order: str='C', copy: bool=None)": reshape,
    "transpose(a: Tensor, *axes: ints?)": (x, axes) => transpose(x, axes?.length ? axes : null),
    "flatten(a: Tensor, order: str='C')": flatten,
    "copy(a: Tensor, order: str='C')": (x, order) => converted(x, null, order, true),
    "astype(a: Tensor, dtype: dtype, order: str='K', casting: str='unsafe', *, copy: bool=True, subok: bool=True)":
      astype,
    "view(a: Tensor, dtype=None)": (x, type) => {
      if (type === null || type === NDARRAY) return x.slice("...");
      const dtype = READERS.dtype(type);
      if (typeof type === "bigint")
        throw reworded(typeError(`Cannot interpret '${type}' as a data type`));
      refuseIf(!dtype, "a view as this type");
      return viewAs(x, dtype as sw.DType);
    },
    "item(a: Tensor, *args: ints?)": (x, index) => itemAt(x, index ?? []),
    "tolist(a: Tensor)": toList,
    "tobytes(a: Tensor, order: str='C')": (x, order) => new Bytes(inOrder(x, order).toBytes()),
    "resize(a: Tensor, *new_shape: ints, refcheck: bool=True)": resizeInPlace,
    "byteswap(a: Tensor, inplace: bool=False)": (x, inPlace) => {
      refuseIf(isComplex(x.dtype), "byteswap() of complex numbers");
      const swapped = x
        .contiguous()
        .unsqueeze(-1)
        .view("uint8")
        .flip(-1)
        .contiguous()
        .view(x.dtype)
        .squeeze(-1);
      return inPlace ? numpy.writeOut(objectOf(x), swapped) : copied(swapped, orderFor("A", x));
    },
    "conj|conjugate(a: Tensor)": (x) => (isComplex(x.dtype) ? x.conj() : x),
  }),
  ...writes({ "fill(a: Tensor, value)": (x, value) => assign(x, assigned(value, x.dtype)) }),
];

export const viewFunctions: Row[] = [
  ...namedSplits,
  ...plain({
    "reshape(a: Tensor, shape: ints, order: str='C', *, copy: bool=None)": reshape,
    "transpose|permute_dims(a: Tensor, axes: ints=None)": transpose,
    "matrix_transpose(x: Tensor)": (x) => objectOf(x).attribute("mT"),
    "moveaxis(a: Tensor, source: ints, destination: ints)": (x, from, to) =>
      x.movedim(dimsOf(from, x.ndim), dimsOf(to, x.ndim)),
    "rollaxis(a: Tensor, axis: int, start: int=0)": rollAxis,
    "expand_dims(a: Tensor, axis: ints)": expandDims,
    "atleast_1d(*arys: Tensors)": (arrays) => oneOrMany(arrays.map((x) => withRank(x, 1))),
    "atleast_2d(*arys: Tensors)": (arrays) => oneOrMany(arrays.map(atLeast2d)),
    "atleast_3d(*arys: Tensors)": (arrays) =>
      oneOrMany(
        arrays.map((x) =>
          x.ndim === 1 || x.ndim === 2
            ? withStillDims(atLeast2d(x).unsqueeze(2), [2])
            : atLeast3d(x),
        ),
      ),
    "flip(m: Tensor, axis: ints=None)": (x, axes) =>
      unboxed(objectOf(x.flip(dimsOf(axes, x.ndim)))),
    "flipud(m: Tensor)": (x) => x.flip(dimOf(0, x.ndim)),
    "fliplr(m: Tensor)": (x) => x.flip(dimOf(1, x.ndim)),
    "rot90(m: Tensor, k: int=1, axes: ints=(0,1))": rotated,
    "split(ary: Tensor, indices_or_sections, axis: int=0)": (...args) => split(...args, true),
    "array_split(ary: Tensor, indices_or_sections, axis: int=0)": (...args) =>
      split(...args, false),
    "unstack(x: Tensor, *, axis: int=0)": (x, axis) =>
      tuple(x.unbind(dimOf(axis, x.ndim)).map(numpy.present)),
    "broadcast_to(array: Tensor, shape: ints, subok: bool=False)": (x, shape) =>
      readOnly(broadcastTo(x, shape)),
    "broadcast_arrays(*args: Tensors, subok: bool=False)": (arrays) => {
      const shape = layout.broadcastShapes(arrays.map((x) => x.shape));
      return tuple(
        arrays.map((x) => (layout.sameInts(x.shape, shape) ? x : broadcastTo(x, shape))),
      );
    },
    "broadcast_shapes(*args)": (shapes) => intTuple(layout.broadcastShapes(shapes.map(ints))),
    "copy(a: Tensor, order: str='K', subok: bool=False)": (x, order) =>
      converted(x, null, order, true),
    "astype(x: Tensor, dtype: dtype, *, copy: bool=True)": (x, dtype, copy) =>
      converted(x, dtype, null, copy),
    "real(val)": (x) => partOf(x, "real"),
    "imag(val)": (x) => partOf(x, "imag"),
    "shape(a: Tensor)": (x) => intTuple(x.shape),
    "ndim(a: Tensor)": (x) => BigInt(x.ndim),
    "size(a: Tensor, axis: ints=None)": (x, axes) =>
      BigInt(layout.product(dimsOf(axes, x.ndim).map((dim) => x.shape[dim]))),
    "isfortran(a: Tensor)": isOnlyFortran,
    "shares_memory(a: Tensor, b: Tensor, max_work=None)": (a, b) => a.overlaps(b),
    "may_share_memory(a: Tensor, b: Tensor, max_work=None)": mayShare,
  }),
  ...writes({
    "copyto(dst: Tensor, src: Operand, casting: str='same_kind', where: Tensor=None)": (
      x,
      source,
      casting,
      mask,
    ) => {
      const dtype = isHandle(source) ? source.dtype : resultType(x, source);
      if (!canCast(dtype, x.dtype, casting)) {
        throw reworded(
          typeError(
            `Cannot cast array data from dtype('${dtype}') to dtype('${x.dtype}') according to the rule '${casting}'`,
          ),
        );
      }
      if (mask) copyWhere(x, asTensor(source, dtype), mask);
      else assign(x, stored(source, x.dtype));
    },
  }),
];

export const arrayUtils = plain({
  "byte_bounds(a: Tensor)": (x) =>
    new Tuple(extent(x).map((byte) => addressOf(x) + BigInt(byte - x.offset * x.itemSize))),
});

export const strideTricks = plain({
  "as_strided(x: Tensor, shape: ints=None, strides: ints=None, *, writeable: bool=True, subok: bool=False)":
    asStrided,
  "sliding_window_view(x: Tensor, window_shape: ints, axis: ints=None, *, writeable: bool=False, subok: bool=False)":
    windows,
});
