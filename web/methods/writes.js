/** @import { Tensor, WriteMethods } from "../index.js" */
import { noMore } from "../core/arguments.js";
import { defineMethods } from "../core/handle.js";
import { indexText, ONE_INDEX } from "../core/index-text.js";
import { OPERAND_BYTES, putOperand, putText } from "../core/marshal.js";
import { op, runOnPair } from "../core/ops.js";
import { check, core, scratch } from "../core/wasm.js";
import { changingAlone, changingBy, takingTwo } from "./forms.js";

/** @type {WriteMethods & ThisType<Tensor>} */
const writes = {
  copy_: changingBy(op.copy_),
  set(index, value, /** @type {unknown} */ extra = undefined) {
    noMore("set", extra, ONE_INDEX);
    const length = putText("set", indexText("set", index));
    putOperand("set", scratch.operands, this);
    putOperand("set", scratch.operands + OPERAND_BYTES, value);
    check(core.apply_indexed(op.set.id, 2, length));
    return this;
  },
  fill_: changingBy(op.fill_),
  zero_: changingAlone(op.zero_),
  maskedFill_: takingTwo(op.maskedFill_),
  bumpVersion: changingAlone(op.bumpVersion),
  inplaceAssign: changingBy(op.inplaceAssign),
  shareBufferTo(destination) {
    runOnPair(op.shareBufferTo, this, destination);
  },
};
defineMethods(writes);
