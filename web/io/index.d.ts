import type { DType, Tensor } from "../index.js";

/** A file's bytes: a Uint8Array, a Buffer or an ArrayBuffer. */
export type Bytes = ArrayBufferView | ArrayBufferLike;

export interface ReadOptions {
  /**
   * What raw elements are: `"bfloat16"` for a `<V2` array. It converts nothing, so for any other
   * array it must be the file's own dtype.
   */
  dtype?: DType | undefined;
}

/** What a file says of one array. */
export interface MemberInfo {
  /** Null if no dtype holds the elements. */
  dtype: DType | null;
  /** The file's name for them, as in `"<f4"` or `"F8_E4M3"`. */
  fileDtype: string;
  shape: number[];
  /** Row-major (`"C"`) or column-major (`"F"`). */
  order: "C" | "F";
  /** The size of the elements in the file, before any compression. */
  nbytes: number;
}

/** Copies a .npy file's array. A file in Fortran order gives column-major strides. */
export function readNpy(bytes: Bytes, options?: ReadOptions): Tensor;
/** A .npy file of any view, in logical order. bfloat16 is written as `<V2`. */
export function writeNpy(tensor: Tensor): Uint8Array<ArrayBuffer>;
