// Attributes: `a.b`, `a.b = c` and `del a.b`.
import { Bytes, Dict, PySet } from "./containers.ts";
import { attributeError, Halt, suggestion, unsupported } from "./errors.ts";
import { unless } from "./instance.ts";
import { bytesMethods } from "./methods/bytes.ts";
import { dictMethods } from "./methods/dicts.ts";
import { listMethods, sequenceMethods, sizeMethods, sliceMethods } from "./methods/lists.ts";
import { numberMember } from "./methods/numbers.ts";
import { protocolMethod } from "./methods/protocols.ts";
import { frozenSetMethods, setMethods } from "./methods/sets.ts";
import { stringMethods } from "./methods/strings.ts";
import { boundMethod, call, type Method } from "./natives.ts";
import { PyType, typeOf } from "./types.ts";
import { type Keywords, PyObject, Range, Slice, Tuple, typeName, type Value } from "./values.ts";

export { deleteItem, item, setItem } from "./items.ts";

/** The methods of a value of a built-in type. Each table takes the values that it is chosen for. */
function methodsFor(value: Value): Map<string, Method<never>> {
  if (typeof value === "string") return stringMethods;
  if (Array.isArray(value)) return listMethods;
  if (value instanceof Dict) return dictMethods;
  if (value instanceof PySet) return value.typeName === "set" ? setMethods : frozenSetMethods;
  if (value instanceof Slice) return sliceMethods;
  if (value instanceof Bytes) return bytesMethods;
  if (typeName(value) === "torch.Size") return sizeMethods;
  return value instanceof Tuple || value instanceof Range ? sequenceMethods : new Map();
}

/** The types whose every everyday member is here, so that any other name is the script's mistake. */
const COMPLETE =
  /^(NoneType|bool|int|float|str|list|tuple|range|dict|set|frozenset|_SingleProcessDataLoaderIter|collections\.OrderedDict|torch\.Size|torch\.return_types\.\w+)$/;
const RARE =
  /^(__.*|format_map|maketrans|translate|isprintable|expandtabs|hex|fromhex|as_integer_ratio|numerator|denominator|from_bytes|fromkeys)$/;

export function attribute(value: Value, name: string): Value {
  if (name === "__class__") return typeOf(value);
  const own = value instanceof PyObject ? value.attribute?.(name) : undefined;
  if (own !== undefined) return own;
  const methods = methodsFor(value);
  const member =
    boundMethod(methods, value as never, name) ??
    numberMember(value, name) ??
    protocolMethod(value, name);
  if (member !== undefined) return member;
  const advice = suggestion(name, methods.keys());
  const kind = value instanceof PyType ? value.name : typeName(value);
  if (value instanceof PyType || !COMPLETE.test(kind) || RARE.test(name))
    throw unsupported(`${kind}.${name}`, advice);
  throw attributeError(`'${kind}' object has no attribute '${name}'`, advice);
}

/** Undefined if there is no such attribute, in Python or here. `onLacked` hears of the second. */
export function optionalAttribute(
  value: Value,
  name: string,
  onLacked?: () => void,
): Value | undefined {
  try {
    return unless("AttributeError", () => attribute(value, name));
  } catch (error) {
    // An error that has a line comes from inside a property, and is about something else.
    if (!(error instanceof Halt && error.type === "Unsupported" && error.line === 0)) throw error;
    onLacked?.();
    return undefined;
  }
}

export const callMethod = (value: Value, name: string, args: Value[] = [], keywords?: Keywords) =>
  call(attribute(value, name), args, keywords);

function unchangeable(target: Value, name: string) {
  const kind = typeName(target);
  if (target instanceof Tuple && target.attribute?.(name) !== undefined)
    return attributeError("can't set attribute");
  if (COMPLETE.test(kind)) return attributeError(`'${kind}' object has no attribute '${name}'`);
  return unsupported(`a change to ${kind}.${name}`);
}

export function setAttribute(target: Value, name: string, value: Value): void {
  if (!(target instanceof PyObject && target.setAttribute)) throw unchangeable(target, name);
  target.setAttribute(name, value);
}

export function deleteAttribute(target: Value, name: string): void {
  if (!(target instanceof PyObject && target.deleteAttribute)) throw unchangeable(target, name);
  target.deleteAttribute(name);
}
