// Special methods called by name, as in `x.__len__()`, on values that are no script's objects.
import { Bytes, Dict, iteratorOf, PyIterator } from "../containers.ts";
import { format, repr, str } from "../format.ts";
import { item, setItem } from "../items.ts";
import { nextOf } from "../iteration.ts";
import { boundMethod, methodsOf } from "../natives.ts";
import { contains } from "../operators.ts";
import { lengthOf, PyObject, Range, Tuple, text, type Value } from "../values.ts";

const protocolMethods = methodsOf<Value>({
  "__len__()": (self) => BigInt(lengthOf(self)),
  "__getitem__(key)": item,
  "__setitem__(key, value)": (self, key, value) => void setItem(self, key, value),
  "__contains__(item)": contains,
  "__iter__()": iteratorOf,
  "__next__()": (self) => nextOf(self),
  "__repr__()": repr,
  "__str__()": str,
  "__format__(spec)": (self, spec) => format(self, text(spec)),
});

/** Whether a value has one of these methods, which scripts ask with `hasattr`. */
function offers(value: Value, name: string): boolean {
  if (/^__(repr|str|format)__$/.test(name)) return true;
  if (Array.isArray(value)) return name !== "__next__";
  if (typeof value === "string") return name !== "__next__" && name !== "__setitem__";
  if (!(value instanceof PyObject)) return false;
  if (name === "__next__") return value instanceof PyIterator;
  if (name === "__len__") return "length" in value;
  if (name === "__setitem__") return "setItem" in value || value instanceof Dict;
  if (name !== "__getitem__") return "iterate" in value;
  return "item" in value || [Bytes, Dict, Range, Tuple].some((kind) => value instanceof kind);
}

export function protocolMethod(value: Value, name: string): Value | undefined {
  if (name === "__call__") return value instanceof PyObject && value.call ? value : undefined;
  return offers(value, name) ? boundMethod(protocolMethods, value, name) : undefined;
}
