// These methods are made from the op table, so a new row needs no code here.
/** @import { Operand, OpInfo, Tensor } from "../index.js" */
/** @import { Op } from "../core/ops.js" */
/** @import { Method } from "./forms.js" */
import { flag, isPlainObject, optionsOf } from "../core/arguments.js";
import { defineMethods, wrap } from "../core/handle.js";
import { putInt, putInts } from "../core/marshal.js";
import { derive, op, ops, run } from "../core/ops.js";
import {
  changingAlone,
  changingBy,
  takingEach,
  takingNothing,
  takingOne,
  takingTwo,
} from "./forms.js";

/** @type {(row: Op) => Method} */
const reducing = (row) =>
  function (dims, options) {
    const onlyOptions = options === undefined && isPlainObject(dims);
    const { keepDim } = optionsOf(row.name, onlyOptions ? dims : options, ["keepDim"]);
    putInt(row.name, "", 0, Number(flag(row.name, "keepDim", keepDim)));
    const all = onlyOptions || dims === undefined || dims === null;
    return derive(row, this, all ? 1 : putInts(row.name, "a dim", 1, dims));
  };

/**
 * @param {OpInfo} info
 * @returns {[string, Method][]}
 */
function methodsFor({ name, inPlaceName, family, operands }) {
  if (family === "reduce") return [[name, reducing(op[name])]];
  if (family === "along") return [[name, takingEach(op[name], "the dim")]];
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
