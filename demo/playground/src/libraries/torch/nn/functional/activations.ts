// Activations and dropout. Many take `inplace`, which makes the call a write.

import { runtimeError, typeError, valueError } from "../../../../python/errors.ts";
import { repr } from "../../../../python/format.ts";
import { typeName, type Value } from "../../../../python/values.ts";
import { current, handleOf, perform } from "../../../common/call.ts";
import { cast } from "../../../common/convert.ts";
import * as sw from "../../../common/core.ts";
import { choice, reworded } from "../../../common/errors.ts";
import { notes } from "../../../common/notes.ts";
import { session } from "../../../common/session.ts";
import { maps, plain, type Row, row } from "../../../common/table.ts";
import { write } from "../../../common/write.ts";
import { filled, sizeOf } from "../../../formulas/layout.ts";
import { exponential } from "../../../formulas/random.ts";
import { alsoSave } from "../../autograd/graph.ts";
import { overwrite } from "../../elementwise.ts";
import { torch } from "../../library.ts";
import { TorchTensor } from "../../tensor.ts";
import { byChannel, nn, recordedAs } from "./shared.ts";

type Tensor = sw.Tensor;
type Formula = (x: Tensor) => Tensor;

interface InPlace {
  /** By default the formula's result is copied back. */
  write?: (x: Tensor) => unknown;
  /** Whether PyTorch's in-place form saves its result. */
  savesResult?: boolean;
}

function activate(
  node: string,
  input: Value,
  inPlace: boolean,
  formula: Formula,
  how: InPlace = {},
) {
  const { name } = current;
  if (!(input instanceof TorchTensor)) {
    throw typeError(`${name}(): argument 'input' must be Tensor, not ${typeName(input)}`);
  }
  if (!inPlace)
    return perform(torch, name, "maps", () => recordedAs(node, formula(handleOf(input))));
  perform(torch, name, "writes", () => {
    const x = handleOf(input);
    write(input, () => (how.write ? how.write(x) : overwrite(x, formula)));
    if (how.savesResult) alsoSave(x, `${name}_`, input);
    return recordedAs(how.savesResult ? `${node}1` : node, x);
  });
  return input;
}

// Each formula reads `x` through clamp(), which saves it, as PyTorch's kernel does.
const above = (x: Tensor, least = 0) => x.clamp(least, null);
const whole = (x: Tensor) => above(x, -Infinity);

const leaky = (x: Tensor, slope: number | Tensor) => sw.where(x.gt(0), above(x), x.mul(slope));

const elu =
  (alpha: number, scale = 1, width = 1): Formula =>
  (x) =>
    sw.where(x.gt(0), above(x), sw.where(x.gt(0), 0, x).div(width).expm1().mul(alpha)).mul(scale);

const SELU = { alpha: 1.6732632423543772, scale: 1.0507009873554805 };

/** log(1 + exp(x)), which neither overflows nor loses its slope at 0. */
export function softplus(x: Tensor): Tensor {
  const isPositive = x.gt(0);
  const falling = sw.where(isPositive, x.neg(), x);
  return sw.where(isPositive, above(x), 0).add(falling.exp().log1p());
}

const hardSigmoid = (x: Tensor) => x.clamp(-3, 3).add(3).div(6);
const hardTanh = (input: Value, low: number, high: number, inPlace: boolean) =>
  activate("Hardtanh", input, inPlace, (x) => x.clamp(low, high), {
    write: (x) => x.clamp_(low, high),
  });

const RESULT = { savesResult: true };

const activations = plain({
  "relu(input, inplace: bool=False)": (input, inPlace) =>
    activate("Relu", input, inPlace, (x) => x.relu(), { write: (x) => x.relu_() }),
  "relu_(input)": (input) =>
    activate("Relu", input, true, (x) => x.relu(), { write: (x) => x.relu_() }),
  "silu(input, inplace: bool=False)": (input, inPlace) =>
    activate("Silu", input, inPlace, (x) => x.silu(), { write: (x) => x.silu_() }),
  "relu6(input, inplace: bool=False)": (input, inPlace) => hardTanh(input, 0, 6, inPlace),
  "hardtanh(input, min_val: float=-1, max_val: float=1, inplace: bool=False)": hardTanh,
  "leaky_relu(input, negative_slope: float=0.01, inplace: bool=False)": (input, slope, inPlace) =>
    activate("LeakyRelu", input, inPlace, (x) => leaky(x, slope), RESULT),
  "elu(input, alpha: float=1, inplace: bool=False)": (input, alpha, inPlace) =>
    activate("Elu", input, inPlace, elu(alpha), RESULT),
  "celu(input, alpha: float=1, inplace: bool=False)": (input, alpha, inPlace) =>
    activate("Celu", input, inPlace, elu(alpha, 1, alpha), RESULT),
  "selu(input, inplace: bool=False)": (input, inPlace) =>
    activate("Elu", input, inPlace, elu(SELU.alpha, SELU.scale), RESULT),
  "mish(input, inplace: bool=False)": (input, inPlace) =>
    activate("Mish", input, inPlace, (x) => x.mul(softplus(x).tanh())),
  "hardsigmoid(input, inplace: bool=False)": (input, inPlace) =>
    activate("Hardsigmoid", input, inPlace, hardSigmoid),
  "hardswish(input, inplace: bool=False)": (input, inPlace) =>
    activate("Hardswish", input, inPlace, (x) => x.mul(hardSigmoid(x))),
  "threshold(input, threshold: float, value: float, inplace: bool=False)": (
    input,
    least,
    value,
    inPlace,
  ) => activate("Threshold", input, inPlace, (x) => sw.where(x.le(least), value, whole(x))),
});

