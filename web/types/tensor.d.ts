import type { ArithmeticMethods } from "./arithmetic.js";
import type {
  Device,
  DType,
  Index,
  Ints,
  Layout,
  NestedArray,
  Scalar,
  TypedArray,
} from "./values.js";

export type { ReduceOptions } from "./arithmetic.js";

export type Operand = Tensor | Scalar;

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

/** What the copy engine does, after dropping, sorting and merging dims. */
export interface CopyPlan {
  kernel: string;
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
  /** The plan for `destination.copy_(this)`, or for a row-major copy. Nothing is copied. */
  copyPlan(destination?: Tensor): CopyPlan;
}

/** Each gives a new handle on the same storage, and copies nothing. */
export interface ViewMethods {
  /** Slices clamp; integers must be in range. */
  slice(index: Index): Tensor;
  select(dim: number, index: number): Tensor;
  narrow(dim: number, start: number, length: number): Tensor;
  permute: TakesInts;
  transpose(dim0: number, dim1: number): Tensor;
  /** The dims in reverse order. */
  readonly T: Tensor;
  movedim(from: number | Ints, to: number | Ints): Tensor;
  /**
   * The same elements at another shape, or `NOT_VIEWABLE`. Given a dtype, the same bytes as that
   * dtype, outside the autograd graph.
   */
  view: TakesInts & ((dtype: DType) => Tensor);
  /** Drops the dims of size 1, or those of them that are listed. */
  squeeze: TakesInts;
  unsqueeze(dim: number): Tensor;
  unflatten(dim: number, sizes: Ints): Tensor;
  /** Repeats dims of size 1 by stride 0. -1 keeps a size. */
  expand: TakesInts;
  /** Reverses dims by negating their strides. */
  flip: TakesInts;
  diagonal(offset?: number, dim1?: number, dim2?: number): Tensor;
  /** Windows of `size` elements, `step` apart, along a new last dim. */
  unfold(dim: number, size: number, step: number): Tensor;
  /** Any layout that stays inside the storage. `offset` is absolute, and defaults to this tensor's. */
  asStrided(shape: Ints, strides: Ints, offset?: number): Tensor;
  real(): Tensor;
  imag(): Tensor;
  /** A complex tensor as pairs along a new last dim. */
  viewAsReal(): Tensor;
  viewAsComplex(): Tensor;
  /** Pieces of one size (the last may be smaller), or of the sizes listed. */
  split(size: number | Ints, dim?: number): Tensor[];
  /** At most `chunks` pieces of one size; the last may be smaller. */
  chunk(chunks: number, dim?: number): Tensor[];
  unbind(dim?: number): Tensor[];
  /** Shares storage and version, but leaves the autograd graph. */
  detach(): Tensor;
}

export interface ToOptions {
  dtype?: DType | undefined;
  device?: Device | undefined;
  /** Give a row-major result, cast and reordered in one pass. */
  contiguous?: boolean | undefined;
}

export interface CopyMethods {
  /** A view if there is one, else a row-major copy. */
  reshape: TakesInts;
  /** Merges the dims from `start` (0) to `end` (-1), as `reshape` would. */
  flatten(start?: number, end?: number): Tensor;
  /** A row-major copy, or a new handle on the same storage if it is contiguous already. */
  contiguous(): Tensor;
  /** A copy at another dtype or device that keeps the dim order, or a new handle if nothing changes. */
  to(target: DType | Device | ToOptions, options?: ToOptions): Tensor;
  /** Always a copy. It keeps the dim order. */
  clone(): Tensor;
  /** Tiles the tensor this many times along each dim. */
  repeat: TakesInts;
  indexSelect(dim: number, index: Tensor | Ints): Tensor;
  /** The elements where the bool `mask` holds, in logical order. */
  maskedSelect(mask: Tensor): Tensor;
}

/** A write adds 1 to the storage's version, and acts as if every input had been read first. */
export interface WriteMethods {
  /** Broadcasts and casts `source` into this tensor. */
  copy_(source: Operand): this;
  /** Writes to `slice(index)`. */
  set(index: Index, value: Operand): this;
  fill_(value: Operand): this;
  zero_(): this;
  maskedFill_(mask: Tensor, value: Operand): this;
  /** Reports a write made through `dataPtr()`. */
  bumpVersion(): this;
  /** Makes this handle what `other` is: storage, layout, dtype and place in the graph. It is no write. */
  inplaceAssign(other: Tensor): this;
  /** Gives `destination` this tensor's storage, offset and dtype. Both must be contiguous. */
  shareBufferTo(destination: Tensor): void;
}

/** Reads copy, in logical order. */
export interface ReadMethods {
  /** The value of a tensor with one element. */
  item<Value extends Scalar = number>(): Value;
  get<Value extends Scalar = number>(...indices: number[]): Value;
  toArray(): NestedArray;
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
  requiresGrad_(on?: boolean): this;
  /** Whether no recorded op made it. Only leaves collect a `grad`. */
  readonly isLeaf: boolean;
  /** A new handle on the gradient that `backward` collected, or null. Assign null to clear it. */
  grad: Tensor | null;
  /** The name of the op that made it, or null for a leaf. */
  readonly gradFn: string | null;
  /** Adds to the `grad` of every leaf, or fails and changes none. Only a scalar may omit `gradient`. */
  backward(gradient?: Tensor | null, options?: { retainGraph?: boolean }): void;
  backward(options: { retainGraph?: boolean }): void;
  /** What `backward` would read, latest op first. */
  savedTensors(): SavedTensor[];
  /**
   * The gradient for `leaf` that backward would give if it ignored versions: the wrong answer that
   * a `VERSION` error prevents. It changes nothing, and is null if the graph does not reach `leaf`.
   */
  uncheckedGrad(leaf: Tensor, gradient?: Tensor | null): Tensor | null;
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
