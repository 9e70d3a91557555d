// `torch.distributions`: those that policies and variational autoencoders draw from.
import { type Instance, nativeClass } from "../../python/classes.ts";
import { unsupported, valueError } from "../../python/errors.ts";
import { repr } from "../../python/format.ts";
import { functions, Module, type Table } from "../../python/natives.ts";
import { ints, type Value } from "../../python/values.ts";
import { ask, handleOf, own, perform } from "../common/call.ts";
import { asTensor, isNumber } from "../common/convert.ts";
import type * as sw from "../common/core.ts";
import { floatLimits, Kind } from "../common/dtypes.ts";
import { reworded } from "../common/errors.ts";
import { broadcast, broadcastShapes, product } from "../formulas/layout.ts";
import * as random from "../formulas/random.ts";
import { withoutGrad } from "./autograd/modes.ts";
import { defaultDType } from "./dtypes.ts";
import { torch } from "./library.ts";
import { softplus } from "./nn/functional/activations.ts";
import { recordedAs } from "./nn/functional/shared.ts";
import { Size } from "./size.ts";
import { TorchTensor, torchTensorOf } from "./tensor.ts";

type Tensor = sw.Tensor;
type Formula<Given extends unknown[]> = (parameters: Tensor[], ...given: Given) => Tensor;

interface Law {
  /** The attributes that the formulas are given. */
  parameters: [string, string];
  /** The constructor's arguments, and how they become those attributes. */
  signature: string;
  prepare(given: (Tensor | null)[]): Tensor[];
  /** Whether the last dim of the parameters counts outcomes, and so is no part of the batch. */
  listsOutcomes?: boolean;
  /** Whether a gradient can flow through a draw. */
  isSmooth?: boolean;
  draw: Formula<[shape: number[]]>;
  logChance: Formula<[value: Tensor]>;
  entropy: Formula<[]>;
  moments?: Record<string, Formula<[]>>;
}

function check(holds: Tensor, text: string): void {
  if (holds.device !== "meta" && !holds.all().item()) throw reworded(valueError(text));
}

const HALF_LOG_TAU = Math.log(2 * Math.PI) / 2;

/** Keeps a chance off 0 and 1, so that its logarithm is finite. */
function inside(chances: Tensor): Tensor {
  const { eps } = floatLimits(chances.dtype);
  return chances.clamp(eps, 1 - eps);
}

/** The chances or the logits, whichever one was given. */
function theOneOf([chances, logits]: (Tensor | null)[]): Tensor {
  const given = chances ?? logits;
  if (!given || (chances && logits)) {
    throw valueError("Either `probs` or `logits` must be specified, but not both.");
  }
  check(chances ? chances.ge(0) : given.eq(given), "Expected valid probs or logits");
  return given;
}

