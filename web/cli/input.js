// The members of the input file that the command line picks.
/** @import { DType } from "../index.js" */
/** @import { Incoming } from "../io/incoming.js" */
/** @import { Format } from "../io/kinds.js" */
/** @import { Selection } from "./usage.js" */
import { noSuchMember, openMember } from "../io/archive.js";
import { fileSource } from "../node/file-source.js";
import { openContents } from "../node/load.js";
import { UsageError } from "./usage.js";

/**
 * @typedef {object} Input
 * @property {Format} format
 * @property {number} size in bytes
 * @property {Record<string, string>} metadata
 * @property {string[]} names those that were picked
 * @property {string[]} allNames
 * @property {string[]} notes
 * @property {(name: string) => Incoming & {dtype: DType | undefined}} open `dtype` is the member's
 *   own, or else that of --raw-dtype, or float32 for 8-bit floats and quantized tensors
 */

/**
 * @template T
 * @param {Selection} selection
 * @param {(input: Input) => T} fn
 */
export function withInput({ input: path, names: picked, skipped, rawDtype }, fn) {
  const { source, withSource } = fileSource(path, path);
  return withSource(() => {
    const contents = openContents(path, path, source);
    const { format, size, metadata, members } = contents;
    const allNames = [...members.keys()];
    for (const name of skipped) if (!members.has(name)) throw noSuchMember(path, contents, name);
    const usual = allNames.filter((name) => !contents.onRequest?.has(name));
    const names = [...new Set(picked ?? usual)].filter((name) => !skipped.includes(name));
    if (format === "npy" && names.length > 1) {
      throw new UsageError("a .npy file has one member; give --name once");
    }
    /** @type {Input["open"]} */
    const open = (name) => {
      const incoming = openMember(path, contents, format === "npy" ? allNames[0] : name);
      const widened = incoming.widens ? "float32" : undefined;
      return { ...incoming, dtype: incoming.info.dtype ?? rawDtype ?? widened };
    };
    const notes = picked ? [] : (contents.notes ?? []);
    return fn({ format, size, metadata, names, allNames, notes, open });
  });
}
