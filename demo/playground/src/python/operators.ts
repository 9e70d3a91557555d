import { PyError, typeError } from "./errors.ts";
import { percentFormat, str } from "./format.ts";
import { checkLength, limits, overLimit, spendOperations } from "./limits.ts";
import {
  Complex,
  Dict,
  isReal,
  listOf,
  PyObject,
  sequenceOf,
  Tuple,
  truth,
  typeName,
  type Value,
} from "./values.ts";

type Ordered = bigint | number | string;

const COMPARISONS: Record<string, (a: Ordered, b: Ordered) => boolean> = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

function divisor<T extends bigint | number>(value: T): T {
  if (Number(value) === 0) throw new PyError("ZeroDivisionError", "division by zero");
  return value;
}

function checkBits(bits: number): void {
  if (bits > limits.integerBits) {
    throw overLimit(limits.integerBits, "bits in an integer", "Use a float.");
  }
}

const bitsOf = (value: bigint) => value.toString(2).length;
const modulo = (a: bigint, b: bigint) => ((a % divisor(b)) + b) % b;

const INTEGER: Record<string, (a: bigint, b: bigint) => Value> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => {
    checkBits(bitsOf(a) + bitsOf(b));
    return a * b;
  },
  "//": (a, b) => (a - modulo(a, b)) / b,
  "%": modulo,
  "**": (a, b) => {
    if (b < 0n) return divisor(Number(a)) ** Number(b);
    if (a * a <= 1n) return b === 0n ? 1n : a ** (2n - (b % 2n));
    checkBits((bitsOf(a) - 1) * Number(b));
    return a ** b;
  },
  "<<": (a, b) => {
    checkBits(bitsOf(a) + Math.abs(Number(b)));
    return a << b;
  },
  ">>": (a, b) => INTEGER["<<"](a, -b),
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
};

const FLOAT: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / divisor(b),
  "//": (a, b) => Math.floor(a / divisor(b)),
  "%": (a, b) => a - Math.floor(a / divisor(b)) * b,
  "**": (a, b) => a ** b,
};

const COMPLEX: Record<string, (a: Complex, b: Complex) => Complex> = {
  "+": (a, b) => new Complex(a.re + b.re, a.im + b.im),
  "-": (a, b) => new Complex(a.re - b.re, a.im - b.im),
  "*": (a, b) => new Complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re),
};

export const isComparison = (operator: string) =>
  operator in COMPARISONS || ["==", "!=", "is", "is not", "in", "not in"].includes(operator);

export function binary(operator: string, a: Value, b: Value): Value {
  if (operator === "is" || operator === "is not") return (a === b) === (operator === "is");
  if (operator === "in" || operator === "not in") return contains(b, a) === (operator === "in");
  const result =
    (a instanceof PyObject ? a.binary?.(operator, b, false) : undefined) ??
    (b instanceof PyObject ? b.binary?.(operator, a, true) : undefined) ??
    plainBinary(operator, a, b);
  if (result !== undefined) return result;
  throw typeError(`unsupported operands for ${operator}: '${typeName(a)}' and '${typeName(b)}'`);
}

function plainBinary(operator: string, a: Value, b: Value): Value | undefined {
  if (operator === "==" || operator === "!=") return equal(a, b) === (operator === "==");
  if (operator in COMPARISONS) return compare(operator, a, b);
  if (isReal(a) && isReal(b)) {
    if (typeof a === "number" || typeof b === "number" || !(operator in INTEGER)) {
      return FLOAT[operator]?.(Number(a), Number(b));
    }
    const result = INTEGER[operator](BigInt(a), BigInt(b));
    const logical = typeof a === "boolean" && typeof b === "boolean" && "&|^".includes(operator);
    return logical ? truth(result) : result;
  }
  const [x, y] = [a, b].map((value) => (isReal(value) ? new Complex(Number(value), 0) : value));
  if (x instanceof Complex && y instanceof Complex) return COMPLEX[operator]?.(x, y);
  if (operator === "%" && typeof a === "string") {
    return percentFormat(a, b instanceof Tuple ? b.items : [b]);
  }
  if (operator === "+") return concatenate(a, b);
  if (operator === "*") return typeof a === "bigint" ? repeat(b, a) : repeat(a, b);
  return undefined;
}

