// Finds the tensors that a step shows, and frees those that the script can no longer reach.
import type { Shown } from "stridewise/draw";
import type { Session } from "../libraries/common/session.ts";
import { PyTensor } from "../libraries/common/tensor.ts";
import { partsOf } from "../libraries/torch/nn.ts";
import type { Scope } from "../python/scope.ts";
import { PyObject, sequenceOf, type Value } from "../python/values.ts";

const MAX_SHOWN = 40;
const MAX_ITEMS = 8;

export interface Named {
  name: string;
  tensor: PyTensor;
  role: NonNullable<Shown["role"]>;
}

/** A tensor, those inside a layer or an object, or the first few tensors in a list or tuple. */
export function namedIn(
  name: string,
  value: Value,
  role: Named["role"],
  seen?: Set<Value>,
): Named[] {
  if (value instanceof PyTensor) return [{ name, tensor: value, role }];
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
  const reached = new Set<Value>(roots);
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
