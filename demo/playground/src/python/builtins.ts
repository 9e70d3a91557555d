import { PyError, typeError, valueError } from "./errors.ts";
import { fixed, format, joined, repr, str } from "./format.ts";
import { call, functionsOf, Module, methodsOf, Native } from "./natives.ts";
import { binary, unary } from "./operators.ts";
import {
  Complex,
  ELLIPSIS,
  Exception,
  float,
  int,
  intOr,
  isReal,
  type Keywords,
  lengthOf,
  listOf,
  PyObject,
  Range,
  Slice,
  scalarOf,
  sequenceOf,
  Tuple,
  text,
  truth,
  typeName,
  type Value,
} from "./values.ts";

/** A class, as `type()` gives it and `isinstance()` and `except` take it. */
export class PyType extends PyObject {
  readonly typeName = "type";
  constructor(
    readonly name: string,
    private readonly construct: Value = null,
  ) {
    super();
  }
  override call = (args: Value[], keywords: Keywords) => call(this.construct, args, keywords);
  override attribute = (name: string) =>
    name === "__name__" ? this.name.split(".").at(-1) : undefined;
  override binary = (operator: string, other: Value) =>
    other instanceof PyType && operator === "==" ? other.name === this.name : undefined;
  override repr = () => `<class '${this.name}'>`;
}

export function isInstance(value: Value, types: Value): boolean {
  return (sequenceOf(types) ?? [types]).some((type) => {
    if (!(type instanceof PyType)) throw typeError(`'${typeName(type)}' object is not a class`);
    if (value instanceof PyObject && value.inherits) return value.inherits(type);
    return (
      type.name === typeName(value) || (type.name === "Exception" && value instanceof Exception)
    );
  });
}

function toInt(value: Value): bigint {
  const scalar = scalarOf(value);
  if (typeof scalar === "bigint") return scalar;
  const number =
    typeof scalar === "string" ? Number(scalar.match(/^\s*[+-]?\d+\s*$/)?.[0]) : float(scalar);
  if (!Number.isFinite(number)) throw valueError(`cannot convert ${repr(scalar)} to an integer`);
  return BigInt(Math.trunc(number));
}

function toFloat(value: Value): number {
  if (typeof value !== "string") return float(value);
  const number = Number(value.replace(/inf(inity)?/i, "Infinity"));
  if (Number.isNaN(number) && !/^nan$/i.test(value)) {
    throw valueError(`cannot convert ${repr(value)} to a float`);
  }
  return number;
}

function extreme(operator: string, args: Value): Value {
  const items = listOf(lengthOf(args) === 1 ? listOf(args)[0] : args);
  if (items.length === 0) throw valueError("there is no min() or max() of an empty sequence");
  return items.reduce((best, item) => (truth(binary(operator, item, best)) ? item : best));
}

function zip(sequences: Value): Tuple[] {
  const lists = listOf(sequences).map(listOf);
  const length = lists.length > 0 ? Math.min(...lists.map((list) => list.length)) : 0;
  return Array.from({ length }, (_, i) => new Tuple(lists.map((list) => list[i])));
}

function sorted(items: Value, key: Value, reverse: Value): Value[] {
  const less = (a: Value, b: Value) => Number(truth(binary(truth(reverse) ? ">" : "<", a, b)));
  return listOf(items)
    .map((item) => [key === null ? item : call(key, [item]), item])
    .sort(([a], [b]) => less(b, a) - less(a, b))
    .map(([, item]) => item);
}

export interface Console {
  print(values: Value[], text: string): void;
}

const identities = new WeakMap<object, bigint>();
let lastIdentity = 0n;

