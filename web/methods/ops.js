// Tensor's methods that run an op. A row of the op table gets its own with no code here, unless one
// JavaScript name stands for several rows.
/** @import { Device, Tensor } from "../index.js" */
import { isList, optionsOf } from "../core/arguments.js";
import { badArgument } from "../core/error.js";
import { defineMethods } from "../core/handle.js";
import { op } from "../core/op-table.js";
import { derive, runOnPair } from "../core/ops.js";
import { devices } from "../core/wasm.js";
import { methodFor } from "./forms.js";

const methods = Object.fromEntries(
  Object.values(op)
    .filter(({ parameters, internal }) => parameters[0].name === "self" && !internal)
    .map((row) => [row.name, methodFor(row)]),
);
defineMethods(methods);

const viewAsDtype = methodFor(op["view(dtype)"]);
const TO_OPTIONS = ["dtype", "device", "contiguous"];

/** @param {unknown} target */
function targetOf(target) {
  if (target === undefined) throw badArgument("to", "the target", "a dtype or a device", target);
  if (typeof target !== "string") return optionsOf("to", target, TO_OPTIONS);
  return devices.includes(/** @type {Device} */ (target)) ? { device: target } : { dtype: target };
}

defineMethods({
  get T() {
    return derive(op.T, this);
  },
  /** @param {unknown[]} args */
  view(...args) {
    const isDtype = typeof args[0] === "string" && args.length === 1;
    return (isDtype ? viewAsDtype : methods.view).apply(this, args);
  },
  /** @param {unknown[]} dims */
  squeeze(...dims) {
    // To the core, an empty list of dims means all of them.
    const isEmptyList = dims.length === 1 && isList(dims[0]) && dims[0].length === 0;
    return isEmptyList ? derive(op.alias, this) : methods.squeeze.apply(this, dims);
  },
  /**
   * @param {unknown} target
   * @param {unknown} options
   */
  to(target, options) {
    return methods.to.call(this, { ...optionsOf("to", options, TO_OPTIONS), ...targetOf(target) });
  },
  /** @param {Tensor} destination */
  shareBufferTo(destination) {
    runOnPair(op.shareBufferTo, this, destination);
  },
});
