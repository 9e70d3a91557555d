/** @import { CopyMethods, Device, Tensor } from "../index.js" */
import {
  deviceCode,
  dtypeCode,
  flag,
  integers,
  isTypedArray,
  noMore,
  optionsOf,
} from "../core/arguments.js";
import { badArgument } from "../core/error.js";
import { defineMethods, wrap } from "../core/handle.js";
import { putInt, putInts } from "../core/marshal.js";
import { derive, op, run, runOnPair } from "../core/ops.js";
import { scope } from "../core/scope.js";
import { devices } from "../core/wasm.js";
import { tensor } from "../from-data.js";
import { takingInts, takingNothing, takingOne } from "./forms.js";

const TO_OPTIONS = ["dtype", "device", "contiguous"];

/** @param {unknown} target */
function targetOf(target) {
  if (target === undefined) throw badArgument("to", "the target", "a dtype or a device", target);
  if (typeof target !== "string") return optionsOf("to", target, TO_OPTIONS);
  return devices.includes(/** @type {Device} */ (target)) ? { device: target } : { dtype: target };
}

/** @type {CopyMethods & ThisType<Tensor>} */
const copies = {
  reshape: takingInts(op.reshape, "a size"),
  flatten(start = 0, end = -1, /** @type {unknown} */ extra = undefined) {
    noMore("flatten", extra);
    putInt("flatten", "the start", 0, start);
    putInt("flatten", "the end", 1, end);
    return derive(op.flatten, this, 2);
  },
  contiguous: takingNothing(op.contiguous),
  to(target, options) {
    const { dtype, device, contiguous } = {
      ...optionsOf("to", options, TO_OPTIONS),
      ...targetOf(target),
    };
    const ints = [
      dtype === undefined ? -1 : dtypeCode("to", dtype),
      device === undefined ? -1 : deviceCode("to", device),
      Number(flag("to", "contiguous", contiguous)),
    ];
    return derive(op.to, this, putInts("to", "", 0, ints));
  },
  clone: takingNothing(op.clone),
  repeat: takingInts(op.repeat, "a count"),
  indexSelect(dim, index) {
    if (Array.isArray(index) || isTypedArray(index)) {
      const indices = integers("indexSelect", "an index", index);
      return scope(() => copies.indexSelect.call(this, dim, tensor(indices, { dtype: "int64" })));
    }
    putInt("indexSelect", "the dim", 0, dim);
    return wrap(runOnPair(op.indexSelect, this, index, 1));
  },
  maskedSelect: takingOne(op.maskedSelect),
};
defineMethods(copies);

/**
 * @param {string} name
 * @returns {(tensors: readonly Tensor[], dim?: number) => Tensor}
 */
function joining(name) {
  return (tensors, dim = 0) => {
    if (!Array.isArray(tensors)) throw badArgument(name, "the tensors", "an array", tensors);
    const operands = [...tensors];
    putInt(name, "the dim", 0, dim);
    return wrap(run(op[name], operands, 1));
  };
}

export const cat = joining("cat");
export const stack = joining("stack");
