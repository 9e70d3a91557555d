/** @import { Tensor } from "../index.js" */
import { handleOf, hooks, peek } from "../core/handle.js";
import { core, devices, dtypes, stringAt } from "../core/wasm.js";
import { perDim } from "../methods/properties.js";
import { formatValues } from "./values.js";

/**
 * The values, then the layout. It asks the core directly, since a trace takes note of the questions
 * put to a tensor, and captures each tensor that it has not yet met.
 * @param {Tensor} tensor
 */
export function describeTensor(tensor) {
  const own = peek(tensor);
  const handle =
    own && own !== -1 && !hooks.captures?.has(own) ? own : handleOf("toString", tensor);
  const shape = perDim(handle, core.size);
  const dtype = dtypes[core.dtype(handle)];
  const device = devices[core.device(handle)];
  const gradFn = core.grad_fn(handle);
  const facts = [
    `shape [${shape.join(", ")}]`,
    `strides [${perDim(handle, core.stride).join(", ")}]`,
    `offset ${core.offset(handle)}`,
    dtype,
    `version ${core.version(handle)}`,
    device !== "cpu" && `device ${device}`,
    gradFn ? `gradFn ${stringAt(gradFn)}` : core.requires_grad(handle) && "requiresGrad",
  ];
  const values =
    device === "meta" || hooks.captures
      ? "tensor(...)"
      : formatValues(shape, dtype, (index) => tensor.get(...index));
  return `${values}\n${facts.filter(Boolean).join(", ")}`;
}
