// `np.random`: its old functions, and the methods of its generators.

import { unsupported, valueError } from "../../python/errors.ts";
import { Native } from "../../python/natives.ts";
import { replaceItems } from "../../python/operators.ts";
import { int, type Value } from "../../python/values.ts";
import type { Result } from "../common/call.ts";
import { asTensor, cast, isHandle, itemOf, type Operand, toCore } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { refuseIf, rejectIf } from "../common/errors.ts";
import { LibraryModule, plain, Table } from "../common/table.ts";
import { PyTensor } from "../common/tensor.ts";
import { write } from "../common/write.ts";
import {
  arranged,
  broadcastShapes,
  dimOf,
  otherDims,
  positions,
  product,
  sizeOf,
} from "../formulas/layout.ts";
import { cholesky } from "../formulas/linear-systems.ts";
import * as random from "../formulas/random.ts";
import { arrayOf, numpy } from "./library.ts";

type Tensor = sw.Tensor;
type Size = number[] | null;

/** With no size, the shape is that of the parameters, and one draw is a Python number. */
function sample(size: Size, parameters: Operand[], draw: (shape: number[]) => Tensor): Result {
  const made = draw(size ?? broadcastShapes(parameters.filter(isHandle).map(({ shape }) => shape)));
  return size === null && made.ndim === 0 ? itemOf(made) : made;
}

const uniform = (size: Size, dtype: sw.DType | null = null) =>
  sample(size, [], (shape) => random.uniform(shape, dtype ?? "float64"));
const normal = (size: Size, dtype: sw.DType | null = null) =>
  sample(size, [], (shape) => random.normal(shape, dtype ?? "float64"));

function integers(
  low: number,
  high: number | null,
  size: Size,
  dtype: sw.DType | null,
  endpoint = false,
): Result {
  const [from, to] = high === null ? [0, low] : [low, high];
  if (from >= to + Number(endpoint)) throw valueError(high === null ? "high <= 0" : "low >= high");
  random.checkDrawsFit(from, to + Number(endpoint), dtype);
  return sample(size, [], (shape) =>
    cast(random.integers(from, to + Number(endpoint), shape), dtype),
  );
}

const population = (x: Tensor) => (x.ndim === 0 ? positions(Number(x.item())) : x);

function choose(
  from: Tensor,
  size: Size,
  replace: boolean,
  chances: Tensor | null,
  axis = 0,
): Value {
  const items = population(from);
  const dim = dimOf(axis, items.ndim);
  const [count, length] = [product(size ?? []), items.shape[dim]];
  if (!replace && count > length)
    throw valueError("Cannot take a larger sample than population when 'replace=False'");
  rejectIf(chances && chances.numel !== length, "'a' and 'p' must have same size");
  if (chances && Math.abs(chances.to("float64").sum().item() - 1) > 1e-6)
    throw valueError("probabilities do not sum to 1");
  const places = random.multinomial(
    chances ? cast(chances, "float64") : sw.ones([length]),
    count,
    replace,
  );
  const picked = items
    .indexSelect(dim, places)
    .view(items.shape.toSpliced(dim, 1, ...(size ?? [])));
  return from.ndim === 0 && size === null ? itemOf(picked) : numpy.present(picked);
}

const permuted = (x: Tensor, axis = 0) => x.indexSelect(axis, random.permutation(sizeOf(x, axis)));

/** A parameter of a distribution, once for each draw. */
const positive = (parameter: Operand, shape: number[]) =>
  asTensor(random.bounded(parameter, "a parameter"), "float64").expand(shape);

const scaleOf = (scale: Operand) => toCore(random.bounded(scale, "scale"));

/** Unlike the other functions, `rand` and `randn` take each size as an argument of its own. */
const sizesOf = (args: Value[]) => (args.length > 0 ? args.map(int) : null);

function shuffle(items: Value, axis = 0): null {
  if (Array.isArray(items)) {
    const order = [...random.permutation(items.length).toTypedArray()];
    replaceItems(
      items,
      0,
      items.length,
      order.map((at) => items[Number(at)]),
    );
  } else {
    refuseIf(
      items instanceof PyTensor && items.library === "torch",
      "shuffle() of a PyTorch tensor",
    );
    const array = arrayOf(items, "x");
    write(array, () => array.handle.copy_(permuted(array.handle, axis)));
  }
  return null;
}

