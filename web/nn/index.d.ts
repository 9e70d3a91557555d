import type { Tensor } from "../index.js";

export * from "../types/nn.generated.js";

export interface OptimizerOptions {
  /** The learning rate: 0.001 by default. */
  lr?: number | undefined;
  /** How hard weights are pulled towards 0: by default 0, or 0.01 for AdamW. */
  weightDecay?: number | undefined;
}

export interface SGDOptions extends OptimizerOptions {
  momentum?: number | undefined;
  nesterov?: boolean | undefined;
}

export interface AdamOptions extends OptimizerOptions {
  /** How slowly the gradient's mean and mean square move: `[0.9, 0.999]` by default. */
  betas?: readonly [number, number] | undefined;
  eps?: number | undefined;
}

/** No scope owns an optimiser's state: `dispose()` frees it. */
declare abstract class Optimizer {
  /** The learning rate. A new value also reaches a step that is already traced. */
  lr: number;
  /** Updates, in place, each parameter that has a `grad`. A step that fails changes nothing. */
  step(): void;
  /** Sets each parameter's `grad` to null. */
  zeroGrad(): void;
  /** Frees the state, and leaves the parameters. */
  dispose(): void;
  [Symbol.dispose](): void;
}

export type { Optimizer };

export class SGD extends Optimizer {
  constructor(parameters: Iterable<Tensor>, options?: SGDOptions);
}

export class Adam extends Optimizer {
  constructor(parameters: Iterable<Tensor>, options?: AdamOptions);
}

export class AdamW extends Optimizer {
  constructor(parameters: Iterable<Tensor>, options?: AdamOptions);
}
