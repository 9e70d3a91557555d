// An op's signature as the manual writes it, such as `sum(dims?, {keepDim = false})`.
/** @import { OpInfo, ParameterInfo } from "../../web/index.js" */

/** @param {OpInfo} op */
export const isMethod = ({ parameters }) => parameters[0].name === "self";

/**
 * The parameters that a caller writes in order, and those of the options object.
 * @param {OpInfo} op
 */
export function splitParameters(op) {
  const written = op.parameters.slice(isMethod(op) ? 1 : 0);
  return {
    positional: written.filter(({ option }) => !option),
    options: written.filter(({ option }) => option),
  };
}

/** @param {ParameterInfo} parameter */
function parameterText({ name, spread, optional, option, default: value }) {
  if (value !== null) return `${name} = ${JSON.stringify(value)}`;
  return `${spread ? "..." : ""}${name}${optional && !option ? "?" : ""}`;
}

/** @param {OpInfo} op */
export function signatureCell(op) {
  const { name, inPlaceName, family, results } = op;
  if (name === "T" || name === "view(dtype)") return `\`${name}\``;
  const { positional, options } = splitParameters(op);
  const parts = positional.map(parameterText);
  if (options.length > 0) parts.push(`{${options.map(parameterText).join(", ")}}`);
  const owner = isMethod(op) ? "" : family === "nn" ? "nn." : "sw.";
  const inPlace = inPlaceName ? `, \`${inPlaceName}\`` : "";
  const gives = results.length > 0 ? ` gives \`{${results.join(", ")}}\`` : "";
  return `\`${owner}${name}(${parts.join(", ")})\`${inPlace}${gives}`;
}
