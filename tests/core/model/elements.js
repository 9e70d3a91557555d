// A naive model of the dtypes: how each reads its bytes, and what a cast makes of a value.
import fc from "fast-check";
import * as sw from "stridewise";
import { DTYPES } from "../../support/index.js";

export const dtypes = fc.constantFrom(...DTYPES);

/** Bits of fraction and of exponent. */
const FLOATS = { float16: [10, 5], bfloat16: [7, 8], float32: [23, 8], float64: [52, 11] };
const PARTS = { complex64: "float32", complex128: "float64" };

const bitsOf = (dtype) => 8 * sw.itemSizes[dtype];
const wrap = (value, dtype) =>
  (dtype[0] === "u" ? BigInt.asUintN : BigInt.asIntN)(bitsOf(dtype), value);
const asRead = (integer, dtype) => (bitsOf(dtype) === 64 ? integer : Number(integer));

export function integerRange(dtype) {
  const count = 2n ** BigInt(bitsOf(dtype));
  return dtype[0] === "u" ? [0n, count - 1n] : [-count / 2n, count / 2n - 1n];
}

function decodeFloat(bits, dtype) {
  const [fractionBits, exponentBits] = FLOATS[dtype];
  const fraction = Number(BigInt.asUintN(fractionBits, bits)) / 2 ** fractionBits;
  const exponent = Number(BigInt.asUintN(exponentBits, bits >> BigInt(fractionBits)));
  const sign = bits >> BigInt(fractionBits + exponentBits) ? -1 : 1;
  const bias = 2 ** (exponentBits - 1) - 1;
  if (exponent > 2 * bias) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (exponent ? 1 + fraction : fraction) * 2 ** (Math.max(exponent, 1) - bias);
}

/** The elements in little-endian bytes, as `toArray()` gives them. */
export function decode(bytes, dtype) {
  const size = sw.itemSizes[dtype];
  return Array.from({ length: bytes.length / size }, (_, i) => {
    const own = bytes.subarray(i * size, (i + 1) * size);
    if (dtype in PARTS) {
      const [re, im] = decode(own, PARTS[dtype]);
      return { re, im };
    }
    const bits = own.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
    if (dtype === "bool") return bits !== 0n;
    return dtype in FLOATS ? decodeFloat(bits, dtype) : asRead(wrap(bits, dtype), dtype);
  });
}

/** Rounds a number or a bigint once, ties to even. */
function toFloat(value, dtype) {
  if (typeof value === "number" && (value === 0 || !Number.isFinite(value))) return value;
  const [fractionBits, exponentBits] = FLOATS[dtype];
  const bias = 2 ** (exponentBits - 1) - 1;
  // The magnitude is exactly whole * 2 ** power.
  let [magnitude, power] = [value < 0 ? -value : value, 0];
  for (; typeof magnitude === "number" && !Number.isInteger(magnitude); power--) magnitude *= 2;
  const whole = BigInt(magnitude);
  const exponent = Math.max(whole.toString(2).length - 1 + power, 1 - bias);
  const dropped = Math.max(exponent - fractionBits - power, 0);
  const unit = 1n << BigInt(dropped);
  const [kept, twiceRest] = [whole / unit, 2n * (whole % unit)];
  const up = twiceRest > unit || (twiceRest === unit && kept % 2n === 1n);
  const rounded = Number(kept + BigInt(up)) * 2 ** (power + dropped);
  return (value < 0 ? -1 : 1) * (rounded >= 2 ** (bias + 1) ? Number.POSITIVE_INFINITY : rounded);
}

function floatToInteger(value, dtype) {
  if (Number.isNaN(value)) return 0n;
  const [low, high] = integerRange(bitsOf(dtype) < 32 ? "int32" : dtype);
  if (value <= low) return low;
  return value >= high ? high : BigInt(Math.trunc(value));
}

export function cast(value, from, to) {
  const { re, im } = from in PARTS ? value : { re: value, im: 0 };
  const real = from === "bool" || from.includes("int") ? BigInt(re) : re;
  if (to === "bool") return Number(real) !== 0 || im !== 0;
  if (to in PARTS) return { re: toFloat(real, PARTS[to]), im: toFloat(im, PARTS[to]) };
  if (to in FLOATS) return toFloat(real, to);
  return asRead(wrap(typeof real === "bigint" ? real : floatToInteger(real, to), to), to);
}

/** A flat tensor of arbitrary bits, the same for the same seed. */
export function noise(count, dtype, seed = 1) {
  let state = seed;
  const bytes = new Uint8Array(count * sw.itemSizes[dtype]).map(() => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state >>> (dtype === "bool" ? 31 : 24);
  });
  return sw.fromBytes(bytes, { dtype });
}

/** The bytes of the elements at these positions. */
export function gather(bytes, positions, dtype) {
  const size = sw.itemSizes[dtype];
  return new Uint8Array(positions.length * size).map(
    (_, i) => bytes[positions[Math.floor(i / size)] * size + (i % size)],
  );
}

export const valuesOf = (tensor) => [tensor.toArray()].flat(Number.POSITIVE_INFINITY);