const shared = plain({
  "uniform(low: Operand=0, high: Operand=1, size: ints=None)": (low, high, size) =>
    sample(size, [low, high], (shape) => {
      const draws = random.uniform(shape, "float64");
      return draws.mul(toCore(high)).add(draws.neg().add(1).mul(toCore(low)));
    }),
  "normal(loc: Operand=0, scale: Operand=1, size: ints=None)": (mean, deviation, size) =>
    sample(size, [mean, deviation], (shape) =>
      random.normal(shape, "float64").mul(scaleOf(deviation)).add(toCore(mean)),
    ),
  "exponential(scale: Operand=1, size: ints=None)": (scale, size) =>
    sample(size, [scale], (shape) => random.exponential(shape, "float64").mul(scaleOf(scale))),
  "binomial(n: int, p: float, size: ints=None)": (trials, chance, size) =>
    sample(size, [], (shape) =>
      random
        .uniform([...shape, trials], "float64")
        .lt(random.bounded(chance, "p", 1))
        .sum(-1),
    ),
  "standard_normal(size: ints=None, dtype: dtype=None)": normal,
  "random|random_sample|sample|ranf(size: ints=None, dtype: dtype=None)": uniform,
  "lognormal(mean: Operand=0, sigma: Operand=1, size: ints=None)": (mean, deviation, size) =>
    sample(size, [mean, deviation], (shape) =>
      random.normal(shape, "float64").mul(scaleOf(deviation)).add(toCore(mean)).exp(),
    ),
  "poisson(lam: Operand=1, size: ints=None)": (rate, size) =>
    sample(size, [rate], (shape) => random.poisson(positive(rate, shape))),
  "gamma(shape: Operand, scale: Operand=1, size: ints=None)": (alpha, scale, size) =>
    sample(size, [alpha, scale], (shape) =>
      random.gamma(positive(alpha, shape)).mul(scaleOf(scale)),
    ),
  "beta(a: Operand, b: Operand, size: ints=None)": (a, b, size) =>
    sample(size, [a, b], (shape) => {
      const [x, y] = [a, b].map((alpha) => random.gamma(positive(alpha, shape)));
      return x.div(x.add(y));
    }),
  "laplace(loc: Operand=0, scale: Operand=1, size: ints=None)": (mean, scale, size) =>
    sample(size, [mean, scale], (shape) => {
      const [up, down] = [shape, shape].map((each) => random.exponential(each, "float64"));
      return up.sub(down).mul(scaleOf(scale)).add(toCore(mean));
    }),
  "multinomial(n: int, pvals: Tensor, size: ints=None)": (trials, chances, size) => {
    const draws = random.uniform([...(size ?? []), trials], "float64");
    const outcomes = sw
      .searchsorted(cast(chances, "float64").cumsum(0), draws)
      .clamp(null, chances.numel - 1);
    return outcomes.unsqueeze(-1).eq(positions(chances.numel)).sum(-2);
  },
  "multivariate_normal(mean: Tensor, cov: Tensor, size: ints=None)": (mean, covariance, size) => {
    const factor = cholesky(cast(covariance, "float64"), () =>
      unsupported("a covariance that is not positive definite"),
    );
    return random
      .normal([...(size ?? []), mean.numel], "float64")
      .matmul(factor.T)
      .add(mean);
  },
  "dirichlet(alpha: Tensor, size: ints=None)": (alpha, size) => {
    const draws = random.gamma(positive(alpha, [...(size ?? []), alpha.numel]));
    return draws.div(draws.sum(-1, { keepDim: true }));
  },
});

const legacy = [
  ...shared,
  ...plain({
    "rand(*args)": (sizes) => uniform(sizesOf(sizes)),
    "randn(*args)": (sizes) => normal(sizesOf(sizes)),
    "choice(a: Tensor, size: ints=None, replace: bool=True, p: Tensor=None)": (x, ...rest) => {
      if (x.ndim > 1) throw valueError("a must be 1-dimensional");
      return choose(x, ...rest);
    },
    "permutation(x: Tensor)": (x) => permuted(population(x)),
    "shuffle(x)": shuffle,
    "randint(low: int, high: int=None, size: ints=None, dtype: dtype=None)": integers,
  }),
];

const generatorMethods = new Table(numpy, "numpy.random.Generator", [
  ...shared,
  ...plain({
    "integers(low: int, high: int=None, size: ints=None, dtype: dtype=None, endpoint: bool=False)":
      (low, high, size, dtype, endpoint) => {
        // Unlike `randint`, it gives one draw as a NumPy scalar.
        const draws = integers(low, high, size ?? [], dtype, endpoint);
        return size === null ? numpy.present(draws as Tensor) : draws;
      },
    "choice(a: Tensor, size: ints=None, replace: bool=True, p: Tensor=None, axis: int=0)": choose,
    "permutation(x: Tensor, axis: int=0)": (x, axis) => {
      const items = population(x);
      const dim = dimOf(axis, items.ndim);
      // NumPy reads it through an index array, which puts that dim slowest in memory.
      return arranged(permuted(items, dim), [dim, ...otherDims(items.ndim, [dim])]);
    },
    "shuffle(x, axis: int=0)": shuffle,
    "permuted(x: Tensor, *, axis: int=None, out)": (x, axis) =>
      axis === null
        ? permuted(x.flatten()).view(x.shape)
        : x.gather(axis, random.uniform(x.shape, "float64").argsort(axis)),
  }),
]);

const stateMethods = new Table(numpy, "numpy.random.RandomState", legacy);

class Generator extends random.Stream {
  constructor(
    private readonly table: Table,
    seed: number | null,
  ) {
    super(seed === null ? random.freshSeed() : BigInt(seed));
  }
  get typeName(): string {
    return this.table.owner;
  }
  override attribute(name: string): Value {
    if (!this.table.names.includes(name)) throw this.table.missing(name);
    return new Native(name, (...given) => {
      this.select();
      return this.table.call(name, ...given);
    });
  }
}

/** Added to a seed, so that it does not give the numbers that PyTorch draws from the same one. */
const NUMPY_SEEDS = 2n ** 62n;

export const randomModule = new LibraryModule(
  new Table(numpy, "numpy.random", [
    ...legacy,
    ...plain({
      "seed(seed: int=None)": (seed) =>
        void sw.manualSeed(
          seed === null
            ? random.freshSeed()
            : BigInt(random.bounded(seed, "seed", 2 ** 32 - 1)) + NUMPY_SEEDS,
        ),
      "default_rng(seed: int=None)": (seed) => new Generator(generatorMethods, seed),
      "RandomState(seed: int=None)": (seed) => new Generator(stateMethods, seed),
    }),
  ]),
);
