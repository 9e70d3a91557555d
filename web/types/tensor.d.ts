import type { ArithmeticOps, CopyOps, ViewOps, WriteOps } from "./ops.generated.js";
import type {
  Device,
  DType,
  Ints,
  Layout,
  NestedArray,
  Scalar,
  TensorData,
  TypedArray,
} from "./values.js";

export type Operand = Tensor | Scalar;

/** A tensor, or its values as nested arrays or a typed array. */
export type TensorLike = Tensor | TypedArray | readonly TensorData[];

/** Text such as `"1:, None"`, an integer, null for a new axis, or integers or a mask to index by. */
export type TensorIndexPart = string | number | null | TensorLike;

export interface ReduceOptions {
  /** Keep each reduced dim, with size 1. */
  keepDim?: boolean | undefined;
}

/** Takes its integers as one array or one by one: `view([2, 3])` or `view(2, 3)`. */
export interface TakesInts<Result = Tensor> {
  (ints: Ints): Result;
  (...ints: number[]): Result;
}

/** A tensor's storage. `version` stays current for as long as that tensor sees it. */
export interface Storage {
  /** Unique, and rising with each new storage. */
  readonly id: number;
  readonly nbytes: number;
  /** How many writes it has had, through any tensor. */
  readonly version: number;
  readonly device: Device;
}

export interface ViewExplanation {
  viewable: boolean;
  /** The shape asked for, with its -1 resolved. */
  shape: number[];
  /** The strides of the view, if there is one. */
  strides: number[] | null;
  /** If there is none, the two dims of this tensor that cannot merge. */
  axes: [number, number] | null;
  /** The same in words. */
  reason: string;
}

/** An axis of a pattern: a dim of the tensor, a part of one, or a new one. */
export interface AxisInfo {
  /** As the pattern has it, or "dim 2" for a dim inside `...`. */
  name: string;
  size: number;
  stride: number;
  /** Its dim in the tensor, or null if it is new. */
  from: number | null;
  /** Its dim in the result. */
  to: number;
}

export interface RearrangeExplanation extends Omit<ViewExplanation, "axes"> {
  /** If there is no view, the names of two axes that cannot merge. */
  axes: [string, string] | null;
  /** Every axis, in the order of the result. */
  parts: AxisInfo[];
}

/** What the copy engine does, after dropping, sorting and merging dims. */
export interface CopyPlan {
  kernel: string;
  /** What the kernel does, as words that follow "It". */
  description: string;
  /** The storage positions at which the loops start. A reversed dim may start at its far end. */
  sourceOffset: number;
  destinationOffset: number;
  /** False for the scalar fallback. */
  simd: boolean;
  /** Whether the elements change dtype on the way. */
  casts: boolean;
  /** The source bytes that move as one. A dense tail counts as one element. */
  elementBytes: number;
  /** The loops that remain, outermost first. */
  shape: number[];
  sourceByteStrides: number[];
  destinationByteStrides: number[];
  /** Bytes written in all. */
  bytes: number;
}

/** A tensor that backward will read. */
export interface SavedTensor extends Layout {
  /** The op that saved it. */
  op: string;
  /** Names that one call of the op. It rises with each call that autograd records. */
  nodeId: number;
  /** Which of the op's tensors it is, as in `"input"`, `"second operand"` or `"output"`. */
  role: string;
  dtype: DType;
  storageId: number;
  savedVersion: number;
  currentVersion: number;
  /** The op that last wrote to the storage, if the version has moved. */
  modifiedBy: string | null;
}

export interface TensorProperties {
  readonly shape: number[];
  /** In elements. They may be negative or 0. */
  readonly strides: number[];
  /** The storage position of the first element, in elements. */
  readonly offset: number;
  readonly dtype: DType;
  readonly device: Device;
  readonly ndim: number;
  readonly numel: number;
  readonly itemSize: number;
  /** `numel * itemSize`. The storage may be smaller or larger. */
  readonly nbytes: number;
  /** The storage's version. */
  readonly version: number;
  readonly storage: Storage;

  /** Whether it is empty, or row-major on every dim larger than 1. The offset need not be 0. */
  isContiguous(): boolean;
  sharesStorage(other: Tensor): boolean;
  /** Whether the two reach a common byte. */
  overlaps(other: Tensor): boolean;
  /** Whether `view(shape)` would work, and why. */
  explainView: TakesInts<ViewExplanation>;
  /** Whether `rearrange(pattern, sizes)` would give a view or a copy, and why. */
  explainRearrange(
    pattern: string,
    sizes?: Readonly<Record<string, number>> | null,
  ): RearrangeExplanation;
  /** The plan for `destination.copy_(this)`, or for a row-major copy. Nothing is copied. */
  copyPlan(destination?: Tensor): CopyPlan;
}

/** Each cuts the tensor into views. */
export interface PieceMethods {
  /** Pieces of one size (the last may be smaller), or of the sizes listed. */
  split(size: number | Ints, dim?: number): Tensor[];
  /** At most `chunks` pieces of one size; the last may be smaller. */
  chunk(chunks: number, dim?: number): Tensor[];
  unbind(dim?: number): Tensor[];
  /** The slices of the first dim, one at a time. */
  [Symbol.iterator](): Iterator<Tensor>;
}

