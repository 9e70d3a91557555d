// The module `torch.nn`.

import type { PyClass } from "../../../python/classes.ts";
import { functions, Module } from "../../../python/natives.ts";
import type { Value } from "../../../python/values.ts";
import { LibraryModule, Table } from "../../common/table.ts";
import { torch } from "../library.ts";
import { containers, DATA_PARALLEL } from "./containers.ts";
import { functional } from "./functional/index.ts";
import { initModule } from "./init.ts";
import { ATTENTION } from "./layers/attention.ts";
import { basicLayers } from "./layers/basic.ts";
import { tupleOf } from "./layers/define.ts";
import { CONVOLUTION, imageLayers } from "./layers/images.ts";
import { lazyForms } from "./layers/lazy.ts";
import { lossBases, lossLayers } from "./layers/losses.ts";
import { BATCH_NORM, normLayers } from "./layers/norms.ts";
import { recurrentLayers } from "./layers/recurrent.ts";
import { transformerLayers } from "./layers/transformer.ts";
import { MODULE } from "./module.ts";
import { BUFFER } from "./parameter.ts";
import { utilsModule } from "./utils.ts";

export { alsoInTorch } from "./functional/index.ts";
export { partsOf } from "./module.ts";
export { PARAMETER } from "./parameter.ts";

export const LAYERS = [
  ...Object.values(containers),
  DATA_PARALLEL,
  ...basicLayers,
  ...imageLayers,
  ...normLayers,
  ...recurrentLayers,
  ATTENTION,
  ...transformerLayers,
  ...lossLayers,
  ...lazyForms([...basicLayers, ...imageLayers, ...normLayers]),
];

const byName = (types: PyClass[]) =>
  Object.fromEntries(types.map((type) => [type.shortName, type]));

export function nnModule(parameterType: Value): Module {
  const classes = {
    Module: MODULE,
    ...byName(LAYERS),
  };
  return new LibraryModule(new Table(torch, "torch.nn", []), {
    ...classes,
    Parameter: parameterType,
    Buffer: BUFFER,
    parameter: new Module("torch.nn.parameter", { Parameter: parameterType }),
    functional: new LibraryModule(functional),
    init: initModule,
    utils: utilsModule,
    modules: new Module("torch.nn.modules", {
      ...classes,
      module: new Module("torch.nn.modules.module", { Module: MODULE }),
      loss: new Module("torch.nn.modules.loss", byName([...lossBases, ...lossLayers])),
      utils: new Module(
        "torch.nn.modules.utils",
        functions({
          "_single(x)": (x) => tupleOf(x, 1),
          "_pair(x)": (x) => tupleOf(x, 2),
          "_triple(x)": (x) => tupleOf(x, 3),
        }),
      ),
      batchnorm: new Module("torch.nn.modules.batchnorm", { _BatchNorm: BATCH_NORM }),
      conv: new Module("torch.nn.modules.conv", { _ConvNd: CONVOLUTION }),
    }),
  });
}
