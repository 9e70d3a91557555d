// Writes and rebinds, and the record from which PyTorch's own version check is worked out.

import { current } from "./call.ts";
import * as sw from "./core.ts";
import { notes } from "./notes.ts";
import { session } from "./session.ts";
import { Counter, type PyTensor } from "./tensor.ts";

/** What happened to one storage. Versions are the core's. */
class History {
  /** The counters of the tensors that autograd may have saved, at each version. */
  readonly savers = new Map<number, Set<Counter>>();
  /** The counter of the write that ended each version. */
  readonly writers = new Map<number, Counter>();

  /** Whether PyTorch misses every write to what was saved at `from`. */
  escapes(from: number, to: number): boolean {
    const savers = this.savers.get(from);
    for (let version = from; version < to; version++) {
      const writer = this.writers.get(version);
      if (!writer || !savers || savers.has(writer)) return false;
    }
    return true;
  }
}

class Histories extends Map<number, History> {}

export function historyOf(storageId: number): History {
  const histories = session.state(Histories);
  const history = histories.get(storageId) ?? new History();
  histories.set(storageId, history);
  return history;
}

/** Records that a call which autograd follows has met the tensor. */
export function maybeSaved({ handle, counter }: PyTensor): void {
  const { savers } = historyOf(handle.storage.id);
  savers.set(handle.version, (savers.get(handle.version) ?? new Set()).add(counter));
}

/** The whole storage of a tensor, flat. */
export function wholeStorage(handle: sw.Tensor): sw.Tensor {
  return handle.detach().asStrided([Math.floor(handle.storage.nbytes / handle.itemSize)], [1], 0);
}

/** Gives up a tensor's values, since what is written to it has none. */
export function dropValues(tensor: PyTensor): void {
  const { handle } = tensor;
  if (handle.device === "meta") return;
  const { shape, strides, dtype, offset, isLeaf, requiresGrad } = handle;
  const whole = sw.empty([wholeStorage(handle).numel], { dtype, device: "meta" });
  const leaf = whole.asStrided(shape, strides, offset).detach();
  handle.inplaceAssign(isLeaf ? leaf.requiresGrad_(requiresGrad) : handle.to("meta"));
  tensor.standsIn = true;
}

/** PyTorch's calls that write to an expanded tensor with a warning at most. */
const UNCHECKED = /^(masked_fill|index_fill|index_put|tril|triu)/;

/** Runs `change`, which writes to `part` of `target`, as one write of the real library. */
export function write(target: PyTensor, change: () => unknown, part = target.handle): void {
  // A question about a stand-in's storage would become part of the trace's signature.
  if (session.tracing) return void change();
  const { handle, counter } = target;
  const sources = current.inputs.filter((input) => input !== target);
  target.checkWrite(
    part,
    sources.map((source) => source.handle),
  );
  const history = historyOf(handle.storage.id);
  const before = handle.version;
  try {
    change();
  } catch (error) {
    const overlaps = error instanceof sw.StridewiseError && error.code === "SELF_OVERLAP";
    // PyTorch notices a stride of 0, and nothing else.
    const noticed =
      target.library === "torch" && part.strides.includes(0) && !UNCHECKED.test(current.name);
    if (overlaps && !noticed) session.note(notes.selfOverlap);
    throw error;
  }
  for (let version = before; version < handle.version; version++) {
    history.writers.set(version, counter);
  }
  counter.version++;
  current.written.push(target);
}

/** Runs `change`, whose writes to `handles` PyTorch makes without moving a version. */
export function uncounted<Result>(handles: sw.Tensor[], change: () => Result): Result {
  if (session.tracing) return change();
  const before = handles.map(({ version }) => version);
  const result = change();
  for (const [at, { storage, version }] of handles.entries()) {
    for (let ended = before[at]; ended < version; ended++) {
      historyOf(storage.id).writers.set(ended, new Counter());
    }
  }
  return result;
}

/** Makes the same Python object stand for another layout or storage. */
export function rebind(tensor: PyTensor, other: sw.Tensor): void {
  if (!other.sharesStorage(tensor.handle)) tensor.base = null;
  tensor.handle.inplaceAssign(other);
}

export function samePlace(a: sw.Tensor, b: sw.Tensor): boolean {
  const place = (t: sw.Tensor) => [t.storage.id, t.dtype, t.offset, t.shape, t.strides].join(";");
  return place(a) === place(b);
}
