// Signatures such as "narrow(input: Tensor, dim: int, start: int=0, *, out)", and the matching of
// a call's arguments to them. A body gets its arguments already read, with the types given here.

import type { DType, Tensor } from "stridewise";
import { Dict, PyIterator } from "../../python/containers.ts";
import { PyError, typeError, unsupported } from "../../python/errors.ts";
import {
  isReal,
  type Keywords,
  PyObject,
  Range,
  Tuple,
  truth,
  typeName,
  type Value,
} from "../../python/values.ts";
import { current, handleOf, type Library } from "./call.ts";
import { isNumber, itemOf, itemsOf, type Operand, TypedNumber } from "./convert.ts";
import type { PyNumber } from "./dtypes.ts";
import { reworded } from "./errors.ts";
import { PyTensor } from "./tensor.ts";

/** The types that a parameter can have. `Tensor` is whatever the library takes for one. */
interface Types {
  Tensor: Tensor;
  Tensors: Tensor[];
  Operand: Operand;
  Number: PyNumber;
  dtype: DType;
  int: number;
  /** One integer, or a sequence of them. */
  ints: number[];
  /** One integer, or a tuple of them: NumPy's reductions take no list. */
  axes: number[];
  /** A sequence of integers, even of one. */
  sizes: number[];
  float: number;
  bool: boolean;
  str: string;
}

/**
 * `int?` and `int=None` both take None, and `*dims: ints?` may be left out. A parameter with no type
 * takes any value.
 */
type TypeOf<Parameter> = Parameter extends `${string}: ${infer Rest}`
  ? Rest extends `${infer Name extends keyof Types}${"=None" | "?" | `?=${string}`}`
    ? Types[Name] | null
    : Rest extends `${infer Name extends keyof Types}=${string}`
      ? Types[Name]
      : Types[Rest & keyof Types]
  : Parameter extends `**${string}`
    ? Dict
    : Parameter extends `*${string}`
      ? Value[]
      : Value;

/** `*` starts the keyword-only parameters, and `out` is written by the wrapper, not the body. */
type With<Found extends unknown[], Parameter> = Parameter extends "" | "*" | "out"
  ? Found
  : [...Found, TypeOf<Parameter>];

type TypesOf<List, Found extends unknown[] = []> = List extends `${infer First}, ${infer Rest}`
  ? TypesOf<Rest, With<Found, First>>
  : With<Found, List>;

export type ArgumentsOf<Text> = Text extends `${string}(${infer List})` ? TypesOf<List> : never;

export interface Parameter {
  /** Its name, then any other that a keyword may use. */
  names: string[];
  type: keyof Types | null;
  /** Undefined if the argument is required. */
  fallback: Value | undefined;
  takesNone: boolean;
  /** It takes the remaining positional arguments, or one sequence of them. */
  rest: boolean;
  keywordOnly: boolean;
  /** It takes the remaining keywords, as a dict. */
  options: boolean;
  /** It is a bare `out`, to which the wrapper writes the result. */
  isOut: boolean;
}

export interface Signature {
  names: string[];
  parameters: Parameter[];
}

const CONSTANTS: Record<string, Value> = { None: null, True: true, False: false };

/** A default, in Python. A tuple is written with no spaces. */
function literal(text: string): Value {
  if (text in CONSTANTS) return CONSTANTS[text];
  if (text.startsWith("'")) return text.slice(1, -1);
  if (text.startsWith("(")) return new Tuple(text.slice(1, -1).split(",").map(literal));
  return /^-?\d+$/.test(text) ? BigInt(text) : Number(text);
}

export function parseSignature(text: string): Signature {
  const open = text.indexOf("(");
  const parameters: Parameter[] = [];
  let keywordOnly = false;
  for (const part of text.slice(open + 1, -1).split(", ")) {
    const [, star, names, type, optional, fallback] =
      part.match(/^(\**)([\w|]*)(?:: (\w+)(\??))?(?:=(.+))?$/) ?? [];
    if (names) {
      parameters.push({
        names: names.split("|"),
        type: (type as keyof Types) ?? null,
        fallback: part === "out" ? null : fallback === undefined ? undefined : literal(fallback),
        takesNone: optional === "?" || fallback === "None",
        rest: star === "*",
        keywordOnly: keywordOnly || star === "**",
        options: star === "**",
        isOut: part === "out",
      });
    }
    keywordOnly ||= star === "*";
  }
  return { names: text.slice(0, open).split("|"), parameters };
}

