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
 * @param {Wanted} wanted
 */
export function readMember(incoming, { dtype, slice }) {
  if (slice === undefined) return toTensor(incoming, dtype);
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
export function openMember(op, { members }, name) {
  if (typeof name !== "string") throw badArgument(op, "the name", "a string", name);
  const open = members.get(name);
  if (open) return open(`${op}: member ${JSON.stringify(name)}`);
  const message = `${op}: there is no member ${JSON.stringify(name)}; the file has ${someOf([...members.keys()])}`;
  throw new StridewiseError("ARGUMENT", message);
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
