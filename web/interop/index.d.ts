import type { DType, Ints, Tensor, TypedArray } from "../index.js";

/** An `ImageData`, or anything with the same rows of RGBA values, such as a PNG from pngjs. */
export interface Pixels {
  readonly data: ArrayBufferView;
  readonly width: number;
  readonly height: number;
  readonly colorSpace?: string | undefined;
}

export type ColorSpace = "srgb" | "display-p3" | "srgb-linear" | "display-p3-linear";

/** `ImageData` in a program that has the DOM's types, and its fields in one that does not. */
export type ImageDataResult = typeof globalThis extends { ImageData: { prototype: infer Real } }
  ? Real
  : { data: Uint8ClampedArray<ArrayBuffer>; width: number; height: number; colorSpace: ColorSpace };

/** Copies pixels into a tensor of shape `[height, width, 4]`: uint8, or float16 for HDR data. */
export function fromImageData(image: Pixels): Tensor;
/**
 * Copies any uint8 view of shape `[height, width]` or `[height, width, channels]`: gray, gray with
 * alpha, RGB or RGBA. Where there is no `ImageData` class, it gives a plain object.
 */
export function toImageData(
  tensor: Tensor,
  options?: {
    /**
     * What the values mean; nothing is converted. The default is the space of the image that the
     * tensor's storage came from, and else sRGB, so pass it for a copy or a computed result.
     */
    colorSpace?: ColorSpace | undefined;
  },
): ImageDataResult;
/** For `tensors.map(toImageData)`. */
export function toImageData(tensor: Tensor): ImageDataResult;

/** An array of the `ndarray` package, or its fields. */
export interface NdarrayLike {
  readonly data:
    | ArrayLike<number | bigint | boolean>
    | { readonly length: number; get(index: number): number | bigint | boolean };
  readonly shape: Ints;
  readonly stride: Ints;
  readonly offset: number;
}

/**
 * Copies the range of `data` that the array reaches, and keeps its strides. A typed array keeps its
 * type; other numbers are float64.
 */
export function fromNdarray(array: NdarrayLike): Tensor;
/** A row-major copy, as the arguments of `ndarray()`. Its `data` is that of `toTypedArray()`. */
export function toNdarray(tensor: Tensor): {
  data: TypedArray;
  shape: number[];
  stride: number[];
  offset: number;
};

/** The dtypes that ONNX Runtime has too. */
export type OnnxType = Exclude<DType, "bfloat16" | "complex64" | "complex128">;

/** Copies an ONNX Runtime tensor whose data is on the CPU. */
export function fromOnnx(tensor: {
  readonly type: string;
  readonly data: unknown;
  readonly dims: Ints;
}): Tensor;
/** A row-major copy, as the arguments of `new ort.Tensor()`. float16 comes as a Uint16Array of bits. */
export function toOnnx(tensor: Tensor): {
  type: OnnxType;
  data: Exclude<TypedArray, Uint8ClampedArray>;
  dims: number[];
};

/** A tensor's values as plain data, which `postMessage`, `structuredClone` and IndexedDB take. */
export interface TransferableTensor {
  dtype: DType;
  shape: number[];
  /** Little-endian elements in row-major order. Put it in the transfer list to avoid a copy. */
  buffer: ArrayBuffer;
}

/** Copies any view. Its strides, version and place in the autograd graph stay behind. */
export function toTransferable(tensor: Tensor): TransferableTensor;
export function fromTransferable(message: TransferableTensor): Tensor;
