// Python's operators: each operand's own meaning first, then that of the built-in types.
import { Bytes, Dict, DictView, hashKey, NamedTuple, PySet } from "./containers.ts";
import { typeError } from "./errors.ts";
import { latin1 } from "./format.ts";
import { checkLength, spendOperations } from "./limits.ts";
import { BoundMethod } from "./natives.ts";
import { arithmetic, ORDER, signed } from "./numbers.ts";
import { percentFormat } from "./percent.ts";
import { PyType } from "./types.ts";
import {
  int,
  isReal,
  iterate,
  listOf,
  PyObject,
  Range,
  Slice,
  sequenceOf,
  Tuple,
  truth,
  typeName,
  type Value,
} from "./values.ts";

export const identical = (a: Value, b: Value) => (a instanceof PyType ? a.is(b) : Object.is(a, b));

/** How containers compare their items. */
export const same = (a: Value, b: Value) => Object.is(a, b) || truth(binary("==", a, b));

export function binary(operator: string, a: Value, b: Value): Value {
  if (operator === "is" || operator === "is not") return identical(a, b) === (operator === "is");
  if (operator === "in" || operator === "not in") return contains(b, a) === (operator === "in");
  // A string formats itself, whatever the right operand makes of `%`.
  if (operator === "%" && typeof a === "string") return percentFormat(a, b);
  let result = a instanceof PyObject ? a.binary?.(operator, b, false) : undefined;
  if (result === undefined && b instanceof PyObject) result = b.binary?.(operator, a, true);
  if (result === undefined) result = arithmetic(operator, a, b) ?? onContainers(operator, a, b);
  if (result !== undefined) return result;

  const [left, right] = [typeName(a), typeName(b)];
  if (operator in ORDER) {
    throw typeError(`'${operator}' not supported between instances of '${left}' and '${right}'`);
  }
  if (operator === "+" && /^(str|list|tuple)$/.test(left)) {
    throw typeError(`can only concatenate ${left} (not "${right}") to ${left}`);
  }
  throw typeError(`unsupported operand type(s) for ${operator}: '${left}' and '${right}'`);
}

function onContainers(operator: string, a: Value, b: Value): Value | undefined {
  spendOperations();
  const [x, y] = [asSet(a), asSet(b)];
  if (x && y) return onSets(operator, x, y);
  if (operator === "==" || operator === "!=") return equal(a, b) === (operator === "==");
  if (operator in ORDER) return compare(operator, a, b);
  if (operator === "+") return concatenate(a, b);
  if (operator === "*") return repeat(a, b) ?? repeat(b, a);
  if (operator !== "|" || !(a instanceof Dict && b instanceof Dict)) return undefined;
  return new Dict([...a.pairs(), ...b.pairs()], a.typeName);
}

function asSet(value: Value): PySet | undefined {
  if (value instanceof DictView && value.part === "keys") return new PySet(value.iterate());
  return value instanceof PySet ? value : undefined;
}

function onSets(operator: string, a: PySet, b: PySet): Value | undefined {
  const only = (set: PySet, other: PySet) => set.iterate().filter((item) => !other.contains(item));
  if (operator in ORDER) {
    const [extra, lacking] = [only(a, b).length, only(b, a).length];
    return extra > 0 && lacking > 0 ? operator === "!=" : ORDER[operator](extra, lacking);
  }
  const results: Record<string, () => Value[]> = {
    "|": () => [...a.iterate(), ...b.iterate()],
    "&": () => a.iterate().filter(b.contains),
    "-": () => only(a, b),
    "^": () => [...only(a, b), ...only(b, a)],
  };
  return operator in results ? new PySet(results[operator](), a.typeName) : undefined;
}

/** The items of two lists, or of two tuples. */
function alike(a: Value, b: Value): [Value[], Value[]] | undefined {
  const [x, y] = [sequenceOf(a), sequenceOf(b)];
  return x && y && Array.isArray(a) === Array.isArray(b) ? [x, y] : undefined;
}

function compare(operator: string, a: Value, b: Value): Value | undefined {
  if (typeof a === "string" && typeof b === "string") return ORDER[operator](a, b);
  const [x, y] = alike(a, b) ?? [];
  if (!x || !y) return undefined;
  const at = x.findIndex((item, i) => i < y.length && !same(item, y[i]));
  return at < 0 ? ORDER[operator](x.length, y.length) : binary(operator, x[at], y[at]);
}

