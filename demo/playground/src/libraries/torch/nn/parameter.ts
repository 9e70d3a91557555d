// `nn.Parameter` and `nn.Buffer`: tensors that a module lists once they are assigned to it.

import { functions } from "../../../python/natives.ts";
import { truth, type Value } from "../../../python/values.ts";
import { ask } from "../../common/call.ts";
import * as sw from "../../common/core.ts";
import { detached } from "../autograd/members.ts";
import { torch } from "../library.ts";
import { objectOf, TorchTensor, torchTensorOf } from "../tensor.ts";
import { askedFor } from "./functional/non-tensors.ts";

export const parameterOf = (data: Value, requiresGrad: Value = true): TorchTensor =>
  ask(torch, () => {
    const made = data === null ? objectOf(sw.zeros([0])) : detached(askedFor("detach", data));
    made.handle.requiresGrad_(truth(requiresGrad));
    return Object.assign(made, { isParameter: true });
  });

export const isBuffer = (value: Value): value is TorchTensor =>
  value instanceof TorchTensor && value.attached.has("_is_buffer");

export const { Parameter: PARAMETER, Buffer: BUFFER } = functions({
  "Buffer(data, *, persistent=True)": (data, persists) => {
    const { requiresGrad } = torchTensorOf(data).handle;
    const made = Object.assign(parameterOf(data, requiresGrad), { isParameter: false });
    made.attached.set("_is_buffer", true).set("persistent", persists);
    return made;
  },
  "Parameter(data?, requires_grad=True)": parameterOf,
});
