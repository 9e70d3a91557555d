// Finds the tensors that a step shows, and frees those that the script can no longer reach.

import type { Shown } from "stridewise/draw";
import type { Session } from "../libraries/common/session.ts";
import { PyTensor } from "../libraries/common/tensor.ts";
import { UnreadObject } from "../libraries/torch/files.ts";
import { partsOf } from "../libraries/torch/nn/index.ts";
import { Dict } from "../python/containers.ts";
import type { Scope } from "../python/scope.ts";
import { builtinOf, PyObject, sequenceOf, type Value } from "../python/values.ts";

const MAX_SHOWN = 40;
const MAX_ITEMS = 8;
const MAX_ENTRIES = 16;
/** How many of a dict's entries are looked at, those of the dicts inside it included. */
const MAX_SEARCHED = 200;

export interface Named {
  name: string;
  tensor: PyTensor;
  role: NonNullable<Shown["role"]>;
}

/** The first tensors of a dict such as a checkpoint, in the dicts and lists inside it too. */
function entriesOf(name: string, dict: Dict | UnreadObject, role: Named["role"]): Named[] {
  const found: Named[] = [];
  let searched = 0;
  const search = (path: string, value: Value): void => {
    if (value instanceof PyTensor) found.push({ name: path, tensor: value, role });
    if (value instanceof UnreadObject) {
      for (const [inner, tensor] of value.tensors)
        if (found.length < MAX_ENTRIES) search(path + inner, tensor);
    }
    const items = sequenceOf(value)?.slice(0, MAX_ITEMS);
    for (const [key, item] of value instanceof Dict
      ? value.livePairs()
      : (items?.entries() ?? [])) {
      if (found.length === MAX_ENTRIES || ++searched > MAX_SEARCHED) return;
      if (typeof key !== "object")
        search(`${path}[${typeof key === "string" ? `'${key}'` : key}]`, item);
    }
  };
  search(name, dict);
  return found;
}

/** A tensor, those inside a layer or an object, or the first few tensors in a container. */
export function namedIn(
  name: string,
  value: Value,
  role: Named["role"],
  seen?: Set<Value>,
): Named[] {
  if (value instanceof PyTensor) return [{ name, tensor: value, role }];
  const plain = builtinOf(value);
  if (plain instanceof Dict || plain instanceof UnreadObject)
    return entriesOf(name, plain, role === "result" ? role : "part");
  const parts = partsOf(value, seen);
  if (parts.length > 0)
    return parts.map(([path, tensor]) => ({ name: name + path, tensor, role: "part" }));
  return (sequenceOf(value)?.slice(0, MAX_ITEMS) ?? []).flatMap((tensor, at) =>
    tensor instanceof PyTensor
      ? [{ name: `${name}[${at}]`, tensor, role: role === "result" ? role : "part" }]
      : [],
  );
}

/** The tensors that have a name in `scope`, and their gradients. */
export function namedTensors(scope: Scope): Named[] {
  const variables = new Map(scope.chain.slice(1).flatMap(({ variables }) => [...variables]));
  // Inside a method, `self` would show its tensors a second time.
  const seen = new Set<Value>();
  const named = [...variables].flatMap(([name, value]) => namedIn(name, value, "variable", seen));
  return named.slice(-MAX_SHOWN).flatMap((entry): Named[] => {
    const tensor = entry.tensor.shownGradient?.();
    return tensor ? [entry, { name: `${entry.name}.grad`, tensor, role: "part" }] : [entry];
  });
}

/** Frees each tensor made since `firstSerial` that no root leads to, as Python's counts would. */
export function freeUnreachable(session: Session, roots: Value[], firstSerial: number): void {
  const reached = new Set<Value>([...roots, ...session.held.values()]);
  for (const value of reached) {
    const children = value instanceof PyObject ? value.children?.() : Array.isArray(value) && value;
    for (const child of children || []) {
      if (typeof child === "object") reached.add(child);
    }
  }
  for (const tensor of session.live) {
    if (tensor.serial >= firstSerial && !reached.has(tensor)) session.release(tensor);
  }
}
