/** @import { Contents } from "../io/archive.js" */
/** @import { Format } from "../io/kinds.js" */
/** @import { Source } from "../io/source.js" */
import { basename, extname } from "node:path";
import { StridewiseError } from "../core/error.js";
import { archiveOf, readMember, readOptions } from "../io/archive.js";
import { identify, wrongKind } from "../io/kinds.js";
import { openNpy } from "../io/npy.js";
import { openNpz } from "../io/npz.js";
import { openSafetensors } from "../io/safetensors/read.js";
import { openTorch } from "../io/torch/read.js";
import { fileSource } from "./file-source.js";
import { pathOf } from "./paths.js";
import { openShards, readIndex } from "./shards.js";

/** @typedef {Contents & {format: Format, size: number}} Opened `size` is that of its files */

const OPENERS = { npz: openNpz, safetensors: openSafetensors, torch: openTorch };

/**
 * Tells the format by the bytes, not the name. A .npy file has one member, named after the file.
 * @param {string} op
 * @param {string} path
 * @param {Source} source
 * @returns {Opened}
 */
function openFile(op, path, source) {
  const identity = identify(op, source);
  const { format } = identity;
  const { size } = source;
  if (!format)
    throw wrongKind(op, source, identity, "a .npy, .npz, .safetensors or torch.save file");
  if (format !== "npy") return { format, size, ...OPENERS[format](op, source, identity) };
  const members = new Map([[basename(path, extname(path)), () => openNpy(op, source)]]);
  return { format, size, members, metadata: {} };
}

/**
 * A file, or the shards that it is the index of.
 * @param {string} op
 * @param {string} path
 * @param {Source} source
 */
export function openContents(op, path, source) {
  const index = readIndex(op, source);
  return index ? openShards(op, path, index, openFile) : openFile(op, path, source);
}

/**
 * @param {unknown} file
 * @param {unknown} [options]
 */
export function load(file, options) {
  const path = pathOf("load", file);
  const wanted = readOptions("load", options);
  const op = `load: ${path}`;
  const { source, withSource } = fileSource(op, path);
  return withSource(() => {
    const contents = openContents(op, path, source);
    if (contents.format === "npy") {
      const [open] = contents.members.values();
      return readMember(open(op), wanted);
    }
    const option = Object.entries(wanted).find(([, value]) => value !== undefined)?.[0];
    if (!option) return archiveOf(contents, withSource);
    const message = `${op}: this file has a ${option} for each member; pass it to get(name, {${option}})`;
    throw new StridewiseError("ARGUMENT", message);
  });
}
