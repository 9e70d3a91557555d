// PyTorch's random numbers.

import { PyError } from "../../python/errors.ts";
import { boundMethod, methodsOf, Native } from "../../python/natives.ts";
import { PyType } from "../../python/types.ts";
import { bigint, type Value } from "../../python/values.ts";
import { isHandle, type Operand, toCore } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { integerRange, isInexact, Kind } from "../common/dtypes.ts";
import { rejectIf, reworded } from "../common/errors.ts";
import { computes, plain, type Row, row, writes } from "../common/table.ts";
import { broadcastShapes } from "../formulas/layout.ts";
import * as random from "../formulas/random.ts";
import { make, makeLike, OPTIONS, type Options } from "./creation.ts";
import { defaultDType } from "./dtypes.ts";
import { withOut } from "./library.ts";

type Tensor = sw.Tensor;

class Generator extends random.Stream {
  readonly typeName = "torch._C.Generator";
  override attribute = (name: string): Value | undefined =>
    boundMethod(methods, this as Generator, name);
}

const methods = methodsOf<Generator>({
  "manual_seed(seed)": (generator, seed) => {
    generator.restart(bigint(seed));
    return generator;
  },
  "initial_seed()": ({ seed }) => seed,
});

export const GENERATOR = new PyType(
  "torch._C.Generator",
  new Native("Generator", () => new Generator(0n)),
);

/** The same rows, which first ready the draw from their `generator`. */
const drawn = (rows: Row[]) =>
  rows.map((each): Row => {
    const at = each.parameters.findIndex(({ names }) => names[0] === "generator");
    const body = (...args: never[]) => {
      random.drawFrom(args[at]);
      return each.body(...args);
    };
    return { ...each, body };
  });

function floatsLike(x: Tensor, draw: typeof random.uniform): Tensor {
  if (isInexact(x.dtype)) return draw(x.shape, x.dtype);
  throw reworded(
    new PyError("NotImplementedError", `random floats cannot be written to a tensor of ${x.dtype}`),
  );
}

export function fillUniform(x: Tensor, low: number, high: number): Tensor {
  rejectIf(
    low > high,
    `uniform_ expects to return a [from, to) range, but found from=${low} > to=${high}`,
  );
  return x.copy_(
    floatsLike(x, random.uniform)
      .mul_(high - low)
      .add_(low),
  );
}

export const fillNormal = (x: Tensor, mean: number, deviation: number) =>
  x.copy_(floatsLike(x, random.normal).mul_(deviation).add_(mean));

export const coinFlips = (shape: number[], chance: Operand) =>
  random.uniform(shape, "float32").lt(toCore(chance));

function normal(mean: Operand, deviation: Operand, shape: number[] | null, dtype: sw.DType | null) {
  const tensors = [mean, deviation].filter(isHandle);
  const wanted = dtype ?? tensors[0]?.dtype ?? defaultDType(Kind.Float);
  const draws = random.normal(shape ?? broadcastShapes(tensors.map((x) => x.shape)), wanted);
  return draws.mul(toCore(random.bounded(deviation, "std"))).add(toCore(mean));
}

function fillIntegers(x: Tensor, from: number | null, to: number | null): void {
  const most = isInexact(x.dtype)
    ? 2 ** 24
    : x.dtype === "bool"
      ? 1
      : Number(integerRange(x.dtype)[1]);
  const [low, high] = to === null ? [0, from ?? Math.min(most, 2 ** 52) + 1] : [from ?? 0, to];
  x.copy_(random.integers(low, high, x.shape));
}

function randint(low: number, high: number, shape: number[], options: Options): Tensor {
  random.checkDrawsFit(low, high, options[0]);
  return make(Kind.Integer, options, () => random.integers(low, high, shape));
}

const INTEGERS = `size: sizes, *, generator=None, ${OPTIONS}` as const;

export const randomRows: Row[] = [
  ...withOut(
    drawn([
      row("plain", `randint(high: int, ${INTEGERS})`, (high, shape, _, ...options) =>
        randint(0, high, shape, options),
      ),
      row("plain", `randint(low: int, high: int, ${INTEGERS})`, (low, high, shape, _, ...options) =>
        randint(low, high, shape, options),
      ),
      row("plain", `randperm(n: int, *, generator=None, ${OPTIONS})`, (count, _, ...options) =>
        make(Kind.Integer, options, () => random.permutation(count)),
      ),
      row(
        "plain",
        `normal(mean: Operand=0, std: Operand=1, size: sizes=None, *, generator=None, ${OPTIONS})`,
        (mean, deviation, shape, _, ...options) => {
          const draws = normal(mean, deviation, shape, options[0]);
          return make(draws.dtype, options, () => draws);
        },
      ),
      ...computes({
        "bernoulli(input: Tensor, p: float=None, *, generator=None)": (x, chance) =>
          coinFlips(x.shape, random.bounded(chance ?? x, "p", 1)).to(x.dtype),
        "multinomial(input: Tensor, num_samples: int, replacement: bool=False, *, generator=None)":
          random.multinomial,
        "poisson(input: Tensor, generator=None)": (rate) =>
          random.poisson(rate.detach()).to(rate.dtype),
      }),
    ]),
  ),
  row("plain", `randint_like(input: Tensor, high: int, *, ${OPTIONS})`, (x, high, ...options) =>
    makeLike(x, null, options, (shape) => random.integers(0, high, shape)),
  ),
  row(
    "plain",
    `randint_like(input: Tensor, low: int, high: int, *, ${OPTIONS})`,
    (x, low, high, ...options) =>
      makeLike(x, null, options, (shape) => random.integers(low, high, shape)),
  ),
  ...drawn(
    writes({
      "uniform_(input: Tensor, from|a: float=0, to|b: float=1, *, generator=None)": fillUniform,
      "normal_(input: Tensor, mean: float=0, std: float=1, *, generator=None)": fillNormal,
      "bernoulli_(input: Tensor, p: Operand=0.5, *, generator=None)": (x, chance) =>
        x.copy_(coinFlips(x.shape, chance)),
      "exponential_(input: Tensor, lambd: float=1, *, generator=None)": (x, rate) =>
        x.copy_(floatsLike(x, random.exponential).div_(rate)),
      "log_normal_(input: Tensor, mean: float=1, std: float=2, *, generator=None)": (
        x,
        mean,
        deviation,
      ) => x.copy_(floatsLike(x, random.normal).mul_(deviation).add_(mean).exp_()),
      "geometric_(input: Tensor, p: float, *, generator=None)": (x, chance) =>
        x.copy_(random.exponential(x.shape, "float64").div(-Math.log1p(-chance)).floor().add(1)),
      "random_(input: Tensor, from: int=None, to: int=None, *, generator=None)": fillIntegers,
    }),
  ),
  ...plain({
    "manual_seed(seed: int)": (seed) => {
      sw.manualSeed(seed);
      return new Generator(BigInt(seed));
    },
  }),
];
