// Tensor's methods that run an op. A row of the op table gets its own with no code here, unless one
// JavaScript name stands for several rows.
/** @import { Device, Tensor } from "../index.js" */
import {
  deviceCode,
  dtypeCode,
  flag,
  isList,
  isPlainObject,
  optionsOf,
} from "../core/arguments.js";
import { badArgument } from "../core/error.js";
import { defineMethods } from "../core/handle.js";
import { op } from "../core/op-table.js";
import { derive, runOnPair } from "../core/ops.js";
import { devices } from "../core/wasm.js";
import { methodFor, runWithInts } from "./forms.js";

const methods = Object.fromEntries(
  Object.values(op)
    .filter(({ parameters, internal }) => parameters[0].name === "self" && !internal)
    .map((row) => [row.name, methodFor(row)]),
);
defineMethods(methods);

const viewAsDtype = methodFor(op["view(dtype)"]);
const TO_OPTIONS = ["dtype", "device", "contiguous"];
const UNCHANGED = -1;

/** @type {(target: unknown) => Record<string, unknown>} */
function targetOf(target) {
  if (target === undefined) throw badArgument("to", "the target", "a dtype or a device", target);
  if (typeof target !== "string") return optionsOf("to", target, TO_OPTIONS);
  return devices.includes(/** @type {Device} */ (target)) ? { device: target } : { dtype: target };
}

/**
 * Along a dim it gives values and indices, and with no dim the one extreme of all.
 * @param {"max" | "min"} name
 */
function extremeMethod(name) {
  /** @type {(this: Tensor, ...args: unknown[]) => unknown} */
  return function (...args) {
    const hasDim = args[0] !== undefined && args[0] !== null && !isPlainObject(args[0]);
    return methods[hasDim ? name : `a${name}`].apply(this, args);
  };
}

/**
 * The row gives a bool of rank 0, and the method its value.
 * @param {string} name
 */
function verdictMethod(name) {
  /** @type {(this: Tensor, ...args: unknown[]) => boolean} */
  return function (...args) {
    const verdict = /** @type {Tensor} */ (methods[name].apply(this, args));
    try {
      return verdict.item();
    } finally {
      verdict.dispose();
    }
  };
}

defineMethods({
  max: extremeMethod("max"),
  min: extremeMethod("min"),
  equal: verdictMethod("equal"),
  allclose: verdictMethod("allclose"),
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
    const { dtype, device, contiguous } = {
      ...optionsOf("to", options, TO_OPTIONS),
      ...targetOf(target),
    };
    return runWithInts(op.to, this, [
      dtype === undefined ? UNCHANGED : dtypeCode("to", dtype),
      device === undefined ? UNCHANGED : deviceCode("to", device),
      Number(flag("to", "contiguous", contiguous)),
    ]);
  },
  /** @param {Tensor} destination */
  shareBufferTo(destination) {
    runOnPair(op.shareBufferTo, this, destination);
  },
});
