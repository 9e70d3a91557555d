// `weight_norm` and `spectral_norm`: hooks that work a layer's weight out afresh before each forward.
import { valueError } from "../../../python/errors.ts";
import { callMethod } from "../../../python/members.ts";
import { Native } from "../../../python/natives.ts";
import { truth, type Value } from "../../../python/values.ts";
import { handleOf, perform } from "../../common/call.ts";
import type * as sw from "../../common/core.ts";
import { plain } from "../../common/table.ts";
import { dimOf, otherDims } from "../../formulas/layout.ts";
import { normal } from "../../formulas/random.ts";
import { withoutGrad } from "../autograd/modes.ts";
import { torch } from "../library.ts";
import { torchTensorOf } from "../tensor.ts";
import { recordedAs } from "./functional/shared.ts";
import { TorchModule } from "./module.ts";
import { parameterOf } from "./parameter.ts";

type Tensor = sw.Tensor;

const read = (layer: TorchModule, name: string) => handleOf(torchTensorOf(layer.get(name)));
const computed = (formula: () => Tensor) => perform(torch, "div", "computes", formula);

/** Takes the parameter from the layer, and has `compute` give its value before each forward. */
function replace(given: Value, name: string, compute: (layer: TorchModule) => Value) {
  const weight = given instanceof TorchModule && given.registry("_parameters").get(name);
  if (!weight) throw valueError(`the module has no parameter named ${name}`);
  given.forget(name);
  // The hook reads the layer that it is given, so that it serves a copy of the layer too.
  const hook = new Native("hook", ([layer]) => {
    (layer as TorchModule).assign({ [name]: compute(layer as TorchModule) });
    return null;
  });
  callMethod(given, "register_forward_pre_hook", [hook]);
  return { layer: given, weight: torchTensorOf(weight) };
}

/** The length of each slice along `dim`, or with None of the whole. */
function lengthsAlong(x: Tensor, dim: number | null): Tensor {
  if (dim === null || dim === -1) return x.norm();
  return x.ndim === 1
    ? x.abs()
    : x.norm(otherDims(x.ndim, [dimOf(dim, x.ndim)]), { keepDim: true });
}

function weightNorm(module: Value, name: string, dim: number | null): Value {
  const compute = (layer: TorchModule) =>
    computed(() => {
      const direction = read(layer, `${name}_v`);
      const scale = read(layer, `${name}_g`).div(lengthsAlong(direction, dim));
      return recordedAs(dim === 0 ? "WeightNormInterface" : "Mul", direction.mul(scale));
    });
  const { layer, weight } = replace(module, name, compute);
  layer.assign({
    [`${name}_g`]: parameterOf(computed(() => lengthsAlong(handleOf(weight).detach(), dim))),
    [`${name}_v`]: parameterOf(weight.attribute("data")),
  });
  layer.assign({ [name]: compute(layer) });
  return layer;
}

function spectralNorm(
  module: Value,
  name: string,
  rounds: number,
  eps: number,
  dim: number | null,
) {
  if (rounds <= 0)
    throw valueError(`Expected n_power_iterations to be positive, but got ${rounds}`);
  const unit = (x: Tensor) => x.div(x.norm().clamp(eps, null));
  const matrixOf = (layer: TorchModule) => {
    const weight = read(layer, `${name}_orig`);
    const isTransposed = layer.fields.get("transposed") === true;
    const rows = weight.movedim(dim ?? Number(isTransposed), 0);
    return rows.reshape([rows.shape[0], -1]);
  };
  const iterate = (layer: TorchModule, vector: string, from: (matrix: Tensor) => Tensor) =>
    torchTensorOf(layer.get(vector)).do(
      "copy_",
      computed(() => unit(from(matrixOf(layer)))),
    );
  const [left, right] = [`${name}_u`, `${name}_v`];
  const { layer, weight } = replace(module, name, (layer) => {
    // The two vectors get nearer to those of the largest singular value with each round.
    for (let round = 0; round < rounds && truth(layer.get("training")); round++) {
      withoutGrad(() => {
        iterate(layer, right, (matrix) => read(layer, left).matmul(matrix));
        iterate(layer, left, (matrix) => matrix.matmul(read(layer, right)));
      });
    }
    return computed(() => {
      const [u, v] = [left, right].map((vector) => read(layer, vector).clone());
      return read(layer, `${name}_orig`).div(u.matmul(matrixOf(layer).matmul(v)));
    });
  });
  layer.assign({ [`${name}_orig`]: weight, [name]: weight.attribute("data") });
  for (const [at, vector] of [left, right].entries()) {
    const start = () => unit(normal([matrixOf(layer).shape[at]], weight.handle.dtype));
    layer.register("_buffers", vector, computed(start));
  }
  return layer;
}

export const weightNormRows = plain({
  "weight_norm(module, name: str='weight', dim: int?=0)": weightNorm,
  "spectral_norm(module, name: str='weight', n_power_iterations: int=1, eps: float=1e-12, dim: int=None)":
    spectralNorm,
});
