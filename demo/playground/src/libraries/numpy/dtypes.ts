// NumPy's dtypes, its scalar classes, and its rule for the dtype of a result.
import { type DType, itemSizes } from "stridewise";
import { PyError } from "../../python/errors.ts";
import { Native } from "../../python/natives.ts";
import { PyType, typeOf } from "../../python/types.ts";
import { intTuple, PyObject, type Value } from "../../python/values.ts";
import { isHandle, type Operand } from "../common/convert.ts";
import * as common from "../common/dtypes.ts";
import { bitsOf, isInexact, isUnsigned, Kind, kindOf } from "../common/dtypes.ts";

export const NUMPY_DTYPES = common.ALL_DTYPES.filter((dtype) => dtype !== "bfloat16");

export const defaultDType = (kind: Kind): DType =>
  (["bool", "int64", "float64", "complex128"] as const)[kind];

/** The letter of `dtype.kind`. */
export const letterOf = (dtype: DType) => (isUnsigned(dtype) ? "u" : "bifc"[kindOf(dtype)]);

const CHARACTERS: Partial<Record<DType, string>> = {
  ...{ bool: "?", int8: "b", int16: "h", int32: "i", int64: "l" },
  ...{ uint8: "B", uint16: "H", uint32: "I", uint64: "L" },
  ...{ float16: "e", float32: "f", float64: "d", complex64: "F", complex128: "D" },
};

/** C's names for them, which are members of the module too. */
export const OTHER_NAMES: Record<string, DType> = {
  ...{
    bool_: "bool",
    byte: "int8",
    short: "int16",
    intc: "int32",
    int_: "int64",
    intp: "int64",
    long: "int64",
    longlong: "int64",
  },
  ...{
    ubyte: "uint8",
    ushort: "uint16",
    uintc: "uint32",
    uint: "uint64",
    uintp: "uint64",
    ulong: "uint64",
  },
  ...{
    half: "float16",
    single: "float32",
    double: "float64",
    csingle: "complex64",
    cdouble: "complex128",
  },
};

const PYTHON_KINDS = ["bool", "int", "float", "complex"];

const codeOf = (dtype: DType) => letterOf(dtype) + itemSizes[dtype];

function named(name: string): DType | undefined {
  if (PYTHON_KINDS.includes(name)) return defaultDType(PYTHON_KINDS.indexOf(name));
  if (Object.hasOwn(OTHER_NAMES, name)) return OTHER_NAMES[name];
  const code = name.replace(/^[<=|]/, "");
  return NUMPY_DTYPES.find(
    (dtype) => name === dtype || code === codeOf(dtype) || code === CHARACTERS[dtype],
  );
}

/** Undefined for what is no dtype, or one that the core lacks. */
export function readDType(value: Value): DType | undefined {
  if (value instanceof NumpyDType) return value.dtype;
  if (value instanceof PyType) return named(value.name.replace(/^numpy\./, ""));
  return typeof value === "string" ? named(value) : undefined;
}

export class NumpyDType extends PyObject {
  readonly typeName: string;
  constructor(readonly dtype: DType) {
    super();
    this.typeName = `numpy.dtypes.${dtype.replace(/^(ui|.)/, (start) => start.toUpperCase())}DType`;
  }
  override attribute(name: string): Value | undefined {
    const { dtype } = this;
    const isByte = itemSizes[dtype] === 1;
    const facts: Record<string, Value> = {
      name: dtype,
      itemsize: BigInt(itemSizes[dtype]),
      kind: letterOf(dtype),
      char: CHARACTERS[dtype] ?? "",
      str: (isByte ? "|" : "<") + codeOf(dtype),
      byteorder: isByte ? "|" : "=",
      type: SCALAR_TYPES[dtype],
      shape: intTuple([]),
      names: null,
      fields: null,
    };
    return Object.hasOwn(facts, name) ? facts[name] : undefined;
  }
  override binary(operator: string, other: Value): Value | undefined {
    if (operator !== "==" && operator !== "!=") return undefined;
    return (readDType(other) === this.dtype) === (operator === "==");
  }
  override hashKey = () => `dtype ${this.dtype}`;
  override str = () => this.dtype;
  override repr = () => `dtype('${this.dtype}')`;
}

