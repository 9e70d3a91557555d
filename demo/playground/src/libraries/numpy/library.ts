// How a call is made in NumPy.

import type * as sw from "stridewise";
import { typeError, unsupported, valueError } from "../../python/errors.ts";
import { toInt } from "../../python/numbers.ts";
import { sequenceOf, Tuple, type Value } from "../../python/values.ts";
import { current, handleOf, type Library, own, type Result } from "../common/call.ts";
import {
  fromData,
  isHandle,
  isNumber,
  itemOf,
  itemsOf,
  type Operand,
  readData,
  TypedNumber,
  toCore,
} from "../common/convert.ts";
import { isComplex, Kind, kindOf } from "../common/dtypes.ts";
import { refuseIf, reworded } from "../common/errors.ts";
import { PyTensor } from "../common/tensor.ts";
import { write } from "../common/write.ts";
import { sameInts, shapeText } from "../formulas/layout.ts";
import { checkForNumpy, toNumpy } from "../torch/bridge.ts";
import { canCast, checkFits, defaultDType, promote, readDType } from "./dtypes.ts";
import { dimError, translate } from "./errors.ts";
import { Scalar } from "./scalar.ts";

/** A new array of a number or of nested sequences. */
export function arrayOfData(value: Value, dtype: sw.DType | null): sw.Tensor {
  const data = readData(value, dtype);
  for (const input of current.inputs) if (input.library === "torch") checkForNumpy(input);
  const isHuge = (real: bigint | number) =>
    typeof real === "bigint" && real !== BigInt.asIntN(64, real);
  if (!dtype && data.reals.some(isHuge)) throw unsupported("integers beyond int64 without a dtype");
  const natural = data.dtypes.length > 0 ? data.dtypes.reduce(promote) : "float64";
  for (const real of data.reals) stored(real, dtype ?? natural);
  if (dtype && isComplex(natural) && !isComplex(dtype) && dtype !== "bool") {
    throw reworded(typeError("float() argument must be a string or a real number, not 'complex'"));
  }
  checkEven(data.values);
  return fromData(data, natural, dtype ?? natural);
}

/** Throws unless the lists at each depth have one length. */
function checkEven(values: unknown): void {
  const shape: number[] = [];
  for (let level = [values]; level.some(Array.isArray); level = level.flat()) {
    const { length } = level.find(Array.isArray) ?? [];
    if (!level.every((each) => Array.isArray(each) && each.length === length)) {
      throw valueError(
        `setting an array element with a sequence. The requested array has an inhomogeneous shape after ${shape.length} dimensions. The detected shape was ${shapeText(shape)} + inhomogeneous part.`,
      );
    }
    shape.push(length);
  }
}

/** Whatever NumPy takes for an array. */
function readTensor(value: Value): sw.Tensor | undefined {
  if (value instanceof PyTensor)
    return handleOf(value.library === "torch" ? toNumpy(value) : value);
  if (!(isNumber(value) || value instanceof TypedNumber || itemsOf(value))) return undefined;
  const made = arrayOfData(value, null);
  // A view of it needs a base.
  return current.effect === "plain" ? handleOf(own(made)) : made;
}

/** An operand as it is assigned to an array of `dtype`. */
export function stored(value: Operand, dtype: sw.DType): sw.Operand {
  if (isHandle(value)) return value;
  const number = toCore(value);
  if (typeof number === "object" && !isComplex(dtype)) {
    throw reworded(typeError("float() argument must be a string or a real number, not 'complex'"));
  }
  if (dtype === "bool") return number !== 0 && number !== false;
  if (typeof value === "number" && kindOf(dtype) === Kind.Integer) {
    if (Number.isNaN(value)) throw valueError("cannot convert float NaN to integer");
    return stored(toInt(value), dtype);
  }
  checkFits(value, dtype);
  return number;
}

export function arrayOf(value: Value, what: string): PyTensor {
  if (value instanceof PyTensor && value.library === "numpy") return value;
  throw reworded(typeError(`${what} must be a numpy.ndarray`));
}

/** A reduction computes in the dtype of its `out`. The other calls refuse to lose a kind. */
const REDUCTION = /sum|prod|mean|var|std|reduce|accumulate|trace|^(nan)?(max|min)$|any|all|take/;

function checkOutDType(from: sw.DType, to: sw.DType): void {
  const { name } = current;
  if (name === "dot" && from !== to) {
    throw reworded(valueError("output array is not acceptable (must have the right datatype)"));
  }
  if (name.includes("arg") ? kindOf(to) === Kind.Integer : canCast(from, to, "same_kind")) return;
  refuseIf(REDUCTION.test(name), `${name}() of ${from} with an out of ${to}`);
  const casting = `from dtype('${from}') to dtype('${to}') with casting rule 'same_kind'`;
  throw reworded(typeError(`Cannot cast ufunc '${name}' output ${casting}`));
}

function writeOut(out: Value, result: Result): Value {
  if (result instanceof Tuple) {
    return new Tuple(result.items.map((item, at) => writeOut(sequenceOf(out)?.[at] ?? null, item)));
  }
  const target = arrayOf(out instanceof Tuple ? (sequenceOf(out)?.[0] ?? null) : out, "out");
  const made = isHandle(result) ? result : readTensor(result as Value);
  if (!made || !sameInts(made.shape, target.handle.shape)) {
    throw reworded(valueError("the output array has the wrong shape"));
  }
  checkOutDType(made.dtype, target.handle.dtype);
  write(target, () => target.handle.copy_(made));
  return target;
}

export const numpy: Library = {
  name: "numpy",
  aliases: {},
  foreignKeywords: { dim: "axis", dims: "axis", keepdim: "keepdims", size: "shape" },
  defaultDType,
  readTensor,
  readDType,
  present: (handle) =>
    handle.ndim === 0 && handle.device !== "meta"
      ? new Scalar(itemOf(handle), handle.dtype)
      : own(handle),
  writeOut,
  afterWrite: () => null,
  translate,
  dimError,
};

/** NumPy makes some results as a view of a new array that has no name, which is then their `base`. */
export const viewOfNew = (made: sw.Tensor, view = (x: sw.Tensor) => x.slice("...")) =>
  own(view(own(made).handle));
