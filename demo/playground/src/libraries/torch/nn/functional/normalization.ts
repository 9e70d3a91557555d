// The normalisations, and distances between vectors.
import { runtimeError, valueError } from "../../../../python/errors.ts";
import { current } from "../../../common/call.ts";
import type * as sw from "../../../common/core.ts";
import { floatLimits } from "../../../common/dtypes.ts";
import { refuseIf, reworded } from "../../../common/errors.ts";
import { computes, maps, type Row } from "../../../common/table.ts";
import { dropValues, uncounted } from "../../../common/write.ts";
import { broadcast, filled, product, range, sameInts, unsaved } from "../../../formulas/layout.ts";
import {
  byChannel,
  checkSameDType,
  inFormatOf,
  listText,
  nn,
  recordedAs,
  saving,
} from "./shared.ts";

type Tensor = sw.Tensor;
type Optional = Tensor | null;

/** Half-precision input may have float32 weights. */
const checkWeights = (x: Tensor, ...weights: Optional[]) =>
  checkSameDType(x, ...weights.filter((each) => x.itemSize > 2 || each?.dtype !== "float32"));

function batchNorm(
  x: Tensor,
  mean: Optional,
  variance: Optional,
  weight: Optional,
  bias: Optional,
  training: boolean,
  momentum: number,
  eps: number,
): Tensor {
  if (training && x.ndim > 1 && x.numel === x.shape[1]) {
    throw valueError(
      `Expected more than 1 value per channel when training, got input size torch.Size(${listText(x.shape)})`,
    );
  }
  if (mean && x.ndim > 1 && mean.numel !== x.shape[1]) {
    throw runtimeError(`running_mean should contain ${x.shape[1]} elements not ${mean.numel}`);
  }
  checkWeights(x, mean, variance, weight, bias);
  if (training && current.lacksValues) {
    // The running statistics follow values that are not there.
    for (const input of current.inputs.slice(1, mean ? 3 : 1)) dropValues(input);
  }
  const y = uncounted(mean && variance ? [mean, variance] : [], () =>
    nn.batchNorm(x, mean, variance, { weight, bias, training, momentum, eps }),
  );
  return saving(inFormatOf(y, x), mean, variance);
}

/** Normalises each group of channels of each sample, then scales and shifts each channel. */
function groupNorm(
  x: Tensor,
  groups: number,
  weight: Optional,
  bias: Optional,
  eps: number,
): Tensor {
  if (x.ndim < 2 || x.shape[1] % groups !== 0 || (weight && weight.numel !== x.shape[1])) {
    throw reworded(
      runtimeError(
        `Expected the channels of ${listText(x.shape)} to match weight, and to divide into ${groups} groups`,
      ),
    );
  }
  checkWeights(x, weight, bias);
  const width = product(x.shape.slice(1)) / groups;
  const normal = nn
    .layerNorm(x.reshape([x.shape[0], groups, width]), [width], { eps })
    .view(x.shape);
  const scaled = weight ? normal.mul(byChannel(weight, x)) : normal;
  return (bias ? scaled.add(byChannel(bias, x)) : scaled).to(x.dtype);
}

function instanceNorm(
  x: Tensor,
  mean: Optional,
  variance: Optional,
  weight: Optional,
  bias: Optional,
  usesInput: boolean,
  momentum: number,
  eps: number,
): Tensor {
  if (!usesInput)
    return recordedAs("View", batchNorm(x, mean, variance, weight, bias, false, 0, eps));
  if (product(x.shape.slice(2)) <= 1) {
    throw valueError(
      `Expected more than 1 spatial element when training, got input size torch.Size(${listText(x.shape)})`,
    );
  }
  if (mean && variance) {
    refuseIf(current.lacksValues, "running statistics of an instance norm at this size");
    const planes = x.detach().flatten(2);
    mean.mul_(1 - momentum).add_(planes.mean([0, 2]).mul(momentum));
    variance.mul_(1 - momentum).add_(planes.var(2).mean(0).mul(momentum));
  }
  return recordedAs("View", groupNorm(x, x.shape[1], weight && unsaved(weight), bias, eps));
}

