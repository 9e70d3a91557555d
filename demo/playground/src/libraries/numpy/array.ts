// A `numpy.ndarray`: what it remembers beside its handle, and Python's protocols on it.

import type { Tensor } from "stridewise";
import { unhashable } from "../../python/containers.ts";
import { attributeError, typeError, valueError } from "../../python/errors.ts";
import { format } from "../../python/format.ts";
import { Native } from "../../python/natives.ts";
import { PyType } from "../../python/types.ts";
import { truth, type Value } from "../../python/values.ts";
import { ask, current, own, perform } from "../common/call.ts";
import { isInexact } from "../common/dtypes.ts";
import { reworded } from "../common/errors.ts";
import { specialMethod } from "../common/special-methods.ts";
import { PyTensor } from "../common/tensor.ts";
import { numpy } from "./library.ts";
import { applyBinary, applyUnary, members } from "./operators.ts";
import { arrayRepr, arrayStr } from "./print.ts";

export const NDARRAY = new PyType(
  "numpy.ndarray",
  new Native("ndarray", (...given) => members.functions.call("ndarray", ...given)),
);

const FROM_TORCH: Record<string, string> = {
  stride: "stride() is PyTorch's name; a NumPy array has strides, in bytes",
  permute: "permute is PyTorch's name; a NumPy array has transpose()",
  clone: "clone is PyTorch's name; a NumPy array has copy()",
  unsqueeze: "unsqueeze is PyTorch's name; NumPy has np.expand_dims()",
};

export class NdArray extends PyTensor {
  readonly library = "numpy";
  readonly typeName = "numpy.ndarray";
  override readonly type = NDARRAY;
  writeable = true;
  /** What `base` gives if the bytes belong to an object that is no array. */
  owner: Value = null;

  override becomeViewOf(source: PyTensor): void {
    super.becomeViewOf(source);
    if (!(source instanceof NdArray)) return;
    this.writeable = source.writeable;
    if (!(this.base instanceof NdArray) || source.owner !== null) this.base = source;
  }

  override checkWrite(): void {
    if (this.writeable) return;
    if (current.name === "setitem" || current.name === "fill" || current.name === "copyto") {
      throw valueError("assignment destination is read-only");
    }
    throw reworded(valueError(`${current.name} array is read-only`));
  }

  /** Calls one of its methods. */
  do(name: string, ...args: Value[]): Value {
    return members.methods.call(name, [this, ...args]);
  }

  override attribute(name: string): Value {
    const { properties, methods } = members;
    if (Object.hasOwn(properties, name))
      return perform(numpy, name, "plain", () => properties[name](this));
    const method = methods.method(this, name) ?? specialMethod(this, name);
    if (method) return method;
    throw methods.missing(
      name,
      Object.keys(properties),
      Object.hasOwn(FROM_TORCH, name) ? FROM_TORCH[name] : undefined,
    );
  }

  override setAttribute(name: string, value: Value): void {
    if (Object.hasOwn(members.setters, name)) ask(numpy, () => members.setters[name](this, value));
    else if (!Object.hasOwn(members.properties, name)) throw members.methods.missing(name);
    else throw attributeError(`attribute '${name}' of 'numpy.ndarray' objects is not writable`);
  }

  override item = (key: Value): Value => members.item(this, key);
  override setItem = (key: Value, value: Value): void => members.setItem(this, key, value);
  override deleteItem(): void {
    throw valueError("cannot delete array elements");
  }

  override *iterate(): Iterable<Value> {
    if (this.handle.ndim === 0) throw typeError("iteration over a 0-d array");
    for (let at = 0; at < this.length(); at++) yield this.item(BigInt(at));
  }

  /** Its header, a size and a stride for each axis, and its elements if it owns them. */
  override ownBytes(): number {
    const { ndim, nbytes } = this.handle;
    return 96 + 16 * ndim + (this.base === null && this.owner === null ? nbytes : 0);
  }

  override length(): number {
    if (this.handle.ndim === 0) throw typeError("len() of unsized object");
    return super.length();
  }

  override contains = (item: Value) =>
    truth(members.functions.call("any", [this.binary("==", item, false) ?? false]));
  override unary = (operator: string): Value => applyUnary(operator, this);
  override binary(operator: string, other: Value, reflected: boolean): Value | undefined {
    return applyBinary(operator, this, other, reflected);
  }
  override update(operator: string, other: Value): Value | undefined {
    return applyBinary(operator, this, other, false, new Map([["out", this]]));
  }

  override scalar(): Value {
    if (this.handle.ndim === 0) return this.do("item");
    throw typeError("only 0-dimensional arrays can be converted to Python scalars");
  }

  override index(): Value {
    if (this.handle.ndim === 0 && !isInexact(this.handle.dtype)) return this.do("item");
    throw typeError("only integer scalar arrays can be converted to a scalar index");
  }

  override truth(): boolean {
    if (this.handle.numel === 1) return truth(this.do("item"));
    throw valueError(
      this.handle.numel === 0
        ? "The truth value of an empty array is ambiguous. Use `array.size > 0` to check that an array is not empty."
        : "The truth value of an array with more than one element is ambiguous. Use a.any() or a.all()",
    );
  }

  override hashKey(): string {
    throw unhashable(this);
  }
  override children = () => [this.base, this.owner];
  override copy = (): Value => this.do("copy", "K");
  override bytes = () => ask(numpy, () => this.handle.toBytes());
  override repr = () => ask(numpy, () => arrayRepr(this.handle));
  override str = () => ask(numpy, () => arrayStr(this.handle));
  override format(spec: string): string {
    if (this.handle.ndim === 0) return format(this.scalar(), spec);
    if (spec === "") return this.str();
    throw typeError("unsupported format string passed to numpy.ndarray.__format__");
  }
}

/** The Python object of a handle that a call was given, or is about to give. */
export const objectOf = (handle: Tensor) => own(handle) as NdArray;

export const readOnly = (view: Tensor) => Object.assign(objectOf(view), { writeable: false });
