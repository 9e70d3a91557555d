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

/** The arrays of a .npz or .safetensors file. It reads from the file's bytes, so leave them as they are. */
export interface Archive {
  readonly names: string[];
  /** A safetensors file's metadata. Empty if there is none. */
  readonly metadata: Record<string, string>;
  /** What the file says of a member, without decoding its elements. */
  info(name: string): MemberInfo;
  /** Decodes one member into a new tensor. */
  get(name: string, options?: ReadOptions): Tensor;
}

/** Tensors by name. Any view is written in logical order. */
export type TensorRecord = Readonly<Record<string, Tensor>> | ReadonlyMap<string, Tensor>;

export interface NpzOptions {
  /** Deflate the members, as `numpy.savez_compressed` does. */
  compress?: boolean | undefined;
}

export interface SafetensorsOptions {
  metadata?: Readonly<Record<string, string>> | ReadonlyMap<string, string> | undefined;
}

/** Opens a .npz file, stored or deflated. Names lose their `.npy`. */
export function readNpz(bytes: Bytes): Archive;
export function writeNpz(record: TensorRecord, options?: NpzOptions): Uint8Array<ArrayBuffer>;

/** Opens a .safetensors file, and checks its whole header. */
export function readSafetensors(bytes: Bytes): Archive;
/** The format has every dtype but complex128. */
export function writeSafetensors(
  record: TensorRecord,
  options?: SafetensorsOptions,
): Uint8Array<ArrayBuffer>;
