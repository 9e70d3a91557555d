// The forms that most methods take: each of these makes one from a row of the op table.
/** @import { Tensor } from "../index.js" */
/** @import { Op } from "../core/ops.js" */
import { isPlainObject, noMore } from "../core/arguments.js";
import { wrap } from "../core/handle.js";
import { putInt, putRest } from "../core/marshal.js";
import { derive, run, runOn, runOnPair } from "../core/ops.js";

/** @typedef {(this: Tensor, ...args: unknown[]) => Tensor} Method */

/**
 * Code that calls ops by name may pass each one operand. That is an error only where the op takes an
 * argument in NumPy or PyTorch, and ignoring it would mislead.
 * @type {(row: Op, extra: unknown) => void}
 */
const takeNothing = ({ name }, extra) => {
  if (extra === undefined) return;
  if (isPlainObject(extra) || /^(round|contiguous|clone)/.test(name)) noMore(name, extra);
};

/** @type {(row: Op) => Method} */
export const takingNothing = (row) =>
  function (extra) {
    takeNothing(row, extra);
    return derive(row, this);
  };

/**
 * Takes a list of integers, as an array or one by one. `what` says what one of them is.
 * @type {(row: Op, what: string) => Method}
 */
export const takingInts = (row, what) =>
  function (...ints) {
    return derive(row, this, putRest(row.name, what, ints));
  };

/**
 * Takes one integer for each name.
 * @type {(row: Op, ...names: string[]) => Method}
 */
export const takingEach = (row, ...names) =>
  function (...ints) {
    if (ints.length > names.length) noMore(row.name, ints[names.length]);
    for (let i = 0; i < names.length; i++) putInt(row.name, names[i], i, ints[i]);
    return derive(row, this, names.length);
  };

/**
 * Takes one more operand.
 * @type {(row: Op) => Method}
 */
export const takingOne = (row) =>
  function (other, extra) {
    noMore(row.name, extra);
    return wrap(runOnPair(row, this, other));
  };

/**
 * Takes two more operands, and gives `this` if the op is a write.
 * @type {(row: Op) => Method}
 */
export const takingTwo = (row) =>
  function (second, third, extra) {
    noMore(row.name, extra);
    const handle = run(row, [this, second, third]);
    return handle ? wrap(handle) : this;
  };

/**
 * Changes `this`, and takes no argument.
 * @type {(row: Op) => Method}
 */
export const changingAlone = (row) =>
  function (extra) {
    takeNothing(row, extra);
    runOn(row, this);
    return this;
  };

/**
 * Changes `this` by one operand.
 * @type {(row: Op) => Method}
 */
export const changingBy = (row) =>
  function (other, extra) {
    noMore(row.name, extra);
    runOnPair(row, this, other);
    return this;
  };
