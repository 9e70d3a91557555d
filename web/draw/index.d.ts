import type { CopyPlan, DType, Layout, Scalar, Tensor } from "../index.js";

/** Tensors by their names, as in `{x, t: x.T}`. */
export type NamedTensors = Readonly<Record<string, Tensor>> | ReadonlyMap<string, Tensor>;

export type Theme = "light" | "dark";

/** `"auto"` shows the values, and the diagram of the axes too where a storage is large or meta. */
export type Detail = "auto" | "values" | "layout";

/** An element of a tensor, or a byte of a storage by its number in the picture. */
export type Selection = { tensor: string; index: number[] } | { storage: number; byte: number };

export interface DrawOptions {
  /** `"light"` by default. `toText` ignores it. */
  theme?: Theme;
  /** In pixels, from 280 to 4000; 760 by default. `toText` ignores it. */
  width?: number;
  /** Lights one element and its aliases, and writes out its address. */
  selection?: Selection | null;
  detail?: Detail;
  /** The step of a run to draw; the last by default. */
  step?: number;
}

/** The picture of some tensors, or of a step of a run, as an SVG document that stands alone. */
export function toSvg(source: NamedTensors | Run, options?: DrawOptions): string;

/** The same facts as lines for a terminal. */
export function toText(source: NamedTensors | Run, options?: DrawOptions): string;

/**
 * Runs `fn` on `inputs`, and gives a step for each op that it runs. Tensors are named by `inputs` and
 * by the record that `fn` returns, or as "result" if it returns one alone. Any other shows for one
 * step, as the expression that made it. If the library refuses an op, the run ends with that step
 * and nothing is thrown.
 */
export function record<Inputs extends NamedTensors = Record<string, never>>(
  // biome-ignore lint/suspicious/noConfusingVoidType: the function need not return anything
  fn: (inputs: Inputs) => NamedTensors | Tensor | void,
  inputs?: Inputs,
): Run;

/** Records a run whose steps are statements of your choosing, as an interpreter or a notebook has. */
export class Recorder {
  /** Starts to observe. */
  constructor();
  readonly steps: Step[];
  /** Ops belong to the statement that began last. An outer one also tells of those inside it. */
  begin(statement: Partial<Statement>): void;
  /** Ends that statement with a step that shows these tensors. */
  end(shown: NamedTensors | Shown[], outcome?: Outcome): Step;
  /** Ends it with no step of its own. */
  skip(): void;
  /** Stops observing. Call it before the tensors of the last step are disposed. */
  finish(): Run;
}

export interface Outcome {
  /** The names that the statement assigned. By default, those that are new or have moved. */
  made?: string[];
  failure?: Failure | null;
  /** What to call the operand of a refused op if it has no name, and the result that was wanted. */
  operandName?: string;
  resultName?: string;
}

/**
 * A tensor's elements at a step, in logical order. `value` is undefined, and `text` empty, where the
 * step has no values.
 */
export function elementsOf(
  step: Step,
  tensor: TensorState,
): { index: number[]; slot: number; value: Scalar | undefined; text: string }[];

/** A size and a shape as the picture writes them, for text beside it: `1.5 KiB` and `(3,)`. */
export function byteSize(bytes: number): string;
export function tuple(items: readonly number[]): string;

/** A tensor that a step shows. */
export interface Shown {
  name: string;
  tensor: Tensor;
  /** A `part` is reached through a variable, as `w.grad` is. A `result` has no name of its own. */
  role?: "variable" | "part" | "result";
  /** Also give the strides in bytes, as NumPy does. */
  byteStrides?: boolean;
}

/** What some code did, as plain data that survives `structuredClone`. */
export interface Run {
  steps: Step[];
}

/** A layout on a storage. */
export interface Place extends Layout {
  dtype: DType;
  /** The storage's number in the picture, from 1; 0 for one that no step has shown. */
  storage: number;
}

export interface TensorState extends Place {
  name: string;
  /** A `refused` layout was asked for and never made. */
  role: NonNullable<Shown["role"]> | "refused";
  /** Counts the names of a run, so that each keeps its colour. Null for a result. */
  hue: number | null;
  contiguous: boolean;
  requiresGrad: boolean;
  gradFn: string | null;
  byteStrides: boolean;
}

export interface StorageState {
  number: number;
  nbytes: number;
  version: number;
  meta: boolean;
  /** Null on the meta device, and at a step whose values were too large to keep. */
  readonly bytes: Uint8Array<ArrayBuffer> | null;
}

export interface Write extends Place {
  /** The slots that it picked; null if it wrote its whole layout. */
  slots: Float64Array | null;
  /** False if it is known only to lie within its layout. */
  exact: boolean;
}

export interface Copy {
  op: string;
  source: Place;
  destination: Place;
  /** Null for a gather, whose reads follow an index and no strides. */
  plan: CopyPlan | null;
  /** The slots of the first elements, in the order in which they move. */
  order: { source: Float64Array; destination: Float64Array };
}

/** A `rearrange`, by the axes that its pattern names. */
export interface Rearrangement {
  pattern: string;
  layout: Layout;
  names: string[];
  /** The two axes that could not merge, if it copied. */
  clash: [number, number] | null;
}

export interface Statement {
  /** 0 if it has none. */
  line: number;
  text: string;
}

export interface Moment extends Statement {
  /** The index of the statement's step; null if it made none. */
  step: number | null;
}

export interface ViewRefusal {
  kind: "view";
  source: TensorState;
  shape: readonly number[];
  axes: readonly number[];
}

export interface BoundsRefusal {
  kind: "bounds";
  wanted: TensorState;
  slots: number;
}

export interface VersionConflict {
  kind: "version";
  storage: number;
  saved: Moment & { op: string; version: number };
  /** The first write after that. */
  overwritten: Moment & { op: string; version: number };
  needed: Moment;
  /** Whether the statement went on without the check, as PyTorch does after a write through `.data`. */
  ignored: boolean;
  /** The gradients that the write would spoil. `right` is null if the old values were not kept. */
  gradients: {
    leaf: Pick<TensorState, "name" | "hue">;
    /** Of a large gradient, the element that is furthest off. The values are then its alone. */
    index?: number[];
    wrong: string;
    right: string | null;
  }[];
}

export type Refusal = ViewRefusal | BoundsRefusal | VersionConflict;

export interface Failure {
  type: string;
  message: string;
  /** Whether the code went on after it. */
  caught: boolean;
}

export type Tag = "new" | "view" | "copy" | "write" | "rebind" | "backward" | "error";

export interface Step extends Statement {
  tag: Tag | null;
  /** The bytes of the new storages that it shows. */
  allocated: number;
  /** The bytes that the run holds once this step is done. */
  liveBytes: number;
  /** The names of the tensors that it made or rebound. */
  made: string[];
  tensors: TensorState[];
  /** How many more tensors there were than a picture shows. */
  omitted: number;
  storages: StorageState[];
  writes: Write[];
  /** The names of the tensors that reach a written slot. */
  seenBy: string[];
  copies: Copy[];
  rearrangement: Rearrangement | null;
  refusal: Refusal | null;
  failure: Failure | null;
}
