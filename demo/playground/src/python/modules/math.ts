import { sum } from "../builtins.ts";
import { PyError, valueError } from "../errors.ts";
import { spendOperations } from "../limits.ts";
import { functions, Module } from "../natives.ts";
import { toInt } from "../numbers.ts";
import { binary } from "../operators.ts";
import { bigint, float, listOf, scalarOf, Tuple, type Value } from "../values.ts";

export const constants = { pi: Math.PI, e: Math.E, inf: Infinity, nan: Number.NaN };

/** Python raises where JavaScript gives NaN or infinity for finite arguments. */
function checked(result: number, args: number[], overflows = false): number {
  if (Number.isFinite(result) || !args.every(Number.isFinite)) return result;
  if (overflows && !Number.isNaN(result)) throw new PyError("OverflowError", "math range error");
  throw valueError("math domain error");
}

const SAME_IN_JAVASCRIPT = [
  ...["sqrt", "cbrt", "exp", "expm1", "log2", "log10", "log1p"],
  ...["sin", "cos", "tan", "sinh", "cosh", "tanh"].flatMap((name) => [name, `a${name}`]),
] as "sqrt"[];

const ofOneFloat = SAME_IN_JAVASCRIPT.map((name) => [
  `${name}(x)`,
  (x: Value) => checked(Math[name](float(x)), [float(x)], /^(exp|sinh|cosh)/.test(name)),
]);

/** The series for erf whose terms are all positive, so that none of their digits cancel. */
function erf(x: number): number {
  if (!(Math.abs(x) < 6)) return Math.sign(x);
  let total = 0;
  for (let n = 0, term = x; total + term !== total; n++) {
    total += term;
    term *= (2 * x * x) / (2 * n + 3);
  }
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * total;
}

function whole(value: Value, round: (x: number) => number): Value {
  const number = scalarOf(value);
  return typeof number === "bigint" ? number : toInt(round(float(number)));
}

function count(value: Value): bigint {
  if (bigint(value) < 0n) throw valueError("the argument must be a non-negative integer");
  return bigint(value);
}

/** `n (n - 1) ... (n - k + 1)` */
function fallingProduct(n: bigint, k: bigint): bigint {
  let product = 1n;
  for (let i = 0n; i < k && product !== 0n; i++) product = bigint(binary("*", product, n - i));
  return product;
}

const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? (a < 0n ? -a : a) : gcd(b, a % b));

function integerRoot(n: bigint): bigint {
  let root = n;
  for (let next = (n + 1n) / 2n; next < root; next = (root + n / root) / 2n) {
    spendOperations();
    root = next;
  }
  return root;
}

const table = functions({
  ...Object.fromEntries(ofOneFloat),
  "log(x, base?)": (x, base) => {
    const log = (value: Value) => checked(Math.log(float(value)), [float(value)]);
    return base === null ? log(x) : binary("/", log(x), log(base));
  },
  "pow(x, y)": (x, y) => checked(float(x) ** float(y), [x, y].map(float), float(x) !== 0),
  "atan2(y, x)": (y, x) => Math.atan2(float(y), float(x)),
  "hypot(*coordinates)": (parts) => Math.hypot(...listOf(parts).map(float)),
  "dist(p, q)": (p, q) =>
    Math.hypot(...listOf(p).map((each, at) => float(each) - float(listOf(q)[at]))),
  "erf(x)": (x) => erf(float(x)),
  "degrees(x)": (x) => float(x) * (180 / Math.PI),
  "radians(x)": (x) => float(x) * (Math.PI / 180),
  "fabs(x)": (x) => Math.abs(float(x)),
  "fmod(x, y)": (x, y) => checked(float(x) % float(y), [x, y].map(float)),
  "modf(x)": (x) => new Tuple([float(x) % 1, Math.trunc(float(x))]),
  "copysign(x, y)": (x, y) =>
    Math.abs(float(x)) * (float(y) < 0 || Object.is(float(y), -0) ? -1 : 1),
  "floor(x)": (x) => whole(x, Math.floor),
  "ceil(x)": (x) => whole(x, Math.ceil),
  "trunc(x)": (x) => whole(x, Math.trunc),
  "isnan(x)": (x) => Number.isNaN(float(x)),
  "isinf(x)": (x) => Math.abs(float(x)) === Infinity,
  "isfinite(x)": (x) => Number.isFinite(float(x)),
  "isclose(a, b, *, rel_tol=1e-9, abs_tol=0.0)": (...args) => {
    const [a, b, relative, absolute] = args.map(float);
    const slack = Math.max(relative * Math.max(Math.abs(a), Math.abs(b)), absolute);
    return a === b || (Number.isFinite(a - b) && Math.abs(a - b) <= slack);
  },
  "prod(iterable, *, start=1)": (items, start) =>
    listOf(items).reduce((a, b) => binary("*", a, b), start),
  "fsum(iterable)": (items) => sum(listOf(items).map(float), 0),
  "factorial(n)": (n) => fallingProduct(count(n), count(n)),
  "perm(n, k?)": (n, k) => fallingProduct(count(n), count(k ?? n)),
  "comb(n, k)": (n, k) => fallingProduct(count(n), count(k)) / fallingProduct(count(k), count(k)),
  "gcd(*integers)": (all) => listOf(all).map(bigint).reduce(gcd, 0n),
  "lcm(*integers)": (all) =>
    listOf(all)
      .map(bigint)
      .reduce((a, b) => a * b && gcd(a * b, 0n) / gcd(a, b), 1n),
  "isqrt(n)": (n) => integerRoot(count(n)),
});

export const math = new Module("math", { ...table, ...constants, tau: 2 * Math.PI });
