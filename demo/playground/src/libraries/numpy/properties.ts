// The attributes of an array, and its `flags`.

import { Dict } from "../../python/containers.ts";
import { attributeError, typeError, unsupported, valueError } from "../../python/errors.ts";
import { repr } from "../../python/format.ts";
import {
  ELLIPSIS,
  ints,
  intTuple,
  PyObject,
  Slice,
  Tuple,
  text,
  truth,
  type Value,
} from "../../python/values.ts";
import { handleOf } from "../common/call.ts";
import * as sw from "../common/core.ts";
import { isComplex } from "../common/dtypes.ts";
import { refuseIf, reworded } from "../common/errors.ts";
import { Facts } from "../common/facts.ts";
import { READERS } from "../common/signature.ts";
import { plain } from "../common/table.ts";
import { addressOf } from "../common/tensor.ts";
import { rebind } from "../common/write.ts";
import { NdArray, objectOf, readOnly } from "./array.ts";
import { MemoryView } from "./buffer.ts";
import { DTYPES } from "./dtypes.ts";
import { FlatIterator } from "./iterators.ts";
import type { members } from "./operators.ts";
import { isFortran, isOnlyFortran } from "./order.ts";
import { elementStrides, viewAs } from "./views.ts";

const SHORT_FLAGS: Record<string, string> = {
  C: "C_CONTIGUOUS",
  CONTIGUOUS: "C_CONTIGUOUS",
  F: "F_CONTIGUOUS",
  FORTRAN: "F_CONTIGUOUS",
  O: "OWNDATA",
  W: "WRITEABLE",
  A: "ALIGNED",
};

function setWriteable(array: NdArray, writeable: boolean): void {
  const locked = array.owner !== null || (array.base instanceof NdArray && !array.base.writeable);
  if (writeable && locked) throw valueError("cannot set WRITEABLE flag to True of this array");
  array.writeable = writeable;
}

class Flags extends PyObject {
  readonly typeName = "numpy._core.multiarray.flagsobj";
  constructor(private readonly array: NdArray) {
    super();
  }
  private get all(): Record<string, boolean> {
    const { handle, base, owner, writeable } = this.array;
    return {
      C_CONTIGUOUS: handle.isContiguous(),
      F_CONTIGUOUS: isFortran(handle),
      OWNDATA: base === null && owner === null,
      WRITEABLE: writeable,
      ALIGNED: true,
      WRITEBACKIFCOPY: false,
    };
  }
  override item(key: Value): Value {
    const flags: Record<string, boolean> = {
      ...this.all,
      FNC: isOnlyFortran(this.array.handle),
      FORC: this.all.C_CONTIGUOUS || this.all.F_CONTIGUOUS,
    };
    const flag = flags[SHORT_FLAGS[text(key)] ?? key];
    if (typeof flag === "boolean") return flag;
    throw unsupported(`the flag ${repr(key)}`);
  }
  override setItem(key: Value, value: Value): void {
    refuseIf(key !== "WRITEABLE" && key !== "W", `a change to the flag ${repr(key)}`);
    setWriteable(this.array, truth(value));
  }
  override attribute = (name: string) =>
    name.startsWith("_") ? undefined : this.item(name.toUpperCase());
  override setAttribute = (name: string, value: Value) => this.setItem(name.toUpperCase(), value);
  override children = () => [this.array];
  override repr = () =>
    Object.entries(this.all)
      .map(([name, flag]) => `  ${name} : ${repr(flag)}\n`)
      .join("");
}

const byteStrides = (x: sw.Tensor) =>
  intTuple(
    x.strides.map((stride) => (x.numel === 0 && !objectOf(x).base ? 0 : stride * x.itemSize)),
  );

function arrayInterface({ handle, writeable }: NdArray): Dict {
  const typestr = DTYPES[handle.dtype].attribute("str") ?? null;
  const facts = {
    data: new Tuple([addressOf(handle), !writeable]),
    strides: handle.isContiguous() ? null : byteStrides(handle),
    descr: [new Tuple(["", typestr])],
    typestr,
    shape: intTuple(handle.shape),
    version: 3n,
  };
  return new Dict(Object.entries(facts));
}

export const properties: typeof members.properties = {
  shape: ({ handle }) => intTuple(handle.shape),
  strides: ({ handle }) => byteStrides(handle),
  ndim: ({ handle }) => BigInt(handle.ndim),
  size: ({ handle }) => BigInt(handle.numel),
  itemsize: ({ handle }) => BigInt(handle.itemSize),
  nbytes: ({ handle }) => BigInt(handle.nbytes),
  dtype: ({ handle }) => DTYPES[handle.dtype],
  device: () => "cpu",
  base: ({ base, owner }) => owner ?? base,
  flags: (array) => new Flags(array),
  flat: (array) => new FlatIterator(array),
  data: (array) => new MemoryView(array),
  ctypes: ({ handle }) => new Facts("numpy._core._internal._ctypes", { data: addressOf(handle) }),
  __array_interface__: arrayInterface,
  T: (array) => handleOf(array).T,
  mT: (array) => {
    if (array.handle.ndim < 2) throw valueError("matrix transpose with ndim < 2 is undefined");
    return handleOf(array).transpose(-2, -1);
  },
  real: (array) => (isComplex(array.handle.dtype) ? handleOf(array).real() : array),
  imag: (array) =>
    isComplex(array.handle.dtype) ? handleOf(array).imag() : readOnly(sw.zerosLike(array.handle)),
};

export const setters: typeof members.setters = {
  shape: (array, value) => {
    const shape = READERS.ints(value) ?? ints(value);
    if (array.handle.explainView(shape).viewable) return rebind(array, array.handle.view(shape));
    throw attributeError(
      "Incompatible shape for in-place modification. Use `.reshape()` to make a copy with the desired shape.",
    );
  },
  dtype: (array, value) => {
    const dtype = READERS.dtype(value);
    refuseIf(!dtype, `the dtype ${repr(value)}`);
    rebind(array, viewAs(array.handle, dtype as sw.DType));
  },
  flat: (array, value) => new FlatIterator(array).setItem(new Slice([null, null, null]), value),
  real: (array, value) => (array.attribute("real") as NdArray).setItem(ELLIPSIS, value),
  imag: (array, value) => {
    if (!isComplex(array.handle.dtype))
      throw reworded(typeError("array does not have imaginary part to set"));
    (array.attribute("imag") as NdArray).setItem(ELLIPSIS, value);
  },
  strides: (array, value) => {
    const { handle } = array;
    rebind(array, handle.asStrided(handle.shape, elementStrides(handle, ints(value))));
  },
};

export const flagMethods = plain({
  "setflags(a: Tensor, write: bool=None)": (x, writeable) =>
    void setWriteable(objectOf(x), writeable ?? objectOf(x).writeable),
});
