/** @import { Operand, Tensor } from "./index.js" */
import {
  isPlainObject,
  optionsOf,
  synchronousFunction,
  synchronousResult,
} from "./core/arguments.js";
import { forgetCallback, registerCallback } from "./core/callbacks.js";
import { badArgument } from "./core/error.js";
import { isTensor, wrap } from "./core/handle.js";
import { putText } from "./core/marshal.js";
import { run } from "./core/ops.js";
import { check, core } from "./core/wasm.js";

const ROLES = /** @type {const} */ (["forward", "meta", "backward"]);

/**
 * Checks what `backward` returned. Gradients for numbers at the end may be left off.
 * @param {string} name
 * @param {unknown} result
 * @param {(Operand | null)[]} inputs
 */
function gradientsFrom(name, result, inputs) {
  const gradients = Array.isArray(result) ? Array.from(result) : [result];
  const least = inputs.findLastIndex(isTensor) + 1;
  if (result === undefined || gradients.length < least || gradients.length > inputs.length) {
    throw badArgument(
      name,
      "the result of backward",
      `an array of ${inputs.length}, with a gradient or null for each input`,
      result,
    );
  }
  return gradients.map((gradient) => {
    if (gradient === null || gradient === undefined || isTensor(gradient)) return gradient ?? null;
    throw badArgument(name, "a gradient from backward", "a tensor or null", gradient);
  });
}

/**
 * @param {string} name
 * @param {Record<string, unknown>} definition
 * @returns {(...inputs: unknown[]) => Tensor}
 */
export function customOp(name, definition) {
  if (typeof name !== "string" || name.includes("\0"))
    throw badArgument("customOp", "the name", "a string", name);
  if (isPlainObject(definition)) optionsOf("customOp", definition, ROLES);
  const functions = ROLES.map((role) =>
    role === "forward" || definition[role] !== undefined
      ? synchronousFunction("customOp", role, definition?.[role])
      : null,
  );
  putText("customOp", name);
  const callback = registerCallback({
    name,
    call(which, args) {
      const result = synchronousResult(name, functions[which]?.apply(definition, args));
      if (ROLES[which] === "backward") return gradientsFrom(name, result, args.slice(1));
      if (isTensor(result)) return [result];
      throw badArgument(name, `the result of ${ROLES[which]}`, "a tensor", result);
    },
  });
  try {
    const row = {
      id: check(core.define_custom_op(callback, functions[1] !== null, functions[2] !== null)),
      name,
    };
    return (...inputs) => wrap(run(row, inputs));
  } catch (error) {
    forgetCallback(callback);
    throw error;
  }
}
