import type { CopyPlan } from "./tensor.js";
import type { Device, DType, Layout, StridewiseError } from "./values.js";

/** Where a tensor lay at one moment. */
export interface Placement extends Layout {
  dtype: DType;
  device: Device;
  storageId: number;
  storageBytes: number;
  version: number;
}

export interface WriteReport {
  /** Its `version` is that after the write. */
  destination: Placement;
  /** The storage positions that a mask or an index picked; null for the whole destination. */
  slots: Float64Array | null;
  /** False if the slots are not known: after `withData` or `bumpVersion`, or by a meta mask. */
  exact: boolean;
}

export interface CopyReport {
  source: Placement;
  destination: Placement;
  /** Null if the reads follow no one set of strides, as in `indexSelect` or `cat`. */
  plan: CopyPlan | null;
  /**
   * The storage positions of the first 512 elements, in the order in which they move. With no plan
   * they are in the result's order, and empty if there are several sources or a large one.
   */
  order: { source: Float64Array; destination: Float64Array };
}

/** A tensor that an op has saved for backward. */
export interface SaveReport extends Layout {
  op: string;
  nodeId: number;
  role: string;
  dtype: DType;
  storageId: number;
  version: number;
}

/** What one op did, as plain data. What the ops inside it did counts as its own. */
export interface OpEvent {
  op: string;
  /** `"other"` is an op with no result that changes no operand's bytes, such as `backward`. */
  kind: "new" | "view" | "copy" | "write" | "rebind" | "other" | "refused";
  /** The call, as in `transpose(%0, 0, 1)`, where `%0` is the first operand. */
  text: string;
  /** As they were before the op; null for a number. */
  operands: (Placement | null)[];
  /** The arguments that are integers or text, by their parameters' names. */
  arguments: Record<string, number | number[] | string>;
  /** For a rebind, its operands as they are afterwards. */
  results: Placement[];
  writes: WriteReport[];
  copies: CopyReport[];
  saved: SaveReport[];
  /** Why it was refused. */
  error: Pick<
    StridewiseError,
    | "code"
    | "message"
    | "savedBy"
    | "modifiedBy"
    | "savedVersion"
    | "currentVersion"
    | "storageId"
    | "nodeId"
  > | null;
}

/**
 * Calls `listener` at the end of each op, until the returned function is called. Ops that a listener
 * runs are not reported. What it throws is thrown again in a microtask, and does not fail the op.
 */
export function observe(listener: (event: OpEvent) => void): () => void;