const LAWS: Record<string, Law> = {
  Normal: {
    parameters: ["loc", "scale"],
    signature: "loc, scale",
    prepare(given) {
      const [mean, spread] = broadcast(given as Tensor[]);
      check(mean.eq(mean).logicalAnd(spread.gt(0)), "Expected a real loc, and a scale above 0");
      return [mean, spread];
    },
    isSmooth: true,
    draw: ([mean, spread], shape) =>
      recordedAs("Add", random.normal(shape, mean.dtype).mul(spread).add(mean)),
    logChance([mean, spread], value) {
      const distance = value.sub(mean).square().div(spread.square().mul(-2));
      return recordedAs("Sub", distance.sub(spread.log()).sub(HALF_LOG_TAU));
    },
    entropy: ([, spread]) => recordedAs("Add", spread.log().add(0.5 + HALF_LOG_TAU)),
    moments: {
      mean: ([mean]) => mean,
      stddev: ([, spread]) => spread,
      variance: ([, spread]) => recordedAs("Pow", spread.square()),
    },
  },
  Uniform: {
    parameters: ["low", "high"],
    signature: "low, high",
    prepare(given) {
      const [low, high] = broadcast(given as Tensor[]);
      check(low.lt(high), "Expected low to be less than high");
      return [low, high];
    },
    isSmooth: true,
    draw: ([low, high], shape) =>
      recordedAs("Add", random.uniform(shape, low.dtype).mul(high.sub(low)).add(low)),
    logChance([low, high], value) {
      check(value.ge(low).logicalAnd(value.le(high)), "Expected a value from low to high");
      return recordedAs("Sub", value.lt(high).to(low.dtype).log().sub(high.sub(low).log()));
    },
    entropy: ([low, high]) => recordedAs("Log", high.sub(low).log()),
  },
  Bernoulli: {
    parameters: ["probs", "logits"],
    signature: "probs?, logits?",
    prepare(given) {
      const x = theOneOf(given);
      if (!given[0]) return [x.sigmoid(), x];
      check(x.le(1), "Expected probs from 0 to 1");
      return [x, inside(x).log().sub(inside(x).neg().log1p())];
    },
    draw: ([chances], shape) => random.uniform(shape, chances.dtype).lt(chances).to(chances.dtype),
    logChance([, logits], value) {
      check(value.eq(0).logicalOr(value.eq(1)), "Expected a value of 0 or 1");
      return recordedAs("Neg", logits.mul(value).sub(softplus(logits)));
    },
    entropy: ([chances, logits]) =>
      recordedAs("BinaryCrossEntropyWithLogits", softplus(logits).sub(logits.mul(chances))),
  },
  Categorical: {
    parameters: ["probs", "logits"],
    signature: "probs?, logits?",
    prepare(given) {
      const x = theOneOf(given);
      if (!given[0]) return [x.softmax(-1), x.sub(x.logsumexp(-1, { keepDim: true }))];
      const chances = x.div(x.sum(-1, { keepDim: true }));
      return [chances, inside(chances).log()];
    },
    listsOutcomes: true,
    draw([chances], shape) {
      const rows = chances.reshape([-1, ...chances.shape.slice(-1)]);
      return random.multinomial(rows, product(shape) / rows.shape[0], true).T.reshape(shape);
    },
    logChance([, logits], value) {
      const [count] = logits.shape.slice(-1);
      check(value.ge(0).logicalAnd(value.lt(count)), `Expected a value from 0 to ${count - 1}`);
      const shape = broadcastShapes([value.shape, logits.shape.slice(0, -1)]);
      const index = value.to("int64").expand(shape).unsqueeze(-1);
      return recordedAs(
        "Squeeze1",
        logits
          .expand([...shape, count])
          .gather(-1, index)
          .select(-1, 0),
      );
    },
    entropy: ([chances, logits]) =>
      recordedAs(
        "Neg",
        logits.clamp(floatLimits(logits.dtype).min, null).mul(chances).sum(-1).neg(),
      ),
  },
};

/** The nodes of the two attributes that a law works out from the chances, or from the logits. */
const DERIVED_BY: Record<string, string[]> = {
  Bernoulli: ["Sigmoid", "Sub"],
  "Categorical of probs": ["Div", "Log"],
  Categorical: ["Softmax", "Sub"],
};

function operandOf(value: Value, others: Value[]): Tensor | null {
  if (!isNumber(value)) return value === null ? null : handleOf(torchTensorOf(value));
  const like = others.find((other) => other instanceof TorchTensor);
  return asTensor(value, like?.handle.dtype ?? defaultDType(Kind.Float));
}

const parametersOf = (self: Instance, { parameters }: Law) =>
  parameters.map((name) => handleOf(torchTensorOf(self.attribute(`_${name}`))));

const DISTRIBUTION = nativeClass("torch.distributions.distribution.Distribution", {});