function checkLastDims(x: Tensor, shape: number[]): void {
  if (sameInts(x.shape.slice(-shape.length), shape)) return;
  throw runtimeError(
    `Given normalized_shape=${listText(shape)}, expected input with shape [*, ${shape.join(", ")}], but got input of size${listText(x.shape)}`,
  );
}

const lengthsOf = (x: Tensor, dims: number[], p: number, eps: number) =>
  x.norm(dims, { p, keepDim: true }).clamp(eps, null);

export function cosineSimilarity(a: Tensor, b: Tensor, dim = 1, eps = 1e-8): Tensor {
  const [first, second] = broadcast([a, b]).map((x) => x.div(lengthsOf(x, [dim], 2, eps)));
  return recordedAs("Sum1", first.mul(second).sum(dim));
}

export const pairwiseDistance = (a: Tensor, b: Tensor, p = 2, eps = 1e-6, keepDim = false) =>
  recordedAs("Norm1", a.sub(b).add(eps).norm(-1, { p, keepDim }));

export const distanceRows = computes({
  "cosine_similarity(x1: Tensor, x2: Tensor, dim: int=1, eps: float=1e-08)": cosineSimilarity,
  "pairwise_distance(x1: Tensor, x2: Tensor, p: float=2, eps: float=1e-06, keepdim: bool=False)":
    pairwiseDistance,
});

export const normalizationRows: Row[] = [
  ...distanceRows,
  ...maps({
    "batch_norm(input: Tensor, running_mean: Tensor?, running_var: Tensor?, weight: Tensor=None, bias: Tensor=None, training: bool=False, momentum: float=0.1, eps: float=1e-05)":
      batchNorm,
    "group_norm(input: Tensor, num_groups: int, weight: Tensor=None, bias: Tensor=None, eps: float=1e-05)":
      (x, groups, weight, ...rest) =>
        saving(inFormatOf(groupNorm(x, groups, weight, ...rest), x), x, weight),
    "normalize(input: Tensor, p: float=2, dim: ints=1, eps: float=1e-12)": (x, p, dims, eps) =>
      x.div(lengthsOf(x, dims, p, eps)),
  }),
  ...computes({
    "layer_norm(input: Tensor, normalized_shape: sizes, weight: Tensor=None, bias: Tensor=None, eps: float=1e-05)":
      (x, shape, weight, bias, eps) => {
        checkLastDims(x, shape);
        checkWeights(x, weight, bias);
        return nn.layerNorm(x, shape, { weight, bias, eps });
      },
    "instance_norm(input: Tensor, running_mean: Tensor=None, running_var: Tensor=None, weight: Tensor=None, bias: Tensor=None, use_input_stats: bool=True, momentum: float=0.1, eps: float=1e-05)":
      instanceNorm,
    "local_response_norm(input: Tensor, size: int, alpha: float=0.0001, beta: float=0.75, k: float=1)":
      (x, size, alpha, beta, k) => {
        const borders = [
          [Math.floor(size / 2), Math.floor((size - 1) / 2)],
          ...filled(x.ndim - 2, [0, 0]),
        ];
        const energy = x.square().pad(borders).unfold(1, size, 1).mean(-1);
        return recordedAs("Div", x.div(energy.mul(alpha).add(k).pow(beta)));
      },
    "rms_norm(input: Tensor, normalized_shape: sizes, weight: Tensor=None, eps: float=None)": (
      x,
      shape,
      weight,
      eps,
    ) => {
      checkLastDims(x, shape);
      const wide = x.itemSize < 4 ? x.to("float32") : x;
      const meanSquare = wide.square().mean(range(shape.length, -shape.length), { keepDim: true });
      const normal = wide.mul(meanSquare.add(eps ?? floatLimits(wide.dtype).eps).rsqrt());
      return recordedAs("Mul", (weight ? normal.mul(weight) : normal).to(x.dtype));
    },
  }),
];
