// The module `torch` and the class `Tensor`, put together from their tables.

import { Module, functions as natives } from "../../python/natives.ts";
import { PyType } from "../../python/types.ts";
import type { Value } from "../../python/values.ts";
import { isNumber, TypedNumber } from "../common/convert.ts";
import { LibraryModule, Table } from "../common/table.ts";
import { ampModule, cudaAmpModule } from "./amp.ts";
import {
  autogradFunctions,
  autogradModule,
  autogradProperties,
  autogradRows,
  autogradSetters,
  checkpointModule,
} from "./autograd/index.ts";
import { copies, copyMethods } from "./copies.ts";
import { creation, legacyClasses, legacyConstructor } from "./creation.ts";
import { dataModule } from "./data/index.ts";
import { deepCopy } from "./deep-copy.ts";
import { distributionsModule } from "./distributions.ts";
import { DEVICE, DTYPES, FORMATS, SHORT_NAMES, STRIDED } from "./dtypes.ts";
import {
  elementwise,
  elementwiseFunctions,
  elementwiseMethods,
  reflectedOperator,
} from "./elementwise.ts";
import { files } from "./files.ts";
import { indexing, item, setItem } from "./indexing.ts";
import { torch } from "./library.ts";
import { alsoInTorch, nnModule, PARAMETER } from "./nn/index.ts";
import { optimModule } from "./optim/index.ts";
import { linalg, productRows } from "./products.ts";
import { properties } from "./properties.ts";
import { GENERATOR, randomRows } from "./random.ts";
import { reductions } from "./reductions.ts";
import { settings } from "./settings.ts";
import { SIZE } from "./size.ts";
import { TorchTensor } from "./tensor.ts";
import { testing } from "./testing.ts";
import { viewFunctions, viewMethods, views } from "./views.ts";

const shared = [
  ...autogradRows,
  ...copies,
  ...creation,
  ...elementwise,
  ...indexing,
  ...productRows,
  ...randomRows,
  ...reductions,
  ...views,
];

const functions = new Table(torch, "torch", [
  ...shared,
  ...alsoInTorch,
  ...autogradFunctions,
  ...elementwiseFunctions,
  ...files,
  ...settings,
  ...viewFunctions,
]);
const methods = new Table(torch, "torch.Tensor", [
  ...shared,
  ...copyMethods,
  ...elementwiseMethods,
  ...viewMethods,
]);

const TENSOR = new PyType("torch.Tensor", legacyConstructor(), { members: methods.functions() });
const parameter = new PyType("torch.nn.parameter.Parameter", PARAMETER, { bases: [TENSOR] });

function operate(name: string, a: Value, b: Value): Value {
  const isReflected = isNumber(a) || a instanceof TypedNumber;
  return (isReflected ? reflectedOperator(name, a, b) : undefined) ?? functions.call(name, [a, b]);
}

TorchTensor.members = {
  methods,
  properties: { ...properties, ...autogradProperties },
  setters: autogradSetters,
  types: { tensor: TENSOR, parameter },
  item,
  setItem,
  operate,
  deepCopy,
};

const noGpu = natives({
  "is_available()": () => false,
  "device_count()": () => 0n,
  "manual_seed|manual_seed_all(seed)": () => null,
  "empty_cache()": () => null,
});

const { char: _, byte: __, ...dtypeNames } = SHORT_NAMES;

export const torchModule = new LibraryModule(functions, {
  ...DTYPES,
  ...Object.fromEntries(Object.entries(dtypeNames).map(([name, dtype]) => [name, DTYPES[dtype]])),
  ...FORMATS,
  ...legacyClasses,
  ...{ pi: Math.PI, e: Math.E, inf: Infinity, nan: NaN, newaxis: null, strided: STRIDED },
  __version__: "2.13.0",
  Tensor: TENSOR,
  Size: SIZE,
  Generator: GENERATOR,
  device: DEVICE,
  dtype: new PyType("torch.dtype"),
  linalg: new LibraryModule(new Table(torch, "torch.linalg", linalg)),
  testing: new LibraryModule(new Table(torch, "torch.testing", testing)),
  random: new Module("torch.random", { manual_seed: functions.functions().manual_seed }),
  cuda: new Module("torch.cuda", { ...noGpu, amp: cudaAmpModule }),
  backends: new Module("torch.backends", { mps: new Module("torch.backends.mps", noGpu) }),
  amp: ampModule,
  autocast: ampModule.attribute("autocast"),
  autograd: autogradModule,
  distributions: distributionsModule,
  nn: nnModule(parameter),
  utils: new Module("torch.utils", { checkpoint: checkpointModule, data: dataModule }),
  optim: optimModule,
});
