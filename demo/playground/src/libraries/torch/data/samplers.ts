// The samplers of `torch.utils.data`, which choose the order of a data set's samples.
import { type Instance, nativeClass } from "../../../python/classes.ts";
import { iteratorOf } from "../../../python/containers.ts";
import { item } from "../../../python/items.ts";
import { parseParameters } from "../../../python/parameters.ts";
import { float, int, lengthOf, listOf, truth, type Value } from "../../../python/values.ts";
import { ask } from "../../common/call.ts";
import * as sw from "../../common/core.ts";
import { range } from "../../formulas/layout.ts";
import { drawFrom, multinomial, permutation } from "../../formulas/random.ts";
import { torch } from "../library.ts";

export const keep = (self: Instance, values: Record<string, Value>): undefined => {
  for (const [name, value] of Object.entries(values)) self.fields.set(name, value);
};

export const shuffled = (count: number, generator: Value) =>
  ask(torch, () => {
    drawFrom(generator);
    return permutation(count).toArray() as bigint[];
  });

const SAMPLER = nativeClass("torch.utils.data.sampler.Sampler", {});

/** `counted` names the argument that is, or that has, the sampler's length. */
function sampler(name: string, list: string, counted: string, order: (self: Instance) => Value[]) {
  const names = parseParameters(list).map(({ names }) => names[0]);
  return nativeClass(`torch.utils.data.sampler.${name}`, {
    bases: [SAMPLER],
    methods: {
      [`__init__(${list})`]: (self, ...values) =>
        keep(self, Object.fromEntries(names.map((key, at) => [key, values[at]]))),
      "__len__()": (self) => {
        const value = self.attribute(counted);
        return typeof value === "bigint" ? value : BigInt(lengthOf(value));
      },
      "__iter__()": (self) => iteratorOf(order(self)),
    },
  });
}

const anyOrder = (self: Instance) => shuffled(lengthOf(self), self.attribute("generator"));

function weighted(self: Instance): Value[] {
  const weights = listOf(self.attribute("weights")).map(float);
  return ask(torch, () => {
    drawFrom(self.attribute("generator"));
    const replaces = truth(self.attribute("replacement"));
    return multinomial(
      sw.tensor(weights),
      int(self.attribute("num_samples")),
      replaces,
    ).toArray() as bigint[];
  });
}

export const samplers = {
  Sampler: SAMPLER,
  SequentialSampler: sampler("SequentialSampler", "data_source", "data_source", (self) =>
    range(lengthOf(self)).map(BigInt),
  ),
  RandomSampler: sampler("RandomSampler", "data_source, *, generator?", "data_source", anyOrder),
  SubsetRandomSampler: sampler("SubsetRandomSampler", "indices, generator?", "indices", (self) =>
    anyOrder(self).map((at) => item(self.attribute("indices"), at)),
  ),
  WeightedRandomSampler: sampler(
    "WeightedRandomSampler",
    "weights, num_samples, replacement=True, generator?",
    "num_samples",
    weighted,
  ),
};
