import { listOf, type Value } from "../../../python/values.ts";
import { handleOf, perform } from "../../common/call.ts";
import * as sw from "../../common/core.ts";
import { computes, LibraryModule, plain, Table } from "../../common/table.ts";
import { filled } from "../../formulas/layout.ts";
import { gradientOf } from "../autograd/members.ts";
import { withoutGrad } from "../autograd/modes.ts";
import { torch } from "../library.ts";
import { TorchTensor, torchTensorOf } from "../tensor.ts";
import { recordedAs } from "./functional/shared.ts";

const tensorsIn = (value: Value) =>
  value instanceof TorchTensor ? [value] : listOf(value).map(torchTensorOf);
const gradientsOf = (parameters: Value) =>
  tensorsIn(parameters).flatMap((each) => gradientOf(each) ?? []);

function clipByNorm(parameters: Value, most: number, p: number): Value {
  const gradients = gradientsOf(parameters);
  if (gradients.length === 0) return perform(torch, "norm", "computes", () => sw.zeros([]));
  return withoutGrad(() => {
    const norms = () => sw.stack(gradients.map((each) => handleOf(each).norm(null, { p })));
    const total = perform(torch, "norm", "computes", () =>
      norms().norm(null, { p }),
    ) as TorchTensor;
    const factor = perform(torch, "clamp", "computes", () =>
      handleOf(total).add(1e-6).reciprocal().mul(most).clamp(null, 1),
    );
    for (const gradient of gradients) gradient.do("mul_", factor);
    return total;
  });
}

function padSequence(sequences: sw.Tensor[], isBatchFirst: boolean, value: number): sw.Tensor {
  const longest = Math.max(...sequences.map(({ shape }) => shape[0]));
  const padded = sequences.map((x) =>
    x.pad([[0, longest - x.shape[0]], ...filled(x.ndim - 1, [0, 0])], { value }),
  );
  return recordedAs("setitem", sw.stack(padded, isBatchFirst ? 0 : 1));
}

const rnn = new Table(
  torch,
  "torch.nn.utils.rnn",
  computes({
    "pad_sequence(sequences: Tensors, batch_first: bool=False, padding_value: float=0)":
      padSequence,
  }),
);

const utils = new Table(torch, "torch.nn.utils", [
  ...plain({
    "clip_grad_norm_|clip_grad_norm(parameters, max_norm: float, norm_type: float=2)": clipByNorm,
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

export const utilsModule = new LibraryModule(utils, { rnn: new LibraryModule(rnn) });