function compare(operator: string, a: Value, b: Value): boolean | undefined {
  const test = COMPARISONS[operator];
  if (typeof a === "string" && typeof b === "string") return test(a, b);
  const number = (value: boolean | bigint | number) =>
    typeof value === "boolean" ? +value : value;
  if (isReal(a) && isReal(b)) return test(number(a), number(b));
  const [x, y] = [sequenceOf(a), sequenceOf(b)];
  if (!x || !y) return undefined;
  const at = x.findIndex((item, i) => i < y.length && !equal(item, y[i]));
  return at < 0 ? test(x.length, y.length) : truth(binary(operator, x[at], y[at]));
}

function equal(a: Value, b: Value): boolean {
  spendOperations();
  if (a === b) return true;
  if (isReal(a) && isReal(b)) return Boolean(compare("<=", a, b) && compare(">=", a, b));
  if (a instanceof Complex && b instanceof Complex) return a.re === b.re && a.im === b.im;
  const same = (x: Value, y: Value) => x === y || truth(binary("==", x, y));
  if (a instanceof Dict && b instanceof Dict) {
    const matches = ([key, entry]: [string, Value[]]) => same(entry, b.entries.get(key) ?? null);
    return a.length() === b.length() && [...a.entries].every(matches);
  }
  const [x, y] = [sequenceOf(a), sequenceOf(b)];
  if (!x || !y || Array.isArray(a) !== Array.isArray(b) || x.length !== y.length) return false;
  return x.every((item, i) => same(item, y[i]));
}

function contains(container: Value, item: Value): boolean {
  if (typeof container === "string") return container.includes(str(item));
  return listOf(container).some((other) => other === item || truth(binary("==", other, item)));
}

/** A list or tuple of `like`'s kind. */
export function sameKind(like: Value, items: Value[]): Value {
  checkLength(items.length);
  spendOperations(items.length);
  return like instanceof Tuple ? new Tuple(items, like.typeName) : items;
}

function concatenate(a: Value, b: Value): Value | undefined {
  if (typeof a === "string" && typeof b === "string") {
    checkLength(a.length + b.length);
    return a + b;
  }
  const [x, y] = [sequenceOf(a), sequenceOf(b)];
  return x && y && Array.isArray(a) === Array.isArray(b) ? sameKind(a, x.concat(y)) : undefined;
}

function repeat(value: Value, times: Value): Value | undefined {
  const items = typeof value === "string" ? value : sequenceOf(value);
  if (items === undefined || typeof times !== "bigint") return undefined;
  const count = items.length > 0 ? Math.max(0, Number(times)) : 0;
  checkLength(items.length * count);
  if (typeof items === "string") return items.repeat(count);
  return sameKind(
    value,
    Array.from({ length: items.length * count }, (_, i) => items[i % items.length]),
  );
}

export function unary(operator: string, value: Value): Value {
  if (operator === "not") return !truth(value);
  if (value instanceof PyObject && value.unary) return value.unary(operator);
  if (operator === "~" && isReal(value) && typeof value !== "number") return ~BigInt(value);
  if (operator !== "~" && (isReal(value) || value instanceof Complex)) {
    return binary("*", value, operator === "-" ? -1n : 1n);
  }
  throw typeError(`bad operand for unary ${operator}: '${typeName(value)}'`);
}

/** `target op= other`: tensors and lists change in place, and anything else is rebuilt. */
export function update(operator: string, target: Value, other: Value): Value {
  if (target instanceof PyObject && target.update) target.update(operator, other);
  else if (Array.isArray(target) && operator === "+") extend(target, other);
  else return binary(operator, target, other);
  return target;
}

export function extend(list: Value[], items: Value): void {
  for (const item of listOf(items)) checkLength(list.push(item));
}
