// A NumPy scalar, such as `a[0]` gives: a number with a dtype, and the members of an array.

import { hashKey } from "../../python/containers.ts";
import { indexError, typeError } from "../../python/errors.ts";
import { format } from "../../python/format.ts";
import { attribute } from "../../python/members.ts";
import { call, Native } from "../../python/natives.ts";
import { round } from "../../python/numbers.ts";
import { isReal, Slice, sequenceOf, Tuple, truth, type Value } from "../../python/values.ts";
import { TypedNumber } from "../common/convert.ts";
import { session } from "../common/session.ts";
import { PyTensor } from "../common/tensor.ts";
import type { NdArray } from "./array.ts";
import { SCALAR_TYPES } from "./dtypes.ts";
import { applyBinary, applyUnary, members } from "./operators.ts";
import { PrintOptions, scalarText } from "./print.ts";

/** The scalar in an array of rank 0. Anything else is given as it is. */
export const unboxed = (value: Value) =>
  value instanceof PyTensor && value.handle.ndim === 0
    ? members.item(value as NdArray, new Tuple([]))
    : value;

export class Scalar extends TypedNumber {
  get typeName(): string {
    return `numpy.${this.dtype}`;
  }
  override readonly type = SCALAR_TYPES[this.dtype];

  private asArray = () => members.functions.call("array", [this]);

  override attribute(name: string): Value {
    if (name === "is_integer") return attribute(this.value, name);
    const array = this.asArray() as NdArray;
    if (name === "flags") array.writeable = false;
    const member = array.attribute(name);
    return member instanceof Native
      ? new Native(name, (...given) => unboxed(call(member, ...given)), member)
      : unboxed(member);
  }

  override item(key: Value): Value {
    if (typeof key === "bigint" || key instanceof Slice)
      throw indexError("invalid index to scalar variable.");
    return members.item(this.asArray() as NdArray, key);
  }
  override setItem(): void {
    throw typeError(`'${this.typeName}' object does not support item assignment`);
  }
  override unary = (operator: string) => applyUnary(operator, this);
  override binary(operator: string, other: Value, reflected: boolean): Value | undefined {
    // Python repeats the sequence, or raises its own error for a float.
    const declines = operator === "@" || (operator === "*" && sequenceOf(other));
    return declines ? undefined : applyBinary(operator, this, other, reflected);
  }
  override round(digits: Value): Value {
    if (digits === null && isReal(this.value)) return round(this.value, null);
    return members.functions.call("round", [this, digits]);
  }
  override scalar = () => this.value;
  override truth = () => truth(this.value);
  override hashKey = () => hashKey(this.value);
  override copy = () => this;
  override format = (spec: string) =>
    spec === "" && this.dtype === "bool" ? this.str() : format(this.value, spec);
  override str = () => scalarText(this.value, this.dtype);
  override repr() {
    if (session.state(PrintOptions).bareScalars) return this.str();
    if (this.dtype === "bool") return `np.${this.str()}_`;
    return `np.${this.dtype}(${this.str().replace(/^\((.*)\)$/, "$1")})`;
  }
}
