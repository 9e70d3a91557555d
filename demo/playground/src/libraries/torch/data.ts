// `torch.utils.data`: data sets, and the loader that stacks their samples into batches.
import { type Instance, nativeClass } from "../../python/classes.ts";
import { Dict, PyIterator } from "../../python/containers.ts";
import { PyError, typeError, valueError } from "../../python/errors.ts";
import { item } from "../../python/items.ts";
import { call, functions, Module } from "../../python/natives.ts";
import {
  float,
  int,
  isReal,
  lengthOf,
  listOf,
  sequenceOf,
  Tuple,
  truth,
  typeName,
  type Value,
} from "../../python/values.ts";
import { ask, handleOf, perform } from "../common/call.ts";
import { asTensor, TypedNumber } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { reworded } from "../common/errors.ts";
import { PyTensor } from "../common/tensor.ts";
import { range } from "../formulas/layout.ts";
import { drawFrom, permutation } from "../formulas/random.ts";
import { torch } from "./library.ts";

const DATASET = nativeClass("torch.utils.data.dataset.Dataset", {});

const keep = (self: Instance, values: Record<string, Value>): undefined => {
  for (const [name, value] of Object.entries(values)) self.fields.set(name, value);
};

const TENSOR_DATASET = nativeClass("torch.utils.data.dataset.TensorDataset", {
  bases: [DATASET],
  methods: {
    "__init__(*tensors)": (self, given) => {
      const tensors = listOf(given);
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

function sampleHandle(sample: Value): sw.Tensor {
  if (sample instanceof PyTensor) return handleOf(sample);
  if (sample instanceof TypedNumber) return asTensor(sample.value, sample.dtype);
  if (!isReal(sample)) {
    const wanted = "tensors, numpy arrays, numbers, dicts or lists";
    throw reworded(
      typeError(`default_collate: batch must contain ${wanted}; found ${typeName(sample)}`),
    );
  }
  return asTensor(
    sample,
    typeof sample === "number" ? "float64" : typeof sample === "bigint" ? "int64" : "bool",
  );
}

/** Stacks the samples, part by part. */
function collate(batch: Value): Value {
  const samples = listOf(batch);
  const [first] = samples;
  const part = (key: Value) => samples.map((sample) => item(sample, key));
  if (typeof first === "string") return batch;
  if (first instanceof Dict)
    return new Dict(first.pairs().map(([key]) => [key, collate(part(key))]));
  const parts = sequenceOf(first);
  if (parts) return parts.map((_, at) => collate(new Tuple(part(BigInt(at)))));
  return perform(torch, "stack", "computes", () => sw.stack(samples.map(sampleHandle)));
}

const shuffled = (count: number, generator: Value) =>
  ask(torch, () => {
    drawFrom(generator);
    return permutation(count).toArray() as bigint[];
  });

function batchCount(loader: Instance): number {
  const batches = lengthOf(loader.attribute("dataset")) / int(loader.attribute("batch_size"));
  return truth(loader.attribute("drop_last")) ? Math.floor(batches) : Math.ceil(batches);
}

function* batchesOf(loader: Instance): Iterable<Value> {
  const [dataset, size] = [loader.attribute("dataset"), int(loader.attribute("batch_size"))];
  const count = lengthOf(dataset);
  const order = truth(loader.attribute("shuffle"))
    ? shuffled(count, loader.attribute("generator"))
    : range(count).map(BigInt);
  for (let at = 0; at < batchCount(loader); at++) {
    const samples = order.slice(at * size, (at + 1) * size).map((index) => item(dataset, index));
    yield call(loader.attribute("collate_fn"), [samples]);
  }
}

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

const helpers = functions({
  "default_collate(batch)": collate,
  "random_split(dataset, lengths, generator?)": (dataset, lengths, generator) => {
    const order = shuffled(lengthOf(dataset), generator);
    return sizesFrom(listOf(lengths), order.length).map((size) =>
      call(SUBSET, [dataset, order.splice(0, size)]),
    );
  },
});

const LOADER = nativeClass("torch.utils.data.dataloader.DataLoader", {
  methods: {
    "__init__(dataset, batch_size=1, shuffle?, *, num_workers=0, collate_fn?, pin_memory=False, drop_last=False, generator?)":
      (
        self,
        dataset,
        batch_size,
        shuffle,
        num_workers,
        collates,
        pin_memory,
        drop_last,
        generator,
      ) => {
        if (int(batch_size) <= 0)
          throw reworded(valueError("batch_size should be a positive integer value"));
        const collate_fn = collates ?? helpers.default_collate;
        return keep(self, {
          dataset,
          batch_size,
          shuffle,
          num_workers,
          collate_fn,
          pin_memory,
          drop_last,
          generator,
        });
      },
    "__len__()": (self) => BigInt(batchCount(self)),
    "__iter__()": (self) => new PyIterator("_SingleProcessDataLoaderIter", batchesOf(self), [self]),
  },
});

export const dataModule = new Module("torch.utils.data", {
  ...helpers,
  Dataset: DATASET,
  TensorDataset: TENSOR_DATASET,
  Subset: SUBSET,
  DataLoader: LOADER,
});
