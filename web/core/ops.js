// The calls that run a row of the op table, on arguments that are already checked.
import { handleOf, wrap } from "./handle.js";
import { OPERAND_BYTES, putOperand } from "./marshal.js";
import { check, core, scratch, withBlock } from "./wasm.js";

// As constants, these let the engine inline the way into wasm.
const { apply, apply_to_tensor } = core;

/** @typedef {{id: number, name: string}} Op */

/**
 * Runs an op on one tensor and the integers already put, and returns the result's handle, if any.
 * @param {Op} row
 * @param {unknown} tensor
 */
export function runOn(row, tensor, intCount = 0) {
  return check(apply_to_tensor(row.id, handleOf(row.name, tensor), intCount));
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
  return check(apply(row.id, scratch.operands, 2, intCount));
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
    return check(apply(row.id, address, count, intCount));
  };
  const nbytes = count * OPERAND_BYTES;
  return nbytes <= scratch.maxBytes ? call(scratch.bytes) : withBlock(row.name, nbytes, call);
}
