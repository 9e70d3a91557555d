// `DataLoader`, which stacks the samples of a data set into batches.

import { type Instance, nativeClass } from "../../../python/classes.ts";
import { Dict, PyIterator } from "../../../python/containers.ts";
import { runtimeError, typeError, valueError } from "../../../python/errors.ts";
import { item } from "../../../python/items.ts";
import { call, functions } from "../../../python/natives.ts";
import { parseParameters } from "../../../python/parameters.ts";
import { isInstance } from "../../../python/types.ts";
import {
  int,
  isReal,
  iterate,
  lengthOf,
  listOf,
  sequenceOf,
  Tuple,
  truth,
  typeName,
  type Value,
} from "../../../python/values.ts";
import { handleOf, perform } from "../../common/call.ts";
import { asTensor, TypedNumber } from "../../common/convert.ts";
import * as sw from "../../common/core.ts";
import { refuseIf, reworded } from "../../common/errors.ts";
import { PyTensor } from "../../common/tensor.ts";
import { checkStrides } from "../bridge.ts";
import { torch } from "../library.ts";
import { STREAM } from "./datasets.ts";
import { grouped, keep, samplers } from "./samplers.ts";

function sampleHandle(sample: Value): sw.Tensor {
  if (sample instanceof PyTensor) {
    checkStrides(sample);
    return handleOf(sample);
  }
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
  if (parts && samples.some((sample) => lengthOf(sample) !== parts.length)) {
    throw runtimeError("each element in list of batch should be of equal size");
  }
  if (parts) return parts.map((_, at) => collate(new Tuple(part(BigInt(at)))));
  return perform(torch, "stack", "computes", () => sw.stack(samples.map(sampleHandle)));
}

/** `pending` holds the samples of the batch that is being read, and so keeps them alive. */
function* batchesOf(loader: Instance, pending: Value[]): Iterable<Value> {
  const [dataset, collates] = [loader.attribute("dataset"), loader.attribute("collate_fn")];
  if (isInstance(dataset, STREAM)) {
    const [size, dropsLast] = [
      int(loader.attribute("batch_size")),
      truth(loader.attribute("drop_last")),
    ];
    for (const samples of grouped(iterate(dataset), size, dropsLast, pending))
      yield call(collates, [samples]);
    return;
  }
  for (const indices of iterate(loader.attribute("batch_sampler"))) {
    for (const index of iterate(indices)) pending.push(item(dataset, index));
    yield call(collates, [pending.splice(0)]);
  }
}

export const collating = functions({ "default_collate(batch)": collate });

function samplerFor(dataset: Value, shuffles: Value, given: Value, generator: Value): Value {
  if (truth(shuffles) && (given !== null || isInstance(dataset, STREAM))) {
    throw reworded(valueError("sampler option is mutually exclusive with shuffle"));
  }
  if (!truth(shuffles)) return given ?? call(samplers.SequentialSampler, [dataset]);
  if (lengthOf(dataset) === 0) {
    throw valueError("num_samples should be a positive integer value, but got num_samples=0");
  }
  return call(samplers.RandomSampler, [dataset], new Map([["generator", generator]]));
}

const SETTINGS =
  "dataset, batch_size=1, shuffle?, sampler?, batch_sampler?, num_workers=0, collate_fn?, pin_memory=False, drop_last=False, timeout=0, worker_init_fn?, *, generator?, prefetch_factor?, persistent_workers=False";

/** Every sample is read in turn here, so the settings of workers change nothing. */
function build(self: Instance, ...values: Value[]): undefined {
  const { shuffle, ...settings } = Object.fromEntries(
    parseParameters(SETTINGS).map(({ names }, at) => [names[0], values[at]]),
  );
  const { dataset, batch_size, batch_sampler, drop_last, num_workers } = settings;
  refuseIf(batch_size === null, "a DataLoader with batch_size=None");
  refuseIf(truth(num_workers) && isInstance(dataset, STREAM), "workers on an IterableDataset");
  if (
    !truth(num_workers) &&
    (settings.prefetch_factor !== null || truth(settings.persistent_workers))
  ) {
    throw reworded(valueError("prefetch_factor and persistent_workers need num_workers > 0"));
  }
  const saysHow =
    batch_size !== 1n || truth(shuffle) || settings.sampler !== null || truth(drop_last);
  if (batch_sampler !== null && saysHow) {
    throw valueError(
      "batch_sampler option is mutually exclusive with batch_size, shuffle, sampler, and drop_last",
    );
  }
  const sampler = samplerFor(dataset, shuffle, settings.sampler, settings.generator);
  keep(self, {
    ...settings,
    sampler,
    batch_size: batch_sampler === null ? batch_size : null,
    batch_sampler: batch_sampler ?? call(samplers.BatchSampler, [sampler, batch_size, drop_last]),
    collate_fn: settings.collate_fn ?? collating.default_collate,
  });
}

export const LOADER = nativeClass("torch.utils.data.dataloader.DataLoader", {
  absentArguments: "multiprocessing_context pin_memory_device in_order",
  methods: {
    [`__init__(${SETTINGS})`]: build,
    "__len__()": (self) => BigInt(lengthOf(self.attribute("batch_sampler"))),
    "__iter__()": (self) => {
      const pending: Value[] = [];
      return new PyIterator("_SingleProcessDataLoaderIter", batchesOf(self, pending), [
        self,
        pending,
      ]);
    },
  },
});
