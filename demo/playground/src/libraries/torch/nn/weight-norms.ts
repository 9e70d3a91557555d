// `weight_norm` and `spectral_norm`: hooks that work a layer's weight out afresh before each forward.
import { valueError } from "../../../python/errors.ts";
import { callMethod } from "../../../python/members.ts";
import { Native } from "../../../python/natives.ts";
import { truth, type Value } from "../../../python/values.ts";
import { handleOf, perform } from "../../common/call.ts";
import type * as sw from "../../common/core.ts";
import { plain } from "../../common/table.ts";
import { dimOf, filled, otherDims } from "../../formulas/layout.ts";
import { normal } from "../../formulas/random.ts";
import { withoutGrad } from "../autograd/modes.ts";
import { torch } from "../library.ts";
import { type TorchTensor, torchTensorOf } from "../tensor.ts";
import { recordedAs } from "./functional/shared.ts";
import { TorchModule } from "./module.ts";
import { parameterOf } from "./parameter.ts";

type Tensor = sw.Tensor;

const handleIn = (value: Value) => handleOf(torchTensorOf(value));
const computed = (formula: () => Tensor) => perform(torch, "div", "computes", formula);

/** Takes a parameter away from a layer. */
export function takeWeight(layer: Value, name: string) {
  const weight = layer instanceof TorchModule && layer.registry("_parameters").get(name);
  if (!weight) throw valueError(`the module has no parameter named ${name}`);
  layer.forget(name);
  return { layer, weight: torchTensorOf(weight) };
}

/** `compute` reads the layer that it is given, so that it serves a copy of the layer too. */
function setBeforeForward(
  layer: TorchModule,
  name: string,
  compute: (layer: TorchModule) => Value,
) {
  const hook = new Native("hook", ([own]) => {
    (own as TorchModule).assign({ [name]: compute(own as TorchModule) });
    return null;
  });
  callMethod(layer, "register_forward_pre_hook", [hook]);
}

/** The length of each slice along `dim`, or with None of the whole. */
function lengthsAlong(x: Tensor, dim: number | null): Tensor {
  if (dim === null || dim === -1) return x.norm();
  return x.ndim === 1
    ? x.abs()
    : x.norm(otherDims(x.ndim, [dimOf(dim, x.ndim)]), { keepDim: true });
}

export const lengthsOf = (weight: Value, dim: number | null) =>
  computed(() => lengthsAlong(handleIn(weight).detach(), dim));

export const withLengths = (direction: Value, lengths: Value, dim: number | null) =>
  computed(() => {
    const scale = handleIn(lengths).div(lengthsAlong(handleIn(direction), dim));
    return recordedAs(dim === 0 ? "WeightNormInterface" : "Mul", handleIn(direction).mul(scale));
  });

function weightNorm(module: Value, name: string, dim: number | null): Value {
  const { layer, weight } = takeWeight(module, name);
  const compute = (own: TorchModule) =>
    withLengths(own.get(`${name}_v`), own.get(`${name}_g`), dim);
  layer.assign({
    [`${name}_g`]: parameterOf(lengthsOf(weight, dim)),
    [`${name}_v`]: parameterOf(weight.attribute("data")),
  });
  layer.assign({ [name]: compute(layer) });
  setBeforeForward(layer, name, compute);
  return layer;
}

/**
 * Power iteration, which brings two buffers, `<prefix>_u` and `<prefix>_v`, nearer with each round
 * to the vectors of a weight's largest singular value. `order` is that in which a round sets them.
 */
export function spectral(
  layer: TorchModule,
  prefix: string,
  eps: number,
  dim: number | null,
  order: ("u" | "v")[],
) {
  const rowDim = dim ?? Number(layer.fields.get("transposed") === true);
  const unit = (x: Tensor) => x.div(x.norm().clamp(eps, null));
  const matrixOf = (weight: Value) => {
    const rows = handleIn(weight).movedim(rowDim, 0);
    return rows.reshape([rows.shape[0], -1]);
  };
  return {
    start(holder: TorchModule, weight: TorchTensor): void {
      for (const [at, side] of ["u", "v"].entries()) {
        const draw = () => unit(normal([matrixOf(weight).shape[at]], weight.handle.dtype));
        holder.register("_buffers", `${prefix}_${side}`, computed(draw));
      }
    },
    normalized(holder: TorchModule, weight: Value, rounds: number): Value {
      const vector = (side: string) => torchTensorOf(holder.get(`${prefix}_${side}`));
      const next = {
        u: () => unit(matrixOf(weight).matmul(handleOf(vector("v")))),
        v: () => unit(handleOf(vector("u")).matmul(matrixOf(weight))),
      };
      for (const side of filled(rounds, order).flat())
        withoutGrad(() => vector(side).do("copy_", computed(next[side])));
      return computed(() => {
        const [u, v] = ["u", "v"].map((side) => handleOf(vector(side)).clone());
        return handleIn(weight).div(u.matmul(matrixOf(weight).matmul(v)));
      });
    },
  };
}

function spectralNorm(
  module: Value,
  name: string,
  rounds: number,
  eps: number,
  dim: number | null,
) {
  const { layer, weight } = takeWeight(module, name);
  const { start, normalized } = spectral(layer, name, eps, dim, ["v", "u"]);
  layer.assign({ [`${name}_orig`]: weight, [name]: weight.attribute("data") });
  start(layer, weight);
  setBeforeForward(layer, name, (own) =>
    normalized(own, own.get(`${name}_orig`), truth(own.get("training")) ? rounds : 0),
  );
  return layer;
}

export const weightNormRows = plain({
  "weight_norm(module, name: str='weight', dim: int?=0)": weightNorm,
  "spectral_norm(module, name: str='weight', n_power_iterations: int=1, eps: float=1e-12, dim: int=None)":
    spectralNorm,
});
