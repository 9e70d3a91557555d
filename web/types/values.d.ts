export type DType =
  | "bool"
  | "int8"
  | "uint8"
  | "int16"
  | "uint16"
  | "int32"
  | "uint32"
  | "int64"
  | "uint64"
  | "float16"
  | "bfloat16"
  | "float32"
  | "float64"
  | "complex64"
  | "complex128";

/** Every dtype, with the bytes of one element. */
export const itemSizes: Readonly<Record<DType, number>>;

/** `"meta"` has layouts and versions but no bytes; `"custom"` takes bytes from your factory. */
export type Device = "cpu" | "meta" | "custom";

export interface Complex {
  re: number;
  im: number;
}

/** One element. 64-bit integers read as bigint, bool as boolean. */
export type Scalar = number | bigint | boolean | Complex;

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

export type NestedArray = Scalar | NestedArray[];

/** A value, nested arrays of values, a typed array, or nested arrays of typed arrays. */
export type TensorData = Scalar | TypedArray | readonly TensorData[];

export type Ints = readonly number[];

/** An integer, `[start, stop, step]` (each may be null or left off), null for a new axis, or text. */
export type IndexPart = number | null | string | readonly (number | null | undefined)[];

/** NumPy's basic indexing, as in `"1:, ::-2, ..., None, -1"`, or one array entry for each part. */
export type Index = string | number | readonly IndexPart[];

/** Where a tensor's elements lie in its storage. Strides and offset count elements. */
export interface Layout {
  readonly shape: Ints;
  readonly strides: Ints;
  readonly offset: number;
}

/**
 * The storage position of each element of a layout, in logical order. The layout needs no storage,
 * so positions may be negative or past any end.
 */
export function addressesOf(layout: Layout): Float64Array;

export type ErrorCode =
  | "ARGUMENT"
  | "SHAPE"
  | "INDEX"
  | "DTYPE"
  | "NOT_VIEWABLE"
  | "NOT_CONTIGUOUS"
  | "OUT_OF_BOUNDS"
  | "SELF_OVERLAP"
  | "VERSION"
  | "AUTOGRAD"
  | "NO_DATA"
  | "DISPOSED"
  | "OUT_OF_MEMORY"
  | "FORMAT";

/** Every failure of the library. A failed call changes no byte and no version. */
export class StridewiseError extends Error {
  constructor(code: ErrorCode, message: string, options?: { cause?: unknown });
  readonly code: ErrorCode;
  /** For `VERSION`: the op that saved the tensor. */
  readonly savedBy?: string;
  /** For `VERSION`: the op that last wrote to its storage. */
  readonly modifiedBy?: string;
  readonly savedVersion?: number;
  readonly currentVersion?: number;
  /** For `VERSION`: these two find the culprit in `savedTensors()`. */
  readonly storageId?: number;
  readonly nodeId?: number;
}

export interface ParameterInfo {
  name: string;
  /** An `operand` is a tensor or a number. An `index` is a `slice` whose parts may be tensors. */
  type:
    | "tensor"
    | "number"
    | "operand"
    | "int"
    | "flag"
    | "dtype"
    | "device"
    | "choice"
    | "pairs"
    | "slice"
    | "index"
    | "text"
    | "sizes";
  /** It takes any number of tensors or integers. */
  list: boolean;
  optional: boolean;
  default: number | boolean | string | null;
  /** It goes in the options object. */
  option: boolean;
  /** The entries of its list may come one by one. */
  spread: boolean;
  /** It is a tensor of integers. */
  indices: boolean;
  /** The words that a `choice` takes. */
  choices: string[] | null;
}

/** A row of the op table. */
export interface OpInfo {
  name: string;
  /** The name of its in-place form, if it has one beside `name`. */
  inPlaceName: string | null;
  family:
    | "create"
    | "view"
    | "copy"
    | "write"
    | "elementwise"
    | "reduce"
    | "along"
    | "matmul"
    | "order"
    | "random"
    | "nn"
    | "state";
  /** A letter for each operand: `T` a tensor, `N` a number, `X` either, `O` either or null. `*` repeats. */
  operands: string;
  differentiable: boolean;
  /** In the order of the call. An op whose first is called `self` is a method. */
  parameters: ParameterInfo[];
  /** The names of its results, if it has several. */
  results: string[];
}

/** The core's op table. */
export function ops(): OpInfo[];
