import type { Tensor } from "./tensor.js";
import type { Device, DType, Scalar } from "./values.js";

/** Runs `fn` without recording gradients. `fn` may not be async. */
export function noGrad<T>(fn: () => T): T;

/**
 * Gives `fn(...inputs)`, but keeps only the inputs for backward, which runs `fn` again with the
 * same random state. A changed input or captured tensor is then `VERSION`.
 */
export function recompute<Inputs extends unknown[], Result>(
  fn: (...inputs: Inputs) => Result,
  ...inputs: Inputs
): Result;

export interface TensorSpec {
  /** A null dim takes any size. */
  shape: readonly (number | null)[];
  /** float32 by default. */
  dtype?: DType;
  device?: Device;
  /** It matters only to a function that looks at autograd. */
  requiresGrad?: boolean;
}

export interface TraceOptions {
  /** Copy each input that the function writes to, leaving the caller's untouched. */
  functional?: boolean;
  /** How many programs to keep (64). The one used longest ago goes first. */
  maxCacheSize?: number;
}

export interface Traced<Arguments extends unknown[], Result> {
  (...args: Arguments): Result;
  /** How many programs are cached. */
  readonly cacheSize: number;
  /**
   * Writes a program, with a snapshot of the tensors it captured. `specs` has the form of the
   * arguments, with a spec in place of each tensor; without it, exactly one program must be cached.
   */
  save(specs?: readonly (TensorSpec | unknown)[]): Uint8Array;
  /** A listing of the cached programs: each step with its kind and layout, and the peak bytes. */
  toString(): string;
  /** Empties the cache. A later call records again. */
  dispose(): void;
  [Symbol.dispose](): void;
}

/**
 * Records `fn` on meta tensors, once for each signature, and replays it inside wasm. Tensors may be
 * nested in arrays and plain objects, in and out.
 */
export function trace<Arguments extends unknown[], Result>(
  fn: (...args: Arguments) => Result,
  options?: TraceOptions,
): Traced<Arguments, Result>;

export interface Program<Arguments extends unknown[] = Tensor[], Result = Tensor> {
  (...args: Arguments): Result;
  /** What each input tensor must be, in order. */
  readonly specs: TensorSpec[];
  /** A listing: each step with its kind and layout, and the peak bytes. */
  toString(): string;
  /** Frees the program and its constants. */
  dispose(): void;
  [Symbol.dispose](): void;
}

/** Loads what `save` wrote. Define the custom ops that it uses first. */
export function loadProgram<Arguments extends unknown[] = Tensor[], Result = Tensor>(
  bytes: Uint8Array | ArrayBufferLike,
): Program<Arguments, Result>;

export type CustomInput = Tensor | Scalar | null;

export interface CustomOpDefinition<Inputs extends CustomInput[]> {
  /** Computes the result from real tensors, with gradients off. */
  forward(...inputs: Inputs): Tensor;
  /** Gives a tensor with the result's shape and dtype, from meta inputs. Tracing needs it. */
  meta?(...inputs: Inputs): Tensor;
  /** Gives one gradient, or null, for each input. */
  backward?(grad: Tensor, ...inputs: Inputs): Tensor | null | readonly (Tensor | null)[];
}

/** Defines an op that tracing treats as one opaque step, so that it may read real bytes. */
export function customOp<Inputs extends CustomInput[] = Tensor[]>(
  name: string,
  definition: CustomOpDefinition<Inputs>,
): (...inputs: Inputs) => Tensor;
