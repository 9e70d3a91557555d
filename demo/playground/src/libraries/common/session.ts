// What the tensors of one run share. The core is one per page, so there is one session at a time.
import * as sw from "stridewise";
import { limits, overLimit } from "../../python/limits.ts";
import type { Value } from "../../python/values.ts";
import { notes } from "./notes.ts";
import type { LibraryName, PyTensor } from "./tensor.ts";

export type TensorClasses = Record<LibraryName, new (handle: sw.Tensor) => PyTensor>;

/** The session of the run that is going on. */
export let session: Session;

/** Scripts do these on many lines, and once is enough to say so. */
const NOTED_ONCE = [notes.random, notes.shapesOnly, notes.device, notes.fileBytes];

export class Session {
  /** Every tensor that the script has and that is not yet freed, oldest first. */
  readonly live = new Set<PyTensor>();
  /** What else must be freed when the run ends. */
  readonly disposables: { dispose(): void }[] = [];
  /** The script's values that the autograd graph keeps alive, by what needs them. */
  readonly held = new Map<unknown, Value[]>();
  tensorsMade = 0;
  gradEnabled = true;
  /** While a function is traced, its tensors are stand-ins that have no place on the page. */
  tracing = false;
  /** How the latest advanced index came by its shape. */
  explanation: string | null = null;

  private readonly owners = new WeakMap<sw.Tensor, PyTensor>();
  private readonly states = new Map<unknown, unknown>();
  private readonly pendingNotes = new Set<string>();
  private readonly pastNotes = new Set<string>();
  private readonly bytesBefore = sw.memory().bytes;
  private elements = 0;
  private elementsMade = 0;

  constructor(
    private readonly classes: TensorClasses,
    /** The bytes of the files that the user dropped or the script saved, by name. */
    readonly files: Map<string, Uint8Array>,
  ) {
    session = this;
    sw.manualSeed(0);
    this.capMemory();
  }

  /** Frees all that the run made. */
  close(): void {
    sw.setMemoryLimit(Infinity);
    for (const tensor of this.live) this.release(tensor);
    for (const disposable of this.disposables) disposable.dispose();
  }

  /** This run's one instance of a class, such as a library's settings. */
  state<State>(kind: new () => State): State {
    if (!this.states.has(kind)) this.states.set(kind, new kind());
    return this.states.get(kind) as State;
  }

  /** A trace may hand out a stand-in's handle as its result, and the stand-in's object then lapses. */
  ownerOf(handle: sw.Tensor): PyTensor | undefined {
    const owner = this.owners.get(handle);
    return owner && (this.tracing || this.live.has(owner)) ? owner : undefined;
  }

  /** Gives a handle to the script. A handle has one Python object, which alone frees it. */
  adopt(handle: sw.Tensor, library: LibraryName): PyTensor {
    const owner = this.ownerOf(handle);
    if (owner) return owner;
    this.makeRoomFor(1);
    const tensor = new this.classes[library](handle);
    this.owners.set(handle, tensor);
    if (this.tracing) return tensor;
    sw.keep(handle);
    this.live.add(tensor);
    return tensor;
  }

  release(tensor: PyTensor): void {
    tensor.handle.dispose();
    this.live.delete(tensor);
  }

  makeRoomFor(tensors: number): void {
    if (this.live.size + tensors > limits.liveTensors) {
      throw overLimit(limits.liveTensors, "tensors at once", "Keep fewer in lists.");
    }
  }

  get liveBytes(): number {
    return sw.memory().bytes - this.bytesBefore;
  }

  /** The core's cap stops an allocation before it is made. It counts gaps too, so it has slack. */
  capMemory(): void {
    sw.setMemoryLimit(this.bytesBefore + 2 * limits.tensorBytes);
  }

  /** Takes work from the budget, if that much is left. */
  afford(elements: number): boolean {
    if (this.elements + elements > limits.elements) return false;
    this.elements += elements;
    return true;
  }

  /**
   * A result is charged once it exists, so one that is given up for a meta tensor has cost its work
   * all the same. This ends a loop that goes on making them.
   */
  countMade(elements: number): void {
    this.elementsMade += elements;
    if (this.elementsMade > 3 * limits.elements) {
      throw overLimit(limits.elements, "tensor elements of work", "Use smaller tensors.");
    }
  }

  /** Says something at the line that is running. */
  note(text: string): void {
    if (!this.pastNotes.has(text)) this.pendingNotes.add(text);
    if (NOTED_ONCE.includes(text)) this.pastNotes.add(text);
  }

  /** What there is to say since the last call. */
  takeRemarks(): { notes: string[]; explanation: string | null } {
    const taken = { notes: [...this.pendingNotes], explanation: this.explanation };
    this.pendingNotes.clear();
    this.explanation = null;
    return taken;
  }
}