/** Why a signature does not fit a call. `progress` ranks it among those of other overloads. */
export class Mismatch {
  constructor(
    readonly error: () => PyError,
    readonly progress: number,
  ) {}
}

/** Gives each parameter its argument, or its default. */
export function bind(
  name: string,
  parameters: Parameter[],
  args: Value[],
  keywords: Keywords,
  { aliases = {}, foreignKeywords = {} }: Partial<Library> = {},
): Value[] | Mismatch {
  const lacking = (what: string) =>
    new Mismatch(() => {
      const known = parameters.map(({ names }) => names[0]).join(", ") || "no arguments";
      return unsupported(`${name}() with ${what}`, `Here it takes ${known}.`);
    }, 0);
  const bound: (Value | undefined)[] = [];
  let next = 0;
  for (const { rest, keywordOnly } of parameters) {
    const given = keywordOnly ? [] : args.slice(next, rest ? undefined : next + 1);
    bound.push(rest && given.length > 0 ? given : given[0]);
    next += given.length;
  }
  if (next < args.length) return lacking("this many positional arguments");
  const others = parameters.at(-1)?.options ? new Dict() : null;
  if (others) bound[parameters.length - 1] = others;
  for (const [keyword, value] of keywords) {
    const find = (wanted: string) => parameters.findIndex(({ names }) => names.includes(wanted));
    const at = find(keyword) < 0 ? find(aliases[keyword]) : find(keyword);
    if (at < 0 && !others && find(foreignKeywords[keyword]) >= 0) {
      const text = `${name}() got an unexpected keyword argument '${keyword}'`;
      const advice = `This library calls it '${foreignKeywords[keyword]}'.`;
      return new Mismatch(() => new PyError("TypeError", text, advice), 1);
    }
    if (at < 0 && !others) return lacking(`the argument '${keyword}'`);
    if (at < 0) {
      others?.set(keyword, value);
      continue;
    }
    if (bound[at] !== undefined) {
      const message = `${name}() got multiple values for argument '${keyword}'`;
      return new Mismatch(() => typeError(message), -1);
    }
    bound[at] = parameters[at].rest ? [value] : value;
  }
  for (const [at, { names, type, takesNone, fallback, rest }] of parameters.entries()) {
    const mayBeEmpty = rest && (type !== "ints" || takesNone);
    if (bound[at] === undefined) bound[at] = mayBeEmpty ? [] : fallback;
    if (bound[at] !== undefined) continue;
    return new Mismatch(() => typeError(`${name}() is missing its argument '${names[0]}'`), -1);
  }
  return bound as Value[];
}

/** The number that a value stands for: itself, or a NumPy scalar's or one-element tensor's. */
function numberIn(value: Value): PyNumber | undefined {
  if (isNumber(value)) return value;
  if (value instanceof TypedNumber) return value.value;
  const single =
    value instanceof PyTensor &&
    (value.library === "torch" ? value.handle.numel === 1 : value.handle.ndim === 0);
  // A stand-in counts as an input, so that the error says why it has no value.
  if (single) return itemOf(value.standsIn ? handleOf(value) : value.handle);
  return value instanceof PyObject && !(value instanceof PyTensor)
    ? numberIn(value.index?.() ?? null)
    : undefined;
}

function readInt(value: Value): number | undefined {
  const number = numberIn(value);
  return typeof number === "bigint" ? Number(number) : undefined;
}

function readAll<T>(items: Value[] | undefined, read: (item: Value) => T | undefined) {
  const values = items?.map(read);
  return values?.includes(undefined) ? undefined : (values as T[] | undefined);
}

const readTensor = (value: Value) =>
  value instanceof PyTensor && value.library === current.library.name
    ? handleOf(value)
    : current.library.readTensor(value);

/** The items of a sequence, or the rows of a NumPy array. */
const entriesOf = (value: Value) =>
  value instanceof PyTensor && value.library === "numpy" && value.handle.ndim > 0
    ? [...(value.iterate?.() ?? [])]
    : itemsOf(value);

