// The attributes and methods of `numpy.ndarray`.

import type { Tensor } from "stridewise";
import { Dict } from "../python/containers.ts";
import { PyError, unsupported, valueError } from "../python/errors.ts";
import { repr } from "../python/format.ts";
import { setItem } from "../python/members.ts";
import { Module, type Table } from "../python/natives.ts";
import {
  ELLIPSIS,
  ints,
  intTuple,
  PyObject,
  Tuple,
  text,
  truth,
  type Value,
} from "../python/values.ts";
import { reduce } from "./arithmetic.ts";
import { defineLibrary, readOnly, repeatEach } from "./common.ts";
import { dtypeOf } from "./dtypes.ts";
import { nonzero } from "./indexing.ts";
import { cast, clone, denseCopy, rebind, reshaped, view } from "./moves.ts";
import type { PyTensor } from "./tensor.ts";

const isFortran = (handle: Tensor) => handle.T.isContiguous();

/** The dims from slowest to fastest in an `order`; undefined for C order. */
function dimOrder({ handle }: PyTensor, order: Value): number[] | undefined {
  const letter = text(order ?? "C").toUpperCase();
  const dims = [...handle.shape.keys()];
  const { strides } = handle;
  if (letter === "K") return dims.sort((a, b) => Math.abs(strides[b]) - Math.abs(strides[a]));
  if (letter === "F") return dims.reverse();
  if (letter === "A")
    return isFortran(handle) && !handle.isContiguous() ? dims.reverse() : undefined;
  if (letter !== "C") throw valueError(`order must be 'C', 'F', 'A' or 'K', not ${repr(order)}`);
  return undefined;
}

export const copyInOrder = (array: PyTensor, order: Value) =>
  denseCopy(array, dimOrder(array, order));

/** The array if it is dense in this order already, else a copy. */
export function inOrder(array: PyTensor, order: Value): PyTensor {
  const dims = dimOrder(array, order);
  return (dims ? array.handle.permute(dims) : array.handle).isContiguous()
    ? array
    : denseCopy(array, dims);
}

function flat(array: PyTensor, order: Value, densify: typeof inOrder): PyTensor {
  const dims = dimOrder(array, order);
  const dense = densify(array, order);
  const result = dense.derive(
    (dims ? dense.handle.permute(dims) : dense.handle).view([dense.handle.numel]),
  );
  if (dense !== array) result.base = null;
  return result;
}

export function reshape(array: PyTensor, shape: Value, order: Value, copy: Value = null): PyTensor {
  if (order === "K") throw valueError("order 'K' is not permitted for reshaping");
  const source = truth(copy) ? copyInOrder(array, order) : array;
  if (dimOrder(array, order))
    return source.derive(reshaped(source, source.handle.T, ints(shape).reverse()).T);
  return source.derive(
    copy === false ? view(source, ints(shape)) : reshaped(source, source.handle, ints(shape)),
  );
}

class Flags extends PyObject {
  readonly typeName = "flags";
  constructor(private readonly array: PyTensor) {
    super();
  }
  private get all(): [string, boolean][] {
    const { handle, base, writeable } = this.array;
    return this.array.guard(() => [
      ["C_CONTIGUOUS", handle.isContiguous()],
      ["F_CONTIGUOUS", isFortran(handle)],
      ["OWNDATA", base === null],
      ["WRITEABLE", writeable],
      ["ALIGNED", true],
      ["WRITEBACKIFCOPY", false],
    ]);
  }
  override attribute(name: string) {
    const wanted = name.toUpperCase().replace(/^CONTIGUOUS$/, "C");
    return this.all.find(([flag]) => flag === wanted || flag[0] === wanted)?.[1];
  }
  override item(key: Value) {
    const flag = this.attribute(text(key));
    if (flag === undefined) throw new PyError("KeyError", `unknown flag ${repr(key)}`);
    return flag;
  }
  override setAttribute(name: string, value: Value) {
    if (name !== "writeable") throw unsupported(`assignment to flags.${name}`);
    this.array.writeable = truth(value);
  }
  override children = () => [this.array];
  override repr = () => this.all.map(([flag, on]) => `  ${flag} : ${repr(on)}\n`).join("");
}

function arrayInterface({ handle, writeable }: PyTensor): Dict {
  const dict = new Dict();
  setItem(dict, "data", new Tuple([BigInt(handle.dataPtr()), !writeable]));
  setItem(dict, "strides", handle.isContiguous() ? null : byteStrides(handle));
  setItem(dict, "shape", intTuple(handle.shape));
  return dict;
}

const byteStrides = ({ strides, itemSize }: Tensor) =>
  intTuple(strides.map((stride) => stride * itemSize));

const methods: Table<PyTensor> = {
  "reshape(*shape, order?, copy?)": reshape,
  "ravel(order?)": (a, order) => flat(a, order, inOrder),
  "flatten(order?)": (a, order) => flat(a, order, copyInOrder),
  "copy(order?)": copyInOrder,
  "transpose(*axes)": (a, axes) =>
    a.derive(ints(axes ?? []).length > 0 ? a.handle.permute(ints(axes)) : a.handle.T),
  "view(dtype?)": (a, dtype) =>
    a.derive(dtype === null ? a.handle.detach() : a.handle.view(dtypeOf(dtype))),
  "astype(dtype, copy?)": (a, dtype, copy) => {
    const result = cast(a, dtypeOf(dtype));
    return result === a && truth(copy ?? true) ? clone(a) : result;
  },
  "fill(value)": (a, value) => void a.setItem(ELLIPSIS, value),
  "repeat(repeats, axis?)": repeatEach,
  "max(axis?, keepdims?)": (a, axis, keep) => reduce(a, "amax", axis, keep),
  "min(axis?, keepdims?)": (a, axis, keep) => reduce(a, "amin", axis, keep),
  "nonzero()": (a) => new Tuple(nonzero(a, a.handle.ne(0)).map((index) => a.derive(index))),
};

export const numpyLibrary = defineLibrary(
  {
    name: "numpy",
    typeName: "numpy.ndarray",
    properties: {
      shape: (a) => intTuple(a.handle.shape),
      strides: (a) => byteStrides(a.handle),
      size: (a) => BigInt(a.handle.numel),
      base: (a) => a.base,
      // NumPy's iterator writes through; this one may be a copy, so it refuses to.
      flat: (a) => readOnly(flat(a, null, inOrder)),
      flags: (a) => new Flags(a),
      ctypes: (a) => new Module("ndarray.ctypes", { data: BigInt(a.handle.dataPtr()) }),
      __array_interface__: arrayInterface,
      stride: () => {
        throw new PyError(
          "AttributeError",
          "stride() is PyTorch's name; a NumPy array has strides",
        );
      },
    },
    setters: { shape: (a, shape) => void rebind(a, view(a, ints(shape))) },
  },
  methods,
);
