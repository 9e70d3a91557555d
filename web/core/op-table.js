// The op table, as the core describes it.
/** @import { OpInfo, ParameterInfo } from "../index.js" */
import { core, heap, takeRecords } from "./wasm.js";

/**
 * A parameter, and its place among a call's operands or integers: see src/apply/parameters.h.
 * @typedef {object} Parameter
 * @property {string} name
 * @property {ParameterInfo["type"]} type
 * @property {string} choices with spaces between
 * @property {number} slot
 * @property {number} defaultAt the address of its default, or 0
 * @property {0 | 1} list
 * @property {0 | 1} optional
 * @property {0 | 1} option
 * @property {0 | 1} spread
 * @property {0 | 1} indices
 * @property {0 | 1} oneInt
 */

/**
 * @typedef {object} Row
 * @property {number} id
 * @property {string} name
 * @property {string} inPlaceName or ""
 * @property {OpInfo["family"]} family
 * @property {0 | 1} differentiable
 * @property {0 | 1} internal whether JavaScript gets no method for it
 * @property {number} operandCount before those of a list
 * @property {number} intCount before the lists
 * @property {string[]} results their names, if there are several
 * @property {Parameter[]} parameters
 */

core.describe_ops();
const rows = /** @type {Row[]} */ (takeRecords());

/** @type {Record<string, Row>} by either name */
export const op = {};
for (const [i, row] of rows.entries()) {
  row.parameters ??= rows[i - 1].parameters;
  op[row.name] = row;
  if (row.inPlaceName) op[row.inPlaceName] = { ...row, id: row.id + 1, name: row.inPlaceName };
}

/** @param {Parameter} parameter */
export function defaultOf({ defaultAt }) {
  return defaultAt ? heap.f64[defaultAt / 8] : undefined;
}

/** @param {Parameter} parameter */
function operandLetters({ type, list, optional, defaultAt }) {
  if (type === "index") return "T*";
  const letter = { tensor: "T", number: "N", operand: "X" }[/** @type {string} */ (type)];
  return letter ? (optional && !defaultAt ? "O" : letter) + (list ? "*" : "") : "";
}

/**
 * @param {Parameter} parameter
 * @returns {ParameterInfo}
 */
function describeParameter(parameter) {
  const { name, type, list, optional, option, spread, indices } = parameter;
  const choices = type === "choice" ? parameter.choices.split(" ") : null;
  /** @type {ParameterInfo["default"]} */
  let value = defaultOf(parameter) ?? null;
  if (type === "dtype" || type === "device") value = null;
  else if (value !== null && type === "flag") value = value !== 0;
  else if (value !== null && choices) value = choices[value];
  return {
    name,
    type,
    list: list === 1,
    optional: optional === 1,
    default: value,
    option: option === 1,
    spread: spread === 1,
    indices: indices === 1,
    choices,
  };
}

/** @returns {OpInfo[]} */
export function ops() {
  return rows.map(({ name, inPlaceName, family, differentiable, parameters, results }) => ({
    name,
    inPlaceName: inPlaceName || null,
    family,
    operands: parameters.map(operandLetters).join(""),
    differentiable: differentiable === 1,
    parameters: parameters.map(describeParameter),
    results: [...results],
  }));
}
