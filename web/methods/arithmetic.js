// These methods are made from the op table, so a new row needs no code here.
/** @import { Operand, OpInfo, Tensor } from "../index.js" */
/** @import { Op } from "../core/ops.js" */
import { flag, isPlainObject, noOptions, optionsOf } from "../core/arguments.js";
import { defineMethods, wrap } from "../core/handle.js";
import { putInt, putInts } from "../core/marshal.js";
import { derive, op, ops, run, runOnPair } from "../core/ops.js";
import { takingNothing } from "./views.js";
import { changingAlone, changingBy } from "./writes.js";

/** @typedef {(this: Tensor, ...args: unknown[]) => Tensor} Method */

/** @type {(row: Op) => Method} */
const takingOne = (row) =>
  function (other, extra) {
    noOptions(row.name, extra);
    return wrap(runOnPair(row, this, other));
  };

/** @type {(row: Op) => Method} */
const takingTwo = (row) =>
  function (second, third, extra) {
    noOptions(row.name, extra);
    const handle = run(row, [this, second, third]);
    return handle ? wrap(handle) : this;
  };

/** @type {(row: Op) => Method} */
const reducing = (row) =>
  function (dims, options) {
    const onlyOptions = options === undefined && isPlainObject(dims);
    const { keepDim } = optionsOf(row.name, onlyOptions ? dims : options, ["keepDim"]);
    putInt(row.name, "", 0, Number(flag(row.name, "keepDim", keepDim)));
    const all = onlyOptions || dims === undefined || dims === null;
    return derive(row, this, all ? 1 : putInts(row.name, "a dim", 1, dims));
  };

/** @type {(row: Op) => Method} */
const along = (row) =>
  function (dim, extra) {
    noOptions(row.name, extra);
    putInt(row.name, "the dim", 0, dim);
    return derive(row, this, 1);
  };

/**
 * @param {OpInfo} info
 * @returns {[string, Method][]}
 */
function methodsFor({ name, inPlaceName, family, operands }) {
  if (family === "reduce") return [[name, reducing(op[name])]];
  if (family === "along") return [[name, along(op[name])]];
  if (family === "matmul") return [[name, takingOne(op[name])]];
  if (inPlaceName === null) return [];
  const [fresh, inPlace] = [
    [takingNothing, changingAlone],
    [takingOne, changingBy],
    [takingTwo, takingTwo],
  ][operands.length - 1];
  return [
    [name, fresh(op[name])],
    [inPlaceName, inPlace(op[inPlaceName])],
  ];
}

defineMethods(Object.fromEntries(ops().flatMap(methodsFor)));

/**
 * @param {Tensor} condition
 * @param {Operand} a
 * @param {Operand} b
 */
export function where(condition, a, b) {
  return wrap(run(op.where, [condition, a, b]));
}