function distribution([name, law]: [string, Law]) {
  const compute = (self: Instance, reads: number[], formula: Formula<[]>) => {
    for (const at of reads) read(self, at);
    return perform(torch, name, "plain", () => formula(parametersOf(self, law)));
  };
  /** PyTorch works the second parameter out when it is first read, and prints it from then on. */
  const read = (self: Instance, at: number) => {
    const key = law.parameters[at];
    self.fields.set(`_has_${key}`, true);
    return self.attribute(`_${key}`);
  };
  const batchOf = (self: Instance) => {
    const { shape } = torchTensorOf(self.attribute(`_${law.parameters[0]}`)).handle;
    return law.listsOutcomes ? shape.slice(0, -1) : shape;
  };
  const draw = (self: Instance, shape: Value) =>
    compute(self, [0], (given) => law.draw(given, [...ints(shape ?? []), ...batchOf(self)]));
  const methods: Table<Instance> = {
    [`__init__(${law.signature}, validate_args?)`]: (self, first, second) =>
      ask(torch, () => {
        const given = [first, second].map((value, _, all) => operandOf(value, all));
        const nodes = (given[0] && DERIVED_BY[`${name} of probs`]) || DERIVED_BY[name];
        for (const [at, handle] of law.prepare(given).entries()) {
          const tensor = own(handle) as TorchTensor;
          if (!handle.isLeaf) tensor.madeBy ??= `${nodes?.[at] ?? "Expand"}Backward0`;
          self.fields.set(`_${law.parameters[at]}`, tensor);
          if (given[at]) read(self, at);
        }
        return null;
      }),
    "sample(sample_shape?)": (self, shape) => withoutGrad(() => draw(self, shape)),
    ...(law.isSmooth && { "rsample(sample_shape?)": draw }),
    "log_prob(value)": (self, value) =>
      compute(self, [1], (given) => law.logChance(given, handleOf(torchTensorOf(value)))),
    "entropy()": (self) => compute(self, [0, 1], law.entropy),
    "__repr__()": (self) => {
      const parts = law.parameters
        .filter((key) => self.fields.has(`_has_${key}`))
        .map((key) => {
          const tensor = torchTensorOf(self.attribute(key));
          const { numel, ndim } = tensor.handle;
          const shown = numel === 1 && ndim === 0 ? tensor.do("item") : tensor.attribute("shape");
          return `${key}: ${repr(numel === 1 && ndim > 0 ? tensor : shown)}`;
        });
      return `${self.typeName}(${parts.join(", ")})`;
    },
  };
  const moments = Object.entries(law.moments ?? {}).map(([key, formula]) => [
    key,
    (self: Instance) => compute(self, [], formula),
  ]);
  return nativeClass(`torch.distributions.${name.toLowerCase()}.${name}`, {
    bases: [DISTRIBUTION],
    methods,
    properties: {
      ...Object.fromEntries(
        law.parameters.map((key, at) => [key, (self: Instance) => read(self, at)]),
      ),
      ...Object.fromEntries(moments),
      batch_shape: (self) => new Size(batchOf(self)),
      event_shape: () => new Size([]),
    },
  });
}

function divergence(p: Value, q: Value): Value {
  const [first, second] = [p, q] as Instance[];
  if (first?.typeName !== "Normal" || second?.typeName !== "Normal") {
    throw unsupported("kl_divergence() of anything but two Normals");
  }
  return perform(torch, "mul", "maps", () => {
    const [[mean, spread], [other, width]] = [first, second].map((each) =>
      parametersOf(each, LAWS.Normal),
    );
    const ratio = spread.div(width).square();
    return ratio.add(mean.sub(other).div(width).square()).sub(1).sub(ratio.log()).mul(0.5);
  });
}

const kl = functions({ "kl_divergence(p, q)": divergence });

export const distributionsModule = new Module("torch.distributions", {
  ...kl,
  Distribution: DISTRIBUTION,
  kl: new Module("torch.distributions.kl", kl),
  ...Object.fromEntries(
    Object.entries(LAWS)
      .map(distribution)
      .flatMap((type) => {
        const home = type.name.slice(0, type.name.lastIndexOf("."));
        return [
          [type.shortName, type],
          [type.shortName.toLowerCase(), new Module(home, { [type.shortName]: type })],
        ];
      }),
  ),
});