export const READERS: { [Name in keyof Types]: (value: Value) => Types[Name] | undefined } = {
  Tensor: readTensor,
  Tensors: (value) => readAll(entriesOf(value), readTensor),
  Operand: (value) => {
    if (value instanceof TypedNumber && current.library.name === "torch") return value.value;
    return isNumber(value) ? value : readTensor(value);
  },
  Number: numberIn,
  dtype: (value) => current.library.readDType(value),
  int: readInt,
  ints: (value) => readAll(entriesOf(value) ?? [value], readInt),
  axes: (value) => readAll(value instanceof Tuple ? value.items : [value], readInt),
  sizes: (value) => readAll(entriesOf(value), readInt),
  float: (value) => {
    const number = numberIn(value) ?? null;
    return isReal(number) ? Number(number) : undefined;
  },
  bool: (value) => (value === null || numberIn(value) !== undefined ? truth(value) : undefined),
  str: (value) => (typeof value === "string" ? value : undefined),
};

/** Whether the real library is sure to refuse the value too. Of the rest, it may take some. */
function isSurelyWrong(name: string, type: keyof Types, value: Value): boolean {
  const items = itemsOf(value) ?? [value];
  const isTorch = current.library.name === "torch";
  if (type === "dtype") {
    return (
      isTorch || typeName(value) === "torch.dtype" || (items.length > 0 && items.every(isNumber))
    );
  }
  if (type === "str") return isNumber(value);
  if (type === "axes") return true;
  if (type === "int" && name === "axis" && value !== null) return true;
  if (type === "sizes" && isNumber(value)) return true;
  if (type === "int" || type === "ints" || type === "sizes") {
    return items.some((item) => typeof item === "number" || (isTorch && itemsOf(item)));
  }
  if (!isTorch || !["Tensor", "Tensors", "Operand"].includes(type)) return false;
  if (type === "Tensors" && (value instanceof PyTensor || value instanceof PyIterator)) return true;
  return (
    items.every((item) => item === null || isNumber(item) || itemsOf(item) !== undefined) ||
    items.some((item) => item instanceof PyTensor && (item.library === "numpy" || item !== value))
  );
}

/** Values that could be read, but that PyTorch refuses: `x.sum(0, 1)` must not pass for `keepdim`. */
function isRefusedByTorch(name: string, value: Value): boolean {
  if (current.library.name !== "torch") return false;
  if (/^(keepdim|descending|largest|unbiased)$/.test(name))
    return isNumber(value) && typeof value !== "boolean";
  const isOtherSequence =
    value instanceof Range || (value instanceof PyTensor && value.handle.numel > 1);
  return isOtherSequence && /^(size|shape|dims)$/.test(name);
}

/** Reads bound arguments as their parameters' types. */
export function read(name: string, parameters: Parameter[], bound: Value[]): unknown[] | Mismatch {
  const values: unknown[] = [];
  for (const [at, { names, type, takesNone, rest }] of parameters.entries()) {
    let value = bound[at];
    const spread = rest && type !== null ? (value as Value[]) : [];
    const isOneSequence = spread.length === 1 && (type === "ints" || itemsOf(spread[0]));
    if (isOneSequence && !(type === "Tensors" && current.library.name === "numpy"))
      [value] = spread;
    const typed = type === null || (value === null && takesNone) ? value : READERS[type](value);
    const isRefused = type !== null && isRefusedByTorch(names[0], value);
    if ((typed === undefined || isRefused) && type !== null) {
      const given = `'${typeName(value)}'`;
      const wanted = DESCRIPTIONS[isRefused && type === "ints" ? "sizes" : type];
      const wrong = `${name}(): argument '${names[0]}' must be ${wanted}, not ${given}`;
      const lacking = `${name}() with this ${given} as '${names[0]}'`;
      const error =
        isRefused || isSurelyWrong(names[0], type, value)
          ? reworded(typeError(wrong))
          : unsupported(lacking, `Here it must be ${DESCRIPTIONS[type]}.`);
      return new Mismatch(() => error, at + 1);
    }
    values.push(typed);
  }
  return values;
}

const DESCRIPTIONS: Record<keyof Types, string> = {
  Tensor: "a tensor",
  Tensors: "a list or tuple of tensors",
  Operand: "a tensor or a number",
  Number: "a number",
  dtype: "a numeric dtype",
  int: "an integer",
  ints: "integers",
  axes: "an integer or a tuple of integers",
  sizes: "a tuple of integers",
  float: "a real number",
  bool: "True or False",
  str: "a string",
};
