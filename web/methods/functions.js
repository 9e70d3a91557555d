// The ops that are functions, not methods.
import { op } from "../core/op-table.js";
import { callerOf } from "./call.js";

/**
 * The function that runs a row of the op table.
 * @param {string} name
 * @returns {(...args: unknown[]) => unknown}
 */
export function functionFor(name) {
  const call = callerOf(op[name]);
  return (...args) => call(args);
}

export const cat = functionFor("cat");
export const einsum = functionFor("einsum");
export const searchsorted = functionFor("searchsorted");
export const stack = functionFor("stack");
export const where = functionFor("where");
