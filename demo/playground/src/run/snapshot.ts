// Finds the tensors that a step shows, and frees those that the script can no longer reach.
import type { Shown } from "stridewise/draw";
import type { Scope } from "../python/scope.ts";
import { PyObject, sequenceOf, type Value } from "../python/values.ts";
import { partsOf } from "../tensors/layers.ts";
import type { Session } from "../tensors/session.ts";
import { PyTensor } from "../tensors/tensor.ts";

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
export function namedTensors(session: Session, scope: Scope): Named[] {
  const variables = new Map(scope.chain.slice(1).flatMap(({ variables }) => [...variables]));
  // Inside a method, `self` would show its tensors a second time.
  const seen = new Set<Value>();
  const named = [...variables].flatMap(([name, value]) => namedIn(name, value, "variable", seen));
  return named.slice(-MAX_SHOWN).flatMap((entry): Named[] => {
    const grad = entry.tensor.handle.requiresGrad && entry.tensor.handle.grad;
    if (!grad) return [entry];
    return [
      entry,
      { name: `${entry.name}.grad`, tensor: session.adopt(grad, "torch"), role: "part" },
    ];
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
    if (tensor.serial < firstSerial || reached.has(tensor)) continue;
    tensor.handle.dispose();
    session.live.delete(tensor);
  }
}
