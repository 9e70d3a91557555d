// Arithmetic on Python's own numbers.
import { PyError, valueError } from "./errors.ts";
import { fixed } from "./floats.ts";
import { limits, overLimit } from "./limits.ts";
import { Complex, isReal, type Value } from "./values.ts";

type Real = boolean | bigint | number;

function divisor<T extends bigint | number>(value: T): T {
  if (Number(value) === 0) throw new PyError("ZeroDivisionError", "division by zero");
  return value;
}

export function checkBits(bits: number): void {
  if (bits > limits.integerBits) {
    throw overLimit(limits.integerBits, "bits in an integer", "Use a float.");
  }
}

export const bitLength = (value: bigint) =>
  value === 0n ? 0 : value.toString(2).replace("-", "").length;

function modulo(a: bigint, b: bigint): bigint {
  const rest = a % divisor(b);
  return rest !== 0n && rest < 0n !== b < 0n ? rest + b : rest;
}

function shiftCount(count: bigint): bigint {
  if (count < 0n) throw valueError("negative shift count");
  return count;
}

const HUGE = 1n << BigInt(limits.integerBits);

const INTEGER: Record<string, (a: bigint, b: bigint) => Value> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => {
    const product = a * b;
    if (product >= HUGE || product <= -HUGE) checkBits(Infinity);
    return product;
  },
  "//": (a, b) => (a - modulo(a, b)) / b,
  "%": modulo,
  "**": (a, b) => {
    if (b < 0n) return floatPower(Number(a), Number(b));
    if (a * a <= 1n) return b === 0n ? 1n : a ** (2n - (b % 2n));
    checkBits((bitLength(a) - 1) * Number(b));
    return a ** b;
  },
  "<<": (a, b) => {
    checkBits(bitLength(a) + Number(shiftCount(b)));
    return a << b;
  },
  ">>": (a, b) => a >> shiftCount(b),
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
};

function floatModulo(a: number, b: number): number {
  const rest = a % divisor(b);
  if (rest === 0) return b < 0 ? -0 : 0;
  return rest < 0 !== b < 0 ? rest + b : rest;
}

function floatPower(a: number, b: number): Value {
  if (a === 0 && b < 0) throw new PyError("ZeroDivisionError", "zero to a negative power");
  if (a < 0 && Number.isFinite(b) && !Number.isInteger(b)) {
    return complexPower(new Complex(a, 0), new Complex(b, 0));
  }
  // Engines' `pow` can miss a power of ten by a digit, which shows when it is printed.
  const power = a === 1 ? 1 : a === 10 && Number.isSafeInteger(b) ? Number(`1e${b}`) : a ** b;
  if (Number.isFinite(power) || !Number.isFinite(a + b)) return power;
  throw new PyError("OverflowError", "(34, 'Numerical result out of range')");
}

const FLOAT: Record<string, (a: number, b: number) => Value> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / divisor(b),
  "//": (a, b) => Math.round((a - floatModulo(a, b)) / b),
  "%": floatModulo,
  "**": floatPower,
};

const times = (a: Complex, b: Complex) =>
  new Complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);

function complexPower(a: Complex, b: Complex): Complex {
  if (b.im === 0 && Number.isInteger(b.re) && b.re >= 0 && b.re <= 100) {
    return Array<Complex>(b.re).fill(a).reduce(times, new Complex(1, 0));
  }
  const [radius, angle] = [Math.hypot(a.re, a.im), Math.atan2(a.im, a.re)];
  if (radius === 0) return a;
  const size = radius ** b.re / Math.exp(angle * b.im);
  const phase = angle * b.re + b.im * Math.log(radius);
  return new Complex(size * Math.cos(phase), size * Math.sin(phase));
}

const COMPLEX: Record<string, (a: Complex, b: Complex) => Value> = {
  "+": (a, b) => new Complex(a.re + b.re, a.im + b.im),
  "-": (a, b) => new Complex(a.re - b.re, a.im - b.im),
  "*": times,
  "/": (a, b) => {
    const { re, im } = times(a, new Complex(b.re, -b.im));
    const norm = divisor(b.re * b.re + b.im * b.im);
    return new Complex(re / norm, im / norm);
  },
  "**": complexPower,
  "==": (a, b) => a.re === b.re && a.im === b.im,
  "!=": (a, b) => a.re !== b.re || a.im !== b.im,
};

/** JavaScript compares a bigint with a number exactly. */
export const ORDER: Record<string, <T extends Real | string>(a: T, b: T) => boolean> = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "==": (a, b) => a <= b && a >= b,
  "!=": (a, b) => !(a <= b && a >= b),
};

/** Undefined if an operand is no number, or numbers lack the operator. */
export function arithmetic(operator: string, a: Value, b: Value): Value | undefined {
  if (!isReal(a) || !isReal(b)) {
    const [x, y] = [a, b].map((value) => (isReal(value) ? new Complex(Number(value), 0) : value));
    return x instanceof Complex && y instanceof Complex ? COMPLEX[operator]?.(x, y) : undefined;
  }
  if (operator in ORDER) return ORDER[operator](a, b);
  if (typeof a === "number" || typeof b === "number" || !(operator in INTEGER)) {
    return FLOAT[operator]?.(Number(a), Number(b));
  }
  const result = INTEGER[operator](BigInt(a), BigInt(b));
  const logical = typeof a === "boolean" && typeof b === "boolean" && "&|^".includes(operator);
  return logical ? result === 1n : result;
}

export function signed(operator: string, value: Value): Value | undefined {
  if (value instanceof Complex) {
    const { re, im } = value;
    return { "+": value, "-": new Complex(-re, -im), abs: Math.hypot(re, im) }[operator];
  }
  if (typeof value === "number") return { "+": value, "-": -value, abs: Math.abs(value) }[operator];
  if (!isReal(value)) return undefined;
  const whole = BigInt(value);
  return { "+": whole, "-": -whole, "~": ~whole, abs: whole < 0n ? -whole : whole }[operator];
}

/** Drops the fraction. */
export function toInt(value: Real): bigint {
  if (typeof value !== "number") return BigInt(value);
  if (Number.isFinite(value)) return BigInt(Math.trunc(value));
  if (Number.isNaN(value)) throw valueError("cannot convert float NaN to integer");
  throw new PyError("OverflowError", "cannot convert float infinity to integer");
}

/** Rounds a tie to the even neighbour. Without `digits`, the result is an int. */
export function round(value: Real, digits: number | null): Value {
  if (typeof value !== "number" && (digits ?? 0) >= 0) return BigInt(value);
  const number = Number(value);
  if (digits === null) return toInt(Number(fixed(number, 0)));
  if (!Number.isFinite(number)) return number;
  if (digits >= 0) return Number(fixed(number, digits));
  const rounded = Number(fixed(number / 10 ** -digits, 0)) * 10 ** -digits || 0;
  return typeof value === "number" ? rounded : toInt(rounded);
}
