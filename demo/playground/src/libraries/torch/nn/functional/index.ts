// `torch.nn.functional`, put together from its tables.

import { Table } from "../../../common/table.ts";
import { torch } from "../../library.ts";
import { activationRows } from "./activations.ts";
import { convolutionRows } from "./convolution.ts";
import { imageRows, shuffleRows } from "./images.ts";
import { linearRows } from "./linear.ts";
import { lossRows } from "./losses.ts";
import { nonTensorRows } from "./non-tensors.ts";
import { distanceRows, normalizationRows } from "./normalization.ts";
import { poolingRows } from "./pooling.ts";

export const functional = new Table(torch, "torch.nn.functional", [
  ...activationRows,
  ...convolutionRows,
  ...imageRows,
  ...linearRows,
  ...lossRows,
  ...normalizationRows,
  ...poolingRows,
  ...nonTensorRows,
]);

/** Those that `torch` itself has too. */
export const alsoInTorch = [...convolutionRows, ...distanceRows, ...shuffleRows];
