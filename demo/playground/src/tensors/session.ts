// What the tensors of one run share: the core, the budget, and the record of the current statement.

import type { CopyPlan, DType, Layout, Tensor, ViewExplanation } from "stridewise";
import * as stridewise from "stridewise";
import { PyError } from "../python/errors.ts";
import { limits, overLimit } from "../python/limits.ts";
import { differences } from "./differences.ts";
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

  constructor(private readonly lastOldStorageId: number) {}

  /** Whether this statement made the tensor's storage. */
  madeStorageOf(handle: Tensor): boolean {
    return handle.storage.id > this.lastOldStorageId;
  }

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
  private readonly charged = new Set<number>();
  private lastStorageId = 0;
  private notedRandom = false;
  private readonly bytesBefore = stridewise.memory().bytes;

  constructor(
    readonly sw: Core,
    readonly libraries: Record<LibraryName, Library>,
    /** Reads a file that the user has dropped on the page. */
    readonly load: (name: string) => Tensor,
  ) {}

  /** Gives a handle to the script. */
  adopt(handle: Tensor, library: LibraryName): PyTensor {
    const tensor = new PyTensor(this, this.libraries[library], handle);
    if (this.tracing) return tensor;
    this.sw.keep(handle);
    this.live.add(tensor);
    this.charge(handle);
    return tensor;
  }

  /** Charges a storage's bytes to the statement that first has it. */
  private charge({ storage: { id, device, nbytes } }: Tensor): void {
    if (this.charged.has(id)) return;
    this.charged.add(id);
    this.lastStorageId = Math.max(this.lastStorageId, id);
    if (device !== "meta") this.effects.allocated += nbytes;
  }

  get liveBytes(): number {
    return stridewise.memory().bytes - this.bytesBefore;
  }

  /** The core's cap stops an allocation before it is made. It counts gaps too, so it has slack. */
  capMemory(): void {
    stridewise.setMemoryLimit(this.bytesBefore + 2 * limits.tensorBytes);
  }

  freshEffects = () => new Effects(this.lastStorageId);

  /** Storages are numbered as the page first needs them, so temporaries leave no gaps. */
  storageOf({ storage: { id } }: Tensor): number {
    const number = this.storageNumbers.get(id) ?? this.storageNumbers.size + 1;
    this.storageNumbers.set(id, number);
    return number;
  }

  /** Notes a copy, unless its source is itself a temporary of this statement. */
  copied(source: Tensor, library: LibraryName, how: Omit<Copy, "source">): void {
    if (this.tracing || this.effects.madeStorageOf(source)) return;
    this.effects.copy = { source: this.place(source, library), ...how };
  }

  place(handle: Tensor, library: LibraryName): Placement {
    const { shape, strides, offset, dtype } = handle;
    return { shape, strides, offset, dtype, library, storage: this.storageOf(handle) };
  }

  makeRoomFor(tensors: number): void {
    if (this.live.size + tensors > limits.liveTensors) {
      throw overLimit(limits.liveTensors, "tensors at once", "Keep fewer in lists.");
    }
  }

  note(text: string): void {
    // Scripts draw random numbers on many lines, and once is enough to say so.
    if (text === differences.random && this.notedRandom) return;
    this.notedRandom ||= text === differences.random;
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
  guard<T>(library: LibraryName, calls: () => T): T {
    const run = () => (this.gradEnabled ? calls() : this.sw.noGrad(calls));
    this.makeRoomFor(0);
    try {
      // A trace owns its stand-ins, and frees them when it ends.
      if (this.tracing) return run();
      let result!: T;
      stridewise.scope(() => {
        result = run();
      });
      if (this.liveBytes > limits.tensorBytes) throw outOfMemory();
      return result;
    } catch (error) {
      throw error instanceof stridewise.StridewiseError ? pythonError(error, library) : error;
    }
  }
}

function pythonError({ code, message }: stridewise.StridewiseError, library: LibraryName): PyError {
  if (code === "OUT_OF_MEMORY") return outOfMemory();
  const inPython = message
    .replace(/, storage \d+/, "")
    .replace(/to\("(\w+)"\)/, library === "torch" ? "to(torch.$1)" : "astype(np.$1)")
    .replaceAll("noGrad()", "torch.no_grad()")
    .replace(/\b[a-z]+[A-Z]\w*/g, (name) => name.replace(/[A-Z]/g, "_$&").toLowerCase());
  const numpyType = code === "DTYPE" ? "TypeError" : "ValueError";
  const type = code === "INDEX" ? "IndexError" : library === "torch" ? "RuntimeError" : numpyType;
  return new PyError(type, inPython);
}

function outOfMemory(): PyError {
  const advice = 'Use smaller tensors, or device="meta" for layouts without data.';
  return overLimit(limits.tensorBytes / 2 ** 20, "MiB of tensors", advice);
}
