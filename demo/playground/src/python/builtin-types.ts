// The built-in classes: `int`, `list` and the others.
import { defineClass, OBJECT, Super } from "./classes.ts";
import { Bytes, Dict, keywordsOf, PySet } from "./containers.ts";
import { containerBase, inheritable } from "./derivable.ts";
import { ClassMethod, Property, StaticMethod } from "./descriptors.ts";
import { typeError, unsupported, valueError } from "./errors.ts";
import { repr, str } from "./format.ts";
import { Instance } from "./instance.ts";
import { byte } from "./items.ts";
import { checkLength } from "./limits.ts";
import { bytesMethods, bytesOf, decode, encode } from "./methods/bytes.ts";
import { dictMethods, filled } from "./methods/dicts.ts";
import { listMethods, sequenceMethods } from "./methods/lists.ts";
import { frozenSetMethods, setMethods } from "./methods/sets.ts";
import { stringMethods } from "./methods/strings.ts";
import { call, functions, type Method, unboundMethods } from "./natives.ts";
import { checkBits, toInt } from "./numbers.ts";
import { binary } from "./operators.ts";
import { PyType, registered, type TypeOptions, typeOf } from "./types.ts";
import {
  builtinOf,
  Complex,
  float,
  int,
  isReal,
  iterate,
  listOf,
  PyObject,
  Range,
  Slice,
  scalarOf,
  Tuple,
  text,
  truth,
  typeName,
  type Value,
} from "./values.ts";

function parseInteger(written: string, given: number): bigint {
  const base = given || ({ b: 2, o: 8, x: 16 }[written.match(/0([box])/)?.[1] ?? ""] ?? 10);
  const prefix = { 2: "0b", 8: "0o", 16: "0x" }[base] ?? "";
  const [, sign, body = ""] =
    written.match(new RegExp(`^\\s*([+-]?)(?:${prefix})?([\\da-z]+(?:_[\\da-z]+)*)\\s*$`, "i")) ??
    [];
  const digits = [...body.replaceAll("_", "")].map((digit) => Number.parseInt(digit, base));
  if (digits.length === 0 || digits.some(Number.isNaN)) {
    throw valueError(`invalid literal for int() with base ${given}: ${repr(written)}`);
  }
  checkBits(digits.length);
  const size = digits.reduce((sum, digit) => sum * BigInt(base) + BigInt(digit), 0n);
  return sign === "-" ? -size : size;
}

function makeInt(value: Value, base: Value): Value {
  if (typeof value === "string") return parseInteger(value, int(base));
  const own = value instanceof Instance && value.special("__int__");
  const number = own ? call(own, []) : scalarOf(value);
  if (isReal(number)) return toInt(number);
  throw typeError(
    `int() argument must be a string, a bytes-like object or a real number, not '${typeName(number)}'`,
  );
}

function makeFloat(value: Value): number {
  if (typeof value !== "string") {
    const number = scalarOf(value);
    if (isReal(number)) return Number(number);
    throw typeError(
      `float() argument must be a string or a real number, not '${typeName(number)}'`,
    );
  }
  const written = value
    .trim()
    .toLowerCase()
    .replace(/(?<=\d)_(?=\d)/g, "");
  if (!/^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?|nan)$/.test(written)) {
    throw valueError(`could not convert string to float: ${repr(value)}`);
  }
  return Number(written.replace(/inf.*/, "Infinity"));
}

function makeComplex(real: Value, imaginary: Value): Value {
  if (typeof real === "string") throw unsupported("complex() of a string");
  const re = scalarOf(real);
  return re instanceof Complex
    ? binary("+", re, new Complex(0, float(imaginary)))
    : new Complex(float(re), float(imaginary));
}

function makeBytes(source: Value, encoding: Value): Uint8Array {
  if (typeof source === "string") {
    if (encoding === null) throw typeError("string argument without an encoding");
    return encode(source, encoding).data;
  }
  if (source instanceof PyObject && source.bytes) return source.bytes().slice();
  if (typeof source !== "bigint") return Uint8Array.from(listOf(source), byte);
  checkLength(source);
  return new Uint8Array(int(source));
}