function equal(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (a instanceof Dict && b instanceof Dict) {
    const matches = ([key, value]: Value[]) => b.has(key) && same(value, b.get(key) ?? null);
    return a.length() === b.length() && a.pairs().every(matches);
  }
  if (a instanceof Bytes && b instanceof Bytes) return String(a.data) === String(b.data);
  if ([Range, Slice, BoundMethod].some((kind) => a instanceof kind && b instanceof kind)) {
    return hashKey(a) === hashKey(b);
  }
  const [x, y] = alike(a, b) ?? [];
  return Boolean(x && y && x.length === y.length && x.every((item, i) => same(item, y[i])));
}

export function includes(items: Iterable<Value>, wanted: Value): boolean {
  for (const item of items) {
    spendOperations();
    if (same(item, wanted)) return true;
  }
  return false;
}

export function contains(container: Value, item: Value): boolean {
  if (container instanceof PyObject && container.contains) return container.contains(item);
  if (container instanceof DictView && container.part === "keys") return container.dict.has(item);
  if (container instanceof Bytes && item instanceof Bytes) {
    return latin1(container.data).includes(latin1(item.data));
  }
  if (typeof container !== "string") return includes(iterate(container), item);
  if (typeof item === "string") return container.includes(item);
  throw typeError(`'in <string>' requires string as left operand, not ${typeName(item)}`);
}

/** A list, tuple, string or bytes of `like`'s kind. */
export function sameKind(like: Value, items: Value[]): Value {
  checkLength(items.length);
  spendOperations(items.length);
  if (typeof like === "string") return items.join("");
  if (like instanceof Bytes) return new Bytes(Uint8Array.from(items, Number), like.typeName);
  if (like instanceof NamedTuple) return new Tuple(items);
  return like instanceof Tuple ? new Tuple(items, like.typeName) : items;
}

function concatenate(a: Value, b: Value): Value | undefined {
  if (typeof a === "string" && typeof b === "string") {
    checkLength(a.length + b.length);
    return a + b;
  }
  const [x, y] =
    a instanceof Bytes && b instanceof Bytes ? [a, b].map(listOf) : (alike(a, b) ?? []);
  // A tuple and a torch.Size give a torch.Size, in either order.
  return x && sameKind(typeName(a) === "tuple" ? b : a, x.concat(y ?? []));
}

function repeat(value: Value, times: Value): Value | undefined {
  const items =
    value instanceof Bytes ? listOf(value) : typeof value === "string" ? value : sequenceOf(value);
  if (items === undefined) return undefined;
  if (
    typeof times === "number" ||
    !(isReal(times) || (times instanceof PyObject && times.scalar))
  ) {
    throw typeError(`can't multiply sequence by non-int of type '${typeName(times)}'`);
  }
  const count = items.length > 0 ? Math.max(0, int(times)) : 0;
  checkLength(items.length * count);
  if (typeof items === "string") return items.repeat(count);
  return sameKind(
    value,
    Array.from({ length: items.length * count }, (_, i) => items[i % items.length]),
  );
}

/** The operator is "not", "+", "-", "~" or "abs". */
export function unary(operator: string, value: Value): Value {
  if (operator === "not") return !truth(value);
  const result =
    value instanceof PyObject && value.unary ? value.unary(operator) : signed(operator, value);
  if (result !== undefined) return result;
  const what = operator === "abs" ? "abs()" : `unary ${operator}`;
  throw typeError(`bad operand type for ${what}: '${typeName(value)}'`);
}

/** `target op= other`: what can change does so in place, and anything else is rebuilt. */
export function update(operator: string, target: Value, other: Value): Value {
  const own = target instanceof PyObject ? target.update?.(operator, other) : undefined;
  if (own !== undefined) return own;
  if (Array.isArray(target) && operator === "+") {
    extend(target, other);
    return target;
  }
  const result = binary(operator, target, other);
  if (Array.isArray(target) && Array.isArray(result))
    replaceItems(target, 0, target.length, result);
  else if (target instanceof Dict && result instanceof Dict) {
    target.clear();
    for (const [key, value] of result.pairs()) target.set(key, value);
  } else if (target instanceof PySet && target.typeName === "set") {
    target.clear();
    for (const item of iterate(result)) target.add(item);
  } else return result;
  return target;
}

export function extend(list: Value[], items: Value): void {
  for (const item of listOf(items)) checkLength(list.push(item));
}

/** As `splice`, which cannot take a long list as its arguments. */
export function replaceItems(list: Value[], start: number, count: number, items: Value[]): void {
  extend(list, items.concat(list.splice(start).slice(count)));
}
