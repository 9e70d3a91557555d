import { badArgument } from "../core/error.js";
import { isTensor } from "../core/handle.js";

/**
 * Another library's object, whose fields are yet to be checked.
 * @param {string} op
 * @param {unknown} value
 * @param {string} fields what it should have, as in "{data, width, height}"
 */
export function fieldsOf(op, value, fields) {
  if (typeof value !== "object" || value === null || isTensor(value)) {
    throw badArgument(op, "the argument", `an object with ${fields}`, value);
  }
  return /** @type {Record<string, unknown>} */ (value);
}
