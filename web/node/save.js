/** @import { Format } from "../io/kinds.js" */
import { extname } from "node:path";
import { isPlainObject } from "../core/arguments.js";
import { StridewiseError } from "../core/error.js";
import { isTensor } from "../core/handle.js";
import { encodeNpy } from "../io/npy.js";
import { encodeNpz } from "../io/npz.js";
import { outgoing, outgoingMembers } from "../io/outgoing.js";
import { encodeSafetensors } from "../io/safetensors/write.js";
import { encodeTorch } from "../io/torch/write.js";
import { writeAtomically } from "./atomic.js";
import { pathOf } from "./paths.js";

/** @type {Map<string, Format>} */
const EXTENSIONS = new Map([
  [".npy", "npy"],
  [".npz", "npz"],
  [".safetensors", "safetensors"],
  [".pt", "torch"],
  [".pth", "torch"],
]);
export const EXTENSIONS_TEXT = ".npy, .npz, .safetensors, .pt or .pth";

export const ARCHIVE_ENCODERS = { npz: encodeNpz, safetensors: encodeSafetensors };

/**
 * The format that a path's extension names, if any.
 * @param {string} path
 */
export function formatNamedBy(path) {
  return EXTENSIONS.get(extname(path).toLowerCase());
}

/**
 * @param {string} op
 * @param {Format | undefined} format
 * @param {unknown} data
 * @param {unknown} options
 */
function encode(op, format, data, options) {
  /** @param {string} problem */
  const refusal = (problem) => new StridewiseError("ARGUMENT", `${op}: ${problem}`);
  if (!format) throw refusal(`the extension names no format; use ${EXTENSIONS_TEXT}`);
  if (format === "torch") return encodeTorch(op, data, options);
  if (format !== "npy") {
    if (isTensor(data)) throw refusal(`a .${format} file holds named tensors; pass {name: tensor}`);
    return ARCHIVE_ENCODERS[format](op, outgoingMembers(op, data), options);
  }
  if (options !== undefined && !(isPlainObject(options) && Object.keys(options).length === 0)) {
    throw refusal("a .npy file has no options; use .npz to compress, or .safetensors for metadata");
  }
  if (!isTensor(data))
    throw refusal("a .npy file holds one tensor; pass one, or use .npz for several");
  return encodeNpy(op, outgoing(op, data));
}

/**
 * @param {unknown} file
 * @param {unknown} data
 * @param {unknown} [options]
 */
export function save(file, data, options) {
  const path = pathOf("save", file);
  const op = `save: ${path}`;
  writeAtomically(op, path, encode(op, formatNamedBy(path), data, options));
}