/** The arguments of `range(stop)` or `range(start, stop, step)`, and of `slice`, as all three. */
function bounds(name: string, args: Value, start: Value, step: Value): Value[] {
  const given = listOf(args);
  if (given.length < 1 || given.length > 3)
    throw typeError(`${name} expected 1 to 3 arguments, got ${given.length}`);
  return given.length === 1 ? [start, given[0], step] : [...given, step].slice(0, 3);
}

const constructors = functions({
  "int(x=0, base=10)": makeInt,
  "bool(x=False)": truth,
  "float(x=0)": makeFloat,
  "complex(real=0, imag=0)": makeComplex,
  "str(object='', encoding?)": (value, encoding) =>
    encoding === null ? str(value) : decode(bytesOf(value), encoding),
  "bytes(source=0, encoding?)": (...args) => new Bytes(makeBytes(args[0], args[1])),
  "bytearray(source=0, encoding?)": (...args) =>
    new Bytes(makeBytes(args[0], args[1]), "bytearray"),
  "list(iterable='')": listOf,
  "tuple(iterable='')": (items) => new Tuple(listOf(items)),
  "set(iterable='')": (items) => new PySet(iterate(items)),
  "frozenset(iterable='')": (items) => new PySet(iterate(items), "frozenset"),
  "dict(mapping?, /, **entries)": (...sources) => filled(new Dict(), ...sources),
  "range(*bounds)": (args) => {
    const [start, stop, step] = bounds("range", args, 0n, 1n).map(int);
    if (step === 0) throw valueError("range() arg 3 must not be zero");
    return new Range(start, stop, step);
  },
  "slice(*bounds)": (args) => new Slice(bounds("slice", args, null, null)),
  "type(object, bases?, members?)": (value, bases, members) =>
    bases === null
      ? typeOf(value)
      : defineClass(
          { name: text(value), bases: listOf(bases), members: keywordsOf(members) },
          new Map(),
        ),
  "super(type, object)": (type, receiver) => new Super(type, receiver),
  "property(fget?, fset?, fdel?, doc?)": (getter, setter, deleter) =>
    new Property(getter, setter, deleter),
  "staticmethod(function)": (method) => new StaticMethod(method),
  "classmethod(function)": (method) => new ClassMethod(method),
});

const classFunctions = functions({
  "fromkeys(iterable, value?)": (keys, value) => new Dict(listOf(keys).map((key) => [key, value])),
  "from_bytes(bytes, byteorder='big', *, signed=False)": (source, order, signed) => {
    const data = makeBytes(source, null);
    checkBits(8 * data.length);
    const size = (order === "big" ? data : data.reverse()).reduce(
      (sum, each) => sum * 256n + BigInt(each),
      0n,
    );
    return truth(signed) ? BigInt.asIntN(8 * data.length, size) : size;
  },
});

function builtinType(
  name: string,
  methods = new Map<string, Method<never>>(),
  options: TypeOptions = {},
) {
  const members = {
    ...unboundMethods(methods, (self) => typeName(self) === name),
    ...options.members,
  };
  return registered(new PyType(name, constructors[name], { ...options, members }));
}

const INT = builtinType("int", undefined, { members: { from_bytes: classFunctions.from_bytes } });

const listMembers = inheritable(listMethods.keys(), ["==", "<", "<=", ">", ">=", "+", "*"]);
export const dictMembers = inheritable(dictMethods.keys(), ["==", "|"]);

const types = [
  INT,
  builtinType("bool", undefined, { bases: [INT] }),
  builtinType("str", stringMethods),
  builtinType("bytes", bytesMethods),
  builtinType("list", undefined, {
    members: listMembers,
    asBase: containerBase("list", listMembers, () => []),
  }),
  builtinType("tuple", sequenceMethods, { accepts: (value) => value instanceof Tuple }),
  builtinType("set", setMethods),
  builtinType("frozenset", frozenSetMethods),
  builtinType("dict", undefined, {
    members: { ...dictMembers, fromkeys: classFunctions.fromkeys },
    accepts: (value) => builtinOf(value) instanceof Dict,
    asBase: containerBase("dict", dictMembers, () => new Dict()),
  }),
  // NumPy's float64 derives from Python's float.
  builtinType("float", undefined, { accepts: (value) => typeName(value) === "numpy.float64" }),
  ..."complex bytearray range slice type super property staticmethod classmethod"
    .split(" ")
    .map((name) => builtinType(name)),
  OBJECT,
];

export const builtinTypes = Object.fromEntries(types.map((type) => [type.name, type]));
