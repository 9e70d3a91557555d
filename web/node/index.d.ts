import type { Tensor } from "../index.js";
import type {
  Archive,
  NpzOptions,
  ReadOptions,
  SafetensorsOptions,
  TensorRecord,
} from "../io/index.js";

/** A path, or a `file:` URL. */
export type Path = string | { readonly protocol: string; readonly href: string };

/**
 * Reads a .npy file into a tensor, or opens a .npz or .safetensors file, whose `get` then reads
 * only one member's bytes. The file's bytes decide the format. There is nothing to close.
 */
export function load(path: `${string}.npy`, options?: ReadOptions): Tensor;
export function load(path: `${string}.npz` | `${string}.safetensors`): Archive;
export function load(path: Path, options?: ReadOptions): Tensor | Archive;

/**
 * Writes the format that the extension names: a tensor to .npy, a record to .npz or .safetensors.
 * It is atomic: after a failure, whatever was at `path` is as it was.
 */
export function save(path: Path, tensor: Tensor): void;
export function save(
  path: Path,
  record: TensorRecord,
  options?: NpzOptions | SafetensorsOptions,
): void;
