// Attributes and items: `a.b` and `a[b]`, with the methods of lists, strings and dicts.
import { indexError, PyError, typeError, unsupported, valueError } from "./errors.ts";
import { format, joined, repr } from "./format.ts";
import { checkLength } from "./limits.ts";
import { boundMethod, methodsOf, Native } from "./natives.ts";
import { binary, extend, sameKind } from "./operators.ts";
import {
  Dict,
  int,
  intOr,
  isReal,
  type Keywords,
  listOf,
  PyObject,
  Range,
  Slice,
  sequenceOf,
  Tuple,
  text,
  truth,
  typeName,
  type Value,
} from "./values.ts";

function find(items: Value[], wanted: Value): bigint {
  const at = listOf(items).findIndex((item) => truth(binary("==", item, wanted)));
  if (at < 0) throw valueError(`${repr(wanted)} is not in the sequence`);
  return BigInt(at);
}

const listMethods = methodsOf<Value[]>({
  "append(item)": (list, item) => void checkLength(list.push(item)),
  "extend(items)": (list, items) => void extend(list, items),
  "insert(index, item)": (list, at, item) => void list.splice(int(at), 0, item),
  "pop(index?)": (list, at) => list.splice(position(intOr(at, -1), list.length), 1)[0],
  "copy()": listOf,
  "index(item)": find,
});

const tupleMethods = methodsOf<Tuple>({
  "index(item)": (tuple, item) => find(tuple.items, item),
  "numel()": (tuple) => tuple.items.reduce((a, b) => binary("*", a, b), 1n),
});

const stringMethods = methodsOf<string>({
  "join(items)": (separator, items) => joined(listOf(items), text, separator),
  "split(sep?)": (whole, sep) =>
    sep === null ? whole.trim().split(/\s+/) : whole.split(text(sep)),
  "splitlines()": (whole) => whole.split("\n"),
  "strip()": (whole) => whole.trim(),
  "upper()": (whole) => whole.toUpperCase(),
  "lower()": (whole) => whole.toLowerCase(),
  "startswith(prefix)": (whole, prefix) => whole.startsWith(text(prefix)),
});

const dictMethods = methodsOf<Dict>({
  "keys()": listOf,
  "values()": (dict) => [...dict.entries.values()].map(([, value]) => value),
  "items()": (dict) => [...dict.entries.values()].map((entry) => new Tuple([...entry])),
  "get(key, default?)": (dict, key, otherwise) => dict.entries.get(repr(key))?.[1] ?? otherwise,
});

function formatFields(template: string, args: Value[], keywords: Keywords): string {
  let next = 0;
  const fill = (piece: string) => {
    const field = piece.match(/^\{(\w*)(?::(.*))?\}$/);
    if (!field) return piece.replace(/^([{}])\1$/, "$1");
    const value = keywords.has(field[1])
      ? keywords.get(field[1])
      : args[Number(field[1] || next++)];
    if (value === undefined) throw indexError(`format() has no argument for ${piece}`);
    return format(value, field[2] ?? "");
  };
  return joined(template.split(/(\{\{|\}\}|\{[^{}]*\})/), fill, "");
}

function memberOf(value: Value, name: string): Value | undefined {
  if (Array.isArray(value)) return boundMethod(listMethods, value, name);
  if (value instanceof Tuple)
    return value.attribute?.(name) ?? boundMethod(tupleMethods, value, name);
  if (value instanceof Dict) return boundMethod(dictMethods, value, name);
  if (value instanceof PyObject) return value.attribute?.(name);
  // NumPy's scalars are plain numbers here, and scripts call item() on them.
  if (isReal(value)) return name === "item" ? new Native(name, () => value) : undefined;
  if (value === null) throw new PyError("AttributeError", `None has no attribute '${name}'`);
  if (name === "format") return new Native(name, (...args) => formatFields(value, ...args));
  return boundMethod(stringMethods, value, name);
}

export function attribute(value: Value, name: string): Value {
  const member = memberOf(value, name);
  if (member === undefined) throw unsupported(`${typeName(value)}.${name}`);
  return member;
}

export function setAttribute(target: Value, name: string, value: Value): void {
  if (target instanceof PyObject && target.setAttribute) target.setAttribute(name, value);
  else throw unsupported(`assignment to ${typeName(target)}.${name}`);
}

function position(index: number, length: number): number {
  if (index < -length || index >= length) {
    throw indexError(`index ${index} is out of range for ${length} items`);
  }
  return index < 0 ? index + length : index;
}

function sliced(items: Value[], { bounds: [start, stop, stride] }: Slice): Value[] {
  const step = intOr(stride, 1);
  if (step === 0) throw valueError("slice step cannot be zero");
  const [low, high] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const clamped = (bound: Value, otherwise: number) => {
    if (bound === null) return otherwise;
    return Math.max(low, Math.min(high, int(bound) + (int(bound) < 0 ? items.length : 0)));
  };
  const [first, last] = step > 0 ? [low, high] : [high, low];
  const range = new Range(clamped(start, first), clamped(stop, last), step);
  return listOf(range).map((at) => items[Number(at)]);
}

export function item(container: Value, key: Value): Value {
  if (container instanceof PyObject && container.item) return container.item(key);
  if (container instanceof Dict) {
    const entry = container.entries.get(repr(key));
    if (!entry) throw new PyError("KeyError", repr(key));
    return entry[1];
  }
  const listable = typeof container === "string" || container instanceof Range;
  const items = listable ? listOf(container) : sequenceOf(container);
  if (!items) throw typeError(`'${typeName(container)}' object is not subscriptable`);
  if (!(key instanceof Slice)) return items[position(int(key), items.length)];
  const part = sliced(items, key);
  return typeof container === "string" ? part.join("") : sameKind(container, part);
}

export function setItem(container: Value, key: Value, value: Value): void {
  if (container instanceof PyObject && container.setItem) container.setItem(key, value);
  else if (container instanceof Dict) container.entries.set(repr(key), [key, value]);
  else if (!Array.isArray(container)) {
    throw typeError(`'${typeName(container)}' object does not support item assignment`);
  } else if (key instanceof Slice) throw unsupported("assignment to a slice of a Python list");
  else container[position(int(key), container.length)] = value;
}