function glu(x: Tensor, dim: number): Tensor {
  const size = sizeOf(x, dim);
  if (size % 2 !== 0)
    throw reworded(runtimeError(`Halving dimension must be even, but has size ${size}`));
  const [values, gates] = [0, size / 2].map((start) => x.narrow(dim, start, size / 2));
  return values.mul(gates.sigmoid());
}

const others = maps({
  "gelu(input: Tensor, *, approximate: str='none')": (x, kind) =>
    x.gelu({ approximate: choice("approximate", kind, ["none", "tanh"]) }),
  "sigmoid(input: Tensor)": (x) => x.sigmoid(),
  "tanh(input: Tensor)": (x) => x.tanh(),
  "softplus(input: Tensor, beta: float=1, threshold: float=20)": (x, beta, threshold) =>
    sw.where(x.mul(beta).gt(threshold), whole(x), softplus(x.mul(beta)).div(beta)),
  "softsign(input: Tensor)": (x) => recordedAs("Div", x.div(x.abs().add(1))),
  "tanhshrink(input: Tensor)": (x) => recordedAs("Sub", x.sub(x.tanh())),
  "hardshrink(input: Tensor, lambd: float=0.5)": (x, width) =>
    sw.where(x.abs().le(width), 0, whole(x)),
  "softshrink(input: Tensor, lambd: float=0.5)": (x, width) =>
    sw.where(x.abs().le(width), 0, whole(x).sub(x.sign().mul(width))),
  "logsigmoid(input: Tensor)": (x) => recordedAs("LogSigmoid", softplus(whole(x).neg()).neg()),
  "prelu(input: Tensor, weight: Tensor)": (x, weight) =>
    recordedAs(
      "PreluKernel",
      leaky(x, weight.numel === 1 ? weight.reshape([]) : byChannel(weight, x)),
    ),
  "glu(input: Tensor, dim: int=-1)": glu,
});

/** With no `dim`, PyTorch warns, and guesses one from the rank. */
const softmaxDim = (x: Tensor, dim: number | null) => dim ?? ([0, 1, 3].includes(x.ndim) ? 0 : 1);
const SOFTMAX = "input: Tensor, dim: int=None, _stacklevel: int=3, dtype: dtype=None";

const softmaxes = [
  row(
    "computes",
    "gumbel_softmax(logits: Tensor, tau: float=1, hard: bool=False, eps: float=1e-10, dim: int=-1)",
    gumbelSoftmax,
  ),
  row("computes", `softmax(${SOFTMAX})`, (x, dim, _, dtype) =>
    cast(x, dtype).softmax(softmaxDim(x, dim)),
  ),
  row("computes", `log_softmax(${SOFTMAX})`, (x, dim, _, dtype) =>
    cast(x, dtype).logSoftmax(softmaxDim(x, dim)),
  ),
  row("computes", `softmin(${SOFTMAX})`, (x, dim, _, dtype) =>
    recordedAs("Softmax", cast(x, dtype).neg().softmax(softmaxDim(x, dim))),
  ),
];

function gumbelSoftmax(logits: Tensor, tau: number, isHard: boolean, _eps: number, dim: number) {
  const noise = exponential(logits.shape, logits.dtype).clamp(1e-20, null).log();
  const soft = logits.sub(noise).div(tau).softmax(dim);
  if (!isHard) return recordedAs("Softmax", soft);
  const hard = sw.zerosLike(soft).scatter(dim, soft.argmax(dim, { keepDim: true }), 1);
  return recordedAs("Add", hard.sub(soft.detach()).add(soft));
}

export function checkChance(p: number): void {
  if (p >= 0 && p <= 1) return;
  throw valueError(`dropout probability has to be between 0 and 1, but got ${repr(p)}`);
}

/** Multiplies `x` by random factors, one for each index of its first `dims` dims. */
export function dropped(x: Tensor, p: number, dims = x.ndim): Tensor {
  return p === 0 ? x : x.mul(dropoutFactors(x, p, dims));
}

function dropoutFactors({ shape, ndim, dtype, device }: Tensor, p: number, dims: number): Tensor {
  session.note(notes.random);
  return nn.dropout(
    sw.ones([...shape.slice(0, dims), ...filled(ndim - dims, 1)], { dtype, device }),
    p,
  );
}

/** `spatial` dims at the end share a factor. */
const dropout =
  (spatial: number) => (input: Value, p: number, training: boolean, inPlace: boolean) => {
    checkChance(p);
    if (input instanceof TorchTensor && (!training || p === 0)) return input;
    const dims = ({ ndim }: Tensor) => (spatial === 0 ? ndim : spatial === 2 ? 2 : ndim - spatial);
    return activate("Mul", input, inPlace, (x) => dropped(x, p, dims(x)), {
      write: (x) => x.mul_(dropoutFactors(x, p, dims(x))),
    });
  };

const dropouts = ["dropout", "dropout1d", "dropout2d", "dropout3d"].map((name, spatial) =>
  row(
    "plain",
    `${name}(input, p: float=0.5, training: bool=True, inplace: bool=False)`,
    dropout(spatial),
  ),
);

export const activationRows: Row[] = [...activations, ...others, ...softmaxes, ...dropouts];
