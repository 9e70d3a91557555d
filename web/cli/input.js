// The members of the input file that the command line picks.
/** @import { DType } from "../index.js" */
/** @import { Incoming } from "../io/incoming.js" */
/** @import { Format } from "../io/kinds.js" */
/** @import { Selection } from "./usage.js" */
import { openMember } from "../io/incoming.js";
import { fileSource } from "../node/file-source.js";
import { openContents } from "../node/load.js";
import { UsageError } from "./usage.js";

/**
 * @typedef {object} Input
 * @property {Format} format
 * @property {Record<string, string>} metadata
 * @property {string[]} names
 * @property {(name: string) => Incoming & {dtype: DType | undefined}} open `dtype` is the member's
 *   own, or else that of --raw-dtype
 */

/**
 * @template T
 * @param {Selection} selection
 * @param {(input: Input) => T} fn
 */
export function withInput({ input: path, names: picked, rawDtype }, fn) {
  const { source, withSource } = fileSource(path, path);
  return withSource(() => {
    const contents = openContents(path, path, source);
    const { format, metadata, members } = contents;
    const all = [...members.keys()];
    const names = [...new Set(picked ?? all)];
    if (format === "npy" && names.length > 1) {
      throw new UsageError("a .npy file has one member; give --name once");
    }
    /** @param {string} name */
    const open = (name) => {
      const incoming = openMember(path, contents, format === "npy" ? all[0] : name);
      return { ...incoming, dtype: incoming.info.dtype ?? rawDtype };
    };
    return fn({ format, metadata, names, open });
  });
}
