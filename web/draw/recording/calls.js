// The core's text of a call, as the JavaScript that makes it. `%0` is the first operand, and so on.
/** @import { OpEvent } from "../../index.js" */
import { Tensor } from "../../index.js";

/**
 * An index that holds tensors, as in `%1, ::2`, is a list of parts in JavaScript.
 * @param {string} index
 */
const partsOf = (index) =>
  index
    .split(", ")
    .map((part) => (/^(%|-?\d+$)/.test(part) ? part : `"${part}"`))
    .join(", ");

/**
 * The core leaves out a dtype and a device, which its result shows.
 * @param {OpEvent} event
 */
function targetOf({ operands: [source], results: [result] }) {
  if (!result) return "…";
  return `"${result.device === source?.device ? result.dtype : result.device}"`;
}

/**
 * Respells the arguments that JavaScript takes in another form than the core.
 * @param {OpEvent} event
 */
function respelt(event) {
  const { op, text } = event;
  switch (op) {
    case "to":
      return text.replace("%0", `%0, ${targetOf(event)}`);
    case "view(dtype)":
      return `view(%0, ${targetOf(event)})`;
    case "cat":
    case "stack":
      return text.replace(/%0(, %\d+)*/, "[$&]");
    case "index":
      return text.replace(/"(.*)"/, (_, index) => partsOf(index));
    case "indexPut":
    case "indexPut_":
      return text.replace(/"(.*)"/, (_, index) => `[${partsOf(index)}]`);
    case "pad":
      return text.replace(/\[(.*)\]/, (_, pairs) => `[${pairs.replace(/-?\d+, -?\d+/g, "[$&]")}]`);
    case "rearrange":
    case "reduce":
      return text.replace(
        /"([^"]*=[^"]*)"\)$/,
        (_, sizes) => `{${sizes.replaceAll(",", ", ").replaceAll("=", ": ")}})`,
      );
    default:
      return text;
  }
}

/**
 * A method has its first operand as the receiver.
 * @param {OpEvent} event
 */
export const callTextOf = (event) =>
  respelt(event)
    .replace(/^(\w+)\(%0(?:, )?/, (call, op) => (op in Tensor.prototype ? `%0.${op}(` : call))
    .replace(/\.(T|grad)\(\)$/, ".$1");
