import type { SavedTensor, Tensor } from "../index.js";

/**
 * The id of the node that now receives the tensor's gradient. A view has none until this is called,
 * so call it before the view is used.
 */
export function nodeId(tensor: Tensor): number;

/** A tensor on the bytes of `value`, whose node leads to `inputs` and has no rule. */
export function graft(value: Tensor, inputs: readonly Tensor[]): Tensor;

/** A recorded op or a leaf, during one pass. */
export interface GraphNode {
  readonly id: number;
  /** Null for a leaf. */
  readonly op: string | null;
  /** For each operand its node, or null if it needs no gradient. */
  readonly inputs: readonly (GraphNode | null)[];
  /** What has reached the node so far. Other gradients may share its bytes. */
  gradient: Tensor | null;
  /** Passes the gradient on to `inputs`. A leaf adds it to its `grad`. */
  run(options?: { checkVersions?: boolean }): void;
  /** Adds a gradient to one of `inputs`, in place of `run()`. */
  send(operand: number, gradient: Tensor): void;
  savedTensors(): SavedTensor[];
  /** Frees what the node saved, as `backward()` does. */
  free(): void;
}

/** A backward pass that its caller steps through. No scope owns it. */
export class BackwardPass {
  constructor(tensor: Tensor, gradient?: Tensor | null);
  /** Latest first, so each is before its `inputs`. */
  readonly nodes: readonly GraphNode[];
  dispose(): void;
  [Symbol.dispose](): void;
}
