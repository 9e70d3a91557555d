// Arrays on their way from a file into tensors, whatever the format.
/** @import { DType } from "../index.js" */
/** @import { Archive, MemberInfo } from "./index.js" */
/** @import { Stream } from "./source.js" */
import { dtypeCode, optionsOf } from "../core/arguments.js";
import { addressOf } from "../core/elements.js";
import { badArgument, StridewiseError, show } from "../core/error.js";
import { wrap } from "../core/handle.js";
import { core, dtypes, heap } from "../core/wasm.js";

/**
 * An array whose header has been read.
 * @typedef {object} Incoming
 * @property {MemberInfo} info
 * @property {Stream} stream at the first element
 * @property {boolean} bigEndian
 * @property {(dtype?: DType) => number} allocate a handle for the elements; call it before another
 *   array is opened
 */

/**
 * What a file holds.
 * @typedef {object} Contents
 * @property {Map<string, (op: string) => Incoming>} members
 * @property {Record<string, string>} metadata
 */

/**
 * The `dtype` of the options of a read, if it has one.
 * @param {string} op
 * @param {unknown} options
 */
export function dtypeOption(op, options) {
  const { dtype } = optionsOf(op, options, ["dtype"]);
  return dtype === undefined ? undefined : dtypes[dtypeCode(op, dtype)];
}

/**
 * It runs no op, so a trace that is recording captures the result as it would any other tensor.
 * @param {Incoming} incoming
 * @param {DType} [dtype] what raw elements are
 */
export function toTensor({ allocate, stream, bigEndian }, dtype) {
  const handle = allocate(dtype);
  try {
    const address = addressOf(handle);
    const nbytes = core.storage_nbytes(handle);
    for (let done = 0; done < nbytes; ) {
      const piece = stream.next(nbytes - done);
      heap.u8.set(piece, address + done);
      done += piece.length;
    }
    stream.verify?.();
    core.decode_elements(handle, bigEndian);
  } catch (error) {
    core.release(handle);
    throw error;
  }
  return wrap(handle);
}

/**
 * @param {string} op
 * @param {Contents} contents
 * @param {unknown} name
 */
export function openMember(op, { members }, name) {
  if (typeof name !== "string") throw badArgument(op, "the name", "a string", name);
  const open = members.get(name);
  if (open) return open(`${op}: member ${JSON.stringify(name)}`);
  const names = [...members.keys()];
  const listed = names.slice(0, 5).map(show).join(", ") || "none";
  const more = names.length > 5 ? ` and ${names.length - 5} more` : "";
  const message = `${op}: there is no member ${JSON.stringify(name)}; the file has ${listed}${more}`;
  throw new StridewiseError("ARGUMENT", message);
}

/**
 * @param {Contents} contents
 * @param {<T>(read: () => T) => T} [withSource] keeps the source open during a read
 * @returns {Archive}
 */
export function archiveOf(contents, withSource = (read) => read()) {
  return {
    names: [...contents.members.keys()],
    metadata: contents.metadata,
    info: (name) => withSource(() => openMember("info", contents, name).info),
    get(name, options) {
      const dtype = dtypeOption("get", options);
      return withSource(() => toTensor(openMember("get", contents, name), dtype));
    },
  };
}
