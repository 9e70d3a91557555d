import type { DType, Tensor } from "../index.js";

/** A file's bytes: a Uint8Array, a Buffer or an ArrayBuffer. */
export type Bytes = ArrayBufferView | ArrayBufferLike;

export interface ReadOptions {
  /**
   * For elements that no dtype holds. It says what raw ones are, as `"bfloat16"` does for a `<V2`
   * array; a floating dtype gives the values of 8-bit floats and of quantized tensors. For any other
   * array it must be the file's own dtype.
   */
  dtype?: DType | undefined;
  /** An index, as in `"10:20, ::2"`. Only that part is read, into a row-major tensor of its own. */
  slice?: string | undefined;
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
  /** This and the rest are only in a PyTorch file, and not for a sparse or nested tensor. */
  strides?: number[];
  offset?: number;
  /** Members with the same number share a storage. Null for a meta tensor. */
  storage?: number | null;
  storageBytes?: number;
  requiresGrad?: boolean;
}

/** Copies a .npy file's array. A file in Fortran order gives column-major strides. */
export function readNpy(bytes: Bytes, options?: ReadOptions): Tensor;
/** A .npy file of any view, in logical order. bfloat16 is written as `<V2`. */
export function writeNpy(tensor: Tensor): Uint8Array<ArrayBuffer>;

/** The arrays of a file that has several. It reads from the file's bytes, so leave them as they are. */
export interface Archive {
  readonly names: string[];
  /** A safetensors file's metadata, or a checkpoint's plain values as text. Empty if there is none. */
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

export interface TorchOptions {
  /** Python's ints are bigints and its floats are numbers. Otherwise a whole number is an int. */
  bigints?: boolean | undefined;
}

/** An object of a class that the reader does not know. Nothing was called to make it. */
export interface InertObject {
  /** As in `"argparse.Namespace"`. */
  class: string;
  args: readonly TorchValue[];
  /** As a rule a Map of its attributes. */
  state: TorchValue | undefined;
}

/** A dict is a Map, a list an array, a tuple a frozen array and None is null. */
export type TorchValue =
  | Tensor
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | readonly TorchValue[]
  | Map<TorchValue, TorchValue>
  | InertObject
  | { global: string };

/**
 * A member's name is its path of keys and list positions, joined by dots. `get` gives the strides
 * and offset that were saved, and members of one storage share it for as long as it is alive.
 */
export interface TorchArchive extends Archive {
  /**
   * What `get` takes besides `names`: NumPy arrays, bare storages, the parts of sparse tensors, and
   * a module's tensors outside its `state_dict`.
   */
  readonly otherNames: string[];
  /** The whole value that was saved, with every tensor read afresh. */
  tree(options?: TorchOptions): TorchValue;
}

/** Opens a file of `torch.save`, in any of its forms. Nothing in the file is run. */
export function readTorch(bytes: Bytes): TorchArchive;
/**
 * Writes tensors, plain values, arrays, Maps and plain objects, nested in any way. As in PyTorch,
 * each tensor's whole storage is written, once.
 */
export function writeTorch(value: unknown, options?: TorchOptions): Uint8Array<ArrayBuffer>;