/** Each gives a new handle on the same storage, and copies nothing. */
export interface ViewMethods extends ViewOps, PieceMethods {
  /** The dims in reverse order. */
  readonly T: Tensor;
  /**
   * The same elements at another shape, or `NOT_VIEWABLE`. Given a dtype, the same bytes as that
   * dtype, outside the autograd graph.
   */
  view: TakesInts & ((dtype: DType) => Tensor);
}

export interface ToOptions {
  dtype?: DType | undefined;
  device?: Device | undefined;
  /** Give a row-major result, cast and reordered in one pass. */
  contiguous?: boolean | undefined;
}

export interface CopyMethods extends CopyOps {
  /** A copy at another dtype or device that keeps the dim order, or a new handle if nothing changes. */
  to(target: DType | Device | ToOptions, options?: ToOptions): Tensor;
}

/** A write adds 1 to the storage's version, and acts as if every input had been read first. */
export interface WriteMethods extends WriteOps {
  /** Gives `destination` this tensor's storage, offset and dtype. Both must be contiguous. */
  shareBufferTo(destination: Tensor): void;
}

/** The extreme along a dim and the index of its first place, or with no dim the extreme of all. */
export interface TakesExtreme {
  (dim: number, options?: ReduceOptions): { values: Tensor; indices: Tensor };
  (dim?: null, options?: ReduceOptions): Tensor;
  (options: ReduceOptions): Tensor;
}

export interface CloseOptions {
  /** The share of the other's magnitude that a difference may be. The default is 1e-5. */
  rtol?: number | undefined;
  /** What it may be beyond that. The default is 1e-8. */
  atol?: number | undefined;
  equalNan?: boolean | undefined;
}

export interface ArithmeticMethods extends ArithmeticOps {
  max: TakesExtreme;
  min: TakesExtreme;
  /** Whether the shapes are the same, and every element is equal. */
  equal(other: TensorLike): boolean;
  /** Whether `isclose` holds for every element. */
  allclose(other: TensorLike | Scalar, options?: CloseOptions): boolean;
}

/** Reads copy, in logical order. */
export interface ReadMethods {
  /** The value of a tensor with one element. */
  item<Value extends Scalar = number>(): Value;
  get<Value extends Scalar = number>(...indices: number[]): Value;
  toArray(): NestedArray;
  /** For `JSON.stringify`. A 64-bit integer is a number if that is exact, else text. */
  toJSON(): unknown;
  /** A Float32Array for the half types, interleaved pairs for complex, 0 and 1 for bool. */
  toTypedArray(): TypedArray;
  /** The elements' own little-endian bytes. */
  toBytes(): Uint8Array<ArrayBuffer>;
  /** The values as NumPy prints them, then shape, strides, offset, dtype and version. */
  toString(options?: {
    /** The most digits after the point. The default is 8. */
    precision?: number | undefined;
    /** With more elements than this, only the edges are shown. The default is 1,000. */
    threshold?: number | undefined;
    /** Where rows wrap. The default is 75. */
    lineWidth?: number | undefined;
  }): string;
  /** The address of the first element in the wasm heap. */
  dataPtr(): number;
  /**
   * Lends the live bytes of a contiguous tensor for one synchronous call, in which the heap cannot
   * grow. The half types come as a Uint16Array of their bits. `write` moves the version.
   */
  withData<T>(fn: (data: TypedArray) => T, options?: { write?: boolean }): T;
}

export interface AutogradMethods {
  requiresGrad: boolean;
  /** Whether no recorded op made it. Only leaves collect a `grad`. */
  readonly isLeaf: boolean;
  /** A new handle on the gradient that `backward` collected, or null. Assign null to clear it. */
  grad: Tensor | null;
  /** The name of the op that made it, or null for a leaf. */
  readonly gradFn: string | null;
  /** Adds to the `grad` of every leaf, or fails and changes none. Only a scalar may omit `gradient`. */
  backward(gradient?: TensorLike | null, options?: { retainGraph?: boolean }): void;
  backward(options: { retainGraph?: boolean }): void;
  /** What `backward` would read, latest op first. */
  savedTensors(): SavedTensor[];
  /**
   * The gradient for `leaf` that backward would give if it ignored versions: the wrong answer that
   * a `VERSION` error prevents. It changes nothing, and is null if the graph does not reach `leaf`.
   */
  uncheckedGrad(leaf: Tensor, gradient?: TensorLike | null): Tensor | null;
}

export interface Tensor
  extends TensorProperties,
    ViewMethods,
    CopyMethods,
    WriteMethods,
    ReadMethods,
    ArithmeticMethods,
    AutogradMethods {
  /** Frees this handle; the storage goes with its last user. Calling it again does nothing. */
  dispose(): void;
  [Symbol.dispose](): void;
  readonly disposed: boolean;
}

/** A storage seen through a dtype, a shape, strides and an offset. `tensor()` and its kin make one. */
export const Tensor: abstract new () => Tensor;
