// The libraries that scripts can import, and the start of a run of them.
import { Session } from "./common/session.ts";
import { einopsModule } from "./einops.ts";
import { NdArray } from "./numpy/array.ts";
import { numpyModule } from "./numpy/module.ts";
import { stridewiseModule } from "./stridewise.ts";
import { torchModule } from "./torch/module.ts";
import { TorchTensor } from "./torch/tensor.ts";

export { TABLES } from "./common/table.ts";

export const libraries = {
  torch: torchModule,
  numpy: numpyModule,
  einops: einopsModule,
  stridewise: stridewiseModule,
};

/** @param files the bytes of the files that the script can read, to which it may add */
export const openSession = (files: Map<string, Uint8Array>) =>
  new Session({ torch: TorchTensor, numpy: NdArray }, files);
