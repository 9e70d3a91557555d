// What PyTorch's kernels save for backward, where the playground's formula for the op saves less.
import type { Tensor } from "stridewise";
import { nodeId } from "stridewise/graph";
import { runtimeError } from "../../../python/errors.ts";
import type { Call } from "../../common/call.ts";
import type { TorchTensor } from "../tensor.ts";
import { alsoSave, graph } from "./graph.ts";

/** The ops that save each tensor argument. */
const SAVES_INPUTS = new Set(
  `fmod fmax fmin cross cdist dist hypot logaddexp logaddexp2 logcumsumexp take var_mean std_mean
  nan_to_num nansum nanmean asinh acosh atanh erfc sinc renorm`.split(/\s+/),
);

const SAVES_RESULT = new Set("cdist dist hypot logcumsumexp copysign".split(" "));

function withoutDerivative(result: Tensor, op: string): void {
  graph().needsSteps = true;
  graph().attach(nodeId(result)).rule = {
    name: "NotImplemented",
    run() {
      throw runtimeError(`derivative for aten::${op} is not implemented`);
    },
  };
}

/** Has backward fail after a write to any of those, for a call that autograd recorded. */
export function saveAsPyTorch({ name, inputs, results }: Call): void {
  // With a number for its weight lerp saves nothing, and along a dim median saves only indices.
  const isWholeMedian = /^(nan)?median$/.test(name) && results.length === 1;
  const savesInputs = SAVES_INPUTS.has(name) || (name === "lerp" && inputs.length === 3);
  for (const result of results) {
    if (name === "floor_divide" && result.handle.requiresGrad)
      withoutDerivative(result.handle, name);
    const saved = [
      ...(savesInputs || isWholeMedian ? inputs : inputs.slice(0, Number(name === "copysign"))),
      ...(SAVES_RESULT.has(name) || isWholeMedian ? [result] : []),
    ];
    for (const tensor of saved) alsoSave(result.handle, name, tensor as TorchTensor);
  }
}
