// `torch.nn.utils`.

import { runtimeError } from "../../../python/errors.ts";
import { listOf, truth, type Value } from "../../../python/values.ts";
import { handleOf, perform } from "../../common/call.ts";
import * as sw from "../../common/core.ts";
import { reworded } from "../../common/errors.ts";
import { computes, LibraryModule, plain, Table } from "../../common/table.ts";
import { gradientOf, setData } from "../autograd/members.ts";
import { withoutGrad } from "../autograd/modes.ts";
import { torch } from "../library.ts";
import { TorchTensor, torchTensorOf } from "../tensor.ts";
import { recordedAs } from "./functional/shared.ts";
import { parametrizationsModule } from "./parametrizations.ts";
import { rnnModule } from "./sequences.ts";
import { weightNormRows } from "./weight-norms.ts";

const tensorsIn = (value: Value) =>
  value instanceof TorchTensor ? [value] : listOf(value).map(torchTensorOf);
const gradientsOf = (parameters: Value) =>
  tensorsIn(parameters).flatMap((each) => gradientOf(each) ?? []);

function clipByNorm(parameters: Value, most: number, p: number, checksFinite: boolean): Value {
  const gradients = gradientsOf(parameters);
  if (gradients.length === 0) return perform(torch, "norm", "computes", () => sw.zeros([]));
  return withoutGrad(() => {
    const norms = () => sw.stack(gradients.map((each) => handleOf(each).norm(null, { p })));
    const total = perform(torch, "norm", "computes", () =>
      norms().norm(null, { p }),
    ) as TorchTensor;
    if (checksFinite && !truth(total.do("isfinite"))) {
      throw reworded(
        runtimeError("The total norm of the gradients is non-finite, so it cannot be clipped."),
      );
    }
    const factor = perform(torch, "clamp", "computes", () =>
      handleOf(total).add(1e-6).reciprocal().mul(most).clamp(null, 1),
    );
    for (const gradient of gradients) gradient.do("mul_", factor);
    return total;
  });
}

const utils = new Table(torch, "torch.nn.utils", [
  ...weightNormRows,
  ...plain({
    "clip_grad_norm_|clip_grad_norm(parameters, max_norm: float, norm_type: float=2, error_if_nonfinite: bool=False, foreach=None)":
      clipByNorm,
    "vector_to_parameters(vec, parameters)": (vector, parameters) => {
      let start = 0;
      for (const parameter of tensorsIn(parameters)) {
        const { numel } = parameter.handle;
        const part = torchTensorOf(vector).do("narrow", 0n, BigInt(start), BigInt(numel));
        setData(parameter, torchTensorOf(torchTensorOf(part).do("view_as", parameter)));
        start += numel;
      }
    },
    "clip_grad_value_(parameters, clip_value: float)": (parameters, most) => {
      for (const gradient of gradientsOf(parameters))
        withoutGrad(() => gradient.do("clamp_", -most, most));
    },
  }),
  ...computes({
    "parameters_to_vector(parameters)": (parameters) =>
      recordedAs("Cat", sw.cat(tensorsIn(parameters).map((each) => handleOf(each).view([-1])))),
  }),
]);

export const utilsModule = new LibraryModule(utils, {
  rnn: rnnModule,
  parametrizations: parametrizationsModule,
});
