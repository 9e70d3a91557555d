// What PyTorch's kernels save for backward, where the playground's formula for the op saves less.
import type { Tensor } from "stridewise";
import { nodeId } from "stridewise/graph";
import { PyError, runtimeError } from "../../../python/errors.ts";
import type { Call } from "../../common/call.ts";
import type { TorchTensor } from "../tensor.ts";
import { alsoSave, graph } from "./graph.ts";

/** The ops that save each tensor argument. */
const SAVES_INPUTS = new Set(
  `fmod fmax fmin cross cdist dist hypot logaddexp logaddexp2 logcumsumexp take var_mean std_mean
  nan_to_num nansum nanmean asinh acosh atanh erfc sinc renorm`.split(/\s+/),
);

const SAVES_RESULT = new Set("cdist dist hypot logcumsumexp copysign".split(" "));

/** The writes that PyTorch records, and then cannot go back through. */
const UNDIFFERENTIABLE_WRITE = /^(asinh|acosh|atanh)_$/;

function withoutDerivative(result: Tensor, error: PyError): void {
  graph().needsSteps = true;
  graph().attach(nodeId(result)).rule = {
    name: "NotImplemented",
    run() {
      throw error;
    },
  };
}

/** Has backward fail after a write to any of those, for a call that autograd recorded. */
export function saveAsPyTorch({ name, inputs, results, written }: Call): void {
  if (UNDIFFERENTIABLE_WRITE.test(name)) {
    const text = `the derivative for 'inplace version of ${name.slice(0, -1)}' is not implemented.`;
    // A write to a view becomes a node of its base.
    for (const { handle } of written.map((target) => target.base ?? target))
      withoutDerivative(handle, new PyError("NotImplementedError", text));
  }
  // With a number for its weight lerp saves nothing, and along a dim median saves only indices.
  const isWholeMedian = /^(nan)?median$/.test(name) && results.length === 1;
  const savesInputs = SAVES_INPUTS.has(name) || (name === "lerp" && inputs.length === 3);
  for (const result of results) {
    if (name === "floor_divide" && result.handle.requiresGrad)
      withoutDerivative(
        result.handle,
        runtimeError(`derivative for aten::${name} is not implemented`),
      );
    const saved = [
      ...(savesInputs || isWholeMedian ? inputs : inputs.slice(0, Number(name === "copysign"))),
      ...(SAVES_RESULT.has(name) || isWholeMedian ? [result] : []),
    ];
    for (const tensor of saved) alsoSave(result.handle, name, tensor as TorchTensor);
  }
}
