// Coordinate grids. Their count depends on the call, so no row of the op table can give them.
/** @import { Tensor } from "./index.js" */
import { isList, oneOf, optionsOf } from "./core/arguments.js";
import { badArgument } from "./core/error.js";
import { withHandles } from "./core/marshal.js";
import { scope } from "./core/scope.js";
import { core } from "./core/wasm.js";
import { valuesFrom } from "./methods/array-operands.js";
import { takeTensors } from "./methods/split.js";

/**
 * @param {unknown} vectors
 * @param {unknown} [options]
 */
export function meshgrid(vectors, options) {
  const op = "meshgrid";
  if (!Array.isArray(vectors)) throw badArgument(op, "the vectors", "an array", vectors);
  const { indexing = "ij" } = optionsOf(op, options, ["indexing"]);
  const xy = oneOf(op, "indexing", ["ij", "xy"], indexing);
  return scope(() => {
    const tensors = Array.from(vectors, (vector) =>
      isList(vector) ? valuesFrom(op, vector, undefined) : /** @type {Tensor} */ (vector),
    );
    return withHandles(op, tensors, (address) =>
      takeTensors(core.meshgrid(address, tensors.length, xy)),
    );
  });
}