const functions = methodsOf<Console>({
  "print(*values, sep?, end?, flush?)": (console, values, sep, end) => {
    const line = joined(listOf(values), str, text(sep ?? " "));
    return void console.print(listOf(values), line + text(end ?? "\n"));
  },
  "len(value)": (_, value) => BigInt(lengthOf(value)),
  "range(start, stop?, step?)": (_, start, stop, step) => {
    if (step === 0n) throw valueError("range() step cannot be zero");
    return stop === null
      ? new Range(0, int(start), 1)
      : new Range(int(start), int(stop), intOr(step, 1));
  },
  "slice(*bounds)": (_, bounds) => {
    const [start = null, stop, step = null] = listOf(bounds);
    return new Slice(stop === undefined ? [null, start, null] : [start, stop, step]);
  },
  "enumerate(items, start?)": (_, items, start) =>
    listOf(items).map((item, i) => new Tuple([BigInt(i + intOr(start, 0)), item])),
  "zip(*sequences)": (_, sequences) => zip(sequences),
  "map(function, items)": (_, fn, items) => listOf(items).map((item) => call(fn, [item])),
  "reversed(items)": (_, items) => listOf(items).reverse(),
  "sorted(items, key?, reverse?)": (_, items, key, reverse) => sorted(items, key, reverse),
  "sum(items, start?)": (_, items, start) =>
    listOf(items).reduce((a, b) => binary("+", a, b), start ?? 0n),
  "min(*values)": (_, values) => extreme("<", values),
  "max(*values)": (_, values) => extreme(">", values),
  "any(items)": (_, items) => listOf(items).some(truth),
  "all(items)": (_, items) => listOf(items).every(truth),
  "abs(value)": (_, value) => {
    if (value instanceof Complex) return Math.hypot(value.re, value.im);
    return isReal(value) ? unary(Number(value) < 0 ? "-" : "+", value) : unary("abs", value);
  },
  "round(value, ndigits?)": (_, value, digits) => {
    const rounded = Number(fixed(float(value), Math.max(0, intOr(digits, 0))));
    return digits === null ? toInt(rounded) : rounded;
  },
  "divmod(a, b)": (_, a, b) => new Tuple([binary("//", a, b), binary("%", a, b)]),
  "hex(value)": (_, value) => format(toInt(value), "x").replace(/^-?/, "$&0x"),
  "repr(value)": (_, value) => repr(value),
  "format(value, spec?)": (_, value, spec) => format(value, text(spec ?? "")),
  "type(value)": (_, value) => new PyType(typeName(value)),
  "isinstance(value, types)": (_, value, types) => isInstance(value, types),
  "id(value)": (_, value) => {
    if (value === null || typeof value !== "object") throw typeError("id() needs an object here");
    if (!identities.has(value)) identities.set(value, ++lastIdentity);
    return identities.get(value);
  },
});

const constructors = methodsOf<null>({
  "int(value?)": (_, value) => toInt(value ?? 0n),
  "float(value?)": (_, value) => toFloat(value ?? 0),
  "complex(real?, imag?)": (_, re, im) => new Complex(float(re ?? 0), float(im ?? 0)),
  "bool(value?)": (_, value) => truth(value),
  "str(*value)": (_, value) => listOf(value).map(str).join(""),
  "list(items?)": (_, items) => listOf(items ?? []),
  "tuple(items?)": (_, items) => new Tuple(listOf(items ?? [])),
});

const EXCEPTIONS = "Runtime Value Type Index Key Name Attribute Assertion ZeroDivision Memory";

const types = [
  ...Object.values(functionsOf(constructors, null)).map((make) => new PyType(make.name, make)),
  ...["Exception", ...EXCEPTIONS.split(" ").map((kind) => `${kind}Error`)].map((name) => {
    const make = ([message = ""]: Value[]) => new Exception(new PyError(name, str(message)));
    return new PyType(name, new Native(name, make));
  }),
];

export function builtins(console: Console): Record<string, Value> {
  return {
    ...functionsOf(functions, console),
    ...Object.fromEntries(types.map((type) => [type.name, type])),
    Ellipsis: ELLIPSIS,
    __name__: "__main__",
  };
}

const mathFunctions = methodsOf<null>({
  ...Object.fromEntries(
    (["sqrt", "exp", "log", "log2", "sin", "cos", "tanh"] as const).map((name) => [
      `${name}(x)`,
      (_: null, x: Value) => Math[name](float(x)),
    ]),
  ),
  "floor(x)": (_, x) => toInt(Math.floor(float(x))),
  "ceil(x)": (_, x) => toInt(Math.ceil(float(x))),
  "prod(items)": (_, items) => listOf(items).reduce((a, b) => binary("*", a, b), 1n),
});

export const constants = { pi: Math.PI, e: Math.E, inf: Infinity, nan: Number.NaN };

export const math = new Module("math", { ...functionsOf(mathFunctions, null), ...constants });
