// `torch.nn.init`. Each function writes with gradients off, whatever the mode.
import { valueError } from "../../../python/errors.ts";
import { Module, Native } from "../../../python/natives.ts";
import { intTuple, type Keywords, type Value } from "../../../python/values.ts";
import { spendProducts } from "../../common/call.ts";
import * as sw from "../../common/core.ts";
import { choice } from "../../common/errors.ts";
import { plain, row, Table, writes } from "../../common/table.ts";
import { product } from "../../formulas/layout.ts";
import { normal } from "../../formulas/random.ts";
import { withoutGrad } from "../autograd/modes.ts";
import { torch } from "../library.ts";
import { fillNormal, fillUniform } from "../random.ts";

type Tensor = sw.Tensor;

const GAINS: Record<string, number> = { sigmoid: 1, tanh: 5 / 3, relu: Math.SQRT2, selu: 3 / 4 };

function gainOf(nonlinearity: string, slope: number | null): number {
  if (nonlinearity === "leaky_relu") return Math.sqrt(2 / (1 + (slope ?? 0.01) ** 2));
  if (/^(linear|conv(_transpose)?[123]d)$/.test(nonlinearity)) return 1;
  if (Object.hasOwn(GAINS, nonlinearity)) return GAINS[nonlinearity];
  throw valueError(`Unsupported nonlinearity ${nonlinearity}`);
}

/** How many inputs feed one output, and how many outputs one input feeds. */
export function fansOf({ shape }: Tensor): [fanIn: number, fanOut: number] {
  if (shape.length < 2) {
    throw valueError(
      "Fan in and fan out can not be computed for tensor with fewer than 2 dimensions",
    );
  }
  const window = product(shape.slice(2));
  return [shape[1] * window, shape[0] * window];
}

const xavier = (x: Tensor, gain: number) => gain * Math.sqrt(2 / (fansOf(x)[0] + fansOf(x)[1]));

const kaiming = (x: Tensor, slope: number, mode: string, nonlinearity: string) =>
  gainOf(nonlinearity, slope) /
  Math.sqrt(fansOf(x)[Number(choice("mode", mode, ["fan_in", "fan_out"]) === "fan_out")]);

const uniformWith = (x: Tensor, deviation: number) =>
  fillUniform(x, -Math.sqrt(3) * deviation, Math.sqrt(3) * deviation);

const REDRAWS = 8;

/** Draws again what falls outside the bounds. The few that still do are drawn evenly. */
function fillTruncated(
  x: Tensor,
  mean: number,
  deviation: number,
  low: number,
  high: number,
): void {
  const isOutside = (values: Tensor) => values.lt(low).logicalOr(values.gt(high));
  let values = fillNormal(sw.emptyLike(x), mean, deviation);
  for (let round = 0; round <= REDRAWS; round++) {
    const blank = sw.emptyLike(x);
    const next =
      round < REDRAWS ? fillNormal(blank, mean, deviation) : fillUniform(blank, low, high);
    values = sw.where(isOutside(values), next, values);
    if (values.device === "meta" || !isOutside(values).any().item()) break;
  }
  x.copy_(values);
}

/** Gram and Schmidt's method, on whichever of the rows and the columns are fewer. */
function fillOrthogonal(x: Tensor, gain: number): void {
  if (x.ndim < 2) throw valueError("Only tensors with 2 or more dimensions are supported");
  const [rows, columns] = [x.shape[0], product(x.shape.slice(1))];
  const basis = normal([Math.min(rows, columns), Math.max(rows, columns)], "float64");
  spendProducts(2 * basis.numel * basis.shape[0], basis);
  for (let at = 0; at < basis.shape[0]; at++) {
    sw.scope(() => {
      const [done, vector] = [basis.narrow(0, 0, at), basis.select(0, at)];
      vector.sub_(done.matmul(vector).matmul(done));
      vector.div_(vector.norm());
    });
  }
  x.copy_((rows < columns ? basis : basis.T).mul(gain).reshape(x.shape));
}

const KAIMING = "tensor: Tensor, a: float=0, mode: str='fan_in', nonlinearity: str='leaky_relu'";

const table = new Table(torch, "torch.nn.init", [
  ...writes({
    "zeros_(tensor: Tensor)": (x) => x.zero_(),
    "ones_(tensor: Tensor)": (x) => x.fill_(1),
    "constant_|constant(tensor: Tensor, val: float)": (x, value) => x.fill_(value),
    "eye_(tensor: Tensor)": (x) => {
      if (x.ndim !== 2) throw valueError("Only tensors with 2 dimensions are supported");
      x.copy_(
        sw
          .eye(Math.max(...x.shape))
          .narrow(0, 0, x.shape[0])
          .narrow(1, 0, x.shape[1]),
      );
    },
    "uniform_|uniform(tensor: Tensor, a: float=0, b: float=1)": fillUniform,
    "normal_|normal(tensor: Tensor, mean: float=0, std: float=1)": fillNormal,
    "trunc_normal_(tensor: Tensor, mean: float=0, std: float=1, a: float=-2, b: float=2)":
      fillTruncated,
    "xavier_uniform_|xavier_uniform(tensor: Tensor, gain: float=1)": (x, gain) =>
      uniformWith(x, xavier(x, gain)),
    "xavier_normal_|xavier_normal(tensor: Tensor, gain: float=1)": (x, gain) =>
      fillNormal(x, 0, xavier(x, gain)),
    "orthogonal_(tensor: Tensor, gain: float=1)": fillOrthogonal,
  }),
  row("writes", `kaiming_uniform_|kaiming_uniform(${KAIMING})`, (x, ...how) =>
    uniformWith(x, kaiming(x, ...how)),
  ),
  row("writes", `kaiming_normal_|kaiming_normal(${KAIMING})`, (x, ...how) =>
    fillNormal(x, 0, kaiming(x, ...how)),
  ),
  ...plain({
    "calculate_gain(nonlinearity: str, param: float=None)": (name, slope) => {
      const gain = gainOf(name, slope);
      return gain === 1 && name !== "leaky_relu" ? 1n : gain;
    },
    "_calculate_fan_in_and_fan_out(tensor: Tensor)": (x) => intTuple(fansOf(x)),
  }),
]);

export const init = (name: string, args: Value[], keywords?: Keywords) =>
  withoutGrad(() => table.call(name, args, keywords));

export const initModule = new Module(
  table.owner,
  Object.fromEntries(
    table.names.map((name) => [name, new Native(name, (...given) => init(name, ...given))]),
  ),
);
