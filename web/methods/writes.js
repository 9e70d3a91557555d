/** @import { Tensor, WriteMethods } from "../index.js" */
/** @import { Op } from "../core/ops.js" */
import { noOptions } from "../core/arguments.js";
import { defineMethods } from "../core/handle.js";
import { indexText } from "../core/index-text.js";
import { OPERAND_BYTES, putOperand, putText } from "../core/marshal.js";
import { op, run, runOn, runOnPair } from "../core/ops.js";
import { check, core, scratch } from "../core/wasm.js";

/**
 * A method that changes `this`, and takes no argument.
 * @param {Op} row
 * @returns {(this: Tensor) => Tensor}
 */
export function changingAlone(row) {
  return function (/** @type {unknown} */ extra = undefined) {
    noOptions(row.name, extra);
    runOn(row, this);
    return this;
  };
}

/**
 * A method that changes `this` by one operand.
 * @param {Op} row
 * @returns {(this: Tensor, other: unknown) => Tensor}
 */
export function changingBy(row) {
  return function (other, /** @type {unknown} */ extra = undefined) {
    noOptions(row.name, extra);
    runOnPair(row, this, other);
    return this;
  };
}

/** @type {WriteMethods & ThisType<Tensor>} */
const writes = {
  copy_: changingBy(op.copy_),
  set(index, value) {
    const length = putText("set", indexText("set", index));
    putOperand("set", scratch.operands, this);
    putOperand("set", scratch.operands + OPERAND_BYTES, value);
    check(core.apply_indexed(op.set.id, 2, length));
    return this;
  },
  fill_: changingBy(op.fill_),
  zero_: changingAlone(op.zero_),
  maskedFill_(mask, value) {
    run(op.maskedFill_, [this, mask, value]);
    return this;
  },
  bumpVersion: changingAlone(op.bumpVersion),
  inplaceAssign: changingBy(op.inplaceAssign),
  shareBufferTo(destination) {
    runOnPair(op.shareBufferTo, this, destination);
  },
};
defineMethods(writes);