export const DTYPES = Object.fromEntries(
  NUMPY_DTYPES.map((dtype) => [dtype, new NumpyDType(dtype)]),
);

/** The abstract classes of scalars, each after its base. */
const ABSTRACT_BASES = {
  generic: "",
  number: "generic",
  integer: "number",
  signedinteger: "integer",
  unsignedinteger: "integer",
  inexact: "number",
  floating: "inexact",
  complexfloating: "inexact",
};

export const ABSTRACT_TYPES: Record<string, PyType> = {};
for (const [name, base] of Object.entries(ABSTRACT_BASES)) {
  ABSTRACT_TYPES[name] = new PyType(`numpy.${name}`, null, {
    bases: base ? [ABSTRACT_TYPES[base]] : [],
  });
}

const BASE_BY_LETTER: Record<string, string> = {
  b: "generic",
  i: "signedinteger",
  u: "unsignedinteger",
  f: "floating",
  c: "complexfloating",
};

/** A call such as `np.float32(x)`. It makes arrays, whose class needs this file, so it is set later. */
export const scalarConstructor = { make: (_value: Value, _dtype: DType): Value => null };

export const SCALAR_TYPES = Object.fromEntries(
  NUMPY_DTYPES.map((dtype) => {
    const bases = [ABSTRACT_TYPES[BASE_BY_LETTER[letterOf(dtype)]]];
    if (dtype === "float64") bases.push(typeOf(0));
    const construct = new Native(dtype, ([value = 0n]) => scalarConstructor.make(value, dtype));
    return [dtype, new PyType(`numpy.${dtype}`, construct, { bases })];
  }),
);

/** The narrowest floating dtype that holds an integer one. An inexact dtype is its own. */
export const floating = (dtype: DType): DType =>
  isInexact(dtype) ? dtype : (`float${Math.min(64, 2 * bitsOf(dtype))}` as DType);

/** The dtype of a mean or a quotient. */
export const floatingWide = (dtype: DType): DType => (isInexact(dtype) ? dtype : "float64");

export const promote = (a: DType, b: DType) =>
  isInexact(a) || isInexact(b) ? common.promote(floating(a), floating(b)) : common.promote(a, b);

/** A Python number takes the dtype of the arrays, unless it is of a higher kind. */
export function resultType(...operands: Operand[]): DType {
  const dtypes = operands.filter(isHandle).map(({ dtype }) => dtype);
  const kind = Math.max(
    ...operands.map((each) => (isHandle(each) ? Kind.Bool : common.kindOfNumber(each))),
  );
  const strong = dtypes.reduce(promote, "bool");
  if (kind <= kindOf(strong)) return strong;
  return kindOf(strong) === Kind.Float ? common.complexOf(strong) : defaultDType(kind);
}

export const CASTINGS = ["no", "equiv", "safe", "same_kind", "unsafe"] as const;

export function canCast(from: DType, to: DType, rule: string): boolean {
  if (from === to || rule === "unsafe") return true;
  if (rule === "safe") return promote(from, to) === to;
  return rule === "same_kind" && "buifc".indexOf(letterOf(from)) <= "buifc".indexOf(letterOf(to));
}

/** NumPy refuses a Python int that an integer dtype cannot hold. */
export function checkFits(value: unknown, dtype: DType): void {
  if (typeof value !== "bigint" || kindOf(dtype) !== Kind.Integer) return;
  if (common.wrapped(value, dtype) === value) return;
  throw new PyError("OverflowError", `Python integer ${value} out of bounds for ${dtype}`);
}
