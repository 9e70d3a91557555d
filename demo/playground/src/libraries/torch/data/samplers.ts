// The samplers of `torch.utils.data`, which choose the order of a data set's samples.

import { type Instance, nativeClass } from "../../../python/classes.ts";
import { iteratorOf, PyIterator } from "../../../python/containers.ts";
import { valueError } from "../../../python/errors.ts";
import { item } from "../../../python/items.ts";
import { parseParameters } from "../../../python/parameters.ts";
import {
  float,
  int,
  iterate,
  lengthOf,
  listOf,
  truth,
  type Value,
} from "../../../python/values.ts";
import { ask } from "../../common/call.ts";
import * as sw from "../../common/core.ts";
import { reworded } from "../../common/errors.ts";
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

/** Lists of `size` items. `pending` holds those of the list that is being filled, and so keeps them alive. */
export function* grouped(
  items: Iterable<Value>,
  size: number,
  dropsLast: boolean,
  pending: Value[] = [],
): Iterable<Value[]> {
  for (const each of items) if (pending.push(each) === size) yield pending.splice(0);
  if (pending.length > 0 && !dropsLast) yield pending.splice(0);
}

const BATCH_SAMPLER = nativeClass("torch.utils.data.sampler.BatchSampler", {
  bases: [SAMPLER],
  methods: {
    "__init__(sampler, batch_size, drop_last)": (self, sampler, batch_size, drop_last) => {
      if (typeof batch_size === "bigint" && batch_size > 0)
        return keep(self, { sampler, batch_size, drop_last });
      throw reworded(valueError("batch_size should be a positive integer value"));
    },
    "__len__()": (self) => {
      const batches = lengthOf(self.attribute("sampler")) / int(self.attribute("batch_size"));
      return BigInt(truth(self.attribute("drop_last")) ? Math.floor(batches) : Math.ceil(batches));
    },
    "__iter__()": (self) => {
      const [order, size, dropsLast] = ["sampler", "batch_size", "drop_last"].map((name) =>
        self.attribute(name),
      );
      return new PyIterator("generator", grouped(iterate(order), int(size), truth(dropsLast)), [
        self,
      ]);
    },
  },
});

export const samplers = {
  BatchSampler: BATCH_SAMPLER,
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
