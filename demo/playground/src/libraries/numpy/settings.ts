// NumPy's questions about dtypes.

import { valueError } from "../../python/errors.ts";
import { protocolMethod } from "../../python/methods/protocols.ts";
import { isSubclass, PyType } from "../../python/types.ts";
import type { Value } from "../../python/values.ts";
import { isNumber, type Operand, TypedNumber } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import {
  bitsOf,
  floatLimits,
  integerRange,
  isInexact,
  Kind,
  kindOf,
  realOf,
} from "../common/dtypes.ts";
import { refuseIf, reworded } from "../common/errors.ts";
import { Facts } from "../common/facts.ts";
import { READERS } from "../common/signature.ts";
import { plain, type Row } from "../common/table.ts";
import { PyTensor } from "../common/tensor.ts";
import { ABSTRACT_TYPES, canCast, DTYPES, promote, resultType, SCALAR_TYPES } from "./dtypes.ts";
import { scalarText } from "./print.ts";
import { Scalar } from "./scalar.ts";

function finfo(given: sw.DType): Facts {
  if (!isInexact(given)) throw reworded(valueError(`data type ${given} not compatible with finfo`));
  const dtype = realOf(given);
  const limits = floatLimits(dtype);
  const scalars = Object.entries({ ...limits, smallest_normal: limits.tiny }).map(
    ([name, value]) => [name, new Scalar(value, dtype)],
  );
  const precision = BigInt(Math.round(-Math.log10(limits.resolution)));
  const facts = { ...Object.fromEntries(scalars), precision, bits: BigInt(bitsOf(dtype)) };
  const most = dtype === "float16" ? "6.55040e+04" : scalarText(limits.max, dtype);
  const resolution = scalarText(limits.resolution, dtype);
  const text = `finfo(resolution=${resolution}, min=-${most}, max=${most}, dtype=${dtype})`;
  return new Facts("numpy.finfo", { ...facts, dtype: DTYPES[dtype] }, text, null);
}

function iinfo(dtype: sw.DType): Facts {
  if (kindOf(dtype) !== Kind.Integer)
    throw reworded(valueError(`Invalid integer data type ${dtype}.`));
  const [min, max] = integerRange(dtype);
  const rule = "-".repeat(63);
  return new Facts(
    "numpy.iinfo",
    { min, max, bits: BigInt(bitsOf(dtype)), dtype: DTYPES[dtype] },
    `iinfo(min=${min}, max=${max}, dtype=${dtype})`,
    `Machine parameters for ${dtype}\n${rule}\nmin = ${min}\nmax = ${max}\n${rule}\n`,
  );
}

function classOf(value: Value): PyType {
  if (value instanceof PyType && Object.values(ABSTRACT_TYPES).includes(value)) return value;
  const dtype = READERS.dtype(value);
  refuseIf(!dtype, "dtypes that hold no numbers");
  return SCALAR_TYPES[dtype as sw.DType];
}

function operandOf(value: Value): Operand {
  const dtype = READERS.dtype(value);
  const operand = dtype ? sw.empty([0], { dtype }) : READERS.Operand(value);
  refuseIf(operand === undefined, "dtypes that hold no numbers");
  return operand as Operand;
}

export const settings: Row[] = [
  ...plain({
    "dtype(dtype: dtype)": (dtype) => DTYPES[dtype],
    "finfo(dtype: dtype)": finfo,
    "iinfo(int_type: dtype)": iinfo,
    "result_type(*arrays_and_dtypes)": (values) => DTYPES[resultType(...values.map(operandOf))],
    "promote_types(type1: dtype, type2: dtype)": (a, b) => DTYPES[promote(a, b)],
    "can_cast(from_: dtype, to: dtype, casting: str='safe')": canCast,
    "issubdtype(arg1, arg2)": (a, b) => isSubclass(classOf(a), classOf(b)),
    "iterable(y)": (value) =>
      value instanceof PyTensor
        ? value.handle.ndim > 0
        : protocolMethod(value, "__iter__") !== undefined,
    "isscalar(element)": (value) =>
      isNumber(value) || value instanceof TypedNumber || typeof value === "string",
  }),
];
