// `nn.Parameter`: a leaf that a module lists.
import { functions } from "../../../python/natives.ts";
import { truth, type Value } from "../../../python/values.ts";
import { ask } from "../../common/call.ts";
import * as sw from "../../common/core.ts";
import { detached } from "../autograd/members.ts";
import { torch } from "../library.ts";
import { objectOf, type TorchTensor, torchTensorOf } from "../tensor.ts";

export const parameterOf = (data: Value, requiresGrad: Value = true): TorchTensor =>
  ask(torch, () => {
    const made = data === null ? objectOf(sw.zeros([0])) : detached(torchTensorOf(data));
    made.handle.requiresGrad_(truth(requiresGrad));
    return Object.assign(made, { isParameter: true });
  });

export const { Parameter: PARAMETER } = functions({
  "Parameter(data?, requires_grad=True)": parameterOf,
});
