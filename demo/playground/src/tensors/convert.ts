// Python values to the core's, and back.
import type { DType, NestedArray, Operand, Scalar, Tensor, TensorData } from "stridewise";
import { typeError, valueError } from "../python/errors.ts";
import { checkLength, spendOperations } from "../python/limits.ts";
import {
  Complex,
  isReal,
  listOf,
  Range,
  sequenceOf,
  typeName,
  type Value,
} from "../python/values.ts";
import { DEFAULTS, Kind, kindOf, type LibraryName } from "./dtypes.ts";
import type { Session } from "./session.ts";
import { PyTensor } from "./tensor.ts";

const MAX_RANK = 16;

export const isScalar = (value: Value) => isReal(value) || value instanceof Complex;

export function scalarKind(value: Value): Kind {
  if (value instanceof Complex) return Kind.Complex;
  return typeof value === "number"
    ? Kind.Float
    : typeof value === "bigint"
      ? Kind.Integer
      : Kind.Bool;
}

export function toScalar(value: Value): Scalar {
  if (value instanceof Complex) return { re: value.re, im: value.im };
  if (!isReal(value)) throw typeError(`expected a number, not '${typeName(value)}'`);
  return typeof value === "bigint" && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function fromCore(value: NestedArray, dtype: DType): Value {
  if (Array.isArray(value)) return value.map((item) => fromCore(item, dtype));
  if (typeof value === "object") return new Complex(value.re, value.im);
  return kindOf(dtype) === Kind.Integer ? BigInt(value) : value;
}

export function toList(handle: Tensor): Value {
  const items = handle.shape.reduce((count, size) => count * Math.max(1, size), 1);
  checkLength(items);
  spendOperations(items);
  return fromCore(handle.toArray(), handle.dtype);
}

/** A tensor's own handle, or a new tensor of a number or of nested lists. */
export function toHandle(
  session: Session,
  library: LibraryName,
  data: Value,
  dtype?: DType,
): Tensor {
  if (data instanceof PyTensor) return data.handle;
  const kinds = new Set<Kind>();
  const read = (value: Value, depth: number): TensorData => {
    spendOperations();
    if (depth > MAX_RANK) throw valueError(`a tensor has at most ${MAX_RANK} dims`);
    if (value instanceof PyTensor) return read(toList(value.handle), depth);
    const items = value instanceof Range ? listOf(value) : sequenceOf(value);
    if (items) return items.map((item) => read(item, depth + 1));
    kinds.add(scalarKind(value));
    return toScalar(value);
  };
  const values = read(data, 0);
  const natural = DEFAULTS[library][kinds.size > 0 ? Math.max(...kinds) : Kind.Float];
  if (dtype && kindOf(dtype) < kindOf(natural)) {
    return session.sw.tensor(values, { dtype: DEFAULTS.numpy[kindOf(natural)] }).to(dtype);
  }
  return session.sw.tensor(values, { dtype: dtype ?? natural });
}

/** Numbers stay numbers, so that they promote weakly. */
export function toOperand({ session, library }: PyTensor, value: Value): Operand {
  return isScalar(value) ? toScalar(value) : toHandle(session, library.name, value);
}

export function isHandle(operand: Operand): operand is Tensor {
  return typeof operand === "object" && "storage" in operand;
}

/** NumPy gives a number where PyTorch gives a tensor without dims. */
export function result(source: PyTensor, handle: Tensor): Value {
  if (source.isTorch || handle.ndim > 0) return source.derive(handle);
  const value = fromCore(handle.item(), handle.dtype);
  return typeof value === "number" && handle.itemSize < 8 ? shortestFloat32(value) : value;
}

/** The shortest decimal that reads back as the same float32. */
export function shortestFloat32(value: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}
