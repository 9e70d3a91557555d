// Python's operators on arrays and scalars, each of which is a ufunc.
import { unsupported } from "../../python/errors.ts";
import type { Keywords, Value } from "../../python/values.ts";
import type { Result } from "../common/call.ts";
import { isNumber, itemsOf, TypedNumber } from "../common/convert.ts";
import type { Table } from "../common/table.ts";
import { PyTensor } from "../common/tensor.ts";
import type { NdArray } from "./array.ts";

/** What arrays and scalars can do. It is written in terms of their classes, so it is set later. */
export const members = {} as {
  functions: Table;
  methods: Table;
  properties: Record<string, (array: NdArray) => Result>;
  setters: Record<string, (array: NdArray, value: Value) => void>;
  item(array: NdArray, key: Value): Value;
  setItem(array: NdArray, key: Value, value: Value): void;
};

const BINARY: Record<string, string> = {
  ...{ "+": "add", "-": "subtract", "*": "multiply", "/": "divide", "//": "floor_divide" },
  ...{ "%": "remainder", "**": "power", "@": "matmul" },
  ...{
    "&": "bitwise_and",
    "|": "bitwise_or",
    "^": "bitwise_xor",
    "<<": "left_shift",
    ">>": "right_shift",
  },
  ...{
    "==": "equal",
    "!=": "not_equal",
    "<": "less",
    "<=": "less_equal",
    ">": "greater",
    ">=": "greater_equal",
  },
};

const UNARY: Record<string, string> = {
  "+": "positive",
  "-": "negative",
  "~": "invert",
  abs: "absolute",
};

const COMPARISON = /^([<>]=?|[=!]=)$/;

export const applyUnary = (operator: string, self: Value) =>
  members.functions.call(UNARY[operator], [self]);

/** Undefined if NumPy leaves the operation to `other`. */
export function applyBinary(
  operator: string,
  self: Value,
  other: Value,
  reflected: boolean,
  keywords?: Keywords,
) {
  // NumPy's short cut shows in the dtype of squared bools.
  if (operator === "**" && other === 2n && !reflected && self instanceof PyTensor)
    return members.functions.call("square", [self], keywords);
  // An array on the left defers to a tensor. One on the right takes over what the tensor declined.
  const takesOver = reflected && !COMPARISON.test(operator);
  const isArray = other instanceof PyTensor && (other.library === "numpy" || takesOver);
  if (isArray || isNumber(other) || other instanceof TypedNumber || itemsOf(other)) {
    return members.functions.call(
      BINARY[operator],
      reflected ? [other, self] : [self, other],
      keywords,
    );
  }
  const compares = self instanceof PyTensor && (operator === "==" || operator === "!=");
  if (compares && (other === null || typeof other === "string")) {
    return members.functions.call("full_like", [self, operator === "!=", "bool"]);
  }
  if (compares && !(other instanceof PyTensor))
    throw unsupported("a comparison of an array with what is no number");
  return undefined;
}
