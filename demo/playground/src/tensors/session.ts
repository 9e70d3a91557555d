// What the tensors of one run share: the core, the budget, and the record of the current statement.

import type { CopyPlan, DType, Layout, Tensor, ViewExplanation } from "stridewise";
import * as stridewise from "stridewise";
import { PyError } from "../python/errors.ts";
import { limits, overLimit } from "../python/limits.ts";
import type { LibraryName } from "./dtypes.ts";
import { type Library, PyTensor } from "./tensor.ts";

export type Core = typeof stridewise;

/** A layout on a storage. */
export interface Placement extends Layout {
  dtype: DType;
  /** The storage's number in this run, from 1. */
  storage: number;
  library: LibraryName;
}

export interface Copy {
  source: Placement;
  /** Null for a gather, whose reads follow an index and no strides. */
  plan: CopyPlan | null;
  /** The slots that a gather read. */
  gathered?: number[];
}

/** A refusal that the page can draw. */
export type Trouble =
  | { kind: "view"; tensor: PyTensor; explanation: ViewExplanation }
  | { kind: "bounds"; tensor: PyTensor; layout: Layout }
  | { kind: "version"; error: stridewise.StridewiseError; root: Tensor; gradient: Tensor | null };

export class Effects {
  readonly notes = new Set<string>();
  readonly writes: Placement[] = [];
  allocated = 0;
  copy: Copy | null = null;
  rebound = false;
  ranBackward = false;
  trouble: Trouble | null = null;

  /** Storages with numbers above `lastOldStorage` were made by this statement. */
  constructor(readonly lastOldStorage: number) {}

  /** Adds what a statement did inside a function that this one called. */
  including(inner: Effects): this {
    this.allocated += inner.allocated;
    this.writes.push(...inner.writes);
    this.copy = inner.copy ?? this.copy;
    return this;
  }
}

export class Session {
  /** Every handle that the script has and that is not yet freed, oldest first. */
  readonly live = new Set<PyTensor>();
  /** Storage numbers by the core's ids, which differ from run to run. */
  readonly storageNumbers = new Map<number, number>();
  /** What else must be freed when the run ends. */
  readonly disposables: { dispose(): void }[] = [];
  effects = new Effects(0);
  tensorsMade = 0;
  gradEnabled = true;
  /** While a function is traced, its tensors are stand-ins that have no place on the page. */
  tracing = false;
  private elements = 0;

  constructor(
    readonly sw: Core,
    readonly libraries: Record<LibraryName, Library>,
    /** Reads a file that the user has dropped on the page. */
    readonly load: (name: string) => Tensor,
  ) {}

  /** Gives a handle to the script. */
  adopt(handle: Tensor, library: LibraryName): PyTensor {
    if (this.live.size >= limits.liveTensors) {
      throw overLimit(limits.liveTensors, "tensors at once", "Keep fewer in lists.");
    }
    const tensor = new PyTensor(this, this.libraries[library], this.sw.keep(handle));
    this.live.add(tensor);
    if (!this.tracing) this.storageOf(handle);
    return tensor;
  }

  /** Numbers a storage, and charges its bytes to the statement that first shows it. */
  storageOf({ storage }: Tensor): number {
    const known = this.storageNumbers.get(storage.id);
    if (known) return known;
    this.storageNumbers.set(storage.id, this.storageNumbers.size + 1);
    if (storage.device !== "meta") this.effects.allocated += storage.nbytes;
    return this.storageNumbers.size;
  }

  place(handle: Tensor, library: LibraryName): Placement {
    const { shape, strides, offset, dtype } = handle;
    return { shape, strides, offset, dtype, library, storage: this.storageOf(handle) };
  }

  note(text: string): void {
    this.effects.notes.add(text);
  }

  spend(elements: number): void {
    this.elements += elements;
    if (this.elements > limits.elements) {
      throw overLimit(limits.elements, "tensor elements of work", "Use smaller tensors.");
    }
  }

  /** Charges for one pass over each tensor, before the pass is made. */
  visit(...handles: Tensor[]): void {
    for (const handle of handles) if (handle.device !== "meta") this.spend(handle.numel);
  }

  /** Runs calls into the core: frees their temporaries, and raises their errors as Python's. */
  guard<T>(library: LibraryName, run: () => T): T {
    try {
      return stridewise.scope(() => {
        const result = run();
        return () => result;
      })();
    } catch (error) {
      throw error instanceof stridewise.StridewiseError ? pythonError(error, library) : error;
    }
  }
}

function pythonError({ code, message }: stridewise.StridewiseError, library: LibraryName): PyError {
  if (code === "OUT_OF_MEMORY") {
    const advice = 'Use smaller tensors, or device="meta" for layouts without data.';
    return overLimit(limits.tensorBytes / 2 ** 20, "MiB of tensors", advice);
  }
  const inPython = message
    .replaceAll("noGrad()", "torch.no_grad()")
    .replace(/\b[a-z]+[A-Z]\w*/g, (name) => name.replace(/[A-Z]/g, "_$&").toLowerCase());
  const numpyType = code === "DTYPE" ? "TypeError" : "ValueError";
  const type = code === "INDEX" ? "IndexError" : library === "torch" ? "RuntimeError" : numpyType;
  return new PyError(type, inPython);
}
