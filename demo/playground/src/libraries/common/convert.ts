// Python values to the core's, and back.

import { PyError, typeError, unsupported, valueError } from "../../python/errors.ts";
import { checkLength, spendOperations } from "../../python/limits.ts";
import {
  Complex,
  isReal,
  listOf,
  PyObject,
  Range,
  sequenceOf,
  typeName,
  type Value,
} from "../../python/values.ts";
import { current, handleOf } from "./call.ts";
import * as sw from "./core.ts";
import { Kind, kindOf, kindOfNumber, type PyNumber } from "./dtypes.ts";
import { PyTensor } from "./tensor.ts";

const MAX_RANK = 16;

/** A tensor, or a Python number, which promotes weakly. */
export type Operand = sw.Tensor | PyNumber;

/** A number that has a dtype: a NumPy scalar. */
export abstract class TypedNumber extends PyObject {
  constructor(
    readonly value: PyNumber,
    readonly dtype: sw.DType,
  ) {
    super();
  }
}

export const isNumber = (value: Value): value is PyNumber =>
  isReal(value) || value instanceof Complex;

export const isHandle = (value: unknown): value is sw.Tensor => value instanceof sw.Tensor;

export const kindOfOperand = (operand: Operand) =>
  isHandle(operand) ? kindOf(operand.dtype) : kindOfNumber(operand);

/** An operand as the core takes it. */
export function toCore<Given extends Operand>(
  operand: Given,
): Exclude<Given, PyNumber> | sw.Scalar {
  if (operand instanceof Complex) return { re: operand.re, im: operand.im };
  const small = typeof operand === "bigint" && Number.isSafeInteger(Number(operand));
  return small ? Number(operand) : (operand as Exclude<Given, PyNumber>);
}

export function fromCore(value: sw.Scalar, dtype: sw.DType): PyNumber {
  if (typeof value === "object") return new Complex(value.re, value.im);
  return kindOf(dtype) === Kind.Integer ? BigInt(value) : value;
}

/** The number in a tensor of one element. */
export const itemOf = (handle: sw.Tensor) => fromCore(handle.item<sw.Scalar>(), handle.dtype);

export function toList(handle: sw.Tensor): Value {
  const count = handle.shape.reduce((product, size) => product * Math.max(1, size), 1);
  checkLength(count);
  spendOperations(count);
  const convert = (values: sw.NestedArray): Value =>
    Array.isArray(values) ? values.map(convert) : fromCore(values, handle.dtype);
  return convert(handle.toArray());
}

/** The items of a list, a tuple or a range. */
export const itemsOf = (value: Value) =>
  value instanceof Range ? listOf(value) : sequenceOf(value);

/** Nested Python data, read for `sw.tensor`. */
export interface Data {
  values: sw.TensorData;
  /** The dtypes that its numbers have, or have by default. */
  dtypes: sw.DType[];
  /** The real numbers among them that had no dtype, for a check of their range. */
  reals: (bigint | number)[];
}

/** @param wanted the dtype that the script asked for */
export function readData(data: Value, wanted: sw.DType | null = null): Data {
  const dtypes = new Set<sw.DType>();
  const reals: Data["reals"] = [];
  let holdsLargeTensor = false;
  const read = (value: Value, depth: number): sw.TensorData => {
    spendOperations();
    if (depth > MAX_RANK) throw unsupported(`more than ${MAX_RANK} dims`);
    if (value instanceof PyTensor) {
      const handle = handleOf(value);
      dtypes.add(handle.dtype);
      checkLength(handle.numel);
      // PyTorch reads a tensor in a list as one number.
      if (current.library.name === "numpy" || value.library === "numpy") return handle.toArray();
      if (handle.numel === 1) return handle.item<sw.Scalar>();
      holdsLargeTensor = true;
      return 0;
    }
    if (value instanceof TypedNumber) {
      dtypes.add(value.dtype);
      return toCore(value.value);
    }
    const items = itemsOf(value);
    if (items) return items.map((item) => read(item, depth + 1));
    const isMissing = value === null && wanted !== null && current.library.name === "numpy";
    if (isMissing && kindOf(wanted) === Kind.Float) return NaN;
    if (!isNumber(value)) throw notANumber(value, depth);
    if (typeof value === "bigint" || typeof value === "number") reals.push(value);
    dtypes.add(current.library.defaultDType(kindOfNumber(value)));
    return toCore(value);
  };
  const values = read(data, 0);
  if (holdsLargeTensor) throw notOneElement(wanted ? [wanted] : [...dtypes]);
  return { values, dtypes: [...dtypes], reals };
}

function notOneElement(dtypes: sw.DType[]): Error {
  const advice = "torch.stack() makes one tensor of a list of tensors.";
  return dtypes.every((dtype) => kindOf(dtype) <= Kind.Integer)
    ? new PyError(
        "TypeError",
        "only integer tensors of a single element can be converted to an index",
        advice,
      )
    : new PyError(
        "ValueError",
        "only one element tensors can be converted to Python scalars",
        advice,
      );
}

function notANumber(value: Value, depth: number): Error {
  if (current.library.name === "torch" && typeof value === "string") {
    return depth === 0
      ? typeError("new(): invalid data type 'str'")
      : valueError("too many dimensions 'str'");
  }
  return unsupported(`a tensor of '${typeName(value)}' objects`, "It holds numbers alone.");
}

/** Makes a tensor of data whose own dtype is `natural`, cast as C would cast it. */
export function fromData({ values, reals }: Data, natural: sw.DType, dtype = natural): sw.Tensor {
  try {
    // Numbers that have a dtype wrap where Python's own would have to fit.
    const wraps = reals.length === 0 && dtype !== natural && kindOf(natural) === Kind.Integer;
    if (kindOf(dtype) >= kindOf(natural) && !wraps) return sw.tensor(values, { dtype });
    const exact = kindOf(natural) === Kind.Float ? "float64" : natural;
    return sw.tensor(values, { dtype: exact }).to(dtype);
  } catch (error) {
    const ragged = error instanceof sw.StridewiseError && error.code === "SHAPE";
    if (ragged && current.library.name === "torch") throw valueError(error.message);
    throw error;
  }
}

/** An operand as a tensor of `dtype`. */
export function asTensor(operand: Operand, dtype: sw.DType): sw.Tensor {
  if (!isHandle(operand)) return sw.tensor(toCore(operand), { dtype });
  return cast(operand, dtype);
}

/** The same handle if it has that dtype already. */
export const cast = (handle: sw.Tensor, dtype: sw.DType | null) =>
  dtype === null || handle.dtype === dtype ? handle : handle.to(dtype);
