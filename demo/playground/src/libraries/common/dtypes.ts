// What PyTorch and NumPy agree on about dtypes.
import { type DType, itemSizes } from "stridewise";
import { Complex } from "../../python/values.ts";

/** Bool, integer, float and complex, in the order in which they absorb each other. */
export enum Kind {
  Bool,
  Integer,
  Float,
  Complex,
}

/** A Python number: a bigint is an int, and a number a float. */
export type PyNumber = boolean | bigint | number | Complex;

export const ALL_DTYPES = Object.keys(itemSizes) as DType[];

export function kindOf(dtype: DType): Kind {
  if (dtype === "bool") return Kind.Bool;
  if (dtype.includes("int")) return Kind.Integer;
  return dtype.includes("float") ? Kind.Float : Kind.Complex;
}

export function kindOfNumber(value: PyNumber): Kind {
  if (value instanceof Complex) return Kind.Complex;
  if (typeof value === "number") return Kind.Float;
  return typeof value === "bigint" ? Kind.Integer : Kind.Bool;
}

export const isInexact = (dtype: DType) => kindOf(dtype) >= Kind.Float;
export const isComplex = (dtype: DType) => kindOf(dtype) === Kind.Complex;
export const isUnsigned = (dtype: DType) => dtype.startsWith("uint");
export const bitsOf = (dtype: DType) => 8 * itemSizes[dtype];

/** The dtype of one part of a complex dtype. Any other dtype is its own. */
export const realOf = (dtype: DType) =>
  isComplex(dtype) ? (`float${bitsOf(dtype) / 2}` as DType) : dtype;

export const complexOf = (dtype: DType): DType =>
  realOf(dtype) === "float64" ? "complex128" : "complex64";

/** The dtype that holds both. An integer dtype never widens a floating one, as in PyTorch. */
export function promote(a: DType, b: DType): DType {
  if (a === b) return a;
  const [low, high] = [a, b].sort((x, y) => kindOf(x) - kindOf(y) || bitsOf(x) - bitsOf(y));
  if (isComplex(high) && isInexact(low)) return complexOf(promote(realOf(low), realOf(high)));
  if (kindOf(low) < kindOf(high)) return high;
  if (kindOf(high) === Kind.Float) return bitsOf(low) === bitsOf(high) ? "float32" : high;
  if (isUnsigned(low) === isUnsigned(high)) return high;
  const [unsigned, signed] = isUnsigned(low) ? [low, high] : [high, low];
  if (bitsOf(signed) > bitsOf(unsigned)) return signed;
  return unsigned === "uint64" ? "float64" : (`int${2 * bitsOf(unsigned)}` as DType);
}

export function integerRange(dtype: DType): [least: bigint, most: bigint] {
  const count = 2n ** BigInt(bitsOf(dtype));
  return isUnsigned(dtype) ? [0n, count - 1n] : [-count / 2n, count / 2n - 1n];
}

/** What is left of an integer in the bits of `dtype`. */
export const wrapped = (value: bigint, dtype: DType) =>
  (isUnsigned(dtype) ? BigInt.asUintN : BigInt.asIntN)(bitsOf(dtype), value);

const FLOAT_BITS: Partial<Record<DType, [fraction: number, largestExponent: number]>> = {
  float16: [10, 15],
  bfloat16: [7, 127],
  float32: [23, 127],
  float64: [52, 1023],
};

/** The limits of a floating or complex dtype, as `finfo` names them. */
export function floatLimits(dtype: DType) {
  const [fraction, exponent] = FLOAT_BITS[realOf(dtype)] ?? [0, 0];
  const eps = 2 ** -fraction;
  const max = (2 - eps) * 2 ** exponent;
  const resolution = Number(`1e${Math.ceil(Math.log10(eps))}`);
  return { eps, max, min: -max, tiny: 2 ** (1 - exponent), resolution };
}
