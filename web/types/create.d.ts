import type { Tensor } from "./tensor.js";
import type { Device, DType, Ints, Scalar, TensorData } from "./values.js";

export interface CreateOptions {
  /** By default a typed array keeps its type, numbers are float32 and bigints int64. */
  dtype?: DType | undefined;
  device?: Device | undefined;
  requiresGrad?: boolean | undefined;
}

export interface ShapeOptions extends CreateOptions {
  /** The shape to give the values, in row-major order. One size may be -1. */
  shape?: Ints | undefined;
}

/**
 * Copies `data` into a new tensor. With a complex dtype and a `shape` of half as many elements,
 * flat real data is read as interleaved pairs.
 */
export function tensor(data: TensorData, options?: ShapeOptions): Tensor;
/** Copies little-endian elements as they are: the inverse of `toBytes()`. Flat unless given a shape. */
export function fromBytes(
  bytes: ArrayBufferView | ArrayBufferLike,
  options: ShapeOptions & { dtype: DType },
): Tensor;

/** A tensor whose values are unspecified. */
export function empty(shape: Ints | number, options?: CreateOptions): Tensor;
export function zeros(shape: Ints | number, options?: CreateOptions): Tensor;
export function ones(shape: Ints | number, options?: CreateOptions): Tensor;
export function full(shape: Ints | number, value: Scalar, options?: CreateOptions): Tensor;
/** Uniform on [0, 1). */
export function rand(shape: Ints | number, options?: CreateOptions): Tensor;
/** Standard normal. */
export function randn(shape: Ints | number, options?: CreateOptions): Tensor;
/** Integers from `low` up to but not including `high`, each as likely. The default is int64. */
export function randint(
  low: number | bigint,
  high: number | bigint,
  shape: Ints | number,
  options?: CreateOptions,
): Tensor;
/** The integers below `n` in a random order. The default is int64. */
export function randperm(n: number, options?: CreateOptions): Tensor;
/** Restarts the random numbers: one seed gives one sequence on every platform. */
export function manualSeed(seed: number | bigint): void;

/** From `start` (0) up to but not including `end`, `step` (1) apart. */
export function arange(end: number | bigint, options?: ShapeOptions): Tensor;
export function arange(
  start: number | bigint,
  end: number | bigint,
  options?: ShapeOptions,
): Tensor;
export function arange(
  start: number | bigint,
  end: number | bigint,
  step: number | bigint | undefined,
  options?: ShapeOptions,
): Tensor;
/** `steps` evenly spaced values, both ends included. */
export function linspace(start: number, end: number, steps: number, options?: ShapeOptions): Tensor;
/** Ones on the diagonal. */
export function eye(rows: number, options?: CreateOptions): Tensor;
export function eye(rows: number, columns: number | undefined, options?: CreateOptions): Tensor;

/**
 * A grid for each vector: a view in which it runs along its own dim, and repeats along the others.
 * `indexing: "xy"` swaps the first two dims.
 */
export function meshgrid(
  vectors: readonly (Tensor | TensorData)[],
  options?: { indexing?: "ij" | "xy" | undefined },
): Tensor[];

/** These take the shape, dim order, dtype and device of `like`. */
export function emptyLike(like: Tensor, options?: CreateOptions): Tensor;
export function zerosLike(like: Tensor, options?: CreateOptions): Tensor;
export function onesLike(like: Tensor, options?: CreateOptions): Tensor;
export function fullLike(like: Tensor, value: Scalar, options?: CreateOptions): Tensor;
export function randLike(like: Tensor, options?: CreateOptions): Tensor;
export function randnLike(like: Tensor, options?: CreateOptions): Tensor;
