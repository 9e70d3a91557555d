// The module `torch` and the class `Tensor`, put together from their tables.

import { Module } from "../../python/natives.ts";
import { PyType } from "../../python/types.ts";
import type { Value } from "../../python/values.ts";
import { isNumber, TypedNumber } from "../common/convert.ts";
import { LibraryModule, mistake, Table } from "../common/table.ts";
import { ampModule } from "./amp.ts";
import {
  autogradFunctions,
  autogradModule,
  autogradProperties,
  autogradRows,
  autogradSetters,
  checkpointModule,
} from "./autograd/index.ts";
import { backendsModule, compiling, deviceModules } from "./backends.ts";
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
import { linalgModule, linalgRows } from "./linalg.ts";
import { funcModule } from "./nn/functional-call.ts";
import { alsoInTorch, nnModule, PARAMETER } from "./nn/index.ts";
import { optimModule } from "./optim/index.ts";
import { productRows } from "./products.ts";
import { properties } from "./properties.ts";
import { GENERATOR, randomRows } from "./random.ts";
import { reductions } from "./reductions.ts";
import { settings } from "./settings.ts";
import { SIZE } from "./size.ts";
import { TorchTensor } from "./tensor.ts";
import { testing } from "./testing.ts";
import { viewFunctions, viewMethods, views } from "./views.ts";

const SEVERAL_DIMS = mistake(
  "max|min|argmax|argmin(input: Tensor, dim: sizes, keepdim: bool=False)",
  "It takes one dim. amax() and amin() take several.",
);

const shared = [
  ...autogradRows,
  ...copies,
  ...creation,
  ...elementwise,
  ...indexing,
  ...linalgRows,
  ...productRows,
  ...randomRows,
  ...reductions,
  ...views,
  SEVERAL_DIMS,
];

const functions = new Table(torch, "torch", [
  mistake(
    "permute|reshape|flip|tile|broadcast_to(input: Tensor, first: Number, *more)",
    "The function takes one tuple. Only the method also takes the numbers one by one.",
  ),
  mistake(
    "tensor(first: Number, second: Number, *more)",
    "It takes one list, as in tensor([1, 2]).",
  ),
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

const natives = functions.functions();

/** The calls of `torch.special` that `torch` has too. */
const SPECIAL = "erf erfc exp2 expm1 log1p log_softmax logit logsumexp round sinc softmax xlogy";

const specialModule = new Module("torch.special", {
  ...Object.fromEntries(SPECIAL.split(" ").map((name) => [name, natives[name]])),
  expit: natives.sigmoid,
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
  linalg: linalgModule,
  special: specialModule,
  testing: new LibraryModule(new Table(torch, "torch.testing", testing)),
  random: new Module("torch.random", { manual_seed: natives.manual_seed }),
  ...deviceModules,
  ...compiling,
  backends: backendsModule,
  amp: ampModule,
  autocast: ampModule.attribute("autocast"),
  autograd: autogradModule,
  distributions: distributionsModule,
  func: funcModule,
  nn: nnModule(parameter),
  utils: new Module("torch.utils", { checkpoint: checkpointModule, data: dataModule }),
  optim: optimModule,
});
