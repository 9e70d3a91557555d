// The module `torch.utils.data`.
import { Module } from "../../../python/natives.ts";
import { datasets } from "./datasets.ts";
import { collating, LOADER } from "./loader.ts";
import { samplers } from "./samplers.ts";

const loading = { ...collating, DataLoader: LOADER };

export const dataModule = new Module("torch.utils.data", {
  ...datasets,
  ...samplers,
  ...loading,
  dataset: new Module("torch.utils.data.dataset", datasets),
  sampler: new Module("torch.utils.data.sampler", samplers),
  dataloader: new Module("torch.utils.data.dataloader", loading),
});
