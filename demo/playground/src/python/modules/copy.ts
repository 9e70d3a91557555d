import { Bytes, Dict, NamedTuple, PySet } from "../containers.ts";
import { unsupported } from "../errors.ts";
import { Instance } from "../instance.ts";
import { spendOperations } from "../limits.ts";
import { callMethod } from "../members.ts";
import { BoundMethod, call, functions, Module } from "../natives.ts";
import { Token, Tuple, type Value } from "../values.ts";

/** The kinds of object that cannot change, and so are their own copies. */
const UNCHANGING =
  /^(type|function|builtin_function_or_method|module|range|slice|complex|bytes|frozenset|property)$|dtype$/;

/** `copies` holds what has been copied so far, or is null for a shallow copy. */
function copyOf(value: Value, copies: Map<Value, Value> | null): Value {
  if (!(value instanceof Object)) return value;
  spendOperations();
  const known = copies?.get(value);
  if (known !== undefined) return known;
  const part = (inner: Value) => (copies ? copyOf(inner, copies) : inner);
  // A copy is remembered before it is filled, since its parts may lead back to it.
  const remembered = <Copy extends Value>(copy: Copy): Copy => {
    copies?.set(value, copy);
    return copy;
  };

  if (Array.isArray(value)) {
    const list = remembered<Value[]>([]);
    for (const item of value) list.push(part(item));
    return list;
  }
  const own = value instanceof Instance && value.special(copies ? "__deepcopy__" : "__copy__");
  if (own) return remembered(call(own, copies ? [new Dict()] : []));
  if (value.copy) return remembered(value.copy(copies && part));
  if (value instanceof Instance) {
    const instance = remembered(value.type.allocate());
    for (const [name, field] of value.fields) instance.fields.set(name, part(field));
    if (value.builtin)
      callMethod(instance.builtin ?? null, Array.isArray(value.builtin) ? "extend" : "update", [
        part(value.builtin),
      ]);
    return instance;
  }
  if (value instanceof Dict) {
    const dict = remembered(value.emptied());
    for (const [key, item] of value.pairs()) dict.set(part(key), part(item));
    return dict;
  }
  if (value instanceof BoundMethod) return new BoundMethod(value.method, part(value.receiver));
  if (value instanceof NamedTuple)
    return new NamedTuple(value.typeName, value.fields, value.items.map(part), value.type);
  if (value instanceof Tuple)
    return copies ? new Tuple(value.items.map(part), value.typeName) : value;
  if (value instanceof Token || UNCHANGING.test(value.typeName)) return value;
  if (value instanceof PySet) return remembered(new PySet(value.iterate().map(part)));
  if (value instanceof Bytes) return remembered(new Bytes(value.data.slice(), value.typeName));
  throw unsupported(`a copy of ${value.typeName}`);
}

export const deepCopy = (value: Value) => copyOf(value, new Map());

export const copy = new Module(
  "copy",
  functions({ "copy(x)": (value) => copyOf(value, null), "deepcopy(x, memo?)": deepCopy }),
);
