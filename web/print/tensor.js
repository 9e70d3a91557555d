/** @import { Tensor } from "../index.js" */
import { handleOf } from "../core/handle.js";
import { core } from "../core/wasm.js";
import { perDim } from "../methods/properties.js";

/**
 * It asks the core for the layout directly, so that printing inside a trace changes no program.
 * @param {Tensor} tensor
 */
export function describeTensor(tensor) {
  const handle = handleOf("toString", tensor);
  const strides = perDim(handle, core.stride).join(", ");
  const layout = `shape [${tensor.shape.join(", ")}], strides [${strides}], offset ${core.offset(handle)}`;
  return `${layout}, ${tensor.dtype}, version ${tensor.version}`;
}
