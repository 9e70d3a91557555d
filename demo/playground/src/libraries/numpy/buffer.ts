// `a.data`: the memoryview through which Python sees an array's bytes.
import { item } from "../../python/items.ts";
import { binary } from "../../python/operators.ts";
import { identityOf, PyObject, Tuple, type Value } from "../../python/values.ts";
import { TypedNumber } from "../common/convert.ts";
import { refuseIf } from "../common/errors.ts";
import type { NdArray } from "./array.ts";
import { DTYPES } from "./dtypes.ts";
import { isFortran } from "./order.ts";

const FROM_ARRAY = ["shape", "strides", "ndim", "nbytes", "itemsize", "tobytes", "tolist"];

export class MemoryView extends PyObject {
  readonly typeName = "memoryview";
  constructor(private readonly array: NdArray) {
    super();
  }
  override attribute(name: string): Value | undefined {
    const { array } = this;
    if (FROM_ARRAY.includes(name)) return array.attribute(name);
    const facts: Record<string, Value | undefined> = {
      obj: array,
      format: DTYPES[array.handle.dtype].attribute("char"),
      readonly: !array.writeable,
      c_contiguous: array.handle.isContiguous(),
      f_contiguous: isFortran(array.handle),
      contiguous: array.handle.isContiguous() || isFortran(array.handle),
    };
    return Object.hasOwn(facts, name) ? facts[name] : undefined;
  }
  override item(key: Value): Value {
    const element = item(this.array, key);
    refuseIf(!(element instanceof TypedNumber), "a part of a memoryview");
    return (element as TypedNumber).value;
  }
  override setItem = (key: Value, value: Value) => this.array.setItem(key, value);
  override *iterate(): Iterable<Value> {
    for (let at = 0; at < this.length(); at++) yield this.item(BigInt(at));
  }
  /** Two views are equal if their values are, wherever those lie. */
  override binary(operator: string, other: Value): Value | undefined {
    if (operator !== "==" && operator !== "!=") return undefined;
    refuseIf(!(other instanceof MemoryView), "this comparison of a memoryview");
    const contents = ({ array }: MemoryView) =>
      new Tuple([array.attribute("shape"), array.do("tolist")]);
    return binary(operator, contents(this), contents(other as MemoryView));
  }
  override length = () => this.array.length();
  override bytes = () => this.array.bytes();
  override children = () => [this.array];
  override repr = () => `<memory at 0x${identityOf(this).toString(16)}>`;
}
