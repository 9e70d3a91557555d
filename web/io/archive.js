// A file's arrays by name, whatever the format.
/** @import { DType } from "../index.js" */
/** @import { Incoming } from "./incoming.js" */
/** @import { Archive } from "./index.js" */
import { dtypeCode, optionsOf } from "../core/arguments.js";
import { badArgument, StridewiseError } from "../core/error.js";
import { hooks } from "../core/handle.js";
import { scope } from "../core/scope.js";
import { dtypes } from "../core/wasm.js";
import { toTensor } from "./incoming.js";
import { someOf } from "./names.js";
import { readView, verifyIfQuick } from "./partial.js";

/**
 * What a file holds.
 * @typedef {object} Contents
 * @property {Map<string, (op: string) => Incoming>} members
 * @property {Record<string, string>} metadata
 * @property {Set<string>} [others] the members that an archive leaves out of `names`
 * @property {Set<string>} [onRequest] those of the others that the command takes only by name
 * @property {number} [storages] how many there are, if members say which they lie in
 * @property {string[]} [notes] for whoever lists or converts it
 * @property {(options: unknown) => unknown} [tree] the value that was saved, if it is a nested one
 */

/** @typedef {{dtype: DType | undefined, slice: string | undefined}} Wanted */

/**
 * @param {string} op
 * @param {unknown} options
 * @returns {Wanted}
 */
export function readOptions(op, options) {
  const { dtype, slice } = optionsOf(op, options, ["dtype", "slice"]);
  if (slice !== undefined && typeof slice !== "string") {
    throw badArgument(op, "the slice", 'an index as text, as in "10:20, ::2"', slice);
  }
  if (slice !== undefined && hooks.captures) {
    const message = `${op}: a slice cannot be read inside trace(); read it before, and capture it`;
    throw new StridewiseError("ARGUMENT", message);
  }
  return { dtype: dtype === undefined ? undefined : dtypes[dtypeCode(op, dtype)], slice };
}

/**
 * @param {Incoming} incoming
 * @param {DType | undefined} dtype
 */
function readWhole(incoming, dtype) {
  try {
    return toTensor(incoming, dtype);
  } catch (cause) {
    if (!(cause instanceof StridewiseError && cause.code === "OUT_OF_MEMORY")) throw cause;
    const { nbytes, storageBytes = 0 } = incoming.info;
    const advice =
      nbytes < storageBytes
        ? 'it is a view of a larger storage, so pass {slice: "..."} to read its elements alone'
        : 'to read a part, pass a slice, as in {slice: ":100"}';
    throw new StridewiseError(cause.code, `${cause.message}; ${advice}`, { cause });
  }
}

/**
 * @param {Incoming} incoming
 * @param {Wanted} wanted
 */
export function readMember(incoming, { dtype, slice }) {
  if (slice === undefined) return readWhole(incoming, dtype);
  return scope(() => {
    const view = readView(incoming, dtype, (whole) => whole.slice(slice));
    verifyIfQuick(incoming, view.nbytes);
    return view.contiguous();
  });
}

/**
 * @param {string} op
 * @param {Contents} contents
 * @param {unknown} name
 */
export function noSuchMember(op, { members }, name) {
  const message = `${op}: there is no member ${JSON.stringify(name)}; the file has ${someOf([...members.keys()])}`;
  return new StridewiseError("ARGUMENT", message);
}

/**
 * @param {string} op
 * @param {Contents} contents
 * @param {unknown} name
 */
export function openMember(op, contents, name) {
  if (typeof name !== "string") throw badArgument(op, "the name", "a string", name);
  const open = contents.members.get(name);
  if (!open) throw noSuchMember(op, contents, name);
  return open(`${op}: member ${JSON.stringify(name)}`);
}

/**
 * @param {Contents} contents
 * @param {<T>(read: () => T) => T} [withSource] keeps the source open during a read
 * @returns {Archive}
 */
export function archiveOf(contents, withSource = (read) => read()) {
  const { members, metadata, others, tree } = contents;
  return {
    names: [...members.keys()].filter((name) => !others?.has(name)),
    metadata,
    info: (name) => withSource(() => openMember("info", contents, name).info),
    get(name, options) {
      const wanted = readOptions("get", options);
      return withSource(() => readMember(openMember("get", contents, name), wanted));
    },
    ...(others && { otherNames: [...others] }),
    ...(tree && { tree: (/** @type {unknown} */ options) => withSource(() => tree(options)) }),
  };
}
