// The module `numpy` and the class `ndarray`, put together from their tables.

import { Module, Native } from "../../python/natives.ts";
import { PyType } from "../../python/types.ts";
import { perform } from "../common/call.ts";
import { LibraryModule, Table } from "../common/table.ts";
import { NDARRAY } from "./array.ts";
import { bits } from "./bits.ts";
import { array, creation } from "./creation.ts";
import {
  ABSTRACT_TYPES,
  NumpyDType,
  OTHER_NAMES,
  SCALAR_TYPES,
  scalarConstructor,
} from "./dtypes.ts";
import { elementwise, elementwiseFunctions } from "./elementwise.ts";
import { AXIS_ERROR, LINALG_ERROR } from "./errors.ts";
import { fileMethods, files } from "./files.ts";
import { floatErrorRows } from "./float-errors.ts";
import { histograms } from "./histograms.ts";
import { INDEX_TRICKS } from "./index-tricks.ts";
import { indexing, indexingFunctions, indexingMethods, item, setItem } from "./indexing.ts";
import { iterators } from "./iterators.ts";
import { joinFunctions, joins } from "./joining.ts";
import { fits, leastSquares } from "./least-squares.ts";
import { numpy } from "./library.ts";
import { members } from "./operators.ts";
import { linalg, productMethods, productRows } from "./products.ts";
import { flagMethods, properties, setters } from "./properties.ts";
import { randomModule } from "./random.ts";
import { reductions } from "./reductions.ts";
import { Scalar } from "./scalar.ts";
import { settings } from "./settings.ts";
import { sorting, sortingFunctions, sortingMethods } from "./sorting.ts";
import { statistics } from "./statistics.ts";
import { Functions } from "./tensor-arguments.ts";
import { testingModule } from "./testing.ts";
import { textRows } from "./text.ts";
import { textFiles } from "./text-files.ts";
import { UFUNCS } from "./ufunc.ts";
import { arrayUtils, strideTricks, viewFunctions, viewMethods, views } from "./views.ts";

const shared = [...elementwise, ...indexing, ...joins, ...reductions, ...sorting, ...views];

const functions = new Functions(numpy, "numpy", [
  ...[
    ...shared,
    ...creation,
    ...elementwiseFunctions,
    ...bits,
    ...files,
    ...fits,
    ...floatErrorRows,
    ...indexingFunctions,
    ...iterators,
  ],
  ...[
    ...joinFunctions,
    ...productRows,
    ...settings,
    ...sortingFunctions,
    ...statistics,
    ...histograms,
    ...textFiles,
    ...textRows,
    ...viewFunctions,
  ],
]);

const methods = new Table(numpy, "numpy.ndarray", [
  ...[
    ...shared,
    ...fileMethods,
    ...flagMethods,
    ...indexingMethods,
    ...productMethods,
    ...sortingMethods,
    ...viewMethods,
  ],
]);

Object.assign(members, { functions, methods, properties, setters, item, setItem });

for (const member of Object.entries(methods.functions())) NDARRAY.members.set(...member);

scalarConstructor.make = (value, dtype) =>
  perform(numpy, dtype, "plain", () => numpy.present(array(value, dtype, null, null)));

export const numpyModule = new LibraryModule(functions, {
  ...UFUNCS,
  ...INDEX_TRICKS,
  ...ABSTRACT_TYPES,
  ...SCALAR_TYPES,
  ...Object.fromEntries(
    Object.entries(OTHER_NAMES).map(([name, dtype]) => [name, SCALAR_TYPES[dtype]]),
  ),
  ...{ pi: Math.PI, e: Math.E, inf: Infinity, nan: NaN, newaxis: null },
  little_endian: true,
  euler_gamma: 0.5772156649015329,
  True_: new Scalar(true, "bool"),
  False_: new Scalar(false, "bool"),
  __version__: "2.5.0",
  ndarray: NDARRAY,
  dtype: new PyType(
    "numpy.dtype",
    new Native("dtype", (...given) => functions.call("dtype", ...given)),
    {
      accepts: (value) => value instanceof NumpyDType,
    },
  ),
  random: randomModule,
  testing: testingModule,
  linalg: new LibraryModule(new Table(numpy, "numpy.linalg", [...linalg, ...leastSquares]), {
    LinAlgError: LINALG_ERROR,
  }),
  exceptions: new Module("numpy.exceptions", { AxisError: AXIS_ERROR }),
  typing: new Module("numpy.typing", { NDArray: NDARRAY, ArrayLike: NDARRAY }),
  lib: new Module("numpy.lib", {
    array_utils: new LibraryModule(new Table(numpy, "numpy.lib.array_utils", arrayUtils)),
    stride_tricks: new LibraryModule(new Table(numpy, "numpy.lib.stride_tricks", strideTricks)),
  }),
});
