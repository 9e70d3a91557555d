// Making a method from a row of the op table. The commonest calls skip the general path of call.js,
// which would take longer than a small op does.
/** @import { Tensor } from "../index.js" */
/** @import { Row } from "../core/op-table.js" */
import { isList, isPlainObject, noMore } from "../core/arguments.js";
import { wrap } from "../core/handle.js";
import { putRest } from "../core/marshal.js";
import { runOn, runOnPair } from "../core/ops.js";
import { heap, INTS } from "../core/wasm.js";
import { callerOf } from "./call.js";
import { putIndexText } from "./index-parts.js";

/** @typedef {(this: Tensor, ...args: unknown[]) => unknown} Method */
/** @typedef {(row: Row, general: (args: unknown[]) => unknown) => Method} Form */

/**
 * A write has no result of its own, and gives the tensor that it wrote to.
 * @type {(handle: number, self: Tensor) => Tensor}
 */
const resultOr = (handle, self) => (handle ? wrap(handle) : self);

/**
 * Code that calls ops by name may pass each one operand. That is an error only where the op takes an
 * argument in NumPy or PyTorch, and ignoring it would mislead.
 * @type {Form}
 */
const takingNothing = (row) =>
  function (extra) {
    if (extra !== undefined && (isPlainObject(extra) || /^(round|contiguous|clone)/.test(row.name)))
      noMore(row.name, extra);
    return resultOr(runOn(row, this), this);
  };

/** @type {Form} */
const takingOperand = (row, general) =>
  function (other, extra) {
    if (extra !== undefined || isList(other)) return general([this, other, extra]);
    return resultOr(runOnPair(row, this, other), this);
  };

/** @type {Form} */
const takingInts = (row, general) =>
  function (...ints) {
    if (ints.length !== row.intCount || !ints.every(Number.isInteger))
      return general([this, ...ints]);
    for (let i = 0; i < ints.length; i++) heap.f64[INTS + i] = /** @type {number} */ (ints[i]);
    return resultOr(runOn(row, this, ints.length), this);
  };

/** @type {Form} */
const takingList = (row) => {
  const what = `each of ${row.parameters[1].name}`;
  return function (...ints) {
    return resultOr(runOn(row, this, putRest(row.name, what, ints)), this);
  };
};

/** @type {Form} */
const takingSlice = (row, general) =>
  function (index, extra) {
    if (typeof index !== "string" || extra !== undefined) return general([this, index, extra]);
    return resultOr(runOn(row, this, putIndexText(row.name, index)), this);
  };

/** @type {Form} */
const takingSliceAndValue = (row, general) =>
  function (index, value, extra) {
    if (typeof index !== "string" || extra !== undefined || isList(value))
      return general([this, index, value, extra]);
    return resultOr(runOnPair(row, this, value, putIndexText(row.name, index)), this);
  };

/** @type {Form} */
const takingAnything = (_, general) =>
  function (...args) {
    return general([this, ...args]);
  };

/** @param {Row} row */
function formOf({ parameters, results }) {
  const [, first, ...others] = parameters;
  if (results.length > 0) return takingAnything;
  if (!first) return takingNothing;
  if (first.type === "slice") return others.length > 0 ? takingSliceAndValue : takingSlice;
  if ([first, ...others].every(({ type, oneInt, option }) => type === "int" && oneInt && !option))
    return takingInts;
  if (others.length > 0 || first.optional) return takingAnything;
  if (first.type === "int" && first.spread) return takingList;
  const isOperand = (first.type === "tensor" || first.type === "operand") && !first.list;
  return isOperand ? takingOperand : takingAnything;
}

/** @param {Row} row */
export const methodFor = (row) => formOf(row)(row, callerOf(row));
