// What a run leaves behind for the page: plain data, with no live tensor in it.
import type { DType, TypedArray, ViewExplanation } from "stridewise";
import type { Copy, Placement } from "../tensors/session.ts";

export type { Copy, Placement };

export type Tag = "new" | "view" | "copy" | "write" | "rebind" | "backward" | "error";

export interface TensorState extends Placement {
  name: string;
  /**
   * A `variable` is the script's own, and a `part` is reached through one, as `w.grad` is. A
   * `result` has no name and shows for one step. A `refused` layout was asked for and never made.
   */
  role: "variable" | "part" | "result" | "refused";
  contiguous: boolean;
  requiresGrad: boolean;
  gradFn: string | null;
}

export interface StorageState {
  number: number;
  nbytes: number;
  version: number;
  meta: boolean;
}

export interface VersionConflict {
  kind: "version";
  savedBy: string;
  modifiedBy: string;
  savedVersion: number;
  currentVersion: number;
  storage: number | null;
  /** Indices of the steps that saved and that overwrote the tensor. */
  savedAt: number;
  overwrittenAt: number;
  wrongGradients: { leaf: string; values: string }[];
}

export type Refusal =
  | { kind: "view"; source: TensorState; explanation: ViewExplanation }
  | { kind: "bounds"; wanted: TensorState; slots: number }
  | VersionConflict;

export interface Failure {
  type: string;
  message: string;
  line: number;
  /** Whether an `except` clause handled it. */
  caught: boolean;
}

export interface Step {
  line: number;
  lastLine: number;
  text: string;
  /** The last line of the outermost statement around this one. */
  blockEnd: number;
  /** Whether it stands alone on its lines, in no loop, branch or function. */
  topLevel: boolean;
  tag: Tag | null;
  allocated: number;
  /** The bytes that the core holds for the script once this step is done. */
  liveBytes: number;
  /** The names of the tensors that it made or rebound. */
  made: string[];
  tensors: TensorState[];
  storages: StorageState[];
  writes: Placement[];
  copy: Copy | null;
  notes: string[];
  failure: Failure | null;
  refusal: Refusal | null;
  /** What a console would show for it: the value of a bare expression. */
  value: string | null;
  /** How much of the output exists by now. */
  outputLength: number;
}

/** Each storage's elements by its number: as each dtype that sees it, and as bytes if those differ. */
export type Contents = Map<number, Partial<Record<DType, TypedArray>>>;

export interface Run {
  steps: Step[];
  output: string;
  /** The error that the last statement to run ended in. */
  failure: Failure | null;
  /** What the storages held after the last step. */
  contents: Contents;
}
