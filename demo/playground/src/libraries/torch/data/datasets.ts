// The data sets of `torch.utils.data`.

import { type Instance, nativeClass } from "../../../python/classes.ts";
import { indexError, PyError, valueError } from "../../../python/errors.ts";
import { item } from "../../../python/items.ts";
import { call, functions } from "../../../python/natives.ts";
import { float, int, lengthOf, listOf, Tuple, type Value } from "../../../python/values.ts";
import { askedFor } from "../nn/functional/non-tensors.ts";
import { keep, shuffled } from "./samplers.ts";

const DATASET = nativeClass("torch.utils.data.dataset.Dataset", {});

export const STREAM = nativeClass("torch.utils.data.dataset.IterableDataset", { bases: [DATASET] });

const TENSOR_DATASET = nativeClass("torch.utils.data.dataset.TensorDataset", {
  bases: [DATASET],
  methods: {
    "__init__(*tensors)": (self, given) => {
      const tensors = listOf(given).map((each) => askedFor("size", each));
      if (new Set(tensors.map(lengthOf)).size > 1)
        throw new PyError("AssertionError", "Size mismatch between tensors");
      return keep(self, { tensors: new Tuple(tensors) });
    },
    "__len__()": (self) => BigInt(lengthOf(item(self.attribute("tensors"), 0n))),
    "__getitem__(index)": (self, index) =>
      new Tuple(listOf(self.attribute("tensors")).map((each) => item(each, index))),
  },
});

const SUBSET = nativeClass("torch.utils.data.dataset.Subset", {
  bases: [DATASET],
  methods: {
    "__init__(dataset, indices)": (self, dataset, indices) => keep(self, { dataset, indices }),
    "__len__()": (self) => BigInt(lengthOf(self.attribute("indices"))),
    "__getitem__(idx)": (self, index) =>
      item(self.attribute("dataset"), item(self.attribute("indices"), index)),
  },
});

const partsOf = (self: Instance) => listOf(self.attribute("datasets"));

const CONCATENATION = nativeClass("torch.utils.data.dataset.ConcatDataset", {
  bases: [DATASET],
  methods: {
    "__init__(datasets)": (self, datasets) => keep(self, { datasets: listOf(datasets) }),
    "__len__()": (self) =>
      partsOf(self).reduce((sum: bigint, part) => sum + BigInt(lengthOf(part)), 0n),
    "__getitem__(idx)": (self, index) => {
      let at = int(index) < 0 ? int(index) + lengthOf(self) : int(index);
      for (const part of partsOf(self)) {
        if (at < lengthOf(part)) return item(part, BigInt(at));
        at -= lengthOf(part);
      }
      throw indexError("list index out of range");
    },
  },
});

/** Whole sizes as they are. Fractions are rounded down, and what is left over is dealt out. */
function sizesFrom(lengths: Value[], total: number): number[] {
  const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
  const given = lengths.map(float);
  const areFractions = Math.abs(sum(given) - 1) < 1e-9;
  const sizes = areFractions ? given.map((share) => Math.floor(share * total)) : given;
  const spare = total - sum(sizes);
  if (areFractions || spare === 0) return sizes.map((size, at) => size + Number(at < spare));
  throw valueError("Sum of input lengths does not equal the length of the input dataset!");
}

export const datasets = {
  Dataset: DATASET,
  IterableDataset: STREAM,
  TensorDataset: TENSOR_DATASET,
  ConcatDataset: CONCATENATION,
  Subset: SUBSET,
  ...functions({
    "random_split(dataset, lengths, generator?)": (dataset, lengths, generator) => {
      const order = shuffled(lengthOf(dataset), generator);
      return sizesFrom(listOf(lengths), order.length).map((size) =>
        call(SUBSET, [dataset, order.splice(0, size)]),
      );
    },
  }),
};
