// `np.random`: its old functions, and the methods of its generators.
import { valueError } from "../../python/errors.ts";
import { Native } from "../../python/natives.ts";
import { replaceItems } from "../../python/operators.ts";
import type { Value } from "../../python/values.ts";
import type { Result } from "../common/call.ts";
import { cast, isHandle, itemOf, type Operand, toCore } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { LibraryModule, plain, Table } from "../common/table.ts";
import { write } from "../common/write.ts";
import { broadcastShapes, positions, product } from "../formulas/layout.ts";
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
  return sample(size, [], (shape) =>
    cast(random.integers(from, to + Number(endpoint), shape), dtype),
  );
}

const population = (x: Tensor) => (x.ndim === 0 ? positions(Number(x.item())) : x);

function choose(from: Tensor, size: Size, replace: boolean, chances: Tensor | null): Value {
  const items = population(from);
  const [count, length] = [product(size ?? []), items.shape[0]];
  if (!replace && count > length)
    throw valueError("Cannot take a larger sample than population when 'replace=False'");
  if (chances && Math.abs(chances.to("float64").sum().item() - 1) > 1e-6)
    throw valueError("probabilities do not sum to 1");
  const places = random.multinomial(
    chances ? cast(chances, "float64") : sw.ones([length]),
    count,
    replace,
  );
  const picked = items.indexSelect(0, places).view([...(size ?? []), ...items.shape.slice(1)]);
  return from.ndim === 0 && size === null ? itemOf(picked) : numpy.present(picked);
}

const permuted = (x: Tensor) => x.indexSelect(0, random.permutation(x.shape[0]));

function shuffle(items: Value): null {
  if (Array.isArray(items)) {
    const order = [...random.permutation(items.length).toTypedArray()];
    replaceItems(
      items,
      0,
      items.length,
      order.map((at) => items[Number(at)]),
    );
  } else {
    const array = arrayOf(items, "x");
    write(array, () => array.handle.copy_(permuted(array.handle)));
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
      random.normal(shape, "float64").mul(toCore(deviation)).add(toCore(mean)),
    ),
  "exponential(scale: Operand=1, size: ints=None)": (scale, size) =>
    sample(size, [scale], (shape) => random.exponential(shape, "float64").mul(toCore(scale))),
  "binomial(n: int, p: float, size: ints=None)": (trials, chance, size) =>
    sample(size, [], (shape) =>
      random
        .uniform([...shape, trials], "float64")
        .lt(chance)
        .sum(-1),
    ),
  "standard_normal(size: ints=None, dtype: dtype=None)": normal,
  "random|random_sample(size: ints=None, dtype: dtype=None)": uniform,
  "choice(a: Tensor, size: ints=None, replace: bool=True, p: Tensor=None)": choose,
  "permutation(x: Tensor)": (x) => permuted(population(x)),
  "shuffle(x)": shuffle,
});

const legacy = [
  ...shared,
  ...plain({
    "rand(*args: ints)": (shape) => uniform(shape.length > 0 ? shape : null),
    "randn(*args: ints)": (shape) => normal(shape.length > 0 ? shape : null),
    "randint(low: int, high: int=None, size: ints=None, dtype: dtype=None)": integers,
  }),
];

const generatorMethods = new Table(numpy, "numpy.random.Generator", [
  ...shared,
  ...plain({
    "integers(low: int, high: int=None, size: ints=None, dtype: dtype=None, endpoint: bool=False)":
      integers,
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

export const randomModule = new LibraryModule(
  new Table(numpy, "numpy.random", [
    ...legacy,
    ...plain({
      "seed(seed: int=None)": (seed) => void sw.manualSeed(seed ?? random.freshSeed()),
      "default_rng(seed: int=None)": (seed) => new Generator(generatorMethods, seed),
      "RandomState(seed: int=None)": (seed) => new Generator(stateMethods, seed),
    }),
  ]),
);
