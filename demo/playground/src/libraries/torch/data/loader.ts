// `DataLoader`, which stacks the samples of a data set into batches.
import { type Instance, nativeClass } from "../../../python/classes.ts";
import { Dict, PyIterator } from "../../../python/containers.ts";
import { typeError, valueError } from "../../../python/errors.ts";
import { item } from "../../../python/items.ts";
import { call, functions } from "../../../python/natives.ts";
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
import { torch } from "../library.ts";
import { STREAM } from "./datasets.ts";
import { keep, samplers } from "./samplers.ts";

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

function batchCount(loader: Instance): number {
  const batches = lengthOf(loader.attribute("sampler")) / int(loader.attribute("batch_size"));
  return truth(loader.attribute("drop_last")) ? Math.floor(batches) : Math.ceil(batches);
}

/** `pending` holds the samples of the batch that is being read, and so keeps them alive. */
function* batchesOf(loader: Instance, pending: Value[]): Iterable<Value> {
  const [dataset, size] = [loader.attribute("dataset"), int(loader.attribute("batch_size"))];
  const isStream = isInstance(dataset, STREAM);
  const batch = () => call(loader.attribute("collate_fn"), [pending.splice(0)]);
  for (const each of iterate(isStream ? dataset : loader.attribute("sampler"))) {
    pending.push(isStream ? each : item(dataset, each));
    if (pending.length === size) yield batch();
  }
  if (pending.length > 0 && !truth(loader.attribute("drop_last"))) yield batch();
}

export const collating = functions({ "default_collate(batch)": collate });

function samplerFor(dataset: Value, shuffles: Value, given: Value, generator: Value): Value {
  if (truth(shuffles) && (given !== null || isInstance(dataset, STREAM))) {
    throw reworded(valueError("sampler option is mutually exclusive with shuffle"));
  }
  if (!truth(shuffles)) return given ?? call(samplers.SequentialSampler, [dataset]);
  return call(samplers.RandomSampler, [dataset], new Map([["generator", generator]]));
}

export const LOADER = nativeClass("torch.utils.data.dataloader.DataLoader", {
  absentArguments:
    "batch_sampler timeout worker_init_fn multiprocessing_context prefetch_factor pin_memory_device in_order",
  methods: {
    "__init__(dataset, batch_size=1, shuffle?, sampler?, *, num_workers=0, collate_fn?, pin_memory=False, drop_last=False, generator?, persistent_workers=False)":
      (
        self,
        dataset,
        batch_size,
        shuffles,
        given,
        num_workers,
        collates,
        pin_memory,
        drop_last,
        generator,
      ) => {
        refuseIf(batch_size === null, "a DataLoader with batch_size=None");
        refuseIf(
          truth(num_workers) && isInstance(dataset, STREAM),
          "workers on an IterableDataset",
        );
        if (int(batch_size) <= 0)
          throw reworded(valueError("batch_size should be a positive integer value"));
        const sampler = samplerFor(dataset, shuffles, given, generator);
        const collate_fn = collates ?? collating.default_collate;
        return keep(self, {
          dataset,
          batch_size,
          sampler,
          num_workers,
          collate_fn,
          pin_memory,
          drop_last,
        });
      },
    "__len__()": (self) => BigInt(batchCount(self)),
    "__iter__()": (self) => {
      const pending: Value[] = [];
      return new PyIterator("_SingleProcessDataLoaderIter", batchesOf(self, pending), [
        self,
        pending,
      ]);
    },
  },
});
