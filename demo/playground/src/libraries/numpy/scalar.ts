// A NumPy scalar, such as `a[0]` gives: a number with a dtype, and the members of an array.

import { hashKey } from "../../python/containers.ts";
import { indexError, typeError } from "../../python/errors.ts";
import { format } from "../../python/format.ts";
import { attribute } from "../../python/members.ts";
import { call, Native } from "../../python/natives.ts";
import { round } from "../../python/numbers.ts";
import { isReal, Slice, sequenceOf, Tuple, truth, type Value } from "../../python/values.ts";
import { TypedNumber } from "../common/convert.ts";
import { isInexact } from "../common/dtypes.ts";
import { session } from "../common/session.ts";
import type { NdArray } from "./array.ts";
import { SCALAR_TYPES } from "./dtypes.ts";
import { applyBinary, applyUnary, members } from "./operators.ts";
import { PrintOptions, scalarText } from "./print.ts";

export class Scalar extends TypedNumber {
  get typeName(): string {
    return `numpy.${this.dtype}`;
  }
  override readonly type = SCALAR_TYPES[this.dtype];

  private asArray = () => members.functions.call("array", [this]);

  override attribute(name: string): Value {
    if (name === "is_integer") return attribute(this.value, name);
    const member = attribute(this.asArray(), name);
    return ["real", "imag", "T"].includes(name)
      ? members.item(member as NdArray, new Tuple([]))
      : name === "astype" || name === "copy"
        ? this.givingScalar(name, member)
        : member;
  }
  private givingScalar(name: string, method: Value): Native {
    return new Native(
      name,
      (...given) => members.item(call(method, ...given) as NdArray, new Tuple([])),
      method,
    );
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
    const repeatsList = operator === "*" && sequenceOf(other) && !isInexact(this.dtype);
    return repeatsList ? undefined : applyBinary(operator, this, other, reflected);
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
