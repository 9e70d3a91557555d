// Finds the tensors that a step shows, and reads their state from the core.
import { scope as freeing, type Tensor } from "stridewise";
import type { Scope } from "../python/scope.ts";
import { PyObject, sequenceOf, type Value } from "../python/values.ts";
import { partsOf } from "../tensors/layers.ts";
import type { Session } from "../tensors/session.ts";
import { PyTensor } from "../tensors/tensor.ts";
import type { Contents, StorageState, TensorState } from "./model.ts";

const MAX_SHOWN = 40;
const MAX_ITEMS = 8;

export interface Named {
  name: string;
  tensor: PyTensor;
  role: TensorState["role"];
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

export function tensorState({ name, role, tensor }: Named): TensorState {
  const { requiresGrad, gradFn } = tensor.handle;
  const contiguous = tensor.handle.isContiguous();
  return { ...tensor.placement, name, role, contiguous, requiresGrad, gradFn };
}

export function storageStates(session: Session, shown: Named[]): StorageState[] {
  const states = new Map<number, StorageState>();
  for (const { tensor } of shown) {
    const number = session.storageOf(tensor.handle);
    if (states.has(number)) continue;
    const { nbytes, version, device } = tensor.handle.storage;
    states.set(number, { number, nbytes, version, meta: device === "meta" });
  }
  return [...states.values()];
}

/** The whole storage of `handle`, as one flat tensor of its dtype. */
function wholeStorage(handle: Tensor): Tensor {
  return handle.detach().asStrided([Math.floor(handle.storage.nbytes / handle.itemSize)], [1], 0);
}

export function readContents(session: Session, shown: Named[]): Contents {
  const contents: Contents = new Map();
  freeing(() => {
    for (const { handle } of shown.map(({ tensor }) => tensor)) {
      if (handle.disposed || handle.device === "meta") continue;
      const arrays = contents.get(session.storageOf(handle)) ?? {};
      contents.set(session.storageOf(handle), arrays);
      arrays[handle.dtype] ??= wholeStorage(handle).toTypedArray();
      if (Object.keys(arrays).length > 1) arrays.uint8 ??= wholeStorage(handle).toBytes();
    }
  });
  return contents;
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
