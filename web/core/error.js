/** @import { ErrorCode } from "../index.js" */

export class StridewiseError extends Error {
  /**
   * @param {ErrorCode} code
   * @param {string} message
   * @param {ErrorOptions} [options]
   */
  constructor(code, message, options) {
    super(message, options);
    this.code = code;
  }
}
StridewiseError.prototype.name = "StridewiseError";

/**
 * A few words on any value, for a message. It never calls the value's own methods.
 * @param {unknown} value
 */
export function show(value) {
  if (typeof value === "string") {
    // Node 20's optimiser can move a read of `value.length` above the type check, and crash.
    return JSON.stringify(value.replace(/^(.{40}).+/s, "$1..."));
  }
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return `an array of ${value.length}`;
  const name = Object.getPrototypeOf(value)?.constructor?.name;
  return typeof name === "string" && name !== "Object" ? `an instance of ${name}` : "an object";
}

/**
 * @param {string} op
 * @param {string} what which argument it is
 * @param {string} wanted
 * @param {unknown} value
 */
export function badArgument(op, what, wanted, value) {
  return new StridewiseError("ARGUMENT", `${op}: ${what} must be ${wanted}, but is ${show(value)}`);
}
