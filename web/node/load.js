/** @import { Contents } from "../io/incoming.js" */
/** @import { Format } from "../io/kinds.js" */
/** @import { Source } from "../io/source.js" */
import { basename, extname } from "node:path";
import { StridewiseError } from "../core/error.js";
import { archiveOf, dtypeOption, toTensor } from "../io/incoming.js";
import { formatOf, wrongKind } from "../io/kinds.js";
import { openNpy } from "../io/npy.js";
import { openNpz } from "../io/npz.js";
import { openSafetensors } from "../io/safetensors/read.js";
import { streamOf } from "../io/source.js";
import { fileSource } from "./file-source.js";
import { pathOf } from "./paths.js";

/**
 * Tells the format by the bytes, not the name. A .npy file has one member, named after the file.
 * @param {string} op
 * @param {string} path
 * @param {Source} source
 * @returns {Contents & {format: Format}}
 */
export function openContents(op, path, source) {
  const format = formatOf(source);
  if (!format) throw wrongKind(op, source, "a .npy, .npz or .safetensors file");
  if (format === "npz") return { format, ...openNpz(op, source) };
  if (format === "safetensors") return { format, ...openSafetensors(op, source) };
  const open = () => openNpy(op, streamOf(source));
  return { format, members: new Map([[basename(path, extname(path)), open]]), metadata: {} };
}

/**
 * @param {unknown} file
 * @param {unknown} [options]
 */
export function load(file, options) {
  const path = pathOf("load", file);
  const dtype = dtypeOption("load", options);
  const op = `load: ${path}`;
  const { source, withSource } = fileSource(op, path);
  return withSource(() => {
    const contents = openContents(op, path, source);
    if (contents.format === "npy") {
      const [open] = contents.members.values();
      return toTensor(open(op), dtype);
    }
    if (!dtype) return archiveOf(contents, withSource);
    const message = `${op}: a .${contents.format} file has a dtype for each member; pass it to get(name, {dtype})`;
    throw new StridewiseError("ARGUMENT", message);
  });
}
