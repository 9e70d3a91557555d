// The op table as the core describes it, and the calls that run its rows.
/** @import { OpInfo } from "../index.js" */
import { handleOf, wrap } from "./handle.js";
import { OPERAND_BYTES, putOperand } from "./marshal.js";
import { check, core, scratch, takeRecords, withBlock } from "./wasm.js";

/** @typedef {{id: number, name: string}} Op */

core.describe_ops();
const rows = /** @type {[number, string, string, OpInfo["family"], string, number][]} */ (
  takeRecords()
);

/** @type {Record<string, Op>} by either name */
export const op = {};
for (const [id, name, inPlaceName] of rows) {
  op[name] = { id, name };
  if (inPlaceName) op[inPlaceName] = { id: id + 1, name: inPlaceName };
}

/** @returns {OpInfo[]} */
export function ops() {
  return rows.map(([, name, inPlaceName, family, operands, hasGradient]) => ({
    name,
    inPlaceName: inPlaceName || null,
    family,
    operands,
    differentiable:
      hasGradient === 1 || (family === "view" && !["detach", "view(dtype)"].includes(name)),
  }));
}

/**
 * Runs an op on one tensor and the integers already put, and returns the result's handle, if any.
 * @param {Op} row
 * @param {unknown} tensor
 */
export function runOn(row, tensor, intCount = 0) {
  return check(core.apply_to_tensor(row.id, handleOf(row.name, tensor), intCount));
}

/**
 * The same for an op that gives a tensor.
 * @param {Op} row
 * @param {unknown} tensor
 */
export function derive(row, tensor, intCount = 0) {
  return wrap(runOn(row, tensor, intCount));
}

/**
 * The same for two operands.
 * @param {Op} row
 * @param {unknown} first
 * @param {unknown} second
 */
export function runOnPair(row, first, second, intCount = 0) {
  putOperand(row.name, scratch.operands, first);
  putOperand(row.name, scratch.operands + OPERAND_BYTES, second);
  return check(core.apply(row.id, scratch.operands, 2, intCount));
}

/**
 * The same for any number of them.
 * @param {Op} row
 * @param {readonly unknown[]} operands
 */
export function run(row, operands, intCount = 0) {
  const count = operands.length;
  /** @param {number} address */
  const call = (address) => {
    for (let i = 0; i < count; i++) putOperand(row.name, address + i * OPERAND_BYTES, operands[i]);
    return check(core.apply(row.id, address, count, intCount));
  };
  const nbytes = count * OPERAND_BYTES;
  return nbytes <= scratch.maxBytes ? call(scratch.bytes) : withBlock(row.name, nbytes, call);
}
