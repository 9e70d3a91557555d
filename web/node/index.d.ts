import type { Tensor } from "../index.js";
import type {
  Archive,
  NpzOptions,
  ReadOptions,
  SafetensorsOptions,
  TensorRecord,
  TorchArchive,
  TorchOptions,
} from "../io/index.js";

/** A path, or a `file:` URL. */
export type Path = string | { readonly protocol: string; readonly href: string };

/**
 * Reads a .npy file into a tensor, or opens a .npz, .safetensors or PyTorch file, or the shards that
 * an index names. An archive's `get` reads only one member's bytes. The file's bytes decide the
 * format. There is nothing to close.
 */
export function load(path: `${string}.npy`, options?: ReadOptions): Tensor;
export function load(
  path: `${string}.npz` | `${string}.safetensors` | `${string}.index.json`,
): Archive;
export function load(path: `${string}.${"pt" | "pth" | "ckpt"}`): TorchArchive;
export function load(path: Path, options?: ReadOptions): Tensor | Archive;

/**
 * Writes the format that the extension names: a tensor to .npy, a record to .npz or .safetensors,
 * and any nested value to .pt or .pth. It is atomic:
 * after a failure, whatever was at `path` is as it was.
 */
export function save(
  path: `${string}.${"pt" | "pth"}`,
  value: unknown,
  options?: TorchOptions,
): void;
export function save(path: Path, tensor: Tensor): void;
export function save(
  path: Path,
  record: TensorRecord,
  options?: NpzOptions | SafetensorsOptions,
): void;
