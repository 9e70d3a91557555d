// Making a method from a row of the op table. The commonest calls skip the general path of call.js,
// which would take longer than a small op does.
/** @import { Tensor } from "../index.js" */
/** @import { Row } from "../core/op-table.js" */
import { isList, isPlainObject, noMore } from "../core/arguments.js";
import { wrap } from "../core/handle.js";
import { putRest } from "../core/marshal.js";
import { defaultOf } from "../core/op-table.js";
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

/** @type {(row: Row, self: Tensor, ints: number[]) => Tensor} */
export function runWithInts(row, self, ints) {
  for (let i = 0; i < ints.length; i++) heap.f64[INTS + i] = ints[i];
  return resultOr(runOn(row, self, ints.length), self);
}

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
    return runWithInts(row, this, /** @type {number[]} */ (ints));
  };

/**
 * No options, and one dim or none, as in sum(0) and sum().
 * @type {Form}
 */
const takingDim = (row, general) => {
  const [, dim, ...options] = row.parameters;
  const ints = new Array(row.intCount).fill(0);
  for (const option of options) ints[option.slot] = defaultOf(option);
  const withoutDim = dim.list && dim.optional && !dim.defaultAt ? [...ints] : null;
  // A list has its length in its slot, if it has a slot, and its entries at the end.
  if (!dim.oneInt && dim.slot < row.intCount) ints[dim.slot] = 1;
  const place = dim.oneInt ? dim.slot : ints.push(0) - 1;
  return function (...args) {
    if (args.length === 0 && withoutDim) return runWithInts(row, this, withoutDim);
    if (args.length !== 1 || !Number.isInteger(args[0])) return general([this, ...args]);
    ints[place] = args[0];
    return runWithInts(row, this, ints);
  };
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
function formOf({ parameters, results, operandCount }) {
  const [, first, ...others] = parameters;
  if (results.length > 0) return takingAnything;
  if (!first) return takingNothing;
  if (first.type === "slice") return others.length > 0 ? takingSliceAndValue : takingSlice;
  if ([first, ...others].every(({ type, oneInt, option }) => type === "int" && oneInt && !option))
    return takingInts;
  const hasDefaults =
    operandCount === 1 && others.every(({ oneInt, defaultAt }) => oneInt && defaultAt);
  if (
    first.type === "int" &&
    /^dims?$/.test(first.name) &&
    !first.option &&
    (first.optional || others.length > 0) &&
    hasDefaults
  )
    return takingDim;
  if (others.length > 0 || first.optional) return takingAnything;
  if (first.type === "int" && first.spread) return takingList;
  const isOperand = (first.type === "tensor" || first.type === "operand") && !first.list;
  return isOperand ? takingOperand : takingAnything;
}

/** @param {Row} row */
export function methodFor(row) {
  /** @type {ReturnType<typeof callerOf>} made at the first need, to keep the import short */
  let general;
  return formOf(row)(row, (args) => {
    general ??= callerOf(row);
    return general(args);
  });
}
